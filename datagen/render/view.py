"""Camera viewpoints for rendering."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np


class Viewpoint(NamedTuple):
    pos: np.ndarray  # (3,), world frame
    rotation: np.ndarray  # (3, 3), in MuJoCo's convention: the columns are right, up and backward.
    fovy_deg: float


Camera = str | Viewpoint  # The name of a camera of the model, or a free viewpoint.


def look_at(eye: Sequence[float], target: Sequence[float], fovy_deg: float = 60.0) -> Viewpoint:
    """Return an upright viewpoint at `eye` that faces `target`. Looking straight down, +y is at the top."""
    backward = np.subtract(eye, target) / math.dist(eye, target)
    right = np.cross((0, 0, 1), backward) if abs(backward[2]) < 1 - 1e-9 else np.array([1.0, 0.0, 0.0])
    right /= np.linalg.norm(right)
    return Viewpoint(np.array(eye, float), np.column_stack([right, np.cross(backward, right), backward]), fovy_deg)


def update_kinematics(model: mujoco.MjModel, data: mujoco.MjData, qpos: np.ndarray) -> None:
    """Set the scratch `data` to `qpos`, and compute the poses of its bodies, geoms, cameras and lights."""
    data.qpos[:] = qpos
    mujoco.mj_kinematics(model, data)
    mujoco.mj_camlight(model, data)


def get_viewpoint(model: mujoco.MjModel, data: mujoco.MjData, camera: Camera) -> Viewpoint:
    """Return the viewpoint of `camera`, reading the pose of a named camera from `data`."""
    if isinstance(camera, Viewpoint):
        return camera
    camera_id = model.camera(camera).id
    return Viewpoint(
        data.cam_xpos[camera_id].copy(), data.cam_xmat[camera_id].reshape(3, 3).copy(), float(model.cam_fovy[camera_id])
    )
