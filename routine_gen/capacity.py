"""Finds the sets of classes whose objects fit in their receptacles under every assignment of rules."""

import itertools
from collections.abc import Sequence

from datagen.errors import UserError
from datagen.world.catalog import FURNITURE, OBJECTS, cache_per_catalog
from datagen.world.editing import create_single_furniture_house
from datagen.world.house import Furniture
from datagen.world.placement.planner import PlacementPlanner
from routine_gen.config import HOLDOUTS_PER_RULE, MAX_EVIDENCE, MIN_EVIDENCE, ClassPool, ObjectClass, RoutineConfig


def find_feasible_class_sets(config: RoutineConfig) -> list[tuple[str, ...]]:
    """Return the sets of `config.n_rules` classes that fit even when every shareable receptacle is shared.

    Raises `UserError`, naming the largest feasible `n_rules` and `k`, if there are none.
    """
    pool = config.pool
    n_rules = config.n_rules
    k = config.k
    _check_class_capacities(pool, k)
    if class_sets := _find_fitting_sets(pool, n_rules, k):
        return class_sets
    max_rules = next(count for count in range(n_rules - 1, 0, -1) if _find_fitting_sets(pool, count, k))
    max_k = next(
        (count for count in range(k - 1, MIN_EVIDENCE - 1, -1) if _find_fitting_sets(pool, n_rules, count)), None
    )
    k_hint = f"or k={max_k} or less, " if max_k else ""
    raise UserError(
        f"n_rules={n_rules} with k={k}: no {n_rules} classes of the pool fit if they share a receptacle; "
        f"use n_rules={max_rules} or less, {k_hint}or give the classes other receptacles"
    )


def select_largest_categories(categories: Sequence[str], count: int) -> list[str]:
    """Return the `count` of `categories` with the largest footprints, repeating none before all are used."""
    by_area = sorted(categories, key=lambda category: -OBJECTS[category].size[0] * OBJECTS[category].size[1])
    return list(itertools.islice(itertools.cycle(by_area), count))


def _check_class_capacities(pool: ClassPool, k: int) -> None:
    """Raise `UserError` unless each receptacle of each class in `pool` holds `k` evidence objects."""
    max_k = min(k, MAX_EVIDENCE)
    bottleneck = None
    for name, object_class in pool.items():
        for kind in object_class.receptacles:
            if max_k >= MIN_EVIDENCE and not _can_hold_classes(kind, [object_class], max_k):
                min_overflow = next(
                    count
                    for count in range(MIN_EVIDENCE, max_k + 1)
                    if not _can_hold_classes(kind, [object_class], count)
                )
                max_k = min_overflow - 1
                bottleneck = (name, kind)
    if max_k == k:
        return
    if bottleneck is None:
        raise UserError(f"k={k} is more than the limit of {MAX_EVIDENCE}")
    name, kind = bottleneck
    remedy = f"give pool.{name} smaller categories or other receptacles"
    raise UserError(
        f"k={k}: the {FURNITURE[kind].noun} cannot hold {k} {name} evidence objects, or its holdouts; "
        + (f"use k={max_k} or less, or {remedy}" if max_k >= MIN_EVIDENCE else remedy)
    )


def _find_fitting_sets(pool: ClassPool, n_rules: int, k: int) -> list[tuple[str, ...]]:
    """Return the sets of `n_rules` classes that fit. Sets grow by one class, so infeasible subsets are pruned."""
    class_sets: list[tuple[str, ...]] = [()]
    for size in range(1, n_rules + 1):
        fitting_subsets = set(class_sets)
        candidates = itertools.combinations(pool, size)
        class_sets = [
            class_set
            for class_set in candidates
            if fitting_subsets.issuperset(itertools.combinations(class_set, size - 1))
        ]
        class_sets = [
            class_set for class_set in class_sets if can_share_receptacles([pool[name] for name in class_set], k)
        ]
    return class_sets


def can_share_receptacles(object_classes: Sequence[ObjectClass], k: int) -> bool:
    """Return whether every receptacle of `object_classes` holds `k` objects of each class that can go there."""
    kinds = dict.fromkeys(kind for object_class in object_classes for kind in object_class.receptacles)
    return all(
        _can_hold_classes(
            kind, [object_class for object_class in object_classes if kind in object_class.receptacles], k
        )
        for kind in kinds
    )


def _can_hold_classes(kind: str, object_classes: Sequence[ObjectClass], k: int) -> bool:
    """Return whether `kind` holds the evidence, and separately the holdouts: evidence is removed before a query."""
    evidence = (
        category for object_class in object_classes for category in select_largest_categories(object_class.evidence, k)
    )
    holdouts = (
        category
        for object_class in object_classes
        for category in select_largest_categories(object_class.holdout, HOLDOUTS_PER_RULE)
    )
    return _can_hold_objects(kind, tuple(sorted(evidence))) and _can_hold_objects(kind, tuple(sorted(holdouts)))


@cache_per_catalog
def _can_hold_objects(kind: str, categories: tuple[str, ...]) -> bool:
    return _create_receptacle_planner(kind).copy().reserve_receptacle_poses(kind, categories) is not None


@cache_per_catalog
def _create_receptacle_planner(kind: str) -> PlacementPlanner:
    """Return a planner for a house with only a default-size receptacle of `kind`, surrounded by free floor."""
    planner = PlacementPlanner(
        create_single_furniture_house(Furniture(kind, kind, 0, (0.0, 0.0, 0.0), 0.0, FURNITURE[kind].size))
    )
    planner.reserve_fixture_access(kind)
    return planner
