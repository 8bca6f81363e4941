"""Writes the file of `datagen grade --per-row`."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path

from datagen import registry
from datagen.errors import UserError
from datagen.evaluation.row_filter import format_axis_labels
from datagen.evaluation.row_reports import RowReport
from datagen.evaluation.tables import format_csv_records
from datagen.utils.output_files import check_output_file, write_output_file
from datagen.utils.paths import expand_user_path

_NESTED_FIELDS = ("axes", "scores", "chance")
_FLAT_FIELDS = [name for name in RowReport.model_fields if name not in _NESTED_FIELDS]


def check_row_file(path: Path, root: Path, answer_paths: Sequence[Path]) -> None:
    """Raise a `UserError` if `path` is one of `answer_paths`, a file of the dataset at `root`, or any other file."""
    if path.resolve() in (expand_user_path(answer_path).resolve() for answer_path in answer_paths):
        raise UserError(f"--per-row {path} is one of the answer files; give another file")
    registry.open_dataset(expand_user_path(root)).check_output_path(path)
    try:
        check_output_file(path, _is_row_file)
    except UserError as error:
        raise UserError(str(error).replace("with --out", "with --per-row")) from None


def write_row_file(path: Path, reports: Sequence[RowReport]) -> None:
    """Write `reports` to `path`: as CSV if its suffix is `.csv`, and otherwise as JSON lines."""
    if path.suffix.lower() == ".csv":
        text = format_csv_records([_flatten_report(report) for report in reports])
    else:
        text = "".join(f"{json.dumps(report.model_dump())}\n" for report in reports)
    write_output_file(path, text, _is_row_file)


def _flatten_report(report: RowReport) -> dict[str, object]:
    """Return `report` with a column such as `axes.kind` for each axis, score and chance level."""
    fields = report.model_dump()
    record = {name: fields[name] for name in _FLAT_FIELDS}
    record |= {name: json.dumps(value) for name, value in record.items() if isinstance(value, dict | list | tuple)}
    record |= {f"axes.{axis}": "+".join(format_axis_labels(value)) for axis, value in report.axes.items()}
    for name in ("scores", "chance"):
        record |= {f"{name}.{metric}": value for metric, value in fields[name].items()}
    return record


def _is_row_file(path: Path) -> bool:
    """Return whether `path` has the fields that `write_row_file` writes, and none that a user added."""
    text = path.read_text(encoding="utf-8", errors="replace")
    try:
        if text.startswith("{"):
            return all(list(json.loads(line)) == list(RowReport.model_fields) for line in io.StringIO(text))
        header = next(csv.reader(io.StringIO(text)))
    except ValueError, TypeError, csv.Error:
        return False
    return [name for name in header if name.partition(".")[0] not in _NESTED_FIELDS] == _FLAT_FIELDS
