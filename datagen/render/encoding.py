"""Single-threaded, deterministic video encoding and muxing.

A video is a sequence of independently encoded segments. A hold is a run of identical frames, which is rendered and
encoded only once.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple, cast

import av
import numpy as np
from av.codec.context import Flags
from av.video.frame import PictureType
from av.video.reformatter import ColorRange

from datagen.constants import FPS
from datagen.dataset.video import KEYFRAME_INTERVAL

P_FRAME_INTERVAL = 4  # The distance in frames between consecutive P-frames.
MAX_HOLD_FRAMES = 1 + 125 * P_FRAME_INTERVAL

FrameSize = tuple[int, int]  # width, height


class CodecConfig(NamedTuple):
    container: str
    codec: str
    pixel_format: str
    reorder_delay: int  # The maximum number of frames by which decoding order lags presentation order.
    options: tuple[tuple[str, str], ...]


class EncodedPacket(NamedTuple):
    """One encoded frame. `frame` is its presentation index within its segment."""

    frame: int
    is_key_frame: bool
    data: bytes


# Fixed quantizers and frame types avoid lookahead, which would cost as much as the encoding itself. B-frames are never
# references, so they need no deblocking, and seeking can skip them. CABAC would save 1/8 of the size for 1/6 more time.
# The color matrix is BT.601, which decoders that ignore the tags assume.
_X264_PARAMS = f"qp=25:pbratio=2:deblock=0,0:bframes={P_FRAME_INTERVAL - 1}:b-pyramid=none:keyint=infinite"
_COLOR_TAGS = {"color_range": "tv", "colorspace": "smpte170m", "color_primaries": "bt709", "color_trc": "bt709"}
COLOR_CODEC = CodecConfig(
    "mp4",
    "libx264",
    "yuv420p",
    1,
    (("preset", "ultrafast"), ("forced-idr", "1"), ("x264-params", _X264_PARAMS), *_COLOR_TAGS.items()),
)
LOSSLESS_16_BIT_CODEC = CodecConfig("matroska", "ffv1", "gray16le", 0, (("g", "1"),))


def _iter_gop_offsets(frame_counts: Sequence[int]) -> Iterator[int]:
    """Yield, for each image of a segment, its distance in frames from the preceding key frame."""
    gop_offset = 0
    for count in frame_counts:
        gop_offset = gop_offset if count == 1 else 0
        yield gop_offset
        gop_offset = (gop_offset + 1) % KEYFRAME_INTERVAL if count == 1 else 0


def get_b_frame_indices(frame_counts: Sequence[int]) -> set[int]:
    """Return the indices of the images that `encode_segment` encodes as B-frames, given their `frame_counts`.

    B-frames take their fine detail from the neighboring frames, so they can be shaded coarsely.
    """
    offset_pairs = enumerate(pairwise(_iter_gop_offsets(frame_counts)))
    return {index for index, (gop_offset, next_offset) in offset_pairs if gop_offset % P_FRAME_INTERVAL and next_offset}


def encode_segment(
    codec_config: CodecConfig, size: FrameSize, images: Iterable[np.ndarray], frame_counts: Sequence[int]
) -> Iterator[EncodedPacket]:
    """Yield the packets of a segment that can follow any other, showing `images[i]` for `frame_counts[i]` frames.

    Each count must be 1 plus a multiple of `P_FRAME_INTERVAL`, and at most `MAX_HOLD_FRAMES`. A held image is
    encoded once, as a key frame.
    """
    starts = list(accumulate(frame_counts, initial=0))
    holds = {start: count for start, count in zip(starts, frame_counts, strict=False) if count > 1}
    key_frame_flags = (gop_offset == 0 for gop_offset in _iter_gop_offsets(frame_counts))
    for encoded in _encode_frames(codec_config, size, zip(images, starts[:-1], key_frame_flags, strict=True)):
        yield encoded
        count = holds.get(encoded.frame)
        if count is None:
            continue
        if codec_config == COLOR_CODEC:
            repeats = _encode_skip_frames(size)
        else:
            repeats = [encoded._replace(frame=offset) for offset in range(1, count)]
        for repeat in repeats[: count - 1]:
            yield repeat._replace(frame=encoded.frame + repeat.frame)


def _encode_frames(
    codec_config: CodecConfig, size: FrameSize, frames: Iterable[tuple[np.ndarray, int, bool]]
) -> Iterator[EncodedPacket]:
    encoder = cast(av.VideoCodecContext, av.CodecContext.create(codec_config.codec, "w"))
    _configure_encoder(encoder, codec_config, size)

    def iter_packets() -> Iterator[av.Packet]:
        buffer = None
        for pixels, frame_index, is_key_frame in frames:
            if pixels is not buffer:  # The rasterizer reuses one array, which needs wrapping only once.
                buffer = pixels
                frame = av.VideoFrame.from_numpy_buffer(pixels, format=codec_config.pixel_format)
            frame.pts = frame_index
            frame.pict_type = PictureType.I if is_key_frame else PictureType.NONE
            yield from encoder.encode(frame)
        yield from encoder.encode(None)

    return (EncodedPacket(packet.pts or 0, packet.is_keyframe, bytes(packet)) for packet in iter_packets())


def _configure_encoder(
    encoder: av.VideoCodecContext, codec_config: CodecConfig, size: FrameSize, fps: int = FPS
) -> None:
    encoder.width, encoder.height, encoder.pix_fmt = *size, codec_config.pixel_format
    encoder.time_base = Fraction(1, fps)
    encoder.framerate = Fraction(fps)
    encoder.thread_count = 1
    encoder.flags |= Flags.global_header
    encoder.options = dict(codec_config.options)


@cache
def _encode_skip_frames(size: FrameSize) -> list[EncodedPacket]:
    """Return the packets after the key frame of a constant video. They encode no change, so can follow any key
    frame.
    """
    gray = np.full((size[1] * 3 // 2, size[0]), 128, np.uint8)
    frames = ((gray, index, False) for index in range(MAX_HOLD_FRAMES))
    return list(_encode_frames(COLOR_CODEC, size, frames))[1:]


def write_video(
    path: Path, codec_config: CodecConfig, size: FrameSize, segments: Iterable[Iterable[EncodedPacket]], fps: int = FPS
) -> None:
    """Mux `segments`, in order, into one video file at `path`."""
    options = {"fflags": "+bitexact"}
    if codec_config.container == "mp4":
        options["movflags"] = "+faststart"
    with av.open(f"file:{path}", "w", format=codec_config.container, container_options=options) as container:
        stream = cast(av.VideoStream, container.add_stream(codec_config.codec, rate=fps))
        _configure_encoder(stream.codec_context, codec_config, size, fps)
        packet_count = 0
        for segment in segments:
            start = packet_count
            for encoded in segment:
                packet = av.Packet(encoded.data)
                packet.stream = stream
                packet.time_base = Fraction(1, fps)
                packet.is_keyframe = encoded.is_key_frame
                packet.pts = start + encoded.frame
                packet.dts = packet_count - codec_config.reorder_delay
                packet.duration = 1
                container.mux_one(packet)
                packet_count += 1


def convert_rgb_to_yuv(rgb: np.ndarray) -> np.ndarray:
    """Convert the image `rgb` to the limited-range BT.601 yuv420p frame that `COLOR_CODEC` expects."""
    frame = av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(rgb), format="rgb24")
    # Without `threads=1`, PyAV starts a thread pool for every color conversion.
    return frame.reformat(
        format="yuv420p", dst_colorspace="itu601", dst_color_range=ColorRange.MPEG, threads=1
    ).to_ndarray()
