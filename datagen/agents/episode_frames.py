"""Renders each frame of an episode once, for all strategies and models, and keeps it in a temporary directory."""

import io
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from compression import zstd
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from datagen.agents.config import EvalConfig
from datagen.agents.frames import Frame, FrameCache, encode_jpeg
from datagen.constants import CAMERAS
from datagen.dataset.schema import Row
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.views import RowImageReader, release_rasterizers

_PREFETCH_FRAME_COUNT = 512  # Loading a scene costs as much as rendering about 40 frames.
_MAX_PIXEL_FILES = 2 * _PREFETCH_FRAME_COUNT  # Per camera and episode. Each takes about 300 kB.


class RenderThread:
    """Runs all work on scenes in one thread, with the rasterizer of one episode at a time.

    The allocator keeps freed memory in an arena per thread, so every thread that loads a scene would add about 200 MB.
    """

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(1)
        self._context: str | None = None

    def run_task[T](self, context: str, task: Callable[[], T]) -> T:
        """Return the result of `task`, which uses the scene of the episode `context`."""

        def switch_and_run() -> T:
            if context != self._context:
                release_rasterizers()
                self._context = context
            return task()

        return self._executor.submit(switch_and_run).result()

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)
        release_rasterizers()


@dataclass(eq=False, kw_only=True)
class _DiskFrameCache(FrameCache):
    """Stores JPEGs, and the most recently read lossless images, in files whose names start with `path_prefix`."""

    path_prefix: Path
    run_batch: Callable[[Callable[[], None]], None]  # Runs a function that calls `read_frames`.
    chunk_frame_indices: Sequence[int] = ()  # Sorted. A miss on one of these also loads those that follow it.
    _jpeg_indices: set[int] = field(default_factory=set)
    _pixel_indices: deque[int] = field(default_factory=deque)

    def get_jpeg(self, frame_index: int) -> bytes:
        if frame_index not in self._jpeg_indices:
            self.run_batch(partial(self.store_jpegs, self._get_batch(frame_index)))
        return self._get_path(frame_index, "jpg").read_bytes()

    def get_pixels(self, frame_index: int) -> np.ndarray:
        while True:  # Another strategy's batch can evict the frame before this thread reads it.
            with self._lock:
                if frame_index in self._pixel_indices:
                    return self._load_pixels(frame_index)
            self.run_batch(partial(self._store_pixels, self._get_batch(frame_index)))

    def list_missing_jpegs(self, frame_indices: Iterable[int]) -> list[int]:
        return sorted({index for index in frame_indices if index not in self._jpeg_indices})

    def store_jpegs(self, frame_indices: Iterable[int]) -> None:
        with self._lock:
            missing_indices = self.list_missing_jpegs(frame_indices)
            unread_indices = sorted(set(missing_indices).difference(self._pixel_indices))
            new_images = iter(self.read_frames(unread_indices) if unread_indices else ())
            for index in missing_indices:
                pixels = self._load_pixels(index) if index in self._pixel_indices else next(new_images)
                self._get_path(index, "jpg").write_bytes(encode_jpeg(pixels, self.max_size_px))
                self._jpeg_indices.add(index)

    def _store_pixels(self, frame_indices: Sequence[int]) -> None:
        with self._lock:
            if frame_indices[0] in self._pixel_indices:
                return
            missing_indices = sorted(set(frame_indices).difference(self._pixel_indices))
            for index, pixels in zip(missing_indices, self.read_frames(missing_indices), strict=True):
                buffer = io.BytesIO()
                np.save(buffer, pixels)
                self._get_path(index, "npy.zst").write_bytes(zstd.compress(buffer.getvalue(), 1))
                self._pixel_indices.append(index)
                if len(self._pixel_indices) > _MAX_PIXEL_FILES:
                    self._get_path(self._pixel_indices.popleft(), "npy.zst").unlink()

    def _load_pixels(self, frame_index: int) -> np.ndarray:
        return np.asarray(np.load(io.BytesIO(zstd.decompress(self._get_path(frame_index, "npy.zst").read_bytes()))))

    def _get_batch(self, frame_index: int) -> Sequence[int]:
        start = bisect_left(self.chunk_frame_indices, frame_index)
        batch = self.chunk_frame_indices[start : start + _PREFETCH_FRAME_COUNT]
        return batch if frame_index in batch[:1] else [frame_index]

    def _get_path(self, frame_index: int, extension: str) -> Path:
        return Path(f"{self.path_prefix}_{frame_index}.{extension}")


