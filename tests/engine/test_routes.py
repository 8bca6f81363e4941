"""Every way of generating a dataset (extension, repair, prestaging, job arrays, sweeps) gives the same files."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import numpy as np

from datagen.dataset.reader import Dataset
from datagen.resume import RESUME_PROGRAM
from datagen_tools.generate import main
from tests.generating import get_modification_times, hash_files, read_json_lines, run_generator, run_program


def test_extension_on_one_worker_equals_single_run_on_two(resume_run, tmp_path):
    run_generator("resume", tmp_path, *resume_run.overrides, "n_episodes=1", "workers=1")
    first_modification_times = get_modification_times(tmp_path / "contexts")
    run_generator("resume", tmp_path, *resume_run.overrides, "workers=1")
    assert hash_files(tmp_path) == resume_run.contents
    assert first_modification_times.items() < get_modification_times(tmp_path / "contexts").items()


def test_repair_regenerates_only_missing_and_truncated_files(resume_run, copy_dataset):
    root = copy_dataset(resume_run.root)
    first_episode, second_episode = (reader.directory for reader in Dataset.open(root).list_episode_readers("resume"))
    shutil.rmtree(first_episode)
    shutil.rmtree(root / "assets/meshes")
    shutil.rmtree(second_episode / "oracle")
    for file in (second_episode / "traj.h5", next(root.glob("assets/textures/*.png"))):
        os.truncate(file, 50)
    (second_episode / "notes.txt").write_text("mine")
    video_mtime_ns = (second_episode / "wrist_camera.mp4").stat().st_mtime_ns
    run_generator("resume", root, *resume_run.overrides)
    (second_episode / "notes.txt").unlink()
    assert hash_files(root) == resume_run.contents
    assert (second_episode / "wrist_camera.mp4").stat().st_mtime_ns == video_mtime_ns


def test_smaller_episode_count_modifies_no_file(resume_run, copy_dataset):
    root = copy_dataset(resume_run.root)
    modification_times = get_modification_times(root)
    assert "none was deleted" in run_generator("resume", root, *resume_run.overrides, "n_episodes=1").stdout
    assert get_modification_times(root) == modification_times


def test_prestage_then_pack_equals_single_command_and_is_idempotent(routine_run, tmp_path):
    run_generator("prestage_routine", tmp_path, *routine_run.overrides)
    assert read_json_lines(tmp_path / "runs/routine_22/plans.jsonl") and not (tmp_path / "contexts").exists()
    conflicting_run = run_program("pack_routine", f"out={tmp_path}", "decoy=true")
    assert conflicting_run.returncode == 2 and "decoy is false there and true here" in conflicting_run.stderr

    run_generator("pack_routine", tmp_path)
    assert hash_files(tmp_path) == routine_run.contents
    modification_times = get_modification_times(tmp_path)
    run_generator("pack_routine", tmp_path)
    assert get_modification_times(tmp_path) == modification_times


def test_job_arrays_equal_local_run(resume_run, tmp_path):
    cluster = "cluster=slurm", "cluster.executor=local", "cluster.jobs=2", "cluster.cores=1"
    assert "Submitted 2 jobs" in run_generator("resume", tmp_path, *resume_run.overrides, *cluster).stderr
    assert hash_files(tmp_path) == resume_run.contents


def test_added_seed_simulates_its_plans_and_keeps_existing_rows(resume_run, copy_dataset):
    root = copy_dataset(resume_run.root)
    overrides = *resume_run.overrides, "seed=3", "n_episodes=1"
    run_generator("resume", root, *overrides, "plan_only=true")
    run_generator("resume", root, *overrides, "video=false")
    rows = read_json_lines(root / "eval/resume/queries.jsonl")
    original_rows = read_json_lines(resume_run.root / "eval/resume/queries.jsonl")
    assert rows[-len(original_rows) :] == original_rows
    planned_rows = read_json_lines(root / "eval/resume/plans.jsonl")
    assert [row["query_id"] for row in rows[: -len(original_rows)]] == [row["query_id"] for row in planned_rows]
    assert [(run.seed, run.renderer) for run in Dataset.open(root).manifest.runs] == [(3, None), (21, "raster")]
    assert json.loads((root / "eval/resume/stats.json").read_text())["contexts"] == 3


def test_replay_reproduces_episode_with_recorded_settings(resume_run, copy_dataset):
    root = copy_dataset(resume_run.root)
    attempt = next(entry for entry in read_json_lines(root / "runs/resume_21/attempts.jsonl") if entry.get("episodes"))
    command_line = (
        f"-m datagen.resume out=. seed=21 video=false 'replay=[{attempt['index']},{len(attempt['tries']) - 1}]'"
    )
    subprocess.run([sys.executable, *shlex.split(command_line)], cwd=root, check=True)
    (qpos_path,) = root.glob("replays/*/*/qpos.npy")
    assert np.array_equal(
        np.load(qpos_path), Dataset.open(root).list_episode_readers("resume")[0].load_trajectory_array("qpos")
    )


def test_sweep_run_equals_standalone_run(tmp_path):
    overrides = ["seed=1", "n_episodes=5", "plan_only=true"]
    assert main(RESUME_PROGRAM, ["--multirun", *overrides, "k_src=2,[1,4]", f"out={tmp_path}/sweep", "workers=2"]) == 0
    assert main(RESUME_PROGRAM, [*overrides, "k_src=[1,4]", f"out={tmp_path}/alone", "workers=1"]) == 0
    assert sorted(os.listdir(tmp_path / "sweep")) == ["k_src_1_4", "k_src_2"]  # noqa: PTH208
    assert (
        hash_files(tmp_path / "sweep/k_src_1_4")
        == hash_files(tmp_path / "alone")
        != hash_files(tmp_path / "sweep/k_src_2")
    )
