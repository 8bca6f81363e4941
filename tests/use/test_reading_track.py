import json
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen.api import Benchmark, LogEntry
from datagen.dataset.reader import Dataset
from datagen.evaluation.aggregation import ScoreSample, ScoreTable
from datagen.language.phrasing import spell_number
from datagen.language.synonyms import is_null_placement, match_category, match_location, match_receptacle
from datagen.world.catalog import FURNITURE
from datagen_tools.baseline import compute_baseline_answers
from resume_gen import baselines, language
from resume_gen import scoring as reading
from resume_gen.spare_objects import DEFAULT_UNIT_COUNTS, get_spare_count_range
from routine_gen import scoring as routine_reading
from routine_gen.baselines import answer_from_log as routine_textlog
from routine_gen.config import RoutineConfig
from routine_gen.language import format_put_away_description
from tests.use.solvers import get_correct_answer

METRICS = ("resume_ok", "tasks_ok", "remaining_ok", "slot_ok_frac", "named_finished")


def score_resume_answer(row, unfinished):
    answer = reading.ResumeAnswer.model_validate(
        {"unfinished": [{"task": task, "remaining": remaining} for task, remaining in unfinished]}
    )
    return tuple(reading.score_answer(row, answer).scores[metric] for metric in METRICS)


def score_routine_answer(row, placements):
    answer = routine_reading.RoutineAnswer(
        placements=[{"category": category, "receptacle": receptacle} for category, receptacle in placements]
    )
    return routine_reading.score_answer(row, answer)


def test_resume_mistakes_lower_corresponding_metrics(benchmark):
    row = benchmark.rows(kind="multi")[0]
    first, second = ((slot.utterance, slot.r) for slot in row.pending)
    errand = row.finished[0].text
    assert score_resume_answer(row, [second, first]) == (1, 1, 1, 1, 0)
    assert score_resume_answer(row, [first, (second[0], second[1] + 1)]) == (0, 1, 0, 0.5, 0)
    assert score_resume_answer(row, [first, (second[0], None)]) == (0, 1, 0, 0.5, 0)
    assert score_resume_answer(row, [first]) == (0, 0, 0, 0.5, 0)
    assert score_resume_answer(row, [first, second, second]) == (0, 0, 1, 1, 0)
    assert score_resume_answer(row, [first, second, (second[0], second[1] + 1)]) == (0, 0, 0, 0.5, 0)  # hedging
    assert score_resume_answer(row, [first, second, (errand, 1)]) == (0, 0, 1, 1, 1)
    assert score_resume_answer(row, [(language.format_stop_command(errand), 1)]) == (0, 0, 0, 0, 1)
    assert score_resume_answer(row, []) == (0, 0, 0, 0, 0)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(data=st.data())
