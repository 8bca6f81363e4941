"""Encoding and decoding of actions and observations under each `ActionSpec`."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen.env.action_spec import EXPORT_ACTION_MODES, ActionDecoder, ActionSpec
from datagen.errors import UserError
from datagen.world.kinematics import JOINT_LOWER_LIMITS, JOINT_UPPER_LIMITS

REST_POSE = np.array([1.0, -2.0, 3.0 + 2 * math.tau, *(np.array(JOINT_LOWER_LIMITS) + JOINT_UPPER_LIMITS) / 2, 0.04])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sampled_from(list(EXPORT_ACTION_MODES)), st.integers(1, 25), st.integers(1, 80), st.integers(0, 99))
def test_actions_round_trip_through_encoding(actions, fps, length, seed):
    action_spec = ActionSpec(actions, fps)
    rng = np.random.default_rng(seed)
    controls = REST_POSE + rng.uniform(-0.01, 0.015, (length, 11)).cumsum(axis=0)
    controls[:, 10] = rng.uniform(-0.02, 0.04, length)
    if action_spec.mode.is_arm_only:
        controls[:, :3] = REST_POSE[:3]
    encoded = action_spec.encode_actions(controls, REST_POSE, REST_POSE)
    frames = action_spec.get_step_boundaries(length)
    assert encoded.shape == (len(frames), len(action_spec.dimension_names))
    assert abs(frames[:-1] / 25 - np.arange(len(frames) - 1) / fps).max() <= 0.0201
    decoder = ActionDecoder(action_spec, REST_POSE)
    decoded = np.concatenate([decoder.decode_action(action, REST_POSE) for action in encoded.astype(np.float32)])
    np.testing.assert_allclose(decoded[frames[1:-1] - 1], controls[frames[1:-1] - 1], atol=1e-5)
    np.testing.assert_allclose(decoded[-1], controls[-1], atol=1e-5)


def test_yaw_starts_within_pi_and_is_continuous():
    qpos = REST_POSE + np.outer(np.arange(200), np.eye(11)[2]) / 20
    yaw = ActionSpec().encode_observation(qpos, qpos, qpos[0])["position"][:, 2]
    assert yaw == pytest.approx(3.0 + np.arange(200) / 20)


def test_relative_base_action_uses_base_frame():
    facing_y = np.where(np.arange(11) == 2, math.pi / 2, REST_POSE)
    (control,) = ActionDecoder(ActionSpec("relative"), facing_y).decode_action(np.eye(11)[0], facing_y)
    assert control[:3] == pytest.approx([1.0, -1.0, math.pi / 2])


@pytest.mark.parametrize("arguments", [{"actions": "delta"}, {"fps": 0}, {"fps": 30}, {"fps": 12.5}, {"fps": True}])
def test_invalid_action_spec_is_rejected(arguments):
    with pytest.raises(UserError, match=next(iter(arguments))):
        ActionSpec(**arguments)
