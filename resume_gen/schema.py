"""Data models of the resume family: rows, `subtasks.json`, and the planned rows of `plans.jsonl`.

The `Planned` models hold what is known before simulation. `CutObservation` holds everything that a memoryless solver
could observe at a cut if it looked everywhere; the audit reads it.
"""

from collections.abc import Iterable, Mapping
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from datagen.dataset.labels import Subtasks
from datagen.dataset.schema import CommandEntry, PlannedRow, Record, Row, SinceRevision
from datagen.planning.errands.base import FetchScope
from datagen.world.house import XY, House

REVISION = 5  # See `Generator.revision`.
CONTEXT_TYPE = "type2"
STOP_FOR_CHORES_KIND = "stop_chores"  # The `kind` of the command that starts the chores.
RowKind = Literal["resume1", "multi"]
RowCutSite = Literal["unit", "errand_end"]


class SupplyCounts(Record):
    on: int
    """Objects on the source: r and the spares."""
    at: int
    """Objects that the robot put at the destination: m."""
    off: int
    """Objects anywhere else: 0."""


class SpareCounts(Record):
    dst: int | None = None
    """k_dst: objects at the destination at frame 0. A slot with 0 is a control, which counting solves."""
    dst_planned: int | None = None
    """k_dst as sampled."""
    src: int | None = None
    """k_src: objects on the source at frame 0, less n."""


class VisibleCounts(Record):
    src: int
    """Objects on the source that `exo_camera_1` shows at the cut."""
    dst: int
    """Objects at the destination that it shows."""


class FinishedUnit(Record):
    unit: int
    """The unit's index in its task, from 0."""
    obj: str | None
    """The object carried or the appliance pressed; null for a visit."""
    frame: int
    """The unit's last frame."""


class PlannedSlot(Record):
    task_id: str
    """`T1`, `T2` and so on, in the order in which they were given."""
    type: str
    """The task's type, such as `move_objects`."""
    n: int
    """Units that the user asked for."""
    m: int
    """Units finished before the cut."""
    r: int
    """The answer: n - m."""
    n_stated: bool
    """Whether the command says n. If not, even a perfect log cannot give r."""
    remaining_supply: int | None
    """Object tasks: `supply_detail.on`."""
    supply_detail: SupplyCounts | None
    """Object tasks: where the objects that started on the source are at the cut."""
    pre_existing: SpareCounts
    """Object tasks: the spares. All null for other tasks."""
    container: str | None
    """`put_in_container`: the basket's body."""
    src_surface: str | None
    """Object tasks: the source's body."""
    dst_surface: str | None
    """`move_objects`: the destination's body."""
    appliance: str | None
    """`press_button`: the appliance's body."""
    room: int | None
    """The destination's or appliance's room; null for `visit_rooms`."""
    src_room: int | None
    """Object tasks: the source's room."""
    utterance: str
    """The command that started the task."""
    in_room: bool
    """Whether the robot is in `room` or, for `visit_rooms`, in the room last visited."""
    visited_rooms: list[int] | None
    """`visit_rooms`: the rooms visited, in order."""

    @property
    def is_control(self) -> bool:
        return self.pre_existing.dst == 0 < self.r

    @property
    def axes(self) -> dict[str, str | int]:
        """The values that results are grouped by. Groups other than `main` are reported separately."""
        if not self.n_stated:
            group = "n_not_stated"
        elif self.is_control:
            group = "control"
        else:
            group = "main"
        return {"group": group, "type": self.type, "n": self.n, "r": self.r}


class Slot(PlannedSlot):
    done_units: list[FinishedUnit]
    """The m finished units."""
    baseline_seen: bool | None
    """Object tasks: whether a camera showed the destination before the first object was put there."""
    visible: VisibleCounts | None
    """Object tasks: how many objects on the source and the destination are visible at the cut."""
    start_frame: int
    """The frame of the command that started the task."""
    gap_s: float
    """Seconds from the task's last finished unit to the cut."""


class FinishedTask(Record):
    task_id: str
    """The errand or task."""
    type: str
    """Its type."""
    target: str | None
    """An errand's body, or a task's destination or appliance; null for `visit_rooms`."""
    text: str
    """An errand's text, or a task's utterance."""
    done: bool = True
    """True in every kept row."""


