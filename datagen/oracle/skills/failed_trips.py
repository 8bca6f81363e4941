"""Trips that complete no unit. Each takes as long as the successful trip that it imitates, and disturbs nothing."""

import math
from collections.abc import Callable

import numpy as np

from datagen.errors import RejectionError
from datagen.language.phrasing import add_indefinite_article
from datagen.oracle.controller import RobotController
from datagen.oracle.dispatch import execute_skill
from datagen.oracle.motion import resample_frames
from datagen.oracle.path_planner import PREFERRED_CLEARANCE_M
from datagen.oracle.skills.mechanisms import describe_button, execute_press
from datagen.oracle.skills.navigation import compute_look_around_progress, find_room_goal
from datagen.oracle.skills.pick import attempt_grasp
from datagen.planning.skill_specs import MissedCarry, MissedPress, MissedVisit, Pick, Place, Press
from datagen.world.house import XY, BasePose

# Beside the button, in the appliance's frame. The hand is then oblique to the front, and needs more clearance from it.
_BUTTON_MISS_M = (0.011, -0.055, 0.0)
_MAX_DETOUR_CANDIDATES = 60
_MAX_DETOUR_LOG_TIME_SCALE = 0.1  # The search ends at a detour whose speed needs at most this correction.
_MIN_DETOUR_LEG_M = 1.2  # On a shorter leg the robot would mostly rotate, which could resemble looking around.


@execute_skill.register
def _miss_carry(skill_spec: MissedCarry, controller: RobotController) -> None:
    obj = skill_spec.obj
    object_phrase = add_indefinite_article(controller.names.get_noun(obj))
    first_segment_index = len(controller.segments)
    controller.require_empty_gripper()

    def execute_carry(is_missed: bool = False) -> None:
        attempt_grasp(Pick(obj, skill_spec.destination), controller, is_missed)
        execute_skill(Place(obj, skill_spec.destination), controller)

    with controller.impose_frame_counts(_measure_frame_counts(controller, execute_carry)):
        execute_carry(is_missed=True)
    for index, segment in enumerate(controller.segments[first_segment_index:], first_segment_index):
        if segment.skill == "pick":
            source = controller.describe_body(str(segment.furniture))
            segment = segment._replace(instruction=f"Miss {object_phrase} on {source}: the gripper stays empty.")
        elif segment.skill == "place":
            destination = controller.describe_body(str(segment.furniture))
            instruction = f"Open the empty gripper over {destination}: nothing is delivered."
            segment = segment._replace(instruction=instruction, obj=None)
        else:
            segment = segment._replace(obj=None)
        controller.segments[index] = segment


@execute_skill.register
def _miss_press(skill_spec: MissedPress, controller: RobotController) -> None:
    instruction = f"Miss {describe_button(controller, skill_spec.appliance)}: it is not pressed."
    frame_counts = _measure_frame_counts(controller, lambda: execute_skill(Press(skill_spec.appliance), controller))
    with controller.impose_frame_counts(frame_counts):
        execute_press(controller, skill_spec.appliance, instruction, _BUTTON_MISS_M)


@execute_skill.register
def _miss_visit(skill_spec: MissedVisit, controller: RobotController) -> None:
    """Drive to the pose of a visit, by a detour that adds exactly the frames that looking around would take."""
    goal = find_room_goal(controller, skill_spec.room, skill_spec.heading)
    instruction = f"Drive on through the house to {controller.names.describe_room(skill_spec.room)}"
    with controller.record_segment("nav", f"{instruction} without looking around: no room is visited.", "detour"):
        controller.stow_arm()
        direct_route = controller.get_path_planner().plan_route(controller.base_target, goal, controller.speeds)
        frame_count = len(direct_route) + len(compute_look_around_progress(controller))
        controller.follow_route(resample_frames(_plan_detour(controller, goal, frame_count), frame_count))


def _measure_frame_counts(controller: RobotController, execute_trip: Callable[[], None]) -> list[int]:
    """Return the frame count of each motion primitive of `execute_trip`, which is simulated and then rolled back."""
    snapshot = controller.create_snapshot()
    first_chunk_index = len(controller.action_chunks)
    try:
        execute_trip()
        return [len(actions) for actions in controller.action_chunks[first_chunk_index:]]
    finally:
        controller.restore_snapshot(snapshot)


def _plan_detour(controller: RobotController, goal: BasePose | XY, frame_count: int) -> np.ndarray:
    """Return a route (T, 3) to `goal` by way of a random point, with T close to `frame_count`."""
    planner = controller.get_path_planner()
    occupancy_map = planner.occupancy_map
    is_clear = occupancy_map.grid.reachable & (occupancy_map.clearance > PREFERRED_CLEARANCE_M / 2)
    points = occupancy_map.room_grid.get_cell_centers(is_clear)
    for endpoint in (controller.base_target, goal):
        points = points[np.hypot(*(points - endpoint[:2]).T) > _MIN_DETOUR_LEG_M]
    best_route = None
    best_error = math.inf
    for x, y in controller.get_motion_rng("detour", controller.frame).permutation(points)[:_MAX_DETOUR_CANDIDATES]:
        first_leg = planner.plan_route(controller.base_target, (x, y), controller.speeds)
        route = np.vstack([first_leg, planner.plan_route(first_leg[-1], goal, controller.speeds)])
        error = abs(math.log(len(route) / frame_count))
        if error < best_error:
            best_route = route
            best_error = error
        if best_error < _MAX_DETOUR_LOG_TIME_SCALE:
            break
    if best_route is None:
        raise RejectionError("no_path", f"for a detour to {np.round(goal[:2], 2)}")
    return best_route
