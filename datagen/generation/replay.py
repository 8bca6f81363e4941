"""`replay=[attempt,try]`: one plan is simulated and rendered by itself, to show why it was discarded."""

from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

import numpy as np

from datagen.core.generator import EpisodeGroup
from datagen.dataset import layout
from datagen.errors import RejectionError, UserError
from datagen.generation.compatibility import REPLAYS_DIRECTORY, lock_dataset
from datagen.generation.config import GenerationSpec
from datagen.generation.simulation import run_group_oracle_rollouts, simulate_trajectories, write_group_scene
from datagen.generation.workspace import install_root_assets
from datagen.oracle.executor import SimulationRejectionError
from datagen.render.episode_videos import render_episode
from datagen.sim.scene import Scene
from datagen.utils.frame_table import FrameArray
from datagen.utils.rng import RngStreams


class ReplayResult(NamedTuple):
    verdict: str
    directories: list[Path]


def replay_attempt(spec: GenerationSpec, index: int, retry_index: int) -> ReplayResult:
    """Simulate plan `retry_index` of house `index`, and return its outcome and output directories.

    Writes each episode's scene, `qpos.npy` and videos under `replays/`, and any asset that the root lacks.
    """
    config = spec.config
    if spec.source.house_count is not None and index >= spec.source.house_count:
        raise UserError(f"replay=[{index},{retry_index}], but the source has only {spec.source.house_count} houses")
    try:
        group = spec.generator.plan_episodes(
            spec.source.load_house(config.seed, index), RngStreams(config.seed, index, retry_index)
        )
    except RejectionError as rejection:
        return ReplayResult(f"Rejected before any simulation: {rejection}", [])
    # An initialized root is not locked, so that a try can be replayed while the root is being generated.
    is_initialized = (spec.root / layout.MANIFEST_FILE).is_file() and (spec.root / layout.ASSETS_DIRECTORY).is_dir()
    with nullcontext() if is_initialized else lock_dataset(spec.root):
        install_root_assets(spec.root)
        spec.write_library_assets()
    directory = spec.root / REPLAYS_DIRECTORY / f"{spec.generator_name}_{config.seed}_{index}_{retry_index}"
    scene = write_group_scene(group, directory)
    qpos_by_episode: dict[str, FrameArray] = {}
    verdict = _simulate_group(spec, group, scene, qpos_by_episode)
    for name, qpos in qpos_by_episode.items():
        np.save(directory / name / "qpos.npy", qpos)
        if config.video:
            render_episode(scene, qpos, {"last": qpos[-1]}, directory / name, config.render_config)
    return ReplayResult(verdict, [directory / name for name in qpos_by_episode])


def _simulate_group(
    spec: GenerationSpec, group: EpisodeGroup, scene: Scene, qpos_by_episode: dict[str, FrameArray]
) -> str:
    """Simulate `group` and return the outcome as a sentence.

    Fills `qpos_by_episode` with every episode's frames or, if one fails, with its frames up to the failure.
    """
    try:
        trajectories = simulate_trajectories(scene, group, spec.config.pace)
        qpos_by_episode |= {
            plan.name: trajectory.qpos for plan, trajectory in zip(group.episodes, trajectories, strict=True)
        }
        spec.generator.build_labels(
            group, run_group_oracle_rollouts(scene, group, trajectories, spec.config.pace), spec.dataset_id
        )
    except SimulationRejectionError as rejection:
        qpos_by_episode[rejection.episode_name] = rejection.qpos
        return f"Discarded after {len(rejection.qpos)} frames of {rejection.episode_name}: {rejection}"
    except RejectionError as rejection:
        return f"Discarded: {rejection}"
    return "Accepted."
