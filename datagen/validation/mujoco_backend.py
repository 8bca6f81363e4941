"""Loads and simulates an episode's `scene.xml` for the checks."""

from pathlib import Path
from typing import Any, cast
from xml.etree import ElementTree

import mujoco
import numpy as np

from datagen.core.check import ValidationLevel
from datagen.dataset import layout
from datagen.dataset.parsing import CorruptFileError, wrap_read_errors
from datagen.planning.trajectory import SimulatorState
from datagen.render.visibility.scene_query import RasterSceneQuery
from datagen.sim.scene import Scene
from datagen.sim.simulation import Simulation
from datagen.validation.episode import EpisodeUnderCheck
from datagen.world.house import House

# MuJoCo rejects a moving body without mass, which a body gets from its geoms unless it has an <inertial>.
_PLACEHOLDER_INERTIAL = {"pos": "0 0 0", "mass": "1", "diaginertia": "1 1 1"}


class MujocoBackend:
    """Implements `PhysicsBackend` for the episode in `directory`.

    Meshes and textures dominate a scene's load time, and the symbolic state needs neither. At
    `ValidationLevel.QUICK` the model therefore has only bodies, joints, cameras and actuators.
    """

    def __init__(self, directory: Path, level: ValidationLevel, is_same_mujoco_version: bool) -> None:
        self.scene_path = directory / layout.SCENE_FILE
        self.is_same_mujoco_version = is_same_mujoco_version
        self._level = level
        self._scene: Scene | None = None

    def parse_scene_xml(self) -> ElementTree.Element:
        try:
            with wrap_read_errors(self.scene_path):
                return ElementTree.fromstring(self.scene_path.read_bytes())
        except ElementTree.ParseError as error:
            raise CorruptFileError(self.scene_path, f"is not XML ({error})", error.position[0]) from None

    def load_scene(self, house: House, document: ElementTree.Element | None = None) -> Scene:
        """Return the scene, loading it once. `document` is the parsed XML, if available, and may be modified."""
        if self._scene is None:
            with wrap_read_errors(self.scene_path, error_types=(ValueError, KeyError)):
                if self._level is ValidationLevel.QUICK:
                    document = self.parse_scene_xml() if document is None else document
                    model = mujoco.MjModel.from_xml_string(_strip_geometry(document))
                else:
                    model = self.load_full_model()
                self._scene = Scene(model, house)
        return self._scene

    def load_full_model(self) -> mujoco.MjModel:
        with wrap_read_errors(self.scene_path, error_types=(ValueError,)):
            return mujoco.MjModel.from_xml_path(str(self.scene_path))

    def create_scene_query(self, house: House) -> RasterSceneQuery:
        return RasterSceneQuery(self.load_scene(house))

    def replay_actions(self, house: House, start: SimulatorState, actions: np.ndarray) -> np.ndarray:
        return np.concatenate([start.qpos[None], Simulation(self.load_scene(house), start).step(actions).qpos])


def get_mujoco_backend(episode: EpisodeUnderCheck[Any, Any]) -> MujocoBackend:
    return cast(MujocoBackend, episode.physics)


def load_episode_scene(episode: EpisodeUnderCheck[Any, Any]) -> Scene:
    return get_mujoco_backend(episode).load_scene(episode.house)


def _strip_geometry(document: ElementTree.Element) -> str:
    """Remove the assets, frames, geoms and lights from `document` in place, and return it as XML text."""
    for parent in [document, *document.iter("worldbody"), *document.iter("body")]:
        parent[:] = [child for child in parent if child.tag not in ("asset", "frame", "geom", "light")]
        if parent.tag == "body" and parent.find("inertial") is None:
            ElementTree.SubElement(parent, "inertial", _PLACEHOLDER_INERTIAL)
    return ElementTree.tostring(document, encoding="unicode")
