"""Carry objects from a surface into a basket on another surface."""

from collections.abc import Iterator

import numpy as np

from datagen.errors import UserError
from datagen.planning.scene_builder import SceneBuilder
from datagen.world.catalog import FURNITURE, OBJECTS
from datagen.world.editing import create_single_furniture_house
from datagen.world.house import Furniture
from datagen.world.placement.planner import PlacementPlanner
from resume_gen.spare_objects import count_required_poses
from resume_gen.tasks.base import TaskConfig
from resume_gen.tasks.carrying import CarryTask

BASKET_MAX_OBJECT_LENGTH_M = 0.095
BASKET_CAPACITY = 10  # Guaranteed for objects no longer than BASKET_MAX_OBJECT_LENGTH_M.
_TABLE_HEIGHT_M = 0.76


class PutInContainer(CarryTask):
    name = "put_in_container"
    destination_field = "container"
    preposition = move_preposition = "into"
    put_preposition = "in"
    max_units = BASKET_CAPACITY // 2
    short_description = "putting the {objects} into {destination}"

    @classmethod
    def validate_config(cls, config: TaskConfig) -> None:
        """Raise `UserError` if the basket is too small for `config`; otherwise the task would silently become rare."""
        n = min(cls.max_units, config.n_units[1])
        required_count = count_required_poses(config.k_dst, n)
        for category in config.objects:
            is_known_to_fit = (
                required_count <= BASKET_CAPACITY and max(OBJECTS[category].size[:2]) <= BASKET_MAX_OBJECT_LENGTH_M
            )
            if is_known_to_fit or can_basket_hold(category, required_count):
                continue
            capacity = next(
                (count for count in range(required_count - 1, 0, -1) if can_basket_hold(category, count)), 0
            )
            k_dst_hint = f"keep k_dst to {capacity - n} or less, " if capacity >= count_required_poses(0, n) else ""
            raise UserError(
                f"{cls.name} needs room for {required_count} {OBJECTS[category].plural} in its basket, "
                f"which holds {capacity}; {k_dst_hint}take {category} out of objects, "
                f"or set tasks.{cls.name}=0"
            )

    def iter_destinations(self, builder: SceneBuilder) -> Iterator[Furniture]:
        rng = self.spec.placement_rng
        for support in builder.iter_surfaces(rng, self.edit_reason):
            if basket := builder.placement_planner.add_furniture(
                "Basket", rng, [support.room], self.edit_reason, support_name=support.name
            ):
                yield basket


def can_basket_hold(category: str, count: int) -> bool:
    """Return whether `count` objects of `category` fit in a basket with free floor around it, within three attempts."""
    basket = Furniture("basket", "Basket", 0, (0.0, 0.0, _TABLE_HEIGHT_M), 0.0, FURNITURE["Basket"].size)
    planner = PlacementPlanner(create_single_furniture_house(basket))
    rng = np.random.default_rng(0)
    return any(planner.copy().reserve_surface_poses("basket", [category] * count, rng) for _ in range(3))
