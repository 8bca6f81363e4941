"""The scripts and environment passed to Slurm, captured by fake `sbatch`, `squeue` and `scancel` commands."""

import os

import pytest

from datagen.generation.spec_loading import load_spec
from datagen.generation.workspace import create_executor
from datagen.resume import RESUME_PROGRAM
from datagen_tools.generate import main


def capture_submission(directory, monkeypatch, *overrides):
    """Run with `overrides`, and return the batch script's lines and the environment of `sbatch`."""
    for name in ("sbatch", "srun"):
        (directory / name).write_text(f'#!/bin/sh\ncat "$1" >"{directory}/script"; env >"{directory}/env"; exit 1\n')
        (directory / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{directory}:{os.environ['PATH']}")
    assert (
        main(
            RESUME_PROGRAM,
            ["seed=1", "n_episodes=1", "plan_only=true", "cluster=slurm", f"out={directory}/d", *overrides],
        )
        == 2
    )
    return (directory / "script").read_text().splitlines(), (directory / "env").read_text()


def test_enclosing_job_variables_are_removed_and_srun_gets_core_count(tmp_path, monkeypatch):
    for name in ("SLURM_CPUS_PER_TASK", "SLURM_MEM_PER_NODE", "SLURM_CONF", "SBATCH_ACCOUNT"):
        monkeypatch.setenv(name, "3")
    script, environment = capture_submission(tmp_path, monkeypatch, "cluster.cores=5")
    assert (
        "SLURM_CPUS" not in environment
        and "SLURM_MEM" not in environment
        and "SLURM_CONF=3" in environment
        and "SBATCH_ACCOUNT=3" in environment
    )
    assert "#SBATCH --requeue" in script and any(
        line.startswith("srun") and "--cpus-per-task=5" in line for line in script
    )
    assert os.environ["SLURM_CPUS_PER_TASK"] == "3"


@pytest.mark.parametrize("partition", ["cpu,short", "[cpu,short]"])
def test_flags_and_lists_use_sbatch_syntax(partition, tmp_path, monkeypatch):
    overrides = "+cluster.sbatch.requeue=false", "+cluster.sbatch.exclusive=false", "+cluster.sbatch.mail_type=END,FAIL"
    script, _ = capture_submission(tmp_path, monkeypatch, f"cluster.partition={partition}", *overrides)
    assert {"#SBATCH --no-requeue", "#SBATCH --partition=cpu,short", "#SBATCH --mail-type=END,FAIL"} <= set(script)
    assert not [line for line in script if "--requeue" in line or "exclusive" in line]


@pytest.mark.parametrize(
    ("variable", "override", "is_kept"),
    [
        ("SBATCH_PARTITION", "cluster.partition=cpu", False),
        ("SBATCH_PARTITION", "cluster.partition=null", True),
        ("SBATCH_TIMELIMIT", "cluster.minutes=5", False),
        ("SBATCH_MEM_PER_CPU", "cluster.gb_per_core=3", False),
        ("SBATCH_MEM_PER_CPU", "cluster.gb_per_core=null", True),
        ("SBATCH_QOS", "+cluster.sbatch.qos=low", False),
        ("SLURM_CLUSTERS", "+cluster.sbatch.clusters=far", False),
    ],
)
def test_setting_takes_precedence_over_environment_variable(variable, override, is_kept, tmp_path, monkeypatch):
    monkeypatch.setenv(variable, "gpu")
    _, environment = capture_submission(tmp_path, monkeypatch, override)
    assert (f"{variable}=gpu" in environment) == is_kept
    assert os.environ[variable] == "gpu"


@pytest.mark.parametrize("source", ["setting", "environment"])
def test_squeue_and_scancel_address_the_cluster_of_sbatch(source, tmp_path, monkeypatch):
    scripts = {
        "sbatch": "echo Submitted batch job 77 on cluster far",
        "srun": "",
        "squeue": 'case "$*" in *--clusters=far*) printf "CLUSTER: far\\n77_0\\n77_1\\n";; esac',
        "scancel": "",
    }
    for name, script in scripts.items():
        (tmp_path / name).write_text(f'#!/bin/sh\necho "$@" >>"{tmp_path}/{name}.calls"\n{script}\n')
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr("datagen.utils.slurm.SQUEUE_INTERVAL_S", 0)
    overrides = ["cluster=slurm", "cluster.cores=1"]
    if source == "setting":
        overrides.append("+cluster.sbatch.clusters=far")
    else:
        monkeypatch.setenv("SBATCH_CLUSTERS", "far")
    executor = create_executor(abs, load_spec("resume", overrides).config, tmp_path / "logs")
    executor.submit(0, -1)
    executor.submit(1, -2)
    assert [executor.collect_results(0) for _ in range(4)] == [{}] * 4
    executor.close()
    assert len((tmp_path / "sbatch.calls").read_text().splitlines()) == 1
    assert (tmp_path / "scancel.calls").read_text() == "--clusters=far 77_0 77_1\n"
