"""Keeps frames of other episodes and from after the cut out of requests. It catches mistakes, and is not a sandbox.

Text is not checked: a strategy is given no ids and no labels, so whatever it writes is its own.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from datagen.agents.frames import Frame, FrameCache, PromptPart, list_frames
from datagen.errors import UserError


class LeakageError(UserError):
    def __init__(self, reason: str) -> None:
        super().__init__(
            f"a strategy was stopped, and its request was not sent: {reason}. Build prompts and memories only from the "
            "Chunk and QueryMoment arguments and the model's replies"
        )


@dataclass
class LeakageGuard:
    """Rejects frames outside `allowed_caches` or after `max_frame_index`."""

    allowed_caches: frozenset[FrameCache]
    max_frame_index: int = 0

    def allow_frame(self, frame: Frame) -> Frame:
        """Allow `frame`, an image of the current view, and return it."""
        self.allowed_caches |= {frame._cache}
        return frame

    def check_parts(self, parts: Iterable[PromptPart]) -> None:
        """Raise `LeakageError` if a frame of `parts` is from another episode or from the future."""
        for frame in list_frames(parts):
            if frame._cache not in self.allowed_caches:
                raise LeakageError("it contains a frame of another episode")
            self.check_frame_index(frame.number)

    def check_frame_index(self, frame_index: int) -> None:
        if not 0 <= frame_index <= self.max_frame_index:
            raise LeakageError(f"it uses frame {frame_index}, and only 0 to {self.max_frame_index} have passed")
