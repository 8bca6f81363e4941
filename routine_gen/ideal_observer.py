"""The ideal observer of a holdout: it follows the latest evidence of the holdout's class that it has."""

from collections.abc import Sequence

import numpy as np

from datagen.core.ideal_observer import FrameContents, IdealObserver
from routine_gen.schema import Evidence, Holdout, RoutineRow, RoutineSubtasks

_CHANCE = 0.5  # A class has two receptacles, and twins use one each.


class HoldoutObserver(IdealObserver):
    """Guesses the receptacle of `holdout`. It is assumed to know which of two pieces of evidence is the later one."""

    def __init__(self, row: RoutineRow, holdout: Holdout, subtasks: RoutineSubtasks, contents: FrameContents) -> None:
        self.kind = row.kind
        self.chance = _CHANCE
        self._receptacle = holdout.receptacle
        evidence = [item for item in row.evidence if item.object_class == holdout.object_class]
        self._evidence = sorted(evidence, key=lambda item: item.end_frame)
        masks = np.array([_get_evidence_masks(item, evidence, subtasks, contents) for item in self._evidence])
        self._is_informative = masks.any(axis=(0, 1))
        self._masks = masks

    def score_commands(self) -> Sequence[float]:
        return self._score_evidence([item for item in self._evidence if item.surface])

    def score_frames(self, samples: np.ndarray) -> Sequence[float]:
        """Evidence is known if a frame shows its object inside, or if one shows it and another its open receptacle."""
        shows_inside, shows_object, shows_receptacle = (
            self._masks[:, :, samples[self._is_informative[samples]]].any(2).T
        )
        known_indices = np.flatnonzero(shows_inside | (shows_object & shows_receptacle))
        return self._score_evidence([self._evidence[index] for index in known_indices])

    def _score_evidence(self, evidence: Sequence[Evidence]) -> list[float]:
        """Score following the last of `evidence`, and opposing it, which wins if the rule has usually changed since."""
        if not evidence:
            return [_CHANCE, _CHANCE]
        is_current = evidence[-1].receptacle == self._receptacle
        return [is_current, not is_current]


def create_holdout_observers(
    row: RoutineRow, subtasks: RoutineSubtasks, contents: FrameContents
) -> list[HoldoutObserver]:
    """Return an observer for each holdout of `row`, except the decoy, which needs no memory."""
    return [HoldoutObserver(row, holdout, subtasks, contents) for holdout in row.holdout if holdout.object_class]


def _get_evidence_masks(
    item: Evidence, evidence: Sequence[Evidence], subtasks: RoutineSubtasks, contents: FrameContents
) -> list[np.ndarray]:
    """Return the samples that show `item` inside its receptacle, in the gripper, and the work on that receptacle.

    A put-away is shown until the next one of its object in `evidence`, so a take-out counts as well.
    """
    later_starts = (
        other.start_frame for other in evidence if other.obj == item.obj and other.start_frame > item.end_frame
    )
    frames = (
        range(item.start_frame, min(later_starts, default=subtasks.n_frames))
        if item.surface
        else range(subtasks.n_frames)
    )
    is_current = contents.get_interval_mask(frames[0], frames[-1])
    shows_inside = contents.is_visible[item.obj] & contents.get_support_mask(item.obj, item.receptacle_id)
    shows_receptacle = np.zeros(len(contents.frames), bool)
    for unit in subtasks.subtasks:
        if unit.obj == item.obj and unit.start_frame in frames:
            for segment in unit.manipulation_segments:
                if segment.furniture == item.receptacle_id:
                    shows_receptacle |= contents.get_interval_mask(segment.start_frame, segment.end_frame)
    return [shows_inside & is_current, contents.get_visibly_held_mask(item.obj) & is_current, shows_receptacle]
