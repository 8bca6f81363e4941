"""Groups the rows of runs into tables, so that every solver in a table has answered the same rows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from datagen.agents.records import RowRecord
from datagen.agents.solver_runs import EXECUTED_TRACK, SolverRun
from datagen.errors import UserError
from datagen.evaluation.aggregation import MetricSummary, ScoreSample, ScoreTable
from datagen.evaluation.dataset_index import MAIN_CUE, MAIN_GROUP


class Answer(NamedTuple):
    """One repeat of one row in one run."""

    run: SolverRun
    row: RowRecord
    strategy: str  # The run's label.

    @property
    def row_key(self) -> tuple[str, str]:
        return self.row.dataset_id, self.row.query_id


type AnswersBySolver = dict[tuple[str, str], list[Answer]]
"""Keyed by strategy label and model."""


def group_into_tables(answers: Sequence[Answer]) -> dict[str, AnswersBySolver]:
    """Group `answers` by table title. Only rows of one family, track, cue, `dataset_id` and group share a title."""
    dataset_counts = Counter(family for family, _ in {(answer.row.family, answer.row.dataset_id) for answer in answers})
    tables: dict[str, AnswersBySolver] = defaultdict(lambda: defaultdict(list))
    seen_keys = set()
    for answer in answers:
        row, model = answer.row, answer.run.model
        title = format_title(answer)
        if dataset_counts[row.family] > 1:
            title += f", level {row.level}, dataset {row.dataset_id}"
        if row.group != MAIN_GROUP:
            title += f", {row.group} rows"
        key = (title, answer.strategy, model, row.query_id, row.repeat)
        if key in seen_keys:
            raise UserError(
                f"two directories answer {row.query_id} with {answer.strategy} and {model}; give only one of them"
            )
        seen_keys.add(key)
        tables[title][answer.strategy, model].append(answer)
    return dict(table for title in sorted(tables) for table in _split_by_row_set(title, tables[title]))


def format_title(answer: Answer) -> str:
    title = answer.row.family + format_track_suffix(answer.run)
    if answer.row.cue != MAIN_CUE:
        title += f", cue {answer.row.cue}"
    return title


def format_track_suffix(run: SolverRun) -> str:
    if run.track == "reading":
        return ""
    return f", {run.track}" if run.track == EXECUTED_TRACK else f", {run.track} track"


def _split_by_row_set(title: str, solvers: AnswersBySolver) -> Iterator[tuple[str, AnswersBySolver]]:
    """Yield a table for every distinct set of rows that a solver answered, largest first.

    A table has every solver that answered all of its rows, restricted to those rows.
    """
    row_sets = {solver: frozenset(answer.row_key for answer in answers) for solver, answers in solvers.items()}
    distinct_sets = sorted(dict.fromkeys(row_sets.values()), key=len, reverse=True)
    for number, row_set in enumerate(distinct_sets, 1):
        table = title if len(distinct_sets) == 1 else f"{title}, row set {number} (n={len(row_set)})"
        covering_solvers = {
            solver: [answer for answer in answers if answer.row_key in row_set]
            for solver, answers in solvers.items()
            if row_set <= row_sets[solver]
        }
        yield table, covering_solvers


def summarize_answers(answers: Iterable[Answer]) -> MetricSummary:
    samples = [ScoreSample.from_values(answer.row.cluster, answer.row.scores, answer.row.chance) for answer in answers]
    return ScoreTable(samples).summarize_samples()


def has_chance(answers: Iterable[Answer]) -> bool:
    """Return whether all `answers` have a chance level. A run that selected rows by their answers stores none."""
    return all(answer.row.primary_metric in answer.row.chance for answer in answers)


def split_into_parts(answer: Answer) -> Iterator[Answer]:
    """Yield one answer for each slot or object of `answer`, with the scores and `details.parts` of that part."""
    details = answer.row.details
    if details is None:
        return
    for part in details.parts:
        update = {
            "scores": part.scores,
            "chance": part.chance if answer.row.chance else {},
            "primary_metric": details.part_metric,
            "details": details.model_copy(update={"parts": [part]}),
        }
        yield answer._replace(row=answer.row.model_copy(update=update))
