"""Estimates how many moves fill a continuous episode, from the mean driving time between its surfaces."""

from itertools import combinations
from statistics import fmean

import numpy as np

from datagen.constants import FPS
from datagen.oracle.motion import MotionSpeeds
from datagen.oracle.path_planner import PathPlanner
from datagen.world.house import BasePose
from rearrange_gen.continuous_sampling import count_cuts
from rearrange_gen.placement import PlacedScene

# A pick and a placement take `_FIXED_HANDLING_S + _PACED_HANDLING_S * pace` seconds. Fitted to recordings.
_FIXED_HANDLING_S = 5.0
_PACED_HANDLING_S = 23.5


def estimate_move_count(scene: PlacedScene, minutes: float, pace: float) -> int:
    """Return the number of moves that take about `minutes` in `scene` at `pace`. It does not depend on the moves."""
    path_planner = PathPlanner(scene.planner.house, frozenset(), ())
    speeds = MotionSpeeds.from_pace(pace)

    def compute_drive_s(start: BasePose, goal: BasePose) -> float:
        return len(path_planner.plan_route(np.array(start), goal, speeds)) / FPS

    poses = [_find_facing_pose(scene, name) for name in scene.surface_poses]
    drive_s = fmean(compute_drive_s(start, goal) for start, goal in combinations(poses, 2))
    standby_drive_s = fmean(compute_drive_s(pose, scene.chores.start_pose) for pose in poses)
    # The robot is already at the source of one move in `len(poses)`.
    move_s = _FIXED_HANDLING_S + _PACED_HANDLING_S * pace + drive_s * (2 - 1 / len(poses))
    cut_s = 2 * standby_drive_s - drive_s
    duration_s = 60 * minutes
    return round((duration_s - cut_s * count_cuts(round(duration_s / move_s))) / move_s)


def _find_facing_pose(scene: PlacedScene, surface: str) -> BasePose:
    """Return the reachable pose in the room of `surface` that is nearest to its objects, facing them."""
    occupancy_map = scene.planner.occupancy_map
    room = scene.planner.house.furniture_by_name[surface].room
    cells = occupancy_map.grid.reachable & (occupancy_map.room_grid.room_ids == room)
    points = occupancy_map.room_grid.get_cell_centers(cells if cells.any() else occupancy_map.grid.reachable)
    offsets = np.mean([pose.pos[:2] for pose in scene.surface_poses[surface]], axis=0) - points
    index = np.hypot(*offsets.T).argmin()
    x, y = points[index].tolist()
    return BasePose(x, y, float(np.arctan2(offsets[index, 1], offsets[index, 0])))
