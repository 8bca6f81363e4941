"""Candidate base poses for a target point, and arm poses relative to the base."""

import math
from typing import NamedTuple

import numpy as np

from datagen.errors import RejectionError
from datagen.world.geometry import wrap_angle
from datagen.world.house import BasePose
from datagen.world.navigation.base_pose_search import find_base_cells
from datagen.world.navigation.grid import CELL_SIZE_M
from datagen.world.navigation.occupancy import OccupancyMap


class BasePoseCandidates(NamedTuple):
    """Base poses that face one target, with their costs."""

    poses: np.ndarray  # (N, 3)
    costs: np.ndarray  # (N,); lowest at the preferred distance, with high clearance, near the start position

    def select_best(self, extra_costs: np.ndarray | float = 0.0) -> tuple[float, BasePose]:
        """Return the lowest total cost, including `extra_costs`, and its pose."""
        costs = self.costs + extra_costs
        return float(costs.min()), BasePose(*self.poses[costs.argmin()].tolist())


def find_base_pose_candidates(
    occupancy_map: OccupancyMap,
    boxes: np.ndarray,
    target: np.ndarray,
    start_position: np.ndarray,
    preferred_distance_m: float,
    for_viewing: bool = False,
) -> BasePoseCandidates:
    """Return the base poses from which the robot can reach `target`, or see it if `for_viewing`.

    `boxes` are the obstacles. Raises `RejectionError` if there is no such pose.
    """
    x, y, z = target.tolist()
    for margin in (0.03, 0.0):
        cells = find_base_cells(occupancy_map.grid, boxes, (x, y, z), for_viewing, margin, 2000)
        if len(cells):
            break
    else:
        raise RejectionError("no_dock", f"for {target.round(2)}")
    xy = cells * CELL_SIZE_M + occupancy_map.room_grid.origin
    dx, dy = x - xy[:, 0], y - xy[:, 1]
    costs = abs(np.hypot(dx, dy) - preferred_distance_m) - 0.8 * occupancy_map.clearance[cells[:, 0], cells[:, 1]]
    costs += 0.06 * np.hypot(*(xy - start_position[:2]).T)
    return BasePoseCandidates(np.column_stack([xy, np.arctan2(dy, dx)]), costs)


def compute_arm_pose(
    base: np.ndarray, point: np.ndarray, heading: float | None = None, tilt: float = 0.0
) -> np.ndarray:
    """Return the arm poses (..., 5) that put the finger pads at world positions `point` (..., 3).

    `base` holds the base poses, and `heading` is the world yaw of a gripper that points straight down.
    """
    dx, dy = point[..., 0] - base[..., 0], point[..., 1] - base[..., 1]
    bearing = np.arctan2(dy, dx)
    roll = np.zeros_like(bearing) if heading is None else wrap_wrist_roll(heading - bearing)
    azimuth = wrap_angle(bearing - base[..., 2])
    return np.stack([azimuth, np.hypot(dx, dy), point[..., 2], np.full_like(bearing, tilt), roll], axis=-1)


def wrap_wrist_roll(angle: np.ndarray) -> np.ndarray:
    """Wrap `angle` to within pi of the center of the last joint's range."""
    return (angle - math.pi / 4 + math.pi) % math.tau + math.pi / 4 - math.pi
