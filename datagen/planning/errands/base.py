"""The interface of an errand type."""

from abc import ABC, abstractmethod
from typing import ClassVar, Literal, Protocol

import numpy as np

from datagen.language.phrasing import format_sentence
from datagen.language.referring_expressions import ReferringExpressions
from datagen.planning.scene_builder import SceneBuilder
from datagen.planning.skill_specs import SkillSpec
from datagen.planning.subtask_templates import SubtaskTemplate
from datagen.planning.symbolic_state import RolloutSummary, SymbolicState
from datagen.world.house import XY

ERRAND_EDIT_REASON = "for an errand"
FetchScope = Literal["same_surface", "same_room", "other_room"]


class ErrandRecord(Protocol):
    """The fields that an errand is judged by. Both `Errand` and its entry in a dataset provide them."""

    @property
    def target(self) -> str: ...
    @property
    def src_surface(self) -> str | None: ...
    @property
    def dst_surface(self) -> str | None: ...
    @property
    def fetch_scope(self) -> FetchScope | None: ...


class Errand(ABC):
    """Base class of errands. A subclass is discovered automatically if its `name` equals its module's name."""

    name: ClassVar[str]
    # kinds of event on the target that repeat or undo the errand
    redo_event_kinds: ClassVar[tuple[str, ...]]
    requires_final_visibility: ClassVar[bool] = False  # `exo_camera_1` must show the target at the end

    target: str
    skill_spec: SkillSpec
    end_room: int  # the robot's room after the errand
    end_xy: XY
    src_surface: str | None = None
    dst_surface: str | None = None
    fetch_scope: FetchScope | None = None

    @abstractmethod
    def __init__(
        self, scene_builder: SceneBuilder, fixed_rng: np.random.Generator, placement_rng: np.random.Generator
    ) -> None:
        """Reserve what the errand needs in `scene_builder`, or raise `RejectionError`.

        `fixed_rng` is the same on every retry of a house: use it for choices whose distribution must not depend on
        rejections. Use `placement_rng` for all others.
        """

    @abstractmethod
    def format_command(self, names: ReferringExpressions) -> str:
        """Return the request, without a leading capital or a final period."""

    def create_subtask_template(self, names: ReferringExpressions) -> SubtaskTemplate:
        return SubtaskTemplate(
            self.target,
            format_sentence(self.format_command(names)),
            self.target,
            self.skill_spec,
            self.end_room,
            self.end_xy,
        )

    @classmethod
    @abstractmethod
    def is_done(cls, record: ErrandRecord, initial_state: SymbolicState, final_state: SymbolicState) -> bool:
        """Return whether the command was accurate in `initial_state`, and is fulfilled in `final_state`."""

    @classmethod
    def is_redone(cls, record: ErrandRecord, summary: RolloutSummary) -> bool:
        """Return whether `summary` contains an event that repeats or undoes the errand."""
        return any(event.target == record.target and event.kind in cls.redo_event_kinds for event in summary.events)
