"""Answer parsing, row filters, and the conditions under which a chance level is reported."""

import json

import pytest

from datagen import registry
from datagen.api import Benchmark, UserError, tables
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.predictions import GROUND_TRUTH_NOTE, read_predictions
from datagen.evaluation.scoring import compute_reach_rates
from datagen.language.synonyms import is_null_placement
from datagen_tools.baseline import compute_baseline_answers
from datagen_tools.cli import main
from routine_gen.scoring import RoutineAnswer
from tests.use.solvers import get_correct_answer, write_lines


@pytest.fixture(scope="module")
def rearrange(rearrange_root):
    return Benchmark(rearrange_root)


def create_selections(row, surface_key="surface", room_key="room"):
    selections = [{"category": obj.category, room_key: obj.room, surface_key: obj.surface} for obj in row.answers]
    return {"query_id": row.query_id, "selections": selections}


def create_rollout(row, lifted=False, reached=False, **fields):
    count = len(row.answers)
    if row.family == "find":
        verdict = {"lifted": [lifted] * count, "reached": [reached] * count}
    else:
        verdict = {"back": [False] * count, "others_moved": False}
    return {"query_id": row.query_id, "stop": "done", "verdict": verdict, **fields}


@pytest.mark.parametrize("key", ["receptacle", "Location", "place"])
def test_surface_is_read_under_an_alias(rearrange, key):
    result = rearrange.grade([create_selections(row, key) for row in rearrange.rows(family="find")])
    assert (result.overall["place_ok"], result.problems) == (1, [])


@pytest.mark.parametrize(("keys", "unknown_key"), [(("spot", "room"), "spot"), (("surface", "area"), "area")])
def test_selection_with_unknown_key_is_unreadable(rearrange, keys, unknown_key):
    result = rearrange.grade([create_selections(row, *keys) for row in rearrange.rows(family="find")])
    assert result.overall["unreadable"] == 1
    assert f"has the key '{unknown_key}'" in result.problems[0].detail


@pytest.mark.parametrize(
    "text",
    [
        *("the left cupboard", "on the left", "the left one", "keep it in the pantry", "leave it in the garage"),
        *("stays on the windowsill", "cupboard, keep it there", "don't leave it"),
    ],
)
def test_decoy_sent_elsewhere_is_wrong(benchmark, text):
    row = benchmark.rows(kind="stateful")[0]
    placements = [*get_correct_answer(row)["placements"], {"category": "book", "receptacle": text}]
    decoy = row.holdout[0].model_copy(update={"category": "Book", "object_class": None, "receptacle": None})
    row = row.model_copy(update={"holdout": [*row.holdout, decoy]})
    row_score = registry.get_family("routine").answer_scorer.score(row, RoutineAnswer(placements=placements))
    assert row_score.scores == {"routine_ok": False, "decoy_ok": False}


@pytest.mark.parametrize(
    "text",
    [
        *(None, "", "N/A", "left", "left alone", "Left where it is", "left on the dining table", "stays in place"),
        *("do not move", "none: it has no place in this home", "keep it in its current position"),
    ],
)
def test_null_placement_is_recognized(text):
    assert is_null_placement(text)


def test_direct_row_does_not_ask_for_the_object_name(benchmark):
    row = benchmark.rows(kind="direct")[0]
    expected = row.holdout[0].receptacle
    opposite = benchmark.row(row.twin).holdout[0].receptacle

    def is_solved(row, **receptacles):
        return registry.get_family("routine").is_solved("reading", row, RoutineAnswer.from_placements(receptacles))

    assert is_solved(row, object=expected)
    assert not is_solved(row, object=opposite)
    assert not is_solved(row, object=expected, item=opposite)
    stateful = benchmark.rows(kind="stateful", episode=row.episode)[0]
    assert not is_solved(stateful, object=expected)


def test_repeated_where_accepts_both_values(rearrange, rearrange_root, tmp_path, capsys):
    answers = write_lines(tmp_path / "answers.jsonl", map(create_selections, rearrange.rows()))
    conditions = ["--where", "kind=find_target", "--where", "kind=find_distractor"]
    assert main(["grade", str(rearrange_root), str(answers), *conditions, "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert set(result["families"]["find"]["splits"]["kind"]) == {"find_target", "find_distractor"}
    assert result["rows"] == len(rearrange.rows(family="find"))


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("kind=find_target,find_distractr", "has kind=find_distractr; use find_absent, find_distractor, "),
        ("cue=bare,bear", "has cue=bear"),
        *((f"{name}=1", f"there is no axis '{name}'") for name in ("solvers", "self", "where", "cls")),
    ],
)
def test_invalid_where_is_refused(rearrange, rearrange_root, tmp_path, capsys, condition, message):
    answers = write_lines(tmp_path / "answers.jsonl", map(create_selections, rearrange.rows()))
    assert main(["grade", str(rearrange_root), str(answers), "--where", condition]) == 2
    assert message in capsys.readouterr().err


def test_filter_accepts_valid_values_that_the_dataset_lacks(short_root):
    benchmark = Benchmark(short_root)
    answers = [get_correct_answer(row) for row in benchmark.rows()]
    assert benchmark.grade(answers, variant=["A", "B", "C"], n_pending=range(9)).rows == len(answers)
    with pytest.raises(UserError, match="has variant=D"):
        benchmark.grade(answers, where={"variant": ["A", "D"]})


