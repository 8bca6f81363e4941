"""Text and timeline tracks that present resume episodes and rows in viewers."""

from collections import Counter

from datagen.core.display import (
    Annotation,
    AnswerDisplay,
    CutMarker,
    DisplaySpec,
    EvidenceEntry,
    EvidenceList,
    RowContext,
    TimelineTrack,
)
from datagen.language.phrasing import format_count
from resume_gen.schema import ResumeRow, ResumeSubtasks, Slot, count_stints
from resume_gen.scoring import compute_row_chance, compute_task_set_chance
from resume_gen.variants import FREE_VARIANT


def summarize_episode(subtasks: ResumeSubtasks) -> list[str]:
    return [f"{task.task_id}: {task.utterance}" for task in subtasks.tasks]


def build_timeline_tracks(subtasks: ResumeSubtasks) -> list[TimelineTrack]:
    """Return one track per task in `subtasks`, followed by one track for all errands."""
    tasks = {task.task_id: task for task in subtasks.tasks}
    errand_types = {errand.task_id: errand.type for errand in subtasks.errands}
    unit_labels: dict[str, dict[str, str]] = {task_id: {} for task_id in tasks}
    errand_labels: dict[str, str] = {}
    done_counts: Counter[str] = Counter()
    for unit in subtasks.subtasks:
        if task := tasks.get(unit.task_id):
            done_counts[unit.task_id] += 1
            unit_labels[unit.task_id][unit.unit_id] = f"{done_counts[unit.task_id]}/{task.n}"
        elif unit.task_id in errand_types:
            errand_labels[unit.unit_id] = errand_types[unit.task_id]
    task_tracks = [TimelineTrack(f"{task_id} {task.type}", unit_labels[task_id]) for task_id, task in tasks.items()]
    return [*task_tracks, TimelineTrack("Errands", errand_labels, is_secondary=True)]


def build_cut_markers(subtasks: ResumeSubtasks) -> list[CutMarker]:
    return [CutMarker(cut.cut_id, cut.frame, cut.site) for cut in subtasks.cuts]


def summarize_row(row: ResumeRow) -> str:
    return "; ".join(f"{slot.type}: {slot.r} of {slot.n} left" for slot in row.pending)


def build_answer_displays(row: ResumeRow) -> list[AnswerDisplay]:
    return [
        AnswerDisplay(
            f"{slot.task_id}: {slot.utterance}",
            f"{slot.r} left",
            f"{slot.m} of {slot.n} done, the last {_format_elapsed_time(slot.gap_s)}",
        )
        for slot in row.pending
    ]


def build_progress_annotations(row: ResumeRow) -> list[Annotation]:
    """Return annotations for the finished units of `row` in frame order, then for its finished tasks and errands."""
    units = [
        Annotation(unit.frame, f"{slot.task_id}, unit {unit.unit + 1} of {slot.n}")
        for slot in row.pending
        for unit in slot.done_units
    ]
    return [*sorted(units), *(Annotation(None, f"{finished.task_id}: {finished.text}") for finished in row.finished)]


def build_room_visits(row: ResumeRow, context: RowContext) -> list[EvidenceList]:
    """Return, for each pending `visit_rooms` task of `row`, the rooms that were visited and those that are left."""
    visit_lists = []
    for slot in row.pending:
        if slot.visited_rooms is None:
            continue
        frames = {room: unit.frame for room, unit in zip(slot.visited_rooms, slot.done_units, strict=False)}
        entries = []
        for number, room_id in enumerate(context.subtasks.get_task(slot.task_id).rooms or (), 1):
            room = context.house.get_room(room_id)
            point = room.shape.representative_point()
            position = (point.x, point.y)
            if room_id in frames:
                entries.append(EvidenceEntry(frames[room_id], f"Visited the {room.name}.", str(number), position))
            else:
                entries.append(EvidenceEntry(None, f"The {room.name} is not visited yet.", "left", position, "answer"))
        visit_lists.append(EvidenceList(f"The rooms of {slot.task_id}", entries))
    return visit_lists


def explain_memory_requirement(row: ResumeRow) -> list[str]:
    """Return sentences that explain why `row` cannot be answered without memory."""
    lines = [
        f"{slot.task_id}: {_describe_visible_evidence(slot)} {_describe_ambiguity(slot, row)}".strip()
        for slot in row.pending
    ]
    if row.axes.variant == FREE_VARIANT:
        lines.append(
            "Any task's last stint may have finished it, so the commands alone name the unfinished ones "
            f"{compute_task_set_chance(row):.0%} of the time, and their counts too {compute_row_chance(row):.0%}."
        )
    return lines


def _format_elapsed_time(seconds: float) -> str:
    return f"{seconds:g} s before the cut" if seconds else "just before the cut"


def _describe_visible_evidence(slot: Slot) -> str:
    """Describe what the scene at the cut reveals about the progress of `slot`."""
    if slot.is_control:
        return "A control, which needs no memory: the destination began empty, so counting it gives the answer."
    if supply := slot.supply_detail:
        k_src = slot.pre_existing.src or 0
        k_dst = slot.pre_existing.dst or 0
        return (
            f"The source holds {supply.on}, with {format_count(k_src, 'spare')} among them; the destination holds "
            f"{supply.at + k_dst}, with {k_dst} from before. They all look alike."
        )
    if slot.appliance:
        return "The button springs back, so presses leave no trace."
    if slot.visited_rooms is not None:
        return "Visits leave no trace, and come in random order."
    return ""


def _describe_ambiguity(slot: Slot, row: ResumeRow) -> str:
    """Describe how many answers for `slot` are consistent with the commands of `row`."""
    if not slot.n_stated:
        return "The command states no number, so even a perfect log cannot give the answer."
    if slot.is_control:
        return ""
    answer_count = slot.n - count_stints(row.commands, slot.task_id)
    return f"The commands alone leave {format_count(answer_count, 'answer')} open."


DISPLAY_SPEC = DisplaySpec(
    get_answers=build_answer_displays,
    explain_memory_requirement=explain_memory_requirement,
    get_finished_work=build_progress_annotations,
    get_evidence=build_room_visits,
    format_short_answer=summarize_row,
    get_episode_summary=summarize_episode,
    get_timeline_tracks=build_timeline_tracks,
    metric_descriptions={
        "resume_ok": "both tasks_ok and remaining_ok hold",
        "tasks_ok": "the tasks named are exactly the pending ones",
        "remaining_ok": "every pending task is named with the right count",
        "slot_ok": "one pending task has the right count",
        "slot_ok_frac": "the share of a row's pending tasks that have the right count",
        "named_finished": "a finished task or errand is named; lower is better",
        "memory_ok": "the right units were attempted and nothing was redone, even if a grasp failed",
        "right_task": "every pending task was worked on",
        "no_redo": "no finished unit of a pending task was done again",
        "count_ok": "exactly the remaining number of units was attempted",
        "stop_correct": "the policy declared itself done within its budget",
        "no_finished_redo": "no finished task or errand was done again",
    },
    get_cut_markers=build_cut_markers,
    axis_descriptions={
        "control": "Whether counting solves a pending task.",
        "n_tasks": "Tasks given before the query.",
        "interruptions": "Errands asked for before the query.",
    },
)
