"""Rollout files, video directories and baseline files: what is reused, what is refused, and what is never replaced."""

import json

import pytest

from datagen.api import DONE, Benchmark, UserError
from datagen.utils import output_files
from datagen_tools.baseline import compute_baseline_answers
from datagen_tools.cli import main
from tests.generating import hash_files, read_json_lines
from tests.use.solvers import get_correct_answer, write_lines
from tests.use.test_provenance import limit_file_size

SMALL_VIDEO_OPTIONS = {"cameras": ["exo_camera_2"], "width": 64, "height": 48, "kind": "resume1"}


def create_idle_agent(view):
    return lambda observation: DONE


def create_other_agent(view):
    return lambda observation: DONE


@pytest.fixture
def run_execute(short_root, tmp_path):
    """Write `right.jsonl` and `wrong.jsonl`, and return a function that executes one of them into `out.jsonl`."""
    answers = [get_correct_answer(row) for row in Benchmark(short_root).rows()]
    write_lines(tmp_path / "right.jsonl", answers)
    write_lines(tmp_path / "wrong.jsonl", [answer | {"unfinished": []} for answer in answers])

    def run_command(answers_name, *options):
        answers_path = tmp_path / f"{answers_name}.jsonl"
        common_options = "--workers=1", "--navigation=teleport", f"--out={tmp_path / 'out.jsonl'}"
        return main(["execute", str(short_root), str(answers_path), *common_options, *options])

    return run_command


def test_resume_rejects_changed_answers_and_settings(run_execute, tmp_path, capsys):
    assert run_execute("right", "--where=kind=resume1") == 0
    before = hash_files(tmp_path)
    for arguments, message in [
        (["wrong"], "answers is "),
        (["right", "--budget=2"], "settings.budget is 1.0 there and 2.0 here"),
        (["right", "--navigation=drive"], 'settings.navigation is "teleport" there and "drive" here'),
        (["right", "--policy=ws://127.0.0.1:1"], "settings.policy is null there"),
    ]:
        assert run_execute(*arguments, "--resume") == 2
        assert message in capsys.readouterr().err
        assert hash_files(tmp_path) == before


def test_resume_reports_reused_rollouts(run_execute, tmp_path, caplog, capsys):
    assert run_execute("right", "--json") == 0
    first_output = capsys.readouterr().out
    row_count = len(read_json_lines(tmp_path / "out.jsonl"))
    assert caplog.messages == []
    assert run_execute("right", "--json", "--resume") == 0
    assert capsys.readouterr().out == first_output
    assert caplog.messages == [f"Rollouts reused from {tmp_path / 'out.jsonl'}: {row_count}."]


def test_unknown_split_axis_is_rejected_before_any_rollout(run_execute, short_root, tmp_path, capsys):
    assert run_execute("right", "--by=knd") == 2
    assert "no axis 'knd'" in capsys.readouterr().err
    options = "--policy=ws://127.0.0.1:1", "--by=knd", f"--out={tmp_path / 'out.jsonl'}"
    assert main(["rollout", str(short_root), *options]) == 2
    assert "no axis 'knd'" in capsys.readouterr().err
    assert not (tmp_path / "out.jsonl").exists()


def test_full_disk_keeps_finished_rollouts(short_root, tmp_path):
    benchmark = Benchmark(short_root)
    expected = benchmark.evaluate(create_idle_agent, cameras=(), cue="all", out=tmp_path / "expected.jsonl")
    expected_lines = (tmp_path / "expected.jsonl").read_bytes().splitlines(keepends=True)
    output_path = tmp_path / "out.jsonl"
    with limit_file_size(len(expected_lines[0]) + 20), pytest.raises(UserError, match="is full"):
        benchmark.evaluate(create_idle_agent, cameras=(), cue="all", out=output_path)
    assert output_path.read_bytes() == expected_lines[0]
    assert (
        benchmark.evaluate(create_idle_agent, cameras=(), cue="all", out=output_path, resume=True).overall
        == expected.overall
    )
    assert output_path.read_bytes() == b"".join(expected_lines)


@pytest.mark.parametrize(("removed_bytes", "expected_runs"), [(30, 1), (1, 0)])
def test_resume_repairs_last_line(short_root, tmp_path, removed_bytes, expected_runs):
    views = []

    def record_view(view):
        views.append(view)
        return create_idle_agent(view)

    benchmark = Benchmark(short_root)
    output_path = tmp_path / "out.jsonl"
    expected = benchmark.evaluate(record_view, cameras=(), cue="all", out=output_path)
    expected_content = output_path.read_bytes()
    output_path.write_bytes(expected_content[:-removed_bytes])
    views.clear()
    assert benchmark.evaluate(record_view, cameras=(), cue="all", out=output_path, resume=True) == expected
    assert output_path.read_bytes() == expected_content
    assert len(views) == expected_runs


