"""Writes one video per camera and stored episode: a copy of the stored video if it matches, or a new rendering."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from datagen.dataset import layout
from datagen.dataset.parsing import CorruptFileError
from datagen.dataset.video import KEYFRAME_INTERVAL, decode_frames
from datagen.export.selection import ImageSize
from datagen.render import encoding
from datagen.render.raster import Rasteriser

_SAMPLED_ROW_COUNT = 30  # Pixel rows per image that are sampled for statistics.
_SAMPLED_FRAME_COUNT = 16
_SEGMENT_FRAMES = 9  # Training reads frames in random order, so keyframes are close together.


def get_video_key(camera: str) -> str:
    return f"observation.images.{camera}"


def build_video_feature(size: ImageSize, fps: int) -> dict[str, Any]:
    """Return the `features` entry of `info.json` for a video of `size` at `fps`."""
    width, height = size
    info = {"height": height, "width": width, "codec": "h264", "pix_fmt": encoding.COLOR_CODEC.pixel_format}
    info |= {"fps": fps, "channels": 3}
    return {
        "dtype": "video",
        "shape": [height, width, 3],
        "names": ["height", "width", "channels"],
        "info": {f"video.{key}": value for key, value in info.items()} | {"has_audio": False, "is_depth_map": False},
    }


def copy_or_link_video(
    source: Path, target: Path, size: ImageSize, frame_count: int, use_hard_link: bool
) -> np.ndarray:
    """Copy or hard-link `source` to `target`, and return a sample of its pixels.

    Raises `CorruptFileError` unless it has `size`. The last of `frame_count` frames is decoded to detect truncation.
    """
    frames = np.linspace(0, frame_count - 1, _SAMPLED_FRAME_COUNT, dtype=int)
    # Round down to keyframes, which are fast to decode.
    frames[:-1] -= frames[:-1] % encoding.MAX_HOLD_FRAMES % KEYFRAME_INTERVAL
    images = list(decode_frames(source, np.unique(frames).tolist()))
    height, width = images[0].shape[:2]
    if (width, height) != size:
        raise CorruptFileError(source, f"it is {width}x{height}, but {layout.VIDEO_INFO_FILE} says {size[0]}x{size[1]}")
    if use_hard_link:
        with suppress(OSError):  # Linking fails across file systems, and on those without hard links.
            target.hardlink_to(source.resolve())
    if not target.exists():
        shutil.copyfile(source, target)
    return _sample_pixels(images)


def render_clips(
    rasteriser: Rasteriser, camera: str, qpos_by_clip: Sequence[np.ndarray], target: Path, fps: int
) -> list[np.ndarray]:
    """Render the `qpos_by_clip` from `camera` into one video at `target`, and return a pixel sample per clip."""
    size = rasteriser.width, rasteriser.height

    def encode_segments() -> Iterator[Iterator[encoding.EncodedPacket]]:
        for qpos in qpos_by_clip:
            frames = rasteriser.render_frames(qpos, camera)
            for start in range(0, len(qpos), _SEGMENT_FRAMES):
                frame_count = min(_SEGMENT_FRAMES, len(qpos) - start)
                yield encoding.encode_segment(
                    encoding.COLOR_CODEC, size, islice(frames, frame_count), [1] * frame_count
                )

    encoding.write_video(target, encoding.COLOR_CODEC, size, encode_segments(), fps)
    samples = (qpos[:: max(len(qpos) // _SAMPLED_FRAME_COUNT, 2 * fps)] for qpos in qpos_by_clip)
    return [_sample_pixels([rasteriser.picture(state, camera) for state in sample]) for sample in samples]


def _sample_pixels(images: Sequence[np.ndarray]) -> np.ndarray:
    """Return a regular grid of pixels from `images`, with shape (images, pixels, 3) and values in [0, 1]."""
    stride = max(1, len(images[0]) // _SAMPLED_ROW_COUNT)
    return np.array([image[stride // 2 :: stride, stride // 2 :: stride].reshape(-1, 3) for image in images]) / 255
