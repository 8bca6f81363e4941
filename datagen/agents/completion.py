"""Parsing the body of a chat completion, and the ways in which a request can fail to get one."""

from typing import Literal, NamedTuple

from pydantic import AliasChoices, BaseModel, Field, ValidationError

type FailureKind = Literal[
    "failed",  # A timeout, a broken connection or a server error that outlasted the retries.
    "rejected",  # An HTTP 4xx status for this request.
    "filtered",  # A content filter withheld the reply.
    "refused",  # The model declined, in the `refusal` field.
    "truncated",  # The context window did not hold the whole prompt, or the whole reply.
]
REFUSAL_KINDS: tuple[FailureKind, ...] = ("rejected", "filtered", "refused")
CUT_OFF_FINISH_REASONS = ("length", "repetition")  # vLLM reports a detected loop as `repetition`.
_FAILED_FINISH_REASONS = ("abort", "error")
_MIN_WHITESPACE_TAIL_LENGTH = 32


class RequestFailedError(Exception):
    """A request to which the model gave no scorable reply. If `is_fatal`, every other request would fail too."""

    def __init__(self, kind: FailureKind, message: str, is_fatal: bool = False) -> None:
        super().__init__(message)
        self.kind = kind
        self.is_fatal = is_fatal


class TokenCounts(NamedTuple):
    prompt: int
    reply: int  # Includes reasoning tokens.


class Completion(NamedTuple):
    """The first choice of a chat completion."""

    text: str
    reasoning: str | None = None
    refusal: str | None = None
    finish_reason: str | None = None
    tokens: TokenCounts | None = None  # None if the server reports no usage.
    omitted_parameters: tuple[str, ...] = ()  # Left out of the request because the server rejects them.


class _ContentPart(BaseModel):
    type: str = "text"
    text: str | None = None
    thinking: str | list[_ContentPart] | None = None
    refusal: str | None = None


class _Message(BaseModel):
    content: str | list[_ContentPart] | None = None
    reasoning: str | None = Field(default=None, validation_alias=AliasChoices("reasoning_content", "reasoning"))
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message = _Message()  # Azure and Gemini omit the message of a filtered reply.
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class _UsageBody(BaseModel):
    usage: _Usage


class _CompletionBody(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


def parse_token_counts(body: bytes) -> TokenCounts | None:
    """Return the token counts in the response `body`, or None if it reports none."""
    try:
        usage = _UsageBody.model_validate_json(body).usage
    except ValidationError:
        return None
    if not usage.prompt_tokens:
        return None
    # Gemini counts reasoning tokens in `total_tokens` only.
    reply_tokens = max(usage.completion_tokens or 0, (usage.total_tokens or 0) - usage.prompt_tokens)
    return TokenCounts(usage.prompt_tokens, reply_tokens)


def parse_completion(body: bytes) -> Completion | None:
    """Return the completion in the response `body`, or None if the server aborted or generated no token."""
    try:
        choice = _CompletionBody.model_validate_json(body).choices[0]
    except ValidationError:
        return None
    message = choice.message
    parts = message.content if isinstance(message.content, list) else []
    completion = Completion(
        text=_join_text(message.content),
        reasoning=message.reasoning or "".join(_join_text(part.thinking) for part in parts) or None,
        refusal=message.refusal or "".join(part.refusal or "" for part in parts) or None,
        finish_reason=choice.finish_reason,
        tokens=parse_token_counts(body),
    )
    has_output = completion.text or completion.reasoning or completion.refusal
    has_reply_tokens = completion.tokens and completion.tokens.reply
    is_explained = choice.finish_reason in CUT_OFF_FINISH_REASONS or is_filtered(completion)
    if choice.finish_reason in _FAILED_FINISH_REASONS or not (has_output or has_reply_tokens or is_explained):
        return None
    return completion


def is_filtered(completion: Completion) -> bool:
    """Return whether a content filter stopped `completion`. Gemini appends the filter's name to the finish reason."""
    return (completion.finish_reason or "").startswith("content_filter")


def has_whitespace_tail(text: str) -> bool:
    """Return whether `text` is only whitespace, or ends in more of it than any indentation needs."""
    return text[-_MIN_WHITESPACE_TAIL_LENGTH:].isspace()


def _join_text(content: str | list[_ContentPart] | None) -> str:
    if isinstance(content, list):
        return "".join(part.text or "" for part in content if part.type in ("text", "output_text"))
    return content or ""
