"""The environment in which a policy commands joint targets."""

from typing import Any

import numpy as np
from gymnasium import spaces

from datagen.constants import FPS
from datagen.env.action_spec import YAW_INDEX, ActionDecoder, ActionSpec, create_action_space, parse_action, unwrap_yaw
from datagen.env.base_env import Observation, RowEnv
from datagen.env.rollout import Rollout

_MAX_STATE_MAGNITUDE = 1e10  # MuJoCo treats a larger position or velocity as unstable


class JointEnv(RowEnv):
    """Takes joint targets in the format `ActionSpec(actions, fps)`. The base turns to a yaw by the shortest arc."""

    def __init__(self, *args: Any, actions: str = "absolute", fps: int = FPS, **options: Any) -> None:
        super().__init__(*args, **options)
        self._action_spec = ActionSpec(actions, fps)
        self.metadata = self.metadata | {"render_fps": fps}
        state_shape = (len(self._action_spec.dimension_names),)
        state_space = spaces.Box(-_MAX_STATE_MAGNITUDE, _MAX_STATE_MAGNITUDE, state_shape, np.float64)
        self.observation_space = spaces.Dict({"position": state_space, "velocity": state_space, **self._image_spaces})
        self.action_space = create_action_space(self._action_spec)

    def _start_rollout(self, rollout: Rollout) -> None:
        self._decoder = ActionDecoder(self._action_spec, rollout.task.start_state.ctrl)

    def _apply_action(self, rollout: Rollout, action: Any) -> None:
        """Simulate `action`. Declaring `done` costs no step, so it may accompany the last control of the budget."""
        parsed_action = parse_action(action, len(self._action_spec.dimension_names))
        for step_action in parsed_action.controls:
            for control in self._decoder.decode_action(step_action, rollout.data.qpos):
                control[YAW_INDEX] = unwrap_yaw(control[YAW_INDEX], rollout.data.qpos[YAW_INDEX])
                rollout.step(control[None])
        if parsed_action.is_done:
            rollout.stop_reason = "done"
        elif not rollout.remaining_steps:
            rollout.stop_reason = "out_of_budget"

    def _get_observation(self, rollout: Rollout) -> Observation:
        joint_state = self._action_spec.encode_observation(rollout.qpos, rollout.qvel, rollout.task.start_state.qpos)
        return joint_state | super()._get_observation(rollout)
