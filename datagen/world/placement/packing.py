"""Rejection sampling of object layouts in which the gripper can pick and place the objects in any order.

A *grasp row* is an object's box row (see `datagen.world.geometry`) followed by its grasp point, the half span of the
open fingers, and the maximum grasp height. The maximum differs from the grasp point's height only in a row that
represents several categories.
"""

import math

import numpy as np

from datagen.utils.jit import cached_njit
from datagen.world.catalog import OBJECTS
from datagen.world.geometry import (
    BOTTOM,
    COS,
    HALF_X,
    HALF_Y,
    SIN,
    TOP,
    BoxRow,
    X,
    Y,
    overlaps_rectangle,
    transform_to_world,
)
from datagen.world.house import XYZ
from datagen.world.kinematics import (
    FINGER_HALF_WIDTH_M,
    FINGER_THICKNESS_M,
    HAND_HALF_EXTENTS_M,
    PALM_ABOVE_PADS_M,
    compute_gripper_opening,
)
from datagen.world.navigation.base_pose_search import has_base_pose
from datagen.world.navigation.grid import ReachabilityGrid
from datagen.world.navigation.obstacles import compute_object_box

GRASP_X, GRASP_Y, GRASP_Z, FINGER_HALF_SPAN, MAX_GRASP_Z = range(8, 13)
GRASP_ROW_WIDTH = 13
_OBJECT_GAP_M = 0.008
_EDGE_MARGIN_M = 0.02
_WRIST_BOTTOM_M = 0.135  # Height of the wrist above the finger pads.
_WRIST_HALF_WIDTH_M = 0.085
_SAMPLES_PER_OBJECT = 260


def make_grasp_row(category: str, pos: XYZ, yaw: float) -> BoxRow:
    """Return the grasp row of an object of `category` at `pos` and `yaw`."""
    point, width = OBJECTS[category].grasp
    grasp = transform_to_world(point, pos, yaw)
    return (
        *compute_object_box(category, pos, yaw),
        *grasp,
        compute_gripper_opening(width) / 2 + FINGER_THICKNESS_M,
        grasp[2],
    )


@cached_njit()
def is_grasp_collision_free(grasp_row: np.ndarray, boxes: np.ndarray) -> bool:
    """Return whether the object, fingers, palm and wrist of `grasp_row` are all clear of `boxes`."""
    x, y, z = grasp_row[GRASP_X], grasp_row[GRASP_Y], grasp_row[GRASP_Z]
    cos, sin = grasp_row[COS], grasp_row[SIN]
    for box in boxes:
        if box[TOP] < grasp_row[BOTTOM] + 0.001 or box[BOTTOM] > z + 0.55:
            continue
        if (
            overlaps_rectangle(
                box,
                grasp_row[X],
                grasp_row[Y],
                cos,
                sin,
                grasp_row[HALF_X] + _OBJECT_GAP_M,
                grasp_row[HALF_Y] + _OBJECT_GAP_M,
            )
            or overlaps_rectangle(box, x, y, cos, sin, FINGER_HALF_WIDTH_M + 0.004, grasp_row[FINGER_HALF_SPAN] + 0.002)
            or (
                box[TOP] > z + PALM_ABOVE_PADS_M - 0.003
                and overlaps_rectangle(
                    box, x, y, cos, sin, HAND_HALF_EXTENTS_M[0] + 0.005, HAND_HALF_EXTENTS_M[1] + 0.005
                )
            )
            or (
                box[TOP] > z + _WRIST_BOTTOM_M
                and overlaps_rectangle(box, x, y, cos, sin, _WRIST_HALF_WIDTH_M, _WRIST_HALF_WIDTH_M)
            )
        ):
            return False
    return True


@cached_njit()
def can_grasp(grid: ReachabilityGrid, boxes: np.ndarray, grasp_rows: np.ndarray) -> bool:
    """Return whether each of `grasp_rows` is clear of `boxes` and reachable from a base pose on `grid`."""
    for grasp_row in grasp_rows:
        x, y = grasp_row[GRASP_X], grasp_row[GRASP_Y]
        min_z, max_z = grasp_row[GRASP_Z], grasp_row[MAX_GRASP_Z]
        if not (is_grasp_collision_free(grasp_row, boxes) and has_base_pose(grid, boxes, (x, y, min_z), False)):
            return False
        if max_z > min_z and not has_base_pose(grid, boxes, (x, y, max_z), False):
            return False
    return True


@cached_njit()
def _copy_row(source: np.ndarray, destination: np.ndarray) -> None:
    """Copy `source` to `destination` in a loop, because Numba takes seconds to compile a slice assignment."""
    for column in range(GRASP_ROW_WIDTH):
        destination[column] = source[column]


