"""Training supervision: the target answer of a row, and the key frames that show its finished units."""

from collections.abc import Iterator

from datagen.dataset.key_frames import KeyFrameSpec, VisibilitySpec
from datagen.dataset.labels import Subtask
from datagen.world.house import House
from resume_gen.schema import ResumeRow, ResumeSubtasks
from resume_gen.scoring import ResumeAnswer, Unfinished

# Candidate positions in a look-around, as fractions of the turn in order of preference, for each of its key frames.
_SINGLE_VIEW_FRACTIONS = ((0.5, 0.3, 0.7, 0.9),)
_OPPOSITE_VIEW_FRACTIONS = ((0.25, 0.35, 0.15), (0.75, 0.65, 0.85))


def get_target_answer(row: ResumeRow) -> ResumeAnswer:
    return ResumeAnswer(unfinished=[Unfinished(task=slot.utterance, remaining=slot.r) for slot in row.pending])


def get_key_frame_specs(row: ResumeRow, subtasks: ResumeSubtasks, house: House) -> Iterator[KeyFrameSpec]:
    """Yield key frame specs for each unit before the cut of `row` whose task is pending or ended in an interruption.

    Other tasks need no key frames, because the commands alone show that they are finished.
    """
    last_command_kinds = {command.task_id: command.kind for command in row.commands}
    pending_ids = {slot.task_id for slot in row.pending}
    cut_frame = row.context_frames[1]
    for task in subtasks.tasks:
        if task.task_id not in pending_ids and last_command_kinds.get(task.task_id) != "stop_errand":
            continue
        units = [unit for unit in subtasks.subtasks if unit.task_id == task.task_id and unit.end_frame < cut_frame]
        for index, unit in enumerate(units):
            if task.rooms:
                yield from _iter_visit_specs(unit, task.rooms[index], house, row.trips_can_fail)
            else:
                yield unit.manipulation_segments[-1]


def _iter_visit_specs(unit: Subtask, room: int, house: House, trips_can_fail: bool) -> Iterator[VisibilitySpec]:
    """Yield specs for frames of `unit` that show the furniture of `room`.

    With `trips_can_fail` the robot also enters rooms without visiting them, so two opposite views show the turn.
    """
    segment = [segment for segment in unit.segments if segment.kind != "wait"][-1]
    furniture_names = [furniture.name for furniture in house.furniture if furniture.room == room]
    turn_fractions = _OPPOSITE_VIEW_FRACTIONS if trips_can_fail else _SINGLE_VIEW_FRACTIONS
    for fractions in turn_fractions if segment.skill == "look_around" else [(1.0,)]:
        frames = [
            segment.start_frame + round(fraction * (segment.end_frame - segment.start_frame)) for fraction in fractions
        ]
        yield VisibilitySpec(furniture_names, frames, allow_empty_room=True)
