"""Summarizes the robot's motion over the stints of one task."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from datagen.constants import FPS

_BIT_INTERVAL_FRAMES = 2 * FPS
_FINGER_COLUMNS = slice(10, 12)  # In qpos.
_MIN_GRASP_WIDTH_M = 0.002
_MIN_GRASP_FRAMES = FPS  # Empty fingers close in less time.
_MIN_FULL_TURN_RAD = math.tau - 0.25


class StintMotion(NamedTuple):
    """Totals over the stints of a task. Only `grasp_count` and `full_turn_count` sense the outcome of a trip."""

    burst_count: int = 0
    """The runs of ones in a signal with one bit every two seconds: whether the robot's pose has changed."""
    moving_s: float = 0.0
    still_fraction: float = 0.0
    gripper_command_count: int = 0
    base_trip_count: int = 0
    grasp_count: int = 0
    """How often the fingers stayed apart while they were commanded to close."""
    full_turn_count: int = 0


def measure_stint_motion(stints: Iterable[tuple[np.ndarray, np.ndarray]]) -> StintMotion:
    """Return the totals over `stints`, each of which is a pair of actions (T, 11) and `qpos` (T, nq)."""
    frame_count = moving_frame_count = 0
    burst_count = gripper_command_count = base_trip_count = grasp_count = full_turn_count = 0
    for actions, qpos in stints:
        is_changing = np.diff(actions, axis=0) != 0
        frame_count += len(is_changing)
        moving_frame_count += int(is_changing.any(axis=1).sum())
        burst_count += len(_find_runs(np.diff(actions[::_BIT_INTERVAL_FRAMES], axis=0).any(axis=1)))
        gripper_command_count += len(_find_runs(is_changing[:, -1]))
        base_trip_count += len(_find_runs(is_changing[:, :3].any(axis=1)))
        is_blocked = (actions[:, -1] <= 0) & (qpos[:, _FINGER_COLUMNS].sum(axis=1) > _MIN_GRASP_WIDTH_M)
        grasp_count += sum(stop - start >= _MIN_GRASP_FRAMES for start, stop in _find_runs(is_blocked))
        turns = _find_runs(is_changing[:, 2] & ~is_changing[:, :2].any(axis=1))
        full_turn_count += sum(abs(actions[stop, 2] - actions[start, 2]) > _MIN_FULL_TURN_RAD for start, stop in turns)
    return StintMotion(
        burst_count=burst_count,
        moving_s=moving_frame_count / FPS,
        still_fraction=1 - moving_frame_count / max(1, frame_count),
        gripper_command_count=gripper_command_count,
        base_trip_count=base_trip_count,
        grasp_count=grasp_count,
        full_turn_count=int(full_turn_count),
    )


def _find_runs(mask: np.ndarray) -> list[list[int]]:
    """Return [start, stop] of each run of True in `mask`, with `stop` exclusive."""
    edges: list[list[int]] = np.flatnonzero(np.diff(np.r_[False, mask, False])).reshape(-1, 2).tolist()
    return edges
