"""Numba kernels on the floor grid: clearance, rasterization and connected components."""

import math
from typing import NamedTuple

import numpy as np

from datagen.utils.jit import cached_njit
from datagen.world.geometry import BOTTOM, COS, HALF_X, HALF_Y, SIN, TOP, X, Y, compute_squared_distance
from datagen.world.kinematics import LOW_OBSTACLE_CLEARANCE_M, TALL_OBSTACLE_CLEARANCE_M, TALL_OBSTACLE_HEIGHT_M

CELL_SIZE_M = 0.06
_MAX_OBSTACLE_BOTTOM_M = 1.75  # The robot passes under boxes that start above this height.


class ReachabilityGrid(NamedTuple):
    """The cells that the base can drive to. Cell (i, j) is centered on `origin + CELL_SIZE_M * (i, j)`."""

    origin: tuple[float, float]
    reachable: np.ndarray  # Boolean mask of the cells that the base's center can reach.


@cached_njit(inline="always")
def _get_required_clearance(box: np.ndarray) -> float:
    if box[BOTTOM] > _MAX_OBSTACLE_BOTTOM_M:
        return 0.0
    return TALL_OBSTACLE_CLEARANCE_M if box[TOP] > TALL_OBSTACLE_HEIGHT_M else LOW_OBSTACLE_CLEARANCE_M


@cached_njit()
def compute_clearance(boxes: np.ndarray, x: float, y: float) -> float:
    """Return the base's spare distance to `boxes` at (`x`, `y`): at most 1 m, and negative in collision."""
    clearance = 1.0
    for box in boxes:
        clearance = min(clearance, math.sqrt(compute_squared_distance(box, x, y)) - _get_required_clearance(box))
    return clearance


@cached_njit(fastmath=True)
def rasterize_clearance(
    clearance: np.ndarray, origin: tuple[float, float], boxes: np.ndarray, max_clearance: float
) -> None:
    """Lower each cell of `clearance`, in place, to its clearance from `boxes` where that is below `max_clearance`."""
    for box in boxes:
        required_clearance = _get_required_clearance(box)
        if required_clearance == 0.0:
            continue
        span_x = abs(box[COS]) * box[HALF_X] + abs(box[SIN]) * box[HALF_Y] + required_clearance + max_clearance
        span_y = abs(box[SIN]) * box[HALF_X] + abs(box[COS]) * box[HALF_Y] + required_clearance + max_clearance
        box_copy = box.copy()  # The copy tells the compiler that writes to `clearance` do not alias the box.
        j0, j1 = compute_cell_range(box[Y] - origin[1], span_y, clearance.shape[1])
        for i in range(*compute_cell_range(box[X] - origin[0], span_x, clearance.shape[0])):
            row = clearance[i, j0:j1]
            for j in range(len(row)):
                distance = math.sqrt(
                    compute_squared_distance(box_copy, origin[0] + i * CELL_SIZE_M, origin[1] + (j0 + j) * CELL_SIZE_M)
                )
                row[j] = min(row[j], distance - required_clearance)


@cached_njit(inline="always")
def compute_cell_range(center: float, span: float, cell_count: int) -> tuple[int, int]:
    """Return the half-open index range of the cells within `span` of `center`, clipped to `cell_count`."""
    start = min(cell_count, max(0, math.ceil((center - span) / CELL_SIZE_M)))
    return start, max(start, min(cell_count, math.floor((center + span) / CELL_SIZE_M) + 1))


@cached_njit()
def fill_polygon(cells: np.ndarray, origin: tuple[float, float], polygon: np.ndarray, value: int) -> None:
    """Set the `cells` inside `polygon` to `value`, by scanline filling.

    Planning takes 30% longer with `shapely.contains_xy`.
    """
    for i in range(cells.shape[0]):
        x = origin[0] + i * CELL_SIZE_M
        crossings = np.empty(len(polygon))
        count = 0
        for k in range(len(polygon)):
            (x0, y0), (x1, y1) = polygon[k - 1], polygon[k]
            if (x0 <= x) != (x1 <= x):
                y = y0 + (x - x0) * (y1 - y0) / (x1 - x0) - origin[1]
                # Insertion sort, because Numba's built-in sort takes seconds to compile.
                index = count
                while index and crossings[index - 1] > y:
                    crossings[index] = crossings[index - 1]
                    index -= 1
                crossings[index] = y
                count += 1
        for k in range(0, count, 2):
            cells[i, math.ceil(crossings[k] / CELL_SIZE_M) : math.ceil(crossings[k + 1] / CELL_SIZE_M)] = value


@cached_njit()
def is_reachable(grid: ReachabilityGrid, x: float, y: float) -> bool:
    """Return whether any of the four cell centers around (`x`, `y`) is reachable."""
    i, j = math.floor((x - grid.origin[0]) / CELL_SIZE_M), math.floor((y - grid.origin[1]) / CELL_SIZE_M)
    return i >= 0 and j >= 0 and bool(grid.reachable[i : i + 2, j : j + 2].any())


@cached_njit()
def find_largest_component(free_mask: np.ndarray) -> np.ndarray:
    """Return a mask of the largest 4-connected component of `free_mask`, whose border must be False.

    Planning takes 7% longer with `scipy.ndimage.label`.
    """
    width = free_mask.shape[1]
    unvisited = free_mask.copy().ravel()
    queue = np.empty(unvisited.size, np.int32)
    tail = 0
    best_start = best_end = 0  # The slice of `queue` that holds the largest component.
    for seed in range(unvisited.size):
        if not unvisited[seed]:
            continue
        start = head = tail
        queue[tail] = seed
        unvisited[seed] = False
        tail += 1
        while head < tail:
            for cell in (queue[head] - 1, queue[head] + 1, queue[head] - width, queue[head] + width):
                if unvisited[cell]:
                    queue[tail] = cell
                    unvisited[cell] = False
                    tail += 1
            head += 1
        if tail - start > best_end - best_start:
            best_start, best_end = start, tail
    component = unvisited  # All False at this point, so the buffer is reused.
    for cell in queue[best_start:best_end]:
        component[cell] = True
    return component.reshape(free_mask.shape)


@cached_njit()
def find_room_center_cell(
    room_ids: np.ndarray, room_id: int, reachable: np.ndarray, clearance: np.ndarray, inset: int
) -> tuple[int, int]:
    """Return the reachable cell nearest to the centroid of room `room_id`, or (-1, -1) if there is none.

    Only cells at least `inset` cells inside the room qualify. Cells with more `clearance` are preferred.
    """
    row_count, column_count = room_ids.shape
    count = sum_i = sum_j = 0
    for i in range(row_count):
        for j in range(column_count):
            inside = room_ids[i, j] == room_id
            count += inside
            sum_i += inside * i
            sum_j += inside * j
    best_cost = np.inf
    best_cell = (-1, -1)
    for i in range(inset, row_count - inset):
        for j in range(inset, column_count - inset):
            if room_ids[i, j] == room_id and reachable[i, j]:
                centroid_distance = math.sqrt((i - sum_i / count) ** 2 + (j - sum_j / count) ** 2) * CELL_SIZE_M
                cost = centroid_distance - 3 * clearance[i, j]
                if cost < best_cost and (
                    room_id
                    == room_ids[i - inset, j]
                    == room_ids[i + inset, j]
                    == room_ids[i, j - inset]
                    == room_ids[i, j + inset]
                ):
                    best_cost = cost
                    best_cell = (i, j)
    return best_cell
