"""Carry objects from one surface to another."""

from collections.abc import Iterator

from datagen.planning.scene_builder import SceneBuilder
from datagen.world.house import Furniture
from resume_gen.tasks.carrying import CarryTask


class MoveObjects(CarryTask):
    name = "move_objects"
    destination_field = "dst_surface"
    preposition = "in or on"
    short_description = "moving the {objects} to {destination}"

    def iter_destinations(self, furnisher: SceneBuilder) -> Iterator[Furniture]:
        return self.iter_large_surfaces(furnisher)
