"""The CPU cost, acceptance rate and worker scaling of generation.

The baseline for CPU cost is a replay that only calls `mj_step` on the actions stored in the dataset.
"""

import time
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import mujoco
import numpy as np

from datagen import registry
from datagen.constants import FRAME_DURATION_S
from datagen.dataset import layout
from datagen.dataset.reader import Dataset, EpisodeReader
from datagen.profiling.results import Measurement, ProfileEntry
from datagen.profiling.runner import NATURAL_TIMING_OVERRIDES, CommandRunner
from datagen.sim.simulation import disable_mujoco_profiler
from datagen.utils.runtime import count_usable_cores

_STATE_SPEC = mujoco.mjtState.mjSTATE_INTEGRATION
_MIN_BUILTIN_ACCEPTANCE_PERCENT = 95
_MIN_PROCTHOR_ACCEPTANCE_PERCENT = 90

type ReplaySegment = tuple[np.ndarray, np.ndarray]  # (start state, actions)


class ReplayCost(NamedTuple):
    frame_count: int
    cpu_s: float


def measure_replay_cost(reader: EpisodeReader) -> ReplayCost:
    """Replay the actions of `reader` and return the cost, excluding loading and, as in generation, the profiler."""
    disable_mujoco_profiler()
    model = mujoco.MjModel.from_xml_path(str(reader.directory / layout.SCENE_FILE))
    data = mujoco.MjData(model)
    substeps = round(FRAME_DURATION_S / model.opt.timestep)
    frame_count = 0
    cpu_s = 0.0
    for start, actions in _iter_replay_segments(reader):
        mujoco.mj_resetData(model, data)
        mujoco.mj_setState(model, data, start, _STATE_SPEC)
        ctrl = data.ctrl
        start_time = time.process_time()
        for action in actions:
            ctrl[:] = action
            mujoco.mj_step(model, data, substeps)
        cpu_s += time.process_time() - start_time
        frame_count += len(actions)
    return ReplayCost(frame_count, cpu_s)


def _iter_replay_segments(reader: EpisodeReader) -> Iterator[ReplaySegment]:
    """Yield the trajectory between consecutive saved states, and then each oracle rollout."""
    actions = reader.load_trajectory_array("action")
    cut_frames = reader.load_cut_frames()
    saved_states = [(layout.FIRST_STATE_ID, 0), *cut_frames.items(), (layout.FINAL_STATE_ID, len(actions))]
    for (state_id, start), (_, end) in pairwise(saved_states):
        if end > start:
            yield reader.load_state(state_id).state, actions[start:end]
    for cut_id in reader.load_state_frames():
        if (reader.directory / layout.get_oracle_actions_path(cut_id)).exists():
            yield reader.load_state(cut_id).state, reader.load_oracle_actions(cut_id).action


def measure_generation_costs(runner: CommandRunner) -> Iterator[ProfileEntry]:
    """Yield the CPU cost, acceptance rate and episode size of every generator, for each house source."""
    for use_procthor in (False, True) if runner.houses_path else (False,):
        for generator, episode_count in runner.episode_counts.items():
            if not episode_count:
                continue
            yield from _measure_generation_cost(runner, generator, use_procthor)
            if not use_procthor and "timing" in registry.get_generator(generator).config_model.model_fields:
                yield from _measure_generation_cost(runner, generator, use_procthor, NATURAL_TIMING_OVERRIDES)
    if not runner.houses_path:
        yield "ProcTHOR houses were not measured: give --houses PATH."


def measure_worker_scaling(runner: CommandRunner) -> Iterator[ProfileEntry]:
    """Yield the wall-time speedup of two workers over one."""
    if count_usable_cores() < 2:
        yield "Two workers were not measured: there is only one usable core."
        return
    one_worker_s, two_workers_s = (
        runner.generate_dataset(runner.primary_generator, workers=workers)[1].wall_s for workers in (1, 2)
    )
    yield Measurement(
        f"{runner.primary_generator}: speedup of two workers over one", one_worker_s / two_workers_s, "x", at_least=1.8
    )


def _measure_generation_cost(
    runner: CommandRunner, generator: str, use_procthor: bool, overrides: tuple[str, ...] = ()
) -> Iterator[ProfileEntry]:
    root, result = runner.generate_dataset(generator, use_procthor=use_procthor, overrides=overrides)
    report = result.json_report
    name = ", ".join([generator, "ProcTHOR" if use_procthor else "built-in", *overrides])
    yield from (f"{name}: {problem}" for problem in report["problems"])
    if not report.get("contexts"):
        return
    costs = [measure_replay_cost(reader) for reader in Dataset.open(root).list_episode_readers(generator)]
    frame_count = sum(cost.frame_count for cost in costs)
    replay_cpu_s = sum(cost.cpu_s for cost in costs)
    accepted_percent = 100 * report["episodes"]["accepted"] / report["episodes"]["simulated"]
    yield Measurement(f"{name}: CPU time relative to replay", result.cpu_s / replay_cpu_s, "x", at_most=1.25)
    yield Measurement(
        f"{name}: accepted",
        accepted_percent,
        "%",
        at_least=_MIN_PROCTHOR_ACCEPTANCE_PERCENT if use_procthor else _MIN_BUILTIN_ACCEPTANCE_PERCENT,
    )
    yield Measurement(
        f"{name}: simulated seconds per CPU second", frame_count * FRAME_DURATION_S / result.cpu_s, "x", at_least=150
    )
    yield Measurement(f"{name}: CPU time per episode", result.cpu_s / report["contexts"], "s")
    yield Measurement(f"{name}: size of an episode without video", report["bytes"] / report["contexts"] / 1e6, "MB")