class ResumeAxes(Record):
    n_pending: int
    """The number of unfinished tasks."""
    locality: Literal["at_task", "away"]
    """`at_task` if any pending task has `in_room`."""
    interference: list[str]
    """Types of the errands since the last unit of a task."""
    last_stopped: str
    """The task last worked on."""
    r_total: int
    """r, summed over the pending tasks."""
    k_dst: list[int | None]
    """`pre_existing.dst` of each pending task."""
    k_src: list[int | None]
    """`pre_existing.src` of each pending task."""
    variant: str
    """The order of tasks and errands: `A`, `B`, `C`, `free` or `lifelong`."""
    fetch_scope: FetchScope | None
    """How far the `fetch_one` in `interference` went, if there is one."""


class ResumeRow(Row):
    kind: RowKind
    """`resume1` with one unfinished task, `multi` with more."""
    commands: list[CommandEntry]
    """What the user said before the cut."""
    cut_id: str
    """The saved state's name. It gives the answer away: hide it from solvers."""
    cut_phase: Literal["clean"] = "clean"
    """Always `clean`: between units, with the hand empty."""
    cut_site: RowCutSite
    """Whether the cut follows a task's unit or an errand, chores aside."""
    pending: list[Slot]
    """The unfinished tasks, which are the answer."""
    finished: list[FinishedTask]
    """Errands and tasks that ended before the cut. Doing one again is a failure."""
    axes: ResumeAxes
    """What results are split by."""
    trips_can_fail: Annotated[bool, SinceRevision(5)] = False
    """Whether the run has failed trips, which solvers should be told. It says nothing about this row's context."""


class PlannedCommand(Record):
    task_id: str
    """The task that the command starts, stops or resumes."""
    kind: str
    """`task_start`, `stop_errand`, `stop_chores` or `resume`."""
    errand: str | None = Field(default=None, exclude_if=lambda errand: errand is None)
    """The errand that a `stop_errand` asks for."""
    text: str
    """What the user says."""


def is_stint_start(command: CommandEntry | PlannedCommand, task_id: str) -> bool:
    return command.task_id == task_id and command.kind in ("task_start", "resume")


def count_stints(commands: Iterable[CommandEntry | PlannedCommand], task_id: str) -> int:
    """Return s, the number of `commands` that start or resume `task_id`."""
    return sum(is_stint_start(command, task_id) for command in commands)


class TaskEntry(Record):
    task_id: str
    """`T1`, `T2` and so on, in the order in which they are given."""
    type: str
    """The task's type, such as `move_objects`."""
    n: int
    """Units that the user asks for."""
    n_planned: int
    """The same as sampled; an episode in which they would differ is never accepted."""
    utterance: str
    """The command that starts the task."""
    phrase: str
    """How an ablation's query, or a command to continue, names the task."""
    n_stated: bool = True
    """Whether the command says n."""
    rooms: list[int] | None = None
    """`visit_rooms`: every room, in the order of the visits."""
    look_around: bool | None = None
    """`visit_rooms`: true if a visit is a full turn in the room, false if entering is enough."""
    category: str | None = None
    """Object tasks: what is carried."""
    actors: list[str] | None = None
    """Object tasks: every body of that category in the house."""
    k_src: int | None = None
    """Object tasks: spares at the source."""
    k_dst: int | None = None
    """Object tasks: objects that start at the destination."""
    src_surface: str | None = None
    """Object tasks: the furniture that objects are taken from."""
    dst_surface: str | None = None
    """`move_objects`: the furniture that they are put on."""
    container: str | None = None
    """`put_in_container`: the basket."""
    appliance: str | None = None
    """`press_button`: the appliance."""
    button_joint: str | None = None
    """`press_button`: the button's joint in `scene.xml`."""

    @property
    def destination(self) -> str | None:
        return self.container or self.dst_surface

    @property
    def target(self) -> str | None:
        """The furniture at which each unit ends."""
        return self.destination or self.appliance


class ErrandEntry(Record):
    task_id: str
    """`E1`, `E2` and so on."""
    type: str
    """The errand's type, such as `check`."""
    target: str
    """The body that it acts on or looks at."""
    text: str
    """What the user asks for."""
    interrupts: str
    """The task that it stops."""
    room: int
    """The room in which it ends."""
    src_surface: str | None = None
    """`check` and `fetch_one`: the furniture that the target starts on."""
    dst_surface: str | None = None
    """`fetch_one`: the furniture that it ends on."""
    fetch_scope: FetchScope | None = None
    """`fetch_one`: how far it goes."""


