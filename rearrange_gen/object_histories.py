"""Where each queried object started, was moved to and is now, so that a reader can check a row's answer."""

from collections.abc import Iterator
from string import ascii_uppercase

from datagen.core.display import EvidenceEntry, EvidenceList, RowContext, get_category_noun, get_marker_position
from datagen.world.catalog import get_noun
from datagen.world.house import XY
from rearrange_gen.evidence import find_order_evidence
from rearrange_gen.schema import ObjectAnswer, RearrangeRow, RearrangeSubtasks


def build_object_histories(row: RearrangeRow, context: RowContext) -> list[EvidenceList]:
    """Return one list for each answer of `row`. With several answers, markers start with a letter per object."""
    histories = []
    for letter, answer in zip(ascii_uppercase, row.answers, strict=False):
        prefix = letter if len(row.answers) > 1 else ""
        entries = [*_list_locations(row, answer, context), *_iter_look_alikes(row, answer, context)]
        title = f"Where the {get_category_noun(answer.category)} has been"
        histories.append(EvidenceList(title, [entry._replace(marker=prefix + entry.marker) for entry in entries]))
    if row.reference_obj:
        histories.append(_build_order_evidence(row.reference_obj, row.context_frames[1], context))
    return histories


def _build_order_evidence(reference_obj: str, cut_frame: int, context: RowContext) -> EvidenceList:
    """Return the last move of `reference_obj` before `cut_frame`, and the move before it."""
    objects = context.house.objects_by_name
    entries = [
        EvidenceEntry(segment.end_frame, segment.instruction, marker, None)
        for marker, segment in zip("ab", find_order_evidence(context.subtasks, reference_obj, cut_frame), strict=False)
    ]
    return EvidenceList(f"The last move of the {get_category_noun(objects[reference_obj].category)}", entries)


def _list_locations(row: RearrangeRow, answer: ObjectAnswer, context: RowContext) -> list[EvidenceEntry]:
    """Return the start, the moves and the current location of `answer.obj`. The answer's entry is highlighted."""
    track = _trace_object(row, answer.obj, context)
    entries = []
    for number, (frame, support) in enumerate(track, 1):
        text = f"{'Started' if number == 1 else 'The robot put it'} {_describe_location(support, context)}."
        entries.append(EvidenceEntry(frame, text, str(number), _get_position(support, context)))
    current_support = _get_current_support(row, answer.obj, context)
    text = f"Now {_describe_location(current_support, context)}"
    if current_support != track[-1][1]:
        text += ", where it was put after the context"
    entries.append(EvidenceEntry(row.context_frames[1], f"{text}.", "now", _get_position(current_support, context)))

    supports = [*(support for _, support in track), current_support]
    # A restore row asks about an earlier location, even if the object has since returned to it.
    earlier_index = len(track) - 2 if row.kind == "restore_previous" else 0
    candidates = range(len(supports)) if row.family == "find" else [earlier_index]
    if matches := [index for index in candidates if supports[index] == answer.surface_id]:
        entry = entries[matches[-1]]
        entries[matches[-1]] = entry._replace(text=f"{entry.text} This is the answer.", style="answer")
    return entries


def _iter_look_alikes(row: RearrangeRow, answer: ObjectAnswer, context: RowContext) -> Iterator[EvidenceEntry]:
    for obj in context.house.objects:
        if obj.category == answer.category and obj.name != answer.obj:
            if (support := _get_current_support(row, obj.name, context)) is None:
                continue
            history = "also moved" if len(_trace_object(row, obj.name, context)) > 1 else "never moved"
            text = f"A look-alike, {history}, is {_describe_location(support, context)}."
            yield EvidenceEntry(None, text, "=", _get_position(support, context), "distractor")


def _trace_object(row: RearrangeRow, obj: str, context: RowContext) -> list[tuple[int, str | None]]:
    """Return (frame, supporting furniture) of `obj` at frame 0 and after each of its moves before the cut of `row`."""
    subtasks: RearrangeSubtasks = context.subtasks
    end_frames = {unit.task_id: unit.end_frame for unit in subtasks.subtasks}
    track: list[tuple[int, str | None]] = [(0, context.house.objects_by_name[obj].on)]
    for move in subtasks.moves:
        if move.obj == obj and end_frames[move.task_id] <= row.context_frames[1]:
            track.append((end_frames[move.task_id], move.destination))
    return track


def _get_current_support(row: RearrangeRow, obj: str, context: RowContext) -> str | None:
    """Return the furniture that supports `obj` in the start state of `row`, or None if it is not in the house."""
    if override := context.state_override:
        if obj in override.park:
            return None
        if pose := dict(override.place).get(obj):
            return pose.support
    return _trace_object(row, obj, context)[-1][1]


def _describe_location(support: str | None, context: RowContext) -> str:
    if support is None:
        return "outside the house"
    for location in context.subtasks.places:
        if location.surface_id == support:
            return f"{'in' if location.inside else 'on'} the {location.surface} in the {location.room}"
    furniture = context.house.furniture_by_name[support]
    return f"on the {get_noun(furniture)} in the {context.house.get_room(furniture.room).name}"


def _get_position(support: str | None, context: RowContext) -> XY | None:
    return None if support is None else get_marker_position(context.house.furniture_by_name[support])
