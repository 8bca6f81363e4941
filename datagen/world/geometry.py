"""Geometry for planning: transforms between the world and upright local frames, and boxes rotated about z.

A local frame has its origin at `pos` and is rotated about z by `yaw`. A rotated box is a `BoxRow`: eight floats,
indexed by `X`, `Y`, `COS`, `SIN`, `HALF_X`, `HALF_Y`, `BOTTOM` and `TOP`.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from datagen.utils.jit import cached_njit

XY = tuple[float, float]
XYZ = tuple[float, float, float]
ORIGIN: XYZ = (0.0, 0.0, 0.0)


class Box(NamedTuple):
    """An axis-aligned box between two corners."""

    lo: XYZ
    hi: XYZ


def make_bounding_box(size: XYZ) -> Box:
    """Return the box of `size` whose underside is centered on the origin."""
    return Box((-size[0] / 2, -size[1] / 2, 0.0), (size[0] / 2, size[1] / 2, size[2]))


def transform_to_world(local: Iterable[float], pos: XYZ, yaw: float) -> XYZ:
    x, y, z = local
    cos, sin = math.cos(yaw), math.sin(yaw)
    return pos[0] + cos * x - sin * y, pos[1] + sin * x + cos * y, pos[2] + z


def transform_to_local(point: XY, pos: XYZ, yaw: float) -> XY:
    dx, dy = point[0] - pos[0], point[1] - pos[1]
    cos, sin = math.cos(yaw), math.sin(yaw)
    return cos * dx + sin * dy, cos * dy - sin * dx


def quaternion_to_yaw(quat: Iterable[float]) -> float:
    """Return the heading of the x axis of the frame with orientation `quat` (w, x, y, z)."""
    w, x, y, z = quat
    return math.atan2(2 * (x * y + w * z), w * w + x * x - y * y - z * z)


def round_xy_to_mm(pos: XYZ) -> XYZ:
    """Return `pos` with x and y rounded to millimeters. z stays exact because it is the height of a surface."""
    return round(pos[0], 3), round(pos[1], 3), pos[2]


X, Y, COS, SIN, HALF_X, HALF_Y, BOTTOM, TOP = range(8)
BoxRow = tuple[float, ...]


def make_box_row(box: Box, pos: XYZ, yaw: float) -> BoxRow:
    """Return the world-frame row of `box`, which is given in the local frame at `pos` and `yaw`."""
    (x0, y0, z0), (x1, y1, z1) = box
    x, y, bottom = transform_to_world(((x0 + x1) / 2, (y0 + y1) / 2, z0), pos, yaw)
    return x, y, math.cos(yaw), math.sin(yaw), (x1 - x0) / 2, (y1 - y0) / 2, bottom, pos[2] + z1


def stack_rows(rows: list[BoxRow], column_count: int = 8) -> np.ndarray:
    """Return `rows` as an array of shape (len(rows), `column_count`), even if there are none."""
    return np.array(rows, dtype=float).reshape(-1, column_count)


@cached_njit(inline="always")
def compute_squared_distance(box: np.ndarray, x: float, y: float) -> float:
    """Return the squared distance from (`x`, `y`) to the footprint of `box`; 0 inside it."""
    dx, dy = x - box[X], y - box[Y]
    gap_x = max(abs(dx * box[COS] + dy * box[SIN]) - box[HALF_X], 0.0)
    gap_y = max(abs(dy * box[COS] - dx * box[SIN]) - box[HALF_Y], 0.0)
    return gap_x * gap_x + gap_y * gap_y


@cached_njit(inline="always")
def overlaps_rectangle(
    box: np.ndarray, x: float, y: float, cos: float, sin: float, half_x: float, half_y: float
) -> bool:
    """Return whether the footprint of `box` overlaps a rotated rectangle, by the separating axis test."""
    dx, dy = box[X] - x, box[Y] - y
    relative_cos = abs(cos * box[COS] + sin * box[SIN])
    relative_sin = abs(cos * box[SIN] - sin * box[COS])
    return (
        abs(dx * cos + dy * sin) < half_x + relative_cos * box[HALF_X] + relative_sin * box[HALF_Y]
        and abs(dy * cos - dx * sin) < half_y + relative_sin * box[HALF_X] + relative_cos * box[HALF_Y]
        and abs(dx * box[COS] + dy * box[SIN]) < box[HALF_X] + relative_cos * half_x + relative_sin * half_y
        and abs(dy * box[COS] - dx * box[SIN]) < box[HALF_Y] + relative_sin * half_x + relative_cos * half_y
    )


@cached_njit()
def compute_overlap_mask(box: np.ndarray, others: np.ndarray, margin: float) -> np.ndarray:
    """Return a mask of the `others` that overlap `box` in height and are within about `margin` of it horizontally."""
    overlap_mask = np.zeros(len(others), np.bool_)
    for i, other in enumerate(others):
        if other[TOP] > box[BOTTOM] + 0.004 and other[BOTTOM] < box[TOP] - 0.004:
            overlap_mask[i] = overlaps_rectangle(
                other, box[X], box[Y], box[COS], box[SIN], box[HALF_X] + margin, box[HALF_Y] + margin
            )
    return overlap_mask


@cached_njit()
def select_nearby_boxes(boxes: np.ndarray, x: float, y: float, radius: float) -> np.ndarray:
    """Return the `boxes` whose footprint is within `radius` of (`x`, `y`)."""
    is_nearby = np.empty(len(boxes), np.bool_)
    for i, box in enumerate(boxes):
        is_nearby[i] = compute_squared_distance(box, x, y) < radius * radius
    return boxes[is_nearby]


@cached_njit(inline="always")
def _clip_to_slab(
    origin: float, direction: float, half_extent: float, t_enter: float, t_exit: float
) -> tuple[float, float]:
    """Clip the ray parameter interval (`t_enter`, `t_exit`) to the slab from -`half_extent` to `half_extent`."""
    if abs(direction) < 1e-9:
        return (t_enter, t_exit) if abs(origin) < half_extent else (1.0, 0.0)
    t_low_face = (-half_extent - origin) / direction
    t_high_face = (half_extent - origin) / direction
    return max(t_enter, min(t_low_face, t_high_face)), min(t_exit, max(t_low_face, t_high_face))


@cached_njit()
def has_line_of_sight(boxes: np.ndarray, eye: XYZ, target: XYZ, margin: float) -> bool:
    """Return whether the segment from `eye` to `target` clears, by `margin`, all `boxes` that extend above `target`."""
    dx, dy, dz = target[0] - eye[0], target[1] - eye[1], target[2] - eye[2]
    for box in boxes:
        if box[TOP] <= target[2]:
            continue
        x, y = eye[0] - box[X], eye[1] - box[Y]
        cos, sin = box[COS], box[SIN]
        half_z = (box[TOP] - box[BOTTOM]) / 2
        t_enter, t_exit = _clip_to_slab(x * cos + y * sin, dx * cos + dy * sin, box[HALF_X] + margin, 0.0, 0.95)
        t_enter, t_exit = _clip_to_slab(y * cos - x * sin, dy * cos - dx * sin, box[HALF_Y] + margin, t_enter, t_exit)
        t_enter, t_exit = _clip_to_slab(eye[2] - box[BOTTOM] - half_z, dz, half_z + margin, t_enter, t_exit)
        if t_enter < t_exit:
            return False
    return True


def wrap_angle[Angle: (float, np.ndarray)](angle: Angle) -> Angle:
    """Return `angle` wrapped to the range from -pi to pi."""
    return (angle + math.pi) % math.tau - math.pi
