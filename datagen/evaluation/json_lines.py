"""Lenient parsing of the JSON values in a file of answers or in a model's reply."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import pyjson5
from pydantic_core import from_json

from datagen.dataset.parsing import wrap_read_errors
from datagen.errors import UserError

MAX_FILE_BYTES = 500_000_000  # over a million answers
_CODE_FENCE = re.compile(r"^[ \t\ufeff]*```.*$", re.MULTILINE)
_TABLE_HEADER = re.compile(r'(?:^|[,;\t]) *"?(?:query[ _]?)?id"? *[,;\t]|[,;\t] *"?query[ _]?id"? *$', re.I | re.M)


class InvalidJson(NamedTuple):
    """Text that could not be parsed, with the parser's error message."""

    text: str
    error: str


def parse_lenient_json(text: str) -> object:
    """Return the value of `text`, or an `InvalidJson`.

    JSON5 accepts the trailing commas, comments and single quotes that models write. It never completes truncated text.
    """
    try:
        return from_json(text)
    except ValueError as error:
        try:
            return pyjson5.decode(text)
        except pyjson5.Json5Exception:
            return InvalidJson(text, str(error).replace("line 1 ", ""))


def strip_code_fences(text: str) -> str:
    return _CODE_FENCE.sub("", text)


def read_json_values(path: Path) -> list[tuple[int, object]]:
    """Return (line number, value) pairs from `path`: JSON lines, indented objects, or a single JSON document."""
    text = strip_code_fences(_read_text(path))
    document = parse_lenient_json(text)
    if isinstance(document, list | dict):
        return list(enumerate(document if isinstance(document, list) else [document], 1))
    values = []
    for line_number, record in _split_records(text):
        values += [(line_number, value) for value in _flatten_object_list(parse_lenient_json(record))]
    if not any(isinstance(value, Mapping) for _, value in values) and _TABLE_HEADER.search(text[:2000]):
        raise UserError(
            f"{path} is a table (CSV or TSV), which cannot hold a row's list of answers; write one JSON object on "
            "each line, as `datagen grade --help` shows"
        )
    return values


def _read_text(path: Path) -> str:
    with wrap_read_errors(path), path.open(encoding="utf-8-sig") as file:
        try:
            text = file.read(MAX_FILE_BYTES + 1) if path.stat().st_size <= MAX_FILE_BYTES else None
        except UnicodeDecodeError as error:
            raise UserError(f"{path} is not UTF-8 text ({error.reason}); save it as UTF-8") from None
    if text is None or len(text) > MAX_FILE_BYTES:
        raise UserError(
            f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB; keep only the ids and answers in it"
        )
    if "\0" in text:
        raise UserError(f"{path} is not UTF-8 text (it holds NUL bytes, as UTF-16 does); save it as UTF-8")
    return text


def _split_records(text: str) -> Iterator[tuple[int, str]]:
    """Yield (line number, record) pairs from `text`, without blank lines, comments and the brackets of an array.

    A record is one line or, if that line is a lone `{`, also the lines indented under it and the closing line.
    """
    lines = [line.removeprefix("\ufeff").rstrip() for line in text.split("\n")]
    end = 0
    while end < len(lines):
        start = end
        end += 1
        indent, brace, rest = lines[start].partition("{")
        if brace and not rest and not indent.strip():
            while end < len(lines) and lines[end].startswith((f"{indent} ", f"{indent}\t")):
                end += 1
            if end < len(lines) and lines[end].startswith(f"{indent}}}"):
                end += 1
        record = "\n".join(lines[start:end]).strip().removesuffix(",")
        if record not in ("", "[", "]") and not record.startswith(("#", "//")):
            yield start + 1, record


def _flatten_object_list(value: object) -> list[object]:
    """Return `value` if it is a list of objects, and otherwise a list that holds only `value`."""
    return value if isinstance(value, list) and value and isinstance(value[0], Mapping) else [value]
