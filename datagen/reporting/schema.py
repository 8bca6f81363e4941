"""The results that a report shows, and that `datagen report --json` prints."""

from typing import Self

from pydantic import BaseModel

from datagen.agents.records import Usage
from datagen.evaluation.aggregation import MetricSummary
from datagen.evaluation.scoring import ReachRates


class Estimate(BaseModel, frozen=True):
    value: float
    low: float  # The 95% interval, from a bootstrap over episodes.
    high: float
    rows: int  # A score counts every repeat of a row; a difference counts the row once.

    @classmethod
    def from_summary(cls, summary: MetricSummary, metric: str) -> Self:
        low, high = summary.intervals[metric]
        return cls(value=summary.shares[metric], low=low, high=high, rows=summary.n)


class SignificanceTest(BaseModel):
    p: float
    corrected_p: float  # By Holm's method, over all tests of the same type in the report.


class PairedDifference(Estimate, frozen=True):
    """A solver's score minus that of a reference solver, on the same rows."""

    reference_strategy: str
    reference_model: str
    test: SignificanceTest  # Two-sided.
    wins: list[str]  # The `query_id` of each row on which the solver scores higher.
    losses: list[str]


class SolverScore(BaseModel, frozen=True):
    """One strategy and one model, on rows that may be pooled."""

    table: str
    family: str
    strategy: str  # Includes the settings in which the runs differ.
    model: str
    metric: str
    score: Estimate
    chance: float | None
    coverage: float | None  # The fraction of rows whose memory has a frame of every finished unit.
    unreadable: int  # This and the next three fields count rows.
    abstained: int
    unmatched: int
    missing: int
    others: dict[str, float]  # The mean of each other metric.
    reach: ReachRates | None  # For rollouts that have the metric `reached`.
    image_budget: int | None
    is_ceiling: bool
    is_best: bool = False  # Among this model's strategies in the table that are not ceilings.
    above_chance: SignificanceTest | None = None  # One-sided.
    over_strategy: PairedDifference | None = None  # From the reference strategy.
    over_model: PairedDifference | None = None  # From the table's first model that has the same strategy.


class SplitScore(SolverScore, frozen=True):
    """A score on the rows, or the parts of rows, that have `label` on `axis`."""

    axis: str
    label: str


class CeilingRatio(BaseModel, frozen=True):
    table: str
    model: str
    ceiling: str
    ceiling_score: float
    best_other: str
    best_other_score: float
    ratio: float | None  # None if `best_other_score` is 0.


class UsageSummary(BaseModel, frozen=True):
    family: str | None  # None for the total of all families.
    strategy: str
    model: str
    usage: Usage
    cost: float | None


class Curve(BaseModel, frozen=True):
    plot: str
    axis: str
    strategy: str
    metric: str
    points: dict[int, Estimate]
    chance: float | None  # Pooled over the rows of all points.
    point_chances: dict[int, float]  # Only for points whose rows all have a chance level.


class ObserverCurve(BaseModel, frozen=True):
    """The accuracy of one of the audit's ideal observers, by its number of frames."""

    plot: str
    observer: str
    episodes: int
    points: dict[int, float]


class SolverAnswer(BaseModel, frozen=True):
    strategy: str
    model: str
    score: float  # The mean over repeats.
    text: str  # The first repeat's answer, or its status.
    reasoning: str | None


class ContestedRow(BaseModel, frozen=True):
    """A row that is a win or a loss in some paired difference, with every solver's answer."""

    table: str
    query_id: str
    dataset_id: str
    query: str | None  # None, as is `expected`, for a run of version 0.2.0 without `--dataset`.
    expected: str | None
    answers: list[SolverAnswer]


class RunComparison(BaseModel, frozen=True):
    reference_strategy: str
    reference_model: str
    scores: list[SolverScore]
    splits: list[SplitScore]
    ceiling_ratios: list[CeilingRatio]
    spending: list[UsageSummary]
    family_spending: list[UsageSummary]
    curves: list[Curve]
    observer_curves: list[ObserverCurve]
    contested_rows: list[ContestedRow]  # Up to `MAX_LINKED_ROWS` of each list of wins or losses.
    notes: list[str]
