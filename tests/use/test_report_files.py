"""`datagen report` on answer and rollout files: splits, tests, ratios, figures and the leaderboard."""

import csv
import itertools
import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen import registry
from datagen.api import Benchmark
from datagen.reporting.schema import SignificanceTest
from datagen.reporting.significance import apply_holm_correction, compute_sign_flip_p
from datagen_tools.cli import main
from tests.generating import hash_files
from tests.use.solvers import get_correct_answer, write_lines
from tests.use.test_eval import run_mock_eval
from tests.use.test_report import run_report

REPORT_OF_0_2_0 = Path(__file__).parents[1] / "data" / "report_0_2_0"


def write_answers(path, rows, is_correct, **fields):
    """Write answers to `rows` that are right where `is_correct(row)`, and otherwise name no task."""
    lines = [get_correct_answer(row) if is_correct(row) else {"id": row.query_id, "unfinished": []} for row in rows]
    return write_lines(path, [line | fields for line in lines])


@pytest.fixture(scope="module")
def rows(benchmark):
    return benchmark.rows(family="resume", group="main")


@pytest.fixture(scope="module")
def answers_directory(benchmark, tmp_path_factory):
    directory = tmp_path_factory.mktemp("answers")
    rows = benchmark.rows(family="resume")
    write_answers(directory / "blind.jsonl", rows, lambda row: False, image_count=0)
    write_answers(directory / "mine.jsonl", rows, lambda row: row.kind == "multi", reasoning="<b>", image_count=16)
    write_answers(directory / "log.jsonl", rows, lambda row: True, privileged=True)
    return directory


def report_answers(capsys, directory, root, output_directory, *options):
    files = [directory / f"{name}.jsonl" for name in ("blind", "mine", "log")]
    return run_report(capsys, *files, "--dataset", root, "--out", output_directory, "--observer-episodes", 0, *options)


def get_scores(report, table="resume"):
    return {score["strategy"]: score for score in report["scores"] if score["table"] == table}


@settings(max_examples=50, deadline=None, derandomize=True, database=None)
@given(st.lists(st.integers(-9, 9), max_size=8), st.sampled_from([1, 3]))
def test_sign_flip_p_equals_enumeration(totals, repeat_count):
    flipped_sums = list(map(sum, itertools.product(*((total, -total) for total in totals))))
    expected = sum(abs(value) >= abs(sum(totals)) for value in flipped_sums) / len(flipped_sums)
    assert compute_sign_flip_p(total / repeat_count for total in totals) == pytest.approx(expected)


def test_holm_correction_is_monotonic():
    tests = [SignificanceTest(p=p, corrected_p=p) for p in (0.04, 0.01, 0.03, 0.6)]
    apply_holm_correction(tests)
    assert [test.corrected_p for test in tests] == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_files_get_differences_ratios_and_linked_wins(answers_directory, dataset_root, rows, tmp_path, capsys):
    report = report_answers(capsys, answers_directory, dataset_root, tmp_path)
    scores = get_scores(report)
    multi_ids = [row.query_id for row in rows if row.kind == "multi"]
    difference = scores["mine"]["over_strategy"]
    assert (sorted(difference["wins"]), difference["losses"]) == (sorted(multi_ids), [])
    episode_count = len({row.episode for row in rows})
    assert episode_count < len(rows)
    assert scores["log*"]["over_strategy"]["test"]["p"] == 2 / 2**episode_count
    assert scores["log*"]["over_strategy"]["test"]["corrected_p"] > 2 / 2**episode_count
    assert scores["log*"]["above_chance"]["corrected_p"] < 0.05 < scores["blind"]["above_chance"]["corrected_p"]
    assert [(score["is_best"], score["image_budget"]) for score in scores.values()] == [
        (False, 0),
        (True, 16),
        (False, None),
    ]
    ratio = next(ratio for ratio in report["ceiling_ratios"] if ratio["table"] == "resume")
    assert (ratio["best_other"], ratio["ratio"]) == ("mine", pytest.approx(len(rows) / len(multi_ids)))
    page = (tmp_path / "report.html").read_text()
    anchor = page.partition(f'">{multi_ids[0]}</a>')[0].rpartition("#")[2]
    assert multi_ids[0] in page.partition(f'id="{anchor}"')[2].partition("</aside>")[0]
    assert "&lt;b&gt;" in page
    assert "tasks_ok: the tasks named" in page


