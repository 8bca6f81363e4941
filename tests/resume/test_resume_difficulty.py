"""Free schedules, varied wording and long contexts."""

import re
from collections import Counter

import pytest
from scipy.stats import binomtest

from datagen.api import Benchmark
from datagen.core.scoring import LogEntry
from datagen.language.phrasing import spell_number
from datagen.planning.episode_plan import CHORE_COMMAND_KIND, CommandStep, CutStep, SubtaskPlan
from datagen.validation.language import ReferenceResolver
from datagen_tools.cli import main
from resume_gen import language
from resume_gen.baselines import answer_from_commands, answer_from_log
from resume_gen.checks import wording
from resume_gen.schema import count_stints
from resume_gen.scoring import ResumeAnswer, compute_row_chance, compute_task_set_chance, score_answer
from resume_gen.tasks import TASK_TYPES
from tests.generating import read_json_lines, run_generator
from tests.resume.planning import plan_groups, plan_rows

EPISODE_COUNT = 200
HARD_LEVEL = "level=hard"


def iter_log_before(group, row):
    for step in group.plan.steps[: group.plan.steps.index(CutStep(row.cut_id, row.cut_site))]:
        if isinstance(step, CommandStep):
            yield LogEntry(0, "heard", step.text)
        elif isinstance(step, SubtaskPlan):
            yield LogEntry(0, "finished", step.description)


def test_free_schedule_matches_config():
    unit_counts = set()
    interruptions = set()
    for group in plan_groups(60, "schedule=free", "n_tasks=4", "n_units=[4,10]", "interruptions=[1,12]"):
        episode_tasks = group.schedule.episode_tasks
        (cut_state,) = group.schedule.queried_cut_states
        commands = [step for step in group.plan.steps if isinstance(step, CommandStep)]
        assert [command.kind == "stop_errand" for command in commands] == [False, True] * len(episode_tasks.errands)
        assert [command.task_id for command in commands if command.kind == "task_start"] == ["T1", "T2", "T3", "T4"]
        assert all(
            count_stints(commands, task_id) < task.n >= cut_state.units_done[task_id]
            for task_id, task in episode_tasks.tasks.items()
        )
        assert episode_tasks.get_pending_tasks(cut_state.units_done)
        unit_counts |= {(task.type, task.n) for task in episode_tasks.tasks.values()}
        interruptions.add(len(episode_tasks.errands))
    assert interruptions == set(range(4, 13))
    assert {n for name, n in unit_counts if name == "press_button"} == set(range(4, 11))
    assert {n for name, n in unit_counts if name == "put_in_container"} == {4, 5}


def test_chance_equals_accuracy_of_commands_only_baseline():
    non_control_rows = [
        row for row in plan_rows(EPISODE_COUNT, HARD_LEVEL) if not any(slot.is_control for slot in row.pending)
    ]
    scores = [
        score_answer(row, answer_from_commands([command.text for command in row.commands])).scores
        for row in non_control_rows
    ]
    for metric, chance in (("resume_ok", compute_row_chance), ("tasks_ok", compute_task_set_chance)):
        expected = sum(map(chance, non_control_rows)) / len(non_control_rows)
        assert expected < 0.4
        assert binomtest(sum(score[metric] for score in scores), len(non_control_rows), expected).pvalue > 0.01


def test_task_named_cue_limits_chance_to_remaining_counts():
    cued_rows = [row.model_copy(update={"cue": "task_named"}) for row in plan_rows(EPISODE_COUNT, HARD_LEVEL)]
    guesses = [[{"task": slot.utterance, "remaining": 1} for slot in row.pending] for row in cued_rows]
    scores = [score_answer(row, ResumeAnswer(unfinished=guess)) for row, guess in zip(cued_rows, guesses, strict=True)]
    expected = sum(score.chance["resume_ok"] for score in scores) / len(scores)
    assert binomtest(sum(score.scores["resume_ok"] for score in scores), len(scores), expected).pvalue > 0.01
    assert {(score.scores["tasks_ok"], score.chance["tasks_ok"]) for score in scores} == {(1, 1)}


