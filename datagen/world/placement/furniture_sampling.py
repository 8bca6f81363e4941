"""Candidate poses for added furniture. `PlacementPlanner` checks whether a candidate obstructs the robot."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from datagen.world.building_shell import WALL_HALF_THICKNESS_M, WallLine
from datagen.world.catalog import FURNITURE, get_layout, has_tag
from datagen.world.geometry import Box, BoxRow, compute_overlap_mask, make_bounding_box, make_box_row, stack_rows
from datagen.world.house import STYLE_COUNT, XY, XYZ, Furniture, House
from datagen.world.navigation.grid import is_reachable
from datagen.world.navigation.obstacles import compute_furniture_bounds
from datagen.world.navigation.occupancy import OccupancyMap

FurniturePose = tuple[XYZ, float]  # (position, yaw)
_CANDIDATE_SPACING_M = 0.2
_FRONT_DISTANCE_M = 0.75


def iter_furniture_candidates(
    house: House,
    occupancy_map: OccupancyMap,
    kind: str,
    rng: np.random.Generator,
    room_ids: Sequence[int],
    support_name: str | None,
) -> Iterator[Furniture]:
    """Yield furniture of `kind` at each candidate pose in the rooms `room_ids`.

    A tabletop kind is placed on `support_name` or, if that is None, on any surface in those rooms.
    """
    spec = FURNITURE[kind]
    style = int(rng.integers(STYLE_COUNT))
    numbered_names = (f"{spec.lemma}_added_{number}" for number in itertools.count(1))
    name = next(name for name in numbered_names if name not in house.furniture_by_name)
    if "tabletop" not in spec.tags:
        for room_id in room_ids:
            for pos, yaw in _iter_wall_poses(house, occupancy_map, room_id, spec.size, rng):
                yield Furniture(name, kind, room_id, pos, yaw, spec.size, style)
        return
    if support_name:
        supports = [house.furniture_by_name[support_name]]
    else:
        in_rooms = [furniture for room_id in room_ids for furniture in house.furniture if furniture.room == room_id]
        supports = [furniture for furniture in in_rooms if has_tag(furniture, "surface")]
    for support, (pos, yaw) in _iter_tabletop_poses(occupancy_map, supports, spec.size, rng):
        yield Furniture(name, kind, support.room, pos, yaw, spec.size, style, on=support.name)


def _iter_wall_poses(
    house: House, occupancy_map: OccupancyMap, room_id: int, size: XYZ, rng: np.random.Generator
) -> Iterator[FurniturePose]:
    """Yield poses against the walls of room `room_id`, in random order.

    They are clear of doorways, windows, wall-mounted items and other furniture.
    """
    poses: list[FurniturePose] = []
    for edge in itertools.starmap(WallLine.from_endpoints, house.get_room(room_id).edges):
        for offset in np.arange(size[1] / 2 + 0.06, edge.length - size[1] / 2 - 0.05, _CANDIDATE_SPACING_M).tolist():
            x, y = edge.get_point(offset, size[0] / 2 + WALL_HALF_THICKNESS_M + 0.04)
            poses.append(((x, y, 0.0), edge.inward_yaw))
    keep_out_boxes = [_make_segment_box(door.a, door.b, 0.7, 0.0, 2.0) for door in house.doors]
    keep_out_boxes += [_make_segment_box(window.a, window.b, 0.2, window.sill, window.top) for window in house.windows]
    raised_boxes = (compute_furniture_bounds(furniture) for furniture in house.furniture if furniture.pos[2] > 0.5)
    obstacles = np.vstack([occupancy_map.boxes, stack_rows(keep_out_boxes), *raised_boxes])
    for index in rng.permutation(len(poses)):
        (x, y, _), yaw = poses[index]
        front_offset = size[0] / 2 + _FRONT_DISTANCE_M
        if not is_reachable(occupancy_map.grid, x + front_offset * math.cos(yaw), y + front_offset * math.sin(yaw)):
            continue
        bounds = np.array(make_box_row(make_bounding_box(size), *poses[index]))
        if not compute_overlap_mask(bounds, obstacles, 0.02).any():
            yield poses[index]


def _iter_tabletop_poses(
    occupancy_map: OccupancyMap, supports: Sequence[Furniture], size: XYZ, rng: np.random.Generator
) -> Iterator[tuple[Furniture, FurniturePose]]:
    """Yield (support, pose) pairs that are flush with, and face, an edge that the robot can approach.

    The ends of an edge are preferred, so that the remaining surface stays contiguous.
    """
    for support in supports:
        poses: list[tuple[float, FurniturePose]] = []
        for lo, hi, z in get_layout(support).surfaces:
            for quarter_turns in range(4):
                axis = quarter_turns % 2
                sign = 1 if quarter_turns < 2 else -1
                free_width = hi[1 - axis] - lo[1 - axis] - size[1]
                if free_width < 0 or hi[axis] - lo[axis] < size[0]:
                    continue
                edge = (hi if sign > 0 else lo)[axis]
                inset = min(0.03, hi[axis] - lo[axis] - size[0]) + size[0] / 2
                for fraction in np.linspace(0.03, 0.97, 2 + int(free_width / _CANDIDATE_SPACING_M)).tolist():
                    lateral = lo[1 - axis] + size[1] / 2 + fraction * free_width
                    center = _transform_surface_point(support, axis, edge - sign * inset, lateral, z)
                    front = _transform_surface_point(support, axis, edge + sign * 0.4, lateral, z)
                    if is_reachable(occupancy_map.grid, front[0], front[1]):
                        rank = rng.random() - 2 * abs(fraction - 0.5)
                        poses.append((rank, (center, support.yaw + quarter_turns * math.pi / 2)))
        for _, pose in sorted(poses):
            yield support, pose


def _transform_surface_point(support: Furniture, axis: int, axial: float, lateral: float, z: float) -> XYZ:
    """Return the world position of the point of `support` at `axial` along its local `axis` and `lateral` across it."""
    return support.transform_to_world((axial, lateral, z) if axis == 0 else (lateral, axial, z))


def _make_segment_box(start: XY, end: XY, half_depth: float, bottom: float, top: float) -> BoxRow:
    length = math.dist(start, end)
    yaw = math.atan2(end[1] - start[1], end[0] - start[0])
    return make_box_row(Box((0.0, -half_depth, bottom), (length, half_depth, top)), (*start, 0.0), yaw)
