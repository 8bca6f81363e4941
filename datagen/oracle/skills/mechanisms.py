"""Skills that fully open or close a drawer, door or lid, and that press a button."""

import math

import numpy as np

from datagen.errors import RejectionError
from datagen.oracle.articulation import actuate_fixture, approach_pose, navigate_to_fixture, retract_arm
from datagen.oracle.base_poses import compute_arm_pose
from datagen.oracle.controller import RobotController
from datagen.oracle.dispatch import execute_skill
from datagen.oracle.grasping import rotate_about_z
from datagen.planning.skill_specs import Close, Open, Press
from datagen.world.geometry import ORIGIN, XYZ
from datagen.world.kinematics import FINGERTIP_OFFSET_M

_BUTTON_STANDOFF_M = 0.03
_PRESS_HEIGHT_OFFSET_M = 0.008  # Press above the button's center, so that more of it stays visible.
# Fractions of the button's travel. With a constant depth, the low-order digits of the button's rest position would
# distinguish the first press from later ones.
_PRESS_DEPTH_RANGE = (0.86, 0.94)
_HOLD_S = 0.4
# With a lamp, the outcome must be visible for 2.5 s at any pace.
_LAMP_HOLD_RANGE_S = (3.2, 3.8)


@execute_skill.register
def _open_fixture(skill_spec: Open, controller: RobotController) -> None:
    mechanism = controller.scene.mechanisms.get(skill_spec.fixture)
    if mechanism is None or not mechanism.pinched:
        raise RejectionError("no_handle", skill_spec.fixture)
    if controller.is_fully_open(skill_spec.fixture):
        raise RejectionError("already_open", skill_spec.fixture)
    actuate_fixture(controller, skill_spec.fixture, to_open=True)


@execute_skill.register
def _close_fixture(skill_spec: Close, controller: RobotController) -> None:
    mechanism = controller.scene.mechanisms.get(skill_spec.fixture)
    if mechanism is None or mechanism.name == "button":
        raise RejectionError("no_handle", skill_spec.fixture)
    if controller.state_evaluator.get_fixture_state(controller.current_qpos, skill_spec.fixture) == "closed":
        raise RejectionError("already_closed", skill_spec.fixture)
    actuate_fixture(controller, skill_spec.fixture, to_open=False)


@execute_skill.register
def _press_button(skill_spec: Press, controller: RobotController) -> None:
    execute_press(controller, skill_spec.appliance, f"Press {describe_button(controller, skill_spec.appliance)}.")


def describe_button(controller: RobotController, appliance: str) -> str:
    """Return a phrase for the button of `appliance`, or raise `RejectionError` if it has none."""
    mechanism = controller.scene.mechanisms.get(appliance)
    if mechanism is None or mechanism.name != "button":
        raise RejectionError("no_button", appliance)
    return controller.names.describe_mechanism(appliance) or controller.describe_body(appliance)


def execute_press(controller: RobotController, appliance: str, instruction: str, aim_error: XYZ = ORIGIN) -> None:
    """Press once, `aim_error` from the button in the frame of `appliance`, and record that with `instruction`.

    The arm starts and ends stowed, so that every press is a visibly separate motion.
    """
    articulation_pose = navigate_to_fixture(controller, appliance, 0.0)
    furniture = articulation_pose.furniture
    depth = controller.get_motion_rng("depth", controller.frame).uniform(*_PRESS_DEPTH_RANGE)
    handle_path = articulation_pose.compute_handle_path(np.array([0.0, depth]))
    offset = np.array([0.0, 0.0, _PRESS_HEIGHT_OFFSET_M]) + rotate_about_z(aim_error, furniture.yaw)
    released_point, pressed_point = handle_path + offset
    tilt = articulation_pose.tilt
    outward = (released_point - pressed_point) / math.dist(released_point, pressed_point)
    # The leading edge of the pads makes the contact.
    tip_offset_m = FINGERTIP_OFFSET_M * (math.sin(tilt) + math.cos(tilt))
    standoff_point = released_point + outward * (tip_offset_m + _BUTTON_STANDOFF_M)
    standoff_pose = compute_arm_pose(controller.base_target, standoff_point, tilt=tilt)
    contact_point = pressed_point + outward * tip_offset_m
    with (
        controller.record_segment("manip", instruction, "press", furniture=appliance),
        controller.allow_contact(appliance),
    ):
        controller.set_gripper(0.0, 0.3)
        approach_pose(controller, standoff_pose)
        controller.move_arm_linearly(compute_arm_pose(controller.base_target, contact_point, tilt=tilt))
        if furniture.has_lamp:
            controller.hold_position(controller.get_motion_rng("hold", controller.frame).uniform(*_LAMP_HOLD_RANGE_S))
        else:
            controller.hold_position(_HOLD_S)
        controller.move_arm_linearly(standoff_pose)
        retract_arm(controller)
