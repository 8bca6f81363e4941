"""The result of one row, as `datagen grade --per-row`, `Result.row_scores` and stored runs give it."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel

from datagen import registry
from datagen.evaluation.predictions import PredictionStatus
from datagen.evaluation.row_filter import format_axis_labels
from datagen.evaluation.scoring import ScoredRow


class PartReport(BaseModel, frozen=True):
    """The result of one slot or object of a row."""

    axes: dict[str, Any]
    scores: dict[str, float]
    chance: dict[str, float]


class RowReport(BaseModel, frozen=True):
    """One solver's result on one row."""

    solver: str
    query_id: str
    dataset_id: str
    family: str
    repeat: int
    cluster: str  # Shared by correlated rows, which are resampled together.
    axes: dict[str, Any]
    query: str
    expected: dict[str, Any] | None  # The correct answer, in the format of an answer file, if the family gives one.
    given: dict[str, Any] | None  # The parsed answer, or a rollout's verdict. None unless `status` is "answered".
    reasoning: str | None
    status: PredictionStatus
    primary_metric: str
    scores: dict[str, float]
    chance: dict[str, float]
    parts: list[PartReport]
    unmatched: tuple[str, ...]

    @classmethod
    def from_scored_row(cls, scored: ScoredRow, solver: str, repeat: int) -> Self:
        row = scored.row
        family = registry.get_family(row.family)
        response = scored.prediction.response
        with scored.catalog.activate():
            expected = family.get_target_answer(row).model_dump(mode="json") if family.has_target_answers else None
        return cls(
            solver=solver,
            query_id=row.query_id,
            dataset_id=row.dataset_id,
            family=row.family,
            repeat=repeat,
            cluster=scored.cluster,
            axes=scored.axes,
            query=row.query,
            expected=expected,
            given=None if response is None else response.model_dump(mode="json"),
            reasoning=scored.prediction.reasoning,
            status=scored.status,
            primary_metric=scored.primary_metric,
            scores=scored.score.scores,
            chance=dict(scored.score.chance),
            parts=_create_part_reports(scored),
            unmatched=scored.score.unmatched_phrases,
        )


class RowDetails(BaseModel, frozen=True):
    """What `datagen report` needs to split and list a stored row without the dataset."""

    labels_by_axis: dict[str, list[str]]
    independent_axes: list[str]  # A split by any other axis has no chance level.
    per_part_axes: list[str]  # The axes that have one value for each part.
    part_metric: str
    parts: list[PartReport]
    query: str
    expected: str  # The correct answer in one line.

    @classmethod
    def from_scored_row(cls, scored: ScoredRow) -> Self:
        family = registry.get_family(scored.row.family)
        with scored.catalog.activate():
            expected = family.display.summarize_answer(scored.row)
        return cls(
            labels_by_axis={axis: format_axis_labels(value) for axis, value in scored.axes.items()},
            independent_axes=sorted(scored.independent_axes),
            per_part_axes=list(family.per_item_axes),
            part_metric=scored.part_metric,
            parts=_create_part_reports(scored),
            query=scored.row.query,
            expected=expected,
        )


def _create_part_reports(scored: ScoredRow) -> list[PartReport]:
    return [
        PartReport(axes=part.axes, scores=part.scores, chance=dict(part.chance)) for part in scored.score.item_scores
    ]


_BOOKKEEPING_KEYS = frozenset({"query_id", "id", "dataset_id", "reasoning", "abstain", "notes", "provenance"})


def format_answer(answer: Mapping[str, Any]) -> str:
    """Return the values of `answer`, a line of an answer or rollout file, as one line of text."""
    values = {key: value for key, value in answer.items() if key not in _BOOKKEEPING_KEYS}
    lists = [value for value in values.values() if isinstance(value, list)]
    if len(lists) != 1 or not all(isinstance(item, Mapping) for item in lists[0]):
        return _format_value(values)
    items = [" → ".join(map(_format_value, item.values())) for item in lists[0]]
    flags = [key for key, value in values.items() if value is True]
    return "; ".join([*items, *flags]) or "nothing"


def _format_value(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{key}: {_format_value(item)}" for key, item in value.items())
    if isinstance(value, list):
        return f"[{', '.join(map(_format_value, value))}]"
    return "none" if value is None else str(value)
