"""Everything that external code imports to add a family or a plugin. See docs/extending.md.

Each name is imported on first access. Task, errand, skill and object files are loaded while their packages initialize,
so eager imports here would be circular. They would also load MuJoCo for code that only plans or scores.
"""

import ast
import importlib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from datagen.agents.strategy import Strategy
    from datagen.audit.statistics import estimate_accuracy
    from datagen.core.check import ValidationLevel, check, check_equal
    from datagen.core.display import (
        Annotation,
        AnswerDisplay,
        CutMarker,
        DisplaySpec,
        EvidenceEntry,
        EvidenceList,
        RowContext,
        TimelineTrack,
    )
    from datagen.core.family import Family
    from datagen.core.gate import CandidateRow, DropReason, LabeledEpisode
    from datagen.core.generator import DifficultyConfig, EpisodeGroup, Generator, SceneQuery, SimulatedEpisode
    from datagen.core.ideal_observer import FrameContents, IdealObserver
    from datagen.core.measurements import AuditMeasurements, BaselineResult
    from datagen.core.scoring import FinishedRollout, ItemScore, LogReader, Prompt, ResponseModel, RowScore
    from datagen.dataset.key_frames import KeyFrameSpec, RoomView, VisibilitySpec
    from datagen.dataset.labels import EpisodeLabels, Subtasks, build_subtasks_fields
    from datagen.dataset.layout import format_episode_name
    from datagen.dataset.reader import Dataset
    from datagen.dataset.schema import OracleSummary, PlannedRow, Row, SinceRevision, build_row_fields
    from datagen.dataset.stats import Stats
    from datagen.errors import RejectionError, UserError
    from datagen.language.answer_matching import tokenize_words
    from datagen.language.referring_expressions import ReferringExpressions
    from datagen.oracle.controller import RobotController
    from datagen.oracle.dispatch import execute_skill
    from datagen.planning.episode_plan import CommandStep, CutStep, EpisodePlan, QueryPlan, SubtaskPlan
    from datagen.planning.errands.base import Errand, ErrandRecord
    from datagen.planning.errands.mechanisms import MechanismErrand
    from datagen.planning.scene_builder import SceneBuilder
    from datagen.planning.skill_specs import (
        Carry,
        Close,
        FailedTrip,
        GoTo,
        Lift,
        LookAround,
        LookAt,
        LookInside,
        LookOver,
        MissedCarry,
        MissedPress,
        MissedVisit,
        Open,
        Pick,
        PickAndPlace,
        Place,
        Press,
        SkillSpec,
        StoreIn,
        TakeOut,
        Visit,
    )
    from datagen.planning.subtask_templates import SubtaskTemplate
    from datagen.planning.symbolic_state import RolloutSummary, SymbolicState
    from datagen.utils.rng import RngStreams, shuffle_copy
    from datagen.validation.episode import EpisodeUnderCheck
    from datagen.world.design import (
        Finish,
        Layout,
        Mechanism,
        Part,
        Parts,
        Surface,
        box,
        furniture,
        graspable,
        rod,
        slab,
    )
    from datagen.world.design.parts import make_mesh_part, mesh_asset, mesh_variants
    from datagen.world.geometry import make_bounding_box
    from datagen.world.house import BasePose, Furniture, House, SceneObject
    from datagen.world.placement.planner import PlacementPlanner
    from resume_gen.schema import Slot, TaskEntry
    from resume_gen.tasks.base import Task, TaskConfig, TaskSpec, UnitCounts
    from resume_gen.tasks.carrying import CarryTask

__all__ = [
    "Annotation",
    "AnswerDisplay",
    "AuditMeasurements",
    "BasePose",
    "BaselineResult",
    "CandidateRow",
    "Carry",
    "CarryTask",
    "Close",
    "CommandStep",
    "CutMarker",
    "CutStep",
    "Dataset",
    "DifficultyConfig",
    "DisplaySpec",
    "DropReason",
    "EpisodeGroup",
    "EpisodeLabels",
    "EpisodePlan",
    "EpisodeUnderCheck",
    "Errand",
    "ErrandRecord",
    "EvidenceEntry",
    "EvidenceList",
    "FailedTrip",
    "Family",
    "Finish",
    "FinishedRollout",
    "FrameContents",
    "Furniture",
    "Generator",
    "GoTo",
    "House",
    "IdealObserver",
    "ItemScore",
    "KeyFrameSpec",
    "LabeledEpisode",
    "Layout",
    "Lift",
    "LogReader",
    "LookAround",
    "LookAt",
    "LookInside",
    "LookOver",
    "Mechanism",
    "MechanismErrand",
    "MissedCarry",
    "MissedPress",
    "MissedVisit",
    "Open",
    "OracleSummary",
    "Part",
    "Parts",
    "Pick",
    "PickAndPlace",
    "Place",
    "PlacementPlanner",
    "PlannedRow",
    "Press",
    "Prompt",
    "QueryPlan",
    "ReferringExpressions",
    "RejectionError",
    "ResponseModel",
    "RngStreams",
    "RobotController",
    "RolloutSummary",
    "RoomView",
    "Row",
    "RowContext",
    "RowScore",
    "SceneBuilder",
    "SceneObject",
    "SceneQuery",
    "SimulatedEpisode",
    "SinceRevision",
    "SkillSpec",
    "Slot",
    "Stats",
    "StoreIn",
    "Strategy",
    "SubtaskPlan",
    "SubtaskTemplate",
    "Subtasks",
    "Surface",
    "SymbolicState",
    "TakeOut",
    "Task",
    "TaskConfig",
    "TaskEntry",
    "TaskSpec",
    "TimelineTrack",
    "UnitCounts",
    "UserError",
    "ValidationLevel",
    "VisibilitySpec",
    "Visit",
    "box",
    "build_row_fields",
    "build_subtasks_fields",
    "check",
    "check_equal",
    "estimate_accuracy",
    "execute_skill",
    "format_episode_name",
    "furniture",
    "graspable",
    "make_bounding_box",
    "make_mesh_part",
    "mesh_asset",
    "mesh_variants",
    "rod",
    "shuffle_copy",
    "slab",
    "tokenize_words",
]


@cache
def _read_source_modules() -> dict[str, str]:
    """Return the defining module of each name, read from the `TYPE_CHECKING` imports so that it is listed once."""
    source_modules: dict[str, str] = {}
    for node in ast.walk(ast.parse(Path(__file__).read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module:
            source_modules |= {alias.name: node.module for alias in node.names}
    return source_modules


if not TYPE_CHECKING:  # Type checkers would otherwise accept any misspelled name.

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(_read_source_modules()[name]), name)

    def __dir__() -> list[str]:
        return __all__
