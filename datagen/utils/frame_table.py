"""Lossless in-memory compression of tables with one row per frame, such as the `qpos` of a trajectory.

Twelve hours of `qpos` take over 3 GB as an array. Most columns belong to sleeping bodies, and so are constant for
minutes. A `FrameTable` stores such a column once per block of frames.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, overload

import numpy as np

MAX_ARRAY_BYTES = 64 * 2**20  # A table or slice up to this size is a plain array.
BATCH_FRAMES = 4096  # A number of frames that is small enough to process as an array.
_BLOCK_FRAMES = 512
_MAX_BLOCK_VALUES = 48 * _BLOCK_FRAMES  # A larger block is halved, because a saved state briefly wakes every body.

type FrameArray = np.ndarray | FrameTable
"""A float64 table of shape (frames, columns). Index it or use `iter_batches`; NumPy functions decompress all of it."""


class _Block(NamedTuple):
    first_row: np.ndarray
    varying_columns: np.ndarray  # Sorted indices of the columns that are not constant in the block.
    values: np.ndarray  # (frames, varying columns)


class FrameTable:
    """A read-only view of `frames` of `blocks`, which is indexed like an array. `FrameTableBuilder` creates one.

    `block_starts` holds the first frame of each block.
    """

    ndim = 2
    dtype = np.dtype(np.float64)

    def __init__(self, blocks: Sequence[_Block], block_starts: Sequence[int], frames: range) -> None:
        self._blocks = blocks
        self._block_starts = block_starts
        self._frames = frames
        self.shape = len(frames), len(blocks[0].first_row)

    def __len__(self) -> int:
        return len(self._frames)

    def __iter__(self) -> Iterator[np.ndarray]:
        return map(self._read_row, self._frames)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:, :], dtype)

    @overload
    def __getitem__(self, key: slice) -> FrameArray: ...

    @overload
    def __getitem__(self, key: int | np.integer | np.ndarray | list[int] | tuple[Any, Any]) -> np.ndarray: ...

    def __getitem__(self, key: Any) -> FrameArray:
        """Return an array, or another `FrameTable` if `key` is a slice of more than `MAX_ARRAY_BYTES`."""
        rows, columns = key if isinstance(key, tuple) else (key, slice(None))
        if isinstance(rows, int | np.integer):
            return self._read_row(self._frames[rows])[columns]
        column_indices = np.arange(self.shape[1])[columns]
        if rows is Ellipsis or isinstance(rows, slice):
            selected = self._frames if rows is Ellipsis else self._frames[rows]
            if isinstance(key, slice) and len(selected) * self.shape[1] * self.dtype.itemsize > MAX_ARRAY_BYTES:
                return FrameTable(self._blocks, self._block_starts, selected)
            frames = np.arange(selected.start, selected.stop, selected.step)
        elif column_indices.ndim and not isinstance(columns, slice):
            raise TypeError("a FrameTable cannot be indexed with two arrays; use table[frames][:, columns]")
        else:
            frames = np.arange(self._frames.start, self._frames.stop, self._frames.step)[rows]
        return self._read_values(frames.ravel(), column_indices.ravel()).reshape(frames.shape + column_indices.shape)

    def _read_row(self, frame: int) -> np.ndarray:
        block_index = bisect_right(self._block_starts, frame) - 1
        block = self._blocks[block_index]
        row = block.first_row.copy()
        row[block.varying_columns] = block.values[frame - self._block_starts[block_index]]
        return row

    def _read_values(self, frames: np.ndarray, columns: np.ndarray) -> np.ndarray:
        result = np.empty((len(frames), len(columns)))
        block_indices = np.searchsorted(self._block_starts, frames, side="right") - 1
        run_starts = np.flatnonzero(np.diff(block_indices, prepend=-1)).tolist()
        value_indices = np.empty(self.shape[1], int)  # Each column's index in `block.values`, or -1 if constant.
        for start, end in pairwise([*run_starts, len(frames)]):
            block_index = block_indices[start]
            block = self._blocks[block_index]
            result[start:end] = block.first_row[columns]
            value_indices[:] = -1
            value_indices[block.varying_columns] = np.arange(len(block.varying_columns))
            is_varying = value_indices[columns] >= 0
            if is_varying.any():
                offsets = frames[start:end] - self._block_starts[block_index]
                result[start:end, is_varying] = block.values[:, value_indices[columns[is_varying]]][offsets]
        return result


class FrameTableBuilder:
    """Concatenates float64 arrays of equal width, and compresses them once they exceed `MAX_ARRAY_BYTES`."""

    def __init__(self) -> None:
        self._blocks: list[_Block] = []
        self._pending_arrays: list[np.ndarray] = []
        self._pending_bytes = 0

    def append_rows(self, rows: np.ndarray) -> None:
        self._pending_arrays.append(rows)
        self._pending_bytes += rows.nbytes
        if self._pending_bytes > MAX_ARRAY_BYTES:
            self._compress_pending_rows()

    def build_table(self) -> FrameArray:
        """Return all rows, as a plain array if none were compressed."""
        if not self._blocks:
            return np.concatenate(self._pending_arrays)
        self._compress_pending_rows()
        boundaries = np.cumsum([0, *(len(block.values) for block in self._blocks)]).tolist()
        return FrameTable(tuple(self._blocks), boundaries[:-1], range(boundaries[-1]))

    def _compress_pending_rows(self) -> None:
        if self._pending_arrays:
            for rows in iter_batches(np.concatenate(self._pending_arrays), _BLOCK_FRAMES):
                self._blocks += _compress_rows(rows)
        self._pending_arrays = []
        self._pending_bytes = 0


def _compress_rows(rows: np.ndarray) -> list[_Block]:
    bits = rows.view(np.uint64)  # Comparing bits distinguishes -0.0 from 0.0.
    varying_columns = np.flatnonzero((bits != bits[0]).any(axis=0))
    if len(rows) * len(varying_columns) > _MAX_BLOCK_VALUES:
        return _compress_rows(rows[: len(rows) // 2]) + _compress_rows(rows[len(rows) // 2 :])
    return [_Block(rows[0].copy(), varying_columns, rows[:, varying_columns])]


def iter_batches(table: FrameArray, batch_frames: int = BATCH_FRAMES) -> Iterator[np.ndarray]:
    """Yield `table` as consecutive arrays of `batch_frames` frames. The last may be shorter."""
    for start in range(0, len(table), batch_frames):
        yield np.asarray(table[start : start + batch_frames])
