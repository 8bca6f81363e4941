"""Parallel execution with results in input order, so that scheduling never affects the data.

`WorkerPool` survives a worker's crash and stops running workers immediately. The standard library's pools do neither:
they do not report which item killed a worker, and they wait for running items.
"""

import ctypes
import multiprocessing
import os
import signal
import traceback
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, Literal, NamedTuple, Protocol

from datagen.errors import UserError
from datagen.utils.progress import ProgressReporter
from datagen.utils.runtime import (
    SINGLE_THREAD_ENVIRONMENT,
    count_threads,
    count_usable_cores,
    disable_thread_pools,
    tune_allocator,
)

type StartMethod = Literal["auto", "fork", "exec", "spawn"]

POLL_INTERVAL_S = 1.0
MAX_WORKER_CRASHES = 3  # Per item.
PR_SET_PDEATHSIG = 1


class WorkerError(Exception):
    """An unexpected exception in a worker. The message is its traceback."""


class WorkerFailure(NamedTuple):
    """A picklable description of an exception in a worker."""

    is_user_error: bool
    message: str

    def create_exception(self) -> Exception:
        return UserError(self.message) if self.is_user_error else WorkerError(f"\n\n{self.message}")


class WorkerPool[ItemT, ResultT]:
    """Up to `max_workers` processes, started on demand. The item of a crashed worker is resubmitted.

    `start_method` is one of:

    - "fork": workers inherit the caller's state, so `function` need not be picklable. Starts fastest.
    - "exec": new interpreters that receive `function` by cloudpickle, and do not run the user's script again.
    - "auto": "fork" while this process has one thread, and otherwise "exec". A child that is forked from a
      multi-threaded process can inherit a held lock and deadlock.
    - "spawn": `multiprocessing`'s method, which imports the user's script and so requires a `__main__` guard.
    """

    oversubscription = 0.0

    def __init__(
        self, function: Callable[[ItemT], ResultT], max_workers: int, start_method: StartMethod = "auto"
    ) -> None:
        self._function = function
        self._max_workers = max_workers
        self._processes: dict[Connection, BaseProcess] = {}
        self._running_tasks: dict[Connection, tuple[int, ItemT]] = {}
        self._crash_counts: Counter[int] = Counter()
        self._start_method = start_method

    def has_capacity(self) -> bool:
        return len(self._running_tasks) < self._max_workers

    def submit(self, task_id: int, item: ItemT) -> None:
        pipe = next((pipe for pipe in self._processes if pipe not in self._running_tasks), None) or self._start_worker()
        self._running_tasks[pipe] = task_id, item
        with suppress(ConnectionError):  # `collect_results` detects a worker that died while idle.
            pipe.send(item)

    def collect_results(self, timeout_s: float) -> dict[int, ResultT]:
        finished = {}
        ready_pipes = wait(self._running_tasks, timeout_s)
        for pipe in [pipe for pipe in self._running_tasks if pipe in ready_pipes]:
            task_id, item = self._running_tasks.pop(pipe)
            try:
                result = pipe.recv()
            except EOFError, OSError:
                self._resubmit_crashed_task(pipe, task_id, item)
                continue
            if isinstance(result, WorkerFailure):
                raise result.create_exception()
            finished[task_id] = result
        return finished

    def close(self) -> None:
        for process in self._processes.values():
            if process.pid and process.is_alive():
                os.kill(process.pid, signal.SIGKILL)  # loky's processes do not implement `kill`.
        for pipe in list(self._processes):
            self._join_worker(pipe)

    def _start_worker(self) -> Connection:
        parent_pipe, child_pipe = multiprocessing.Pipe()
        process = _create_process(self._start_method, self._function, child_pipe)
        # Block SIGINT, which would otherwise interrupt the child before it can ignore the signal.
        previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            process.start()
            self._processes[parent_pipe] = process
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)
        child_pipe.close()
        return parent_pipe

    def _join_worker(self, pipe: Connection) -> int:
        process = self._processes.pop(pipe)
        process.join()
        pipe.close()
        return process.exitcode or 0

    def _resubmit_crashed_task(self, pipe: Connection, task_id: int, item: ItemT) -> None:
        exit_code = self._join_worker(pipe)
        self._crash_counts[task_id] += 1
        if self._crash_counts[task_id] == MAX_WORKER_CRASHES:
            cause = signal.strsignal(-exit_code) if exit_code < 0 else f"exit status {exit_code}"
            raise UserError(
                f"{MAX_WORKER_CRASHES} workers in a row died on {item} ({cause}). All finished work is kept. "
                "If memory is short, run the same command again with fewer workers"
            )
        self.submit(task_id, item)


