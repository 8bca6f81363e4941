"""Write a static site for browsing a dataset, at ROOT/inspector/index.html.

The site opens from disk, needs no network, and can be moved with ROOT. It is a snapshot, so run this again after
generating or rendering more. The site is written for a damaged dataset too; the exit status is then 1.
"""

import argparse
from pathlib import Path

from datagen.language.phrasing import format_count
from datagen.utils.paths import expand_user_path
from datagen_tools.cli import CommandOutput, check_minimum


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("root", type=Path, metavar="ROOT", help="the dataset root")
    parser.add_argument("--out", type=Path, metavar="DIR", help="the site's directory; ROOT is then not modified")
    parser.add_argument(
        "--results",
        type=Path,
        nargs="+",
        default=(),
        metavar="RESULT",
        help="an answer file, a rollout file, the --out of `datagen eval`, or --films",
    )
    parser.add_argument("--workers", type=int, metavar="N", help="processes for the checks (default: every core)")


def run(args: argparse.Namespace) -> CommandOutput:
    check_minimum("--workers", args.workers, 1)
    from datagen.inspector.site import write_site

    site = write_site(
        args.root, args.workers, args.out and expand_user_path(args.out), list(map(expand_user_path, args.results))
    )
    lines = [f"Wrote {format_count(site.pages, 'page')}. Open {site.index.as_uri()}"]
    if site.failed_checks:
        lines.append(f"NOT VALID: the overview shows what failed: {', '.join(site.failed_checks)}")
    if site.shortcuts:
        lines += ["The audit found a shortcut:", *(f"  {shortcut}" for shortcut in site.shortcuts)]
    return CommandOutput("\n".join(lines), site, not site.failed_checks)
