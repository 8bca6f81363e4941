"""The optional OpenGL backend."""

import subprocess
import sys
from ctypes.util import find_library

import av
import numpy as np
import pytest
from PIL import Image

from datagen.errors import UserError
from datagen.generation.spec_loading import load_spec
from datagen.render.backend import create_renderer
from datagen.render.config import RenderConfig
from datagen.render.episode_videos import render_episode
from datagen.render.raster import Rasteriser


def test_default_renderer_is_raster():
    assert RenderConfig().renderer == load_spec("resume").config.renderer == "raster"


def test_config_rejects_auto_renderer():
    with pytest.raises(UserError, match="'raster' or 'opengl'"):
        load_spec("resume", ["renderer=auto"])


def test_missing_opengl_driver_error_suggests_raster(monkeypatch):
    monkeypatch.setitem(sys.modules, "datagen.render.opengl", None)
    with pytest.raises(UserError, match="renderer=raster"), create_renderer("opengl", None, 64, 48):
        pass


def test_rasterizer_does_not_import_opengl():
    modules = "datagen.render.episode_videos, datagen.render.visibility.scene_query"
    code = f"import sys, {modules}; sys.exit('OpenGL' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], env={}, check=False).returncode == 0


def test_opengl_renders_object_at_same_pixels_as_rasterizer(episode, tmp_path):
    if not find_library("EGL"):
        pytest.skip("no EGL")
    state = episode.qpos[episode.carry_frame]
    camera = "exo_camera_1"
    state_without_object = state.copy()
    episode.scene.get_object_pose(state_without_object, episode.carried_object)[:2] = -30
    config = RenderConfig(renderer="opengl", cameras=(camera,))
    render_episode(
        episode.scene,
        np.array([state, state_without_object]),
        {"a": state, "b": state_without_object},
        tmp_path,
        config,
    )

    with_object, without_object = (
        np.asarray(Image.open(tmp_path / "queries" / f"{cut}_{camera}.png"), int) for cut in "ab"
    )
    model = episode.scene.model
    object_mask = (
        model.geom_bodyid[Rasteriser(model).render_geom_ids(state, camera)] == model.body(episode.carried_object).id
    )
    changed = (with_object != without_object).any(axis=2)
    assert (changed & object_mask).sum() > 0.7 * (changed | object_mask).sum()
    with av.open(tmp_path / f"{camera}.mp4") as container:
        first_frame, _ = (frame.to_ndarray(format="rgb24") for frame in container.decode(video=0))
    assert np.abs(first_frame - with_object).mean() < 4
