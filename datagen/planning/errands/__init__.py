"""Errand types, one per module. An errand is a single action that the user requests."""

from datagen.planning.errands.base import Errand
from datagen.world.catalog import create_class_registry

ERRANDS = create_class_registry(Errand, __name__)  # type: ignore[type-abstract]
