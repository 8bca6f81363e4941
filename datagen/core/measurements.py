"""What a family's audit returns. `datagen.audit` computes the estimates, and turns the measurements into a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class AccuracyEstimate(NamedTuple):
    """A solver's accuracy, compared with the chance level."""

    slot_count: int
    accuracy: float
    chance: float
    ci_low: float  # The bounds of a Clopper-Pearson interval.
    ci_high: float
    p_above: float  # The probability that a solver at chance reaches at least this accuracy.
    p_below: float  # The probability that it reaches at most this accuracy.


@dataclass(frozen=True)
class BaselineResult:
    """The result of one memoryless solver."""

    solver: str
    subset: str  # Describes the slots that the solver was scored on.
    estimate: AccuracyEstimate
    remedy: str | None  # How to remove the shortcut. If None, the result is reported but not tested.
    is_two_sided: bool = False  # Whether an accuracy below chance is a shortcut too.

    @property
    def p_value(self) -> float:
        if self.is_two_sided:
            return min(1.0, 2 * min(self.estimate.p_above, self.estimate.p_below))
        return self.estimate.p_above


@dataclass(frozen=True)
class AuditMeasurements:
    """The results of all memoryless solvers on one family's episodes or plans."""

    episode_count: int
    results: Sequence[BaselineResult]
    notes: Sequence[str] = ()
    leaks: Sequence[str] = ()  # Shortcuts that follow from the config or the revision, whatever the sample size.
