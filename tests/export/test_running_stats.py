"""`RunningStats` gives the same statistics however its input is batched."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen.export import running_stats


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.integers(1, 2000), min_size=1, max_size=12))
def test_statistics_are_independent_of_batching(batch_sizes):
    values = 1e6 + np.arange(sum(batch_sizes), dtype=float)[:, None] * [1, -2]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(running_stats, "MAX_QUANTILE_SAMPLES", 400)
        unbatched = running_stats.RunningStats((2,))
        batched = running_stats.RunningStats((2,))
        unbatched.add_values(values, len(values))
        for batch in np.split(values, np.cumsum(batch_sizes)[:-1]):
            batched.add_values(batch, len(batch))
    summary = batched.compute_summary()
    assert len(batched._samples) <= 400
    assert summary["mean"] == pytest.approx(values.mean(axis=0), abs=1e-6)
    assert summary["std"] == pytest.approx(values.std(axis=0), abs=1e-6)
    for name, quantile in running_stats.QUANTILES.items():
        assert summary[name] == unbatched.compute_summary()[name]
        assert summary[name] == pytest.approx(np.quantile(values, quantile, axis=0), abs=len(values) / 100)