@cached_njit()
def _place_candidate(
    grasp_row: np.ndarray, template: np.ndarray, area: np.ndarray, local_x: float, local_y: float, yaw: float
) -> bool:
    """Set `grasp_row` to `template` at (`local_x`, `local_y`, `yaw`) in the frame of `area`.

    Return False, and leave `grasp_row` unchanged, if the object would overhang `area`.
    """
    cos, sin = math.cos(yaw), math.sin(yaw)
    if abs(local_x) + abs(cos) * template[HALF_X] + abs(sin) * template[HALF_Y] > area[HALF_X] - _EDGE_MARGIN_M:
        return False
    if abs(local_y) + abs(sin) * template[HALF_X] + abs(cos) * template[HALF_Y] > area[HALF_Y] - _EDGE_MARGIN_M:
        return False
    _copy_row(template, grasp_row)
    grasp_row[X] = area[X] + area[COS] * local_x - area[SIN] * local_y
    grasp_row[Y] = area[Y] + area[SIN] * local_x + area[COS] * local_y
    grasp_row[COS] = area[COS] * cos - area[SIN] * sin
    grasp_row[SIN] = area[SIN] * cos + area[COS] * sin
    grasp_row[GRASP_X] = grasp_row[X] + grasp_row[COS] * template[GRASP_X] - grasp_row[SIN] * template[GRASP_Y]
    grasp_row[GRASP_Y] = grasp_row[Y] + grasp_row[SIN] * template[GRASP_X] + grasp_row[COS] * template[GRASP_Y]
    for column in (BOTTOM, TOP, GRASP_Z, MAX_GRASP_Z):
        grasp_row[column] += area[TOP]
    return True


@cached_njit()
def _is_compatible_with_neighbors(grasp_row: np.ndarray, neighbors: np.ndarray) -> bool:
    """Return whether `grasp_row` and each of `neighbors` can be grasped with the other in place."""
    if not is_grasp_collision_free(grasp_row, neighbors):
        return False
    single_row = grasp_row.reshape(1, -1)
    for neighbor in neighbors:  # noqa: SIM110  (Numba has no `all` over a generator)
        if not is_grasp_collision_free(neighbor, single_row):
            return False
    return True


@cached_njit()
def sample_packing(
    seed: int,
    templates: np.ndarray,
    area: np.ndarray,
    window: np.ndarray,
    yaw_ranges: np.ndarray,
    grid: ReachabilityGrid,
    boxes: np.ndarray,
    object_boxes: np.ndarray,
    reserved_rows: np.ndarray,
    candidate_count: int,
) -> np.ndarray:
    """Place `templates` (grasp rows at the origin) in order on top of the box `area`, and return their grasp rows.

    The result ends before the first template that does not fit. Positions are sampled in `window` (x0, x1, y0, y1 in
    the frame of `area`), and yaws from one of `yaw_ranges` (center, spread). Candidates must be clear of `boxes`,
    `object_boxes` and `reserved_rows`. Of `candidate_count` valid candidates, the one nearest to a randomly chosen
    corner of the window is kept, so a higher count packs more tightly.
    """
    np.random.seed(seed)  # noqa: NPY002  (seeds Numba's generator, which no other code uses)
    grasp_rows = np.empty((len(reserved_rows) + len(templates), GRASP_ROW_WIDTH))
    candidate = np.empty(GRASP_ROW_WIDTH)
    packing_direction = np.empty(2)
    for row_index in range(len(reserved_rows)):
        _copy_row(reserved_rows[row_index], grasp_rows[row_index])
    for axis in range(2):
        packing_direction[axis] = 2 * np.random.randint(0, 2) - 1  # noqa: NPY002
    short_axis = 0 if window[1] - window[0] < window[3] - window[2] else 1
    packing_direction[short_axis] *= 0.35
    for k, template in enumerate(templates):
        row_index = len(reserved_rows) + k
        valid_count = 0
        best_score = np.inf
        for _ in range(_SAMPLES_PER_OBJECT * (1 + candidate_count // 4)):
            x_fraction = np.random.random()  # noqa: NPY002
            y_fraction = np.random.random()  # noqa: NPY002
            yaw_fraction = np.random.random()  # noqa: NPY002
            range_index = int(np.random.random() * len(yaw_ranges))  # noqa: NPY002
            local_x = window[0] + x_fraction * (window[1] - window[0])
            local_y = window[2] + y_fraction * (window[3] - window[2])
            yaw_center, yaw_spread = yaw_ranges[range_index]
            score = packing_direction[0] * local_x + packing_direction[1] * local_y
            if score >= best_score:
                # To bound the search, some candidates that cannot improve the score count as valid without a check.
                valid_count += x_fraction < 0.25
            elif (
                _place_candidate(
                    candidate, template, area, local_x, local_y, yaw_center + (2 * yaw_fraction - 1) * yaw_spread
                )
                and _is_compatible_with_neighbors(candidate, grasp_rows[:row_index])
                and is_grasp_collision_free(candidate, object_boxes)
                and can_grasp(grid, boxes, candidate.reshape(1, -1))
            ):
                _copy_row(candidate, grasp_rows[row_index])
                best_score = score
                valid_count += 1
            if valid_count >= candidate_count:
                break
        if best_score == np.inf:
            return grasp_rows[len(reserved_rows) : row_index]
    return grasp_rows[len(reserved_rows) :]
