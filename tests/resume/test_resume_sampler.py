"""Statistical properties and invariants of resume plans."""

import math
import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest, chisquare

from datagen.errors import RejectionError
from datagen.language.phrasing import spell_number
from datagen.planning.episode_plan import CommandStep, CutStep, SubtaskPlan
from datagen.planning.scene_builder import get_confusable_categories
from datagen.planning.skill_specs import Carry, Close, Open, Visit
from datagen.utils.rng import RngStreams
from resume_gen import planning
from resume_gen.schema import count_stints
from tests.resume.planning import load_generator, load_house, plan_groups, plan_rows, plan_with_retries

EPISODE_COUNT = 600
UNCOUNTED_VISIT_OVERRIDES = ("visit_wording=every", "tasks.visit_rooms=1")


def assert_frequencies(values, weights):
    counts = Counter(values)
    total = sum(weights.values())
    assert set(counts) == set(weights)
    for name, weight in weights.items():
        assert binomtest(counts[name], counts.total(), weight / total).pvalue > 1e-4, (name, counts)


def get_units(group):
    return [step for step in group.plan.steps if isinstance(step, SubtaskPlan)]


def get_tasks(group):
    return list(group.schedule.episode_tasks.tasks.values())


def get_errands(group):
    return list(group.schedule.episode_tasks.errands.values())


def test_sampled_frequencies_match_config_weights():
    config = load_generator().config
    planned = plan_groups(EPISODE_COUNT)
    assert_frequencies((group.variant_name for group in planned), config.variants)
    assert_frequencies((task.type for group in planned for task in get_tasks(group)), config.tasks)
    assert_frequencies((errand.type for group in planned for errand in get_errands(group)), config.errands)
    appliances = (
        group.plan.house.furniture_by_name[task.appliance].kind
        for group in planned
        for task in get_tasks(group)
        if task.appliance
    )
    assert_frequencies(appliances, dict.fromkeys(config.appliances, 1))
    categories = (task.category for group in planned for task in get_tasks(group) if task.category)
    assert_frequencies(categories, dict.fromkeys(config.objects, 1))
    scopes = (errand.fetch_scope for group in planned for errand in get_errands(group) if errand.fetch_scope)
    assert_frequencies(scopes, {"same_surface": 1, "same_room": 1, "other_room": 1})
    assert_frequencies((row.cut_site for row in plan_rows(EPISODE_COUNT)), {"unit": 42, "errand_end": 58})
    controls = (task.k_dst == 0 for group in planned for task in get_tasks(group) if task.category)
    assert_frequencies(controls, {True: 14, False: 86})


def test_distinct_task_types_follow_uneven_weights():
    weights = {"press_button": 0.45, "visit_rooms": 0.4, "move_objects": 0.15}
    planned = plan_groups(
        150, "tasks.put_in_container=0", *(f"tasks.{name}={weight}" for name, weight in weights.items())
    )
    assert all(first.type != second.type for first, second in map(get_tasks, planned))
    assert_frequencies((task.type for group in planned for task in get_tasks(group)), weights)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(seed=st.integers(0, 2**62), index=st.integers(0, 50))
def test_work_switches_only_on_commands_and_every_stint_has_a_unit(seed, index):
    group = plan_with_retries(load_generator(), load_house(index), seed, index)
    steps = group.plan.steps
    commands = [(step.kind, step.task_id) for step in steps if isinstance(step, CommandStep)]
    start_1, stop_1, resume_1 = ("task_start", "T1"), ("stop_errand", "T1"), ("resume", "T1")
    middle = {"A": [], "B": [resume_1, stop_1], "C": [resume_1]}[group.variant_name]
    assert commands == [start_1, stop_1, *middle, ("task_start", "T2"), ("stop_errand", "T2")]
    for before, step in pairwise((None, *steps)):
        if isinstance(step, CommandStep):
            assert before is None or isinstance(before, CutStep)
            commanded_id = step.errand or step.task_id
        elif isinstance(step, SubtaskPlan):
            assert step.task_id == commanded_id
        if isinstance(before, SubtaskPlan):
            assert step.site == ("unit" if before.task_id.startswith("T") else "errand_end")
        if isinstance(before, CommandStep) and before.kind != "stop_errand":
            assert isinstance(step, SubtaskPlan)
    done = Counter(unit.task_id for unit in get_units(group))
    assert [done[task.task_id] == task.n for task in get_tasks(group)] == [group.variant_name == "C", False]


