"""Tracks the free floor and wall space of one rectangular room.

Coordinates are given in the frame of one of the four walls: `v` points from that wall into the room, and `u` runs along
it. In the frame of wall 0 they equal x and y, and each subsequent frame is rotated by a quarter turn, so furniture with
its back to wall `w` has a yaw of `w` quarter turns.
"""

from random import Random
from typing import NamedTuple

from datagen.world.house import XY

Rect = tuple[float, float, float, float]  # v0, u0, v1, u1
Interval = tuple[float, float]

AISLE_WIDTH_M = 0.85
_WALL_OFFSET_M = 0.04  # From a wall's center line to the back of furniture placed against it.
_AGAINST_WALL_DISTANCE_M = 0.3  # Furniture closer than this to a wall counts as placed against it.
_FURNITURE_GAP_M = 0.02


class WallPosition(NamedTuple):
    """The center of the back face of an item that faces away from `wall`."""

    wall: int
    v: float
    u: float

    def translate(self, delta_v: float, delta_u: float = 0.0) -> WallPosition:
        return WallPosition(self.wall, self.v + delta_v, self.u + delta_u)


def transform_to_wall_frames(rect: Rect, wall: int = 0) -> tuple[Rect, ...]:
    """Return `rect`, which is given in the frame of `wall`, in the frames of walls 0 to 3."""
    v0, u0, v1, u1 = rect
    rotations = rect, (u0, -v1, u1, -v0), (-v1, -u1, -v0, -u0), (-u1, v0, -u0, v1)
    return rotations[-wall:] + rotations[:-wall]


def wall_frame_to_xy(wall: int, v: float, u: float) -> XY:
    """Return the world coordinates, rounded to millimeters, of the point (`v`, `u`) in the frame of `wall`."""
    x, y = ((v, u), (-u, v), (-v, -u), (u, -v))[wall]
    return round(x, 3) + 0.0, round(y, 3) + 0.0  # Adding 0.0 turns -0.0 into 0.0.


def find_free_center_intervals(lo: float, hi: float, occupied: list[Interval], width: float) -> list[Interval]:
    """Return the intervals for the center of an item of `width` that lies in [`lo`, `hi`] and avoids `occupied`."""
    intervals = []
    half_width = width / 2
    for start, end in [*sorted(occupied), (hi, hi)]:
        if start - lo >= width and hi - lo >= width:
            intervals.append((lo + half_width, min(start, hi) - half_width))
        if end > lo:
            lo = end
    return intervals