def test_find_and_restore_rows_of_one_episode_are_one_cluster(rearrange):
    result = rearrange.grade(map(create_selections, rearrange.rows()))
    assert set(result.families) == {"find", "restore"}
    assert result.intervals["place_ok"] == pytest.approx((0.025, 1))


def test_overall_has_no_chance_if_one_family_lacks_it(rearrange):
    result = rearrange.grade(map(create_rollout, rearrange.rows()))
    assert "success" in result.overall
    assert "success" not in result.chance
    assert 0 < result.families["restore"].total.chance["success"] < 1


def test_executed_answers_have_the_chance_of_the_reading_track(rearrange):
    executed = rearrange.grade(create_rollout(row, notes=[GROUND_TRUTH_NOTE]) for row in rearrange.rows())
    answered = rearrange.grade(map(create_selections, rearrange.rows()))
    assert executed.chance["success"] == pytest.approx(answered.chance["place_ok"])


def test_cells_selected_by_the_answer_have_no_chance(benchmark, dataset_root, rearrange):
    resume = benchmark.grade(compute_baseline_answers(dataset_root, "blind")).families["resume"]
    routine = benchmark.grade(compute_baseline_answers(dataset_root, "common_sense")).families["routine"]
    find = rearrange.grade(map(create_selections, rearrange.rows())).families["find"]
    dependent = [resume.splits[axis] for axis in ("r_total", "k_dst", "k_src")]
    dependent += [resume.part_splits["r"], routine.part_splits["receptacle"], find.splits["hidden"]]
    independent = [resume.splits[axis] for axis in ("kind", "n_pending", "variant", "cue")]
    independent += [resume.part_splits["n"], routine.part_splits["category"], find.splits["kind"]]
    assert not any(cell.chance for split in dependent for cell in split.values())
    assert all(cell.chance for split in independent for cell in split.values())


def test_free_schedule_has_no_chance_by_kind(short_root, copy_dataset):
    root = copy_dataset(short_root)
    path = root / "eval/resume/queries.jsonl"
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    write_lines(path, [row | {"axes": row["axes"] | {"variant": "free"}} for row in rows])
    benchmark = Benchmark(root)
    splits = benchmark.grade(map(get_correct_answer, benchmark.rows())).families["resume"].splits
    assert not any(cell.chance for axis in ("kind", "n_pending", "pending_type") for cell in splits[axis].values())
    assert all(cell.chance for cell in splits["n_tasks"].values())


def test_filter_on_the_answer_removes_every_chance(benchmark):
    rows = benchmark.rows(family="resume", group="main")
    result = benchmark.grade(map(get_correct_answer, rows), r_total=rows[0].axes.r_total)
    assert (result.overall["resume_ok"], result.chance) == (1, {})
    assert not any(cell.chance for cell in result.families["resume"].part_splits["type"].values())
    assert "resume_ok" in benchmark.grade(map(get_correct_answer, rows), kind=rows[0].kind).chance


def test_slot_metrics_count_a_slot_under_its_own_type(benchmark):
    rows = benchmark.rows(family="resume")
    right_type, wrong_type = (slot.type for slot in benchmark.rows(kind="multi", group="main")[0].pending)
    answers = [
        {
            "query_id": row.query_id,
            "unfinished": [
                {"task": slot.utterance, "remaining": slot.r * (slot.type == right_type)} for slot in row.pending
            ],
        }
        for row in rows
    ]
    cells = benchmark.grade(answers).families["resume"].splits["pending_type"]
    assert [cells[right_type].shares[metric] for metric in ("slot_ok", "slot_ok_frac")] == [1, 1]
    assert [cells[wrong_type].shares[metric] for metric in ("slot_ok", "slot_ok_frac")] == [0, 0]
    assert cells[right_type].shares["resume_ok"] < 1


def test_lift_given_reached_is_counted_by_row(rearrange, rearrange_root):
    rows = rearrange.rows(family="find")[:3]
    outcomes = [(True, True), (False, True), (True, False)]
    index = DatasetIndex(rearrange_root)
    rollouts = [create_rollout(row, *outcome) for row, outcome in zip(rows, outcomes, strict=True)]
    rates = compute_reach_rates(index, read_predictions(index, rollouts, "rollouts"), rows)["find"]
    assert rates.model_dump() == pytest.approx({"SR_B": 2 / 3, "SR_C": 2 / 3, "lift_given_reached": 0.5})


def test_solvers_graded_on_different_cues_get_separate_tables(benchmark):
    solvers = {cue: map(get_correct_answer, benchmark.rows(family="resume", cue=cue)) for cue in ("bare", "task_named")}
    headers = [line for line in tables(benchmark.compare(solvers)).splitlines() if line.startswith("| overall")]
    assert [header.split("|")[2].strip() for header in headers] == ["bare", "task_named"]


def test_row_whose_command_omits_the_count_has_no_chance(non_main_groups_root):
    benchmark = Benchmark(non_main_groups_root)
    result = benchmark.grade(map(get_correct_answer, benchmark.rows())).families["resume"]
    assert result.apart["n_not_stated"].shares["resume_ok"] == 1
    assert result.apart["n_not_stated"].chance == result.part_splits["group"]["n_not_stated"].chance == {}
