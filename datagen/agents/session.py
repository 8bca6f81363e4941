"""Queries the model about one episode, with a leakage check, caching, and one retry of an unreadable reply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, Self

from pydantic import BaseModel

from datagen.agents.completion import REFUSAL_KINDS, RequestFailedError
from datagen.agents.dispatcher import RequestDispatcher
from datagen.agents.frames import StrategyPart, convert_parts
from datagen.agents.leakage_guard import LeakageGuard
from datagen.agents.prompts import ChatTurn, format_streaming_system_prompt
from datagen.agents.records import Usage
from datagen.agents.request import ModelRequest
from datagen.agents.response_cache import ResponseCache
from datagen.agents.response_parsing import is_looping, parse_last_json, strip_reasoning


@dataclass
class ModelSession:
    """The requests of one strategy about one episode, or about one of its rows."""

    dispatcher: RequestDispatcher
    response_cache: ResponseCache
    leakage_guard: LeakageGuard
    subject_id: str
    cache_scope: str
    usage_records: list[Usage]  # One for each reply, cached or new. Shared with forked sessions.
    replies: list[str] = field(default_factory=list)
    notice: str = ""  # See `Prompt.notice`.

    def fork_session(self, subject_id: str, scope_suffix: str = "") -> Self:
        """Return a session for the row `subject_id`. Its guard is a copy, which stays at the row's frame."""
        return replace(
            self,
            leakage_guard=replace(self.leakage_guard),
            subject_id=subject_id,
            cache_scope=self.cache_scope + scope_suffix,
            replies=[],
        )

    def create_ask_function(self) -> Any:
        """Return the `ModelCallable` of a strategy. Unlike the session, it has no attribute that holds an id."""

        def ask(parts: Sequence[StrategyPart], form: type[BaseModel] | None = None, typical: str = "") -> Any:
            user_parts = convert_parts([parts] if isinstance(parts, str) else parts, self.dispatcher.config.picture_px)
            turns = [
                ChatTurn("system", [format_streaming_system_prompt(self.notice, self.dispatcher.templates)]),
                ChatTurn("user", user_parts),
            ]
            parse: Callable[[str], Any] = partial(parse_last_json, form) if form else lambda text: text or None
            return self.query_model(self.create_request(turns, get_json_schema(form) if form else None, typical), parse)

        return ask

    def create_request(
        self, turns: Sequence[ChatTurn], schema: dict[str, Any] | None, dry_run_reply: str = ""
    ) -> ModelRequest:
        """Check `turns` for leakage, and return a request whose reply is constrained to the JSON `schema`, if given."""
        request = ModelRequest(self.subject_id, self.cache_scope, turns, schema, dry_run_reply)
        self.leakage_guard.check_parts(request.parts)
        return request

    def query_model[T](self, request: ModelRequest, parse: Callable[[str], T | None]) -> T | None:
        """Return the reply to `request` as parsed by `parse`. An unreadable reply is requested once more.

        Returns None after two unreadable replies, or after a refusal if `score_refusals` is set.
        """
        try:
            value, has_looped = self._read_reply(request, parse)
            if value is None and not self.dispatcher.client_config.dry_run:
                reminder = self.dispatcher.templates.format_prompt("retry")
                value, _ = self._read_reply(_create_second_request(request, reminder, has_looped), parse)
        except RequestFailedError as failure:
            if failure.kind not in REFUSAL_KINDS or not self.dispatcher.client_config.score_refusals:
                raise
            self.replies.append(f"[{failure.kind}] {failure}")
            self.usage_records.append(Usage(refused=1))
            return None
        return value

    def _read_reply[T](self, request: ModelRequest, parse: Callable[[str], T | None]) -> tuple[T | None, bool]:
        """Return the parsed reply to `request`, and whether the reply ended in a loop."""
        response = self.dispatcher.get_response(request, self.response_cache)
        text = None if response.cut_off else strip_reasoning(response.reply)
        value = None if text is None else parse(text)
        has_looped = is_looping(response)
        problems = Usage(unreadable=value is None, cut_off=text is None and not has_looped, looped=has_looped)
        self.replies.append(response.reply)
        self.usage_records.append(response.usage + problems)
        return value, has_looped


def _create_second_request(request: ModelRequest, reminder: str, has_looped: bool) -> ModelRequest:
    """Add `reminder` before the format instructions, which stay last because small models follow little else.

    Constrained decoding can trap a model in a whitespace loop, so the schema is dropped if the reply `has_looped`.
    """
    *earlier_turns, last_turn = request.turns
    reminded_turn = ChatTurn("user", [*last_turn.parts[:-1], reminder, *last_turn.parts[-1:]])
    return request._replace(turns=[*earlier_turns, reminded_turn], schema=None if has_looped else request.schema)


@cache
def get_json_schema(response_model: type[BaseModel]) -> dict[str, Any]:
    return response_model.model_json_schema()
