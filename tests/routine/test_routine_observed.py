"""Rules with `evidence=observed`, in a simulated pair with varied wording."""

import re

import numpy as np
import pytest

from datagen.audit.runner import run_audit
from datagen.dataset.reader import Dataset
from routine_gen.schema import RoutineSubtasks
from tests.generating import run_generator, run_program
from tests.validate.dataset_editor import DatasetEditor, copy_with_hard_links

OVERRIDES = ("seed=4", "n_episodes=2", "n_rules=1", "evidence=observed", "wording=varied", "context_minutes=4")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("observed") / "data"
    run_generator("routine", root, *OVERRIDES, "video=false", "workers=1")
    return root


def test_twins_differ_in_receptacle_contents_but_not_commands_or_actions(root):
    reader, twin_reader = Dataset.open(root).list_episode_readers("routine")
    subtasks = reader.load_subtasks(RoutineSubtasks)
    twin_subtasks = twin_reader.load_subtasks(RoutineSubtasks)
    assert (subtasks.commands, subtasks.subtasks) == (twin_subtasks.commands, twin_subtasks.subtasks)
    assert np.array_equal(reader.load_trajectory_array("action"), twin_reader.load_trajectory_array("action"))
    assert {item.receptacle for item in subtasks.evidence}.isdisjoint(
        item.receptacle for item in twin_subtasks.evidence
    )


def test_context_lasts_requested_minutes(root):
    subtasks = Dataset.open(root).list_episode_readers("routine")[0].load_subtasks(RoutineSubtasks)
    assert 4 * 60 <= subtasks.n_frames / subtasks.fps < 6 * 60


def test_audit_finds_no_leak_in_log_or_actions(root):
    accuracies = {finding.solver: finding.accuracy for finding in run_audit(root)[0].findings}
    assert accuracies["the log and the actions of observed rules, at best"] == 0.5


@pytest.mark.parametrize(("solver", "score"), [("sightlog", "1.000"), ("textlog", "0.000")])
def test_only_sighting_log_baseline_solves_observed_rules(root, tmp_path, solver, score):
    assert run_program("datagen", "baseline", root, solver, cwd=tmp_path).returncode == 0
    result = run_program("datagen", "grade", root, tmp_path / f"{solver}.jsonl")
    assert re.search(r"\| object_ok +\| ([\d.]+)", result.stdout)[1] == score


def hide_evidence(editor):
    column = editor.get_qpos_index(editor.row["evidence"][0]["obj"])
    editor.add_to_table("qpos", (slice(1, -1), column + 2), -0.3)


@pytest.mark.parametrize(
    ("check_id", "corrupt"),
    [
        ("observed_evidence_is_plain", hide_evidence),
        ("looks_tell_nothing", lambda editor: editor.add_to_table("action", (-50, 0), 1e-12)),
        ("looks", lambda editor: editor.set_subtasks_field("commands.0.text", "Check what is in the bathtub.")),
        ("evidence", lambda editor: editor.set_subtasks_field("evidence.0.start_frame", lambda frame: frame + 1)),
    ],
)
def test_check_detects_corruption(root, tmp_path, check_id, corrupt):
    editor = DatasetEditor(copy_with_hard_links(root, tmp_path / "editor"), "routine")
    corrupt(editor)
    assert editor.get_findings(check_id)
