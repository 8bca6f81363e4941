"""Writes an export's output directory atomically, and never overwrites existing files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from datagen.errors import UserError
from datagen.utils.files import DISK_FULL_ERRNOS, flush_to_disk, wrap_disk_errors
from datagen.utils.locking import LOCK_FILE, WORK_DIRECTORY, create_temporary_directory, lock_directory


@contextmanager
def write_directory_atomically(output_directory: Path, last_entry: str) -> Iterator[Path]:
    """Yield a hidden staging directory, and move its entries into `output_directory` on success.

    Readers open `last_entry` first, so it is moved last. `output_directory` itself is never renamed, so it may be a
    mount point or the working directory.
    """
    _require_empty_directory(output_directory)
    with lock_directory(output_directory), create_temporary_directory(output_directory) as staging_directory:
        _require_empty_directory(output_directory)  # Another export may have finished before we took the lock.
        with wrap_disk_full_error(output_directory):
            yield staging_directory
            flush_to_disk(staging_directory)
        for entry in staging_directory.iterdir():
            if os.path.lexists(output_directory / entry.name):
                raise UserError(
                    f"{output_directory / entry.name} appeared during the export, which replaces nothing; move it away"
                )
        for entry in sorted(staging_directory.iterdir(), key=lambda entry: entry.name == last_entry):
            entry.rename(output_directory / entry.name)
        (output_directory / LOCK_FILE).unlink()


@contextmanager
def wrap_disk_full_error(output_directory: Path) -> Iterator[None]:
    """Convert a disk-full `OSError` into a `UserError` that names `output_directory`."""
    try:
        yield
    except OSError as error:
        if error.errno not in DISK_FULL_ERRNOS:
            raise
        raise UserError(
            f"the disk that holds {output_directory} is full; free some space, or use --size, --link or --no-video"
        ) from None


def _is_export_leftover(entry: Path) -> bool:
    """Return whether an interrupted export can have left `entry`. Its lock file is always empty."""
    return entry.name == WORK_DIRECTORY or (entry.name == LOCK_FILE and not entry.lstat().st_size)


def _require_empty_directory(output_directory: Path) -> None:
    with wrap_disk_errors(output_directory):
        if output_directory.is_file() or (
            output_directory.is_dir() and not all(map(_is_export_leftover, output_directory.iterdir()))
        ):
            raise UserError(
                f"{output_directory} is not an empty directory, and an export replaces nothing; "
                "delete it, or name another"
            )
