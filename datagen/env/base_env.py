"""The base class of the joint and skill environments, and the wrapper that grades a row at a time limit."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces

from datagen.constants import CAMERAS, FPS
from datagen.env.rollout import Rollout, RolloutEnded, RolloutResult, TaskInstance
from datagen.errors import UserError
from datagen.render.backend import Renderer, create_renderer
from datagen.render.config import RenderConfig

Observation = dict[str, Any]


class RowEnv(gymnasium.Env[Observation, Any], ABC):
    """An environment in which every episode runs one row: `options={"id": ...}` of `reset`, or else a random one.

    The reward is 1 on the last step of a solved row, and otherwise 0. `terminated` means that the policy declared
    itself done, and `truncated` that the row ended before it did.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": FPS}  # noqa: RUF012 - as the base class declares it

    def __init__(
        self,
        row_ids: Sequence[str],
        load_task: Callable[[str], TaskInstance],
        cameras: Sequence[str],
        render_config: RenderConfig,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise UserError(f"render_mode={render_mode!r} is not supported; use 'rgb_array' or None")
        self.render_mode = render_mode
        # Set when the row ends. It holds ground truth for the grader, and must never reach the policy.
        self.rollout_result: RolloutResult | None = None
        self._row_ids = row_ids
        self._load_task = load_task
        self._cameras = cameras
        self._render_config = render_config
        self._rollout: Rollout | None = None
        self._renderer: Renderer | None = None
        self._exit_stack = ExitStack()
        image_shape = render_config.height, render_config.width, 3
        self._image_spaces: dict[str, spaces.Space[Any]] = {
            camera: spaces.Box(0, 255, image_shape, np.uint8) for camera in cameras
        }

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if unknown_keys := [key for key in options or () if key != "id"]:
            raise UserError(f'reset has no option {unknown_keys[0]!r}; choose a row with options={{"id": ...}}')
        row_id = options["id"] if options else self._row_ids[int(self.np_random.integers(len(self._row_ids)))]
        task = self._load_task(row_id)
        if self._rollout is None or self._rollout.task.scene is not task.scene:
            self.close()
        self._rollout = Rollout(task)
        self.rollout_result = None
        with task.catalog.activate():
            self._start_rollout(self._rollout)
            return self._get_observation(self._rollout), dict(task.info)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        rollout = self._rollout
        if rollout is None or rollout.stop_reason:
            raise gymnasium.error.ResetNeeded("no row is running: call reset()")
        with rollout.task.catalog.activate(), suppress(RolloutEnded):
            self._apply_action(rollout, action)
        reward = self.finish_rollout() if rollout.stop_reason else 0.0
        terminated = rollout.stop_reason == "done"
        truncated = rollout.stop_reason not in (None, "done")
        return self._get_observation(rollout), reward, terminated, truncated, {}

    def finish_rollout(self) -> float:
        """End the row and return its reward, or 0 if that was returned before. A running row is out of budget."""
        rollout = self._rollout
        if rollout is None or self.rollout_result:
            return 0.0
        rollout.stop_reason = rollout.stop_reason or "out_of_budget"
        self.rollout_result = rollout.create_result(rollout.stop_reason)
        with rollout.task.catalog.activate():
            return rollout.task.compute_reward(self.rollout_result)

    def render(self) -> Any:
        """Return the left camera's image, or None if `render_mode` is None."""
        if self._rollout is None:
            raise gymnasium.error.ResetNeeded("no row is running: call reset()")
        return self._render_image(self._rollout.qpos, CAMERAS[0]) if self.render_mode else None

    def close(self) -> None:
        self._exit_stack.close()
        self._renderer = None

    def __getstate__(self) -> dict[str, Any]:
        """Omit the running rollout. As in Gymnasium's MuJoCo environments, a copy needs a `reset`."""
        return vars(self) | {"rollout_result": None, "_rollout": None, "_renderer": None, "_exit_stack": ExitStack()}

    @abstractmethod
    def _start_rollout(self, rollout: Rollout) -> None:
        """Initialize the subclass's state for the new `rollout`."""

    @abstractmethod
    def _apply_action(self, rollout: Rollout, action: Any) -> None:
        """Advance `rollout` by `action`, and set `rollout.stop_reason` if that ends the row."""

    def _get_observation(self, rollout: Rollout) -> Observation:
        return {camera: self._render_image(rollout.qpos, camera) for camera in self._cameras}

    def _render_image(self, qpos: np.ndarray, camera: str) -> np.ndarray:
        if self._renderer is None:
            assert self._rollout
            config = self._render_config
            renderer = create_renderer(config.renderer, self._rollout.scene.model, config.width, config.height)
            self._renderer = self._exit_stack.enter_context(renderer)
        return self._renderer.picture(qpos, camera)


class GradeAtTimeLimit(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """Grades a row that `max_episode_steps` truncates, which the wrapped environment cannot detect."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        gymnasium.Wrapper.__init__(self, env)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if truncated:
            reward = float(reward) + self.get_wrapper_attr("finish_rollout")()
        return observation, reward, terminated, truncated, info
