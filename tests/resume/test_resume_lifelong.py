"""The lifelong level: four-hour plans, and one short simulated episode."""

from collections import Counter
from types import SimpleNamespace

import pytest

from datagen.api import Benchmark
from datagen.dataset.reader import Dataset
from datagen.errors import UserError
from datagen.planning.symbolic_state import Event
from datagen.validation.runner import ValidationConfig, validate_dataset
from resume_gen.baselines import answer_from_commands, answer_from_log
from resume_gen.schema import ResumeRow, ResumeSubtasks, count_stints
from resume_gen.scoring import score_answer
from resume_gen.success import find_redone_tasks
from tests.generating import run_generator
from tests.resume.planning import load_generator, plan_groups, plan_rows

LIFELONG = "level=lifelong"
PLAN_COUNT = 6


def list_rows(group):
    return load_generator().get_planned_rows(group, "test")


def test_twenty_or_more_tasks_recur_in_type_and_appliance_but_have_unique_commands():
    for group in plan_groups(PLAN_COUNT, LIFELONG):
        tasks = group.schedule.episode_tasks.tasks.values()
        assert len({task.utterance for task in tasks}) == len(tasks) >= 20
        assert len({task.type for task in tasks}) >= 3
        appliance_counts = Counter(task.appliance for task in tasks if task.appliance)
        assert len(appliance_counts) == 4 and min(appliance_counts.values()) > 1
        assert {command.kind for command in list_rows(group)[-1].commands} == {"task_start", "stop_errand", "resume"}


def test_up_to_four_tasks_are_pending_and_none_share_a_target():
    pending_counts = set()
    for group in plan_groups(PLAN_COUNT, LIFELONG):
        for cut_state in group.schedule.cut_states:
            pending = group.schedule.episode_tasks.get_pending_tasks(cut_state.units_done)
            assert len({task.target for task in pending}) == len(pending)
            pending_counts.add(len(pending))
    assert max(pending_counts) == 4


def test_rows_are_spread_over_the_episode_and_ask_about_work_from_over_an_hour_ago():
    for group in plan_groups(PLAN_COUNT, LIFELONG):
        cut_states = group.schedule.queried_cut_states
        stint_count = len(group.schedule.episode_tasks.stints)
        assert len(cut_states) >= 8
        assert {4 * (len(state.stints) - 1) // stint_count for state in cut_states} == {0, 1, 2, 3}
        gaps_s = []
        for state, row in zip(cut_states, list_rows(group), strict=True):
            task_ids = [stint.task_id for stint in state.stints]
            later_stints = state.stints[task_ids.index(row.pending[0].task_id) + 1 :]
            gaps_s.append(sum(stint.estimated_duration_s for stint in later_stints))
        assert max(gaps_s) > 3600


def test_a_task_has_one_m_and_balanced_counts_at_every_row():
    done_counts = {}
    object_slot_count = 0
    for row in plan_rows(PLAN_COUNT, LIFELONG):
        for slot in row.pending:
            assert done_counts.setdefault((row.house, slot.task_id), slot.m) == slot.m
            assert count_stints(row.commands, slot.task_id) == 1
            if slot.supply_detail and not slot.is_control:
                assert {slot.supply_detail.on, slot.m + slot.pre_existing.dst} <= {slot.n, slot.n + 1}
                object_slot_count += 1
    assert object_slot_count > 10


def test_commands_identify_the_pending_tasks_but_not_their_counts():
    is_correct = []
    chances = []
    for row in plan_rows(PLAN_COUNT, LIFELONG):
        answer = answer_from_commands([command.text for command in row.commands])
        remaining_counts = {item.task: item.remaining for item in answer.unfinished}
        assert remaining_counts.keys() == {slot.utterance for slot in row.pending}
        is_correct += [remaining_counts[slot.utterance] == slot.r for slot in row.pending]
        chances += [1 / (slot.n - 1) for slot in row.pending]
    assert sum(is_correct) < sum(chances) + 0.15 * len(chances)


def test_a_press_redoes_a_finished_task_only_if_no_pending_task_has_its_appliance():
    group = plan_groups(PLAN_COUNT, LIFELONG)[0]
    episode_tasks = group.schedule.episode_tasks
    subtasks = ResumeSubtasks.model_construct(
        tasks=list(episode_tasks.tasks.values()), errands=list(episode_tasks.errands.values())
    )
    row = min(list_rows(group)[2:], key=lambda row: len(row.pending))
    row = row.model_copy(update={"finished": [item for item in row.finished if item.type == "press_button"]})
    pending_appliances = {slot.appliance for slot in row.pending}
    is_redone_by_appliance = {}
    for appliance in {item.target for item in row.finished}:
        summary = SimpleNamespace(events=[Event(0, "pressed", appliance)])
        is_redone_by_appliance[appliance] = bool(find_redone_tasks(row, subtasks, summary))
    assert is_redone_by_appliance == {name: name not in pending_appliances for name in is_redone_by_appliance}
    assert set(is_redone_by_appliance.values()) == {False, True}


def test_twelve_hours_have_unique_commands():
    (group,) = plan_groups(1, LIFELONG, "context_minutes=720")
    tasks = group.schedule.episode_tasks.tasks.values()
    assert len({task.utterance for task in tasks}) == len(tasks) > 120


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("context_minutes=null", "needs context_minutes"),
        ("wording=fixed", "needs wording=varied"),
        ("visit_wording=every", "needs visit_wording=counted"),
        ("errands.fetch_one=1", "all errands but check"),
        ("n_tasks=3", "n_tasks does not apply"),
        ("tasks.press_button=0", "unique press commands for only 0 minutes"),
    ],
)
def test_incompatible_settings_are_refused(override, message):
    with pytest.raises(UserError, match=message):
        load_generator(LIFELONG, override)


def test_short_episode_is_valid(tmp_path):
    overrides = ("context_minutes=4", "n_units=3", "pace=0.5", "tasks.visit_rooms=0", "tasks.move_objects=0")
    run_generator("resume", tmp_path, LIFELONG, *overrides, "seed=1", "n_episodes=1", "video=false", "workers=1")
    report = validate_dataset(tmp_path, ValidationConfig(workers=1))
    assert [check.format_summary() for check in report.failures] == []
    rows = list(Dataset.open(tmp_path).read_rows("resume", ResumeRow))
    assert len(rows) > 1 and {row.axes.variant for row in rows} == {"lifelong"}
    benchmark = Benchmark(tmp_path)
    assert all(score_answer(row, answer_from_log(benchmark.log(row))).scores["resume_ok"] for row in rows)
