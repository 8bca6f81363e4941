"""Facts that follow from the evidence labels of a row or an episode: how rules changed, and what decides them."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from routine_gen.schema import PlannedEvidence


def group_by_class[EvidenceT: PlannedEvidence](evidence: Iterable[EvidenceT]) -> dict[str, list[EvidenceT]]:
    """Return `evidence` by object class. A class's last entry is its latest, which decides its rule."""
    groups: dict[str, list[EvidenceT]] = {}
    for item in evidence:
        groups.setdefault(item.object_class, []).append(item)
    return groups


def count_changes(class_evidence: Sequence[PlannedEvidence]) -> int:
    """Return how often the receptacle changes in `class_evidence`, which is the evidence of one class."""
    return sum(previous.receptacle != item.receptacle for previous, item in pairwise(class_evidence))