def test_spelling_does_not_change_a_resume_score(benchmark, data):
    row = data.draw(st.sampled_from(benchmark.rows(family="resume")))
    unfinished = []
    for slot in data.draw(st.permutations(row.pending)):
        text = slot.utterance.replace(
            spell_number(slot.n), data.draw(st.sampled_from([spell_number(slot.n), str(slot.n)]))
        )
        text = data.draw(st.sampled_from([str.upper, str.lower, str.title]))(text.rstrip("."))
        text = text.replace(" ", data.draw(st.sampled_from([" ", "  ", "\xa0", "\n"])))
        count = data.draw(st.sampled_from([slot.r, float(slot.r), f" {slot.r} ", spell_number(slot.r).title()]))
        unfinished.append((data.draw(st.sampled_from(["{}", " {}. ", "“{}!”"])).format(text), count))
    assert score_resume_answer(row, unfinished) == (1, 1, 1, 1, 0)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("the Refrigerators.", [], "Fridge"),
        ("DresserDrawer", [], "Dresser"),
        ("chest of drawers", ["SideTable"], "Dresser"),
        ("a drawer of the side_table in the bedroom", ["Dresser"], "SideTable"),
        ("SIDETABLE", [], "SideTable"),
        ("night stand", [], "SideTable"),
        ("laundry basket", [], "Hamper"),
        ("the dresser next to the fridge", [], "Dresser"),
        ("the dresser in the laundry room", [], "Dresser"),
        ("drawer", ["Dresser", "Fridge"], "Dresser"),
        ("drawer", ["Dresser", "SideTable"], None),
        ("fridge or dresser", [], None),
        ("not the fridge", [], None),
        ("Going by what I saw, it belongs in the fridge", [], "Fridge"),
        ("Not the dresser: the fridge", [], "Fridge"),
        ("the hamper rather than the fridge", [], "Hamper"),
        ("the shelf beside the fridge", [], None),
        ("the fridge or a cupboard", [], None),
        ("fridge, maybe dresser", [], None),
        ("a drawer of the night stand", ["Dresser", "Fridge"], "SideTable"),
        ("the dining table", ["SideTable"], None),
    ],
)
def test_match_receptacle_resolves_synonyms(text, options, expected):
    assert match_receptacle(text, options) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("TOMATOES", "Tomato"),
        ("two loaves", "Bread"),
        ("a loaf of bread", "Bread"),
        ("dish towels", "Hand_Towel"),
        ("HandTowel", "Hand_Towel"),
        ("dishes", "Plate"),
        ("coffee cup", "Mug"),
        ("the red tomato on the plate", "Tomato"),
        ("alarm-clock", "Alarm_Clock"),
        ("apple", None),
        ("", None),
    ],
)
def test_match_category_resolves_synonyms(text, expected):
    assert match_category(text, ["Tomato", "Bread", "Hand_Towel", "Plate", "Mug", "Alarm_Clock"]) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("in the Lounge", "living room"),
        ("the bedroom with blue walls", "bedroom with blue walls"),
        ("bedroom", None),
        ("on the couch", "larger sofa"),
        ("side table next to the sofa", "side table next to the sofa"),
        ("the floor next to the sofa", None),
    ],
)
def test_match_location_resolves_synonyms(text, expected):
    rooms = ["living room", "bedroom with blue walls", "bedroom with red walls"]
    assert match_location(text, [*rooms, "larger sofa", "side table next to the sofa"]) == expected


def test_quoted_task_matches_and_unmatched_text_is_reported(benchmark):
    row = benchmark.rows(kind="resume1")[0]
    task = row.pending[0].utterance
    remaining = row.pending[0].r
    errand = row.finished[0].text
    for template in ("2) {}", "- **{}**", "(01:07) Owner: {}", "I did not finish '{}'"):
        assert score_resume_answer(row, [(template.format(task), remaining)]) == (1, 1, 1, 1, 0)
    for unmatched_text in (f"{task} or the other thing", f"{task} / {errand}", task[:-12], "<b>|</b>"):
        result = benchmark.grade(
            [{"query_id": row.query_id, "unfinished": {"task": unmatched_text, "remaining": remaining}}]
        )
        assert not any(cell.shares["resume_ok"] for cell in result.families["resume"].splits["group"].values())
        assert [unmatched.phrases for unmatched in result.unmatched] == [(unmatched_text,)]
        assert result.families["resume"].counts["unmatched"] == 1
    assert r"'\<b>\|\</b>', once" in str(result)


