"""Visit each room of the house."""

import math
from collections.abc import Sequence

import numpy as np

from datagen.errors import RejectionError
from datagen.language.referring_expressions import ReferringExpressions
from datagen.planning.scene_builder import SceneBuilder
from datagen.planning.skill_specs import MissedVisit, Visit
from datagen.planning.subtask_templates import SubtaskTemplate
from datagen.planning.symbolic_state import RolloutSummary
from datagen.utils.rng import shuffle_copy
from datagen.world.house import House
from resume_gen.schema import Slot, TaskEntry
from resume_gen.spare_objects import DEFAULT_UNIT_COUNTS, MAX_UNITS
from resume_gen.tasks.base import Task, TaskConfig, TaskSpec, UnitCounts

COUNTED_TEMPLATES = (
    "Navigate to all {n} rooms in the house and look around in each.",
    "Visit all {n} rooms and look around in each.",
    "Go to each of the {n} rooms in the house and take a look around.",
    "Please look around in all {n} rooms of the house.",
    "Could you go into all {n} rooms and look around in each of them?",
    "I'd like you to visit each of the {n} rooms and have a look around.",
    "Go through all {n} rooms, and stop to look around in each.",
    "There are {n} rooms in the house. Go to each and look around.",
)
_UNCOUNTED_TEMPLATES = (
    "Navigate to every room in the house.",
    "Visit every room in the house.",
    "Go to every room in the house.",
    "Please go into each room of the house.",
    "Could you pass through every room in the house?",
    "I'd like you to visit all the rooms in the house.",
    "Go through all the rooms in the house.",
    "Stop by every room in the house.",
)


class VisitRooms(Task):
    name = "visit_rooms"
    short_description = "visiting every room"
    command_templates = COUNTED_TEMPLATES + _UNCOUNTED_TEMPLATES
    typical_trip_s = 35.0
    is_placed_first = True  # `room_order` restricts where the other tasks may be placed.

    @classmethod
    def get_feasible_unit_counts(cls, builder: SceneBuilder, config: TaskConfig) -> Sequence[int]:
        """Return the room count if it is allowed and every room is uniquely named and reachable.

        The command says "all n rooms", so n must equal the room count. Also reserves access to every room.
        """
        rooms = [room.id for room in builder.house.rooms]
        is_feasible = (
            len(rooms) in get_allowed_room_counts(config)
            and all(map(builder.names.has_unique_room_name, rooms))
            and all(map(builder.placement_planner.reserve_room_access, rooms))
        )
        return (len(rooms),) if is_feasible else ()

    def __init__(self, spec: TaskSpec, builder: SceneBuilder) -> None:
        super().__init__(spec, builder)
        self.look_around = spec.config.visit_wording == "counted"
        if not self.look_around:
            self.room_order = _sample_connected_room_order(builder.house, spec.placement_rng)
        order = self.room_order or shuffle_copy((room.id for room in builder.house.rooms), spec.placement_rng)
        self.rooms = [builder.house.get_room(room_id) for room_id in order]
        # Without a random heading, the robot's final yaw would reveal which room it came from.
        self._headings = spec.placement_rng.uniform(-math.pi, math.pi, len(order)).tolist()

    def build_failed_trips(self, unit_indices: range, count: int, rng: np.random.Generator) -> list[MissedVisit]:
        """Drive to rooms that the stint does not visit, so that its route is a uniformly random sequence of rooms.

        If entering a room is visiting it, no trip can fail.
        """
        if not self.look_around:
            return []
        rooms = shuffle_copy((room for index, room in enumerate(self.rooms) if index not in unit_indices), rng)
        return [MissedVisit(room.id, rng.uniform(-math.pi, math.pi)) for room in rooms[:count]]

    def build_subtasks(self, names: ReferringExpressions) -> tuple[TaskEntry, list[SubtaskTemplate]]:
        entry = self.build_entry(
            {},
            COUNTED_TEMPLATES if self.look_around else _UNCOUNTED_TEMPLATES,
            n_stated=self.look_around,
            rooms=[room.id for room in self.rooms],
            look_around=self.look_around,
        )
        suffix = " and look around" if self.look_around else ""
        units = []
        for room, heading in zip(self.rooms, self._headings, strict=True):
            text = f"Navigate to {names.describe_room(room.id)}{suffix}."
            visit = Visit(room.id, self.look_around, heading)
            units.append(SubtaskTemplate(str(room.id), text, None, visit, room.id, room.center))
        return entry, units

    @staticmethod
    def count_units(entry: TaskEntry, slot: Slot | None, summary: RolloutSummary) -> UnitCounts:
        """Count newly visited rooms. Driving through a visited room is not a redo: it may be the only route."""
        rooms = set(entry.rooms or ())
        visited = rooms if slot is None else set(slot.visited_rooms or ())
        looked_around = {event.target for event in summary.events if event.kind == "looked_around"}
        entered = {event.target for event in summary.events if event.kind == "entered"}
        newly_visited = (looked_around if entry.look_around else entered) & (rooms - visited)
        return UnitCounts(len(newly_visited), len(newly_visited), bool(entry.look_around and looked_around & visited))


def get_allowed_room_counts(config: TaskConfig) -> range:
    """Return the room counts of the houses that can host `visit_rooms` under `config`."""
    max_count = max(DEFAULT_UNIT_COUNTS) if config.schedule == "variants" else MAX_UNITS
    return range(min(DEFAULT_UNIT_COUNTS), max_count + 1)


def _sample_connected_room_order(house: House, rng: np.random.Generator) -> tuple[int, ...]:
    """Sample an order of the rooms of `house` in which every room has a door to an earlier one."""
    order = [house.rooms[rng.integers(len(house.rooms))].id]
    while len(order) < len(house.rooms):
        doors = [door.rooms for door in house.doors if set(door.rooms) & set(order)]
        frontier = sorted({room for rooms in doors for room in rooms} - set(order))
        if not frontier:
            raise RejectionError("room_out_of_reach", house.name)
        order.append(frontier[rng.integers(len(frontier))])
    return tuple(order)
