"""The lock and the temporary directories of a dataset root.

Workers write under `.work/`, and finished output is moved by renaming, so nothing outside `.work/` is ever partly
written. Only the process that holds the lock changes anything else.
"""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from datagen.errors import UserError
from datagen.utils.files import wrap_disk_errors
from datagen.utils.output_files import acquire_lock

WORK_DIRECTORY = ".work"
LOCK_FILE = ".lock"
TEMPORARY_PREFIX = "scratch-"


@contextmanager
def lock_directory(root: Path) -> Iterator[None]:
    """Create and lock `root`, and delete the temporary directories of interrupted runs.

    The operating system releases the lock when the process exits, even if it is killed.
    """
    with wrap_disk_errors(root):
        try:
            root.mkdir(parents=True, exist_ok=True)
        except (FileNotFoundError, FileExistsError) as error:
            raise UserError(f"out={root} cannot be created ({error.strerror}); choose another directory") from None
        with (root / LOCK_FILE).open("a") as lock_file:
            acquire_lock(lock_file.fileno(), root)
            _delete_temporary_directories(root)
            try:
                yield
            finally:
                _delete_temporary_directories(root)


def _delete_temporary_directories(root: Path) -> None:
    for directory in list((root / WORK_DIRECTORY).glob(f"{TEMPORARY_PREFIX}*")):
        delete_directory(directory)
    with suppress(OSError):  # Not empty while it contains pending attempts.
        (root / WORK_DIRECTORY).rmdir()


def delete_directory(directory: Path) -> None:
    """Delete `directory`, under `.work/`. It is renamed first, so that a partial deletion is never read."""
    renamed_directory = directory.with_name(f"{TEMPORARY_PREFIX}{uuid.uuid4().hex}")
    try:
        directory.rename(renamed_directory)
    except OSError:  # It does not exist, or the disk is too full for a rename.
        renamed_directory = directory
    shutil.rmtree(renamed_directory, ignore_errors=True)


@contextmanager
def create_temporary_directory(root: Path) -> Iterator[Path]:
    """Yield an empty directory two levels below `root`, like `contexts/type2`, so that asset paths resolve."""
    directory = root / WORK_DIRECTORY / f"{TEMPORARY_PREFIX}{uuid.uuid4().hex}"
    with wrap_disk_errors(root):
        directory.mkdir(parents=True)
        try:
            yield directory
        finally:
            shutil.rmtree(directory, ignore_errors=True)