def test_rows_match_remaining_units_of_plan():
    for group in plan_groups(EPISODE_COUNT):
        planned = load_generator().get_planned_rows(group, "test")
        pending_ids = [[slot.task_id for slot in row.pending] for row in planned]
        assert pending_ids == ([["T2"]] if group.variant_name == "C" else [["T1"], ["T1", "T2"]])
        assert planned[0].pending[0].m == planned[-1].pending[0].m
        for row, query in zip(planned, group.plan.queries, strict=True):
            earlier_steps = group.plan.steps[: group.plan.steps.index(CutStep(row.cut_id, row.cut_site))]
            done = Counter(step.task_id for step in earlier_steps if isinstance(step, SubtaskPlan))
            assert [command.text for command in row.commands] == [
                step.text for step in earlier_steps if isinstance(step, CommandStep)
            ]
            assert {item.task_id for item in row.finished} == set(done) - {slot.task_id for slot in row.pending}
            assert Counter(unit.task_id for unit in query.subtasks) == {slot.task_id: slot.r for slot in row.pending}
            for slot in row.pending:
                assert (slot.m, slot.r) == (done[slot.task_id], slot.n - slot.m)
                assert slot.n - count_stints(row.commands, slot.task_id) >= 2


def test_m_is_uniform_given_n_and_stint_count():
    last_rows = {row.house: row for row in plan_rows(EPISODE_COUNT)}.values()
    counts = Counter(
        (slot.n, count_stints(row.commands, slot.task_id), slot.m) for row in last_rows for slot in row.pending
    )
    assert {(n, s) for n, s, _ in counts} == {(3, 1), (4, 1), (5, 1), (4, 2), (5, 2)}
    assert all(s <= m < n for n, s, m in counts)
    for n, s in {(n, s) for n, s, _ in counts}:
        assert chisquare([counts[n, s, m] for m in range(s, n)]).pvalue > 1e-4


def test_balanced_object_counts_are_n_or_n_plus_one():
    slots = [
        pair
        for row in plan_rows(EPISODE_COUNT)
        for pair in zip(row.pending, row.sight.pending, strict=True)
        if pair[1].source
    ]
    for slot, observation in slots:
        assert len(observation.source.objects) == slot.supply_detail.on > slot.r
        assert len(observation.source.objects) - slot.n in (0, 1)
        assert len(observation.destination.objects) in ((slot.m,) if slot.is_control else (slot.n, slot.n + 1))
    assert {slot.pre_existing.src for slot, _ in slots} == {1, 2, 3, 4, 5}
    assert {slot.pre_existing.dst for slot, _ in slots} == {0, 1, 2, 3, 4, 5}


@pytest.mark.parametrize(
    ("setting", "key", "values"), [("k_src=[1,4]", "k_src", {1, 2, 3, 4}), ("k_dst=0", "k_dst", {0})]
)
def test_spare_setting_changes_only_its_count(setting, key, values):
    def extract_other_fields(group):
        episode_tasks = [task.model_dump(exclude={key, "actors"}) for task in get_tasks(group)], get_errands(group)
        return (
            episode_tasks,
            group.plan.house.furniture,
            group.plan.start_pose,
            [cut_state.units_done for cut_state in group.schedule.queried_cut_states],
        )

    changed = plan_groups(60, setting)
    assert list(map(extract_other_fields, changed)) == list(map(extract_other_fields, plan_groups(EPISODE_COUNT)[:60]))
    assert {getattr(task, key) for group in changed for task in get_tasks(group) if task.category} == values


def test_rejections_furniture_and_stint_durations_are_independent_of_answers(monkeypatch):
    def iter_placements():
        for index in range(60):
            try:
                group = load_generator(*UNCOUNTED_VISIT_OVERRIDES).plan_episodes(
                    load_house(index), RngStreams(7, index)
                )
                visits = [task.task_id for task in get_tasks(group) if task.rooms]  # Their trips cannot fail here.
                yield (
                    group.plan.house.furniture,
                    get_errands(group),
                    [task.utterance for task in get_tasks(group)],
                    [
                        stint.estimated_duration_s
                        for stint in group.schedule.episode_tasks.stints
                        if stint.task_id not in visits
                    ],
                )
            except RejectionError as rejection:
                yield rejection.reason

    expected = list(iter_placements())
    sample_answers = planning.sample_answers
    monkeypatch.setattr(
        planning,
        "sample_answers",
        lambda variant, n, controls, _: sample_answers(variant, n, controls, RngStreams(99, sum(n.values()))["other"]),
    )
    assert list(iter_placements()) == expected
    assert any(isinstance(result, str) for result in expected)


