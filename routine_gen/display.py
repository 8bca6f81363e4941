"""Describes routine episodes and rows for the inspector."""

from datagen.core.display import (
    Annotation,
    AnswerDisplay,
    DisplaySpec,
    TimelineTrack,
    format_timestamp,
    get_category_noun,
)
from datagen.language.phrasing import format_list
from routine_gen.evidence import count_changes, group_by_class
from routine_gen.schema import Holdout, RoutineRow, RoutineSubtasks

_DECOY_ANSWER_LABEL = "left alone"


def summarize_episode(subtasks: RoutineSubtasks) -> list[str]:
    return [
        f"{rule.rule_stmt} (The common-sense baseline gets this {'right' if rule.common_sense else 'wrong'}.)"
        for rule in subtasks.rules
    ]


def build_timeline_tracks(subtasks: RoutineSubtasks) -> list[TimelineTrack]:
    """Return a track for each receptacle that a rule in `subtasks` has, with the units that put evidence there."""
    unit_ids_by_frame = {unit.start_frame: unit.unit_id for unit in subtasks.subtasks}
    told_evidence = [item for item in subtasks.evidence if item.surface]
    tracks = dict.fromkeys((rule.object_class, rule.receptacle) for rule in subtasks.rules)
    tracks |= dict.fromkeys((item.object_class, item.receptacle) for item in told_evidence)
    return [
        TimelineTrack(
            f"{object_class} → {receptacle}",
            {
                unit_ids_by_frame[item.start_frame]: get_category_noun(item.category)
                for item in told_evidence
                if (item.object_class, item.receptacle) == (object_class, receptacle)
            },
        )
        for object_class, receptacle in tracks
    ]


def build_answer_displays(row: RoutineRow) -> list[AnswerDisplay]:
    return [
        AnswerDisplay(
            get_category_noun(item.category),
            item.receptacle or _DECOY_ANSWER_LABEL,
            _explain_answer(item, row),
            not item.receptacle,
        )
        for item in row.holdout
    ]


def build_progress_annotations(row: RoutineRow) -> list[Annotation]:
    return [
        Annotation(item.end_frame, f"{get_category_noun(item.category)} → {item.receptacle}") for item in row.evidence
    ]


def explain_memory_requirement(row: RoutineRow) -> list[str]:
    last_evidence_frame = max((item.end_frame for item in row.evidence), default=0)
    reasons = [
        "The twin row has the same words and the same start state, but the opposite answers.",
        f"No command states a rule, and the last evidence ends at {format_timestamp(last_evidence_frame)}.",
        "What is asked about is never seen or named in the context, so the rule has to be generalised.",
    ]
    if any(map(count_changes, group_by_class(row.evidence).values())):
        reasons.append("Rules have changed, and the twin had the same evidence in the opposite order.")
    return reasons


def _explain_answer(item: Holdout, row: RoutineRow) -> str:
    """Return why `item` has its answer: its class and the evidence of that class in `row`."""
    if item.object_class is None:
        return "a decoy, which no rule covers"
    class_evidence = [evidence for evidence in row.evidence if evidence.object_class == item.object_class]
    evidence_nouns = dict.fromkeys(get_category_noun(evidence.category) for evidence in class_evidence)
    explanation = f"{item.object_class}, like the {format_list(list(evidence_nouns))}"
    if count_changes(class_evidence):
        explanation += f", as last shown at {format_timestamp(class_evidence[-1].end_frame)}"
    return explanation


DISPLAY_SPEC = DisplaySpec(
    get_answers=build_answer_displays,
    explain_memory_requirement=explain_memory_requirement,
    get_finished_work=build_progress_annotations,
    get_episode_summary=summarize_episode,
    get_timeline_tracks=build_timeline_tracks,
    metric_descriptions={
        "routine_ok": "all objects and the decoy are right",
        "object_ok": "an object gets the right receptacle",
        "decoy_ok": "the decoy is not moved",
    },
)
