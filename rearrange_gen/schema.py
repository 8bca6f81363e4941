"""The stored records of rearrange: find and restore rows, planned rows, and `subtasks.json`."""

import operator
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from datagen.dataset.labels import SegmentEntry, Subtasks
from datagen.dataset.schema import PlannedRow, Record, Row

CONTEXT_TYPE = "type1"
UNMOVED_QUERY_KINDS = ("find_distractor", "find_absent", "restore_displaced")
OPTIONAL_QUERY_KINDS = ("find_order", "restore_previous", "find_absent")  # Each is also the name of a config key.
_OMIT_IF_EMPTY = Field(exclude_if=operator.not_)


class LocationOption(Record):
    room: str
    """The room's name."""
    surface: str
    """What the furniture is called in that room. A receptacle stands for its inside."""


class LocationEntry(LocationOption):
    surface_id: str
    """The furniture's body."""
    inside: bool
    """Whether objects are placed inside the furniture instead of on top of it."""


class ObjectAnswer(Record):
    obj: str
    """The object's body."""
    category: str
    """Its category, which the query names."""
    room: str
    """The room of its place, as in `place_options`."""
    surface: str
    """The furniture, as in `place_options`: where it is for find, and where it was for restore."""
    surface_id: str
    """That furniture's body."""
    pos: tuple[float, float, float]
    """Where it is, or was, in metres."""
    last_seen_frame: int | None
    """The end of the last second in which `exo_camera_1` clearly showed it there. Null only in a dropped row."""


class RearrangeAxes(Record):
    multi: bool
    """Whether two objects are asked for."""
    twin_adjacent: bool
    """Whether an identical object is on the same surface as one of them."""
    moves: int
    """How often the robot moved the one that it moved most."""
    hidden: bool
    """Whether one of them is shut in a receptacle."""
    gap_s: float
    """Seconds from the earliest `last_seen_frame` to the query, to 0.1. For `find_order`, the two consecutive moves
    count too. For `find_absent`, it starts at the first look at a place."""


class RearrangeRow(Row):
    place_options: list[LocationOption]
    """The places that the answer was sampled from, in alphabetical order. Only `find_target` has receptacles."""
    answers: list[ObjectAnswer]
    """One for each object, in the order of the query. Empty for `find_absent`."""
    axes: RearrangeAxes
    """What results can be split by."""
    offers_absent: Annotated[bool, _OMIT_IF_EMPTY] = False
    """Whether the prompt offers the answer `absent: true`. With `find_absent`, every find row does; else left out."""
    absent_category: Annotated[str | None, _OMIT_IF_EMPTY] = None
    """`find_absent` only: the category that the query names, of which the house has no object."""
    reference_obj: Annotated[str | None, _OMIT_IF_EMPTY] = None
    """`find_order` only: the object that the query names. The answer was moved just before its last move."""
    category_options: Annotated[list[str], _OMIT_IF_EMPTY] = Field(default_factory=list)
    """`find_order` only: the categories that the answer's was sampled from. The prompt does not list them."""

    @property
    def categories(self) -> list[str]:
        """The category of each object that the row asks for, whether or not it exists."""
        return [self.absent_category] if self.absent_category else [answer.category for answer in self.answers]

    @property
    def pooled_kind(self) -> str:
        return get_pooled_kind(self.kind)

    @property
    def can_be_absent(self) -> bool:
        """Whether "absent" was one of the equally likely answers to this row's query."""
        return self.offers_absent and self.pooled_kind == "find_distractor"

    def compute_chance(self, group_sizes: Sequence[int]) -> float:
        """Return the probability that the best guess puts every answer in the correct group of options.

        `group_sizes` has the option count of each group. Only `restore_moved` objects can share an answer, so for
        other kinds each answer uses up one option. For `find_order`, the guess must also name the correct category.
        """
        remaining_sizes = sorted([*group_sizes, 1] if self.can_be_absent else group_sizes)
        chance = 1 / (len(self.category_options) or 1)
        for _ in self.categories:
            chance *= remaining_sizes[-1] / sum(remaining_sizes)
            if self.kind != "restore_moved":
                remaining_sizes[-1] -= 1
                remaining_sizes.sort()
        return chance


class FindRow(RearrangeRow):
    family: Literal["find"] = "find"
    """The family of queries."""
    kind: Literal["find_target", "find_distractor", "find_order", "find_absent"]
    """`find_target` asks for an object that the robot moved, `find_distractor` for one that it only saw, `find_order`
    for the one that it moved just before another, and `find_absent` for one that was never there."""


