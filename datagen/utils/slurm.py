"""An executor that runs items in Slurm job arrays, through submitit."""

import logging
import math
import os
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import submitit
from submitit.core.utils import FailedJobError, UncompletedJobError

from datagen.errors import UserError
from datagen.utils.parallel import MAX_WORKER_CRASHES, WorkerError, WorkerFailure, WorkerPool, map_ordered
from datagen.utils.resources import ClusterConfig
from datagen.utils.runtime import count_usable_cores

logger = logging.getLogger(__name__)

MAX_REQUEUES = 100  # After timeouts. Requeues after preemption are not counted.
SQUEUE_INTERVAL_S = 30.0
SQUEUE_COMMAND = ("squeue", "--me", "--all", "--array", "--noheader", "--format=%i")
_SUBMISSION_VARIABLE_PREFIXES = ("SBATCH_", "SLURM_CONF", "SLURM_JWT", "SLURM_CLUSTERS")  # Preserved for `sbatch`.
_MEMORY_VARIABLES = ("SBATCH_MEM_PER_NODE", "SBATCH_MEM_PER_CPU", "SBATCH_MEM_PER_GPU")  # Mutually exclusive.
# By `sbatch` option, its input variables other than SBATCH_<OPTION>.
_IRREGULAR_VARIABLES = {
    "array": ("SBATCH_ARRAY_INX",),
    "cluster": ("SBATCH_CLUSTERS", "SLURM_CLUSTERS"),
    "clusters": ("SLURM_CLUSTERS",),
    "mem": _MEMORY_VARIABLES,
    "mem-per-cpu": _MEMORY_VARIABLES,
    "mem-per-gpu": _MEMORY_VARIABLES,
    "requeue": ("SBATCH_NO_REQUEUE",),
    "switches": ("SBATCH_REQ_SWITCH",),
    "time": ("SBATCH_TIMELIMIT",),
}


@dataclass
class JobShard[ItemT, ResultT](submitit.helpers.Checkpointable):
    """The callable of one job. `Checkpointable` makes submitit requeue it after a timeout as well as preemption."""

    function: Callable[[ItemT], ResultT]
    core_count: int
    uses_gpu: bool

    def __call__(self, items: dict[int, ItemT]) -> dict[int, ResultT] | WorkerFailure:  # type: ignore[override]
        workers = WorkerPool(
            self.function, min(self.core_count, count_usable_cores()), "exec" if self.uses_gpu else "auto"
        )
        try:
            return dict(zip(items, map_ordered(workers, items.values(), len(items)), strict=True))
        except (UserError, WorkerError) as error:
            return WorkerFailure(isinstance(error, UserError), str(error).strip())


