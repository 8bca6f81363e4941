"""The place skill, and the search for a free placement pose."""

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
from datagen.planning.skill_specs import Pick, PickAndPlace, Place
from datagen.sim.robot import GRIPPER_OPEN_M
from datagen.world.catalog import get_layout, get_object_spec
from datagen.world.geometry import quaternion_to_yaw, stack_rows
from datagen.world.house import PlacementPose
from datagen.world.kinematics import FINGERTIP_OFFSET_M, compute_gripper_opening
from datagen.world.navigation.obstacles import compute_object_box
from datagen.world.placement import pose_sampling
from datagen.world.placement.packing import GRASP_ROW_WIDTH, make_grasp_row

_RELEASE_HEIGHT_M = 0.001
# A flat object can slip up between the pads, and the fingertips must not touch the surface before it does.
_MIN_PAD_HEIGHT_M = FINGERTIP_OFFSET_M + 0.003


@execute_skill.register
def _place_object(skill_spec: Place, controller: RobotController) -> None:
    obj = skill_spec.obj
    if controller.held_object != obj:
        raise RejectionError("not_in_hand", obj)
    if isinstance(skill_spec.destination, PlacementPose):
        placement = skill_spec.destination
    else:
        placement = find_free_placement(controller, obj, skill_spec.destination)
    goal = get_manipulation_target(controller, placement)
    point, heading = _compute_release_pose(controller, obj, goal)
    _, base_pose = select_grasp_base_pose(
        controller,
        find_grasp_base_poses(controller, goal, point, controller.base_target),
        goal,
        heading,
        skill_spec.base_pose,
    )
    controller.navigate_to_body(goal.support, base_pose)
    if controller.delegate_manipulation("place", obj, goal.support, goal.is_inside):
        return
    instruction = format_instruction(controller, "place", obj, goal.support, goal.is_inside)
    with controller.record_segment("manip", instruction, "place", obj, goal.support), controller.allow_contact(obj):
        if controller.update_grasp_state() != obj:
            raise RejectionError("object_fell", obj)
        lower_gripper(
            controller, compute_arm_pose(controller.base_target, *_compute_release_pose(controller, obj, goal)), goal
        )
        controller.set_gripper(
            compute_gripper_opening(get_object_spec(controller.house.objects_by_name[obj]).grasp.width) / 2, 0.8
        )
        controller.missed_grasp = None
        retract_gripper(controller, goal)
        controller.set_gripper(GRIPPER_OPEN_M, 0.2)


@execute_skill.register
def _pick_and_place_object(skill_spec: PickAndPlace, controller: RobotController) -> None:
    placement = find_free_placement(controller, skill_spec.obj, skill_spec.furniture)
    if controller.held_object != skill_spec.obj:
        execute_skill(Pick(skill_spec.obj, placement), controller)
    execute_skill(controller.apply_substitution(Place(skill_spec.obj, placement)), controller)


def find_free_placement(controller: RobotController, obj: str, furniture: str) -> PlacementPose:
    """Return a free pose for `obj` inside `furniture` if that is open, and otherwise on top of it.

    Where space allows, the pose is near the robot and leaves the neighboring objects graspable.
    """
    support = controller.house.furniture_by_name[furniture]
    objects = controller.house.objects_by_name
    occupancy_map = controller.get_path_planner().occupancy_map
    layout = get_layout(support)
    categories = [objects[obj].category]
    neighbors = [
        (objects[name].category, location.pos, quaternion_to_yaw(location.quat))
        for name, location in controller.get_symbolic_state().objects.items()
        if name != obj
    ]
    grasp_rows = stack_rows([make_grasp_row(*neighbor) for neighbor in neighbors], GRASP_ROW_WIDTH)
    object_boxes = stack_rows([compute_object_box(*neighbor) for neighbor in neighbors])
    if layout.compartment and controller.is_fully_open(furniture):
        packed = pose_sampling.sample_compartment_poses(occupancy_map, support, categories, grasp_rows)
    elif layout.surfaces:
        rng = controller.get_motion_rng("spot", obj)
        base_xy = float(controller.base_target[0]), float(controller.base_target[1])
        # Relax the constraints in turn: first the distance to the robot, then the neighbors' grasps.
        for reserved_grasps, near_xy in ((grasp_rows, base_xy), (grasp_rows, None), (grasp_rows[:0], None)):
            packed = pose_sampling.sample_surface_poses(
                occupancy_map, support, categories, occupancy_map.boxes, object_boxes, reserved_grasps, rng, near_xy
            )
            if packed:
                break
    else:
        raise RejectionError("not_open" if layout.compartment else "no_surface", furniture)
    if packed is None:
        raise RejectionError("no_room", furniture)
    return packed.poses[0]


def _compute_release_pose(controller: RobotController, obj: str, goal: ManipulationTarget) -> tuple[np.ndarray, float]:
    """Return the gripper position and heading that put `obj` on `goal`, given its actual pose in the gripper."""
    _, gripper_pose, object_pose = controller.get_grasp_poses(obj)
    yaw_change = goal.yaw - quaternion_to_yaw(object_pose[3:])
    offset = rotate_about_z(gripper_pose[:3] - object_pose[:3], yaw_change)
    offset[2] = max(offset[2], _MIN_PAD_HEIGHT_M) + _RELEASE_HEIGHT_M
    return goal.pos + offset, quaternion_to_yaw(gripper_pose[3:]) + yaw_change
