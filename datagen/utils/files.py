"""Atomic file writes: a killed process or a full disk never leaves a partial file."""

import errno
import filecmp
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pydantic import BaseModel

from datagen.errors import UserError

DISK_FULL_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
NOT_WRITABLE_ERRNOS = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.ENAMETOOLONG)


@contextmanager
def open_atomic(path: Path) -> Iterator[BinaryIO]:
    """Yield a temporary file that replaces `path` on success. If the content is equal, `path` is not modified."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial_path = path.with_name(f".{path.name}.partial")
    try:
        with partial_path.open("wb") as file:
            yield file
        filecmp.clear_cache()
        if not (path.is_file() and filecmp.cmp(partial_path, path, shallow=False)):
            flush_to_disk(partial_path)
            partial_path.replace(path)
    finally:
        partial_path.unlink(missing_ok=True)


def write_text_atomically(path: Path, text: str) -> None:
    with open_atomic(path) as file:
        file.write(text.encode())


def write_model_json(path: Path, model: BaseModel) -> None:
    write_text_atomically(path, model.model_dump_json(indent=1) + "\n")


def flush_to_disk(path: Path) -> None:
    """Call `fsync` on the file `path`, or on all files under the directory `path`."""
    for file in (path, *path.rglob("*")):
        if file.is_file():
            with file.open("rb") as open_file:
                os.fsync(open_file.fileno())


@contextmanager
def wrap_disk_errors(root: Path) -> Iterator[None]:
    """Convert full-disk errors, and permission errors that concern `root`, into `UserError`."""
    try:
        yield
    except OSError as error:
        if error.errno in DISK_FULL_ERRNOS:
            raise UserError(
                f"the disk that holds {root} is full ({error.strerror}). All finished work is kept: "
                "free some space, then run the same command again"
            ) from None
        if error.errno in NOT_WRITABLE_ERRNOS and _is_ancestor_or_descendant(Path(error.filename or ""), root):
            raise UserError(f"out={root} cannot be written ({error.strerror}); choose another directory") from None
        raise


def _is_ancestor_or_descendant(path: Path, root: Path) -> bool:
    return path.is_relative_to(root) or root.is_relative_to(path)