class FreeSpace:
    """Keeps an aisle between any two footprints that are not on the same wall, so furniture cannot partition a room."""

    def __init__(self, rect: Rect, rng: Random) -> None:
        x0, y0, x1, y1 = rect
        self.bounds = transform_to_wall_frames(
            (x0 + _WALL_OFFSET_M, y0 + _WALL_OFFSET_M, x1 - _WALL_OFFSET_M, y1 - _WALL_OFFSET_M)
        )
        # Per wall, the intervals in which nothing more can be mounted.
        self.covered_wall_intervals: tuple[list[Interval], ...] = ([], [], [], [])
        self._rng = rng
        self._footprints: list[tuple[Rect, ...]] = []
        self._clear_areas: list[tuple[Rect, ...]] = []

    def get_depth(self, wall: int) -> float:
        return self.bounds[wall][2] - self.bounds[wall][0]

    def reserve_clear_area(self, wall: int, rect: Rect) -> None:
        """Keep `rect`, given in the frame of `wall`, free of furniture."""
        self._clear_areas.append(transform_to_wall_frames(rect, wall))

    def reserve_footprint(
        self,
        position: WallPosition,
        depth: float,
        width: float,
        front_clearance: float = AISLE_WIDTH_M,
        is_tall: bool = False,
    ) -> None:
        """Reserve `depth` by `width` at `position`, and keep `front_clearance` free in front of it.

        With `is_tall`, the footprint also covers the adjacent walls.
        """
        wall, v, u = position
        frame_rects = transform_to_wall_frames((v, u - width / 2, v + depth, u + width / 2), wall)
        self._footprints.append(frame_rects)
        if front_clearance:
            self.reserve_clear_area(wall, (v + depth, u - width / 2, v + depth + front_clearance, u + width / 2))
        if is_tall:
            for rect, room_rect, covered in zip(frame_rects, self.bounds, self.covered_wall_intervals, strict=True):
                if rect[0] - room_rect[0] < _AGAINST_WALL_DISTANCE_M:
                    covered.append((rect[1], rect[3]))

    def find_free_intervals(
        self, wall: int, depth: float, width: float, front_clearance: float = AISLE_WIDTH_M, wall_offset: float = 0.0
    ) -> list[Interval]:
        """Return the intervals along `wall` for the center of a footprint of `depth` by `width`.

        With a nonzero `wall_offset`, the footprint is freestanding at that distance from the wall.
        """
        wall_v, lo, opposite_wall_v, hi = self.bounds[wall]
        back_v = wall_v + wall_offset
        front_v = back_v + depth
        if front_v + max(front_clearance, AISLE_WIDTH_M) > opposite_wall_v:
            return []
        occupied = []
        for frame_rects in self._footprints:
            v0, u0, v1, u1 = frame_rects[wall]
            if not wall_offset and v0 - wall_v < _AGAINST_WALL_DISTANCE_M:
                occupied.append((u0 - _FURNITURE_GAP_M, u1 + _FURNITURE_GAP_M))
            elif v0 - AISLE_WIDTH_M < front_v and v1 + AISLE_WIDTH_M > back_v:
                occupied.append((u0 - AISLE_WIDTH_M, u1 + AISLE_WIDTH_M))
            elif v0 < front_v + front_clearance and v1 > back_v:
                occupied.append((u0, u1))
        for frame_rects in self._clear_areas:
            v0, u0, v1, u1 = frame_rects[wall]
            if v0 < front_v and v1 > back_v:
                occupied.append((u0, u1))
        if wall_offset:
            return find_free_center_intervals(lo + AISLE_WIDTH_M, hi - AISLE_WIDTH_M, occupied, width)
        return find_free_center_intervals(lo, hi, occupied, width)

    def sample_wall_order(self) -> list[int]:
        """Return the four wall indices in cyclic order, with a random start and direction."""
        first, step = divmod(int(8 * self._rng.random()), 2)
        return [(first + i * (2 * step + 1)) % 4 for i in range(4)]

    def sample_coordinate(self, intervals: list[Interval], endpoint_probability: float) -> float:
        """Return a random point of `intervals`.

        With `endpoint_probability` it is an endpoint, which keeps the remaining space contiguous.
        """
        random = self._rng.random
        lo, hi = intervals[int(len(intervals) * random())]
        if random() < endpoint_probability:
            return hi if random() < 0.5 else lo
        return lo + (hi - lo) * random()

    def sample_wall_position(
        self, depth: float, width: float, front_clearance: float = AISLE_WIDTH_M, endpoint_probability: float = 0.5
    ) -> WallPosition | None:
        """Return a random free position against any wall for a footprint of `depth` by `width`, or None."""
        for wall in self.sample_wall_order():
            if intervals := self.find_free_intervals(wall, depth, width, front_clearance):
                return WallPosition(wall, self.bounds[wall][0], self.sample_coordinate(intervals, endpoint_probability))
        return None

    def find_adjacent_position(
        self, position: WallPosition, depth: float, width: float, corner_margin: float = 0.0
    ) -> WallPosition | None:
        """Return the free position nearest to `position` on the same wall, or else one on any wall, or None."""
        wall_v, lo, _, hi = self.bounds[position.wall]
        margin = width / 2 + corner_margin
        intervals = self.find_free_intervals(position.wall, depth, width)
        endpoints = [u for interval in intervals for u in interval if lo + margin <= u <= hi - margin]
        if not endpoints:
            return self.sample_wall_position(depth, width + 2 * corner_margin, endpoint_probability=1.0)
        return WallPosition(position.wall, wall_v, min(endpoints, key=lambda u: abs(u - position.u)))

    def sample_freestanding_position(self, depth: float, width: float) -> WallPosition | None:
        """Return a random position with an aisle on all sides of a `depth` by `width` footprint, or None."""
        for wall in self.sample_wall_order():
            free_depth = self.get_depth(wall) - depth - 2 * AISLE_WIDTH_M
            wall_offset = AISLE_WIDTH_M + free_depth * self._rng.random() ** 2
            if free_depth > 0 and (intervals := self.find_free_intervals(wall, depth, width, wall_offset=wall_offset)):
                return WallPosition(wall, self.bounds[wall][0] + wall_offset, self.sample_coordinate(intervals, 0.0))
        return None

    def reserve_wall_interval(
        self, width: float, excluded_intervals: tuple[list[Interval], ...] = ([], [], [], [])
    ) -> WallPosition | None:
        """Reserve `width` of a wall, outside `excluded_intervals`, and return its position, or None."""
        for wall in self.sample_wall_order():
            wall_v, lo, _, hi = self.bounds[wall]
            occupied = self.covered_wall_intervals[wall] + excluded_intervals[wall]
            if intervals := find_free_center_intervals(lo, hi, occupied, width + 0.5):
                u = self.sample_coordinate(intervals, 0.0)
                self.covered_wall_intervals[wall].append((u - width / 2, u + width / 2))
                return WallPosition(wall, wall_v, u)
        return None
