"""The feature vectors of the memoryless solvers. None of them requires observing the robot's work."""

import cmath
import math
import zlib
from functools import lru_cache

import numpy as np

from datagen.planning.episode_plan import CHORE_COMMAND_KIND
from datagen.planning.errands import ERRANDS
from datagen.world.house import XY
from resume_gen.audit.cases import AuditCase
from resume_gen.schema import ObjectGroup
from resume_gen.spare_objects import DEFAULT_UNIT_COUNTS
from resume_gen.tasks import TASK_TYPES

_WORD_BINS = 24
_POSE_THRESHOLDS = (0.01, 0.25, 0.55, 1.05, 2.05)  # In degrees for tilts, and in mm for heights.
_EMPTY_GROUP = ObjectGroup(centre=(0.0, 0.0), objects=[])
_LAST_TRIP_MOTION_COLUMNS = slice(6)  # The last 12 s at pace 1, which is less than the shortest trip.


def extract_command_features(case: AuditCase) -> list[float]:
    """Return n, the stint count, the schedule's shape, and hashed words of the task, last command and query."""
    row = case.row
    slot = case.slot
    words = _hash_words(slot.utterance) + _hash_words(row.commands[-1].text) + _hash_words(row.query)
    return [
        *((slot.n, case.stint_count) == (n, count) for n in DEFAULT_UNIT_COUNTS for count in (1, 2)),
        *(slot.type == name for name in TASK_TYPES),
        *(name in row.axes.interference for name in ERRANDS),
        slot.task_id == row.axes.last_stopped,
        slot.n,
        case.stint_count,
        "all of" in row.query,
        sum(command.kind == "task_start" for command in row.commands),
        sum(command.kind != CHORE_COMMAND_KIND for command in row.commands),
        *words.tolist(),
    ]


@lru_cache(maxsize=4096)
def _hash_words(text: str) -> np.ndarray:
    return np.bincount([zlib.crc32(word.encode()) % _WORD_BINS for word in text.split()], minlength=_WORD_BINS)


def get_object_groups(case: AuditCase) -> tuple[ObjectGroup, ObjectGroup]:
    """Return the objects at the source and at the destination. Both are empty for a task without objects."""
    return case.task_observation.source or _EMPTY_GROUP, case.task_observation.destination or _EMPTY_GROUP


def extract_count_features(case: AuditCase) -> list[float]:
    """Return the object counts at the source and at the destination, each minus n."""
    return [
        len(group.objects) - case.slot.n if case.task_observation.source else 0 for group in get_object_groups(case)
    ]


def extract_proximity_features(case: AuditCase) -> list[float]:
    """Return distance statistics that show whether the objects nearest to the robot's approach were handled first."""
    source, destination = get_object_groups(case)
    pairs = [(source, destination.centre), (destination, source.centre)]
    pairs += [(source, case.task_observation.begun_at), (destination, case.observation.robot)]
    features = []
    for group, point in pairs:
        relative_distances = [
            math.dist(item[:2], point) - math.dist(group.centre, point) for item in group.objects
        ] or [0.0]
        mean = sum(relative_distances) / len(relative_distances)
        features += [min(relative_distances), mean, mean - min(relative_distances), max(relative_distances) - mean]
    return features


def extract_layout_features(case: AuditCase) -> list[float]:
    """Return, per object group: its spacing and extent, the alignment of its yaws, and its body numbers."""
    object_count = sum(len(group.objects) for group in get_object_groups(case))
    return [
        value for group in get_object_groups(case) for value in _compute_group_layout(group, object_count, case.slot.n)
    ]


def _compute_group_layout(group: ObjectGroup, object_count: int, n: int) -> list[float]:
    if len(group.objects) < 2:
        return [0.0] * 13
    points = [complex(x, y) for x, y, _, _ in group.objects]
    numbers = sorted(number for *_, number in group.objects)
    size = len(points)
    nearest_distances = [sorted(abs(a - b) for b in points)[1] for a in points]
    centroid = sum(points) / size
    return [
        *(min(nearest_distances), sum(nearest_distances) / size, max(nearest_distances)),
        sum(abs(point - centroid) for point in points) / size,
        abs(centroid - complex(*group.centre)),
        *(abs(sum(cmath.exp(1j * fold * yaw) for _, _, yaw, _ in group.objects)) / size for fold in (1, 2, 4)),
        *(numbers[0], numbers[-1] - object_count, sum(numbers) / size / object_count),
        sum(number < n for number in numbers),
        numbers[-1] - numbers[0] - size,
    ]


def extract_timing_features(case: AuditCase) -> list[float]:
    """Return the stint durations relative to n and the carry distance and, if simulated, the times since then."""
    stints_s = case.task_observation.stints_s or (0.0,)
    carry_distance = math.dist(*(group.centre for group in get_object_groups(case)))
    log_unit_time = math.log((1 + sum(stints_s)) / (4 + carry_distance) / (case.slot.n + case.stint_count) / 2)
    features = [value * (case.slot.type == name) for value in (1.0, log_unit_time) for name in TASK_TYPES]
    features += [log_unit_time, math.log1p(stints_s[-1]), math.log1p(carry_distance), case.slot.n, case.stint_count]
    if (trajectory := case.trajectory_features) is not None:
        features += [math.log1p(time_s) for time_s in (trajectory.gap_s, trajectory.errand_s, trajectory.context_s)]
    return features


