"""The family-independent types with which a family describes its episodes and rows to the inspector."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from datagen.constants import FPS
from datagen.dataset.labels import Subtasks
from datagen.planning.episode_plan import StateOverride
from datagen.world.catalog import OBJECTS
from datagen.world.house import XY, Furniture, House

_MARKER_DISTANCE_M = 0.45


class TimelineTrack(NamedTuple):
    """One horizontal track of an episode's timeline."""

    name: str
    labels_by_unit_id: dict[str, str]  # The label of each bar.
    is_secondary: bool = False  # Drawn in gray, as errands are.


class CutMarker(NamedTuple):
    """The position of a cut on the timeline."""

    cut_id: str
    frame: int
    site: str


class AnswerDisplay(NamedTuple):
    """The correct answer for one item of a row."""

    subject: str  # A pending task, or an object.
    value: str
    note: str = ""
    is_same_in_twins: bool = False


class Annotation(NamedTuple):
    """A line of text, optionally linked to a frame."""

    frame: int | None
    text: str


class RowContext(NamedTuple):
    """The files of a row's episode."""

    house: House
    subtasks: Any  # An instance of the generator's `subtasks_model`.
    state_override: StateOverride | None  # How the row's start state differs from the recorded one, if it does.


class EvidenceEntry(NamedTuple):
    """A line of text on a row's card, with a marker on the floor plan."""

    frame: int | None
    text: str
    marker: str  # A few characters, shown beside `text` and at `position`.
    position: XY | None  # None if it is not in the house.
    style: Literal["plain", "answer", "distractor"] = "plain"


class EvidenceList(NamedTuple):
    """The facts from which a reader can check one part of a row's answer."""

    title: str
    entries: Sequence[EvidenceEntry]


def _build_single_track(subtasks: Subtasks) -> list[TimelineTrack]:
    return [TimelineTrack("Work", {subtask.unit_id: subtask.task_id for subtask in subtasks.subtasks})]


@dataclass(frozen=True, kw_only=True)
class DisplaySpec:
    """The functions that the inspector calls to show a family."""

    # These take a row.
    get_answers: Callable[[Any], Sequence[AnswerDisplay]]
    explain_memory_requirement: Callable[[Any], Sequence[str]]
    """Returns sentences that say why the query images do not reveal the answer, or that they do."""
    get_finished_work: Callable[[Any], Sequence[Annotation]] = lambda row: ()
    """Returns the work that was completed before the query."""
    format_short_answer: Callable[[Any], str] | None = None
    """Returns the answer in a few words, for families whose `get_answers` is too long for a table cell."""

    format_row_label: Callable[[Any], str] = lambda row: row.kind
    """Returns a few words that distinguish the row from the others of its episode."""
    get_evidence: Callable[[Any, RowContext], Sequence[EvidenceList]] = lambda row, context: ()
    """Takes a row and its context, and returns the locations that decide the answer."""

    # These take an episode's subtasks. An episode's page uses those of its generator's first family.
    get_episode_summary: Callable[[Any], Sequence[str]] = lambda subtasks: [subtasks.episode_instruction]
    get_timeline_tracks: Callable[[Any], Sequence[TimelineTrack]] = _build_single_track
    get_cut_markers: Callable[[Any], Sequence[CutMarker]] = lambda subtasks: ()

    axis_descriptions: Mapping[str, str] = field(default_factory=dict)
    """The description of each axis that is not a row field."""
    metric_descriptions: Mapping[str, str] = field(default_factory=dict)
    """By metric, a clause that says when it counts, for the notes of a report."""

    def summarize_answer(self, row: Any) -> str:
        """Return the correct answer to `row` as one line."""
        if self.format_short_answer:
            return self.format_short_answer(row)
        return "; ".join(dict.fromkeys(f"{answer.subject} → {answer.value}" for answer in self.get_answers(row)))


def format_timestamp(frame: int) -> str:
    """Return the time of `frame` as minutes:seconds."""
    minutes, seconds = divmod(int(frame) // FPS, 60)
    return f"{minutes}:{seconds:02}"


def get_marker_position(furniture: Furniture) -> XY:
    """Return a point on the floor in front of `furniture`, where a marker does not cover the furniture's label."""
    (x0, y0), (x1, y1) = furniture.corners[:2]
    center_x, center_y = furniture.pos[:2]
    front_x, front_y = (x0 + x1) / 2, (y0 + y1) / 2
    scale = 1 + _MARKER_DISTANCE_M / math.dist((center_x, center_y), (front_x, front_y))
    return center_x + scale * (front_x - center_x), center_y + scale * (front_y - center_y)


def get_category_noun(category: str) -> str:
    """Return the noun for `category`, or `category` itself if it is unknown, so that a corrupt row is still shown."""
    return OBJECTS[category].noun if category in OBJECTS else category
