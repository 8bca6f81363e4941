"""Properties of rule sampling, which is independent of the house."""

import itertools
from collections import Counter
from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st

from datagen.generation.spec_loading import load_spec
from datagen.utils.rng import RngStreams
from routine_gen.sampling import RuleSampler, sample_twin_receptacles


@cache
def load_default_config():
    return load_spec("routine").generator.config


def sample_rule_sets(count, seed=7):
    sampler = RuleSampler(load_default_config())
    return [sampler.sample_rules(RngStreams(seed, attempt)) for attempt in range(count)]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(seed=st.integers(0, 2**62), attempt=st.integers(0, 10**6), n_rules=st.integers(1, 4))
def test_twins_are_opposite_and_every_rule_appears_once_per_round(seed, attempt, n_rules):
    k = 3
    config = load_default_config().model_copy(update={"n_rules": n_rules})
    rules = RuleSampler(config).sample_rules(RngStreams(seed, attempt))
    first, second = sample_twin_receptacles(rules, RngStreams(seed, attempt))
    assert list(first) == list(second)
    assert all({first[name], second[name]} == set(config.pool[name].receptacles) for name in first)
    assert len(rules.told_evidence) == k * n_rules
    for start in range(0, k * n_rules, n_rules):
        assert {item.object_class for item in rules.told_evidence[start : start + n_rules]} == set(first)
    assert Counter(item.object_class for item in rules.holdouts) == dict.fromkeys(first, 2)
    assert all(item.category in config.pool[item.object_class].evidence for item in rules.told_evidence)
    assert all(item.category in config.pool[item.object_class].holdout for item in rules.holdouts)


def test_rules_are_resampled_after_five_retries():
    sampler = RuleSampler(load_default_config())
    assert all(
        sampler.sample_rules(RngStreams(3, i, retry=4)) == sampler.sample_rules(RngStreams(3, i)) for i in range(10)
    )
    assert all(
        sampler.sample_rules(RngStreams(3, i, retry=5)) != sampler.sample_rules(RngStreams(3, i)) for i in range(10)
    )


def test_round_of_attempts_covers_every_allowed_class_pair_and_category():
    pool = load_default_config().pool
    samples = sample_rule_sets(24)
    ambiguous = [("CLOTH", "TOILETRY"), ("STATIONERY", "TOILETRY"), ("TOILETRY", "TOY"), ("STATIONERY", "TOOL")]
    expected = [pair for pair in itertools.combinations(sorted(pool), 2) if pair not in ambiguous]
    assert sorted(tuple(sorted(rules.receptacle_options)) for rules in samples) == expected
    categories = {item.category for rules in samples for item in rules.told_evidence + rules.holdouts}
    assert categories == {category for entry in pool.values() for category in entry.categories}


def test_receptacle_assignments_are_uniform():
    for rules in sample_rule_sets(3):
        samples = Counter(
            tuple(sample_twin_receptacles(rules, RngStreams(5, attempt))[0].values()) for attempt in range(1000)
        )
        assert set(samples) == set(itertools.product(*rules.receptacle_options.values()))
        assert all(abs(count / 1000 - 0.25) < 0.05 for count in samples.values())


def test_evidence_order_is_independent_of_direct_query_class():
    samples = sample_rule_sets(2000)
    for index in (0, -1):
        match_count = sum(
            rules.told_evidence[index].object_class == rules.holdouts[0].object_class for rules in samples
        )
        assert abs(match_count / len(samples) - 0.5) < 0.04


def test_decoy_does_not_change_other_samples():
    with_decoy = RuleSampler(load_default_config().model_copy(update={"decoy": True})).sample_rules(RngStreams(7, 0))
    (without_decoy,) = sample_rule_sets(1)
    assert with_decoy.decoy_category in load_default_config().decoy_categories
    assert vars(with_decoy) | {"decoy_category": None} == vars(without_decoy)


def test_mixed_evidence_is_sampled_per_rule_and_keeps_holdouts():
    sampler = RuleSampler(load_default_config().model_copy(update={"evidence": "mixed"}))
    counts = Counter()
    for attempt, told_rules in enumerate(sample_rule_sets(400)):
        rules = sampler.sample_rules(RngStreams(7, attempt))
        observed = {item.object_class for item in rules.observed_evidence}
        assert sorted(rules.told_evidence + rules.observed_evidence) == sorted(told_rules.told_evidence)
        assert rules.holdouts == told_rules.holdouts
        assert sorted(look.receptacle for look in rules.looks) == sorted(
            {kind for name in observed for kind in told_rules.receptacle_options[name]}
        )
        counts[len(observed)] += 1
    assert [round(counts[n] / 100) for n in range(3)] == [1, 2, 1]
