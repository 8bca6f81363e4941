"""Views: the data that a solver may see of a row.

A view holds only text and numbers that a solver may know. It reads images through an opaque handle that only this
module can resolve, so printing, copying or traversing a view never exposes a path or a label.
"""

import operator
import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, NoReturn, Self
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from datagen.constants import CAMERAS
from datagen.dataset import layout
from datagen.dataset.parsing import HDF5_ERRORS, PNG_ERRORS, wrap_read_errors
from datagen.dataset.schema import Row
from datagen.dataset.video import decode_frames
from datagen.errors import UserError
from datagen.evaluation.dataset_index import SCENE_CACHE_SIZE, DatasetIndex
from datagen.evaluation.history import TimedCommand, get_context_commands, load_robot_states
from datagen.evaluation.locking import DATASET_LOCK
from datagen.language.phrasing import format_list

if TYPE_CHECKING:
    from datagen.render.raster import Rasteriser
    from datagen.sim.scene import Scene


class RowImageReader:
    """Decodes the images of `row` from video, or renders them from recorded poses for a camera without video.

    Frame indices are not checked against the cut; the caller must do that.
    """

    def __init__(self, index: DatasetIndex, row: Row) -> None:
        self._index = index
        self._row = row
        self._reader = index.dataset.get_reader_for_row(row)

    def read_robot_states(self) -> np.ndarray:
        return load_robot_states(self._index, self._row)

    def read_query_image(self, camera: str) -> np.ndarray:
        if self._index.is_external:
            (cut_image,) = self.read_frames([self._row.context_frames[1]], camera)
            return cut_image
        if camera not in self._reader.load_video_info():
            return self._render_image(self._reader.load_state(self._row.state_id).qpos, camera)
        path = self._reader.directory / layout.get_query_image_path(self._row.state_id, camera)
        with wrap_read_errors(path, error_types=PNG_ERRORS), Image.open(path) as image:
            return np.array(image.convert("RGB"))

    def read_frames(self, frames: Sequence[int], camera: str) -> Iterator[np.ndarray]:
        """Yield the `camera` images at `frames`. After a fork, reopen the file, whose offset would be shared."""
        yielded_count = 0
        while yielded_count < len(frames):
            process_id = os.getpid()
            with closing(self._iterate_frames(frames[yielded_count:], camera)) as images:
                while yielded_count < len(frames) and os.getpid() == process_id:
                    yielded_count += 1
                    yield next(images)

    def _iterate_frames(self, frames: Sequence[int], camera: str) -> Generator[np.ndarray]:
        if camera in self._reader.load_video_info():
            yield from decode_frames(self._reader.directory / layout.get_video_path(camera), frames)
            return
        with DATASET_LOCK:
            file = self._reader.open_trajectory()
        with file:
            table = None
            for frame in frames:
                with (
                    DATASET_LOCK,
                    wrap_read_errors(self._reader.directory / layout.TRAJECTORY_FILE, error_types=HDF5_ERRORS),
                ):
                    if table is None:
                        table = file["qpos"]  # reused, because it caches the last decompressed chunk
                    qpos = table[frame]
                yield self._render_image(qpos, camera)

    def _render_image(self, qpos: np.ndarray, camera: str) -> np.ndarray:
        with DATASET_LOCK:
            return _get_rasterizer(self._index.load_scene(self._row)).picture(qpos, camera)


@lru_cache(maxsize=SCENE_CACHE_SIZE)
def _get_rasterizer(scene: Scene) -> Rasteriser:
    from datagen.render.raster import Rasteriser

    return Rasteriser(scene.model)


def release_rasterizers() -> None:
    """Free the cached rasterizers, which take about 100 MB each."""
    _get_rasterizer.cache_clear()


class _ImageHandle:
    """An empty key of `_IMAGE_READERS`, which a view holds in place of its reader."""

    __slots__ = ("__weakref__",)

    def __deepcopy__(self, _: object) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise UserError("a view stays in its process: send view.id, and call Benchmark.view(id) where it arrives")


_IMAGE_READERS: WeakKeyDictionary[_ImageHandle, RowImageReader] = WeakKeyDictionary()


