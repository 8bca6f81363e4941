"""Builds the plan steps, cuts and queries of an episode from its placed tasks and errands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from datagen.planning.episode_plan import (
    ChoreLoopStep,
    CommandStep,
    CutStep,
    HaltStep,
    PlanStep,
    QueryPlan,
    SubtaskPlan,
)
from datagen.planning.skill_specs import SkillSpec
from datagen.planning.subtask_templates import SubtaskTemplate
from datagen.utils.rng import RngStreams
from resume_gen import language
from resume_gen.sampling import SampledAnswers
from resume_gen.schema import STOP_FOR_CHORES_KIND, ErrandEntry, TaskEntry
from resume_gen.stints import Stint
from resume_gen.variants import ScheduleVariant


@dataclass(frozen=True)
class EpisodeTasks:
    """The tasks and errands of an episode, by id."""

    tasks: Mapping[str, TaskEntry]
    errands: Mapping[str, ErrandEntry]
    subtask_templates: Mapping[str, Sequence[SubtaskTemplate]]  # An errand has exactly one.
    room_orders: Mapping[str, tuple[int, ...]]  # See `Task.room_order`.
    stints: Sequence[Stint]

    def get_pending_tasks(self, units_done: Mapping[str, int]) -> list[TaskEntry]:
        return [task for task_id, task in self.tasks.items() if 0 < units_done[task_id] < task.n]

    def build_subtask_plan(self, task_id: str, index: int, units_done: Mapping[str, int]) -> SubtaskPlan:
        """Return the plan of unit `index` of `task_id`. `units_done` is the progress before that unit."""
        template = self.subtask_templates[task_id][index]
        unit_id = task_id.lower() + (f"u{index}" if task_id in self.tasks else "")
        return template.create_subtask(
            unit_id, task_id, self.get_excluded_rooms({**units_done, task_id: units_done.get(task_id, 0) + 1})
        )

    def get_excluded_rooms(self, units_done: Mapping[str, int]) -> tuple[int, ...]:
        """Return the unvisited rooms of every started task with a room order; the robot must not enter them yet."""
        rooms: list[int] = []
        for task_id, room_order in self.room_orders.items():
            if units_done[task_id]:
                rooms += room_order[units_done[task_id] :]
        return tuple(rooms)


@dataclass(frozen=True)
class CutState:
    """The progress of an episode at a cut."""

    cut: CutStep
    units_done: Mapping[str, int]
    commands: tuple[CommandStep, ...]
    finished_ids: tuple[str, ...]  # Tasks and errands, in completion order.
    last_task_id: str
    recent_errand_ids: tuple[str, ...]  # Errands since the last unit of a task.
    last_subtask: SubtaskTemplate
    stints: tuple[Stint, ...]  # Those that have begun.
    query: str = ""  # Empty unless a row is generated at this cut.


@dataclass
class Schedule:
    episode_tasks: EpisodeTasks
    steps: list[PlanStep] = field(default_factory=list)
    cut_states: list[CutState] = field(default_factory=list)
    queried_cut_states: list[CutState] = field(default_factory=list)  # The cuts at which a row is generated.

    def get_remaining_units(self, cut_state: CutState) -> list[tuple[str, int]]:
        """Return (task id, unit index) for every unit that remains at `cut_state`, in execution order.

        A task with a room order comes first, because work on another task could cross its unvisited rooms.
        """
        pending = sorted(
            self.episode_tasks.get_pending_tasks(cut_state.units_done),
            key=lambda task: not self.episode_tasks.room_orders[task.task_id],
        )
        return [
            (task.task_id, index) for task in pending for index in range(cut_state.units_done[task.task_id], task.n)
        ]

    def build_query(self, cut_state: CutState) -> QueryPlan:
        """Return the plan that the oracle executes from `cut_state` to finish the pending tasks."""
        units_done = dict(cut_state.units_done)
        units = []
        for task_id, index in self.get_remaining_units(cut_state):
            units.append(self.episode_tasks.build_subtask_plan(task_id, index, units_done))
            units_done[task_id] += 1
        return QueryPlan(cut_state.cut.cut_id, tuple(units))


class ChoreBlock(NamedTuple):
    """The chores before an episode's first row, and the drive to their start pose."""

    approach: SubtaskTemplate
    chores: ChoreLoopStep