class JobArrayExecutor[ItemT, ResultT]:
    """Queues submitted items, and distributes them over a new job array whenever none is running."""

    oversubscription = 0.1

    def __init__(
        self, function: Callable[[ItemT], ResultT], config: ClusterConfig, log_directory: Path, uses_gpu: bool
    ) -> None:
        if config.executor == "slurm" and not shutil.which("sbatch"):
            raise UserError("cluster=slurm needs `sbatch`: run on a login node, or add cluster.executor=local")
        self._shard = JobShard(function, config.cores, uses_gpu)
        self._config = config
        self._log_directory = log_directory
        self._cluster_arguments = _get_cluster_arguments(config)
        self._queued_items: dict[int, ItemT] = {}
        self._running_jobs: list[tuple[submitit.Job[Any], dict[int, ItemT]]] = []
        self._failure_counts: Counter[int] = Counter()
        self._last_squeue_time = time.monotonic()

    def has_capacity(self) -> bool:
        return not self._running_jobs

    def submit(self, task_id: int, item: ItemT) -> None:
        self._queued_items[task_id] = item

    def collect_results(self, timeout_s: float) -> dict[int, ResultT]:
        if not self._running_jobs:
            self._submit_array()
        time.sleep(timeout_s)
        finished: dict[int, ResultT] = {}
        ended_job_ids = self._get_ended_job_ids()
        for job, items in list(self._running_jobs):
            if job.paths.result_pickle.exists() or job.job_id in ended_job_ids:
                self._running_jobs.remove((job, items))
                finished |= self._read_job_results(job, items)
        return finished

    def close(self) -> None:
        jobs = [job for job, _ in self._running_jobs]
        if self._config.executor == "local":
            for job in jobs:
                job.cancel(check=False)
        elif jobs:
            with _isolate_slurm_environment():
                subprocess.run(["scancel", *self._cluster_arguments, *(job.job_id for job in jobs)], check=False)

    def _submit_array(self) -> None:
        config = self._config
        items = list(self._queued_items.items())
        job_count = min(config.jobs, math.ceil(len(items) / config.cores))
        shard_items = [dict(items[start::job_count]) for start in range(job_count)]
        uses_gpus = bool(config.gpus) and self._shard.uses_gpu
        executor = submitit.AutoExecutor(
            self._log_directory, config.executor, slurm_max_num_timeout=MAX_REQUEUES, local_max_num_timeout=MAX_REQUEUES
        )
        options = {
            "name": "datagen",
            "timeout_min": config.minutes,
            "cpus_per_task": config.cores,
            "gpus_per_node": config.gpus if uses_gpus else None,
            "slurm_mem": config.gb_per_core and f"{round(1024 * config.gb_per_core * config.cores)}M",
            "slurm_partition": config.partition,
            "slurm_account": config.account,
            "slurm_array_parallelism": job_count,
            "slurm_srun_args": [f"--cpus-per-task={config.cores}"],  # Slurm 22.05 to 23.02 does not pass it on
            "slurm_additional_parameters": _get_sbatch_options(config),
        }
        executor.update_parameters(**{key: value for key, value in options.items() if value is not None})
        try:
            with _isolate_slurm_environment(_get_overriding_variables(config, uses_gpus)):
                jobs = executor.map_array(self._shard, shard_items)
        except FailedJobError as error:
            raise UserError(f"Slurm refused the jobs; check the `cluster` keys. {str(error).strip()}") from None
        self._running_jobs = list(zip(jobs, shard_items, strict=True))
        self._queued_items = {}
        logger.info("Submitted %d jobs, from %s; their logs are in %s", job_count, jobs[0].job_id, self._log_directory)

    def _get_ended_job_ids(self) -> set[str]:
        """Return the ids of ended jobs. Uses `squeue`, since submitit's `sacct` requires Slurm accounting."""
        if self._config.executor == "local":
            return {job.job_id for job, _ in self._running_jobs if job.done()}
        if time.monotonic() - self._last_squeue_time < SQUEUE_INTERVAL_S:
            return set()
        self._last_squeue_time = time.monotonic()
        with _isolate_slurm_environment():
            queue = subprocess.run(
                [*SQUEUE_COMMAND, *self._cluster_arguments], capture_output=True, text=True, check=False
            )
        return set() if queue.returncode else {job.job_id for job, _ in self._running_jobs} - set(queue.stdout.split())

    def _read_job_results(self, job: submitit.Job[Any], items: dict[int, ItemT]) -> dict[int, ResultT]:
        result: dict[int, ResultT] | WorkerFailure | None = None
        if job.paths.result_pickle.exists():
            with suppress(UncompletedJobError):
                result = job.result()
        if isinstance(result, WorkerFailure):
            raise result.create_exception()
        if result is None:  # For example, a node failed. The items are queued for the next array.
            self._failure_counts.update(items.keys())
            if max(self._failure_counts.values()) == MAX_WORKER_CRASHES:
                raise UserError(
                    f"job {job.job_id} ended without a result, as two before it did; see {job.paths.stderr}. "
                    "All finished work is kept"
                )
            self._queued_items |= items
        return result or {}


def _get_sbatch_options(config: ClusterConfig) -> dict[str, Any]:
    """Return `config.sbatch` as `sbatch` options. `requeue=false` is `--no-requeue`; other false flags are omitted."""
    options = {name.replace("_", "-"): value for name, value in config.sbatch.items()}
    requeue = options.pop("requeue", True) and not options.pop("no-requeue", False)
    options["requeue" if requeue else "no-requeue"] = True
    return {name: value for name, value in options.items() if value is not False}


def _get_cluster_arguments(config: ClusterConfig) -> list[str]:
    """Return the `--clusters` argument that makes `squeue` and `scancel` address the cluster that `sbatch` does."""
    name = config.sbatch.get("clusters") or config.sbatch.get("cluster")
    name = name or os.environ.get("SLURM_CLUSTERS") or os.environ.get("SBATCH_CLUSTERS")
    if not name or config.executor == "local":
        return []
    if name == "all" or "," in str(name):
        raise UserError(
            f"clusters={name} lets Slurm choose a cluster, but job ids are unique only within one; "
            "name one with +cluster.sbatch.clusters=NAME"
        )
    return [f"--clusters={name}"]


def _get_overriding_variables(config: ClusterConfig, uses_gpus: bool) -> set[str]:
    """Return the environment variables that `sbatch` would prefer to the `#SBATCH` lines written for `config`."""
    options = {"array", "cpus-per-task", "error", "job-name", "open-mode", "output", "requeue", "signal", "time"}
    options.update(name.replace("_", "-") for name in config.sbatch)
    optional = {
        "partition": config.partition,
        "account": config.account,
        "mem": config.gb_per_core,
        "gpus-per-node": uses_gpus,
    }
    options.update(name for name, value in optional.items() if value)
    variables = {f"SBATCH_{option.upper().replace('-', '_')}" for option in options}
    return variables.union(*(_IRREGULAR_VARIABLES.get(option, ()) for option in options))


@contextmanager
def _isolate_slurm_environment(removed_variables: Collection[str] = ()) -> Iterator[None]:
    """Temporarily unset `removed_variables`, `squeue` and `scancel` filters, and an enclosing job's variables."""
    kept_variables = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(_SUBMISSION_VARIABLE_PREFIXES) and name not in removed_variables
    }
    filters = [name for name in os.environ if name.startswith(("SQUEUE_", "SCANCEL_"))]
    with submitit.helpers.clean_env([*filters, *removed_variables]):
        os.environ.update(kept_variables)
        yield
