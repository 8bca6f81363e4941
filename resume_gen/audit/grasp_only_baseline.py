"""Tests the rollout scorer with a policy that grips r objects, releases each without moving it, and declares done."""

from collections.abc import Iterator

from datagen.audit.statistics import estimate_accuracy
from datagen.core.measurements import BaselineResult
from datagen.core.scoring import FinishedRollout
from datagen.dataset.reader import Dataset
from datagen.planning.symbolic_state import Event, ObjectLocation, RolloutSummary, SymbolicState
from datagen.world.house import BasePose, House
from resume_gen.schema import ResumeRow, ResumeSubtasks
from resume_gen.scoring import evaluate_rollout, score_rollout

_REMEDY = "No setting should cause this: the grader gives success for work that was not done. Report it."


def evaluate_grasp_only_baseline(dataset: Dataset) -> Iterator[BaselineResult]:
    """Yield the policy's `success` on the rows of `dataset` whose pending tasks are all object tasks, if any.

    The policy is given the true r, and must still score 0.
    """
    rows = [row for row in dataset.read_rows("resume", ResumeRow) if all(slot.src_surface for slot in row.pending)]
    successes = []
    for row in rows:
        reader = dataset.get_reader_for_row(row)
        house = reader.load_house()
        subtasks = reader.load_subtasks(ResumeSubtasks)
        rollout = FinishedRollout(_build_grasp_only_summary(row, house, subtasks), declared_done=True)
        result = evaluate_rollout(row, house, subtasks, rollout)
        successes.append(float(score_rollout(row, result).scores["success"]))
    if rows:
        estimate = estimate_accuracy(successes, 0.0, (row.episode for row in rows))
        yield BaselineResult("pinching r objects and declaring done", "object rows", estimate, _REMEDY)


def _build_grasp_only_summary(row: ResumeRow, house: House, subtasks: ResumeSubtasks) -> RolloutSummary:
    """Return a rollout with r grip events per pending task of `row`, in which the state does not change."""
    locations = {obj.name: ObjectLocation("on", obj.on, obj.pos, (1.0, 0.0, 0.0, 0.0)) for obj in house.objects}
    events = []
    for slot in row.pending:
        task = subtasks.get_task(slot.task_id)
        for name in (str(unit.obj) for unit in slot.done_units):
            locations[name] = locations[name]._replace(support=task.destination)
        at_source = [actor for actor in task.actors or () if locations[actor].support == task.src_surface]
        events += [Event(0, "gripped", actor) for actor in at_source[: slot.r]]
    state = SymbolicState(BasePose(0.0, 0.0, 0.0), None, locations, {})
    return RolloutSummary(state, state, tuple(events))
