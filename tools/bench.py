"""Measure speed and acceptance rate on this machine, as ratios within one run.

It generates datasets in a temporary directory; keep the machine otherwise idle. With the defaults it takes about half
an hour on two cores. The exit status is 1 if a goal is missed.
"""

import argparse
import tempfile
from pathlib import Path

from datagen import registry
from datagen.errors import UserError
from datagen_tools.cli import CommandOutput, check_minimum

PARTS = ("generation", "workers", "video", "commands")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, required=True, help="use a seed that nothing was tuned on")
    for name in registry.list_generator_names():
        parser.add_argument(f"--{name}", dest=name, type=int, default=40, metavar="N", help="episodes (default: 40)")
    parser.add_argument(
        "--houses", type=Path, metavar="PATH", help="ProcTHOR files: also measure each generator in them"
    )
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS, help="the parts to run (default: all)")
    parser.add_argument(
        "--keep", type=Path, metavar="DIRECTORY", help="work in this new directory, and keep the datasets"
    )


def run(args: argparse.Namespace) -> CommandOutput:
    check_minimum("--seed", args.seed, 0)
    for index, name in enumerate(registry.list_generator_names()):
        check_minimum(f"--{name}", getattr(args, name), 0 if index else 1)
        if getattr(args, name) % registry.get_generator(name).episodes_per_group:
            raise UserError(f"{name} episodes come in twins, so make --{name} even (0 leaves it out)")
    if args.houses and not args.houses.exists():
        raise UserError(f"--houses {args.houses} does not exist")
    if args.keep is None:
        with tempfile.TemporaryDirectory(prefix="datagen-bench-") as directory:
            return _run_measurements(args, Path(directory))
    try:
        args.keep.mkdir(parents=True)
    except OSError as error:
        raise UserError(f"--keep {args.keep} must be a new directory: {error.strerror}") from error
    return _run_measurements(args, args.keep)


def _run_measurements(args: argparse.Namespace, directory: Path) -> CommandOutput:
    from datagen.profiling import commands, generation, video
    from datagen.profiling.results import ProfileReport, describe_hardware
    from datagen.profiling.runner import CommandRunner

    episode_counts = {name: getattr(args, name) for name in registry.list_generator_names()}
    runner = CommandRunner(directory.resolve(), args.seed, episode_counts, args.houses and args.houses.absolute())
    measure_by_part = {
        "generation": generation.measure_generation_costs,
        "workers": generation.measure_worker_scaling,
        "video": video.measure_video_costs,
        "commands": commands.measure_command_timings,
    }
    report = ProfileReport(describe_hardware(), args.seed)
    runner.generate_dataset(runner.primary_generator, 1)  # Compiles the kernels, so that compilation is not measured.
    for name in (name for name in PARTS if name in args.only):
        report.add_entries(measure_by_part[name](runner))
    return CommandOutput(
        report.format_text(), report, is_success=all(figure.met is not False for figure in report.figures)
    )
