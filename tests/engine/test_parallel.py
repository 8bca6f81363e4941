"""Worker processes and the order of their results."""

import os
import signal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen.errors import UserError
from datagen.generation.overrides import compose_config
from datagen.generation.workspace import create_executor
from datagen.utils.parallel import WorkerError, map_ordered, map_parallel
from datagen.utils.resources import ResourceConfig
from datagen.utils.runtime import count_usable_cores


class RandomOrderExecutor:
    """An `Executor` that returns its items as results, in random order."""

    def __init__(self, capacity, oversubscription, random):
        self.capacity = capacity
        self.oversubscription = oversubscription
        self.random = random
        self.running_tasks = {}
        self.submitted_count = 0
        self.is_closed = False

    def has_capacity(self):
        return len(self.running_tasks) < self.capacity

    def submit(self, task_id, item):
        self.running_tasks[task_id] = item
        self.submitted_count += 1

    def collect_results(self, timeout_s):
        task_ids = self.random.sample(sorted(self.running_tasks), self.random.randint(1, len(self.running_tasks)))
        return {task_id: self.running_tasks.pop(task_id) for task_id in task_ids}

    def close(self):
        self.is_closed = True


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.lists(st.booleans()), st.integers(1, 12), st.integers(1, 9), st.sampled_from([0, 0.5]), st.randoms())
def test_map_ordered_yields_input_order_without_extra_work(accepted, target_weight, capacity, oversubscription, random):
    items = list(enumerate(accepted))
    executor = RandomOrderExecutor(capacity, oversubscription, random)
    results = list(map_ordered(executor, items, target_weight, lambda item: item[1]))
    assert results == [item for item in items if sum(accepted[: item[0]]) < target_weight]
    assert executor.is_closed
    assert oversubscription or executor.submitted_count == len(results)


def test_item_of_crashed_worker_is_resubmitted(tmp_path):
    def crash_once(item):
        if item == 2 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return item * item

    assert list(map_parallel(crash_once, range(5), workers=2)) == [0, 1, 4, 9, 16]
    assert (tmp_path / "died").exists()


def test_repeated_crashes_on_one_item_abort_the_run():
    with pytest.raises(UserError, match=r"3 workers in a row died on 7 \(Killed"):
        list(map_parallel(lambda _: os.kill(os.getpid(), signal.SIGKILL), [7], workers=1))


def invert(value):
    return 1 / value


def test_worker_exception_includes_traceback():
    with pytest.raises(WorkerError, match=r"(?s)test_parallel\.py.*ZeroDivisionError"):
        list(map_parallel(invert, [1, 0], workers=2))


def test_usable_core_count_respects_affinity(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0}, raising=False)
    assert count_usable_cores() == 1


def test_preempted_job_is_requeued(tmp_path):
    def preempt_once(item):
        if not (tmp_path / "preempted").exists():
            (tmp_path / "preempted").touch()
            os.kill(os.getppid(), signal.SIGUSR2)  # Slurm's preemption signal, sent to this worker's job.
            signal.pause()
        return item * item

    config = compose_config("resume", ["cluster=slurm", "cluster.executor=local", "cluster.jobs=1", "cluster.cores=1"])
    executor = create_executor(preempt_once, ResourceConfig(cluster=config["cluster"]), tmp_path / "logs")
    assert list(map_ordered(executor, [2, 3], 2)) == [4, 9]
    (log,) = tmp_path.glob("logs/*.out")
    assert "Requeued job" in log.read_text()
