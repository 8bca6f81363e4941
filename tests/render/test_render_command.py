"""The `datagen render` command."""

import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import av
import h5py
import pytest

from datagen.dataset.reader import EpisodeReader
from datagen.generation import render_requests, rendering
from datagen_tools.cli import main
from tests.generating import (
    SHORT_RUN,
    build_command,
    get_modification_times,
    hash_files,
    read_json_lines,
    run_generator,
    run_program,
)

TINY_VIDEO_OPTIONS = ("--size", "48x32", "--cameras", "wrist_camera")


def test_later_render_equals_generation_with_video(short_root, video_root, copy_dataset):
    root = copy_dataset(short_root)
    assert hash_files(root) != hash_files(video_root)
    result = run_program("datagen", "render", root, "--workers", "3")
    assert result.returncode == 0, result.stderr
    assert hash_files(root) == hash_files(video_root)

    modification_times = get_modification_times(root)
    assert json.loads(run_program("datagen", "render", root, "--json").stdout) == {"filmed": []}
    assert get_modification_times(root) == modification_times
    assert "Next: datagen inspect" in run_generator("resume", root, *SHORT_RUN, "video=false").stdout


def test_interrupted_render_resumes_with_selected_camera_size_and_episodes(dataset_root, copy_dataset):
    root = copy_dataset(dataset_root)
    *selected_episodes, unselected_episode = sorted((root / "contexts" / "type2").iterdir())[:3]
    arguments = (
        "render",
        root,
        *TINY_VIDEO_OPTIONS,
        "--workers",
        "1",
        "--json",
        "--episodes",
        *(directory.name for directory in selected_episodes),
    )
    house_path = selected_episodes[1] / "house.json"
    backup_path = house_path.rename(house_path.with_suffix(".kept"))
    os.mkfifo(house_path)  # Blocks the worker, so that SIGINT arrives between the two episodes.
    output_options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(build_command("datagen", *arguments), **output_options) as process, house_path.open("w"):
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    backup_path.replace(house_path)
    assert json.loads(run_program("datagen", *arguments).stdout) == {"filmed": [selected_episodes[1].name]}

    for directory in selected_episodes:
        assert [path.name for path in directory.glob("*.mp4")] == ["wrist_camera.mp4"]
        with av.open(directory / "wrist_camera.mp4") as container, h5py.File(directory / "traj.h5") as file:
            stream = container.streams.video[0]
            assert (stream.codec_context.width, stream.codec_context.height, stream.frames) == (
                48,
                32,
                len(file["qpos"]),
            )
            assert file["cameras/wrist_camera/intrinsics"][:2, 2].tolist() == [24, 16]
    assert not list(unselected_episode.glob("*.mp4"))
    for row in read_json_lines(root / "eval" / "resume" / "queries.jsonl"):
        image = (row["query_images"] or {}).get("wrist_camera")
        assert bool(image and (root / row["context"] / image).is_file()) == (root / row["context"] in selected_episodes)


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["--size", "big"], "640x480"),
        (["--size", "641x480"], "width=641"),
        (["--size", "640x99998"], "height=99998"),
        (["--workers", "0"], "workers=0"),
        (["--episodes", "nowhere"], "nowhere"),
        (["--set", "seed=3"], "seed=3"),
        (["--set", "cluster=cloud"], "cluster=cloud"),
    ],
)
def test_invalid_option_is_reported_and_changes_no_file(short_root, copy_dataset, capsys, arguments, expected_message):
    root = copy_dataset(short_root)
    assert main(["render", str(root), *arguments]) == 2
    assert expected_message in capsys.readouterr().err
    assert hash_files(root) == hash_files(short_root)


@pytest.fixture(scope="module")
def depth_mask_root(short_root, tmp_path_factory):
    root = shutil.copytree(short_root, tmp_path_factory.mktemp("layered") / "data")
    assert main(["render", str(root), *TINY_VIDEO_OPTIONS, "--depth", "--masks", "--workers", "2"]) == 0
    return root


def run_render(root, *arguments):
    return main(["render", str(root), "--workers", "1", *arguments])


