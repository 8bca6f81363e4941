"""Splits a table's rows, or their slots and objects, by an axis."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from datagen.agents.solver_runs import SolverRun
from datagen.errors import UserError
from datagen.evaluation.row_filter import format_axis_labels, get_label_sort_key
from datagen.language.phrasing import format_list
from datagen.reporting.grouping import Answer, AnswersBySolver, format_title, split_into_parts


def check_split_axes(runs: Sequence[SolverRun], axes: Collection[str]) -> None:
    """Raise a `UserError` unless all `runs` record their rows' axes, and some row has each of `axes`."""
    if not axes:
        return
    known_axes: set[str] = set()
    for run in runs:
        for row in run.rows:
            if row.details is None:
                raise UserError(f"{run.path} records no axes to split by; add --dataset ROOT, the dataset of that run")
            known_axes.update(row.details.labels_by_axis, *(part.axes for part in row.details.parts))
    if unknown_axes := [axis for axis in axes if axis not in known_axes]:
        choices = format_list(sorted(known_axes), "or")
        raise UserError(f"there is no axis {unknown_axes[0]!r} to split by; use {choices}")


def split_table(
    solvers: AnswersBySolver, axis: str, all_answers: Sequence[Answer]
) -> list[tuple[str, AnswersBySolver]]:
    """Return each label of `axis` with its share of `solvers`. A family that lacks `axis` has no labels.

    As in `datagen grade`, a part counts under its own group, so parts may come from other rows in `all_answers`.
    """
    first = next(iter(solvers.values()))[0]
    assert first.row.details, "check_split_axes rejects rows without details"
    is_row_axis = axis in first.row.details.labels_by_axis
    other_groups = {} if is_row_axis else _select_other_groups(solvers, first, all_answers)
    cells: dict[str, AnswersBySolver] = defaultdict(lambda: defaultdict(list))
    for solver, answers in solvers.items():
        for answer in (*answers, *other_groups.get(solver, ())):
            for label, member in _iter_members(answer, axis, first.row.group):
                cells[label][solver].append(member)
    return [(label, cells[label]) for label in sorted(cells, key=get_label_sort_key)]


def _select_other_groups(solvers: AnswersBySolver, first: Answer, all_answers: Sequence[Answer]) -> AnswersBySolver:
    """Return the rows that all `solvers` answered, and that only their group excludes from the table of `first`."""
    selected: AnswersBySolver = {solver: [] for solver in solvers}
    table_key = format_title(first), first.row.dataset_id
    for answer in all_answers:
        solver = answer.strategy, answer.run.model
        is_other_group = solver in selected and answer.row.group != first.row.group
        if is_other_group and (format_title(answer), answer.row.dataset_id) == table_key:
            selected[solver].append(answer)
    common_rows = set.intersection(*({answer.row_key for answer in answers} for answers in selected.values()))
    return {
        solver: [answer for answer in answers if answer.row_key in common_rows] for solver, answers in selected.items()
    }


def _iter_members(answer: Answer, axis: str, group: str) -> Iterator[tuple[str, Answer]]:
    """Yield each label of `answer` on `axis`, with the row or, for an axis of parts, a part in `group`."""
    details = answer.row.details
    assert details, "check_split_axes rejects rows without details"
    if axis not in details.independent_axes:
        answer = answer._replace(row=answer.row.model_copy(update={"chance": {}}))
    if axis not in details.labels_by_axis:
        for part, member in zip(details.parts, split_into_parts(answer), strict=True):
            if axis in part.axes and part.axes.get("group", answer.row.group) == group:
                yield from ((label, member) for label in format_axis_labels(part.axes[axis]))
        return
    if axis in details.per_part_axes:
        # This mean covers all parts of the row, including those that have another label.
        scores = {name: value for name, value in answer.row.scores.items() if name != f"{details.part_metric}_frac"}
        answer = answer._replace(row=answer.row.model_copy(update={"scores": scores}))
    yield from ((label, answer) for label in details.labels_by_axis[axis])
