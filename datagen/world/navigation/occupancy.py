"""Occupancy map of a house: its obstacles, its rooms and the cells that the base can reach."""

import copy
from collections.abc import Container, Iterable, Mapping
from functools import cached_property

import numpy as np

from datagen.world.geometry import BoxRow, stack_rows
from datagen.world.house import XY, Furniture, House
from datagen.world.navigation.grid import (
    CELL_SIZE_M,
    ReachabilityGrid,
    fill_polygon,
    find_largest_component,
    find_room_center_cell,
    rasterize_clearance,
)
from datagen.world.navigation.obstacles import (
    compute_compartment_boxes,
    compute_fixed_boxes,
    compute_mechanism_boxes,
    compute_wall_boxes,
)

_NO_ROOM_ID = -1
_ROOM_INSET_CELLS = 7  # A room visit ends at least this many cells from every edge of the room.


class RoomGrid:
    """The room id of each grid cell of a house."""

    def __init__(self, house: House) -> None:
        corners = np.array([corner for room in house.rooms for corner in room.polygon])
        # Offset the grid from round coordinates, where floating-point rounding would decide which cells are free.
        low = corners.min(axis=0) - CELL_SIZE_M * 0.5237
        self.origin = float(low[0]), float(low[1])
        shape = np.ceil((corners.max(axis=0) - low) / CELL_SIZE_M).astype(int) + 1
        self.room_ids = np.full(shape, _NO_ROOM_ID, np.int32)
        for room in house.rooms:
            fill_polygon(self.room_ids, self.origin, np.array(room.polygon, dtype=float), room.id)

    def get_room_ids(self, xy: np.ndarray) -> np.ndarray:
        """Return the room id of each point of `xy` (..., 2), or -1 for a point outside all rooms."""
        cells = np.rint((xy - self.origin) / CELL_SIZE_M).astype(int)
        cells = np.clip(cells, 0, np.array(self.room_ids.shape) - 1)  # Border cells are outside all rooms.
        return self.room_ids[cells[..., 0], cells[..., 1]]

    def get_cell_centers(self, cells: np.ndarray) -> np.ndarray:
        """Return the centers (N, 2) of the cells selected by the boolean mask `cells`."""
        return np.argwhere(cells) * CELL_SIZE_M + self.origin


