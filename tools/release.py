"""Merge datasets (seeds, shards, generators, splits) into one that is ready to publish.

The release has a dataset card, Croissant metadata and SHA256SUMS, which `datagen validate` checks. Files are
hard-linked where possible, the sources are never changed, and --out appears only when it is complete.

With --answer-key, --out is a hidden test set: it has only what a solver may see, under opaque names. Solvers run
`Benchmark(DIR).views()` or `datagen eval` on it, and you score their answers with `datagen grade KEY_DIR FILE`.
"""

import argparse
from pathlib import Path

from datagen.dataset.parsing import wrap_read_errors
from datagen.errors import UserError
from datagen.language.phrasing import format_count
from datagen.utils.paths import expand_user_path
from datagen_tools.cli import CommandOutput, check_minimum, parse_size
from datagen_tools.grade import parse_row_filter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument("roots", type=expand_user_path, nargs="+", metavar="ROOT", help="a dataset or an earlier release")
    add_argument("--out", type=expand_user_path, required=True, metavar="DIR", help="a new directory")
    add_argument("--family", action="append", metavar="NAME", help="keep only this family; may be repeated")
    add_argument("--where", action="append", default=[], metavar="AXIS=VALUES", help="keep only such rows: kind=multi")
    add_argument("--name", default="Robot memory benchmark", help="the title (default: %(default)s)")
    add_argument("--license", metavar="ID", help="the data's license, as the Hugging Face Hub names it: cc-by-4.0")
    add_argument("--citation", type=expand_user_path, metavar="FILE", help="a text file, such as a BibTeX entry")
    add_argument("--answer-key", type=expand_user_path, metavar="KEY_DIR", help="a new directory, to keep private")
    add_argument("--cameras", nargs="+", metavar="NAME", help="hidden test set: its cameras (default: all three)")
    add_argument("--size", metavar="WxH", help="hidden test set: the size of the videos that must be rendered")
    add_argument("--workers", type=int, metavar="N", help="processes (default: every usable core)")


def run(args: argparse.Namespace) -> CommandOutput:
    check_minimum("--workers", args.workers, 1)
    from datagen.release.builder import create_release
    from datagen.render.config import RenderConfig
    from datagen.utils.config_validation import validate_config

    render_options: dict[str, object] = {"cameras": args.cameras} if args.cameras else {}
    if args.size is not None:
        render_options |= parse_size(args.size)
    if render_options and not args.answer_key:
        raise UserError("--cameras and --size need --answer-key; otherwise, run `datagen render` on each ROOT first")
    summary = create_release(
        args.roots,
        args.out,
        row_filter=parse_row_filter(args),
        name=args.name,
        license_id=args.license,
        citation=_read_citation(args.citation) if args.citation else None,
        key_directory=args.answer_key,
        render_config=validate_config(RenderConfig, render_options),
        workers=args.workers,
    )
    rows = ", ".join(format_count(count, f"{family} row") for family, count in summary.row_counts.items())
    lines = [
        f"Released {format_count(summary.episode_count, 'episode')} with {rows} in {summary.root} "
        f"({summary.file_count:,} files, {summary.size_bytes / 1e6:,.0f} MB)."
    ]
    if summary.answer_key:
        lines.append(f"It is a hidden test set. Keep its answer key, {summary.answer_key}, and its sources private.")
    if summary.omitted_row_count:
        omitted_rows = format_count(summary.omitted_row_count, "row")
        lines.append(f"Left out {omitted_rows}: rows at different cuts of an episode can reveal each other's answers.")
    lines += [f"Warning: {warning}." for warning in summary.warnings]
    return CommandOutput("\n".join(lines), summary)


def _read_citation(path: Path) -> str:
    with wrap_read_errors(path):
        citation = path.read_text(encoding="utf-8-sig").strip()
    if not citation:
        raise UserError(f"--citation {path} is empty; put the text to cite in it")
    return citation
