"""The simulation stage, which turns houses into committed episode directories."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from datagen.constants import CAMERAS
from datagen.core.generator import EpisodeGroup, SimulatedEpisode
from datagen.dataset import layout
from datagen.dataset.journal import DISCARD_LOG_FILE, AttemptCounter, AttemptJournal, HouseAttempt
from datagen.dataset.trajectory import write_trajectory
from datagen.dataset.writer import write_episode
from datagen.errors import RejectionError
from datagen.generation.attempt import attempt_house
from datagen.generation.config import GenerationSpec
from datagen.generation.versions import record_versions
from datagen.generation.workspace import create_executor, get_cluster_log_directory, install_root_assets
from datagen.oracle.executor import replay_twin_actions, run_oracle_rollouts, simulate_plan, simulate_plans
from datagen.planning.trajectory import SkillSegment, Trajectory
from datagen.render.raster import load_kernels
from datagen.render.visibility.scene_query import RasterSceneQuery
from datagen.sim.scene import Scene
from datagen.sim.simulation import disable_mujoco_profiler
from datagen.utils.files import write_text_atomically
from datagen.utils.locking import create_temporary_directory, delete_directory
from datagen.utils.parallel import map_ordered
from datagen.utils.progress import ProgressReporter


def generate_episode_group(spec: GenerationSpec, group: EpisodeGroup, directory: Path) -> None:
    """Simulate the episodes of `group`, run the oracle, and write each episode with its labels under `directory`.

    `directory` must be two levels below the root, so that scenes find their assets. Raises `RejectionError` if the
    group is discarded.
    """
    pace = spec.config.pace
    scene = write_group_scene(group, directory)
    episodes = run_group_oracle_rollouts(scene, group, simulate_trajectories(scene, group, pace), pace)
    intrinsics = {camera: scene.compute_intrinsics(camera) for camera in CAMERAS}
    for episode, labels in zip(episodes, spec.generator.build_labels(group, episodes, spec.dataset_id), strict=True):
        plan = episode.plan
        trajectory = episode.trajectory
        write_episode(directory / plan.name, plan, trajectory, episode.oracle_rollouts, labels)
        write_trajectory(
            directory / plan.name / layout.TRAJECTORY_FILE,
            trajectory,
            scene.iter_world_poses(trajectory.qpos),
            intrinsics,
        )


def write_group_scene(group: EpisodeGroup, directory: Path) -> Scene:
    """Write the scene that the episodes of `group` share into their subdirectories of `directory`, and load it."""
    (house,) = {plan.house for plan in group.episodes}
    return Scene.write_and_load(house, *(directory / plan.name for plan in group.episodes))


def simulate_trajectories(scene: Scene, group: EpisodeGroup, pace: float) -> list[Trajectory]:
    """Return a trajectory per episode of `group`. Lockstep twins with equal steps get identical actions."""
    first_plan, *other_plans = group.episodes
    scene_query = RasterSceneQuery(scene)

    def find_hidden_manipulations(qpos: np.ndarray, segments: Iterable[SkillSegment]) -> Iterator[str]:
        for segment in segments:
            yield from scene_query.find_hidden_manipulations(qpos, [segment])
            if first_plan.requires_visible_outcomes:
                yield from scene_query.find_hidden_outcomes(qpos, [segment])

    if first_plan.is_lockstep and all(plan.steps == first_plan.steps for plan in other_plans):
        leader = simulate_plan(scene, first_plan, pace, find_hidden_manipulations)
        return [leader, *(replay_twin_actions(scene, plan, leader) for plan in other_plans)]
    return simulate_plans(scene, group.episodes, pace, find_hidden_manipulations)


def run_group_oracle_rollouts(
    scene: Scene, group: EpisodeGroup, trajectories: Sequence[Trajectory], pace: float
) -> list[SimulatedEpisode]:
    """Run the oracle on every query of `group`, and return the episodes with their rollouts.

    Raises `RejectionError` if a manipulation in `trajectories` is hidden from the cameras.
    """
    scene_query = RasterSceneQuery(scene)
    for trajectory in trajectories:
        for problem in scene_query.find_hidden_manipulations(
            trajectory.qpos, (segment for subtask in trajectory.subtasks for segment in subtask.segments)
        ):
            raise RejectionError("moment_unseen", problem)
    episodes = [
        SimulatedEpisode(plan, trajectory, {}, scene_query)
        for plan, trajectory in zip(group.episodes, trajectories, strict=True)
    ]
    is_lockstep = all(plan.is_lockstep for plan in group.episodes)
    for batch in [episodes] if is_lockstep else [[episode] for episode in episodes]:
        for queries in zip(*(episode.plan.queries for episode in batch), strict=True):
            trajectory_queries = [(episode.trajectory, query) for episode, query in zip(batch, queries, strict=True)]
            for episode, query, rollout in zip(
                batch, queries, run_oracle_rollouts(scene, trajectory_queries, pace), strict=True
            ):
                episode.oracle_rollouts[query.cut_id] = rollout
    return episodes


def simulate_episodes(spec: GenerationSpec, journal: AttemptJournal) -> AttemptCounter:
    """Append attempts to `journal` in house order until `n_episodes` are accepted or generation must abort.

    Returns the counts of all attempts in `journal`.
    """
    episodes_per_group = spec.generator.episodes_per_group
    target_count = spec.config.n_episodes
    journal.truncate_partial_line()
    counts = AttemptCounter(episodes_per_group, journal)
    if counts.accepted_count < target_count and not counts.should_abort:
        record_versions(spec.root)
        install_root_assets(spec.root)
        disable_mujoco_profiler()  # Also initializes Numba once, for forked workers and the final validation.
        executor = create_executor(
            partial(simulate_house, spec, journal), spec.config, get_cluster_log_directory(spec.root)
        )
        with ProgressReporter("Simulating", target_count, counts.accepted_count) as progress:
            indices = spec.iter_attempt_indices(counts.attempt_count)
            missing_count = target_count - counts.accepted_count
            results = map_ordered(
                executor,
                indices,
                missing_count,
                lambda attempt: len(attempt.episodes),
                episodes_per_group,
                progress.refresh_display,
            )
            with closing(results):
                for result in results:
                    journal.commit_attempt(result)
                    counts.add_attempt(result)
                    for entry in _format_discards(spec, result):
                        progress.print_line(entry)
                    progress.set_completed(
                        counts.accepted_count, f"{counts.accepted_count / max(1, counts.simulated_count):.0%} accepted"
                    )
                    if counts.should_abort:
                        break
    root_overrides = ("out=.", f"seed={spec.config.seed}")
    entries = [entry for attempt in journal for entry in _format_discards(spec, attempt, root_overrides)]
    write_text_atomically(
        journal.directory / DISCARD_LOG_FILE, "\n".join(["# Run these commands in the dataset's root.", *entries, ""])
    )
    return counts


def simulate_house(spec: GenerationSpec, journal: AttemptJournal, index: int) -> HouseAttempt:
    """Simulate house `index`, and store the result as a pending attempt for `journal` to commit."""
    if pending_attempt := journal.read_pending_attempt(index):
        return pending_attempt
    disable_mujoco_profiler()
    if index % 2:  # With a cold Numba cache, one worker compiles the renderer while another compiles the rest.
        load_kernels(spec.config.video)
    with create_temporary_directory(spec.root) as directory:
        result = attempt_house(spec, index, lambda group: generate_episode_group(spec, group, directory))
        for discarded_directory in [path for path in directory.iterdir() if path.name not in result.episodes]:
            delete_directory(discarded_directory)
        journal.write_attempt(result, directory)
    return result


def _format_discards(
    spec: GenerationSpec, result: HouseAttempt, overrides: tuple[str, ...] | None = None
) -> Iterator[str]:
    for retry_index, plan_attempt in enumerate(result.tries):
        if plan_attempt.outcome == "discarded":
            reason = f"{plan_attempt.reason} ({plan_attempt.detail})" if plan_attempt.detail else plan_attempt.reason
            command = spec.format_replay_command(result.index, retry_index, overrides)
            yield f"Discarded {result.house}: {reason}\n  {command}"
