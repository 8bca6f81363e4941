"""The checks of `--replay`: they read the whole trajectory, and simulate it and the oracle's actions again.

Replay is bit-exact on a processor that rounds like the one that generated the data. Different rounding is detected by
a first deviation in the least significant bits, which is smaller than a changed action causes. Contacts amplify that
deviation to millimeters, so the episode is then compared by outcome and within tolerances, and its actions are
verified against the digests stored at generation.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import mujoco
import numpy as np

from datagen.constants import CAMERAS
from datagen.core.check import ValidationLevel, check
from datagen.dataset import layout
from datagen.dataset.migrations import has_action_digests
from datagen.dataset.parsing import open_table, wrap_read_errors
from datagen.dataset.reader import compute_action_digest
from datagen.dataset.schema import Row
from datagen.sim import robot
from datagen.sim.scene import Scene
from datagen.sim.simulation import Simulation
from datagen.utils.cache import cached_method
from datagen.utils.frame_table import BATCH_FRAMES, iter_batches
from datagen.validation.episode import EpisodeUnderCheck
from datagen.validation.mujoco_backend import load_episode_scene

_POSE_STRIDE_FRAMES = 50
_POSE_TOLERANCE = 1e-6


@check("trajectory_values", "episode", ValidationLevel.RECORDED, is_blocking=True)
def check_trajectory_values(episode: EpisodeUnderCheck[Any, Any]) -> Iterator[str]:
    """The trajectory's `qpos` is finite, and equals every saved state at that state's frame."""
    if not all(np.isfinite(batch).all() for batch in iter_batches(episode.qpos)):
        yield "traj.h5: qpos holds numbers that are not finite"
    for state_id, frame in episode.recorded_state_frames.items():
        if not np.array_equal(episode.load_state(state_id).qpos, episode.qpos[frame]):
            yield f"{layout.get_state_path(state_id)} is not frame {frame} of traj.h5"


@check("named_poses", "episode", ValidationLevel.RECORDED)
def check_named_poses(episode: EpisodeUnderCheck[Any, Any]) -> Iterator[str]:
    """The poses in `traj.h5` follow from its `qpos`, sampled every two seconds, and its intrinsics from the scene."""
    model = load_episode_scene(episode).model
    data = mujoco.MjData(model)
    frames = slice(None, None, _POSE_STRIDE_FRAMES)
    movable_body_ids = np.flatnonzero(model.body_jntnum * (model.body_rootid != model.body(robot.BASE_BODY).id))
    elements = {f"bodies/{data.body(body_id).name}": data.body(body_id) for body_id in movable_body_ids.tolist()}
    elements |= {"base_pose": data.body(robot.BASE_BODY), "gripper_pose": data.site(robot.GRIPPER_SITE)}
    elements |= {f"cameras/{camera}/pose": data.camera(camera) for camera in CAMERAS}
    expected = np.empty((len(episode.qpos[frames]), len(elements), 7))
    for qpos, poses in zip(episode.qpos[frames], expected, strict=True):
        data.qpos[:] = qpos
        mujoco.mj_kinematics(model, data)
        mujoco.mj_camlight(model, data)
        for element, pose in zip(elements.values(), poses, strict=True):
            pose[:3] = element.xpos
            mujoco.mju_mat2Quat(pose[3:], element.xmat)
    with episode.reader.open_trajectory() as file, wrap_read_errors(episode.reader.directory / layout.TRAJECTORY_FILE):
        for name, poses in zip(elements, expected.swapaxes(0, 1), strict=True):
            stored = open_table(file, name, len(episode.qpos))[frames]
            sign = np.sign((stored[:, 3:] * poses[:, 3:]).sum(axis=1, keepdims=True))  # q and -q are the same rotation.
            if not np.allclose(stored, np.hstack([poses[:, :3], sign * poses[:, 3:]]), rtol=0, atol=_POSE_TOLERANCE):
                yield f"traj.h5: {name} does not follow from qpos"
        for camera in CAMERAS:
            video_info = episode.video_info.get(camera)
            size = (video_info.width, video_info.height) if video_info else ()
            if not np.allclose(
                file[f"cameras/{camera}/intrinsics"], load_episode_scene(episode).compute_intrinsics(camera, *size)
            ):
                yield f"traj.h5: the intrinsics of {camera} are not those of scene.xml"


@check("moments_seen", "episode", ValidationLevel.RECORDED, since_revision=2)
def check_manipulations_visible(episode: EpisodeUnderCheck[Any, Any]) -> Iterator[str]:
    """`exo_camera_1` shows every grasp, release, press, opening and closing."""
    segments = episode.subtasks.segments
    yield from (
        f"{segment.instruction!r} names no skill"
        for segment in segments
        if segment.kind == "manip" and segment.skill is None
    )
    yield from episode.scene_query.find_hidden_manipulations(episode.qpos, segments)


_MAX_ROUNDING_ERROR = 1e-13
_JOINT_TOLERANCE = 0.005  # For the base and arm joints, in meters or radians.
_OBJECT_TOLERANCE_M = 0.02
_INEXACT_REPLAY_NOTE = (
    "Replay is close here, and not exact: this processor rounds differently from the one that made the data. Outcomes "
    f"had to be the same, with the robot's joints within {_JOINT_TOLERANCE} and objects within {_OBJECT_TOLERANCE_M} m."
)


class _ReplayResult(NamedTuple):
    has_different_rounding: bool
    problems: list[str]


@check("recording_replays", "episode", ValidationLevel.REPLAYED)
def check_recording_replays(episode: EpisodeUnderCheck[Any, Any]) -> Iterator[str]:
    """From each saved state, the actions reproduce `qpos`, `qvel` and the next state exactly, without collision."""
    yield from _replay_trajectory(episode).problems


@check("proof_replays", "row", ValidationLevel.REPLAYED)
def check_oracle_replays(row: Row, episode: EpisodeUnderCheck[Row, Any]) -> Iterator[str]:
    """From the row's start state, the oracle's actions reproduce `final_qpos` exactly."""
    final_qpos = episode.replay_oracle_actions(row.state_id)[-1]
    stored = episode.load_oracle_actions(row.state_id)
    path = layout.get_oracle_actions_path(row.state_id)
    yield from _check_action_digest(episode, row.state_id, stored.action, path)
    if np.array_equal(final_qpos, stored.final_qpos):
        return
    if _replay_trajectory(episode).has_different_rounding:
        joint_error = _compute_joint_error(final_qpos, stored.final_qpos)
        for problem in _check_within_tolerance(episode, joint_error, final_qpos, stored.final_qpos):
            yield f"{path}: {problem}"
    else:
        yield f"{path} does not end in its final_qpos"


@cached_method
def _replay_trajectory(episode: EpisodeUnderCheck[Any, Any]) -> _ReplayResult:
    """Simulate the trajectory of `episode` from every saved state to the next, and compare it with `traj.h5`."""
    scene = load_episode_scene(episode)
    qvel = episode.reader.load_frame_table("qvel")
    actions = episode.reader.load_trajectory_array("action")
    problems = list(_check_action_digest(episode, layout.TRAJECTORY_FILE, actions, layout.TRAJECTORY_FILE))
    exactness_problems: list[str] = []  # Reported if this processor rounds like the original one.
    tolerance_problems: list[str] = []  # Reported otherwise.
    has_different_rounding = False
    saved_states = sorted(episode.recorded_state_frames.items(), key=lambda item: item[1])
    for (start_id, start_frame), (end_id, end_frame) in pairwise(saved_states):
        simulation = Simulation(scene, episode.load_state(start_id))
        mismatch_frame = None
        joint_errors = [0.0]
        collisions: set[str] = set()
        for batch_start in range(start_frame, end_frame, BATCH_FRAMES):
            batch_end = min(batch_start + BATCH_FRAMES, end_frame)
            replayed = simulation.step(actions[batch_start:batch_end])
            stored_qpos = episode.qpos[batch_start + 1 : batch_end + 1, :]
            stored_qvel = qvel[batch_start + 1 : batch_end + 1, :]
            mismatch_mask = (replayed.qpos != stored_qpos).any(axis=1) | (replayed.qvel != stored_qvel).any(axis=1)
            if mismatch_frame is None and mismatch_mask.any():
                index = int(mismatch_mask.argmax())
                errors = [replayed.qpos[index] - stored_qpos[index], replayed.qvel[index] - stored_qvel[index]]
                has_different_rounding |= bool(abs(np.concatenate(errors)).max() < _MAX_ROUNDING_ERROR)
                mismatch_frame = batch_start + 1 + index
            joint_errors.append(_compute_joint_error(replayed.qpos, stored_qpos))
            collisions.update(_describe_collisions(scene, replayed.contacts))
        if mismatch_frame is not None:
            exactness_problems.append(
                f"from {start_id}, the replay deviates from the recording at frame {mismatch_frame}"
            )
            joint_error = np.max(joint_errors)
            for problem in _check_within_tolerance(episode, joint_error, simulation.qpos, episode.qpos[end_frame]):
                tolerance_problems.append(f"from {start_id}, {problem}")
        elif not np.array_equal(simulation.save_state().state, episode.load_state(end_id).state):
            exactness_problems.append(f"from {start_id}, the replay does not end in the state of {end_id}")
        problems += (f"after {start_id}, {collision}" for collision in sorted(collisions))
    if has_different_rounding:
        episode.notes.add(_INEXACT_REPLAY_NOTE)
        return _ReplayResult(True, tolerance_problems + problems)
    return _ReplayResult(False, exactness_problems + problems)


def _check_action_digest(
    episode: EpisodeUnderCheck[Any, Any], digest_key: str, actions: np.ndarray, path: str
) -> Iterator[str]:
    if not has_action_digests(episode.run):
        return
    if compute_action_digest(actions) != episode.reader.load_action_digests().get(digest_key):
        yield f"the actions of {path} are not those of {layout.ACTION_DIGESTS_FILE}"


def _compute_joint_error(replayed_qpos: np.ndarray, stored_qpos: np.ndarray) -> float:
    """Return the largest difference in any base or arm joint between two arrays of shape (..., nq)."""
    joints = slice(robot.FINGER_QPOS_INDEX)
    return float(abs(replayed_qpos[..., joints] - stored_qpos[..., joints]).max())


def _check_within_tolerance(
    episode: EpisodeUnderCheck[Any, Any], joint_error: float, replayed_qpos: np.ndarray, stored_qpos: np.ndarray
) -> Iterator[str]:
    """Check a replay's largest `joint_error`, and compare the fixtures and objects in its last `qpos`."""
    if not joint_error <= _JOINT_TOLERANCE:  # Negated so that NaN fails.
        yield f"a joint of the replayed robot is {joint_error:.3g} from where it should be"
    actual = episode.scene_query.get_symbolic_state(replayed_qpos)
    expected = episode.scene_query.get_symbolic_state(stored_qpos)
    if actual.fixtures != expected.fixtures:
        yield "the replay leaves other fixtures open"
    for name, actual_object in actual.objects.items():
        expected_object = expected.objects[name]
        distance = np.linalg.norm(np.subtract(actual_object.pos, expected_object.pos))
        if actual_object[:2] != expected_object[:2] or not distance <= _OBJECT_TOLERANCE_M:
            yield f"the replay leaves {name} elsewhere"


def _describe_collisions(scene: Scene, contacts: np.ndarray) -> set[str]:
    """Return a message for every geom pair in `contacts` that has a robot geom other than a finger."""
    pairs = np.unique(np.concatenate([contacts, contacts[:, ::-1]]), axis=0)
    collisions = pairs[scene.robot_geom_mask[pairs[:, 0]] & ~scene.finger_geom_mask[pairs[:, 0]]]
    return {
        f"{scene.get_geom_name(robot_geom)} hits {scene.get_geom_name(other_geom)}"
        for robot_geom, other_geom in collisions
    }
