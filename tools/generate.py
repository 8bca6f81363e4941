"""The generation commands and their options. `datagen.generation.pipeline` implements them."""

import argparse
import signal
import sys
import textwrap
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Literal, NamedTuple

import yaml

from datagen import registry
from datagen.utils.runtime import disable_thread_pools, tune_allocator
from datagen_tools.cli import CommandOutput, run_command


class GenerationProgram(NamedTuple):
    name: str  # The command line that invokes it.
    generator: str
    summary: str
    example_arguments: str = "seed=1 n_episodes=100"
    stages: tuple[Literal["prestage", "pack"], ...] = ("pack",)
    uses_prestaged_runs: bool = False  # If True, it continues the runs recorded in `out`.


def run_generate_command(arguments: Sequence[str]) -> int:
    """`datagen generate NAME key=value ...`"""
    epilog = "`datagen generate NAME --help` lists its keys, and options such as --json."
    parser = argparse.ArgumentParser(prog="datagen generate", epilog=epilog)
    parser.add_argument("name", choices=registry.list_generator_names())
    name = parser.parse_args(arguments[:1]).name
    return main(GenerationProgram(f"datagen generate {name}", name, f"Generate the {name} dataset."), arguments[1:])


def main(program: GenerationProgram, argv: Sequence[str] | None = None) -> int:
    disable_thread_pools()
    tune_allocator()
    args = _create_parser(program).parse_intermixed_args(argv)
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return run_command(lambda: _run_program(program, args), args.json)
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


def _create_parser(program: GenerationProgram) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=program.name,
        description=f"{program.summary}\n\n  {program.name} {program.example_arguments}\n\n"
        "After any interruption, the same command continues the run.",
        epilog=_format_config_help(program.generator),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="Hydra overrides")
    parser.add_argument("-m", "--multirun", action="store_true", help="sweep key=a,b; each run gets a root under `out`")
    parser.add_argument(
        "-cd", "--config-dir", type=Path, help="a directory of your own configs, such as pool/mine.yaml"
    )
    parser.add_argument("-c", "--cfg", choices=["job"], help="print the composed configuration, and stop")
    parser.add_argument("--json", action="store_true", help="print the final summary as JSON")
    return parser


def _format_config_help(generator: str) -> str:
    """Return the config files of `generator` verbatim, since their comments document the keys."""
    generator_config = (files(registry.get_config_package(generator)) / f"{generator}.yaml").read_text(encoding="utf-8")
    included_names = [entry for entry in yaml.safe_load(generator_config).get("defaults", ()) if isinstance(entry, str)]
    shared_files = [files(registry.SHARED_CONFIG_PACKAGE) / f"{name}.yaml" for name in included_names]
    shared_config = "".join(file.read_text(encoding="utf-8") for file in shared_files if file.is_file())
    return (
        f"shared keys, with their defaults (??? is required):\n{textwrap.indent(shared_config, '  ')}\n"
        f"keys of {generator}, whose defaults take precedence:\n{textwrap.indent(generator_config, '  ')}\n"
        "config groups:\n"
        "  house=procthor house.path=FILE_OR_DIRECTORY\n"
        "  cluster=slurm cluster.partition=NAME      # `cluster=slurm --cfg job` lists its keys"
    )


def _run_program(program: GenerationProgram, args: argparse.Namespace) -> CommandOutput:
    if args.cfg:
        from datagen.generation.overrides import compose_config, expand_sweep

        runs = (
            [overrides for _, overrides in expand_sweep(args.overrides, args.config_dir)]
            if args.multirun
            else [args.overrides]
        )
        values = [compose_config(program.generator, overrides, args.config_dir) for overrides in runs]
        return CommandOutput(
            yaml.safe_dump_all(values, sort_keys=False).rstrip(), values if args.multirun else values[0]
        )
    try:
        outputs = _generate_runs(program, args)
    except KeyboardInterrupt as interrupt:
        interrupt.add_note("All finished work is kept. To continue, run the same command again.")
        raise
    if len(outputs) == 1 and not args.multirun:
        return outputs[0]
    texts = [output.text for output in outputs]
    data = [output.data for output in outputs]
    return CommandOutput("\n\n".join(texts), data, all(output.is_success for output in outputs))


def _generate_runs(program: GenerationProgram, args: argparse.Namespace) -> list[CommandOutput]:
    """Validate the settings of every run, and then execute the runs in order."""
    from datagen.generation.pipeline import run_generation
    from datagen.generation.spec_loading import load_generation_specs, load_sweep_specs
    from datagen_tools.generation_report import create_command_output

    load_specs = load_sweep_specs if args.multirun else load_generation_specs
    specs = load_specs(program.generator, args.overrides, args.config_dir, program.uses_prestaged_runs)
    if args.multirun:
        print(f"Sweeping {len(specs)} runs: {', '.join(str(spec.config.out) for spec in specs)}", file=sys.stderr)
    return [create_command_output(spec, run_generation(spec, program.stages)) for spec in specs]
