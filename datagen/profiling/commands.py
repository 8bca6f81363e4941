"""Wall times of the commands and the Python API, on a small input and on one ten times as large."""

import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from datagen.constants import CAMERAS
from datagen.dataset.reader import Dataset
from datagen.env.joint_env import JointEnv
from datagen.evaluation.benchmark import Benchmark
from datagen.evaluation.environments import DatasetEnv
from datagen.profiling.results import CommandTiming, ProfileEntry
from datagen.profiling.runner import CommandResult, CommandRunner, format_path_override, get_generator_arguments
from datagen.utils.runtime import count_usable_cores

_SKILL_EXPORT_OPTIONS = "--what", "skills", "--no-video"
_SMALL_RENDER_OPTIONS = "--size", "160x120", "--cameras", "exo_camera_1"  # video.py measures the full size.


def _time_first_episode(runner: CommandRunner) -> Iterator[ProfileEntry]:
    """Time one episode with an empty Numba cache, as after installation, and with the default cache."""
    empty_cache_env = {"NUMBA_CACHE_DIR": str(runner.directory / "empty cache")}
    for name, env in (("after a fresh install", empty_cache_env), ("later", None)):
        overrides = (
            f"seed={runner.seed}",
            "n_episodes=1",
            "video=false",
            format_path_override("out", runner.directory / name),
        )
        yield CommandTiming(
            f"the first episode, {name}",
            "1 episode",
            runner.run_python(*get_generator_arguments(runner.primary_generator), *overrides, env=env).wall_s,
        )


def measure_command_timings(runner: CommandRunner) -> Iterator[ProfileEntry]:
    """Yield the wall times of start-up, planning, the dataset commands and the Python API."""
    yield CommandTiming("datagen --help", "", runner.run_command("--help").wall_s)
    yield CommandTiming(
        f"{runner.primary_generator} --help",
        "",
        runner.run_python(*get_generator_arguments(runner.primary_generator), "--help").wall_s,
    )
    yield from _time_first_episode(runner)
    yield from _time_planning(runner)
    yield from _time_tools(runner)
    yield from _time_python_api(runner)


def _time_two_sizes(label: str, small_size: int, unit: str, measure_seconds: Callable[[int], float]) -> CommandTiming:
    return CommandTiming(
        label,
        f"{small_size} {unit}",
        measure_seconds(small_size),
        f"{10 * small_size} {unit}",
        measure_seconds(10 * small_size),
    )


def _time_planning(runner: CommandRunner) -> Iterator[ProfileEntry]:
    def time_plan(generator: str, size: int) -> float:
        out_override = format_path_override("out", runner.directory / f"{generator} plans {size}")
        return runner.run_python(
            *get_generator_arguments(generator),
            f"seed={runner.seed}",
            f"n_episodes={size}",
            "plan_only=true",
            out_override,
        ).wall_s

    def time_audit(generator: str, size: int) -> float:
        return runner.run_command("audit", runner.directory / f"{generator} plans {size}").wall_s

    for name, size in runner.episode_counts.items():
        if not size:
            continue
        yield _time_two_sizes(f"{name}, plan_only", 2 * size, "plans", partial(time_plan, name))
        yield _time_two_sizes(f"{name}, audit of plans", 2 * size, "plans", partial(time_audit, name))
    source = runner.houses_path or "builtin"
    yield _time_two_sizes(
        "houses",
        4,
        "houses",
        lambda size: runner.run_command("houses", source, "--limit", size, "--seed", runner.seed).wall_s,
    )


def _time_tools(runner: CommandRunner) -> Iterator[ProfileEntry]:
    def time_command(label: str, command: Callable[[Path], CommandResult]) -> CommandTiming:
        return _time_two_sizes(
            label,
            _get_small_episode_count(runner),
            "episodes",
            lambda size: command(_get_dataset_copy(runner, size)).wall_s,
        )

    yield time_command("validate", lambda root: runner.run_command("validate", root))
    yield time_command("audit", lambda root: runner.run_command("audit", root))
    yield time_command("inspect", lambda root: runner.run_command("inspect", root))
    yield time_command(
        "baseline textlog", lambda root: runner.run_command("baseline", root, "textlog", "-o", f"{root}.jsonl")
    )
    yield time_command("grade", lambda root: runner.run_command("grade", root, f"{root}.jsonl"))
    yield time_command(
        "execute", lambda root: runner.run_command("execute", root, f"{root}.jsonl", "--where", "cue=bare")
    )
    yield time_command("export lerobot, no video", lambda root: runner.run_command("export", root, f"{root} lerobot"))
    yield time_command(
        "export skills, no video",
        lambda root: runner.run_command("export", root, f"{root} clips", *_SKILL_EXPORT_OPTIONS),
    )
    root = _get_dataset_copy(runner, 10 * _get_small_episode_count(runner))
    names = [reader.name for reader in Dataset.open(root).list_episode_readers(runner.primary_generator)]

    def time_render(size: int) -> float:
        return runner.run_command("render", root, "--redo", *_SMALL_RENDER_OPTIONS, "--episodes", *names[:size]).wall_s

    yield _time_two_sizes("render, one camera at 160x120", 1, "episodes", time_render)


def _time_python_api(runner: CommandRunner) -> Iterator[ProfileEntry]:
    root = _get_dataset_copy(runner, _get_small_episode_count(runner))
    episode = Dataset.open(root).list_episode_readers(runner.primary_generator)[0].name
    runner.run_command("render", root, "--cameras", "exo_camera_1", "--episodes", episode)
    benchmark = Benchmark(root)
    view = next(iter(benchmark.views(episode=episode)))
    yield _time_two_sizes("the reader, evenly spaced", 8, "frames", lambda size: _time_call(lambda: view.sample(size)))
    actions = benchmark.proof(view.id)
    for label, cameras in (("no images", ()), ("three images", CAMERAS)):
        env = DatasetEnv(root, cameras=cameras, renderer="raster")

        def time_steps(size: int, env: JointEnv = env) -> float:
            env.reset(options={"id": view.id})
            return _time_call(lambda: [env.step(action)[1] for action in islice(actions, size)])

        yield _time_two_sizes(f"the environment, {label}", 10, "steps", time_steps)
        env.close()


def _get_small_episode_count(runner: CommandRunner) -> int:
    return max(1, runner.episode_counts[runner.primary_generator] // 10)


def _get_dataset_copy(runner: CommandRunner, size: int) -> Path:
    """Return a copy of a dataset of `size` episodes. Commands modify it, so the shared original is not used."""
    copy_root = runner.directory / f"copy of {size}"
    if not copy_root.exists():
        shutil.copytree(
            runner.generate_dataset(runner.primary_generator, size, workers=min(2, count_usable_cores()))[0], copy_root
        )
    return copy_root


def _time_call(function: Callable[[], object]) -> float:
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time
