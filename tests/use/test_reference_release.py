"""The commands and views on a directory in the format of the reference release, built from stripped rows."""

import copy
import json
import shutil
from pathlib import Path

import av
import numpy as np
import pytest

from datagen.api import Benchmark, evaluate_model
from datagen.errors import UserError
from datagen_tools.cli import main
from tests.use.model_server import generate_mock_reply, get_image_urls, serve_model

VERSION_1 = Path(__file__).parents[1] / "data" / "version_1"
TEMPLATE_ROW = json.loads((VERSION_1 / "eval/resume/queries.jsonl").read_text(encoding="utf-8").splitlines()[0])
CUT_FRAME = 30
CARRY_COMMAND = "Get five mugs over to the shelf."  # Matches none of the generator's templates.


def create_row(index, m=2, k_src=2, k_dst=1, task_type="move_objects", utterance=CARRY_COMMAND):
    """Return a valid row with n = 5, without the fields that the reference release lacks."""
    row = copy.deepcopy(TEMPLATE_ROW)
    (slot,) = row["pending"]
    del row["dataset_id"], row["query_images"], row["axes"]["k_src"]
    del slot["n_stated"], slot["src_room"], slot["visible"], slot["visited_rooms"]
    r = 5 - m
    slot.update(type=task_type, utterance=utterance, n=5, m=m, r=r, start_frame=1)
    slot["done_units"] = [{"unit": unit, "obj": None, "frame": 5 + unit} for unit in range(m)]
    if task_type == "move_objects":
        slot["supply_detail"] = {"on": r + k_src, "at": m, "off": 0}
        slot["pre_existing"] = {"src": k_src, "dst": k_dst, "dst_planned": k_dst}
    row["axes"].update(r_total=r, k_dst=[slot["pre_existing"]["dst"]])
    row["oracle"].update(unit_order=["T2:mug"] * r, source="episode+tail")
    return row | {
        "query_id": f"resume:train_{index}__26:cut_06",
        "context": f"contexts/type2/train_{index}__26",
        "context_frames": [0, CUT_FRAME],
        "commands": [{"task_id": "T2", "frame": 1, "kind": "task_start", "text": utterance}],
        "finished": [],
    }


def write_release(root, rows):
    directory = root / "eval/resume"
    directory.mkdir(parents=True)
    (directory / "queries.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return root


def write_video(root, row, frame_count=CUT_FRAME + 10, fps=25):
    """Write a video for `row` in which frame i has the gray level 6 * i."""
    path = root / row["context"] / "exo_camera_1.mp4"
    path.parent.mkdir(parents=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", fps, width=32, height=32, options={"crf": "5"})
        for index in range(frame_count):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((32, 32, 3), 6 * index, np.uint8))))
        container.mux(stream.encode())


@pytest.fixture
def run_command(capsys):
    def run_and_capture(*arguments):
        status = main(list(map(str, arguments)))
        captured = capsys.readouterr()
        return status, captured.out + captured.err

    return run_and_capture


@pytest.fixture
def mixed_release(tmp_path):
    visit = create_row(2, task_type="visit_rooms", utterance="Navigate to every room in the house.")
    return write_release(tmp_path / "release", [create_row(0), create_row(1, k_src=3, k_dst=0), visit])


def test_validate_accepts_consistent_rows_and_lists_skipped_checks(mixed_release, run_command):
    status, text = run_command("validate", mixed_release, "--replay")
    assert status == 0
    assert "Skipped: the video check of 3 episodes" in text


@pytest.mark.parametrize(
    ("check_name", "corrupt_row"),
    [
        ("oracle_completed", lambda row: row["oracle"].update(completed=[False])),
        ("oracle_steps", lambda row: row["oracle"].update(steps=0)),
        ("supply_total", lambda row: row["pending"][0]["supply_detail"].update(on=1)),
        ("fetch_scope", lambda row: row["axes"].update(interference=["fetch_one"])),
        ("budget", lambda row: row.update(budget_steps=401)),
        ("remaining", lambda row: row["pending"][0].update(m=1)),
        ("commands", lambda row: row.update(context_frames=[0, 2])),
        ("axes", lambda row: row.update(kind="multi")),
    ],
)
def test_validate_names_every_invalid_row(tmp_path, run_command, check_name, corrupt_row):
    rows = [create_row(index) for index in range(8)]
    for row in rows[1:]:
        corrupt_row(row)
    status, text = run_command("validate", write_release(tmp_path, rows))
    assert status == 1
    assert text.rstrip().endswith(f"failed: {check_name}")
    assert [row["query_id"] in text for row in rows] == [False] + [True] * 7


