"""Replay the actions of a `skills` export in the environment, and count the clips whose skill succeeds.

datagen export ROOT OUT --what skills --actions arm --fps 15 --no-video
python dev/play_clips.py ROOT OUT
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import pyarrow.parquet as pq

from datagen.dataset.reader import Dataset, EpisodeReader
from datagen.env.joint_env import JointEnv
from datagen.env.rollout import TaskInstance
from datagen.planning.skill_specs import Close, Open, Pick, Place, Press, SkillSpec
from datagen.render.config import RenderConfig
from datagen.sim.scene import Scene
from datagen.sim.simulation import get_simulator_state

BUDGET_STEPS = 10_000


@lru_cache(maxsize=1)
def load_scene(reader: EpisodeReader) -> Scene:
    return Scene.load(reader.directory, reader.load_house())


def create_skill_spec(clip: dict[str, Any]) -> SkillSpec:
    """Return the skill that `clip` demonstrates."""
    obj = clip["obj"]
    furniture = clip["furniture"]
    skills = {
        "pick": Pick(obj),
        "place": Place(obj, furniture),
        "open": Open(furniture),
        "close": Close(furniture),
        "press": Press(furniture),
    }
    return skills[clip["skill"]]


def create_task(root: Path, clip: dict[str, Any]) -> TaskInstance:
    """Return a task that starts at the first frame of `clip` and is rewarded if the clip's skill is achieved."""
    reader = EpisodeReader(root / clip["context"])
    frame = clip["context_frame"]
    scene = load_scene(reader)
    data = mujoco.MjData(scene.model)
    data.qpos = reader.load_trajectory_array("qpos", frame)
    data.qvel = reader.load_trajectory_array("qvel", frame)
    data.ctrl = reader.load_trajectory_array("action", frame - 1)
    start_state = get_simulator_state(scene.model, data)
    return TaskInstance(
        scene,
        start_state,
        BUDGET_STEPS,
        1.0,
        {},
        lambda result: create_skill_spec(clip).is_achieved(result.finished_rollout.outcome),
        catalog=Dataset.open(root).load_catalog(reader.load_subtasks().family),
    )


def replay_clips(root: Path, export_directory: Path) -> Iterator[tuple[str, bool]]:
    """Yield (skill name, success) for every clip in `export_directory`, an export of the dataset in `root`."""
    settings = json.loads((export_directory / "meta/environment.json").read_text(encoding="utf-8"))
    actions = np.stack(pq.read_table(export_directory / "data", columns=["action"])["action"].to_numpy())
    clips = {str(clip["episode_index"]): clip for clip in pq.read_table(export_directory / "meta/episodes").to_pylist()}
    env = JointEnv(
        list(clips),
        lambda clip_id: create_task(root, clips[clip_id]),
        (),
        RenderConfig(),
        actions=settings["actions"],
        fps=settings["fps"],
    )
    for clip_id, clip in clips.items():
        env.reset(options={"id": clip_id})
        clip_actions = actions[clip["dataset_from_index"] : clip["dataset_to_index"]]
        _, reward, *_ = env.step({"control": clip_actions, "done": True})
        yield clip["skill"], bool(reward)


if __name__ == "__main__":
    outcome_counts = Counter(replay_clips(*map(Path, sys.argv[1:3])))
    for skill in sorted({skill for skill, _ in outcome_counts}):
        print(f"{skill}: {outcome_counts[skill, True]} of {outcome_counts[skill, True] + outcome_counts[skill, False]}")
