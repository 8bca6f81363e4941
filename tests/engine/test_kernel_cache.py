"""Invalidation of the Numba cache by `cached_njit`."""

import os
import subprocess
import sys

import pytest

KERNEL_SOURCE = """
import unrelated
from datagen.utils.jit import cached_njit
{import_statement}
del unrelated

@cached_njit()
def get_value():
    return {expression}

print(get_value(), sum(get_value.stats.cache_hits.values()))
"""
INNER_KERNEL_SOURCE = """
import numba
from constants import SIZE

@numba.njit
def get_size():
    return SIZE + {offset}
"""


def run_kernel(directory, import_statement, expression, size=1, offset=0, unrelated_source="", cache_directory=""):
    """Run a kernel in a new process, and return its result and its number of cache hits."""
    (directory / "kernel.py").write_text(KERNEL_SOURCE.format(import_statement=import_statement, expression=expression))
    (directory / "constants.py").write_text(f"SIZE = {size}")
    (directory / "inner.py").write_text(INNER_KERNEL_SOURCE.format(offset=offset))
    (directory / "unrelated.py").write_text(unrelated_source)
    env = os.environ | {"NUMBA_CACHE_DIR": str(cache_directory)}
    output = subprocess.check_output([sys.executable, "-B", directory / "kernel.py"], env=env, text=True)
    return tuple(map(int, output.split()))


@pytest.mark.parametrize("use_cache_directory", [False, True])
def test_kernel_recompiles_only_when_imported_constant_changes(tmp_path, use_cache_directory):
    cache_directory = tmp_path / "cache" if use_cache_directory else ""
    results = [
        run_kernel(tmp_path, "from constants import SIZE", "SIZE", size, cache_directory=cache_directory)
        for size in (1, 1, 2)
    ]
    assert results == [(1, 0), (1, 1), (2, 0)]


def test_kernel_recompiles_when_module_attribute_changes(tmp_path):
    results = [run_kernel(tmp_path, "import constants", "constants.SIZE", size) for size in (1, 2)]
    assert results == [(1, 0), (2, 0)]


def test_kernel_recompiles_when_imported_kernel_or_its_constant_changes(tmp_path):
    results = [
        run_kernel(tmp_path, "from inner import get_size", "get_size()", size, offset)
        for size, offset in ((1, 0), (1, 1), (2, 1))
    ]
    assert results == [(1, 0), (2, 0), (3, 0)]


def test_kernel_stays_cached_when_unrelated_module_changes(tmp_path):
    results = [run_kernel(tmp_path, "", "1", unrelated_source=source) for source in ("VALUE = 1", "VALUE = 2")]
    assert results == [(1, 0), (1, 1)]
