"""The pick skill: a top-down grasp that holds the object by friction alone."""

import math

import numpy as np

from datagen.errors import RejectionError
from datagen.oracle.base_poses import compute_arm_pose
from datagen.oracle.controller import RobotController
from datagen.oracle.dispatch import execute_skill
from datagen.oracle.grasping import (
    ManipulationTarget,
    find_grasp_base_poses,
    get_manipulation_target,
    lower_gripper,
    retract_gripper,
    rotate_about_z,
    select_grasp_base_pose,
)
from datagen.oracle.instructions import format_instruction
from datagen.planning.skill_specs import Pick
from datagen.sim.robot import GRIPPER_CLOSED_M
from datagen.world.catalog import get_object_spec
from datagen.world.geometry import quaternion_to_yaw
from datagen.world.kinematics import compute_gripper_opening

_MAX_ATTEMPTS = 3
# Both grasp orientations often cost the same, and rounding must not make twins choose differently.
_FLIP_TIEBREAK_COST = 1e-3
# A held object slips about this far towards the palm while the arm swings.
_SLIP_OFFSET_M = np.array([0.0, 0.0, 0.003])
_MISS_CLEARANCE_M = 0.04  # In a missed grasp, the pads close this far above the top of the object.


@execute_skill.register
def _pick_object(skill_spec: Pick, controller: RobotController) -> None:
    """Pick up the object, and retry if it slips out but stays on its support."""
    controller.require_empty_gripper()
    for _ in range(_MAX_ATTEMPTS):
        attempt_grasp(skill_spec, controller)
        if controller.held_object == controller.apply_substitution(skill_spec).obj:
            return
    raise RejectionError("grasp_failed", skill_spec.obj)


def attempt_grasp(skill_spec: Pick, controller: RobotController, is_missed: bool = False) -> None:
    """Drive to the object and grasp it once. With `is_missed`, close above it and set `controller.missed_grasp`."""
    obj = skill_spec.obj
    location = controller.get_symbolic_state().objects[obj]
    if location.support is None:
        raise RejectionError("out_of_reach", f"{obj} is {location.relation}")
    source = ManipulationTarget.from_pose(
        controller,
        location.support,
        location.relation == "in",
        np.array(location.pos),
        quaternion_to_yaw(location.quat),
    )
    destination = get_manipulation_target(controller, skill_spec.destination) if skill_spec.destination else source
    object_spec = get_object_spec(controller.house.objects_by_name[obj])
    grasp = object_spec.grasp
    height_error_m = object_spec.size[2] - grasp.pos[2] + _MISS_CLEARANCE_M if is_missed else 0.0
    point = source.pos + rotate_about_z(grasp.pos, source.yaw) + _SLIP_OFFSET_M
    pick_candidates = find_grasp_base_poses(controller, source, point, controller.base_target)
    place_candidates = find_grasp_base_poses(
        controller, destination, destination.pos + rotate_about_z(grasp.pos, destination.yaw), point
    )
    # The gripper is symmetric, so there are two grasp orientations. The wrist must also be able to place with it.
    options = []
    for flip in (0.0, math.pi):
        pick_cost, base_pose = select_grasp_base_pose(
            controller, pick_candidates, source, source.yaw + flip, skill_spec.base_pose
        )
        place_cost, _ = select_grasp_base_pose(controller, place_candidates, destination, destination.yaw + flip)
        options.append((pick_cost + place_cost + _FLIP_TIEBREAK_COST * flip, base_pose, flip))
    _, base_pose, flip = min(options, key=lambda option: option[0])
    controller.navigate_to_body(source.support, base_pose)
    if controller.delegate_manipulation("pick", obj, source.support, source.is_inside):
        return
    instruction = format_instruction(controller, "pick", obj, source.support, source.is_inside)
    with controller.record_segment("manip", instruction, "pick", obj, source.support), controller.allow_contact(obj):
        controller.set_gripper(compute_gripper_opening(grasp.width) / 2, 0.2)
        lower_gripper(
            controller, compute_arm_pose(controller.base_target, point, source.yaw + flip), source, height_error_m
        )
        controller.set_gripper(GRIPPER_CLOSED_M, 0.8)
        if is_missed:
            controller.missed_grasp = controller.get_grasp_poses(obj)
            controller.missed_grasp.gripper_pose[2] -= height_error_m
        retract_gripper(controller, source, height_error_m)
