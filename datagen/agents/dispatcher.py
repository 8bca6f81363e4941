"""Gets each reply from the response cache or from the server. Only a reply to the complete prompt is cached."""

import hashlib
import json
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from functools import partial
from typing import Any

from datagen.agents.client import ChatClient, HttpAttempt, get_request_parameters
from datagen.agents.completion import CUT_OFF_FINISH_REASONS, Completion, RequestFailedError, TokenCounts, is_filtered
from datagen.agents.config import ClientConfig, EvalConfig
from datagen.agents.limiter import RequestLimiter, RunStoppedError
from datagen.agents.local_model import LocalModelClient
from datagen.agents.records import CachedResponse, UnscoredRequest, Usage
from datagen.agents.request import CHARACTERS_PER_TOKEN, ModelRequest, get_part_identity, serialize_parts
from datagen.agents.response_cache import ResponseCache
from datagen.agents.templates import PromptTemplates
from datagen.agents.truncation import TruncationDetector, create_minimal_request
from datagen.evaluation.provenance import normalize_url

_MAX_CONSECUTIVE_FAILURES = 5  # After this many, a minimal request tests whether the server works at all.
_PROBE_REPLY_TOKENS = 16  # Some servers reject a lower limit.


class RequestDispatcher:
    """Answers requests from a `ResponseCache` or through `client`. If `client` is None, it performs a dry run."""

    def __init__(
        self,
        config: EvalConfig,
        client_config: ClientConfig,
        client: ChatClient | LocalModelClient | None,
        earlier_usage: Usage,
    ) -> None:
        self.config = config
        self.client_config = client_config
        self.limiter = RequestLimiter(config, client_config, earlier_usage)
        self.templates = PromptTemplates(config.prompts, config.camera)
        self._client = client
        self._truncation_detector = TruncationDetector(config)
        self._consecutive_failures = 0
        self._aborted = Future[Any]()

    def abort_requests(self) -> None:
        """Stop the run without waiting for the requests in flight."""
        self.limiter.stop_run("it was interrupted")
        if not self._aborted.done():
            self._aborted.set_result(None)

    def will_send(self, request: ModelRequest, cache: ResponseCache) -> bool:
        """Return whether `request` would be sent to the server, because `cache` has no reply to it."""
        return (
            self._client is not None
            and not self.limiter.stop_reason
            and self.compute_cache_key(request) not in cache.responses_by_key
        )

    def compute_cache_key(self, request: ModelRequest) -> str:
        """Return the cache key of `request`. Changing this function invalidates replies that users have paid for."""
        turns = [(role, list(map(get_part_identity, parts))) for role, parts in request.turns]
        identity = get_request_parameters(self.config), request.cache_scope, turns, request.schema
        return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:32]

    def get_response(self, request: ModelRequest, cache: ResponseCache) -> CachedResponse:
        """Return the reply to `request`, or raise `RequestFailedError` after recording the failure in `cache`."""
        if self._aborted.done():
            raise RunStoppedError
        if cached_response := cache.use_response(self.compute_cache_key(request)):
            return cached_response
        if self._client is None:
            response = self._create_exchange(request, Completion(request.dry_run_reply))
            self._add_usage(response.usage, cache)
            return response
        cache.save_images(request.parts)
        try:
            response = self._request_reply(request, cache)
        except RequestFailedError as failure:
            record = UnscoredRequest(about=request.subject_id, reason=failure.kind, detail=str(failure))
            cache.failures.append(record)
            cache.log_unscored(record)
            self._stop_if_server_is_down(failure, request, cache)
            raise
        self._consecutive_failures = 0
        cache.add_response(response)
        return response

    def _request_reply(self, request: ModelRequest, cache: ResponseCache) -> CachedResponse:
        completion = self._request_completion(request, cache)
        response = self._create_exchange(request, completion)
        try:
            if is_filtered(completion):
                raise RequestFailedError("filtered", f"the server returned finish_reason={completion.finish_reason!r}")
            if completion.refusal:
                raise RequestFailedError("refused", f"the model declined: {completion.refusal!r:.200}")
            is_checked = isinstance(self._client, LocalModelClient) or self._truncation_detector.check_completion(
                request, completion, partial(self._count_prompt_tokens, cache)
            )
        except RequestFailedError, RunStoppedError:
            cache.log_unscored(UnscoredRequest(about=request.subject_id, reason="discarded", usage=response.usage))
            raise
        return response.model_copy(update={"is_length_checked": is_checked})

    def _stop_if_server_is_down(self, failure: RequestFailedError, request: ModelRequest, cache: ResponseCache) -> None:
        if failure.is_fatal:
            self.limiter.stop_run("the server keeps failing")
        elif failure.kind in ("failed", "rejected"):
            self._consecutive_failures += 1
            if self._consecutive_failures == _MAX_CONSECUTIVE_FAILURES:
                try:
                    self._send_probe(cache, create_minimal_request(request))
                except RequestFailedError:
                    self.limiter.stop_run("the server keeps failing, even for a minimal request")
                self._consecutive_failures = 0

    def _count_prompt_tokens(self, cache: ResponseCache, request: ModelRequest) -> int | None:
        """Return the server's token count for the prompt of `request`. This implements `TokenProbe`."""
        try:
            tokens = self._send_probe(cache, request).tokens
        except RequestFailedError as failure:
            if failure.kind == "rejected":
                return None
            raise
        return tokens.prompt if tokens else None

    def _send_probe(self, cache: ResponseCache, request: ModelRequest) -> Completion:
        completion = self._request_completion(request, cache, min(_PROBE_REPLY_TOKENS, self.config.max_tokens))
        usage = self._compute_usage(request, completion)
        cache.log_unscored(UnscoredRequest(about=request.subject_id, reason="probe", usage=usage))
        return completion

    def _request_completion(
        self, request: ModelRequest, cache: ResponseCache, max_tokens: int | None = None
    ) -> Completion:
        assert self._client
        messages = self._client.encode_messages(request.turns)
        meter = partial(self._measure_attempt, request, cache)
        future = _run_in_daemon_thread(
            partial(self._client.create_completion, messages, request.schema, meter, max_tokens)
        )
        wait([future, self._aborted], return_when=FIRST_COMPLETED)
        if not future.done():
            raise RunStoppedError
        return future.result()

    @contextmanager
    def _measure_attempt(self, request: ModelRequest, cache: ResponseCache, attempt: HttpAttempt) -> Iterator[None]:
        """An `AttemptMeter`: admit one HTTP request, and count its cost before the next one is admitted."""
        with self.limiter.reserve_request(request.prompt_size):
            try:
                yield
            finally:
                if attempt.completion:
                    usage = self._compute_usage(request, attempt.completion)
                    tokens = TokenCounts(usage.prompt_tokens, usage.reply_tokens)
                    self.limiter.calibrate_bounds(request.prompt_size, tokens)
                    self._add_usage(usage, cache)
                elif attempt.is_sent and not self._aborted.done():
                    usage = self._compute_failed_usage(request, attempt)
                    self._add_usage(usage, cache)
                    cache.log_unscored(UnscoredRequest(about=request.subject_id, reason="no_completion", usage=usage))

    def _add_usage(self, usage: Usage, cache: ResponseCache) -> None:
        self.limiter.add_usage(usage)
        cache.add_usage(usage)

    def _compute_usage(self, request: ModelRequest, completion: Completion) -> Usage:
        if completion.tokens:
            return _create_usage(request, completion.tokens)
        prompt_tokens = request.prompt_size.estimate_tokens(self.config.picture_px)
        reply_tokens = len(completion.text + (completion.reasoning or "")) // CHARACTERS_PER_TOKEN
        return _create_usage(request, TokenCounts(prompt_tokens, reply_tokens), is_estimated=True)

    def _compute_failed_usage(self, request: ModelRequest, attempt: HttpAttempt) -> Usage:
        """Return the usage of a failed `attempt`. A timeout may be billed in full, so it counts as its upper bound."""
        if attempt.tokens:
            return _create_usage(request, attempt.tokens)
        if attempt.is_processed:
            return _create_usage(request, self.limiter.estimate_tokens(request.prompt_size), is_estimated=True)
        return Usage(requests=1)

    def _create_exchange(self, request: ModelRequest, completion: Completion) -> CachedResponse:
        return CachedResponse(
            key=self.compute_cache_key(request),
            about=request.subject_id,
            server=normalize_url(self._client.url) if self._client else None,
            prompt=[(role, serialize_parts(parts)) for role, parts in request.turns],
            omitted_parameters=completion.omitted_parameters,
            reply=completion.text,
            reasoning=completion.reasoning,
            finish_reason=completion.finish_reason,
            cut_off=completion.finish_reason in CUT_OFF_FINISH_REASONS,
            usage=self._compute_usage(request, completion),
        )


def _create_usage(request: ModelRequest, tokens: TokenCounts, is_estimated: bool = False) -> Usage:
    return Usage(
        requests=1,
        pictures=request.prompt_size.image_count,
        prompt_tokens=tokens.prompt,
        reply_tokens=tokens.reply,
        estimated=is_estimated,
    )


def _run_in_daemon_thread[T](function: Callable[[], T]) -> Future[T]:
    """Unlike an executor's thread, a daemon thread that is blocked on a socket does not delay the process's exit."""
    future = Future[T]()

    def resolve_future() -> None:
        try:
            future.set_result(function())
        except BaseException as error:  # noqa: BLE001 - The waiting thread raises it.
            future.set_exception(error)

    threading.Thread(target=resolve_future, daemon=True).start()
    return future
