"""Properties of twin pairs that are planned in built-in houses."""

from collections import Counter
from dataclasses import replace

import pytest

from datagen.errors import RejectionError
from datagen.generation.spec_loading import load_spec
from datagen.language.referring_expressions import ReferringExpressions
from datagen.planning.episode_plan import CommandStep, SubtaskPlan
from datagen.utils.rng import RngStreams
from datagen.validation.language import ReferenceResolver
from datagen.world.catalog import FURNITURE
from datagen.world.sources.builtin import build_house
from routine_gen.language import PUT_AWAY_TEMPLATES, format_put_away_command, matches_any_template

ATTEMPT_COUNT = 10


@pytest.fixture(scope="module")
def spec():
    return load_spec("routine", ["decoy=true"])


def plan_with_retries(generator, house, attempt):
    for retry in range(8):
        try:
            return generator.plan_episodes(house, RngStreams(11, attempt, retry))
        except RejectionError as error:
            last_error = error
    raise last_error


@pytest.fixture(scope="module")
def pairs(spec):
    return [plan_with_retries(spec.generator, build_house(attempt), attempt) for attempt in range(ATTEMPT_COUNT)]


def get_subtasks(episode):
    return [step for step in episode.steps if isinstance(step, SubtaskPlan)]


def test_twins_differ_only_in_destinations(pairs):
    for pair in pairs:
        plan, twin_plan = pair.episodes
        assert (plan.name[-2:], twin_plan.name[-2:]) == ("_a", "_b")
        assert (plan.house, plan.start_pose, plan.steps[-3:]) == (
            twin_plan.house,
            twin_plan.start_pose,
            twin_plan.steps[-3:],
        )
        assert [query.state_override for query in plan.queries] == [query.state_override for query in twin_plan.queries]
        for first, second in zip(get_subtasks(plan), get_subtasks(twin_plan), strict=True):
            assert first.obj == second.obj
            assert first.skill_spec.destination.support != second.skill_spec.destination.support


def test_house_has_no_class_members_except_evidence_and_parked_holdouts(pairs, spec):
    pool = spec.generator.config.pool
    for pair in pairs:
        scene = pair.scene
        house = scene.house
        excluded_categories = {
            category
            for name in pair.sampled_rules.receptacle_options
            for category in pool[name].categories + pool[name].lookalikes
        }
        excluded_categories.add(pair.sampled_rules.decoy_category)
        rooms = {
            scene_object.name: scene_object.room
            for scene_object in house.objects
            if scene_object.category in excluded_categories
        }
        assert {name for name, room in rooms.items() if room is not None} == {item.obj for item in scene.told_evidence}
        assert {name for name, room in rooms.items() if room is None} == {
            item.obj for item in scene.holdouts + scene.decoys
        }
        assert not any(furniture.kind in excluded_categories for furniture in house.furniture)


def test_evidence_of_one_category_starts_on_surfaces_with_different_names(pairs):
    for pair in pairs:
        names = ReferringExpressions(pair.scene.house)
        sources = [(item.category, names.describe(item.pose.support)) for item in pair.scene.told_evidence]
        assert len(set(sources)) == len(sources)
        assert not {item.pose.support for item in pair.scene.told_evidence} & set(
            pair.scene.receptacles_by_kind.values()
        )


def test_command_names_object_surface_and_receptacle(pairs):
    for episode in (episode for pair in pairs for episode in pair.episodes):
        names = ReferringExpressions(episode.house)
        commands = [step.text for step in episode.steps if isinstance(step, CommandStep)]
        for text, unit in zip(commands, get_subtasks(episode), strict=True):
            assert text.startswith(
                f"Put the {names.get_noun(unit.obj)} on {names.describe(episode.house.objects_by_name[unit.obj].on)} in"
            )
            assert text.endswith(f" {names.describe(unit.skill_spec.destination.support)}.")


def test_command_uses_into_after_room_qualifier():
    assert (
        format_put_away_command("Apple", "the countertop", "the fridge")
        == "Put the apple on the countertop in the fridge."
    )
    assert format_put_away_command("Egg", "the desk in the study", "the fridge").endswith(
        "in the study into the fridge."
    )


