"""Scores single rows. `grade`, `eval`, `execute` and `report` all aggregate these scores.

The reach rates separate navigation from manipulation, for families that report the metric `reached`.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple, Self

from pydantic import BaseModel

from datagen import registry
from datagen.core.family import Family
from datagen.core.scoring import ROLLOUT_METRIC, AxisValues, ItemScore, MetricValues, RowScore
from datagen.dataset.schema import Row
from datagen.evaluation.aggregation import ScoreSample
from datagen.evaluation.dataset_index import MAIN_CUE, SHARED_AXES, DatasetIndex, get_row_axes
from datagen.evaluation.predictions import GROUND_TRUTH_NOTE, Prediction, Predictions, PredictionStatus
from datagen.evaluation.row_filter import RowFilter
from datagen.world.catalog import Catalog

PAIR_METRIC = "pair_ok"


class ScoredRow(NamedTuple):
    """One answer to a row, or one rollout of it, with its scores."""

    row: Row
    prediction: Prediction
    axes: AxisValues
    score: RowScore  # includes `PAIR_METRIC` if the row's twin was scored too
    primary_metric: str
    part_metric: str
    independent_axes: Collection[str]  # selecting rows or parts by any other axis invalidates the chance levels
    catalog: Catalog  # must be active while the family describes the row

    @property
    def status(self) -> PredictionStatus:
        return self.prediction.status

    @property
    def cluster(self) -> str:
        """The resampling unit. Twins share it, and so do the find and restore rows of one episode."""
        return f"{self.row.house}__{self.row.seed}"

    def create_sample(self, parts: Sequence[ItemScore] | None = None) -> ScoreSample:
        """Return the row's metrics and the part metric of `parts` (by default, of all its parts) for aggregation."""
        parts = self.score.item_scores if parts is None else parts
        return ScoreSample(
            self.cluster,
            self._collect_values(self.score.scores, [part.scores for part in parts]),
            self._collect_values(self.score.chance, [part.chance for part in parts]),
        )

    def _collect_values(
        self, row_values: Mapping[str, float], part_values: Sequence[Mapping[str, float]]
    ) -> dict[str, list[float]]:
        values = {metric: [value] for metric, value in row_values.items() if metric != PAIR_METRIC}
        per_part = [part[self.part_metric] for part in part_values if self.part_metric in part]
        if per_part and self.part_metric not in self.score.scores:
            values[self.part_metric] = per_part
            fraction_metric = f"{self.part_metric}_frac"
            if fraction_metric in values:
                values[fraction_metric] = [fmean(per_part)]
        if PAIR_METRIC in row_values:
            values[PAIR_METRIC] = [row_values[PAIR_METRIC]]
        return values


def score_rows(
    index: DatasetIndex, predictions: Predictions, rows: Sequence[Row], row_filter: RowFilter
) -> list[ScoredRow]:
    """Score the entry of `predictions` for every row in `rows`. A row without an entry is wrong.

    `row_filter` is the filter that selected `rows`. If it depends on a row's answer, that row gets no chance levels.
    """
    scored_rows = [_score_row(index, predictions, row, row_filter) for row in rows]
    scored_by_id = {scored.row.query_id: scored for scored in scored_rows}
    return [_add_pair_metric(scored, scored_by_id) for scored in scored_rows]


def _score_row(index: DatasetIndex, predictions: Predictions, row: Row, row_filter: RowFilter) -> ScoredRow:
    family = registry.get_family(row.family)
    prediction = predictions.by_query_id.get(row.query_id) or Prediction(row, 0, "missing")
    with index.load_catalog(row).activate():
        row_score = family.get_scorer(predictions.track).score(row, prediction.response)
        if GROUND_TRUTH_NOTE in predictions.notes:
            row_score = _apply_answer_chance(family, row, row_score)
    independent_axes = SHARED_AXES.union(family.get_independent_axes(row))
    if not independent_axes.issuperset(row_filter.labels_by_axis):
        row_score = row_score.drop_chance()
    return ScoredRow(
        row=row,
        prediction=prediction,
        axes=get_row_axes(row, index.get_settings(row)),
        score=row_score,
        primary_metric=family.get_primary_metric(predictions.track),
        part_metric=family.get_item_metric(predictions.track),
        independent_axes=independent_axes,
        catalog=index.load_catalog(row),
    )


