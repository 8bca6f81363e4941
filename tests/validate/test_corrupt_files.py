"""A corrupt file yields a finding that names the file, and never an exception."""

import io
import json

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from datagen.validation.runner import ValidationConfig, validate_dataset
from tests.validate.dataset_editor import REMOVE, DatasetEditor, copy_with_hard_links, replace_file

ROOT_FILES = [
    "manifest.json",
    "eval/resume/queries.jsonl",
    "eval/resume/queries_ablation.jsonl",
    "eval/resume/stats.json",
]
EPISODE_FILES = [
    "scene.xml",
    "house.json",
    "subtasks.json",
    "rows.json",
    "traj.h5",
    "states/index.json",
    "states/frame_0.npz",
    "states/cut_00.npz",
    "{proof}",
]


def create_npy_bytes(_):
    buffer = io.BytesIO()
    np.save(buffer, np.zeros(3))
    return buffer.getvalue()


FILE_CORRUPTIONS = {
    "missing": None,
    "directory": None,
    "empty": lambda data: b"",
    "truncated": lambda data: data[: len(data) * 3 // 5],
    "not text": lambda data: bytes(range(256)) * 4,
    "a list": lambda data: b"[1, 2]\n",
    "one array": create_npy_bytes,
}


def format_findings(root):
    report = validate_dataset(root, ValidationConfig(workers=1))
    return "\n".join(f"{finding.id}: {finding.problem}" for check in report.checks for finding in check.findings)


@pytest.mark.parametrize("corruption", FILE_CORRUPTIONS)
@pytest.mark.parametrize("name", ROOT_FILES + EPISODE_FILES)
def test_finding_names_corrupt_file(short_root, create_editor, name, corruption):
    editor = create_editor(short_root)
    path = (
        editor.root / name if name in ROOT_FILES else editor.episode_directory / name.format(proof=editor.oracle_path)
    )
    if corrupt_bytes := FILE_CORRUPTIONS[corruption]:
        replace_file(path, corrupt_bytes(path.read_bytes()))
    else:
        path.unlink()
        if corruption == "directory":
            path.mkdir()
    assert path.relative_to(editor.root).as_posix() in format_findings(editor.root)


def test_findings_name_only_the_malformed_lines(dataset_root, create_editor):
    editor = create_editor(dataset_root)
    raw_lines = (editor.eval_directory / "queries.jsonl").read_bytes().splitlines()
    raw_lines[1] = raw_lines[1][:100]
    raw_lines[3] = raw_lines[3].replace(b"Go back", b"G\xf6 back")
    raw_lines[4] = json.dumps(json.loads(raw_lines[4]) | {"seed": "11"}).encode()
    replace_file(editor.eval_directory / "queries.jsonl", b"\n".join(raw_lines))
    schema_report = next(check for check in editor.validate().checks if check.name == "row_schema")
    assert [finding.id for finding in schema_report.findings] == [
        f"eval/resume/queries.jsonl, line {n}" for n in (2, 4, 5)
    ]
    assert schema_report.findings[2].problem == "seed: Input should be a valid integer"


def test_finding_names_line_of_malformed_xml(short_root, create_editor):
    editor = create_editor(short_root)
    editor.replace_text("scene.xml", "<compiler", "<<compiler")
    assert "scene.xml, line 2" in format_findings(editor.root)


def test_finding_names_line_of_malformed_json(short_root, create_editor):
    editor = create_editor(short_root)
    editor.replace_text("subtasks.json", '"family"', "family")
    assert "subtasks.json: Invalid JSON: key must be a string at line 3" in format_findings(editor.root)


def test_pickled_array_is_rejected(short_root, create_editor):
    editor = create_editor(short_root)
    editor.set_array(editor.state_path, "ctrl", np.array([{}], dtype=object))
    assert f"{editor.state_path}: cannot be read" in format_findings(editor.root)


@pytest.mark.parametrize("value", [np.zeros(3), np.array("text"), np.array(np.nan), np.zeros((2, 2), bool)], ids=repr)
@pytest.mark.parametrize("key", ["qpos", "time", "state", "action"])
def test_finding_names_array_of_wrong_type(short_root, create_editor, key, value):
    editor = create_editor(short_root)
    name = editor.oracle_path if key == "action" else editor.state_path
    editor.set_array(name, key, value)
    assert name in format_findings(editor.root)


def test_finding_names_missing_asset(short_root, create_editor):
    editor = create_editor(short_root)
    (editor.root / "assets/panda/link3.stl").unlink()
    assert "assets/panda/link3.stl: the file is missing" in format_findings(editor.root)


def iter_fields(value, prefix=""):
    """Yield the dotted path and the value of every nested element of the JSON `value`."""
    if not isinstance(value, dict | list):
        return
    for key, element in value.items() if isinstance(value, dict) else enumerate(value):
        yield f"{prefix}{key}", element
        yield from iter_fields(element, f"{prefix}{key}.")


def list_changed_values(value):
    if isinstance(value, bool):
        return [not value, None]
    if isinstance(value, int | float):
        return [value + 1, -1 - abs(value), 10**30]
    if isinstance(value, list):
        return [value + value[:1] if value else ["x"], REMOVE]
    return ["x", 7] if value is None else [None, "", "T9"]


@pytest.mark.parametrize("family", ["resume", "routine"])
@settings(max_examples=25, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_change_to_any_row_field_fails_validation(dataset_root, tmp_path_factory, family, data):
    """Ablations and copies change with the row. Another key frame may be valid too, so only their list is changed."""
    editor = DatasetEditor(copy_with_hard_links(dataset_root, tmp_path_factory.mktemp("fields") / "copy"), family)
    path, value = data.draw(
        st.sampled_from([field for field in iter_fields(editor.row) if "key_frames." not in field[0]])
    )
    editor.set_row_field(path, data.draw(st.sampled_from(list_changed_values(value))))
    assert not editor.validate().ok