@pytest.mark.parametrize("axis", ["pending_type", "r_total", "gap_s", "type"])
def test_splits_equal_those_of_grade(answers_directory, benchmark, dataset_root, tmp_path, capsys, axis):
    report = report_answers(capsys, answers_directory, dataset_root, tmp_path, "--by", axis)
    graded = benchmark.grade(answers_directory / "mine.jsonl").families["resume"]
    metric, cells = ("slot_ok", graded.part_splits[axis]) if axis == "type" else ("resume_ok", graded.splits[axis])
    splits = [split for split in report["splits"] if (split["table"], split["strategy"]) == ("resume", "mine")]
    assert {split["label"]: (split["score"]["value"], split["chance"]) for split in splits} == {
        label: (pytest.approx(cell.shares[metric]), pytest.approx(cell.chance.get(metric)))
        for label, cell in cells.items()
        if "(" not in label
    }
    for suffix in ("md", "tex", "html", "csv"):
        assert f"by {axis}" in (tmp_path / f"report.{suffix}").read_text().replace("\\_", "_")


def test_rollout_file_gets_reach_rates_by_kind(rearrange_root, tmp_path, capsys):
    lines = []
    for row in Benchmark(rearrange_root).rows(family="find"):
        verdict = {"lifted": [row.kind == "find_target"] * len(row.answers), "reached": [True] * len(row.answers)}
        lines.append({"query_id": row.query_id, "stop": "done", "verdict": verdict})
    path = write_lines(tmp_path / "policy.jsonl", lines)
    report = run_report(capsys, path, "--dataset", rearrange_root, "--by", "kind")
    assert {split["label"]: split["reach"] for split in report["splits"]} == {
        "find_distractor": {"SR_B": 1, "SR_C": 0, "lift_given_reached": 0},
        "find_target": {"SR_B": 1, "SR_C": 1, "lift_given_reached": 1},
    }


def test_file_is_compared_with_a_run_whose_missing_axes_come_from_the_dataset(short_root, tmp_path, capsys):
    run_mock_eval(short_root, tmp_path, ["blind"])
    (path,) = tmp_path.glob("*/*/rows.jsonl")
    write_lines(path, [json.loads(line) | {"details": None} for line in path.read_text().splitlines()])
    assert main(["report", str(tmp_path), "--by", "kind"]) == 2
    assert "add --dataset" in capsys.readouterr().err
    mine = write_answers(tmp_path / "mine.jsonl", Benchmark(short_root).rows(), lambda row: True)
    report = run_report(capsys, tmp_path, mine, "--dataset", short_root, "--by", "kind", "--observer-episodes", 0)
    assert get_scores(report)["mine"]["over_strategy"]["reference_model"] == "org/m"
    assert [split["strategy"] for split in report["splits"]] == ["blind", "mine"] * 2


def test_difference_uses_the_first_model_that_has_the_family(benchmark, dataset_root, rows, tmp_path, capsys):
    write_lines(tmp_path / "a", [get_correct_answer(row) | {"model": "a"} for row in benchmark.rows(family="routine")])
    for model in "bc":
        write_answers(tmp_path / model, rows, lambda row: True, model=model, strategy="notes")
    report = run_report(capsys, *(tmp_path / name for name in "abc"), "--dataset", dataset_root)
    differences = {score["model"]: score["over_model"] for score in report["scores"] if score["table"] == "resume"}
    assert (differences["b"], differences["c"]["reference_model"]) == (None, "b")


def test_cost_is_split_by_family(rearrange_root, tmp_path, capsys):
    run_mock_eval(rearrange_root, tmp_path, ["blind"], price=(10_000, 0))
    costs = {entry["family"]: entry["cost"] for entry in run_report(capsys, tmp_path)["family_spending"]}
    benchmark = Benchmark(rearrange_root)
    assert costs == {family: pytest.approx(len(benchmark.rows(family=family))) for family in ("find", "restore")}


def test_budget_figure_has_ideal_observers_and_no_figure_has_one_point(short_root, tmp_path, capsys):
    path = write_answers(tmp_path / "mine.jsonl", Benchmark(short_root).rows()[:1], lambda row: True, image_count=8)
    report = run_report(capsys, path, "--dataset", short_root, "--observer-episodes", 0)
    assert all(len(curve["points"]) > 1 for curve in report["curves"])
    report = run_report(capsys, path, "--dataset", short_root)
    assert [curve["metric"] for curve in report["curves"] if curve["axis"].startswith("pictures")] == ["slot_ok"]
    assert len(report["observer_curves"]) == (tmp_path / "report.html").read_text().count('class="observer"') == 4


