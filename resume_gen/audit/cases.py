"""Converts planned and simulated rows to a common form: one case for each task that could be unfinished."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby, repeat
from typing import NamedTuple

import numpy as np

from datagen.constants import FPS
from datagen.dataset import layout
from datagen.dataset.parsing import CorruptFileError, open_table, wrap_read_errors
from datagen.dataset.reader import Dataset, EpisodeReader
from datagen.errors import UserError
from datagen.world.geometry import quaternion_to_yaw
from datagen.world.house import House
from datagen.world.navigation.occupancy import RoomGrid
from resume_gen.audit.trajectory_features import TrajectoryFeatures, extract_trajectory_features
from resume_gen.labeling import build_slot_fields
from resume_gen.schema import (
    CutObservation,
    ObjectPlacement,
    PlannedSlot,
    ResumePlannedRow,
    ResumeRow,
    ResumeSubtasks,
    StartedTask,
    TaskEntry,
    TaskObservation,
    build_cut_observation,
    count_stints,
    is_stint_start,
)
from resume_gen.scoring import compute_done_count_chance, compute_slot_chance, is_task_active
from resume_gen.variants import FREE_VARIANT

MAX_UNIT_COUNT = 100  # Far above any real task. Stops a corrupt n from sizing the solvers' arrays.


class AuditCase(NamedTuple):
    episode: str
    row: ResumeRow | ResumePlannedRow
    slot: PlannedSlot
    stint_count: int
    observation: CutObservation
    task_observation: TaskObservation
    trajectory_features: TrajectoryFeatures | None  # None for a planned row.

    @property
    def is_task_active(self) -> bool:
        return is_task_active(self.row, self.slot.task_id)

    @property
    def max_done_count(self) -> int:
        """The largest m that the commands allow. Only in the free variant can a task appear to be finished."""
        can_be_finished = self.row.axes.variant == FREE_VARIANT and not self.slot.is_control
        return self.slot.n if can_be_finished else self.slot.n - 1

    @property
    def chance(self) -> float:
        """The prior probability of each value of m below n."""
        if self.max_done_count == self.slot.n:
            return compute_done_count_chance(self.row, self.slot.task_id)
        return compute_slot_chance(self.row, self.slot)


def iter_planned_cases(rows: Iterable[ResumePlannedRow]) -> Iterator[AuditCase]:
    for row in rows:
        yield from _iter_row_cases(row, [*row.pending, *row.decoys], row.sight, repeat(None))


def iter_simulated_cases(dataset: Dataset) -> Iterator[AuditCase]:
    for episode, rows in groupby(dataset.read_rows("resume", ResumeRow), key=lambda row: row.episode):
        episode_rows = list(rows)
        run = dataset.manifest.find_run("resume", episode_rows[0].seed, episode_rows[0].dataset_id)
        yield from _iter_episode_cases(
            dataset.get_episode_reader("resume", episode), episode_rows, run.config.pace if run else 1.0
        )


def _iter_episode_cases(reader: EpisodeReader, rows: Sequence[ResumeRow], pace: float) -> Iterator[AuditCase]:
    """Yield the cases of `rows`. Poses are read from `traj.h5`, so they include any artifacts of manipulation."""
    house = reader.load_house()
    subtasks = reader.load_subtasks(ResumeSubtasks)
    room_grid = RoomGrid(house)
    initial_supports = {obj.name: obj.on for obj in house.objects}
    tasks = {task.task_id: task for task in subtasks.tasks if initial_supports.keys() >= set(task.actors or ())}
    with reader.open_trajectory() as file:
        get_table = cache(lambda name: open_table(file, name, subtasks.n_frames))  # An open table caches its chunks.
        for row in rows:
            cut = row.context_frames[1]
            done_units = (unit for unit in subtasks.subtasks if unit.end_frame < cut and unit.task_id in tasks)
            supports = initial_supports | {str(unit.obj): tasks[unit.task_id].destination for unit in done_units}
            slots = [*row.pending, *_build_decoy_slots(row, tasks, house, initial_supports, supports)]
            placements = {}
            started_tasks = []
            slot_features = []
            for slot in slots:
                task = tasks.get(slot.task_id)
                stints = list_stints(row, slot.task_id)
                if task is None or not stints:
                    raise CorruptFileError(reader.directory / layout.SUBTASKS_FILE, f"it does not fit {row.query_id}")
                actors = task.actors or []
                groups = (
                    [actor for actor in actors if supports[actor] == task.src_surface],
                    [actor for actor in actors if supports[actor] == task.target],
                )
                with wrap_read_errors(reader.directory / layout.TRAJECTORY_FILE):
                    for actor in actors:
                        x, y, _, *quaternion = get_table(f"bodies/{actor}")[cut].tolist()
                        placements[actor] = ObjectPlacement(supports[actor], x, y, quaternion_to_yaw(quaternion))
                    robot_xy = tuple(get_table("base_pose")[cut, :2].tolist())
                    start_xy = tuple(get_table("base_pose")[stints[0].start, :2].tolist())
                    slot_features.append(extract_trajectory_features(get_table, row, task, groups, stints, pace))
                started_tasks.append(StartedTask(task, start_xy, [len(stint) / FPS for stint in stints]))
            room_id = int(room_grid.get_room_ids(np.array(robot_xy)))
            observation = build_cut_observation(house, robot_xy, room_id, started_tasks, placements)
            yield from _iter_row_cases(row, slots, observation, slot_features)


def _build_decoy_slots(
    row: ResumeRow,
    tasks: Mapping[str, TaskEntry],
    house: House,
    initial_supports: Mapping[str, str | None],
    supports: Mapping[str, str | None],
) -> list[PlannedSlot]:
    """Return a slot with m = n for each finished task of `row` that the commands do not show to be finished."""
    if row.axes.variant != FREE_VARIANT:
        return []
    decoys = [tasks[finished.task_id] for finished in row.finished if finished.task_id in tasks]
    return [PlannedSlot(**build_slot_fields(task, task.n, house, None, initial_supports, supports)) for task in decoys]


def list_stints(row: ResumeRow, task_id: str) -> list[range]:
    """Return the frames of each stint of `task_id`, from its command to the next command or the cut."""
    end_frames = [*(command.frame for command in row.commands[1:]), row.context_frames[1]]
    return [
        range(command.frame, end_frame)
        for command, end_frame in zip(row.commands, end_frames, strict=False)
        if is_stint_start(command, task_id)
    ]


def _iter_row_cases(
    row: ResumeRow | ResumePlannedRow,
    slots: Sequence[PlannedSlot],
    observation: CutObservation,
    slot_features: Iterable[TrajectoryFeatures | None],
) -> Iterator[AuditCase]:
    episode = layout.format_episode_name(row.house, row.seed)
    for slot, task_observation, features in zip(slots, observation.pending, slot_features, strict=False):
        stint_count = count_stints(row.commands, slot.task_id)
        case = AuditCase(episode, row, slot, stint_count, observation, task_observation, features)
        if not 1 <= stint_count <= slot.m <= case.max_done_count or not stint_count < slot.n <= MAX_UNIT_COUNT:
            raise UserError(
                f"{row.query_id} is damaged: m={slot.m} cannot follow {stint_count} stints of a task with n={slot.n}; "
                "run `datagen validate` for details"
            )
        yield case
