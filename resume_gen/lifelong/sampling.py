"""Samples the tasks of a lifelong episode and the order of their stints. Nothing here depends on any m."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from datagen.errors import RejectionError, UserError
from datagen.utils.rng import shuffle_copy
from resume_gen.config import ResumeConfig
from resume_gen.sampling import sample_name
from resume_gen.spare_objects import DEFAULT_UNIT_COUNTS
from resume_gen.tasks import TASK_TYPES
from resume_gen.tasks.press_button import PressButton
from resume_gen.tasks.visit_rooms import COUNTED_TEMPLATES, VisitRooms
from resume_gen.variants import MAX_PENDING_TASKS, LifelongVariant

_MAX_LONG_PENDING_TASKS = 2
_LONG_PENDING_PROBABILITY = 0.5
_LONG_PENDING_RANGE = (0.27, 0.5)  # Fractions of the context: 65 to 120 minutes of four hours.
_RELEASE_TIME_RANGE = (-0.1, 0.9)  # Fractions of the context.
_TRANSIT_S = 20.0  # Estimated duration of an errand, and of the drive to a stint's first trip.


@dataclass(frozen=True, eq=False)
class TaskRequest:
    """What one command asks for. No two requests of an episode have the same command."""

    type: str
    unit_count: int
    appliance_kind: str | None = None
    template_index: int | None = None  # Set if the type recurs with the same target.

    @property
    def is_recurring(self) -> bool:
        """Whether the task leaves no trace, so that later tasks can have the same target."""
        return self.template_index is not None

    @property
    def estimated_stint_s(self) -> float:
        """The duration of either stint at pace 1. A stint has n - 1 or n trips."""
        return _TRANSIT_S + (self.unit_count - 0.5) * TASK_TYPES[self.type].typical_trip_s

    def conflicts_with(self, other: TaskRequest) -> bool:
        """Return whether a unit of this task would also count towards `other`."""
        return self.is_recurring and (self.type, self.appliance_kind) == (other.type, other.appliance_kind)


def validate_lifelong_config(config: ResumeConfig) -> None:
    """Raise `UserError` unless presses, the only tasks that no house runs out of, can fill `config.context_minutes`."""
    requests = _list_press_requests(config, np.random.default_rng(0)) if config.tasks.get(PressButton.name) else []
    max_minutes = sum(2 * request.estimated_stint_s for request in requests) / 60
    if max_minutes < (config.context_minutes or 0):
        raise UserError(
            f"schedule=lifelong has unique press commands for only {max_minutes:.0f} minutes, but context_minutes="
            f"{config.context_minutes:g}; keep tasks.press_button above 0, list more appliances, or widen n_units"
        )


def sample_lifelong_schedule(
    config: ResumeConfig, unit_counts: Mapping[str, Sequence[int]], max_object_tasks: int, rng: np.random.Generator
) -> tuple[LifelongVariant, dict[str, TaskRequest]]:
    """Return a variant that is estimated to last `config.context_minutes`, and its requests by task id.

    `unit_counts` has the possible values of n for each task type that the house can host.
    """
    duration_s = 60 * (config.context_minutes or 0)
    # Scarce requests become available at random times, or the first hour would use them all.
    release_times_s = dict.fromkeys(_list_press_requests(config, rng), 0.0)
    for request in _list_scarce_requests(config, unit_counts, max_object_tasks, rng):
        release_times_s[request] = duration_s * rng.uniform(*_RELEASE_TIME_RANGE)
    timeline = _Timeline()
    while timeline.elapsed_s < duration_s:
        timeline.resume_tasks(max_pending_count=int(rng.integers(1, MAX_PENDING_TASKS)), rng=rng)
        requests_by_type: dict[str, TaskRequest] = {}
        for request, release_time_s in release_times_s.items():
            if release_time_s <= timeline.elapsed_s and timeline.can_start(request):
                requests_by_type.setdefault(request.type, request)
        if requests_by_type:
            request = requests_by_type[sample_name({name: config.tasks[name] for name in requests_by_type}, rng)]
            del release_times_s[request]
            is_long = len(timeline.due_times_s) < _MAX_LONG_PENDING_TASKS and rng.random() < _LONG_PENDING_PROBABILITY
            timeline.start_task(request, duration_s * rng.uniform(*_LONG_PENDING_RANGE) if is_long else None)
        elif timeline.pending_ids:
            timeline.finish_task(timeline.pending_ids[0])
        else:
            raise RejectionError("too_few_tasks_fit", f"no unique command is left after {timeline.elapsed_s:.0f} s")
    return LifelongVariant.from_stints(timeline.stint_task_ids), timeline.requests


class _Timeline:
    """The stints so far, and their estimated total duration."""

    def __init__(self) -> None:
        self.requests: dict[str, TaskRequest] = {}
        self.stint_task_ids: list[str] = []
        self.pending_ids: list[str] = []
        self.due_times_s: dict[str, float] = {}  # When each long-pending task is resumed.
        self.elapsed_s = 0.0

    def can_start(self, request: TaskRequest) -> bool:
        return not any(request.conflicts_with(self.requests[task_id]) for task_id in self.pending_ids)

    def start_task(self, request: TaskRequest, pending_duration_s: float | None) -> None:
        """Add the first stint of `request` and its errand. With `pending_duration_s`, it stays pending that long."""
        task_id = f"T{len(self.requests) + 1}"
        self.requests[task_id] = request
        self.stint_task_ids.append(task_id)
        self.pending_ids.append(task_id)
        self.elapsed_s += request.estimated_stint_s + _TRANSIT_S
        if pending_duration_s is not None:
            self.due_times_s[task_id] = self.elapsed_s + pending_duration_s

    def finish_task(self, task_id: str) -> None:
        self.stint_task_ids.append(task_id)
        self.pending_ids.remove(task_id)
        self.due_times_s.pop(task_id, None)
        self.elapsed_s += self.requests[task_id].estimated_stint_s

    def resume_tasks(self, max_pending_count: int, rng: np.random.Generator) -> None:
        """Finish the tasks that are due, then random ones without a due time while over `max_pending_count` remain."""
        for task_id, due_time_s in list(self.due_times_s.items()):
            if due_time_s <= self.elapsed_s:
                self.finish_task(task_id)
        for task_id in shuffle_copy(self.pending_ids, rng):
            if len(self.pending_ids) > max_pending_count and task_id not in self.due_times_s:
                self.finish_task(task_id)


def _list_press_requests(config: ResumeConfig, rng: np.random.Generator) -> list[TaskRequest]:
    """Return every press request, in an order in which no appliance and n recur before all pairs have occurred."""
    template_count = len(PressButton.command_templates)
    pairs = list(product(config.appliances, range(config.n_units[0], config.n_units[1] + 1)))
    template_orders = {pair: rng.permutation(template_count).tolist() for pair in pairs}
    return [
        TaskRequest(PressButton.name, n, kind, template_orders[kind, n][round_index])
        for round_index in range(template_count)
        for kind, n in shuffle_copy(pairs, rng)
    ]


def _list_scarce_requests(
    config: ResumeConfig, unit_counts: Mapping[str, Sequence[int]], max_object_tasks: int, rng: np.random.Generator
) -> list[TaskRequest]:
    """Return a visit request for each wording, and `max_object_tasks` requests that need furniture of their own."""
    requests = [
        TaskRequest(VisitRooms.name, n, template_index=index)
        for n in unit_counts.get(VisitRooms.name, ())
        for index in range(len(COUNTED_TEMPLATES))
    ]
    weights = {name: config.tasks[name] for name in unit_counts if name not in (PressButton.name, VisitRooms.name)}
    for _ in range(max_object_tasks if weights else 0):
        task_type = sample_name(weights, rng)
        # Larger heaps would leave space for fewer tasks.
        max_count = max(*DEFAULT_UNIT_COUNTS, min(unit_counts[task_type]))
        counts = sorted({n for n in unit_counts[task_type] if n <= max_count})
        requests.append(TaskRequest(task_type, counts[rng.integers(len(counts))]))
    return requests
