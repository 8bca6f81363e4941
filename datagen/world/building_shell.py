"""Walls, floors, ceiling, doorways and windows. Each room has separate walls, just inside its polygon."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import shapely

from datagen.world.design.finishes import FABRICS, WHITE, WOODS, scale_brightness, select_by_style
from datagen.world.design.parts import QUARTER_TURN_RAD, box, fit_mesh_to_bounds, make_interval
from datagen.world.design.specs import Part
from datagen.world.house import XY, Door, Finish, House, Room, Window
from datagen.world.lighting import get_lighting_preset

WALL_HALF_THICKNESS_M = 0.025
CEILING_HEIGHT_M = 2.6
DOORWAY_HEIGHT_M = 2.08
MAX_DOOR_LEAF_WIDTH_M = 1.4
WALL_TOLERANCE_M = 0.08  # maximum distance of a door or window from the line of its wall
CEILING_FINISH = Finish((0.96, 0.96, 0.95))


class WallLine(NamedTuple):
    """A directed line on the floor. The room lies to its left."""

    start: XY
    direction: XY  # a unit vector
    length: float

    @staticmethod
    def from_endpoints(a: XY, b: XY) -> WallLine:
        length = math.dist(a, b)
        return WallLine(a, ((b[0] - a[0]) / length, (b[1] - a[1]) / length), length)

    @property
    def inward_yaw(self) -> float:
        return math.atan2(self.direction[0], -self.direction[1])

    def get_point(self, distance: float, inward: float = 0.0) -> XY:
        """Return the point at `distance` along the line, offset by `inward` into the room."""
        (x, y), (dx, dy), _ = self
        return x + distance * dx - inward * dy, y + distance * dy + inward * dx

    def compute_overlap(self, a: XY, b: XY) -> XY | None:
        """Return the interval along the line that the segment from `a` to `b` covers, or None if it is not on it."""
        (x, y), (dx, dy), length = self
        if (
            abs((a[1] - y) * dx - (a[0] - x) * dy) > WALL_TOLERANCE_M
            or abs((b[1] - y) * dx - (b[0] - x) * dy) > WALL_TOLERANCE_M
        ):
            return None
        lo, hi = sorted(((a[0] - x) * dx + (a[1] - y) * dy, (b[0] - x) * dx + (b[1] - y) * dy))
        return (max(lo, 0.0), min(hi, length)) if hi > 1e-3 and lo < length - 1e-3 else None

    def make_box_part(self, along: XY, inward: XY, zs: XY, finish: Finish, solid: bool = False) -> Part:
        """Return a box whose local z is the wall's normal, so that a texture is upright on its faces."""
        half_extents = tuple((hi - lo) / 2 for lo, hi in (along, zs, inward))
        center = (*self.get_point(sum(along) / 2, sum(inward) / 2), sum(zs) / 2)
        euler = (QUARTER_TURN_RAD, math.atan2(self.direction[1], self.direction[0]), 0.0)
        return Part("box", half_extents, center, finish, solid, euler)

    def make_mesh_part(self, mesh_name: str, along: XY, protrusion: XY, zs: XY, finish: Finish) -> Part:
        """Return a part with the mesh `mesh_name`, facing the room. `protrusion` is measured from the wall's face."""
        center = (*self.get_point(sum(along) / 2, WALL_HALF_THICKNESS_M + sum(protrusion) / 2), sum(zs) / 2)
        part = fit_mesh_to_bounds(mesh_name, protrusion, along, zs, finish)
        return part._replace(pos=center, euler=(0.0, 0.0, self.inward_yaw))


def compute_wall_segments(house: House) -> list[tuple[XY, XY]]:
    """Return the solid segments of every room's outline. The front door counts as wall."""
    segments = []
    for room in house.rooms:
        doors = _get_interior_doors(house, room)
        for edge in _get_wall_lines(room):
            segments += [(edge.get_point(lo), edge.get_point(hi)) for lo, hi in _compute_solid_intervals(edge, doors)]
    return segments


