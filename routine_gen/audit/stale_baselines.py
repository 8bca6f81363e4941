"""Solvers that remember the evidence of a rule that changes, but do not update: they ignore which came last."""

from collections import Counter
from collections.abc import Iterator, Sequence

from datagen.audit.statistics import estimate_accuracy
from datagen.core.measurements import BaselineResult
from routine_gen.audit.memoryless_baselines import AuditCase
from routine_gen.config import RoutineConfig

_SUBSET = "objects of changed rules"
_BALANCED_REMEDY = "By every cut, a rule that changes must have as much evidence in one receptacle as in the other."
_FIRST_EVIDENCE_REMEDY = "A rule must not end where it started more often than by chance."


def evaluate_stale_baselines(cases: Sequence[AuditCase], config: RoutineConfig) -> Iterator[BaselineResult]:
    """Yield the accuracy of each solver on the objects of `cases` whose rule has changed, if there are any."""
    pair_names = []
    majority_hits = []
    first_hits = []
    for case in cases:
        for class_name, _, answer in case.objects:
            if history := case.receptacle_histories.get(class_name):
                pair_names.append(case.pair_name)
                # Sorting breaks a tie by name, and not by the order of the evidence.
                majority_hits.append(Counter(sorted(history)).most_common(1)[0][0] == answer)
                first_hits.append(history[0] == answer)
    if not pair_names:
        return
    accuracy = estimate_accuracy(majority_hits, 0.5, pair_names)
    yield BaselineResult("the most frequent receptacle", _SUBSET, accuracy, _BALANCED_REMEDY, is_two_sided=True)
    # With two receptacles, a fixed number of changes determines this accuracy, so it is reported and not tested.
    remedy = _FIRST_EVIDENCE_REMEDY if config.rule_changes == "auto" else None
    yield BaselineResult("the first evidence", _SUBSET, estimate_accuracy(first_hits, 0.5, pair_names), remedy)
