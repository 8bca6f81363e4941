"""Reference solvers. The arguments of each solver are exactly the information that it may use."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median_low

from datagen.core.scoring import BaselineSolver, LogEntry
from datagen.dataset.manifest import EpisodeSettings
from resume_gen.config import ResumeConfig
from resume_gen.language import ParsedCommand, parse_command
from resume_gen.schema import ResumeRow
from resume_gen.scoring import ResumeAnswer, Unfinished
from resume_gen.spare_objects import DEFAULT_UNIT_COUNTS, SpareSetting, get_spare_count_range

ObjectGroupSizes = tuple[int, int]  # Object counts on the source and on the destination.
CommandParser = Callable[[str], ParsedCommand]


@dataclass
class _InferredTask:
    """The state of a task as inferred from the commands and the log."""

    utterance: str
    command: ParsedCommand
    stint_count: int = 1
    done_count: int = 0
    is_stopped: bool = False

    @property
    def n(self) -> int:
        """The unit count stated in the command, or an estimate if it states none."""
        stated_count = self.command.unit_count
        return stated_count or max(median_low(DEFAULT_UNIT_COUNTS), self.stint_count + 1, self.done_count + 1)


def answer_from_log(log: Sequence[LogEntry], parse: CommandParser = parse_command) -> ResumeAnswer:
    """Answer by counting the units that `log` reports as finished under each task's command."""
    return _build_answer(_infer_open_tasks(log, parse), lambda task: task.done_count)


def answer_from_commands(commands: Sequence[str], parse: CommandParser = parse_command) -> ResumeAnswer:
    """Answer from `commands` alone with one finished unit per stint; no other value of m is more probable."""
    return _build_answer(_infer_open_tasks(_convert_to_log(commands), parse), lambda task: task.stint_count)


def answer_from_object_counts(
    commands: Sequence[str],
    group_sizes: Mapping[str, ObjectGroupSizes],
    k_src: SpareSetting,
    k_dst: SpareSetting,
    parse: CommandParser = parse_command,
) -> ResumeAnswer:
    """Answer with the smallest m that is consistent with `group_sizes` under the settings `k_src` and `k_dst`.

    `group_sizes` maps the utterance of each object task to its source and destination counts.
    """

    def estimate_done_count(task: _InferredTask) -> int:
        if task.utterance not in group_sizes:
            return task.stint_count
        source_count, destination_count = group_sizes[task.utterance]
        n = task.n
        if k_dst == "balanced" and destination_count < n:  # A control: the destination started empty.
            return destination_count
        for m in range(task.stint_count, n):
            source_matches = source_count - (n - m) in get_spare_count_range(k_src, n, n - m)
            destination_matches = destination_count - m in get_spare_count_range(k_dst, n, m)
            if source_matches and destination_matches:
                return m
        return task.stint_count

    return _build_answer(_infer_open_tasks(_convert_to_log(commands), parse), estimate_done_count)


def _convert_to_log(commands: Sequence[str]) -> list[LogEntry]:
    return [LogEntry(0, "heard", text) for text in commands]


def _infer_open_tasks(log: Sequence[LogEntry], parse: CommandParser) -> list[_InferredTask]:
    """Return the tasks in `log` that may be unfinished, with the most recently active one last."""
    tasks: list[_InferredTask] = []
    for _, kind, text in log:
        if kind == "finished" and not tasks[-1].is_stopped:
            tasks[-1].done_count += 1
        if kind != "heard":
            continue
        command = parse(text)
        if command.kind in ("task", "resume"):
            # These commands are given only after the previous task was stopped or finished.
            tasks = [task for task in tasks if task.is_stopped]
        if command.kind == "stop":
            tasks[-1].is_stopped = True
        elif command.kind == "resume":
            # The sort is stable, so a command that names no task resumes the most recent one.
            tasks.sort(key=lambda task: _matches_description(task, command.short_description))
            tasks[-1].is_stopped = False
            tasks[-1].stint_count += 1
        elif command.kind == "task":
            tasks.append(_InferredTask(text, command))
    return tasks


def _matches_description(task: _InferredTask, description: str) -> bool:
    return re.fullmatch(task.command.short_description, description) is not None


def _build_answer(tasks: Sequence[_InferredTask], get_done_count: Callable[[_InferredTask], int]) -> ResumeAnswer:
    items = [Unfinished(task=task.utterance, remaining=task.n - get_done_count(task)) for task in tasks]
    return ResumeAnswer(unfinished=[task for task in items if task.remaining])


def get_command_texts(row: ResumeRow) -> list[str]:
    return [command.text for command in row.commands]


def get_object_group_sizes(row: ResumeRow) -> dict[str, ObjectGroupSizes]:
    """Return the true object counts at the cut by utterance, whether or not the objects are visible."""
    return {
        slot.utterance: (slot.supply_detail.on, slot.supply_detail.at + (slot.pre_existing.dst or 0))
        for slot in row.pending
        if slot.supply_detail
    }


def _solve_by_counting(row: ResumeRow, _: object, settings: EpisodeSettings) -> ResumeAnswer:
    config = ResumeConfig.model_validate(settings.family)
    return answer_from_object_counts(get_command_texts(row), get_object_group_sizes(row), config.k_src, config.k_dst)


BASELINES: dict[str, BaselineSolver[ResumeRow]] = {
    "textlog": lambda row, log, settings: answer_from_log(log()),
    "blind": lambda row, log, settings: answer_from_commands(get_command_texts(row)),
    "counter": _solve_by_counting,
}
