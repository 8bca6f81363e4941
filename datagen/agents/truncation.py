"""Detection of a server that silently drops part of a prompt, or runs out of context during the reply.

Ollama drops the oldest messages that do not fit its context window and returns 200. The reported `prompt_tokens` cannot
be compared with an estimate, because the tokens of an image depend on the model. So a probe sends the prompt again
with padding before its oldest part: if the count does not change, the server dropped that part.
"""

import threading
from collections.abc import Callable

from datagen.agents.client import CONTEXT_WINDOW_ADVICE, get_request_parameters
from datagen.agents.completion import Completion, RequestFailedError, has_whitespace_tail
from datagen.agents.config import EvalConfig
from datagen.agents.prompts import ChatTurn
from datagen.agents.request import ModelRequest, PromptSize

_MIN_PROBED_TOKENS = 1000  # Shorter prompts fit the default window of every server that truncates.
_MIN_CONTEXT_WINDOW_TOKENS = 250  # llama.cpp allows a window of 256 tokens.
_PADDING_WORD = "a "  # At least one token in every tokenizer.
_MIN_PADDING_WORDS = 128
_CHARACTERS_PER_PADDING_WORD = 4  # The padding grows with the prompt, so that probes become rarer as prompts grow.
_MIN_CHARACTERS_PER_TOKEN = 2
_FULL_REPLY_FRACTION = 0.9  # Servers count the tokens of a reply that reached its limit slightly differently.

type TokenProbe = Callable[[ModelRequest], int | None]
"""Sends a request and returns its `prompt_tokens`, or None if the server rejects it or reports no count."""


def create_minimal_request(request: ModelRequest) -> ModelRequest:
    """Return a request of a few tokens, attributed to the same row as `request`."""
    return ModelRequest(request.subject_id, request.cache_scope, [ChatTurn("user", ["Reply with OK."])])


class TruncationDetector:
    """Probes only prompts that are larger than all which the server is known to read completely."""

    def __init__(self, config: EvalConfig) -> None:
        self._config = config
        self._complete_sizes: list[PromptSize] = []
        self._truncated_counts: set[int] = set()
        self._has_real_counts: bool | None = None
        self._lock = threading.Lock()

    def check_completion(self, request: ModelRequest, completion: Completion, probe: TokenProbe) -> bool:
        """Raise `RequestFailedError` if the context window cut `request` or `completion` short.

        Returns False if the prompt is long enough to be at risk, but the server's token counts cannot show that.
        """
        self._check_reply_length(completion)
        tokens = completion.tokens
        estimate = request.prompt_size.estimate_tokens(self._config.picture_px)
        if max(estimate, tokens.prompt if tokens else 0) < _MIN_PROBED_TOKENS:
            return True
        if tokens is None:
            return False
        if self._is_known_complete(request.prompt_size):
            return True
        with self._lock:
            if self._has_real_counts is None:  # Some proxies report a constant.
                self._has_real_counts = probe(create_minimal_request(request)) != tokens.prompt
            if self._has_real_counts and self._is_truncated(request, tokens.prompt, probe):
                message = f"the server read only {tokens.prompt:,} tokens, and dropped the start of the prompt"
                raise RequestFailedError("truncated", f"{message} to fit its context window. {CONTEXT_WINDOW_ADVICE}")
            return self._has_real_counts

    def _check_reply_length(self, completion: Completion) -> None:
        """A reply that is cut off before its token limit has filled the window. A whitespace loop fills any."""
        tokens = completion.tokens
        if completion.finish_reason != "length" or tokens is None or has_whitespace_tail(completion.text):
            return
        body = get_request_parameters(self._config)
        limits = [body[name] for name in ("max_tokens", "max_completion_tokens") if isinstance(body.get(name), int)]
        is_below_limit = tokens.reply < _FULL_REPLY_FRACTION * min(limits, default=0)
        if is_below_limit and sum(tokens) >= _MIN_CONTEXT_WINDOW_TOKENS:
            message = f"the reply was cut off before --max-tokens, at {sum(tokens):,} tokens with its prompt"
            raise RequestFailedError(
                "truncated",
                f"{message}: the context window is full, or the server has a lower limit. {CONTEXT_WINDOW_ADVICE}",
            )

    def _is_known_complete(self, size: PromptSize) -> bool:
        return any(
            size.image_count <= known.image_count and size.character_count <= known.character_count
            for known in self._complete_sizes
        )

    def _is_truncated(self, request: ModelRequest, prompt_tokens: int, probe: TokenProbe) -> bool:
        size = request.prompt_size
        if self._is_known_complete(size):
            return False
        if prompt_tokens in self._truncated_counts:
            return True
        padding_words = max(_MIN_PADDING_WORDS, size.character_count // _CHARACTERS_PER_PADDING_WORD)
        padded_tokens = probe(_pad_request(request, padding_words))
        if padded_tokens == prompt_tokens:
            self._truncated_counts.add(prompt_tokens)
            return True
        if padded_tokens is not None and padded_tokens >= prompt_tokens + padding_words:
            size = size._replace(character_count=size.character_count + padding_words * _MIN_CHARACTERS_PER_TOKEN)
        self._complete_sizes.append(size)
        return False


def _pad_request(request: ModelRequest, word_count: int) -> ModelRequest:
    """Return `request` with `word_count` words before the first part that follows the system turn."""
    system_turn, first_turn, *later_turns = request.turns
    padded_turn = ChatTurn(first_turn.role, [_PADDING_WORD * word_count, *first_turn.parts])
    return request._replace(turns=[system_turn, padded_turn, *later_turns])
