"""The types with which a family prompts solvers and scores their responses."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Protocol, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, model_validator

from datagen.dataset.manifest import EpisodeSettings
from datagen.dataset.schema import Row
from datagen.planning.symbolic_state import RolloutSummary

AxisValues = dict[str, Any]  # By axis name: a scalar, or a list of scalars.
MetricValues = dict[str, float]  # By metric name: a value from 0 to 1.
TrackName = Literal["reading", "execution"]
ROLLOUT_METRIC = "success"  # Every family's primary metric on the execution track.


class ItemScore(NamedTuple):
    """The score of one item of a row, such as a pending task or an object."""

    axes: AxisValues
    scores: MetricValues
    chance: Mapping[str, float] = MappingProxyType({})  # As in `RowScore`.


class RowScore(NamedTuple):
    """The score of one row."""

    scores: MetricValues
    item_scores: list[ItemScore]
    chance: Mapping[str, float] = MappingProxyType({})  # By metric: the expected score of the best memoryless guess.
    unmatched_phrases: tuple[str, ...] = ()  # Phrases of the answer that match no option, possibly a format error.

    def drop_chance(self) -> Self:
        """Return a copy without chance levels, for the row and for its items."""
        return self._replace(chance={}, item_scores=[item._replace(chance={}) for item in self.item_scores])


class Prompt(NamedTuple):
    """The text that every solver gets for a row, with or without memory."""

    query: str
    commands: tuple[str, ...] = ()
    receptacle_options: tuple[str, ...] = ()
    place_options: tuple[tuple[str, str], ...] = ()  # (room, surface)
    offers_absent: bool = False  # Whether "the object was never there" is a possible answer.
    notice: str = ""  # A rule of the whole run that a solver must know, even while it watches the context.


class LogEntry(NamedTuple):
    """One event of the text log.

    It is a command that the robot `heard`, a step that it `did` or that `failed`, a subtask that it `finished`, or an
    object that it `saw`.
    """

    frame: int
    kind: Literal["heard", "did", "failed", "finished", "saw"]
    text: str


class FinishedRollout(NamedTuple):
    """A policy's complete run from a row's start state."""

    outcome: RolloutSummary
    declared_done: bool  # Whether the policy reported completion within its step budget.


class ResponseModel(BaseModel, frozen=True):
    """Base class of a solver's response. Unknown keys are ignored, and keys are matched by `normalize_keys`."""

    # For an answer model: the prompt text that describes its format. If empty, its JSON schema is used.
    format_instructions: ClassVar[str] = ""

    @model_validator(mode="before")
    @classmethod
    def _normalize_field_names(cls, fields: object) -> object:
        return normalize_keys(fields) if isinstance(fields, Mapping) else fields


def _wrap_single_item(value: object) -> object:
    return [value] if isinstance(value, Mapping) else value


# Not a `type` statement: pydantic would add a named alias to the JSON schemas that are sent to models.
_ItemT = TypeVar("_ItemT")
OneOrMany = Annotated[list[_ItemT], BeforeValidator(_wrap_single_item)]
"""A list field that also accepts a single object in place of a list of one."""


@dataclass(frozen=True)
class Scorer[RowT: Row]:
    """The response model and the scoring function of one track of a family."""

    model: type[BaseModel]  # The model of an answer, or of a rollout result.
    score: Callable[[RowT, Any], RowScore]  # Takes an instance of `model`, or None for a missing response.


class LogReader(Protocol):
    def __call__(self, seen: bool = False) -> Sequence[LogEntry]:
        """Return what the robot heard and did up to the cut and, if `seen` is true, what it saw."""


type BaselineSolver[RowT: Row] = Callable[[RowT, LogReader, EpisodeSettings], BaseModel]
"""Returns a baseline's answer. It must use only those parts of its arguments that the baseline may know."""


def normalize_keys(fields: Mapping[Any, Any]) -> dict[str, Any]:
    """Return `fields` with its keys stripped and in lowercase, and their inner spaces replaced by underscores."""
    return {str(key).strip().lower().replace(" ", "_"): value for key, value in fields.items()}
