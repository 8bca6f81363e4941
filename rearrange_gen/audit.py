"""Memoryless baselines for find and restore. Answers are uniform over their options, so all should be at chance."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, cast

import numpy as np

from datagen.audit.learners import compute_argmax_credit, score_categorical_learner
from datagen.audit.statistics import estimate_accuracy
from datagen.constants import FPS
from datagen.core.measurements import AuditMeasurements, BaselineResult
from datagen.dataset.parsing import CorruptFileError
from datagen.dataset.reader import Dataset, EpisodeReader
from datagen.dataset.schema import MIN_BUDGET_STEPS
from datagen.planning.episode_plan import StateOverride
from datagen.world.house import BasePose
from rearrange_gen.audit_features import AuditedQuery, extract_audit_features
from rearrange_gen.schema import (
    UNMOVED_QUERY_KINDS,
    AuditFeatures,
    OrderFeatures,
    PlannedAnswer,
    RearrangePlannedRow,
    RearrangeRow,
    RearrangeSubtasks,
    get_pooled_kind,
)

_REMEDY = "Places are drawn uniformly, so rows were filtered or edited: use all rows, and run `datagen validate`."


class AuditCase(NamedTuple):
    """One queried object of a row."""

    episode: Hashable
    kind: str
    features: AuditFeatures
    answer: PlannedAnswer
    context_length: int  # In minutes for an episode, and in moves for a plan.
    budget_steps: int | None = None  # A plan has none.

    @property
    def option_count(self) -> int:
        return len(self.features.kinds) + self.features.can_be_absent


# Scores every option. The solver selects the highest score, and ties share the credit.
OptionScorer = Callable[[AuditFeatures], Sequence[float]]

_HEURISTICS: dict[str, OptionScorer] = {
    "the nearest place": lambda features: np.negative(features.distance_m).tolist(),
    "the farthest place": lambda features: features.distance_m,
    "the place most nearly in the query picture": lambda features: np.negative(features.turn_rad).tolist(),
    "the largest place": lambda features: features.area_m2,
    "the most crowded place, by exploring": lambda features: features.objects,
    "the least crowded place, by exploring": lambda features: np.negative(features.objects).tolist(),
    "the place last mentioned": lambda features: features.last_mention,
}
_COMMAND_HEURISTICS: dict[str, OptionScorer] = {
    "the place most often mentioned": lambda features: features.mentions,
    "the place least often mentioned": lambda features: np.negative(features.mentions).tolist(),
}
# For solvers that have located the moved object. The second argument is the index of its current location.
_SOURCE_HEURISTICS: dict[str, Callable[[AuditFeatures, int], Sequence[float]]] = {
    "another place in the object's room": lambda features, current_index: [
        room == features.rooms[current_index] for room in features.rooms
    ],
    "the place with most look-alikes": lambda features, current_index: features.doubles,
}
_TWIN_HEURISTICS: dict[str, OptionScorer] = {  # For solvers that have located both the target and its twin.
    "the alike object that is shut in": lambda features: features.inside,
    "the nearer alike object": _HEURISTICS["the nearest place"],
    "the alike object among more look-alikes": lambda features: features.doubles,
}
# For solvers that have located every object that could answer a `find_order` query.
_ORDER_HEURISTICS: dict[str, Callable[[AuditFeatures, OrderFeatures], Sequence[float]]] = {
    "the object nearest to the named one": lambda features, order: np.negative(order.reference_distance_m).tolist(),
    "the object farthest from the named one": lambda features, order: order.reference_distance_m,
    "the object nearest to the robot": lambda features, order: np.negative(features.distance_m).tolist(),
    "the object among the fewest look-alikes": lambda features, order: np.negative(features.doubles).tolist(),
}
_CATEGORY_ENCODERS: dict[str, Callable[[OrderFeatures, str], Hashable]] = {
    "the usual category": lambda order, category: category,
    "the category that usually precedes the named one": lambda order, category: (order.reference_category, category),
}
_OPTION_ENCODERS: dict[str, Callable[[AuditCase], Iterable[Hashable]]] = {  # One categorical feature per option.
    "common sense: the category's usual furniture": lambda case: (
        (case.answer.category, kind) for kind in case.features.kinds
    ),
    "common sense: the category's usual room": lambda case: (
        (case.answer.category, room) for room in case.features.rooms
    ),
    "the usual position in the list of options": lambda case: range(len(case.features.kinds)),
    "the usual distance for a context this long": lambda case: (
        (case.context_length, rank) for rank in np.argsort(np.argsort(case.features.distance_m)).tolist()
    ),
}


def audit_planned_rows(rows: Iterable[RearrangePlannedRow], config: object) -> AuditMeasurements:
    """Evaluate the memoryless baselines on planned `rows`."""
    return _audit_cases(
        [
            AuditCase((row.house, row.seed), get_pooled_kind(row.kind), row.hints, answer, row.length)
            for row in rows
            for answer in row.answers
        ]
    )


def audit_episodes(family: str, row_model: type[RearrangeRow], dataset: Dataset, config: object) -> AuditMeasurements:
    """Evaluate the memoryless baselines on the rows of `family` in `dataset`."""
    cases: list[AuditCase] = []
    for episode_name, rows in groupby(dataset.read_rows(family, row_model), lambda row: row.episode):
        cases += _iter_episode_cases(dataset.get_episode_reader(family, episode_name), rows)
    return _audit_cases(cases)


def _audit_cases(cases: Sequence[AuditCase]) -> AuditMeasurements:
    return AuditMeasurements(len({case.episode for case in cases}), list(evaluate_memoryless_baselines(cases)))


def _iter_episode_cases(reader: EpisodeReader, rows: Iterable[RearrangeRow]) -> Iterator[AuditCase]:
    house = reader.load_house()
    subtasks = reader.load_subtasks(RearrangeSubtasks)
    overrides = reader.load_state_overrides()
    for row in rows:
        cut_frame = row.context_frames[1]
        try:
            query = AuditedQuery(
                kind=row.kind,
                answers=[(answer.obj, answer.surface_id) for answer in row.answers],
                moves=subtasks.get_moves_before(cut_frame),
                override=_read_cut_pose(reader, row) if subtasks.continuous else overrides[row.state_id],
                is_continuous=subtasks.continuous,
                offers_absent=row.offers_absent,
                absent_category=row.absent_category,
                reference_obj=row.reference_obj,
                category_options=row.category_options,
            )
            features, planned_answers = extract_audit_features(house, subtasks.places, query)
        except KeyError as missing_key:
            raise CorruptFileError(reader.directory, f"it has no {missing_key}, which {row.query_id} needs") from None
        context_minutes = (cut_frame + 1) // (60 * FPS)
        for answer in planned_answers:
            yield AuditCase(row.episode, row.pooled_kind, features, answer, context_minutes, row.budget_steps)


def _read_cut_pose(reader: EpisodeReader, row: RearrangeRow) -> StateOverride:
    """Return an override that holds only the base pose of the recorded start state of `row`."""
    return StateOverride("final_state", BasePose(*reader.load_state(row.state_id).qpos[:3].tolist()))


def evaluate_memoryless_baselines(cases: Sequence[AuditCase]) -> Iterator[BaselineResult]:
    """Yield one result for each solver and each query kind in `cases` that it applies to."""
    for kind in sorted({case.kind for case in cases}):
        yield from _evaluate_option_solvers(kind, [case for case in cases if case.kind == kind])
    for kind in ("restore_moved", "restore_previous"):
        if source_cases := [case for case in cases if case.kind == kind and case.answer.now is not None]:
            yield from _evaluate_source_solvers(kind, source_cases)
    if absence_cases := [case for case in cases if case.features.can_be_absent]:
        yield from _evaluate_absence_solvers(absence_cases)
    if order_cases := [case for case in cases if case.answer.order]:
        yield from _evaluate_order_solvers(order_cases)
    if twin_cases := [case for case in cases if case.answer.twin not in (None, case.answer.option)]:
        yield from _evaluate_twin_solvers(twin_cases)


def _evaluate_option_solvers(kind: str, cases: Sequence[AuditCase]) -> Iterator[BaselineResult]:
    """Evaluate the solvers that select among all options, on `cases` of one query `kind`."""
    chance = [1 / case.option_count for case in cases]
    heuristics = _HEURISTICS | _COMMAND_HEURISTICS if kind in UNMOVED_QUERY_KINDS else _HEURISTICS
    for solver, score_options in heuristics.items():
        # These solvers never select "absent", the last option.
        hits = [compute_argmax_credit([*score_options(case.features), -np.inf], case.answer.option) for case in cases]
        yield _build_result(kind, cases, chance, solver, hits)
    for solver, encode_options in _OPTION_ENCODERS.items():
        samples = [
            ([*encode_options(case), ("absent", case.answer.category)][: case.option_count], case.answer.option)
            for case in cases
        ]
        hits = score_categorical_learner((case.episode for case in cases), samples)
        yield _build_result(kind, cases, chance, solver, hits)


def _evaluate_source_solvers(kind: str, cases: Sequence[AuditCase]) -> Iterator[BaselineResult]:
    """Evaluate the solvers that locate the moved object, and so can exclude its current location as its source."""
    chance = [1 / (len(case.features.kinds) - 1) for case in cases]
    for solver, score_options in _SOURCE_HEURISTICS.items():
        hits = []
        for case in cases:
            current_index = case.answer.now or 0
            scores = list(score_options(case.features, current_index))
            scores[current_index] = -1.0
            hits.append(compute_argmax_credit(scores, case.answer.option))
        yield _build_result(kind, cases, chance, f"{solver}, by exploring", hits)


def _evaluate_twin_solvers(cases: Sequence[AuditCase]) -> Iterator[BaselineResult]:
    """Evaluate the solvers that locate the target and its twin, and select one of the two."""
    for solver, score_options in _TWIN_HEURISTICS.items():
        hits = []
        for case in cases:
            scores = score_options(case.features)
            hits.append(compute_argmax_credit([scores[case.answer.option], scores[case.answer.twin or 0]], 0))
        yield _build_result("find_target", cases, [0.5] * len(cases), f"{solver}, by exploring", hits)


def _evaluate_absence_solvers(cases: Sequence[AuditCase]) -> Iterator[BaselineResult]:
    """Evaluate the solvers that decide whether to answer "absent", and otherwise select a location at random."""
    chance = [1 / case.option_count for case in cases]
    predictions = {"absent, always": [True] * len(cases)}
    if all(case.budget_steps for case in cases):
        predictions["absent if the step budget is the minimum"] = [
            case.budget_steps == MIN_BUDGET_STEPS for case in cases
        ]
    for solver, predicts_absent in predictions.items():
        hits = [
            compute_argmax_credit([0] * len(case.features.kinds) + [1 if is_absent else -1], case.answer.option)
            for case, is_absent in zip(cases, predicts_absent, strict=True)
        ]
        yield _build_result("find_distractor", cases, chance, solver, hits)


def _evaluate_order_solvers(cases: Sequence[AuditCase]) -> Iterator[BaselineResult]:
    """Evaluate the solvers that guess the category, and those that locate all possible answers and select one."""
    orders = [cast(OrderFeatures, case.answer.order) for case in cases]
    chance = [1 / len(order.category_options) for order in orders]
    for solver, encode_category in _CATEGORY_ENCODERS.items():
        samples = [
            (
                [encode_category(order, category) for category in order.category_options],
                order.category_options.index(case.answer.category),
            )
            for case, order in zip(cases, orders, strict=True)
        ]
        hits = score_categorical_learner((case.episode for case in cases), samples)
        yield _build_result("find_order", cases, chance, solver, hits)
    chance = [1 / (1 + len(order.other_candidates)) for order in orders]
    for solver, score_options in _ORDER_HEURISTICS.items():
        hits = []
        for case, order in zip(cases, orders, strict=True):
            scores = score_options(case.features, order)
            candidates = case.answer.option, *order.other_candidates
            hits.append(compute_argmax_credit([scores[index] for index in candidates], 0))
        yield _build_result("find_order", cases, chance, f"{solver}, by exploring", hits)


def _build_result(
    kind: str, cases: Sequence[AuditCase], chance: Sequence[float], solver: str, hits: Sequence[float]
) -> BaselineResult:
    return BaselineResult(solver, kind, estimate_accuracy(hits, chance, (case.episode for case in cases)), _REMEDY)
