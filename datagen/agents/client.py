"""The client of an OpenAI-compatible chat server. The SDK's retry loop is the only one."""

import base64
import os
import re
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from http import HTTPStatus
from itertools import groupby
from typing import Any
from urllib.parse import urlsplit

from datagen.agents.completion import Completion, RequestFailedError, TokenCounts, parse_completion, parse_token_counts
from datagen.agents.config import ClientConfig, EvalConfig
from datagen.agents.frames import PromptPart, VideoClip
from datagen.agents.prompts import ChatTurn
from datagen.errors import UserError

CONTEXT_WINDOW_ADVICE = "Enlarge the server's context window, or lower --images, --chunk-images or --picture-px"
_FATAL_STATUSES = (401, 402, 404, 405)
_RETRIED_CLIENT_STATUSES = (408, 409, 429)
_TIMEOUT_STATUSES = (408, 504)
_MAX_MESSAGE_LENGTH = 600
_CONTEXT_WINDOW_ERROR = re.compile(r"context.(length|size|window)|max_model_len|prompt is too long", re.IGNORECASE)
# Parameters that this client adds by default, and the error text of a server that does not support them.
_UNSUPPORTED_PARAMETER_ERRORS = {
    "response_format": re.compile(r"response_format|json_schema|structured.?output|grammar", re.IGNORECASE),
    "temperature": re.compile(r"temperature", re.IGNORECASE),
}


@dataclass
class HttpAttempt:
    """The outcome of one HTTP request. A request that the SDK retries has several."""

    is_sent: bool = True
    is_processed: bool = True  # False if the server returned an error without running the model.
    completion: Completion | None = None
    tokens: TokenCounts | None = None


type AttemptMeter = Callable[[HttpAttempt], AbstractContextManager[None]]
"""Wraps each HTTP request. It may block or raise on entry, and reads the `HttpAttempt` on exit."""


def get_request_parameters(config: EvalConfig) -> dict[str, Any]:
    """Return the request parameters of `config`. They are part of the key of each stored reply."""
    return {"model": config.model, "temperature": 0, "max_completion_tokens": config.max_tokens} | config.extra_body


def get_base_url(client_config: ClientConfig) -> str | None:
    """Return the server's URL from `client_config` or the environment, or None if neither has a valid one."""
    url = client_config.base_url or os.environ.get("OPENAI_BASE_URL") or ""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return None
    return url if is_valid else None


def group_text_parts(parts: Sequence[PromptPart]) -> list[PromptPart]:
    """Return `parts` with each run of adjacent strings joined by newlines."""
    grouped: list[PromptPart] = []
    for is_text, group in groupby(parts, lambda part: isinstance(part, str)):
        adjacent_parts = list(group)
        grouped += ["\n".join(map(str, adjacent_parts))] if is_text else adjacent_parts
    return grouped


