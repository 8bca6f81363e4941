"""Significance tests that treat an episode, not a row, as the independent unit."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np

from datagen.agents.records import RowRecord
from datagen.audit.statistics import estimate_accuracy
from datagen.evaluation.aggregation import ScoreSample, ScoreTable
from datagen.reporting.schema import Estimate, PairedDifference, SignificanceTest

SIGNIFICANCE_LEVEL = 0.05
_MAX_DENOMINATOR = 1000  # Differences are rounded to multiples of at least its inverse, which bounds the test's cost.


def compute_paired_difference(
    rows: Sequence[RowRecord], reference_rows: Sequence[RowRecord], reference_strategy: str, reference_model: str
) -> PairedDifference:
    """Return the difference in the primary metric of `rows` from `reference_rows`, which have the same query ids."""
    reference_scores = average_repeats(reference_rows)
    differences = {key: score - reference_scores[key] for key, score in average_repeats(rows).items()}
    clusters = {row.query_id: row.cluster for row in rows}
    # The interval code expects values in [0, 1], so map each difference from [-1, 1] to that range and back.
    samples = [ScoreSample(clusters[key], {"difference": [(value + 1) / 2]}) for key, value in differences.items()]
    scaled = Estimate.from_summary(ScoreTable(samples).summarize_samples(), "difference")
    totals: dict[str, float] = defaultdict(float)
    for key, value in differences.items():
        totals[clusters[key]] += value
    p = compute_sign_flip_p(totals.values())
    return PairedDifference(
        value=2 * scaled.value - 1,
        low=2 * scaled.low - 1,
        high=2 * scaled.high - 1,
        rows=scaled.rows,
        reference_strategy=reference_strategy,
        reference_model=reference_model,
        test=SignificanceTest(p=p, corrected_p=p),
        wins=[key for key, value in differences.items() if value > 0],
        losses=[key for key, value in differences.items() if value < 0],
    )


def average_repeats(rows: Iterable[RowRecord]) -> dict[str, float]:
    """Return the mean primary score of `rows` by `query_id`."""
    scores_by_id = defaultdict(list)
    for row in rows:
        scores_by_id[row.query_id].append(row.primary_score)
    return {query_id: math.fsum(scores) / len(scores) for query_id, scores in scores_by_id.items()}


def compute_sign_flip_p(episode_differences: Iterable[float]) -> float:
    """Return the exact two-sided p-value of a paired permutation test on `episode_differences`.

    If two solvers are exchangeable, each episode's total difference has either sign with equal probability. The
    distribution of the sum is computed by convolution, so small p-values survive a correction for many comparisons.
    """
    counts = Counter(Fraction(value).limit_denominator(_MAX_DENOMINATOR) for value in episode_differences)
    scale = min(math.lcm(*(value.denominator for value in counts)), _MAX_DENOMINATOR)
    steps = [round(value * scale) for value in counts.elements()]
    positive_sum = sum(step for step in steps if step > 0)
    negative_sum = -sum(step for step in steps if step < 0)
    # probabilities[k] is the probability that the episodes with a negative sign sum to k. Only that tail is needed.
    probabilities = np.zeros(min(positive_sum, negative_sum) + 1)
    probabilities[0] = 1
    for step in filter(None, map(abs, steps)):
        probabilities[step:] += probabilities[:-step].copy()
        probabilities /= 2
    return min(1.0, 2 * float(probabilities.sum()))


def compare_with_chance(rows: Sequence[RowRecord]) -> SignificanceTest:
    """Return the audit's one-sided test of whether `rows`, which all have a chance level, score above it."""
    scores = [row.primary_score for row in rows]
    chances = [row.chance[row.primary_metric] for row in rows]
    p = estimate_accuracy(scores, chances, [row.cluster for row in rows]).p_above
    return SignificanceTest(p=p, corrected_p=p)


def apply_holm_correction(tests: Iterable[SignificanceTest]) -> None:
    """Set `corrected_p` of all `tests`, which controls the probability of any false positive among them."""
    ordered = sorted(tests, key=lambda test: test.p)
    corrected_p = 0.0
    for rank, test in enumerate(ordered):
        corrected_p = max(corrected_p, min(1.0, (len(ordered) - rank) * test.p))
        test.corrected_p = corrected_p
