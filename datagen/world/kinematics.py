"""The robot's dimensions and its closed-form inverse kinematics.

The base can be positioned freely, so the oracle keeps joints 3 and 5 at zero and the arm lies in one vertical plane. An
*arm pose* is five numbers that locate the midpoint between the finger pads: azimuth from the base's heading, radius
from the base's center, height above the floor, outward tilt of the hand from straight down, and roll about the hand's
axis.
"""

import math

import numpy as np

from datagen.utils.jit import cached_njit

BASE_RADIUS_M = 0.22
ARM_MOUNT_HEIGHT_M = 0.70
LOW_OBSTACLE_CLEARANCE_M = 0.26  # from the base's center to obstacles that the stowed arm passes over
TALL_OBSTACLE_CLEARANCE_M = 0.37  # from the base's center to all other obstacles
TALL_OBSTACLE_HEIGHT_M = 1.10
MIN_GRASP_RADIUS_M = 0.36  # at a smaller radius, the lowered hand collides with the pedestal
STOW_ARM_POSE = np.array([0.0, 0.33, 1.45, math.radians(65), 0.0])  # empty hand; the wrist camera faces forward
# A carried object is fully visible to `exo_camera_1`. The roll (either sign) makes the fingers close radially:
# integration error moves the object outward by 4 mm per revolution of the base, and a pad then blocks that drift.
CARRY_ARM_POSE = np.array([0.35, 0.22, 1.30, 0.0, math.pi / 2])

PALM_ABOVE_PADS_M = 0.037
HAND_HALF_EXTENTS_M = (0.034, 0.106)  # across and along the closing axis
FINGER_HALF_WIDTH_M = 0.012
FINGER_THICKNESS_M = 0.026
FINGERTIP_OFFSET_M = 0.009  # from the midpoint between the pads to the fingertips
MAX_GRIPPER_OPENING_M = 0.08

EXO_CAMERA_POS = (0.0, 0.335, 1.42)  # of exo_camera_1 in the base's frame; exo_camera_2 mirrors it
EXO_PITCH_RAD = math.radians(33)
EXO_TOE_IN_RAD = math.radians(22)
EXO_FOVY_DEG = 73
_PALM_OCCLUSION_RANGE_RAD = 0.7  # rotated this far from the line of sight, the palm occludes nothing

# Franka's published kinematics.
SHOULDER_M = 0.333
UPPER_ARM_M = 0.316
ELBOW_M = 0.0825
FOREARM_M = 0.384
WRIST_M = 0.088
FLANGE_M = 0.107
FLANGE_TO_PADS_M = 0.1034
JOINT_LOWER_LIMITS = np.array([-2.8973, -1.7628, -2.8973, -3.0718, -2.8973, -0.0175, -2.8973])
JOINT_UPPER_LIMITS = np.array([2.8973, 1.7628, 2.8973, -0.0698, 2.8973, 3.7525, 2.8973])

_LIMIT_MARGIN_RAD = 0.04
_UPPER_LINK_M = math.hypot(UPPER_ARM_M, ELBOW_M)
_FOREARM_LINK_M = math.hypot(FOREARM_M, ELBOW_M)
_UPPER_LINK_OFFSET_RAD = math.atan2(ELBOW_M, UPPER_ARM_M)
_FOREARM_LINK_OFFSET_RAD = math.atan2(ELBOW_M, FOREARM_M)
_MAX_REACH_M = 0.695  # from shoulder to wrist; the elbow reaches its limit at 0.719
_SHOULDER_Z_M = ARM_MOUNT_HEIGHT_M + SHOULDER_M
_HAND_LENGTH_M = FLANGE_M + FLANGE_TO_PADS_M


@cached_njit()
def solve_ik(pose: np.ndarray, joints: np.ndarray) -> bool:
    """Write the elbow-up solution for the arm `pose` (5,) into `joints` (7,). Return False if it is unreachable."""
    azimuth = pose[0]
    radius = pose[1]
    height = pose[2]
    tilt = pose[3]
    roll = pose[4]
    wrist_x = radius - WRIST_M * math.cos(tilt) - _HAND_LENGTH_M * math.sin(tilt)
    wrist_z = height - _SHOULDER_Z_M - WRIST_M * math.sin(tilt) + _HAND_LENGTH_M * math.cos(tilt)
    reach = math.hypot(wrist_x, wrist_z)
    if not _FOREARM_LINK_M - _UPPER_LINK_M < reach <= _MAX_REACH_M:
        return False
    reach_angle = math.atan2(wrist_x, wrist_z)
    upper_angle = (
        reach_angle
        - math.acos((_UPPER_LINK_M**2 + reach**2 - _FOREARM_LINK_M**2) / (2 * _UPPER_LINK_M * reach))
        - _UPPER_LINK_OFFSET_RAD
    )
    forearm_angle = (
        reach_angle
        + math.acos((_FOREARM_LINK_M**2 + reach**2 - _UPPER_LINK_M**2) / (2 * _FOREARM_LINK_M * reach))
        + _FOREARM_LINK_OFFSET_RAD
    )
    joints[0] = azimuth
    joints[1] = upper_angle
    joints[2] = 0.0
    joints[3] = upper_angle - forearm_angle
    joints[4] = 0.0
    joints[5] = forearm_angle + tilt
    joints[6] = math.pi / 4 - roll
    for i in range(7):
        if not JOINT_LOWER_LIMITS[i] + _LIMIT_MARGIN_RAD <= joints[i] <= JOINT_UPPER_LIMITS[i] - _LIMIT_MARGIN_RAD:
            return False
    return True


@cached_njit()
def solve_ik_path(poses: np.ndarray, joints: np.ndarray) -> bool:
    """Apply `solve_ik` to `poses` (T, 5) and `joints` (T, 7). Return False if any pose is unreachable."""
    solved = True
    for t in range(len(poses)):
        solved = solved and solve_ik(poses[t], joints[t])
    return solved


@cached_njit()
def compute_hover_height(grasp_z: float) -> float:
    """Return the height from which the hand descends vertically to `grasp_z`.

    A held object at that height clears neighboring objects and drawer fronts.
    """
    return min(grasp_z + 0.19, max(grasp_z + 0.175, 1.10))


@cached_njit()
def compute_max_grasp_radius(grasp_z: float) -> float:
    """Return the largest radius at which the hand can both hover and grasp at `grasp_z`, or 0 if there is none."""
    wrist_z = max(
        abs(grasp_z + _HAND_LENGTH_M - _SHOULDER_Z_M),
        abs(compute_hover_height(grasp_z) + _HAND_LENGTH_M - _SHOULDER_Z_M),
    )
    return min(0.74, WRIST_M + math.sqrt(_MAX_REACH_M**2 - wrist_z**2)) if wrist_z < _MAX_REACH_M else 0.0


def compute_gripper_opening(width: float) -> float:
    """Return the finger opening for approaching an object of `width`."""
    return min(MAX_GRIPPER_OPENING_M, width + 0.022)


def compute_palm_occlusion(
    azimuth: np.ndarray | float, radius: np.ndarray | float, roll: np.ndarray | float
) -> np.ndarray:
    """Return how much the lowered palm occludes the held object from `exo_camera_1`, from 0 to 1 (viewed end-on)."""
    camera_y = EXO_CAMERA_POS[1]
    # The angle from the line of sight to the arm.
    view_angle = np.arctan2(camera_y * np.cos(azimuth), radius - camera_y * np.sin(azimuth))
    return np.maximum(0.0, 1 - abs((roll + view_angle) % math.pi - math.pi / 2) / _PALM_OCCLUSION_RANGE_RAD)