def build_shell_parts(house: House) -> list[Part]:
    """Return the parts of the building, in the world frame. Only the walls are solid."""
    xs, ys = zip(*(corner for room in house.rooms for corner in room.polygon), strict=True)
    parts = [box((min(xs), max(xs)), (min(ys), max(ys)), (CEILING_HEIGHT_M, CEILING_HEIGHT_M + 0.05), CEILING_FINISH)]
    for room in house.rooms:
        parts += [box(*rectangle, (-0.05, 0.0), room.floor) for rectangle in _decompose_floor(room)]
        parts += _build_room_walls(room, _get_interior_doors(house, room))
    for door in house.doors:
        if door.rooms[0] == door.rooms[1]:
            parts += _build_front_door(house.get_room(door.rooms[0]), door)
        elif not door.open_plan:
            line = WallLine.from_endpoints(door.a, door.b)
            parts += _build_door_frame(line, (0.0, line.length), make_interval(2 * WALL_HALF_THICKNESS_M + 0.03))
    for window in house.windows:
        view_finish = Finish(get_lighting_preset(house).sky_tint, "garden")
        parts += _build_window(house.get_room(window.room), window, view_finish)
    return parts


def _get_wall_lines(room: Room) -> list[WallLine]:
    return [WallLine.from_endpoints(a, b) for a, b in room.edges if a != b]


def _get_interior_doors(house: House, room: Room) -> list[Door]:
    return [door for door in house.doors if room.id in door.rooms and door.rooms[0] != door.rooms[1]]


def _compute_solid_intervals(edge: WallLine, doors: list[Door]) -> list[XY]:
    """Return the intervals along `edge` that none of `doors` covers."""
    gaps = [edge.compute_overlap(door.a, door.b) for door in doors]
    intervals = []
    start = 0.0
    for lo, hi in sorted(filter(None, gaps)):
        if lo - start > 1e-3:
            intervals.append((start, lo))
        start = max(start, hi)
    if edge.length - start > 1e-3:
        intervals.append((start, edge.length))
    return intervals


def _build_room_walls(room: Room, doors: list[Door]) -> Iterator[Part]:
    edges = _get_wall_lines(room)
    wall_inward = (0.0, WALL_HALF_THICKNESS_M)
    open_plan_endpoints = [end for door in doors if door.open_plan for end in (door.a, door.b)]

    def get_extension(point: XY) -> float:
        """Return how far a wall extends past `point`: at an open-plan opening, to the face of the next room's wall."""
        is_at_opening = any(math.dist(point, end) < WALL_TOLERANCE_M for end in open_plan_endpoints)
        return WALL_HALF_THICKNESS_M if is_at_opening else 0.0

    for edge, next_edge in pairwise((*edges, edges[0])):
        turn_sine = edge.direction[0] * next_edge.direction[1] - edge.direction[1] * next_edge.direction[0]
        is_reflex_corner = turn_sine < -0.1
        for lo, hi in _compute_solid_intervals(edge, doors):
            ends_at_reflex_corner = is_reflex_corner and hi == edge.length
            start = lo - (get_extension(edge.get_point(lo)) if lo > 0 else 0.0)
            if ends_at_reflex_corner:
                end = hi + WALL_HALF_THICKNESS_M
            else:
                end = hi + (get_extension(edge.get_point(hi)) if hi < edge.length else 0.0)
            yield edge.make_box_part((start, end), wall_inward, (0.0, CEILING_HEIGHT_M), room.wall, solid=True)
            baseboard_end = end + 0.01 if ends_at_reflex_corner else end
            baseboard_inward = (WALL_HALF_THICKNESS_M, WALL_HALF_THICKNESS_M + 0.01)
            yield edge.make_box_part((start, baseboard_end), baseboard_inward, (0.0, 0.09), WHITE)
        for door in doors:
            if not door.open_plan and (gap := edge.compute_overlap(door.a, door.b)):
                # The lintel is centered on the ceiling, a whole number of texture tiles above the wall's center,
                # so that their patterns align.
                yield edge.make_box_part(
                    gap, wall_inward, (DOORWAY_HEIGHT_M, 2 * CEILING_HEIGHT_M - DOORWAY_HEIGHT_M), room.wall
                )


