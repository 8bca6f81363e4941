"""Creates furniture at positions in a room, and places objects on its surfaces."""

import math
from dataclasses import dataclass, field
from random import Random
from typing import Literal

from datagen.world.building_shell import WALL_HALF_THICKNESS_M
from datagen.world.catalog import FURNITURE, OBJECTS, get_layout
from datagen.world.geometry import round_xy_to_mm
from datagen.world.house import STYLE_COUNT, XY, XYZ, Furniture, SceneObject, Window
from datagen.world.sources.builtin.free_space import (
    AISLE_WIDTH_M,
    FreeSpace,
    Interval,
    Rect,
    WallPosition,
    wall_frame_to_xy,
)

_YAW_BY_WALL = 0.0, math.pi / 2, math.pi, -math.pi / 2
_MIN_TALL_HEIGHT_M = 1.0  # Taller furniture covers the wall behind it. Window sills are just above this height.
_GRIPPER_CLEARANCE_M = 0.11  # On each side of a free object.


class InsufficientSpaceError(Exception):
    """A required room, door or furniture item does not fit the floor plan."""


@dataclass
class RoomPlan:
    """The geometry of a room before it is furnished."""

    id: int
    kind: str
    wall_frame_rects: tuple[Rect, ...]  # The room's rectangle in the frame of each wall.
    free_space: FreeSpace
    # Per wall, the intervals with another room behind them.
    interior_wall_intervals: tuple[list[Interval], ...] = field(default_factory=lambda: ([], [], [], []))
    corner_cutout: tuple[int, float, float] | None = None  # (wall, depth, width) of a removed corner.

    def compute_polygon(self) -> tuple[XY, ...]:
        corners: list[XY] = []
        for wall, (v, u, _, _) in enumerate(self.wall_frame_rects):
            if self.corner_cutout and self.corner_cutout[0] == wall:
                _, depth, width = self.corner_cutout
                corners += (
                    wall_frame_to_xy(wall, v, u + width),
                    wall_frame_to_xy(wall, v + depth, u + width),
                    wall_frame_to_xy(wall, v + depth, u),
                )
            else:
                corners.append(wall_frame_to_xy(wall, v, u))
        return tuple(corners)


class SurfaceAllocator:
    """Allocates strips of the main surface of `furniture` from its ends, so that its center stays free."""

    def __init__(self, furniture: Furniture) -> None:
        self.furniture = furniture
        (self.back_x, lo), (self.front_x, hi), self.z = get_layout(furniture).surfaces[0]
        self._free_intervals = [(lo, hi)]

    def allocate_end_strip(self, width: float, rng: Random) -> float | None:
        """Allocate a full-depth strip of `width` at the end of a free interval, and return its center y, or None."""
        fitting_indices = [index for index, (lo, hi) in enumerate(self._free_intervals) if hi - lo >= width]
        if not fitting_indices:
            return None
        index = fitting_indices[int(len(fitting_indices) * rng.random())]
        lo, hi = self._free_intervals[index]
        use_low_end = -lo > hi if abs(lo + hi) > 0.01 else rng.random() < 0.5
        self._free_intervals[index] = (lo + width, hi) if use_low_end else (lo, hi - width)
        return lo + width / 2 if use_low_end else hi - width / 2

    def allocate_strip(self, width: float, center: float) -> float:
        """Allocate a strip of `width` as near to `center` as fits, and return its center y.

        This must be the first allocation.
        """
        ((lo, hi),) = self._free_intervals
        center = min(max(center, lo + width / 2), hi - width / 2)
        self._free_intervals = [(lo, center - width / 2), (center + width / 2, hi)]
        return center


@dataclass
class HouseContents:
    """The furniture, objects and windows added to a house so far."""

    furniture: list[Furniture] = field(default_factory=list)
    objects: list[SceneObject] = field(default_factory=list)
    windows: list[Window] = field(default_factory=list)
    surface_allocators: dict[str, SurfaceAllocator] = field(default_factory=dict)
    counts_by_lemma: dict[str, int] = field(default_factory=dict)

    def has_furniture(self, kind: str) -> bool:
        return FURNITURE[kind].lemma in self.counts_by_lemma

    def allocate_name(self, lemma: str) -> str:
        self.counts_by_lemma[lemma] = self.counts_by_lemma.get(lemma, 0) + 1
        return f"{lemma}_{self.counts_by_lemma[lemma]}"

    def get_surface_allocator(self, furniture: Furniture) -> SurfaceAllocator:
        if furniture.name not in self.surface_allocators:
            self.surface_allocators[furniture.name] = SurfaceAllocator(furniture)
        return self.surface_allocators[furniture.name]

    def place_object(self, category: str, support: Furniture, rng: Random) -> bool:
        """Place an object of `category` near the front edge of `support`, with clearance for the gripper.

        Return whether it fits.
        """
        allocator = self.get_surface_allocator(support)
        spec = OBJECTS[category]
        radius = math.hypot(*spec.size[:2]) / 2
        if allocator.front_x - allocator.back_x < 2 * radius + 0.06:
            return False
        y = allocator.allocate_end_strip(2 * max(radius + 0.04, _GRIPPER_CLEARANCE_M) + 0.12 * rng.random(), rng)
        if y is None:
            return False
        x = max(allocator.front_x - radius - 0.03 - 0.06 * rng.random(), (allocator.back_x + allocator.front_x) / 2)
        pos = round_xy_to_mm(support.transform_to_world((x, y, allocator.z)))
        yaw = round(rng.uniform(-math.pi, math.pi), 3)
        name = self.allocate_name(spec.lemma)
        style = int(STYLE_COUNT * rng.random())
        self.objects.append(SceneObject(name, category, support.room, pos, yaw, style, support.name))
        return True


