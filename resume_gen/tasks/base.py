"""The interface that every task type implements."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from datagen.core.generator import DifficultyConfig
from datagen.language.phrasing import sample_template, spell_number
from datagen.language.referring_expressions import ReferringExpressions
from datagen.planning.scene_builder import SceneBuilder
from datagen.planning.skill_specs import SkillSpec
from datagen.planning.subtask_templates import SubtaskTemplate
from datagen.planning.symbolic_state import RolloutSummary
from datagen.world.house import XY
from datagen.world.placement.planner import PlacementPlanner
from resume_gen.schema import Slot, TaskEntry
from resume_gen.spare_objects import DEFAULT_UNIT_COUNTS, MAX_UNITS, SpareSetting


class TaskConfig(DifficultyConfig, frozen=True, extra="forbid", allow_inf_nan=False):
    """The fields of `ResumeConfig` that tasks may read. `ResumeConfig` imports the tasks, so they cannot import it."""

    schedule: Literal["variants", "free", "lifelong"] = "variants"
    n_tasks: Annotated[int, Field(ge=2, le=4, strict=True)] = 2
    n_units: tuple[int, int] = (min(DEFAULT_UNIT_COUNTS), max(DEFAULT_UNIT_COUNTS))
    interruptions: tuple[int, int] = (2, 4)
    k_src: SpareSetting
    k_dst: SpareSetting
    control_fraction: Annotated[float, Field(ge=0, le=1, strict=True)]
    visit_wording: Literal["counted", "every"]
    timing: Literal["balanced", "natural"] = "natural"
    objects: tuple[str, ...]
    appliances: tuple[str, ...]


@dataclass(frozen=True)
class TaskSpec:
    """The inputs for placing a task. They exclude m, so that no rejection can depend on the answer."""

    task_id: str
    unit_count: int
    config: TaskConfig
    category_rng: np.random.Generator  # Fixed across retries, so that retries do not bias the sampled categories.
    placement_rng: np.random.Generator  # Differs on every retry.
    wording_rng: np.random.Generator | None = None  # None selects the first template.
    template_index: int | None = None  # Selects the command's template, instead of `wording_rng`.


class UnitCounts(NamedTuple):
    """The progress that a rollout made on one task."""

    attempted_count: int  # Remaining units that were started; repeated attempts on one object or room count once.
    achieved_count: int  # Remaining units that are complete in the final state.
    is_redone: bool  # A finished unit was repeated or undone.


class Task(ABC):
    """A task placed in a house. The constructor reserves what the task needs, or raises `RejectionError`.

    A subclass is registered automatically if its `name` equals its module's name.
    """

    name: ClassVar[str]
    command_templates: ClassVar[Sequence[str]]  # Placeholders: {n} and the `words` passed to `build_entry`.
    short_description: ClassVar[str]  # Names the task in resume commands and ablation queries.
    max_units: ClassVar[int] = MAX_UNITS
    typical_trip_s: ClassVar[float] = 60.0  # At pace 1. Only the audit of plans uses it.
    is_placed_first: ClassVar[bool] = False
    room_order: tuple[int, ...] = ()  # One room per unit; the robot must not enter a room before its unit.
    end_xy: XY | None = None  # The end position of the units, if they all share one.
    leaking_furniture: tuple[str, ...] = ()  # Furniture whose contents reveal m.
    is_control = False  # The scene deliberately reveals m. A control task is always left unfinished.

    def __init__(self, spec: TaskSpec, builder: SceneBuilder) -> None:
        self.spec = spec

    @classmethod  # noqa: B027
    def validate_config(cls, config: TaskConfig) -> None:
        """Raise `UserError` if no house could satisfy `config`."""

    @classmethod
    def get_feasible_unit_counts(cls, builder: SceneBuilder, config: TaskConfig) -> Sequence[int]:
        """Return the possible values of n in the house of `builder`; empty if the house cannot host the task."""
        return [min(n, cls.max_units) for n in range(config.n_units[0], config.n_units[1] + 1)]

    def place_objects(
        self, planner: PlacementPlanner, m: int, count_rng: np.random.Generator, order_rng: np.random.Generator
    ) -> None:
        """Add the objects that depend on `m` to `planner`. Must not fail: a rejection would bias the answers."""
        return

    @abstractmethod
    def build_subtasks(self, names: ReferringExpressions) -> tuple[TaskEntry, list[SubtaskTemplate]]:
        """Return the task's entry and its n units in execution order, worded with `names`."""

    @abstractmethod
    def build_failed_trips(self, unit_indices: range, count: int, rng: np.random.Generator) -> Sequence[SkillSpec]:
        """Return `count` failed trips for the stint of the units `unit_indices`, or none if no trip can fail.

        Each must be feasible anywhere before the stint's last unit, and have the same distribution of durations as a
        unit. Without failed trips, the duration of a stint reveals m.
        """

    @staticmethod
    @abstractmethod
    def count_units(entry: TaskEntry, slot: Slot | None, summary: RolloutSummary) -> UnitCounts:
        """Count the units done in `summary`. `slot` is the task's state at the cut, or None if it was finished."""

    def build_entry(self, words: Mapping[str, str], utterances: Sequence[str] = (), **fields: Any) -> TaskEntry:
        """Return a `TaskEntry` with `fields` and a command whose placeholders are filled from `words`.

        The command is sampled from `utterances`, or from `command_templates` if `utterances` is empty.
        """
        n = self.spec.unit_count
        phrase = self.short_description.format(**words)
        templates = utterances or self.command_templates
        index = self.spec.template_index
        template = sample_template(templates, self.spec.wording_rng) if index is None else templates[index]
        utterance = template.format(n=spell_number(n), **words)
        return TaskEntry(
            task_id=self.spec.task_id, type=self.name, n=n, n_planned=n, utterance=utterance, phrase=phrase, **fields
        )