def read_video_sizes(root):
    """Return, for each episode in `root`, the width and height of its videos by file name."""

    def read_size(path):
        with av.open(path) as container:
            return container.streams.video[0].codec_context.width, container.streams.video[0].codec_context.height

    return [
        {path.name: read_size(path) for path in directory.glob("*.m[pk][4v]")}
        for directory in root.glob("contexts/*/*")
    ]


def get_expected_sizes(size):
    return dict.fromkeys(("wrist_camera.mp4", "wrist_camera_depth.mkv", "wrist_camera_mask.mkv"), size)


def test_existing_videos_are_not_replaced_without_redo(depth_mask_root, copy_dataset, capsys):
    root = copy_dataset(depth_mask_root)
    assert run_render(root) == run_render(root, "--cameras", "wrist_camera", "--depth") == 0
    for arguments in (["--size", "32x16"], ["--renderer", "opengl"]):
        assert run_render(root, *arguments) == 2
        assert "--redo" in capsys.readouterr().err
    assert hash_files(root) == hash_files(depth_mask_root)


def test_interrupted_redo_keeps_videos_and_next_render_completes_it(depth_mask_root, copy_dataset, monkeypatch):
    root = copy_dataset(depth_mask_root)
    with monkeypatch.context() as patch:
        patch.setattr(rendering, "_execute_render_task", lambda *_: os.kill(os.getpid(), signal.SIGKILL))
        assert run_render(root, "--size", "32x16", "--redo") == 2
    assert hash_files(root / "contexts") == hash_files(depth_mask_root / "contexts")
    assert run_render(root) == 0
    assert read_video_sizes(root) == [get_expected_sizes((32, 16))]
    assert not (root / ".work").exists()


@pytest.mark.parametrize(
    ("pattern", "kept_fraction"),
    [("*.mp4", None), ("*.mp4", 0.999), ("*_depth.mkv", 0.9), ("queries/*_camera.png", 0.5)],
)
def test_missing_or_truncated_file_is_rendered_again(depth_mask_root, copy_dataset, pattern, kept_fraction):
    root = copy_dataset(depth_mask_root)
    path = next(root.glob(f"contexts/*/*/{pattern}"))
    if kept_fraction:
        os.truncate(path, int(kept_fraction * path.stat().st_size))
    else:
        path.unlink()
    reader = EpisodeReader(next(root.glob("contexts/*/*")))
    assert render_requests.get_missing_videos(root, reader, reader.load_video_info()) == reader.load_video_info()
    if not kept_fraction:
        assert run_render(root) == 0
        assert hash_files(root) == hash_files(depth_mask_root)


def test_extension_uses_existing_video_format_and_rejects_another(depth_mask_root, copy_dataset):
    root = copy_dataset(depth_mask_root)
    overrides = (*SHORT_RUN, "n_episodes=2", "workers=1", f"out={root}")
    conflicting_run = run_program("resume", *overrides, "+film.width=64")
    assert (conflicting_run.returncode, hash_files(root)) == (2, hash_files(depth_mask_root))
    assert "48x32" in conflicting_run.stderr
    assert run_program("resume", *overrides).returncode == 0
    assert read_video_sizes(root) == [get_expected_sizes((48, 32))] * 2


def test_documented_commands_and_snippets_run(depth_mask_root, copy_dataset, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "pictures.md").read_text(encoding="utf-8")
    root = copy_dataset(depth_mask_root)
    namespace = {}
    monkeypatch.setattr(rendering, "_render_missing_videos", lambda *_: [])  # Other tests cover rendering.
    for arguments in re.findall(r"^datagen render ROOT (.*)", page, re.MULTILINE):
        assert run_render(root, *arguments.split()) == 0
    monkeypatch.chdir(next(root.glob("contexts/*/*")))
    for snippet in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(snippet, namespace)
        assert 0.05 < namespace["depth_m"].max() < 30


def test_unrecorded_video_is_replaced_only_with_redo(short_root, copy_dataset, capsys):
    root = copy_dataset(short_root)
    video = next(root.glob("contexts/*/*")) / "wrist_camera.mp4"
    video.write_text("the user's file")
    arguments = "--size", "16x16", "--cameras", "wrist_camera"
    assert run_render(root, *arguments) == 2
    assert str(video) in capsys.readouterr().err
    assert video.read_text() == "the user's file"
    assert run_render(root, *arguments, "--redo") == 0
    assert b"ftyp" in video.read_bytes()
