"""Specifications of the skills that the oracle can execute.

A primitive skill has an implementation in `datagen.oracle.skills`. It starts from any state at rest, and ends with the
arm stowed. A composite skill is the sequence of its `subskills`.
"""

import math
from dataclasses import dataclass

from datagen.planning.symbolic_state import RolloutSummary
from datagen.world.house import XYZ, BasePose, PlacementPose


@dataclass(frozen=True)
class SkillSpec:
    """Base class of skill specifications."""

    @property
    def subskills(self) -> tuple[SkillSpec, ...]:
        return ()

    @property
    def movable_bodies(self) -> tuple[str, ...]:
        """The objects and fixtures that the skill is allowed to move."""
        return tuple(dict.fromkeys(body for subskill in self.subskills for body in subskill.movable_bodies))

    def is_achieved(self, summary: RolloutSummary) -> bool:
        """Return whether `summary`, a rollout of this skill alone, shows success. By default all subskills must."""
        return all(subskill.is_achieved(summary) for subskill in self.subskills)


@dataclass(frozen=True)
class GoTo(SkillSpec):
    """Drive to `target`: a base pose, the interior of a room (by id), or a pose that faces a body (by name)."""

    target: BasePose | int | str
    heading: float | None = None  # final yaw in a room; by default the final heading of the path

    def is_achieved(self, summary: RolloutSummary) -> bool:
        match self.target:
            case BasePose(x, y, _):
                return math.dist(summary.final_state.base[:2], (x, y)) < 0.02
            case int(room):
                return summary.final_state.room == room
        return summary.final_state.room is not None


@dataclass(frozen=True)
class Pick(SkillSpec):
    """Pick up `obj` from a surface or an open receptacle, with a grasp that suits `destination` if it is given."""

    obj: str
    destination: PlacementPose | None = None
    base_pose: BasePose | None = None  # a fixed base pose, facing the grasp point

    @property
    def movable_bodies(self) -> tuple[str, ...]:
        return (self.obj,)

    def is_achieved(self, summary: RolloutSummary) -> bool:
        return summary.final_state.objects[self.obj].relation == "held"


@dataclass(frozen=True)
class Place(SkillSpec):
    """Place the held `obj` at `destination`: a pose, or any free pose in (if open) or on the named furniture."""

    obj: str
    destination: PlacementPose | str
    base_pose: BasePose | None = None

    @property
    def movable_bodies(self) -> tuple[str, ...]:
        return (self.obj,)

    def is_achieved(self, summary: RolloutSummary) -> bool:
        location = summary.final_state.objects[self.obj]
        support = self.destination.support if isinstance(self.destination, PlacementPose) else self.destination
        return location.support == support and (
            location.is_upright or location.relation == "in" or isinstance(self.destination, str)
        )


@dataclass(frozen=True)
class PickAndPlace(SkillSpec):
    """Find a free pose on `furniture` as `Place` does, then pick up `obj` unless it is held, and place it."""

    obj: str
    furniture: str

    @property
    def movable_bodies(self) -> tuple[str, ...]:
        return (self.obj,)

    def is_achieved(self, summary: RolloutSummary) -> bool:
        return Place(self.obj, self.furniture).is_achieved(summary)


@dataclass(frozen=True)
class Open(SkillSpec):
    fixture: str

    @property
    def movable_bodies(self) -> tuple[str, ...]:
        return (self.fixture,)

    def is_achieved(self, summary: RolloutSummary) -> bool:
        return summary.final_state.fixtures[self.fixture] == "open"


@dataclass(frozen=True)
class Close(SkillSpec):
    """Close a drawer, a door or a lid, a laptop's included."""

    fixture: str

    @property
    def movable_bodies(self) -> tuple[str, ...]:
        return (self.fixture,)

    def is_achieved(self, summary: RolloutSummary) -> bool:
        return summary.final_state.fixtures[self.fixture] == "closed"


@dataclass(frozen=True)
class Press(SkillSpec):
    appliance: str

    @property
    def movable_bodies(self) -> tuple[str, ...]:
        return (self.appliance,)

    def is_achieved(self, summary: RolloutSummary) -> bool:
        return summary.count_events("pressed", self.appliance) == 1


@dataclass(frozen=True)
class LookAround(SkillSpec):
    """Turn a full circle in place."""

    def is_achieved(self, summary: RolloutSummary) -> bool:
        return sum(event.kind == "looked_around" for event in summary.events) == 1