def test_retry_keeps_task_types_and_answers():
    def extract_answers(retry):
        group = load_generator().plan_episodes(load_house(3), RngStreams(7, 3, retry))
        return [(task.type, task.n, task.category) for task in get_tasks(group)], [
            cut_state.units_done for cut_state in group.schedule.queried_cut_states
        ]

    assert extract_answers(0) == extract_answers(1)


def test_task_actors_include_every_confusable_object():
    for group in plan_groups(EPISODE_COUNT):
        house = group.plan.house
        for task in (task for task in get_tasks(group) if task.category):
            confusable_objects = [
                obj for obj in house.objects if obj.category in get_confusable_categories(task.category)
            ]
            assert [obj.name for obj in confusable_objects] == task.actors
            assert len({obj.style for obj in confusable_objects}) == 1
            assert Counter(obj.on for obj in confusable_objects) == Counter(
                {task.src_surface: task.n + task.k_src, task.destination: task.k_dst}
            )
            assert task.src_surface not in (task.destination, house.furniture_by_name[task.destination].on)


def test_errands_use_disjoint_bodies_and_match_the_house():
    for group in plan_groups(EPISODE_COUNT):
        house = group.plan.house
        used = [
            body for task in get_tasks(group) for body in (task.src_surface, task.target, *(task.actors or ())) if body
        ]
        for errand in get_errands(group):
            used += {errand.target, errand.src_surface, errand.dst_surface} - {None}
            skill = group.schedule.episode_tasks.subtask_templates[errand.task_id][0].skill_spec
            if isinstance(skill, Open | Close):
                assert house.furniture_by_name[errand.target].starts_open == isinstance(skill, Close)
                continue
            obj = house.objects_by_name[errand.target]
            assert obj.on == errand.src_surface
            assert [other.category for other in house.objects].count(obj.category) == 1
            if isinstance(skill, Carry):
                destination = house.furniture_by_name[skill.destination.support]
                scope = (
                    "same_surface"
                    if destination.name == obj.on
                    else "same_room"
                    if destination.room == obj.room
                    else "other_room"
                )
                assert errand.fetch_scope == scope
                assert (
                    scope != "same_surface"
                    or math.dist(obj.pos, skill.destination.pos) >= max(destination.size[:2]) / 2
                )
        assert len(used) == len(set(used))


def test_sentences_state_n_and_contain_no_ids():
    for group in plan_groups(EPISODE_COUNT):
        texts = [step.text for step in group.plan.steps if isinstance(step, CommandStep)] + [
            unit.description for unit in get_units(group)
        ]
        assert all(re.fullmatch(r"[A-Z][a-z ,—-]+\.", text) for text in texts), texts
        assert all(f" {spell_number(task.n)} " in task.utterance for task in get_tasks(group))


def test_uncounted_visit_excludes_unvisited_rooms():
    for group in plan_groups(80, *UNCOUNTED_VISIT_OVERRIDES):
        episode_tasks = group.schedule.episode_tasks
        doors = {frozenset(door.rooms) for door in group.plan.house.doors}
        for visit in (task for task in get_tasks(group) if task.rooms):
            assert (visit.utterance, visit.n_stated) == ("Navigate to every room in the house.", False)
            visited = []
            for unit in get_units(group):
                if isinstance(unit.skill_spec, Visit):
                    assert not visited or any({unit.skill_spec.room, room} in doors for room in visited)
                    visited.append(unit.skill_spec.room)
                assert set(unit.excluded_rooms) == (set(visit.rooms) - set(visited) if visited else set())
                assert episode_tasks.subtask_templates[unit.task_id][0].end_room not in unit.excluded_rooms
                assert (
                    unit.obj not in group.plan.house.objects_by_name
                    or group.plan.house.objects_by_name[unit.obj].room not in unit.excluded_rooms
                )
    assert (
        sum(
            task.type == "visit_rooms"
            for group in plan_groups(80, *UNCOUNTED_VISIT_OVERRIDES)
            for task in get_tasks(group)
        )
        > 70
    )


def test_house_with_unreachable_rooms_gets_no_visit_task():
    doorless_house = replace(load_house(0), doors=load_house(0).doors[:0])
    generator = load_generator("tasks.visit_rooms=1", "errands.fetch_one=0")
    assert all(task.type != "visit_rooms" for task in get_tasks(plan_with_retries(generator, doorless_house, 7, 0)))
    with pytest.raises(RejectionError, match="too_few_tasks_fit"):
        load_generator("tasks.move_objects=0", "tasks.put_in_container=0").plan_episodes(
            doorless_house, RngStreams(7, 0)
        )
