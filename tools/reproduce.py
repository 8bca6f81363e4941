"""Generate a release again from its manifest, and say whether the result is identical.

It takes as long as generating the release did; after an interruption, the same command continues. The exit status is
1 if any file differs, and the packages whose versions differ are then listed.
"""

import argparse
from collections.abc import Sequence

from datagen.language.phrasing import format_count
from datagen.utils.paths import expand_user_path
from datagen_tools.cli import CommandOutput, check_minimum

_MAX_LISTED_FILES = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument("root", type=expand_user_path, metavar="DIR", help="a release, or an answer key")
    add_argument("--out", type=expand_user_path, required=True, metavar="NEW", help="a new directory")
    add_argument(
        "--houses",
        type=expand_user_path,
        action="append",
        default=[],
        metavar="PATH",
        help="a ProcTHOR file or directory that the release was made from; may be repeated",
    )
    add_argument(
        "--object-library",
        type=expand_user_path,
        action="append",
        default=[],
        metavar="PATH",
        help="an object library that the release was made from; may be repeated",
    )
    add_argument("--workers", type=int, metavar="N", help="processes (default: every usable core)")


def run(args: argparse.Namespace) -> CommandOutput:
    check_minimum("--workers", args.workers, 1)
    from datagen.release.reproduction import ExternalInputs, reproduce_release

    report = reproduce_release(args.root, args.out, ExternalInputs(args.houses, args.object_library), args.workers)
    if report.is_identical:
        return CommandOutput(f"{report.root} is identical to {args.root}: all {report.file_count:,} files.", report)
    lines = [f"{report.root} is not identical to {args.root}."]
    if report.damaged_files:
        lines += _format_files(report.damaged_files, "Changed in the original since it was released")
    if report.different_files:
        lines += _format_files(report.different_files, "Different from what was released")
        lines += [f"{difference}." for difference in report.different_versions] or [
            "All recorded versions are equal. A processor or graphics driver that rounds differently can cause this, "
            "as can files that were edited or added before the release was made."
        ]
    return CommandOutput("\n".join(lines), report, is_success=False)


def _format_files(paths: Sequence[str], heading: str) -> list[str]:
    lines = [f"{heading} ({format_count(len(paths), 'file')}):", *(f"  {path}" for path in paths[:_MAX_LISTED_FILES])]
    if len(paths) > _MAX_LISTED_FILES:
        lines.append("  ... (--json lists all)")
    return lines
