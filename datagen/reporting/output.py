"""Writes a report's files without replacing any file that `datagen report` did not write."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

from datagen.errors import UserError
from datagen.utils.files import wrap_disk_errors, write_text_atomically
from datagen.utils.output_files import append_line, check_output_file, lock_output_file

REPORT_SUFFIXES = (".md", ".csv", ".tex", ".html")
CHECKSUM_FILE = ".report.sha256"  # An append-only list of the digests of all report files written to a directory.

# Version 0.2.0 recorded no digests, so its files are recognized by their layout. Most edits break the match.
_UNRECORDED_NOTES = (
    r"Intervals are 95\\?%, from resampling whole episodes; differences are taken row by row\.\s(?:% )?"
    r"Chance is the best guess without memory\.\s(?:% )?Coverage is .*"
)
_UNRECORDED_LAYOUTS = {
    "report.md": rf"(?:## .*\n\n(?:.*:\n\n(?:\|.*\n)+\n)+)+{_UNRECORDED_NOTES}\n",
    "report.csv": r"table,family,strategy,model,metric,chance,coverage,unreadable,abstained,unmatched,score,.*\n"
    r"(?:(?!spending,).*\n)++(?:spending,.*\n)++",
    "report.tex": rf"% {_UNRECORDED_NOTES}\n(?:% .*\n)*"
    r"(?:\\begin\{table\}\n(?:(?!\\end\{table)(?:\\|\{\}).*\n)++\\end\{table\}\n\n?)+",
    "report.html": r"<!doctype html>\n(?s:.*?)<h1>Memory strategies by model</h1>\n"
    rf"<p>{_UNRECORDED_NOTES}</p>(?s:.*)</html>",
}


def check_output_directory(output_directory: Path) -> None:
    """Raise a `UserError` if `output_directory` is a file, or is named like a report file."""
    if output_directory.is_dir():
        return
    if output_directory.exists() or output_directory.suffix.lower() in REPORT_SUFFIXES:
        raise UserError(
            f"--out {output_directory} names a file; give the directory for report.md, .csv, .tex and .html, "
            f"such as --out {output_directory.parent}"
        )


def write_report_files(output_directory: Path, texts_by_name: Mapping[str, str]) -> None:
    """Write a file in `output_directory` for every item of `texts_by_name`.

    If one of these files exists with content that this function did not write, such as an edited report, raise a
    `UserError` before any is replaced.
    """
    texts_by_path = {output_directory / name: text for name, text in texts_by_name.items()}
    new_digests = {_compute_digest(text.encode()) for text in texts_by_name.values()}
    checksum_path = output_directory / CHECKSUM_FILE
    with lock_output_file(checksum_path) as checksum_file, wrap_disk_errors(output_directory):
        recorded_digests = set(checksum_path.read_text(encoding="ascii", errors="replace").split())
        replaceable_digests = recorded_digests | new_digests

        def is_replaceable(path: Path) -> bool:
            return _compute_digest(path.read_bytes()) in replaceable_digests or _has_unrecorded_layout(path)

        for path in texts_by_path:
            check_output_file(path, is_replaceable)
        # Record the digests first, so that the files of an interrupted call are recognized by the next one.
        for digest in sorted(new_digests - recorded_digests):
            append_line(checksum_file, digest)
        for path, text in texts_by_path.items():
            write_text_atomically(path, text)


def _has_unrecorded_layout(path: Path) -> bool:
    layout = _UNRECORDED_LAYOUTS.get(path.name)
    return layout is not None and bool(re.fullmatch(layout, path.read_text(encoding="utf-8", errors="replace")))


def _compute_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
