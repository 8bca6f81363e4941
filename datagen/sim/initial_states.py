"""States that are constructed instead of simulated: frame 0, and the start of a query with a `StateOverride`."""

import math
from collections.abc import Iterable

import mujoco
import numpy as np
import shapely

from datagen.constants import ACTION_DIM
from datagen.planning.episode_plan import StateOverride
from datagen.planning.trajectory import SimulatorState
from datagen.sim import robot
from datagen.sim.scene import Scene
from datagen.sim.simulation import Simulation, get_simulator_state
from datagen.world.geometry import quaternion_to_yaw
from datagen.world.house import XYZ, BasePose, PlacementPose
from datagen.world.kinematics import STOW_ARM_POSE, solve_ik

_SETTLING_FRAMES = 12
_PARKING_OFFSET_M = 7.0  # one row behind the house's own parked objects
_PARKING_SPACING_M = 0.4


def build_initial_state(
    scene: Scene, base: BasePose, placements: Iterable[tuple[str, PlacementPose]] = ()
) -> SimulatorState:
    """Return the settled state of `scene`, with the robot at `base` and its arm stowed.

    `placements` are applied after settling.
    """
    qpos = scene.model.qpos0.copy()
    for furniture in scene.house.furniture:
        if furniture.starts_open:
            qpos[scene.qpos_addresses[furniture.name]] = scene.mechanisms[furniture.name].travel
    unsettled_state = _build_rest_state(scene, qpos, base, 0.0)
    settled_qpos = (
        Simulation(scene, unsettled_state).step(np.tile(unsettled_state.ctrl, (_SETTLING_FRAMES, 1))).qpos[-1]
    )
    _apply_placements(scene, settled_qpos, placements)
    return _build_rest_state(scene, settled_qpos, base, 0.0)


def build_overridden_state(
    scene: Scene, origin: SimulatorState, time: float, state_override: StateOverride
) -> SimulatorState:
    """Return `origin` with `state_override` applied, at `time`. It is not settled, so twins get identical values."""
    qpos = origin.qpos.copy()
    x, y, _, _ = shapely.total_bounds([room.shape for room in scene.house.rooms])
    for index, obj in enumerate(state_override.park):
        _set_object_pose(
            scene.get_object_pose(qpos, obj), (x - _PARKING_OFFSET_M, y + _PARKING_SPACING_M * index, 0.0), 0.0
        )
    _apply_placements(scene, qpos, state_override.place)
    return _build_rest_state(scene, qpos, state_override.base, time)


def _apply_placements(scene: Scene, qpos: np.ndarray, placements: Iterable[tuple[str, PlacementPose]]) -> None:
    for obj, placement in placements:
        _set_object_pose(scene.get_object_pose(qpos, obj), placement.pos, placement.yaw)


def _set_object_pose(pose: np.ndarray, pos: XYZ, yaw: float) -> None:
    """Write `pos` and `yaw` to `pose` in place, preserving the object's slight resting tilt.

    With that tilt the object stays at rest, and is not identifiable by being exactly upright. The tilt is rounded,
    because the object may have had different yaws in two twins.
    """
    tilt = rotate_quat_about_z(pose[3:], -quaternion_to_yaw(pose[3:]))
    tilt = (tilt * math.copysign(1.0, tilt[0])).round(6) + 0.0
    pose[:] = (*pos, *rotate_quat_about_z(tilt / np.linalg.norm(tilt), yaw))


def rotate_quat_about_z(quat: np.ndarray, yaw: float) -> np.ndarray:
    """Return `quat` rotated by `yaw` about the world z axis."""
    rotated = np.empty(4)
    mujoco.mju_mulQuat(rotated, np.array([math.cos(yaw / 2), 0.0, 0.0, math.sin(yaw / 2)]), quat)
    return rotated


def _build_rest_state(scene: Scene, qpos: np.ndarray, base: BasePose, time: float) -> SimulatorState:
    joints = np.empty(7)
    solve_ik(STOW_ARM_POSE, joints)
    data = mujoco.MjData(scene.model)
    data.time = time
    data.qpos[:] = qpos
    data.ctrl[:] = (*base, *joints, robot.GRIPPER_OPEN_M)
    data.qpos[: ACTION_DIM + 1] = (*data.ctrl, robot.GRIPPER_OPEN_M)
    return get_simulator_state(scene.model, data)
