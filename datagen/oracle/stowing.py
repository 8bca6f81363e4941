"""Plans the actions that stow the arm."""

import math

import numpy as np

from datagen.oracle.base_poses import compute_arm_pose
from datagen.oracle.motion import (
    MotionSpeeds,
    interpolate_polyline,
)
from datagen.sim import robot
from datagen.sim.kinematics import compute_attached_poses
from datagen.sim.scene import Scene
from datagen.world.geometry import TOP, select_nearby_boxes
from datagen.world.kinematics import solve_ik
from datagen.world.navigation.grid import compute_clearance
from datagen.world.navigation.occupancy import OccupancyMap

_RETREAT_DISTANCE_M = 0.14
_TUCKED_RADIUS_M = 0.45  # A gripper within this radius of the base is clear of all furniture.
_RESTING_FRAMES = 8
_IDENTITY_QUAT = np.array([1.0, 0.0, 0.0, 0.0])


def plan_stow_actions(
    scene: Scene, qpos: np.ndarray, occupancy_map: OccupancyMap, home_action: np.ndarray, speeds: MotionSpeeds
) -> np.ndarray:
    """Return actions (T, 11) that move the arm and gripper from `qpos` to their targets in `home_action`.

    The gripper releases any handle, retreats along its axis and moves inward; under an overhead obstacle, it moves
    inward before it rises. The base moves only if it is in contact with an obstacle.
    """
    current_action = np.r_[qpos[: robot.FINGER_QPOS_INDEX], home_action[-1]]
    gripper_poses = scene.compute_gripper_poses(qpos[None])
    retreat_point = compute_attached_poses(gripper_poses, np.array([0.0, 0.0, -_RETREAT_DISTANCE_M]), _IDENTITY_QUAT)[
        0, :3
    ]
    tilt = math.acos(np.clip((retreat_point[2] - gripper_poses[0, 2]) / _RETREAT_DISTANCE_M, -1.0, 1.0))
    retreat_pose = compute_arm_pose(current_action[:3], retreat_point, tilt=tilt)
    retreat_pose[4] = math.pi / 4 - current_action[9]
    has_overhead_obstacle = (
        select_nearby_boxes(occupancy_map.boxes, gripper_poses[0, 0], gripper_poses[0, 1], 0.01)[:, TOP]
        > retreat_point[2]
    ).any()
    if has_overhead_obstacle:
        inward_pose = np.array([retreat_pose[0], 0.33, retreat_pose[2], 0.0, retreat_pose[4]])
    else:
        inward_pose = np.array([retreat_pose[0], retreat_pose[1] * 0.8, 1.25, 0.0, retreat_pose[4] / 2])
    waypoints = [current_action]
    joints = np.empty(7)
    if gripper_poses[0, 2] < 1.25 or retreat_pose[1] > _TUCKED_RADIUS_M:
        for pose in (retreat_pose, inward_pose):
            if solve_ik(pose, joints):
                waypoints.append(np.r_[current_action[:3], joints, home_action[-1]])
    base = (
        current_action[:3].copy() if math.dist(home_action[:2], current_action[:2]) > 0.05 else home_action[:3].copy()
    )
    if compute_clearance(occupancy_map.boxes, base[0], base[1]) < -0.025:
        free_points = occupancy_map.room_grid.get_cell_centers(occupancy_map.clearance >= 0)
        base[:2] = free_points[np.hypot(*(free_points - base[:2]).T).argmin()]
    path = np.array([*waypoints, np.r_[base, home_action[3:]]])
    actions = interpolate_polyline(path, abs(np.diff(path, axis=0)).max(axis=1) / speeds.wrist_rad_per_s)
    return np.vstack([np.tile(current_action, (_RESTING_FRAMES, 1)), actions, np.tile(path[-1], (_RESTING_FRAMES, 1))])
