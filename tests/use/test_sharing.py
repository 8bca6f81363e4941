"""Sharing a benchmark and its views between threads and forked processes."""

import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from datagen.api import Benchmark


def check_in_fork(predicate):
    """Return whether `predicate()` is true in a forked child."""
    child = multiprocessing.get_context("fork").Process(target=lambda: os._exit(not predicate()), daemon=True)
    child.start()
    child.join(120)
    return child.exitcode == 0


def test_threaded_reads_equal_serial_reads(short_root):
    view = next(Benchmark(short_root).views())
    ids = [row_view.id for row_view in Benchmark(short_root).views(cue="all")]
    unread_benchmark = Benchmark(short_root)
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(view.frame, view.spaced(24))), view.sample(24))
        assert [row_view.id for row_view in pool.map(unread_benchmark.view, ids)] == ids


def test_fork_renders_while_other_thread_renders(short_root):
    view = next(Benchmark(short_root).views())
    stop_event = threading.Event()
    expected = view.frame(100)

    def render_until_stopped():
        while not stop_event.is_set():
            view.frame(-1)

    threading.Thread(target=render_until_stopped, daemon=True).start()
    try:
        assert all(check_in_fork(lambda: np.array_equal(view.frame(100), expected)) for _ in range(3))
    finally:
        stop_event.set()


def test_parent_and_child_can_both_finish_a_stream(video_root):
    view = next(Benchmark(video_root).views())
    expected = list(view.stream(every=20))[1:]
    stream = view.stream(every=20)
    next(stream)
    assert check_in_fork(lambda: np.array_equal(list(stream), expected))
    assert np.array_equal(list(stream), expected)


def test_api_imports_without_writable_cache():
    unwritable_cache_env = {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": "/dev/null/cache",
    }
    code = "import datagen.api, datagen.render.raster"
    process = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | unwritable_cache_env, capture_output=True, text=True
    )
    assert (process.returncode, process.stderr.count("NUMBA_CACHE_DIR")) == (0, 1), process.stderr
