"""File operations that leave the sources unchanged, and that make an output directory appear only when complete."""

import fcntl
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from datagen.dataset.parsing import wrap_read_errors
from datagen.errors import UserError
from datagen.utils.files import flush_to_disk
from datagen.utils.locking import LOCK_FILE, create_temporary_directory, lock_directory


def check_output_directory(option: str, directory: Path, other_directories: Sequence[Path]) -> None:
    """Raise `UserError` unless `directory`, the value of `option`, is unused and outside `other_directories`."""
    for other in other_directories:
        if directory.is_relative_to(other) or other.is_relative_to(directory):
            raise UserError(f"{option} {directory} overlaps {other}; give a directory that is separate from it")
    if directory.is_file() or (directory.is_dir() and any(directory.iterdir())):
        raise UserError(f"{option} {directory} already exists, and nothing was changed; give a new directory")


@contextmanager
def stage_directory(directory: Path) -> Iterator[Path]:
    """Yield an empty temporary directory, and rename it to `directory` if the block succeeds.

    What a killed process leaves in `.<name>.partial`, beside `directory`, is deleted by the next call.
    """
    work_directory = directory.with_name(f".{directory.name}.partial")
    with lock_directory(work_directory):
        try:
            with create_temporary_directory(work_directory) as staging_directory:
                yield staging_directory
                flush_to_disk(staging_directory)
                try:
                    staging_directory.rename(directory)
                except OSError as error:
                    raise UserError(f"{directory} cannot be created ({error.strerror}); give a new directory") from None
        finally:
            shutil.rmtree(work_directory, ignore_errors=True)


@contextmanager
def lock_sources(roots: Sequence[Path]) -> Iterator[None]:
    """Hold a shared lock on each of `roots` that has a lock file, so that no command writes to it meanwhile."""
    with ExitStack() as stack:
        for root in roots:
            try:
                fcntl.flock(stack.enter_context((root / LOCK_FILE).open("rb")), fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UserError(f"another command is writing to {root}; wait until it ends") from None
            except OSError:  # There is no readable lock file, or the file system has no locks.
                continue
        yield


def link_file(source: Path, target: Path) -> None:
    """Create `target` as a hard link to `source`, or as a copy where the file system refuses the link."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source.resolve(), target)
    except OSError:
        with wrap_read_errors(source):
            source.open("rb").close()
        shutil.copyfile(source, target)
