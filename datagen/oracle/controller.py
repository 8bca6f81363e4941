"""The motion primitives that skills use, with collision detection and trajectory recording."""

import copy
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import mujoco
import numpy as np

from datagen.constants import ACTION_DIM, FPS
from datagen.errors import RejectionError
from datagen.language.phrasing import add_indefinite_article
from datagen.language.referring_expressions import ReferringExpressions
from datagen.oracle.motion import (
    MotionSpeeds,
    compute_eased_progress,
    interpolate_polyline,
    resample_frames,
    sample_bezier_curve,
    solve_arm_joints,
)
from datagen.oracle.path_planner import PathPlanner
from datagen.oracle.stowing import plan_stow_actions
from datagen.planning.skill_specs import SkillSpec
from datagen.planning.symbolic_state import SymbolicState
from datagen.planning.trajectory import SimulatorState, SkillSegment
from datagen.sim.kinematics import transform_to_local_frames
from datagen.sim.robot import GRIPPER_CLOSED_M, GRIPPER_OPEN_M
from datagen.sim.scene import Scene
from datagen.sim.simulation import Simulation
from datagen.sim.state_evaluator import StateEvaluator
from datagen.world.catalog import has_tag
from datagen.world.geometry import wrap_angle
from datagen.world.house import XY, BasePose
from datagen.world.kinematics import CARRY_ARM_POSE, STOW_ARM_POSE

_SERVO_SETTLING_S = 0.28  # the servos lag by about 0.1 s
_TRAVEL_END_TOLERANCE = 0.015  # fraction of a mechanism's travel
_RIM_GRASP_OFFSET_M = 0.03
_MAX_SWING_RADIUS_M = 0.42
_FULLY_OPEN_FRACTION = 0.96
_MAX_FLOOR_OBJECT_HEIGHT_M = 0.2
_RETRY_SLOWDOWN_RANGE = (1.0, 1.3)


class ControllerSnapshot(NamedTuple):
    attributes: dict[str, Any]
    data: mujoco.MjData  # Unlike a `SimulatorState`, it includes which bodies are asleep.


class GraspPoses(NamedTuple):
    """The world poses (7,) of the gripper and of the object `obj` in it, at one frame."""

    obj: str
    gripper_pose: np.ndarray
    object_pose: np.ndarray


class SceneCache:
    """Derived data that all controllers of one scene share."""

    def __init__(self, scene: Scene) -> None:
        self.state_evaluator = StateEvaluator(scene)
        self.names = ReferringExpressions(scene.house)
        self.get_path_planner = lru_cache(maxsize=64)(
            lambda open_fixtures, excluded_rooms: PathPlanner(scene.house, open_fixtures, excluded_rooms)
        )


get_scene_cache = lru_cache(maxsize=1)(SceneCache)


