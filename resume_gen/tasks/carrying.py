"""Base class of the tasks that carry objects. The object counts and layouts at a cut are independent of m."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import cycle, islice
from typing import ClassVar

import numpy as np

from datagen.errors import RejectionError
from datagen.language.referring_expressions import ReferringExpressions, require_name
from datagen.planning.scene_builder import SceneBuilder, get_confusable_categories
from datagen.planning.skill_specs import Carry, MissedCarry
from datagen.planning.subtask_templates import SubtaskTemplate
from datagen.planning.symbolic_state import RolloutSummary, SymbolicState
from datagen.utils.rng import shuffle_copy
from datagen.world.catalog import OBJECTS
from datagen.world.house import STYLE_COUNT, Furniture, PlacementPose
from datagen.world.placement.planner import PlacementPlanner
from resume_gen.schema import Slot, TaskEntry
from resume_gen.spare_objects import count_required_poses, sample_spare_counts
from resume_gen.tasks.base import Task, TaskSpec, UnitCounts

_AREA_PER_POSE = 1.5  # In object footprints. Surfaces with less area per pose are skipped.


def get_objects_on(entry: TaskEntry, furniture: str | None, state: SymbolicState) -> set[str]:
    """Return the names of the objects of `entry` that rest on or in `furniture` in `state`."""
    locations = ((actor, state.objects[actor]) for actor in entry.actors or ())
    return {actor for actor, location in locations if location.relation == "on" and location.support == furniture}


class CarryTask(Task):
    """Carries n identical objects from a source surface to a destination that the subclass selects."""

    destination_field: ClassVar[str]  # The `TaskEntry` field that stores the destination.
    preposition: ClassVar[str]  # place them ... the countertop
    put_preposition: ClassVar[str] = "on"  # put them ... the countertop
    move_preposition: ClassVar[str] = "to"  # move them ... the countertop
    command_templates = (
        "Pick up {n} of the {objects} from {source} and place them {preposition} {destination}.",
        "Take {n} of the {objects} from {source} and put them {on} {destination}.",
        "Please move {n} of the {objects} from {source} {to} {destination}.",
        "Could you transfer {n} {objects} from {source} {to} {destination}?",
        "I need {n} of the {objects} moved from {source} {to} {destination}.",
        "Grab {n} {objects} from {source} and set them {on} {destination}.",
        "Get {n} of the {objects} from {source} and leave them {on} {destination}.",
        "I'd like you to move {n} {objects} from {source} {to} {destination}.",
    )

    def __init__(self, spec: TaskSpec, builder: SceneBuilder) -> None:
        super().__init__(spec, builder)
        unused_categories = [
            category for category in spec.config.objects if category not in builder.reserved_categories
        ]
        self.object_spec = OBJECTS[unused_categories[spec.category_rng.integers(len(unused_categories))]]
        self.edit_reason = f"for task {spec.task_id}"
        confusable_categories = get_confusable_categories(self.object_spec.name)
        builder.remove_objects(confusable_categories, f"so that task {spec.task_id}'s objects can be counted")
        builder.reserved_categories |= confusable_categories
        config = spec.config
        self.is_control = config.k_dst == "balanced" and spec.category_rng.random() < config.control_fraction
        destination_pose_count = count_required_poses(config.k_dst, spec.unit_count)
        min_remaining = 0 if config.schedule == "free" else 1  # A free schedule can finish the task.
        source_pose_count = count_required_poses(config.k_src, spec.unit_count, min_remaining)
        self.destination, self._destination_poses = self._reserve_poses(
            builder, self.iter_destinations(builder), destination_pose_count, "destination"
        )
        self.source, self._source_poses = self._reserve_poses(
            builder, self.iter_large_surfaces(builder), source_pose_count, "source"
        )
        self.end_xy = self.destination.pos[:2]
        if config.k_src != "balanced":
            self.leaking_furniture += (self.source.name,)
        if config.k_dst != "balanced" or self.is_control:
            self.leaking_furniture += (self.destination.name,)

    @abstractmethod
    def iter_destinations(self, builder: SceneBuilder) -> Iterator[Furniture]:
        """Yield candidate destinations in the order in which to try them."""

    def iter_large_surfaces(self, builder: SceneBuilder) -> Iterator[Furniture]:
        """Yield surfaces with enough area for 2n objects."""
        min_area = 2 * self.spec.unit_count * _AREA_PER_POSE * self.object_spec.size[0] * self.object_spec.size[1]
        return builder.iter_surfaces(
            self.spec.placement_rng,
            self.edit_reason,
            lambda furniture: furniture.size[0] * furniture.size[1] >= min_area,
        )

    def _reserve_poses(
        self, builder: SceneBuilder, candidates: Iterator[Furniture], count: int, role: str
    ) -> tuple[Furniture, list[PlacementPose]]:
        """Reserve `count` poses on the first of `candidates` that fits them; return that furniture and the poses."""
        categories = [self.object_spec.name] * count
        for furniture in candidates:
            poses = builder.placement_planner.reserve_surface_poses(furniture.name, categories, self.spec.placement_rng)
            # Reserving poses can remove a landmark, such as a lamp, that the furniture's description relied on.
            if poses and builder.names.describe(furniture.name):
                builder.reserved_furniture |= {furniture.name, furniture.on or furniture.name}
                return furniture, poses
        raise RejectionError(
            f"no_{role}", f"nothing in {builder.house.name} holds {len(categories)} {self.object_spec.plural}"
        )

    def place_objects(
        self, planner: PlacementPlanner, m: int, count_rng: np.random.Generator, order_rng: np.random.Generator
    ) -> None:
        """Add the task's objects and spares.

        At any cut, the objects on a support occupy a uniformly random subset of its poses and have uniformly random
        body numbers.
        """
        n = self.spec.unit_count
        config = self.spec.config
        self.spare_counts = sample_spare_counts(n, m, config.k_src, config.k_dst, self.is_control, count_rng)
        style = int(order_rng.integers(STYLE_COUNT))
        source_poses = shuffle_copy(self._source_poses, order_rng)
        destination_poses = shuffle_copy(self._destination_poses, order_rng)
        initial_poses = source_poses[: n + self.spare_counts.k_src] + destination_poses[n : n + self.spare_counts.k_dst]
        self.object_names = [
            f"{self.spec.task_id.lower()}a{i}_{self.object_spec.name}_{style}" for i in range(len(initial_poses))
        ]
        bodies = shuffle_copy(self.object_names, order_rng)
        poses_by_name = dict(zip(bodies, initial_poses, strict=True))
        for actor in self.object_names:
            planner.add_object(self.object_spec.name, poses_by_name[actor], style, actor, self.edit_reason)
        self._carries = [Carry(body, pose) for body, pose in zip(bodies[:n], destination_poses[:n], strict=True)]
        self._spare_source_objects = bodies[n : n + self.spare_counts.k_src]
        self._unused_destination_poses = destination_poses[n + self.spare_counts.k_dst :]

    def build_failed_trips(self, unit_indices: range, count: int, rng: np.random.Generator) -> list[MissedCarry]:
        """Aim at objects and poses that the stint's other trips do not use, as far as there are enough of them."""
        last_carry, *later_carries = self._carries[unit_indices[-1] :]
        objects = shuffle_copy([*(carry.obj for carry in later_carries), *self._spare_source_objects], rng)
        poses = shuffle_copy([*(carry.destination for carry in later_carries), *self._unused_destination_poses], rng)
        trips = map(MissedCarry, cycle([*objects, last_carry.obj]), cycle([*poses, last_carry.destination]))
        return list(islice(trips, count))

    def build_subtasks(self, names: ReferringExpressions) -> tuple[TaskEntry, list[SubtaskTemplate]]:
        source = require_name(names.describe(self.source.name))
        destination = require_name(names.describe(self.destination.name))
        words = {"objects": self.object_spec.plural, "source": source, "destination": destination}
        entry = self.build_entry(
            words | {"preposition": self.preposition, "on": self.put_preposition, "to": self.move_preposition},
            category=self.object_spec.name,
            actors=self.object_names,
            src_surface=self.source.name,
            **self.spare_counts._asdict(),
            **{self.destination_field: self.destination.name},
        )
        text = f"Pick up the {self.object_spec.noun} from {source} and place it {self.preposition} {destination}."
        room = self.destination.room
        return entry, [
            SubtaskTemplate(carry.obj, text, carry.obj, carry, room, carry.destination.pos[:2])
            for carry in self._carries
        ]

    @staticmethod
    def count_units(entry: TaskEntry, slot: Slot | None, summary: RolloutSummary) -> UnitCounts:
        """Count any source object as a unit. Objects on the destination are identical, so taking any is a redo."""
        before = get_objects_on(entry, entry.destination, summary.initial_state)
        after = get_objects_on(entry, entry.destination, summary.final_state)
        gripped = {event.target for event in summary.events if event.kind == "gripped"} & set(entry.actors or ())
        arrived = after - before
        return UnitCounts(len((gripped - before) | arrived), len(arrived), bool(gripped & before or before - after))
