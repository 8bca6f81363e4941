"""A recorded episode that the rendering tests share."""

from typing import NamedTuple

import numpy as np
import pytest

from datagen.dataset.reader import Dataset, EpisodeReader
from datagen.sim.scene import Scene


class Episode(NamedTuple):
    reader: EpisodeReader
    scene: Scene
    qpos: np.ndarray
    carried_object: str  # The object that is carried farthest.
    carry_frame: int  # The frame in which that object moves fastest while the base is stationary.


@pytest.fixture(scope="session")
def episode(short_root):
    (reader,) = Dataset.open(short_root).list_episode_readers("resume")
    scene = Scene.load(reader.directory, reader.load_house())
    qpos = reader.load_trajectory_array("qpos")
    speeds = {
        name: np.linalg.norm(np.diff(scene.get_object_pose(qpos, name)[:, :3], axis=0), axis=1)
        for name in scene.house.objects_by_name
    }
    carried_object = max(speeds, key=lambda name: speeds[name].sum())
    is_base_stationary = np.abs(np.diff(qpos[:, :3], axis=0)).max(axis=1) < 2e-5
    return Episode(reader, scene, qpos, carried_object, int(np.argmax(speeds[carried_object] * is_base_stationary)))
