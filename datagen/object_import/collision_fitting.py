"""Fits collision shapes to a model in its resting pose, and finds the largest scale at which it can be grasped."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from datagen.errors import UserError
from datagen.world.design.parts import box, compute_default_grasp, rod
from datagen.world.design.specs import Grasp, Part
from datagen.world.geometry import XYZ
from datagen.world.kinematics import FINGER_HALF_WIDTH_M, FINGERTIP_OFFSET_M

MAX_GRASP_WIDTH_M = 0.068
_MIN_SOLID_HEIGHT_M = 0.012  # The pads cannot close lower than 0.011 m above the table.
_MIN_VISUAL_HEIGHT_M = 0.003
_MIN_SOLID_EXTENT_M = 0.004
_MAX_GRASP_OFFSET_M = 0.015  # from the center of mass; a larger lever turns the object between the pads
_WIDTH_TOLERANCE_M = 0.0005
_SCALE_STEP = 0.98
_SLICE_COUNT = 16
_MAX_SOLID_COUNT = 3
_EXTRA_SOLID_COST = 0.08  # as a fraction of the bounding box's volume
_FLOOR_TOLERANCE_FRACTION = 0.08
_MIN_SUPPORT_FRACTION = 0.2  # the margin around the center of mass, over its height


class Solid(NamedTuple):
    """An axis-aligned box, or the upright cylinder that is inscribed in it."""

    lo: np.ndarray
    hi: np.ndarray
    is_cylinder: bool = False

    @property
    def center(self) -> np.ndarray:
        return np.asarray((self.lo + self.hi) / 2)

    @property
    def extents(self) -> np.ndarray:
        return np.asarray(self.hi - self.lo)


class CollisionFit(NamedTuple):
    scale: float
    size: XYZ
    solids: list[Part]
    grasp: Grasp


def fit_collision_shapes(points: np.ndarray, max_size: XYZ) -> CollisionFit:
    """Return collision shapes and a grasp for the largest scale, up to 1, at which the model fits in `max_size`.

    `points` (N, 3) cover the model's surface, and their bounding box is centered above the origin. Raises `UserError`
    if the model is too thin at that scale.
    """
    extents = np.ptp(points, axis=0)
    decompositions = _list_decompositions(points)
    scale = min(1.0, math.floor(1000 * (np.array(max_size) / extents).min()) / 1000)
    while scale * extents[1:].min() >= _MIN_VISUAL_HEIGHT_M:
        for decomposition in decompositions:
            solids = _scale_solids(decomposition, scale)
            length, width = np.minimum(scale * extents[:2], max_size[:2]).round(5).tolist()
            size = length, width, round(float(max(solid.hi[2] for solid in solids)), 5)
            if _is_stable(solids) and (grasp := _find_grasp(solids, size)):
                return CollisionFit(scale, size, [_convert_to_part(solid) for solid in solids], grasp)
        scale = math.floor(1000 * scale * _SCALE_STEP) / 1000
    raise UserError(
        f"it is too thin to grasp: {1000 * scale * extents[1:].min():.1f} mm at the scale {scale} that it needs, "
        f"and the minimum is {1000 * _MIN_VISUAL_HEIGHT_M:.0f} mm"
    )


def _list_decompositions(points: np.ndarray) -> list[list[Solid]]:
    """Return the best split of `points` along x and along z, tightest first, and then their bounding box."""
    bounding_box = Solid(points.min(axis=0), points.max(axis=0))
    splits = sorted((_split_along_axis(points, axis) for axis in (0, 2)), key=lambda split: split[0])
    return [*(solids for _, solids in splits), [bounding_box]]


def _split_along_axis(points: np.ndarray, axis: int) -> tuple[float, list[Solid]]:
    """Return the lowest cost of enclosing `points` in solids that adjoin along `axis`, and these solids."""
    extents = np.ptp(points, axis=0)
    edges = np.linspace(points[:, axis].min(), points[:, axis].max(), _SLICE_COUNT + 1)
    solids = {}
    for first, last in combinations(range(_SLICE_COUNT + 1), 2):
        inside = points[(points[:, axis] >= edges[first]) & (points[:, axis] <= edges[last])]
        if last - first > 1 and len(inside):
            solid = Solid(inside.min(axis=0), inside.max(axis=0))
            solid.lo[axis], solid.hi[axis] = edges[first], edges[last]
            if solid.lo[2] < _FLOOR_TOLERANCE_FRACTION * extents[2]:
                solid.lo[2] = 0.0
            solids[first, last] = _round_if_circular(solid, inside)
    candidates = []
    for boundaries in _iter_slice_boundaries():
        if all(span in solids for span in pairwise(boundaries)):
            selected = [solids[span] for span in pairwise(boundaries)]
            volume = sum(solid.extents.prod() * (math.pi / 4 if solid.is_cylinder else 1) for solid in selected)
            candidates.append((volume / extents.prod() + _EXTRA_SOLID_COST * len(selected), selected))
    return min(candidates, key=lambda candidate: candidate[0])


def _iter_slice_boundaries() -> Iterator[tuple[int, ...]]:
    for cut_count in range(_MAX_SOLID_COUNT):
        yield from ((0, *cuts, _SLICE_COUNT) for cuts in combinations(range(1, _SLICE_COUNT), cut_count))


def _round_if_circular(solid: Solid, points: np.ndarray) -> Solid:
    """Return a cylinder as wide as `solid` if that encloses nearly all `points`, and otherwise `solid`."""
    length, width, _ = solid.extents
    if not math.isclose(length, width, rel_tol=0.12):
        return solid
    lo, hi = solid.lo.copy(), solid.hi.copy()
    radius = min(length, width) / 2
    center_xy = solid.center[:2]
    lo[:2], hi[:2] = center_xy - radius, center_xy + radius
    radii = np.linalg.norm(points[:, :2] - center_xy, axis=1)
    return Solid(lo, hi, is_cylinder=True) if np.quantile(radii, 0.97) < 1.1 * radius else solid


def _scale_solids(solids: Sequence[Solid], scale: float) -> list[Solid]:
    """Return `solids` at `scale`, each raised to the lowest height that the pads can grip."""
    scaled_solids = [solid._replace(lo=solid.lo * scale, hi=solid.hi * scale) for solid in solids]
    if max(solid.hi[2] for solid in scaled_solids) < 2 * _MIN_SOLID_HEIGHT_M:
        for solid in scaled_solids:
            solid.hi[2] = max(solid.hi[2], _MIN_SOLID_HEIGHT_M)
    return scaled_solids


def _compute_center_of_mass(solids: Sequence[Solid]) -> np.ndarray:
    """Return the center of mass in the scene, which distributes mass by the volumes of bounding boxes."""
    volumes = [solid.extents.prod() / (2 if solid.is_cylinder else 1) for solid in solids]
    return np.asarray(np.average([solid.center for solid in solids], axis=0, weights=volumes))


def _is_stable(solids: Sequence[Solid]) -> bool:
    if len(solids) == 1:
        return True
    if min(solid.extents.min() for solid in solids) < _MIN_SOLID_EXTENT_M:
        return False
    center = _compute_center_of_mass(solids)
    feet = [solid for solid in solids if solid.lo[2] == 0]
    lo, hi = np.min([foot.lo[:2] for foot in feet], axis=0), np.max([foot.hi[:2] for foot in feet], axis=0)
    return bool(min(*(center[:2] - lo), *(hi - center[:2])) > _MIN_SUPPORT_FRACTION * center[2])


def _find_grasp(solids: Sequence[Solid], size: XYZ) -> Grasp | None:
    """Return the grasp nearest to the center of mass at which the pads descend freely and close on one solid."""
    center = _compute_center_of_mass(solids)
    grasp_z = compute_default_grasp(size).pos[2]
    grasps = []
    for solid in solids:
        length, width, _ = solid.extents
        margin = length / 2 if solid.is_cylinder else min(length / 2, FINGER_HALF_WIDTH_M + 0.002)
        grasp_x = min(max(center[0], solid.lo[0] + margin), solid.hi[0] - margin)
        swept_solids = [
            other
            for other in solids
            if abs(other.center[0] - grasp_x) < other.extents[0] / 2 + FINGER_HALF_WIDTH_M + 0.001
            and other.hi[2] > grasp_z - FINGERTIP_OFFSET_M - 0.001
        ]
        is_widest = all(
            solid.lo[1] - _WIDTH_TOLERANCE_M <= other.lo[1] and other.hi[1] <= solid.hi[1] + _WIDTH_TOLERANCE_M
            for other in swept_solids
        )
        is_at_pads = solid.lo[2] + 0.004 <= grasp_z <= solid.hi[2] - (0.004 if grasp_z > _MIN_SOLID_HEIGHT_M else 0)
        if is_widest and is_at_pads and width <= MAX_GRASP_WIDTH_M and abs(grasp_x - center[0]) <= _MAX_GRASP_OFFSET_M:
            x, y, z, rounded_width = np.round([grasp_x, solid.center[1], grasp_z, width], 5).tolist()
            grasps.append(Grasp((x, y, z), rounded_width))
    return min(grasps, key=lambda grasp: abs(grasp.pos[0] - center[0]), default=None)


def _convert_to_part(solid: Solid) -> Part:
    (x0, y0, z0), (x1, y1, z1) = solid.lo.round(5).tolist(), solid.hi.round(5).tolist()
    part = box((x0, x1), (y0, y1), (z0, z1), None, solid=True)
    return rod("z", part.pos, (y1 - y0) / 2, z1 - z0, None, solid=True) if solid.is_cylinder else part
