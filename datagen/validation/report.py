"""Applies checks to their subjects, accumulates the findings, and formats the validation report."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, computed_field

from datagen.core.check import Check, CheckScope
from datagen.dataset.parsing import CorruptFileError
from datagen.language.phrasing import format_count
from datagen.utils.plugins import MissingPluginError
from datagen.validation.episode import EpisodeUnderCheck
from datagen.validation.family_files import FamilyFiles

MAX_STORED_FINDINGS = 5
MAX_PRINTED_FINDINGS = 3

AnyEpisode = EpisodeUnderCheck[Any, Any]


@dataclass(frozen=True)
class Finding:
    id: str  # A query id, an episode name, or a file and line number.
    problem: str


@dataclass
class CheckResult:
    """The number of subjects that one check examined and rejected, and its first findings."""

    checked: int = 0
    failed: int = 0
    findings: list[Finding] = field(default_factory=list)  # At most `MAX_STORED_FINDINGS`.

    def merge_result(self, other: CheckResult) -> None:
        self.checked += other.checked
        self.failed += other.failed
        self.findings += other.findings[: MAX_STORED_FINDINGS - len(self.findings)]


@dataclass
class CheckAccumulator:
    """Runs checks on the dataset at `root`, and collects their results."""

    root: Path
    results_by_check: dict[str, CheckResult] = field(default_factory=dict)
    skipped_episode_count: int = 0  # Episodes that failed a blocking check.
    notes: set[str] = field(default_factory=set)

    def merge_results(self, other: CheckAccumulator) -> None:
        self.skipped_episode_count += other.skipped_episode_count
        self.notes |= other.notes
        for name, result in other.results_by_check.items():
            self.results_by_check.setdefault(name, CheckResult()).merge_result(result)

    def run_family_checks(self, checks: Iterable[Check], family_files: FamilyFiles) -> None:
        for check in checks:
            if check.scope == "dataset":
                self._run_check(check, family_files.family.name, family_files)
            elif check.scope == "line":
                for line in family_files.lines:
                    self._run_check(check, line.location, line, family_files)

    def run_episode_checks(self, checks: Sequence[Check], episodes: Sequence[AnyEpisode]) -> None:
        """Run `checks` on `episodes`, which are a single episode or a pair of twins.

        The blocking checks run first, and an episode that fails one is skipped by all remaining checks.
        """
        blocking_checks = [check for check in checks if check.is_blocking]
        other_checks = [check for check in checks if not check.is_blocking]
        readable_episodes = []
        for episode in episodes:
            if all(self._run_episode_check(check, episode, []) for check in blocking_checks):
                readable_episodes.append(episode)
            else:
                self.skipped_episode_count += 1
        for episode in readable_episodes:
            for check in other_checks:
                self._run_episode_check(check, episode, readable_episodes)
            self.notes |= episode.notes

    def _run_episode_check(self, check: Check, episode: AnyEpisode, group: Sequence[AnyEpisode]) -> bool:
        """Run `check` on every subject of its scope in `episode`, and return whether all passed."""
        outcomes = []
        if check.scope == "episode":
            outcomes = [self._run_check(check, episode.name, episode)]
        elif check.scope == "row":
            outcomes = [self._run_check(check, row.query_id, row, episode) for row in episode.candidate_rows]
        elif check.scope == "twin":
            outcomes = [self._run_check(check, episode.name, episode, twin) for twin in group if twin is not episode]
        return all(outcomes)

    def _run_check(self, check: Check, subject_id: str, *arguments: object) -> bool:
        """Call `check` with `arguments`, record its findings under `subject_id`, and return whether it passed."""
        findings = [Finding(subject_id, problem) for problem in self._iter_problems(check, arguments)]
        result = CheckResult(checked=1, failed=1 if findings else 0, findings=findings)
        self.results_by_check.setdefault(check.name, CheckResult()).merge_result(result)
        return not findings

    def _iter_problems(self, check: Check, arguments: Sequence[object]) -> Iterator[str]:
        try:
            yield from check.function(*arguments)
        except CorruptFileError as error:
            yield format_file_error(error, self.root)
        except MissingPluginError as error:
            self.notes.add(f"The check {check.name} is incomplete: {error}.")


def format_file_error(error: CorruptFileError, root: Path) -> str:
    """Return the message of `error`, with its path relative to the dataset `root`."""
    path = error.path.relative_to(root) if error.path.is_relative_to(root) else error.path
    return str(CorruptFileError(path, error.problem, error.line_number))


class CheckReport(BaseModel, frozen=True):
    """The result of one check on one generator's episodes. The field names are keys of `validate --json`."""

    family: str | None  # The generator's name, or None if the manifest is unreadable.
    name: str
    promise: str  # The description of the check.
    scope: CheckScope  # The kind of subject that `checked` and `failed` count.
    checked: int
    failed: int
    findings: list[Finding]  # At most `MAX_STORED_FINDINGS`, except for an external dataset.
    max_printed_findings: int | None = Field(default=MAX_PRINTED_FINDINGS, exclude=True)  # None prints all.

    def format_summary(self) -> str:
        """Return a one-line description of this check's failure. The check must have failed."""
        first = self.findings[0]
        count = format_count(self.checked, self.scope)
        return f"the check {self.name} failed on {self.failed:,} of {count}; first {first.id}: {first.problem}"

    def format_lines(self) -> list[str]:
        count = format_count(self.checked, self.scope)
        if not self.failed:
            return [f"  {'ok' if self.checked else '-':<6}{self.name:<29} {count}"]
        findings = (
            f"        {finding.id}: {finding.problem}" for finding in self.findings[: self.max_printed_findings]
        )
        return [f"  FAIL  {self.name:<29} {self.failed:,} of {count}. {self.promise}", *findings]


class ValidationReport(BaseModel, frozen=True):
    replayed: bool  # Whether trajectories and oracle rollouts were simulated again.
    notes: list[str]  # What was not checked, and why.
    checks: list[CheckReport]

    @property
    def failures(self) -> list[CheckReport]:
        return [check for check in self.checks if check.failed]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return not self.failures

    def format_text(self) -> str:
        """Return the report as `validate` prints it: the checks by generator, the notes and the overall result."""
        lines = []
        for family in dict.fromkeys(check.family for check in self.checks):
            lines.append(family or "dataset")
            for check in self.checks:
                if check.family == family:
                    lines += check.format_lines()
            lines.append("")
        lines += [f"Note: {note}" for note in self.notes]
        check_count = format_count(len(self.checks), "check")
        if self.ok:
            lines.append(f"Valid: all {check_count} passed.")
        else:
            failed_names = ", ".join(dict.fromkeys(check.name for check in self.failures))
            lines.append(f"NOT VALID: {len(self.failures)} of {check_count} failed: {failed_names}")
        return "\n".join(lines)
