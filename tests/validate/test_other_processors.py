"""On a processor that rounds differently, a valid dataset passes replay and a modified one fails."""

import json
import os

import pytest

from tests.generating import run_program
from tests.validate.dataset_editor import DatasetEditor, create_offset

# Without AVX2 and FMA, glibc selects other implementations of sin and cos.
NO_FMA_ENVIRONMENT = os.environ | {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA"}


def run_replay_validation(root):
    return json.loads(run_program("datagen", "validate", root, "--replay", "--json", env=NO_FMA_ENVIRONMENT).stdout)


def test_inexact_replay_accepts_valid_data_and_detects_changed_actions(short_root, copy_dataset):
    report = run_replay_validation(short_root)
    assert report["ok"]
    if not any("close here, and not exact" in note for note in report["notes"]):
        pytest.skip("this machine has only one way to round")
    editor = DatasetEditor(copy_dataset(short_root), "resume")
    editor.add_to_table("action", (40, 0), 0.1)
    editor.set_array(editor.oracle_path, "action", create_offset((5, 0), 1e-9))
    failed = {
        check["name"]: str(check["findings"])
        for check in run_replay_validation(editor.root)["checks"]
        if check["failed"]
    }
    assert "a joint of the replayed robot" in failed["recording_replays"]
    assert "action_digests" in failed["proof_replays"]
