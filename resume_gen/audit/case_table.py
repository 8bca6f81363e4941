"""Stores audit cases as arrays, and evaluates learners on subsets of them."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from datagen.audit.learners import (
    AuditSamples,
    predict_from_offsets,
    predict_nearest_mean,
    predict_nearest_neighbor,
    predict_ridge_regression,
)
from datagen.audit.statistics import estimate_accuracy
from datagen.constants import FPS
from datagen.core.measurements import BaselineResult
from resume_gen.audit import features
from resume_gen.audit.cases import AuditCase
from resume_gen.audit.stint_motion import StintMotion

type FeatureExtractor = Callable[[AuditCase], list[float]]

FEATURE_EXTRACTORS: tuple[FeatureExtractor, ...] = (
    features.extract_command_features,
    features.extract_count_features,
    features.extract_proximity_features,
    features.extract_layout_features,
    features.extract_robot_location_features,
    features.extract_timing_features,
    features.extract_last_trip_features,
    features.extract_stint_motion_features,
    features.extract_object_pose_features,
    features.extract_robot_state_features,
)
_OUTCOME_EXTRACTORS = (features.extract_last_minute_features,)  # These sense outcomes, which takes memory.
_MIN_HEADING_AWAY_COSINE = 0.8
_FEMTOMETERS_PER_METER = 1e15


class CaseTable:
    """One row per case, with named scalar columns and one feature matrix per extractor."""

    def __init__(self, cases: Iterable[AuditCase]) -> None:
        self._columns: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self._features = {extractor: array("d") for extractor in (*FEATURE_EXTRACTORS, *_OUTCOME_EXTRACTORS)}
        episode_ids: dict[str, int] = {}
        type_ids: dict[str, int] = {}
        seen_tasks = set()
        for case in cases:
            task_key = (case.episode, case.slot.task_id)
            scalars = _extract_scalars(case) | {
                "episode_id": episode_ids.setdefault(case.episode, len(episode_ids)),
                "type_id": type_ids.setdefault(case.slot.type, len(type_ids)),
                "is_repeated": task_key in seen_tasks,
            }
            seen_tasks.add(task_key)
            for name, value in scalars.items():
                self._columns[name].append(value)
            for extractor, values in self._features.items():
                values.extend(extractor(case))
        self.episode_count = len(episode_ids)
        self.samples = AuditSamples(self["m"], self["stint_count"], self["max_done_count"], self["episode_id"])
        self.chance = np.array(self._columns["chance"])

    def __getitem__(self, name: str) -> np.ndarray:
        """Return the column `name`, as integers."""
        return np.array(self._columns[name], dtype=int)

    def get_float_column(self, name: str) -> np.ndarray:
        return np.array(self._columns[name])

    def get_features(self, *extractors: FeatureExtractor) -> np.ndarray:
        """Return the concatenated features of `extractors`, with one row per case."""
        case_count = len(self.chance)
        return np.hstack([np.array(self._features[extractor]).reshape(case_count, -1) for extractor in extractors])


def _extract_scalars(case: AuditCase) -> dict[str, float]:
    slot = case.slot
    trajectory = case.trajectory_features
    tilted_count, raised_count = features.count_pose_outliers(case)
    return {
        "m": slot.m,
        "n": slot.n,
        "max_done_count": case.max_done_count,
        "chance": case.chance,
        "stint_count": case.stint_count,
        "k_src": slot.pre_existing.src or 0,
        "k_dst": slot.pre_existing.dst or 0,
        "has_objects": case.task_observation.source is not None,
        "is_control": slot.is_control,
        "is_n_stated": slot.n_stated,
        "is_visit": slot.visited_rooms is not None,
        "stint_frames": round(FPS * sum(case.task_observation.stints_s)),
        "is_simulated": trajectory is not None,
        "is_task_active": case.is_task_active,
        "is_heading_away": trajectory is not None and trajectory.heading_cosine > _MIN_HEADING_AWAY_COSINE,
        "button_offset_fm": round(_FEMTOMETERS_PER_METER * trajectory.button_offset_m) if trajectory else 0,
        **(trajectory.stint_motion if trajectory else StintMotion())._asdict(),
        "tilted_count": tilted_count,
        "raised_count": raised_count,
        "base_revolutions": features.count_base_revolutions(case),
        "tour_rank": features.compute_greedy_tour_rank(case) if slot.visited_rooms and case.is_task_active else 0,
    }


class SlotSubset(NamedTuple):
    """The rows of `table` that `mask` selects.

    Each `evaluate_` method yields one result named `solver`, or none if the subset is empty. Array arguments have one
    entry per row of the whole table.
    """

    name: str
    table: CaseTable
    mask: np.ndarray

    @property
    def samples(self) -> AuditSamples:
        return self.table.samples.select_samples(self.mask)

    def select(self, name: str, mask: np.ndarray) -> SlotSubset:
        """Return the intersection of this subset with `mask`, as the subset `name`."""
        return SlotSubset(name, self.table, self.mask & mask)

    def evaluate_regression(
        self, solver: str, extractors: Sequence[FeatureExtractor], remedy: str | None
    ) -> Iterator[BaselineResult]:
        if self.mask.any():
            inputs = self.table.get_features(*extractors)[self.mask]
            yield self._score_predictions(solver, predict_ridge_regression(self.samples, inputs), remedy)

    def evaluate_counts(
        self, solver: str, signed_counts: Sequence[tuple[np.ndarray, int]], remedy: str | None
    ) -> Iterator[BaselineResult]:
        if self.mask.any():
            inputs = [(counts[self.mask], sign) for counts, sign in signed_counts]
            yield self._score_predictions(solver, predict_from_offsets(self.samples, inputs), remedy)

    def evaluate_nearest_mean(self, solver: str, values: np.ndarray, remedy: str) -> Iterator[BaselineResult]:
        """Predict the m whose mean of `values`, among earlier slots of the same task type, is nearest."""
        if self.mask.any():
            predictions = predict_nearest_mean(self.samples, values[self.mask], self.table["type_id"][self.mask])
            yield self._score_predictions(solver, predictions, remedy)

    def evaluate_nearest_neighbor(self, solver: str, values: np.ndarray, remedy: str) -> Iterator[BaselineResult]:
        if self.mask.any():
            yield self._score_predictions(solver, predict_nearest_neighbor(self.samples, values[self.mask]), remedy)

    def evaluate_rule(self, solver: str, predictions: np.ndarray, remedy: str | None) -> Iterator[BaselineResult]:
        if self.mask.any():
            samples = self.samples
            yield self._score_predictions(solver, np.clip(predictions[self.mask], samples.low, samples.high), remedy)

    def _score_predictions(self, solver: str, predictions: np.ndarray, remedy: str | None) -> BaselineResult:
        samples = self.samples
        estimate = estimate_accuracy(predictions == samples.answer, self.table.chance[self.mask], samples.episode)
        return BaselineResult(solver, self.name, estimate, remedy)
