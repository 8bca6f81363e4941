"""Room names that distinguish rooms of the same kind by a visible feature."""

import colorsys
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from datagen.world.house import XYZ, Door, Room

MIN_DISTINGUISHABLE_RATIO = 1.3  # the smallest ratio at which one value is visibly larger than another
_MIN_COLOR_DISTANCE = 0.15  # Euclidean distance in RGB
# The upper hue limit of each color name, in degrees.
_HUE_LIMITS = (
    (15, "red"),
    (42, "orange"),
    (68, "yellow"),
    (170, "green"),
    (255, "blue"),
    (300, "purple"),
    (345, "pink"),
)
# Groups of color names that a viewer could confuse.
_CONFUSABLE_COLORS = (
    {"white", "beige", "grey"},
    {"grey", "black"},
    {"beige", "yellow", "orange"},
    {"beige", "brown", "orange"},
    {"red", "pink", "orange"},
    {"red", "brown"},
    {"pink", "purple"},
)
_FLOOR_PHRASES = {
    "planks": "the wooden floor",
    "parquet": "the wooden floor",
    "tiles": "the tiled floor",
    "checker": "the tiled floor",
    "marble": "the tiled floor",
    "terrazzo": "the tiled floor",
    "carpet": "the carpeted floor",
}
_WALL_PHRASES = {
    "brick": "brick walls",
    "subway": "tiled walls",
    "stripes": "striped walls",
    "panelling": "panelled walls",
}


def assign_room_names(rooms: Sequence[Room], doors: Sequence[Door]) -> tuple[Room, ...]:
    """Return `rooms` with their names. A room without a distinguishing feature is named by its kind alone.

    Such a name is ambiguous; see `has_unique_name`.
    """
    named_rooms = []
    for room in rooms:
        same_kind_rooms = [other for other in rooms if other.kind == room.kind and other.id != room.id]
        name = (
            next(_iter_distinguishing_names(room, same_kind_rooms, rooms, doors), room.kind)
            if same_kind_rooms
            else room.kind
        )
        named_rooms.append(room if name == room.name else replace(room, name=name))
    return tuple(named_rooms)


def has_unique_name(room: Room, rooms: Sequence[Room]) -> bool:
    """Return whether the name of `room` describes no other of `rooms`."""
    return not any(room.name in (other.name, other.kind) for other in rooms if other.id != room.id)


def get_comparative_adjective(
    value: float, other_values: Sequence[float], greater_stem: str, lesser_stem: str
) -> str | None:
    """Return an adjective such as "larger" or "smallest" for `value` among `other_values`.

    `greater_stem` and `lesser_stem` are stems such as "larg" and "small". Return None unless `value` differs from all
    others in one direction by at least `MIN_DISTINGUISHABLE_RATIO`.
    """
    suffix = "er" if len(other_values) == 1 else "est"
    if value >= MIN_DISTINGUISHABLE_RATIO * max(other_values):
        return greater_stem + suffix
    return lesser_stem + suffix if value * MIN_DISTINGUISHABLE_RATIO <= min(other_values) else None


def get_color_name(rgb: XYZ) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(*rgb)
    if value < 0.2:
        return "black"
    if saturation < 0.12:
        return "white" if value > 0.82 else "grey"
    name = next((name for limit, name in _HUE_LIMITS if hue * 360 < limit), "red")
    if name in ("orange", "yellow") and value < 0.62:
        return "brown"
    if name in ("orange", "yellow") and saturation < 0.36:
        return "beige"
    return "pink" if name == "red" and saturation < 0.4 and value > 0.7 else name


def _iter_distinguishing_names(
    room: Room, same_kind_rooms: list[Room], rooms: Sequence[Room], doors: Sequence[Door]
) -> Iterator[str]:
    """Yield the names that distinguish `room` from `same_kind_rooms`, in order of preference."""
    if all(_has_distinct_color(room.wall.rgb, other.wall.rgb) for other in same_kind_rooms):
        yield f"{room.kind} with {get_color_name(room.wall.rgb)} walls"
    floor_phrase = _FLOOR_PHRASES.get(room.floor.texture or "")
    if floor_phrase and all(
        _FLOOR_PHRASES.get(other.floor.texture or "", floor_phrase) != floor_phrase for other in same_kind_rooms
    ):
        yield f"{room.kind} with {floor_phrase}"
    if room.wall.texture in _WALL_PHRASES and all(other.wall.texture != room.wall.texture for other in same_kind_rooms):
        yield f"{room.kind} with {_WALL_PHRASES[room.wall.texture]}"
    other_areas = [other.shape.area for other in same_kind_rooms]
    if size_adjective := get_comparative_adjective(room.shape.area, other_areas, "larg", "small"):
        yield f"{size_adjective} {room.kind}"
    other_brightnesses = [sum(other.floor.rgb) for other in same_kind_rooms]
    if brightness_adjective := get_comparative_adjective(sum(room.floor.rgb), other_brightnesses, "light", "dark"):
        yield f"{room.kind} with the {brightness_adjective} floor"
    if all(_has_distinct_color(room.floor.rgb, other.floor.rgb) for other in same_kind_rooms):
        yield f"{room.kind} with the {get_color_name(room.floor.rgb)} floor"
    connected_pairs = {frozenset(door.rooms) for door in doors}
    for landmark in rooms:
        has_unique_kind = sum(other.kind == landmark.kind for other in rooms) == 1
        adjacent_rooms = [
            other for other in (room, *same_kind_rooms) if frozenset((other.id, landmark.id)) in connected_pairs
        ]
        if has_unique_kind and adjacent_rooms == [room]:
            yield f"{room.kind} off the {landmark.kind}"


def _has_distinct_color(a: XYZ, b: XYZ) -> bool:
    names = {get_color_name(a), get_color_name(b)}
    return (
        len(names) == 2
        and not any(names <= group for group in _CONFUSABLE_COLORS)
        and math.dist(a, b) >= _MIN_COLOR_DISTANCE
    )
