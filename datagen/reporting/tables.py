"""Lays out a `RunComparison` as tables of text, which every output format shares."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from datagen.agents.records import Usage
from datagen.reporting.comparison import get_differences
from datagen.reporting.schema import (
    CeilingRatio,
    Estimate,
    PairedDifference,
    RunComparison,
    SolverScore,
    SplitScore,
    UsageSummary,
)
from datagen.reporting.significance import SIGNIFICANCE_LEVEL

_COUNT_FIELDS = ("unreadable", "abstained", "missing", "unmatched")
REACH_COLUMNS = {"SR_B": "SR_B", "SR_C": "SR_C", "lift_given_reached": "P(lift | reached)"}


class Cell(NamedTuple):
    text: str
    is_bold: bool = False
    query_ids: Sequence[str] = ()  # The rows that the cell counts.


class TextTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[Cell]]


class Section(NamedTuple):
    title: str
    tables: list[TextTable]


def build_sections(comparison: RunComparison) -> list[Section]:
    """Return a section for each table title of `comparison`, and one for spending. No table is empty."""
    sections = []
    for title, group in groupby(comparison.scores, lambda score: score.table):
        scores = list(group)
        tables = [
            _build_score_table(scores[0].metric, scores),
            _build_difference_table(scores),
            _build_ratio_table([ratio for ratio in comparison.ceiling_ratios if ratio.table == title]),
            _build_metric_table("Other metrics", scores),
            _build_count_table(scores),
            *_build_split_tables([split for split in comparison.splits if split.table == title]),
        ]
        sections.append(Section(title, [table for table in tables if table.rows]))
    usage_tables = [
        _build_usage_table("Requests and replies, watching included", comparison.spending),
        _build_family_usage_table(comparison.family_spending),
    ]
    if comparison.spending:
        sections.append(Section("spending", [table for table in usage_tables if table.rows]))
    return sections


def _build_split_tables(splits: Sequence[SplitScore]) -> Iterator[TextTable]:
    for axis, group in groupby(splits, lambda split: split.axis):
        scores = list(group)
        yield _build_score_table(f"{scores[0].metric} by {axis}", scores)
        yield _build_metric_table(f"Other metrics by {axis}", scores)


def _get_split_header(score: SolverScore) -> list[str]:
    return [score.axis] if isinstance(score, SplitScore) else []


def _get_split_labels(score: SolverScore) -> tuple[str, ...]:
    return (score.label,) if isinstance(score, SplitScore) else ()


def _build_score_table(title: str, scores: Sequence[SolverScore]) -> TextTable:
    """Return a table with a column per model, and a row per strategy and, in a split, per label."""
    models = list(dict.fromkeys(score.model for score in scores))
    lines: dict[tuple[str, ...], dict[str, SolverScore]] = {}
    for score in scores:
        lines.setdefault((*_get_split_labels(score), score.strategy), {})[score.model] = score
    rows = []
    for names, scores_by_model in lines.items():
        line = scores_by_model.values()
        rows.append(
            [
                *map(Cell, names),
                _join_distinct(["" if score.image_budget is None else str(score.image_budget) for score in line]),
                *(_format_score(scores_by_model[model]) if model in scores_by_model else Cell("") for model in models),
                _join_distinct([format_fraction(score.chance) for score in line]),
                _join_distinct([str(score.score.rows) for score in line]),
            ]
        )
    return TextTable(title, [*_get_split_header(scores[0]), "strategy", "images", *models, "chance", "n"], rows)


def _join_distinct(texts: Sequence[str]) -> Cell:
    return Cell(texts[0] if len(set(texts)) == 1 else " / ".join(text or "-" for text in texts))


def _build_difference_table(scores: Sequence[SolverScore]) -> TextTable:
    rows = [
        [Cell(score.strategy), Cell(score.model), *_format_difference(difference)]
        for score in scores
        for difference in get_differences(score)
    ]
    header = ["strategy", "model", "compared with", "difference", "p", "corrected p", "wins", "losses"]
    return TextTable("Paired differences", header, rows)


def _format_difference(difference: PairedDifference) -> list[Cell]:
    return [
        Cell(f"{difference.reference_strategy}, {difference.reference_model}"),
        Cell(format_estimate(difference, "+")),
        Cell(_format_p(difference.test.p)),
        Cell(_format_p(difference.test.corrected_p), difference.test.corrected_p < SIGNIFICANCE_LEVEL),
        Cell(str(len(difference.wins)), query_ids=difference.wins),
        Cell(str(len(difference.losses)), query_ids=difference.losses),
    ]


def _build_ratio_table(ratios: Sequence[CeilingRatio]) -> TextTable:
    rows = [
        [
            Cell(ratio.model),
            Cell(f"{ratio.ceiling} ({ratio.ceiling_score:.3f})"),
            Cell(f"{ratio.best_other} ({ratio.best_other_score:.3f})"),
            Cell("undefined" if ratio.ratio is None else f"{ratio.ratio:.2f}"),
        ]
        for ratio in ratios
    ]
    return TextTable("Ceiling over the best other strategy", ["model", "ceiling", "best other", "ratio"], rows)


def get_other_metrics(score: SolverScore) -> dict[str, float | None]:
    """Return the secondary metrics of `score` by column name. The reach rates replace `reached`, which is SR_B."""
    if score.reach is None:
        return dict(score.others)
    rates = {REACH_COLUMNS[name]: rate for name, rate in score.reach}
    return rates | {name: value for name, value in score.others.items() if name != "reached"}


def _build_metric_table(title: str, scores: Sequence[SolverScore]) -> TextTable:
    values = [get_other_metrics(score) for score in scores]
    metrics = list(dict.fromkeys(metric for line in values for metric in line))
    rows = []
    for score, line in zip(scores, values, strict=True):
        texts = [format_fraction(line.get(metric)) for metric in metrics]
        rows.append(list(map(Cell, [*_get_split_labels(score), score.strategy, score.model, *texts])))
    return TextTable(title, [*_get_split_header(scores[0]), "strategy", "model", *metrics], rows if metrics else [])


def _build_count_table(scores: Sequence[SolverScore]) -> TextTable:
    rows = []
    for score in scores:
        counts = [str(getattr(score, name)) for name in _COUNT_FIELDS]
        coverage = "" if score.coverage is None else f"{score.coverage:.0%}"
        rows.append(list(map(Cell, [score.strategy, score.model, _format_verdict(score), coverage, *counts])))
    return TextTable("Chance and answers", ["strategy", "model", "above chance", "coverage", *_COUNT_FIELDS], rows)


def _format_verdict(score: SolverScore) -> str:
    if score.above_chance is None:
        return ""
    p = score.above_chance.corrected_p
    return f"{'yes' if p < SIGNIFICANCE_LEVEL else 'not shown'} (p {_format_p(p)})"


def _build_usage_table(title: str, summaries: Sequence[UsageSummary]) -> TextTable:
    """Return the table of requests, tokens and cost. Estimated token counts start with a tilde."""
    fields = [name for name in Usage.model_fields if name != "estimated"]
    rows = [
        list(map(Cell, [summary.strategy, summary.model, *_format_usage(summary, fields)])) for summary in summaries
    ]
    return TextTable(title, ["strategy", "model", *(name.replace("_", " ") for name in fields), "cost"], rows)


def _build_family_usage_table(summaries: Sequence[UsageSummary]) -> TextTable:
    fields = ["requests", "prompt_tokens", "reply_tokens"]
    rows = [
        list(map(Cell, [str(summary.family), summary.strategy, summary.model, *_format_usage(summary, fields)]))
        for summary in summaries
    ]
    header = ["family", "strategy", "model", *(name.replace("_", " ") for name in fields), "cost"]
    return TextTable("Cost for each family", header, rows)


def _format_usage(summary: UsageSummary, fields: Sequence[str]) -> Iterator[str]:
    for name in fields:
        prefix = "~" if summary.usage.estimated and "tokens" in name else ""
        yield f"{prefix}{getattr(summary.usage, name):,}"
    yield "" if summary.cost is None else f"${summary.cost:,.2f}"


def _format_score(score: SolverScore) -> Cell:
    return Cell(format_estimate(score.score), score.is_best)


def _format_p(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def format_fraction(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def format_estimate(estimate: Estimate, sign: str = "") -> str:
    return f"{estimate.value:{sign}.3f} [{estimate.low:{sign}.2f}, {estimate.high:{sign}.2f}]"