def build_schedule(
    variant: ScheduleVariant,
    episode_tasks: EpisodeTasks,
    answers: SampledAnswers,
    chore_block: ChoreBlock | None,
    streams: RngStreams,
    is_wording_varied: bool,
) -> Schedule:
    """Return the steps and cuts that run `variant` with the interruption points in `answers`.

    `chore_block` delays the first row's cut but adds no cut, so row ids do not depend on the context length.
    """
    writer = _ScheduleWriter(episode_tasks, streams, is_wording_varied)
    stints = iter(episode_tasks.stints)
    query_indices = [index + 1 if site == "errand_end" else index for index, site in answers.cut_sites.items()]
    for index, block_id in enumerate(variant.block_ids):
        if block_id in episode_tasks.tasks:
            writer.add_stint(next(stints))
        else:
            writer.add_errand(episode_tasks.errands[block_id])
        if chore_block and index == query_indices[0]:
            writer.add_chores(chore_block)
        writer.add_cut("unit" if block_id in episode_tasks.tasks else "errand_end")
        if index in query_indices:
            writer.add_query(is_free=variant.is_free)
    return writer.schedule


class _ScheduleWriter:
    """Appends steps to `schedule` and tracks the progress that each cut records."""

    def __init__(self, episode_tasks: EpisodeTasks, streams: RngStreams, is_wording_varied: bool) -> None:
        self.schedule = Schedule(episode_tasks)
        self._episode_tasks = episode_tasks
        self._steps = self.schedule.steps
        self._wording_rng = streams["wording"] if is_wording_varied else None
        self._chore_wording_rng = streams["call"] if is_wording_varied else None
        self._units_done = dict.fromkeys(episode_tasks.tasks, 0)
        self._finished_ids: tuple[str, ...] = ()
        self._recent_errand_ids: tuple[str, ...] = ()
        self._stints: tuple[Stint, ...] = ()

    def add_stint(self, stint: Stint) -> None:
        """Add the command that starts or resumes the task of `stint`, and its units."""
        task_id = stint.task_id
        task = self._episode_tasks.tasks[task_id]
        start_index = stint.unit_indices.start
        if start_index:
            started_task_count = sum(count > 0 for count in self._units_done.values())
            text = language.format_resume_command(task if started_task_count > 1 else None, self._wording_rng)
            self._steps.append(CommandStep(task_id, "resume", text))
        else:
            self._steps.append(CommandStep(task_id, "task_start", task.utterance))
        self._last_task_id = task_id
        self._recent_errand_ids = ()
        self._stints += (stint,)
        for index, failed_trips in zip(stint.unit_indices, stint.failed_trips, strict=True):
            if index > start_index:
                self.add_cut("unit")
            self._add_subtask(task_id, index, failed_trips)
            self._units_done[task_id] += 1
        if stint.unit_indices.stop == task.n:
            self._finished_ids += (task_id,)

    def add_errand(self, errand: ErrandEntry) -> None:
        text = language.format_stop_command(errand.text, self._wording_rng)
        self._steps += [CommandStep(errand.interrupts, "stop_errand", text, errand.task_id), HaltStep()]
        self.add_cut("stop")
        self._add_subtask(errand.task_id, 0)
        self._finished_ids += (errand.task_id,)
        self._recent_errand_ids += (errand.task_id,)

    def add_chores(self, chore_block: ChoreBlock) -> None:
        command = CommandStep(
            self._last_task_id,
            STOP_FOR_CHORES_KIND,
            language.format_stop_command(language.CHORES_PHRASE, self._chore_wording_rng),
        )
        chores = replace(chore_block.chores, excluded_rooms=self._episode_tasks.get_excluded_rooms(self._units_done))
        self._steps += [command, chore_block.approach.skill_spec, chores]
        self._last_subtask = chore_block.approach

    def add_cut(self, site: Literal["unit", "stop", "errand_end"]) -> None:
        cut = CutStep(f"cut_{len(self.schedule.cut_states):02}", site)
        self._steps.append(cut)
        cut_state = CutState(
            cut=cut,
            units_done=dict(self._units_done),
            commands=tuple(step for step in self._steps if isinstance(step, CommandStep)),
            finished_ids=self._finished_ids,
            last_task_id=self._last_task_id,
            recent_errand_ids=self._recent_errand_ids,
            last_subtask=self._last_subtask,
            stints=self._stints,
        )
        self.schedule.cut_states.append(cut_state)

    def add_query(self, is_free: bool) -> None:
        """Add a query at the last cut. With `is_free` it always says "all of", to hide the number of pending tasks."""
        query = language.format_query(
            is_free or len(self._episode_tasks.get_pending_tasks(self._units_done)) > 1, self._wording_rng
        )
        self.schedule.queried_cut_states.append(replace(self.schedule.cut_states[-1], query=query))

    def _add_subtask(self, task_id: str, index: int, failed_trips: tuple[SkillSpec, ...] = ()) -> None:
        self._steps.append(
            replace(self._episode_tasks.build_subtask_plan(task_id, index, self._units_done), failed_trips=failed_trips)
        )
        self._last_subtask = self._episode_tasks.subtask_templates[task_id][index]