def test_query_and_object_counts_do_not_reveal_finished_tasks():
    for row in plan_rows(EPISODE_COUNT, HARD_LEVEL):
        assert "all of" in row.query
        for slot, observation in list(zip((*row.pending, *row.decoys), row.sight.pending, strict=True)):
            if observation.source and not slot.is_control:
                assert {
                    len(object_group.objects) - slot.n for object_group in (observation.source, observation.destination)
                } <= {0, 1}
    assert any(slot.supply_detail for row in plan_rows(EPISODE_COUNT, HARD_LEVEL) for slot in row.decoys)


def test_log_baseline_solves_every_row_with_varied_wording():
    for group, row in zip(plan_groups(EPISODE_COUNT, HARD_LEVEL), plan_rows(EPISODE_COUNT, HARD_LEVEL), strict=True):
        assert score_answer(row, answer_from_log(list(iter_log_before(group, row)))).scores["resume_ok"]


def test_every_command_has_eight_templates():
    phrasings = (
        language.STOP_TEMPLATES,
        language.RESUME_TEMPLATES,
        language.QUERY_TEMPLATES,
        *(task.command_templates for task in TASK_TYPES.values()),
    )
    assert all(len(set(templates)) >= 8 for templates in phrasings)


def test_validator_accepts_every_sampled_phrasing():
    openings = Counter()
    for group, row in zip(plan_groups(EPISODE_COUNT, HARD_LEVEL), plan_rows(EPISODE_COUNT, HARD_LEVEL), strict=True):
        resolver = ReferenceResolver(group.plan.house)
        for task in group.schedule.episode_tasks.tasks.values():
            pattern = wording._VARIED_TASK_PATTERNS[task.type].format(n=spell_number(task.n), objects=r"\w+")
            assert re.fullmatch(pattern, task.utterance)
            assert resolver.refers_to_bodies(task.utterance, task.src_surface, task.target)
        for command in row.commands:
            pattern = {"stop_errand": wording._VARIED_STOP, "resume": wording._VARIED_RESUME}.get(command.kind, ".*")
            assert re.fullmatch(pattern.format(".+"), command.text)
            openings[command.kind, command.text[:8]] += 1
        assert re.fullmatch(wording._VARIED_QUERY.format("all of "), row.query)
    assert min(Counter(kind for kind, _ in openings).values()) >= 8


@pytest.mark.parametrize(
    ("base", "change"),
    [((), "context_minutes=30"), (("context_minutes=30",), "context_minutes=120"), ((), "wording=varied")],
)
def test_context_length_and_wording_do_not_change_answers(base, change):
    def extract_answers(row):
        return (
            row.query_id,
            [(slot.type, slot.n, slot.m) for slot in row.pending],
            [finished.type for finished in row.finished],
        )

    assert list(map(extract_answers, plan_rows(40, *base, change))) == list(map(extract_answers, plan_rows(40, *base)))
    if base:
        assert [row.commands for row in plan_rows(40, *base, change)] == [row.commands for row in plan_rows(40, *base)]


def test_hard_episode_with_chores_is_valid_and_solved_by_log_baseline(tmp_path):
    fast_overrides = (
        "pace=0.5",
        "tasks.move_objects=0",
        "tasks.visit_rooms=0",
        "n_units=3",
        "interruptions=3",
        "video=false",
    )
    run_generator(
        "resume", tmp_path, "seed=3", "n_episodes=1", HARD_LEVEL, "n_tasks=2", "context_minutes=9", *fast_overrides
    )
    (row,) = read_json_lines(tmp_path / "eval/resume/queries.jsonl")
    assert 9 <= row["context_frames"][1] / 1500 < 10.5
    assert row["commands"][-1]["kind"] == CHORE_COMMAND_KIND
    assert main(["validate", str(tmp_path), "--replay"]) == 0
    assert main(["audit", str(tmp_path), "--observer-episodes=0"]) == 0
    assert main(["baseline", str(tmp_path), "textlog", "-o", str(tmp_path / "log.jsonl")]) == 0
    assert Benchmark(tmp_path).grade(tmp_path / "log.jsonl").overall["resume_ok"] == 1
