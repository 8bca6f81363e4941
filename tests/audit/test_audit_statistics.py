"""The audit's statistics and learners, on synthetic answers."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from datagen.audit.learners import AuditSamples, iter_online_batches, predict_from_offsets, predict_ridge_regression
from datagen.audit.report import build_audit_reports
from datagen.audit.statistics import estimate_accuracy
from datagen.core.measurements import AuditMeasurements, BaselineResult


def generate_samples(rng, episode_count):
    """Return two slots with the same answer for each of `episode_count` episodes."""
    high = rng.integers(2, 5, episode_count)
    return AuditSamples(
        *(np.repeat(column, 2) for column in (rng.integers(1, high + 1), high * 0 + 1, high, np.arange(episode_count)))
    )


def test_independent_slots_get_the_exact_binomial_test():
    result = estimate_accuracy(np.arange(50) < 31.0, np.full(50, 0.4), np.arange(50))
    exact = binomtest(31, 50, 0.4, "greater")
    assert result.p_above == pytest.approx(exact.pvalue)
    assert (result.ci_low, result.ci_high) == pytest.approx(tuple(binomtest(31, 50).proportion_ci()))


def test_copies_of_a_slot_add_no_evidence():
    hits = (np.arange(50) < 31).astype(float)
    chance = np.full(50, 0.4)
    episodes = np.arange(50)
    assert estimate_accuracy(*(np.repeat(item, 3) for item in (hits, chance, episodes)))[1:] == pytest.approx(
        estimate_accuracy(hits, chance, episodes)[1:]
    )


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 3), max_size=60))
def test_batches_cover_every_slot_once_and_split_no_episode(sizes):
    episode = np.repeat(np.arange(len(sizes)), sizes)
    batches = [episode[batch].tolist() for batch in iter_online_batches(episode)]
    assert [number for batch in batches for number in batch] == episode.tolist()
    assert sum(len(set(batch)) for batch in batches) == len(sizes)


def test_learner_cannot_use_answers_of_the_same_episode():
    rng = np.random.default_rng(0)
    samples = generate_samples(rng, 300)
    fingerprints = np.repeat(rng.normal(size=(300, 200)), 2, axis=0)
    hits = predict_ridge_regression(samples, fingerprints) == samples.answer
    assert abs(hits.mean() - samples.chance.mean()) < 0.08


def test_learners_exploit_informative_features():
    rng = np.random.default_rng(1)
    samples = generate_samples(rng, 1000)
    counts = samples.answer + rng.integers(2, size=2000)
    features = np.column_stack([samples.answer - (samples.low + samples.high) / 2, rng.normal(size=(2000, 5))])
    assert (predict_from_offsets(samples, [(counts, 1)]) == samples.answer).mean() > 0.62
    assert (predict_ridge_regression(samples, features) == samples.answer).mean() > 0.8


def test_family_wise_false_alarm_rate_is_low():
    rng = np.random.default_rng(2)
    alarms = 0
    for _ in range(200):
        samples = generate_samples(rng, 60)
        predictions = [predict_from_offsets(samples, [(np.repeat(rng.integers(6, size=60), 2), 1)]) for _ in range(10)]
        scores = [
            estimate_accuracy((prediction == samples.answer) * 1.0, samples.chance, samples.episode)
            for prediction in predictions
        ]
        measurements = AuditMeasurements(60, [BaselineResult("noise", "all", item, "none") for item in scores], [])
        alarms += bool(build_audit_reports([("resume", "plans", measurements)])[0].shortcuts)
    assert alarms <= 4
