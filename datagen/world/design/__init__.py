"""The public API for defining a new kind of object or furniture."""

from datagen.world.design.parts import box, furniture, graspable, rod, slab
from datagen.world.design.specs import Finish, Layout, Mechanism, Part, Parts, Surface

__all__ = ["Finish", "Layout", "Mechanism", "Part", "Parts", "Surface", "box", "furniture", "graspable", "rod", "slab"]
