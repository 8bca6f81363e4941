"""Formats a report's tables as Markdown and LaTeX, and its numbers as CSV."""

from collections.abc import Iterator, Sequence
from itertools import batched

from tabulate import LATEX_ESCAPE_RULES

from datagen.evaluation.tables import escape_markdown, format_csv_records, replace_unprintable
from datagen.reporting.schema import PairedDifference, RunComparison, SolverScore, UsageSummary
from datagen.reporting.tables import Cell, Section, TextTable
from datagen.utils.markdown import format_markdown_table

# tabulate does not escape |, which the default font prints as a dash.
_LATEX_ESCAPES = str.maketrans({**LATEX_ESCAPE_RULES, "|": r"\textbar{}"})
_MAX_LATEX_ROWS = 40  # A float cannot break across pages.
_LATEX_PREAMBLE = (
    r"% These tables need the package booktabs. With graphicx, a wide one is scaled to the line.",
    r"\ifdefined\resizebox",
    r"\providecommand{\fittable}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}",
    r"\else\providecommand{\fittable}[1]{#1}\fi",
)


def format_markdown(sections: Sequence[Section], notes: Sequence[str]) -> str:
    blocks = []
    for title, tables in sections:
        blocks.append(f"## {escape_markdown(title)}")
        for table in tables:
            header = list(map(escape_markdown, table.header))
            lines = [list(map(_format_markdown_cell, row)) for row in table.rows]
            blocks += [f"{escape_markdown(table.title)}:", format_markdown_table(header, lines)]
    return "\n\n".join([*blocks, "## notes", "\n".join(f"- {escape_markdown(note)}" for note in notes)]) + "\n"


def _format_markdown_cell(cell: Cell) -> str:
    text = escape_markdown(cell.text)
    return f"**{text}**" if cell.is_bold else text


def format_latex(sections: Sequence[Section], notes: Sequence[str]) -> str:
    """Return the tables of `sections` for `\\input`, after `notes` as comments."""
    lines = [*(f"% {replace_unprintable(note)}" for note in notes), *_LATEX_PREAMBLE, ""]
    for title, tables in sections:
        for table in tables:
            lines += _format_latex_table(title, table)
        lines += [r"\clearpage", ""]  # LaTeX fails if too many floats are pending.
    return "\n".join(lines)


def _format_latex_table(section_title: str, table: TextTable) -> Iterator[str]:
    for number, rows in enumerate(batched(table.rows, _MAX_LATEX_ROWS, strict=False)):
        caption = f"{section_title}: {table.title}{' (continued)' if number else ''}"
        yield from (r"\begin{table}[!htbp]", r"\centering\small", rf"\caption{{{_escape_latex(caption)}}}")
        yield rf"\fittable{{\begin{{tabular}}{{{'l' * len(table.header)}}}"
        yield from (r"\toprule", _format_latex_row(list(map(Cell, table.header))), r"\midrule")
        yield from map(_format_latex_row, rows)
        yield from (r"\bottomrule", r"\end{tabular}}", r"\end{table}", "")


def _format_latex_row(cells: Sequence[Cell]) -> str:
    texts = [rf"\textbf{{{_escape_latex(cell.text)}}}" if cell.is_bold else _escape_latex(cell.text) for cell in cells]
    guard = "{}" if texts[0].lstrip().startswith(("[", "*")) else ""  # The preceding \\ would take it as an argument.
    return rf"{guard}{' & '.join(texts)} \\"


def _escape_latex(text: str) -> str:
    return replace_unprintable(text).translate(_LATEX_ESCAPES)


def format_csv(comparison: RunComparison) -> str:
    """Return a CSV line for each score, split score, ceiling ratio and usage summary of `comparison`."""
    records = [
        *map(_flatten_score, comparison.scores),
        *({**_flatten_score(split), "table": f"{split.table}, by {split.axis}"} for split in comparison.splits),
        *({**dict(ratio), "table": f"{ratio.table}, ceiling ratio"} for ratio in comparison.ceiling_ratios),
        *(_flatten_usage("spending", summary) for summary in comparison.spending),
        *(_flatten_usage("spending by family", summary) for summary in comparison.family_spending),
    ]
    return format_csv_records(records)


def _flatten_score(score: SolverScore) -> dict[str, object]:
    record = score.model_dump(exclude={"score", "over_strategy", "over_model", "above_chance", "others", "reach"})
    for name in ("score", "over_strategy", "over_model"):
        if estimate := getattr(score, name):
            record |= {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
            record[f"{name}_rows"] = estimate.rows
        if isinstance(estimate, PairedDifference):
            record[f"{name}_reference"] = f"{estimate.reference_strategy}, {estimate.reference_model}"
            record |= {f"{name}_wins": len(estimate.wins), f"{name}_losses": len(estimate.losses)}
            record |= {f"{name}_{key}": value for key, value in estimate.test}
    record |= {f"above_chance_{key}": value for key, value in score.above_chance or ()}
    return record | score.others | dict(score.reach or ())


def _flatten_usage(table: str, summary: UsageSummary) -> dict[str, object]:
    record = {"table": table, **summary.model_dump(exclude={"usage"})}
    for key, count in summary.usage:
        record[f"replies_{key}" if key in ("unreadable", "cut_off") else key] = count
    return record
