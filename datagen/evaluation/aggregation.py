"""Mean scores with confidence intervals, and the result models that `datagen grade --json` prints.

The intervals come from a cluster bootstrap over episodes, because the rows of one episode are correlated.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain
from types import MappingProxyType
from typing import NamedTuple, Self

import numpy as np
from pydantic import BaseModel

from datagen.audit.statistics import factorize_ids
from datagen.core.scoring import TrackName
from datagen.evaluation.predictions import ParseIssue, PredictionStatus

BOOTSTRAP_RESAMPLE_COUNT = 2000
_TAIL_PROBABILITY = 0.025


class MetricSummary(BaseModel, frozen=True):
    """The mean (`shares`), confidence interval and chance level of every metric over `n` rows or parts."""

    n: int
    episodes: int  # twins count as one
    shares: dict[str, float]
    intervals: dict[str, tuple[float, float]]  # 95%
    chance: dict[str, float]  # what the best guess without memory would score, if that is known for every row


class ScoreSample(NamedTuple):
    cluster: str  # the resampling unit
    scores: Mapping[str, Sequence[float]]  # one value for a row metric, and one per part for a part metric
    chance: Mapping[str, Sequence[float]] = MappingProxyType({})

    @classmethod
    def from_values(cls, cluster: str, scores: Mapping[str, float], chance: Mapping[str, float]) -> Self:
        """Build a sample that has a single value for every metric of `scores` and `chance`."""
        return cls(
            cluster,
            {metric: [value] for metric, value in scores.items()},
            {metric: [value] for metric, value in chance.items()},
        )


class ScoreTable:
    """Stores `samples` in columns, so that any subset can be summarized quickly."""

    def __init__(self, samples: Sequence[ScoreSample]) -> None:
        self._cluster_ids = factorize_ids(sample.cluster for sample in samples)
        self._score_columns = _build_columns([sample.scores for sample in samples])
        self._chance_columns = _build_columns([sample.chance for sample in samples])

    def summarize_samples(self, sample_indices: Sequence[int] | slice = slice(None)) -> MetricSummary:
        """Return the summary of the samples at `sample_indices` (by default, of all)."""
        selection = sample_indices if isinstance(sample_indices, slice) else np.array(sample_indices, dtype=int)
        clusters, cluster_indices = np.unique(self._cluster_ids[selection], return_inverse=True)
        shares = {}
        intervals = {}
        for metric, columns in self._score_columns.items():
            sums, value_counts = (np.bincount(cluster_indices, column[selection]) for column in columns)
            if value_counts.any():
                shares[metric] = float(sums.sum() / value_counts.sum())
                histogram = Counter(
                    zip(sums[value_counts > 0].tolist(), value_counts[value_counts > 0].tolist(), strict=True)
                )
                intervals[metric] = _compute_interval(tuple(sorted(histogram.items())))
        chance = {}
        for metric, columns in self._chance_columns.items():
            chance_sum, chance_count = columns[:, selection].sum(axis=1)
            # A mean over only some of the scored values would not be comparable with the score.
            if metric in shares and chance_count == self._score_columns[metric][1, selection].sum():
                chance[metric] = float(chance_sum / chance_count)
        return MetricSummary(
            n=len(cluster_indices), episodes=len(clusters), shares=shares, intervals=intervals, chance=chance
        )


def _build_columns(values_by_sample: Sequence[Mapping[str, Sequence[float]]]) -> dict[str, np.ndarray]:
    """Return an array (2, samples) for every metric: the sum and the count of each sample's values."""
    columns = {}
    for metric in dict.fromkeys(chain.from_iterable(values_by_sample)):
        values = [sample.get(metric, ()) for sample in values_by_sample]
        columns[metric] = np.array([list(map(sum, values)), list(map(len, values))], float)
    return columns


@lru_cache(maxsize=1024)
def _compute_interval(histogram: tuple[tuple[tuple[float, float], int], ...]) -> tuple[float, float]:
    """Return the 95% interval of the mean. `histogram` holds ((score sum, value count), episode count) pairs.

    If all episodes have the same mean, the bootstrap interval has zero width. The interval then allows for the largest
    fraction of differing episodes that could have gone unobserved (the Clopper-Pearson bound).
    """
    sums, value_counts = np.array([outcome for outcome, _ in histogram]).T
    counts = np.array([count for _, count in histogram])
    episode_count = int(counts.sum())
    rates = sums / value_counts
    if np.ptp(rates) < 1e-12:
        min_observed_fraction = _TAIL_PROBABILITY ** (1 / episode_count)
        return float(rates[0] * min_observed_fraction), float(1 - (1 - rates[0]) * min_observed_fraction)
    resampled_counts = np.random.default_rng(0).multinomial(
        episode_count, counts / episode_count, BOOTSTRAP_RESAMPLE_COUNT
    )
    low, high = np.quantile(
        resampled_counts @ sums / (resampled_counts @ value_counts), (_TAIL_PROBABILITY, 1 - _TAIL_PROBABILITY)
    )
    return float(low), float(high)


SummariesByAxis = dict[str, dict[str, MetricSummary]]  # by axis, then by value
UNANSWERED_STATUSES: tuple[PredictionStatus, ...] = ("abstained", "missing", "unreadable")


class UnmatchedPhrases(BaseModel, frozen=True):
    """The phrases of an answer that match no option. They count as wrong, though only the wording may be."""

    query_id: str
    phrases: tuple[str, ...]


class FamilyResult(BaseModel, frozen=True):
    cues: list[str]  # of the rows in `total`
    primary_metric: str  # is 1 if a row is solved
    part_metric: str  # is 1 if a part is solved
    total: MetricSummary  # of the main group
    apart: dict[str, MetricSummary]  # each other group, such as controls
    counts: dict[str, int]  # the rows of all groups by status, and the number with `unmatched` phrases
    splits: SummariesByAxis
    parts: str  # the name of a row's parts, such as "slots"
    part_splits: SummariesByAxis


class GradingResult(BaseModel, frozen=True):
    name: str
    track: TrackName
    rows: int  # of all groups
    overall: dict[str, float]  # each metric's share in the main group
    intervals: dict[str, tuple[float, float]]
    chance: dict[str, float]
    counts: dict[str, int]  # the rows of all groups by status
    families: dict[str, FamilyResult]
    problems: list[ParseIssue]
    unmatched: list[UnmatchedPhrases]
    not_graded: list[str]  # the dataset's other families
    notes: list[str]  # on how rollouts were run, such as with a teleported base
