"""Runs and times commands in subprocesses, and caches the datasets that several measurements share."""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from datagen import registry
from datagen.errors import UserError

NATURAL_TIMING_OVERRIDES = ("timing=natural",)  # No idle time, which is cheap to plan and render.


class CommandResult(NamedTuple):
    wall_s: float
    cpu_s: float  # Includes child processes.
    stdout: str

    @property
    def json_report(self) -> Any:
        return json.loads(self.stdout)


@dataclass
class CommandRunner:
    directory: Path
    seed: int
    episode_counts: Mapping[str, int]
    houses_path: Path | None
    _results_by_root: dict[Path, CommandResult] = field(default_factory=dict)

    @property
    def primary_generator(self) -> str:
        """The generator whose datasets the commands and the video are timed on."""
        return next(iter(self.episode_counts))

    def run_python(self, *arguments: object, env: Mapping[str, str] | None = None) -> CommandResult:
        """Run Python with `arguments`. Exit status 1, such as for missing episodes, is accepted if there is output."""
        command = list(map(str, (sys.executable, *arguments)))
        start_cpu_s = _get_children_cpu_s()
        start_time = time.perf_counter()
        environment = {**os.environ, **(env or {})}
        process = subprocess.run(
            command, capture_output=True, text=True, cwd=self.directory, env=environment, check=False
        )
        if process.returncode not in (0, 1) or not process.stdout:
            raise UserError(f"{' '.join(command)} failed:\n{process.stderr.strip()}")
        return CommandResult(time.perf_counter() - start_time, _get_children_cpu_s() - start_cpu_s, process.stdout)

    def run_command(self, *arguments: object) -> CommandResult:
        return self.run_python("-m", "datagen_tools", *arguments)

    def generate_dataset(
        self,
        generator: str,
        episode_count: int | None = None,
        workers: int = 1,
        use_procthor: bool = False,
        overrides: tuple[str, ...] = (),
    ) -> tuple[Path, CommandResult]:
        """Generate a dataset without video, unless it is cached, and return its root and the command's result."""
        episode_count = episode_count or self.episode_counts[generator]
        root = self.directory / "_".join(
            [f"{generator}_{'procthor' if use_procthor else 'builtin'}_{episode_count}_on_{workers}", *overrides]
        )
        if root not in self._results_by_root:
            house_overrides = (
                ["house=procthor", format_path_override("house.path", self.houses_path)] if use_procthor else []
            )
            arguments = [
                f"seed={self.seed}",
                f"n_episodes={episode_count}",
                f"workers={workers}",
                "video=false",
                *house_overrides,
                *overrides,
            ]
            self._results_by_root[root] = self.run_python(
                *get_generator_arguments(generator), *arguments, format_path_override("out", root), "--json"
            )
        return root, self._results_by_root[root]


def get_generator_arguments(generator: str) -> list[str]:
    """Return the arguments of `python` that run `generator`."""
    command = registry.get_generator(generator).command
    return command.split()[1:] if command else ["-m", "datagen_tools", "generate", generator]


def format_path_override(key: str, path: Path | None) -> str:
    """Return the override `key=path`, quoted because spaces and commas are syntax in Hydra."""
    return f"{key}={json.dumps(str(path), ensure_ascii=False)}"


def _get_children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
