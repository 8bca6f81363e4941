"""Invariants of continuous episodes at their full length, without simulation."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen.errors import UserError
from datagen.generation.spec_loading import load_spec
from datagen.planning.episode_plan import CommandStep
from datagen.utils.rng import RngStreams
from datagen.world.house import PlacementPose
from rearrange_gen import continuous_sampling
from rearrange_gen.audit import AuditCase
from rearrange_gen.schema import OPTIONAL_QUERY_KINDS, AuditFeatures, PlannedAnswer
from tests.rearrange.test_rearrange_plans import CATEGORIES, find_shortcuts, plan_group


def sample_episode(seed, surface_count=6, move_count=350):
    surfaces = {f"s{i}": [PlacementPose((i, j, 0), 0, f"s{i}") for j in range(6)] for i in range(surface_count)}
    return continuous_sampling.sample_continuous_episode(
        surfaces, CATEGORIES[:18], move_count, RngStreams(seed, 0), OPTIONAL_QUERY_KINDS
    )


def get_poses(sample, move_count):
    poses = {obj.name: obj.poses[0] for obj in sample.objects}
    return poses | {obj.name: obj.poses[pose_index] for obj, pose_index in sample.moves[:move_count]}


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(6, 8), st.integers(1, 400))
def test_no_pose_is_shared_and_counts_are_equal_at_every_cut(seed, surface_count, move_count):
    sample = sample_episode(seed, surface_count, move_count)
    poses = get_poses(sample, 0)
    for obj, pose_index in sample.moves:
        assert obj.poses[pose_index] not in poses.values()
        assert obj.poses[pose_index].support != poses[obj.name].support
        poses[obj.name] = obj.poses[pose_index]
    for cut in {query.move_count for query in sample.queries}:
        assert set(Counter(pose.support for pose in get_poses(sample, cut).values()).values()) == {5}


@pytest.mark.parametrize("seed", range(4))
def test_four_hours_have_many_rows_with_short_and_long_gaps(seed):
    sample = sample_episode(seed)
    categories = [obj.category for obj, _ in sample.moves]
    evidence_indices = []
    gaps = []
    for query in sample.queries:
        named_category = (query.reference or query.objects[0]).category
        if indices := [index for index in range(query.move_count) if categories[index] == named_category]:
            evidence_indices.append(indices[0 if query.kind == "restore_moved" else -1])
            gaps.append(query.move_count - evidence_indices[-1])
    assert len(sample.objects) >= 30 and len(sample.queries) >= 40
    assert np.histogram(evidence_indices, 4, (0, len(categories)))[0].max() <= 0.4 * len(evidence_indices)
    assert 3 < min(gaps) < 10 and max(gaps) > len(categories) / 4


def build_counting_cases():
    """Return `restore_previous` cases whose only informative feature is the number of objects on each surface."""
    cases = []
    for seed in range(60):
        sample = sample_episode(seed, move_count=80)
        for query in sample.queries:
            if query.kind == "restore_previous":
                (obj,) = query.objects
                counts = Counter(pose.support for pose in get_poses(sample, query.move_count).values())
                own_move_count = sum(moved is obj for moved, _ in sample.moves[: query.move_count])
                features = AuditFeatures(
                    **dict.fromkeys(("rooms", "kinds"), ("",) * 6),
                    **dict.fromkeys(("distance_m", "turn_rad", "inside", "area_m2"), (0,) * 6),
                    **dict.fromkeys(("doubles", "mentions", "last_mention"), (0,) * 6),
                    objects=[counts[f"s{index}"] for index in range(6)],
                )
                option = int(obj.poses[own_move_count - 1].support[1])
                answer = PlannedAnswer(category=obj.category, option=option, now=None, twin=None)
                cases.append(AuditCase(seed, query.kind, features, answer, query.move_count))
    return cases


def test_counting_finds_the_vacancy_only_if_counts_are_not_equalized(monkeypatch):
    assert find_shortcuts(build_counting_cases()) == set()
    monkeypatch.setattr(continuous_sampling._MoveSampler, "_equalize_counts", lambda self: None)
    assert "the least crowded place, by exploring" in find_shortcuts(build_counting_cases())


def test_lifelong_plan_has_hundreds_of_commands_that_name_no_location():
    group = plan_group(0, "level=lifelong")
    commands = [step.text for step in group.plan.steps if isinstance(step, CommandStep)]
    names = {name for location in group.locations for name in (location.room, location.surface)}
    assert len(commands) == len(group.moves) > 200 and len(group.query_specs) >= 40
    assert not any(name in command for name in names for command in commands)
    assert len({location.room for location in group.locations}) >= 3


def test_move_count_follows_length_and_pace():
    short, long, slow = (
        len(plan_group(0, "level=lifelong", *overrides).moves) for overrides in (["context_minutes=60"], [], ["pace=1"])
    )
    assert long / short == pytest.approx(4, rel=0.15) and long / slow == pytest.approx(1.8, rel=0.15)


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        (["level=lifelong", "n_moved=8"], "n_moved=8"),
        (["level=lifelong", "multi_fraction=0.2"], "multi_fraction=0.2"),
        (["level=lifelong", "context_minutes=2"], "context_minutes=5 or more"),
        (["level=lifelong", "objects=[Apple,Mug]"], "takes 16"),
        (["continuous=true"], "use level=lifelong"),
        (["n_moved=null"], "needs continuous=true"),
    ],
)
def test_invalid_config_is_rejected(overrides, cause):
    with pytest.raises(UserError, match=cause):
        load_spec("rearrange", overrides)
