"""Features that only a simulated episode has: exact poses, the robot's joints, recent motion and timing."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import h5py
import numpy as np

from datagen.constants import ACTION_DIM, FPS
from resume_gen.audit.stint_motion import StintMotion, measure_stint_motion
from resume_gen.schema import ResumeRow, TaskEntry

_MOTION_WINDOWS_S = (2, 6, 12, 20, 30, 40, 50, 60)  # Each window ends at the cut.
# Poses are quantized to these steps, which are far finer than a camera resolves.
_TILT_STEP_DEG = 0.05
_HEIGHT_STEP_MM = 0.1


class TrajectoryFeatures(NamedTuple):
    """The features of one task at one cut."""

    object_poses: tuple[np.ndarray, np.ndarray]
    """For the source and the destination, shape (objects, 2): tilt in degrees, and mm above the lowest object."""
    joint_positions: np.ndarray
    """The robot's joints. The base yaw is unwrapped, so it includes whole revolutions."""
    joint_velocities: np.ndarray
    recent_motion: np.ndarray
    """The total action change of the base and of the arm, in each interval of the last minute."""
    idle_s: float
    """The time since the robot last moved."""
    stint_end_idle_s: float
    """`idle_s` at the end of the task's last stint."""
    gap_s: float
    """The time since the end of that stint."""
    heading_cosine: float
    """At the end of that stint: 1 if the robot faced away from the stint's start, -1 if toward it."""
    context_s: float
    errand_s: float
    """The time since the last command if that started an errand, and 0 otherwise."""
    button_offset_m: float
    """The unrounded distance of the task's button from its initial position; 0 if the task has no button."""
    stint_motion: StintMotion = StintMotion()


def extract_trajectory_features(
    get_table: Callable[[str], h5py.Dataset],
    row: ResumeRow,
    task: TaskEntry,
    object_groups: tuple[list[str], list[str]],
    stints: Sequence[range],
    pace: float,
) -> TrajectoryFeatures:
    """Return the features of `task` at the cut of `row`.

    `get_table` opens a table of `traj.h5`. `object_groups` names the objects at the source and at the destination.
    `stints` holds the frames of each stint of the task, up to the next command or the cut.
    """
    cut = row.context_frames[1]
    stint = stints[-1]
    stint_slices = [slice(frames.start, frames.stop) for frames in stints]
    last_command = row.commands[-1]
    start_x, start_y = get_table("qpos")[stint.start, :2]
    x, y, yaw = get_table("qpos")[stint.stop, :3]

    action_deltas = abs(np.diff(get_table("action")[:cut], axis=0))
    moving_frames = np.flatnonzero(action_deltas.any(axis=1)) + 2  # Delta i changes action i + 1, hence frame i + 2.
    motion = np.column_stack([action_deltas[:, :3].sum(axis=1), action_deltas[:, 3:].sum(axis=1)])  # Base, arm.
    window_totals = [motion[1 - round(window_s * pace * FPS) :].sum(axis=0) for window_s in _MOTION_WINDOWS_S]

    source_poses, destination_poses = (
        _compute_tilts_and_heights(np.array([get_table(f"bodies/{name}")[cut] for name in group]))
        for group in object_groups
    )
    button_positions = (
        get_table(f"bodies/{task.appliance}_button")[[0, cut], :3] if task.appliance else np.zeros((2, 3))
    )
    return TrajectoryFeatures(
        object_poses=(source_poses, destination_poses),
        joint_positions=get_table("qpos")[cut, :ACTION_DIM],
        joint_velocities=get_table("qvel")[cut, :ACTION_DIM],
        recent_motion=np.diff(window_totals, axis=0, prepend=0).ravel(),
        idle_s=(cut - moving_frames.max(initial=0)) / FPS,
        stint_end_idle_s=(stint.stop - moving_frames[moving_frames <= stint.stop].max(initial=0)) / FPS,
        gap_s=(cut - stint.stop) / FPS,
        heading_cosine=math.cos(yaw - math.atan2(y - start_y, x - start_x)),
        context_s=cut / FPS,
        errand_s=(cut - last_command.frame) / FPS if last_command.kind == "stop_errand" else 0.0,
        button_offset_m=math.dist(*button_positions),
        stint_motion=measure_stint_motion(
            (get_table("action")[frames], get_table("qpos")[frames]) for frames in stint_slices
        ),
    )


def _compute_tilts_and_heights(poses: np.ndarray) -> np.ndarray:
    """Return the quantized tilt and relative height of `poses`, whose rows are (x, y, z, qw, qx, qy, qz)."""
    if not len(poses):
        return np.empty((0, 2))
    tilts = np.degrees(2 * np.arcsin(np.minimum(1.0, np.hypot(poses[:, 4], poses[:, 5]))))
    heights = 1000 * (poses[:, 2] - poses[:, 2].min())
    return np.column_stack(
        [np.round(tilts / _TILT_STEP_DEG) * _TILT_STEP_DEG, np.round(heights / _HEIGHT_STEP_MM) * _HEIGHT_STEP_MM]
    )
