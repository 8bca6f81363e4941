"""`Record`, the base class of every stored model, and the row fields that all families share."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from datagen.constants import CAMERAS
from datagen.dataset import layout
from datagen.planning.episode_plan import EpisodePlan
from datagen.planning.sightings import SIGHTING_CAMERA
from datagen.planning.trajectory import OracleRollout, RecordedCommand


class Record(BaseModel):
    """A model that is stored in a dataset. The docstring under a field is its entry in the field dictionary.

    In rows, give a field one type (or that type and None) and use a nested `Record` instead of a dict, so that it
    can be declared to Hugging Face `datasets`. Fields that a later release adds are ignored on reading.
    """

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)


@dataclass(frozen=True)
class SinceRevision:
    """Marks a field that was added in `revision`, as in `Annotated[int, SinceRevision(2)] = 0`. It needs a default."""

    revision: int


SCHEMA_VERSION = "2.0"
MIN_BUDGET_STEPS = 400
REPEAT_SEPARATOR = "#"  # Separates a query id from the index of a repeated rollout.


def compute_budget_steps(oracle_steps: int) -> int:
    """Return the number of steps that a policy may take on a row that the oracle solved in `oracle_steps`."""
    return max(MIN_BUDGET_STEPS, oracle_steps * 3 // 2)


class CommandEntry(Record):
    task_id: str
    """The task that the command is about."""
    frame: int
    """The frame on which the user speaks."""
    kind: str
    """What the command does, such as `task_start` or `stop_errand`."""
    errand: str | None = Field(default=None, exclude_if=lambda errand: errand is None)
    """The errand that a `stop_errand` asks for; left out of other commands."""
    text: str
    """What the user says."""

    @classmethod
    def from_command(cls, command: RecordedCommand) -> Self:
        step = command.step
        return cls(task_id=step.task_id, frame=command.frame, kind=step.kind, errand=step.errand, text=step.text)


class OracleSummary(Record):
    steps: int
    """Frames that the oracle took, starting from the row's own saved state."""
    unit_order: list[str]
    """The remaining units, in the order in which the oracle took them."""
    completed: list[bool]
    """For each pending task or holdout, whether the simulator's state shows it done."""
    source: Literal["tail"] = "tail"
    """Always `tail`: a fresh simulation of all that remains."""

    @classmethod
    def from_rollout(cls, rollout: OracleRollout, unit_order: Sequence[str], completed: Sequence[bool]) -> Self:
        return cls(steps=len(rollout.actions), unit_order=list(unit_order), completed=list(completed))

    @property
    def is_successful(self) -> bool:
        """Whether the row passes the gate. A row that does not is never written to `queries.jsonl`."""
        return self.steps > 0 and bool(self.completed) and all(self.completed)


class QueryImages(Record):
    exo_camera_1: str | None = None
    """The left camera's image, relative to `context`."""
    exo_camera_2: str | None = None
    """The right camera's image."""
    wrist_camera: str | None = None
    """The hand camera's image."""

    @classmethod
    def from_cut(cls, cut_id: str, cameras: Collection[str] = CAMERAS) -> Self:
        return cls(**{camera: layout.get_query_image_path(cut_id, camera) for camera in cameras})


class KeyFrame(Record):
    frame: int
    """A frame of the context."""
    camera: str
    """The camera whose image shows it."""
    body: str | None
    """What is to be seen there; null for a bare room."""

    @classmethod
    def from_frame(cls, frame: int, body: str | None) -> Self:
        return cls(frame=frame, camera=SIGHTING_CAMERA, body=body)


class RowIdentity(Record):
    schema_version: str = SCHEMA_VERSION
    """The version of the row's schema."""
    family: str
    """The family of queries."""
    kind: str
    """The kind of query."""
    query_id: str
    """`<family>:<episode>:<cut>`, then `:<cue>` for an ablation. It gives the answer away: hide it from solvers."""
    house: str
    """The house's name in its source."""
    seed: int
    """The seed of the run."""
    dataset_id: str
    """A hash of the generator's revision and of the settings that shape an episode."""


class Row(RowIdentity):
    """The base model of a row. A family extends it, and may redeclare a field to change its type or description."""

    query_images: QueryImages | None = None
    """What the robot sees in the start state; null without video."""
    context: str
    """The episode's directory, relative to the dataset root."""
    context_frames: tuple[int, int]
    """The first and the last frame that a solver may see, both included."""
    start_state: str
    """The state that the query starts from, relative to `context`."""
    query: str
    """What the user asks."""
    cue: str = "bare"
    """How much the query gives away: `bare` for a main row."""
    role: Literal["main", "ablation"] = "main"
    """`main`, or `ablation` for a sibling whose query says more."""
    budget_steps: int
    """Frames that a policy may take: max(400, floor(1.5 * oracle.steps))."""
    oracle: OracleSummary
    """The proof that the row can be solved. Its controls are in `oracle/<cut>.npz`."""
    key_frames: Annotated[list[KeyFrame], SinceRevision(2)] = Field(default_factory=list)
    """A few images from which the answer can be told, in order. They give it away: hide them from solvers."""

    @property
    def episode(self) -> str:
        return PurePosixPath(self.context).name

    @property
    def state_id(self) -> str:
        """The id in the file names of the row's state, oracle actions and query images: `cut_06`, `direct`."""
        return PurePosixPath(self.start_state).stem

    @property
    def twin_id(self) -> str | None:
        """The query id of the main row with the same question and the opposite answer, or None without twins."""
        return vars(self).get("twin")

    def create_ablation(self, cue: str, query: str) -> Self:
        """Return a copy of this main row as the ablation for `cue`, which asks `query`."""
        changes = {"query_id": f"{self.query_id}:{cue}", "cue": cue, "role": "ablation", "query": query}
        return self.model_copy(update=changes)


class PlannedRow(RowIdentity):
    """A line of `plans.jsonl`: a row as it will be if its episode goes as planned. A family extends this."""

    query: str
    """What the user asks."""


def build_row_fields(
    family: str,
    context_type: str,
    plan: EpisodePlan,
    cut_id: str,
    rollout: OracleRollout,
    oracle: OracleSummary,
    *,
    seed: int,
    dataset_id: str,
) -> dict[str, Any]:
    """Return the constructor arguments of the main `Row` for `cut_id`, except `kind` and `query`.

    `query_images` is added later, once the images are rendered.
    """
    return {
        "family": family,
        "query_id": layout.format_query_id(family, plan.name, cut_id),
        "house": plan.house.name,
        "seed": seed,
        "dataset_id": dataset_id,
        "context": layout.get_episode_path(context_type, plan.name),
        "context_frames": (0, rollout.start.frame),
        "start_state": layout.get_state_path(cut_id),
        "budget_steps": compute_budget_steps(oracle.steps),
        "oracle": oracle,
    }
