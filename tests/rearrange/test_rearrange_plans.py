"""Invariants of sampled episodes and plans, and the memoryless solvers that they keep at chance."""

from collections import Counter
from contextlib import suppress
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen.audit.report import build_audit_reports
from datagen.core.measurements import AuditMeasurements
from datagen.errors import RejectionError, UserError
from datagen.generation.spec_loading import load_spec
from datagen.planning.episode_plan import CommandStep
from datagen.utils.rng import RngStreams
from datagen.world.house import PlacementPose
from datagen.world.placement.pose_sampling import is_in_compartment
from datagen.world.sources.builtin import build_house
from rearrange_gen import language
from rearrange_gen.audit import AuditCase, evaluate_memoryless_baselines
from rearrange_gen.sampling import sample_episode

CATEGORIES = [f"C{index}" for index in range(24)]


def sample_synthetic_episode(seed, n_surfaces=6, n_receptacles=1, n_moved=10, optional_kinds=()):
    def build_poses(prefix, count, pose_count):
        return {
            f"{prefix}{i}": [PlacementPose((i, j, 0), 0, f"{prefix}{i}") for j in range(pose_count)]
            for i in range(count)
        }

    return sample_episode(
        build_poses("s", n_surfaces, 6),
        build_poses("r", n_receptacles, 2),
        CATEGORIES,
        n_moved,
        0.1,
        RngStreams(seed, 0),
        optional_kinds,
    )


@cache
def plan_group(index, *overrides):
    for retry in range(8):
        with suppress(RejectionError):
            return load_spec("rearrange", overrides).generator.plan_episodes(
                build_house(index), RngStreams(5, index, retry)
            )
    raise AssertionError(f"house {index} has no plan")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(6, 8), st.integers(1, 2), st.integers(6, 10))
def test_sample_uses_poses_once_and_balances_surfaces(seed, n_surfaces, n_receptacles, n_moved):
    result = sample_synthetic_episode(seed, n_surfaces, n_receptacles, n_moved)
    poses = [pose for obj in result.objects for pose in obj.poses]
    assert len(set(poses)) == len(poses)
    displaced = {obj for kind, objects, *_ in result.queries if kind == "restore_displaced" for obj in objects}
    final_counts = Counter(obj.poses[-1].support for obj in result.objects if obj not in displaced)
    assert [final_counts[f"s{index}"] for index in range(n_surfaces)] == [3] * n_surfaces
    assert final_counts["r0"] + final_counts["r1"] >= 1
    assert len({obj for obj, _ in result.moves}) == n_moved < len(result.moves)
    assert all(len({pose.support for pose in obj.poses}) == len(obj.poses) for obj in result.objects)
    assert len(result.queries) >= 10 and not any(result.moves[-1][0] in objects for _, objects, *_ in result.queries)


def test_answers_are_uniform_over_locations():
    answers = Counter()
    for seed in range(700):
        for kind, (obj, *_), *_ in sample_synthetic_episode(seed).queries:
            answers[kind, obj.poses[-1 if kind == "find_target" else 0].support] += 1
    for kind in {kind for kind, _ in answers}:
        counts = np.array([count for (answer_kind, _), count in answers.items() if answer_kind == kind])
        assert len(counts) == 6 + (kind == "find_target")
        assert abs(counts / counts.mean() - 1).max() < 0.2


def test_receptacle_poses_have_distinct_yaws():
    relative_yaws = []
    for house in (plan_group(index).plan.house for index in range(40)):
        inside = [(obj, house.furniture_by_name[obj.on]) for obj in house.objects if obj.name[0] == "o"]
        relative_yaws += [
            (obj.yaw - furniture.yaw) % np.pi
            for obj, furniture in inside
            if is_in_compartment(furniture, PlacementPose(obj.pos, 0, ""))
        ]
    assert len(relative_yaws) > 15 and np.diff(np.sort(relative_yaws)).min() > 1e-7


def test_wording_and_length_do_not_change_queries_or_answers():
    default, varied = plan_group(0), plan_group(0, "wording=varied", "context_minutes=120")
    assert (default.plan.house, default.moves, default.locations) == (varied.plan.house, varied.moves, varied.locations)
    assert [(spec.answers, spec.query) for spec in default.query_specs] == [
        (spec.answers, spec.query) for spec in varied.query_specs
    ]
    assert [spec.text for spec in default.query_specs] == [
        spec.text for spec in plan_group(0, "context_minutes=120").query_specs
    ]
    commands = [
        [step.text for step in group.plan.steps if isinstance(step, CommandStep)] for group in (default, varied)
    ]
    assert commands[0] != commands[1] and all(text.startswith("Pick up the ") for text in commands[0])


@pytest.mark.parametrize(
    ("kind", "fixed"),
    [
        ("find_target", "Pick up the mug you moved earlier."),
        ("find_distractor", "Pick up the mug."),
        ("restore_moved", "Put the mug back where it was before you first moved it."),
        ("find_absent", "Pick up the mug."),
        ("find_order", "Pick up the object that you moved just before you last moved the mug."),
        ("restore_previous", "Put the mug back where it was before you last moved it."),
        ("restore_displaced", "Someone has moved this mug. Put it back."),
    ],
)
def test_query_has_fixed_and_varied_wording(kind, fixed):
    rng = np.random.default_rng(0)
    assert language.format_query(kind, ["mug"], None) == fixed
    assert len({language.format_query(kind, ["mug"], rng) for _ in range(60)}) >= 8


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("n_moved=11", "from 6 to 10"),
        ("n_moved=[9,7]", "low end first"),
        ("objects=[Apple,Ladle]", "Ladle is too large"),
        ("objects=[Apple,Tomato]", "could be taken for the Apple"),
        ("objects=[Apple,Mug]", "takes 16"),
        ("context_minutes=721", "720"),
    ],
)
def test_invalid_config_is_rejected(setting, cause):
    with pytest.raises(UserError, match=cause):
        load_spec("rearrange", [setting])


