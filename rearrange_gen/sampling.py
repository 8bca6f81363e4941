"""Samples the initial poses, the moves and the queries. Sampling cannot fail, and treats all surfaces equally.

Each pose index of a surface has one fixed role, so the locations of unmoved objects are independent of the moves.
Destination poses that no moved object uses get filler objects, so all surfaces end with the same object count.
"""

import itertools
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from datagen.utils.rng import RngStreams, shuffle_copy
from datagen.world.house import STYLE_COUNT, PlacementPose

QueryKind = Literal[
    "find_target",
    "find_distractor",
    "find_order",
    "find_absent",
    "restore_moved",
    "restore_displaced",
    "restore_previous",
]
PosesByFurniture = Mapping[str, Sequence[PlacementPose]]
PosePath = tuple[PlacementPose, ...]  # An object's pose at frame 0, then its pose after each move.
Appearance = tuple[str, int]  # A category and a style.
Assignment = tuple[Appearance, PosePath]

MIN_MOVED_OBJECTS = 6
MAX_MOVED_OBJECTS = 10
TARGET_COUNT = 3
RESTORED_COUNT = 3
DISTRACTOR_COUNT = 3
DISPLACED_COUNT = 2
MOVED_TWICE_COUNT = 2
ORDER_PAIR_COUNT = 2
QUERIED_UNMOVED_COUNT = DISTRACTOR_COUNT + DISPLACED_COUNT
POSES_PER_SURFACE = 6
POSES_PER_RECEPTACLE = 2
_ADJACENT_PROBABILITY = 0.2  # That a target and its twin share a surface, given that both are on surfaces.
_RESTORED_OBJECTS = slice(TARGET_COUNT, TARGET_COUNT + RESTORED_COUNT)  # Indices into the moved objects.

# The roles of a surface's poses, by index.
_UNMOVED_POSE = 0
_DISPLACED_POSE = 1
_FINAL_POSES = slice(2, 4)
_SOURCE_POSES = slice(4, 6)


class SampledObject(NamedTuple):
    name: str
    category: str
    style: int
    poses: PosePath


class SampledQuery(NamedTuple):
    kind: QueryKind
    objects: tuple[SampledObject, ...]  # For `find_absent`: the filler that stands where the object would be.
    move_count: int  # The number of moves before the query.
    reference: SampledObject | None = None  # `find_order`: the object that the query names.
    absent_category: str | None = None  # `find_absent`: the category that the query names.


@dataclass(frozen=True)
class SampledEpisode:
    objects: tuple[SampledObject, ...]  # Sorted by name. Names are numbered at random, so the order reveals no role.
    moves: tuple[tuple[SampledObject, int], ...]  # In order: the object, and its destination's index in `poses`.
    queries: tuple[SampledQuery, ...]


def sample_episode(
    surfaces: PosesByFurniture,
    receptacles: PosesByFurniture,
    categories: Sequence[str],
    moved_count: int,
    multi_fraction: float,
    streams: RngStreams,
    optional_kinds: Collection[str] = (),
) -> SampledEpisode:
    """Sample objects of `categories` at the poses of `surfaces` and `receptacles`, and move `moved_count` of them.

    `multi_fraction` is the probability that a query asks for two objects. A query of `optional_kinds` asks for one, and
    so does `find_distractor` with `find_absent`, since an answer is either absent as a whole or not at all.
    """
    rng = streams["places"]
    has_previous = "restore_previous" in optional_kinds
    moved_paths, twin_poses, unused_poses = _sample_moved_paths(surfaces, receptacles, moved_count, has_previous, rng)
    unmoved_poses = shuffle_copy((poses[_UNMOVED_POSE] for poses in surfaces.values()), rng)
    displaced_poses = shuffle_copy((poses[_DISPLACED_POSE] for poses in surfaces.values()), rng)[:DISPLACED_COUNT]
    primary_paths = [*moved_paths, *((pose,) for pose in unmoved_poses[:DISTRACTOR_COUNT] + displaced_poses)]
    twin_paths = [(pose,) for pose in twin_poses]
    filler_paths = [(pose,) for pose in shuffle_copy(unmoved_poses[DISTRACTOR_COUNT:] + unused_poses, rng)]

    # Each primary object has a category to itself, except that a twin copies its target. Fillers share the rest.
    rng = streams["objects"]
    appearances = [(category, int(rng.integers(STYLE_COUNT))) for category in shuffle_copy(categories, rng)]
    assignments = [
        *zip(appearances, primary_paths, strict=False),
        *zip(appearances, twin_paths, strict=False),
        *zip(itertools.cycle(appearances[len(primary_paths) :]), filler_paths),
    ]
    distractor_indices = range(moved_count, moved_count + DISTRACTOR_COUNT)
    absent_categories = {}
    if "find_absent" in optional_kinds:
        absent_categories = replace_absent_objects(
            assignments, distractor_indices, appearances[-1], len(surfaces), streams["absent"]
        )
    objects = create_objects(assignments, rng)

    moved = objects[:moved_count]
    queried_unmoved = objects[moved_count : len(primary_paths)]
    objects_by_kind: dict[QueryKind, Sequence[SampledObject]] = {
        "find_target": moved[:TARGET_COUNT],
        "find_distractor": queried_unmoved[:DISTRACTOR_COUNT],
        "restore_moved": moved[:-1][_RESTORED_OBJECTS],
        "restore_displaced": queried_unmoved[DISTRACTOR_COUNT:],
    }
    pairs = _sample_order_pairs(moved[:-1], surfaces, streams["order_pairs"]) if "find_order" in optional_kinds else []
    moves = _sample_move_order(moved, pairs, streams["order"])
    if "find_absent" in optional_kinds:
        del objects_by_kind["find_distractor"]
    queries = _sample_queries(objects_by_kind, multi_fraction, len(moves), streams["questions"])
    if "find_absent" in optional_kinds:
        queries += [
            create_distractor_query(objects[index], absent_categories.get(index), len(moves))
            for index in distractor_indices
        ]
    queries += [SampledQuery("find_order", (answer,), len(moves), reference) for answer, reference in pairs]
    if has_previous:
        queries += [SampledQuery("restore_previous", (obj,), len(moves)) for obj in moved if len(obj.poses) > 2]
    return SampledEpisode(tuple(sorted(objects)), moves, tuple(queries))


