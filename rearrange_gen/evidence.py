"""Finds the moves and manipulations of a recording that decide the answer to a query."""

from collections.abc import Sequence

from datagen.dataset.labels import SegmentEntry
from rearrange_gen.schema import MoveEntry, RearrangeRow, RearrangeSubtasks


def find_last_move_index(moves: Sequence[MoveEntry], obj: str) -> int:
    """Return the index of the last of `moves` that moves `obj`, or -1 if none does."""
    return max((index for index, move in enumerate(moves) if move.obj == obj), default=-1)


def find_deciding_move_index(row: RearrangeRow, subtasks: RearrangeSubtasks) -> int:
    """Return the index of the move that decides the first answer of `row`, or -1 if its object was not moved."""
    moves = subtasks.get_moves_before(row.context_frames[1])
    obj = row.reference_obj or row.answers[0].obj
    if row.kind == "restore_moved":
        return next((index for index, move in enumerate(moves) if move.obj == obj), -1)
    return find_last_move_index(moves, obj)


def find_deciding_manipulation(subtasks: RearrangeSubtasks, kind: str, obj: str, cut_frame: int) -> SegmentEntry | None:
    """Return the pick or placement of `obj` at the answer to a query of `kind`, or None if `obj` was not moved."""
    segments = subtasks.get_manipulations(obj, "place" if kind.startswith("find") else "pick", cut_frame)
    if not segments:
        return None
    return segments[0 if kind == "restore_moved" else -1]


def find_answer_frame(subtasks: RearrangeSubtasks, kind: str, obj: str, cut_frame: int) -> int:
    """Return the frame in which `obj` is where a query of `kind` at `cut_frame` asks for it."""
    if kind == "restore_previous":
        return subtasks.subtasks[find_last_move_index(subtasks.get_moves_before(cut_frame), obj)].start_frame
    return cut_frame if kind.startswith("find") else 0


def find_order_evidence(subtasks: RearrangeSubtasks, reference_obj: str, cut_frame: int) -> list[SegmentEntry]:
    """Return the last pick of `reference_obj` before `cut_frame`, preceded by the placement that came just before."""
    index = find_last_move_index(subtasks.get_moves_before(cut_frame), reference_obj)
    return [
        segment
        for unit, skill in zip(subtasks.subtasks[index - 1 : index + 1], ("place", "pick"), strict=False)
        for segment in unit.manipulation_segments
        if segment.skill == skill
    ]
