"""Check that the files of a dataset are complete, consistent and correctly labeled.

Each check is listed with its count and, if it fails, the first offending ids. The exit status is 1 if any fails.
Without --replay, 100 episodes take a few seconds; with it, about as long as generating them without video.
"""

import argparse
from pathlib import Path

from datagen_tools.cli import CommandOutput, check_minimum


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("root", type=Path, metavar="ROOT", help="the dataset root")
    parser.add_argument(
        "--replay",
        action="store_true",
        help="also replay every recording and oracle rollout, verify the outcomes, and check what the cameras show",
    )
    parser.add_argument("--family", metavar="NAME", help="check only this family")
    parser.add_argument("--episodes", nargs="+", default=(), metavar="NAME", help="check only these, and their twins")
    parser.add_argument("--workers", type=int, metavar="N", help="processes (default: every usable core)")


def run(args: argparse.Namespace) -> CommandOutput:
    check_minimum("--workers", args.workers, 1)
    from datagen.validation.runner import ValidationConfig, validate_dataset

    report = validate_dataset(args.root, ValidationConfig(args.replay, args.workers, args.family, args.episodes))
    return CommandOutput(report.format_text(), report, report.ok)
