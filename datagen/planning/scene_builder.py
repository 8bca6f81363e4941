"""Finds the furniture and objects that an activity needs in a house, and adds them if there are none."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from datagen.language.referring_expressions import ReferringExpressions
from datagen.utils.rng import shuffle_copy
from datagen.world.catalog import FURNITURE, OBJECTS, has_tag
from datagen.world.house import STYLE_COUNT, XY, Furniture, House, SceneObject
from datagen.world.placement.planner import PlacementPlanner

FurniturePredicate = Callable[[Furniture], bool]
FurnitureSortKey = Callable[[Furniture], float]  # the lowest is tried first

CONFUSABLE_CATEGORIES = ({"Mug", "Cup"}, {"Apple", "Tomato"})  # easily mistaken for each other
_FALLBACK_SURFACE_KINDS = ("Desk", "TVStand", "CoffeeTable", "Dresser")
_ERRAND_CATEGORIES = ("Cellphone", "Remote", "Book", "Ladle", "Spatula", "Alarm_Clock", "Candle", "Sponge", "Wallet")
_DEFAULT_ROOM_KINDS = ("bedroom", "living room", "study")
_MIN_AVOIDANCE_DISTANCE_M = 1.8


def get_confusable_categories(category: str) -> set[str]:
    """Return `category` and the categories that look like it."""
    groups = [*CONFUSABLE_CATEGORIES, *({name, *kind.looks_like} for name, kind in OBJECTS.items() if kind.looks_like)]
    return {category}.union(*(group for group in groups if category in group))


class SceneBuilder:
    """Edits one episode's house during planning.

    The searches yield candidates, and roll back the reservations made for a candidate before they yield the next. Exit
    the loop to keep the current candidate and its reservations.
    """

    def __init__(self, house: House) -> None:
        self.placement_planner = PlacementPlanner(house)
        self.allowed_rooms: Sequence[int] = [room.id for room in house.rooms]  # rooms that searches may use
        # Searches keep away from this position, where the robot is interrupted.
        self.avoided_xy: XY | None = None
        self.reserved_furniture: set[str] = set()  # furniture that an activity uses
        self.reserved_categories: set[str] = set()  # object categories that an activity refers to
        self._names_cache: tuple[tuple[Furniture, ...], ReferringExpressions] | None = None

    @property
    def house(self) -> House:
        return self.placement_planner.house

    @property
    def names(self) -> ReferringExpressions:
        """Referring expressions for furniture and rooms only, so that the cache survives changes to objects."""
        if self._names_cache is None or self._names_cache[0] != self.house.furniture:
            self._names_cache = self.house.furniture, ReferringExpressions(replace(self.house, objects=()))
        return self._names_cache[1]

    def iter_with_rollback[T](self, candidates: Iterable[T]) -> Iterator[T]:
        """Yield `candidates`, each with a fresh copy of `placement_planner`. Restore the original when exhausted."""
        original_planner = self.placement_planner
        self.placement_planner = original_planner.copy()
        for candidate in candidates:
            yield candidate
            self.placement_planner = original_planner.copy()
        self.placement_planner = original_planner

    def iter_unused_furniture(
        self, predicate: FurniturePredicate, rng: np.random.Generator, sort_key: FurnitureSortKey | None = None
    ) -> Iterator[Furniture]:
        """Iterate over the unreserved furniture that satisfies `predicate` and has a unique description.

        The order is by `sort_key` if it is given, with ties in random order.
        """
        names = self.names
        candidates = [
            furniture for furniture in self.house.furniture if self._is_available(furniture) and predicate(furniture)
        ]
        describable = (
            furniture for furniture in shuffle_copy(candidates, rng) if names.describe_with_room(furniture.name)
        )
        return iter(sorted(describable, key=sort_key)) if sort_key else describable

    def iter_furniture(
        self,
        predicate: FurniturePredicate,
        fallback_kinds: Sequence[str],
        rng: np.random.Generator,
        reason: str,
        sort_key: FurnitureSortKey | None = None,
    ) -> Iterator[Furniture]:
        """Yield existing unreserved furniture that satisfies `predicate`, then new furniture of `fallback_kinds`."""
        yield from self.iter_with_rollback(self.iter_unused_furniture(predicate, rng, sort_key))
        yield from self.iter_added_furniture(predicate, fallback_kinds, rng, reason)

    def iter_added_furniture(
        self, predicate: FurniturePredicate, kinds: Sequence[str], rng: np.random.Generator, reason: str
    ) -> Iterator[Furniture]:
        """Add and yield furniture of each of `kinds` for which there is a pose that satisfies `predicate`."""
        return self.iter_with_rollback(
            furniture for kind in kinds if (furniture := self._add_furniture(kind, rng, reason, predicate))
        )

    def iter_surfaces(
        self,
        rng: np.random.Generator,
        reason: str,
        predicate: FurniturePredicate = lambda _: True,
        sort_key: FurnitureSortKey | None = None,
    ) -> Iterator[Furniture]:
        return self.iter_furniture(
            lambda furniture: has_tag(furniture, "surface") and predicate(furniture),
            _FALLBACK_SURFACE_KINDS,
            rng,
            reason,
            sort_key,
        )

    def iter_fixtures(self, kind: str, rng: np.random.Generator, reason: str) -> Iterator[Furniture]:
        """Yield fixtures of `kind` with their access reserved: existing ones, then a new one that replaces them."""

        def is_of_kind(furniture: Furniture) -> bool:
            return furniture.kind == kind and furniture.name not in self.reserved_furniture

        yield from (
            furniture
            for furniture in self.iter_with_rollback(self.iter_unused_furniture(is_of_kind, rng))
            if self.placement_planner.reserve_fixture_access(furniture.name)
        )
        for furniture in filter(is_of_kind, self.house.furniture):
            self.placement_planner.remove_body(furniture.name, "replaced by one that the robot can use")
        yield from self.iter_furniture(is_of_kind, [kind], rng, reason)

    def iter_unique_objects(self, predicate: FurniturePredicate, rng: np.random.Generator) -> Iterator[SceneObject]:
        """Yield the objects that are the only one of their category, so that "the phone" is unambiguous.

        Their support must be unreserved and satisfy `predicate`.
        """
        categories = [scene_object.category for scene_object in self.house.objects]
        unique_objects = [
            scene_object
            for scene_object in self.house.objects
            if scene_object.on
            and scene_object.category not in self.reserved_categories
            and categories.count(scene_object.category) == 1
        ]
        names = self.names
        furniture_by_name = self.house.furniture_by_name
        supports = (
            (scene_object, furniture_by_name[str(scene_object.on)])
            for scene_object in shuffle_copy(unique_objects, rng)
        )
        return self.iter_with_rollback(
            scene_object
            for scene_object, support in supports
            if self._is_available(support) and predicate(support) and names.describe_with_room(support.name)
        )

    def add_unique_object(
        self, support: Furniture, rng: np.random.Generator, reason: str, near_xy: XY | None = None
    ) -> SceneObject | None:
        """Add an object to `support` and remove all others of its category. Return None if none can be added."""
        present_categories = [scene_object.category for scene_object in self.house.objects]
        free_categories = shuffle_copy(
            (category for category in _ERRAND_CATEGORIES if category not in self.reserved_categories), rng
        )
        if not free_categories:
            return None
        category = min(free_categories, key=present_categories.count)
        self.remove_objects({category}, reason)
        placements = self.placement_planner.reserve_surface_poses(support.name, [category], rng, near_xy)
        if placements is None:
            return None
        name = f"{OBJECTS[category].lemma}_added_1"
        return self.placement_planner.add_object(category, placements[0], int(rng.integers(STYLE_COUNT)), name, reason)

    def remove_objects(self, categories: Collection[str], reason: str) -> None:
        """Remove all objects of `categories`, and furniture of the same kinds, such as a towel on a rail."""
        object_names = [scene_object.name for scene_object in self.house.objects if scene_object.category in categories]
        for name in object_names + [
            furniture.name for furniture in self.house.furniture if furniture.kind in categories
        ]:
            self.placement_planner.remove_body(name, reason)

    def _is_available(self, furniture: Furniture) -> bool:
        is_far_enough = (
            self.avoided_xy is None or math.dist(furniture.pos[:2], self.avoided_xy) >= _MIN_AVOIDANCE_DISTANCE_M
        )
        return furniture.room in self.allowed_rooms and furniture.name not in self.reserved_furniture and is_far_enough

    def _add_furniture(
        self, kind: str, rng: np.random.Generator, reason: str, predicate: FurniturePredicate
    ) -> Furniture | None:
        """Add furniture of `kind` to a room that has none, since two would have no unique descriptions."""
        occupied_rooms = {furniture.room for furniture in self.house.furniture if furniture.kind == kind}
        rooms = [
            room
            for room in shuffle_copy(self.allowed_rooms, rng)
            if room not in occupied_rooms and self.names.has_unique_room_name(room)
        ]
        preferred_kinds = FURNITURE[kind].preferred_room_kinds or _DEFAULT_ROOM_KINDS
        original_planner = self.placement_planner
        for room in sorted(rooms, key=lambda room: self.house.get_room(room).kind not in preferred_kinds):
            self.placement_planner = original_planner.copy()
            furniture = self.placement_planner.add_furniture(kind, rng, [room], reason, predicate=predicate)
            if furniture and self._is_available(furniture) and self.names.describe_with_room(furniture.name):
                return furniture
        self.placement_planner = original_planner
        return None