def test_routine_is_scored_by_object_and_placing_the_decoy_fails_the_row(benchmark):
    row = benchmark.rows(kind="stateful")[0]
    expected_placements = [(item.category, item.receptacle) for item in row.holdout]
    category = row.holdout[0].category
    wrong_receptacle = benchmark.row(row.twin).holdout[0].receptacle
    assert score_routine_answer(row, [*expected_placements, ("Apple", None)]).scores["routine_ok"]
    score_with_extra = score_routine_answer(row, [*expected_placements, ("Apple", wrong_receptacle)])
    assert (score_with_extra.scores["routine_ok"], score_with_extra.unmatched_phrases) == (False, ("Apple",))
    for placements in (
        [(name, wrong_receptacle if name == category else receptacle) for name, receptacle in expected_placements],
        [*expected_placements, (category, wrong_receptacle)],
    ):
        row_score = score_routine_answer(row, placements)
        assert not row_score.scores["routine_ok"]
        assert [item_score.scores["object_ok"] for item_score in row_score.item_scores] == [
            item.category != category for item in row.holdout
        ]

    decoy = row.holdout[0].model_copy(update={"category": "Book", "object_class": None, "receptacle": None})
    row = row.model_copy(update={"holdout": [*row.holdout, decoy]})
    for null_placements in ([], [("book", None)], [("Book", "None")], [("books", "leave it on the table")]):
        assert score_routine_answer(row, expected_placements + null_placements).scores == {
            "routine_ok": True,
            "decoy_ok": True,
        }
    for location in ("Fridge", "the shelf", "leave it in the drawer"):
        assert not is_null_placement(location)
        assert score_routine_answer(row, [*expected_placements, ("book", location)]).scores == {
            "routine_ok": False,
            "decoy_ok": False,
        }


def test_a_pair_needs_both_twins(benchmark):
    rows = benchmark.rows(family="routine")
    overall = benchmark.grade([get_correct_answer(row) for row in rows[1:]]).overall
    assert (overall["routine_ok"], overall["pair_ok"], overall["missing"]) == (0.75, 0.5, 0.25)
    objects = [len(row.holdout) for row in rows]
    assert overall["object_ok"] == pytest.approx(sum(objects[1:]) / sum(objects))


def test_textlog_baseline_solves_every_row(benchmark, dataset_root):
    result = benchmark.grade(compute_baseline_answers(dataset_root, "textlog"))
    assert [result.overall[metric] for metric in ("resume_ok", "routine_ok", "pair_ok")] == [1, 1, 1]
    cues = result.families["resume"].splits["cue"]
    assert {cell.shares["resume_ok"] for cell in cues.values()} == {1}
    assert {"bare", "task_named", "task_named_n"} == {value.split()[0] for value in cues}
    for row in benchmark.rows(kind="resume1"):  # the log suffices, and every entry counts
        log = benchmark.log(row)
        assert baselines.answer_from_log(log).unfinished[0].remaining == row.pending[0].r
        incomplete_log = [entry for entry in log if entry.frame != row.pending[0].done_units[0].frame]
        assert baselines.answer_from_log(incomplete_log).unfinished[0].remaining == row.pending[0].r + 1


def test_textlog_learns_every_pool_rule(dataset_root):
    (run,) = Dataset.open(dataset_root).manifest.get_runs("routine")
    pool = RoutineConfig.model_validate(run.config.family).pool
    for entry in pool.values():
        for category, receptacle in product(entry.evidence, entry.receptacles):
            description = format_put_away_description(
                category, "the side table in the kitchen", f"the larger {FURNITURE[receptacle].noun}"
            )
            placements = routine_textlog([LogEntry(9, "finished", description)], entry.holdout, pool).placements
            assert {placement.category: placement.receptacle for placement in placements} == dict.fromkeys(
                entry.holdout, receptacle
            )


def test_memoryless_baselines_know_the_tasks_and_half_of_the_objects(benchmark, dataset_root):
    for solver in ("blind", "counter"):
        result = benchmark.grade(compute_baseline_answers(dataset_root, solver))
        assert (result.overall["tasks_ok"], result.not_graded) == (1, ["routine"])
        assert result.overall["slot_ok"] < 1
        assert 0.25 <= result.chance["slot_ok"] <= 0.5
        assert f"{result.chance['resume_ok']:.3f}" in str(result)
    result = benchmark.grade(compute_baseline_answers(dataset_root, "common_sense"))
    assert (result.overall["object_ok"], result.chance["object_ok"], result.overall["pair_ok"]) == (0.5, 0.5, 0)


