"""A family in an external package works with every command, without any edit to the project."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.generating import read_json_lines, run_program

OUTSIDE_DIRECTORY = Path(__file__).with_name("outside")
ROLLOUT_SCRIPT = """
from datagen.api import DONE, Benchmark
benchmark = Benchmark("data")
def create_replay_policy(view):
    return lambda _: {"control": benchmark.proof(view.id), "done": True}
def create_idle_policy(view):
    return lambda _: DONE
for create_policy in (create_replay_policy, create_idle_policy):
    print(benchmark.evaluate(create_policy, cameras=()).overall["success"])
"""


def get_process_options(workspace):
    return {"cwd": workspace, "env": os.environ | {"PYTHONPATH": f"{OUTSIDE_DIRECTORY}{os.pathsep}{workspace}"}}


def run_datagen(workspace, *arguments):
    result = run_program("datagen", *arguments, "--json", **get_process_options(workspace))
    assert result.returncode == 0, result.stdout + result.stderr
    return json.loads(result.stdout)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """A directory with the entry point of the example package, and a dataset of its family in `data`."""
    directory = tmp_path_factory.mktemp("outside")
    dist_info = directory / "revisit-1.dist-info"
    dist_info.mkdir()
    (dist_info / "METADATA").write_text("Metadata-Version: 2.1\nName: revisit\nVersion: 1\n")
    (dist_info / "entry_points.txt").write_text("[datagen.generators]\nrevisit = revisit:RevisitGenerator\n")
    overrides = ["seed=1", "n_episodes=2", "pace=0.5", "out=data"]
    overrides += ["+film.width=32", "+film.height=24", "+film.cameras=[exo_camera_1]"]
    assert run_datagen(directory, "generate", "revisit", *overrides)["rows"] == 2
    return directory


def test_example_is_under_200_lines():
    assert sum(len(path.read_text().splitlines()) for path in OUTSIDE_DIRECTORY.glob("revisit/*.*")) < 200


def test_validate_runs_external_and_shared_checks(workspace):
    checks = run_datagen(workspace, "validate", "data", "--replay")["checks"]
    checked_counts = {check["name"]: check["checked"] for check in checks}
    assert checked_counts["room_visited"] == checked_counts["proof_replays"] == 2


def test_audit_runs_external_solver(workspace):
    assert run_datagen(workspace, "audit", "data")["audits"][0]["findings"][0]["slots"] == 2


def test_grade_scores_external_baseline(workspace):
    run_datagen(workspace, "baseline", "data", "textlog")
    assert run_datagen(workspace, "grade", "data", "textlog.jsonl")["overall"]["room_ok"] == 1


def test_replayed_oracle_succeeds_and_idle_policy_fails(workspace):
    command = [sys.executable, "-c", ROLLOUT_SCRIPT]
    assert subprocess.check_output(command, text=True, **get_process_options(workspace)).split() == ["1.0", "0.0"]


def test_inspector_shows_query(workspace):
    run_datagen(workspace, "inspect", "data")
    row = read_json_lines(workspace / "data/eval/revisit/queries.jsonl")[0]
    page = workspace / "data/inspector/revisit" / f"{Path(row['context']).name}.html"
    assert row["query"] in page.read_text()


def test_export_writes_all_episodes(workspace):
    assert run_datagen(workspace, "export", "data", "lerobot")["episodes"] == 2


def test_validate_without_package_names_missing_generator(workspace):
    result = run_program("datagen", "validate", workspace / "data")
    assert result.returncode == 2
    assert "no installed generator makes 'revisit'" in result.stderr
