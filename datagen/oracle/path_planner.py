"""Collision-free paths for the base."""

import math
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from datagen.errors import RejectionError
from datagen.oracle.motion import MotionSpeeds, interpolate_polyline
from datagen.utils.jit import cached_njit
from datagen.world.geometry import wrap_angle
from datagen.world.house import XY, BasePose, House
from datagen.world.navigation.grid import CELL_SIZE_M
from datagen.world.navigation.occupancy import OccupancyMap

PREFERRED_CLEARANCE_M = 0.22  # extra clearance that paths keep where possible
_NEIGHBOR_OFFSETS = np.array([(di, dj) for di in (-1, 0, 1) for dj in (-1, 0, 1) if di or dj])
_MAX_SIDESTEP_M = 1.1  # On a shorter path, the robot does not turn to face its direction of travel.
_TURNING_DISTANCE_M = 0.6
_MAX_START_OFFSET_M = 0.45  # There is no path from a start that is farther than this from a reachable cell.


class PathPlanner:
    """Plans base paths in `house` that stay out of `excluded_rooms`.

    `open_fixtures` holds pairs of a fixture name and its travel fraction.
    """

    def __init__(
        self, house: House, open_fixtures: frozenset[tuple[str, float]], excluded_rooms: tuple[int, ...]
    ) -> None:
        self.occupancy_map = OccupancyMap(house, PREFERRED_CLEARANCE_M, dict(open_fixtures))
        if excluded_rooms:
            self.occupancy_map.block_rooms(excluded_rooms)
        # Dijkstra predecessors by goal node, up to the cost limit of the search.
        self._predecessors_by_goal: dict[int, np.ndarray] = {}

    @cached_property
    def _graph(self) -> tuple[np.ndarray, csr_array]:
        reachable = self.occupancy_map.grid.reachable
        cell_costs = 1 + 3 * (1 - self.occupancy_map.clearance / PREFERRED_CLEARANCE_M) ** 2
        points = self.occupancy_map.room_grid.get_cell_centers(reachable)
        return points, csr_array(_build_csr_edges(reachable, cell_costs), shape=(len(points), len(points)))

    def plan_route(self, start: np.ndarray, goal: BasePose | XY, speeds: MotionSpeeds) -> np.ndarray:
        """Return base poses (T, 3) from `start` (3,) to `goal`.

        The yaw is continuous, and ends on the goal's yaw modulo 2 pi.
        """
        xy = self._find_path(start[:2], np.array(goal[:2]))
        lengths = np.hypot(*np.diff(xy, axis=0).T)
        yaw = _compute_headings(xy, np.concatenate([[0.0], np.cumsum(lengths)]), start[2], *goal[2:])
        seconds = np.hypot(lengths / speeds.base_m_per_s, np.diff(yaw) / speeds.base_rad_per_s)
        return interpolate_polyline(np.column_stack([xy, yaw]), seconds)

    def _find_path(self, start: np.ndarray, goal: np.ndarray) -> np.ndarray:
        points, _ = self._graph
        start_node, start_offset_m = _find_nearest_point(points, start)
        goal_node, goal_offset_m = _find_nearest_point(points, goal)
        predecessors = self._find_predecessors(start_node, goal_node, 1.7 * math.dist(start, goal) + 1.0)
        if (
            goal_offset_m > 2.5 * CELL_SIZE_M
            or start_offset_m > _MAX_START_OFFSET_M
            or (predecessors[start_node] < 0 and start_node != goal_node)
        ):
            raise RejectionError("no_path", f"to {goal.round(2)}")
        nodes = [start_node]
        while nodes[-1] != goal_node:
            nodes.append(predecessors[nodes[-1]])
        return _smooth_path(
            np.vstack([start, points[nodes], goal]), self.occupancy_map.clearance, self.occupancy_map.room_grid.origin
        )

    def _find_predecessors(self, start_node: int, goal_node: int, expected_cost: float) -> np.ndarray:
        """Return each node's next node towards `goal_node`, searching far enough to include `start_node`.

        Goals repeat and most paths are short, so results are cached and the search is first limited to `expected_cost`.
        """
        for limit in (expected_cost, math.inf):
            if goal_node not in self._predecessors_by_goal or (
                self._predecessors_by_goal[goal_node][start_node] < 0 and start_node != goal_node
            ):
                _, predecessors = dijkstra(self._graph[1], indices=goal_node, return_predecessors=True, limit=limit)
                self._predecessors_by_goal[goal_node] = predecessors
        return self._predecessors_by_goal[goal_node]