def replace_absent_objects(
    assignments: list[Assignment],
    distractor_indices: Iterable[int],
    filler_appearance: Appearance,
    surface_count: int,
    rng: np.random.Generator,
) -> dict[int, str]:
    """Give some distractors in `assignments` the `filler_appearance`, and return their former categories by index.

    A distractor is absent as often as it is on any one of `surface_count` surfaces. A filler takes its pose, so that
    object counts do not reveal an absence.
    """
    absent_categories = {}
    for index in distractor_indices:
        if rng.integers(surface_count + 1) == 0:
            (absent_categories[index], _), path = assignments[index]
            assignments[index] = filler_appearance, path
    return absent_categories


def create_objects(assignments: Sequence[Assignment], rng: np.random.Generator) -> list[SampledObject]:
    """Return an object for each of `assignments`, in order. Names are numbered at random."""
    numbers = rng.permutation(len(assignments)).tolist()
    return [
        SampledObject(f"o{number:02}_{category}", category, style, path)
        for number, ((category, style), path) in zip(numbers, assignments, strict=True)
    ]


def create_distractor_query(obj: SampledObject, absent_category: str | None, move_count: int) -> SampledQuery:
    """Return the query for the unmoved `obj` or, if `obj` replaced one of `absent_category`, for that category."""
    return SampledQuery(
        "find_absent" if absent_category else "find_distractor", (obj,), move_count, absent_category=absent_category
    )


def _sample_moved_paths(
    surfaces: PosesByFurniture,
    receptacles: PosesByFurniture,
    moved_count: int,
    has_previous: bool,
    rng: np.random.Generator,
) -> tuple[list[PosePath], list[PlacementPose], list[PlacementPose]]:
    """Return the moved objects' paths (targets first), the poses of the targets' twins, and the unused final poses.

    Poses are sampled without replacement, so later samples depend on earlier ones, which a solver could observe.
    The queried sources are therefore sampled first, and no sample depends on which of two twins is the target.
    With `has_previous`, the objects that are moved twice are among those whose sources are sampled first.
    """
    free_poses = _copy_poses(surfaces, _FINAL_POSES) | _copy_poses(receptacles, slice(None))
    locations = shuffle_copy(free_poses, rng)
    final_poses = []  # Per moved object: its final pose and, for a target, its twin's pose.
    for target_location, twin_location in zip(locations[:TARGET_COUNT], locations[TARGET_COUNT:], strict=False):
        is_adjacent = rng.random() < _ADJACENT_PROBABILITY and target_location in surfaces and twin_location in surfaces
        target_pose = free_poses[target_location].pop()
        twin_pose = free_poses[target_location if is_adjacent else twin_location].pop()
        final_poses.append([target_pose, twin_pose])
    non_target_poses = [_pop_random_pose(free_poses, receptacles, rng)]
    non_target_poses += [_pop_random_pose(free_poses, free_poses, rng) for _ in range(moved_count - TARGET_COUNT - 1)]
    final_poses += [[pose] for pose in shuffle_copy(non_target_poses, rng)]

    move_counts = shuffle_copy([2] * MOVED_TWICE_COUNT + [1] * (moved_count - MOVED_TWICE_COUNT), rng)
    if has_previous:
        move_counts = [1] * moved_count
        move_counts[TARGET_COUNT : TARGET_COUNT + MOVED_TWICE_COUNT] = [2] * MOVED_TWICE_COUNT
    specs = list(zip(final_poses, move_counts, strict=True))
    restored_paths, source_poses = _sample_paths_backward(
        specs[_RESTORED_OBJECTS], _copy_poses(surfaces, _SOURCE_POSES), rng
    )
    other_specs = specs[: _RESTORED_OBJECTS.start] + specs[_RESTORED_OBJECTS.stop :]
    other_paths, _ = _sample_paths_backward(other_specs, source_poses, rng)

    paths = other_paths[:TARGET_COUNT] + restored_paths + other_paths[TARGET_COUNT:]
    twin_poses = [pose for _, pose in final_poses[:TARGET_COUNT]]
    unused_poses = [pose for name in surfaces for pose in free_poses[name]]
    return paths, twin_poses, unused_poses


