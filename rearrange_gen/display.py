"""The summaries, timelines and answer descriptions that the inspector shows for rearrange episodes."""

from datagen.core.display import AnswerDisplay, DisplaySpec, TimelineTrack, format_timestamp, get_category_noun
from datagen.language.phrasing import format_count, format_repetitions
from rearrange_gen.object_histories import build_object_histories
from rearrange_gen.schema import ObjectAnswer, RearrangeRow, RearrangeSubtasks

_MEMORY_REQUIREMENT_BY_KIND = {
    "find_target": "At least one identical object is in the house too, so finding one is not enough.",
    "find_distractor": "No command names the object and the robot never touches it: only the pictures hold the answer.",
    "restore_moved": "Nothing marks the old place, and every surface holds as many objects as any other.",
    "restore_displaced": "No command names the object, and its old place looks no emptier than any other.",
    "find_order": "The query does not name the object, and nothing in the house shows the order of the moves.",
    "find_absent": "The query and its step budget are like those for an object that is there, and so are the counts.",
    "restore_previous": "The object was moved more than once, and nothing in the house shows where it was in between.",
}


def summarize_episode(subtasks: RearrangeSubtasks) -> list[str]:
    moved_objects = {move.obj for move in subtasks.moves}
    chore_count = len(subtasks.subtasks) - len(subtasks.moves)
    ending = (
        "with queries throughout" if subtasks.continuous else f"then {format_count(chore_count, 'unrelated chore')}"
    )
    return [
        f"{format_count(len(subtasks.moves), 'move')} of {format_count(len(moved_objects), 'object')} among "
        f"{format_count(len(subtasks.places), 'place')}, {ending}."
    ]


def build_timeline_tracks(subtasks: RearrangeSubtasks) -> list[TimelineTrack]:
    surface_names = {location.surface_id: location.surface for location in subtasks.places}
    move_labels = {
        move.task_id: f"{get_category_noun(move.obj.partition('_')[2])} → {surface_names.get(move.destination)}"
        for move in subtasks.moves
    }
    units = subtasks.subtasks
    return [
        TimelineTrack(
            "Moves", {unit.unit_id: move_labels[unit.task_id] for unit in units if unit.task_id in move_labels}
        ),
        TimelineTrack(
            "Chores", {unit.unit_id: "chore" for unit in units if unit.task_id not in move_labels}, is_secondary=True
        ),
    ]


def build_answer_displays(row: RearrangeRow) -> list[AnswerDisplay]:
    if row.absent_category:
        return [AnswerDisplay(get_category_noun(row.absent_category), "absent", "it was never in the house")]
    return [
        AnswerDisplay(
            get_category_noun(answer.category), f"{answer.surface} in the {answer.room}", _format_last_sighting(answer)
        )
        for answer in row.answers
    ]


def format_row_label(row: RearrangeRow) -> str:
    nouns = ", ".join(get_category_noun(answer.category) for answer in row.answers)
    return f"{row.kind.replace('_', ' ')}: {nouns}" if nouns else row.kind.replace("_", " ")


def explain_memory_requirement(row: RearrangeRow) -> list[str]:
    sentences = [
        f"The place was drawn uniformly from {len(row.place_options)}, of which the query pictures show none.",
        _MEMORY_REQUIREMENT_BY_KIND[row.kind],
    ]
    if row.can_be_absent:
        sentences.append("That the object is absent was as likely as any one place.")
    if row.axes.moves > 1 and not row.axes.multi:
        sentences.append(f"The robot moved it {format_repetitions(row.axes.moves)}.")
    return sentences


def _format_last_sighting(answer: ObjectAnswer) -> str:
    if answer.last_seen_frame is None:
        return "never plainly seen"
    return f"last seen there at {format_timestamp(answer.last_seen_frame)}"


DISPLAY_SPEC = DisplaySpec(
    get_answers=build_answer_displays,
    explain_memory_requirement=explain_memory_requirement,
    format_row_label=format_row_label,
    get_evidence=build_object_histories,
    get_episode_summary=summarize_episode,
    get_timeline_tracks=build_timeline_tracks,
    metric_descriptions={
        "place_ok": "each object's room and surface are right",
        "loc_ok": "each object's room is right",
        "put_back": "an object is back on its surface, with no other tried",
        "others_moved": "an object that was not asked for was moved; lower is better",
    },
)
