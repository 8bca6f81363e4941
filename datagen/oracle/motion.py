"""Smooth motion profiles, as arrays with one row per frame."""

import math
from dataclasses import dataclass

import numpy as np

from datagen.constants import FPS
from datagen.errors import RejectionError
from datagen.world.kinematics import solve_ik_path

_EASING_S = 0.7
_BEZIER_T = np.linspace(0.0, 1.0, 49)
_BEZIER_BASIS = np.column_stack([(1 - _BEZIER_T) ** 2, 2 * _BEZIER_T * (1 - _BEZIER_T), _BEZIER_T**2])


@dataclass(frozen=True)
class MotionSpeeds:
    """Cruising speeds. With `MotionSpeeds.from_pace(2.0)`, every motion takes twice as long."""

    base_m_per_s: float = 0.38
    base_rad_per_s: float = 0.70
    look_rad_per_s: float = 0.40
    hand_m_per_s: float = 0.28
    wrist_rad_per_s: float = 1.0
    contact_m_per_s: float = 0.13  # gripper speed in or near contact

    @classmethod
    def from_pace(cls, pace: float) -> MotionSpeeds:
        return cls(*(speed / pace for speed in vars(cls()).values()))


def compute_eased_progress(cruise_s: float) -> np.ndarray:
    """Return the eased progress (T,), ending at 1, of a motion that would take `cruise_s` at full speed."""
    easing_s = min(_EASING_S, math.sqrt(cruise_s * _EASING_S) + 0.1)
    duration_s = max(cruise_s, easing_s) + easing_s
    frame_count = math.ceil(duration_s * FPS)
    times = (np.arange(frame_count) + 0.5) * (duration_s / frame_count)
    progress = np.cumsum(1 - np.cos(np.pi * np.minimum(1.0, np.minimum(times, duration_s - times) / easing_s)))
    return progress / progress[-1]


def interpolate_polyline(points: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Return eased frames (T, D) along `points` (K, D), whose K - 1 segments take `seconds` at full speed."""
    waypoint_times = np.concatenate([[0.0], np.cumsum(seconds + 1e-9)])
    times = compute_eased_progress(waypoint_times[-1]) * waypoint_times[-1]
    return np.column_stack([np.interp(times, waypoint_times, column) for column in points.T])


def resample_frames(frames: np.ndarray, frame_count: int) -> np.ndarray:
    """Return `frames` (T, D) with the time axis scaled to `frame_count` frames."""
    times = np.linspace(0, len(frames) - 1, frame_count)
    return np.column_stack([np.interp(times, np.arange(len(frames)), column) for column in frames.T])


def sample_bezier_curve(start: np.ndarray, control_point: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Return points (K, D) on the quadratic Bezier curve from `start` to `end` with `control_point`."""
    return _BEZIER_BASIS @ np.array([start, control_point, end])


def solve_arm_joints(poses: np.ndarray) -> np.ndarray:
    """Return the joint angles (T, 7) for the arm `poses` (T, 5), or raise `RejectionError` if one is unreachable."""
    joints = np.empty((len(poses), 7))
    if not solve_ik_path(poses, joints):
        raise RejectionError("out_of_reach", f"arm poses from {poses[0].round(2)} to {poses[-1].round(2)}")
    return joints
