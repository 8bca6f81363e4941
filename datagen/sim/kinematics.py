"""Forward kinematics for whole trajectories.

`mj_kinematics` is not used because it also computes every geom's pose, which would add a tenth to the cost of the
physics.
"""

import math
from collections.abc import Sequence

import mujoco
import numpy as np

from datagen.utils.jit import cached_njit

_FREE_JOINT = int(mujoco.mjtJoint.mjJNT_FREE)
_SLIDE_JOINT = int(mujoco.mjtJoint.mjJNT_SLIDE)
Vector = tuple[float, float, float]
Quat = tuple[float, float, float, float]


class KinematicTree:
    """The subtree of `model` that consists of `bodies` and all their ancestors."""

    def __init__(self, model: mujoco.MjModel, bodies: Sequence[int]) -> None:
        required_ids = set(bodies)
        while parents := {int(model.body_parentid[body]) for body in required_ids} - required_ids:
            required_ids |= parents
        body_ids = np.array(sorted(required_ids))
        body_arrays = (
            model.body_pos[body_ids],
            model.body_quat[body_ids],
            model.body_jntadr[body_ids],
            model.body_jntnum[body_ids],
        )
        joint_arrays = model.jnt_type, model.jnt_qposadr, model.jnt_pos, model.jnt_axis
        self._tree_arrays = np.searchsorted(body_ids, model.body_parentid[body_ids]), *body_arrays, *joint_arrays
        self._output_indices = np.searchsorted(body_ids, bodies).tolist()

    def compute_poses(self, qpos: np.ndarray) -> list[np.ndarray]:
        """Return the world position and quaternion (T, 7) of each requested body, for `qpos` (T, nq)."""
        poses = _compute_forward_kinematics(qpos, *self._tree_arrays)
        return [poses[body] for body in self._output_indices]


@cached_njit()
def compute_attached_poses(poses: np.ndarray, pos: np.ndarray, quat: np.ndarray) -> np.ndarray:
    """Return the world poses (T, 7) of a frame at `pos` and `quat` relative to a body with world `poses`."""
    result = np.empty_like(poses)
    for t, pose in enumerate(poses):
        rotation = _read_quat(pose, 3)
        _write_pose(
            result[t],
            _add_rotated_vector(_read_vector(pose, 0), rotation, _read_vector(pos, 0), 1.0),
            _multiply_quats(rotation, _read_quat(quat, 0)),
        )
    return result


@cached_njit()
def transform_to_local_frames(poses: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return the world `points` (T, 3) in the local frames of the corresponding `poses` (T, 7)."""
    local = np.empty((len(poses), 3))
    for t, pose in enumerate(poses):
        offset = points[t, 0] - pose[0], points[t, 1] - pose[1], points[t, 2] - pose[2]
        rotation = -pose[3], pose[4], pose[5], pose[6]
        # Numba compiles element assignments faster than a slice assignment.
        local[t, 0], local[t, 1], local[t, 2] = _add_rotated_vector((0.0, 0.0, 0.0), rotation, offset, 1.0)
    return local


@cached_njit()
def _compute_forward_kinematics(
    qpos: np.ndarray,
    parents: np.ndarray,
    offsets: np.ndarray,
    rotations: np.ndarray,
    first_joints: np.ndarray,
    joint_counts: np.ndarray,
    joint_types: np.ndarray,
    qpos_addresses: np.ndarray,
    anchors: np.ndarray,
    axes: np.ndarray,
) -> np.ndarray:
    poses = np.empty((len(parents), len(qpos), 7))
    poses[0] = 0.0
    poses[0, :, 3] = 1.0
    for body in range(1, len(parents)):
        offset = _read_vector(offsets[body], 0)
        rotation = _read_quat(rotations[body], 0)
        for t in range(len(qpos)):
            parent = poses[parents[body], t]
            pos = _add_rotated_vector(_read_vector(parent, 0), _read_quat(parent, 3), offset, 1.0)
            quat = _multiply_quats(_read_quat(parent, 3), rotation)
            for joint in range(first_joints[body], first_joints[body] + joint_counts[body]):
                value = qpos[t, qpos_addresses[joint]]
                axis = _read_vector(axes[joint], 0)
                if joint_types[joint] == _FREE_JOINT:
                    pos = _read_vector(qpos[t], qpos_addresses[joint])
                    quat = _read_quat(qpos[t], qpos_addresses[joint] + 3)
                elif joint_types[joint] == _SLIDE_JOINT:
                    pos = _add_rotated_vector(pos, quat, axis, value)
                else:
                    anchor = _read_vector(anchors[joint], 0)
                    sin = math.sin(value / 2)
                    pivot = _add_rotated_vector(pos, quat, anchor, 1.0)
                    quat = _multiply_quats(quat, (math.cos(value / 2), sin * axis[0], sin * axis[1], sin * axis[2]))
                    pos = _add_rotated_vector(pivot, quat, anchor, -1.0)
            _write_pose(poses[body, t], pos, quat)
    return poses


@cached_njit()
def _read_vector(array: np.ndarray, index: int) -> Vector:
    return array[index], array[index + 1], array[index + 2]


@cached_njit()
def _read_quat(array: np.ndarray, index: int) -> Quat:
    return array[index], array[index + 1], array[index + 2], array[index + 3]


@cached_njit()
def _write_pose(pose: np.ndarray, pos: Vector, quat: Quat) -> None:
    pose[0], pose[1], pose[2] = pos
    pose[3], pose[4], pose[5], pose[6] = quat


@cached_njit()
def _multiply_quats(a: Quat, b: Quat) -> Quat:
    return (
        a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3],
        a[0] * b[1] + a[1] * b[0] + a[2] * b[3] - a[3] * b[2],
        a[0] * b[2] - a[1] * b[3] + a[2] * b[0] + a[3] * b[1],
        a[0] * b[3] + a[1] * b[2] - a[2] * b[1] + a[3] * b[0],
    )


@cached_njit()
def _add_rotated_vector(start: Vector, quat: Quat, vector: Vector, scale: float) -> Vector:
    """Return `start` plus `scale` times `vector` rotated by `quat`."""
    _, x, y, z = _multiply_quats(_multiply_quats(quat, (0.0, *vector)), (quat[0], -quat[1], -quat[2], -quat[3]))
    return start[0] + scale * x, start[1] + scale * y, start[2] + scale * z