def _compute_headings(
    xy: np.ndarray, arc_lengths: np.ndarray, start_yaw: float, goal_yaw: float | None = None
) -> np.ndarray:
    """Return yaws that follow the path `xy`, blended from `start_yaw` at its start and to `goal_yaw` at its end."""
    total_length = arc_lengths[-1]
    if total_length < _MAX_SIDESTEP_M:
        turn = 0.0 if goal_yaw is None else wrap_angle(goal_yaw - start_yaw)
        return start_yaw + turn * (arc_lengths / total_length if total_length > 0.01 else np.linspace(0, 1, len(xy)))
    window_centers = np.clip(arc_lengths, _TURNING_DISTANCE_M / 2, total_length - _TURNING_DISTANCE_M / 2)
    dx, dy = (
        np.interp(window_centers + 0.4, arc_lengths, axis) - np.interp(window_centers - 0.3, arc_lengths, axis)
        for axis in xy.T
    )
    headings = np.unwrap(np.arctan2(dy, dx))
    headings += start_yaw + wrap_angle(headings[0] - start_yaw) - headings[0]
    last_turn = 0.0 if goal_yaw is None else wrap_angle(goal_yaw - headings[-1])
    end_yaw = headings[-1] + last_turn
    first_turn = headings[0] - start_yaw
    if goal_yaw is not None and abs(end_yaw) > math.tau and first_turn * end_yaw > 0:
        # Turn the other way, or the accumulated yaw would reveal the number of laps.
        headings -= math.copysign(math.tau, end_yaw)
    start_weights, goal_weights = (
        np.clip(1 - distance / _TURNING_DISTANCE_M, 0, 1) ** 2 for distance in (arc_lengths, total_length - arc_lengths)
    )
    return headings + start_weights * (start_yaw - headings[0]) + goal_weights * last_turn


@cached_njit()
def _find_nearest_point(points: np.ndarray, point: np.ndarray) -> tuple[int, float]:
    squared_distances = (points[:, 0] - point[0]) ** 2 + (points[:, 1] - point[1]) ** 2
    return int(squared_distances.argmin()), math.sqrt(squared_distances.min())


@cached_njit()
def _build_csr_edges(reachable: np.ndarray, cell_costs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the CSR arrays of the graph of `reachable` cells, in row-major order. No border cell may be reachable."""
    node_ids = (np.cumsum(reachable) - 1).reshape(reachable.shape)
    node_count = node_ids[-1, -1] + 1
    weights = np.empty(8 * node_count)
    targets = np.empty(8 * node_count, np.int32)
    row_starts = np.zeros(node_count + 1, np.int32)
    edge_count = 0
    for i, j in np.argwhere(reachable):
        for k in range(8):
            di, dj = _NEIGHBOR_OFFSETS[k, 0], _NEIGHBOR_OFFSETS[k, 1]
            if reachable[i + di, j + dj]:
                weights[edge_count] = CELL_SIZE_M * math.sqrt(di * di + dj * dj) * cell_costs[i + di, j + dj]
                targets[edge_count] = node_ids[i + di, j + dj]
                edge_count += 1
        row_starts[node_ids[i, j] + 1] = edge_count
    return weights[:edge_count], targets[:edge_count], row_starts


@cached_njit()
def _interpolate_clearance(clearance: np.ndarray, origin: tuple[float, float], x: float, y: float) -> float:
    """Return the bilinear interpolation of the `clearance` grid at the world position (`x`, `y`)."""
    u, v = (x - origin[0]) / CELL_SIZE_M, (y - origin[1]) / CELL_SIZE_M
    i, j = int(u), int(v)
    u, v = u - i, v - j
    return (1 - u) * ((1 - v) * clearance[i, j] + v * clearance[i, j + 1]) + u * (
        (1 - v) * clearance[i + 1, j] + v * clearance[i + 1, j + 1]
    )


@cached_njit()
def _smooth_path(path: np.ndarray, clearance: np.ndarray, origin: tuple[float, float]) -> np.ndarray:
    """Smooth `path` in place and return it. Smoothing may reduce the extra clearance, but not the required one."""
    min_clearances = np.array([min(_interpolate_clearance(clearance, origin, x, y) * 0.55, 0.1) for x, y in path])
    for _ in range(70):
        for k in range(1, len(path) - 1):
            x = (path[k - 1, 0] + 2 * path[k, 0] + path[k + 1, 0]) / 4
            y = (path[k - 1, 1] + 2 * path[k, 1] + path[k + 1, 1]) / 4
            if _interpolate_clearance(clearance, origin, x, y) >= min_clearances[k] - 0.004:
                path[k, 0] = x
                path[k, 1] = y
    return path
