"""Task types, one per module. To add a type, add a module here and a sampling weight under `tasks` in the config."""

from datagen.world.catalog import create_class_registry
from resume_gen.tasks.base import Task

TASK_TYPES = create_class_registry(Task, __name__)  # type: ignore[type-abstract]
