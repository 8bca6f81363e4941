"""Base poses and gripper tilts for operating a drawer, door, lid or button."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from datagen.utils.jit import cached_njit
from datagen.world.catalog import get_layout
from datagen.world.design.specs import Mechanism, has_vertical_hinge, transform_mechanism_point
from datagen.world.geometry import TOP, compute_overlap_mask, overlaps_rectangle, select_nearby_boxes, stack_rows
from datagen.world.house import Furniture
from datagen.world.kinematics import solve_ik
from datagen.world.navigation.grid import compute_clearance, is_reachable
from datagen.world.navigation.obstacles import compute_mechanism_boxes
from datagen.world.navigation.occupancy import OccupancyMap

HANDLE_APPROACH_M = 0.07  # Length of the gripper's approach to a handle, along the gripper axis.
LID_APPROACH_FRACTION = 0.1  # The fingertips descend this fraction of a pushed lid's travel behind the lid.
_TRAVEL_FRACTIONS = np.linspace(0.0, 1.0, 9)
_TILTS_DEG = {"lid": (0,), "drawer": (45, 35, 25, 15), "door": (75, 68), "button": (14,)}
_RADII_M = (0.54, 0.60, 0.48, 0.66, 0.42, 0.71, 0.36)
_BUTTON_RADII_M = (0.68, 0.63, 0.58, 0.54)
# Interpolation table of (button heights, arm azimuths) at which `exo_camera_1` sees the fingers under the hand.
_BUTTON_AZIMUTHS = ((0.8, 1.0, 1.3), (-0.85, -0.6, -0.3))


@dataclass(frozen=True)
class ArticulationPose:
    """The robot's pose relative to a handle while it operates `mechanism`.

    The arm points at the handle throughout. The base is `closed_distance_m` from the handle when the mechanism is
    closed and `open_distance_m` from it when the mechanism is open.
    """

    furniture: Furniture
    mechanism: Mechanism
    tilt: float
    skew: float  # Angle of the base about the handle, relative to the furniture's front direction.
    closed_distance_m: float
    open_distance_m: float
    azimuth: float = 0.0  # Angle of the arm to the left of the base's heading.

    def compute_handle_path(self, fractions: np.ndarray) -> np.ndarray:
        """Return the handle's world positions (T, 3) at `fractions` of the mechanism's travel."""
        mechanism = self.mechanism
        points = (
            transform_mechanism_point(mechanism, mechanism.handle, fraction * mechanism.travel)
            for fraction in fractions.tolist()
        )
        return np.array([self.furniture.transform_to_world(point) for point in points])

    def compute_base_path(self, fractions: np.ndarray, handle_path: np.ndarray) -> np.ndarray:
        """Return the base poses (T, 3) at `fractions` of the travel, given the `handle_path` at those fractions."""
        outward_yaws = np.full(len(fractions), self.furniture.yaw + self.skew)
        if has_vertical_hinge(self.mechanism):
            outward_yaws += self.mechanism.axis[2] * self.mechanism.travel * fractions
        outward_directions = np.column_stack([np.cos(outward_yaws), np.sin(outward_yaws)])
        if has_vertical_hinge(self.mechanism):
            xy = handle_path[:, :2] + self.closed_distance_m * outward_directions
        else:
            handle_endpoints = self.compute_handle_path(_TRAVEL_FRACTIONS[[0, -1]])[:, :2]
            base_offsets = np.outer([self.closed_distance_m, self.open_distance_m], outward_directions[0])
            start_xy, end_xy = handle_endpoints + base_offsets
            xy = start_xy + np.outer(fractions, end_xy - start_xy)
        return np.column_stack([xy, outward_yaws + math.pi - self.azimuth])


def find_articulation_pose(occupancy_map: OccupancyMap, furniture: Furniture, margin: float) -> ArticulationPose | None:
    """Return the first feasible pose for operating `furniture`, in order of preference, or None.

    `occupancy_map` must contain `furniture` in its open state. `margin` is the minimum base clearance in meters.
    """
    mechanism = get_layout(furniture).mechanism
    if mechanism is None:
        return None
    nominal_pose = ArticulationPose(furniture, mechanism, 0.0, 0.0, 0.0, 0.0)
    handle_path = nominal_pose.compute_handle_path(_TRAVEL_FRACTIONS)
    # The gripper also moves in front of a spring-loaded mechanism, and behind a lid that it pushes.
    if mechanism.name == "lid" and not mechanism.pinched:
        extended_path = nominal_pose.compute_handle_path(_TRAVEL_FRACTIONS * (1 + LID_APPROACH_FRACTION))
    else:
        front_direction = np.array([math.cos(furniture.yaw), math.sin(furniture.yaw), 0.0])
        extended_path = handle_path + front_direction * (0.03 if mechanism.spring else 0.0)
    handle_x, handle_y, _ = handle_path[0]
    base_obstacles = occupancy_map.get_boxes_excluding_mechanism(furniture.name)
    base_obstacles = select_nearby_boxes(base_obstacles, handle_x, handle_y, 2.2)
    arm_obstacles = occupancy_map.get_boxes_excluding(filter(None, [furniture.name, furniture.on]))
    arm_obstacles = select_nearby_boxes(arm_obstacles, handle_x, handle_y, 1.5)
    azimuth = float(np.interp(handle_path[0, 2], *_BUTTON_AZIMUTHS)) if mechanism.name == "button" else 0.0
    for skew, closed_distance_m, open_distance_m in _iter_base_offsets(mechanism):
        candidate = ArticulationPose(furniture, mechanism, 0.0, skew, closed_distance_m, open_distance_m)
        base_path = candidate.compute_base_path(_TRAVEL_FRACTIONS, handle_path)
        x, y, _ = base_path[-1]
        if not is_reachable(occupancy_map.grid, x, y) or compute_clearance(occupancy_map.boxes, x, y) < margin:
            continue
        for tilt in map(math.radians, _TILTS_DEG[mechanism.name]):
            if _is_path_feasible(
                base_obstacles, arm_obstacles, base_path, handle_path, tilt, margin
            ) and _is_path_feasible(base_obstacles, arm_obstacles, base_path, extended_path, tilt, margin):
                return ArticulationPose(furniture, mechanism, tilt, skew, closed_distance_m, open_distance_m, azimuth)
    return None


def can_open_without_collision(occupancy_map: OccupancyMap, furniture: Furniture) -> bool:
    """Return whether the mechanism of `furniture` clears walls and other furniture when half and fully open."""
    obstacles = occupancy_map.get_boxes_excluding(filter(None, [furniture.name, furniture.on]))
    mechanism_boxes = stack_rows(compute_mechanism_boxes(furniture, 0.5) + compute_mechanism_boxes(furniture, 1.0))
    return not any(compute_overlap_mask(box, obstacles, 0.0).any() for box in mechanism_boxes)


def _iter_base_offsets(mechanism: Mechanism) -> Iterator[tuple[float, float, float]]:
    """Return the (skew, closed distance, open distance) candidates for `mechanism`, in order of preference."""
    if mechanism.name == "drawer":
        return ((0.0, min(radius + 0.12, 0.68), radius) for radius in (0.52, 0.46, 0.41, 0.37))
    if mechanism.name == "lid":
        distance_pairs = ((0.40, 0.62), (0.38, 0.70), (0.46, 0.70), (0.52, 0.73), (0.35, 0.66))
        return (
            (skew, *distances) for skew, distances in itertools.product((0.0, 0.4, -0.4, 0.8, -0.8), distance_pairs)
        )
    radii = _BUTTON_RADII_M if mechanism.name == "button" else _RADII_M
    return ((0.0, radius, radius) for radius in radii)


@cached_njit()
def _is_path_feasible(
    base_obstacles: np.ndarray,
    arm_obstacles: np.ndarray,
    base_path: np.ndarray,
    handle_path: np.ndarray,
    tilt: float,
    margin: float,
) -> bool:
    """Return whether every waypoint has base clearance `margin`, an IK solution and a collision-free arm."""
    joints = np.empty(7)
    for k in range(len(base_path)):
        dx, dy = handle_path[k, 0] - base_path[k, 0], handle_path[k, 1] - base_path[k, 1]
        z = handle_path[k, 2]
        radius = math.hypot(dx, dy)
        if compute_clearance(base_obstacles, base_path[k, 0], base_path[k, 1]) < margin:
            return False
        for standoff in (-0.012, HANDLE_APPROACH_M):
            target = np.array([0.0, radius - standoff * math.sin(tilt), z + standoff * math.cos(tilt), tilt, 0.0])
            if not solve_ik(target, joints):
                return False
        overhang = 0.06 * math.cos(tilt) ** 4  # A vertical gripper extends past the handle.
        x = base_path[k, 0] + dx / 2 * (1 + overhang / radius)
        y = base_path[k, 1] + dy / 2 * (1 + overhang / radius)
        for box in arm_obstacles:
            if box[TOP] > z - 0.02 and overlaps_rectangle(
                box, x, y, dx / radius, dy / radius, (radius + overhang) / 2, 0.12
            ):
                return False
    return True
