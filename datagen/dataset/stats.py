"""The base model of `stats.json`. The docstrings under the fields are published in the field dictionary."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self, get_type_hints

import numpy as np

from datagen.dataset.schema import SCHEMA_VERSION, Record

Histogram = dict[str, int]
HistogramValue = str | int | float | bool | None


def compute_histogram(values: Iterable[HistogramValue] | Counter[HistogramValue]) -> Histogram:
    """Return the count of every value in `values`, sorted with numbers first. Keys are spelled as in JSON: "null"."""
    counts = Counter(values)
    sorted_values = sorted(counts, key=_get_sort_key)
    return {value if isinstance(value, str) else json.dumps(value): counts[value] for value in sorted_values}


def _get_sort_key(value: HistogramValue) -> tuple[int, float, str]:
    return (0, value, "") if isinstance(value, int | float) else (1, 0, str(value))


class DistributionSummary(Record):
    n: int
    """How many values there are."""
    median: float | None = None
    """Their median; null, like the rest, if there are none."""
    p10: float | None = None
    """Their 10th percentile."""
    p90: float | None = None
    """Their 90th percentile."""
    max: float | None = None
    """The largest."""

    @classmethod
    def from_values(cls, values: Iterable[float]) -> Self:
        array = np.fromiter(values, float)
        if not len(array):
            return cls(n=0)
        median, p10, p90, maximum = np.percentile(array, [50, 10, 90, 100]).round(2).tolist()
        return cls(n=len(array), median=median, p10=p10, p90=p90, max=maximum)


class RowsPerContext(Record):
    min: int
    """The fewest."""
    max: int
    """The most."""
    mean: float
    """The mean."""


class DroppedCounts(Record):
    total: int
    """Lines of `dropped.jsonl`."""
    by_reason: Histogram
    """The same by `drop_reason`."""


class OracleCounts(Record):
    run: int
    """Rows of accepted episodes that the oracle tried."""
    ok: int
    """Those that it completed."""


class YieldCounts(Record):
    simulated: int
    """Episodes that got a first frame."""
    accepted: int
    """Episodes that were accepted."""


class EpisodeCounts(YieldCounts):
    discarded_by_reason: Histogram
    """Simulated episodes that were discarded; twins count as two."""
    plans_rejected_by_reason: Histogram
    """Plans that were given up before any simulation."""
    by_trait: dict[str, YieldCounts]
    """`simulated` and `accepted` among the episodes that have each trait, such as a task type or a receptacle."""


class CommonAxes(Record):
    kind: Histogram
    """Rows by `kind`."""
    oracle_source: Histogram
    """Rows by `oracle.source`."""
    budget_steps: DistributionSummary
    """Over rows."""
    context_frames: DistributionSummary
    """The last frame of the context, over rows."""


class Stats(Record):
    """A family's `stats.json` may extend this, and its `axes`."""

    schema_version: str = SCHEMA_VERSION
    """The version of the file's schema."""
    family: str
    """The family of queries."""
    built_at: str
    """When these figures last changed, in UTC."""
    rows: int
    """Lines of `queries.jsonl`."""
    answers: int
    """Units left to do, summed over the rows."""
    contexts: int
    """Accepted episodes."""
    rows_per_context: RowsPerContext
    """Rows in an episode."""
    dropped: DroppedCounts
    """Rows that failed the gate."""
    drop_rate: float
    """Dropped rows as a share of kept and dropped rows."""
    oracle: OracleCounts
    """The oracle's runs."""
    episodes: EpisodeCounts
    """All that was tried, up to the last accepted episode."""
    by_context: Histogram
    """Rows in each episode, by its name."""
    axes: CommonAxes
    """How the rows are spread."""

    def extend_with_axes[StatsT: Stats](self, model: type[StatsT], axes: Mapping[str, Any], **fields: object) -> StatsT:
        """Return these stats as the subclass `model`, with its additional `axes` and `fields`.

        For an axis that is a `Histogram` or a `DistributionSummary`, `axes` holds the raw values, and a missing key
        means no values. Other axes are copied as they are.
        """
        aggregators: dict[object, Callable[[Any], object]] = {
            Histogram: compute_histogram,
            DistributionSummary: DistributionSummary.from_values,
        }
        all_axes = dict(self.axes)
        for name, field in get_type_hints(model)["axes"].model_fields.items():
            if name not in CommonAxes.model_fields:
                aggregate = aggregators.get(field.annotation)
                all_axes[name] = aggregate(axes.get(name, ())) if aggregate else axes[name]
        return model.model_validate(dict(self) | fields | {"axes": all_axes})


class RowAxes(CommonAxes):
    rows_by: dict[str, Histogram]
    """Rows by each of the axes that results are split by."""


class RowStats(Stats):
    """The stats of a family that has no family-specific counts."""

    axes: RowAxes
