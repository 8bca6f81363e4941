"""The memoryless solvers that need only rows: guessing from the commands, counting objects, and timing the stints."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from datagen.audit.learners import AuditSamples, predict_from_offsets, predict_nearest_mean
from datagen.audit.statistics import estimate_accuracy, factorize_ids
from datagen.core.measurements import AuditMeasurements, BaselineResult
from datagen.language.phrasing import format_count, format_list
from resume_gen.audit.cases import MAX_UNIT_COUNT, list_stints
from resume_gen.reference_release.conversion import K_SRC_RANGE
from resume_gen.schema import ResumeRow, Slot

_MAX_LEAKING_VALUE_COUNT = 2
_MIN_SLOTS_TO_INFER_RANGE = 20  # With fewer, a wider distribution of k_src could show only two values by chance.
_COUNT_REMEDY = "A dataset generated with k_src=balanced k_dst=balanced does not have this shortcut."
_TIMING_REMEDY = "A dataset generated with timing=balanced does not have this shortcut."
_SKEW_REMEDY = "m is not uniform, so every solver can exceed chance by this margin. In a generated dataset it is."
_SKIPPED_NOTE = (
    "This is the reference release, so only rows were read. Skipped, because they need scenes or trajectories: the "
    "solvers that use layout, poses, room order or motion, and the limited memories."
)


class _Case(NamedTuple):
    episode: str
    slot: Slot
    stints: Sequence[range]


def audit_rows(rows: Iterable[ResumeRow]) -> AuditMeasurements:
    """Evaluate the solvers on `rows`. Controls and slots without a stated n are reported, but not tested."""
    rows = sorted(rows, key=lambda row: row.episode)
    all_cases = [_Case(row.episode, slot, list_stints(row, slot.task_id)) for row in rows for slot in row.pending]
    cases = [case for case in all_cases if 1 <= len(case.stints) <= case.slot.m < case.slot.n <= MAX_UNIT_COUNT]
    results = [*_evaluate_main_solvers(_select_group(cases, "main"))]
    if controls := [case for case in _select_group(cases, "control") if case.slot.supply_detail]:
        destination_counts = _count_objects(controls)[1]
        results.append(_score_predictions("counting the destination", "controls", controls, destination_counts, None))
    if unstated := _select_group(cases, "n_not_stated"):
        predictions = _predict_from_commands(unstated)
        results.append(_score_predictions("guessing m, if told n", "n not stated", unstated, predictions, None))
    control_count = len(_select_group(all_cases, "control"))
    unstated_count = len(_select_group(all_cases, "n_not_stated"))
    notes = [
        f"Reported apart, and in no test: {format_count(control_count, 'control slot')} with k_dst 0, and "
        f"{format_count(unstated_count, 'slot')} whose command states no number.",
        _SKIPPED_NOTE,
    ]
    if excluded_count := len(all_cases) - len(cases):
        notes.append(
            f"No solver used {format_count(excluded_count, 'slot')} whose m is not from the stint count to n - 1."
        )
    leaks = list(_describe_source_leak([case.slot for case in all_cases]))
    return AuditMeasurements(len({row.episode for row in rows}), results, notes, leaks)


def _select_group(cases: Iterable[_Case], group: str) -> list[_Case]:
    return [case for case in cases if case.slot.axes["group"] == group]


def _describe_source_leak(slots: Sequence[Slot]) -> Iterator[str]:
    """Yield a notice if k_src has so few values in `slots` that the source count nearly determines r."""
    slot_counts = Counter(slot.pre_existing.src for slot in slots if slot.pre_existing.src is not None)
    if not 1 <= len(slot_counts) <= _MAX_LEAKING_VALUE_COUNT:
        return
    if slot_counts.total() < _MIN_SLOTS_TO_INFER_RANGE and not set(slot_counts) <= set(K_SRC_RANGE):
        return
    values = sorted(slot_counts)
    breakdown = format_list([f"{slot_counts[value]} with {value}" for value in values])
    yield (
        f"k_src is only {format_list(list(map(str, values)), 'or')} in {format_count(slot_counts.total(), 'slot')} "
        f"({breakdown}), so counting the source narrows r to at most two values without memory. {_COUNT_REMEDY}"
    )


def _evaluate_main_solvers(cases: Sequence[_Case]) -> Iterator[BaselineResult]:
    if not cases:
        return
    yield _score_predictions("guessing from the commands", "all", cases, _predict_from_commands(cases), _SKEW_REMEDY)
    log_durations = np.log1p([sum(map(len, case.stints)) for case in cases])
    predictions = predict_nearest_mean(_build_samples(cases), log_durations, factorize_ids(c.slot.type for c in cases))
    yield _score_predictions("a stopwatch on the stints", "all", cases, predictions, _TIMING_REMEDY)
    objects = [case for case in cases if case.slot.supply_detail]
    if not objects:
        return
    source_counts, destination_counts = _count_objects(objects)
    # Each count is paired with the sign of its correlation with m.
    source = (source_counts - np.array([case.slot.n for case in objects]), -1)
    destination = (destination_counts, 1)
    counts_by_solver = {
        "counting the source": [source],
        "counting the destination": [destination],
        "counting both heaps": [source, destination],
    }
    for solver, signed_counts in counts_by_solver.items():
        predictions = predict_from_offsets(_build_samples(objects), signed_counts)
        yield _score_predictions(solver, "objects", objects, predictions, _COUNT_REMEDY)


def _count_objects(cases: Sequence[_Case]) -> tuple[np.ndarray, np.ndarray]:
    """Return the object counts on the source and on the destination. All `cases` must be object tasks."""
    supplies = [(supply, case.slot.pre_existing) for case in cases if (supply := case.slot.supply_detail)]
    source_counts = np.array([supply.on for supply, _ in supplies])
    return source_counts, np.array([supply.at + (spares.dst or 0) for supply, spares in supplies])


def _predict_from_commands(cases: Sequence[_Case]) -> np.ndarray:
    """Predict the value of m minus the stint count that was most frequent in earlier episodes."""
    samples = _build_samples(cases)
    return predict_from_offsets(samples, [(samples.low, 1)])


def _build_samples(cases: Sequence[_Case]) -> AuditSamples:
    return AuditSamples(
        answer=np.array([case.slot.m for case in cases]),
        low=np.array([len(case.stints) for case in cases]),
        high=np.array([case.slot.n - 1 for case in cases]),
        episode=factorize_ids(case.episode for case in cases),
    )


def _score_predictions(
    solver: str, subset: str, cases: Sequence[_Case], predictions: np.ndarray, remedy: str | None
) -> BaselineResult:
    samples = _build_samples(cases)
    estimate = estimate_accuracy(predictions == samples.answer, samples.chance, samples.episode)
    return BaselineResult(solver, subset, estimate, remedy)
