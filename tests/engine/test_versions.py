"""The software versions in the manifest."""

import json
import re
from importlib.metadata import packages_distributions, version
from pathlib import Path

import pytest

import datagen
from datagen.api import UserError, generate_dataset
from datagen.generation.versions import RECORDED_PACKAGES, record_versions
from tests.engine.test_python_api import SHORT_SETTINGS
from tests.generating import get_modification_times


def read_manifest(root):
    return json.loads((root / "manifest.json").read_text())


def write_manifest(root, manifest):
    (root / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n")


def test_every_package_imported_for_episodes_or_images_is_recorded(short_root):
    modules = set()
    for package in ("world", "sim", "oracle", "render", "dataset"):
        paths = list((Path(datagen.__file__).parent / package).rglob("*.py"))
        assert paths
        for path in paths:
            modules.update(re.findall(r"^\s*(?:from|import) (\w+)", path.read_text(), re.MULTILINE))
    recorded = read_manifest(short_root)["software_versions"]
    for module, distributions in packages_distributions().items():
        assert module not in modules or recorded.keys() & {name.lower() for name in distributions}, module
    assert all(recorded[name] == [version(name)] for name in RECORDED_PACKAGES)


def test_extension_under_other_versions_is_logged_and_recorded(short_root, copy_dataset, caplog):
    root = copy_dataset(short_root)
    manifest = read_manifest(root) | {"package_version": "0.1.9"}
    manifest["software_versions"]["numpy"] = ["1.0"]
    write_manifest(root, manifest)
    assert generate_dataset("resume", out=root, **SHORT_SETTINGS | {"n_episodes": 2}).episode_count == 2
    assert f"numpy 1.0 -> {version('numpy')}" in caplog.text
    assert read_manifest(root)["software_versions"]["numpy"] == ["1.0", version("numpy")]
    assert read_manifest(root)["package_version"] == "0.1.9"


def test_manifest_without_versions_changes_only_when_data_is_added(short_root, copy_dataset):
    root = copy_dataset(short_root)
    manifest = read_manifest(root)
    del manifest["software_versions"]
    write_manifest(root, manifest)
    modification_times = get_modification_times(root)
    generate_dataset("resume", out=root, **SHORT_SETTINGS)
    assert get_modification_times(root) == modification_times
    record_versions(root)
    recorded = read_manifest(root)["software_versions"]
    assert recorded["av"] == ["unknown", version("av")]
    assert recorded["mujoco"] == [version("mujoco")]


def test_generator_cannot_join_a_root_of_an_earlier_revision(short_root, copy_dataset):
    root = copy_dataset(short_root)
    manifest = read_manifest(root) | {"package_version": "0.1.0"}
    manifest["runs"][0]["revision"] = 1
    write_manifest(root, manifest)
    with pytest.raises(UserError, match=r'package_version is "0\.1\.0"'):
        generate_dataset("routine", seed=1, n_episodes=2, out=root)
