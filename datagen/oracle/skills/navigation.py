"""Skills that drive to a target, look at an object or furniture, and turn a full circle in place."""

import math
from itertools import islice

import numpy as np

from datagen.errors import RejectionError
from datagen.oracle.controller import RobotController
from datagen.oracle.dispatch import execute_skill
from datagen.oracle.motion import compute_eased_progress
from datagen.oracle.view_planner import find_nearest_facing_pose, find_object_view_poses, iter_furniture_view_poses
from datagen.planning.skill_specs import GoTo, LookAround, LookAt, LookOver
from datagen.world.house import XY, BasePose

_LOOK_DURATION_S = 1.6
_MIN_APPROACH_DISTANCE_M = 0.5  # The video must show the robot approach the object, even if it is already in view.
_MAX_VIEW_POSES = 3


@execute_skill.register
def _navigate_to_target(skill_spec: GoTo, controller: RobotController) -> None:
    match skill_spec.target:
        case BasePose() as pose:
            controller.navigate(pose, "the standby position")
        case int(room):
            controller.navigate(
                find_room_goal(controller, room, skill_spec.heading), controller.names.describe_room(room)
            )
        case str(furniture) if furniture in controller.house.furniture_by_name:
            view_pose = next(iter_furniture_view_poses(controller, furniture), None)
            controller.navigate_to_body(furniture, view_pose or find_nearest_facing_pose(controller, furniture))
        case str(obj):
            support = controller.get_symbolic_state().objects[obj].support
            _, pose = find_object_view_poses(controller, obj).select_best()
            controller.navigate_to_body(support or obj, pose)


@execute_skill.register
def _look_at_object(skill_spec: LookAt, controller: RobotController) -> None:
    candidates = find_object_view_poses(controller, skill_spec.obj)
    support = controller.get_symbolic_state().objects[skill_spec.obj].support
    is_too_close = np.hypot(*(candidates.poses[:, :2] - controller.base_target[:2]).T) < _MIN_APPROACH_DISTANCE_M
    _, pose = candidates.select_best(is_too_close)
    controller.navigate_to_body(support or skill_spec.obj, pose)
    instruction = f"Look at the {controller.names.get_noun(skill_spec.obj)}."
    with controller.record_segment("nav", instruction, "look", skill_spec.obj, support):
        controller.hold_position(_LOOK_DURATION_S)


@execute_skill.register
def _look_over_furniture(skill_spec: LookOver, controller: RobotController) -> None:
    view_poses = iter_furniture_view_poses(controller, skill_spec.furniture, skill_spec.points)
    poses = list(islice(view_poses, _MAX_VIEW_POSES))
    if not poses:
        raise RejectionError("no_view", skill_spec.furniture)
    preposition = "into" if controller.is_fully_open(skill_spec.furniture) else "at"
    instruction = f"Look {preposition} {controller.describe_body(skill_spec.furniture)}."
    controller.navigate_to_body(skill_spec.furniture, poses[0])
    with controller.record_segment("nav", instruction, "look", furniture=skill_spec.furniture):
        controller.hold_position(_LOOK_DURATION_S)
        for pose in poses[1:]:
            route = controller.get_path_planner().plan_route(controller.base_target, pose, controller.speeds)
            controller.follow_route(route)
            controller.hold_position(_LOOK_DURATION_S)


@execute_skill.register
def _look_around_room(skill_spec: LookAround, controller: RobotController) -> None:
    room = controller.get_symbolic_state().room
    location = "place" if room is None else controller.names.describe_room(room)
    with controller.record_segment("nav", f"Look around in {location}.", "look_around"):
        controller.stow_arm()
        progress = compute_look_around_progress(controller)
        # Turn towards zero yaw, or the accumulated yaw would reveal the number of rooms visited.
        rotation = -math.copysign(math.tau, controller.base_target[2])
        controller.execute_targets(base=controller.base_target + np.outer(progress, (0.0, 0.0, rotation)))


def find_room_goal(controller: RobotController, room: int, heading: float | None) -> BasePose | XY:
    """Return the position in `room` at which the robot visits it, with the yaw `heading` if that is given."""
    center = controller.get_path_planner().occupancy_map.find_room_center(room)
    if center is None:
        raise RejectionError("no_path", f"into {controller.names.describe_room(room)}")
    return center if heading is None else BasePose(*center, heading)


def compute_look_around_progress(controller: RobotController) -> np.ndarray:
    """Return the fraction of the full turn that is complete at each frame of a look-around."""
    return compute_eased_progress(math.tau / controller.speeds.look_rad_per_s)