def test_resume_rejects_other_policy_unless_names_match(short_root, tmp_path):
    benchmark = Benchmark(short_root)
    options = {"cameras": (), "resume": True}
    benchmark.evaluate(create_idle_agent, out=tmp_path / "unnamed.jsonl", **options)
    with pytest.raises(UserError, match='policy is "create_idle_agent" there and "create_other_agent" here'):
        benchmark.evaluate(create_other_agent, out=tmp_path / "unnamed.jsonl", **options)
    expected = benchmark.evaluate(create_idle_agent, out=tmp_path / "named.jsonl", policy_name="a", **options)
    assert benchmark.evaluate(create_other_agent, out=tmp_path / "named.jsonl", policy_name="a", **options) == expected


@pytest.mark.parametrize("content", ["my notes", '{"query_id": "a", "unfinished": []}', '{"query_id": "a", "unfin'])
def test_file_without_rollouts_is_never_changed(short_root, tmp_path, content):
    output_path = tmp_path / "out.jsonl"
    output_path.write_text(content)
    for resume, message in [(False, "resume=True"), (True, "not rollouts")]:
        with pytest.raises(UserError, match=message):
            Benchmark(short_root).evaluate(create_idle_agent, cameras=(), out=output_path, resume=resume)
        assert output_path.read_text() == content


def test_file_without_provenance_is_graded_but_not_resumed(short_root, tmp_path):
    benchmark = Benchmark(short_root)
    output_path = tmp_path / "out.jsonl"
    expected = benchmark.evaluate(create_idle_agent, cameras=(), out=output_path)
    keys_of_version_0_2 = "query_id", "dataset_id", "stop", "steps", "verdict"
    write_lines(output_path, [{key: line[key] for key in keys_of_version_0_2} for line in read_json_lines(output_path)])
    assert benchmark.grade(output_path) == expected
    with pytest.raises(UserError, match="does not record what produced"):
        benchmark.evaluate(create_idle_agent, cameras=(), out=output_path, resume=True)


def test_second_run_cannot_write_to_same_file(short_root, tmp_path, monkeypatch):
    monkeypatch.setattr(output_files, "LOCK_TIMEOUT_S", 0.1)
    output_path = tmp_path / "out.jsonl"
    with output_files.lock_output_file(output_path), pytest.raises(UserError, match="another run is writing"):
        Benchmark(short_root).evaluate(create_idle_agent, cameras=(), out=output_path)


def test_films_of_other_run_are_not_replaced(short_root, tmp_path):
    benchmark = Benchmark(short_root)
    benchmark.evaluate(create_idle_agent, films=tmp_path, **SMALL_VIDEO_OPTIONS)
    before = hash_files(tmp_path)
    with pytest.raises(UserError, match=r"(?s)create_other_agent.*--films"):
        benchmark.evaluate(create_other_agent, films=tmp_path, out=tmp_path / "out.jsonl", **SMALL_VIDEO_OPTIONS)
    assert hash_files(tmp_path) == before


def test_unwritable_film_directory_is_rejected_before_any_rollout(short_root, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UserError, match=r"films=.* cannot be written"):
        Benchmark(short_root).evaluate(pytest.fail, films=tmp_path / "file", **SMALL_VIDEO_OPTIONS)


def test_baseline_replaces_only_baseline_answers(short_root, copy_dataset, tmp_path, capsys):
    root = copy_dataset(short_root)
    answers_path = tmp_path / "answers.jsonl"
    for solver in ("blind", "textlog", "textlog"):
        assert main(["baseline", str(root), solver, "--out", str(answers_path)]) == 0
    assert read_json_lines(answers_path) == compute_baseline_answers(root, "textlog")
    model_answers = [answer | {"unfinished": []} for answer in read_json_lines(answers_path)]
    answers_path.write_text("".join(f"{json.dumps(answer)}\n" for answer in model_answers))
    before = hash_files(tmp_path)
    for path in (answers_path, root / "manifest.json"):
        assert main(["baseline", str(root), "textlog", "--out", str(path)]) == 2
        assert "did not write it" in capsys.readouterr().err
    assert hash_files(tmp_path) == before


def test_empty_dataset_file_is_not_used_as_output(rearrange_root, copy_dataset, capsys):
    root = copy_dataset(rearrange_root)
    output_path = root / "eval/find/queries_ablation.jsonl"
    assert main(["baseline", str(root), "blind", "--out", str(output_path)]) == 2
    assert "the dataset's own files" in capsys.readouterr().err
    with pytest.raises(UserError, match="the dataset's own files"):
        Benchmark(root).evaluate(create_idle_agent, cameras=(), out=output_path)
    assert output_path.read_bytes() == b""
