"""Checks that tasks can be told apart, which takes care in a lifelong schedule, where types and targets recur."""

from collections import Counter
from collections.abc import Iterator

from datagen.core.check import check
from resume_gen.checks.episode import ResumeEpisodeUnderCheck
from resume_gen.variants import MAX_PENDING_TASKS


@check("distinct_tasks", "episode", since_revision=5)
def check_distinct_tasks(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """Commands are unique, at most four tasks are pending, none share a target, and each has one m in all rows."""
    for utterance, count in Counter(task.utterance for task in episode.subtasks.tasks).items():
        if count > 1:
            yield f"{count} tasks have the command {utterance!r}"
    for cut in episode.subtasks.cuts:
        if len(cut.pending) > MAX_PENDING_TASKS:
            yield f"{cut.cut_id} has {len(cut.pending)} pending tasks; expected at most {MAX_PENDING_TASKS}"
        targets = [(slot.type, episode.tasks_by_id[slot.task_id].target) for slot in cut.pending]
        if len(set(targets)) < len(targets):
            yield f"{cut.cut_id} has pending tasks with the same type and target: {targets}"
    first_done_counts: dict[str, int] = {}
    for row in episode.candidate_rows:
        for slot in row.pending:
            if slot.m != (expected := first_done_counts.setdefault(slot.task_id, slot.m)):
                yield f"{row.query_id}: {slot.task_id} has m {slot.m}, and {expected} in another row"
