"""Lockstep execution of twins so that neither elapsed time nor yaw distinguishes them."""

import math
from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from datagen.oracle.controller import RobotController
from datagen.oracle.motion import compute_eased_progress

_POSE_TOLERANCE = 1e-6


class SyncState(NamedTuple):
    """The frame and base pose of one coroutine at a synchronization point."""

    frame: int
    base: np.ndarray


type LockstepCoroutine[T] = Generator[SyncState, Sequence[SyncState], T]
"""A generator that yields its state at every synchronization point, and receives the states of all coroutines."""


def run_in_lockstep[T](coroutines: Sequence[LockstepCoroutine[T]]) -> list[T]:
    """Run `coroutines` to completion and return their results. A finished coroutine is no longer waited for."""
    results: dict[int, T] = {}
    previous_states: list[SyncState] = []
    while len(results) < len(coroutines):
        states = []
        for index, coroutine in enumerate(coroutines):
            if index in results:
                continue
            try:
                states.append(coroutine.send(previous_states) if previous_states else next(coroutine))
            except StopIteration as stop:
                results[index] = stop.value
        previous_states = states
    return [results[index] for index in range(len(coroutines))]


def synchronize(controller: RobotController) -> LockstepCoroutine[None]:
    """Wait for the slowest coroutine. Robots whose poses differ only by full turns first rotate to the same yaw."""
    states = yield SyncState(controller.frame, controller.base_target.copy())
    start_frame = controller.frame
    offsets = np.array([state.base - states[0].base for state in states]) / (1.0, 1.0, math.tau)
    laps = offsets[:, 2].round()
    if laps.any() and np.allclose(offsets, np.outer(laps, (0.0, 0.0, 1.0)), rtol=0, atol=_POSE_TOLERANCE):
        mean_laps = laps.mean().round()
        progress = compute_eased_progress(abs(laps - mean_laps).max() * math.tau / controller.speeds.base_rad_per_s)
        goal = states[0].base + np.array([0.0, 0.0, mean_laps * math.tau])
        controller.execute_targets(base=goal + np.outer(1 - progress, controller.base_target - goal))
        controller.wait_for_servos()
    wait_frames = max(state.frame for state in states) - start_frame
    if wait_frames:
        controller.execute_targets(gripper=np.full(wait_frames, controller.gripper_target))
