"""Floor plans, grown one room at a time against the rooms that are there. Rooms are laid out in whole decimetres."""

from dataclasses import dataclass
from random import Random

from datagen.world.house import Door
from datagen.world.sources.builtin.free_space import (
    FreeSpace,
    Rect,
    WallPosition,
    find_free_center_intervals,
    transform_to_wall_frames,
    wall_frame_to_xy,
)
from datagen.world.sources.builtin.room_builder import InsufficientSpaceError, RoomPlan


@dataclass(frozen=True)
class _Brief:
    short_dm: tuple[int, int]
    long_dm: tuple[int, int]
    entered_from: tuple[str, ...]


_BRIEFS = {
    "living room": _Brief((42, 52), (52, 66), ()),
    "kitchen": _Brief((38, 46), (46, 56), ("living room",)),
    "bedroom": _Brief((37, 44), (42, 50), ("living room", "living room", "kitchen")),
    "bathroom": _Brief((26, 32), (30, 38), ("living room", "bedroom")),
    "study": _Brief((29, 36), (34, 42), ("living room", "bedroom", "kitchen")),
    "laundry room": _Brief((25, 30), (28, 36), ("kitchen", "bathroom")),
    "dining room": _Brief((35, 42), (40, 48), ("kitchen", "living room")),
}
_DAY_ROOMS = {"living room", "kitchen", "dining room"}  # any two may be joined open-plan
_DOORWAY_DM = 19  # the shortest shared wall that takes a doorway
_SNAP_DM = 3
_DOOR_APRON_M = 0.95


def sample_floor_plan(kinds: list[str], rng: Random) -> tuple[list[RoomPlan], list[Door]]:
    """Room i is of `kinds[i]`. Its id is drawn at random, and so says nothing of its kind."""
    rects, joins = _lay_out(kinds, rng)
    ids = rng.sample(range(1, len(kinds) + 1), len(kinds))
    plots = [_plot(ids[i], kind, rects, i, rng) for i, kind in enumerate(kinds)]
    for i in range(len(kinds)):
        for j in range(i):
            private = {"bathroom", "laundry room"} & {kinds[i], kinds[j]}
            if (
                (j, i) not in joins
                and _shared(rects[i], rects[j]) >= _DOORWAY_DM
                and rng.random() < (0.25 if private else 0.6)
            ):
                joins.append((j, i))
    doors = [_doorway(plots[i], plots[j], rng) for i, j in joins]
    doors.append(_front_door(plots[0]))
    for plot in plots:
        if rng.random() < 0.3 and min(plot.free_space.get_depth(0), plot.free_space.get_depth(1)) > 3.8:
            _cut_corner(plot, rng)
    return plots, doors


def _lay_out(kinds: list[str], rng: Random) -> tuple[list[Rect], list[tuple[int, int]]]:
    rects: list[Rect] = [(0, 0, *_draw_size(kinds[0], rng))]
    joins = []
    for i, kind in enumerate(kinds[1:], 1):
        parents = [kinds.index(each) for each in _BRIEFS[kind].entered_from if each in kinds[:i]]
        options: list[tuple[float, int, Rect]] = []
        for _ in range(16):
            parent = parents[int(len(parents) * rng.random())]
            rect = _against(rects[parent], _draw_size(kind, rng), rects, rng)
            shared = [_shared(rect, other) for other in rects]
            if shared[parent] >= _DOORWAY_DM and min(shared) >= 0:
                options.append((sum(shared) - _longest_side([rect, *rects]), parent, rect))
            if len(options) == min(2 * i - 1, 4):
                break
        if not options:
            raise InsufficientSpaceError
        _, parent, rect = max(options)  # the most compact
        rects.append(rect)
        joins.append((parent, i))
    left, bottom = min(rect[0] for rect in rects), min(rect[1] for rect in rects)
    return [(x0 - left, y0 - bottom, x1 - left, y1 - bottom) for x0, y0, x1, y1 in rects], joins


def _longest_side(rects: list[Rect]) -> float:
    """Of the box round them all."""
    x0, y0, x1, y1 = zip(*rects, strict=True)
    return max(max(x1) - min(x0), max(y1) - min(y0))


def _draw_size(kind: str, rng: Random) -> tuple[int, int]:
    (a, b), (c, d) = _BRIEFS[kind].short_dm, _BRIEFS[kind].long_dm
    short, long = a + int((b - a + 1) * rng.random()), c + int((d - c + 1) * rng.random())
    return (short, long) if rng.random() < 0.5 else (long, short)


