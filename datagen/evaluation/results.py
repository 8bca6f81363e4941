"""Aggregates row scores into results: overall, by family, and split by every axis."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, get_args

from pydantic import Field

from datagen import registry
from datagen.dataset.schema import Row
from datagen.evaluation.aggregation import (
    UNANSWERED_STATUSES,
    FamilyResult,
    GradingResult,
    MetricSummary,
    ScoreSample,
    ScoreTable,
    SummariesByAxis,
    UnmatchedPhrases,
)
from datagen.evaluation.dataset_index import MAIN_CUE, MAIN_GROUP, DatasetIndex
from datagen.evaluation.predictions import Predictions, PredictionStatus
from datagen.evaluation.row_filter import RowFilter, format_axis_labels, get_label_sort_key
from datagen.evaluation.row_reports import RowReport
from datagen.evaluation.scoring import ScoredRow, score_rows
from datagen.evaluation.tables import tables


class Result(GradingResult, frozen=True):
    """One solver's results. Printing it gives the tables."""

    row_scores: list[RowReport] = Field(default_factory=list, exclude=True, repr=False)
    """The result of every row and repeat, of all groups and cues."""

    def __str__(self) -> str:
        return tables([self])


class _CellMember(NamedTuple):
    """Assigns one sample to the cell `label` of the split by `axis`."""

    axis: str
    label: str
    group: str
    sample_index: int
    is_independent: bool  # of the sample's answer


def select_rows_to_grade(index: DatasetIndex, predictions: Predictions, row_filter: RowFilter) -> list[Row]:
    """Return the rows that match `row_filter`. Family and cue default to those that occur in `predictions`."""
    answered = {(prediction.row.family, prediction.row.cue) for prediction in predictions.by_query_id.values()}
    families = index.select_families(row_filter.get_labels("family") or sorted({family for family, _ in answered}))
    row_filter = row_filter.replace_axes(family=families)
    if row_filter.get_labels("cue"):
        return index.require_rows(row_filter)
    cues_by_family = {family: {cue for name, cue in answered if name == family} or {MAIN_CUE} for family in families}
    all_cues = sorted(set().union(*cues_by_family.values()))
    rows = index.require_rows(row_filter.replace_axes(cue=all_cues))
    return [row for row in rows if row.cue in cues_by_family[row.family]]


def aggregate_scores(
    index: DatasetIndex, predictions_by_repeat: Sequence[Predictions], rows: Sequence[Row], row_filter: RowFilter
) -> Result:
    """Score and aggregate one solver on `rows`, which `row_filter` selected.

    All entries of `predictions_by_repeat` count equally, and a row's repeats share its cluster.
    """
    scored_rows: list[ScoredRow] = []
    row_reports: list[RowReport] = []
    for repeat, predictions in enumerate(predictions_by_repeat):
        repeat_rows = score_rows(index, predictions, rows, row_filter)
        scored_rows += repeat_rows
        row_reports += [RowReport.from_scored_row(scored, predictions.name, repeat) for scored in repeat_rows]
    families: dict[str, FamilyResult] = {}
    headline_rows: list[ScoredRow] = []
    for family in dict.fromkeys(row.family for row in rows):
        family_rows = [scored for scored in scored_rows if scored.row.family == family]
        main_rows = [scored for scored in family_rows if scored.row.cue == MAIN_CUE] or family_rows
        families[str(family)] = _aggregate_family(main_rows, family_rows)
        headline_rows += main_rows
    overall = _summarize_main_group(headline_rows)
    return Result(
        name=predictions_by_repeat[0].name,
        track=predictions_by_repeat[0].track,
        rows=len(headline_rows),
        overall=overall.shares,
        intervals=overall.intervals,
        chance=overall.chance,
        counts=_count_statuses(headline_rows),
        families=families,
        row_scores=row_reports,
        problems=[problem for predictions in predictions_by_repeat for problem in predictions.issues],
        notes=[
            *index.notes,
            *dict.fromkeys(note for predictions in predictions_by_repeat for note in predictions.notes),
        ],
        unmatched=[
            UnmatchedPhrases(query_id=scored.row.query_id, phrases=scored.score.unmatched_phrases)
            for scored in scored_rows
            if scored.score.unmatched_phrases
        ],
        not_graded=[family for family in index.dataset.families if family not in families],
    )


