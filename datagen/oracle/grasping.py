"""Base placement and vertical gripper motion, shared by the pick and place skills."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from datagen.errors import RejectionError
from datagen.oracle.base_poses import BasePoseCandidates, find_base_pose_candidates, wrap_wrist_roll
from datagen.oracle.controller import RobotController
from datagen.world.catalog import get_layout
from datagen.world.design.specs import has_vertical_hinge
from datagen.world.geometry import ORIGIN, transform_to_world
from datagen.world.house import BasePose, PlacementPose
from datagen.world.kinematics import JOINT_UPPER_LIMITS, compute_hover_height, compute_palm_occlusion
from datagen.world.placement.pose_sampling import is_in_compartment

_MAX_ROLL_RAD = JOINT_UPPER_LIMITS[6] - 0.05  # on either side of pi / 4
_ROLL_MARGIN_RAD = 0.1
_LOW_TARGET_HEIGHT_M = 0.66
_AZIMUTH_RANGES_RAD = {False: (-0.8, 0.0), True: (-0.9, -0.55)}  # keyed by whether the target is low
# Used if the palm would otherwise occlude the held object.
_FALLBACK_AZIMUTHS_RAD = {False: (-0.9, 0.1), True: (-1.1, -0.4)}
_FALLBACK_AZIMUTH_COST = 0.15
_PREFERRED_RADIUS_RANGE_M = (0.5, 0.64)
_UP = np.array([0.0, 0.0, 1.0, 0.0, 0.0])  # in arm pose coordinates


class ManipulationTarget(NamedTuple):
    """The current or goal pose of an object's origin, given the current position of its receptacle."""

    support: str
    pos: np.ndarray
    yaw: float
    obstacle_boxes: np.ndarray  # obstacles for the arm at this target
    is_inside: bool  # whether the target is in a compartment
    has_overhead_obstacle: bool

    @property
    def rng_key(self) -> tuple[int, ...]:
        """The xy position on a 10 cm grid, so that settling rarely changes it."""
        return tuple(np.floor(self.pos[:2] / 0.1).astype(int).tolist())

    @classmethod
    def from_pose(
        cls, controller: RobotController, support: str, is_inside: bool, pos: np.ndarray, yaw: float
    ) -> ManipulationTarget:
        occupancy_map = controller.get_path_planner().occupancy_map
        if not is_inside:
            return cls(support, pos, yaw, occupancy_map.boxes, False, False)
        if not controller.is_fully_open(support):
            raise RejectionError("not_open", support)
        boxes = occupancy_map.get_receptacle_obstacles(controller.house.furniture_by_name[support])
        return cls(support, pos, yaw, boxes, True, has_vertical_hinge(controller.scene.mechanisms[support]))


def get_manipulation_target(controller: RobotController, placement: PlacementPose) -> ManipulationTarget:
    """Return the target for `placement`, offset by the joint position if it is in a drawer."""
    furniture = controller.house.furniture_by_name[placement.support]
    pos = np.array(placement.pos)
    compartment = get_layout(furniture).compartment
    is_inside = is_in_compartment(furniture, placement)
    if is_inside and compartment and compartment.moves:
        axis = rotate_about_z(controller.scene.mechanisms[furniture.name].axis, furniture.yaw)
        pos += axis * controller.current_qpos[controller.scene.qpos_addresses[furniture.name]]
    return ManipulationTarget.from_pose(controller, furniture.name, is_inside, pos, placement.yaw)


def find_grasp_base_poses(
    controller: RobotController, target: ManipulationTarget, point: np.ndarray, start_position: np.ndarray
) -> BasePoseCandidates:
    preferred_radius_m = controller.get_motion_rng("radius", target.rng_key).uniform(*_PREFERRED_RADIUS_RANGE_M)
    return find_base_pose_candidates(
        controller.get_path_planner().occupancy_map, target.obstacle_boxes, point, start_position, preferred_radius_m
    )


