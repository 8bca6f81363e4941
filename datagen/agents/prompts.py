"""Assembles the turns that all strategies share from the templates."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from datagen.agents.frames import Frame, PromptPart, list_frames
from datagen.agents.templates import ANSWER_FORMAT_PREFIX, DEFAULT_PROMPTS, PromptTemplates
from datagen.core.family import Family
from datagen.core.scoring import Prompt, ResponseModel
from datagen.evaluation.history import TimedCommand, format_log_timestamp

QUERY_SYSTEM_PROMPT = DEFAULT_PROMPTS.format_prompt("query_system")
_TIMESTAMP_PATTERN = re.compile(r"\[\d+(:\d\d)+\]")


class ChatTurn(NamedTuple):
    role: Literal["system", "user", "assistant"]
    parts: Sequence[PromptPart]


def format_streaming_system_prompt(notice: str, templates: PromptTemplates = DEFAULT_PROMPTS) -> str:
    """Return the system prompt of the requests that a strategy makes, with the `Prompt.notice` of its episode."""
    system_prompt = templates.format_prompt("streaming_system")
    return f"{system_prompt} {notice}" if notice else system_prompt


def build_conversation(
    system_prompt: str,
    memory: Sequence[PromptPart],
    query_parts: Sequence[PromptPart],
    templates: PromptTemplates = DEFAULT_PROMPTS,
) -> list[ChatTurn]:
    """Return the turns that present `memory`, then `query_parts`.

    An assistant turn separates them, because many chat templates reject two consecutive user turns.
    """
    return [
        ChatTurn("system", [system_prompt]),
        ChatTurn("user", [templates.format_prompt("memory" if memory else "no_memory"), *memory]),
        ChatTurn("assistant", [templates.format_prompt("acknowledgment")]),
        ChatTurn("user", query_parts),
    ]


def get_format_instructions(response_model: type[BaseModel]) -> str:
    """Return the text that asks for an instance of `response_model`, or "" if it defines none."""
    return response_model.format_instructions if issubclass(response_model, ResponseModel) else ""


@cache
def get_answer_schema(answer_model: type[BaseModel]) -> dict[str, Any]:
    """Return the JSON schema of `answer_model` between `reasoning` and `abstain`. Servers generate keys in order."""
    schema = answer_model.model_json_schema()
    properties = {"reasoning": {"type": "string"}, **schema.get("properties", {}), "abstain": {"type": "boolean"}}
    required = list(dict.fromkeys(["reasoning", *schema.get("required", ())]))
    return schema | {"properties": properties, "required": required}


def format_answer_instructions(
    family: Family[Any], templates: PromptTemplates = DEFAULT_PROMPTS, prompt: Prompt | None = None
) -> str:
    """Return the text that asks for an answer of `family`. Its example comes last, where small models follow it."""
    name = f"{ANSWER_FORMAT_PREFIX}{family.name}"
    model: Any = family.get_reply_model(prompt) if prompt else family.answer_model
    if name in templates.replacements:
        answer_format = templates.format_prompt(name)
    elif instructions := get_format_instructions(model):
        answer_format = instructions.replace('JSON: {"', 'JSON: {"reasoning": "<your reasoning>", "', 1)
    else:
        answer_format = f"Reply with JSON of this schema: {json.dumps(get_answer_schema(model))}"
    return f"{templates.format_prompt('answer_rules')}\n{answer_format}"


def add_command_times(prompt: Prompt, commands: Sequence[TimedCommand], memory: Sequence[PromptPart]) -> Prompt:
    """Return `prompt` with the times of `commands` on its own commands, if the text of `memory` states times."""
    text = "\n".join(part for part in memory if isinstance(part, str))
    has_times = _TIMESTAMP_PATTERN.search(text) or any(frame.time in text for frame in list_frames(memory))
    if not has_times or prompt.commands != tuple(command.text for command in commands):
        return prompt
    return prompt._replace(commands=tuple(f"[{format_log_timestamp(frame)}] {text}" for frame, text in commands))


def build_query_turn(
    family: Family[Any], prompt: Prompt, current_frame: Frame, templates: PromptTemplates = DEFAULT_PROMPTS
) -> list[PromptPart]:
    """Return the reading track's user turn: `current_frame`, `prompt`, and the answer format of `family`."""
    return [
        templates.format_prompt("current_view"),
        current_frame,
        *format_user_request(prompt, templates),
        format_answer_instructions(family, templates, prompt),
    ]


def build_skill_turn(
    prompt: Prompt,
    current_frame: Frame,
    observation: Mapping[str, Any],
    calls: Sequence[str],
    templates: PromptTemplates,
) -> list[PromptPart]:
    """Return the skills track's user turn: `prompt`, the earlier `calls`, `current_frame` and `observation`."""
    call_history = "\n".join(f"{number}. {call}" for number, call in enumerate(calls, 1))
    return [
        *format_user_request(prompt, templates),
        templates.format_prompt("skill_history", calls=call_history or "(none yet)"),
        templates.format_prompt("current_view"),
        current_frame,
        templates.format_prompt("skill_state", holding=observation["holding"] or "nothing"),
        templates.format_prompt("skill_inventory"),
        *map(_format_inventory_item, observation["inventory"]),
        templates.format_prompt("skill_format"),
    ]


def _format_inventory_item(item: Mapping[str, Any]) -> str:
    location = "".join(f"; {key}: {item[key]}" for key in ("room", "on") if item.get(key))
    return f"- {item['id']}: {item['name']}{location}"


def format_user_request(prompt: Prompt, templates: PromptTemplates = DEFAULT_PROMPTS) -> list[str]:
    """Return the earlier commands of `prompt`, its notice, its query, and the receptacles or surfaces on offer."""
    parts = []
    if prompt.commands:
        commands = "\n".join(f"- {command}" for command in prompt.commands)
        parts.append(templates.format_prompt("commands", commands=commands))
    if prompt.notice:
        parts.append(prompt.notice)
    parts.append(templates.format_prompt("query", query=prompt.query))
    if prompt.receptacle_options:
        parts.append(templates.format_prompt("receptacle_options", options=", ".join(prompt.receptacle_options)))
    if prompt.place_options:
        surfaces = "\n".join(f"- room: {room}; surface: {surface}" for room, surface in prompt.place_options)
        parts.append(templates.format_prompt("place_options", options=surfaces))
    if prompt.offers_absent:
        parts.append(templates.format_prompt("absent_option"))
    return parts