@pytest.fixture(scope="module")
def cases():
    generator = load_spec("rearrange").generator
    rows = [(index, row) for index in range(40) for row in generator.get_planned_rows(plan_group(index), "test")]
    return [AuditCase(index, row.kind, row.hints, answer, row.length) for index, row in rows for answer in row.answers]


def find_shortcuts(cases):
    (audit,) = build_audit_reports(
        [("find", "plans", AuditMeasurements(40, list(evaluate_memoryless_baselines(cases))))]
    )
    return {finding.solver for finding in audit.shortcuts}


def test_no_memoryless_solver_beats_chance(cases):
    assert find_shortcuts(cases) == set()


@pytest.mark.parametrize(
    ("solver", "select_option"),
    [
        ("the nearest place", lambda features: np.argmin(features.distance_m)),
        ("the farthest place", lambda features: np.argmax(features.distance_m)),
        ("the usual distance for a context this long", lambda features: np.argsort(features.distance_m)[1]),
        ("the place most nearly in the query picture", lambda features: np.argmin(features.turn_rad)),
        ("the largest place", lambda features: np.argmax(features.area_m2)),
        ("the place last mentioned", lambda features: np.argmax(features.last_mention)),
        ("the place least often mentioned", lambda features: np.argmin(features.mentions)),
        ("the usual position in the list of options", lambda features: 2),
        ("common sense: the category's usual furniture", lambda features: features.kinds.index(min(features.kinds))),
        ("common sense: the category's usual room", lambda features: features.rooms.index(max(features.rooms))),
    ],
)
def test_solver_detects_nonuniform_answers(cases, solver, select_option):
    def bias_answer(case):
        return case.answer.model_copy(update={"option": int(select_option(case.features)), "category": "Mug"})

    assert solver in find_shortcuts([case._replace(answer=bias_answer(case)) for case in cases])


@pytest.mark.parametrize(("solver", "change"), [("most", 1), ("least", -1)])
def test_counting_detects_unbalanced_surfaces(cases, solver, change):
    def shift_object_count(case):
        objects = [count + change * (index == case.answer.option) for index, count in enumerate(case.features.objects)]
        return case.features.model_copy(update={"objects": objects})

    assert f"the {solver} crowded place, by exploring" in find_shortcuts(
        [case._replace(features=shift_object_count(case)) for case in cases]
    )


def test_search_detects_that_only_targets_are_enclosed(cases):
    def make_enclosed_twin_the_target(case):
        option, twin = sorted((case.answer.option, case.answer.twin), key=lambda index: not case.features.inside[index])
        return case._replace(answer=case.answer.model_copy(update={"option": option, "twin": twin}))

    targets = [
        case._replace(episode=(n, case.episode)) for n in range(4) for case in cases if case.kind == "find_target"
    ]
    assert "the alike object that is shut in, by exploring" in find_shortcuts(
        [make_enclosed_twin_the_target(case) for case in targets]
    )


def test_twin_and_target_are_equally_often_in_a_receptacle():
    counts = Counter()
    for seed in range(1500):
        result = sample_synthetic_episode(seed, n_moved=6)
        inside = [obj for obj in result.objects if obj.poses[-1].support == "r0"]
        targets = {objects[0].category for kind, objects, *_ in result.queries if kind == "find_target"}
        counts.update(len(obj.poses) > 1 for obj in inside if obj.category in targets)
        assert any(obj.category not in targets and len(obj.poses) > 1 for obj in inside)
    assert counts[True] == pytest.approx(counts[False], rel=0.12) and counts[True] > 500


def test_duplicates_predict_source_only_in_biased_sample(cases):
    template = next(case for case in cases if case.kind == "restore_moved" and len(case.features.kinds) == 6)
    sources = []
    for seed in range(2000):
        result = sample_synthetic_episode(seed, n_moved=7)
        category_counts = Counter(obj.category for obj in result.objects)
        duplicate_counts = Counter(obj.poses[-1].support for obj in result.objects if category_counts[obj.category] > 1)
        features = template.features.model_copy(
            update={"doubles": [duplicate_counts[f"s{index}"] for index in range(6)]}
        )
        for kind, (obj, *_), *_ in result.queries:
            if kind == "restore_moved" and obj.poses[-1].support != "r0":
                source, now = (int(obj.poses[pose_index].support[1]) for pose_index in (0, -1))
                answer = template.answer.model_copy(update={"option": source, "now": now})
                sources.append(template._replace(episode=seed, features=features, answer=answer))

    def compute_p_value(cases):
        return next(result.p_value for result in evaluate_memoryless_baselines(cases) if "look-alikes" in result.solver)

    assert (
        compute_p_value(sources)
        > 0.05
        > 0.001
        > compute_p_value([case for case in sources if case.features.doubles[case.answer.option]])
    )
