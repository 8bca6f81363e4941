"""`datagen eval` reuses only work that matches, and never loses a result."""

import errno
import json
from contextlib import contextmanager

import pytest

from datagen.agents import eval_log
from datagen.agents.solver_runs import load_solver_runs
from datagen.api import Strategy, UserError
from datagen.reporting.comparison import compare_runs
from datagen.utils.files import open_atomic
from datagen_tools.cli import main
from tests.generating import read_json_lines
from tests.use.model_server import generate_mock_reply, serve_model
from tests.use.test_eval import SMALL_ARGUMENTS, run_mock_eval

SKILLS = {"track": "skills", "kind": "resume1"}


def read_tree(directory):
    return {path: path.is_file() and path.read_bytes() for path in directory.rglob("*")}


def run_eval(root, output_directory, url, *arguments):
    return main(
        [
            "eval",
            str(root),
            "--strategy=blind",
            f"--base-url={url}",
            f"--out={output_directory}",
            *SMALL_ARGUMENTS,
            *arguments,
        ]
    )


def test_other_server_is_refused_unless_same_model(short_root, tmp_path, capsys):
    with (
        serve_model(generate_mock_reply) as (first_url, _),
        serve_model(generate_mock_reply) as (second_url, second_requests),
    ):
        assert run_eval(short_root, tmp_path, first_url) == 0
        assert run_eval(short_root, tmp_path, f"{first_url}/") == 0
        assert "blind: reused 2 of the stored replies." in capsys.readouterr().out
        before = read_tree(tmp_path)
        for option in ("--strategy=textlog,blind", "--overwrite"):
            assert run_eval(short_root, tmp_path, second_url, option) == 2
            error = capsys.readouterr().err
            assert all(text in error for text in (first_url, second_url, "--same-model"))
        assert read_tree(tmp_path) == before
        assert run_eval(short_root, tmp_path, second_url, "--same-model") == 0
        assert second_requests == []


def test_server_without_stored_replies_can_be_corrected(short_root, tmp_path):
    with serve_model(lambda _: (404, "not found")) as (wrong_url, _), serve_model(generate_mock_reply) as (url, _):
        assert run_eval(short_root, tmp_path, wrong_url) == 1
        assert run_eval(short_root, tmp_path, url) == 0


@pytest.mark.parametrize(
    ("root", "options", "message"),
    [
        ("rearrange_root", {}, "dataset"),
        ("short_root", {"max_tokens": 8000, "kind": "multi"}, "max_tokens is 4096 there and 8000 here"),
        ("short_root", {"model": "org--m"}, 'model is "org/m" there'),
    ],
)
def test_other_dataset_or_settings_are_refused(short_root, tmp_path, request, root, options, message):
    run_mock_eval(short_root, tmp_path, ["blind"])
    before = read_tree(tmp_path)
    with pytest.raises(UserError, match=message):
        run_mock_eval(request.getfixturevalue(root), tmp_path, ["blind"], **options)
    assert read_tree(tmp_path) == before


def test_edited_strategy_is_refused(short_root, tmp_path):
    class OriginalStrategy(Strategy):
        name = "mine"

        def memory(self, moment):
            return ["one"]

    class EditedStrategy(Strategy):
        name = "mine"

        def memory(self, moment):
            return ["two"]

    run_mock_eval(short_root, tmp_path, [OriginalStrategy], kind="resume1")
    with pytest.raises(UserError, match="strategy_source"):
        run_mock_eval(short_root, tmp_path, [EditedStrategy], kind="resume1")


def test_more_rows_keep_earlier_rows_and_price(short_root, tmp_path):
    run_mock_eval(short_root, tmp_path, ["blind"], kind="resume1", price=(1, 2))
    run_mock_eval(short_root, tmp_path, ["blind"], kind="multi")
    runs = load_solver_runs([tmp_path])
    assert (len(runs[0].rows), compare_runs(runs).spending[0].cost) == (
        2,
        pytest.approx(240e-6),
    )


def test_foreign_answer_file_is_not_replaced(short_root, tmp_path):
    answer_file = tmp_path / "org--m/blind/answers.jsonl"
    answer_file.parent.mkdir(parents=True)
    answer_file.write_text("mine")
    with pytest.raises(UserError, match="did not write it"):
        run_mock_eval(short_root, tmp_path, ["blind"], overwrite=True)
    assert answer_file.read_text() == "mine"


def test_full_disk_keeps_finished_results(short_root, tmp_path, monkeypatch):
    @contextmanager
    def fail_on_rows(path):
        with open_atomic(path) as file:
            if path.name == "rows.jsonl":
                raise OSError(errno.ENOSPC, "No space left on device")
            yield file

    run_mock_eval(short_root, tmp_path, ["blind"], kind="resume1")
    result_files = [tmp_path / "org--m/blind" / name for name in ("run.json", "rows.jsonl", "answers.jsonl")]
    before = [file.read_bytes() for file in result_files]
    monkeypatch.setattr(eval_log, "open_atomic", fail_on_rows)
    assert run_mock_eval(short_root, tmp_path, ["blind"], kind="resume1")[0].results
    with pytest.raises(UserError, match="is full"):
        run_mock_eval(short_root, tmp_path, ["blind"], kind="multi")
    assert [file.read_bytes() for file in result_files] == before


def test_overwrite_removes_films_and_keeps_replies(short_root, tmp_path):
    run_mock_eval(short_root, tmp_path, ["blind"], films=True, **SKILLS)
    run_mock_eval(short_root, tmp_path, ["blind"], **SKILLS)
    assert len(list(tmp_path.glob("*/*/films/*/rollout.json"))) == 1
    with pytest.raises(UserError, match="max_turns"):
        run_mock_eval(short_root, tmp_path, ["blind"], max_turns=9, **SKILLS)
    _, requests = run_mock_eval(short_root, tmp_path, ["blind"], max_turns=9, overwrite=True, **SKILLS)
    assert (requests, list(tmp_path.glob("*/*/films"))) == ([], [])


def test_replies_without_server_are_reused_as_unverified(short_root, tmp_path, capsys):
    run_mock_eval(short_root, tmp_path, ["blind"])
    directory = tmp_path / "org--m/blind"
    (directory / "provenance.json").unlink()
    released_keys = "key", "about", "prompt", "reply", "usage"
    answered, filtered = (
        {key: line[key] for key in released_keys} for line in read_json_lines(directory / "replies.jsonl")
    )
    (directory / "replies.jsonl").write_text(f"{json.dumps(answered)}\n{json.dumps(filtered | {'reply': ''})}\n")

    with serve_model(generate_mock_reply) as (url, requests):
        assert run_eval(short_root, tmp_path, url) == 2
        assert "results of version 0.2.0" in capsys.readouterr().err
        assert run_eval(short_root, tmp_path, url, "--overwrite") == 0
    assert len(requests) == 1
    assert "reused 1 of the stored replies (1 unverified" in capsys.readouterr().out
    assert "unverified" in compare_runs(load_solver_runs([tmp_path])).notes[0]
