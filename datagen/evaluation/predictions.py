"""Reads a solver's answers or rollouts, and records an issue for every invalid line."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import Literal, NamedTuple

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from datagen import registry
from datagen.core.scoring import ResponseModel, TrackName, normalize_keys
from datagen.dataset.schema import Row
from datagen.errors import UserError
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.json_lines import InvalidJson, read_json_values
from datagen.utils.paths import expand_user_path

PredictionStatus = Literal["answered", "abstained", "missing", "unreadable"]
PredictionSource = Path | str | Iterable[Mapping[str, object]]
NOTES_KEY = "notes"  # in a rollout's line: sentences on how it was run
GROUND_TRUTH_NOTE = (
    "Counts and places came from the answers alone. Which rooms were unvisited, where an object to be put back was, "
    "and which object or receptacle of several alike was meant, came from the truth."
)  # the note on rollouts that execute answers
VERDICT_KEY = "verdict"  # in a rollout's line, beside `stop`
_ID_IN_TEXT = re.compile(r"""\b(?:query_)?id["']?\s*:\s*["']([^"']+)["']""", re.IGNORECASE)


class ParseIssue(BaseModel, frozen=True):
    line: int  # from 1; in a JSON array or a Python list, the item's number
    kind: Literal["unreadable", "duplicate_id", "unknown_id", "other_dataset"]
    id: str | None
    detail: str


class Prediction(NamedTuple):
    row: Row
    line_number: int
    status: PredictionStatus
    response: BaseModel | None = None
    fields: Mapping[str, object] = MappingProxyType({})  # the whole line, with normalized keys

    @property
    def reasoning(self) -> str | None:
        reasoning = self.fields.get("reasoning")
        return reasoning if reasoning is None or isinstance(reasoning, str) else str(reasoning)


class _RowReference(ResponseModel, frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True):
    query_id: str = Field(validation_alias=AliasChoices("query_id", "id"))
    dataset_id: str | None = None


class Abstention(ResponseModel, frozen=True):
    abstain: bool | None


@dataclass
class Predictions:
    """One solver's answers, by `query_id`."""

    name: str
    track: TrackName = "reading"
    by_query_id: dict[str, Prediction] = field(default_factory=dict)
    issues: list[ParseIssue] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def create_rollout_notes(navigation: str, budget: float, performer: object = None) -> tuple[str, ...]:
    """Return a note for each of `navigation`, `budget` and `performer` that differs from its default."""
    notes = []
    if navigation == "teleport":
        notes.append("The base was teleported, and charged the steps that driving would take.")
    if budget != 1:
        notes.append(f"Each row had {budget:g} times its budget.")
    if performer is not None:
        notes.append("A policy did the picking and placing.")
    return tuple(notes)


def read_predictions(index: DatasetIndex, source: PredictionSource, name: str) -> Predictions:
    """Parse `source` (a path, or dicts) as the predictions of solver `name`. Its content determines the track."""
    if isinstance(source, Mapping):
        raise UserError("the answers are one dict; give a list of them, each with its query_id, or the path of a file")
    values = (
        read_json_values(expand_user_path(source)) if isinstance(source, Path | str) else list(enumerate(source, 1))
    )
    has_verdicts = any(isinstance(value, Mapping) and value.keys() >= {VERDICT_KEY, "stop"} for _, value in values)
    predictions = Predictions(name, "execution" if has_verdicts else "reading")
    if has_verdicts:
        predictions.notes = _collect_notes(value for _, value in values)
    for line_number, value in values:
        if prediction := _parse_prediction(index, predictions, line_number, value):
            if isinstance(value, Mapping):
                prediction = prediction._replace(fields=normalize_keys(value))
            _add_prediction(predictions, prediction)
    return predictions


def _collect_notes(values: Iterable[object]) -> list[str]:
    """Return the distinct notes of the rollout lines in `values`, in order of first occurrence."""
    all_notes: list[str] = []
    for value in values:
        notes = value.get(NOTES_KEY) if isinstance(value, Mapping) else None
        if isinstance(notes, list | tuple):
            all_notes.extend(map(str, notes))
    return list(dict.fromkeys(all_notes))


