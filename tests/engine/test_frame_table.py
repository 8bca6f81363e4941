"""A compressed frame table is indexed like the array that it holds."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen.utils import frame_table
from datagen.utils.frame_table import FrameTable, FrameTableBuilder

FRAME_COUNT = 1500
COLUMN_COUNT = 120


@pytest.fixture(scope="module")
def tables():
    rng = np.random.default_rng(0)
    array = np.tile(rng.random(COLUMN_COUNT), (FRAME_COUNT, 1))
    array[:, :4] = rng.random((FRAME_COUNT, 4))
    array[700:705] = rng.random((5, COLUMN_COUNT))
    array[:, 9] = 0.0
    array[40, 9] = -0.0
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(frame_table, "MAX_ARRAY_BYTES", 500_000)
        builder = FrameTableBuilder()
        for rows in np.split(array, [1, 1, 30, 1100]):
            builder.append_rows(rows)
        yield array, builder.build_table()


frame_indices = st.integers(-FRAME_COUNT, FRAME_COUNT - 1)
frame_keys = frame_indices | st.slices(FRAME_COUNT) | st.lists(frame_indices).map(lambda frames: np.array(frames, int))
column_keys = st.integers(-COLUMN_COUNT, COLUMN_COUNT - 1) | st.slices(COLUMN_COUNT)


@settings(derandomize=True, deadline=None)
@given(frame_keys | st.tuples(frame_keys | st.just(...), column_keys))
def test_indexing_matches_array_bit_for_bit(tables, key):
    array, table = tables
    actual = np.asarray(table[key])
    assert (actual.shape, actual.tobytes()) == (array[key].shape, array[key].tobytes())


def test_large_slice_stays_compressed(tables):
    array, table = tables
    assert isinstance(table[1400:10:-2], FrameTable)
    assert np.array_equal(table[1400:10:-2][5:300:7], array[1400:10:-2][5:300:7])
    assert np.array_equal(list(table[1400:10:-2]), array[1400:10:-2])


def test_index_past_the_end_raises(tables):
    with pytest.raises(IndexError):
        tables[1][FRAME_COUNT]
