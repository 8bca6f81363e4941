"""Ideal observers: solvers that know exactly what a few frames show, and so measure how much memory a row needs."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

HELD = -1  # Values of `FrameContents.supports` that are not furniture indices.
UNSUPPORTED = -2


@dataclass(frozen=True)
class FrameContents:
    """What `exo_camera_1` shows in regularly spaced frames of an episode. Every array has one value per sample."""

    frames: np.ndarray
    is_visible: Mapping[str, np.ndarray]  # By body: whether it covers as many pixels as a sighting requires.
    supports: Mapping[str, np.ndarray]  # By object, visible or not: a value of `furniture_indices`, or `HELD`.
    furniture_indices: Mapping[str, int]
    rooms: np.ndarray  # The id of the robot's room, or -1.
    visual_change: np.ndarray  # The change of every geom's pixel area in the last two seconds, summed.

    def get_interval_mask(self, start_frame: int, end_frame: int) -> np.ndarray:
        """Return the samples from `start_frame` to `end_frame`, both included."""
        return (start_frame <= self.frames) & (self.frames <= end_frame)

    def get_support_mask(self, obj: str, furniture: str) -> np.ndarray:
        """Return the samples in which `obj` is on or in `furniture`, whether or not it is visible."""
        return np.equal(self.supports[obj], self.furniture_indices[furniture])

    def get_visibly_held_mask(self, obj: str) -> np.ndarray:
        return np.logical_and(self.is_visible[obj], self.supports[obj] == HELD)


class IdealObserver(ABC):
    """Guesses one item of a row, such as a slot or an object, from a limited memory.

    A score is the probability that a guess is correct. Where the best way to guess depends on the generator's
    statistics, a method returns one score per decision rule, and the audit reports the best rule on the dataset.
    All observers of one `kind` must return the same rules in the same order.
    """

    kind: str
    """The label under which the item is reported, which is usually the kind of its row."""
    chance: float

    @abstractmethod
    def score_commands(self) -> Sequence[float]:
        """Return the scores of guessing from the row's prompt and the text of every command before its cut."""

    @abstractmethod
    def score_frames(self, samples: np.ndarray) -> Sequence[float]:
        """Return the scores of guessing from the row's prompt and `samples`, ascending indices in `FrameContents`."""