def test_planned_answers_are_common_sense_in_exactly_one_twin(pairs, spec):
    for pair in pairs:
        common_sense_counts = Counter()
        decoy_count = 0
        for row in spec.generator.get_planned_rows(pair, "id"):
            decoy_count += sum(item.receptacle is None for item in row.holdout)
            for item in (item for item in row.holdout if item.receptacle):
                common_sense_counts[row.kind, item.obj] += (
                    item.receptacle == spec.generator.config.pool[item.object_class].receptacles[0]
                )
        assert list(common_sense_counts.values()) == [1] * 5
        assert decoy_count == 2


def test_empty_house_gets_required_furniture(spec):
    for attempt in range(ATTEMPT_COUNT):
        pair = plan_with_retries(spec.generator, replace(build_house(attempt), furniture=(), objects=()), attempt)
        house = pair.scene.house
        assert {house.furniture_by_name[body].kind for body in pair.scene.receptacles_by_kind.values()} == set(
            pair.sampled_rules.receptacle_kinds
        )
        assert "table" in FURNITURE[house.furniture_by_name[pair.scene.query_table].kind].tags
        assert {furniture.name for furniture in house.furniture} <= {
            edit.name for edit in house.edits if edit.change == "added"
        }


def test_undersized_dresser_is_not_used():
    spec = load_spec("routine", ["~pool.TOOL", "~pool.TOY", "~pool.STATIONERY"])
    house = build_house(0)
    shrunk_furniture = tuple(
        replace(furniture, size=(0.3, 0.3, furniture.size[2])) if furniture.kind == "Dresser" else furniture
        for furniture in house.furniture
    )
    assert shrunk_furniture != house.furniture
    scene = plan_with_retries(spec.generator, replace(house, furniture=shrunk_furniture), 0).scene
    assert scene.house.furniture_by_name[scene.receptacles_by_kind["Dresser"]].size == FURNITURE["Dresser"].size


def test_house_without_free_space_is_rejected(spec):
    house = build_house(0)
    closet = replace(house.rooms[0], polygon=((0.0, 0.0), (1.6, 0.0), (1.6, 1.6), (0.0, 1.6)))
    with pytest.raises(RejectionError, match="no_receptacle"):
        plan_with_retries(
            spec.generator, replace(house, rooms=(closet,), doors=(), windows=(), furniture=(), objects=()), 0
        )


def test_planning_is_deterministic(pairs, spec):
    assert plan_with_retries(spec.generator, build_house(3), 3) == pairs[3]


def test_varied_commands_are_unambiguous():
    generator = load_spec("routine", ["level=hard"]).generator
    used_templates = set()
    for attempt in range(2 * ATTEMPT_COUNT):
        pair = plan_with_retries(generator, build_house(attempt), attempt)
        resolver = ReferenceResolver(pair.scene.house)
        assert resolver.refers_to_bodies(pair.query_specs[1].text, pair.scene.query_table)
        for episode in pair.episodes:
            for command, unit in zip(
                (step for step in episode.steps if isinstance(step, CommandStep)), get_subtasks(episode), strict=True
            ):
                scene_object = episode.house.objects_by_name.get(unit.obj)
                assert resolver.refers_to_bodies(
                    command.text,
                    unit.obj,
                    *((scene_object.on, unit.skill_spec.destination.support) if scene_object else ()),
                )
                used_templates |= {
                    template for template in PUT_AWAY_TEMPLATES if matches_any_template(command.text, [template])
                }
    assert len(used_templates) >= 8


def test_longer_context_only_extends_chores(pairs):
    longer = plan_with_retries(load_spec("routine", ["decoy=true", "context_minutes=90"]).generator, build_house(3), 3)
    for longer_plan, default_plan in zip(longer.episodes, pairs[3].episodes, strict=True):
        *start, chores, end = longer_plan.steps
        assert chores.min_end_time_s == 90 * 60
        assert replace(longer_plan, steps=(*start, replace(chores, min_end_time_s=0), end)) == default_plan
