"""Cuts a video at a frame, and pads it to a size that does not depend on what it shows."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from datagen.constants import FPS
from datagen.dataset.video import open_video
from datagen.render.encoding import COLOR_CODEC, EncodedPacket, FrameSize, encode_segment, write_video

_START_CODE = b"\0\0\0\1"
_SEI_HEADER = _START_CODE + b"\x06"
_SEI_TRAILER = b"\x80"
_USER_DATA_TYPE = b"\x05"  # H.264's `user_data_unregistered`, which decoders skip.
_MIN_MESSAGE_BYTES = 18  # The type, the size and a UUID.
MIN_PADDING_BYTES = len(_SEI_HEADER) + _MIN_MESSAGE_BYTES + len(_SEI_TRAILER)  # For each frame.
_NONZERO_BYTES = b"\x01" + bytes(range(1, 256))  # Zeros in a NAL unit would need escaping, which changes its size.
# Upper bounds on the MP4 tables, whose size depends on the positions of the key frames.
_MAX_HEADER_BYTES = 4096
_MAX_TABLE_BYTES_PER_FRAME = 40


def cut_video(source: Path, target: Path, size: FrameSize, frame_count: int) -> bool:
    """Write the first `frame_count` frames of `source` to `target`.

    Returns False if `source` has other codec parameters than this version writes; `target` is then unusable.
    """
    with open_video(source) as (_, stream):
        source_parameters = stream.codec_context.extradata
        is_whole = stream.frames == frame_count
    if is_whole:
        segments = [_read_packets(source)]
    else:
        # Frames after the last key frame may be predicted from frames past the cut, so they are encoded again.
        key_frames = (packet.frame for packet in _read_packets(source) if packet.is_key_frame)
        tail_start = max(frame for frame in key_frames if frame < frame_count)
        tail_images = _decode_yuv_frames(source, tail_start, frame_count)
        tail = encode_segment(COLOR_CODEC, size, tail_images, [1] * (frame_count - tail_start))
        segments = [islice(_read_packets(source), tail_start), tail]
    write_video(target, COLOR_CODEC, size, segments)
    with open_video(target) as (_, stream):
        return stream.codec_context.extradata == source_parameters


def read_packet_sizes(path: Path) -> np.ndarray:
    """Return the number of bytes of each frame of the video `path`, in decoding order."""
    with open_video(path) as (container, stream):
        return np.array([packet.size for packet in container.demux(stream) if packet.size])


def pad_video(path: Path, size: FrameSize, bytes_per_frame: int) -> None:
    """Rewrite the video `path` with the same images, and with a mean of exactly `bytes_per_frame` per frame.

    `bytes_per_frame` must exceed the current mean by `MIN_PADDING_BYTES`. The padding is inside the stream, so that the
    bit rate in the metadata is constant too, and it is incompressible, so that an archive does not restore the size.
    """
    packet_sizes = read_packet_sizes(path)
    frame_count = len(packet_sizes)
    padded_sizes = _raise_smallest_values(packet_sizes + MIN_PADDING_BYTES, bytes_per_frame * frame_count)
    seed = f"{path.parent.name}/{path.name}"
    padded_path = path.with_name(f".{path.name}")
    write_video(padded_path, COLOR_CODEC, size, [_pad_packets(_read_packets(path), padded_sizes.tolist(), seed)])
    file_size = _MAX_HEADER_BYTES + (bytes_per_frame + _MAX_TABLE_BYTES_PER_FRAME) * frame_count
    box_size = file_size - padded_path.stat().st_size
    with padded_path.open("ab") as file:
        file.write(box_size.to_bytes(4) + b"free" + _generate_noise(seed, box_size - 8))
    padded_path.replace(path)


def _raise_smallest_values(values: np.ndarray, total: int) -> np.ndarray:
    """Return `values` with the smallest ones raised to a common level, so that the sum is `total`."""
    ascending = np.sort(values)
    raised_counts = np.arange(1, len(values) + 1)
    levels = (total - (ascending.sum() - ascending.cumsum())) // raised_counts
    raised = np.maximum(values, levels.min())
    raised[np.argsort(values, kind="stable")[: total - raised.sum()]] += 1
    return raised


def _pad_packets(packets: Iterable[EncodedPacket], sizes: Iterable[int], seed: str) -> Iterator[EncodedPacket]:
    for packet, size in zip(packets, sizes, strict=True):
        message_bytes = size - len(packet.data) - len(_SEI_HEADER) - len(_SEI_TRAILER)
        messages = _create_user_data(message_bytes, f"{seed}/{packet.frame}")
        yield packet._replace(data=_SEI_HEADER + messages + _SEI_TRAILER + packet.data)


def _create_user_data(byte_count: int, seed: str) -> bytes:
    """Return SEI messages of `byte_count` bytes in all. A payload's size is coded as 255s and a remainder."""
    full_count, remainder = divmod(byte_count - 2, 256)
    if remainder == 255:  # No single message has this length.
        return _create_user_data(_MIN_MESSAGE_BYTES, seed) + _create_user_data(byte_count - _MIN_MESSAGE_BYTES, seed)
    payload = _generate_noise(seed, 255 * full_count + remainder)
    return _USER_DATA_TYPE + b"\xff" * full_count + bytes([remainder]) + payload


def _generate_noise(seed: str, byte_count: int) -> bytes:
    return hashlib.shake_128(seed.encode()).digest(byte_count).translate(_NONZERO_BYTES)


def _read_packets(path: Path) -> Iterator[EncodedPacket]:
    """Yield the packets of `path` in decoding order, with start codes in place of MP4's length prefixes."""
    with open_video(path) as (container, stream):
        frames_per_tick = float(FPS * (stream.time_base or 1))
        for packet in (packet for packet in container.demux(stream) if packet.size):
            data = bytearray(packet)
            offset = 0
            while offset < len(data):
                unit_size = int.from_bytes(data[offset : offset + len(_START_CODE)])
                data[offset : offset + len(_START_CODE)] = _START_CODE
                offset += len(_START_CODE) + unit_size
            yield EncodedPacket(round((packet.pts or 0) * frames_per_tick), packet.is_keyframe, bytes(data))


def _decode_yuv_frames(path: Path, key_frame: int, end_frame: int) -> Iterator[np.ndarray]:
    """Yield the frames of `path` from `key_frame` up to, but not including, `end_frame`."""
    with open_video(path) as (container, stream):
        stream.codec_context.thread_count = 1
        frames_per_tick = float(FPS * (stream.time_base or 1))
        container.seek(round(key_frame / frames_per_tick), stream=stream)
        images = (image for image in container.decode(stream) if round((image.pts or 0) * frames_per_tick) >= key_frame)
        for image in islice(images, end_frame - key_frame):
            yield image.to_ndarray()
