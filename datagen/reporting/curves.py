"""Computes scores against the memory budget, the gap since the evidence, and the length of the context."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from datagen.agents.solver_runs import FILE_MODEL, SolverRun
from datagen.audit.limited_memory_report import ALL_KINDS, SAMPLING_LABELS, LimitedMemoryTable
from datagen.dataset.parsing import CorruptFileError
from datagen.evaluation.dataset_index import GAP_AXIS, MAIN_GROUP, DatasetIndex
from datagen.evaluation.row_filter import get_label_sort_key
from datagen.reporting.grouping import Answer, format_title, has_chance, split_into_parts, summarize_answers
from datagen.reporting.run_labels import create_family_labelers
from datagen.reporting.schema import Curve, Estimate, ObserverCurve

logger = logging.getLogger(__name__)

BUDGET_AXIS = "pictures in memory, at most"
EVIDENCE_GAP_AXIS = "seconds since the evidence"  # A point's key is the lower bound of its range.
CONTEXT_AXIS = "minutes of context, at most"

type _AnswersByPoint = dict[tuple[str, int], list[Answer]]
"""Keyed by strategy label and x."""


def measure_observers(
    runs: Sequence[SolverRun], index: DatasetIndex | None, episode_count: int
) -> dict[str, LimitedMemoryTable]:
    """Measure the ideal observers on `episode_count` episodes of `index`, for the families that have a budget plot.

    A family is left out if some of `runs` answered it on another dataset, where the observers do not apply.
    """
    rows = [row for run in runs if run.image_budget and run.track == "reading" for row in run.rows]
    if index is None or not episode_count or not rows:
        return {}
    from datagen.audit.limited_memory import measure_limited_memories

    dataset_ids = {run.dataset_id for run in index.dataset.manifest.runs}
    families = {row.family for row in rows} - {row.family for row in rows if row.dataset_id not in dataset_ids}
    try:
        return measure_limited_memories(index.dataset, sorted(families), episode_count)
    except CorruptFileError as error:  # An answer key need not have the trajectories.
        logger.warning("the figures have no ideal observers: %s", error)
        return {}


def compute_curves(
    runs: Sequence[SolverRun], answers: Sequence[Answer], observers: Mapping[str, LimitedMemoryTable]
) -> tuple[list[Curve], list[ObserverCurve]]:
    """Return the curves of `answers` and of `observers`. A plot that would have a single x is left out."""
    curves: list[Curve] = []
    observer_curves: list[ObserverCurve] = []
    for (axis, title, model), points in _group_into_plots(runs, answers).items():
        plot = f"{title}, {model}"
        # The observers answer the main rows of a family on the reading track, and that title is the family's name.
        observer_table = observers.get(title) if axis == BUDGET_AXIS else None
        if not all(answer.row.details for answer in chain.from_iterable(points.values())):
            observer_table = None
        if observer_table:  # Observers are scored by slot or object.
            points = {key: list(chain.from_iterable(map(split_into_parts, group))) for key, group in points.items()}
        plot_curves = list(_compute_plot_curves(axis, plot, points))
        if plot_curves and observer_table:
            observer_curves += _get_observer_curves(plot, observer_table)
        if observer_table or len({x for curve in plot_curves for x in curve.points}) > 1:
            curves += plot_curves
    return curves, observer_curves


def _group_into_plots(
    runs: Sequence[SolverRun], answers: Sequence[Answer]
) -> dict[tuple[str, str, str], _AnswersByPoint]:
    """Group `answers` by axis, table title and model. A file that names no model joins the plots of every model."""
    budget_labelers = create_family_labelers(runs, ignored_setting="images")
    titled_answers = [(format_title(answer), answer) for answer in answers if answer.row.group == MAIN_GROUP]
    models_by_title: dict[str, dict[str, None]] = defaultdict(dict)
    for title, answer in titled_answers:
        if answer.run.model != FILE_MODEL:
            models_by_title[title][answer.run.model] = None
    plots: dict[tuple[str, str, str], _AnswersByPoint] = defaultdict(lambda: defaultdict(list))
    for title, answer in titled_answers:
        run, row = answer.run, answer.row
        points = {CONTEXT_AXIS: (answer.strategy, 2 ** math.ceil(math.log2(max(1, row.context_s / 60))))}
        if run.image_budget:
            points[BUDGET_AXIS] = budget_labelers[row.family](run), run.image_budget
        if row.details and GAP_AXIS in row.details.labels_by_axis:
            _, lower_bound_s, _ = get_label_sort_key(row.details.labels_by_axis[GAP_AXIS][0])
            points[EVIDENCE_GAP_AXIS] = answer.strategy, lower_bound_s
        for model in (models_by_title[title] if run.model == FILE_MODEL else None) or [run.model]:
            for axis, point in points.items():
                plots[axis, title, model][point].append(answer)
    return dict(sorted(plots.items(), key=lambda item: item[0][1]))


def _compute_plot_curves(axis: str, plot: str, points: _AnswersByPoint) -> Iterator[Curve]:
    """Yield one curve for every strategy in `points`.

    A point keeps only the rows that it shares with the points that it is compared with: all others against the budget,
    and otherwise those at the same x, because a different x implies different rows.
    """
    lines: dict[str, dict[int, list[Answer]]] = defaultdict(dict)
    is_chance_valid: dict[int, bool] = {}
    for x in sorted({x for _, x in points}):
        compared = [answers for (_, other_x), answers in points.items() if axis == BUDGET_AXIS or other_x == x]
        common_rows = set.intersection(*({answer.row_key for answer in answers} for answers in compared))
        if not common_rows:
            continue
        is_chance_valid[x] = has_chance(answer for answer in chain(*compared) if answer.row_key in common_rows)
        for (strategy, point_x), answers in points.items():
            if point_x == x:
                lines[strategy][x] = [answer for answer in answers if answer.row_key in common_rows]
    for strategy, line in lines.items():
        line_answers = list(chain.from_iterable(line.values()))
        metric = line_answers[0].row.primary_metric
        summaries = {x: summarize_answers(answers) for x, answers in line.items()}
        point_chances = {x: summary.chance[metric] for x, summary in summaries.items() if is_chance_valid[x]}
        yield Curve(
            plot=plot,
            axis=axis,
            strategy=strategy,
            metric=metric,
            points={x: Estimate.from_summary(summary, metric) for x, summary in summaries.items()},
            chance=summarize_answers(line_answers).chance[metric] if len(point_chances) == len(line) else None,
            # The gap can depend on the answer, so only the chance level of all rows holds.
            point_chances={} if axis == EVIDENCE_GAP_AXIS else point_chances,
        )


def _get_observer_curves(plot: str, table: LimitedMemoryTable) -> Iterator[ObserverCurve]:
    points_by_sampling: dict[str, dict[int, float]] = defaultdict(dict)
    for result in table.results:
        if result.kind == ALL_KINDS and result.frames:
            points_by_sampling[SAMPLING_LABELS[result.sampling]][result.frames] = result.accuracy
    for observer, points in points_by_sampling.items():
        yield ObserverCurve(plot=plot, observer=observer, episodes=table.episodes, points=points)