@dataclass(frozen=True)
class LookAt(SkillSpec):
    """Drive to a pose from which `exo_camera_1` shows `obj`, and stand facing it."""

    obj: str

    def is_achieved(self, summary: RolloutSummary) -> bool:
        return summary.count_events("inspected", self.obj) > 0


@dataclass(frozen=True)
class LookOver(SkillSpec):
    """Visit up to three poses from which `exo_camera_1` shows the top of `furniture`, or its inside if it is open.

    If the world positions `points` are given, only those must be shown. The poses never depend on which objects are
    present.
    """

    furniture: str
    points: tuple[XYZ, ...] = ()


@dataclass(frozen=True)
class Carry(SkillSpec):
    """Pick up `obj` from its current location, and place it at `destination`."""

    obj: str
    destination: PlacementPose
    base_poses: tuple[BasePose, BasePose] | None = None

    @property
    def subskills(self) -> tuple[SkillSpec, ...]:
        pick_base_pose, place_base_pose = self.base_poses or (None, None)
        return Pick(self.obj, self.destination, pick_base_pose), Place(self.obj, self.destination, place_base_pose)

    def is_achieved(self, summary: RolloutSummary) -> bool:
        return Place(self.obj, self.destination).is_achieved(summary)


@dataclass(frozen=True)
class StoreIn(SkillSpec):
    """Open the receptacle `destination.support`, carry `obj` into it, and close it."""

    obj: str
    destination: PlacementPose

    @property
    def subskills(self) -> tuple[SkillSpec, ...]:
        return Open(self.destination.support), Carry(self.obj, self.destination), Close(self.destination.support)

    def is_achieved(self, summary: RolloutSummary) -> bool:
        return summary.final_state.get_closed_receptacle(self.obj) == self.destination.support


@dataclass(frozen=True)
class TakeOut(SkillSpec):
    """Open `receptacle`, carry `obj` from it to `destination`, and close it."""

    obj: str
    receptacle: str
    destination: PlacementPose

    @property
    def subskills(self) -> tuple[SkillSpec, ...]:
        return Open(self.receptacle), Carry(self.obj, self.destination), Close(self.receptacle)

    def is_achieved(self, summary: RolloutSummary) -> bool:
        return all(subskill.is_achieved(summary) for subskill in self.subskills[1:])


@dataclass(frozen=True)
class Lift(SkillSpec):
    """Pick up `obj` and hold it, after opening `receptacle` if one is given."""

    obj: str
    receptacle: str | None = None

    @property
    def subskills(self) -> tuple[SkillSpec, ...]:
        return (Open(self.receptacle), Pick(self.obj)) if self.receptacle else (Pick(self.obj),)


@dataclass(frozen=True)
class LookInside(SkillSpec):
    """Open `receptacle`, look inside and close it. The actions do not depend on its contents."""

    receptacle: str

    @property
    def subskills(self) -> tuple[SkillSpec, ...]:
        return Open(self.receptacle), LookOver(self.receptacle), Close(self.receptacle)

    def is_achieved(self, summary: RolloutSummary) -> bool:
        return summary.count_events("opened", self.receptacle) == summary.count_events("closed", self.receptacle) == 1


@dataclass(frozen=True)
class Visit(SkillSpec):
    """Drive into a room and, with `look_around`, turn a full circle there."""

    room: int
    look_around: bool = True
    heading: float | None = None

    @property
    def subskills(self) -> tuple[SkillSpec, ...]:
        return (GoTo(self.room, self.heading), LookAround()) if self.look_around else (GoTo(self.room),)


@dataclass(frozen=True)
class FailedTrip(SkillSpec):
    """Base class of the trips that move like a unit of work, but complete nothing and may move no body."""

    def is_achieved(self, summary: RolloutSummary) -> bool:
        return not any(event.kind in ("gripped", "pressed", "looked_around") for event in summary.events)


@dataclass(frozen=True)
class MissedCarry(FailedTrip):
    """Like `Carry`, but the fingers close above `obj`, and an empty gripper opens at the free pose `destination`."""

    obj: str
    destination: PlacementPose


@dataclass(frozen=True)
class MissedPress(FailedTrip):
    """Like `Press`, but the fingers arrive beside the button."""

    appliance: str


@dataclass(frozen=True)
class MissedVisit(FailedTrip):
    """Like `Visit`, but the time of looking around is spent on a detour through the house."""

    room: int
    heading: float | None = None
