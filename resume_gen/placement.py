"""Places tasks, errands, chores and the robot in a house, and checks for `datagen houses` which ones fit."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from datagen.constants import FRAME_DURATION_S
from datagen.core.generator import FeasibilityChecks
from datagen.errors import RejectionError
from datagen.language.phrasing import format_count, format_list
from datagen.language.referring_expressions import ReferringExpressions
from datagen.planning.chores import set_up_chores
from datagen.planning.errands import ERRANDS
from datagen.planning.errands.base import Errand
from datagen.planning.scene_builder import SceneBuilder
from datagen.planning.skill_specs import GoTo
from datagen.planning.subtask_templates import SubtaskTemplate
from datagen.utils.rng import RngStreams
from datagen.world.house import BasePose, House
from resume_gen.config import ResumeConfig
from resume_gen.sampling import SampledSchedule, sample_schedule
from resume_gen.schedule import ChoreBlock
from resume_gen.tasks import TASK_TYPES
from resume_gen.tasks.base import Task, TaskSpec
from resume_gen.tasks.visit_rooms import get_allowed_room_counts
from resume_gen.variants import ScheduleVariant

_MAX_CHORE_ATTEMPTS = 4


class PlacedSchedule(NamedTuple):
    """A variant whose tasks and errands have their furniture reserved in the house of `builder`."""

    builder: SceneBuilder
    variant_name: str
    variant: ScheduleVariant
    tasks: dict[str, Task]  # By id, in the order in which they are given.
    errands: dict[str, Errand]


def place_schedule(config: ResumeConfig, house: House, streams: RngStreams) -> PlacedSchedule:
    """Sample a fixed or free variant and place it in `house`, or raise `RejectionError`."""
    builder = SceneBuilder(house)
    sampled_schedule = sample_schedule(config, builder, streams.fixed_across_retries)
    tasks = _place_tasks(config, sampled_schedule, builder, streams)
    errands = _place_errands(config, sampled_schedule, tasks, builder, streams)
    return PlacedSchedule(builder, sampled_schedule.variant_name, sampled_schedule.variant, tasks, errands)


def create_task_spec(
    task_id: str, unit_count: int, config: ResumeConfig, streams: RngStreams, template_index: int | None = None
) -> TaskSpec:
    category_rng = streams.fixed_across_retries[f"{task_id} kinds"]
    wording_rng = streams[f"{task_id} wording"] if config.wording == "varied" else None
    return TaskSpec(
        task_id, unit_count, config, category_rng, streams[f"{task_id} places"], wording_rng, template_index
    )


def _place_tasks(
    config: ResumeConfig, sampled_schedule: SampledSchedule, builder: SceneBuilder, streams: RngStreams
) -> dict[str, Task]:
    """Place the tasks of `sampled_schedule` in the house of `builder`, and return them sorted by id."""
    variant = sampled_schedule.variant
    tasks: dict[str, Task] = {}
    task_types = {task_id: TASK_TYPES[sampled_schedule.types_by_id[task_id]] for task_id in variant.task_ids}
    for task_id in sorted(task_types, key=lambda task_id: not task_types[task_id].is_placed_first):
        builder.allowed_rooms = get_allowed_rooms(variant, task_id, tasks, builder.house)
        spec = create_task_spec(task_id, sampled_schedule.unit_counts[task_id], config, streams)
        tasks[task_id] = task_types[task_id](spec, builder)
    return dict(sorted(tasks.items()))


def _place_errands(
    config: ResumeConfig,
    sampled_schedule: SampledSchedule,
    tasks: Mapping[str, Task],
    builder: SceneBuilder,
    streams: RngStreams,
) -> dict[str, Errand]:
    """Place every errand of `sampled_schedule` away from the task that it interrupts, and return them by id."""
    variant = sampled_schedule.variant
    errands = {}
    category_rng = streams.fixed_across_retries["errand kinds"]
    placement_rng = streams["errand places"]
    for errand_id in variant.errand_ids:
        builder.allowed_rooms = get_allowed_rooms(variant, errand_id, tasks, builder.house)
        builder.avoided_xy = tasks[variant.get_interrupted_task_id(errand_id)].end_xy
        fallback_types = [name for name, weight in config.errands.items() if weight and variant.is_free]
        types = dict.fromkeys([sampled_schedule.types_by_id[errand_id], *fallback_types])
        errands[errand_id] = _place_first_feasible_errand(list(types), builder, category_rng, placement_rng)
    return errands


def _place_first_feasible_errand(
    types: Sequence[str], builder: SceneBuilder, category_rng: np.random.Generator, placement_rng: np.random.Generator
) -> Errand:
    """Place the first of `types` that fits. A free schedule's many errands can exhaust the targets of one type."""
    for name in types[:-1]:
        with suppress(RejectionError):
            return ERRANDS[name](builder, category_rng, placement_rng)
    return ERRANDS[types[-1]](builder, category_rng, placement_rng)


