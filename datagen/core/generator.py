"""The base class of a generator, which plans episodes and labels them once they are simulated.

The pipeline uses a generator only through this interface, and never branches on its name.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Protocol

import numpy as np
from pydantic import BaseModel, Field

from datagen.core.check import Check
from datagen.core.family import Family
from datagen.core.gate import CandidateRow, DropReason, LabeledEpisode, apply_gate
from datagen.dataset.key_frames import KeyFrameSpec
from datagen.dataset.labels import EpisodeLabels, SegmentEntry, Subtasks
from datagen.dataset.manifest import REVISION
from datagen.dataset.schema import KeyFrame, PlannedRow
from datagen.planning.episode_plan import EpisodePlan
from datagen.planning.sightings import Sighting
from datagen.planning.symbolic_state import RolloutSummary, SymbolicState
from datagen.planning.trajectory import OracleRollout, SkillSegment, Trajectory
from datagen.utils.frame_table import FrameArray
from datagen.utils.rng import RngStreams
from datagen.world.house import XYZ, House
from datagen.world.library_record import MAX_OBJECT_SIZE_M

MAX_CONTEXT_MINUTES = 720


class DifficultyConfig(BaseModel, frozen=True, extra="forbid"):
    """The difficulty settings that all built-in generators share. Their defaults are in conf/difficulty.yaml.

    A generator's config model extends this class, and the `levels` key of its YAML file lists what each level sets.
    """

    level: str = "standard"  # Becomes "custom" if other keys are overridden, so that a level is never cited wrongly.
    wording: Literal["fixed", "varied"] = "fixed"
    context_minutes: Annotated[float, Field(strict=True, gt=0, le=MAX_CONTEXT_MINUTES)] | None = None


FeasibilityChecks = Mapping[str, Mapping[str, Callable[[House, RngStreams], House]]]
"""By group and name: functions that return a house with one component placed in it, or raise `RejectionError`."""


class SceneQuery(Protocol):
    """Symbolic state and visibility queries on an episode group's scene. Images always come from the CPU rasterizer."""

    def get_symbolic_state(self, qpos: np.ndarray) -> SymbolicState: ...

    def summarize_rollout(self, qpos: FrameArray) -> RolloutSummary:
        """Return the end states and the events of the trajectory `qpos`, of shape (T, nq)."""

    def get_visible_bodies(self, qpos: np.ndarray, camera: str, among: Collection[str] | None = None) -> set[str]:
        """Return the bodies that are recognizable in `camera`. Limiting the candidates with `among` is faster."""

    def get_bodies_in_view(self, qpos: np.ndarray, camera: str, among: Collection[str] | None = None) -> set[str]:
        """Return the bodies that cover at least one pixel of `camera`."""

    def compute_pixel_areas(
        self, qpos: np.ndarray, camera: str, among: Collection[str] | None = None
    ) -> dict[str, float]:
        """Return the pixel count of every body that is in view of `camera`."""

    def render_image(self, qpos: np.ndarray, camera: str) -> np.ndarray:
        """Return a new RGB image of shape (480, 640, 3)."""

    def find_sightings(self, qpos: FrameArray) -> list[Sighting]:
        """Return all sightings in `qpos`, ordered by end frame. Costs a quarter of the time of simulating `qpos`."""

    def find_last_sighting(self, qpos: FrameArray, obj: str, support: str | None = None) -> Sighting | None:
        """Return the last second in which `obj` is clearly visible (on or in `support`, if given). Renders little."""

    def find_hidden_manipulations(
        self, qpos: FrameArray, segments: Iterable[SkillSegment | SegmentEntry]
    ) -> Iterable[str]:
        """Yield a message for every grasp, release, press, opening or closing that `exo_camera_1` does not show."""

    def find_hidden_outcomes(self, qpos: FrameArray, segments: Iterable[SkillSegment | SegmentEntry]) -> Iterable[str]:
        """Yield a message for every pick or press whose success or failure `exo_camera_1` shows for under 2.5 s."""

    def find_key_frame(self, qpos: FrameArray, spec: KeyFrameSpec) -> KeyFrame | None:
        """Return the frame of `qpos` that clearly shows what `spec` describes, or None if no frame does."""


class EpisodeGroup(Protocol):
    """Planned episodes in one house, accepted or discarded together. A generator adds what labeling needs."""

    @property
    def episodes(self) -> Sequence[EpisodePlan]: ...


@dataclass(frozen=True)
class SimulatedEpisode:
    """An episode's plan and the results of simulating it."""

    plan: EpisodePlan
    trajectory: Trajectory
    oracle_rollouts: dict[str, OracleRollout]  # By cut id.
    scene_query: SceneQuery


