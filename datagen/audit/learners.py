"""Solvers that learn online: each predicts an episode's answers after training only on earlier episodes.

No prediction depends on its own answer or on a later one. Unlike with cross-validation, a solver whose features carry
no signal is therefore exactly at chance, with the variance that `estimate_accuracy` assumes.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from datagen.audit.statistics import factorize_ids

_MIN_BATCH_EPISODES = 4
_MAX_BATCH_EPISODES = 4096
_GROWTH_FACTOR = 1.25  # Of the training set, per batch.
_HIDDEN_UNITS = 64
_RIDGE_PENALTY = 30.0
_UNSEEN_MEAN = 1e9  # Placeholder for an answer without samples, so that it is never the nearest mean.
_PRIOR_COUNT = 20  # Pseudo-observations at chance with which each categorical feature value starts.

ChoiceSample = tuple[Sequence[Hashable], int]  # One categorical feature per option, and the correct option's index.


class AuditSamples(NamedTuple):
    """Arrays with one entry per slot, ordered by episode. `answer` is an integer from `low` to `high`, inclusive."""

    answer: np.ndarray
    low: np.ndarray
    high: np.ndarray
    episode: np.ndarray

    @property
    def chance(self) -> np.ndarray:
        return 1 / (self.high - self.low + 1)

    def select_samples(self, mask: np.ndarray) -> AuditSamples:
        return AuditSamples(*(column[mask] for column in self))

    def select_best_answers(self, scores: np.ndarray) -> np.ndarray:
        """Return each slot's highest-scoring answer within its range. Column i of `scores` scores answer i."""
        options = np.arange(scores.shape[1])
        is_in_range = (self.low[:, None] <= options) & (options <= self.high[:, None])
        return np.asarray(np.where(is_in_range, scores, -np.inf).argmax(axis=1))


def iter_online_batches(episode_ids: np.ndarray) -> Iterator[slice]:
    """Yield slices of `episode_ids` that cover whole episodes and grow in size.

    A learner predicts a batch, and only then trains on it.
    """
    boundaries = [*np.flatnonzero(np.diff(episode_ids, prepend=-1)).tolist(), len(episode_ids)]
    episode_count = len(boundaries) - 1
    start = 0
    while start < episode_count:
        batch_size = min(_MAX_BATCH_EPISODES, max(_MIN_BATCH_EPISODES, int(start * (_GROWTH_FACTOR - 1))))
        stop = min(episode_count, start + batch_size)
        yield slice(boundaries[start], boundaries[stop])
        start = stop


def compute_argmax_credit(scores: Sequence[float], answer: int) -> float:
    """Return the probability that the argmax of `scores` is the index `answer`, with ties broken at random."""
    best = max(scores)
    return (scores[answer] == best) / scores.count(best)


def score_categorical_learner(episodes: Iterable[Hashable], samples: Sequence[ChoiceSample]) -> list[float]:
    """Select the option whose feature most exceeded chance in earlier `episodes`. Return each sample's credit."""
    excess: dict[Hashable, float] = defaultdict(float)
    counts: dict[Hashable, int] = defaultdict(lambda: _PRIOR_COUNT)
    hits = []
    for batch in iter_online_batches(factorize_ids(episodes)):
        hits += [
            compute_argmax_credit([excess[feature] / counts[feature] for feature in features], answer)
            for features, answer in samples[batch]
        ]
        for features, answer in samples[batch]:
            for index, feature in enumerate(features):
                excess[feature] += (index == answer) - 1 / len(features)
                counts[feature] += 1
    return hits


def predict_from_offsets(samples: AuditSamples, signed_counts: Sequence[tuple[np.ndarray, int]]) -> np.ndarray:
    """Predict the answers of `samples` by naive Bayes over the offsets `count - sign * answer`.

    Each entry of `signed_counts` holds one integer per slot, and a sign.
    """
    options = np.arange(samples.high.max() + 1)
    scores = np.zeros((len(samples.answer), len(options)))
    for count, sign in signed_counts:
        offsets = count[:, None] - sign * options
        offsets -= offsets.min()
        true_offsets = np.take_along_axis(offsets, samples.answer[:, None], axis=1)[:, 0]
        histogram = np.full(offsets.max() + 1, 0.5)
        for batch in iter_online_batches(samples.episode):
            scores[batch] += np.log(histogram[offsets[batch]])
            histogram += np.bincount(true_offsets[batch], minlength=len(histogram))
    return samples.select_best_answers(scores)


