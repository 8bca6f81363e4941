"""Compiles an answer into skills. The answer gives the locations; the ground truth picks among identical objects."""

from collections.abc import Iterator

from datagen.errors import RejectionError
from datagen.planning.skill_specs import Close, GoTo, Open, Pick, PickAndPlace, Place, SkillSpec
from datagen.planning.symbolic_state import SymbolicState
from datagen.world.house import House
from rearrange_gen.schema import LocationEntry, ObjectAnswer, RearrangeRow, RearrangeSubtasks
from rearrange_gen.scoring import PlacesAnswer, match_selection


def compile_find_answer(
    row: RearrangeRow, answer: PlacesAnswer, house: House, subtasks: RearrangeSubtasks, state: SymbolicState
) -> Iterator[SkillSpec]:
    """Yield skills that pick an object of the queried category, if there is one, at each location in `answer`.

    The gripper holds one object, so all but the last are put back.
    """
    for target, location in _resolve_locations(row, answer, subtasks):
        same_category = [obj.name for obj in house.objects if obj.category == target.category]
        candidates = [obj for obj in (target.obj, *same_category) if state.objects[obj].support == location.surface_id]
        if location.inside:
            yield Open(location.surface_id)
        yield Pick(candidates[0]) if candidates else GoTo(location.surface_id)
        if target is not row.answers[-1]:
            if candidates:
                yield Place(candidates[0], location.surface_id)
            if location.inside:
                yield Close(location.surface_id)


def compile_restore_answer(
    row: RearrangeRow, answer: PlacesAnswer, house: House, subtasks: RearrangeSubtasks, state: SymbolicState
) -> Iterator[SkillSpec]:
    """Yield skills that carry each queried object to its location in `answer`."""
    for target, location in _resolve_locations(row, answer, subtasks):
        receptacle = state.get_closed_receptacle(target.obj)
        if receptacle:
            yield Open(receptacle)
        yield PickAndPlace(target.obj, location.surface_id)
        if receptacle:
            yield Close(receptacle)


def _resolve_locations(
    row: RearrangeRow, answer: PlacesAnswer, subtasks: RearrangeSubtasks
) -> list[tuple[ObjectAnswer, LocationEntry]]:
    """Pair each queried object with its location in `answer`.

    Raises `RejectionError` unless `answer` selects exactly one valid location per queried object, and nothing else.
    An absent object has no valid location, so `answer` must then be `absent`.
    """
    if answer.absent != bool(row.absent_category):
        raise RejectionError("no_such_place")
    locations: dict[tuple[str | None, str | None], LocationEntry] = {
        (location.room, location.surface): location for location in subtasks.places
    }
    selections = {match_selection(row, selection) for selection in answer.selections}
    pairs = [
        (target, locations[room, surface])
        for target in row.answers
        for category, room, surface in selections
        if category == target.category and (room, surface) in locations
    ]
    if [target for target, _ in pairs] != row.answers or len(selections) != len(pairs):
        raise RejectionError("no_such_place")
    return pairs
