"""Action and observation formats, shared by the environments, the exports and the policy client."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from datagen.constants import ACTION_DIM, FPS
from datagen.errors import UserError
from datagen.sim.robot import BASE_JOINTS, GRIPPER_CLOSED_M, GRIPPER_OPEN_M, GRIPPER_SITE
from datagen.world.geometry import wrap_angle
from datagen.world.kinematics import JOINT_LOWER_LIMITS, JOINT_UPPER_LIMITS

DONE = "done"
"""The action by which a policy declares itself done."""

MAX_ACTION_MAGNITUDE = 10_000.0  # in meters or radians; no house is that large
YAW_INDEX = 2
_ARM_SLICE = slice(3, ACTION_DIM)
_JOINT_SLICE = slice(3, 10)
_FINGER_INDEX = 10
_DIMENSION_NAMES = (*BASE_JOINTS, *(f"joint{i}" for i in range(1, 8)), GRIPPER_SITE)
# Interpolation knots from an arm-only gripper command (0 is open) to the finger target. The command has the scale of
# the observation, except for the last tenth, which applies the grip force.
_GRIPPER_COMMANDS = np.array([0.0, 0.9, 1.0])
_FINGER_TARGETS_M = np.array([GRIPPER_OPEN_M, 0.1 * GRIPPER_OPEN_M, GRIPPER_CLOSED_M])


class ActionMode(NamedTuple):
    """How the values of an action are interpreted."""

    is_arm_only: bool  # seven joints and a gripper from 0 (open) to 1; the base is fixed
    is_relative: bool  # to the last target, with the base as (forward, left, turn); the gripper is always absolute
    is_velocity: bool = False
    uses_measured_joints: bool = False  # as in DROID: relative to the measured joints, not to the last target


EXPORT_ACTION_MODES = {
    "absolute": ActionMode(is_arm_only=False, is_relative=False),
    "relative": ActionMode(is_arm_only=False, is_relative=True),
    "velocity": ActionMode(is_arm_only=False, is_relative=True, is_velocity=True),
    "arm": ActionMode(is_arm_only=True, is_relative=False),
    "arm_relative": ActionMode(is_arm_only=True, is_relative=True),
    "arm_velocity": ActionMode(is_arm_only=True, is_relative=True, is_velocity=True),
}
# An export cannot use `droid`, because the oracle's targets do not follow its rule.
ACTION_MODES = EXPORT_ACTION_MODES | {
    "droid": ActionMode(is_arm_only=True, is_relative=True, uses_measured_joints=True)
}
DROID_MAX_STEP_RAD = 0.2  # the joint change that an action of 1 commands
DROID_GRIPPER_THRESHOLD = 0.5  # above it, the gripper closes fully; otherwise it opens fully


@dataclass(frozen=True)
class ActionSpec:
    """A policy's action mode (`actions`, a key of `ACTION_MODES`) and step rate."""

    actions: str = "absolute"
    fps: int = FPS  # policy steps per second

    def __post_init__(self) -> None:
        if not isinstance(self.actions, str) or self.actions not in ACTION_MODES:
            raise UserError(f"actions={self.actions!r} is not supported; use {', '.join(ACTION_MODES)}")
        if type(self.fps) is not int or not 1 <= self.fps <= FPS:
            raise UserError(f"fps={self.fps!r}: give an integer from 1 to {FPS}, the rate of the simulation")

    @property
    def mode(self) -> ActionMode:
        return ACTION_MODES[self.actions]

    @property
    def dimension_names(self) -> tuple[str, ...]:
        """The names of the components of a position, a velocity or an action."""
        return _DIMENSION_NAMES[_ARM_SLICE] if self.mode.is_arm_only else _DIMENSION_NAMES

    def get_step_start_frame(self, step: int) -> int:
        """Return the simulation frame nearest to the start time of policy step `step`."""
        return (2 * step * FPS + self.fps) // (2 * self.fps)

    def get_step_boundaries(self, control_count: int) -> np.ndarray:
        """Return the start frame of every step over `control_count` frames, followed by `control_count`."""
        starts = (self.get_step_start_frame(step) for step in range(control_count * self.fps // FPS + 1))
        return np.array([*(frame for frame in starts if frame < control_count), control_count])

    def encode_observation(self, qpos: np.ndarray, qvel: np.ndarray, start_qpos: np.ndarray) -> dict[str, np.ndarray]:
        """Return the `position` and `velocity` that a policy observes. `qpos` and `qvel` may have a frame axis."""
        position = qpos[..., :ACTION_DIM].copy()
        velocity = qvel[..., :ACTION_DIM].copy()
        position[..., YAW_INDEX] -= _compute_yaw_offset(start_qpos)
        if not self.mode.is_arm_only:
            return {"position": position, "velocity": velocity}
        position[..., _FINGER_INDEX] = np.clip(1 - position[..., _FINGER_INDEX] / GRIPPER_OPEN_M, 0, 1)
        velocity[..., _FINGER_INDEX] /= -GRIPPER_OPEN_M
        return {"position": position[..., _ARM_SLICE], "velocity": velocity[..., _ARM_SLICE]}

    def encode_actions(self, controls: np.ndarray, start_ctrl: np.ndarray, start_qpos: np.ndarray) -> np.ndarray:
        """Convert per-frame `controls` to one action per step boundary. The last action holds the final target."""
        targets = np.vstack([start_ctrl, controls])[self.get_step_boundaries(len(controls))]
        actions = np.vstack([targets[1:], targets[-1]])
        if self.mode.is_relative:
            actions[:, :_FINGER_INDEX] -= targets[:, :_FINGER_INDEX]
            actions[:, :YAW_INDEX] = _rotate_xy(actions[:, :YAW_INDEX], -targets[:, YAW_INDEX])
            if self.mode.is_velocity:
                actions[:, :_FINGER_INDEX] *= self.fps
        else:
            actions[:, YAW_INDEX] -= _compute_yaw_offset(start_qpos)
        if not self.mode.is_arm_only:
            return actions
        actions[:, _FINGER_INDEX] = np.interp(
            actions[:, _FINGER_INDEX], _FINGER_TARGETS_M[::-1], _GRIPPER_COMMANDS[::-1]
        )
        return actions[:, _ARM_SLICE]


class ActionDecoder:
    """Converts the actions of one rollout to per-frame controls, interpolating targets linearly within a step."""

    def __init__(self, action_spec: ActionSpec, start_ctrl: np.ndarray) -> None:
        self._action_spec = action_spec
        self._target = np.array(start_ctrl)
        self._step_index = 0

    def decode_action(self, action: np.ndarray, measured_qpos: np.ndarray) -> np.ndarray:
        """Return the controls (frames, 11) of the next step, given its `action` and the state at its start."""
        if self._action_spec.mode.uses_measured_joints:
            target = self._compute_droid_target(action, measured_qpos)
        else:
            target = self._compute_target(action)
        target[YAW_INDEX] = unwrap_yaw(target[YAW_INDEX], self._target[YAW_INDEX])
        start_frame = self._action_spec.get_step_start_frame(self._step_index)
        frame_count = self._action_spec.get_step_start_frame(self._step_index + 1) - start_frame
        controls = np.linspace(self._target, target, frame_count + 1)[1:] if frame_count > 1 else target[None].copy()
        self._target = target
        self._step_index += 1
        return controls

    def _compute_droid_target(self, action: np.ndarray, measured_qpos: np.ndarray) -> np.ndarray:
        target = self._target.copy()
        joint_change = DROID_MAX_STEP_RAD * np.clip(action[:-1], -1, 1)
        target[_JOINT_SLICE] = np.clip(
            measured_qpos[_JOINT_SLICE] + joint_change, JOINT_LOWER_LIMITS, JOINT_UPPER_LIMITS
        )
        target[_FINGER_INDEX] = GRIPPER_CLOSED_M if action[-1] > DROID_GRIPPER_THRESHOLD else GRIPPER_OPEN_M
        return target

    def _compute_target(self, action: np.ndarray) -> np.ndarray:
        mode = self._action_spec.mode
        last_target = self._target
        target = np.zeros(ACTION_DIM) if mode.is_relative else last_target.copy()
        target[-len(action) :] = action
        if mode.is_arm_only:
            target[_FINGER_INDEX] = np.interp(target[_FINGER_INDEX], _GRIPPER_COMMANDS, _FINGER_TARGETS_M)
        if mode.is_relative:
            if mode.is_velocity:
                target[:_FINGER_INDEX] /= self._action_spec.fps
            target[:YAW_INDEX] = _rotate_xy(target[:YAW_INDEX], last_target[YAW_INDEX])
            target[:_FINGER_INDEX] += last_target[:_FINGER_INDEX]
            # Without clipping, the target would wind up beyond a limit and absorb later changes in the other direction.
            target[_JOINT_SLICE] = np.clip(target[_JOINT_SLICE], JOINT_LOWER_LIMITS, JOINT_UPPER_LIMITS)
        return target


def unwrap_yaw(yaw: float, reference_yaw: float) -> float:
    """Return the angle that is equivalent to `yaw` and within pi of `reference_yaw`."""
    turns = round((reference_yaw - yaw) / math.tau)
    return yaw + turns * math.tau if turns else yaw


def _compute_yaw_offset(start_qpos: np.ndarray) -> float:
    """Return the multiple of 2 pi to subtract from the yaw, so that it starts in [-pi, pi) and stays continuous.

    The yaw joint accumulates full turns, which would reveal how many rooms the robot has looked around in.
    """
    return float(start_qpos[YAW_INDEX] - wrap_angle(start_qpos[YAW_INDEX]))


def _rotate_xy(xy: np.ndarray, yaw: np.ndarray) -> np.ndarray:
    x, y = xy[..., 0], xy[..., 1]
    cos, sin = np.cos(yaw), np.sin(yaw)
    return np.stack([x * cos - y * sin, x * sin + y * cos], axis=-1)


_FORMAT_HELP = (
    "An action is {n} numbers ({base}seven joint targets, gripper), an array (T, {n}) "
    'for T steps, DONE, or {{"control": ..., "done": ...}}'
)


class ParsedAction(NamedTuple):
    controls: np.ndarray  # (T, n), where T is 0 only if `is_done`
    is_done: bool  # declared after the controls


def create_action_space(action_spec: ActionSpec) -> spaces.Dict:
    low = np.array([*[-MAX_ACTION_MAGNITUDE] * 3, *JOINT_LOWER_LIMITS, GRIPPER_CLOSED_M])
    high = np.array([*[MAX_ACTION_MAGNITUDE] * 3, *JOINT_UPPER_LIMITS, GRIPPER_OPEN_M])
    if action_spec.mode.is_relative:
        largest_change = JOINT_UPPER_LIMITS - JOINT_LOWER_LIMITS
        if action_spec.mode.is_velocity:
            largest_change = largest_change * action_spec.fps
        high[3:-1] = 1.0 if action_spec.mode.uses_measured_joints else largest_change
        low[3:-1] = -high[3:-1]
    if action_spec.mode.is_arm_only:
        low = np.r_[low[3:-1], 0.0]
        high = np.r_[high[3:-1], 1.0]
    return spaces.Dict({"control": spaces.Box(low, high, dtype=np.float64), "done": spaces.Discrete(2)})


def parse_action(action: Any, dimension_count: int = ACTION_DIM) -> ParsedAction:
    """Validate `action` and return its controls, of `dimension_count` columns, and its done flag.

    Joint and gripper targets beyond their limits are accepted, because MuJoCo clamps them.
    """
    if isinstance(action, str) and action == DONE:
        action = {"done": True}
    elif not isinstance(action, Mapping):
        action = {"control": action}
    if unknown_keys := [key for key in action if key not in ("control", "done")]:
        raise UserError(f"the action has the key {unknown_keys[0]!r}. {_describe_action_format(dimension_count)}")
    done = action.get("done", False)
    if np.ndim(done) or done not in (0, 1):
        raise UserError(f"the action has done={done!r}; give True or False")
    if done and action.get("control") is None:
        return ParsedAction(np.empty((0, dimension_count)), True)
    return ParsedAction(_parse_controls(action.get("control"), dimension_count), bool(done))


def _describe_action_format(dimension_count: int) -> str:
    base = "base x, y and yaw, " if dimension_count == ACTION_DIM else ""
    return _FORMAT_HELP.format(n=dimension_count, base=base)


def _parse_controls(control: object, dimension_count: int) -> np.ndarray:
    try:
        values = np.asarray(control)
    except (TypeError, ValueError) as error:
        raise UserError(f"the action is not an array ({error}). {_describe_action_format(dimension_count)}") from None
    if values.dtype.kind not in "fiu":
        raise UserError(f"the action {control!r:.80} is not numbers. {_describe_action_format(dimension_count)}")
    if values.ndim not in (1, 2) or values.shape[-1] != dimension_count or not values.size:
        raise UserError(f"the action has shape {values.shape}. {_describe_action_format(dimension_count)}")
    controls = values.astype(np.float64).reshape(-1, dimension_count)
    is_valid = abs(controls) <= MAX_ACTION_MAGNITUDE
    if not is_valid.all():
        frame, index = np.argwhere(~is_valid)[0]
        raise UserError(
            f"the action has {controls[frame, index]} at index {index}; "
            f"give finite numbers within {MAX_ACTION_MAGNITUDE:,.0f}, in meters and radians"
        )
    return controls
