"""Places the receptacles, query table and objects of a routine episode in a house.

Placement supports every possible assignment of rules, so the house reveals nothing about the sampled one.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from datagen.core.generator import FeasibilityChecks
from datagen.errors import RejectionError
from datagen.language.referring_expressions import ReferringExpressions, require_name
from datagen.planning.chores import set_up_chores
from datagen.planning.episode_plan import PlanStep
from datagen.planning.scene_builder import FurnitureSortKey, SceneBuilder
from datagen.planning.skill_specs import GoTo
from datagen.utils.rng import RngStreams
from datagen.world.catalog import FURNITURE, has_tag
from datagen.world.geometry import select_nearby_boxes
from datagen.world.house import STYLE_COUNT, BasePose, Furniture, House, PlacementPose
from datagen.world.navigation.base_pose_search import PLANNING_MARGIN_M, compute_view_depths
from datagen.world.navigation.grid import compute_clearance
from datagen.world.navigation.occupancy import OccupancyMap
from datagen.world.placement.pose_sampling import estimate_object_centers
from routine_gen.capacity import select_largest_categories
from routine_gen.config import HOLDOUTS_PER_RULE, MIN_CHORE_DURATION_S, MIN_CONTINUOUS_ROOMS, ClassPool, RoutineConfig
from routine_gen.language import contains_phrase
from routine_gen.sampling import ClassMember, SampledRules

_FALLBACK_TABLE_KINDS = ("DiningTable", "CoffeeTable", "Desk")
_MAX_LAYOUT_ATTEMPTS = 24  # Per table.
_STANDBY_DISTANCE_RANGE_M = (0.5, 1.0)  # Distance from the robot to the first object.
_MAX_VIEW_DEPTH_M = 1.05  # Maximum camera depth at which a small object is recognizable.
_EDIT_REASON = "for the routine"

type _ClassAndCategory = tuple[str | None, str]  # The class is None for a decoy or a spare object.


class SampledObject(NamedTuple):
    """An evidence, holdout, decoy or spare object with its initial pose."""

    obj: str
    object_class: str | None  # None for the decoy and for spare objects.
    category: str
    pose: PlacementPose  # In the query's start state for a holdout or the decoy; in frame 0 for the others.


@dataclass(frozen=True)
class PlacedScene:
    """The edited house and the poses that both twins share."""

    house: House
    start_pose: BasePose
    standby_pose: BasePose
    query_table: str
    receptacles_by_kind: dict[str, str]  # Values are body names.
    told_evidence: tuple[SampledObject, ...]
    observed_evidence: dict[str, ClassMember]  # Keyed by body. Parked in `house`; each twin places them.
    holdouts: tuple[SampledObject, ...]
    decoys: tuple[SampledObject, ...]  # At most one.
    # By receptacle kind, then by body: a pose for every object that either twin could store there.
    receptacle_poses: dict[str, dict[str, PlacementPose]]
    furniture_phrases: dict[str, str]  # The referring expression of each furniture body.
    chore_steps: tuple[PlanStep, ...]  # They follow the last evidence. Empty in a continuous context.
    spare_objects: tuple[tuple[SampledObject, PlacementPose], ...]  # Each with its pose in its receptacle.


def find_query_table(
    builder: SceneBuilder,
    categories: Sequence[str],
    receptacle_kinds: Collection[str],
    rng: np.random.Generator,
    sort_key: FurnitureSortKey,
) -> tuple[str, list[PlacementPose]]:
    """Return an empty table, and poses on it for `categories` that are all visible from one base pose.

    Tables are tried in `sort_key` order. A table whose name mentions one of `receptacle_kinds` is skipped.
    """

    def is_table(furniture: Furniture) -> bool:
        return has_tag(furniture, "table") and not has_tag(furniture, "receptacle")

    for furniture in builder.iter_furniture(is_table, _FALLBACK_TABLE_KINDS, rng, "for the queries", sort_key):
        builder.placement_planner.remove_clutter(furniture.name, "the table of the queries starts empty")
        phrase = builder.names.describe(furniture.name)
        if phrase is None or any(contains_phrase(phrase, FURNITURE[kind].noun) for kind in receptacle_kinds):
            continue
        for _ in builder.iter_with_rollback(range(_MAX_LAYOUT_ATTEMPTS)):
            poses = builder.placement_planner.reserve_surface_poses(furniture.name, categories, rng)
            if poses and find_standby_pose(builder.placement_planner.occupancy_map, poses):
                return furniture.name, poses
    raise RejectionError("no_table", builder.house.name)


def find_standby_pose(occupancy_map: OccupancyMap, object_poses: Sequence[PlacementPose]) -> BasePose | None:
    """Return the base pose facing `object_poses[0]` that minimizes the farthest object's depth in `exo_camera_1`.

    Returns None if no collision-free pose shows all objects within `_MAX_VIEW_DEPTH_M`.
    """
    centers = estimate_object_centers(object_poses)
    x, y = centers[0, :2].tolist()
    positions = occupancy_map.room_grid.get_cell_centers(occupancy_map.grid.reachable)
    distances = np.hypot(*(positions - (x, y)).T)
    positions = positions[(_STANDBY_DISTANCE_RANGE_M[0] < distances) & (distances < _STANDBY_DISTANCE_RANGE_M[1])]
    base_poses = np.column_stack([positions, np.arctan2(y - positions[:, 1], x - positions[:, 0])])
    nearby_boxes = select_nearby_boxes(occupancy_map.boxes, x, y, 2.0)
    max_depths = compute_view_depths(nearby_boxes, base_poses, centers).max(axis=1)
    for index in np.argsort(max_depths, kind="stable"):
        if max_depths[index] < _MAX_VIEW_DEPTH_M:
            pose = base_poses[index].tolist()
            if compute_clearance(occupancy_map.boxes, *pose[:2]) > PLANNING_MARGIN_M:
                return BasePose(*pose)
    return None


def build_scene(house: House, rules: SampledRules, config: RoutineConfig, streams: RngStreams) -> PlacedScene:
    """Return `house` edited to hold the objects of `rules`. Raises `RejectionError` if they do not fit."""
    builder = SceneBuilder(house)
    _remove_counterexamples(builder, rules, config.pool)
    query_members: list[_ClassAndCategory] = list(rules.holdouts)
    if rules.decoy_category:
        query_members.append((None, rules.decoy_category))
    told_bodies = _assign_body_names("e", rules.told_evidence)
    observed_bodies = _assign_body_names("o", rules.observed_evidence)
    query_bodies = _assign_body_names("h", query_members)
    spare_bodies = _assign_body_names("s", [(None, spare.category) for spare in rules.spare_objects])
    spares_by_body = dict(zip(spare_bodies, rules.spare_objects, strict=True))

    receptacles = {}
    receptacle_poses = {}
    for kind in rules.receptacle_kinds:
        classes = {name for name, kinds in rules.receptacle_options.items() if kind in kinds}
        loads = [
            {obj: category for obj, (class_name, category) in bodies.items() if class_name in classes}
            for bodies in (told_bodies | observed_bodies, query_bodies)
        ]
        loads.append({obj: spare.category for obj, spare in spares_by_body.items() if spare.receptacle == kind})
        receptacles[kind], receptacle_poses[kind] = find_receptacle(builder, kind, loads, streams[f"receptacle:{kind}"])

    query_categories = [category for _, category in query_members]
    sort_key = partial(_count_qualifier_words, builder)
    table, table_poses = find_query_table(builder, query_categories, receptacles, streams["table"], sort_key)
    previously_reserved = set(builder.reserved_furniture)
    builder.reserved_furniture.add(table)
    chores = None if config.continuous else set_up_chores(builder, streams["chores"])
    builder.reserved_furniture = previously_reserved  # Evidence may start on the table or on chore furniture.
    if config.has_take_outs:
        builder.reserved_furniture.add(table)  # Objects return to their surfaces, and the table must end empty.
    surface_bodies = told_bodies | spare_bodies
    source_poses = _reserve_source_poses(
        builder, [category for _, category in surface_bodies.values()], streams["sources"]
    )

    planner = builder.placement_planner
    style_rng = streams["styles"]

    def add_object(obj: str, category: str, pose: PlacementPose | None, reason: str) -> None:
        planner.add_object(category, pose, int(style_rng.integers(STYLE_COUNT)), obj, reason)

    surface_objects = _build_sampled_objects(surface_bodies, source_poses)
    told_evidence = surface_objects[: len(told_bodies)]
    spare_objects = surface_objects[len(told_bodies) :]
    query_objects = _build_sampled_objects(query_bodies, table_poses)
    for item in surface_objects:
        reason = "evidence" if item.object_class in rules.rule_classes else "put away, but never asked about"
        add_object(item.obj, item.category, item.pose, reason)
    for obj, member in observed_bodies.items():
        add_object(obj, member.category, None, "evidence, in each twin's receptacle")
    for item in query_objects:
        add_object(item.obj, item.category, None, "shown only by a query")

    start_pose = planner.reserve_start_pose(streams["start"])
    standby_pose = find_standby_pose(planner.occupancy_map, table_poses)
    if standby_pose is None:
        raise RejectionError("no_view_of_table", f"added furniture stands before {table}")
    names = ReferringExpressions(planner.house)  # Built last, because every edit can change the names.
    named_bodies = [table, *receptacles.values(), *(pose.support for pose in source_poses)]
    phrases = {body: require_name(names.describe(body)) for body in named_bodies}
    chore_steps: tuple[PlanStep, ...] = ()
    if chores:
        min_context_s = 60 * (config.context_minutes or 0)
        is_wording_varied = config.wording == "varied"
        chore_loop = chores.create_loop_step(
            names, streams["rounds"], MIN_CHORE_DURATION_S, min_context_s, is_wording_varied
        )
        chore_steps = GoTo(chores.start_pose), chore_loop
    else:
        _check_room_count(planner.house, rules, told_evidence, receptacles)
    return PlacedScene(
        house=planner.house,
        start_pose=start_pose,
        standby_pose=standby_pose,
        query_table=table,
        receptacles_by_kind=receptacles,
        told_evidence=told_evidence,
        observed_evidence=observed_bodies,
        holdouts=query_objects[: len(rules.holdouts)],
        decoys=query_objects[len(rules.holdouts) :],
        receptacle_poses=receptacle_poses,
        furniture_phrases=phrases,
        chore_steps=chore_steps,
        spare_objects=tuple(
            (item, receptacle_poses[spares_by_body[item.obj].receptacle][item.obj]) for item in spare_objects
        ),
    )


def _check_room_count(
    house: House, rules: SampledRules, told_objects: Sequence[SampledObject], receptacles_by_kind: Mapping[str, str]
) -> None:
    """Raise `RejectionError` unless the rules alone, which every schedule shows, take the robot to enough rooms."""
    bodies = [item.pose.support for item in told_objects if item.object_class in rules.rule_classes]
    bodies += [receptacles_by_kind[kind] for kind in rules.answer_options]
    room_count = len({house.furniture_by_name[body].room for body in bodies})
    if room_count < MIN_CONTINUOUS_ROOMS:
        raise RejectionError("too_few_rooms", f"the work is in {room_count} rooms of {house.name}")


def _remove_counterexamples(builder: SceneBuilder, rules: SampledRules, pool: ClassPool) -> None:
    """Remove every category of `pool` from the house, and the decoy, spare objects and lookalikes of `rules`."""
    for class_name in rules.receptacle_options:
        builder.reserved_categories |= {*pool[class_name].categories, *pool[class_name].lookalikes}
    if rules.decoy_category:
        builder.reserved_categories |= {rules.decoy_category}
    builder.reserved_categories |= {spare.category for spare in rules.spare_objects}
    pool_categories = {category for entry in pool.values() for category in entry.categories}
    builder.remove_objects(
        builder.reserved_categories | pool_categories, "it could pass for a counter-example or a holdout"
    )


def find_receptacle(
    builder: SceneBuilder, kind: str, loads: Sequence[Mapping[str, str]], rng: np.random.Generator
) -> tuple[str, dict[str, PlacementPose]]:
    """Reserve a receptacle of `kind` that holds each of `loads` separately; return its body and the object poses.

    A load maps body names to categories.
    """
    for furniture in builder.iter_fixtures(kind, rng, _EDIT_REASON):
        poses_by_object: dict[str, PlacementPose] = {}
        for load in filter(None, loads):
            poses = builder.placement_planner.reserve_receptacle_poses(
                furniture.name, sorted(load.values()), assume_empty=True
            )
            if poses is None:
                break
            poses_by_object |= zip(sorted(load, key=load.__getitem__), poses, strict=True)
        else:
            builder.reserved_furniture.add(furniture.name)
            return furniture.name, poses_by_object
    raise RejectionError("no_receptacle", f"no place for a {FURNITURE[kind].noun} that works in {builder.house.name}")


def _reserve_source_poses(
    builder: SceneBuilder, categories: Sequence[str], rng: np.random.Generator
) -> list[PlacementPose]:
    """Return a start pose for each of `categories`, with objects of one category on different surfaces.

    Surfaces with short names and few evidence objects are preferred.
    """
    poses: list[PlacementPose] = []

    def rank_surface(furniture: Furniture) -> int:
        return _count_qualifier_words(builder, furniture) + 2 * sum(pose.support == furniture.name for pose in poses)

    for category in categories:
        used_surfaces = {pose.support for other, pose in zip(categories, poses, strict=False) if other == category}
        for furniture in builder.iter_surfaces(rng, _EDIT_REASON, sort_key=rank_surface):
            reserved_poses = furniture.name not in used_surfaces and builder.placement_planner.reserve_surface_poses(
                furniture.name, [category], rng
            )
            # Clearing space can remove the object, such as a lamp, that made the surface's name unique.
            if reserved_poses and builder.names.describe(furniture.name):
                poses += reserved_poses
                break
        else:
            raise RejectionError("too_few_surfaces", f"none left for a {category} in {builder.house.name}")
    return poses


def _count_qualifier_words(builder: SceneBuilder, furniture: Furniture) -> int:
    """Return how many words the referring expression of `furniture` has beyond its noun."""
    return str(builder.names.describe(furniture.name)).count(" ") - builder.names.get_noun(furniture.name).count(" ")


def _assign_body_names[T: _ClassAndCategory](prefix: str, items: Sequence[T]) -> dict[str, T]:
    """Return `items` keyed by new body names that start with `prefix`."""
    return {f"{prefix}{index}_{item[1]}": item for index, item in enumerate(items)}


def _build_sampled_objects(
    bodies: Mapping[str, _ClassAndCategory], poses: Sequence[PlacementPose]
) -> tuple[SampledObject, ...]:
    return tuple(SampledObject(obj, *item, pose) for (obj, item), pose in zip(bodies.items(), poses, strict=True))


def get_feasibility_checks(config: RoutineConfig) -> FeasibilityChecks:
    """Return a check for each class and receptacle in `config.pool`, which `datagen houses` runs."""
    checks: dict[str, Callable[[House, RngStreams], House]] = {}
    for name, entry in config.pool.items():
        loads = (
            select_largest_categories(entry.evidence, config.k),
            select_largest_categories(entry.holdout, HOLDOUTS_PER_RULE),
        )
        checks |= {f"{name} in {kind}": partial(_place_rule_receptacle, kind, loads) for kind in entry.receptacles}
    return {"rules": checks}


def _place_rule_receptacle(kind: str, loads: Sequence[Sequence[str]], house: House, streams: RngStreams) -> House:
    """Return `house` with a receptacle of `kind` that holds each list of categories in `loads`."""
    builder = SceneBuilder(house)
    named_loads = [{str(index): category for index, category in enumerate(load)} for load in loads]
    find_receptacle(builder, kind, named_loads, streams["receptacle"])
    return builder.house
