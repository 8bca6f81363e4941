"""`datagen report`, on runs against a mock server."""

import csv
import json

import pytest

from datagen.agents.records import load_finished_runs
from datagen.agents.solver_runs import load_solver_runs
from datagen.api import Benchmark
from datagen.inspector.solver_outputs import load_solver_outputs
from datagen.reporting.comparison import compare_runs
from datagen.world.catalog import FURNITURE, OBJECTS
from datagen_tools.cli import main
from tests.generating import hash_files
from tests.use.model_server import create_completion, get_prompt_text
from tests.use.solvers import get_correct_answer, write_lines
from tests.use.test_eval import run_mock_eval

MARKUP_MODEL_NAME = r"=<script>a|b_&\x"


@pytest.fixture(scope="module")
def runs_directory(short_root, tmp_path_factory):
    """Runs of a model that is right only when given frames, at two image limits, and of one that always abstains."""
    output_directory = tmp_path_factory.mktemp("runs")
    benchmark = Benchmark(short_root)

    def answer_if_given_frames(body):
        row = next(row for row in benchmark.rows() if f'"{row.query}"' in get_prompt_text(body))
        return create_completion(
            json.dumps(get_correct_answer(row)) if "even intervals" in get_prompt_text(body) else "Hm."
        )

    run_mock_eval(
        short_root,
        output_directory / "few",
        ["blind", "frames-uniform"],
        answer_if_given_frames,
        images=1,
        price=(1000, 0),
    )
    run_mock_eval(short_root, output_directory / "many", ["frames-uniform"], answer_if_given_frames, images=48)
    run_mock_eval(
        short_root,
        output_directory / "few",
        ["blind"],
        lambda _: create_completion('{"abstain": true}'),
        model=MARKUP_MODEL_NAME,
        images=1,
    )
    return output_directory


def test_scores_differences_coverage_and_cost(runs_directory, short_root, tmp_path, capsys):
    assert (
        main(["report", str(runs_directory / "few"), str(runs_directory / "many"), "--out", str(tmp_path), "--json"])
        == 0
    )
    report = json.loads(capsys.readouterr().out)
    scores = {
        entry["strategy"]: entry
        for entry in report["scores"]
        if (entry["table"], entry["model"]) == ("resume", "org/m")
    }
    few, many, blind = (scores[name] for name in ("frames-uniform images=1", "frames-uniform images=48", "blind"))
    graded = Benchmark(short_root).grade(runs_directory / "few/org--m/frames-uniform/answers.jsonl")
    assert (few["score"]["low"], few["chance"]) == (graded.intervals["resume_ok"][0], graded.chance["resume_ok"])
    assert [entry["score"]["value"] for entry in (few, many, blind)] == [1, 1, 0]
    assert [entry["coverage"] for entry in (few, many, blind)] == [0, 1, None]
    assert (few["over_strategy"]["value"], blind["unreadable"]) == (1, blind["score"]["rows"])
    assert [entry["cost"] for entry in report["spending"] if entry["model"] == "org/m"] == pytest.approx(
        [0.4, 0.2, None]
    )
    assert [list(entry["points"]) for entry in report["curves"] if entry["axis"].startswith("pictures")] == [
        ["1", "48"]
    ]

    page, latex, markdown = ((tmp_path / f"report.{suffix}").read_text() for suffix in ("html", "tex", "md"))
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    assert page.count("against pictures in memory") == 1
    assert r"=\ensuremath{<}script\ensuremath{>}a\textbar{}b\_\&\textbackslash{}x" in latex
    assert r"=\<script>a\|b_&\\x" in markdown
    with (tmp_path / "report.csv").open(newline="") as file:
        assert {line["model"] for line in csv.DictReader(file)} == {"org/m", f"'{MARKUP_MODEL_NAME}"}


def test_family_with_different_settings_keeps_paired_differences(runs_directory, rearrange_root, tmp_path):
    run_mock_eval(rearrange_root, tmp_path, ["blind", "textlog"], kind="find_target", max_tokens=99)
    scores = compare_runs(load_solver_runs([runs_directory / "few", tmp_path])).scores
    paired = {(entry.family, entry.strategy) for entry in scores if entry.over_strategy}
    assert paired == {("resume", "frames-uniform"), ("find", "textlog*")}


def test_inspector_distinguishes_same_strategy_in_two_directories(runs_directory, short_root):
    outputs = next(iter(load_solver_outputs([runs_directory / "few", runs_directory / "many"], short_root).values()))
    assert {"org/m, frames-uniform", "org/m, frames-uniform in many"} <= {entry.solver for entry in outputs}


def test_invalid_report_inputs_are_rejected(runs_directory, copy_dataset, tmp_path, capsys):
    for arguments, message in (
        ([tmp_path], "no finished run"),
        ([runs_directory / "few", copy_dataset(runs_directory / "few")], "two directories answer"),
        ([runs_directory / "few", "--against", "tagmem"], "'blind'"),
    ):
        assert main(["report", *map(str, arguments)]) == 2
        assert message in capsys.readouterr().err