@dataclass(frozen=True)
class View:
    """The query moment, which is all that a solver without memory gets. Images are (height, width, 3) uint8 RGB."""

    id: str
    family: str
    query: str
    commands: tuple[str, ...]  # the commands before the cut, for families in which they reveal no answer
    receptacle_options: tuple[str, ...]
    place_options: tuple[tuple[str, str], ...]  # (room, surface)
    offers_absent: bool  # whether "the object was never there" is a possible answer
    notice: str  # a rule that the solver must know, such as that trips can fail; may be empty
    _image_handle: _ImageHandle = field(repr=False, compare=False)

    def picture(self, camera: str = CAMERAS[0]) -> np.ndarray:
        """Return the image of `camera` at the query moment."""
        return _IMAGE_READERS[self._image_handle].read_query_image(validate_camera(camera))

    def pictures(self) -> dict[str, np.ndarray]:
        """Return the images at the query moment, keyed by camera."""
        return {camera: self.picture(camera) for camera in CAMERAS}


@dataclass(frozen=True)
class MemoryView(View):
    """The query moment and the context: frames 0 to `n_frames - 1`, at 25 frames per second."""

    n_frames: int
    heard: tuple[TimedCommand, ...]  # each command of the context

    def frame(self, index: int, camera: str = CAMERAS[0]) -> np.ndarray:
        """Return the `camera` image of frame `index`. A negative index counts back from the cut."""
        return self.frames([index], camera)[0]

    def frames(self, indices: Iterable[int], camera: str = CAMERAS[0]) -> list[np.ndarray]:
        """Return the `camera` images at `indices`, in that order."""
        requested_indices = [self._normalize_index(index) for index in indices]
        sorted_indices = sorted(set(requested_indices))
        images = _IMAGE_READERS[self._image_handle].read_frames(sorted_indices, validate_camera(camera))
        images_by_index = dict(zip(sorted_indices, images, strict=True))
        return [images_by_index[index] for index in requested_indices]

    def spaced(self, budget: int) -> list[int]:
        """Return at most `budget` evenly spaced frame indices from first to last. A budget of 1 gives the last."""
        return get_evenly_spaced_indices(self.n_frames, _validate_positive_int("budget", budget))

    def sample(self, budget: int, camera: str = CAMERAS[0]) -> list[np.ndarray]:
        """Return the `camera` images at `spaced(budget)`."""
        return self.frames(self.spaced(budget), camera)

    def stream(self, camera: str = CAMERAS[0], every: int = 1) -> Iterator[np.ndarray]:
        """Yield the `camera` images of frames 0, `every`, 2 * `every` and so on."""
        frames = range(0, self.n_frames, _validate_positive_int("every", every))
        return _IMAGE_READERS[self._image_handle].read_frames(frames, validate_camera(camera))

    def get_robot_states(self) -> np.ndarray:
        """Return the robot's joint positions (`n_frames`, 11): the base's x, y and yaw, the arm, and one finger."""
        return _IMAGE_READERS[self._image_handle].read_robot_states()

    def _normalize_index(self, index: int) -> int:
        if not -self.n_frames <= operator.index(index) < self.n_frames:
            raise IndexError(f"frame {index} is outside the context, which has frames 0 to {self.n_frames - 1}")
        return operator.index(index) % self.n_frames


def create_view(index: DatasetIndex, row: Row, memory: bool) -> View:
    """Return a `MemoryView` of `row` if `memory`, and otherwise a `View`."""
    handle = _ImageHandle()
    _IMAGE_READERS[handle] = RowImageReader(index, row)
    view_fields = index.get_opaque_id(row), row.family, *index.get_prompt(row), handle
    if not memory:
        return View(*view_fields)
    commands = tuple(get_context_commands(index.load_subtasks(row), row))
    return MemoryView(*view_fields, n_frames=row.context_frames[1] + 1, heard=commands)


def get_evenly_spaced_indices(frame_count: int, max_count: int) -> list[int]:
    count = min(max_count, frame_count)
    last_index = frame_count - 1
    first_index = 0 if count > 1 else last_index
    return np.linspace(first_index, last_index, count).round().astype(int).tolist()


def validate_camera(camera: str) -> str:
    if camera not in CAMERAS:
        raise UserError(f"there is no camera {camera!r}; use {format_list(CAMERAS, 'or')}")
    return camera


def _validate_positive_int(name: str, count: int) -> int:
    if not isinstance(count, int | np.integer) or count < 1:
        raise UserError(f"{name}={count!r} is not a valid frame count; give an integer >= 1")
    return int(count)