def _parse_prediction(
    index: DatasetIndex, predictions: Predictions, line_number: int, value: object
) -> Prediction | None:
    """Return the prediction in `value`, or None if it belongs to no row. Issues are added to `predictions`."""

    def report_unreadable(row_id: str | None, row: Row | None, detail: str) -> Prediction | None:
        predictions.issues.append(ParseIssue(line=line_number, kind="unreadable", id=row_id, detail=detail))
        return Prediction(row, line_number, "unreadable") if row else None

    if isinstance(value, InvalidJson):
        id_match = _ID_IN_TEXT.search(value.text)
        row_id = id_match[1] if id_match else None
        return report_unreadable(
            row_id, index.find_row(row_id or ""), f"not JSON ({value.error}); write one JSON object on each line"
        )
    if not isinstance(value, Mapping):
        return report_unreadable(None, None, f"{value!r:.40} is not an object with a query_id")
    try:
        reference = _RowReference.model_validate(value)
    except ValidationError as error:
        return report_unreadable(None, None, _format_first_error(error))
    if (row := _resolve_row(index, predictions, line_number, reference)) is None:
        return None
    try:
        if Abstention.model_validate({"abstain": None, **value}).abstain:
            return Prediction(row, line_number, "abstained")
        body = value if predictions.track == "reading" else normalize_keys(value).get(VERDICT_KEY)
        response_model = registry.get_family(row.family).get_scorer(predictions.track).model
        return Prediction(row, line_number, "answered", response_model.model_validate(body))
    except ValidationError as error:
        is_answer_among_rollouts = predictions.track == "execution" and VERDICT_KEY not in value
        detail = (
            "the file holds rollouts; keep answers in another"
            if is_answer_among_rollouts
            else _format_first_error(error)
        )
        return report_unreadable(reference.query_id, row, detail)


def _resolve_row(
    index: DatasetIndex, predictions: Predictions, line_number: int, reference: _RowReference
) -> Row | None:
    """Return the row that `reference` names, or add an issue to `predictions` and return None."""
    row_id = reference.query_id
    claimed_dataset_id = (reference.dataset_id or "").lower()
    row = index.find_row(row_id)
    valid_dataset_ids = [row.dataset_id] if row else sorted({run.dataset_id for run in index.dataset.manifest.runs})
    if claimed_dataset_id and claimed_dataset_id not in valid_dataset_ids:
        detail = f"it answers dataset_id {claimed_dataset_id}, and this is {' and '.join(valid_dataset_ids)}"
        predictions.issues.append(ParseIssue(line=line_number, kind="other_dataset", id=row_id, detail=detail))
        return None
    if row is None:
        predictions.issues.append(
            ParseIssue(line=line_number, kind="unknown_id", id=row_id, detail="no row of this dataset has it")
        )
    return row


def _add_prediction(predictions: Predictions, prediction: Prediction) -> None:
    """Add `prediction` to `predictions`. A row with two different predictions counts as unreadable."""
    query_id = prediction.row.query_id
    previous = predictions.by_query_id.setdefault(query_id, prediction)
    if previous is prediction:
        return
    is_identical = (previous.status, previous.response) == (prediction.status, prediction.response)
    comparison = "in the same way" if is_identical else "differently: it counts as wrong"
    detail = f"line {previous.line_number} answers it too, {comparison}"
    predictions.issues.append(ParseIssue(line=prediction.line_number, kind="duplicate_id", id=query_id, detail=detail))
    if not is_identical:
        predictions.by_query_id[query_id] = Prediction(prediction.row, previous.line_number, "unreadable")


def _format_first_error(error: ValidationError) -> str:
    first_error = error.errors()[0]
    return f"{'.'.join(map(str, first_error['loc']))}: {first_error['msg'].removeprefix('Value error, ')}"
