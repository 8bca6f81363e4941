"""Lists, checks and decodes the videos and query images of an episode."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from datagen.constants import FPS
from datagen.dataset import layout
from datagen.dataset.migrations import get_color_matrix
from datagen.dataset.parsing import CorruptFileError, wrap_read_errors
from datagen.dataset.reader import VideoInfo

if TYPE_CHECKING:
    from av import VideoFrame, VideoStream
    from av.container import InputContainer
    from PIL.Image import Image as PillowImage

KEYFRAME_INTERVAL = 101  # Frames between two key frames of the codec while the image changes.
_REPAIR_HINT = "run `datagen render` to render it again"


class VideoTrack(NamedTuple):
    """One video of an episode, and the query images of the same camera and kind."""

    camera: str
    kind: Literal["colour", "depth", "mask"]
    video_info: VideoInfo

    @property
    def name(self) -> str:
        return self.camera if self.kind == "colour" else f"{self.camera}_{self.kind}"

    @property
    def file_name(self) -> str:
        return layout.get_video_path(self.camera) if self.kind == "colour" else f"{self.name}.mkv"

    @property
    def size(self) -> tuple[int, int]:
        return self.video_info.width, self.video_info.height


def iter_video_tracks(cameras: Mapping[str, VideoInfo]) -> Iterator[VideoTrack]:
    for camera, video_info in cameras.items():
        yield VideoTrack(camera, "colour", video_info)
        if video_info.depth:
            yield VideoTrack(camera, "depth", video_info)
        if video_info.masks:
            yield VideoTrack(camera, "mask", video_info)


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    """Yield the container and the video stream of `path`. FFmpeg errors become `CorruptFileError`."""
    import av

    container_format = "matroska" if path.suffix == ".mkv" else "mp4"
    with wrap_read_errors(path), path.open("rb"):
        try:
            with av.open(f"file:{path}", format=container_format, options={"probesize": "32"}) as container:
                if not container.streams.video or not container.streams.video[0].codec_context:
                    raise CorruptFileError(path, f"it has no video stream; {_REPAIR_HINT}")
                yield container, container.streams.video[0]
        except av.FFmpegError as error:
            raise CorruptFileError(path, f"cannot be read ({error.strerror}); {_REPAIR_HINT}") from None


def check_video_complete(directory: Path, track: VideoTrack, frame_count: int) -> None:
    """Raise `CorruptFileError` unless the video of `track` in `directory` has its size and `frame_count` frames.

    Only the packets from the last key frame on are read, which is enough to detect truncation.
    """
    path = directory / track.file_name
    with open_video(path) as (container, stream):
        size = (stream.codec_context.width, stream.codec_context.height)
        if size != track.size:
            problem = f"its size is {size}, but {layout.VIDEO_INFO_FILE} gives {track.size}"
            raise CorruptFileError(path, f"{problem}; {_REPAIR_HINT}")
        ticks_per_frame = _get_ticks_per_frame(stream)
        container.seek(round((frame_count - 1) * ticks_per_frame), stream=stream)
        final_frames = sorted(
            round((packet.pts or 0) / ticks_per_frame)
            for packet in container.demux(stream)
            if packet.size and not packet.is_corrupt
        )
    if not final_frames or final_frames != list(range(final_frames[0], frame_count)):
        raise CorruptFileError(path, f"it is truncated, or does not have {frame_count} frames; {_REPAIR_HINT}")


@contextmanager
def open_png(path: Path) -> Iterator[PillowImage]:
    """Yield the PNG image at `path`. Read errors become `CorruptFileError`."""
    from PIL import Image

    with wrap_read_errors(path):
        try:
            with Image.open(path, formats=["PNG"]) as image:
                yield image
        except SyntaxError as error:  # Pillow raises this for a checksum mismatch.
            raise CorruptFileError(path, f"cannot be read ({error})") from None


def decode_frames(path: Path, frames: Iterable[int]) -> Iterator[np.ndarray]:
    """Yield the RGB image of the video `path` at every index in `frames`. Ascending indices are fastest."""
    with open_video(path) as (container, stream):
        codec = stream.codec_context
        codec.thread_count = 1
        ticks_per_frame = _get_ticks_per_frame(stream)
        decoded_images: Iterator[VideoFrame] = iter(())
        previous_frame = None

        def get_frame_index(image: VideoFrame) -> int:
            return round((image.pts or 0) / ticks_per_frame)

        def decode_from_key_frame() -> Iterator[VideoFrame]:
            # `frame` is the loop variable below, so skipping follows the frame that is currently requested.
            container.seek(round(frame * ticks_per_frame), stream=stream)
            for packet in container.demux(stream):
                is_before_frame = packet.pts is not None and round(packet.pts / ticks_per_frame) < frame
                codec.skip_frame = "NONREF" if is_before_frame else "DEFAULT"
                yield from codec.decode(packet)

        for frame in frames:
            # Beyond half a key frame interval, seeking is faster than decoding forward.
            if previous_frame is None or not previous_frame < frame <= previous_frame + KEYFRAME_INTERVAL // 2:
                decoded_images = decode_from_key_frame()
            image = next((image for image in decoded_images if get_frame_index(image) >= frame), None)
            if image is None or get_frame_index(image) != frame:
                raise CorruptFileError(path, f"it has no frame {frame}; run `datagen render --redo` to render it again")
            previous_frame = frame
            matrix = get_color_matrix(image.colorspace)
            # PyAV 15 applies `src_colorspace` only if `dst_colorspace` differs from it.
            yield image.to_ndarray(format="rgb24", src_colorspace=matrix, dst_colorspace="itu601", threads=1)


def _get_ticks_per_frame(stream: VideoStream) -> float:
    """Return the duration of one frame in units of `stream.time_base`."""
    return float(1 / (FPS * (stream.time_base or 1)))
