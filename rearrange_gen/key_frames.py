"""Supervision targets for find and restore: the correct answer, and the key frames that are evidence for it."""

from collections.abc import Iterator

from datagen.dataset.key_frames import KeyFrameSpec, RoomView, VisibilitySpec
from datagen.planning.sightings import SIGHTING_STRIDE_FRAMES
from datagen.world.catalog import OBJECTS
from datagen.world.house import House
from rearrange_gen.evidence import find_deciding_manipulation, find_order_evidence
from rearrange_gen.schema import RearrangeRow, RearrangeSubtasks, get_location_options
from rearrange_gen.scoring import PlacesAnswer, Selection


def get_target_answer(row: RearrangeRow) -> PlacesAnswer:
    """Return the correct answer to `row`, in the format that a model replies in."""
    selections = [
        Selection(category=OBJECTS[answer.category].noun, room=answer.room, surface=answer.surface)
        for answer in row.answers
    ]
    return PlacesAnswer(selections=selections, absent=bool(row.absent_category))


def get_key_frame_specs(row: RearrangeRow, subtasks: RearrangeSubtasks, house: House) -> Iterator[KeyFrameSpec]:
    """Yield two specs per answer of `row`: the object at its location, and a view that identifies the room.

    For a moved object, the first is the pick or placement that decides the answer: no other frame distinguishes it from
    its twin, or that location from its others. For an unmoved object it is a sighting. `find_order` adds the two
    consecutive moves, and `find_absent` has one look at each surface.
    """
    cut_frame = row.context_frames[1]
    if row.absent_category:
        for location in get_location_options(row.kind, subtasks.places):
            yield VisibilitySpec([location.surface_id], _list_look_frames(subtasks, location.surface_id))
    if row.reference_obj:
        yield from find_order_evidence(subtasks, row.reference_obj, cut_frame)
    for answer in row.answers:
        if manipulation := find_deciding_manipulation(subtasks, row.kind, answer.obj, cut_frame):
            yield manipulation
            yield RoomView(answer.surface_id, manipulation.start_frame)
        elif answer.last_seen_frame is not None:
            look_frames = [] if subtasks.continuous else _list_look_frames(subtasks, answer.surface_id)
            yield VisibilitySpec([answer.obj], [*look_frames, answer.last_seen_frame - SIGHTING_STRIDE_FRAMES])
            yield RoomView(answer.surface_id, answer.last_seen_frame)


def _list_look_frames(subtasks: RearrangeSubtasks, furniture: str) -> list[int]:
    return [
        segment.end_frame for segment in subtasks.segments if segment.skill == "look" and segment.furniture == furniture
    ]