def _sample_paths_backward(
    specs: Sequence[tuple[Sequence[PlacementPose], int]], source_poses: PosesByFurniture, rng: np.random.Generator
) -> tuple[list[PosePath], PosesByFurniture]:
    """Return a path for each entry of `specs`, and the `source_poses` that remain unused.

    An entry holds an object's final pose, followed by its twin's if it has one, and its move count. No path visits a
    surface twice or picks the object up from its twin's surface. Six surfaces always admit a solution, so this
    rejection sampling terminates.
    """
    while True:
        free_poses = _copy_poses(source_poses, slice(None))
        paths = []
        for (final_pose, *twin_poses), move_count in specs:
            path = [final_pose]
            while len(path) <= move_count:
                excluded = {pose.support for pose in (*path, *twin_poses)}
                candidates = [name for name in free_poses if free_poses[name] and name not in excluded]
                if not candidates:
                    break
                path.insert(0, _pop_random_pose(free_poses, candidates, rng))
            paths.append(tuple(path))
        if all(len(path) > move_count for path, (_, move_count) in zip(paths, specs, strict=True)):
            return paths, free_poses


def _copy_poses(poses_by_furniture: PosesByFurniture, indices: slice) -> dict[str, list[PlacementPose]]:
    return {name: list(poses[indices]) for name, poses in poses_by_furniture.items()}


def _pop_random_pose(
    free_poses: Mapping[str, list[PlacementPose]], candidates: Collection[str], rng: np.random.Generator
) -> PlacementPose:
    """Remove and return a pose of a location sampled uniformly from the `candidates` that still have `free_poses`."""
    names = [name for name in candidates if free_poses[name]]
    return free_poses[names[rng.integers(len(names))]].pop()


def _sample_order_pairs(
    candidates: Sequence[SampledObject], surfaces: Collection[str], rng: np.random.Generator
) -> list[tuple[SampledObject, SampledObject]]:
    """Return disjoint (answer, reference) pairs of `candidates`. Answers are uniform over those that end on `surfaces`.

    The pairs precede the order of the moves, in which an object that is moved twice would be the answer more often.
    """
    answers = [obj for obj in shuffle_copy(candidates, rng) if obj.poses[-1].support in surfaces][:ORDER_PAIR_COUNT]
    references = shuffle_copy((obj for obj in candidates if obj not in answers), rng)
    return list(zip(answers, references, strict=False))


def _sample_move_order(
    moved: Sequence[SampledObject], pairs: Sequence[tuple[SampledObject, SampledObject]], rng: np.random.Generator
) -> tuple[tuple[SampledObject, int], ...]:
    """Shuffle the moves of `moved` until the last moves of each of `pairs` are consecutive.

    The final move is always that of `moved[-1]`, which is never queried.
    """
    *earlier, last = (obj for obj in moved for _ in obj.poses[1:])
    while True:
        order = [*shuffle_copy(earlier, rng), last]
        last_indices = {obj.name: index for index, obj in enumerate(order)}
        if all(last_indices[answer.name] + 1 == last_indices[reference.name] for answer, reference in pairs):
            return tuple((obj, order[: index + 1].count(obj)) for index, obj in enumerate(order))


def _sample_queries(
    objects_by_kind: Mapping[QueryKind, Sequence[SampledObject]],
    multi_fraction: float,
    move_count: int,
    rng: np.random.Generator,
) -> list[SampledQuery]:
    """Return one query per object. With probability `multi_fraction`, it also asks for the previous one of its kind."""
    return [
        SampledQuery(kind, (obj, objects[index - 1]) if rng.random() < multi_fraction else (obj,), move_count)
        for kind, objects in objects_by_kind.items()
        for index, obj in enumerate(objects)
    ]
