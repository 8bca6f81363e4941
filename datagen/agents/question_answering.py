"""The question-answering track: the model answers each row in a single turn."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

from datagen import registry
from datagen.agents.frames import Frame, PromptPart, list_frames
from datagen.agents.prompts import build_conversation, build_query_turn, get_answer_schema
from datagen.agents.records import StoredPart
from datagen.agents.request import ModelRequest, serialize_parts
from datagen.agents.response_parsing import parse_answer
from datagen.agents.session import ModelSession
from datagen.agents.strategy import Strategy
from datagen.agents.streaming import EpisodeStreamer
from datagen.dataset.schema import Row

_DRY_RUN_ANSWER = "word " * 160  # With the reasoning.


class RowOutput(NamedTuple):
    """A model's output for one repeat of a row. `rollouts.jsonl` stores it by position: keep the field order."""

    query_id: str
    memory: list[StoredPart]
    replies: list[str]
    answer_line: dict[str, Any]  # The row's line in `answers.jsonl`.
    repeat: int = 0
    extra_scores: Mapping[str, float] = MappingProxyType({})  # Added to the family's scores.
    valid_calls: tuple[str, ...] = ()  # Skills track only.


class PendingRequest(NamedTuple):
    """A row whose memory has been collected. `get_output` sends its requests."""

    frames: Sequence[Frame]  # The frames to prefetch.
    get_output: Callable[[], RowOutput]


def prepare_request(
    streamer: EpisodeStreamer, strategy: Strategy, row: Row, episode_session: ModelSession
) -> list[PendingRequest]:
    """Collect the memory of `strategy` at the cut of `row`, and return the row's only request, unsent."""
    family = registry.get_family(row.family)
    session = episode_session.fork_session(row.query_id)
    memory = streamer.collect_memory(strategy, row, session)
    query_frame = session.leakage_guard.allow_frame(streamer.frames.get_query_frame(row))
    templates = session.dispatcher.templates
    prompt = streamer.get_prompt(row, memory)
    query = build_query_turn(family, prompt, query_frame, templates)
    turns = build_conversation(templates.format_prompt("query_system"), memory, query, templates)
    request = session.create_request(turns, get_answer_schema(family.get_reply_model(prompt)), _DRY_RUN_ANSWER)
    frames = list_frames(request.parts) if session.dispatcher.will_send(request, session.response_cache) else []
    return [PendingRequest(frames, partial(_request_answer, row, memory, session.fork_session(row.query_id), request))]


def _request_answer(row: Row, memory: Sequence[PromptPart], session: ModelSession, request: ModelRequest) -> RowOutput:
    response_model = registry.get_family(row.family).answer_scorer.model
    answer = session.query_model(request, partial(parse_answer, response_model))
    line = {"query_id": row.query_id, "dataset_id": row.dataset_id} | (answer or {"reply": session.replies[-1]})
    return RowOutput(row.query_id, serialize_parts(memory), session.replies, line)
