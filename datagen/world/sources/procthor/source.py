"""The houses of a ProcTHOR file or directory, in file order. Files are scanned lazily."""

import hashlib
import itertools
import os
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from datagen.errors import RejectionError, UserError
from datagen.utils.paths import expand_user_path
from datagen.world.house import House
from datagen.world.sources.procthor.convert import convert_house
from datagen.world.sources.procthor.house_file import HOUSE_FILE_SUFFIXES, FileCursor, HouseFile, RawHouseRecord
from datagen.world.sources.procthor.rooms import parse_room_corners
from datagen.world.sources.procthor.schema import InvalidHouseError, parse_house
from datagen.world.sources.splits import Split, assign_split

MAX_HOUSES = 500_000
_MAX_LEADING_INVALID_HOUSES = 200  # Abort if this many entries precede the first valid house.
_MAX_NAME_BYTES = 120
_DATASET_ENTRY_NAMES = {"manifest.json", "assets", "contexts", "eval", "runs"}
_SUPPORTED_FORMATS = "a .json or .jsonl file, gzipped or not"


class HouseEntry(NamedTuple):
    name: str
    file: HouseFile
    record_index: int  # See `RawHouseRecord`.
    checksum: int  # CRC-32 of the record without whitespace.
    split: Split | None  # None unless a split was requested.


class ProcthorSource:
    """A `HouseSource` over the file or directory `path`, optionally restricted to `ids` and to `split`."""

    def __init__(self, path: str, ids: Sequence[str] | None = None, split: Split | None = None) -> None:
        root = expand_user_path(path)
        self._arguments = path, ids, split
        self._entries: list[HouseEntry] = []
        self._cursor = FileCursor()
        self._unscanned_entries = _scan_entries(_list_house_files(root), with_splits=split is not None)
        if ids is not None:
            self._unscanned_entries = iter(
                list(_select_entries(self._unscanned_entries, ids, allow_indices=root.is_file(), path=path))
            )
        self._unscanned_entries = (entry for entry in self._unscanned_entries if entry.split == split)
        self._require_valid_house(path, split)

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle only the constructor arguments, so that a spawned process scans the files again."""
        return ProcthorSource, self._arguments

    @cached_property
    def house_count(self) -> int:
        self._entries += self._unscanned_entries
        return len(self._entries)

    @cached_property
    def fingerprint(self) -> str:
        listing = "".join(f"{entry.name} {entry.checksum}\n" for entry in self._entries[: self.house_count])
        return hashlib.sha256(listing.encode()).hexdigest()[:16]

    def load_house(self, seed: int, attempt: int) -> House:
        self._entries += itertools.islice(self._unscanned_entries, max(0, attempt + 1 - len(self._entries)))
        entry = self._entries[attempt]
        record = self._cursor.read_record(entry.file, entry.record_index)
        try:
            if record.read_error:
                raise InvalidHouseError(record.read_error)
            return convert_house(entry.name, parse_house(record.data))
        except InvalidHouseError as error:
            raise RejectionError("broken_house", f"{record.location}: {error}") from None

    def _require_valid_house(self, path: str, split: Split | None) -> None:
        """Raise `UserError` unless one of the first `_MAX_LEADING_INVALID_HOUSES` entries is a valid house."""
        causes: list[str] = []
        for entry in itertools.islice(self._unscanned_entries, _MAX_LEADING_INVALID_HOUSES):
            self._entries.append(entry)
            try:
                self.load_house(0, len(causes))
            except RejectionError as error:
                causes.append(error.detail)
            else:
                return
        if not causes:
            raise UserError(f"no house of {path} falls into split={split}; give more houses, or leave `split` out")
        scope = (
            f" among its first {_MAX_LEADING_INVALID_HOUSES} entries"
            if len(causes) == _MAX_LEADING_INVALID_HOUSES
            else ""
        )
        raise UserError(f"{path} holds no usable ProcTHOR house{scope}. {causes[0]}")


def _list_house_files(root: Path) -> list[HouseFile]:
    try:
        if root.is_dir():
            labels = sorted(
                (path.relative_to(root).as_posix() for path in _iter_house_paths(root)), key=_make_natural_sort_key
            )
            if not labels:
                raise UserError(f"the directory {root} holds no house files; each must be {_SUPPORTED_FORMATS}")
            return [HouseFile(root / label, label) for label in labels]
        if not root.exists():
            raise UserError(f"{root} does not exist; give {_SUPPORTED_FORMATS}, or a directory of them")
    except OSError as error:
        raise UserError(f"{root} cannot be read: {error.strerror}") from None
    if not (_get_house_suffix(root.name) and root.is_file()):
        raise UserError(
            f"{root} is not {_SUPPORTED_FORMATS}; its name must end in one of {', '.join(HOUSE_FILE_SUFFIXES)}"
        )
    return [HouseFile(root, root.name)]


def _iter_house_paths(root: Path) -> Iterator[Path]:
    """Yield the house files under `root`, skipping hidden files and datasets, such as this run's output."""
    for directory, subdirectories, file_names in os.walk(root):
        is_dataset = ".lock" in file_names or (
            "manifest.json" in file_names and not _DATASET_ENTRY_NAMES.isdisjoint(subdirectories)
        )
        skipped = {
            name
            for name in (*subdirectories, *file_names)
            if name[0] == "." or (is_dataset and name in _DATASET_ENTRY_NAMES)
        }
        subdirectories[:] = set(subdirectories) - skipped
        paths = (Path(directory, name) for name in file_names if _get_house_suffix(name) and name not in skipped)
        yield from filter(Path.is_file, paths)


