"""Numba compilation with an on-disk cache that is invalidated when an imported kernel or constant changes."""

import logging
import sys
import zlib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, Protocol, cast

import numba
import numpy as np
from numba.core.dispatcher import Dispatcher

_CONSTANT_TYPES = (int, float, complex, str, bytes, np.generic, np.dtype)


class JitDecorator(Protocol):
    def __call__[F: Callable[..., Any]](self, function: F, /) -> F: ...


def cached_njit(**options: Any) -> JitDecorator:
    """Return a decorator that applies `numba.njit(cache=True, **options)`.

    Numba invalidates its cache when a function's own file changes, but not when the code or constants that it
    compiled in from other modules do. Cache files are named after `__qualname__`, so a checksum of those dependencies
    is appended to it. The checksum is taken at decoration: define a constant above the kernels that use it.
    """

    def decorate[F: Callable[..., Any]](function: F) -> F:
        function.__qualname__ += f"_{_compute_checksum(sys.modules[function.__module__]):x}"
        try:
            return cast(F, numba.njit(cache=True, **options)(function))
        except RuntimeError:  # Neither the source directory nor the user's cache directory is writable.
            _warn_cache_unwritable()
            return cast(F, numba.njit(**options)(function))

    return decorate


@cache
def _warn_cache_unwritable() -> None:
    logging.getLogger(__name__).warning("no Numba cache is writable; set NUMBA_CACHE_DIR to avoid recompiling")


def _compute_checksum(root: ModuleType) -> int:
    """Checksum the source and constants of `root` and of the first-party modules that its globals reach."""
    packages = {"datagen", root.__name__.partition(".")[0]}
    checksum, pending = _scan_module(root)
    visited = {root}
    while pending:
        module = pending.pop()
        is_first_party = module.__name__.partition(".")[0] in packages or _get_directory(module) == _get_directory(root)
        if is_first_party and module not in visited:
            visited.add(module)
            module_checksum, dependencies = _scan_imported_module(module)
            checksum = zlib.crc32(module_checksum.to_bytes(4), checksum)
            pending += dependencies
    return checksum


def _scan_module(module: ModuleType) -> tuple[int, list[ModuleType]]:
    """Return a checksum of the source and constants of `module`, and the modules that define its other globals."""
    checksum = zlib.crc32(Path(module.__file__).read_bytes()) if module.__file__ else 0
    dependencies = []
    for value in _flatten(tuple(value for name, value in vars(module).items() if not name.startswith("__"))):
        if isinstance(value, _CONSTANT_TYPES):
            checksum = zlib.crc32(repr(value).encode(), checksum)
        elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
            checksum = zlib.crc32(repr((value.dtype, value.shape)).encode() + value.tobytes(), checksum)
        elif isinstance(value, ModuleType):
            dependencies.append(value)
        elif isinstance(value, (Dispatcher, FunctionType, type)) and value.__module__ in sys.modules:
            dependencies.append(sys.modules[value.__module__])
    return checksum, list(dict.fromkeys(dependencies))


_scan_imported_module = cache(_scan_module)  # Unlike the module being decorated, these have finished executing.


def _flatten(values: tuple[object, ...]) -> Iterator[object]:
    for value in values:
        if isinstance(value, tuple):
            yield from _flatten(value)
        else:
            yield value


@cache
def _get_directory(module: ModuleType) -> Path | None:
    file = getattr(module, "__file__", None)
    return Path(file).parent if file else None
