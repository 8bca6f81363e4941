"""Computes ground-truth states and events from `qpos` alone, for the gate, the validator and the execution grader."""

import math
from typing import Literal

import numpy as np

from datagen.planning.symbolic_state import Event, ObjectLocation, RolloutSummary, SymbolicState
from datagen.sim import navigation_events, robot
from datagen.sim.kinematics import transform_to_local_frames
from datagen.sim.scene import Scene
from datagen.utils.cache import cached_method
from datagen.utils.frame_table import BATCH_FRAMES, FrameArray, iter_batches
from datagen.utils.jit import cached_njit
from datagen.world.catalog import get_layout, get_object_spec
from datagen.world.design.specs import Mechanism, transform_mechanism_point
from datagen.world.geometry import BOTTOM, COS, HALF_X, HALF_Y, SIN, TOP, Box, BoxRow, X, Y, make_box_row, stack_rows
from datagen.world.house import BasePose
from datagen.world.navigation.occupancy import RoomGrid

# A fixture is closed while its handle is within this distance of its closed position.
CLOSED_TOLERANCE_M = 0.012
OPEN_TRAVEL_FRACTION = 0.5  # A fixture is open, or a button pressed, past this fraction of its travel.
MOVED_THRESHOLD_M = 0.05
LIFTED_THRESHOLD_M = 0.03
_MAX_STACK_HEIGHT_M = 0.16  # maximum height of an object's center above its supporting surface
_IN_GRIPPER_TOLERANCE_M = 0.012
_PINCH_TOLERANCE_M = 0.004