class CutEntry(Record):
    cut_id: str
    """The saved state's name."""
    frame: int
    """The frame on which it was saved."""
    site: Literal["unit", "stop", "errand_end"]
    """What came just before, chores aside: a task's unit, the halt after a stop, or an errand."""
    done: dict[str, int]
    """Units finished so far, for each task."""
    pending: list[Slot]
    """The tasks that are begun and unfinished, as in a row."""


class ResumeSubtasks(Subtasks):
    variant: str
    """The order of tasks and errands: `A`, `B`, `C`, `free` or `lifelong`."""
    tasks: list[TaskEntry]
    """The tasks."""
    errands: list[ErrandEntry]
    """The errands, in order."""
    cuts: list[CutEntry]
    """Every saved state between the first frame and the last."""
    stints_s: list[float] | None = Field(default=None, exclude_if=lambda durations: durations is None)
    """Only in revisions 2 to 4, which padded stints with waits: the length of each, in seconds at pace 1."""

    def get_task(self, task_id: str) -> TaskEntry:
        return next(task for task in self.tasks if task.task_id == task_id)

    def get_errand(self, task_id: str) -> ErrandEntry:
        return next(errand for errand in self.errands if errand.task_id == task_id)


class ObjectPlacement(NamedTuple):
    support: str | None
    x: float
    y: float
    yaw: float


class ObjectGroup(Record):
    centre: XY
    """The middle of the furniture."""
    objects: list[tuple[float, float, float, int]]
    """x, y, yaw and body number of each of the task's objects there."""


class TaskObservation(Record):
    source: ObjectGroup | None
    """Object tasks: what lies on the source."""
    destination: ObjectGroup | None
    """Object tasks: what lies at the destination."""
    begun_at: XY
    """Where the robot was when the task was given, which the commands often let one work out."""
    stints_s: tuple[float, ...] = ()
    """How long each of its stints took, which the times of the commands tell. A plan gives an estimate."""


class CutObservation(Record):
    robot: XY
    """Where the robot is. A plan gives the place of its last work."""
    room: int | None
    """The room that it is in."""
    rooms: list[tuple[int, float, float]]
    """The id and centre of each room."""
    pending: list[TaskObservation]
    """One entry for each pending task, and then for each decoy."""


class ResumePlannedRow(PlannedRow):
    family: Literal["resume"] = "resume"
    kind: RowKind
    commands: list[PlannedCommand]
    """What the user says before the cut, without frames."""
    cut_id: str
    """As in a row."""
    cut_site: RowCutSite
    """As in a row."""
    pending: list[PlannedSlot]
    """As in a row, without what only frames and images can tell."""
    finished: list[FinishedTask]
    """As in a row."""
    axes: ResumeAxes
    """As in a row."""
    decoys: tuple[PlannedSlot, ...] = ()
    """In a free schedule the finished tasks, which only memory tells from the others."""
    sight: CutObservation
    """What there is to see at the cut."""


class StartedTask(NamedTuple):
    task: TaskEntry
    start_xy: XY
    stint_durations_s: list[float]


def build_cut_observation(
    house: House, robot_xy: XY, room: int | None, tasks: Iterable[StartedTask], objects: Mapping[str, ObjectPlacement]
) -> CutObservation:
    """Return what is observable of `tasks` at a cut, given the placement of `objects`. Lengths are rounded to 1 mm."""

    def build_object_group(task: TaskEntry, furniture: str | None) -> ObjectGroup | None:
        if furniture is None:
            return None
        poses = []
        for number, actor in enumerate(task.actors or ()):
            placement = objects[actor]
            if placement.support == furniture:
                poses.append((*_round_xy((placement.x, placement.y)), round(placement.yaw, 3), number))
        return ObjectGroup(centre=_round_xy(house.furniture_by_name[furniture].pos[:2]), objects=poses)

    return CutObservation(
        robot=_round_xy(robot_xy),
        room=room,
        rooms=[(house_room.id, *_round_xy(house_room.center)) for house_room in house.rooms],
        pending=[
            TaskObservation(
                source=build_object_group(task, task.src_surface),
                destination=build_object_group(task, task.destination),
                begun_at=_round_xy(xy),
                stints_s=tuple(round(seconds, 2) for seconds in stints_s),
            )
            for task, xy, stints_s in tasks
        ],
    )


def _round_xy(xy: XY) -> XY:
    return round(xy[0], 3), round(xy[1], 3)