def run_report(capsys, *arguments):
    assert main(["report", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def create_single_task_model(benchmark):
    """Return a mock model that is right on `resume1` rows and abstains on the others."""

    def reply(body):
        row = next(row for row in benchmark.rows() if f'"{row.query}"' in get_prompt_text(body))
        return create_completion(json.dumps(get_correct_answer(row) if row.kind == "resume1" else {"abstain": True}))

    return reply


def test_runs_on_different_rows_are_compared_on_common_rows(short_root, tmp_path, capsys):
    model = create_single_task_model(Benchmark(short_root))
    run_mock_eval(short_root, tmp_path, ["blind"], model)
    run_mock_eval(short_root, tmp_path, ["textlog"], model, kind="resume1")
    report = run_report(capsys, tmp_path)
    assert [(cell["table"], cell["strategy"], cell["score"]["value"]) for cell in report["scores"]] == [
        ("resume, row set 1 (n=2)", "blind", 0.5),
        ("resume, row set 2 (n=1)", "blind", 1),
        ("resume, row set 2 (n=1)", "textlog*", 1),
    ]
    assert report["scores"][2]["over_strategy"]["value"] == 0


def test_rows_selected_by_the_answer_have_no_chance_in_a_report(short_root, tmp_path, capsys):
    run_mock_eval(short_root, tmp_path, ["blind"])
    run_mock_eval(short_root, tmp_path, ["textlog"], r_total=Benchmark(short_root).rows()[0].axes.r_total)
    assert [cell["chance"] is None for cell in run_report(capsys, tmp_path)["scores"]] == [False, True, True]


def test_eval_and_report_score_all_repeats(benchmark, dataset_root, tmp_path, capsys):
    row = benchmark.rows(kind="direct")[0]
    obj = f"{OBJECTS[row.holdout[0].category].noun}_1".replace(" ", "_")
    receptacle = f"{FURNITURE[row.holdout[0].receptacle].noun}_1".replace(" ", "_")
    first_repeat = [("open", receptacle), ("pick_and_place", obj, receptacle), ("close", receptacle)]
    calls = iter(first_repeat)

    def model(body):
        call = next(calls, ("done",))
        return create_completion(json.dumps(dict(zip(("skill", "object_id", "receptacle_id"), call, strict=False))))

    options = {"track": "skills", "navigation": "teleport", "repeats": 2, "concurrency": 1}
    evaluation, _ = run_mock_eval(
        dataset_root, tmp_path, ["blind"], model, kind="direct", episode=row.episode, **options
    )
    (result,) = evaluation.results
    (cell,) = run_report(capsys, tmp_path)["scores"]
    assert result.overall["success"] == cell["score"]["value"] == 0.5
    assert result.intervals["success"] == (cell["score"]["low"], cell["score"]["high"])
    assert (result.chance["success"], result.rows) == (cell["chance"], cell["score"]["rows"])


def test_against_accepts_a_privileged_strategy_by_its_name(short_root, tmp_path, capsys):
    run_mock_eval(short_root, tmp_path, ["blind", "textlog"])
    report = run_report(capsys, tmp_path, "--against", "textlog")
    assert report["reference_strategy"] == "textlog*"
    assert [cell["strategy"] for cell in report["scores"] if cell["over_strategy"]] == ["blind"]


@pytest.mark.parametrize("exists", [True, False])
def test_out_that_names_a_file_is_refused(runs_directory, tmp_path, capsys, exists):
    if exists:
        run_report(capsys, runs_directory / "few", "--out", tmp_path)
    before = hash_files(tmp_path)
    assert main(["report", str(runs_directory / "few"), "--out", str(tmp_path / "report.md")]) == 2
    assert "names a file" in capsys.readouterr().err
    assert (hash_files(tmp_path), (tmp_path / "report.md").exists()) == (before, exists)


@pytest.mark.parametrize("is_edited_report", [True, False])
def test_report_keeps_a_file_that_it_did_not_write(runs_directory, tmp_path, capsys, is_edited_report):
    if is_edited_report:
        run_report(capsys, runs_directory / "few", "--out", tmp_path)
    with (tmp_path / "report.tex").open("a") as file:
        file.write("Our findings.")
    before = hash_files(tmp_path)
    assert main(["report", str(runs_directory / "many"), "--out", str(tmp_path)]) == 2
    assert "report.tex exists" in capsys.readouterr().err
    assert hash_files(tmp_path) == before


def test_report_replaces_its_own_files(runs_directory, tmp_path, capsys):
    run_report(capsys, runs_directory / "few", "--out", tmp_path)
    run_report(capsys, runs_directory / "many", "--out", tmp_path)
    assert "blind" not in (tmp_path / "report.md").read_text()


def test_row_records_without_primary_metric_are_migrated(runs_directory, copy_dataset):
    directory = copy_dataset(runs_directory / "many")
    (path,) = directory.glob("*/*/rows.jsonl")
    records = [json.loads(line) for line in path.read_text().splitlines()]
    write_lines(path, [{key: value for key, value in record.items() if key != "primary_metric"} for record in records])
    assert [(cell.metric, cell.score.value) for cell in compare_runs(load_solver_runs([directory])).scores] == [
        ("resume_ok", 1)
    ]


def test_a_later_eval_does_not_change_whether_stored_rows_have_a_chance(short_root, tmp_path):
    first, second = Benchmark(short_root).rows()

    def get_rows_with_chance():
        (run,) = load_finished_runs([tmp_path])
        return [row.query_id for row in run.rows if row.chance]

    run_mock_eval(short_root, tmp_path, ["blind"], r_total=first.axes.r_total)
    run_mock_eval(short_root, tmp_path, ["blind"], kind=second.kind)
    assert get_rows_with_chance() == [second.query_id]
    run_mock_eval(short_root, tmp_path, ["blind"], r_total=second.axes.r_total)
    assert get_rows_with_chance() == [second.query_id]
