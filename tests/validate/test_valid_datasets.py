"""Valid datasets pass however they were stored, and the `validate` command reports its results."""

import json
import shutil

import pytest

from datagen import registry
from datagen.dataset.reader import Dataset
from datagen.generation.publishing import publish_rows, publish_stats
from datagen.validation.runner import ValidationConfig, get_checks, validate_dataset
from datagen_tools import cli
from tests.generating import SHORT_EPISODE_OVERRIDES, SHORT_RUN, read_json_lines, run_generator, run_program
from tests.validate.corruptions import TINY_OFFSET
from tests.validate.dataset_editor import DatasetEditor, copy_with_hard_links, increment, replace_file

QUICK_CONFIG = ValidationConfig(workers=1)


def format_failures(report):
    return [check.format_summary() for check in report.failures]


def test_generated_dataset_passes_with_subjects_for_every_check(dataset_root):
    report = validate_dataset(dataset_root, QUICK_CONFIG)
    assert format_failures(report) == []
    counts = {(check.family, check.name): check.checked for check in report.checks}
    assert all(counts.values())
    assert (counts["resume", "timeline"], counts["routine", "twins_paired"]) == (6, 2)
    candidate_rows = read_json_lines(dataset_root / "eval/resume/queries.jsonl") + read_json_lines(
        dataset_root / "eval/resume/dropped.jsonl"
    )
    assert counts["resume", "budget"] == len(candidate_rows)


def test_both_families_replay_in_parallel(dataset_root):
    episodes = [name for entry in Dataset.open(dataset_root).manifest.runs for name in entry.episodes[:2]]
    report = validate_dataset(dataset_root, ValidationConfig(replay=True, workers=2, episodes=episodes))
    assert format_failures(report) == []
    assert report.replayed
    assert [check.checked for check in report.checks if check.name == "recording_replays"] == [2, 2]
    assert len(report.checks) == len(get_checks("resume")) + len(get_checks("routine"))


def test_dataset_with_video_passes(video_root):
    assert format_failures(validate_dataset(video_root, ValidationConfig(replay=True, workers=1))) == []


def test_moved_dataset_with_bom_and_crlf_passes(dataset_root, tmp_path, monkeypatch):
    root = copy_with_hard_links(dataset_root, tmp_path / "données d'été" / "a: b")
    shutil.rmtree(root / "runs")
    for path in [path for path in root.rglob("*") if path.suffix in (".json", ".jsonl", ".md", ".xml")]:
        text = "\ufeff" + path.read_text().replace("\n", "\r\n")
        if path.suffix == ".jsonl":
            text += "\r\n"
        replace_file(path, text)
    monkeypatch.chdir(root)
    assert format_failures(validate_dataset(".", QUICK_CONFIG)) == []


def test_reordered_rows_with_extra_fields_pass(dataset_root, tmp_path):
    root = copy_with_hard_links(dataset_root, tmp_path / "copy")
    for path in root.glob("eval/*/queries*.jsonl"):
        replace_file(
            path, "\n".join(json.dumps(row | {"split": "test"}, sort_keys=True) for row in read_json_lines(path)[::-1])
        )
    assert format_failures(validate_dataset(root, QUICK_CONFIG)) == []


def test_several_seeds_pass(short_root, copy_dataset):
    root = copy_dataset(short_root)
    run_generator("resume", root, "seed=14", "n_episodes=1", "video=false", *SHORT_EPISODE_OVERRIDES)
    report = validate_dataset(root, QUICK_CONFIG)
    assert format_failures(report) == []
    assert next(check.checked for check in report.checks if check.name == "timeline") == 2


def drop_row(editor, episode_directory, kind):
    """Move the row of `kind` to `dropped.jsonl`, as the gate does, and publish the rows and stats again."""
    with editor.edit_json(episode_directory / "rows.json") as files:
        (row,) = (row for row in files["queries.jsonl"] if row["kind"] == kind)
        for name in ("queries.jsonl", "queries_ablation.jsonl"):
            files[name] = [other_row for other_row in files[name] if other_row["kind"] != kind]
        row["oracle"]["completed"][0] = False
        files["dropped.jsonl"].append(row | {"drop_reason": "oracle_gave_up", "drop_detail": "no path"})
    publish_rows(editor.root, editor.family)
    dataset = Dataset.open(editor.root)
    publish_stats(dataset, registry.get_generator(editor.family), registry.get_family(editor.family))


def test_dropped_row_passes(dataset_root, create_editor):
    editor = create_editor(dataset_root, row_priority=lambda row: row["kind"] == "multi")
    drop_row(editor, editor.episode_directory, "multi")
    assert read_json_lines(editor.eval_directory / "dropped.jsonl")
    assert format_failures(editor.validate()) == []


def test_dropped_row_requires_dropped_twin(dataset_root, create_editor):
    editor = create_editor(dataset_root, "routine")
    drop_row(editor, editor.episode_directory, "direct")
    assert "twins_paired" in [check.name for check in editor.validate().failures]
    drop_row(editor, editor.episode_directory.with_name(editor.read_json("subtasks.json")["twin"]), "direct")
    assert format_failures(editor.validate()) == []


def test_other_mujoco_version_skips_simulation_with_note(short_root, create_editor):
    editor = create_editor(short_root)
    editor.add_to_table("action", (40, 0), TINY_OFFSET)  # as if the physics were slightly different
    editor.set_json_field(editor.root / "manifest.json", "mujoco_version", "3.3.0")
    report = validate_dataset(editor.root, ValidationConfig(replay=True))
    assert report.ok and not report.replayed
    assert "mujoco==3.3.0" in report.format_text()
    names = {check.name for check in report.checks}
    assert "units_done" in names and "recording_replays" not in names


def test_command_reports_failed_check_and_row(short_root, create_editor, capsys):
    editor = create_editor(short_root)
    assert cli.main(["validate", str(editor.root)]) == 0
    assert "Valid: all" in capsys.readouterr().out
    editor.set_row_field("budget_steps", increment)
    assert cli.main(["validate", str(editor.root)]) == 1
    text = capsys.readouterr().out
    assert "FAIL  budget" in text and f"{editor.row['query_id']}: budget_steps is" in text
    assert cli.main(["validate", str(editor.root), "--json"]) == 1
    report = json.loads(capsys.readouterr().out)
    budget = next(check for check in report["checks"] if check["name"] == "budget")
    assert (report["ok"], budget["failed"], budget["findings"][0]["id"]) == (False, 1, editor.row["query_id"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--family", "routine"], "has no routine episodes"),
        (["--episodes", "nowhere"], "has no episode nowhere"),
        (["--workers", "0"], "use 1 or more"),
    ],
)
def test_command_rejects_bad_arguments(short_root, capsys, arguments, message):
    assert cli.main(["validate", str(short_root), *arguments]) == cli.EXIT_BAD_INPUT
    assert message in capsys.readouterr().err


def test_command_rejects_directory_without_manifest(tmp_path, capsys):
    assert cli.main(["validate", str(tmp_path / "nothing")]) == cli.EXIT_BAD_INPUT
    assert "is not a dataset" in capsys.readouterr().err


def test_finding_fails_generation(short_root, copy_dataset):
    editor = DatasetEditor(copy_dataset(short_root), "resume")
    editor.set_row_field("budget_steps", increment)
    result = run_program("resume", f"out={editor.root}", *SHORT_RUN, "video=false")
    assert result.returncode == 1
    assert "the check budget failed" in result.stdout and editor.row["query_id"] in result.stdout
