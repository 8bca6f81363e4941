"""Chance levels and scores of resume rows.

Chance is the accuracy of the best guess from the commands alone. The reading track scores which tasks an answer reports
as unfinished, and their remaining counts. The execution track scores a policy's work on pending and finished tasks.
"""

import math
from collections import Counter
from typing import NamedTuple

from pydantic import BaseModel, NonNegativeInt, field_validator

from datagen.core.scoring import FinishedRollout, ItemScore, MetricValues, OneOrMany, ResponseModel, RowScore
from datagen.language.answer_matching import NUMBERS_BY_WORD, match_quoted_option, tokenize_words
from datagen.world.house import House
from resume_gen.language import ABLATION_CUES, parse_command
from resume_gen.schema import PlannedSlot, ResumePlannedRow, ResumeRow, ResumeSubtasks, count_stints, is_stint_start
from resume_gen.success import count_pending_units, find_redone_tasks
from resume_gen.variants import FREE_VARIANT

AnyResumeRow = ResumeRow | ResumePlannedRow


def compute_slot_chance(row: AnyResumeRow, slot: PlannedSlot) -> float:
    """Return the chance of guessing m for `slot`. After s stints, m is uniform from s to n - 1."""
    return 1 / max(1, slot.n - count_stints(row.commands, slot.task_id))


def are_pending_tasks_revealed(row: AnyResumeRow) -> bool:
    """Return whether the text of `row` identifies the unfinished tasks, as fixed variants and ablation queries do."""
    return row.axes.variant != FREE_VARIANT or getattr(row, "cue", None) in ABLATION_CUES


def compute_row_chance(row: AnyResumeRow) -> float:
    """Return the chance of naming exactly the unfinished tasks of `row`, each with the correct count."""
    if are_pending_tasks_revealed(row):
        return math.prod(compute_slot_chance(row, slot) for slot in row.pending)
    answer_count = math.prod(options.total for options in _count_answer_options(row).values())
    if not any(slot.is_control for slot in row.pending):
        answer_count -= 1  # No row has every task finished.
    return 1 / max(1, answer_count)


def compute_task_set_chance(row: AnyResumeRow) -> float:
    """Return the chance of naming exactly the unfinished tasks. In a free schedule, the best guess is all tasks."""
    if are_pending_tasks_revealed(row):
        return 1.0
    return compute_row_chance(row) * math.prod(
        options.unfinished_count for options in _count_answer_options(row).values()
    )


def compute_done_count_chance(row: AnyResumeRow, task_id: str) -> float:
    """Return the probability of one given m < n for `task_id` in a free schedule, where it could also be finished."""
    other_counts = (options.total for other_id, options in _count_answer_options(row).items() if other_id != task_id)
    return compute_row_chance(row) * math.prod(other_counts)


def compute_room_set_chance(row: AnyResumeRow, slot: PlannedSlot) -> float:
    """Return the chance of guessing which rooms of `slot` remain, given how many remain."""
    if slot.visited_rooms is None:
        return 1.0
    m_values = range(max(1, count_stints(row.commands, slot.task_id)), slot.n)
    known_count = 1 if is_task_active(row, slot.task_id) else 0  # Right after a visit, the robot is in a visited room.
    return 1 / min((math.comb(slot.n - known_count, m - known_count) for m in m_values), default=1)


def is_task_active(row: AnyResumeRow, task_id: str) -> bool:
    """Return whether the cut of `row` directly follows a unit of `task_id`."""
    return any(is_stint_start(command, task_id) for command in row.commands[-1:])


class _AnswerOptions(NamedTuple):
    """The values of m for one task that are consistent with the commands."""

    unfinished_count: int  # Values that leave the task unfinished.
    can_be_finished: bool

    @property
    def total(self) -> int:
        return self.unfinished_count + int(self.can_be_finished)


def _count_answer_options(row: AnyResumeRow) -> dict[str, _AnswerOptions]:
    """Return the options of every task that was started before the cut of `row`, by task id."""
    control_ids = {slot.task_id for slot in row.pending if slot.is_control}
    options = {}
    for command in row.commands:
        if command.kind == "task_start":
            n = parse_command(command.text).unit_count or 0
            unfinished_count = max(1, n - count_stints(row.commands, command.task_id))
            options[command.task_id] = _AnswerOptions(unfinished_count, command.task_id not in control_ids)
    return options


class Unfinished(ResponseModel, frozen=True):
    task: str
    remaining: int | None  # None if the solver names the task but does not know the count.

    @field_validator("remaining", mode="before")
    @classmethod
    def _parse_count(cls, remaining: object) -> object:
        # Small models wrap the count in a list. A longer list would be several guesses, so it stays invalid.
        if isinstance(remaining, list) and len(remaining) == 1:
            (remaining,) = remaining
        if isinstance(remaining, bool):
            raise ValueError("give a whole number")
        if isinstance(remaining, str):
            return NUMBERS_BY_WORD.get(" ".join(tokenize_words(remaining)), remaining)
        return remaining


class ResumeAnswer(ResponseModel, frozen=True):
    format_instructions = (
        "Name each task that is unfinished by quoting the command that started it, and say how many of its objects, "
        "presses or rooms are left. Leave out what is finished, and the errands that interrupted you. Reply with JSON: "
        '{"unfinished": [{"task": "<the command, word for word>", "remaining": <how many>}]}'
    )
    unfinished: OneOrMany[Unfinished]


