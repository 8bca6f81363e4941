"""Conditions on a simulated episode that both labeling and `datagen validate` evaluate."""

from collections.abc import Collection, Container

import numpy as np

from datagen.constants import CAMERAS, FPS
from datagen.core.generator import SceneQuery
from datagen.dataset.labels import Subtask
from datagen.planning.errands import ERRANDS
from datagen.planning.symbolic_state import SymbolicState
from datagen.planning.trajectory import ExecutedSubtask
from datagen.utils.frame_table import FrameArray
from resume_gen.schema import ErrandEntry, TaskEntry, VisibleCounts
from resume_gen.tasks.carrying import get_objects_on

LABELING_CAMERA = CAMERAS[0]
_SEARCH_STRIDE_FRAMES = FPS  # Interval between the frames that `was_destination_visible` renders.


def find_misplaced_objects(
    task: TaskEntry, initial_state: SymbolicState, state: SymbolicState, carried: Container[str | None]
) -> list[str]:
    """Return the objects of `task` that are on the wrong support in `state`.

    An object in `carried` belongs on the destination, and any other on its support in `initial_state`.
    """
    misplaced = []
    for name in task.actors or ():
        expected_support = task.destination if name in carried else initial_state.objects[name].support
        location = state.objects[name]
        if location.relation != "on" or location.support != expected_support:
            misplaced.append(name)
    return misplaced


def is_errand_target_hidden(errand: ErrandEntry, final_qpos: np.ndarray, scene_query: SceneQuery) -> bool:
    """Return whether `errand` must end with its target in view, but the target is not visible at `final_qpos`."""
    if not ERRANDS[errand.type].requires_final_visibility:
        return False
    return not scene_query.get_visible_bodies(final_qpos, LABELING_CAMERA, [errand.target])


def count_visible_objects(task: TaskEntry, state: SymbolicState, visible_bodies: Collection[str]) -> VisibleCounts:
    """Count the objects of `task` in `visible_bodies` that are on its source and on its destination in `state`."""
    on_source = get_objects_on(task, task.src_surface, state)
    on_destination = get_objects_on(task, task.destination, state)
    return VisibleCounts(
        src=len(on_source.intersection(visible_bodies)), dst=len(on_destination.intersection(visible_bodies))
    )


def was_destination_visible(
    task: TaskEntry, first_unit: Subtask | ExecutedSubtask, trajectory_qpos: FrameArray, scene_query: SceneQuery
) -> bool:
    """Return whether any camera showed the destination of `task` before `first_unit` placed its object.

    The search runs backward from the start of the placement, because that frame nearly always shows the destination.
    """
    placement_frame = max(segment.start_frame for segment in first_unit.segments if segment.kind == "manip")
    return any(
        scene_query.get_visible_bodies(qpos, camera, [str(task.destination)])
        for qpos in trajectory_qpos[placement_frame::-_SEARCH_STRIDE_FRAMES]
        for camera in CAMERAS
    )