def extract_last_trip_features(case: AuditCase) -> list[float]:
    """Return the robot's motion in the last seconds, which never reach back to an earlier trip, and its idle times."""
    return _extract_recent_motion(case, _LAST_TRIP_MOTION_COLUMNS)


def extract_last_minute_features(case: AuditCase) -> list[float]:
    """Return the robot's motion in the last minute, which can show an earlier trip's outcome, and its idle times."""
    return _extract_recent_motion(case, slice(None))


def extract_stint_motion_features(case: AuditCase) -> list[float]:
    """Return the totals of motion over the task's stints that sense no outcome."""
    if case.trajectory_features is None:
        return []
    motion = case.trajectory_features.stint_motion
    totals = motion.burst_count, motion.moving_s, motion.gripper_command_count, motion.base_trip_count
    return [*map(math.log1p, totals), motion.still_fraction]


def _extract_recent_motion(case: AuditCase, columns: slice) -> list[float]:
    """Return `columns` of `recent_motion`, and the idle times before the cut and at the end of the stint."""
    if (trajectory := case.trajectory_features) is None:
        return []
    motion = np.log1p([*trajectory.recent_motion[columns], trajectory.idle_s]).tolist()
    task_motion = [*(value * case.is_task_active for value in motion), math.log1p(trajectory.stint_end_idle_s)]
    return [*motion, *(value * (case.slot.type == name) for name in TASK_TYPES for value in task_motion)]


def extract_object_pose_features(case: AuditCase) -> list[float]:
    """Return, per object group, the mean and maximum tilt and height, and the counts above each threshold over n."""
    if case.trajectory_features is None:
        return []
    features = []
    for poses in case.trajectory_features.object_poses:
        columns = poses.T if len(poses) else np.zeros((2, 1))
        for column in columns:
            features += [float(column.mean()), float(column.max())]
            features += [float((column > threshold).sum() / case.slot.n) for threshold in _POSE_THRESHOLDS]
    return features


def count_pose_outliers(case: AuditCase) -> tuple[int, int]:
    """Return how many objects at the destination clearly exceed all those at the source in tilt, and in height."""
    if case.trajectory_features is None or not all(map(len, case.trajectory_features.object_poses)):
        return 0, 0
    source, destination = case.trajectory_features.object_poses
    tilted, raised = (destination > 2 * source.max(axis=0) + 0.01).sum(axis=0).tolist()
    return tilted, raised


def extract_robot_state_features(case: AuditCase) -> list[float]:
    """Return the joint positions and velocities, and the base heading relative to the direction from the start."""
    if (trajectory := case.trajectory_features) is None:
        return []
    yaw = float(trajectory.joint_positions[2])
    travel_direction = cmath.phase(complex(*case.observation.robot) - complex(*case.task_observation.begun_at))
    state = [
        math.cos(yaw - travel_direction),
        math.sin(yaw - travel_direction),
        abs(yaw),
        *trajectory.joint_positions[3:].round(4),
        *trajectory.joint_velocities.round(3),
    ]
    return [
        *state,
        *(value * (case.is_task_active and case.slot.type == name) for value in state[:3] for name in TASK_TYPES),
    ]


def count_base_revolutions(case: AuditCase) -> int:
    """Return the base joint's whole revolutions, which would count units if the robot always turned one way."""
    return round(case.trajectory_features.joint_positions[2] / math.tau) if case.trajectory_features else 0


def compute_greedy_tour_rank(case: AuditCase) -> int:
    """Return the 1-based rank of the robot's room in a nearest-neighbor tour from the task's start position."""
    unvisited = {room: (x, y) for room, x, y in case.observation.rooms}
    position = case.task_observation.begun_at
    while case.observation.room in unvisited:
        position = unvisited.pop(_find_nearest_room(unvisited, position))
    return len(case.observation.rooms) - len(unvisited)


def _find_nearest_room(rooms: dict[int, XY], point: XY) -> int:
    return min(rooms, key=lambda room: math.dist(rooms[room], point))


def extract_robot_location_features(case: AuditCase) -> list[float]:
    """Return the robot's location and, for a visit task, its room's rank by tour, distance, id and centrality."""
    observation = case.observation
    start_xy = case.task_observation.begun_at
    features: list[float] = [
        case.is_task_active,
        case.slot.room == observation.room,
        math.dist(observation.robot, start_xy),
    ]
    centers = {room: (x, y) for room, x, y in observation.rooms}
    if case.slot.visited_rooms is None or observation.room not in centers:
        return features + [0.0] * 8
    distance_from_start = math.dist(centers[observation.room], start_xy)
    total_distances = {room: sum(math.dist(xy, other) for other in centers.values()) for room, xy in centers.items()}
    ranks = [
        compute_greedy_tour_rank(case) - 1,
        sum(math.dist(xy, start_xy) < distance_from_start for xy in centers.values()),
        sum(room < observation.room for room in centers),
        sum(distance < total_distances[observation.room] for distance in total_distances.values()),
    ]
    normalized_ranks = [rank / max(1, len(centers) - 1) - 0.5 for rank in ranks]
    return features + normalized_ranks + [rank * case.is_task_active for rank in normalized_ranks]