class RestoreRow(RearrangeRow):
    family: Literal["restore"] = "restore"
    """The family of queries."""
    kind: Literal["restore_moved", "restore_displaced", "restore_previous"]
    """`restore_moved` asks where an object was before the robot first moved it, `restore_previous` where it was before
    the robot last moved it, and `restore_displaced` where one was that the robot never moved."""


class MoveEntry(Record):
    task_id: str
    """The task id of the move's command and unit."""
    obj: str
    """The object's body."""
    source: str
    """The furniture that it is taken from."""
    destination: str
    """The furniture that it is put on or in."""


class RearrangeSubtasks(Subtasks):
    places: list[LocationEntry]
    """Every place that an answer could be."""
    moves: list[MoveEntry]
    """The moves, in order. All later tasks are chores."""
    continuous: Annotated[bool, _OMIT_IF_EMPTY] = False
    """Whether moves fill the episode, with commands that name no place and rows at cuts throughout; else left out."""

    def get_moves_before(self, frame: int) -> list[MoveEntry]:
        """Return the moves that end before `frame`."""
        return [move for move, unit in zip(self.moves, self.subtasks, strict=False) if unit.end_frame < frame]

    def get_manipulations(self, obj: str, skill: str, frame: int) -> list[SegmentEntry]:
        """Return the segments of `skill` ("pick" or "place") on `obj`, in the units that end before `frame`."""
        return [
            segment
            for unit in self.subtasks
            if unit.obj == obj and unit.end_frame < frame
            for segment in unit.manipulation_segments
            if (segment.obj, segment.skill) == (obj, skill)
        ]


class AuditFeatures(Record):
    """The inputs of the memoryless solvers. Each list has one entry per entry of the row's `place_options`."""

    rooms: list[str]
    """The kind of room."""
    kinds: list[str]
    """The kind of furniture."""
    distance_m: list[float]
    """The straight-line distance from the robot."""
    turn_rad: list[float]
    """The absolute bearing relative to the robot's heading."""
    inside: list[bool]
    """Whether it is a receptacle."""
    area_m2: list[float]
    """The area of the furniture's footprint."""
    objects: list[int]
    """How many objects are there in the start state."""
    doubles: list[int]
    """How many of those share their category with another in the house."""
    mentions: list[int]
    """How many moves name it."""
    last_mention: list[int]
    """Its last 1-based index in the sequence of all moves' sources and destinations; 0 if it never occurs."""
    can_be_absent: Annotated[bool, _OMIT_IF_EMPTY] = False
    """Whether "absent" is a further option, whose index follows those of `place_options`."""


class OrderFeatures(Record):
    """The inputs of the memoryless solvers of `find_order`."""

    reference_category: str
    """The category that the query names."""
    category_options: list[str]
    """As in the row."""
    reference_distance_m: list[float]
    """Each option's distance from the furniture that holds the object that the query names."""
    other_candidates: list[int]
    """The option index of every other object that could have been the answer."""


class PlannedAnswer(Record):
    category: str
    """The object's category."""
    option: int
    """The answer's index in `place_options`."""
    now: int | None
    """`restore_moved` and `restore_previous`: the index of the surface that the object is on now, if it is on one."""
    twin: int | None
    """`find_target`: the index of the place of the identical object that was never moved."""
    order: Annotated[OrderFeatures | None, _OMIT_IF_EMPTY] = None
    """`find_order` only."""


class RearrangePlannedRow(PlannedRow):
    hints: AuditFeatures
    """The features of each option."""
    answers: list[PlannedAnswer]
    """One for each object."""
    length: int
    """The number of moves in the context."""


def get_staged_category(obj: str) -> str:
    """Return the category in the name of an object that the generator added, such as `o07_Toy_Car`."""
    return obj.partition("_")[2]


def get_pooled_kind(kind: str) -> str:
    """Return the kind under which `kind` is scored and audited. On its own, `find_absent` has a constant answer."""
    return "find_distractor" if kind == "find_absent" else kind


def get_location_options(kind: str, locations: Sequence[LocationEntry]) -> list[LocationEntry]:
    """Return the `locations` that can answer a query of `kind`.

    Only `find_target` includes receptacles. The other kinds ask only about surfaces.
    """
    return [location for location in locations if kind == "find_target" or not location.inside]
