"""Samples a continuous episode: moves from start to end, and queries at cuts throughout.

Sampling treats all surfaces equally, and selects queries by time and category alone, so answers are uniform over the
surfaces. At every cut all surfaces hold the same number of objects, so a vacancy does not reveal where an object was.
"""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from datagen.utils.rng import RngStreams, shuffle_copy
from datagen.world.house import STYLE_COUNT, PlacementPose
from rearrange_gen.sampling import (
    DISTRACTOR_COUNT,
    Assignment,
    PosesByFurniture,
    QueryKind,
    SampledEpisode,
    SampledObject,
    SampledQuery,
    create_distractor_query,
    create_objects,
    replace_absent_objects,
)

MOVABLE_PER_SURFACE = 4  # One more pose holds an unmoved object, and one is free.
DUPLICATED_CATEGORY_COUNT = 4
MIN_CATEGORY_COUNT = 16
MIN_GAP_MOVES = 3  # No query is about the last moves before its cut.
MIN_MOVES_PER_CUT = 8
MAX_CUT_COUNT = 20
MIN_ROWS_TO_SPREAD = 20  # With fewer queries, evidence is not balanced over the quarters of the episode.
_MAX_QUARTER_SHARE = 0.35  # Of the deciding moves. Below 0.4, because simulation drops a few rows.
_MIN_DUPLICATE_COUNT = 3
_FIRST_CUT_FRACTION = 1 / 8
_RESTORE_MOVED_COUNT = 3
# A location that was held for longer is in some of any 64 evenly spaced frames, and needs no memory method.
_MAX_PREVIOUS_STAY_MOVES = 16
_WEIGHT_RANGE = 100.0  # The ratio of the highest to the lowest rate at which an object is moved.


class _Candidate(NamedTuple):
    query: SampledQuery
    evidence_index: int  # The index of the move that decides the answer.


class _MoveSampler:
    """Moves objects, identified by index, between the `poses_by_surface` of different surfaces.

    An object is selected with a weight that is resampled whenever it moves. It therefore has bursts of moves, and rests
    between them for a minute or for hours.
    """

    def __init__(self, poses_by_surface: PosesByFurniture, rng: np.random.Generator) -> None:
        self._rng = rng
        self._free_poses = {name: list(poses[MOVABLE_PER_SURFACE:]) for name, poses in poses_by_surface.items()}
        start_poses = (pose for poses in poses_by_surface.values() for pose in poses[:MOVABLE_PER_SURFACE])
        self.paths: list[list[PlacementPose]] = [[pose] for pose in shuffle_copy(start_poses, rng)]
        self.order: list[int] = []  # The object of each move.
        self._weights = _WEIGHT_RANGE ** rng.random(len(self.paths))
        self._surpluses = dict.fromkeys(poses_by_surface, 0)

    def move_until(self, move_count: int) -> None:
        """Move objects at random until about `move_count` moves are made in all, and then equalize the counts."""
        while len(self.order) + sum(max(surplus, 0) for surplus in self._surpluses.values()) < move_count:
            self._move_object(self._surpluses, self._surpluses)
        self._equalize_counts()

    def _equalize_counts(self) -> None:
        while sources := [name for name, surplus in self._surpluses.items() if surplus > 0]:
            self._move_object(sources, [name for name, surplus in self._surpluses.items() if surplus < 0])

    def _move_object(self, sources: Collection[str], destinations: Collection[str]) -> None:
        weights = self._weights * [path[-1].support in sources for path in self.paths]
        index = int(self._rng.choice(len(weights), p=weights / weights.sum()))
        source_pose = self.paths[index][-1]
        candidates = [name for name in destinations if self._free_poses[name] and name != source_pose.support]
        destination = candidates[self._rng.integers(len(candidates))]
        free_poses = self._free_poses[destination]
        self.paths[index].append(free_poses.pop(self._rng.integers(len(free_poses))))
        self._free_poses[source_pose.support].append(source_pose)
        self._surpluses[source_pose.support] -= 1
        self._surpluses[destination] += 1
        self._weights[index] = _WEIGHT_RANGE ** self._rng.random()
        self.order.append(index)