def _against(parent: Rect, size: tuple[int, int], rects: list[Rect], rng: Random) -> Rect:
    """A rectangle behind one wall of `parent`, in line with some wall, and with other edges snapped to walls nearby."""
    wall = int(4 * rng.random())
    v, u0, _, u1 = transform_to_wall_frames(parent)[wall]
    views = [transform_to_wall_frames(rect)[wall] for rect in rects]
    lines = [line for view in views for line in (view[1], view[3])]
    line = lines[int(len(lines) * rng.random())] if rng.random() < 0.4 else (u0, u1)[rng.random() < 0.5]
    grows_up = line == u0 or (line != u1 and rng.random() < 0.5)
    other = _snapped(line + size[1] if grows_up else line - size[1], lines)
    far = _snapped(v - size[0], [view[0] for view in views])
    return transform_to_wall_frames((far, min(line, other), v, max(line, other)), wall)[0]


def _snapped(value: float, lines: list[float]) -> float:
    return next((line for line in lines if abs(line - value) <= _SNAP_DM), value)


def _shared(a: Rect, b: Rect) -> float:
    """The length of the wall between two rooms: 0 if they are apart, and -1 if they overlap."""
    across, along = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
    if across < 0 or along < 0:
        return 0
    return -1 if across and along else across + along


def _plot(room_id: int, kind: str, rects: list[Rect], index: int, rng: Random) -> RoomPlan:
    x0, y0, x1, y1 = rects[index]
    rect = x0 / 10, y0 / 10, x1 / 10, y1 / 10
    plot = RoomPlan(room_id, kind, transform_to_wall_frames(rect), FreeSpace(rect, rng))
    own = transform_to_wall_frames(rects[index])
    for other in rects:
        for wall, (v0, u0, v1, u1) in enumerate(transform_to_wall_frames(other)):
            if v0 < own[wall][0] < v1 + 10:
                plot.interior_wall_intervals[wall].append((u0 / 10, u1 / 10))
    return plot


def _doorway(a: RoomPlan, b: RoomPlan, rng: Random) -> Door:
    wall = next(wall for wall in range(4) if a.wall_frame_rects[wall][0] == b.wall_frame_rects[wall][2])
    lo, hi = (
        max(a.wall_frame_rects[wall][1], b.wall_frame_rects[wall][1]),
        min(a.wall_frame_rects[wall][3], b.wall_frame_rects[wall][3]),
    )
    open_plan = {a.kind, b.kind} <= _DAY_ROOMS and hi - lo > 3.0 and rng.random() < 0.4
    width = round(rng.uniform(1.7, 2.3) if open_plan else rng.uniform(1.1, 1.3), 1)
    u = round(a.free_space.sample_coordinate(find_free_center_intervals(lo + 0.2, hi - 0.2, [], width), 0.75), 2)
    _keep_doorway(a, wall, u, width)
    _keep_doorway(b, (wall + 2) % 4, -u, width)
    return _door(a, b, wall, u, width, open_plan)


def _front_door(plot: RoomPlan) -> Door:
    width = 1.0
    for wall in plot.free_space.sample_wall_order():
        _, lo, _, hi = plot.wall_frame_rects[wall]
        if spans := find_free_center_intervals(lo, hi, plot.interior_wall_intervals[wall], width + 0.5):
            u = round(plot.free_space.sample_coordinate(spans, 1.0), 2)
            _keep_doorway(plot, wall, u, width)
            return _door(plot, plot, wall, u, width)
    raise InsufficientSpaceError


def _door(a: RoomPlan, b: RoomPlan, wall: int, u: float, width: float, open_plan: bool = False) -> Door:
    v = a.wall_frame_rects[wall][0]
    return Door(
        (a.id, b.id), wall_frame_to_xy(wall, v, u - width / 2), wall_frame_to_xy(wall, v, u + width / 2), open_plan
    )


def _keep_doorway(plot: RoomPlan, wall: int, u: float, width: float) -> None:
    v, half = plot.wall_frame_rects[wall][0], width / 2 + 0.1
    plot.free_space.reserve_clear_area(wall, (v, u - half, v + _DOOR_APRON_M, u + half))
    plot.free_space.covered_wall_intervals[wall].append((u - half, u + half))


def _cut_corner(plot: RoomPlan, rng: Random) -> None:
    """Give up a corner to a chimney or a cupboard, which makes the room L-shaped."""
    depth, width = round(rng.uniform(0.5, 1.0), 1), round(rng.uniform(0.6, 1.3), 1)
    for wall in plot.free_space.sample_wall_order():
        back, lo, _, _ = plot.free_space.bounds[wall]
        spans = plot.free_space.find_free_intervals(wall, depth, width)
        if spans and spans[0][0] == lo + width / 2:
            plot.free_space.reserve_footprint(
                WallPosition(wall, back, spans[0][0]), depth, width, front_clearance=0.0, is_tall=True
            )
            plot.corner_cutout = wall, depth, width
            return
