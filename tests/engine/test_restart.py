"""After any interruption, repeating the command gives the same files as an uninterrupted run.

Set the environment variable KILLS=20 for a longer kill test.
"""

import os
import random
import resource
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import pytest

from datagen.dataset.journal import get_journal
from datagen.dataset.reader import Dataset
from datagen.utils.locking import lock_directory
from tests.generating import build_command, get_modification_times, hash_files, run_generator, run_program

KILL_COUNT = int(os.environ.get("KILLS", "2"))


def list_group_pids(group_id):
    """Return the ids of the live processes in the process group `group_id`."""
    pids = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, pgid = stat.read_text().rpartition(")")[2].split()[:3]
            if int(pgid) == group_id and state != "Z":
                pids.append(int(stat.parent.name))
    return pids


def wait_until(condition, timeout_s=120):
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


@contextmanager
def start_generation(reference, root, *overrides):
    command_line = build_command(reference.family, *reference.overrides, f"out={root}", *overrides)
    output_options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    restore_sigint = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command_line, start_new_session=True, preexec_fn=restore_sigint, **output_options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_for_busy_worker(process, root):
    wait_until(lambda: list(root.glob(".work/scratch-*/*/scene.xml")))
    return wait_until(lambda: [pid for pid in list_group_pids(process.pid) if pid != process.pid])[0]


@pytest.mark.parametrize("family", ["resume", "routine"])
def test_random_kills_do_not_change_output(family, request, tmp_path):
    reference = request.getfixturevalue(f"{family}_run")
    rng = random.Random(family)
    kill_count = 0
    finished_count = 0
    run_duration_s = reference.elapsed_s
    while kill_count < KILL_COUNT:
        root = tmp_path / str(finished_count)
        is_fresh_run = not root.exists()
        start_time = time.monotonic()
        with start_generation(reference, root, f"workers={rng.choice([1, 2])}") as process:
            try:
                process.wait(run_duration_s * 0.6 * 10 ** -rng.random())
            except subprocess.TimeoutExpired:
                rng.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
                wait_until(lambda: not list_group_pids(process.pid))
                kill_count += 1
                print("killed with", [path.name for path in root.glob("*/*/*/*") if path.suffix in (".h5", ".mp4")])
                for episode in root.glob("contexts/*/*"):
                    expected_size = (reference.root / episode.relative_to(root) / "traj.h5").stat().st_size
                    assert (episode / "traj.h5").stat().st_size == expected_size
            else:
                assert process.returncode == 0, process.stdout.read()
                assert hash_files(root) == reference.contents
                finished_count += 1
                if is_fresh_run:  # The reference's duration may include compilation.
                    run_duration_s = time.monotonic() - start_time
    run_generator(family, root, *reference.overrides)
    assert hash_files(root) == reference.contents
    validation = run_program("datagen", "validate", root, "--replay")
    assert validation.returncode == 0, validation.stdout


def test_signals_and_worker_crash_do_not_change_output(resume_run, tmp_path):
    for send_signal, signal_number in [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)]:
        with start_generation(resume_run, tmp_path, "workers=1") as process:
            wait_for_busy_worker(process, tmp_path)
            send_signal(process.pid, signal_number)
            output = process.communicate(timeout=60)[0]
            assert process.returncode == 130
            assert "run the same command again" in output and "Traceback" not in output
            assert not list_group_pids(process.pid)
            assert not list(tmp_path.glob(".work/scratch-*"))
    with start_generation(resume_run, tmp_path, "workers=1") as process:
        worker_pid = wait_for_busy_worker(process, tmp_path)
        assert len(os.listdir(f"/proc/{worker_pid}/task")) == 1, "a worker started threads"  # noqa: PTH208
        os.kill(worker_pid, signal.SIGKILL)
        output = process.communicate(timeout=600)[0]
        assert process.returncode == 0, output
    assert hash_files(tmp_path) == resume_run.contents


def test_full_disk_is_reported_and_run_resumes(resume_run, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (900_000, 900_000))

    result = run_program("resume", *resume_run.overrides, f"out={tmp_path}", preexec_fn=limit_file_size)
    assert result.returncode == 2
    assert "is full" in result.stderr and "Traceback" not in result.stderr
    assert not list(tmp_path.glob("contexts/*/*"))
    run_generator("resume", tmp_path, *resume_run.overrides)
    assert hash_files(tmp_path) == resume_run.contents


def test_kill_during_commit_loses_no_work(resume_run, copy_dataset):
    """The last episode has been moved to its final path, but its journal line is truncated."""
    root = copy_dataset(resume_run.root)
    journal = get_journal(root, Dataset.open(root).manifest.runs[0])
    *earlier_attempts, last_attempt = journal
    temporary_directory = root / ".work" / "scratch-0"
    temporary_directory.mkdir(parents=True)
    journal.write_attempt(last_attempt, temporary_directory)
    os.truncate(journal.directory / "attempts.jsonl", (journal.directory / "attempts.jsonl").stat().st_size - 20)
    manifest = Dataset.open(root).manifest
    earlier_run = manifest.runs[0].model_copy(
        update={"episodes": sum((attempt.episodes for attempt in earlier_attempts), ())}
    )
    (root / "manifest.json").write_text(manifest.with_run(earlier_run).model_dump_json())
    modification_times = get_modification_times(root / "contexts")

    run_generator("resume", root, *resume_run.overrides)
    assert hash_files(root) == resume_run.contents
    assert get_modification_times(root / "contexts") == modification_times


def test_concurrent_run_on_locked_root_is_rejected(resume_run, copy_dataset):
    root = copy_dataset(resume_run.root)
    with lock_directory(root):
        result = run_program("resume", *resume_run.overrides, "n_episodes=3", f"out={root}")
    assert result.returncode == 2 and "another run" in result.stderr
    assert hash_files(root) == resume_run.contents