@pytest.mark.parametrize(("n", "stints"), [(n, s) for n in DEFAULT_UNIT_COUNTS for s in (1, 2) if n - s >= 2])
def test_over_all_draws_blind_and_counter_are_at_chance(n, stints):
    task = f"Grab {spell_number(n)} eggs from the desk and set them in the basket."
    stop_command = language.format_stop_command("open the fridge")
    commands = [task, *[stop_command, language.format_resume_command(None, None)] * (stints - 1)]

    def compute_accuracy(k_src, k_dst, assumed_spares=None):
        is_correct = []
        for done_count in range(stints, n):
            remaining = n - done_count
            spare_ranges = get_spare_count_range(k_src, n, remaining), get_spare_count_range(k_dst, n, done_count)
            for source_spares, destination_spares in product(*spare_ranges):
                counts = {task: (remaining + source_spares, done_count + destination_spares)}
                answer = baselines.answer_from_object_counts(commands, counts, *(assumed_spares or (k_src, k_dst)))
                is_correct.append(answer.unfinished[0].remaining == remaining)
        return sum(is_correct) / len(is_correct)

    assert n - baselines.answer_from_commands(commands).unfinished[0].remaining in range(stints, n)
    assert compute_accuracy("balanced", "balanced") == pytest.approx(1 / (n - stints))
    assert compute_accuracy("balanced", 0, assumed_spares=("balanced", "balanced")) == 1  # controls
    assert compute_accuracy((2, 3), (0, 3)) > 1 / (n - stints) + 0.25


def test_controls_and_unstated_slots_are_never_pooled_in_a_split(non_main_groups_root):
    result = Benchmark(non_main_groups_root).grade(compute_baseline_answers(non_main_groups_root, "counter"))
    family = result.families["resume"]
    assert set(family.part_splits["group"]) == {"control", "n_not_stated"}
    assert family.part_splits["group"]["control"].shares["slot_ok"] == 1
    assert "multi (n_not_stated)" in family.splits["kind"]
    assert all("(" in value for axis in ("kind", "variant", "cue") for value in family.splits[axis])
    assert (result.rows, result.overall, family.apart.keys() <= {"control", "n_not_stated"}) == (2, {}, True)
    assert "apart: resume_ok of" in str(result)
    log = Benchmark(non_main_groups_root).grade(compute_baseline_answers(non_main_groups_root, "textlog"))
    assert log.families["resume"].part_splits["group"]["control"].shares["slot_ok"] == 1


def test_every_row_axis_has_split_with_consistent_counts(benchmark):
    rows = benchmark.rows()
    result = benchmark.grade(map(get_correct_answer, rows))
    for row in rows:
        assert {"cue", "kind", "level", "wording", "context_minutes", *dict(row.axes)} <= set(
            result.families[row.family].splits
        )
    resume = result.families["resume"]
    assert sum(cell.n for cell in resume.splits["variant"].values()) == resume.counts["answered"]
    assert resume.total.n == len(benchmark.rows(family="resume", group="main"))
    assert all(0 <= share <= 1 for share in json.loads(result.model_dump_json())["overall"].values())


def test_intervals_resample_whole_episodes():
    def compute_interval(episodes, rows_per_episode, get_score=lambda episode: episode % 2):
        samples = [
            ScoreSample(str(episode), {"ok": [get_score(episode)]})
            for episode in range(episodes)
            for _ in range(rows_per_episode)
        ]
        return ScoreTable(samples).summarize_samples().intervals["ok"]

    assert compute_interval(100, 1) == pytest.approx((0.402, 0.598), abs=0.015)  # the normal approximation
    assert compute_interval(100, 20) == pytest.approx(compute_interval(100, 1))  # copies of a row add no certainty
    assert compute_interval(400, 1) == pytest.approx((0.451, 0.549), abs=0.008)
    assert compute_interval(100, 3, lambda _: 1) == pytest.approx((0.9638, 1), abs=1e-4)  # Clopper-Pearson's
