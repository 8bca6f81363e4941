"""Ground-truth states and events as plain data. `datagen.sim.state_evaluator` computes them from `qpos` alone."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from datagen.world.house import XY, XYZ, BasePose


class ObjectLocation(NamedTuple):
    """The location of an object. It is `on` a surface (which includes a basket's floor), or `in` a compartment."""

    relation: Literal["on", "in", "held", "fallen", "parked"]
    support: str | None  # the furniture, for `on` and `in`
    pos: XYZ
    quat: tuple[float, float, float, float]

    @property
    def is_upright(self) -> bool:
        """Whether the tilt is within 20 degrees of upright, so that it does not reveal that the robot moved it."""
        return 1 - 2 * (self.quat[1] ** 2 + self.quat[2] ** 2) > 0.94


@dataclass(frozen=True)
class SymbolicState:
    """The state of the robot, objects and fixtures at one frame."""

    base: BasePose
    room: int | None
    objects: dict[str, ObjectLocation]
    fixtures: dict[str, Literal["closed", "ajar", "open"]]  # by furniture name; buttons are left out

    def get_closed_receptacle(self, obj: str) -> str | None:
        """Return the closed receptacle that contains `obj`, or None."""
        location = self.objects[obj]
        return (
            location.support if location.relation == "in" and self.fixtures[str(location.support)] == "closed" else None
        )


class Event(NamedTuple):
    """An event that the robot caused, at index `frame` of a rollout.

    | kind | target |
    |---|---|
    | `gripped` | an object that the fingers closed on, whether or not it was then lifted |
    | `lifted` | an object that rose 3 cm between the fingers; once per grip |
    | `moved` | an object displaced 5 cm from its initial position, by any means; once per rollout |
    | `pressed` | an appliance whose button passed half its travel |
    | `opened`, `closed` | a fixture that became open, or closed |
    | `entered` | a room, by id, that the base moved into |
    | `looked_around` | a room, by id, in which the base turned a full circle in place |
    | `inspected` | an object that the base drove up to and then stood facing, with the arm stowed, as a check does |
    """

    frame: int
    kind: Literal["gripped", "lifted", "moved", "pressed", "opened", "closed", "entered", "looked_around", "inspected"]
    target: str | int
    base: XY | None = None  # the base position, for `gripped`
    support: str | None = None  # the furniture that the object was on or in, for `gripped`


@dataclass(frozen=True)
class RolloutSummary:
    """The first state, last state and events of a rollout."""

    initial_state: SymbolicState
    final_state: SymbolicState
    events: tuple[Event, ...]

    def count_events(self, kind: str, target: str | int) -> int:
        return sum(event.kind == kind and event.target == target for event in self.events)
