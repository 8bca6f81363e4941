"""The common interface of the CPU rasterizer and the OpenGL renderer. Each is imported only when it is used."""

from collections.abc import Container, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Protocol

from datagen.errors import UserError
from datagen.render.config import RendererName

if TYPE_CHECKING:
    import mujoco
    import numpy as np


class Renderer(Protocol):
    """The methods that both renderers implement. See `raster.Rasteriser` for their documentation."""

    def picture(self, qpos: np.ndarray, camera: str) -> np.ndarray: ...

    def render_frames(
        self, states: Iterable[np.ndarray], camera: str, coarse_frames: Container[int] = ()
    ) -> Iterator[np.ndarray]: ...


@contextmanager
def create_renderer(renderer: RendererName, model: mujoco.MjModel, width: int, height: int) -> Iterator[Renderer]:
    """Yield the backend named `renderer` for `model`, and close it on exit. Raises `UserError` if OpenGL fails."""
    if renderer == "raster":
        from datagen.render.raster import Rasteriser

        yield Rasteriser(model, width, height)
        return
    try:
        from datagen.render.opengl import OpenGLRenderer

        opengl_renderer = OpenGLRenderer(model, width, height)
    except Exception as error:  # noqa: BLE001 - EGL, PyOpenGL and MuJoCo raise different types for a missing driver
        raise UserError(
            f"renderer=opengl, but OpenGL through EGL does not work here ({error}). Install a GPU driver or Mesa "
            "(on Debian: libegl1 libgl1 libgl1-mesa-dri), or use renderer=raster"
        ) from None
    with closing(opengl_renderer):
        yield opengl_renderer
