"""MuJoCo's OpenGL renderer on EGL. Importing this module fails if no driver is installed."""

import copy
from collections.abc import Container, Iterable, Iterator

import mujoco
import numpy as np
from mujoco.egl import GLContext  # Selects the EGL platform, so it must be imported before PyOpenGL.

from datagen.render.encoding import convert_rgb_to_yuv
from datagen.render.view import update_kinematics


class OpenGLRenderer:
    """Renders without shadows: shadow maps leak light through thin panels, which could reveal a drawer's contents."""

    def __init__(self, model: mujoco.MjModel, width: int, height: int) -> None:
        self._model = copy.copy(model)
        self._model.vis.global_.offwidth = width
        self._model.vis.global_.offheight = height
        self._data = mujoco.MjData(self._model)
        self._viewport = mujoco.MjrRect(0, 0, width, height)
        self._scene = mujoco.MjvScene(self._model, model.ngeom + 100)
        self._option = mujoco.MjvOption()
        self._option.sitegroup[:] = 0
        self._scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = self._scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = 0
        self._gl_context = GLContext(width, height)
        self._gl_context.make_current()
        self._render_context = mujoco.MjrContext(self._model, mujoco.mjtFontScale.mjFONTSCALE_100.value)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN.value, self._render_context)

    def picture(self, qpos: np.ndarray, camera: str) -> np.ndarray:
        update_kinematics(self._model, self._data, qpos)
        scene_camera = mujoco.MjvCamera()
        scene_camera.type = mujoco.mjtCamera.mjCAMERA_FIXED
        scene_camera.fixedcamid = self._model.camera(camera).id
        all_categories = mujoco.mjtCatBit.mjCAT_ALL.value
        mujoco.mjv_updateScene(self._model, self._data, self._option, None, scene_camera, all_categories, self._scene)
        self._gl_context.make_current()
        mujoco.mjr_render(self._viewport, self._scene, self._render_context)
        flipped_image = np.empty((self._viewport.height, self._viewport.width, 3), np.uint8)
        mujoco.mjr_readPixels(flipped_image, None, self._viewport, self._render_context)
        return np.ascontiguousarray(flipped_image[::-1])

    def render_frames(
        self, states: Iterable[np.ndarray], camera: str, coarse_frames: Container[int] = ()
    ) -> Iterator[np.ndarray]:
        return (convert_rgb_to_yuv(self.picture(qpos, camera)) for qpos in states)

    def close(self) -> None:
        self._gl_context.make_current()
        self._render_context.free()
        self._gl_context.free()
