"""The names to import for generating a dataset and evaluating on it.

Importing this module registers the Gymnasium environments. Each family's row model can be imported from here too,
under its own name.
"""

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium
from gymnasium.envs.registration import WrapperSpec

from datagen.constants import CAMERAS, FPS
from datagen.errors import UserError

if TYPE_CHECKING:
    from datagen.agents.frames import Frame, VideoClip
    from datagen.agents.runner import evaluate_model
    from datagen.agents.strategy import Chunk, QueryMoment, Strategy
    from datagen.core.scoring import LogEntry
    from datagen.env.action_spec import DONE
    from datagen.env.policy_client import ServedPolicy
    from datagen.evaluation.benchmark import Benchmark
    from datagen.evaluation.results import Result
    from datagen.evaluation.tables import tables
    from datagen.evaluation.views import MemoryView, View
    from datagen.generation.pipeline import (
        DatasetSummary,
        IncompleteGenerationError,
        PlanSummary,
        ReplaySummary,
        generate_dataset,
    )

# These modules import Numba and build many pydantic models, so each is imported when one of its names is first used.
_MODULES_BY_NAME = {
    "Benchmark": "datagen.evaluation.benchmark",
    "Chunk": "datagen.agents.strategy",
    "DONE": "datagen.env.action_spec",
    "DatasetSummary": "datagen.generation.pipeline",
    "Frame": "datagen.agents.frames",
    "IncompleteGenerationError": "datagen.generation.pipeline",
    "LogEntry": "datagen.core.scoring",
    "MemoryView": "datagen.evaluation.views",
    "PlanSummary": "datagen.generation.pipeline",
    "QueryMoment": "datagen.agents.strategy",
    "ReplaySummary": "datagen.generation.pipeline",
    "Result": "datagen.evaluation.results",
    "ServedPolicy": "datagen.env.policy_client",
    "Strategy": "datagen.agents.strategy",
    "VideoClip": "datagen.agents.frames",
    "View": "datagen.evaluation.views",
    "evaluate_model": "datagen.agents.runner",
    "generate_dataset": "datagen.generation.pipeline",
    "tables": "datagen.evaluation.tables",
}

ENV_ID = "RobotMemory-v0"
SKILLS_ENV_ID = "RobotMemorySkills-v0"
_WRAPPERS = (WrapperSpec("GradeAtTimeLimit", "datagen.env.base_env:GradeAtTimeLimit", {}),)
gymnasium.register(ENV_ID, entry_point="datagen.evaluation.environments:DatasetEnv", additional_wrappers=_WRAPPERS)
gymnasium.register(SKILLS_ENV_ID, "datagen.evaluation.environments:DatasetSkillEnv", additional_wrappers=_WRAPPERS)

__all__ = [
    "CAMERAS",
    "DONE",
    "ENV_ID",
    "FPS",
    "SKILLS_ENV_ID",
    "Benchmark",
    "Chunk",
    "DatasetSummary",
    "Frame",
    "IncompleteGenerationError",
    "LogEntry",
    "MemoryView",
    "PlanSummary",
    "QueryMoment",
    "ReplaySummary",
    "Result",
    "ServedPolicy",
    "Strategy",
    "UserError",
    "VideoClip",
    "View",
    "evaluate_model",
    "generate_dataset",
    "tables",
]


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    if name in _MODULES_BY_NAME:
        return getattr(importlib.import_module(_MODULES_BY_NAME[name]), name)
    from datagen import registry

    generators = map(registry.get_generator, registry.list_generator_names()) if name.endswith("Row") else ()
    for model in (family.row_model for generator in generators for family in generator.families):
        if model.__name__ == name:
            return model
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
