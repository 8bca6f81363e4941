"""Checks `stats.json` by recomputing its figures from the row files."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from datagen.core.check import check, check_equal, check_fields_equal
from datagen.dataset.schema import SCHEMA_VERSION
from datagen.dataset.stats import DistributionSummary
from datagen.validation.family_files import FamilyFiles

_ROUNDING_TOLERANCE = 0.0051  # Stored figures have at least two decimals.


@check("stats_totals", "dataset")
def check_stats_totals(family_files: FamilyFiles) -> Iterator[str]:
    """The totals of `stats.json` are those of the row files and the manifest."""
    stats = family_files.stats
    episodes = family_files.episodes.values()
    dropped = [entry for episode in episodes for entry in episode.dropped]
    row_counts = [len(episode.rows) for episode in episodes]
    kept_count = len(family_files.rows)
    expected = {
        "schema_version": SCHEMA_VERSION,
        "family": family_files.family.name,
        "rows": kept_count,
        "answers": sum(len(row.oracle.unit_order) for row in family_files.rows),
        "contexts": len(row_counts),
        "rows_per_context.min": min(row_counts),
        "rows_per_context.max": max(row_counts),
        "dropped.total": len(dropped),
        "dropped.by_reason": count_values(entry.reason for entry in dropped),
        "oracle.run": kept_count + len(dropped),
        "oracle.ok": kept_count + sum(entry.row.oracle.is_successful for entry in dropped),
        "episodes.accepted": len(row_counts),
        "episodes.simulated": len(row_counts) + sum(stats.episodes.discarded_by_reason.values()),
        "axes.kind": count_values(row.kind for row in family_files.rows),
        "axes.oracle_source": count_values(row.oracle.source for row in family_files.rows),
    }
    yield from check_fields_equal(stats, expected, "stats.json: ")
    yield from check_close("rows_per_context.mean", stats.rows_per_context.mean, kept_count / len(row_counts))
    yield from check_close("drop_rate", stats.drop_rate, len(dropped) / max(1, kept_count + len(dropped)))
    yield from check_summary(
        "axes.budget_steps", stats.axes.budget_steps, [row.budget_steps for row in family_files.rows]
    )
    last_frames = [row.context_frames[1] for row in family_files.rows]
    yield from check_summary("axes.context_frames", stats.axes.context_frames, last_frames)
    for name in {**family_files.episodes, **stats.by_context}:
        row_count = len(family_files.episodes[name].rows) if name in family_files.episodes else None
        yield from check_equal(f"stats.json: by_context.{name}", stats.by_context.get(name), row_count)


def count_values(values: Iterable[object]) -> dict[str, int]:
    """Return a histogram of `values`, with keys spelled as in JSON."""
    return dict(Counter(value if isinstance(value, str) else json.dumps(value) for value in values))


def check_close(field_name: str, actual: float | None, expected: float) -> Iterator[str]:
    """Yield a message if `actual`, the value of `field_name` in `stats.json`, is not `expected` up to rounding."""
    if actual is None or abs(actual - expected) > _ROUNDING_TOLERANCE:
        yield f"stats.json: {field_name} is {actual}, but should be {expected:.3f}"


def check_summary(field_name: str, actual: DistributionSummary | None, values: Sequence[float]) -> Iterator[str]:
    """Yield a message for every figure of the summary `actual` that does not follow from `values`."""
    yield from check_equal(f"stats.json: {field_name}.n", actual and actual.n, len(values))
    if actual and values:
        for name, percent in {"median": 50, "p10": 10, "p90": 90, "max": 100}.items():
            yield from check_close(f"{field_name}.{name}", getattr(actual, name), float(np.percentile(values, percent)))
