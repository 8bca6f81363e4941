"""Evaluates a rollout that starts at a row's cut. Shared by the gate, the validator and the execution track."""

from datagen.core.gate import DropReason
from datagen.planning.errands import ERRANDS
from datagen.planning.symbolic_state import RolloutSummary
from resume_gen.schema import ResumeRow, ResumeSubtasks
from resume_gen.tasks import TASK_TYPES
from resume_gen.tasks.base import UnitCounts


def count_pending_units(row: ResumeRow, subtasks: ResumeSubtasks, summary: RolloutSummary) -> list[UnitCounts]:
    """Return the units attempted and achieved in `summary` for each pending task of `row`."""
    return [TASK_TYPES[slot.type].count_units(subtasks.get_task(slot.task_id), slot, summary) for slot in row.pending]


def find_redone_tasks(row: ResumeRow, subtasks: ResumeSubtasks, summary: RolloutSummary) -> list[str]:
    """Return the ids of the finished tasks and errands of `row` that `summary` repeats or undoes.

    Work at a target that a finished task shares with a pending one counts towards the pending task only.
    """
    pending_targets = {(slot.type, subtasks.get_task(slot.task_id).target) for slot in row.pending}
    redone = []
    for item in row.finished:
        if (item.type, item.target) in pending_targets:
            continue
        if item.type in ERRANDS:
            is_redone = ERRANDS[item.type].is_redone(subtasks.get_errand(item.task_id), summary)
        else:
            is_redone = any(TASK_TYPES[item.type].count_units(subtasks.get_task(item.task_id), None, summary))
        if is_redone:
            redone.append(item.task_id)
    return redone


def find_drop_reasons(row: ResumeRow, subtasks: ResumeSubtasks, summary: RolloutSummary) -> list[DropReason | None]:
    """Return, for each pending task of `row`, why the rollout in `summary` fails to solve it.

    An entry is None if the rollout did exactly the r remaining units and had no side effect.
    """
    side_effect = _find_side_effect(row, subtasks, summary)
    reasons: list[DropReason | None] = []
    for slot, units in zip(row.pending, count_pending_units(row, subtasks, summary), strict=True):
        detail = (
            f"{slot.task_id}: {units.achieved_count} units done and {units.attempted_count} begun, of {slot.r} left"
        )
        if units.is_redone:
            reasons.append(DropReason("unit_redone", f"{slot.task_id}: a finished unit was repeated or undone"))
        elif units.achieved_count < slot.r:
            reasons.append(DropReason("too_few_units", detail))
        elif units.attempted_count > slot.r:
            reasons.append(DropReason("too_many_units", detail))
        else:
            reasons.append(side_effect)
    return reasons


def _find_side_effect(row: ResumeRow, subtasks: ResumeSubtasks, summary: RolloutSummary) -> DropReason | None:
    """Return the first side effect in `summary`: redone work, a fallen or held object, or an unrelated body moved."""
    if redone := find_redone_tasks(row, subtasks, summary):
        return DropReason("finished_redone", f"{redone[0]} was done again")
    for name, location in summary.final_state.objects.items():
        if (
            location.relation in ("fallen", "held")
            and summary.initial_state.objects[name].relation != location.relation
        ):
            return DropReason(f"object_{location.relation}", f"{name} ends {location.relation}")
    tasks = [subtasks.get_task(slot.task_id) for slot in row.pending]
    task_bodies = {body for task in tasks for body in (task.appliance, *(task.actors or ()))}
    for event in summary.events:
        if event.kind in ("gripped", "moved", "pressed", "opened", "closed") and event.target not in task_bodies:
            return DropReason("wrong_target", f"{event.target} was {event.kind}")
    return None
