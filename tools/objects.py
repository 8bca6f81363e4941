"""Import each model of an object library, try it with the robot, and write a contact sheet.

    datagen objects my_objects
    datagen objects my_objects --categories Toy_Bus Toy_Lion --out toys.png

The robot picks each object up, carries it, places it on a countertop, and puts it in a drawer.
Exits with status 1 if a model is not usable.
"""

import argparse
from typing import TYPE_CHECKING

from datagen.utils.paths import expand_user_path
from datagen_tools.cli import CommandOutput, check_minimum

if TYPE_CHECKING:
    from datagen.object_import.trials import ModelReport


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIRECTORY", help="the directory that has objects.yaml")
    parser.add_argument("--categories", nargs="+", metavar="NAME", help="only these categories")
    parser.add_argument("--out", default="objects.png", metavar="FILE", help="the contact sheet (default: %(default)s)")
    parser.add_argument("--workers", type=int, metavar="N", help="processes (default: every usable core)")


def run(args: argparse.Namespace) -> CommandOutput:
    check_minimum("--workers", args.workers, 1)
    from datagen.object_import.contact_sheet import is_contact_sheet, write_contact_sheet
    from datagen.object_import.trials import run_model_trials
    from datagen.utils.files import wrap_disk_errors
    from datagen.utils.output_files import check_output_file

    sheet_path = expand_user_path(args.out).absolute()
    check_output_file(sheet_path, is_contact_sheet)
    trials = run_model_trials(expand_user_path(args.directory), args.categories, args.workers)
    with wrap_disk_errors(sheet_path):
        write_contact_sheet(sheet_path, trials)
    reports = [trial.report for trial in trials]
    usable_count = sum(report.usable for report in reports)
    summary = f"Usable models: {usable_count} of {len(reports)}. The contact sheet is {args.out}."
    data = {"models": reports, "usable": usable_count, "contact_sheet": sheet_path}
    return CommandOutput("\n".join([*map(_format_report, reports), "", summary]), data, usable_count == len(reports))


def _format_report(report: ModelReport) -> str:
    if not report.usable or not report.size:
        return f"FAIL  {report.category} ({report.model}): {report.why_not}"
    warning = f"\n      warning: {report.warning}" if report.warning else ""
    size = " x ".join(f"{100 * extent:.1f}" for extent in report.size)
    return (
        f"ok    {report.category} ({report.model}): {report.name}, {report.plural}; "
        f"scale {report.scale}, {size} cm, {report.mass_kg} kg{warning}"
    )
