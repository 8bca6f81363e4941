"""The contents of exported skill and oracle clips, and their replay in the environment."""

import av
import gymnasium
import numpy as np
import pytest

from datagen.api import ENV_ID
from datagen.dataset.reader import Dataset
from dev.play_clips import replay_clips
from tests.export.helpers import (
    get_video_path,
    read_column,
    read_episode_entries,
    read_frames,
    read_metadata,
    run_export,
)


def read_clip(output_directory, entry):
    table = read_frames(output_directory, entry)
    return table.filter(np.array(table["episode_index"]) == entry["episode_index"])


@pytest.mark.parametrize(("actions", "fps"), [("absolute", "25"), ("relative", "10"), ("arm", "15")])
def test_replayed_skill_clips_succeed(short_root, tmp_path, actions, fps):
    output_directory = run_export(
        short_root, tmp_path, "--what", "skills", "--no-video", "--actions", actions, "--fps", fps
    )
    results = list(replay_clips(short_root, output_directory))
    assert {"pick", "place", "press"} <= {skill for skill, _ in results} and all(
        is_successful for _, is_successful in results
    )


def test_manipulation_segments_become_trimmed_clips_with_instructions(dataset_root, tmp_path):
    output_directory = run_export(dataset_root, tmp_path, "--what", "skills", "--no-video", "--family", "routine")
    units = [
        unit
        for reader in Dataset.open(dataset_root).list_episode_readers("routine")
        for unit in reader.load_subtasks().subtasks
    ]
    segments = [segment for unit in units for segment in unit.segments if segment.kind == "manip"]
    assert [(entry["skill"], entry["tasks"]) for entry in read_episode_entries(output_directory)] == [
        (segment.skill, [segment.instruction]) for segment in segments
    ]
    assert {"open", "close"} < {segment.skill for segment in segments}
    for entry in read_episode_entries(output_directory):
        clip = read_clip(output_directory, entry)
        is_moving = np.diff(read_column(clip, "action"), axis=0).any(axis=1)
        assert (
            is_moving[:10].any()
            and is_moving[-10:].any()
            and abs(read_column(clip, "observation.state")[0, 2]) < 3.1416
        )
        assert np.flatnonzero(clip["next.done"]).tolist() == [entry["length"] - 1]


def test_oracle_clip_solves_row_and_matches_environment_images(short_root, tmp_path):
    arguments = (
        "--what",
        "proofs",
        "--actions",
        "relative",
        "--fps",
        "10",
        "--size",
        "64x48",
        "--cameras",
        "wrist_camera",
    )
    output_directory = run_export(short_root, tmp_path, *arguments)
    entry = read_episode_entries(output_directory)[-1]  # Its frames follow another clip's in the same video.
    clip = read_clip(output_directory, entry)
    start = entry["videos/observation.images.wrist_camera/from_timestamp"]
    states = read_column(clip, "observation.state")
    actions = read_column(clip, "action")
    with av.open(str(get_video_path(output_directory, entry, "wrist_camera"))) as video:
        images = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0) if frame.time > start - 1e-4]
    assert start > 0 and len(images) == len(clip)
    step = int(abs(actions[:, 2]).argmax())  # The image changes fastest while the base turns.
    with gymnasium.make(ENV_ID, root=short_root, **read_metadata(output_directory, "environment")) as env:
        first_observation, info = env.reset(options={"id": entry["query_id"]})
        observation = env.step(actions[:step])[0]
        assert env.step({"control": actions[step:], "done": True})[1] == 1
    assert entry["tasks"] == [info["query"]] and first_observation["position"] == pytest.approx(states[0], abs=1e-6)
    assert observation["position"] == pytest.approx(states[step], abs=0.01)
    errors = [abs(image.astype(int) - observation["wrist_camera"]).mean() for image in images[step - 1 : step + 2]]
    assert np.argmin(errors) == 1 and errors[1] < 8
