"""Computes a report's scores, splits and paired differences. Runs are compared only on the same rows."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from statistics import fmean

from datagen.agents.solver_runs import FILE_MODEL, SolverRun
from datagen.audit.limited_memory_report import LimitedMemoryTable
from datagen.evaluation.row_reports import format_answer
from datagen.evaluation.scoring import ReachRates
from datagen.reporting.curves import compute_curves
from datagen.reporting.grouping import Answer, AnswersBySolver, group_into_tables, has_chance, summarize_answers
from datagen.reporting.run_labels import PRIVILEGED_MARK, choose_reference, create_family_labelers
from datagen.reporting.schema import (
    CeilingRatio,
    ContestedRow,
    Estimate,
    PairedDifference,
    RunComparison,
    SolverAnswer,
    SolverScore,
    SplitScore,
)
from datagen.reporting.significance import (
    apply_holm_correction,
    average_repeats,
    compare_with_chance,
    compute_paired_difference,
)
from datagen.reporting.spending import sum_family_usage, sum_usage
from datagen.reporting.splits import check_split_axes, split_table

MAX_LINKED_ROWS = 30  # Of each list of wins or losses. It bounds the size of the page.
_MAX_ANSWER_LENGTH = 400  # In characters, of an answer and of its reasoning.


def compare_runs(
    runs: Sequence[SolverRun],
    against: str | None = None,
    by: Sequence[str] = (),
    get_observers: Callable[[], Mapping[str, LimitedMemoryTable]] = dict,
) -> RunComparison:
    """Compare `runs`, overall and split by each axis in `by`.

    Differences are taken from the strategy `against` (by default `blind`) and from the first model. `get_observers`
    returns the audit's ideal observers by family. It is slow, so it is called only after the arguments are checked.
    """
    labelers = create_family_labelers(runs)
    answers = [Answer(run, row, labelers[row.family](run)) for run in runs for row in run.rows]
    check_split_axes(runs, by)
    reference_strategy = choose_reference(list(dict.fromkeys(answer.strategy for answer in answers)), against)
    scores: list[SolverScore] = []
    splits: list[SplitScore] = []
    ceiling_ratios: list[CeilingRatio] = []
    contested_rows: list[ContestedRow] = []
    for title, solvers in group_into_tables(answers).items():
        table_scores = _add_tests(_score_table(title, solvers), solvers, against)
        scores += table_scores
        ceiling_ratios += _compute_ceiling_ratios(table_scores)
        contested_rows += _collect_contested_rows(table_scores, solvers)
        for axis in dict.fromkeys(by):
            for label, cell in split_table(solvers, axis, answers):
                splits += [SplitScore(**dict(score), axis=axis, label=label) for score in _score_table(title, cell)]
    apply_holm_correction(difference.test for score in scores for difference in get_differences(score))
    apply_holm_correction(score.above_chance for score in scores if score.above_chance)
    notes = list(dict.fromkeys(note for run in runs for note in run.notes))
    if any(run.is_ceiling for run in runs):
        notes.insert(0, f"{PRIVILEGED_MARK} knows the simulator's own account, and so is a ceiling.")
    curves, observer_curves = compute_curves(runs, answers, get_observers())
    return RunComparison(
        reference_strategy=reference_strategy,
        reference_model=runs[0].model,
        scores=scores,
        splits=splits,
        ceiling_ratios=ceiling_ratios,
        spending=list(sum_usage(runs)),
        family_spending=list(sum_family_usage(runs)),
        curves=curves,
        observer_curves=observer_curves,
        contested_rows=contested_rows,
        notes=notes,
    )


def get_differences(score: SolverScore) -> list[PairedDifference]:
    return [difference for difference in (score.over_strategy, score.over_model) if difference]


def _score_table(table: str, solvers: AnswersBySolver) -> list[SolverScore]:
    """Return a score for every one of `solvers`, which all answered the same rows."""
    is_chance_valid = has_chance(chain.from_iterable(solvers.values()))
    scores = [_score_solver(table, answers, is_chance_valid) for answers in solvers.values()]
    values_by_model = defaultdict(list)
    for score in scores:
        if not score.is_ceiling:
            values_by_model[score.model].append(score.score.value)

    def is_best(score: SolverScore) -> bool:
        values = values_by_model[score.model]
        return not score.is_ceiling and score.score.value == max(values) > min(values)

    return [score.model_copy(update={"is_best": is_best(score)}) for score in scores]


def _score_solver(table: str, answers: Sequence[Answer], is_chance_valid: bool) -> SolverScore:
    run = answers[0].run
    rows = [answer.row for answer in answers]
    metric = rows[0].primary_metric
    summary = summarize_answers(answers)
    has_frames = any(row.covered is not None for row in rows)
    has_reach = all("reached" in row.scores for row in rows)
    return SolverScore(
        table=table,
        family=rows[0].family,
        strategy=answers[0].strategy,
        model=run.model,
        metric=metric,
        score=Estimate.from_summary(summary, metric),
        chance=summary.chance[metric] if is_chance_valid else None,
        coverage=fmean(bool(row.covered) for row in rows) if has_frames else None,
        unreadable=sum(row.status == "unreadable" for row in rows),
        abstained=sum(row.status == "abstained" for row in rows),
        unmatched=sum(bool(row.unmatched) for row in rows),
        missing=sum(row.status == "missing" for row in rows),
        others={name: value for name, value in summary.shares.items() if name != metric},
        reach=ReachRates.from_scores([row.scores for row in rows]) if has_reach else None,
        image_budget=run.image_budget,
        is_ceiling=run.is_ceiling,
    )


def _add_tests(scores: Sequence[SolverScore], solvers: AnswersBySolver, against: str | None) -> list[SolverScore]:
    """Return `scores` with their paired differences, and their tests against chance."""
    rows_by_solver = {solver: [answer.row for answer in answers] for solver, answers in solvers.items()}
    reference_strategy = choose_reference(list(dict.fromkeys(label for label, _ in solvers)), against, required=False)

    def compute_difference(solver: tuple[str, str], candidates: Sequence[tuple[str, str]]) -> PairedDifference | None:
        if not candidates or candidates[0] == solver:
            return None
        return compute_paired_difference(rows_by_solver[solver], rows_by_solver[candidates[0]], *candidates[0])

    tested_scores = []
    for score in scores:
        solver = score.strategy, score.model
        references = [other for other in solvers if other[0] == reference_strategy]
        same_model = [other for other in references if other[1] == score.model]
        # A file that names no model has no reference of its own, and is the reference of every model.
        any_model = [other for other in references if FILE_MODEL in (other[1], score.model)]
        update = {
            "over_strategy": compute_difference(solver, same_model or any_model),
            "over_model": compute_difference(solver, [other for other in solvers if other[0] == score.strategy]),
            "above_chance": None if score.chance is None else compare_with_chance(rows_by_solver[solver]),
        }
        tested_scores.append(score.model_copy(update=update))
    return tested_scores


def _compute_ceiling_ratios(scores: Sequence[SolverScore]) -> Iterator[CeilingRatio]:
    """Yield the ratio of each ceiling in `scores` to the best strategy of the same model that is not a ceiling."""
    for ceiling in scores:
        others = [score for score in scores if score.model == ceiling.model and not score.is_ceiling]
        if ceiling.is_ceiling and others:
            best = max(others, key=lambda score: score.score.value)
            yield CeilingRatio(
                table=ceiling.table,
                model=ceiling.model,
                ceiling=ceiling.strategy,
                ceiling_score=ceiling.score.value,
                best_other=best.strategy,
                best_other_score=best.score.value,
                ratio=ceiling.score.value / best.score.value if best.score.value else None,
            )


def _collect_contested_rows(scores: Sequence[SolverScore], solvers: AnswersBySolver) -> Iterator[ContestedRow]:
    query_ids = {
        query_id
        for score in scores
        for difference in get_differences(score)
        for query_id in (*difference.wins[:MAX_LINKED_ROWS], *difference.losses[:MAX_LINKED_ROWS])
    }
    answers_by_id = defaultdict(list)
    records = {}
    for (strategy, model), answers in solvers.items():
        rows = [answer.row for answer in answers if answer.row.query_id in query_ids]
        means = average_repeats(rows)
        for row in (row for row in rows if row.repeat == 0):
            if row.details or row.query_id not in records:
                records[row.query_id] = row
            answers_by_id[row.query_id].append(
                SolverAnswer(
                    strategy=strategy,
                    model=model,
                    score=means[row.query_id],
                    text=_shorten_text(format_answer(row.answer)) if row.answer else row.status,
                    reasoning=row.reasoning and _shorten_text(row.reasoning),
                )
            )
    for query_id, row in sorted(records.items()):
        yield ContestedRow(
            table=scores[0].table,
            query_id=query_id,
            dataset_id=row.dataset_id,
            query=row.details.query if row.details else None,
            expected=row.details.expected if row.details else None,
            answers=answers_by_id[query_id],
        )


def _shorten_text(text: str) -> str:
    return text if len(text) <= _MAX_ANSWER_LENGTH else f"{text[:_MAX_ANSWER_LENGTH]}…"