def _decompose_floor(room: Room) -> list[tuple[XY, XY]]:
    """Return the floor of `room` as disjoint (xs, ys) rectangles."""
    _, bottom, _, top = room.shape.bounds
    rectangles: dict[tuple[float, XY], float] = {}  # maps (right x, ys) to left x
    for left, right in pairwise(sorted({x for x, _ in room.polygon})):
        strips = shapely.get_parts(shapely.clip_by_rect(room.shape, left, bottom - 1, right, top + 1))
        for _, y0, _, y1 in sorted(shapely.bounds(strips).tolist()):
            rectangles[right, (y0, y1)] = rectangles.pop((left, (y0, y1)), left)
    return [((left, right), ys) for (right, ys), left in rectangles.items()]


def _build_door_frame(line: WallLine, gap: XY, inward: XY) -> list[Part]:
    lo, hi = gap
    jamb_height = DOORWAY_HEIGHT_M - 0.006
    jambs = [
        line.make_box_part(along, inward, (0.0, jamb_height), WHITE)
        for along in ((lo - 0.06, lo + 0.006), (hi - 0.006, hi + 0.06))
    ]
    return [*jambs, line.make_box_part((lo - 0.06, hi + 0.06), inward, (jamb_height, jamb_height + 0.07), WHITE)]


def _locate_on_wall(room: Room, a: XY, b: XY) -> Iterator[tuple[WallLine, XY]]:
    """Yield the first edge of `room` along the segment from `a` to `b`, if any, and the segment's interval on it."""
    for edge in _get_wall_lines(room):
        if gap := edge.compute_overlap(a, b):
            length = math.dist(a, b)  # The segment may continue onto a collinear edge.
            yield edge, (gap[1] - length, gap[1]) if gap[0] == 0 else (gap[0], gap[0] + length)
            return


def _build_front_door(room: Room, door: Door) -> Iterator[Part]:
    for edge, gap in _locate_on_wall(room, door.a, door.b):
        leaf_finish = Finish(scale_brightness(select_by_style(WOODS, room.id), 0.9).rgb, "front_door", 0.2)
        lo, hi = gap
        leaf_edges = (lo, (lo + hi) / 2, hi) if hi - lo > MAX_DOOR_LEAF_WIDTH_M else gap
        for along in pairwise(leaf_edges):
            yield edge.make_mesh_part("picture", along, (0.0, 0.013), (0.0, DOORWAY_HEIGHT_M), leaf_finish)
        yield from _build_door_frame(edge, gap, (WALL_HALF_THICKNESS_M, WALL_HALF_THICKNESS_M + 0.02))


def _build_window(room: Room, window: Window, view_finish: Finish) -> Iterator[Part]:
    for edge, (lo, hi) in _locate_on_wall(room, window.a, window.b):
        zs = (window.sill, window.top)
        curtain_finish = scale_brightness(select_by_style(FABRICS, round(97 * sum(room.wall.rgb))), 1.2)
        yield edge.make_mesh_part(
            "picture", (lo + 0.01, hi - 0.01), (0.0, 0.004), (zs[0] + 0.01, zs[1] - 0.01), view_finish
        )
        yield edge.make_mesh_part("frame", (lo, hi), (0.0, 0.012), zs, WHITE)
        yield edge.make_mesh_part(
            "curtains", (lo - 0.1, hi + 0.1), (0.012, 0.034), (zs[0] - 0.1, zs[1] + 0.08), curtain_finish
        )
