"""The plan of an episode and its queries, before simulation."""

from dataclasses import dataclass
from typing import Literal

from datagen.planning.skill_specs import SkillSpec
from datagen.world.house import BasePose, House, PlacementPose


@dataclass(frozen=True)
class StateOverride:
    """Describes a query's start state that the recording does not contain.

    The state equals the checkpoint `origin` except for these fields, is at rest with the arm stowed, and has the frame
    and time of the checkpoint `cut_id`. Twins that apply the same override to `frame_0` get identical values.

    The fields are stored under these names in `states/index.json`, so renaming one changes the dataset format.
    """

    origin: str  # `frame_0`, `final_state` or a cut id
    base: BasePose  # the robot's base pose
    place: tuple[tuple[str, PlacementPose], ...] = ()  # objects and their new poses
    park: tuple[str, ...] = ()  # objects that are moved out of the house
    cut_id: str | None = None  # the cut at which the query is asked; None for the last frame


CHORE_COMMAND_KIND = "chore"  # `CommandStep.kind` of a chore
LIFELONG_MAX_RETRIES = 8  # `EpisodePlan.max_retries` of an episode that is too long to discard for one failure.


@dataclass(frozen=True)
class SubtaskPlan:
    """One countable unit of work."""

    unit_id: str
    task_id: str
    description: str
    obj: str | None
    skill_spec: SkillSpec
    excluded_rooms: tuple[int, ...] = ()  # rooms that the robot must not enter on the way
    failed_trips: tuple[SkillSpec, ...] = ()  # executed before `skill_spec`


@dataclass(frozen=True)
class CommandStep:
    """A user command, issued at the current frame."""

    task_id: str
    kind: str
    text: str
    errand: str | None = None


@dataclass(frozen=True)
class HaltStep:
    """The robot comes to rest after a stop command."""


@dataclass(frozen=True)
class CutStep:
    """Saves a checkpoint at the current frame."""

    cut_id: str
    site: Literal["unit", "stop", "errand_end"]


@dataclass(frozen=True)
class ChorePlan:
    command: str
    description: str
    obj: str
    skill_spec: SkillSpec


@dataclass(frozen=True)
class ChoreLoopStep:
    """Cycles through `rounds` for `min_duration_s`, and until the recording is `min_end_time_s` long.

    Every round restores the house to its previous state. An episode's third chore is the task `C3`, with a command of
    kind `chore` and one subtask, `c3`.
    """

    rounds: tuple[tuple[ChorePlan, ...], ...]
    min_duration_s: float = 0.0
    min_end_time_s: float = 0.0
    excluded_rooms: tuple[int, ...] = ()


# A bare `SkillSpec` is work that does not count as a subtask, such as the drive to the standby pose.
PlanStep = SubtaskPlan | CommandStep | HaltStep | CutStep | ChoreLoopStep | SkillSpec


@dataclass(frozen=True)
class QueryPlan:
    """A query that the oracle must solve by executing `subtasks` from the state `cut_id`."""

    cut_id: str
    subtasks: tuple[SubtaskPlan, ...]
    state_override: StateOverride | None = None  # None if `cut_id` names a `CutStep` of the plan
    # The oracle waits until these subtasks would have ended, so that the step budget does not reveal `subtasks`.
    budget_subtasks: tuple[SubtaskPlan, ...] = ()


@dataclass(frozen=True)
class EpisodePlan:
    name: str  # the episode's directory under contexts/<type>/
    house: House  # including all placement edits
    start_pose: BasePose
    steps: tuple[PlanStep, ...]  # the first begins at frame 1
    queries: tuple[QueryPlan, ...]
    # Parked objects that are placed in the house at frame 0, so that twins with one house can differ.
    initial_placements: tuple[tuple[str, PlacementPose], ...] = ()
    is_lockstep: bool = False  # Twins synchronize after every step, and at the end of every oracle rollout.
    max_retries: int = 0  # How often a step that fails is rolled back and executed again with a different motion.
    requires_visible_outcomes: bool = False  # A step also fails if the camera shows a trip's outcome too briefly.
