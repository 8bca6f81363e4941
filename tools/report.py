"""Compare solvers by strategy and model, in report.md, .csv, .tex and .html.

Each RESULT is the --out of `datagen eval`, an answer file or a rollout file. Files need --dataset. Give several
to plot curves: runs that differ in --images, or datasets that differ in context_minutes.

With --leaderboard, RESULT is one directory of submitted answer files, which are ranked in leaderboard.html and .md.
An existing output file is replaced only if this command wrote it and nobody has edited it.
"""

import argparse
import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from datagen.errors import UserError
from datagen.utils.paths import expand_user_path
from datagen_tools.cli import CommandOutput, check_minimum

if TYPE_CHECKING:
    from datagen.evaluation.dataset_index import DatasetIndex
    from datagen.reporting.schema import RunComparison

_DEFAULT_OBSERVER_EPISODES = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, nargs="+", metavar="RESULT", help="a run directory or a file")
    parser.add_argument("--dataset", type=Path, metavar="ROOT", help="the dataset that the files answer")
    parser.add_argument("--out", type=Path, metavar="DIR", help="where to write (default: at the first RESULT)")
    parser.add_argument("--against", metavar="STRATEGY", help="the reference for paired differences (default: blind)")
    parser.add_argument("--by", action="append", default=[], metavar="AXIS", help="add this split; may be repeated")
    parser.add_argument(
        "--observer-episodes",
        type=int,
        default=_DEFAULT_OBSERVER_EPISODES,
        metavar="N",
        help="with --dataset, measure the ideal observers on N episodes of each generator; 0 skips them "
        "(default: %(default)s)",
    )
    parser.add_argument("--leaderboard", action="store_true", help="rank the answer files in the directory RESULT")


def run(args: argparse.Namespace) -> CommandOutput:
    from datagen.evaluation.external_index import open_labeled_index
    from datagen.reporting.output import check_output_directory

    check_minimum("--observer-episodes", args.observer_episodes, 0)
    first_result = expand_user_path(args.results[0])
    if args.out:
        output_directory = expand_user_path(args.out)
        check_output_directory(output_directory)
    else:
        output_directory = first_result if first_result.is_dir() else first_result.parent
    index = open_labeled_index(args.dataset) if args.dataset else None
    if not args.leaderboard:
        return _write_report(args, index, output_directory)
    if index is None:
        raise UserError("--leaderboard needs --dataset ROOT, the dataset or answer key that the files are graded on")
    if len(args.results) > 1 or args.by or args.against:
        raise UserError("--leaderboard takes one directory of answer files, and neither --by nor --against")
    return _write_leaderboard(first_result, index, output_directory)


def _write_report(args: argparse.Namespace, index: DatasetIndex | None, output_directory: Path) -> CommandOutput:
    from datagen.agents.solver_runs import load_solver_runs
    from datagen.reporting.comparison import compare_runs
    from datagen.reporting.curves import measure_observers
    from datagen.reporting.html_page import render_html
    from datagen.reporting.legend import describe_metrics, get_report_notes
    from datagen.reporting.output import write_report_files
    from datagen.reporting.tables import build_sections
    from datagen.reporting.text_formats import format_csv, format_latex, format_markdown

    runs = load_solver_runs(args.results, index)
    get_observers = partial(measure_observers, runs, index, args.observer_episodes)
    comparison = compare_runs(runs, args.against, args.by, get_observers)
    sections = build_sections(comparison)
    notes = [*get_report_notes(comparison), *(f"{name}: {text}." for name, text in describe_metrics(comparison))]
    card_urls = _find_card_urls(comparison, index, output_directory) if index else {}
    texts = {
        "report.md": format_markdown(sections, notes),
        "report.csv": format_csv(comparison),
        "report.tex": format_latex(sections, notes),
        "report.html": render_html("Memory strategies by model", sections, notes, comparison, card_urls),
    }
    write_report_files(output_directory, texts)
    summary = f"Wrote {output_directory / 'report.html'}, and the same as .md, .csv and .tex."
    return CommandOutput(f"{texts['report.md']}\n{summary}", comparison)


def _find_card_urls(comparison: RunComparison, index: DatasetIndex, directory: Path) -> dict[tuple[str, str], str]:
    """Return URLs, relative to `directory`, of the contested rows' cards in the dataset's inspector site, if any."""
    from datagen import registry
    from datagen.inspector.links import SITE_DIRECTORY, get_episode_page_path

    urls = {}
    for contested in comparison.contested_rows:
        if row := index.find_row(contested.query_id):
            page_path = get_episode_page_path(registry.get_generator(row.family).name, row.episode)
            page = index.dataset.root / SITE_DIRECTORY / page_path
            if page.is_file():
                relative_path = os.path.relpath(page.resolve(), directory.resolve())
                urls[row.dataset_id, row.query_id] = f"{quote(relative_path)}#{quote(row.state_id)}"
    return urls


def _write_leaderboard(directory: Path, index: DatasetIndex, output_directory: Path) -> CommandOutput:
    from datagen.reporting.html_page import render_html
    from datagen.reporting.leaderboard import build_leaderboard, build_leaderboard_sections, get_leaderboard_notes
    from datagen.reporting.output import write_report_files
    from datagen.reporting.text_formats import format_markdown

    leaderboard = build_leaderboard(directory, index)
    sections = build_leaderboard_sections(leaderboard)
    notes = get_leaderboard_notes(leaderboard)
    markdown = format_markdown(sections, notes)
    texts = {"leaderboard.md": markdown, "leaderboard.html": render_html("Leaderboard", sections, notes)}
    write_report_files(output_directory, texts)
    summary = f"Wrote {output_directory / 'leaderboard.html'}, and the same as .md."
    return CommandOutput(f"{markdown}\n{summary}", leaderboard)