class ChatClient:
    """The SDK retries 408, 409, 429, 5xx, timeouts and broken connections, and respects `Retry-After`."""

    def __init__(self, config: EvalConfig, client_config: ClientConfig) -> None:
        url = get_base_url(client_config)
        if url is None:
            raise UserError("name the server with --base-url or OPENAI_BASE_URL, such as http://127.0.0.1:8000/v1")
        self._api_key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._api_key.isascii() and self._api_key.isprintable()):
            raise UserError("OPENAI_API_KEY contains a non-ASCII or unprintable character; set it again")
        import openai  # Deferred, because importing the SDK would slow down every command.

        self.url = url
        self._config = config
        self._unsupported_parameters: set[str] = set()
        self._thread_state = threading.local()
        self._client = openai.OpenAI(
            base_url=url,
            api_key=self._api_key or "none",
            timeout=client_config.timeout_s,
            max_retries=client_config.retries,
            http_client=_create_http_client(lambda attempt: self._thread_state.meter(attempt)),
        )

    def close(self) -> None:
        self._client.close()

    def encode_messages(self, turns: Sequence[ChatTurn]) -> list[dict[str, Any]]:
        """Return the `messages` of a request for `turns`. This renders the frames that are not cached yet."""
        return [{"role": turn.role, "content": _encode_content(turn)} for turn in turns]

    def create_completion(
        self, messages: list[Any], schema: dict[str, Any] | None, meter: AttemptMeter, max_tokens: int | None = None
    ) -> Completion:
        """Return the completion of `messages`, constrained to the JSON `schema`, or raise `RequestFailedError`.

        Every HTTP request runs inside `meter`. `max_tokens` overrides the configured limit on the reply.
        """
        self._thread_state.meter = meter
        response_format = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        body = {"response_format": response_format if schema else None} | get_request_parameters(self._config)
        body = {name: value for name, value in body.items() if value is not None}
        if max_tokens:
            body |= dict.fromkeys(body.keys() & {"max_tokens", "max_completion_tokens"}, max_tokens)
        return self._post_request(messages, body, self._unsupported_parameters & body.keys())

    def _post_request(self, messages: list[Any], body: dict[str, Any], omitted_parameters: set[str]) -> Completion:
        import httpx2
        import openai

        sent_body = {name: value for name, value in body.items() if name not in omitted_parameters}
        try:
            create = self._client.chat.completions.with_raw_response.create
            response = create(model=self._config.model, messages=messages, extra_body=sent_body)
        except openai.APIStatusError as error:
            if name := self._find_unsupported_parameter(error.status_code, error.response.text, sent_body):
                return self._post_request(messages, body, omitted_parameters | {name})
            if error.response.extensions.get("has_no_completion"):
                message = f"the server's reply holds no completion: {self._redact_message(error.response.text)}"
                raise RequestFailedError("failed", message) from None
            raise self._create_status_failure(error.status_code, error.response.text) from None
        except openai.APIConnectionError as error:
            message = f"no reply came: {self._redact_message(str(error.__cause__ or error))}"
            raise RequestFailedError(
                "failed", message, is_fatal=isinstance(error.__cause__, httpx2.ConnectError)
            ) from None
        # An error text can name a parameter by accident, so only a success without it proves that it is unsupported.
        self._unsupported_parameters |= omitted_parameters
        completion = parse_completion(response.content)
        assert completion
        return completion._replace(omitted_parameters=tuple(sorted(omitted_parameters)))

    def _find_unsupported_parameter(self, status: int, text: str, sent_body: dict[str, Any]) -> str | None:
        """Return the default parameter that the error `text` names. One that the user set is never dropped."""
        if status not in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_CONTENT):
            return None
        for name, pattern in _UNSUPPORTED_PARAMETER_ERRORS.items():
            if name in sent_body and name not in self._config.extra_body and pattern.search(text):
                return name
        return None

    def _create_status_failure(self, status: int, text: str) -> RequestFailedError:
        message = f"the server said {status}: {self._redact_message(text)}"
        if status in _FATAL_STATUSES:
            return RequestFailedError("failed", message, is_fatal=True)
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in _RETRIED_CLIENT_STATUSES:
            return RequestFailedError("failed", message)
        if _CONTEXT_WINDOW_ERROR.search(text):
            message += f". {CONTEXT_WINDOW_ADVICE}"
        elif "max_completion_tokens" in text:
            extra_body = f'{{"max_completion_tokens": null, "max_tokens": {self._config.max_tokens}}}'
            message += f". Lower --max-tokens or, if the server lacks that parameter, add --extra-body '{extra_body}'"
        return RequestFailedError("rejected", message)

    def _redact_message(self, text: str) -> str:
        """Return `text` shortened to one line, without the API key, which some servers repeat in their errors."""
        redacted = text.replace(self._api_key, "***") if self._api_key else text
        return repr(redacted)[1:-1][:_MAX_MESSAGE_LENGTH]


def _create_http_client(meter: AttemptMeter) -> Any:
    """Return an HTTP client for the SDK that runs every request, retries included, inside `meter`."""
    import httpx2
    import openai

    class MeteredClient(openai.DefaultHttpxClient):
        def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
            attempt = HttpAttempt()
            with meter(attempt):
                try:
                    response = super().send(request, **options)
                    body = response.read()
                except httpx2.ConnectError, httpx2.ConnectTimeout:
                    attempt.is_sent = False
                    raise
                attempt.tokens = parse_token_counts(body)
                attempt.is_processed = response.is_success or response.status_code in _TIMEOUT_STATUSES
                attempt.completion = parse_completion(body) if response.is_success else None
            if response.is_success and not attempt.completion:
                # The SDK retries by status, so report an empty or aborted completion as a gateway error.
                response.status_code = HTTPStatus.BAD_GATEWAY
                response.extensions["has_no_completion"] = True
            return response

    return MeteredClient()


def _encode_content(turn: ChatTurn) -> str | list[dict[str, Any]]:
    """Return a plain string if `turn` has no image, because servers of text-only models require that."""
    parts = group_text_parts(turn.parts)
    if len(parts) == 1 and isinstance(parts[0], str):
        return parts[0]
    return list(map(_encode_part, parts))


def _encode_part(part: PromptPart) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    if isinstance(part, VideoClip):
        return {"type": "video_url", "video_url": {"url": _create_data_url("video/mp4", part.encode_mp4())}}
    return {"type": "image_url", "image_url": {"url": _create_data_url("image/jpeg", part.jpeg)}}


def _create_data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
