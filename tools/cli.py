"""The `datagen` command.

A subcommand is a module of this package that is listed in `SUBCOMMANDS` and imported only when it is invoked. Its
docstring is its `--help`, and it defines `add_arguments(parser)` and `run(args) -> CommandOutput`.
"""

import argparse
import importlib
import json
import logging
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from datagen.errors import UserError
from datagen.utils.runtime import disable_thread_pools, tune_allocator

SUBCOMMANDS = {
    "generate": "generate a dataset with any installed generator",
    "validate": "check a dataset's files, labels and physics",
    "audit": "measure how well solvers without memory do",
    "inspect": "write a static site for browsing a dataset",
    "render": "add or replace videos and query images",
    "baseline": "write the answers of a reference solver",
    "grade": "score answer files",
    "execute": "execute answers with scripted skills and score the outcome",
    "rollout": "evaluate a policy server in closed loop",
    "export": "write a dataset in another format",
    "release": "merge datasets into one for publication, optionally without its answers",
    "reproduce": "generate a release again, and compare it with the original",
    "eval": "evaluate a served model with several memory strategies",
    "report": "compare runs, answer files and rollout files in tables and plots",
    "houses": "report what each house of a source supports",
    "objects": "try the models of an object library with the robot",
    "bench": "measure speed and acceptance rate on this machine",
}
EXIT_FAILURE = 1
EXIT_BAD_INPUT = 2
EXIT_INTERRUPTED = 130


@dataclass(frozen=True)
class CommandOutput:
    """A subcommand's result. Only this is written to standard output; progress goes to standard error."""

    text: str  # Human-readable output.
    data: object  # For `--json`: any nesting of pydantic models, dataclasses, paths and plain values.
    is_success: bool = True  # If False, the exit status is 1.

    def print_result(self, as_json: bool = False) -> int:
        """Print `text`, or `data` if `as_json` is set, and return the exit status."""
        text = self.text
        if as_json:
            from pydantic_core import to_json

            text = to_json(self.data, indent=2, inf_nan_mode="null", ensure_ascii=True).decode()
        try:
            encoding = sys.stdout.encoding or "utf-8"
            print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
        except BrokenPipeError:  # The reader, such as `head`, closed the pipe.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0 if self.is_success else EXIT_FAILURE


def check_minimum(option: str, value: int | None, minimum: int) -> None:
    if value is not None and value < minimum:
        raise UserError(f"{option} {value}: use {minimum} or more")


def parse_size(text: str) -> dict[str, int]:
    if not (match := re.fullmatch(r"(\d{1,9})\s*[xX]\s*(\d{1,9})", text.strip())):
        raise UserError(f"--size {text} is not a width and a height; write it as 640x480")
    return {"width": int(match[1]), "height": int(match[2])}


class _LogFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        message = super().format(record)
        return message if record.levelno < logging.WARNING else f"{record.levelname.lower()}: {message}"


@contextmanager
def _log_to_stderr() -> Iterator[None]:
    """Print the library's log records of level INFO and above while a command runs."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_LogFormatter())
    logger = logging.getLogger("datagen")
    previous_level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(previous_level)


def run_command(command: Callable[[], CommandOutput], as_json: bool = False) -> int:
    """Run `command`, print its output and return the exit status. `UserError` and Ctrl-C print no traceback."""
    try:
        with _log_to_stderr():
            return command().print_result(as_json)
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        if as_json:
            print(json.dumps({"error": str(error)}))
        return EXIT_BAD_INPUT
    except KeyboardInterrupt as interrupt:
        print("Stopped.", *getattr(interrupt, "__notes__", ()), file=sys.stderr)
        return EXIT_INTERRUPTED


def main(argv: Sequence[str] | None = None) -> int:
    disable_thread_pools()
    tune_allocator()
    arguments = sys.argv[1:] if argv is None else list(argv)
    if arguments[:1] == ["generate"]:  # It parses its own arguments, which are Hydra overrides.
        return int(importlib.import_module("datagen_tools.generate").run_generate_command(arguments[1:]))
    parser = argparse.ArgumentParser(
        prog="datagen",
        description="Tools for robot-memory datasets.",
    )
    subparsers = parser.add_subparsers(dest="subcommand", required=True, metavar="COMMAND")
    for name, summary in SUBCOMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter)
        if arguments[:1] == [name]:
            module = importlib.import_module(f"datagen_tools.{name}")
            subparser.description = module.__doc__
            module.add_arguments(subparser)
            subparser.add_argument("--json", action="store_true", help="print the result as JSON")
    args = parser.parse_args(arguments)
    return run_command(lambda: module.run(args), args.json)
