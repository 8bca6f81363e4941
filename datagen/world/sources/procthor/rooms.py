"""Converts the rooms, doors and windows of a ProcTHOR house.

Id formats vary between files, so openings are matched to rooms by position.
"""

import itertools
import math
import re
from collections.abc import Sequence

import shapely
from pydantic import ValidationError

from datagen.world.building_shell import WallLine
from datagen.world.house import XY, Door, Room, Window
from datagen.world.sources.procthor.finishes import convert_floor_material, convert_wall_material
from datagen.world.sources.procthor.schema import (
    HouseOutline,
    InvalidHouseError,
    Material,
    Opening,
    RoomOutline,
    SourceHouse,
    SourceRoom,
    Wall,
)

MAX_HOUSE_EXTENT_M = 100
_MIN_AREA_M2 = 0.25
_WALL_PROBE_DISTANCE_M = 0.1  # Distance from a wall at which its adjacent rooms are looked up.


def read_rooms(source: SourceHouse) -> list[Room]:
    """Return the rooms of `source`, named by kind. They keep their source numbers as ids if those are unique."""
    number_matches = [re.search(r"(?<![0-9])[0-9]{1,6}$", room.id) for room in source.rooms]
    room_ids = [int(match[0]) for match in number_matches if match]
    if len(set(room_ids)) < len(source.rooms):
        room_ids = list(range(1, len(source.rooms) + 1))
    rooms = [_convert_room(room_id, room, source.walls) for room_id, room in zip(room_ids, source.rooms, strict=True)]
    for coordinates in zip(*(corner for room in rooms for corner in room.polygon), strict=True):
        if (span := max(coordinates) - min(coordinates)) > MAX_HOUSE_EXTENT_M:
            raise InvalidHouseError(f"it is {span:.0f} m across, and the limit is {MAX_HOUSE_EXTENT_M} m")
    for i, room in enumerate(rooms):
        interior = room.shape.buffer(-_WALL_PROBE_DISTANCE_M)
        if not room.shape.is_valid or any(interior.intersects(other.shape) for other in rooms[:i]):
            raise InvalidHouseError(f"room {source.rooms[i].id!r} crosses itself or another room")
    return rooms


def read_doors(source: SourceHouse, rooms: Sequence[Room]) -> list[Door]:
    """Return the doors of `source`.

    Every door becomes a doorway, whether open or closed, and every wall that is `empty` or omitted becomes an open-plan
    connection.
    """
    walls = {wall.id: wall for wall in source.walls}
    doors = {}
    open_segments = [_get_wall_endpoints(wall) for wall in source.walls if wall.empty]
    open_segments += [(_round_to_mm(start), _round_to_mm(end)) for start, end in source.open_walls.segments]
    for start, end in open_segments:
        if start == end:
            continue
        room_ids = _find_adjacent_room_ids(start, end, rooms)
        if len(room_ids) == 2:
            doors[frozenset((start, end))] = Door((room_ids[0], room_ids[1]), start, end, open_plan=True)
    for door in source.doors:
        start, end, _, _ = _locate_opening(door, walls)
        if not (room_ids := _find_adjacent_room_ids(start, end, rooms)):
            raise InvalidHouseError(f"door {door.id!r} is in no room's wall")
        doors[frozenset((start, end))] = Door((room_ids[0], room_ids[-1]), start, end)
    return list(doors.values())


def read_windows(source: SourceHouse, rooms: Sequence[Room]) -> list[Window]:
    """Return the windows of `source` that are adjacent to one of `rooms`."""
    walls = {wall.id: wall for wall in source.walls}
    windows = []
    for window in source.windows:
        start, end, sill, top = _locate_opening(window, walls)
        if room_ids := _find_adjacent_room_ids(start, end, rooms):
            windows.append(Window(room_ids[0], start, end, sill, top))
    return windows


def find_containing_room(point: XY, rooms: Sequence[Room]) -> Room | None:
    return next((room for room in rooms if room.contains(point)), None)


def parse_room_corners(data: bytes) -> list[XY]:
    """Return the room corners of the house JSON `data`, or [] if it is invalid. This is faster than `parse_house`."""
    try:
        rooms = HouseOutline.model_validate_json(data).rooms
    except ValidationError:
        return []
    return [corner for room in rooms for corner in _make_floor_polygon(room).exterior.coords]


def _make_floor_polygon(room: RoomOutline) -> shapely.Polygon:
    return shapely.Polygon([_round_to_mm(point.xy) for point in room.floor_polygon]).simplify(1e-4)


def _convert_room(room_id: int, room: SourceRoom, walls: Sequence[Wall]) -> Room:
    outline = _make_floor_polygon(room)
    if outline.convex_hull.area < _MIN_AREA_M2:
        raise InvalidHouseError(f"room {room.id!r} has no floor area")
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", room.room_type))
    kind = " ".join(words).lower() or "room"
    interior_walls = (
        wall for wall in walls if wall.room_id == room.id and not wall.empty and "exterior" not in wall.id
    )
    wall = next(interior_walls, None)
    wall_finish = convert_wall_material(wall.material, wall.color) if wall else convert_wall_material(Material(), None)
    polygon = tuple(outline.exterior.coords[:-1])
    if not outline.exterior.is_ccw:
        polygon = polygon[::-1]
    return Room(
        room_id, kind, kind, polygon, convert_floor_material(room.floor_material, room.floor_color), wall_finish
    )


def _get_wall_endpoints(wall: Wall) -> tuple[XY, XY]:
    corners = [corner for corner, _ in itertools.groupby(_round_to_mm(point.xy) for point in wall.polygon)]
    if len(corners) < 2:
        raise InvalidHouseError(f"wall {wall.id!r} has no length")
    return corners[0], corners[1]


def _locate_opening(opening: Opening, walls: dict[str, Wall]) -> tuple[XY, XY, float, float]:
    """Return the two floor endpoints, the bottom height and the top height of `opening`."""
    box = opening.bounding_box
    corners = opening.hole_polygon or (box and (box.min, box.max))
    if not corners:
        raise InvalidHouseError(f"{opening.id!r} has neither `holePolygon` nor `boundingBox`")
    if opening.wall0 not in walls:
        raise InvalidHouseError(f"{opening.id!r} is in wall {opening.wall0!r}, which the house lacks")
    endpoints = _get_wall_endpoints(walls[opening.wall0])
    (x0, y0), (x1, y1) = endpoints
    fractions = [min(max(corner.x / math.dist(*endpoints), 0.0), 1.0) for corner in corners]
    start, end = (
        _round_to_mm((x0 + fraction * (x1 - x0), y0 + fraction * (y1 - y0)))
        for fraction in (min(fractions), max(fractions))
    )
    if start == end:
        raise InvalidHouseError(f"{opening.id!r} has no width within its wall")
    return start, end, round(min(corner.y for corner in corners), 3), round(max(corner.y for corner in corners), 3)


def _find_adjacent_room_ids(start: XY, end: XY, rooms: Sequence[Room]) -> list[int]:
    line = WallLine.from_endpoints(start, end)
    probes = (line.get_point(line.length / 2, offset) for offset in (_WALL_PROBE_DISTANCE_M, -_WALL_PROBE_DISTANCE_M))
    adjacent_rooms = (find_containing_room(probe, rooms) for probe in probes)
    return sorted({room.id for room in adjacent_rooms if room})


def _round_to_mm(point: XY) -> XY:
    return round(point[0], 3), round(point[1], 3)
