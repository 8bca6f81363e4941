"""Writes `traj.h5`: the trajectory, with body and camera poses so that it can be used without MuJoCo."""

import io
import itertools
from collections.abc import Buffer, Iterable, Mapping
from functools import lru_cache
from pathlib import Path

import h5py
import numpy as np
from zlib_ng import zlib_ng as zlib  # Three times as fast as zlib. So is isal, but its output is not deterministic.

from datagen.constants import FPS
from datagen.planning.trajectory import Trajectory
from datagen.utils.files import open_atomic
from datagen.utils.frame_table import FrameArray, iter_batches
from datagen.utils.jit import cached_njit

CHUNK_FRAMES = 512
CHUNK_COLUMNS = 7
_BATCH_FRAMES = 8 * CHUNK_FRAMES
NOISY_FRACTION = 0.7  # A chunk is noisy if at least this fraction of its values differ from the previous frame.
NOISE_BYTES = 5  # In a noisy chunk, this many low-order bytes of every value are incompressible.
POSE_FORMAT = "x, y, z, qw, qx, qy, qz in the world frame"
CAMERA_FORMAT = "a camera looks along its -z, with +x to the right of the picture and +y up"


class _DeferredErrorFile(io.FileIO):
    """A file that stores an `OSError` in `error` instead of raising it: HDF5 cannot recover from a failed write."""

    error: OSError | None = None

    def write(self, data: Buffer) -> int:
        remaining = memoryview(data).cast("B")
        byte_count = len(remaining)
        try:
            while remaining:
                remaining = remaining[super().write(remaining) :]
        except OSError as error:
            self.error = error
        return byte_count

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.error = error
            return 0


def write_trajectory(
    path: Path, trajectory: Trajectory, poses: Iterable[tuple[str, np.ndarray]], intrinsics: Mapping[str, np.ndarray]
) -> None:
    """Write `trajectory`, `poses` and the cameras' `intrinsics` to `path`.

    `poses` yields a name and a (T, 7) array for "base", "gripper", each camera in `intrinsics` and each movable body.
    """
    table_names = {"base": "base_pose", "gripper": "gripper_pose"} | {
        name: f"cameras/{name}/pose" for name in intrinsics
    }
    tables = {"qpos": trajectory.qpos, "qvel": trajectory.qvel, "action": trajectory.actions}
    pose_tables = ((table_names.get(name, f"bodies/{name}"), table) for name, table in poses)
    with _DeferredErrorFile(path, "w+") as output, h5py.File(output, "w") as file:
        file.attrs.update(fps=FPS, pose_format=POSE_FORMAT, camera_format=CAMERA_FORMAT)
        for name, table in itertools.chain(tables.items(), pose_tables):
            _write_table(file, name, table)
            if output.error:
                raise output.error
        for name, matrix in intrinsics.items():
            file.create_dataset(f"cameras/{name}/intrinsics", data=matrix, track_times=False)
    if output.error:
        raise output.error


def update_intrinsics(path: Path, intrinsics: Mapping[str, np.ndarray]) -> None:
    """Replace the cameras' `intrinsics` in the file `path`, after videos were rendered at another size."""
    buffer = io.BytesIO(path.read_bytes())
    with h5py.File(buffer, "r+") as file:
        for name, matrix in intrinsics.items():
            file[f"cameras/{name}/intrinsics"][...] = matrix
    with open_atomic(path) as replacement:
        replacement.write(buffer.getbuffer())


