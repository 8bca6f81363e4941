"""The journal of a run's attempts, from which it resumes after an interruption, and the counts over them.

An attempt is stored in three steps, and the process may be killed during any of them. A worker renames its temporary
directory to the attempt's pending directory (`write_attempt`). Then, in index order, the run moves the episodes to
`contexts/` and appends a line to `attempts.jsonl` (`commit_attempt`). An attempt is committed once that line is
complete.
"""

import errno
import filecmp
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Literal

from datagen.dataset import layout
from datagen.dataset.manifest import ManifestRun
from datagen.dataset.parsing import read_json, read_json_lines
from datagen.dataset.schema import Record
from datagen.dataset.stats import EpisodeCounts, YieldCounts, compute_histogram
from datagen.errors import UserError
from datagen.language.phrasing import format_count
from datagen.utils.files import flush_to_disk
from datagen.utils.locking import WORK_DIRECTORY, delete_directory

MAX_CONSECUTIVE_FAILURES = 200  # Abort after this many consecutive houses without an accepted episode.
DISCARD_WEIGHT = 6  # A discarded simulation counts as this many failures, because it takes far longer than a plan.


class PlanAttempt(Record):
    """One plan for a house. Its index in `HouseAttempt.tries` is the retry index of its RNG streams."""

    outcome: Literal["rejected", "discarded", "accepted"]
    """`rejected` before any simulation, `discarded` after one, or `accepted`."""
    reason: str = ""
    """The reason code, if the plan was not accepted."""
    detail: str = ""
    """The full message for `reason`."""
    traits: tuple[str, ...] = ()
    """The traits of the plan, such as its task types, by which `stats.json` reports the acceptance rate."""


class HouseAttempt(Record):
    """The plans that were tried for one house: a line of `attempts.jsonl`."""

    index: int
    """The index of the house in its source."""
    house: str | None
    """The name of the house; null if it could not be read."""
    tries: tuple[PlanAttempt, ...]
    """The plans in order. Only the last one can be accepted."""
    episodes: tuple[str, ...] = ()
    """The names of the episodes of the accepted plan."""

    def to_json_line(self) -> bytes:
        return self.model_dump_json(exclude_defaults=True, ensure_ascii=True).encode() + b"\n"


class AttemptCounter:
    """Counts the outcomes of attempts. An accepted or discarded plan counts as `episodes_per_group` episodes."""

    def __init__(self, episodes_per_group: int, attempts: Iterable[HouseAttempt] = ()) -> None:
        self._episodes_per_group = episodes_per_group
        self.attempt_count = 0
        self.accepted_count = 0
        self._failure_streak = 0
        self.discarded_by_reason: Counter[str] = Counter()
        self.rejected_by_reason: Counter[str] = Counter()
        self._simulated_traits: Counter[str] = Counter()
        self._accepted_traits: Counter[str] = Counter()
        self._example_details: dict[str, str] = {}
        for attempt in attempts:
            self.add_attempt(attempt)

    def add_attempt(self, attempt: HouseAttempt) -> None:
        self.attempt_count += 1
        self.accepted_count += len(attempt.episodes)
        discard_count = sum(plan.outcome == "discarded" for plan in attempt.tries)
        self._failure_streak = 0 if attempt.episodes else self._failure_streak + max(1, DISCARD_WEIGHT * discard_count)
        for plan in attempt.tries:
            self._example_details.setdefault(plan.reason, plan.detail)
            self._simulated_traits.update(plan.traits * self._episodes_per_group)
            if plan.outcome == "accepted":
                self._accepted_traits.update(plan.traits * self._episodes_per_group)
            elif plan.outcome == "discarded":
                self.discarded_by_reason[plan.reason] += self._episodes_per_group
            else:
                self.rejected_by_reason[plan.reason] += 1

    @property
    def simulated_count(self) -> int:
        return self.accepted_count + self.discarded_by_reason.total()

    @property
    def should_abort(self) -> bool:
        return self._failure_streak >= MAX_CONSECUTIVE_FAILURES

    def describe_shortfall(self, requested_count: int) -> str | None:
        """Return a message on how many of `requested_count` episodes are missing and why, or None if none is."""
        if self.accepted_count >= requested_count:
            return None
        text = f"{requested_count - self.accepted_count} of {requested_count} episodes are missing: "
        if self.should_abort:
            text += "house after house gave none."
            advice = "other houses, or settings that ask less"
        else:
            text += f"the source has only {format_count(self.attempt_count, 'house')}."
            advice = "more houses, or more tries_per_house"
        for reason, count in (self.discarded_by_reason + self.rejected_by_reason).most_common(1):
            detail = self._example_details[reason]
            example = f"; for one, {detail}" if detail else ""
            text += f" The commonest reason was {reason} ({count} times{example})."
        if self.accepted_count:
            advice += ", with a new `out`: either makes another dataset"
        return f"{text} Try {advice}."

    def get_episode_counts(self) -> EpisodeCounts:
        return EpisodeCounts(
            simulated=self.simulated_count,
            accepted=self.accepted_count,
            discarded_by_reason=compute_histogram(self.discarded_by_reason.elements()),
            plans_rejected_by_reason=compute_histogram(self.rejected_by_reason.elements()),
            by_trait={
                trait: YieldCounts(simulated=count, accepted=self._accepted_traits[trait])
                for trait, count in sorted(self._simulated_traits.items())
            },
        )


ATTEMPTS_FILE = "attempts.jsonl"
DISCARD_LOG_FILE = "discards.log"
PENDING_ATTEMPT_FILE = "attempt.json"


