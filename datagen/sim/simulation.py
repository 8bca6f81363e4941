"""Stepping, saving and restoring a simulation. While it runs, only `ctrl` is written."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import mujoco
import numpy as np
from numba import cfunc
from numba.core.ccallback import CFunc

from datagen.planning.trajectory import SimulatorState
from datagen.sim.scene import Scene

_STATE_SPEC = mujoco.mjtState.mjSTATE_INTEGRATION


class StepResult(NamedTuple):
    """The states after a sequence of actions, with one row per frame."""

    qpos: np.ndarray
    qvel: np.ndarray
    contacts: np.ndarray  # (N, 2) geom pairs in contact in any of those frames; may contain duplicates


class Simulation:
    def __init__(self, scene: Scene, start: SimulatorState) -> None:
        self.scene = scene
        self.data = mujoco.MjData(scene.model)
        self._warnings = self.data.warning.number.data
        self.restore_state(start)

    @property
    def qpos(self) -> np.ndarray:
        return self.data.qpos.copy()

    @property
    def is_unstable(self) -> bool:
        """Whether MuJoCo has diverged or run out of memory since the last restore."""
        return any(self._warnings)

    def step(self, actions: np.ndarray, should_stop: Callable[[np.ndarray], bool] | None = None) -> StepResult:
        """Apply each of `actions` (T, 11) for one frame, and return the resulting states.

        Stop after the first frame for whose contacting geom pairs (N, 2) `should_stop` returns True.
        """
        model = self.scene.model
        data = self.data
        substeps = self.scene.substep_count
        mj_step = mujoco.mj_step
        # Use memoryviews: `mj_step` evicts the CPU caches, after which a NumPy call costs 1% of a step.
        ctrl = data.ctrl.data
        live_qpos = data.qpos.data
        live_qvel = data.qvel.data
        contact = data.contact
        flat_actions = np.ascontiguousarray(actions, float).reshape(-1).data
        nu = model.nu
        qpos = np.empty((len(actions), model.nq))
        qvel = np.empty((len(actions), model.nv))
        seen_contacts = set()
        flat_qpos = qpos.reshape(-1).data
        flat_qvel = qvel.reshape(-1).data
        nq = model.nq
        nv = model.nv
        for t in range(len(actions)):
            ctrl[:] = flat_actions[t * nu : (t + 1) * nu]
            mj_step(model, data, substeps)
            flat_qpos[t * nq : (t + 1) * nq] = live_qpos
            flat_qvel[t * nv : (t + 1) * nv] = live_qvel
            if data.ncon and (pairs := contact.geom.tobytes()) not in seen_contacts:
                seen_contacts.add(pairs)
                if should_stop and should_stop(contact.geom):
                    qpos = qpos[: t + 1]
                    qvel = qvel[: t + 1]
                    break
        return StepResult(qpos, qvel, np.frombuffer(b"".join(sorted(seen_contacts)), np.int32).reshape(-1, 2))

    def save_state(self) -> SimulatorState:
        """Return the current state, and restart the simulation from it.

        mjSTATE_INTEGRATION omits sleep state, so `self.data` is reset to the saved state to match a later replay.
        """
        saved_state = get_simulator_state(self.scene.model, self.data)
        self.restore_state(saved_state)
        return saved_state

    def restore_state(self, saved_state: SimulatorState) -> None:
        mujoco.mj_resetData(self.scene.model, self.data)
        mujoco.mj_setState(self.scene.model, self.data, saved_state.state, _STATE_SPEC)


def disable_mujoco_profiler() -> None:
    """Disable, for the whole process, the stage timers of MuJoCo's Python bindings, which cost 5% of a step."""
    mujoco.set_mjcb_time(_compile_null_timer().ctypes)


@cache
def _compile_null_timer() -> CFunc:
    return cfunc("float64()", cache=True)(_return_zero)


def _return_zero() -> float:
    return 0.0


def get_simulator_state(model: mujoco.MjModel, data: mujoco.MjData) -> SimulatorState:
    state = np.empty(mujoco.mj_stateSize(model, _STATE_SPEC))
    mujoco.mj_getState(model, data, state, _STATE_SPEC)
    return SimulatorState(data.qpos.copy(), data.qvel.copy(), data.ctrl.copy(), data.time, state)