def predict_nearest_mean(samples: AuditSamples, values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Predict, per slot, the answer whose mean of `values` in the slot's entry of `groups` is nearest to its value."""
    totals = np.zeros((groups.max() + 1, samples.high.max() + 1))
    counts = np.zeros_like(totals)
    scores = np.zeros((len(values), totals.shape[1]))
    for batch in iter_online_batches(samples.episode):
        means = np.where(counts > 0, totals / np.maximum(counts, 1), _UNSEEN_MEAN)
        scores[batch] = -abs(means[groups[batch]] - values[batch, None])
        np.add.at(totals, (groups[batch], samples.answer[batch]), values[batch])
        np.add.at(counts, (groups[batch], samples.answer[batch]), 1)
    return samples.select_best_answers(scores)


def predict_nearest_neighbor(samples: AuditSamples, values: np.ndarray) -> np.ndarray:
    """Predict `answer - low` from the earlier slot whose entry of `values` is nearest, however small the distance."""
    answer_offsets = np.zeros_like(samples.answer)
    for batch in iter_online_batches(samples.episode):
        if batch.start:
            nearest = KDTree(values[: batch.start, None]).query(values[batch, None], p=1)[1]
            answer_offsets[batch] = (samples.answer - samples.low)[nearest]
    return np.asarray(np.minimum(samples.low + answer_offsets, samples.high))


def predict_ridge_regression(samples: AuditSamples, features: np.ndarray) -> np.ndarray:
    """Predict the answers of `samples` by ridge regression on `features` and a fixed random ReLU layer over them.

    The targets are polynomial contrasts of the answer's position in its range, so ranges of all lengths share a model.
    """
    std = features.std(axis=0)
    features = (features - features.mean(axis=0))[:, std > 1e-9] / std[std > 1e-9]
    feature_count = features.shape[1]
    weights = np.random.default_rng(0).normal(size=(feature_count + 1, _HIDDEN_UNITS))
    contrasts = _compute_contrasts(samples)
    targets = contrasts[np.arange(len(features)), samples.answer]
    input_count = 1 + feature_count + _HIDDEN_UNITS
    gram = _RIDGE_PENALTY * np.eye(input_count)
    moments = np.zeros((input_count, targets.shape[1]))
    scores = np.zeros(contrasts.shape[:2])
    for batch in iter_online_batches(samples.episode):
        hidden = np.maximum(features[batch] @ weights[1:] / np.sqrt(max(feature_count, 1)) + weights[0] / 2, 0.0)
        inputs = np.column_stack([np.ones(len(hidden)), features[batch], hidden / 2])
        scores[batch] = np.einsum("sod,sd->so", contrasts[batch], inputs @ np.linalg.solve(gram, moments))
        gram += inputs.T @ inputs
        moments += inputs.T @ targets[batch]
    return samples.select_best_answers(scores)


def _compute_contrasts(samples: AuditSamples) -> np.ndarray:
    """Return orthogonal polynomials over each slot's range, 0 outside it, with shape (slots, options, degrees)."""
    lengths = samples.high - samples.low + 1
    table = np.zeros((len(lengths), samples.high.max() + 1, max(1, lengths.max() - 1)))
    for low, length in set(zip(samples.low.tolist(), lengths.tolist(), strict=True)):
        basis, triangle = np.linalg.qr(np.vander(np.arange(length), increasing=True))
        basis = basis * np.sign(np.diag(triangle)) * np.sqrt(length)
        table[(samples.low == low) & (lengths == length), low : low + length, : length - 1] = basis[:, 1:]
    return table