class StateEvaluator:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        house = scene.house
        self._rooms = RoomGrid(house)
        self._object_names = list(house.objects_by_name)
        object_specs = [get_object_spec(scene_object) for scene_object in house.objects]
        addresses = np.array([scene.qpos_addresses[name] for name in self._object_names], dtype=int)
        self._pose_columns = addresses[:, None] + np.arange(7)
        self._half_sizes = np.array([object_spec.size for object_spec in object_specs]).reshape(-1, 3) / 2
        self._grasp_widths = np.array([object_spec.grasp.width for object_spec in object_specs])
        surfaces = [(furniture, surface) for furniture in house.furniture for surface in get_layout(furniture).surfaces]
        self._surface_boxes = stack_rows(
            [
                make_box_row(
                    Box((*surface.lo, surface.z), (*surface.hi, surface.z + _MAX_STACK_HEIGHT_M)),
                    furniture.pos,
                    furniture.yaw,
                )
                for furniture, surface in surfaces
            ]
        )
        self._compartments = {
            name: box for name in scene.mechanisms if (box := get_layout(house.furniture_by_name[name]).compartment)
        }
        self._support_names = [*(furniture.name for furniture, _ in surfaces), *self._compartments]
        self._location_cache: tuple[bytes, dict[str, ObjectLocation]] = b"", {}
        self._closed_thresholds = {
            name: _compute_closed_threshold(mechanism) for name, mechanism in scene.mechanisms.items()
        }

    def get_symbolic_state(self, qpos: np.ndarray) -> SymbolicState:
        room = int(self._rooms.get_room_ids(qpos[:2]))
        mechanisms = self.scene.mechanisms
        fixtures = {
            name: self.get_fixture_state(qpos, name) for name in mechanisms if mechanisms[name].name != "button"
        }
        return SymbolicState(
            BasePose(*qpos[:3].tolist()), None if room < 0 else room, self._get_object_locations(qpos), fixtures
        )

    def summarize_rollout(self, qpos: FrameArray) -> RolloutSummary:
        """Return the first state, last state and events of `qpos` (T, nq), which includes the initial frame."""
        events = [
            *self._detect_object_events(qpos),
            *self._detect_mechanism_events(qpos),
            *navigation_events.detect_room_entries(qpos, self._rooms),
            *navigation_events.detect_full_turns(qpos, self._rooms),
            *navigation_events.detect_inspections(qpos, self._object_names, self._pose_columns[:, :2]),
        ]
        events.sort(key=lambda event: event.frame)
        return RolloutSummary(self.get_symbolic_state(qpos[0]), self.get_symbolic_state(qpos[-1]), tuple(events))

    def get_held_object(self, qpos: np.ndarray) -> str | None:
        if self._get_finger_gaps(qpos) > 2 * robot.GRIPPER_OPEN_M - 1e-3:  # Fast path: the gripper is fully open.
            return None
        return next(
            (name for name, location in self._get_object_locations(qpos).items() if location.relation == "held"), None
        )

    def get_fixture_state(self, qpos: np.ndarray, fixture: str) -> Literal["closed", "ajar", "open"]:
        joint = qpos[self.scene.qpos_addresses[fixture]]
        if joint < self._closed_thresholds[fixture]:
            return "closed"
        return "open" if joint > OPEN_TRAVEL_FRACTION * self.scene.mechanisms[fixture].travel else "ajar"

    def _get_object_locations(self, qpos: np.ndarray) -> dict[str, ObjectLocation]:
        """Return every object's location. The last result is cached, since the oracle queries one frame repeatedly."""
        key = qpos.tobytes()
        cached_key, locations = self._location_cache
        if key != cached_key:
            locations = self._compute_object_locations(qpos)
            self._location_cache = key, locations
        return dict(locations)

    def _compute_object_locations(self, qpos: np.ndarray) -> dict[str, ObjectLocation]:
        poses = qpos[self._pose_columns]
        pad_positions = self.scene.compute_gripper_poses(qpos[None])[:, :3]
        compartment_boxes = [
            self._compute_compartment_box(
                name, qpos.item(self.scene.qpos_addresses[name]) if compartment.moves else 0.0
            )
            for name, compartment in self._compartments.items()
        ]
        support_boxes = np.concatenate([self._surface_boxes, stack_rows(compartment_boxes)])
        centers, support_indices = _find_centers_and_supports(poses, self._half_sizes, support_boxes)
        is_in_gripper = self._is_in_gripper(poses, pad_positions.repeat(len(poses), axis=0), self._half_sizes).tolist()
        is_pinching = (self._get_finger_gaps(qpos) <= self._grasp_widths + _PINCH_TOLERANCE_M).tolist()
        is_outdoors = self._rooms.get_room_ids(centers) < 0
        locations = {}
        for i, (name, pose, support_index) in enumerate(
            zip(self._object_names, poses.tolist(), support_indices.tolist(), strict=True)
        ):
            pos_and_quat = tuple(pose[:3]), tuple(pose[3:])
            if is_in_gripper[i] and (is_pinching[i] or support_index < 0):
                locations[name] = ObjectLocation("held", None, *pos_and_quat)
            elif support_index >= 0:
                locations[name] = ObjectLocation(
                    "on" if support_index < len(self._surface_boxes) else "in",
                    self._support_names[support_index],
                    *pos_and_quat,
                )
            else:
                locations[name] = ObjectLocation("parked" if is_outdoors[i] else "fallen", None, *pos_and_quat)
        return locations

    @cached_method
    def _compute_compartment_box(self, name: str, joint: float) -> BoxRow:
        furniture = self.scene.house.furniture_by_name[name]
        mechanism = self.scene.mechanisms[name]
        compartment = self._compartments[name]
        return make_box_row(
            Box(*(transform_mechanism_point(mechanism, corner, joint) for corner in compartment.box)),
            furniture.pos,
            furniture.yaw,
        )

    @staticmethod
    def _get_finger_gaps(qpos: FrameArray) -> np.ndarray:
        return qpos[..., robot.FINGER_QPOS_INDEX] + qpos[..., robot.FINGER_QPOS_INDEX + 1]

    @staticmethod
    def _is_in_gripper(poses: np.ndarray, pad_positions: np.ndarray, half_sizes: np.ndarray) -> np.ndarray:
        """Return whether each of `pad_positions` lies in the bounding box of the object at the corresponding pose."""
        local = transform_to_local_frames(np.ascontiguousarray(poses), np.ascontiguousarray(pad_positions))
        return (abs(local - half_sizes * (0, 0, 1)) <= half_sizes + _IN_GRIPPER_TOLERANCE_M).all(axis=1)

    def _detect_object_events(self, qpos: FrameArray) -> list[Event]:
        events = []
        gaps = self._get_finger_gaps(qpos)
        closing_frames = np.flatnonzero(np.diff(gaps) < -2e-4) + 1
        closing_qpos = qpos[closing_frames]
        pad_positions = self.scene.compute_gripper_poses(closing_qpos)[:, :3]
        offsets = closing_qpos[:, self._pose_columns[:, :3]] - pad_positions[:, None]
        is_near_gripper = (abs(offsets).max(axis=2) < 0.2).any(axis=0)
        for i in np.flatnonzero(is_near_gripper).tolist():
            name = self._object_names[i]
            is_pinching = gaps <= self._grasp_widths[i] + _PINCH_TOLERANCE_M
            poses = self.scene.get_object_pose(closing_qpos, name)
            is_in_gripper = self._is_in_gripper(poses, pad_positions, self._half_sizes[i])
            frames = closing_frames[is_in_gripper & is_pinching[closing_frames]]
            # Keep one frame for each time that the fingers close.
            _, first_indices = np.unique(np.cumsum(~is_pinching)[frames], return_index=True)
            for frame in frames[first_indices].tolist():
                base = float(qpos[frame, 0]), float(qpos[frame, 1])
                gripped = Event(frame, "gripped", name, base, self._find_support_after_release(qpos[frame], name))
                events += [gripped, *self._detect_lift(qpos, i, frame, is_pinching)]
        return events + self._detect_moves(qpos)

    def _detect_moves(self, qpos: FrameArray) -> list[Event]:
        """Return a `moved` event for the first frame, if any, at which each object has left its initial position."""
        frames = np.zeros(len(self._object_names), np.int64)
        for batch_index, batch in enumerate(iter_batches(qpos)):
            _record_first_moved_frames(batch, batch_index * BATCH_FRAMES, qpos[0], self._pose_columns, frames)
        moves = zip(frames.tolist(), self._object_names, strict=True)
        return [Event(frame, "moved", name) for frame, name in moves if frame]

    def _find_support_after_release(self, qpos: np.ndarray, name: str) -> str | None:
        released_qpos = qpos.copy()
        released_qpos[robot.FINGER_QPOS_INDEX : robot.FINGER_QPOS_INDEX + 2] = robot.GRIPPER_OPEN_M
        return self._get_object_locations(released_qpos)[name].support

    def _detect_lift(
        self, qpos: FrameArray, object_index: int, grip_frame: int, is_pinching: np.ndarray
    ) -> list[Event]:
        """Return a `lifted` event, if any, for the first frame of this grip with the object raised in the gripper."""
        grip_frame_count = int(is_pinching[grip_frame:].argmin()) or len(qpos)  # 0 if the grip never ends.
        grip_qpos = qpos[grip_frame : grip_frame + grip_frame_count]
        poses = self.scene.get_object_pose(grip_qpos, self._object_names[object_index])
        is_raised = poses[:, 2] > poses[0, 2] + LIFTED_THRESHOLD_M
        risen_frames = np.flatnonzero(is_raised)[:1]
        pad_positions = self.scene.compute_gripper_poses(grip_qpos[risen_frames])[:, :3]
        lifted = self._is_in_gripper(poses[risen_frames], pad_positions, self._half_sizes[object_index])
        return [
            Event(grip_frame + frame, "lifted", self._object_names[object_index])
            for frame in risen_frames[lifted].tolist()
        ]

    def _detect_mechanism_events(self, qpos: FrameArray) -> list[Event]:
        """Return the mechanism events. A mechanism must close before it reopens, so oscillation counts only once."""
        events = []
        for name, mechanism in self.scene.mechanisms.items():
            joint = qpos[:, self.scene.qpos_addresses[name]]
            is_button = mechanism.name == "button"
            is_open = joint > OPEN_TRAVEL_FRACTION * mechanism.travel
            if not is_open.any():
                continue
            is_closed = joint < (mechanism.travel / 4 if is_button else self._closed_thresholds[name])
            unambiguous_frames = np.flatnonzero(is_closed | is_open)
            for frame in unambiguous_frames[1:][np.diff(is_open[unambiguous_frames])].tolist():
                if is_open[frame]:
                    events.append(Event(frame, "pressed" if is_button else "opened", name))
                elif not is_button:
                    events.append(Event(frame, "closed", name))
        return events


