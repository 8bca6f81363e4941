"""How `find_order`, `restore_previous` and `find_absent` are sampled and audited."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen.generation.spec_loading import load_spec
from rearrange_gen.audit import AuditCase
from rearrange_gen.schema import OPTIONAL_QUERY_KINDS, get_pooled_kind
from tests.rearrange.test_rearrange_plans import find_shortcuts, plan_group, sample_synthetic_episode

ALL_KINDS = tuple(f"{kind}=true" for kind in OPTIONAL_QUERY_KINDS)


def plan_cases(episode_count, *overrides):
    generator = load_spec("rearrange", overrides).generator
    return [
        AuditCase(index, get_pooled_kind(row.kind), row.hints, answer, row.length)
        for index in range(episode_count)
        for row in generator.get_planned_rows(plan_group(index, *overrides), "test")
        for answer in row.answers
    ]


@pytest.fixture(scope="module")
def cases():
    return plan_cases(16, *ALL_KINDS)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(6, 8), st.integers(1, 2), st.integers(6, 10))
def test_optional_queries_match_the_moves(seed, n_surfaces, n_receptacles, n_moved):
    sample = sample_synthetic_episode(seed, n_surfaces, n_receptacles, n_moved, OPTIONAL_QUERY_KINDS)
    order = [obj for obj, _ in sample.moves]
    categories = [obj.category for obj in sample.objects]
    kind_counts = Counter(get_pooled_kind(query.kind) for query in sample.queries)
    assert kind_counts["find_order"] >= 1 and (kind_counts["restore_previous"], kind_counts["find_distractor"]) == (
        2,
        3,
    )
    for query in sample.queries:
        obj = query.objects[0]
        assert order[-1] not in (obj, query.reference)
        if query.kind == "find_order":
            assert order[::-1][order[::-1].index(query.reference) + 1] == obj
        if query.kind == "restore_previous":
            assert order.count(obj) == 2 and categories.count(obj.category) == 1
        if query.kind == "find_absent":
            assert query.absent_category not in categories


def test_absence_is_as_likely_as_any_one_surface():
    answers = Counter(
        "absent" if query.absent_category else query.objects[0].poses[0].support
        for seed in range(700)
        for query in sample_synthetic_episode(seed, n_moved=6, optional_kinds=["find_absent"]).queries
        if get_pooled_kind(query.kind) == "find_distractor"
    )
    counts = np.array(list(answers.values()))
    assert len(counts) == 7 and abs(counts / counts.mean() - 1).max() < 0.15


def test_disabled_kinds_are_not_stored():
    assert set(load_spec("rearrange", ["find_order=true"]).episode_settings.family) & set(OPTIONAL_QUERY_KINDS) == {
        "find_order"
    }


def test_no_memoryless_solver_beats_chance(cases):
    assert {"find_order", "restore_previous"} < {case.kind for case in cases}
    assert find_shortcuts(cases) == set()


def test_audit_detects_frequent_absence(cases):
    def make_absent(case):
        return case._replace(answer=case.answer.model_copy(update={"option": len(case.features.kinds)}))

    assert "absent, always" in find_shortcuts([make_absent(case) for case in cases if case.features.can_be_absent])


def test_audit_detects_a_short_budget_for_absent_objects(cases):
    budgeted_cases = [
        case._replace(episode=index, budget_steps=400 if case.answer.option == len(case.features.kinds) else 800)
        for index, case in enumerate([case for case in cases if case.features.can_be_absent] * 10)
    ]
    assert "absent if the step budget is the minimum" in find_shortcuts(budgeted_cases)


def test_audit_detects_that_consecutive_moves_end_nearby(cases):
    def select_nearest_candidate(case):
        order = case.answer.order
        option, *others = sorted(
            [case.answer.option, *order.other_candidates], key=order.reference_distance_m.__getitem__
        )
        order = order.model_copy(update={"other_candidates": others})
        return case._replace(answer=case.answer.model_copy(update={"option": option, "order": order}))

    assert "the object nearest to the named one, by exploring" in find_shortcuts(
        [select_nearest_candidate(case) for case in cases if case.answer.order]
    )
