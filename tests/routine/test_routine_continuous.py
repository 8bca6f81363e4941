"""The shortest continuous pair: one rule that changes once, and rows at two cuts."""

import pytest

from datagen.audit.runner import run_audit
from datagen.dataset.reader import Dataset
from routine_gen.schema import RoutineRow
from tests.generating import run_generator
from tests.validate.dataset_editor import DatasetEditor, copy_with_hard_links

OVERRIDES = ("seed=4", "n_episodes=2", "n_rules=1", "rule_changes=1", "continuous=true", "context_minutes=1")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("continuous") / "data"
    run_generator("routine", root, *OVERRIDES, "pace=0.5", "video=false", "workers=1")
    return root


def test_answer_and_key_frames_follow_latest_evidence(root):
    rows = list(Dataset.open(root).read_rows("routine", RoutineRow))
    assert [row.state_id for row in rows] == ["cut_00_direct", "cut_00_stateful", "direct", "stateful"] * 2
    for row in rows:
        assert row.evidence[0].receptacle != row.holdout[0].receptacle == row.evidence[-1].receptacle
        assert len(row.key_frames) == 3
        assert row.evidence[3].start_frame < row.key_frames[0].frame < row.context_frames[1]


def test_audit_finds_no_leak_at_any_cut(root):
    accuracies = {finding.solver: finding.accuracy for finding in run_audit(root)[0].findings}
    assert accuracies.pop("the first evidence") == 0.0
    assert {accuracy for solver, accuracy in accuracies.items() if solver.endswith("at best")} == {0.5}
    assert accuracies["the most frequent receptacle"] == 0.5


def swap_first_phase(editor):
    editor.set_row_field("evidence.0.receptacle", editor.row["evidence"][-1]["receptacle"])


def revert_rule(editor):
    editor.set_row_field("rule.0.receptacle", editor.row["evidence"][0]["receptacle"])


@pytest.mark.parametrize(
    ("check_id", "corrupt"),
    [
        ("twins_differ_in_order", swap_first_phase),
        ("latest_evidence_decides", revert_rule),
        ("row_lesson", revert_rule),
        ("schedule", lambda editor: editor.set_run_field("config.family.rule_changes", 2)),
        ("unit_words", lambda editor: editor.set_subtasks_field("commands.11.text", "Take the keys out of the sink.")),
        ("built_states", lambda editor: editor.set_json_field("states/index.json", "1.built.cut_id", "final_state")),
    ],
)
def test_check_detects_corruption(root, tmp_path, check_id, corrupt):
    editor = DatasetEditor(copy_with_hard_links(root, tmp_path / "editor"), "routine")
    corrupt(editor)
    assert editor.get_findings(check_id)
