"""A stored resume episode, with the values that the checks derive from its units and commands."""

from functools import cached_property
from itertools import groupby

from datagen.core.check import ValidationLevel
from datagen.dataset.labels import Subtask
from datagen.dataset.schema import CommandEntry
from datagen.planning.episode_plan import CHORE_COMMAND_KIND
from datagen.validation.episode import EpisodeUnderCheck
from resume_gen.schema import CutEntry, ErrandEntry, ResumeRow, ResumeSubtasks, Slot, TaskEntry
from resume_gen.variants import LIFELONG_VARIANT, VARIANTS, LifelongVariant, ScheduleVariant


class ResumeEpisodeUnderCheck(EpisodeUnderCheck[ResumeRow, ResumeSubtasks]):
    @cached_property
    def tasks_by_id(self) -> dict[str, TaskEntry]:
        return {task.task_id: task for task in self.subtasks.tasks}

    @cached_property
    def errands_by_id(self) -> dict[str, ErrandEntry]:
        return {errand.task_id: errand for errand in self.subtasks.errands}

    @cached_property
    def cuts_by_id(self) -> dict[str, CutEntry]:
        return {cut.cut_id: cut for cut in self.subtasks.cuts}

    @cached_property
    def chore_units(self) -> list[Subtask]:
        chore_ids = {command.task_id for command in self.subtasks.commands if command.kind == CHORE_COMMAND_KIND}
        chore_ids -= self.tasks_by_id.keys() | self.errands_by_id.keys()
        return [unit for unit in self.subtasks.subtasks if unit.task_id in chore_ids]

    @cached_property
    def non_chore_units(self) -> list[Subtask]:
        """The units of tasks and errands."""
        chore_ids = {unit.task_id for unit in self.chore_units}
        return [unit for unit in self.subtasks.subtasks if unit.task_id not in chore_ids]

    @cached_property
    def _units_by_task_id(self) -> dict[str, list[Subtask]]:
        units_by_task_id: dict[str, list[Subtask]] = {}
        for unit in self.non_chore_units:
            units_by_task_id.setdefault(unit.task_id, []).append(unit)
        return units_by_task_id

    @cached_property
    def blocks(self) -> list[tuple[str, list[Subtask]]]:
        """(task or errand id, units) of every stint and errand, in order."""
        return [(task_id, list(units)) for task_id, units in groupby(self.non_chore_units, lambda unit: unit.task_id)]

    @cached_property
    def variant(self) -> ScheduleVariant:
        """The variant named in `subtasks.json`, or a free or lifelong variant built from the episode's stints."""
        stints = (task_id for task_id, _ in self.blocks if task_id not in self.errands_by_id)
        if self.subtasks.variant == LIFELONG_VARIANT:
            return LifelongVariant.from_stints(stints)
        return VARIANTS.get(self.subtasks.variant) or ScheduleVariant.create_free(stints)

    def get_frame_after(self, unit: Subtask) -> int:
        """Return the frame of the next cut and command: the first after `unit`, or after the chores that follow it."""
        if self.chore_units:
            units_before_chores = self.get_units(before_frame=self.chore_units[0].start_frame)
            if units_before_chores and units_before_chores[-1] is unit:
                return self.chore_units[-1].end_frame + 1
        return unit.end_frame + 1

    @cached_property
    def checked_cuts(self) -> list[CutEntry]:
        """The cuts whose states are checked: those of the rows, or all of them with `--replay`."""
        row_state_ids = {row.state_id for row in self.candidate_rows}
        return [cut for cut in self.subtasks.cuts if self.level > ValidationLevel.QUICK or cut.cut_id in row_state_ids]

    @property
    def pending_slot_lists(self) -> list[tuple[str, str, list[Slot]]]:
        """(id, state id, `pending`) of every cut and every row."""
        cuts = [(cut.cut_id, cut.cut_id, cut.pending) for cut in self.subtasks.cuts]
        return cuts + [(row.query_id, row.state_id, row.pending) for row in self.candidate_rows]

    def get_units(self, task_id: str | None = None, before_frame: int | None = None) -> list[Subtask]:
        """Return the non-chore units of `task_id` that end before `before_frame`. None disables either filter."""
        limit = self.subtasks.n_frames if before_frame is None else before_frame
        units = self.non_chore_units if task_id is None else self._units_by_task_id.get(task_id, [])
        return [unit for unit in units if unit.end_frame < limit]

    def get_commands_before(self, frame: int) -> list[CommandEntry]:
        return [command for command in self.subtasks.commands if command.frame < frame]

    def get_pending_tasks(self, frame: int) -> list[TaskEntry]:
        return [task for task in self.subtasks.tasks if 0 < len(self.get_units(task.task_id, frame)) < task.n]