def sample_continuous_episode(
    surfaces: PosesByFurniture,
    categories: Sequence[str],
    move_count: int,
    streams: RngStreams,
    optional_kinds: Collection[str] = (),
) -> SampledEpisode:
    """Sample objects of `categories` at the poses of `surfaces`, about `move_count` moves, and queries in cut order."""
    mover = _MoveSampler({name: poses[1:] for name, poses in surfaces.items()}, streams["moves"])
    cut_count = count_cuts(move_count)
    first_cut = max(MIN_MOVES_PER_CUT, move_count * _FIRST_CUT_FRACTION)
    cuts = []
    for planned_cut in np.linspace(max(move_count, first_cut), first_cut, cut_count)[::-1]:
        mover.move_until(round(planned_cut))
        cuts.append(len(mover.order))

    rng = streams["objects"]
    appearances = [(category, int(rng.integers(STYLE_COUNT))) for category in shuffle_copy(categories, rng)]
    filler_appearance = appearances.pop()
    distractor_appearances = [appearances.pop() for _ in range(DISTRACTOR_COUNT)]
    duplicated_appearances = [appearances.pop() for _ in range(DUPLICATED_CATEGORY_COUNT)]
    unique_appearances = appearances[: len(mover.paths) - DUPLICATED_CATEGORY_COUNT * _MIN_DUPLICATE_COUNT]
    unmoved_paths = [(poses[0],) for poses in shuffle_copy(surfaces.values(), rng)]
    assignments: list[Assignment] = [
        *zip(
            itertools.chain(unique_appearances, itertools.cycle(duplicated_appearances)),
            map(tuple, mover.paths),
            strict=False,
        ),
        *zip(itertools.chain(distractor_appearances, itertools.repeat(filler_appearance)), unmoved_paths, strict=False),
    ]
    distractor_indices = range(len(mover.paths), len(mover.paths) + DISTRACTOR_COUNT)
    absent_categories = {}
    if "find_absent" in optional_kinds:
        absent_categories = replace_absent_objects(
            assignments, distractor_indices, filler_appearance, len(surfaces), streams["absent"]
        )
    objects = create_objects(assignments, rng)
    pose_indices = [itertools.count(1) for _ in mover.paths]
    moves = tuple((objects[index], next(pose_indices[index])) for index in mover.order)

    rng = streams["questions"]
    unique_names = {obj.name for obj in objects[: len(unique_appearances)]}
    queries = _sample_move_queries(moves, cuts, unique_names, optional_kinds, rng)
    queries += [
        create_distractor_query(objects[index], absent_categories.get(index), cuts[rng.integers(cut_count)])
        for index in distractor_indices
    ]
    return SampledEpisode(tuple(sorted(objects)), moves, tuple(sorted(queries, key=lambda query: query.move_count)))


def count_cuts(move_count: int) -> int:
    """Return the number of cuts in an episode of `move_count` moves."""
    return min(MAX_CUT_COUNT, max(1, move_count // MIN_MOVES_PER_CUT))


def _sample_move_queries(
    moves: Sequence[tuple[SampledObject, int]],
    cuts: Sequence[int],
    unique_names: Collection[str],
    optional_kinds: Collection[str],
    rng: np.random.Generator,
) -> list[SampledQuery]:
    """Return at most one query of each kind at each of `cuts`. No two queries of a kind have the same deciding move.

    Of the possible queries, the one is selected whose gap is nearest to a sample from a log-uniform distribution.
    """
    kinds: list[QueryKind] = ["find_target", "find_order", "restore_previous"]
    kinds = [kind for kind in kinds if kind == "find_target" or kind in optional_kinds]
    restore_moved_cuts = shuffle_copy(cuts, rng)[:_RESTORE_MOVED_COUNT]
    selected: dict[tuple[QueryKind, int], _Candidate] = {}
    for cut in cuts:
        candidates = list(_iter_candidates(moves[:cut], unique_names))
        for kind in [*kinds, "restore_moved"] if cut in restore_moved_cuts else kinds:
            log_gap = rng.uniform(math.log(MIN_GAP_MOVES), math.log(cut))
            distances = {
                index: abs(math.log(cut - evidence_index) - log_gap)
                for index, (query, evidence_index) in enumerate(candidates)
                if query.kind == kind and (kind, evidence_index) not in selected
            }
            if distances:
                candidate = candidates[min(distances, key=distances.__getitem__)]
                selected[candidate.query.kind, candidate.evidence_index] = candidate
    return _spread_evidence(shuffle_copy(selected.values(), rng), len(moves))


def _iter_candidates(moves: Sequence[tuple[SampledObject, int]], unique_names: Collection[str]) -> Iterator[_Candidate]:
    """Yield the queries that are possible after `moves`. Only `find_target` is about an object with duplicates."""
    cut = len(moves)
    indices_by_category: dict[str, list[int]] = {}
    for index, (obj, _) in enumerate(moves):
        indices_by_category.setdefault(obj.category, []).append(index)
    supports = {obj.name: obj.poses[pose_index].support for obj, pose_index in moves}
    recent_categories = {obj.category for obj, _ in moves[-MIN_GAP_MOVES:]}
    for category, indices in indices_by_category.items():
        if category in recent_categories:
            continue
        last_index = indices[-1]
        obj = moves[last_index][0]
        if obj.name not in unique_names:
            yield _Candidate(SampledQuery("find_target", (obj,), cut), last_index)
            continue
        if obj.poses[0].support != supports[obj.name]:
            yield _Candidate(SampledQuery("restore_moved", (obj,), cut), indices[0])
        if len(indices) > 1 and last_index - indices[-2] <= _MAX_PREVIOUS_STAY_MOVES:
            yield _Candidate(SampledQuery("restore_previous", (obj,), cut), last_index)
        preceding = moves[max(last_index - 1, 0)][0]
        # Consecutive moves seldom end on one surface, which has few free poses. They never do in a query.
        if (
            preceding.name in unique_names
            and preceding.category not in recent_categories
            and supports[preceding.name] != supports[obj.name]
        ):
            yield _Candidate(SampledQuery("find_order", (preceding,), cut, reference=obj), last_index)


def _spread_evidence(candidates: list[_Candidate], move_count: int) -> list[SampledQuery]:
    """Return the queries of `candidates`, less those that overfill a quarter of the `move_count` moves."""
    while len(candidates) >= MIN_ROWS_TO_SPREAD:
        quarters = [4 * candidate.evidence_index // move_count for candidate in candidates]
        ((fullest_quarter, count),) = Counter(quarters).most_common(1)
        if count <= _MAX_QUARTER_SHARE * len(candidates):
            break
        del candidates[quarters.index(fullest_quarter)]
    return [candidate.query for candidate in candidates]
