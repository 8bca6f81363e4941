"""Oriented boxes that approximate a house for collision checks of the base and the gripper."""

import itertools
from functools import lru_cache

import numpy as np

from datagen.world.building_shell import CEILING_HEIGHT_M, WALL_HALF_THICKNESS_M, WallLine, compute_wall_segments
from datagen.world.catalog import OBJECTS, get_layout
from datagen.world.design.specs import Mechanism, Surface, transform_mechanism_point
from datagen.world.geometry import Box, BoxRow, make_bounding_box, make_box_row
from datagen.world.house import XYZ, Furniture, House

_RIM_HEIGHT_M = 0.01


def compute_wall_boxes(house: House) -> list[BoxRow]:
    boxes: list[BoxRow] = []
    for start, end in compute_wall_segments(house):
        line = WallLine.from_endpoints(start, end)
        center = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
        boxes.append((*center, *line.direction, line.length / 2, WALL_HALF_THICKNESS_M, 0.0, CEILING_HEIGHT_M))
    return boxes


def compute_furniture_bounds(furniture: Furniture) -> np.ndarray:
    """Return the oriented bounding box of `furniture`."""
    return np.array(make_box_row(make_bounding_box(furniture.size), furniture.pos, furniture.yaw))


@lru_cache(maxsize=1024)
def compute_fixed_boxes(furniture: Furniture) -> list[BoxRow]:
    """Return the static boxes of `furniture`. Blocks that move with its mechanism, such as a handle, are omitted."""
    layout = get_layout(furniture)
    blocks = (
        block for block in layout.blocks if not (layout.mechanism and _is_contained(block, layout.mechanism.bounds))
    )
    return [make_box_row(block, furniture.pos, furniture.yaw) for block in blocks]


def _is_contained(inner: Box, outer: Box) -> bool:
    return all(a <= b + 1e-9 for a, b in zip((*outer.lo, *inner.hi), (*inner.lo, *outer.hi), strict=True))


def compute_mechanism_boxes(furniture: Furniture, fraction: float) -> list[BoxRow]:
    """Return the box of the mechanism of `furniture` at `fraction` of its travel, or [] if it has none."""
    mechanism = get_layout(furniture).mechanism
    if mechanism is None:
        return []
    bounds = _compute_open_bounds(mechanism, fraction) if fraction else mechanism.bounds
    return [make_box_row(bounds, furniture.pos, furniture.yaw)]


@lru_cache(maxsize=256)
def _compute_open_bounds(mechanism: Mechanism, fraction: float = 1.0) -> Box:
    corners = itertools.product(*zip(*mechanism.bounds, strict=True))
    joint_position = mechanism.travel * fraction
    moved_corners = [transform_mechanism_point(mechanism, (x, y, z), joint_position) for x, y, z in corners]
    xs, ys, zs = zip(*moved_corners, strict=True)
    return Box((min(xs), min(ys), min(zs)), (max(xs), max(ys), max(zs)))


@lru_cache(maxsize=1024)
def compute_object_box(category: str, pos: XYZ, yaw: float) -> BoxRow:
    return make_box_row(make_bounding_box(OBJECTS[category].size), pos, yaw)


def compute_compartment_floor(furniture: Furniture) -> Surface:
    """Return the floor of the open compartment of `furniture`, in the furniture's frame."""
    layout = get_layout(furniture)
    assert layout.compartment is not None and layout.mechanism is not None
    lo, hi = layout.compartment.box
    if layout.compartment.moves:
        lo, hi = (transform_mechanism_point(layout.mechanism, corner, layout.mechanism.travel) for corner in (lo, hi))
        lo = (max(lo[0], furniture.size[0] / 2), lo[1], lo[2])
    return Surface(lo[:2], hi[:2], lo[2])


def compute_compartment_boxes(furniture: Furniture) -> list[BoxRow]:
    """Return the boxes around the open compartment of `furniture`.

    They replace its regular boxes when the gripper reaches inside.
    """
    layout = get_layout(furniture)
    assert layout.compartment is not None and layout.mechanism is not None
    (x0, y0), (x1, y1), z = compute_compartment_floor(furniture)
    rim_z = layout.compartment.box.hi[2] + _RIM_HEIGHT_M
    boxes = [
        Box((x0, y0 - 0.03, z), (x1, y0, rim_z)),
        Box((x0, y1, z), (x1, y1 + 0.03, rim_z)),
        Box((x0 - 0.03, y0, z), (x0, y1, max(rim_z, furniture.size[2]))),
    ]
    if layout.mechanism.name != "door":
        boxes.append(Box((x1, y0, z), (x1 + 0.03, y1, rim_z)))
    if layout.mechanism.name != "drawer":
        boxes.append(_compute_open_bounds(layout.mechanism))
    return [make_box_row(box, furniture.pos, furniture.yaw) for box in boxes]
