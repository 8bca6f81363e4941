"""Search for base positions from which the robot can grasp a point from above or view it."""

import math

import numpy as np

from datagen.utils.jit import cached_njit
from datagen.world.geometry import BOTTOM, TOP, has_line_of_sight, overlaps_rectangle, select_nearby_boxes
from datagen.world.house import XYZ
from datagen.world.kinematics import (
    EXO_CAMERA_POS,
    EXO_FOVY_DEG,
    EXO_PITCH_RAD,
    EXO_TOE_IN_RAD,
    MIN_GRASP_RADIUS_M,
    compute_max_grasp_radius,
)
from datagen.world.navigation.grid import CELL_SIZE_M, ReachabilityGrid, compute_cell_range

VIEW_DISTANCE_RANGE_M = (0.62, 1.35)
PLANNING_MARGIN_M = 0.012  # Reach margin for planning, because objects settle and slip slightly in simulation.
_ARM_HALF_WIDTH_M = 0.13
_WRIST_ABOVE_PADS_M = 0.157


@cached_njit()
def _is_arm_collision_free(boxes: np.ndarray, x: float, y: float, target: XYZ, margin: float) -> bool:
    """Return whether the arm clears `boxes` when it reaches from a base at (`x`, `y`) to `target`."""
    dx, dy = target[0] - x, target[1] - y
    radius = math.hypot(dx, dy)
    for box in boxes:
        overlaps_vertically = box[TOP] > target[2] + _WRIST_ABOVE_PADS_M - margin / 3 and box[BOTTOM] < 1.7
        if overlaps_vertically and overlaps_rectangle(
            box, x + dx / 2, y + dy / 2, dx / radius, dy / radius, radius / 2 - 0.02, _ARM_HALF_WIDTH_M + margin
        ):
            return False
    return True


@cached_njit()
def _compute_camera_position(x: float, y: float, yaw: float) -> XYZ:
    """Return the world position of `exo_camera_1` for the base pose (`x`, `y`, `yaw`)."""
    forward, left, up = EXO_CAMERA_POS
    camera_x = x + forward * math.cos(yaw) - left * math.sin(yaw)
    camera_y = y + forward * math.sin(yaw) + left * math.cos(yaw)
    return camera_x, camera_y, up


@cached_njit()
def _is_target_visible(boxes: np.ndarray, x: float, y: float, target: XYZ, margin: float) -> bool:
    camera_position = _compute_camera_position(x, y, math.atan2(target[1] - y, target[0] - x))
    return has_line_of_sight(boxes, camera_position, target, 0.02 + margin)


@cached_njit()
def compute_view_depths(boxes: np.ndarray, poses: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return the depths (N, K) of `points` (K, 3) in `exo_camera_1` at the base `poses` (N, 3).

    The depth is inf where a point is outside the frame or occluded by `boxes`.
    """
    depths = np.full((len(poses), len(points)), np.inf)
    pitch_cos, pitch_sin = math.cos(EXO_PITCH_RAD), math.sin(EXO_PITCH_RAD)
    tan_half_fovy = math.tan(math.radians(EXO_FOVY_DEG) / 2)
    for i, (x, y, yaw) in enumerate(poses):
        camera_position = _compute_camera_position(x, y, yaw)
        cos, sin = math.cos(yaw - EXO_TOE_IN_RAD), math.sin(yaw - EXO_TOE_IN_RAD)
        for k, (px, py, pz) in enumerate(points):
            dx, dy, dz = px - camera_position[0], py - camera_position[1], pz - camera_position[2]
            forward, right = dx * cos + dy * sin, dx * sin - dy * cos
            depth, up = forward * pitch_cos - dz * pitch_sin, forward * pitch_sin + dz * pitch_cos
            # The robot's body occludes the right side of the image.
            is_in_frame = (
                abs(up) < 0.88 * tan_half_fovy * depth and -1.2 * tan_half_fovy * depth < right < 0.8 * forward
            )
            if is_in_frame and has_line_of_sight(boxes, camera_position, (px, py, pz), 0.005):
                depths[i, k] = depth
    return depths


@cached_njit()
def find_base_cells(
    grid: ReachabilityGrid, boxes: np.ndarray, target: XYZ, for_viewing: bool, margin: float, max_count: int
) -> np.ndarray:
    """Return up to `max_count` reachable cells (N, 2) from which the robot, facing `target`, can grasp it.

    With `for_viewing`, return cells from which the camera sees `target` instead. `margin` tightens the distance range
    and the clearance from `boxes`, in meters.
    """
    if for_viewing:
        min_distance, max_distance = VIEW_DISTANCE_RANGE_M
    else:
        min_distance = MIN_GRASP_RADIUS_M
        max_distance = compute_max_grasp_radius(target[2]) - 0.003
    min_distance += margin
    max_distance -= margin
    nearby_boxes = select_nearby_boxes(boxes, target[0], target[1], max_distance + 0.35)
    cells = np.empty((max_count, 2), np.int64)
    count = 0
    for i in range(*compute_cell_range(target[0] - grid.origin[0], max_distance, grid.reachable.shape[0])):
        for j in range(*compute_cell_range(target[1] - grid.origin[1], max_distance, grid.reachable.shape[1])):
            if not grid.reachable[i, j]:
                continue
            x, y = grid.origin[0] + i * CELL_SIZE_M, grid.origin[1] + j * CELL_SIZE_M
            if not min_distance**2 <= (x - target[0]) ** 2 + (y - target[1]) ** 2 <= max_distance**2:
                continue
            if for_viewing:
                is_valid = _is_target_visible(nearby_boxes, x, y, target, margin)
            else:
                is_valid = _is_arm_collision_free(nearby_boxes, x, y, target, margin)
            if is_valid:
                cells[count, 0], cells[count, 1] = i, j
                count += 1
                if count == max_count:
                    return cells
    return cells[:count]


@cached_njit()
def has_base_pose(grid: ReachabilityGrid, boxes: np.ndarray, target: XYZ, for_viewing: bool) -> bool:
    """Return whether `find_base_cells` finds a cell for `target` with `PLANNING_MARGIN_M` to spare."""
    return len(find_base_cells(grid, boxes, target, for_viewing, PLANNING_MARGIN_M, 1)) > 0
