"""Runs the resume baselines on reference rows, whose wording may match no template and which have no log."""

import re
from functools import partial

from datagen.core.scoring import BaselineSolver, LogEntry
from datagen.language.answer_matching import NUMBERS_BY_WORD, tokenize_words
from resume_gen.baselines import (
    answer_from_commands,
    answer_from_log,
    answer_from_object_counts,
    get_command_texts,
    get_object_group_sizes,
)
from resume_gen.language import ParsedCommand, parse_command
from resume_gen.reference_release.conversion import K_DST_RANGE, K_SRC_RANGE
from resume_gen.schema import ResumeRow
from resume_gen.scoring import ResumeAnswer


def _parse_row_command(row: ResumeRow, text: str) -> ParsedCommand:
    """Parse `text`, a command of `row`. If no template matches, use the command's `kind` and its first number."""
    parsed = parse_command(text)
    if parsed.kind != "chore":
        return parsed
    kind = next(command.kind for command in row.commands if command.text == text)
    if kind != "task_start":
        return ParsedCommand("resume" if kind == "resume" else "stop")
    numbers = (int(word) if word.isdecimal() else NUMBERS_BY_WORD.get(word) for word in tokenize_words(text))
    return ParsedCommand("task", next(filter(None, numbers), None), re.escape(text))


def _solve_from_log(row: ResumeRow, *_: object) -> ResumeAnswer:
    """Answer from a log of the commands and `done_units`. A finished task is left out: rows omit its units."""
    log = [LogEntry(command.frame, "heard", command.text) for command in row.commands]
    log += [LogEntry(unit.frame, "finished", "") for slot in row.pending for unit in slot.done_units]
    log.sort(key=lambda entry: (entry.frame, entry.kind == "heard"))
    answer = answer_from_log(log, partial(_parse_row_command, row))
    finished_texts = {task.text for task in row.finished}
    return ResumeAnswer(unfinished=[item for item in answer.unfinished if item.task not in finished_texts])


def _solve_from_commands(row: ResumeRow, *_: object) -> ResumeAnswer:
    return answer_from_commands(get_command_texts(row), partial(_parse_row_command, row))


def _solve_by_counting(row: ResumeRow, *_: object) -> ResumeAnswer:
    return answer_from_object_counts(
        get_command_texts(row), get_object_group_sizes(row), K_SRC_RANGE, K_DST_RANGE, partial(_parse_row_command, row)
    )


BASELINES: dict[str, BaselineSolver[ResumeRow]] = {
    "textlog": _solve_from_log,
    "blind": _solve_from_commands,
    "counter": _solve_by_counting,
}