def _aggregate_family(main_rows: Sequence[ScoredRow], rows_with_ablations: Sequence[ScoredRow]) -> FamilyResult:
    first = main_rows[0]
    splits = _split_rows(main_rows) | _split_rows(rows_with_ablations, axes=["cue"])
    return FamilyResult(
        cues=sorted({scored.row.cue for scored in main_rows}),
        primary_metric=first.primary_metric,
        part_metric=first.part_metric,
        total=_summarize_main_group(main_rows),
        apart={group: cell for group, cell in splits["group"].items() if group != MAIN_GROUP},
        counts=_count_statuses(main_rows)
        | {"unmatched": sum(bool(scored.score.unmatched_phrases) for scored in main_rows)},
        splits=splits,
        parts=registry.get_family(first.row.family).item_label,
        part_splits=_split_parts(main_rows),
    )


def _summarize_main_group(scored_rows: Sequence[ScoredRow]) -> MetricSummary:
    """Summarize the rows of the main group, with the fraction that has no answer as additional metrics."""
    samples = []
    for scored in scored_rows:
        if scored.axes["group"] == MAIN_GROUP:
            sample = scored.create_sample()
            status_scores: dict[str, list[float]] = {
                status: [scored.status == status] for status in UNANSWERED_STATUSES
            }
            samples.append(sample._replace(scores={**sample.scores, **status_scores}))
    return ScoreTable(samples).summarize_samples()


def _count_statuses(scored_rows: Sequence[ScoredRow]) -> dict[str, int]:
    counts = Counter(scored.status for scored in scored_rows)
    return {status: counts[status] for status in get_args(PredictionStatus)}


def _split_rows(scored_rows: Sequence[ScoredRow], axes: Sequence[str] | None = None) -> SummariesByAxis:
    """Split `scored_rows` by `axes` (by default, by all). A row with several labels counts under all of them."""
    per_item_axes = registry.get_family(scored_rows[0].row.family).per_item_axes
    samples = [scored.create_sample() for scored in scored_rows]
    members = []
    for row_index, scored in enumerate(scored_rows):
        group = scored.axes["group"]
        for axis in axes or scored.axes:
            for label in format_axis_labels(scored.axes[axis]):
                sample_index = row_index
                if axis in per_item_axes and len(scored.score.item_scores) > 1:
                    part_values = zip(scored.score.item_scores, scored.axes[axis], strict=True)
                    matching_parts = [part for part, value in part_values if label in format_axis_labels(value)]
                    sample_index = len(samples)
                    samples.append(scored.create_sample(matching_parts))
                members.append(_CellMember(axis, label, group, sample_index, axis in scored.independent_axes))
    return _summarize_cells(samples, members)


def _split_parts(scored_rows: Sequence[ScoredRow]) -> SummariesByAxis:
    """Split the parts (slots or objects) of `scored_rows` by their own axes."""
    samples: list[ScoreSample] = []
    members = []
    for scored in scored_rows:
        for part in scored.score.item_scores:
            group = part.axes.get("group", MAIN_GROUP)
            members += [
                _CellMember(axis, label, group, len(samples), axis in scored.independent_axes)
                for axis, value in part.axes.items()
                for label in format_axis_labels(value)
            ]
            samples.append(ScoreSample.from_values(scored.cluster, part.scores, part.chance))
    return _summarize_cells(samples, members)


def _summarize_cells(samples: Sequence[ScoreSample], members: Iterable[_CellMember]) -> SummariesByAxis:
    """Summarize every cell. Groups other than the main one get separate cells, such as `multi (control)`.

    A cell that is selected by the answer has no chance level: a constant guess can score anything from 0 to 1 in it.
    """
    members_by_axis: dict[str, dict[tuple[str, str], list[_CellMember]]] = defaultdict(lambda: defaultdict(list))
    for member in members:
        suffix = "" if member.axis == "group" or member.group == MAIN_GROUP else f" ({member.group})"
        members_by_axis[member.axis][suffix, member.label].append(member)
    score_table = ScoreTable(samples)
    splits: SummariesByAxis = {}
    for axis, members_by_cell in members_by_axis.items():
        splits[axis] = {}
        for suffix, label in sorted(members_by_cell, key=_get_cell_sort_key):
            cell_members = members_by_cell[suffix, label]
            cell = score_table.summarize_samples([member.sample_index for member in cell_members])
            if not all(member.is_independent for member in cell_members):
                cell = cell.model_copy(update={"chance": {}})
            splits[axis][label + suffix] = cell
    return splits


def _get_cell_sort_key(key: tuple[str, str]) -> tuple[object, ...]:
    """Order cells by group with the main group first, then numeric labels by value, then the others by name."""
    suffix, label = key
    return suffix, label != MAIN_GROUP, get_label_sort_key(label)