def _write_table(file: h5py.File, name: str, table: FrameArray) -> None:
    """Write `table` as the dataset `name` with the standard shuffle and gzip filters, compressing chunks directly.

    Most bodies are static most of the time, so most chunks repeat a single row. Those are compressed once per row.
    """
    frame_count, column_count = table.shape
    chunk_shape = (min(CHUNK_FRAMES, frame_count), min(CHUNK_COLUMNS, column_count))
    dataset = file.create_dataset(
        name, table.shape, "<f8", chunks=chunk_shape, shuffle=True, compression="gzip", track_times=False
    ).id

    @lru_cache(maxsize=1024)
    def compress_constant_chunk(row: bytes) -> bytes:
        return _compress_chunk(np.frombuffer(row, "<u8")[None].copy(), 0, 0, chunk_shape, 0)

    for batch_index, batch in enumerate(iter_batches(table, _BATCH_FRAMES)):
        bits = np.ascontiguousarray(batch, "<f8").view("<u8")  # Comparing bits distinguishes -0.0 from 0.0.
        change_counts = _count_changes(bits, *chunk_shape).tolist()
        for top, band_counts in zip(range(0, len(bits), chunk_shape[0]), change_counts, strict=True):
            for left, change_count in zip(range(0, column_count, chunk_shape[1]), band_counts, strict=True):
                if change_count:
                    chunk = _compress_chunk(bits, top, left, chunk_shape, change_count)
                else:
                    chunk = compress_constant_chunk(bits[top, left : left + chunk_shape[1]].tobytes())
                dataset.write_direct_chunk((batch_index * _BATCH_FRAMES + top, left), chunk)


def _compress_chunk(bits: np.ndarray, top: int, left: int, shape: tuple[int, int], change_count: int) -> bytes:
    """Return the zlib stream of the chunk of `bits` that starts at (`top`, `left`)."""
    value_count = shape[0] * shape[1]
    shuffled = _shuffle_chunk(bits, top, left, *shape).data
    if change_count < NOISY_FRACTION * value_count:
        return zlib.compress(shuffled, 1)
    # Store the low-order bytes uncompressed: searching them for repeats would take most of the time and find none.
    noise_size = NOISE_BYTES * value_count
    noise_compressor = zlib.compressobj(0)
    signal_compressor = zlib.compressobj(1, wbits=-zlib.MAX_WBITS)
    blocks = [
        noise_compressor.compress(shuffled[:noise_size]),
        noise_compressor.flush(zlib.Z_FULL_FLUSH),
        signal_compressor.compress(shuffled[noise_size:]),
        signal_compressor.flush(),
        zlib.adler32(shuffled).to_bytes(4),
    ]
    return b"".join(blocks)


@cached_njit()
def _count_changes(bits: np.ndarray, chunk_rows: int, chunk_columns: int) -> np.ndarray:
    """Return, for every chunk of `bits`, the number of values that differ from the previous row of the chunk."""
    counts = np.zeros((-(-len(bits) // chunk_rows), -(-bits.shape[1] // chunk_columns)), np.int64)
    for band in range(len(counts)):
        column_counts = np.zeros(bits.shape[1], np.int64)
        for frame in range(band * chunk_rows + 1, min(len(bits), (band + 1) * chunk_rows)):
            for column in range(bits.shape[1]):
                column_counts[column] += bits[frame, column] != bits[frame - 1, column]
        for column in range(bits.shape[1]):
            counts[band, column // chunk_columns] += column_counts[column]
    return counts


@cached_njit()
def _shuffle_chunk(bits: np.ndarray, top: int, left: int, chunk_rows: int, chunk_columns: int) -> np.ndarray:
    """Return the chunk at (`top`, `left`) as HDF5's shuffle filter does: grouped by byte, least significant first.

    Rows past the end of `bits` repeat its last row, and columns past its end are zero.
    """
    values = np.empty(chunk_rows * chunk_columns, np.uint64)
    shuffled = np.empty((8, chunk_rows * chunk_columns), np.uint8)
    for row in range(chunk_rows):
        source = bits[min(top + row, len(bits) - 1)]
        for column in range(chunk_columns):
            values[row * chunk_columns + column] = (
                source[left + column] if left + column < len(source) else np.uint64(0)
            )
    for byte in range(8):
        for index in range(len(values)):
            shuffled[byte, index] = values[index] >> np.uint64(8 * byte)
    return shuffled.reshape(-1)
