"""Formats results as Markdown tables that are also readable in a terminal."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from datagen.errors import UserError
from datagen.evaluation.aggregation import (
    UNANSWERED_STATUSES,
    FamilyResult,
    GradingResult,
    MetricSummary,
    SummariesByAxis,
)
from datagen.language.phrasing import format_count, format_list, format_repetitions
from datagen.utils.markdown import format_markdown_table

_MAX_LISTED_ISSUES = 10  # of each kind, for each file
_MARKDOWN_ESCAPES = str.maketrans({char: f"\\{char}" for char in "\\|<`"})


def tables(results: Sequence[GradingResult], by: Collection[str] | None = None) -> str:
    """Return `results` as Markdown. `by` names the axes to split by; by default, all that have several values."""
    family_results = [family for result in results for family in result.families.values()]
    known_axes = sorted({axis for family in family_results for axis in (*family.splits, *family.part_splits)})
    if unknown_axes := [axis for axis in by or () if axis not in known_axes]:
        raise UserError(f"there is no axis {unknown_axes[0]!r} to split by; use {format_list(known_axes, 'or')}")
    blocks: list[str] = []
    for family in sorted({family for result in results for family in result.families}):
        blocks.append(f"## {family}")
        for solvers in _group_by_row_set(results, family):
            names = [escape_markdown(result.name) for result in solvers]
            blocks += _format_family_tables(names, [result.families[family] for result in solvers], by)
    blocks.append(
        "Intervals are 95%, from resampling whole episodes. Chance is the best guess without memory. It is blank "
        "where a row has none, and where a split or filter depends on the answer."
    )
    for result in results:
        if notes := "\n".join(_format_notes(result)):
            blocks.append(notes)
    return "\n\n".join(blocks)


def _group_by_row_set(results: Sequence[GradingResult], family: str) -> list[list[GradingResult]]:
    """Group the `results` that may share a table of `family`: those with equal track, cues and row counts."""
    groups: dict[tuple[object, ...], list[GradingResult]] = defaultdict(list)
    for result in results:
        if family_result := result.families.get(family):
            group_sizes = tuple((group, cell.n) for group, cell in family_result.splits["group"].items())
            groups[result.track, tuple(family_result.cues), group_sizes].append(result)
    return list(groups.values())


def _format_family_tables(names: list[str], results: list[FamilyResult], by: Collection[str] | None) -> Iterator[str]:
    """Yield the overall table and the split tables of `results`, which cover the same rows."""
    first = results[0]
    totals = [result.total for result in results]
    metrics = dict.fromkeys(metric for total in totals for metric in total.shares if metric not in UNANSWERED_STATUSES)
    lines = [[metric, *_format_comparison(totals, metric)] for metric in metrics]
    lines.append(["rows", *(f"{result.total.n} ({format_list(result.cues)})" for result in results), ""])
    for group, cell in first.apart.items():
        title = f"apart: {first.primary_metric} of {format_count(cell.n, group + ' row')}"
        lines.append([title, *_format_comparison([result.apart[group] for result in results], first.primary_metric)])
    lines += [
        [status, *(str(result.counts[status]) for result in results), ""]
        for status in (*UNANSWERED_STATUSES, "unmatched")
    ]
    yield format_markdown_table(["overall", *names, "chance"], lines)
    yield from _format_split_table("rows", first.primary_metric, names, [result.splits for result in results], by)
    part_splits = [result.part_splits for result in results]
    yield from _format_split_table(first.parts, first.part_metric, names, part_splits, by)


def _format_split_table(
    unit: str, primary_metric: str, names: list[str], solver_splits: list[SummariesByAxis], by: Collection[str] | None
) -> Iterator[str]:
    """Yield one table, unless no axis is shown. A single solver also gets a column for every secondary metric."""
    all_cells: SummariesByAxis = defaultdict(dict)
    for splits in solver_splits:
        for axis, cells in splits.items():
            all_cells[axis] |= cells
    if by is None:
        by = [axis for axis, cells in all_cells.items() if _has_multiple_labels(axis, cells)]
    shown_splits = {axis: cells for axis, cells in all_cells.items() if axis in by}
    if len(names) == 1:
        metrics = dict.fromkeys(
            metric for cells in shown_splits.values() for cell in cells.values() for metric in cell.shares
        )
        secondary_metrics = [metric for metric in metrics if metric != primary_metric]
        score_headers = [primary_metric]
    else:
        secondary_metrics = []
        score_headers = [f"{name}: {primary_metric}" for name in names]
    lines = []
    for axis, cells in shown_splits.items():
        for label, cell in cells.items():
            solver_cells = [splits.get(axis, {}).get(label) for splits in solver_splits]
            secondary = [f"{cell.shares[metric]:.3f}" if metric in cell.shares else "" for metric in secondary_metrics]
            lines.append(
                [
                    axis,
                    escape_markdown(label),
                    str(cell.n),
                    *_format_comparison(solver_cells, primary_metric),
                    *secondary,
                ]
            )
    if lines:
        yield format_markdown_table(["split", "value", unit, *score_headers, "chance", *secondary_metrics], lines)


def _has_multiple_labels(axis: str, cells: Collection[str]) -> bool:
    """Return whether some group has several labels among `cells`. The axis `group` itself is always shown."""
    group_suffixes = {label.partition(" (")[2] for label in cells}
    return axis == "group" or len(group_suffixes) < len(cells)


def _format_comparison(cells: Sequence[MetricSummary | None], metric: str) -> list[str]:
    """Return every solver's score on `metric`, then the chance level: one for every solver if they differ."""
    chances = [f"{cell.chance[metric]:.3f}" if metric in cell.chance else "" for cell in cells if cell]
    chance = chances[0] if len(set(chances)) == 1 else " / ".join(text or "-" for text in chances)
    return [*(_format_score(cell, metric) for cell in cells), chance]


