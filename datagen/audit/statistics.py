"""Compares a solver's accuracy with chance, accounting for correlation between the slots of an episode."""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from datagen.core.measurements import AccuracyEstimate

_CONFIDENCE = 0.95


def estimate_accuracy(hits: ArrayLike, chance: ArrayLike, episodes: Iterable[Hashable]) -> AccuracyEstimate:
    """Return the mean of `hits`, with a confidence interval and p-values against `chance`.

    Per slot, `hits` holds a credit from 0 to 1, `chance` its expected value (or a scalar), and `episodes` an id.
    Slots of one episode can share an answer, so the binomial tails use the effective sample size: the slot count
    divided by the design effect, which is the variance of the episode totals over that of independent slots.
    """
    hits = np.asarray(hits, float)
    chance = np.asarray(chance, float)
    accuracy = float(hits.mean())
    expected = float(chance.mean())
    excess = hits - chance
    episode_totals = np.bincount(factorize_ids(episodes), excess)
    design_effect = np.square(episode_totals).sum() / max(np.square(excess).sum(), 1e-12)
    effective_size = len(excess) / max(1.0, float(design_effect))
    successes = accuracy * effective_size
    failures = (1 - accuracy) * effective_size
    tail = (1 - _CONFIDENCE) / 2
    return AccuracyEstimate(
        slot_count=len(excess),
        accuracy=accuracy,
        chance=expected,
        ci_low=float(special.betaincinv(successes, failures + 1, tail)) if successes else 0.0,
        ci_high=float(special.betaincinv(successes + 1, failures, 1 - tail)) if failures else 1.0,
        p_above=float(special.betainc(successes, failures + 1, expected)) if successes else 1.0,
        p_below=float(special.betainc(failures, successes + 1, 1 - expected)) if failures else 1.0,
    )


def factorize_ids(ids: Iterable[Hashable]) -> np.ndarray:
    """Return an integer code for each of `ids`, numbered from 0 in order of first occurrence."""
    codes: dict[Hashable, int] = {}
    return np.array([codes.setdefault(key, len(codes)) for key in ids])
