"""The guard for a file that a user names with `--out`.

A command replaces such a file only if it can reproduce the content, holds a lock while it writes, and reports a full
disk or an unwritable path as a `UserError`.
"""

import fcntl
import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path

from datagen.errors import UserError
from datagen.utils.files import DISK_FULL_ERRNOS, write_text_atomically

logger = logging.getLogger(__name__)

LOCK_TIMEOUT_S = 3.0  # Long enough for the workers of a killed run to exit.

type ReplacementTest = Callable[[Path], bool]
"""Returns whether the command wrote the existing, non-empty file at a path and can reproduce it."""


def check_output_file(path: Path, is_replaceable: ReplacementTest) -> None:
    """Raise a `UserError` unless `path` is missing, empty or accepted by `is_replaceable`. Changes nothing."""
    with _explain_write_errors(path):
        _check_regular_file(path)
        if path.exists() and path.stat().st_size and not is_replaceable(path):
            raise UserError(
                f"{path} exists, and this command did not write it or cannot reproduce it; "
                "choose another file with --out, or delete this one"
            )


def write_output_file(path: Path, text: str, is_replaceable: ReplacementTest) -> None:
    """Atomically write `text` to `path`, under its lock, if `check_output_file` accepts it."""
    with lock_output_file(path), _explain_write_errors(path):
        check_output_file(path, is_replaceable)
        write_text_atomically(path.resolve(), text)


@contextmanager
def lock_output_file(path: Path) -> Iterator[FileIO]:
    """Yield `path`, locked and open for appending. A file that this call creates is removed if it stays empty."""
    with _explain_write_errors(path):
        _check_regular_file(path)
        is_new = not path.exists()
        path.parent.mkdir(parents=True, exist_ok=True)
        file = FileIO(path, "a")
    with file:
        acquire_lock(file.fileno(), path)
        if not path.exists() or not os.path.samestat(path.stat(), os.fstat(file.fileno())):
            raise UserError(f"another run has just replaced out={path}; run the command again")
        try:
            yield file
        finally:
            if is_new and path.exists() and not path.stat().st_size:
                path.unlink()


def append_line(file: FileIO, line: str) -> None:
    """Append `line` and a newline to `file`, from `lock_output_file`. A failed write leaves no partial line."""
    remaining = f"{line}\n".encode()
    original_size = os.fstat(file.fileno()).st_size
    with _explain_write_errors(Path(file.name)):
        try:
            while remaining:
                remaining = remaining[file.write(remaining) :]
        except OSError:
            file.truncate(original_size)
            raise


def acquire_lock(descriptor: int, path: Path) -> None:
    """Lock the open file `descriptor` exclusively, or raise a `UserError` naming `path` after `LOCK_TIMEOUT_S`."""
    deadline = time.monotonic() + LOCK_TIMEOUT_S
    while time.monotonic() < deadline:
        try:
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.05)
        except OSError:  # Network file systems without locks fail with many different error numbers.
            return logger.warning("the file system of %s has no locks; start one run at a time", path)
    raise UserError(f"another run is writing to out={path}; wait until it ends, or choose another `out`")


def _check_regular_file(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise UserError(f"out={path} cannot be written (it is not a regular file); choose another file with --out")


@contextmanager
def _explain_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in DISK_FULL_ERRNOS:
            raise UserError(
                f"the disk that holds {path} is full ({error.strerror}). What the file already held is kept: "
                "free some space, then run the command again"
            ) from None
        raise UserError(f"out={path} cannot be written ({error.strerror}); choose another file with --out") from None
