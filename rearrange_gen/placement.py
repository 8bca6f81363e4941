"""Reserves poses in a house before the episode is sampled.

Every surface gets the same number of poses, as does every receptacle, and every pose fits every category. Placement
therefore cannot fail after sampling, which would bias the answers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from datagen.errors import RejectionError
from datagen.planning.chores import ChoreSetup, set_up_chores
from datagen.planning.scene_builder import SceneBuilder, get_confusable_categories
from datagen.utils.rng import RngStreams, shuffle_copy
from datagen.world.catalog import has_tag
from datagen.world.house import Furniture, House, PlacementPose
from datagen.world.navigation.base_pose_search import compute_view_depths
from datagen.world.placement.planner import PlacementPlanner
from datagen.world.placement.pose_sampling import CategoryUnion, estimate_object_centers
from datagen.world.placement.visibility import VisibleRegion
from rearrange_gen.sampling import POSES_PER_RECEPTACLE, POSES_PER_SURFACE

DISPLACED_POSE_COUNT = 2  # Poses in front of the standby pose.
MIN_SURFACES = 6
MAX_SURFACES = 8
MAX_RECEPTACLES = 2
MIN_CONTINUOUS_ROOMS = 3
_EDIT_REASON = "as a place for things"  # Stored with each added item of furniture.
_ADDED_SURFACE_KINDS = ("Desk", "Dresser", "CoffeeTable", "TVStand", "DiningTable", "CounterTop")
_ADDED_RECEPTACLE_KINDS = ("Hamper", "Dresser")
_MAX_DISPLACED_POSE_ATTEMPTS = 4
_MIN_STATION_AREA_M2 = 0.5
_MAX_DISPLACED_DEPTH_M = 1.3  # Maximum depth in the query image at which a displaced object is clearly visible.
_WET_ROOM_KINDS = ("bathroom", "laundry room")  # Surfaces are added to these rooms last, as they look unnatural there.


@dataclass(frozen=True)
class PlacedScene:
    """A furnished house with its reserved poses. Both pose dictionaries are keyed by furniture name."""

    planner: PlacementPlanner
    category_union: CategoryUnion
    surface_poses: dict[str, list[PlacementPose]]
    receptacle_poses: dict[str, list[PlacementPose]]
    chores: ChoreSetup
    displaced_poses: list[PlacementPose]  # Poses of the displaced objects at query time.


def build_scene(house: House, categories: Sequence[str], streams: RngStreams, is_continuous: bool) -> PlacedScene:
    """Furnish `house` and reserve poses that fit an object of any of `categories`.

    The chore station and the standby pose are selected first. Furniture that a camera could see from there is never
    used as an answer location. Raises `RejectionError` if `house` is unsuitable.

    With `is_continuous` there are no receptacles, and the surfaces must be in `MIN_CONTINUOUS_ROOMS` or more rooms.
    """
    builder = SceneBuilder(house)
    category_union = CategoryUnion(tuple(categories))
    builder.reserved_categories = {name for category in categories for name in get_confusable_categories(category)}
    builder.remove_objects(builder.reserved_categories, "it could be taken for an object that is asked about")
    chores, displaced_poses = _reserve_chore_station(builder, category_union, streams["corner"])
    visible_region = VisibleRegion(house, chores.station)
    surfaces = _reserve_surfaces(builder, visible_region, category_union, streams["surfaces"])
    receptacles = {}
    if not is_continuous:
        receptacles = _reserve_receptacles(builder, visible_region, category_union, streams["receptacles"])
    elif (room_count := len({builder.house.furniture_by_name[name].room for name in surfaces})) < MIN_CONTINUOUS_ROOMS:
        raise RejectionError("too_few_rooms", f"the surfaces of {house.name} are in {room_count}")
    return PlacedScene(builder.placement_planner, category_union, surfaces, receptacles, chores, displaced_poses)


def _reserve_chore_station(
    builder: SceneBuilder, category_union: CategoryUnion, rng: np.random.Generator
) -> tuple[ChoreSetup, list[PlacementPose]]:
    """Set up the chores at a surface from which few answer locations would be visible.

    Return the setup, and poses for displaced objects that are clearly visible from the standby pose.
    """
    house = builder.house
    candidates = [item for item in house.furniture if has_tag(item, "surface") or has_tag(item, "receptacle")]

    def sample_station_cost(station: Furniture) -> float:
        visible_count = sum(map(VisibleRegion(house, station).is_visible, candidates))
        return visible_count + 1.5 * rng.random()

    builder.reserved_furniture = {
        item.name for item in candidates if item.size[0] * item.size[1] < _MIN_STATION_AREA_M2
    }
    chores = set_up_chores(builder, rng, hidden_furniture=(), sort_key=sample_station_cost)
    builder.reserved_furniture = chores.furniture_names
    for _ in builder.iter_with_rollback(range(_MAX_DISPLACED_POSE_ATTEMPTS)):
        poses = builder.placement_planner.reserve_surface_poses(
            chores.station.name, [category_union] * DISPLACED_POSE_COUNT, rng, near_xy=chores.start_pose[:2]
        )
        if not poses:
            continue
        obstacles = builder.placement_planner.occupancy_map.boxes
        depths = compute_view_depths(obstacles, np.array([chores.start_pose]), estimate_object_centers(poses))
        if depths.max() < _MAX_DISPLACED_DEPTH_M:
            return chores, poses
    raise RejectionError("no_place_for_standby", house.name)


def _reserve_surfaces(
    builder: SceneBuilder, visible_region: VisibleRegion, category_union: CategoryUnion, rng: np.random.Generator
) -> dict[str, list[PlacementPose]]:
    """Return poses on surfaces outside `visible_region`, keyed by furniture name.

    Existing surfaces are used first. Up to `MIN_SURFACES`, new ones are added to the rooms that have the fewest.
    """
    poses_by_furniture: dict[str, list[PlacementPose]] = {}

    def is_hidden(furniture: Furniture) -> bool:
        return has_tag(furniture, "surface") and not visible_region.is_visible(furniture)

    def reserve_first_suitable(candidates: Iterator[Furniture]) -> bool:
        for furniture in candidates:
            poses = builder.placement_planner.reserve_surface_poses(
                furniture.name, [category_union] * POSES_PER_SURFACE, rng
            )
            if poses and builder.names.describe_with_room(furniture.name):
                poses_by_furniture[furniture.name] = shuffle_copy(poses, rng)
                builder.reserved_furniture.add(furniture.name)
                return True
        return False

    for furniture in list(builder.iter_unused_furniture(is_hidden, rng)):
        if len(poses_by_furniture) < MAX_SURFACES:
            reserve_first_suitable(builder.iter_with_rollback([furniture]))
    original_rooms = builder.allowed_rooms
    candidate_rooms = shuffle_copy(original_rooms, rng)
    while len(poses_by_furniture) < MIN_SURFACES:
        if not candidate_rooms:
            raise RejectionError(
                "too_few_surfaces", f"{builder.house.name} has {len(poses_by_furniture)} that the chores cannot show"
            )
        used_rooms = [builder.house.furniture_by_name[name].room for name in poses_by_furniture]
        builder.allowed_rooms = [
            min(
                candidate_rooms,
                key=lambda room: (builder.house.get_room(room).kind in _WET_ROOM_KINDS, used_rooms.count(room)),
            )
        ]
        if not reserve_first_suitable(builder.iter_added_furniture(is_hidden, _ADDED_SURFACE_KINDS, rng, _EDIT_REASON)):
            candidate_rooms.remove(builder.allowed_rooms[0])
    builder.allowed_rooms = original_rooms
    return poses_by_furniture


def _reserve_receptacles(
    builder: SceneBuilder, visible_region: VisibleRegion, category_union: CategoryUnion, rng: np.random.Generator
) -> dict[str, list[PlacementPose]]:
    """Return poses in closed receptacles outside `visible_region`, keyed by furniture name.

    No furniture serves as both a surface and a receptacle, so its name identifies the location. The poses are
    randomized; otherwise an object that lay exactly at a default pose would be identifiable as the unmoved twin.
    """
    poses_by_furniture: dict[str, list[PlacementPose]] = {}

    def is_suitable(furniture: Furniture) -> bool:
        return (
            has_tag(furniture, "receptacle") and not furniture.starts_open and not visible_region.is_visible(furniture)
        )

    while len(poses_by_furniture) < MAX_RECEPTACLES:
        addable_kinds = () if poses_by_furniture else _ADDED_RECEPTACLE_KINDS * 2
        for furniture in builder.iter_furniture(is_suitable, addable_kinds, rng, _EDIT_REASON):
            if poses := builder.placement_planner.reserve_receptacle_poses(
                furniture.name, [category_union] * POSES_PER_RECEPTACLE, rng=rng
            ):
                poses_by_furniture[furniture.name] = shuffle_copy(poses, rng)
                builder.reserved_furniture.add(furniture.name)
                break
        else:
            break
    if not poses_by_furniture:
        raise RejectionError("no_receptacle", f"{builder.house.name} has none that the chores cannot show")
    return poses_by_furniture
