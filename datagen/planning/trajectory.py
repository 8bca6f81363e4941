"""The results of simulating an episode plan and its queries."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from datagen.planning.episode_plan import CommandStep, SubtaskPlan
from datagen.planning.symbolic_state import RolloutSummary
from datagen.utils.frame_table import FrameArray


class SimulatorState(NamedTuple):
    """The arrays of a state file."""

    qpos: np.ndarray
    qvel: np.ndarray
    ctrl: np.ndarray
    time: float
    state: np.ndarray  # mjSTATE_INTEGRATION


class SkillSegment(NamedTuple):
    kind: Literal["nav", "manip"]
    instruction: str
    start_frame: int
    end_frame: int
    skill: str | None = None
    obj: str | None = None
    furniture: str | None = None
    failed: bool = False  # part of a failed trip


class ExecutedSubtask(NamedTuple):
    """A subtask and its frames. `end_frame` is inclusive, and the next step starts at `end_frame + 1`."""

    plan: SubtaskPlan
    start_frame: int
    end_frame: int
    segments: tuple[SkillSegment, ...]


class RecordedCommand(NamedTuple):
    step: CommandStep
    frame: int


class Checkpoint(NamedTuple):
    frame: int
    state: SimulatorState


@dataclass(frozen=True)
class Trajectory:
    """A fully executed plan, with every subtask verified from the simulator state."""

    qpos: FrameArray  # (T, nq)
    qvel: FrameArray  # (T, nv)
    actions: np.ndarray  # (T - 1, 11)
    subtasks: tuple[ExecutedSubtask, ...]
    commands: tuple[RecordedCommand, ...]
    checkpoints: dict[str, Checkpoint]  # frame_0, each cut, then final_state


@dataclass(frozen=True)
class OracleRollout:
    """The oracle's rollout from a query's start state, up to any failure. The family judges `summary`."""

    start: Checkpoint  # An overridden state has the frame of its cut.
    actions: np.ndarray  # (steps, 11)
    final_qpos: np.ndarray
    summary: RolloutSummary
    abort_reason: str | None  # why the oracle stopped early, if it did; such a rollout never passes the gate