def _scan_entries(files: Sequence[HouseFile], with_splits: bool) -> Iterator[HouseEntry]:
    """Yield a uniquely named entry for each record of `files`. With `with_splits`, also compute its split."""
    stem_counts = Counter(_sanitize_stem(file.path.name).lower() for file in files)
    files_by_name: dict[str, HouseFile] = {}
    for file in files:
        is_stem_unique = stem_counts[_sanitize_stem(file.path.name).lower()] == 1
        stem = _sanitize_stem(file.path.name if is_stem_unique else file.label)
        records = file.iter_records()
        first_records = list(itertools.islice(records, 2)) or [RawHouseRecord(0, file.label, b"")]
        for record in itertools.chain(first_records, records):
            name = stem if len(first_records) == 1 else f"{stem}_{record.record_index}"
            owner = files_by_name.setdefault(name.lower(), file)
            if owner is not file:
                raise UserError(f"{owner.label} and {file.label} both give a house the name {name}; rename or move one")
            if len(files_by_name) > MAX_HOUSES:
                raise UserError(f"there are over {MAX_HOUSES:,} houses, which is the limit; give fewer at a time")
            checksum = zlib.crc32(record.data.translate(None, b" \t\r\n"))
            split = assign_split(parse_room_corners(record.data)) if with_splits else None
            yield HouseEntry(name, file, record.record_index, checksum, split)


def _select_entries(
    entries: Iterator[HouseEntry], ids: Sequence[str], allow_indices: bool, path: str
) -> Iterator[HouseEntry]:
    """Yield the `entries` that `ids` selects by name or, with `allow_indices`, by record index.

    Raise `UserError`, naming `path`, if an id matches no entry.
    """
    remaining_ids = {house_id for text in ids for house_id in _expand_id_range(text)}
    example_name = ""
    for entry in entries:
        example_name = example_name or entry.name
        entry_ids = {entry.name, str(entry.record_index)} if allow_indices else {entry.name}
        if remaining_ids & entry_ids:
            remaining_ids -= entry_ids
            yield entry
        if not remaining_ids:
            return
    missing = sorted(remaining_ids, key=_make_natural_sort_key)
    missing_text = ", ".join(missing[:5]) + (f" and {len(missing) - 5:,} more" if len(missing) > 5 else "")
    index_hint = ", or zero-based lines" if allow_indices else ""
    raise UserError(f"ids: {path} has no house {missing_text}; give names such as {example_name}{index_hint}")


def _expand_id_range(text: str) -> list[str]:
    """Return the ids in the inclusive range `text`, such as `100..199`, or `[text]` if it is not a range."""
    if not (match := re.fullmatch(r"([0-9]{1,18})\.\.([0-9]{1,18})", text)):
        return [text]
    numbers = range(int(match[1]), int(match[2]) + 1)
    if not 0 < len(numbers) <= MAX_HOUSES:
        raise UserError(f"ids: {text} must run from low to high, over at most {MAX_HOUSES:,} houses")
    return [str(number) for number in numbers]


def _get_house_suffix(name: str) -> str:
    return next((suffix for suffix in HOUSE_FILE_SUFFIXES if name.lower().endswith(suffix)), "")


def _sanitize_stem(label: str) -> str:
    """Return `label` without its suffix, in a form that is valid in a directory name and a query id."""
    stem = unicodedata.normalize("NFC", label[: -len(_get_house_suffix(label))])
    stem = re.sub(r"[^\w.-]+", "_", stem).lstrip(".")
    return stem.encode()[-_MAX_NAME_BYTES:].decode(errors="ignore") or "house"


def _make_natural_sort_key(text: str) -> tuple[str, str]:
    """Return a key for `text` that sorts house_2 before house_10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), text), text