@dataclass(frozen=True)
class AttemptJournal:
    """The committed and pending attempts of the run of `generator` with `seed` under `root`."""

    root: Path
    generator: str
    context_type: str
    seed: int
    dataset_id: str
    name: str  # `ManifestRun.name`.

    @property
    def directory(self) -> Path:
        return self.root / layout.RUNS_DIRECTORY / self.name

    def __iter__(self) -> Iterator[HouseAttempt]:
        """Yield the committed attempts. A partially written last line is skipped."""
        path = self.directory / ATTEMPTS_FILE
        if not path.exists():
            return iter(())
        return (attempt for attempt in read_json_lines(path, _parse_complete_line) if attempt)

    def truncate_partial_line(self) -> None:
        """Remove a partially written last line. Call this before committing further attempts."""
        path = self.directory / ATTEMPTS_FILE
        if not path.exists():
            return
        with path.open("rb") as file:
            complete_size = sum(len(line) for line in file if line.endswith(b"\n"))
        if complete_size < path.stat().st_size:
            os.truncate(path, complete_size)

    def read_pending_attempt(self, index: int) -> HouseAttempt | None:
        """Return the attempt for the house `index` if a worker has finished it and it is not yet committed."""
        path = self._get_pending_directory(index) / PENDING_ATTEMPT_FILE
        return read_json(path, HouseAttempt) if path.exists() else None

    def write_attempt(self, attempt: HouseAttempt, temporary_directory: Path) -> None:
        """Make `attempt` pending by atomically renaming `temporary_directory`, which holds its episodes."""
        (temporary_directory / PENDING_ATTEMPT_FILE).write_text(attempt.model_dump_json(), encoding="utf-8")
        flush_to_disk(temporary_directory)
        try:
            temporary_directory.rename(self._get_pending_directory(attempt.index))
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):  # A worker of an earlier run finished first.
                raise

    def commit_attempt(self, attempt: HouseAttempt) -> None:
        """Move the episodes of the pending `attempt` to `contexts/`, and append it to the journal."""
        for episode in attempt.episodes:
            self._move_episode(attempt, episode)
        self.directory.mkdir(parents=True, exist_ok=True)
        with (self.directory / ATTEMPTS_FILE).open("ab") as file:
            file.write(attempt.to_json_line())
            file.flush()
            os.fsync(file.fileno())
        delete_directory(self._get_pending_directory(attempt.index))

    def restore_episodes(self, attempt: HouseAttempt, corrupt_files: Mapping[str, Collection[str]]) -> None:
        """Restore the missing episodes and the `corrupt_files` (by episode) of a committed `attempt`.

        The attempt must have been generated again, so that it is pending. Other files, videos included, are kept.
        """
        pending_directory = self._get_pending_directory(attempt.index)
        try:
            for episode in attempt.episodes:
                episode_directory = self._get_episode_directory(episode)
                if not episode_directory.exists():
                    self._move_episode(attempt, episode)
                elif corrupt_files.get(episode):
                    _repair_episode(episode_directory, pending_directory / episode, corrupt_files[episode])
        finally:
            delete_directory(pending_directory)

    def has_episodes(self) -> bool:
        """Return whether any committed or pending attempt has an episode."""
        pending_attempts = (
            read_json(directory / PENDING_ATTEMPT_FILE, HouseAttempt) for directory in self._list_pending_directories()
        )
        return any(attempt.episodes for attempt in chain(self, pending_attempts))

    def delete_pending_attempts(self) -> None:
        for directory in self._list_pending_directories():
            delete_directory(directory)

    def _move_episode(self, attempt: HouseAttempt, episode: str) -> None:
        source = self._get_pending_directory(attempt.index) / episode
        target = self._get_episode_directory(episode)
        if source.exists():  # Otherwise an interrupted run has already moved it.
            if target.exists():
                raise UserError(f"{target} already exists. If two houses have the name {attempt.house}, rename one")
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)

    def _get_episode_directory(self, episode: str) -> Path:
        return self.root / layout.get_episode_path(self.context_type, episode)

    def _get_pending_directory(self, index: int | str) -> Path:
        return self.root / WORK_DIRECTORY / f"{self.generator}_{self.seed}-{self.dataset_id}-{index}"

    def _list_pending_directories(self) -> list[Path]:
        return list((self.root / WORK_DIRECTORY).glob(self._get_pending_directory("*").name))


def get_journal(root: Path, run: ManifestRun) -> AttemptJournal:
    return AttemptJournal(root, run.generator, run.context_type, run.seed, run.dataset_id, run.name)


def _parse_complete_line(line: str) -> HouseAttempt | None:
    return HouseAttempt.model_validate_json(line) if line.endswith("\n") else None


def _repair_episode(directory: Path, regenerated_directory: Path, corrupt_files: Collection[str]) -> None:
    """Replace `corrupt_files` and the missing files of `directory` with those of `regenerated_directory`.

    Raise `UserError` if an intact `.npz` file differs from its regenerated copy, since the two cannot be mixed then.
    """
    files = [file.relative_to(regenerated_directory) for file in regenerated_directory.rglob("*") if file.is_file()]
    files_to_replace = [file for file in files if file.as_posix() in corrupt_files or not (directory / file).exists()]
    intact_arrays = (file for file in files if file.suffix == ".npz" and file not in files_to_replace)
    if not all(filecmp.cmp(directory / file, regenerated_directory / file, shallow=False) for file in intact_arrays):
        raise UserError(
            f"{directory / min(corrupt_files)} is damaged, and this machine does not reproduce that episode bit for "
            "bit; restore the file, or delete the episode's directory and run this again"
        )
    for file in files_to_replace:
        (directory / file).parent.mkdir(exist_ok=True)
        (regenerated_directory / file).replace(directory / file)
