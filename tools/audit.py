"""Measure how well solvers without memory do, beside chance, and fail if one of them has a shortcut.

ROOT is a dataset, or the `out` of a run with plan_only=true, so that a design can be checked before it is simulated:

    python -m datagen.resume seed=1 n_episodes=2000 plan_only=true 'k_src=[1,4]' out=trial
    datagen audit trial

On a dataset it also measures limited memories: the commands alone, and ideal observers of 8 to 4,096 frames.

With --against, it compares the houses of two roots instead, and fails if they share one.
"""

import argparse
from pathlib import Path

from datagen.errors import UserError
from datagen_tools.cli import CommandOutput


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("root", type=Path, metavar="ROOT", help="the dataset root")
    parser.add_argument("--family", metavar="NAME", help="audit only this family")
    parser.add_argument("--plans", action="store_true", help="audit plans.jsonl even where there are episodes")
    parser.add_argument(
        "--observer-episodes",
        type=int,
        default=20,
        metavar="N",
        help="measure limited memories on the first N episodes of each generator; 0 skips them (default: %(default)s)",
    )
    parser.add_argument("--against", type=Path, metavar="OTHER", help="fail if this root has a house of ROOT")


def run(args: argparse.Namespace) -> CommandOutput:
    if args.against:
        return _compare_houses(args.root, args.against)
    if args.observer_episodes < 0:
        raise UserError(f"--observer-episodes {args.observer_episodes} is negative; give a count, or 0 to skip them")
    from datagen.audit.runner import run_audit

    reports = run_audit(args.root, args.family, args.plans, args.observer_episodes)
    is_passed = all(report.is_passed for report in reports)
    text = "\n\n".join(f"{report.title}\n\n{report.format_markdown()}" for report in reports)
    return CommandOutput(text, {"ok": is_passed, "audits": reports}, is_passed)


def _compare_houses(root: Path, other_root: Path) -> CommandOutput:
    from datagen.validation.house_overlap import find_shared_houses

    shared = find_shared_houses(root, other_root)
    lines = [f"Houses that {root} and {other_root} share: {len(shared)}"]
    lines += [f"  {name} = {other_name}" for name, other_name in shared[:10]]
    if shared:
        lines.append("Generate them with split=train, split=val or split=test.")
    return CommandOutput("\n".join(lines), {"ok": not shared, "shared": shared}, not shared)