def _create_process(start_method: StartMethod, function: Callable[[Any], Any], pipe: Connection) -> BaseProcess:
    """Return an unstarted process that applies `function` to the items that it receives on `pipe`."""
    options: dict[str, Any] = {"target": _run_worker, "args": (function, pipe, os.getpid()), "daemon": True}
    if start_method == "fork" or (start_method == "auto" and count_threads() == 1):
        return multiprocessing.get_context("fork").Process(**options)
    # Starting a resource tracker unblocks SIGINT, so it must not be left to `Process.start`.
    resource_tracker.ensure_running()
    if start_method == "spawn":
        disable_thread_pools()
        return multiprocessing.get_context("spawn").Process(**options)
    from loky.backend import get_context
    from loky.backend import resource_tracker as loky_resource_tracker

    loky_resource_tracker.ensure_running()
    process: BaseProcess = get_context("loky").Process(**options, env=SINGLE_THREAD_ENVIRONMENT)
    return process


def _run_worker(function: Callable[[Any], Any], pipe: Connection, parent_pid: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C and Slurm's preemption signal.
    signal.signal(signal.SIGUSR2, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    disable_thread_pools()
    tune_allocator()
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    with suppress(EOFError, ConnectionError):
        while os.getppid() == parent_pid:
            item = pipe.recv()
            try:
                result = function(item)
            except UserError as error:
                result = WorkerFailure(True, str(error))
            except Exception:  # noqa: BLE001 - Re-raised in the parent.
                result = WorkerFailure(False, traceback.format_exc())
            pipe.send(result)


class Executor[ItemT, ResultT](Protocol):
    """The interface through which `map_ordered` runs items: a `WorkerPool` or a Slurm `JobArrayExecutor`."""

    oversubscription: float  # Fraction of extra work to submit, for executors with a high submission latency.

    def has_capacity(self) -> bool: ...

    def submit(self, task_id: int, item: ItemT) -> None: ...

    def collect_results(self, timeout_s: float) -> dict[int, ResultT]:
        """Return the finished results by task id, waiting at most `timeout_s` for the first."""

    def close(self) -> None:
        """Cancel the running tasks."""


def map_ordered[ItemT, ResultT](
    executor: Executor[ItemT, ResultT],
    items: Iterable[ItemT],
    target_weight: int,
    get_weight: Callable[[ResultT], int] = lambda _: 1,
    max_item_weight: int = 1,
    on_poll: Callable[[], None] = lambda: None,
) -> Generator[ResultT]:
    """Yield results in input order until their `get_weight` values sum to `target_weight` or `items` is exhausted.

    An item is submitted only if it would be needed even if every running item reached `max_item_weight`, so an
    executor without oversubscription does no work beyond the last result. `on_poll` is called after each wait for
    results. Closes `executor`.
    """
    tasks = enumerate(items)
    buffered_results: dict[int, ResultT] = {}
    buffered_weight = 0
    remaining_weight = target_weight
    running_count = 0
    next_task_id = 0
    with closing(executor):
        while remaining_weight > 0:
            required_weight = (remaining_weight - buffered_weight) * (1 + executor.oversubscription)
            while executor.has_capacity() and running_count * max_item_weight < required_weight:
                task = next(tasks, None)
                if task is None:
                    break
                executor.submit(*task)
                running_count += 1
            if next_task_id in buffered_results:
                result = buffered_results.pop(next_task_id)
                weight = get_weight(result)
                remaining_weight -= weight
                buffered_weight -= weight
                next_task_id += 1
                yield result
            elif running_count:
                finished = executor.collect_results(POLL_INTERVAL_S)
                buffered_results |= finished
                running_count -= len(finished)
                buffered_weight += sum(map(get_weight, finished.values()))
                on_poll()
            else:
                return


def map_parallel[ItemT, ResultT](
    function: Callable[[ItemT], ResultT],
    items: Sequence[ItemT],
    workers: int | None = None,
    use_spawn: bool | None = None,
) -> Generator[ResultT]:
    """Yield `function(item)` for `items` in order, from `workers` processes (default: one per usable core).

    Set `use_spawn` only if `function` calls user code, whose state may not survive pickling: True spawns, and False
    forks.
    """
    start_method: StartMethod = "auto"
    if use_spawn is not None:
        start_method = "spawn" if use_spawn else "fork"
    return map_ordered(WorkerPool(function, workers or count_usable_cores(), start_method), items, len(items))


def map_with_progress[ItemT, ResultT](
    description: str,
    function: Callable[[ItemT], ResultT],
    items: Sequence[ItemT],
    workers: int | None,
    use_spawn: bool | None = None,
) -> Generator[ResultT]:
    """`map_parallel` with a progress bar labeled `description`. If `workers` is below 2, no process is started."""
    is_serial = workers is not None and workers < 2
    results = (function(item) for item in items) if is_serial else map_parallel(function, items, workers, use_spawn)
    with ProgressReporter(description, len(items)) as progress, closing(results):
        for completed_count, result in enumerate(results, 1):
            yield result
            progress.set_completed(completed_count)
