"""Converts a reading-track answer to skills that the oracle can execute."""

from collections.abc import Iterator
from dataclasses import replace

from datagen.core.scoring import FinishedRollout
from datagen.errors import RejectionError
from datagen.planning.skill_specs import PickAndPlace, Press, SkillSpec, Visit
from datagen.planning.symbolic_state import Event, SymbolicState
from datagen.world.house import House
from resume_gen.schema import ResumeRow, ResumeSubtasks, TaskEntry
from resume_gen.scoring import ResumeAnswer, match_answer_tasks
from resume_gen.tasks import TASK_TYPES
from resume_gen.tasks.carrying import get_objects_on


def compile_answer(
    row: ResumeRow, answer: ResumeAnswer, house: House, subtasks: ResumeSubtasks, state: SymbolicState
) -> Iterator[SkillSpec]:
    """Yield one skill per unit that `answer` reports as remaining.

    `answer` selects the tasks and counts; the specific rooms and objects come from `row` and `state`.
    Raises `RejectionError` if a task is unknown or its count cannot be executed.
    """
    tasks_by_id = {task.task_id: task for task in subtasks.tasks}
    visited_rooms = {slot.task_id: slot.visited_rooms for slot in row.pending}
    for task_id, remaining in match_answer_tasks(row, answer):
        if task_id not in tasks_by_id:
            raise RejectionError("no_such_units")
        skills = _list_candidate_skills(tasks_by_id[task_id], visited_rooms.get(task_id) or [], state)
        if remaining is None or not 0 < remaining <= len(skills):
            raise RejectionError("no_such_units")
        yield from skills[:remaining]


def _list_candidate_skills(task: TaskEntry, visited: list[int], state: SymbolicState) -> list[SkillSpec]:
    """Return every skill that could be executed for `task`, with the remaining units first."""
    if task.appliance:
        return [Press(task.appliance)] * task.n
    if task.rooms:
        rooms = sorted(task.rooms, key=lambda room: room in visited)
        if task.look_around:
            return [Visit(room) for room in rooms]
        return [Visit(room, look_around=False) for room in rooms if room not in visited]
    return [PickAndPlace(obj, str(task.destination)) for obj in sorted(get_objects_on(task, task.src_surface, state))]


def is_first_task_completed(row: ResumeRow, subtasks: ResumeSubtasks, rollout: FinishedRollout) -> bool:
    """Return whether `rollout`, started at frame 0, did exactly the n units of the first task and then stopped.

    The robot's initial room counts as entered.
    """
    task = subtasks.get_task(subtasks.commands[0].task_id)
    initial_entry = Event(0, "entered", rollout.outcome.initial_state.room or 0)
    summary = replace(rollout.outcome, events=(initial_entry, *rollout.outcome.events))
    initial_slot = row.pending[0].model_copy(update={"visited_rooms": []})
    units = TASK_TYPES[task.type].count_units(task, initial_slot, summary)
    return rollout.declared_done and units.attempted_count == units.achieved_count == task.n and not units.is_redone
