"""A root's working files (pending options, cluster logs and assets), and the choice of executor."""

from collections.abc import Callable
from pathlib import Path

from datagen.dataset import layout
from datagen.utils.files import flush_to_disk
from datagen.utils.locking import WORK_DIRECTORY, create_temporary_directory
from datagen.utils.parallel import Executor, WorkerPool
from datagen.utils.resources import ClusterConfig, ResourceConfig
from datagen.utils.runtime import count_usable_cores


def get_render_options_path(root: Path, generator: str, seed: int) -> Path:
    """Return the file in which prestaging stores `video`, `renderer` and `film` until the run is packed."""
    return root / WORK_DIRECTORY / f"{generator}_{seed}.json"


def get_cluster_log_directory(root: Path) -> Path:
    return root / WORK_DIRECTORY / "cluster"


def install_root_assets(root: Path) -> None:
    """Write the missing assets of `root`. A new assets directory appears atomically."""
    from datagen.sim.assets import write_missing_assets

    if (root / layout.ASSETS_DIRECTORY).is_dir():
        write_missing_assets(root / layout.ASSETS_DIRECTORY)  # The catalog may have gained objects.
        return
    with create_temporary_directory(root) as temporary_directory:
        write_missing_assets(temporary_directory / layout.ASSETS_DIRECTORY)
        flush_to_disk(temporary_directory)
        (temporary_directory / layout.ASSETS_DIRECTORY).rename(root / layout.ASSETS_DIRECTORY)


def create_executor[ItemT, ResultT](
    function: Callable[[ItemT], ResultT], resources: ResourceConfig, log_directory: Path, uses_gpu: bool = False
) -> Executor[ItemT, ResultT]:
    """Return a local worker pool or a Slurm executor, as `resources` selects.

    `function` must be idempotent, because an item is resubmitted if its worker dies.
    """
    if isinstance(resources.cluster, ClusterConfig):
        from datagen.utils.slurm import JobArrayExecutor

        return JobArrayExecutor(function, resources.cluster, log_directory, uses_gpu)
    return WorkerPool(function, resources.workers or count_usable_cores(), "exec" if uses_gpu else "auto")