def test_validate_reports_malformed_lines_duplicates_and_ablations(tmp_path, run_command):
    row = create_row(0)
    write_release(tmp_path, [row, row, create_row(1) | {"pending": 3}, create_row(2) | {"context": "../other"}])
    ablation = row | {"query_id": f"{row['query_id']}:task_named", "cue": "task_named", "budget_steps": 1}
    (tmp_path / "eval/resume/queries_ablation.jsonl").write_text(json.dumps(ablation))
    text = run_command("validate", tmp_path)[1]
    assert "failed: row_schema, unique_ids, siblings_equal" in text
    assert "line 3: pending" in text
    assert "line 4: context" in text


@pytest.mark.parametrize("video_options", [{"frame_count": CUT_FRAME}, {"fps": 30}])
def test_validate_rejects_video_that_does_not_fit_rows(mixed_release, run_command, video_options):
    write_video(mixed_release, create_row(0), **video_options)
    assert "failed: videos" in run_command("validate", mixed_release)[1]


@pytest.mark.parametrize("is_balanced", [False, True])
def test_audit_finds_source_leak_only_if_present(tmp_path, run_command, is_balanced):
    rng = np.random.default_rng(0)
    rows = []
    for index in range(120):
        m = int(rng.integers(1, 5))
        k_src = int(rng.integers(2)) + (m if is_balanced else 2)
        rows.append(create_row(index, m, k_src, k_dst=5 - m + int(rng.integers(2))))
    status, text = run_command("audit", write_release(tmp_path, rows))
    assert status == (0 if is_balanced else 1)
    assert ("k_src is only 2 or 3 in 120 slots" in text) != is_balanced
    assert ("Shortcut: counting the source" in text) != is_balanced


def test_audit_reports_controls_and_unstated_counts_apart(mixed_release, run_command):
    (report,) = json.loads(run_command("audit", mixed_release, "--json")[1])["audits"]
    assert {finding["slots"] for finding in report["findings"]} == {1}
    assert {item["on"] for item in report["findings"] if item["verdict"] == "reported"} == {"controls", "n not stated"}


@pytest.mark.parametrize(("solver", "expected"), [("textlog", 1), ("blind", 0), ("counter", 1)])
def test_baseline_answers_are_graded_and_reported(mixed_release, tmp_path, run_command, solver, expected):
    answers = tmp_path / "answers.jsonl"
    assert run_command("baseline", mixed_release, solver, "-o", answers)[0] == 0
    result = Benchmark(mixed_release).grade(answers)
    assert (result.overall["tasks_ok"], result.overall["resume_ok"]) == (1, expected)
    assert set(result.families["resume"].apart) == {"control", "n_not_stated"}
    assert "Skipped" in run_command("grade", mixed_release, answers, "--per-row", tmp_path / "rows.csv")[1]
    assert "Skipped" in run_command("report", answers, "--dataset", mixed_release)[1]


def test_view_reads_video_up_to_cut(mixed_release):
    write_video(mixed_release, create_row(0))
    benchmark = Benchmark(mixed_release)
    (view,) = benchmark.views(group="main")
    assert view.picture().mean() == pytest.approx(6 * CUT_FRAME, abs=2.9)
    assert view.frame(10).mean() == pytest.approx(60, abs=2.9)
    assert view.heard == ((1, CARRY_COMMAND),)
    assert Benchmark(mixed_release).row(view.id).query_id == create_row(0)["query_id"]
    with pytest.raises(IndexError):
        view.frame(CUT_FRAME + 1)
    with pytest.raises(UserError, match="only cameras with a video"):
        view.picture("wrist_camera")
    with pytest.raises(UserError, match="needs the scenes"):
        benchmark.log(view)


def test_eval_runs_on_rows_with_videos(mixed_release, tmp_path, run_command):
    write_video(mixed_release, create_row(0))
    output_directory = tmp_path / "out"
    with serve_model(generate_mock_reply) as (url, requests):
        options = {"model": "m", "base_url": url, "images": 3}
        with pytest.raises(UserError, match="missing in 2 episodes"):
            evaluate_model(mixed_release, ["frames-uniform"], output_directory, **options)
        with pytest.raises(UserError, match="textlog needs"):
            evaluate_model(mixed_release, ["textlog"], output_directory, **options)
        summary = evaluate_model(mixed_release, ["frames-uniform"], output_directory, group="main", **options)
    assert summary.results[0].overall["tasks_ok"] == 1
    assert len(get_image_urls(requests[0])) == 4  # Three frames of memory, and the query image.
    assert "Skipped" in run_command("report", output_directory)[1]


@pytest.mark.parametrize("has_contexts", [True, False])
def test_generated_dataset_without_manifest_is_not_reference_release(tmp_path, run_command, has_contexts):
    shutil.copytree(VERSION_1 / "eval", tmp_path / "eval")
    if has_contexts:
        shutil.copytree(VERSION_1 / "contexts", tmp_path / "contexts")
    status, text = run_command("validate", tmp_path)
    assert status == 1
    assert "manifest.json: the file is missing" in text
    with pytest.raises(UserError, match=r"has no manifest\.json"):
        Benchmark(tmp_path)
