"""Extracting the answer from the text of a model's reply."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pyjson5
from pydantic import BaseModel, ValidationError

from datagen.agents.completion import has_whitespace_tail
from datagen.agents.prompts import get_format_instructions
from datagen.agents.records import CachedResponse
from datagen.core.scoring import normalize_keys
from datagen.evaluation.json_lines import parse_lenient_json, strip_code_fences
from datagen.evaluation.predictions import Abstention

_REASONING_TAG = r"[\w:-]*(?:think|thought|reason|analysis|reflect|scratch|monologue)[\w-]*"
# XML-style tags, then the markers of Magistral, Kimi, OpenThinker, Gemma 4 and gpt-oss.
_REASONING_START = (
    rf"<{_REASONING_TAG}>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel>thought|<\|channel\|>analysis"
)
_REASONING_END = (
    rf"</{_REASONING_TAG}>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<channel\|>|<\|channel\|>final<\|message\|>"
)
_REASONING_BLOCK = re.compile(rf"(?:{_REASONING_START}).*?(?:{_REASONING_END})", re.IGNORECASE | re.DOTALL)
_REASONING_VALUE = re.compile(r'"reasoning"\s*:\s*"(?:[^"\\]|\\.)*"', re.IGNORECASE | re.DOTALL)
_REASONING_ESCAPES = str.maketrans({"{": r"\u007b", "\n": r"\n", "\r": r"\r"})


def strip_reasoning(reply: str) -> str | None:
    """Return `reply` without its reasoning, or None if that is unclosed: it may hold a draft, but never an answer."""
    text = _REASONING_BLOCK.sub("", reply)
    # Some chat templates put the start tag in the prompt, so the reply has only the end tag.
    text = re.split(_REASONING_END, text, flags=re.IGNORECASE)[-1]
    return None if re.search(_REASONING_START, text, re.IGNORECASE) else text.strip()


def is_looping(response: CachedResponse) -> bool:
    """Return whether the reply was cut off in a run of whitespace, or by the server's own repetition detector."""
    if response.finish_reason == "repetition":
        return True
    return response.cut_off and has_whitespace_tail(response.reply)


def parse_last_json(response_model: type[BaseModel], text: str) -> Any:
    """Return the last JSON object in `text` as a `response_model`, or None if there is none or it is invalid."""
    return _find_last_response(response_model, text, allow_abstention=False)[0]


def parse_answer(answer_model: type[BaseModel], text: str) -> dict[str, Any] | None:
    """Return the fields of the last answer or abstention in `text`, after its `reasoning` if it has one."""
    # With its braces escaped, a draft inside the reasoning is no candidate. Models also leave line breaks unescaped.
    text = _REASONING_VALUE.sub(lambda match: _escape_reasoning(match[0]), text)
    answer, reasoning = _find_last_response(answer_model, text, allow_abstention=True)
    if answer is None:
        return None
    fields = {"abstain": True} if isinstance(answer, Abstention) else answer.model_dump(mode="json")
    if not reasoning:
        return fields
    reasoning_text = reasoning if isinstance(reasoning, str) else json.dumps(reasoning)
    return {"reasoning": reasoning_text.encode(errors="replace").decode()} | fields


def _escape_reasoning(member: str) -> str:
    key, _, value = member.partition(":")
    return f"{key}:{value.lstrip().translate(_REASONING_ESCAPES)}"


def _find_last_response(
    response_model: type[BaseModel], text: str, allow_abstention: bool
) -> tuple[BaseModel | None, object]:
    """Return the last response in `text`, which is an `Abstention` only if `allow_abstention`, and its `reasoning`.

    The response is None if there is none, or if the last one is invalid: an earlier draft is never used instead.
    An object that still holds a `<placeholder>` of the format instructions is a copy of them, and is skipped.
    """
    placeholders = re.findall(r"<[^<>]+>", get_format_instructions(response_model))
    for candidate in _iter_candidates(response_model, text):
        fields = normalize_keys(candidate)
        reasoning = fields.pop("reasoning", None)
        if any(placeholder in str(fields) for placeholder in placeholders):
            continue
        with suppress(ValidationError):
            if allow_abstention and (abstention := Abstention.model_validate(fields)).abstain:
                return abstention, reasoning
        try:
            return response_model.model_validate(candidate), reasoning
        except ValidationError:
            if fields.keys() >= response_model.model_fields.keys():
                break
    return None, None


def _iter_candidates(response_model: type[BaseModel], text: str) -> Iterator[dict[str, Any]]:
    """Yield the JSON objects in `text`, last first.

    Small models omit the single key around a list, so if `response_model` has one field, a reply that is only JSON
    is also yielded as that field's value.
    """
    start = len(text)
    while (start := text.rfind("{", 0, start)) >= 0:
        with suppress(pyjson5.Json5Exception):
            yield pyjson5.decode(text[start:], some=True)
    if len(response_model.model_fields) == 1 and isinstance(
        value := parse_lenient_json(strip_code_fences(text)), list | dict
    ):
        yield dict.fromkeys(response_model.model_fields, value)
