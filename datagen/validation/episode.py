"""The episode that checks receive. Every file is read once, when a check first needs it."""

from functools import cached_property
from typing import Any, Protocol

import numpy as np

from datagen.core.check import ValidationLevel
from datagen.core.generator import AnyGenerator, SceneQuery
from datagen.dataset import layout
from datagen.dataset.labels import DroppedRow, Subtask, Subtasks
from datagen.dataset.migrations import infer_overridden_state_ids
from datagen.dataset.parsing import read_json_strict
from datagen.dataset.reader import EpisodeReader, OracleActions, VideoInfo
from datagen.dataset.schema import Row
from datagen.planning.episode_plan import StateOverride
from datagen.planning.symbolic_state import RolloutSummary, SymbolicState
from datagen.planning.trajectory import SimulatorState
from datagen.utils.cache import cached_method
from datagen.utils.frame_table import FrameArray
from datagen.validation.family_files import EpisodeRows, load_generator_config
from datagen.validation.language import ReferenceResolver
from datagen.world.house import House


class PhysicsBackend(Protocol):
    """Loads and simulates an episode's scene. At `ValidationLevel.QUICK` it can neither render nor simulate."""

    def create_scene_query(self, house: House) -> SceneQuery: ...

    def replay_actions(self, house: House, start: SimulatorState, actions: np.ndarray) -> np.ndarray:
        """Simulate `actions` from `start`, and return the `qpos` of every frame, including the start."""


class EpisodeUnderCheck[RowT: Row, SubtasksT: Subtasks]:
    """An episode's rows, with cached access to its files and its scene. A generator may subclass it."""

    def __init__(
        self,
        episode_rows: EpisodeRows,
        reader: EpisodeReader,
        generator: type[AnyGenerator],
        physics: PhysicsBackend,
        level: ValidationLevel,
    ) -> None:
        self.name = episode_rows.name
        self.run = episode_rows.run
        self.reader = reader
        self.generator = generator
        self.physics = physics
        self.level = level
        self.rows: list[RowT] = episode_rows.rows
        self.ablations: list[RowT] = episode_rows.ablations
        self.dropped: list[DroppedRow[RowT]] = episode_rows.dropped
        self.candidate_rows: list[RowT] = [*self.rows, *(dropped.row for dropped in self.dropped)]
        self.notes: set[str] = set()  # Remarks that passing checks add to the report.

    @cached_property
    def subtasks(self) -> SubtasksT:
        subtasks: Any = read_json_strict(
            self.reader.directory / layout.SUBTASKS_FILE, self.generator.subtasks_model, self.run.revision
        )
        return subtasks

    @cached_property
    def config(self) -> Any:
        return load_generator_config(self.run, self.generator, self.reader.directory.parents[2])

    @cached_property
    def house(self) -> House:
        return self.reader.load_house()

    @cached_property
    def resolver(self) -> ReferenceResolver:
        return ReferenceResolver(self.house)

    @cached_property
    def video_info(self) -> dict[str, VideoInfo]:
        return self.reader.load_video_info()

    @cached_property
    def scene_query(self) -> SceneQuery:
        return self.physics.create_scene_query(self.house)

    @cached_property
    def state_frames(self) -> dict[str, int]:
        """The frame of every saved state, keyed by state id."""
        return {
            layout.FIRST_STATE_ID: 0,
            **self.reader.load_state_frames(),
            layout.FINAL_STATE_ID: self.subtasks.n_frames - 1,
        }

    @cached_property
    def state_overrides(self) -> dict[str, StateOverride]:
        return self.reader.load_state_overrides()

    @cached_property
    def recorded_state_frames(self) -> dict[str, int]:
        """`state_frames` without the states that were built for a query, which are not on the trajectory."""
        overridden_ids = set(self.state_overrides) | infer_overridden_state_ids(
            self.run, self.reader.load_state_frames()
        )
        return {state_id: frame for state_id, frame in self.state_frames.items() if state_id not in overridden_ids}

    @cached_property
    def qpos(self) -> FrameArray:
        """The `qpos` of the whole trajectory. Reading it is too slow for a check at `ValidationLevel.QUICK`."""
        return self.reader.load_frame_table("qpos")

    @property
    def initial_symbolic_state(self) -> SymbolicState:
        return self.get_symbolic_state(layout.FIRST_STATE_ID)

    @property
    def final_symbolic_state(self) -> SymbolicState:
        return self.get_symbolic_state(layout.FINAL_STATE_ID)

    def get_generated_queries(self) -> list[str]:
        """Return the queries that contain only generated text, and no text from the user's config."""
        return [row.query for row in (*self.candidate_rows, *self.ablations)]

    def is_kept(self, row: RowT) -> bool:
        return any(row is kept for kept in self.rows)

    @cached_method
    def load_state(self, state_id: str) -> SimulatorState:
        return self.reader.load_state(state_id)

    @cached_method
    def get_symbolic_state(self, state_id: str) -> SymbolicState:
        return self.scene_query.get_symbolic_state(self.load_state(state_id).qpos)

    @cached_method
    def load_oracle_actions(self, state_id: str) -> OracleActions:
        return self.reader.load_oracle_actions(state_id)

    @cached_method
    def replay_oracle_actions(self, state_id: str) -> np.ndarray:
        """Simulate the oracle's actions from the state `state_id`, and return the `qpos` of every frame."""
        return self.physics.replay_actions(
            self.house, self.load_state(state_id), self.load_oracle_actions(state_id).action
        )

    def summarize_subtask(self, subtask: Subtask) -> RolloutSummary:
        """Return the summary of the trajectory from the first frame of `subtask` to the frame after its last."""
        return self.scene_query.summarize_rollout(self.qpos[subtask.start_frame : subtask.end_frame + 2])
