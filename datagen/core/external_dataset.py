"""The interface to a dataset that another program made, which has rows and perhaps videos, but no manifest."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from datagen.core.check import Check
from datagen.core.measurements import AuditMeasurements
from datagen.core.scoring import BaselineSolver
from datagen.dataset.labels import Subtasks
from datagen.dataset.reader import Dataset


class CheckOutcome(NamedTuple):
    check: Check
    problems_by_subject: Sequence[tuple[str, Sequence[str]]]  # The id and the problems of every checked subject.


class ExternalDataset(Dataset, ABC):
    """The rows of one family, converted on reading. `manifest` is derived from them, and never written."""

    @abstractmethod
    def get_baselines(self) -> Mapping[str, BaselineSolver[Any]]:
        """Return the solvers of `datagen baseline` by name. They must not call their log reader."""

    @abstractmethod
    def get_row_secret(self, row: Any) -> bytes:
        """Return stable bytes that no solver can guess, as the key of the opaque id of `row`."""

    @abstractmethod
    def build_subtasks(self, row: Any) -> Subtasks:
        """Return subtasks of which only `commands` and `n_frames` are known, up to the cut of `row`."""

    @abstractmethod
    def get_grading_notes(self) -> list[str]:
        """Return the sentences that accompany every score: what was skipped, and what limits its meaning."""

    @abstractmethod
    def run_checks(self, episodes: Collection[str]) -> Iterator[CheckOutcome]:
        """Yield the outcome of every check that the files allow, on the rows of `episodes` (if empty, of all)."""

    @abstractmethod
    def get_validation_notes(self) -> list[str]:
        """Return sentences on what `run_checks` skips."""

    @abstractmethod
    def audit_rows(self) -> AuditMeasurements:
        """Return the accuracy of the memoryless solvers that need only rows."""
