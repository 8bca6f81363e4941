"""Quick checks of `scene.xml`, and of the state files against its model."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from datagen.constants import ACTION_DIM, CAMERAS, FRAME_DURATION_S
from datagen.core.check import ValidationLevel, check, check_equal
from datagen.dataset import layout
from datagen.dataset.parsing import wrap_read_errors
from datagen.validation.checks.states import check_array
from datagen.validation.episode import EpisodeUnderCheck
from datagen.validation.family_files import FamilyFiles
from datagen.validation.mujoco_backend import MujocoBackend, get_mujoco_backend, load_episode_scene
from datagen.world.geometry import quaternion_to_yaw
from datagen.world.house import Furniture, SceneObject

_STATE_PARTS_BY_NAME = {
    "time": mujoco.mjtState.mjSTATE_TIME,
    "qpos": mujoco.mjtState.mjSTATE_QPOS,
    "qvel": mujoco.mjtState.mjSTATE_QVEL,
    "ctrl": mujoco.mjtState.mjSTATE_CTRL,
}
_APPLIED_FORCES = mujoco.mjtState.mjSTATE_QFRC_APPLIED.value | mujoco.mjtState.mjSTATE_XFRC_APPLIED.value
_XML_TOLERANCE = 1e-3  # The rounding of poses in scene.xml, in meters and radians.


@check("assets_load", "dataset")
def check_assets_load(family_files: FamilyFiles) -> Iterator[str]:
    """The family's first scene loads with its meshes and textures. `--replay` loads every scene that way."""
    reader = family_files.dataset.list_episode_readers(family_files.family.name)[0]
    MujocoBackend(reader.directory, ValidationLevel.QUICK, is_same_mujoco_version=True).load_full_model()
    yield from ()


@check("scene", "episode", is_blocking=True)
def check_scene(episode: EpisodeUnderCheck[Any, Any]) -> Iterator[str]:
    """`scene.xml` has the robot, the cameras and the bodies of `house.json`, no weld, and assets inside the root."""
    physics = get_mujoco_backend(episode)
    dataset_root = episode.reader.directory.parents[2]
    document = physics.parse_scene_xml()
    compiler = next(document.iter("compiler"), document).attrib
    for tag in ("mesh", "texture"):
        files = {asset.get("file") for asset in document.iterfind(f"asset/{tag}")}
        for file in sorted(Path(compiler.get(f"{tag}dir", ""), name) for name in files if name):
            if file.parts[:4] != ("..", "..", "..", layout.ASSETS_DIRECTORY) or ".." in file.parts[4:]:
                yield f"scene.xml refers to {file}, outside the dataset's assets"
                continue
            with wrap_read_errors(dataset_root.joinpath(*file.parts[3:])) as path:
                if not path.stat().st_size:
                    yield f"scene.xml refers to {file}, which is empty"
    model = physics.load_scene(episode.house, document).model
    yield from _check_robot_model(model)
    bodies: list[Furniture | SceneObject] = [*episode.house.furniture, *episode.house.objects]
    for body in bodies:
        with wrap_read_errors(physics.scene_path, error_types=(KeyError,)):
            model_body = model.body(body.name)
        yaw_error = quaternion_to_yaw(model_body.quat) - body.yaw
        if (
            not math.dist(model_body.pos, body.pos) + math.dist((np.cos(yaw_error), np.sin(yaw_error)), (1, 0))
            < _XML_TOLERANCE
        ):
            yield f"scene.xml and house.json have {body.name} at different poses"
    free_body_count = int(np.count_nonzero(model.jnt_type == mujoco.mjtJoint.mjJNT_FREE))
    yield from check_equal("the number of free bodies in scene.xml", free_body_count, len(episode.house.objects))


def _check_robot_model(model: mujoco.MjModel) -> Iterator[str]:
    yield from check_equal("scene.xml: the number of actuators", model.nu, ACTION_DIM)
    yield from check_equal(
        "scene.xml: the base", [model.joint(i).name for i in range(3)], ["base_x", "base_y", "base_theta"]
    )
    cameras = {model.camera(i).name for i in range(model.ncam)}
    yield from (f"scene.xml has no {camera}" for camera in CAMERAS if camera not in cameras)
    if not model.opt.timestep > 0 or not math.isclose(
        round(FRAME_DURATION_S / model.opt.timestep) * model.opt.timestep, FRAME_DURATION_S
    ):
        yield f"scene.xml: the timestep {model.opt.timestep} does not divide a frame"
    if model.nmocap or (model.eq_type != mujoco.mjtEq.mjEQ_JOINT).any():
        yield "scene.xml has a weld, or another constraint that moves a body without contact"


@check("state_files", "episode", is_blocking=True)
def check_state_files(episode: EpisodeUnderCheck[Any, Any]) -> Iterator[str]:
    """Each state file fits the scene, and its `state` has the same `time`, `qpos`, `qvel` and `ctrl`, and no force."""
    model = load_episode_scene(episode).model
    is_same_version = get_mujoco_backend(episode).is_same_mujoco_version
    sizes = {"qpos": model.nq, "qvel": model.nv, "ctrl": model.nu}
    if is_same_version:  # The layout of the state vector may differ between MuJoCo versions.
        sizes["state"] = mujoco.mj_stateSize(model, mujoco.mjtState.mjSTATE_INTEGRATION)
    for state_id in episode.state_frames:
        saved = episode.load_state(state_id)._asdict()
        path = layout.get_state_path(state_id)
        problems = [
            problem for name, size in sizes.items() for problem in check_array(f"{path}: {name}", saved[name], (size,))
        ]
        yield from problems
        if is_same_version and not problems:
            for name, part in _STATE_PARTS_BY_NAME.items():
                if (_extract_state(model, saved["state"], part.value) != saved[name]).any():
                    yield f"{path}: the {name} in the state vector differs from the array {name}"
            if _extract_state(model, saved["state"], _APPLIED_FORCES).any():
                yield f"{path}: the state vector applies an external force"


def _extract_state(model: mujoco.MjModel, state: np.ndarray, parts: int) -> np.ndarray:
    """Return the components `parts`, a bit mask of `mjtState`, of the `mjSTATE_INTEGRATION` vector `state`."""
    values = np.empty(mujoco.mj_stateSize(model, parts))
    mujoco.mj_extractState(model, state, mujoco.mjtState.mjSTATE_INTEGRATION.value, values, parts)
    return values