def _compute_closed_threshold(mechanism: Mechanism) -> float:
    """Return the joint position at which the handle of `mechanism` is `CLOSED_TOLERANCE_M` from closed."""
    joint_step = 1e-3
    handle_step_m = math.dist(mechanism.handle, transform_mechanism_point(mechanism, mechanism.handle, joint_step))
    return CLOSED_TOLERANCE_M * joint_step / handle_step_m


@cached_njit()
def _find_centers_and_supports(
    poses: np.ndarray, half_sizes: np.ndarray, support_boxes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the objects' xy centers (N, 2), and the index of the highest support box that contains each, or -1."""
    centers = np.empty((len(poses), 2))
    support_indices = np.empty(len(poses), np.int64)
    for i in range(len(poses)):
        qw = poses[i, 3]
        qx = poses[i, 4]
        qy = poses[i, 5]
        qz = poses[i, 6]
        half_height = half_sizes[i, 2]
        x, y = poses[i, 0] + 2 * half_height * (qx * qz + qw * qy), poses[i, 1] + 2 * half_height * (qy * qz - qw * qx)
        z = poses[i, 2] + half_height * (qw * qw - qx * qx - qy * qy + qz * qz)
        best_index = -1
        for k, box in enumerate(support_boxes):
            dx, dy = x - box[X], y - box[Y]
            along = abs(dx * box[COS] + dy * box[SIN])
            across = abs(dy * box[COS] - dx * box[SIN])
            inside = along <= box[HALF_X] + 0.01 and across <= box[HALF_Y] + 0.01 and box[BOTTOM] < z < box[TOP]
            if inside and (best_index < 0 or box[BOTTOM] > support_boxes[best_index, BOTTOM]):
                best_index = k
        centers[i, 0] = x
        centers[i, 1] = y
        support_indices[i] = best_index
    return centers, support_indices


@cached_njit()
def _record_first_moved_frames(
    qpos: np.ndarray, start_frame: int, initial_qpos: np.ndarray, columns: np.ndarray, frames: np.ndarray
) -> None:
    """Set each 0 in `frames` to the first frame at which its object is `MOVED_THRESHOLD_M` from `initial_qpos`.

    `qpos` begins at `start_frame`.
    """
    for t in range(len(qpos)):
        for i in range(len(columns)):
            address = columns[i, 0]
            dx = qpos[t, address] - initial_qpos[address]
            dy = qpos[t, address + 1] - initial_qpos[address + 1]
            dz = qpos[t, address + 2] - initial_qpos[address + 2]
            if dx * dx + dy * dy + dz * dz > MOVED_THRESHOLD_M**2 and not frames[i]:
                frames[i] = start_frame + t