class EpisodeFrames:
    """The frames of all cameras up to the last of `rows`, and the query images of `rows`, which share an episode."""

    def __init__(
        self,
        index: DatasetIndex,
        rows: Sequence[Row],
        config: EvalConfig,
        chunk_frame_indices: Sequence[int],
        render_thread: RenderThread,
    ) -> None:
        self._context = rows[-1].context
        self._render_thread = render_thread
        self._video_info = index.dataset.get_reader_for_row(rows[-1]).load_video_info()
        self._config = config
        self._directory = TemporaryDirectory(prefix="datagen-eval-", ignore_cleanup_errors=True)
        image_reader = RowImageReader(index, rows[-1])
        self.caches_by_camera = {
            camera: self._create_cache(camera, "", partial(image_reader.read_frames, camera=camera))
            for camera in CAMERAS
        }
        for cache in self.caches_by_camera.values():
            cache.chunk_frame_indices = chunk_frame_indices
        self._query_frames = {row.state_id: self._create_query_frame(RowImageReader(index, row), row) for row in rows}

    def close(self) -> None:
        self._directory.cleanup()

    def get_query_frame(self, row: Row) -> Frame:
        """Return the robot's view at the cut of `row`."""
        return self._query_frames[row.state_id]

    def prefetch_frames(self, frames: Iterable[Frame]) -> None:
        """Encode `frames` in one batch, so that the scene is loaded only once."""
        batches = self._list_missing_jpegs(frames)
        if batches:
            is_filmed = all(cache.camera in self._video_info for cache in batches)
            self._run_batch(is_filmed, partial(_store_jpegs, batches))

    @staticmethod
    def _list_missing_jpegs(frames: Iterable[Frame]) -> dict[_DiskFrameCache, list[int]]:
        batches: dict[_DiskFrameCache, list[int]] = {}
        for frame in frames:
            if isinstance(frame._cache, _DiskFrameCache) and frame._cache.list_missing_jpegs([frame.number]):
                batches.setdefault(frame._cache, []).append(frame.number)
        return batches

    def _run_batch(self, is_filmed: bool, store_images: Callable[[], None]) -> None:
        """Run `store_images`. If that loads the scene, also render the query images, to avoid loading it again."""

        def store_with_query_images() -> None:
            store_images()
            if self._config.track == "reading":
                _store_jpegs(self._list_missing_jpegs(self._query_frames.values()))

        if is_filmed:
            store_images()
        else:
            self._render_thread.run_task(self._context, store_with_query_images)

    def _create_query_frame(self, reader: RowImageReader, row: Row) -> Frame:
        camera = self._config.camera
        cache = self._create_cache(camera, row.state_id, lambda _: [reader.read_query_image(camera)])
        return Frame(row.context_frames[1], cache)

    def _create_cache(
        self, camera: str, state_id: str, read_frames: Callable[[Sequence[int]], Iterable[np.ndarray]]
    ) -> _DiskFrameCache:
        """Return the cache of the context's frames or, given a `state_id`, of that state's query image."""
        # The keys of stored replies depend on this key, which has no name for the default camera.
        key_parts = [str(self._video_info.get(camera)), str(self._config.picture_px), state_id]
        if camera != CAMERAS[0]:
            key_parts.append(camera)
        return _DiskFrameCache(
            " ".join(filter(None, key_parts)),
            read_frames,
            self._config.picture_px,
            camera,
            path_prefix=Path(self._directory.name, f"{camera}_{state_id}"),
            run_batch=partial(self._run_batch, camera in self._video_info),
        )


def _store_jpegs(batches: dict[_DiskFrameCache, list[int]]) -> None:
    for cache, frame_indices in batches.items():
        cache.store_jpegs(frame_indices)
