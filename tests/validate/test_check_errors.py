"""An exception inside a check is a bug and propagates, whereas a corrupt file is a finding."""

import json
import zipfile

import numpy as np
import pytest

from datagen.dataset.parsing import CorruptFileError, wrap_read_errors
from datagen.dataset.reader import EpisodeReader
from datagen.validation.checks import labels, scene, states


@pytest.mark.parametrize(
    ("module", "name"), [(labels, "check_equal"), (states, "check_array"), (scene, "quaternion_to_yaw")]
)
def test_key_error_inside_check_propagates(short_root, create_editor, monkeypatch, module, name):
    monkeypatch.setattr(module, name, lambda *_: {}["bug"])
    with pytest.raises(KeyError, match="bug"):
        create_editor(short_root).validate()


def test_type_error_is_not_reported_as_corrupt_file(tmp_path):
    with pytest.raises(TypeError), wrap_read_errors(tmp_path):
        json.dumps(object())


@pytest.mark.parametrize(
    ("family", "path"),
    [
        ("resume", "commands.0.task_id"),
        ("resume", "commands.1.errand"),
        ("resume", "tasks.0.category"),
        ("routine", "rules.0.object_class"),
        ("routine", "rules.0.receptacle"),
        ("routine", "rules.0.holdout_categories.0"),
        ("routine", "evidence.0.object_class"),
    ],
)
def test_dangling_reference_is_named(dataset_root, create_editor, family, path):
    editor = create_editor(dataset_root, family)
    editor.set_subtasks_field(path, "T9")
    assert any("T9" in finding for finding in editor.get_findings("references"))


def test_corrupt_byte_in_state_file_raises_only_corrupt_file_error(short_root, tmp_path):
    original = next(short_root.rglob("frame_0.npz"))
    data = original.read_bytes()
    with zipfile.ZipFile(original) as archive:
        offsets = [*range(200), *range(archive.start_dir, len(data))]
    (tmp_path / "states").mkdir()
    error_count = 0
    for offset, mask in zip(offsets, np.random.default_rng(0).integers(1, 256, len(offsets)), strict=True):
        (tmp_path / "states/frame_0.npz").write_bytes(data[:offset] + bytes([data[offset] ^ mask]) + data[offset + 1 :])
        try:
            EpisodeReader(tmp_path).load_state("frame_0")
        except CorruptFileError:
            error_count += 1
    assert error_count > len(offsets) / 3
