"""Placement of the floor furniture and wall-mounted objects of a ProcTHOR house."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from datagen.world.building_shell import CEILING_HEIGHT_M
from datagen.world.catalog import get_layout, has_tag
from datagen.world.geometry import (
    COS,
    HALF_X,
    HALF_Y,
    SIN,
    X,
    Y,
    compute_overlap_mask,
    compute_squared_distance,
    round_xy_to_mm,
)
from datagen.world.house import Furniture
from datagen.world.navigation.obstacles import compute_furniture_bounds
from datagen.world.sources.procthor.assets import Asset
from datagen.world.sources.procthor.contents import compute_style, convert_yaw
from datagen.world.sources.procthor.schema import SourceObject

_COUNTER_DEPTH_M = 0.61
_MIN_RAISED_HEIGHT_M = 0.25  # An object whose bottom is lower than this is placed on the floor.
_WALL_GAP_M = 0.003
_MAX_MOUNT_DISTANCE_M = 0.15  # From a wall-mounted object to its wall.
_MAX_SUPPORT_GAP_M = 0.08  # From an object's bottom to the surface that supports it.
_TRIM_M = 0.07


def create_furniture(source: SourceObject, asset: Asset, name: str, room_id: int) -> Furniture:
    """Return furniture with the position and yaw of `source` and the size of `asset`."""
    bottom = source.position.y - asset.size[2] / 2
    x, y = source.position.xy
    pos = round(x, 3), round(y, 3), round(bottom, 3) if bottom > _MIN_RAISED_HEIGHT_M else 0.0
    return Furniture(
        name, asset.furniture_kind, room_id, pos, convert_yaw(source), asset.model_size, compute_style(source)
    )


def find_support(furniture: Furniture, candidates: Sequence[Furniture]) -> Furniture | None:
    """Return the floor furniture among `candidates` that supports the raised `furniture`, or None.

    Some files list small objects at the top level instead of as children of their support.
    """
    if furniture.pos[2] == 0 or has_tag(furniture, "wall"):
        return None
    for candidate in candidates:
        if candidate.pos[2] != 0 or math.dist(candidate.pos, furniture.pos) >= 4:
            continue
        surfaces = get_layout(candidate).surfaces
        if not any(abs(surface.z - furniture.pos[2]) < _MAX_SUPPORT_GAP_M for surface in surfaces):
            continue
        if compute_squared_distance(compute_furniture_bounds(candidate), *furniture.pos[:2]) == 0:
            return candidate
    return None


def is_at_wall(furniture: Furniture, walls: np.ndarray) -> bool:
    """Return whether `furniture` is close enough to one of `walls` to be mounted on it."""
    bounds = compute_furniture_bounds(replace(furniture, pos=(*furniture.pos[:2], 0.0)))
    return bool(compute_overlap_mask(bounds, walls, _MAX_MOUNT_DISTANCE_M).any())


def resolve_wall_collisions(furniture: Furniture, walls: np.ndarray) -> Furniture:
    """Return `furniture` moved below the ceiling and out of `walls`, which have no thickness in ProcTHOR.

    Furniture that spans a room is trimmed to fit.
    """
    max_z = max(0.0, round(CEILING_HEIGHT_M - furniture.size[2], 3))
    furniture = replace(furniture, pos=(*furniture.pos[:2], min(furniture.pos[2], max_z)))
    depth, width, height = furniture.size
    for depth_trim, width_trim in ((0.0, 0.0), (0.0, _TRIM_M), (_TRIM_M, 0.0), (_TRIM_M, _TRIM_M)):
        size = round(depth - depth_trim, 3), round(width - width_trim, 3), height
        if min(size) > 0 and (adjusted := _push_out_of_walls(replace(furniture, size=size), walls)):
            return adjusted
    return furniture


def _push_out_of_walls(furniture: Furniture, walls: np.ndarray) -> Furniture | None:
    """Return `furniture` translated until it clears `walls`, or None if that does not converge."""
    for _ in range(5):
        box = compute_furniture_bounds(furniture)
        separations = [
            _compute_separation(box, wall) for wall in walls[compute_overlap_mask(box, walls, _WALL_GAP_M / 2)]
        ]
        if not separations:
            return furniture
        dx, dy = min(separations, key=lambda separation: math.hypot(*separation))
        furniture = replace(
            furniture, pos=round_xy_to_mm((furniture.pos[0] + dx, furniture.pos[1] + dy, furniture.pos[2]))
        )
    return None


def split_countertop(furniture: Furniture, asset_id: str) -> list[Furniture]:
    """Return an L- or C-shaped countertop as straight runs, and any other `furniture` unchanged in a list.

    The back run is on the local -x side, the leg of an L on the -y side, and the legs of a C on both sides. The run
    with the longest free front is the countertop that tasks use, and the others have the kind `CounterWing`.
    """
    shape = re.match(r"countertop_([lc])_", asset_id.lower())
    if furniture.kind != "CounterTop" or not shape:
        return [furniture]
    depth, width, height = furniture.size
    run_depth = _COUNTER_DEPTH_M
    sides = (-1,) if shape[1] == "l" else (-1, 1)
    # Each run is (local x, local y, quarter turns, length).
    if width - run_depth * len(sides) >= depth - run_depth:
        runs = [((run_depth - depth) / 2, 0.0, 0, width)]
        runs += [(run_depth / 2, side * (width - run_depth) / 2, -side, depth - run_depth) for side in sides]
    else:
        runs = [(0.0, side * (width - run_depth) / 2, -side, depth) for side in sides]
        runs += [((run_depth - depth) / 2, -sum(sides) * run_depth / 2, 0, width - run_depth * len(sides))]
    return [
        replace(
            furniture,
            name=f"{furniture.name.rsplit('_', 2)[0]}_{run_index}_{furniture.room}",
            kind="CounterWing" if run_index else furniture.kind,
            pos=round_xy_to_mm(furniture.transform_to_world((x, y, 0.0))),
            yaw=math.remainder(furniture.yaw + quarter_turns * math.pi / 2, math.tau),
            size=(run_depth, round(length, 3), height),
        )
        for run_index, (x, y, quarter_turns, length) in enumerate(runs)
    ]


def _compute_separation(box: np.ndarray, wall: np.ndarray) -> tuple[float, float]:
    """Return the shortest translation, across `wall` or past its end, that separates `box` from it."""
    separations = []
    for (x, y), wall_half_extent in (((wall[COS], wall[SIN]), wall[HALF_X]), ((-wall[SIN], wall[COS]), wall[HALF_Y])):
        box_half_extent = (
            abs(x * box[COS] + y * box[SIN]) * box[HALF_X] + abs(y * box[COS] - x * box[SIN]) * box[HALF_Y]
        )
        offset = (box[X] - wall[X]) * x + (box[Y] - wall[Y]) * y
        distance = math.copysign(wall_half_extent + box_half_extent + _WALL_GAP_M - abs(offset), offset)
        separations.append((float(distance * x), float(distance * y)))
    return min(separations, key=lambda separation: math.hypot(*separation))
