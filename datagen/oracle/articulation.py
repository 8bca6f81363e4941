"""Opening and closing articulated fixtures: drawers, doors and lids."""

import math

import numpy as np

from datagen.errors import RejectionError
from datagen.oracle.base_poses import compute_arm_pose
from datagen.oracle.controller import RobotController
from datagen.oracle.motion import compute_eased_progress
from datagen.sim.robot import GRIPPER_CLOSED_M, GRIPPER_OPEN_M
from datagen.world.design.specs import transform_mechanism_point
from datagen.world.house import BasePose
from datagen.world.kinematics import FINGERTIP_OFFSET_M, STOW_ARM_POSE
from datagen.world.navigation.articulation import (
    HANDLE_APPROACH_M,
    LID_APPROACH_FRACTION,
    ArticulationPose,
    find_articulation_pose,
)

_MAX_ATTEMPTS = 2


def navigate_to_fixture(controller: RobotController, fixture: str, fraction: float) -> ArticulationPose:
    """Drive to the base pose for operating `fixture` at `fraction` of its travel, and return its `ArticulationPose`."""
    controller.require_empty_gripper()
    articulation_pose = find_articulation_pose(
        controller.get_path_planner(also_open=fixture).occupancy_map, controller.house.furniture_by_name[fixture], 0.0
    )
    if articulation_pose is None:
        raise RejectionError("no_stance", fixture)
    fractions = np.array([fraction])
    controller.navigate_to_body(
        fixture,
        BasePose(
            *articulation_pose.compute_base_path(fractions, articulation_pose.compute_handle_path(fractions))[
                0
            ].tolist()
        ),
    )
    return articulation_pose


def approach_pose(controller: RobotController, arm_pose: np.ndarray) -> None:
    """Move the stowed arm to `arm_pose`, with a final straight approach along the gripper's axis."""
    controller.move_arm_along_curve(_compute_standoff_pose(arm_pose), _compute_control_point(arm_pose))
    controller.move_arm_linearly(arm_pose)


def retract_arm(controller: RobotController) -> None:
    """Withdraw the gripper along its axis, stow the arm and open the gripper."""
    arm_pose = controller.arm_target
    controller.move_arm_linearly(_compute_standoff_pose(arm_pose))
    controller.move_arm_along_curve(STOW_ARM_POSE, _compute_control_point(arm_pose))
    controller.set_gripper(GRIPPER_OPEN_M, 0.2)


def actuate_fixture(controller: RobotController, fixture: str, to_open: bool) -> None:
    """Open `fixture` if `to_open`, and otherwise close it. Retry if the handle slips out of the gripper."""
    mechanism = controller.scene.mechanisms[fixture]
    skill = "open" if to_open else "close"
    description = controller.names.describe_mechanism(fixture, not to_open) or controller.describe_body(fixture)
    instruction = f"{skill.title()} {description}."
    for _ in range(_MAX_ATTEMPTS):
        start_fraction = controller.get_travel_fraction(fixture)
        articulation_pose = navigate_to_fixture(controller, fixture, start_fraction)
        with (
            controller.record_segment("manip", instruction, skill, furniture=fixture),
            controller.allow_contact(fixture),
        ):
            if mechanism.pinched:
                _move_handle(controller, articulation_pose, start_fraction, 1.0 if to_open else -0.002)
            else:
                _push_lid_closed(controller, articulation_pose, start_fraction)
            retract_arm(controller)
        if to_open:
            succeeded = controller.is_fully_open(fixture)
        else:
            succeeded = controller.state_evaluator.get_fixture_state(controller.current_qpos, fixture) == "closed"
        if succeeded:
            return
    raise RejectionError("fixture_stuck", f"{fixture} at {controller.get_travel_fraction(fixture):.0%} of its travel")


def _move_handle(
    controller: RobotController, articulation_pose: ArticulationPose, start_fraction: float, end_fraction: float
) -> None:
    """Grasp the handle, move it from `start_fraction` to `end_fraction` of its travel, and release it."""
    fractions = _compute_travel_fractions(controller, articulation_pose, start_fraction, end_fraction)
    base_poses, arm_poses = _compute_tracking_poses(
        controller, articulation_pose, fractions, articulation_pose.compute_handle_path(fractions)
    )
    controller.set_gripper(0.032, 0.2)
    approach_pose(controller, arm_poses[0])
    controller.wait_for_servos()
    controller.set_gripper(GRIPPER_CLOSED_M, 0.6)
    controller.execute_targets(base=base_poses, arm=arm_poses)
    controller.wait_for_servos()
    controller.set_gripper(0.032, 0.6)


def _push_lid_closed(controller: RobotController, articulation_pose: ArticulationPose, start_fraction: float) -> None:
    """Lower the closed fingertips behind the lid and push it closed."""
    fractions = _compute_travel_fractions(controller, articulation_pose, start_fraction + LID_APPROACH_FRACTION, 0.006)
    mechanism = articulation_pose.mechanism
    furniture = articulation_pose.furniture
    x, y, z = mechanism.handle
    tips = (
        transform_mechanism_point(mechanism, (x, y, z + FINGERTIP_OFFSET_M), fraction * mechanism.travel)
        for fraction in fractions.tolist()
    )
    points = np.array([furniture.transform_to_world(tip) for tip in tips])
    base_poses, arm_poses = _compute_tracking_poses(
        controller, articulation_pose, np.minimum(fractions, start_fraction), points
    )
    controller.set_gripper(0.0, 0.3)
    approach_pose(controller, arm_poses[0])
    controller.execute_targets(base=base_poses, arm=arm_poses)
    controller.wait_for_servos()


def _compute_travel_fractions(
    controller: RobotController, articulation_pose: ArticulationPose, start_fraction: float, end_fraction: float
) -> np.ndarray:
    """Return the mechanism's travel fraction at each frame of an eased motion at contact speed."""
    path_length_m = np.linalg.norm(
        np.diff(articulation_pose.compute_handle_path(np.linspace(start_fraction, end_fraction, 5)), axis=0), axis=1
    ).sum()
    return start_fraction + (end_fraction - start_fraction) * np.concatenate(
        [[0.0], compute_eased_progress(path_length_m / controller.speeds.contact_m_per_s)]
    )


def _compute_tracking_poses(
    controller: RobotController, articulation_pose: ArticulationPose, fractions: np.ndarray, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the base poses and arm poses that keep the finger pads on the world positions `points`."""
    base_poses = articulation_pose.compute_base_path(fractions, articulation_pose.compute_handle_path(fractions))
    base_poses[:, 2] += math.tau * round((controller.base_target[2] - base_poses[0, 2]) / math.tau)
    return base_poses, compute_arm_pose(
        base_poses,
        points,
        None if articulation_pose.tilt else articulation_pose.furniture.yaw + math.pi,
        articulation_pose.tilt,
    )


def _compute_standoff_pose(pose: np.ndarray) -> np.ndarray:
    return pose + HANDLE_APPROACH_M * np.array([0.0, -math.sin(pose[3]), math.cos(pose[3]), 0.0, 0.0])


def _compute_control_point(arm_pose: np.ndarray) -> np.ndarray:
    """Return the Bezier control point for the approach to `arm_pose`.

    The gripper extends before it descends or tilts, which keeps the wrist clear of the shoulder and of its joint limit.
    """
    standoff = _compute_standoff_pose(arm_pose)
    return np.array([standoff[0], standoff[1], max(standoff[2], 1.15), standoff[3] / 2, standoff[4] / 2])
