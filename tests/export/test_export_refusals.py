"""Exports that must fail with a clear message and leave no partial output."""

import errno
import json
import os
import signal
import subprocess
import sys

import h5py
import numpy as np
import pytest

from datagen.export import lerobot, lerobot_video
from datagen_tools.cli import main
from tests.generating import hash_files


@pytest.fixture
def run_failing_export(tmp_path, capsys):
    """A function that runs an export, asserts that it fails without writing data, and returns its stderr."""

    def run_export(root, *arguments, output_directory=tmp_path / "out"):
        assert main(["export", str(root), str(output_directory), *arguments]) == 2
        assert not list(output_directory.rglob("*.parquet"))
        return capsys.readouterr().err

    return run_export


def update_json(path, **changes):
    path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | changes))


def build_video_info(width, height):
    return {"renderer": "raster", "width": width, "height": height, "depth": False, "masks": False}


def test_export_never_overwrites_files(short_root, copy_dataset, tmp_path, run_failing_export):
    root = copy_dataset(short_root)
    (tmp_path / "notes.txt").write_text("mine")
    before = hash_files(tmp_path)
    for output_directory in (root, tmp_path, tmp_path / "notes.txt"):
        assert "replaces nothing" in run_failing_export(root, output_directory=output_directory)
    assert "cannot be written" in run_failing_export(root, output_directory=tmp_path / "notes.txt" / "out")
    assert hash_files(tmp_path) == before


def test_invalid_arguments_are_named(short_root, tmp_path, run_failing_export):
    assert "is not a dataset" in run_failing_export(tmp_path)
    assert "no routine episodes" in run_failing_export(short_root, "--family", "routine")
    assert "no episode builtin_0__0" in run_failing_export(short_root, "--episodes", "builtin_0__0")
    assert "--what skills" in run_failing_export(short_root, "--actions", "arm")
    assert "1 to 25" in run_failing_export(short_root, "--fps", "30")
    assert "width" in run_failing_export(short_root, "--size", "33x20") and "640x480" in run_failing_export(
        short_root, "--size", "big"
    )
    assert not (tmp_path / "out").exists()


def test_export_without_clips_is_rejected(short_root, run_failing_export):
    assert "base stands still" in run_failing_export(short_root, "--what", "proofs", "--actions", "arm", "--no-video")


def _shorten_actions(path):
    with h5py.File(path, "r+") as file:
        file["action"] = file.pop("action")[:-1]


def _insert_nan_state(path):
    with h5py.File(path, "r+") as file:
        file["qpos"][5, 0] = float("nan")


@pytest.mark.parametrize(
    ("name", "corrupt"),
    [
        ("wrist_camera.mp4", lambda path: path.unlink()),
        ("wrist_camera.mp4", lambda path: os.truncate(path, path.stat().st_size * 99 // 100)),
        ("wrist_camera.mp4", lambda path: path.write_text("no video")),
        ("film.json", lambda path: update_json(path, exo_camera_1=build_video_info(64, 48))),
        ("traj.h5", _shorten_actions),
        ("traj.h5", _insert_nan_state),
        ("subtasks.json", lambda path: update_json(path, n_frames=1)),
    ],
)
def test_corrupt_file_is_named(video_root, copy_dataset, run_failing_export, name, corrupt):
    root = copy_dataset(video_root)
    corrupt(next(root.rglob(name)))
    assert name in run_failing_export(root)


def test_disk_full_error_suggests_link(video_root, run_failing_export, monkeypatch):
    def raise_disk_full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(lerobot_video, "copy_or_link_video", raise_disk_full)
    assert "--link" in run_failing_export(video_root)


def test_killed_export_leaves_no_visible_files_and_can_be_rerun(short_root, tmp_path):
    arguments = ["export", str(short_root), str(tmp_path)]
    self_killing_script = (
        "import os, sys; from datagen_tools import cli; from datagen.export import output_directory;"
        "output_directory.flush_to_disk = lambda _: os.kill(os.getpid(), 9); cli.main(sys.argv[1:])"
    )
    assert subprocess.run([sys.executable, "-c", self_killing_script, *arguments]).returncode == -signal.SIGKILL
    assert list(tmp_path.rglob("*.parquet")) and not list(tmp_path.glob("[!.]*"))
    assert main(arguments) == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "meta"]


def test_long_video_reports_timestamp_tolerance(video_root, tmp_path, monkeypatch, capsys):
    times = (np.arange(lerobot.MAX_PRECISE_TIMESTAMP_S * 25 + 25) / 25).reshape(-1, 25)
    exceeds_tolerance = (abs(times.astype(np.float32) - times) > 1e-4).any(axis=1)  # LeRobot's default tolerance
    assert exceeds_tolerance.nonzero()[0].tolist() == [lerobot.MAX_PRECISE_TIMESTAMP_S]
    monkeypatch.setattr(lerobot, "MAX_PRECISE_TIMESTAMP_S", 10)
    assert main(["export", str(video_root), str(tmp_path), "--cameras", "wrist_camera"]) == 0
    assert "tolerance_s=0.01" in capsys.readouterr().out