class Generator[ConfigT: BaseModel, GroupT: EpisodeGroup](ABC):
    """Plans and labels episodes. The constructor raises `UserError` for a `config` that no house could satisfy."""

    name: ClassVar[str]
    """Also the stem of the generator's YAML file."""
    context_type: ClassVar[str]
    """The name of the generator's directory under `contexts/`."""
    config_model: ClassVar[type[BaseModel]]
    """The generator's own config keys. A default in this model applies to stored datasets that lack the key."""
    families: ClassVar[Sequence[Family[Any]]]
    subtasks_model: ClassVar[type[Subtasks]] = Subtasks
    episodes_per_group: ClassVar[int] = 1
    """2 for twins."""
    checks: ClassVar[Sequence[Check]] = ()
    """The checks that `validate` runs in addition to the shared ones."""
    episode_class: ClassVar[Callable[..., Any] | None] = None
    """The subclass of `EpisodeUnderCheck` that `checks` receive, if they need one."""
    revision: ClassVar[int] = REVISION
    """Increases whenever a seed produces different episodes. An external package adds its own count of changes."""
    command: ClassVar[str | None] = None
    """The generator's dedicated command line, if it has one besides `datagen generate NAME`."""

    def __init__(self, config: ConfigT) -> None:
        self.config = config

    @abstractmethod
    def plan_episodes(self, house: House, streams: RngStreams) -> GroupT:
        """Plan one episode group in `house`, drawing all random values from `streams`.

        Raises `RejectionError` if that fails. The pipeline then retries `house` a few times, with new retry streams.
        """

    @abstractmethod
    def label_episodes(
        self, group: GroupT, episodes: Sequence[SimulatedEpisode], dataset_id: str
    ) -> Sequence[LabeledEpisode]:
        """Return the subtasks and candidate rows of each of `episodes`, which are the simulated episodes of `group`.

        Each row records whether its oracle rollout succeeded. Raises `RejectionError` to discard the whole group.
        """

    @classmethod
    def get_max_object_size(cls, values: Mapping[str, Any]) -> XYZ:
        """Return the size to which imported objects are reduced. `values` are the config keys before validation."""
        return MAX_OBJECT_SIZE_M

    def get_config_warnings(self) -> Sequence[str]:
        """Return the warnings about `self.config` to show before generation starts."""
        return ()

    def get_traits(self, group: GroupT) -> Iterable[str]:
        """Return the tags of `group` by which the acceptance rate is reported, such as "task:press_button"."""
        return ()

    def get_planned_rows(self, group: GroupT, dataset_id: str) -> Sequence[PlannedRow]:
        """Return the `plans.jsonl` lines of `group`, for the families that set `planned_row_model`."""
        return ()

    def get_feasibility_checks(self) -> FeasibilityChecks:
        """Return the components of an episode that `datagen houses` tries to place one at a time."""
        return {}

    def build_labels(
        self, group: GroupT, episodes: Sequence[SimulatedEpisode], dataset_id: str
    ) -> list[EpisodeLabels[Any, Any]]:
        """Label `episodes`, add key frames and apply the gate. Returns the labels to write, or raises as those do."""
        labeled_episodes = []
        for labeled, episode in zip(self.label_episodes(group, episodes, dataset_id), episodes, strict=True):
            candidates = [
                self._add_key_frames(candidate, labeled.subtasks, episode) for candidate in labeled.candidates
            ]
            labeled_episodes.append(LabeledEpisode(labeled.subtasks, candidates))
        return apply_gate(labeled_episodes, [episode.oracle_rollouts for episode in episodes])

    def _add_key_frames(self, candidate: CandidateRow, subtasks: Subtasks, episode: SimulatedEpisode) -> CandidateRow:
        """Return `candidate` with its key frames, and with a drop reason if `episode` lacks one of them."""
        row = candidate.row
        specs = self.get_family(row.family).get_key_frame_specs(row, subtasks, episode.plan.house)
        context_qpos = episode.trajectory.qpos[: row.context_frames[1] + 1]
        matches = [episode.scene_query.find_key_frame(context_qpos, spec) for spec in specs]
        drop_reason = candidate.drop_reason
        if drop_reason is None and None in matches:
            drop_reason = DropReason("clue_unseen", "no frame plainly shows a part of its answer")
        key_frames = sorted(dict.fromkeys(filter(None, matches)), key=lambda key_frame: key_frame.frame)
        return candidate._replace(row=row.model_copy(update={"key_frames": key_frames}), drop_reason=drop_reason)

    @classmethod
    def get_family(cls, name: str) -> Family[Any]:
        return next(family for family in cls.families if family.name == name)


AnyGenerator = Generator[Any, Any]
