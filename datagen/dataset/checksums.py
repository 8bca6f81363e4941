"""Writes and verifies `SHA256SUMS`, in the format of `sha256sum`."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath

from datagen.dataset import layout
from datagen.dataset.parsing import CorruptFileError, wrap_read_errors
from datagen.errors import UserError
from datagen.utils.files import write_text_atomically
from datagen.utils.runtime import count_usable_cores

_CHECKSUM_LINE = re.compile(r"(?P<digest>[0-9a-f]{64}) [ *](?P<path>[^\0]+)")
_MAX_PENDING_FILES = 256


def list_files(directory: Path) -> list[str]:
    """Return the sorted relative paths of the files under `directory`, except hidden ones, such as `.lock`."""
    paths = []
    for parent, subdirectories, names in directory.walk(follow_symlinks=True):
        subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
        relative_parent = parent.relative_to(directory)
        paths += [(relative_parent / name).as_posix() for name in names if not name.startswith(".")]
    return sorted(paths)


def compute_file_digest(path: Path) -> str:
    with wrap_read_errors(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_checksums(root: Path) -> None:
    """Write the digest of every file under `root` to its `SHA256SUMS`."""
    paths = [path for path in list_files(root) if path != layout.CHECKSUMS_FILE]
    if unsupported := [path for path in paths if "\n" in path or "\r" in path]:
        raise UserError(f"the file name {unsupported[0]!r} contains a line break; rename the file")
    with ThreadPoolExecutor(count_usable_cores()) as executor:
        digests = executor.map(compute_file_digest, (root / path for path in paths), buffersize=_MAX_PENDING_FILES)
        text = "".join(f"{digest}  {path}\n" for digest, path in zip(digests, paths, strict=True))
    write_text_atomically(root / layout.CHECKSUMS_FILE, text)


def read_checksums(root: Path) -> dict[str, str]:
    """Return the digests in the `SHA256SUMS` of `root`, by relative path. Raises `CorruptFileError`."""
    with wrap_read_errors(root / layout.CHECKSUMS_FILE) as path:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    digests = {}
    for line_number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        match = _CHECKSUM_LINE.fullmatch(line)
        if not match or match["path"].startswith("/") or ".." in PurePosixPath(match["path"]).parts:
            raise CorruptFileError(path, f"line {line_number} is not a SHA-256 digest and a path inside the release")
        digests[match["path"]] = match["digest"]
    if layout.RELEASE_FILE not in digests:
        raise CorruptFileError(path, f"it is truncated: it does not list {layout.RELEASE_FILE}")
    return digests


def iter_checksum_errors(root: Path, digests: Mapping[str, str]) -> Iterator[CorruptFileError]:
    """Yield an error for every path in `digests` whose file under `root` is unreadable or has another digest."""

    def check_file(path: str) -> CorruptFileError | None:
        try:
            is_intact = compute_file_digest(root / path) == digests[path]
        except CorruptFileError as error:
            return error
        return None if is_intact else CorruptFileError(root / path, f"it does not match {layout.CHECKSUMS_FILE}")

    with ThreadPoolExecutor(count_usable_cores()) as executor:
        yield from filter(None, executor.map(check_file, digests, buffersize=_MAX_PENDING_FILES))
