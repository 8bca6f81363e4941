"""Helpers that run the generator in a subprocess and compare its output files."""

import fcntl
import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

RESUME_RUN = ("seed=11", "n_episodes=6")
# tests/test_revision.py pins this run's episodes for fixed settings, and those have no `could_claim`.
NO_CLAIM_OVERRIDES = tuple(f"pool.{name}.could_claim=[]" for name in ("TOILETRY", "TOOL", "STATIONERY"))
ROUTINE_RUN = ("seed=12", "n_episodes=2", *NO_CLAIM_OVERRIDES)
REARRANGE_RUN = ("seed=1", "n_episodes=1", "n_moved=6", "multi_fraction=0.3", "wording=varied", "pace=0.5")
SHORT_EPISODE_OVERRIDES = ("pace=0.5", "tasks.move_objects=0", "tasks.visit_rooms=0", "variants.B=0", "variants.C=0")
SHORT_RUN = ("seed=13", "n_episodes=1", *SHORT_EPISODE_OVERRIDES)


def build_command(program, *arguments):
    """Return the command line of `program`, which is a generator's name or an installed script."""
    if program in ("resume", "routine", "rearrange"):
        return [sys.executable, "-m", f"datagen.{program}", *map(str, arguments)]
    return [str(Path(sys.executable).with_name(program)), *map(str, arguments)]


def run_program(program, *arguments, **options):
    return subprocess.run(build_command(program, *arguments), capture_output=True, text=True, timeout=1800, **options)


def run_generator(program, root, *arguments):
    result = run_program(program, f"out={root}", *arguments)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def generate_shared_dataset(tmp_path_factory, name, *runs):
    """Return a root with the output of `runs`, each a program and its arguments. All xdist workers share it."""
    base_directory = tmp_path_factory.getbasetemp()
    directory = (base_directory.parent if os.environ.get("PYTEST_XDIST_WORKER") else base_directory) / name
    directory.mkdir(exist_ok=True)
    with (directory / "lock").open("a") as lock_file:
        fcntl.flock(lock_file, fcntl.LOCK_EX)
        if not (directory / "whole").exists():
            for program, *arguments in runs:
                run_generator(program, directory / "data", *arguments)
            (directory / "whole").touch()
    return directory / "data"


def read_json_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def hash_files(root):
    """Return the hash of every file under `root` by relative path, ignoring `built_at` in `stats.json`."""

    def hash_file(path):
        data = path.read_bytes()
        if path.name == "stats.json":
            data = json.dumps(json.loads(data) | {"built_at": None}).encode()
        return hashlib.sha256(data).hexdigest()

    return {str(path.relative_to(root)): hash_file(path) for path in root.rglob("*") if path.is_file()}


def get_modification_times(root):
    """Return the modification time of every file under `root` by relative path."""
    return {str(path.relative_to(root)): path.stat().st_mtime_ns for path in root.rglob("*") if path.is_file()}
