"""The layout, frames, statistics and videos of a LeRobot export."""

import json
import math
import re
import shlex
from pathlib import Path

import av
import numpy as np
import pyarrow.parquet as pq
import pytest

from datagen.constants import CAMERAS
from datagen.dataset.reader import Dataset
from datagen.export import lerobot
from datagen.render.raster import Rasteriser
from datagen.sim.scene import Scene
from datagen_tools.cli import main
from tests.export.helpers import (
    get_file_path,
    get_video_path,
    read_column,
    read_episode_entries,
    read_frames,
    read_metadata,
    run_export,
)
from tests.generating import hash_files, read_json_lines


@pytest.fixture(scope="module")
def exported(dataset_root, tmp_path_factory):
    """An export of both families, with limits low enough that files and chunks roll over."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lerobot, "FILES_PER_CHUNK", 2)
        patch.setattr(lerobot, "EPISODES_PER_FILE", 3)
        return run_export(dataset_root, tmp_path_factory.mktemp("lerobot"))


@pytest.fixture(scope="module")
def episodes(dataset_root, exported):
    dataset = Dataset.open(dataset_root)
    readers = [reader for family in dataset.families for reader in dataset.list_episode_readers(family)]
    assert [dataset_root / entry["context"] for entry in read_episode_entries(exported)] == [
        reader.directory for reader in readers
    ]
    return [
        (reader, read_frames(exported, entry))
        for reader, entry in zip(readers, read_episode_entries(exported), strict=True)
    ]


def test_metadata_covers_every_file_and_frame(exported):
    info = read_metadata(exported, "info")
    entries = read_episode_entries(exported)
    start = 0
    assert sorted(path.name for path in exported.iterdir()) == ["data", "meta"]
    assert sorted(exported.glob("data/*/*")) == [
        get_file_path(exported, entry, "data", info["data_path"]) for entry in entries
    ]
    for episode_index, entry in enumerate(entries):
        table = read_frames(exported, entry)
        assert table.column_names == list(info["features"])
        assert (entry["dataset_from_index"], entry["dataset_to_index"]) == (start, start + len(table))
        assert table["index"].to_pylist() == list(range(start, start + entry["length"]))
        assert set(table["episode_index"].to_pylist()) == {episode_index} == {entry["episode_index"]}
        assert read_column(table, "timestamp") == pytest.approx(
            read_column(table, "frame_index") / info["fps"], abs=1e-4
        )
        episode_table = pq.read_table(get_file_path(exported, entry, "meta/episodes", lerobot.EPISODES_PATH))
        assert episode_index in episode_table["episode_index"].to_pylist()
        start += len(table)
    assert (info["total_episodes"], info["total_frames"], info["video_path"]) == (8, start, None)


def test_frames_hold_state_and_following_action(episodes):
    has_exceeded_pi = False
    for reader, table in episodes:
        qpos = reader.load_trajectory_array("qpos")[:, :11]
        recorded = reader.load_trajectory_array("action")
        state = read_column(table, "observation.state")
        action = read_column(table, "action")
        yaw_offsets = np.zeros_like(qpos)
        yaw_offsets[:, 2] = np.round((qpos[:, 2] - state[:, 2]) / math.tau) * math.tau
        has_exceeded_pi |= abs(state[:, 2]).max() > math.pi
        assert abs(state[0, 2]) <= np.float32(math.pi)
        assert abs(np.diff(np.c_[state, action], axis=0)).max() < 0.5
        np.testing.assert_allclose(state + yaw_offsets, qpos, atol=1e-5)
        np.testing.assert_allclose(action + yaw_offsets, [*recorded, recorded[-1]], atol=1e-5)
        np.testing.assert_allclose(
            read_column(table, "observation.velocity"), reader.load_trajectory_array("qvel")[:, :11], atol=1e-6
        )
    assert has_exceeded_pi


def test_text_columns_align_with_frames_and_leak_no_future_task(exported, episodes):
    tasks = pq.read_table(exported / "meta/tasks.parquet")
    assert tasks["task_index"].to_pylist() == list(range(read_metadata(exported, "info")["total_tasks"]))
    assert json.loads(tasks.schema.metadata[b"pandas"])["index_columns"] == ["task"]
    for reader, table in episodes:
        subtasks = reader.load_subtasks()
        frame_tasks = tasks["task"].take(table["task_index"]).to_pylist()
        utterances = [(frame, text) for frame, text in enumerate(table["utterance"].to_pylist()) if text]
        assert utterances == [(command.frame, command.text) for command in subtasks.commands]
        starts = [0, *(command.frame for command in subtasks.commands[1:]), subtasks.n_frames]
        for command, start, end in zip(subtasks.commands, starts, starts[1:], strict=False):
            assert set(frame_tasks[start:end]) == {command.text}
        subtask = table["subtask"].to_pylist()
        assert all(
            set(subtask[unit.start_frame : unit.end_frame + 1]) == {unit.task_description} for unit in subtasks.subtasks
        )
        segment = table["segment"].to_pylist()
        steps = [step for unit in subtasks.subtasks for step in unit.segments]
        assert all(set(segment[step.start_frame : step.end_frame + 1]) == {step.instruction} for step in steps)
        assert sum(map(bool, segment)) == sum(step.end_frame + 1 - step.start_frame for step in steps)


def test_only_last_frame_is_done(episodes):
    assert all(np.flatnonzero(table["next.done"]).tolist() == [len(table) - 1] for _, table in episodes)


def test_episode_entries_list_every_query(dataset_root, exported):
    rows = [row for path in sorted(dataset_root.glob("eval/*/queries.jsonl")) for row in read_json_lines(path)]
    entries = [
        (entry["context"], *query.values()) for entry in read_episode_entries(exported) for query in entry["queries"]
    ]
    assert entries == [(row["context"], row["query_id"], row["query"], row["context_frames"][1]) for row in rows]


@pytest.mark.parametrize("name", ["action", "observation.state", "observation.velocity"])
def test_statistics_match_frames_and_have_minimum_range(exported, episodes, name):
    values = np.concatenate([read_column(table, name) for _, table in episodes])
    stats = {statistic: np.array(value) for statistic, value in read_metadata(exported, "stats")[name].items()}
    assert stats["mean"] == pytest.approx(values.mean(axis=0)) and stats["count"] == [len(values)]
    assert stats["q99"][:3] == pytest.approx(np.quantile(values[:, :3], 0.99, axis=0), abs=0.01)
    assert read_episode_entries(exported)[-1][f"stats/{name}/max"][0] == read_column(episodes[-1][1], name)[:, 0].max()
    for low, high in (("min", "max"), ("q01", "q99"), ("q10", "q90")):
        assert (stats[high] - stats[low]).min() > 0.0099
        assert abs((values - stats[low]) / (stats[high] - stats[low])).max() <= 11
    assert stats["std"].min() >= 0.005


def test_video_frame_at_timestamp_matches_state(video_root, tmp_path):
    output_directory = run_export(video_root, tmp_path / "out")
    (entry,) = read_episode_entries(output_directory)
    (reader,) = Dataset.open(video_root).list_episode_readers("resume")
    table = read_frames(output_directory, entry)
    qpos = reader.load_trajectory_array("qpos")
    qpos[:, :11] = read_column(table, "observation.state")
    frame = int(abs(read_column(table, "observation.velocity")[:, 2]).argmax())
    time = table["timestamp"][frame].as_py()
    rasteriser = Rasteriser(Scene.load(reader.directory, reader.load_house()).model)
    for camera in CAMERAS:
        video = get_video_path(output_directory, entry, camera)
        key = f"observation.images.{camera}"
        assert video.read_bytes() == (reader.directory / f"{camera}.mp4").read_bytes()
        assert video.stat().st_nlink == 1
        with av.open(str(video)) as container:
            stream = container.streams.video[0]
            container.seek(round(time / stream.time_base), stream=stream)
            matching_frame = next(
                video_frame for video_frame in container.decode(stream) if abs(video_frame.time - time) < 1e-4
            )
            feature = read_metadata(output_directory, "info")["features"][key]
            assert feature["shape"] == [stream.codec_context.height, stream.codec_context.width, 3]
            assert feature["info"]["video.codec"] == stream.codec_context.codec.canonical_name
        image = matching_frame.to_ndarray(format="rgb24").astype(int)
        errors = [abs(image - rasteriser.picture(qpos[frame + step], camera)).mean() for step in (-1, 0, 1)]
        assert np.argmin(errors) == 1
        low, mean, high = (
            np.array(read_metadata(output_directory, "stats")[key][statistic]) for statistic in ("min", "mean", "max")
        )
        assert mean.shape == (3, 1, 1) and ((low >= 0) & (low < mean) & (mean < high) & (high <= 1)).all()


def test_selected_camera_is_hard_linked(video_root, copy_dataset, tmp_path):
    root = copy_dataset(video_root)
    output_directory = run_export(root, tmp_path / "out", "--link", "--cameras", "wrist_camera")
    (video,) = output_directory.rglob("*.mp4")
    assert video.samefile(next(root.rglob("wrist_camera.mp4")))


def test_no_video_export_is_independent_of_stored_videos(short_root, video_root, tmp_path):
    assert hash_files(run_export(short_root, tmp_path / "a")) == hash_files(
        run_export(video_root, tmp_path / "b", "--no-video")
    )


def test_documented_commands_succeed(short_root, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/exports.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    Path("datagen_out").symlink_to(short_root)
    commands = [shlex.split(line, comments=True)[1:] for line in re.findall(r"^datagen export .*", page, re.MULTILINE)]
    assert commands and not any(main(arguments) for arguments in commands)