def test_invalid_files_are_refused(answers_directory, dataset_root, short_root, rows, tmp_path, capsys):
    mine = answers_directory / "mine.jsonl"
    mixed = write_lines(tmp_path / "mixed", [get_correct_answer(row) | {"model": row.query_id} for row in rows])
    for arguments, message in (
        ([mine], "add --dataset"),
        ([tmp_path / "absent.jsonl"], "does not exist"),
        ([mine, "--dataset", short_root], "no readable answer"),
        ([mine, "--dataset", dataset_root, "--by", "knd"], "no axis 'knd'"),
        ([mixed, "--dataset", dataset_root], "one file for each solver"),
        ([answers_directory, "--leaderboard"], "needs --dataset"),
    ):
        assert main(["report", *map(str, arguments), "--out", str(tmp_path / "out")]) == 2
        assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("edited_name", [None, "report.md", "report.tex", "report.csv", "report.html"])
def test_report_of_0_2_0_is_replaced_unless_edited(answers_directory, dataset_root, tmp_path, edited_name):
    directory = shutil.copytree(REPORT_OF_0_2_0, tmp_path / "runs")
    if edited_name:
        with (directory / edited_name).open("a") as file:
            file.write("\\section{Our findings}\n")
    before = hash_files(directory)
    arguments = [answers_directory / "blind.jsonl", "--dataset", dataset_root, "--out", directory]
    assert main(["report", *map(str, arguments)]) == (2 if edited_name else 0)
    assert (hash_files(directory) == before) == bool(edited_name)


def test_leaderboard_ranks_with_ties_and_reveals_no_row(benchmark, dataset_root, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("datagen.reporting.leaderboard.SIGNIFICANCE_LEVEL", 0.3)  # So few episodes cannot reach 0.05.
    rows = benchmark.rows()
    write_answers(tmp_path / "perfect.jsonl", rows, lambda row: True, image_count=8)
    write_answers(tmp_path / "close.jsonl", rows, lambda row: row is not rows[0], strategy="<script>")
    write_answers(tmp_path / "partial.jsonl", rows[:1], lambda row: False)
    (tmp_path / "broken.jsonl").write_text("no answers")
    leaderboard = run_report(capsys, tmp_path, "--leaderboard", "--dataset", dataset_root)
    board = next(board for board in leaderboard["boards"] if board["title"] == "resume")
    assert {entry["file"]: (entry["rank"], entry["is_tied"], entry["image_budget"]) for entry in board["entries"]} == {
        "perfect.jsonl": (1, True, 8),
        "close.jsonl": (1, True, None),
        "partial.jsonl": (3, False, None),
    }
    assert len({entry["score"]["rows"] for entry in leaderboard["boards"][0]["entries"]}) == 1
    assert leaderboard["rejected"] == ["broken.jsonl"]
    page = (tmp_path / "leaderboard.html").read_text()
    assert "<script>" not in page
    assert not any(row.episode in page for row in rows)


def test_row_scores_have_axes_answers_and_reasoning(answers_directory, benchmark, dataset_root, tmp_path):
    path = answers_directory / "mine.jsonl"
    reports = benchmark.compare({"mine": path})[0].row_scores
    for report, row in zip(reports, benchmark.rows(family="resume"), strict=True):
        assert report.expected == registry.get_family("resume").get_target_answer(row).model_dump()
        assert (report.given == report.expected) == bool(report.scores["resume_ok"]) == (report.axes["kind"] == "multi")
        assert report.reasoning == "<b>"
    for name in ("rows.jsonl", "rows.csv") * 2:
        assert main(["grade", str(dataset_root), str(path), "--per-row", str(tmp_path / name)]) == 0
    lines = [json.loads(line) for line in (tmp_path / "rows.jsonl").read_text().splitlines()]
    assert lines == [report.model_dump(mode="json") for report in reports]
    with (tmp_path / "rows.csv").open(newline="") as file:
        assert [line["axes.kind"] for line in csv.DictReader(file)] == [report.axes["kind"] for report in reports]


def test_per_row_file_replaces_no_other_file(answers_directory, dataset_root):
    before = hash_files(answers_directory)
    for name in ("mine.jsonl", "blind.jsonl"):
        arguments = [dataset_root, answers_directory / "mine.jsonl", "--per-row", answers_directory / name]
        assert main(["grade", *map(str, arguments)]) == 2
    assert hash_files(answers_directory) == before


def test_gap_is_a_range_in_every_family(benchmark, rearrange_root):
    for dataset in (benchmark, Benchmark(rearrange_root)):
        abstentions = [{"query_id": row.query_id, "abstain": True} for row in dataset.rows()]
        for report in dataset.grade(abstentions).row_scores:
            row = dataset.row(report.query_id)
            low, high = map(int, report.axes["gap_s"].split("-"))
            assert low <= registry.get_family(row.family).get_evidence_gap_s(row) < high
            assert row in dataset.rows(gap_s=report.axes["gap_s"])
