"""Admission of HTTP requests under the limits on concurrency and cost."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from datagen.agents.completion import TokenCounts
from datagen.agents.config import ClientConfig, EvalConfig
from datagen.agents.records import Usage
from datagen.agents.request import PromptSize


class RunStoppedError(Exception):
    """The run has stopped, and sends no further request."""


class RequestLimiter:
    """Keeps the cost within one request of `max_cost`.

    Requests run concurrently only while upper bounds on their costs fit under the limit. The bounds come from the
    server's own token counts, because the tokens of an image vary 40-fold between models. A request without a bound,
    or whose bound does not fit, runs alone if its estimated cost fits.
    """

    def __init__(self, config: EvalConfig, client_config: ClientConfig, earlier_usage: Usage) -> None:
        self.usage = Usage()  # Of this run.
        self.stop_reason: str | None = None
        self._config = config
        self._client_config = client_config
        self._earlier_usage = earlier_usage
        self._reserved_costs: list[float] = []
        self._largest_prompts: dict[int, tuple[int, int]] = {}  # Image count -> (character count, token count).
        self._max_reply_tokens = config.max_tokens
        self._condition = threading.Condition()

    def stop_run(self, reason: str) -> None:
        """Refuse all further requests. The first `reason` is kept."""
        with self._condition:
            self.stop_reason = self.stop_reason or reason
            self._condition.notify_all()

    def add_usage(self, usage: Usage) -> None:
        with self._condition:
            self.usage += usage

    def calibrate_bounds(self, size: PromptSize, tokens: TokenCounts) -> None:
        """Record that a prompt of `size` and its reply were billed as `tokens`."""
        with self._condition:
            largest = self._largest_prompts.get(size.image_count, (0, 0))
            self._largest_prompts[size.image_count] = max(largest, (size.character_count, tokens.prompt))
            self._max_reply_tokens = max(self._max_reply_tokens, tokens.reply)

    def estimate_tokens(self, size: PromptSize) -> TokenCounts:
        """Return an upper bound on the tokens of a request of `size`, or an estimate if there is no bound yet."""
        with self._condition:
            prompt_tokens = self._compute_prompt_bound(size) or size.estimate_tokens(self._config.picture_px)
            return TokenCounts(prompt_tokens, self._max_reply_tokens)

    @contextmanager
    def reserve_request(self, size: PromptSize) -> Iterator[None]:
        """Block until a request with a prompt of `size` may be sent, or raise `RunStoppedError`."""
        with self._condition:
            while not self.stop_reason and not self._can_send(size):
                if self._reserved_costs:
                    self._condition.wait()
                else:
                    limit = self._client_config.max_cost
                    self.stop_run(f"the next request could take the cost past --max-cost {limit:g}; raise that")
            if self.stop_reason:
                raise RunStoppedError
            reserved_cost = self._compute_cost_bound(size)
            self._reserved_costs.append(reserved_cost)
        try:
            yield
        finally:
            with self._condition:
                self._reserved_costs.remove(reserved_cost)
                self._condition.notify_all()

    def _can_send(self, size: PromptSize) -> bool:
        if len(self._reserved_costs) >= self._client_config.concurrency:
            return False
        if self._client_config.max_cost is None:
            return True
        spent = (self._earlier_usage + self.usage).compute_cost(self._client_config.price) or 0.0
        if self._reserved_costs:
            return spent + sum(self._reserved_costs) + self._compute_cost_bound(size) <= self._client_config.max_cost
        return spent + self._compute_cost(size.estimate_tokens(self._config.picture_px)) <= self._client_config.max_cost

    def _compute_cost_bound(self, size: PromptSize) -> float:
        prompt_tokens = self._compute_prompt_bound(size)
        return math.inf if prompt_tokens is None else self._compute_cost(prompt_tokens)

    def _compute_cost(self, prompt_tokens: int) -> float:
        usage = Usage(prompt_tokens=prompt_tokens, reply_tokens=self._max_reply_tokens)
        return usage.compute_cost(self._client_config.price) or 0.0

    def _compute_prompt_bound(self, size: PromptSize) -> int | None:
        """Scale each counted prompt until it has at least the images and text of `size`, and return the smallest."""
        bounds = []
        for image_count, (character_count, token_count) in self._largest_prompts.items():
            if image_count or not size.image_count:
                scale = max(1, size.image_count / max(1, image_count), size.character_count / max(1, character_count))
                bounds.append(math.ceil(token_count * scale))
        return min(bounds, default=None)