def _format_score(cell: MetricSummary | None, metric: str) -> str:
    if cell is None or metric not in cell.shares:
        return ""
    low, high = cell.intervals[metric]
    return f"{cell.shares[metric]:.3f} [{low:.2f}, {high:.2f}]"


def _format_notes(result: GradingResult) -> Iterator[str]:
    """Yield the lines that follow the tables: the notes, parse issues and unmatched phrases of `result`."""
    name = escape_markdown(result.name)
    counts_by_kind = Counter(problem.kind for problem in result.problems)
    listed_counts: Counter[str] = Counter()
    for note in result.notes[:_MAX_LISTED_ISSUES]:
        yield f"{name}: {escape_markdown(note[:300])}"
    if result.not_graded:
        yield f"{name} was not graded on the dataset's {format_list(result.not_graded)} rows."
    if result.problems:
        yield f"{name} has {format_count(len(result.problems), 'bad line')}:"
    for problem in result.problems:
        listed_counts[problem.kind] += 1
        if listed_counts[problem.kind] <= _MAX_LISTED_ISSUES:
            id_text = f" {problem.id!r:.100}" if problem.id else ""
            yield f"- line {problem.line}, {problem.kind}{id_text}: {escape_markdown(problem.detail)}"
    for kind, total in counts_by_kind.items():
        if total > _MAX_LISTED_ISSUES:
            yield f"- and {total - _MAX_LISTED_ISSUES:,} more {kind}; --json and `problems` list them all"
    if result.unmatched:
        yield f"{name} has {format_count(len(result.unmatched), 'answer')} with words that match nothing:"
    phrase_counts = Counter(phrase for unmatched in result.unmatched for phrase in unmatched.phrases)
    for phrase, count in phrase_counts.most_common(_MAX_LISTED_ISSUES):
        yield f"- {escape_markdown(f'{phrase!r:.150}')}, {format_repetitions(count)}"
    if len(phrase_counts) > _MAX_LISTED_ISSUES:
        yield f"- and {len(phrase_counts) - _MAX_LISTED_ISSUES:,} more; --json and `unmatched` list them all"


def format_csv_records(records: Sequence[Mapping[str, object]]) -> str:
    """Return `records` as CSV, with a column for every key that any of them has."""
    buffer = io.StringIO()
    writer = csv.DictWriter(buffer, list(dict.fromkeys(key for record in records for key in record)))
    writer.writeheader()
    for record in records:
        writer.writerow({key: _escape_formula(value) for key, value in record.items()})
    return buffer.getvalue()


def _escape_formula(value: object) -> object:
    """Prefix `value` with an apostrophe if a spreadsheet would evaluate it as a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


def escape_markdown(text: str) -> str:
    """Escape untrusted `text`, so that it cannot break a table, form a link or a tag, or control a terminal."""
    return replace_unprintable(text).translate(_MARKDOWN_ESCAPES).replace("](", "]\\(")


def replace_unprintable(text: str) -> str:
    """Return `text` with a question mark for every control character, line breaks included."""
    return "".join(char if char.isprintable() else "?" for char in text)
