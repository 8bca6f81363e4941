"""One rollout of a policy: the simulation, its step budget and its recorded states."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, NoReturn

import numpy as np

from datagen.core.scoring import FinishedRollout
from datagen.dataset.schema import REPEAT_SEPARATOR
from datagen.planning.trajectory import SimulatorState
from datagen.sim.initial_states import rotate_quat_about_z
from datagen.sim.scene import Scene
from datagen.sim.simulation import Simulation, StepResult
from datagen.sim.state_evaluator import StateEvaluator
from datagen.world.catalog import Catalog
from datagen.world.geometry import transform_to_world

StopReason = Literal["done", "out_of_budget", "unstable_physics"]


class RolloutResult(NamedTuple):
    """The data that a grader needs about a finished rollout."""

    finished_rollout: FinishedRollout
    stop_reason: StopReason
    qpos: np.ndarray  # each frame, the start included
    step_count: int  # budget steps used; a teleport costs steps but adds no frames


class TaskInstance(NamedTuple):
    """A row, loaded for an environment."""

    scene: Scene
    start_state: SimulatorState
    budget_steps: int
    pace: float  # of the dataset's oracle, on whose steps the budget is based
    info: dict[str, Any]  # all that the policy is told
    compute_reward: Callable[[RolloutResult], float]  # called once, at the end; returns the reward
    catalog: Catalog
    repeat: int = 0  # the number of earlier rollouts of the same row in this run

    @property
    def episode_id(self) -> str:
        """The id that a policy server receives: the view's id, with a suffix that is unique to each later repeat."""
        view_id: str = self.info["id"]
        return f"{view_id}{REPEAT_SEPARATOR}{self.repeat + 1}" if self.repeat else view_id


class RolloutEnded(Exception):
    """The budget is spent, or the physics has become unstable. `Rollout.stop_reason` says which."""


class Rollout(Simulation):
    """A simulation that records every frame and charges it to the step budget of `task`."""

    def __init__(self, task: TaskInstance) -> None:
        super().__init__(task.scene, task.start_state)
        self.task = task
        self.step_count = 0
        self.stop_reason: StopReason | None = None
        self._qpos_chunks = [task.start_state.qpos[None]]
        self._qvel = task.start_state.qvel

    @property
    def remaining_steps(self) -> int:
        return self.task.budget_steps - self.step_count

    @property
    def qpos(self) -> np.ndarray:
        """The last stable `qpos`. After an instability, MuJoCo resets `data.qpos` to the model's defaults."""
        return self._qpos_chunks[-1][-1].copy()

    @property
    def qvel(self) -> np.ndarray:
        return self._qvel.copy()

    @property
    def qpos_history(self) -> np.ndarray:
        """Each `qpos` so far, the start included."""
        self._qpos_chunks = [np.concatenate(self._qpos_chunks)]
        return self._qpos_chunks[0]

    def step(self, actions: np.ndarray, should_stop: Callable[[np.ndarray], bool] | None = None) -> StepResult:
        """Simulate `actions` (T, 11). Raises `RolloutEnded` if they exceed the budget or destabilize the physics."""
        allowed_actions = actions[: self.remaining_steps]
        result = super().step(allowed_actions, should_stop)
        if self.is_unstable:
            self._end_rollout("unstable_physics")
        if len(result.qpos):
            self._qpos_chunks.append(result.qpos)
            self._qvel = result.qvel[-1]
            self.step_count += len(result.qpos)
        if len(result.qpos) == len(allowed_actions) < len(actions):
            self._end_rollout("out_of_budget")
        return result

    def teleport_base(self, pose: np.ndarray, held_object: str | None, step_cost: int) -> None:
        """Move the base and `held_object` to the base pose `pose` (x, y, yaw), and charge `step_cost` steps."""
        if step_cost > self.remaining_steps:
            self.step_count += self.remaining_steps
            self._end_rollout("out_of_budget")
        self.step_count += step_cost
        qpos = self.data.qpos
        if held_object:
            object_pose = self.scene.get_object_pose(qpos, held_object)  # a view into qpos
            yaw_change = pose[2] - qpos[2]
            offset = (*(object_pose[:2] - qpos[:2]), 0.0)
            object_pose[:2] = transform_to_world(offset, (pose[0], pose[1], 0.0), yaw_change)[:2]
            object_pose[3:] = rotate_quat_about_z(object_pose[3:], yaw_change)
        qpos[:3] = pose
        self.data.qvel[:3] = 0.0

    def create_result(self, stop_reason: StopReason) -> RolloutResult:
        return RolloutResult(
            FinishedRollout(StateEvaluator(self.scene).summarize_rollout(self.qpos_history), stop_reason == "done"),
            stop_reason,
            self.qpos_history,
            self.step_count,
        )

    def _end_rollout(self, stop_reason: StopReason) -> NoReturn:
        self.stop_reason = stop_reason
        raise RolloutEnded
