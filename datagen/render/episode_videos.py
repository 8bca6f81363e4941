"""Renders an episode's videos and query images from its recorded `qpos`.

A video is rendered in independent segments of fixed length, so its bytes do not depend on how many processes share
the work.
"""

import pickle
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import cast

import numpy as np
from PIL import Image

from datagen.dataset import layout
from datagen.dataset.reader import VideoInfo
from datagen.dataset.video import VideoTrack, iter_video_tracks
from datagen.render import encoding
from datagen.render.backend import Renderer, create_renderer
from datagen.render.config import RenderConfig, RendererName
from datagen.render.raster import Rasteriser
from datagen.sim.scene import Scene
from datagen.utils.frame_table import FrameArray

SEGMENT_FRAME_COUNT = encoding.MAX_HOLD_FRAMES
_DEFAULT_CONFIG = RenderConfig()
_MAX_DEPTH_MM = 2**16 - 1
_HOLD_TOLERANCE = 1e-4  # Meters or radians, per joint.
_MIN_HOLD_FRAMES = 50  # A shorter hold does not repay its two key frames.


def render_episode(
    scene: Scene,
    qpos: FrameArray,
    query_states: Mapping[str, np.ndarray],
    output_directory: Path,
    config: RenderConfig = _DEFAULT_CONFIG,
) -> None:
    """Write an episode's videos and query images to `output_directory`.

    Frame t of `<camera>.mp4` shows `qpos[t]`, and `queries/<cut id>_<camera>.png` shows `query_states[cut id]`.
    Depth and mask files, if `config` enables them, have `_depth` or `_mask` after the camera name.
    """
    cameras = dict.fromkeys(config.cameras, VideoInfo(**config.model_dump(exclude={"cameras"})))
    render_segments(scene, qpos, query_states, output_directory, cameras)
    concatenate_segments(len(qpos), output_directory, cameras)


def render_segments(
    scene: Scene,
    qpos: FrameArray,
    query_states: Mapping[str, np.ndarray],
    output_directory: Path,
    cameras: Mapping[str, VideoInfo],
    shard: slice = slice(None),
) -> None:
    """Write the video segments and query images that `shard` selects from the episode's list of render jobs."""
    output_directory.mkdir(parents=True, exist_ok=True)
    if query_states:
        (output_directory / layout.QUERY_IMAGES_DIRECTORY).mkdir(exist_ok=True)
    image_counts = {start: len(list(_iter_holds(qpos, start))) for start in range(0, len(qpos), SEGMENT_FRAME_COUNT)}
    # Sorting by the number of images to render balances the shards. A start of None stands for the query images.
    starts_by_cost = sorted(image_counts, key=lambda start: -image_counts[start])
    jobs = [(track, start) for track in iter_video_tracks(cameras) for start in (*starts_by_cost, None)]
    with ExitStack() as stack:

        @cache
        def get_renderer(renderer_name: RendererName, size: encoding.FrameSize) -> Renderer:
            return stack.enter_context(create_renderer(renderer_name, scene.model, *size))

        for track, start in jobs[shard]:
            is_color = track.kind == "colour"
            renderer = get_renderer(track.video_info.renderer if is_color else "raster", track.size)
            render_image: Callable[[np.ndarray, str], np.ndarray] = renderer.picture
            if not is_color:
                render_image = _make_depth_or_mask_renderer(cast(Rasteriser, renderer), scene.geom_root_body_ids, track)
            if start is None:
                for cut_id, state in query_states.items():
                    image_path = output_directory / layout.get_query_image_path(cut_id, track.name)
                    Image.fromarray(render_image(state, track.camera)).save(image_path)
                continue
            states, frame_counts = zip(*_iter_holds(qpos, start), strict=True)
            if is_color:
                frames = renderer.render_frames(states, track.camera, encoding.get_b_frame_indices(frame_counts))
            else:
                frames = (render_image(state, track.camera) for state in states)
            with _get_segment_path(output_directory, track, start).open("wb") as file:
                for packet in encoding.encode_segment(_get_codec_config(track), track.size, frames, frame_counts):
                    pickle.dump(tuple(packet), file)


def concatenate_segments(frame_count: int, output_directory: Path, cameras: Mapping[str, VideoInfo]) -> None:
    """Join the segment files in `output_directory` into videos and delete them. Every shard must have finished."""
    for track in iter_video_tracks(cameras):
        segment_paths = [
            _get_segment_path(output_directory, track, start) for start in range(0, frame_count, SEGMENT_FRAME_COUNT)
        ]
        encoding.write_video(
            output_directory / track.file_name, _get_codec_config(track), track.size, map(_read_segment, segment_paths)
        )
        for segment_path in segment_paths:
            segment_path.unlink()


def _iter_holds(episode_qpos: FrameArray, start: int) -> Iterator[tuple[np.ndarray, int]]:
    """Yield each state to render for the segment at frame `start`, with the number of frames for which it is shown."""
    qpos = episode_qpos[start : start + SEGMENT_FRAME_COUNT, :]
    endpoints_match = (
        np.abs(qpos[_MIN_HOLD_FRAMES:] - qpos[:-_MIN_HOLD_FRAMES]).max(axis=1, initial=0) < _HOLD_TOLERANCE
    )
    frame = 0
    while frame < len(qpos):
        frame_count = 1
        if frame < len(endpoints_match) and endpoints_match[frame]:
            is_unchanged = np.abs(qpos[frame + 1 :] - qpos[frame]).max(axis=1) < _HOLD_TOLERANCE
            unchanged_count = len(is_unchanged) if is_unchanged.all() else int(is_unchanged.argmin())
            if unchanged_count >= _MIN_HOLD_FRAMES:
                frame_count += unchanged_count - unchanged_count % encoding.P_FRAME_INTERVAL
        yield qpos[frame], frame_count
        frame += frame_count


def _make_depth_or_mask_renderer(
    rasterizer: Rasteriser, geom_root_body_ids: np.ndarray, track: VideoTrack
) -> Callable[[np.ndarray, str], np.ndarray]:
    """Return a function that renders `track`: depth in millimeters, or root body ids. The background is 0."""
    body_ids = np.append(geom_root_body_ids, 0).astype(np.uint16)

    def render_image(state: np.ndarray, camera: str) -> np.ndarray:
        geom_ids, depth_m = rasterizer.ids_and_depth(state, camera)
        if track.kind == "mask":
            return body_ids[geom_ids]
        return np.minimum(depth_m * 1000 + 0.5, _MAX_DEPTH_MM).astype(np.uint16)

    return render_image


def _get_codec_config(track: VideoTrack) -> encoding.CodecConfig:
    return encoding.COLOR_CODEC if track.kind == "colour" else encoding.LOSSLESS_16_BIT_CODEC


def _get_segment_path(output_directory: Path, track: VideoTrack, start: int) -> Path:
    return output_directory / f".{track.name}.{start}.segment"


def _read_segment(path: Path) -> Iterator[encoding.EncodedPacket]:
    with path.open("rb") as file:
        while file.peek(1):
            yield encoding.EncodedPacket(*pickle.load(file))
