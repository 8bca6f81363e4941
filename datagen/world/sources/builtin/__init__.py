"""Procedural generation of the built-in houses."""

from random import Random

from datagen.world.house import House, Room
from datagen.world.room_names import assign_room_names
from datagen.world.sources.builtin.finishes import sample_finishes
from datagen.world.sources.builtin.floor_plan import sample_floor_plan
from datagen.world.sources.builtin.furnishing import furnish_room, place_free_objects
from datagen.world.sources.builtin.room_builder import HouseContents, InsufficientSpaceError, RoomBuilder

_ROOM_COUNTS = (3, 4, 5)
_ROOM_COUNT_WEIGHTS = (0.25, 0.4, 0.35)
_REQUIRED_ROOMS = ("living room", "kitchen", "bedroom")
_OPTIONAL_ROOM_WEIGHTS = {"bathroom": 0.38, "study": 0.2, "laundry room": 0.16, "bedroom": 0.16, "dining room": 0.1}


def build_house(index: int) -> House:
    """Return the built-in house `index`. It depends only on `index`, and takes about a millisecond to generate."""
    rng = Random(index)
    kinds = _sample_room_kinds(rng)
    while True:  # Failures are rare. Retries keep `kinds`, so they do not bias the distribution of room kinds.
        try:
            return _sample_house(f"builtin_{index}", kinds, rng)
        except InsufficientSpaceError:
            continue


def _sample_room_kinds(rng: Random) -> list[str]:
    (room_count,) = rng.choices(_ROOM_COUNTS, _ROOM_COUNT_WEIGHTS)
    kinds = list(_REQUIRED_ROOMS)
    remaining_weights = dict(_OPTIONAL_ROOM_WEIGHTS)
    while len(kinds) < room_count:
        kinds += rng.choices(list(remaining_weights), list(remaining_weights.values()))
        del remaining_weights[kinds[-1]]
    return kinds


def _sample_house(name: str, kinds: list[str], rng: Random) -> House:
    room_plans, doors = sample_floor_plan(kinds, rng)
    contents = HouseContents()
    for room_plan in sorted(room_plans, key=lambda room_plan: room_plan.kind != "kitchen"):
        furnish_room(RoomBuilder(room_plan, contents, rng), kinds)
    place_free_objects(contents, rng)
    rooms = [
        Room(room_plan.id, room_plan.kind, room_plan.kind, room_plan.compute_polygon(), floor, wall)
        for room_plan, (floor, wall) in zip(room_plans, sample_finishes(kinds, rng), strict=True)
    ]
    rooms.sort(key=lambda room: room.id)
    named_rooms = assign_room_names(rooms, doors)
    return House(
        name, named_rooms, tuple(doors), tuple(contents.furniture), tuple(contents.objects), tuple(contents.windows)
    )
