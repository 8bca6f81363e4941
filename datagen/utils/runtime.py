"""Process-level settings: thread pools, memory allocation and the number of usable cores."""

import atexit
import ctypes
import gc
import os
import platform
from pathlib import Path

SINGLE_THREAD_ENVIRONMENT = {
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")},
    "JE_ARROW_MALLOC_CONF": "background_thread:false",  # Importing pyarrow would start a jemalloc thread.
}
# Parameter numbers of glibc's `mallopt`.
M_TRIM_THRESHOLD = -1
M_MMAP_MAX = -4


def disable_thread_pools() -> None:
    """Keep numerical libraries from starting thread pools, here and in child processes. Call it before they load."""
    os.environ.update(SINGLE_THREAD_ENVIRONMENT)


def count_threads() -> int:
    """Return the number of threads in this process, including those of native libraries."""
    return len(list(Path("/proc/self/task").iterdir()))


def tune_allocator() -> None:
    """Reduce the overhead of cyclic garbage collection and of remapping freed memory.

    The settings are process-wide, so call this only in commands and workers, never in a user's process.
    """
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_MMAP_MAX, 0)
        ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, 256 << 20)


def count_usable_cores() -> int:
    """Return the number of cores that CPU affinity and a container's quota allow this process."""
    import loky

    return int(loky.cpu_count())