class RoomBuilder:
    """Furnishes one room. In all methods, `size=None` selects the default size of the furniture kind."""

    def __init__(self, room_plan: RoomPlan, contents: HouseContents, rng: Random) -> None:
        self.room_plan = room_plan
        self.free_space = room_plan.free_space
        self.contents = contents
        self.rng = rng
        self._style = int(STYLE_COUNT * rng.random())

    def sample_bernoulli(self, probability: float) -> bool:
        return self.rng.random() < probability

    def sample_length(self, lo: float, hi: float) -> float:
        """Return a uniform length between `lo` and `hi` meters, rounded to decimeters."""
        return round(lo + (hi - lo) * self.rng.random(), 1)

    def add_furniture(
        self, kind: str, center: WallPosition, size: XYZ | None = None, quarter_turns: int = 0, z: float = 0.0
    ) -> Furniture:
        """Add and return furniture of `kind` at `center`, rotated by `quarter_turns`, without reserving floor space."""
        return self._register_furniture(
            kind,
            (*wall_frame_to_xy(*center), z),
            _YAW_BY_WALL[(center.wall + quarter_turns) % 4],
            size or FURNITURE[kind].size,
        )

    def place_on_floor(
        self, kind: str, position: WallPosition, size: XYZ | None = None, front_clearance: float = AISLE_WIDTH_M
    ) -> Furniture:
        """Add and return furniture of `kind` with its back at `position`, and reserve its footprint."""
        size = size or FURNITURE[kind].size
        depth, width, height = size
        self.free_space.reserve_footprint(position, depth, width, front_clearance, is_tall=height > _MIN_TALL_HEIGHT_M)
        return self.add_furniture(kind, position.translate(depth / 2), size)

    def place_against_wall(
        self,
        kind: str,
        size: XYZ | None = None,
        front_clearance: float = AISLE_WIDTH_M,
        endpoint_probability: float = 0.5,
    ) -> Furniture | None:
        """Add and return furniture of `kind` at a random free wall position, or None if it does not fit."""
        size = size or FURNITURE[kind].size
        depth, width, _ = size
        position = self.free_space.sample_wall_position(depth, width, front_clearance, endpoint_probability)
        return position and self.place_on_floor(kind, position, size, front_clearance)

    def place_on_surface(
        self,
        support: Furniture | None,
        kind: str,
        edge: Literal["front", "back"] = "back",
        local_y: float | None = None,
    ) -> None:
        """Place furniture of `kind` along the `edge` of `support` if it fits: at `local_y`, or at an end if that is
        None.
        """
        if support is None:
            return
        allocator = self.contents.get_surface_allocator(support)
        size = FURNITURE[kind].size
        free_depth = allocator.front_x - allocator.back_x - size[0]
        if free_depth < 0:
            return
        if local_y is None:
            y = allocator.allocate_end_strip(size[1] + 0.08, self.rng)
        else:
            y = allocator.allocate_strip(size[1] + 0.04, local_y)
        if y is not None:
            inset = size[0] / 2 + min(0.03, free_depth / 2)
            x = allocator.front_x - inset if edge == "front" else allocator.back_x + inset
            self._register_furniture(
                kind, round_xy_to_mm(support.transform_to_world((x, y, allocator.z))), support.yaw, size, support.name
            )

    def mount_on_wall(self, kind: str, position: WallPosition, size: XYZ, z: float) -> None:
        self.free_space.covered_wall_intervals[position.wall].append(
            (position.u - size[1] / 2, position.u + size[1] / 2)
        )
        wall_face = self.room_plan.wall_frame_rects[position.wall][0] + WALL_HALF_THICKNESS_M
        self.add_furniture(kind, WallPosition(position.wall, wall_face + size[0] / 2, position.u), size, z=z)

    def add_window(self, width: float, sill: float = _MIN_TALL_HEIGHT_M + 0.05) -> None:
        if position := self.free_space.reserve_wall_interval(width, self.room_plan.interior_wall_intervals):
            wall = position.wall
            v = self.room_plan.wall_frame_rects[wall][0]
            endpoints = (
                wall_frame_to_xy(wall, v, position.u - width / 2),
                wall_frame_to_xy(wall, v, position.u + width / 2),
            )
            self.contents.windows.append(Window(self.room_plan.id, *endpoints, sill, 2.1))

    def _register_furniture(
        self, kind: str, pos: XYZ, yaw: float, size: XYZ, support_name: str | None = None
    ) -> Furniture:
        """Create, store and return furniture.

        Floor furniture other than decor shares the room's style, so that chairs and kitchen units match.
        """
        spec = FURNITURE[kind]
        style = int(STYLE_COUNT * self.rng.random()) if pos[2] or "decor" in spec.tags else self._style
        name = self.contents.allocate_name(spec.lemma)
        furniture = Furniture(
            name, kind, self.room_plan.id, pos, yaw, size, style, support_name, "left_open" in spec.tags
        )
        self.contents.furniture.append(furniture)
        return furniture
