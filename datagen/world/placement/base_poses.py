"""Base poses at which the robot waits, at the start of an episode and before a query."""

import math

import numpy as np

from datagen.errors import RejectionError
from datagen.world.geometry import wrap_angle
from datagen.world.house import XYZ, BasePose, Furniture
from datagen.world.navigation.base_pose_search import find_base_cells
from datagen.world.navigation.grid import CELL_SIZE_M, compute_clearance, is_reachable
from datagen.world.navigation.occupancy import OccupancyMap
from datagen.world.placement.visibility import FACING_TOLERANCE_RAD

_FRONT_DISTANCE_M = 0.5  # From the furniture's front face to the base.
_MAX_SIDESTEP_M = 0.4  # The base moves without turning between two poses that are both this close to a third.
_BASE_MARGIN_M = 0.03


def sample_free_base_pose(occupancy_map: OccupancyMap, rng: np.random.Generator, room_id: int | None) -> BasePose:
    """Return a random reachable pose in room `room_id` (any room if None), preferring poses with clearance."""
    cells = occupancy_map.grid.reachable
    if room_id is not None:
        cells = cells & (occupancy_map.room_grid.room_ids == room_id)
    points = occupancy_map.room_grid.get_cell_centers(cells)
    if not len(points):
        raise RejectionError("no_free_floor")
    candidates = points[rng.integers(len(points), size=8)].tolist()
    x, y = max(candidates, key=lambda xy: min(compute_clearance(occupancy_map.boxes, *xy), 0.3))
    return BasePose(x, y, float(rng.uniform(-math.pi, math.pi)))


def find_frontal_base_pose(occupancy_map: OccupancyMap, furniture: Furniture) -> BasePose | None:
    """Return the pose that faces the center of the front of `furniture`, or None if it is obstructed."""
    x, y, _ = furniture.transform_to_world((furniture.size[0] / 2 + _FRONT_DISTANCE_M, 0.0, 0.0))
    is_free = is_reachable(occupancy_map.grid, x, y) and compute_clearance(occupancy_map.boxes, x, y) >= _BASE_MARGIN_M
    return BasePose(x, y, wrap_angle(furniture.yaw + math.pi)) if is_free else None


def find_nearby_grasp_base_pose(occupancy_map: OccupancyMap, pose: BasePose, grasp: XYZ) -> BasePose | None:
    """Return the base pose nearest to `pose` from which the robot can reach `grasp`, or None.

    The result is within `_MAX_SIDESTEP_M` of the position of `pose` and within `FACING_TOLERANCE_RAD` of its yaw.
    """
    cells = find_base_cells(occupancy_map.grid, occupancy_map.boxes, grasp, False, _BASE_MARGIN_M, 2000)
    points = (cells * CELL_SIZE_M + occupancy_map.room_grid.origin).tolist()
    nearby_points = (xy for xy in points if math.dist(xy, pose[:2]) <= _MAX_SIDESTEP_M)
    poses = (BasePose(x, y, math.atan2(grasp[1] - y, grasp[0] - x)) for x, y in nearby_points)
    aligned_poses = (
        candidate for candidate in poses if abs(wrap_angle(candidate.yaw - pose.yaw)) <= FACING_TOLERANCE_RAD
    )
    return min(aligned_poses, key=lambda candidate: math.dist(candidate[:2], pose[:2]), default=None)
