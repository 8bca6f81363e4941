"""Score answer files, or the rollouts that `Benchmark.evaluate` wrote. Several files give one comparison.

A file has one JSON object on each line, under the row's query_id or the opaque id of its view:

    {"query_id": "...", "unfinished": [{"task": "<the command>", "remaining": 2}], "abstain": false}
    {"query_id": "...", "placements": [{"category": "Tomato", "receptacle": "Fridge"}], "abstain": false}
    {"query_id": "...", "selections": [{"category": "Apple", "room": "kitchen", "surface": "countertop"}]}

All rows of each family and cue of which a file answers one are graded. A row that is abstained from, left out or
unreadable is wrong. Bad lines are listed; the exit status is 1 only if no line of a file answers a row.
"""

import argparse
from collections import defaultdict
from pathlib import Path

from datagen.errors import UserError
from datagen.evaluation.row_filter import RowFilter
from datagen.utils.paths import expand_user_path
from datagen_tools.cli import CommandOutput


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("root", type=Path, metavar="ROOT", help="the dataset root")
    parser.add_argument("answers", type=Path, nargs="+", metavar="ANSWERS", help="one file for each solver")
    add_filter_arguments(parser)
    parser.add_argument(
        "--per-row",
        type=Path,
        metavar="FILE",
        help="write each row's axes, expected and given answer, reasoning and scores: JSON lines, or FILE.csv",
    )


def add_filter_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that select rows (`--family`, `--where`) and splits (`--by`) to `parser`."""
    parser.add_argument("--family", action="append", metavar="NAME", help="grade this family's rows, and no others")
    parser.add_argument(
        "--where", action="append", default=[], metavar="AXIS=VALUES", help="grade only such rows: variant=A,B"
    )
    parser.add_argument("--by", action="append", metavar="AXIS", help="print only this split; may be repeated")


def run(args: argparse.Namespace) -> CommandOutput:
    from datagen.evaluation.benchmark import Benchmark
    from datagen.evaluation.row_files import check_row_file, write_row_file
    from datagen.evaluation.tables import tables

    row_filter = parse_row_filter(args)
    paths = list(dict.fromkeys(args.answers))
    stems_differ = len({path.stem for path in paths}) == len(paths)
    solvers = {path.stem if stems_differ else str(path): path for path in paths}
    benchmark = Benchmark(args.root)
    per_row_path = args.per_row and expand_user_path(args.per_row)
    if per_row_path:
        check_row_file(per_row_path, args.root, paths)
    results = benchmark.compare(solvers, where=row_filter)
    text = tables(results, args.by)
    if per_row_path:
        write_row_file(per_row_path, [report for result in results for report in result.row_scores])
        text += f"\n\nWrote the result of each row to {per_row_path}."
    names_without_answers = [
        result.name for result in results if not result.counts["answered"] + result.counts["abstained"]
    ]
    text += "".join(f"\n\n{name} has no readable answer to any of these rows." for name in names_without_answers)
    return CommandOutput(
        text, results[0] if len(results) == 1 else {"results": results}, is_success=not names_without_answers
    )


def parse_row_filter(args: argparse.Namespace) -> RowFilter:
    """Combine `--family` and `--where`. Repeated conditions on one axis accept the values of any of them."""
    labels_by_axis: dict[str, list[str]] = defaultdict(list)
    for condition in [*args.where, *(f"family={family}" for family in args.family or ())]:
        axis, _, text = condition.partition("=")
        values = [value.strip() for value in text.strip("[] ").split(",") if value.strip()]
        if not axis.strip().isidentifier() or not values:
            raise UserError(f"--where {condition} is not of the form AXIS=VALUES, such as --where variant=A,B")
        labels_by_axis[axis.strip()] += values
    return RowFilter.from_axes(**labels_by_axis)