class OccupancyMap:
    """The obstacles of a house, with some fixtures open.

    `with_furniture` and `without_furniture` return modified copies and leave the original unchanged.
    """

    def __init__(
        self, house: House, max_clearance_m: float = 0.0, open_fractions: Mapping[str, float] | None = None
    ) -> None:
        """Rasterize the obstacles of `house`.

        `clearance` is exact up to `max_clearance_m`: planning needs only its sign, while driving needs its value.
        `open_fractions` maps each open fixture's name to its fraction of travel, and defaults to the initial state.
        """
        if open_fractions is None:
            open_fractions = {furniture.name: 1.0 for furniture in house.furniture if furniture.starts_open}
        self.room_grid = RoomGrid(house)
        self._max_clearance_m = max_clearance_m
        self._wall_boxes = compute_wall_boxes(house)
        self._fixed_boxes = {furniture.name: compute_fixed_boxes(furniture) for furniture in house.furniture}
        self._mechanism_boxes = {
            furniture.name: compute_mechanism_boxes(furniture, open_fractions.get(furniture.name, 0.0))
            for furniture in house.furniture
        }
        self.clearance = self._compute_clearance_grid()

    def with_furniture(self, furniture: Furniture, is_open: bool = False) -> OccupancyMap:
        """Return a copy with `furniture` added.

        With `is_open`, its mechanism is an obstacle in both the closed and the open position.
        """
        fixed_boxes = compute_fixed_boxes(furniture)
        mechanism_boxes = compute_mechanism_boxes(furniture, 0.0)
        if is_open:
            mechanism_boxes += compute_mechanism_boxes(furniture, 1.0)
        updated_map = self._copy_with_boxes(
            {**self._fixed_boxes, furniture.name: fixed_boxes},
            {**self._mechanism_boxes, furniture.name: mechanism_boxes},
        )
        updated_map.clearance = self.clearance.copy()
        added_boxes = stack_rows(fixed_boxes + mechanism_boxes)
        rasterize_clearance(updated_map.clearance, self.room_grid.origin, added_boxes, self._max_clearance_m)
        return updated_map

    def without_furniture(self, names: Iterable[str]) -> OccupancyMap:
        """Return a copy without the furniture in `names`."""
        excluded_names = set(names)
        updated_map = self._copy_with_boxes(
            _exclude_names(self._fixed_boxes, excluded_names), _exclude_names(self._mechanism_boxes, excluded_names)
        )
        updated_map.clearance = updated_map._compute_clearance_grid()
        return updated_map

    def block_rooms(self, room_ids: Iterable[int]) -> None:
        """Mark the rooms in `room_ids` as occupied, in place. Call this before `grid` is first read and cached."""
        from scipy import ndimage  # Imported lazily: it is slow to import, and planning does not need it.

        blocked_mask = np.isin(self.room_grid.room_ids, list(room_ids))
        self.clearance[ndimage.binary_dilation(blocked_mask, iterations=2)] = -1.0

    def _compute_clearance_grid(self) -> np.ndarray:
        clearance = np.where(self.room_grid.room_ids == _NO_ROOM_ID, -1.0, self._max_clearance_m)
        rasterize_clearance(clearance, self.room_grid.origin, self.boxes, self._max_clearance_m)
        return clearance

    def _copy_with_boxes(
        self, fixed_boxes: dict[str, list[BoxRow]], mechanism_boxes: dict[str, list[BoxRow]]
    ) -> OccupancyMap:
        updated_map = copy.copy(self)
        updated_map._fixed_boxes = fixed_boxes
        updated_map._mechanism_boxes = mechanism_boxes
        for cached_attribute in ("boxes", "grid"):
            vars(updated_map).pop(cached_attribute, None)
        return updated_map

    @cached_property
    def boxes(self) -> np.ndarray:
        return stack_rows(self._wall_boxes + _flatten_boxes(self._fixed_boxes) + _flatten_boxes(self._mechanism_boxes))

    @cached_property
    def grid(self) -> ReachabilityGrid:
        """The reachable cells, defined as the largest connected component of free floor."""
        return ReachabilityGrid(self.room_grid.origin, find_largest_component(self.clearance >= 0))

    def get_furniture_boxes(self, name: str) -> np.ndarray:
        return stack_rows(self._fixed_boxes[name] + self._mechanism_boxes[name])

    def get_boxes_excluding_mechanism(self, name: str) -> np.ndarray:
        mechanism_boxes = _flatten_boxes(self._mechanism_boxes, {name})
        return stack_rows(self._wall_boxes + _flatten_boxes(self._fixed_boxes) + mechanism_boxes)

    def get_boxes_excluding(self, names: Iterable[str]) -> np.ndarray:
        excluded_names = set(names)
        fixed_boxes = _flatten_boxes(self._fixed_boxes, excluded_names)
        mechanism_boxes = _flatten_boxes(self._mechanism_boxes, excluded_names)
        return stack_rows(self._wall_boxes + fixed_boxes + mechanism_boxes)

    def get_receptacle_obstacles(self, receptacle: Furniture) -> np.ndarray:
        """Return the boxes that the arm must avoid when it reaches into the open `receptacle`."""
        return np.vstack(
            [self.get_boxes_excluding([receptacle.name]), stack_rows(compute_compartment_boxes(receptacle))]
        )

    def find_room_center(self, room_id: int) -> XY | None:
        """Return the reachable point nearest to the center of room `room_id` and away from its edges, or None."""
        i, j = find_room_center_cell(
            self.room_grid.room_ids, room_id, self.grid.reachable, self.clearance, _ROOM_INSET_CELLS
        )
        if i < 0:
            return None
        return self.room_grid.origin[0] + i * CELL_SIZE_M, self.room_grid.origin[1] + j * CELL_SIZE_M


def _flatten_boxes(boxes_by_name: Mapping[str, list[BoxRow]], excluded_names: Container[str] = ()) -> list[BoxRow]:
    return [box for name, boxes in boxes_by_name.items() if name not in excluded_names for box in boxes]


def _exclude_names(boxes_by_name: Mapping[str, list[BoxRow]], names: Container[str]) -> dict[str, list[BoxRow]]:
    return {name: boxes for name, boxes in boxes_by_name.items() if name not in names}
