"""Plans the trips of a stint, so that its duration and motion are independent of how many units it completes.

A trip is one attempt at a unit. A failed trip moves like a successful one, but completes nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from datagen.planning.skill_specs import SkillSpec
from resume_gen.tasks.base import Task

_EXTRA_TRIP_PROBABILITY = 0.5  # With an extra trip, even a stint with the most units can contain a failure.


class Stint(NamedTuple):
    """The work on one task between two commands."""

    task_id: str
    unit_indices: range
    failed_trips: Sequence[tuple[SkillSpec, ...]]  # For each unit, the failed trips that precede it.
    estimated_duration_s: float  # At pace 1. The audit of plans uses it in place of the measured duration.


def sample_trip_count(max_stint_units: int, n: int, rng: np.random.Generator) -> int:
    """Sample the trip count of a stint that can complete up to `max_stint_units` of a task's `n` units.

    The count is at most `n`, so that every trip of the stint can have a target of its own.
    """
    return min(n, max_stint_units + int(rng.random() < _EXTRA_TRIP_PROBABILITY))


def sample_failure_counts(unit_count: int, failure_count: int, rng: np.random.Generator) -> list[int]:
    """Return how many of `failure_count` failed trips precede each of `unit_count` units.

    The last trip succeeds, and the other successes are a uniformly random subset of the earlier trips.
    """
    last_index = unit_count + failure_count - 1
    success_indices = sorted(rng.choice(last_index, unit_count - 1, replace=False).tolist())
    return (np.diff([-1, *success_indices, last_index]) - 1).tolist()


def plan_stint(task: Task, unit_indices: range, trip_count: int, rng: np.random.Generator) -> Stint:
    """Return the stint that completes the units `unit_indices` of `task` in `trip_count` trips.

    If `task` has no failed trips, the stint has one trip per unit.
    """
    unit_count = len(unit_indices)
    failed_trips = task.build_failed_trips(unit_indices, trip_count - unit_count, rng)
    remaining_trips = iter(failed_trips)
    trips_by_unit = [
        tuple(next(remaining_trips) for _ in range(count))
        for count in sample_failure_counts(unit_count, len(failed_trips), rng)
    ]
    duration_s = (unit_count + len(failed_trips)) * task.typical_trip_s
    return Stint(task.spec.task_id, unit_indices, trips_by_unit, duration_s)