class RobotController:
    """Drives the simulated robot from any `start` state at rest, and records the trajectory.

    `base_target`, `arm_target` and `gripper_target` are the last commanded values. Every frame is stepped through
    `simulation`. A caller that passes one, for example to enforce a step budget or to record video, must have set it to
    `start`.
    """

    def __init__(self, scene: Scene, start: SimulatorState, pace: float, simulation: Simulation | None = None) -> None:
        self.scene = scene
        self.house = scene.house
        self.speeds = MotionSpeeds.from_pace(pace)
        self._pace = pace
        self._scene_cache = get_scene_cache(scene)
        self.state_evaluator = self._scene_cache.state_evaluator
        self.names = self._scene_cache.names
        self.simulation = simulation or Simulation(scene, start)
        self.excluded_rooms: tuple[int, ...] = ()
        self.frame = 0
        self.qpos_chunks = [start.qpos[None]]
        self.qvel_chunks = [start.qvel[None]]
        self.action_chunks = [np.empty((0, ACTION_DIM))]
        self.segments: list[SkillSegment] = []
        self.held_object: str | None = None
        # The intended grasp after a deliberate miss. Until it is released, the robot moves as if it held the object.
        self.missed_grasp: GraspPoses | None = None
        self._ctrl = start.ctrl.copy()
        self.home_pose = STOW_ARM_POSE
        self.update_grasp_state()
        self.arm_target = self.home_pose
        self._allowed_contact_body: str | None = None
        self._collision: str | None = None
        self._retry_key: tuple[int, ...] = ()
        self._frame_counts: list[int] = []  # See `impose_frame_counts`.

    @property
    def current_qpos(self) -> np.ndarray:
        return self.qpos_chunks[-1][-1]

    @property
    def base_target(self) -> np.ndarray:
        return self._ctrl[:3]

    @property
    def gripper_target(self) -> float:
        return float(self._ctrl[-1])

    def get_symbolic_state(self) -> SymbolicState:
        return self.state_evaluator.get_symbolic_state(self.current_qpos)

    def update_grasp_state(self) -> str | None:
        """Update `held_object` and `home_pose` from the current state, and return `held_object`.

        An object that is grasped by its rim is carried pointing away from the robot.
        """
        if self.missed_grasp:
            self.held_object = self.missed_grasp.obj
        else:
            self.held_object = self.state_evaluator.get_held_object(self.current_qpos)
        self.home_pose = STOW_ARM_POSE
        if self.held_object:
            _, gripper_pose, object_pose = self.get_grasp_poses(self.held_object)
            lateral_offset = transform_to_local_frames(gripper_pose[None], object_pose[None, :3].copy())[0, 1]
            roll = lateral_offset if abs(lateral_offset) > _RIM_GRASP_OFFSET_M else math.pi / 4 - self._ctrl[9]
            self.home_pose = CARRY_ARM_POSE * (1, 1, 1, 1, math.copysign(1, roll))
        return self.held_object

    def get_grasp_poses(self, obj: str) -> GraspPoses:
        """Return the current poses of the gripper and of `obj`, or `missed_grasp` if that is set."""
        if self.missed_grasp:
            return self.missed_grasp
        gripper_pose = self.scene.compute_gripper_poses(self.current_qpos[None])[0]
        return GraspPoses(obj, gripper_pose, self.scene.get_object_pose(self.current_qpos, obj))

    def require_empty_gripper(self) -> None:
        if self.held_object:
            raise RejectionError("hand_full", self.held_object)

    def get_travel_fraction(self, fixture: str) -> float:
        """Return the joint position of `fixture` as a fraction of its travel.

        Values near 0 or 1 snap to that limit, so that the actions do not depend on a drawer's load.
        """
        fraction = float(self.current_qpos[self.scene.qpos_addresses[fixture]] / self.scene.mechanisms[fixture].travel)
        if fraction > 1 - _TRAVEL_END_TOLERANCE:
            return 1.0
        return 0.0 if fraction < _TRAVEL_END_TOLERANCE else fraction

    def is_fully_open(self, furniture: str) -> bool:
        return furniture in self.scene.mechanisms and self.get_travel_fraction(furniture) > _FULLY_OPEN_FRACTION

    def get_path_planner(self, also_open: str | None = None) -> PathPlanner:
        """Return the planner for the current fixture positions, with the fixture `also_open` treated as fully open."""
        fixtures = (name for name, mechanism in self.scene.mechanisms.items() if mechanism.name != "button")
        fractions = {name: 1.0 if name == also_open else round(self.get_travel_fraction(name), 1) for name in fixtures}
        open_fixtures = frozenset((name, fraction) for name, fraction in fractions.items() if fraction)
        return self._scene_cache.get_path_planner(open_fixtures, self.excluded_rooms)

    def get_motion_rng(self, *key: object) -> np.random.Generator:
        """Return an RNG for motion variation. It is seeded by the house and `key` only, not by earlier motion."""
        return np.random.default_rng(zlib.crc32(repr((self.house.name, *key, *self._retry_key)).encode()))

    @contextmanager
    def vary_motion(self, retry_index: int) -> Iterator[None]:
        """Inside the context, use other base poses, arm paths and speeds for each `retry_index` above 0."""
        if not retry_index:
            yield
            return
        speeds = self.speeds
        self._retry_key = (retry_index,)
        slowdown = self.get_motion_rng("slowdown").uniform(*_RETRY_SLOWDOWN_RANGE)
        self.speeds = MotionSpeeds(*(speed / slowdown for speed in vars(speeds).values()))
        try:
            yield
        finally:
            self._retry_key = ()
            self.speeds = speeds

    @contextmanager
    def impose_frame_counts(self, frame_counts: list[int]) -> Iterator[None]:
        """Inside the context, scale the time axis of successive motion primitives to `frame_counts`."""
        end_frame = self.frame + sum(frame_counts)
        self._frame_counts = list(frame_counts)
        try:
            yield
        finally:
            self._frame_counts = []
        if self.frame != end_frame:
            raise RejectionError("timing_mismatch", f"the motion ends at frame {self.frame}, expected {end_frame}")

    def create_snapshot(self) -> ControllerSnapshot:
        return ControllerSnapshot(_copy_attributes(vars(self)), copy.copy(self.simulation.data))

    def restore_snapshot(self, snapshot: ControllerSnapshot) -> None:
        """Roll the simulation and the recording back to `snapshot`, which stays usable."""
        vars(self).update(_copy_attributes(snapshot.attributes))
        mujoco.mj_copyData(self.simulation.data, self.scene.model, snapshot.data)

    def pop_frames(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the `qpos`, `qvel` and actions since the start or the last call, and keep only the current frame."""
        qpos = np.concatenate(self.qpos_chunks)
        qvel = np.concatenate(self.qvel_chunks)
        actions = np.concatenate(self.action_chunks)
        self.qpos_chunks = [qpos[-1:]]
        self.qvel_chunks = [qvel[-1:]]
        self.action_chunks = [actions[:0]]
        return qpos[1:], qvel[1:], actions

    def describe_body(self, body: str) -> str:
        """Return a unique phrase for `body`, or an indefinite one ("a mug") if it has none."""
        return self.names.describe(body) or add_indefinite_article(self.names.get_noun(body))

    def describe_location(self, furniture: str, inside: bool) -> str:
        """Return a prepositional phrase for `furniture`, such as "on the desk" or "in the basket"."""
        preposition = "in" if inside or has_tag(self.house.furniture_by_name[furniture], "hollow") else "on"
        return f"{preposition} {self.describe_body(furniture)}"

    def delegate_manipulation(self, phase: Literal["pick", "place"], obj: str, furniture: str, inside: bool) -> bool:
        """Hook that is called once the base is in position. A subclass returns True if it performed `phase`."""
        return False

    def apply_substitution[ActT: SkillSpec](self, act: ActT) -> ActT:
        """Return `act` for the object that was really picked. A subclass that hands over may accept an equal one."""
        return act

    @contextmanager
    def record_segment(
        self, kind: Literal["nav", "manip"], text: str, skill: str, obj: str | None = None, furniture: str | None = None
    ) -> Iterator[None]:
        """Record the frames executed inside the context, if any, as a `SkillSegment` with the instruction `text`."""
        start_frame = self.frame
        yield
        if self.frame > start_frame:
            self.segments.append(SkillSegment(kind, text, start_frame, self.frame - 1, skill, obj, furniture))

    @contextmanager
    def allow_contact(self, body: str) -> Iterator[None]:
        """Let the fingers touch `body` inside the context. Otherwise they may touch only the held object."""
        self._allowed_contact_body = body
        try:
            yield
        finally:
            self._allowed_contact_body = None

    def stow_arm(self) -> None:
        """Move the arm to `home_pose` from wherever a failed skill or a policy left it, ignoring collisions."""
        self.update_grasp_state()
        home_action = np.r_[
            self.base_target,
            solve_arm_joints(self.home_pose[None])[0],
            GRIPPER_CLOSED_M if self.held_object else GRIPPER_OPEN_M,
        ]
        if abs(self._ctrl - home_action).max() > 1e-9 or math.dist(self.base_target[:2], self.current_qpos[:2]) > 0.05:
            occupancy_map = self.get_path_planner().occupancy_map
            actions = plan_stow_actions(self.scene, self.current_qpos, occupancy_map, home_action, self.speeds)
            self._execute_actions(actions, check_collisions=False)
            self.arm_target = self.home_pose
            previously_held = self.held_object
            self.update_grasp_state()
            if previously_held and self.held_object != previously_held:
                self.stow_arm()

    def navigate_to_body(self, body: str, goal: BasePose) -> None:
        self.navigate(goal, self.describe_body(body), body if body in self.house.furniture_by_name else None)

    def navigate(self, goal: BasePose | XY, goal_description: str, furniture: str | None = None) -> None:
        """Stow the arm and drive to `goal`. If `goal` has no yaw, the robot keeps the path's final heading."""
        with self.record_segment("nav", f"Navigate to {goal_description}.", "go_to", self.held_object, furniture):
            self.stow_arm()
            needs_turn = isinstance(goal, BasePose) and abs(wrap_angle(goal.yaw - self.base_target[2])) > 0.002
            if needs_turn or math.dist(goal[:2], self.base_target[:2]) > 0.002:
                self.follow_route(self.get_path_planner().plan_route(self.base_target, goal, self.speeds))

    def follow_route(self, route: np.ndarray) -> None:
        self.execute_targets(base=route)

    def move_arm_along_curve(self, pose: np.ndarray, control_point: np.ndarray, speed_factor: float = 1.0) -> None:
        """Move the gripper to `pose` along the Bezier curve with `control_point`.

        One end of the curve is the home pose. The azimuth changes only while the gripper is close to the base.
        """
        poses = sample_bezier_curve(self.arm_target, control_point, pose)
        inner_pose, outer_pose = sorted((self.arm_target, pose), key=lambda end: float(end[1]))
        extension = np.clip(
            (poses[:, 1] - inner_pose[1]) / (min(_MAX_SWING_RADIUS_M, outer_pose[1]) - inner_pose[1] + 1e-9), 0.0, 1.0
        )
        poses[:, 0] = inner_pose[0] + (outer_pose[0] - inner_pose[0]) * (1 - (1 - extension) ** 3)
        self._follow_arm_waypoints(poses, speed_factor * self.speeds.hand_m_per_s)

    def move_arm_linearly(self, pose: np.ndarray, speed_factor: float = 1.0) -> None:
        """Move the gripper to `pose` in a straight line, at `speed_factor` times the contact speed."""
        self._follow_arm_waypoints(np.array([self.arm_target, pose]), speed_factor * self.speeds.contact_m_per_s)

    def set_gripper(self, finger_position_m: float, seconds: float = 0.45) -> None:
        if finger_position_m != self.gripper_target:
            self.execute_targets(
                gripper=self.gripper_target
                + (finger_position_m - self.gripper_target) * compute_eased_progress(seconds / 4)
            )

    def wait_for_servos(self) -> None:
        self.execute_targets(gripper=np.full(round(_SERVO_SETTLING_S * FPS), self.gripper_target))

    def hold_position(self, seconds: float) -> None:
        """Hold all targets for `seconds`, or proportionally longer if the pace is above 1."""
        self.execute_targets(gripper=np.full(round(seconds * max(1.0, self._pace) * FPS), self.gripper_target))

    def execute_targets(
        self, base: np.ndarray | None = None, arm: np.ndarray | None = None, gripper: np.ndarray | None = None
    ) -> None:
        """Execute `base` poses (T, 3), `arm` poses (T, 5) and `gripper` targets (T,). Omitted targets are held."""
        frame_count = len(next(part for part in (base, arm, gripper) if part is not None))
        actions = self._ctrl[None].repeat(frame_count, axis=0)
        if base is not None:
            actions[:, :3] = base
        if gripper is not None:
            actions[:, 10] = gripper
        if arm is not None:
            actions[:, 3:10] = solve_arm_joints(arm)
            self.arm_target = arm[-1].copy()
        self._execute_actions(actions)

    def _execute_actions(self, actions: np.ndarray, check_collisions: bool = True) -> None:
        if self._frame_counts:
            actions = resample_frames(actions, self._frame_counts.pop(0))
        self._collision = None
        result = self.simulation.step(actions, self._detect_collision if check_collisions else None)
        self.qpos_chunks.append(result.qpos)
        self.qvel_chunks.append(result.qvel)
        self.action_chunks.append(actions[: len(result.qpos)])
        self._ctrl = self.action_chunks[-1][-1].copy()
        self.frame += len(result.qpos)
        if self.simulation.is_unstable:
            raise RejectionError("unstable_physics", f"before frame {self.frame}")
        if self._collision:
            raise RejectionError("collision", f"{self._collision} at frame {self.frame}")

    def _follow_arm_waypoints(self, poses: np.ndarray, speed: float) -> None:
        deltas = np.diff(poses, axis=0)
        distances_m = np.sqrt((deltas[:, 0] * poses[1:, 1]) ** 2 + deltas[:, 1] ** 2 + deltas[:, 2] ** 2)
        rotations_rad = np.hypot(deltas[:, 3], deltas[:, 4])
        self.execute_targets(
            arm=interpolate_polyline(
                poses, np.maximum(distances_m / speed, rotations_rad / self.speeds.wrist_rad_per_s)
            )
        )

    def _detect_collision(self, contacts: np.ndarray) -> bool:
        """Return whether the geom pairs `contacts` (N, 2) include a collision, and describe it in `_collision`.

        Contact with an object that was already on the floor is not a collision.
        """
        scene = self.scene
        geoms = contacts.ravel()
        other_geoms = contacts[:, ::-1].ravel()
        allowed_body = self._allowed_contact_body or self.held_object
        allowed_body_id = scene.model.body(allowed_body).id if allowed_body else -1
        is_allowed = scene.finger_geom_mask[geoms] & (scene.geom_root_body_ids[other_geoms] == allowed_body_id)
        for index in np.flatnonzero(scene.robot_geom_mask[geoms] & ~is_allowed):
            other_name = scene.get_geom_name(other_geoms[index])
            is_object = other_name in self.house.objects_by_name
            if not is_object or scene.get_object_pose(self.current_qpos, other_name)[2] > _MAX_FLOOR_OBJECT_HEIGHT_M:
                self._collision = f"{scene.get_geom_name(geoms[index])} hit {other_name}"
        return self._collision is not None


def _copy_attributes(attributes: dict[str, Any]) -> dict[str, Any]:
    """Return a copy of a controller's `attributes`. Of their values, only lists are ever modified in place."""
    return {name: list(value) if isinstance(value, list) else value for name, value in attributes.items()}