def _apply_answer_chance(family: Family[Row], row: Row, rollout_score: RowScore) -> RowScore:
    """Return `rollout_score` with the question-answering track's chance levels.

    When ground truth supplies everything but the answer, a rollout succeeds by chance as often as its answer does.
    """
    answer_score = family.answer_scorer.score(row, None)
    parts = rollout_score.item_scores
    if len(parts) == len(answer_score.item_scores):
        answer_metric = family.get_item_metric("reading")
        rollout_metric = family.get_item_metric("execution")
        parts = [
            part._replace(chance=_replace_chance(part.chance, rollout_metric, answer_part.chance.get(answer_metric)))
            for answer_part, part in zip(answer_score.item_scores, parts, strict=True)
        ]
    chance = _replace_chance(rollout_score.chance, ROLLOUT_METRIC, answer_score.chance.get(family.primary_metric))
    return rollout_score._replace(item_scores=parts, chance=chance)


def _replace_chance(chance: Mapping[str, float], metric: str, value: float | None) -> Mapping[str, float]:
    """Return `chance` with `value` for `metric` and for every metric that it lists, unless `value` is None."""
    return chance if value is None else dict.fromkeys([metric, *chance], value)


def _add_pair_metric(scored: ScoredRow, scored_by_id: Mapping[str, ScoredRow]) -> ScoredRow:
    """Return `scored` with `PAIR_METRIC` (1 if both twins are solved), if its twin is in `scored_by_id`."""
    row = scored.row
    row_score = scored.score
    metric = scored.primary_metric
    if not row.twin_id:
        return scored
    twin = scored_by_id.get(row.twin_id if row.cue == MAIN_CUE else f"{row.twin_id}:{row.cue}")
    if twin is None:
        return scored
    scores = {**row_score.scores, PAIR_METRIC: bool(row_score.scores[metric] and twin.score.scores[metric])}
    chance = dict(row_score.chance)
    if metric in chance:
        chance[PAIR_METRIC] = chance[metric] ** 2
    return scored._replace(score=row_score._replace(scores=scores, chance=chance))


class ReachRates(BaseModel, frozen=True):
    SR_B: float  # the fraction of rows in which the base reached the object
    SR_C: float  # the fraction of rows in which the object was lifted
    lift_given_reached: float | None  # the fraction of the reached rows in which it was lifted

    @classmethod
    def from_scores(cls, row_scores: Sequence[MetricValues]) -> Self:
        """Return the rates of `row_scores`, which all have the metric `reached`."""
        lifted_when_reached = [scores[ROLLOUT_METRIC] for scores in row_scores if scores["reached"]]
        return cls(
            SR_B=fmean(scores["reached"] for scores in row_scores),
            SR_C=fmean(scores[ROLLOUT_METRIC] for scores in row_scores),
            lift_given_reached=fmean(lifted_when_reached) if lifted_when_reached else None,
        )


def compute_reach_rates(index: DatasetIndex, rollouts: Predictions, rows: Sequence[Row]) -> dict[str, ReachRates]:
    """Return the rates of `rollouts` on `rows`, for every family that has the metric `reached`."""
    scores_by_family: dict[str, list[MetricValues]] = defaultdict(list)
    for scored in score_rows(index, rollouts, rows, RowFilter()):
        if "reached" in scored.score.scores:
            scores_by_family[scored.row.family].append(scored.score.scores)
    return {family: ReachRates.from_scores(row_scores) for family, row_scores in scores_by_family.items()}
