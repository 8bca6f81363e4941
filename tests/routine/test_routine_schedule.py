"""Properties of schedules with rule changes, and of continuous contexts, which are independent of the house."""

from collections import Counter
from functools import cache
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen.errors import UserError
from datagen.generation.spec_loading import load_spec
from datagen.utils.rng import RngStreams
from routine_gen.audit.memoryless_baselines import AuditCase
from routine_gen.audit.stale_baselines import evaluate_stale_baselines
from routine_gen.sampling import RuleSampler
from routine_gen.schedule import Transfer, get_latest_sides, sample_schedule


@cache
def load_config(*overrides):
    return load_spec("routine", overrides).generator.config


@cache
def create_sampler(*overrides):
    return RuleSampler(load_config(*overrides))


def sample_periods(level, attempt, **changes):
    rules = create_sampler(f"level={level}").sample_rules(RngStreams(3, attempt))
    config = load_config(f"level={level}").model_copy(update=changes)
    durations_s = dict.fromkeys(rules.told_classes, 80.0)
    return rules, sample_schedule(rules, config, durations_s, RngStreams(3, attempt)["schedule"])


def list_put_aways(rules, periods, object_class):
    return [
        job
        for period in periods
        for job in period.jobs
        if isinstance(job, Transfer)
        and not job.is_take_out
        and rules.told_evidence[job.evidence_index].object_class == object_class
    ]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(level=st.sampled_from(["hard", "lifelong"]), attempt=st.integers(0, 10**6), change_count=st.integers(1, 20))
def test_told_rules_change_as_requested_and_are_balanced_at_every_cut(level, attempt, change_count):
    rules, periods = sample_periods(level, attempt, rule_changes=change_count, context_minutes=90.0)
    for name in set(rules.told_classes) - set(rules.distractor_classes):
        sides = [job.side for job in list_put_aways(rules, periods, name)]
        phase_lengths = [len(list(phase)) for _, phase in groupby(sides)]
        assert (len(phase_lengths), sides[-1]) == (change_count + 1, 0)
        assert min(phase_lengths) >= 3
        for period_count in range(1, len(periods) + 1):
            put_aways = list_put_aways(rules, periods[:period_count], name)
            assert Counter(put_aways) == Counter(job._replace(side=1 - job.side) for job in put_aways) != Counter()


@settings(max_examples=30, derandomize=True, deadline=None)
@given(attempt=st.integers(0, 10**6), minutes=st.sampled_from([1.0, 60.0, 240.0, 720.0]))
def test_take_outs_are_unambiguous_and_complete_at_every_cut(attempt, minutes):
    rules, periods = sample_periods("lifelong", attempt, context_minutes=minutes)
    assert len(periods) >= 2
    assert periods[-1].min_end_time_s == pytest.approx(60 * minutes)
    for period in periods:
        stored = {}
        for job in (job for job in period.jobs if isinstance(job, Transfer)):
            category = rules.told_evidence[job.evidence_index].category
            if job.is_take_out:
                assert stored.pop(category) == job._replace(is_take_out=False)
            else:
                assert category not in stored
                stored[category] = job
        assert not stored


def test_lifelong_has_one_observed_rule_whose_receptacles_no_other_class_uses():
    for attempt in range(60):
        rules = create_sampler("level=lifelong").sample_rules(RngStreams(3, attempt))
        (observed_class,) = {item.object_class for item in rules.observed_evidence}
        used_kinds = {kind for name in rules.told_classes for kind in rules.receptacle_options[name]}
        assert used_kinds.isdisjoint(rules.receptacle_options[observed_class])
        assert {spare.receptacle for spare in rules.spare_objects} <= used_kinds
        assert rules.distractor_classes
        assert {item.object_class for item in rules.holdouts} == set(rules.rule_classes)


def test_distractors_are_as_frequent_as_rules_and_answers_change_between_cuts():
    counts = {True: [], False: []}
    are_sides_equal = []
    for attempt in range(60):
        rules, periods = sample_periods("lifelong", attempt)
        for name in rules.told_classes:
            counts[name in rules.distractor_classes].append(len(list_put_aways(rules, periods, name)))
        first_sides = get_latest_sides(periods[:1], rules)
        are_sides_equal += [first_sides[name] == 0 for name in rules.told_classes if name in first_sides]
    distractor_mean, rule_mean = (sum(values) / len(values) for values in counts.values())
    assert 0.7 < distractor_mean / rule_mean < 1.3
    assert 0.35 < sum(are_sides_equal) / len(are_sides_equal) < 0.65


@pytest.mark.parametrize(("old_count", "expected_accuracy"), [(3, 0.5), (2, 1.0)])
def test_most_frequent_receptacle_wins_only_if_evidence_is_unbalanced(old_count, expected_accuracy):
    cases = [
        AuditCase("pair", "direct", (), "", (("FOOD", "Tomato", new),), {"FOOD": [old] * old_count + [new] * 3})
        for old, new in (("Fridge", "Dresser"), ("Dresser", "Fridge"))
    ]
    majority, first = evaluate_stale_baselines(cases, load_config("level=lifelong"))
    assert (majority.estimate.accuracy, first.estimate.accuracy) == (expected_accuracy, 0.0)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["rule_changes=-1"], "integer from 0 to 20"),
        (["rule_changes=auto"], "needs continuous=true"),
        (["rule_changes=1", "evidence=observed"], "needs told rules"),
        (["continuous=true"], "needs context_minutes"),
        (["level=lifelong", "n_rules=1"], "needs a told and an observed rule"),
    ],
)
def test_invalid_schedule_settings_are_refused(overrides, message):
    with pytest.raises(UserError, match=message):
        load_spec("routine", overrides)
