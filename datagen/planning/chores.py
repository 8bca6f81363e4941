"""Distractor chores: a few rounds of work at one surface, the station, which can be repeated for any duration."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from datagen.errors import RejectionError
from datagen.language.phrasing import format_request, format_sentence
from datagen.language.referring_expressions import ReferringExpressions, require_name
from datagen.planning.episode_plan import ChoreLoopStep, ChorePlan
from datagen.planning.errands.fetch_one import format_move_command
from datagen.planning.errands.mechanisms import format_fixture_command
from datagen.planning.scene_builder import FurnitureSortKey, SceneBuilder
from datagen.planning.skill_specs import Carry, Close, Open, SkillSpec
from datagen.utils.rng import shuffle_copy
from datagen.world.catalog import has_tag
from datagen.world.geometry import transform_to_local
from datagen.world.house import BasePose, Furniture, PlacementPose
from datagen.world.placement.visibility import VisibleRegion

_EDIT_REASON = "for the chores"
_SHUFFLE_COUNT = 8  # number of shuffles of the rounds before their order repeats
_SIDE_OFFSET_M = 0.25  # lateral distance from the station's center at which poses are sampled
_MIN_DISPLACEMENT_M = 0.2
_MAX_ATTEMPTS = 5


class RoundTrip(NamedTuple):
    """An object that is carried to a second pose and back. On a single surface, it moves to the right first."""

    obj: str
    placement_poses: tuple[PlacementPose, PlacementPose]
    base_poses: tuple[BasePose, BasePose] | None = None


@dataclass(frozen=True)
class ChoreSetup:
    """The furniture and objects that are reserved for an episode's chores."""

    station: Furniture
    # The base pose that faces the station. The drive to it is not part of the chores, and may show any furniture.
    start_pose: BasePose
    round_trips: tuple[RoundTrip, ...]
    fixture: str | None  # a receptacle that is opened and closed

    @property
    def furniture_names(self) -> set[str]:
        return {
            self.fixture or self.station.name,
            *(placement.support for round_trip in self.round_trips for placement in round_trip.placement_poses),
        }

    def create_loop_step(
        self,
        names: ReferringExpressions,
        rng: np.random.Generator,
        min_duration_s: float = 0.0,
        min_end_time_s: float = 0.0,
        vary_wording: bool = False,
    ) -> ChoreLoopStep:
        """Return a step that repeats the chores for `min_duration_s`, and until the recording is `min_end_time_s` long.

        `names` must describe the final house.
        """

        order_rng, wording_rng = rng.spawn(2)

        def create_chore(text: str, obj: str, skill_spec: SkillSpec) -> ChorePlan:
            command = format_request(text, wording_rng if vary_wording else None)
            return ChorePlan(command, format_sentence(text), obj, skill_spec)

        distinct_rounds = list(self._iter_rounds(names))
        rounds = []
        for _ in range(_SHUFFLE_COUNT):
            for chores in shuffle_copy(distinct_rounds, order_rng):
                rounds.append(tuple(create_chore(*chore) for chore in chores))
        return ChoreLoopStep(tuple(rounds), min_duration_s, min_end_time_s)

    def _iter_rounds(self, names: ReferringExpressions) -> Iterator[list[tuple[str, str, SkillSpec]]]:
        """Yield each round as a list of (command text, target body, skill)."""
        for obj, (origin, destination), base_poses in self.round_trips:
            if origin.support == destination.support:
                noun = names.get_noun(obj)
                surface = require_name(names.describe(origin.support))
                outbound_text = f"move the {noun} further to the right on {surface}"
                return_text = f"move the {noun} further to the left on {surface}"
            else:
                outbound_text = format_move_command(names, obj, origin.support, destination.support)
                return_text = format_move_command(names, obj, destination.support, origin.support)
            yield [
                (outbound_text, obj, Carry(obj, destination, base_poses)),
                (return_text, obj, Carry(obj, origin, base_poses and base_poses[::-1])),
            ]
        if fixture := self.fixture:
            yield [
                (format_fixture_command(names, fixture, opens=True), fixture, Open(fixture)),
                (format_fixture_command(names, fixture, opens=False), fixture, Close(fixture)),
            ]


