"""Streams the house records of one file without loading the whole file into memory."""

import codecs
import gzip
import io
import json
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

from datagen.errors import UserError
from datagen.world.sources.procthor.schema import InvalidHouseError

HOUSE_FILE_SUFFIXES = (".json", ".jsonl", ".json.gz", ".jsonl.gz")
MAX_FILE_GB = 20  # After decompression.
MAX_HOUSE_MB = 20
_MAX_HOUSE_BYTES = MAX_HOUSE_MB * 10**6
_READ_AHEAD_BYTES = 1 << 18


class RawHouseRecord(NamedTuple):
    record_index: int  # Zero-based line of a .jsonl file, or index in a JSON list.
    location: str  # File and position, for error messages.
    data: bytes
    read_error: str = ""  # If set, the reason that the file is unreadable from this record on.


class HouseFile:
    def __init__(self, path: Path, label: str) -> None:
        """`label` identifies the file at `path` in error messages."""
        self.path = path
        self.label = label

    def iter_records(self) -> Iterator[RawHouseRecord]:
        """Yield the non-blank records: the lines of a .jsonl file, the items of a JSON list, or the whole file.

        If reading fails, the last record has a `read_error` and no data.
        """
        name = self.path.name.lower()
        record_index = 0
        total_bytes = 0
        location_format = ""
        try:
            with gzip.open(self.path) if name.endswith(".gz") else self.path.open("rb") as stream:
                if stream.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
                    stream.seek(0)
                # Latin-1 preserves the bytes, so that each house is decoded separately.
                text = io.TextIOWrapper(stream, "latin-1")
                location_format, record_texts = _split_records(text, name.removesuffix(".gz").endswith(".jsonl"))
                for data in (record_text.encode("latin-1") for record_text in record_texts):
                    if len(data) > _MAX_HOUSE_BYTES:
                        raise InvalidHouseError(f"it is over {MAX_HOUSE_MB} MB, which is the limit for one house")
                    total_bytes += len(data)
                    if total_bytes > MAX_FILE_GB * 10**9:
                        raise UserError(f"{self.label} unpacks to over {MAX_FILE_GB} GB, which is the limit; split it")
                    if data.strip():
                        yield RawHouseRecord(record_index, self.label + location_format.format(record_index + 1), data)
                    record_index += 1
            return
        except gzip.BadGzipFile, zlib.error, EOFError:
            fault = "is cut short or damaged from here on" if location_format else "is not gzip data, or is cut short"
            read_error = f"the file {fault}; download or pack it again"
        except OSError as error:
            read_error = f"cannot be read: {error.strerror}"
        except InvalidHouseError as error:
            read_error = str(error)
        yield RawHouseRecord(record_index, self.label + location_format.format(record_index + 1), b"", read_error)


class FileCursor:
    """Reads records by index.

    Seeking in gzip data is slow and generation requests houses in order, so the cursor keeps its position between
    calls.
    """

    def __init__(self) -> None:
        # (process id, file): a forked process must not share its parent's file handle.
        self._open_key: tuple[int, HouseFile] | None = None
        self._records: Iterator[RawHouseRecord] = iter(())
        self._last_record = RawHouseRecord(-1, "", b"")

    def read_record(self, file: HouseFile, record_index: int) -> RawHouseRecord:
        if self._open_key != (os.getpid(), file) or record_index < self._last_record.record_index:
            self._open_key = (os.getpid(), file)
            self._records = file.iter_records()
            self._last_record = RawHouseRecord(-1, "", b"")
        while self._last_record.record_index < record_index:
            self._last_record = next(
                self._records, RawHouseRecord(record_index, file.label, b"", "the file is empty, or its list is")
            )
        return self._last_record


def _split_records(text: TextIO, by_line: bool) -> tuple[str, Iterator[str]]:
    """Return a format string for a record's location, and an iterator over the record texts of `text`."""
    if by_line:
        return ", line {}", iter(lambda: text.readline(_MAX_HOUSE_BYTES + 1), "")
    head = text.read(_READ_AHEAD_BYTES).lstrip()
    if head.startswith("["):
        return ", item {}", _iter_list_items(head[1:], text)
    return "", iter([head + text.read(_MAX_HOUSE_BYTES)])


def _iter_list_items(buffer: str, text: TextIO) -> Iterator[str]:
    """Yield the text of each item of a JSON list. `buffer` holds the text after `[`, and `text` the unread rest."""
    while not (buffer := buffer.lstrip(", \t\n")).startswith("]"):
        try:
            _, end = json.JSONDecoder().raw_decode(buffer)
        except (ValueError, RecursionError) as error:
            chunk = "" if len(buffer) > _MAX_HOUSE_BYTES else text.read(max(_READ_AHEAD_BYTES, len(buffer)))
            if not chunk:
                cause = getattr(error, "msg", error)
                raise InvalidHouseError(f"it is not valid JSON of at most {MAX_HOUSE_MB} MB ({cause})") from None
            buffer += chunk
        else:
            yield buffer[:end]
            buffer = buffer[end:] + (text.read(_READ_AHEAD_BYTES) if len(buffer) < _READ_AHEAD_BYTES else "")