def select_grasp_base_pose(
    controller: RobotController,
    candidates: BasePoseCandidates,
    target: ManipulationTarget,
    heading: float,
    fixed_base_pose: BasePose | None = None,
) -> tuple[float, BasePose]:
    """Return the lowest cost among `candidates` and its pose, or those of `fixed_base_pose` if it is given.

    `heading` is the gripper's world yaw. The base is turned to the left, so that `exo_camera_1` sees under the wrist.
    """
    if fixed_base_pose:
        return float(_compute_wrist_costs(np.array([fixed_base_pose]), 0.0, target, heading)[0]), fixed_base_pose
    is_low = bool(target.pos[2] < _LOW_TARGET_HEIGHT_M)
    azimuths = np.array(
        [
            controller.get_motion_rng("azimuth", target.rng_key).uniform(*_AZIMUTH_RANGES_RAD[is_low]),
            *_FALLBACK_AZIMUTHS_RAD[is_low],
        ]
    )
    costs = candidates.costs + _compute_wrist_costs(candidates.poses, azimuths[:, None], target, heading)
    costs[1:] += _FALLBACK_AZIMUTH_COST
    azimuth_index, pose_index = np.unravel_index(costs.argmin(), costs.shape)
    return float(costs.min()), BasePose(*(candidates.poses[pose_index] - (0.0, 0.0, azimuths[azimuth_index])).tolist())


def lower_gripper(
    controller: RobotController, arm_pose: np.ndarray, target: ManipulationTarget, height_error_m: float = 0.0
) -> None:
    """Lower the gripper to `height_error_m` above `arm_pose`, in a time that does not depend on `height_error_m`.

    A roll that is a few degrees past the joint limit is clipped in place.
    """
    arm_pose[4] = np.clip(arm_pose[4], math.pi / 4 - _MAX_ROLL_RAD, math.pi / 4 + _MAX_ROLL_RAD)
    _move_between_home_and_hover(controller, _compute_hover_pose(arm_pose), target, outwards=True)
    controller.move_arm_linearly(arm_pose + height_error_m * _UP, _compute_speed_factor(arm_pose, height_error_m))
    controller.wait_for_servos()


def retract_gripper(controller: RobotController, target: ManipulationTarget, height_error_m: float = 0.0) -> None:
    """Raise the gripper vertically from `height_error_m` above `target`, and return the arm to its home pose."""
    arm_pose = controller.arm_target - height_error_m * _UP
    controller.move_arm_linearly(_compute_hover_pose(arm_pose), _compute_speed_factor(arm_pose, height_error_m))
    controller.update_grasp_state()
    _move_between_home_and_hover(controller, controller.arm_target, target, outwards=False)


def rotate_about_z(vector: Iterable[float], yaw: float) -> np.ndarray:
    return np.array(transform_to_world(vector, ORIGIN, yaw))


def _compute_hover_pose(pose: np.ndarray) -> np.ndarray:
    return np.array([pose[0], pose[1], compute_hover_height(pose[2]), pose[3], pose[4]])


def _compute_speed_factor(arm_pose: np.ndarray, height_error_m: float) -> float:
    """Return the fraction of the distance between `arm_pose` and its hover pose that `height_error_m` leaves."""
    return 1.0 - height_error_m / float(compute_hover_height(arm_pose[2]) - arm_pose[2])


def _move_between_home_and_hover(
    controller: RobotController, hover_pose: np.ndarray, target: ManipulationTarget, outwards: bool
) -> None:
    """Move from the home pose to `hover_pose` if `outwards`, and otherwise back.

    The gripper extends and then descends, to clear other objects. Under an overhead obstacle it descends first.
    """
    rng = controller.get_motion_rng("swoop", target.rng_key, outwards)
    radius_scale, extra_height_m, speed_factor = rng.uniform((0.85, 0.0, 1.0), (1.0, 0.1, 1.25)).tolist()
    if controller.held_object:
        speed_factor -= 0.15
    radius, height = (
        (0.27, hover_pose[2])
        if target.has_overhead_obstacle
        else (hover_pose[1] * radius_scale, max(hover_pose[2], 1.12) + extra_height_m)
    )
    control_point = np.array([hover_pose[0], radius, height, 0.0, 0.6 * hover_pose[4] + 0.4 * controller.home_pose[4]])
    controller.move_arm_along_curve(hover_pose if outwards else controller.home_pose, control_point, speed_factor)


def _compute_wrist_costs(
    base_poses: np.ndarray, azimuth: np.ndarray | float, target: ManipulationTarget, heading: float
) -> np.ndarray:
    """Return the cost of the wrist roll at each of `base_poses`.

    The cost rises steeply near the joint limit, and where the palm occludes the held object.
    """
    roll = wrap_wrist_roll(heading - base_poses[:, 2])
    excess_roll = np.maximum(0.0, abs(roll - math.pi / 4) - _MAX_ROLL_RAD + _ROLL_MARGIN_RAD)
    occlusion = compute_palm_occlusion(azimuth, np.hypot(*(base_poses[:, :2] - target.pos[:2]).T), roll)
    return (1.0 if target.has_overhead_obstacle else 0.03) * abs(roll) + 100.0 * excess_roll + occlusion