def match_answer_tasks(row: ResumeRow, answer: ResumeAnswer | None) -> list[tuple[str | None, int | None]]:
    """Return (task id, count) for every item of `answer`. The id is None if the item quotes no command of `row`."""
    commands_by_id = {slot.task_id: [slot.utterance] for slot in row.pending}
    commands_by_id |= {item.task_id: [item.text] for item in row.finished}
    return (
        [(match_quoted_option(item.task, commands_by_id), item.remaining) for item in answer.unfinished]
        if answer
        else []
    )


def score_answer(row: ResumeRow, answer: ResumeAnswer | None) -> RowScore:
    """Score `answer` on the reading track. None, a missing or invalid answer, is scored as naming no task."""
    items = answer.unfinished if answer else []
    matched_items = match_answer_tasks(row, answer)
    slots_correct = []
    for slot in row.pending:
        reported_counts = {remaining for task_id, remaining in matched_items if task_id == slot.task_id}
        slots_correct.append(reported_counts == {slot.r})
    tasks_ok = Counter(task_id for task_id, _ in matched_items) == Counter(slot.task_id for slot in row.pending)
    scores: dict[str, float] = {
        "resume_ok": tasks_ok and all(slots_correct),
        "tasks_ok": tasks_ok,
        "remaining_ok": all(slots_correct),
        "slot_ok_frac": sum(slots_correct) / len(slots_correct),
        "named_finished": any(task_id == item.task_id for task_id, _ in matched_items for item in row.finished),
    }
    slot_chances = [compute_slot_chance(row, slot) for slot in row.pending]
    slot_scores = [
        ItemScore(slot.axes, {"slot_ok": is_correct}, {"slot_ok": chance})
        for slot, is_correct, chance in zip(row.pending, slots_correct, slot_chances, strict=True)
    ]
    chance = {"resume_ok": compute_row_chance(row), "remaining_ok": math.prod(slot_chances)}
    chance |= {"tasks_ok": compute_task_set_chance(row), "slot_ok_frac": sum(slot_chances) / len(slot_chances)}
    unmatched = tuple(item.task for item, (task_id, _) in zip(items, matched_items, strict=True) if not task_id)
    return drop_unknown_chance(row, RowScore(scores, slot_scores, chance, unmatched))


def drop_unknown_chance(row: ResumeRow, score: RowScore) -> RowScore:
    """Return `score`, without chance levels if a command of `row` omits n: they assume a solver that knows n."""
    return score if all(slot.n_stated for slot in row.pending) else score.drop_chance()


class TaskRolloutResult(BaseModel, frozen=True):
    right_task: bool  # The policy worked on this task.
    no_redo: bool
    attempt_count: NonNegativeInt
    achieved: NonNegativeInt


class ResumeRolloutResult(BaseModel, frozen=True):
    tasks: dict[str, TaskRolloutResult]  # By pending task id.
    finished_redone: list[str]
    stop_correct: bool


_NO_PROGRESS = TaskRolloutResult(right_task=False, no_redo=False, attempt_count=0, achieved=0)


def evaluate_rollout(
    row: ResumeRow, house: House, subtasks: ResumeSubtasks, rollout: FinishedRollout
) -> ResumeRolloutResult:
    """Return the work that `rollout` did on the pending and the finished tasks of `row`."""
    tasks = {
        slot.task_id: TaskRolloutResult(
            right_task=units.attempted_count > 0 or units.is_redone,
            no_redo=not units.is_redone,
            attempt_count=units.attempted_count,
            achieved=units.achieved_count,
        )
        for slot, units in zip(row.pending, count_pending_units(row, subtasks, rollout.outcome), strict=True)
    }
    redone = find_redone_tasks(row, subtasks, rollout.outcome)
    return ResumeRolloutResult(tasks=tasks, finished_redone=redone, stop_correct=rollout.declared_done)


def score_rollout(row: ResumeRow, result: ResumeRolloutResult | None) -> RowScore:
    """Score `result` on the execution track.

    `memory_ok` counts attempts, so that a failed grasp is not a memory failure. `success` also requires completion.
    """
    stop_correct = result is not None and result.stop_correct
    no_finished_redo = result is not None and not result.finished_redone
    slot_scores = []
    for slot in row.pending:
        task = result.tasks.get(slot.task_id, _NO_PROGRESS) if result else _NO_PROGRESS
        requirements = {
            "right_task": task.right_task,
            "no_redo": task.no_redo,
            "count_ok": task.attempt_count == slot.r,
        }
        scores: MetricValues = {"slot_ok": all(requirements.values()) and stop_correct, **requirements}
        scores |= {"too_many": task.attempt_count > slot.r, "too_few": task.attempt_count < slot.r}
        scores["carried_out"] = task.achieved == slot.r
        slot_scores.append(
            ItemScore(
                slot.axes, scores, {"slot_ok": compute_slot_chance(row, slot) * compute_room_set_chance(row, slot)}
            )
        )

    def is_true_for_all_slots(metric: str) -> bool:
        return all(slot_score.scores[metric] for slot_score in slot_scores)

    memory_ok = is_true_for_all_slots("slot_ok") and no_finished_redo
    scores = {"success": memory_ok and is_true_for_all_slots("carried_out"), "memory_ok": memory_ok}
    scores |= {metric: is_true_for_all_slots(metric) for metric in ("right_task", "no_redo", "count_ok")}
    scores |= {"stop_correct": stop_correct, "no_finished_redo": no_finished_redo}
    row_chance = compute_row_chance(row)
    if are_pending_tasks_revealed(row):  # Otherwise the best guess treats `visit_rooms` as finished.
        row_chance *= math.prod(compute_room_set_chance(row, slot) for slot in row.pending)
    return drop_unknown_chance(row, RowScore(scores, slot_scores, {"success": row_chance, "memory_ok": row_chance}))