def set_up_chores(
    scene_builder: SceneBuilder,
    rng: np.random.Generator,
    hidden_furniture: Collection[str] | None = None,
    sort_key: FurnitureSortKey | None = None,
) -> ChoreSetup:
    """Reserve a station and objects for chores of any duration, or raise `RejectionError`.

    No reserved furniture or category is used. If `hidden_furniture` is given, even empty, the robot keeps facing the
    station, so it sees only the station's `VisibleRegion`, which contains none of `hidden_furniture`. `sort_key` orders
    the candidate stations.
    """
    hidden = [scene_builder.house.furniture_by_name[name] for name in hidden_furniture or ()]

    def is_view_safe(furniture: Furniture) -> bool:
        return not hidden or not any(map(VisibleRegion(scene_builder.house, furniture).is_visible, hidden))

    for station in scene_builder.iter_surfaces(rng, _EDIT_REASON, is_view_safe, sort_key):
        pose = scene_builder.placement_planner.reserve_frontal_base_pose(station.name)
        if pose and (first_trip := next(_iter_same_surface_trips(scene_builder, station, pose, rng), None)):
            break
    else:
        raise RejectionError("no_place_for_chores", scene_builder.house.name)

    def is_nearby(furniture: Furniture) -> bool:
        return furniture.room == station.room if hidden_furniture is None else furniture.name == station.name

    scene_builder.reserved_categories.add(scene_builder.house.objects_by_name[first_trip.obj].category)
    other_surfaces = scene_builder.iter_unused_furniture(
        lambda furniture: has_tag(furniture, "surface") and is_nearby(furniture) and furniture.name != station.name, rng
    )
    second_trip = next(_iter_cross_surface_trips(scene_builder, station, other_surfaces, rng), None) or next(
        _iter_same_surface_trips(scene_builder, station, pose, rng), None
    )
    if second_trip:
        scene_builder.reserved_categories.add(scene_builder.house.objects_by_name[second_trip.obj].category)
    closed_receptacles = scene_builder.iter_unused_furniture(
        lambda furniture: has_tag(furniture, "receptacle") and is_nearby(furniture) and not furniture.starts_open, rng
    )
    fixture = None
    for furniture in closed_receptacles:
        if scene_builder.placement_planner.reserve_fixture_access(furniture.name):
            fixture = furniture.name
            break
    chores = ChoreSetup(station, pose, (first_trip, second_trip) if second_trip else (first_trip,), fixture)
    scene_builder.reserved_furniture |= chores.furniture_names
    return chores


def _iter_same_surface_trips(
    scene_builder: SceneBuilder, station: Furniture, pose: BasePose, rng: np.random.Generator
) -> Iterator[RoundTrip]:
    """Yield round trips from the left to the right side of `station`, with the base near `pose`."""
    left, right = (
        station.transform_to_world((station.size[0] / 2, side * _SIDE_OFFSET_M, 0.0))[:2] for side in (-1, 1)
    )
    for _ in scene_builder.iter_with_rollback(range(_MAX_ATTEMPTS)):
        scene_object = scene_builder.add_unique_object(station, rng, _EDIT_REASON, near_xy=left)
        if scene_object is None:
            continue
        planner = scene_builder.placement_planner
        destinations = planner.reserve_surface_poses(station.name, [scene_object.category], rng, near_xy=right)
        if not destinations:
            continue
        origin = planner.get_object_pose(scene_object.name)
        destination = destinations[0]
        start_y = transform_to_local(origin.pos[:2], station.pos, station.yaw)[1]
        end_y = transform_to_local(destination.pos[:2], station.pos, station.yaw)[1]
        pick_base_pose = planner.reserve_grasp_base_pose(pose, scene_object.category, origin)
        place_base_pose = planner.reserve_grasp_base_pose(pose, scene_object.category, destination)
        if pick_base_pose and place_base_pose and end_y - start_y >= _MIN_DISPLACEMENT_M:
            yield RoundTrip(scene_object.name, (origin, destination), (pick_base_pose, place_base_pose))


def _iter_cross_surface_trips(
    scene_builder: SceneBuilder, station: Furniture, other_surfaces: Iterator[Furniture], rng: np.random.Generator
) -> Iterator[RoundTrip]:
    """Yield round trips from `station` to one of `other_surfaces`."""
    for furniture in scene_builder.iter_with_rollback(other_surfaces):
        scene_object = scene_builder.add_unique_object(station, rng, _EDIT_REASON)
        if scene_object is None:
            continue
        planner = scene_builder.placement_planner
        destinations = planner.reserve_surface_poses(furniture.name, [scene_object.category], rng)
        if destinations:
            yield RoundTrip(scene_object.name, (planner.get_object_pose(scene_object.name), destinations[0]))
