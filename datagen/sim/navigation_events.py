"""Detects events in the base trajectory: room entries, full turns and object inspections."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from datagen.constants import FPS
from datagen.planning.symbolic_state import Event
from datagen.utils.frame_table import FrameArray
from datagen.utils.jit import cached_njit
from datagen.world.navigation.base_pose_search import VIEW_DISTANCE_RANGE_M
from datagen.world.navigation.occupancy import RoomGrid

_FULL_CIRCLE_RAD = math.tau - 0.25
_MAX_TURN_DRIFT_M = 0.25  # A turn is in place if the base stays within this distance.
_INSPECTION_FRAMES = FPS
_MAX_INSPECTION_BEARING_RAD = 0.2
_STATIONARY_TOLERANCE = 4e-4  # maximum change of any joint per frame while the robot is stationary
_STOWED_TOLERANCE_RAD = 0.1
_ROBOT_JOINT_COUNT = 10  # joints of the base and the arm


def detect_room_entries(qpos: FrameArray, rooms: RoomGrid) -> Iterator[Event]:
    room_ids = rooms.get_room_ids(qpos[:, :2])
    indoor_frames = np.flatnonzero(room_ids >= 0)
    for frame in indoor_frames[1:][np.diff(room_ids[indoor_frames]) != 0].tolist():
        yield Event(frame, "entered", int(room_ids[frame]))


def detect_full_turns(qpos: FrameArray, rooms: RoomGrid) -> Iterator[Event]:
    for frame in _find_full_turn_frames(np.ascontiguousarray(qpos[:, :3])):
        yield Event(frame, "looked_around", int(rooms.get_room_ids(qpos[frame, :2])))


def detect_inspections(qpos: FrameArray, names: Sequence[str], columns: np.ndarray) -> Iterator[Event]:
    """Yield an event for every object in `names` that the robot stops to face, other than from its start pose.

    `columns` holds the `qpos` indices of each object's x and y.
    """
    for frame in _find_stationary_frames(np.ascontiguousarray(qpos[:, :_ROBOT_JOINT_COUNT])):
        if abs(qpos[frame, 3:_ROBOT_JOINT_COUNT] - qpos[0, 3:_ROBOT_JOINT_COUNT]).max() > _STOWED_TOLERANCE_RAD:
            continue
        for name, (dx, dy) in zip(names, (qpos[frame, columns] - qpos[frame, :2]).tolist(), strict=True):
            is_facing = math.cos(math.atan2(dy, dx) - qpos[frame, 2]) > math.cos(_MAX_INSPECTION_BEARING_RAD)
            if is_facing and math.hypot(dx, dy) < VIEW_DISTANCE_RANGE_M[1] + 0.1:
                yield Event(frame, "inspected", name)


@cached_njit()
def _find_stationary_frames(qpos: np.ndarray) -> list[int]:
    """Return the frames at which the robot has been stationary for `_INSPECTION_FRAMES`, after leaving its start."""
    frames = [0][:0]  # an empty list whose item type Numba can infer
    last_motion_frame = 0
    departure_frame = len(qpos)
    for t in range(1, len(qpos)):
        for joint in range(_ROBOT_JOINT_COUNT):
            if abs(qpos[t, joint] - qpos[t - 1, joint]) >= _STATIONARY_TOLERANCE:
                last_motion_frame = t
            if joint < 3 and abs(qpos[t, joint] - qpos[0, joint]) >= 0.3:
                departure_frame = min(departure_frame, t)
        if t - last_motion_frame == _INSPECTION_FRAMES and departure_frame < last_motion_frame:
            frames.append(t)
    return frames


@cached_njit()
def _find_full_turn_frames(base: np.ndarray) -> list[int]:
    """Return the frames at which a full turn in place is completed."""
    frames = [0][:0]  # an empty list whose item type Numba can infer
    last_turn_frame = 0
    for t in range(len(base)):
        if t % 5 and t != len(base) - 1:
            continue
        for earlier_frame in range(t, last_turn_frame - 1, -5):
            if math.hypot(base[t, 0] - base[earlier_frame, 0], base[t, 1] - base[earlier_frame, 1]) > _MAX_TURN_DRIFT_M:
                break
            if abs(base[t, 2] - base[earlier_frame, 2]) >= _FULL_CIRCLE_RAD:
                frames.append(t)
                last_turn_frame = t
                break
    return frames
