"""Checks of the saved states, the oracle's action files and the structure of `traj.h5`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from datagen.constants import ACTION_DIM, CAMERAS, FPS
from datagen.core.check import check, check_equal
from datagen.dataset import layout
from datagen.dataset.parsing import HDF5_ERRORS, wrap_read_errors
from datagen.dataset.schema import Row
from datagen.validation.episode import EpisodeUnderCheck

POSE_SIZE = 7
_BASE_QPOS = slice(0, 3)
_ROBOT_QPOS_SIZE = ACTION_DIM + 1  # One action drives both fingers.


def check_array(label: str, array: Any, shape: tuple[int, ...]) -> Iterator[str]:
    """Yield a message about `label` unless `array` is float64 of `shape`.

    `array` is an ndarray, whose values must also be finite, a `_TableHeader`, or None for a missing table.
    """
    if (getattr(array, "dtype", None), getattr(array, "shape", None)) != (np.float64, shape):
        actual = f"{array.dtype} of shape {array.shape}" if hasattr(array, "dtype") else "missing"
        yield f"{label} is {actual}, but should be float64 of shape {shape}"
    elif isinstance(array, np.ndarray) and not np.isfinite(array).all():
        yield f"{label} holds numbers that are not finite"


@check("proof_files", "row", is_blocking=True)
def check_oracle_files(row: Row, episode: EpisodeUnderCheck[Row, Any]) -> Iterator[str]:
    """`oracle/<cut>.npz` holds `action` and `final_qpos`, as float64 and without pickles."""
    oracle_actions = episode.load_oracle_actions(row.state_id)
    path = layout.get_oracle_actions_path(row.state_id)
    yield from check_array(f"{path}: action", oracle_actions.action, (*oracle_actions.action.shape[:1], ACTION_DIM))
    yield from check_array(
        f"{path}: final_qpos", oracle_actions.final_qpos, episode.load_state(layout.FIRST_STATE_ID).qpos.shape
    )


@check("trajectory", "episode", is_blocking=True)
def check_trajectory(episode: EpisodeUnderCheck[Any, Any]) -> Iterator[str]:
    """`traj.h5` has `n_frames` of `qpos`, `qvel`, actions and named poses, compressed, and each camera's intrinsics."""
    frame_count = episode.subtasks.n_frames
    first_state = episode.load_state(layout.FIRST_STATE_ID)
    shapes = {
        "qpos": (frame_count, len(first_state.qpos)),
        "qvel": (frame_count, len(first_state.qvel)),
        "action": (frame_count - 1, ACTION_DIM),
    }
    poses = ["base_pose", "gripper_pose", *(f"cameras/{camera}/pose" for camera in CAMERAS)]
    shapes |= dict.fromkeys(poses, (frame_count, POSE_SIZE))
    intrinsics = [f"cameras/{camera}/intrinsics" for camera in CAMERAS]
    with episode.reader.open_trajectory() as file, wrap_read_errors(Path(file.filename), error_types=HDF5_ERRORS):
        tables = {name: file.get(name) for name in (*shapes, *intrinsics)}
        headers = {name: _read_header(table) for name, table in tables.items() if hasattr(table, "dtype")}
        bodies = set(file.get("bodies", ()))
    for name, shape in shapes.items():
        yield from check_array(f"traj.h5: {name}", headers.get(name), shape)
        if name in headers and not headers[name].compression:
            yield f"traj.h5: {name} is not compressed"
    for name in intrinsics:
        yield from check_array(f"traj.h5: {name}", headers.get(name), (3, 3))
    yield from (f"traj.h5: bodies/{name} is missing" for name in episode.house.objects_by_name if name not in bodies)


class _TableHeader(NamedTuple):
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    compression: str | None


def _read_header(table: Any) -> _TableHeader:
    return _TableHeader(table.dtype, table.shape, table.compression)


@check("state_frames", "episode")
def check_state_frames(episode: EpisodeUnderCheck[Any, Any]) -> Iterator[str]:
    """Every saved state has the time of its frame, and the base pose that `traj.h5` has in that frame."""
    frames = sorted(set(episode.recorded_state_frames.values()))
    with (
        episode.reader.open_trajectory() as file,
        wrap_read_errors(episode.reader.directory / layout.TRAJECTORY_FILE, error_types=HDF5_ERRORS),
    ):
        poses = file["qpos"][frames, _BASE_QPOS]
    base_poses_by_frame = dict(zip(frames, poses.tolist(), strict=True))
    for state_id, frame in episode.state_frames.items():
        state = episode.load_state(state_id)
        path = layout.get_state_path(state_id)
        yield from check_equal(f"{path}: time, in frames,", round(state.time * FPS, 2), frame)
        if state_id in episode.recorded_state_frames:
            yield from check_equal(
                f"{path}: the base's pose", state.qpos[_BASE_QPOS].tolist(), base_poses_by_frame[frame]
            )


@check("built_states", "episode", since_revision=2)
def check_built_states(episode: EpisodeUnderCheck[Any, Any]) -> Iterator[str]:
    """A state built for a query is at rest, and differs from its origin only by its entry in `states/index.json`."""
    for state_id, override in episode.state_overrides.items():
        path = layout.get_state_path(state_id)
        state = episode.load_state(state_id)
        origin_state = episode.load_state(override.origin)
        objects = episode.get_symbolic_state(state_id).objects
        origin_objects = episode.get_symbolic_state(override.origin).objects
        cut_frame = episode.recorded_state_frames.get(override.cut_id or layout.FINAL_STATE_ID)
        yield from check_equal(f"the frame of {state_id}", episode.state_frames[state_id], cut_frame)
        yield from check_equal(f"{path}: the base's pose", tuple(state.qpos[_BASE_QPOS].tolist()), tuple(override.base))
        if state.qvel.any():
            yield f"{path}: qvel is not zero"
        fixture_qpos = slice(_ROBOT_QPOS_SIZE, len(state.qpos) - POSE_SIZE * len(objects))
        if not np.array_equal(state.qpos[fixture_qpos], origin_state.qpos[fixture_qpos]):
            yield f"{path}: a fixture is not as in {override.origin}"
        for name, pose in override.place:
            if name not in objects or (objects[name].support, objects[name].pos) != (pose.support, pose.pos):
                yield f"{path}: {name} is not at the pose that {layout.STATE_INDEX_FILE} gives"
        for name in override.park:
            if name not in objects or objects[name].relation != "parked":
                yield f"{path}: {name} is not parked"
        for name in sorted(objects.keys() - {*dict(override.place), *override.park}):
            if (objects[name].pos, objects[name].quat) != (origin_objects[name].pos, origin_objects[name].quat):
                yield f"{path}: {name} is not as in {override.origin}"
