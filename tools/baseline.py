"""Write the answers of a reference solver, for `datagen grade`: to the main rows and the ablations."""

import argparse
import json
from functools import partial
from itertools import chain
from pathlib import Path

from datagen import registry
from datagen.errors import UserError
from datagen.evaluation.row_filter import RowFilter
from datagen.language.phrasing import format_count, format_list
from datagen.utils.paths import expand_user_path
from datagen_tools.cli import CommandOutput

_LINE_PREFIX = b'{"query_id": '


def add_arguments(parser: argparse.ArgumentParser) -> None:
    families = (family for name in registry.list_generator_names() for family in registry.get_generator(name).families)
    listing = "; ".join(f"{family.name}: {', '.join(family.baselines)}" for family in families if family.baselines)
    parser.add_argument("root", type=Path, metavar="ROOT", help="the dataset root")
    parser.add_argument("solver", metavar="SOLVER", help=f"by family, {listing}")
    parser.add_argument("-o", "--out", type=Path, metavar="FILE", help="the file to write (default: SOLVER.jsonl)")
    parser.add_argument("--family", metavar="NAME", help="answer only this family's rows")


def run(args: argparse.Namespace) -> CommandOutput:
    from datagen.evaluation.external_index import open_labeled_index
    from datagen.utils.output_files import write_output_file

    output_path = expand_user_path(args.out or f"{args.solver}.jsonl")
    index = open_labeled_index(args.root)
    index.dataset.check_output_path(output_path)
    answers = compute_baseline_answers(args.root, args.solver, args.family)
    lines = _format_lines(answers)
    write_output_file(output_path, "".join(lines), partial(_is_baseline_output, args.root, lines))
    text = f"Wrote {format_count(len(answers), 'answer')} of {args.solver} to {output_path}."
    text += "".join(f"\nNote: {note}" for note in index.notes)
    return CommandOutput(
        text, {"solver": args.solver, "answers": len(answers), "out": output_path, "notes": index.notes}
    )


def _format_lines(answers: list[dict[str, object]]) -> list[str]:
    return [json.dumps(answer, ensure_ascii=False) + "\n" for answer in answers]


def _is_baseline_output(root: Path, new_lines: list[str], path: Path) -> bool:
    """Return whether `new_lines`, or the answers of one solver for the dataset at `root`, have every line of `path`."""
    from datagen.evaluation.external_index import open_labeled_index

    with path.open("rb") as file:
        if file.read(len(_LINE_PREFIX)) != _LINE_PREFIX:
            return False
    stored_lines = set(path.read_bytes().splitlines(keepends=True))
    solvers = dict.fromkeys(
        name
        for family in open_labeled_index(root).select_families(None)
        for name in registry.get_family(family).baselines
    )
    candidates = chain([new_lines], (_format_lines(compute_baseline_answers(root, solver)) for solver in solvers))
    return any(stored_lines <= {line.encode() for line in lines} for lines in candidates)


def compute_baseline_answers(root: Path | str, solver: str, family: str | None = None) -> list[dict[str, object]]:
    """Return the answers of `solver` to all rows of `family`, or of every family that has this baseline."""
    from datagen.core.scoring import LogEntry
    from datagen.dataset.schema import Row
    from datagen.evaluation.dataset_index import ALL_CUES
    from datagen.evaluation.external_index import open_labeled_index
    from datagen.evaluation.history import build_log

    index = open_labeled_index(root)
    baselines = {name: index.get_baselines(name) for name in index.select_families(family)}
    families = [name for name, solvers in baselines.items() if solver in solvers]
    if not families:
        solvers = list(dict.fromkeys(name for names in baselines.values() for name in names))
        raise UserError(
            f"there is no baseline {solver!r} for {format_list(list(baselines))} rows; use {format_list(solvers, 'or')}"
        )

    def read_log(row: Row, seen: bool = False) -> list[LogEntry]:
        return build_log(index, row, index.load_sightings(row) if seen else ())

    def answer_row(row: Row) -> dict[str, object]:
        with index.load_catalog(row).activate():
            response = baselines[row.family][solver](row, partial(read_log, row), index.get_settings(row))
        return {"query_id": row.query_id, "dataset_id": row.dataset_id, **response.model_dump(), "abstain": False}

    rows = index.select_rows(RowFilter.from_axes(family=families, cue=ALL_CUES))
    rows.sort(key=lambda row: row.query_id)  # groups the rows by episode, so that its cached labels are loaded once
    return [answer_row(row) for row in rows]