def sample_start_pose(builder: SceneBuilder, first_task: Task, rng: np.random.Generator) -> BasePose:
    """Reserve a start pose for `first_task`, with a yaw that spans two full turns.

    A look-around rotates toward yaw 0 and preserves that range, so `base_theta` does not reveal how many were done.
    """
    pose = builder.placement_planner.reserve_start_pose(rng, next(iter(first_task.room_order), None))
    return pose._replace(yaw=2 * pose.yaw)


def get_allowed_rooms(variant: ScheduleVariant, block_id: str, tasks: Mapping[str, Task], house: House) -> list[int]:
    """Return the rooms in which `block_id` can be placed without violating the `room_order` of `tasks`, for any m.

    After s stints, at least the first s rooms are visited. The block before the first stint must end in the first room.
    """
    rooms = [room.id for room in house.rooms]
    block_indices = [index for index, other_id in enumerate(variant.block_ids) if other_id == block_id]
    for task_id, task in tasks.items():
        if not task.room_order:
            continue
        for index in block_indices:
            stint_count = variant.block_ids[:index].count(task_id)
            is_in_progress = 0 < stint_count <= variant.count_interruptions(task_id)
            starts_next = variant.block_ids.index(task_id) == index + 1
            if is_in_progress or starts_next:
                rooms = [room for room in rooms if room in task.room_order[: max(stint_count, 1)]]
    return rooms


def place_chore_block(
    config: ResumeConfig, builder: SceneBuilder, tasks: Iterable[Task], streams: RngStreams
) -> ChoreBlock:
    """Place the chores that extend the context to `config.context_minutes`.

    Call this after all other placement, so that the rest of the episode is the same as without chores. A placement
    that changes the description of reserved furniture is retried, up to `_MAX_CHORE_ATTEMPTS` attempts.
    """
    leaking_furniture = [name for task in tasks for name in task.leaking_furniture]
    rng = streams["chores"]
    builder.avoided_xy = None
    reserved_furniture = sorted(builder.reserved_furniture)
    for _ in range(_MAX_CHORE_ATTEMPTS):
        trial = copy.copy(builder)
        trial.placement_planner = builder.placement_planner.copy()
        trial.reserved_furniture = {*builder.reserved_furniture}
        trial.reserved_categories = {*builder.reserved_categories}
        chores = set_up_chores(trial, rng, leaking_furniture or None)
        if _describe_furniture(trial.names, reserved_furniture) == _describe_furniture(
            builder.names, reserved_furniture
        ):
            break
    builder.placement_planner = trial.placement_planner
    until_s = 60 * (config.context_minutes or 0)
    loop_step = chores.create_loop_step(
        ReferringExpressions(trial.house), streams["rounds"], FRAME_DURATION_S, until_s, config.wording == "varied"
    )
    approach = SubtaskTemplate("", "", None, GoTo(chores.start_pose), chores.station.room, chores.start_pose[:2])
    return ChoreBlock(approach, loop_step)


def _describe_furniture(names: ReferringExpressions, furniture: Iterable[str]) -> list[tuple[str | None, ...]]:
    return [(names.describe(name), names.describe_with_room(name)) for name in furniture]


def get_feasibility_checks(config: ResumeConfig) -> FeasibilityChecks:
    """Return, for every task and errand type, a function that places it alone in a house or raises `RejectionError`."""
    return {
        "tasks": {name: partial(_check_task_feasibility, name, config) for name in sorted(TASK_TYPES)},
        "errands": {name: partial(_check_errand_feasibility, name) for name in sorted(ERRANDS)},
    }


def _check_task_feasibility(name: str, config: ResumeConfig, house: House, streams: RngStreams) -> House:
    builder = SceneBuilder(house)
    unit_counts = TASK_TYPES[name].get_feasible_unit_counts(builder, config)
    if not unit_counts:
        raise RejectionError("does_not_fit", _explain_infeasible_rooms(builder, get_allowed_room_counts(config)))
    TASK_TYPES[name](TaskSpec("T1", max(unit_counts), config, streams["kinds"], streams["places"]), builder)
    return builder.house


def _explain_infeasible_rooms(builder: SceneBuilder, allowed_counts: range) -> str:
    rooms = builder.house.rooms
    if len(rooms) not in allowed_counts:
        room_count = format_count(len(rooms), "room")
        return f"the house has {room_count}, and a task has {allowed_counts[0]} to {allowed_counts[-1]} units"
    unreachable = [
        f"room {room.id} ({room.kind})"
        for room in rooms
        if not builder.placement_planner.copy().reserve_room_access(room.id)
    ]
    if unreachable:
        return f"the robot cannot drive into {format_list(unreachable, 'or')}"
    ambiguous = [f"room {room.id}" for room in rooms if not builder.names.has_unique_room_name(room.id)]
    return f"nothing that a viewer can see tells {format_list(ambiguous, 'or')} from another of its kind"


def _check_errand_feasibility(name: str, house: House, streams: RngStreams) -> House:
    builder = SceneBuilder(house)
    ERRANDS[name](builder, streams["kinds"], streams["places"])
    return builder.house
