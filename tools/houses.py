"""Report which tasks, errands and rules each house supports, and why others fail. Nothing is simulated.

    datagen houses train.jsonl.gz --limit 20
    datagen houses houses/ --plans plans/
    datagen houses builtin --seed 2000

Exits with status 1 if a house is broken.
"""

import argparse

from datagen import registry
from datagen.errors import UserError
from datagen.utils.paths import expand_user_path
from datagen_tools.cli import CommandOutput, check_minimum


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a ProcTHOR file, a directory of them, or `builtin`")
    parser.add_argument("--ids", nargs="+", metavar="ID", help="only these houses, as `house.ids` selects them")
    parser.add_argument("--limit", type=int, metavar="N", help="only the first N houses (for builtin, 10 by default)")
    parser.add_argument("--seed", type=int, default=0, help="seed for planning and for built-in houses")
    parser.add_argument("--plans", metavar="DIRECTORY", help="write each house's floor plan to DIRECTORY/<house>.svg")
    parser.add_argument("--workers", type=int, metavar="N", help="processes (default: every usable core)")


def run(args: argparse.Namespace) -> CommandOutput:
    check_minimum("--limit", args.limit, 1)
    check_minimum("--workers", args.workers, 1)
    check_minimum("--seed", args.seed, 0)
    if args.path == "builtin" and args.ids:
        raise UserError("--ids picks houses of ProcTHOR files; choose built-in houses with --seed and --limit")
    from datagen.generation.house_compatibility import check_house_compatibility
    from datagen.generation.spec_loading import load_spec
    from datagen.utils.config_validation import validate_config
    from datagen.world.sources import BuiltinConfig, ProcthorConfig, open_house_source

    procthor_options = {"path": args.path, "ids": args.ids}
    config = BuiltinConfig() if args.path == "builtin" else validate_config(ProcthorConfig, procthor_options)
    source = open_house_source(config)
    plans_directory = expand_user_path(args.plans) if args.plans else None
    recipes = [load_spec(name) for name in registry.list_generator_names()]
    report = check_house_compatibility(source, recipes, args.limit, args.seed, plans_directory, args.workers)
    text = report.format_text()
    if plans_directory:
        text += f"\nFloor plans are in {args.plans}."
    return CommandOutput(text, report, not report.broken)
