"""Conservative visibility of furniture while the robot works at the front center of a station and faces it."""

import itertools
import math

import numpy as np

from datagen.utils.jit import cached_njit
from datagen.world.catalog import get_layout
from datagen.world.geometry import has_line_of_sight, stack_rows
from datagen.world.house import Furniture, House
from datagen.world.navigation.obstacles import compute_wall_boxes

FACING_TOLERANCE_RAD = 0.3
# Possible camera positions, relative to the center of the station's front face.
_CAMERA_FRONT_OFFSETS_M = (0.2, 0.55, 0.9)
_CAMERA_LATERAL_OFFSETS_M = np.linspace(-0.8, 0.8, 9).tolist()
# The exo cameras face forward, so points farther than this from the station's front are behind their view.
_EXO_VIEW_LIMIT_M = 1.2
# The wrist camera also looks down and backward. Its limit is largest at floor level and decreases with height.
_WRIST_VIEW_LIMIT_M = 3.3
_WRIST_VIEW_LIMIT_SLOPE = 2.0
_EDGE_FRACTIONS = np.linspace(-0.5, 0.5, 9).tolist()
_UNIT_SQUARE_PERIMETER = np.array(
    [(x, y) for x in _EDGE_FRACTIONS for y in _EDGE_FRACTIONS if max(abs(x), abs(y)) == 0.5]
)
_RAY_HEIGHT_M = 1.0


class VisibleRegion:
    """The region that the cameras may see from `station`.

    Only walls count as occluders, so hidden furniture stays hidden when other furniture is added or removed.
    """

    def __init__(self, house: House, station: Furniture) -> None:
        self._walls = stack_rows(compute_wall_boxes(house))
        half_depth = station.size[0] / 2
        offsets = itertools.product(_CAMERA_FRONT_OFFSETS_M, _CAMERA_LATERAL_OFFSETS_M)
        local_positions = np.array([(half_depth + forward, lateral) for forward, lateral in offsets])
        positions = _transform_points_to_world(station, local_positions)
        center = np.array([station.pos[:2]])
        sees_station = [_has_any_line_of_sight(self._walls, position[None], center) for position in positions]
        self._camera_positions = positions[sees_station]
        self._front_direction = np.array([math.cos(station.yaw), math.sin(station.yaw)])
        self._front_offset = float(center[0] @ self._front_direction) + half_depth

    def is_visible(self, furniture: Furniture) -> bool:
        """Return whether an exo camera may see `furniture`, or any camera may see objects on its surfaces."""
        perimeter = _transform_points_to_world(furniture, _UNIT_SQUARE_PERIMETER * furniture.size[:2])
        heights = (furniture.pos[2] + surface.z for surface in get_layout(furniture).surfaces)
        wrist_limits = (_WRIST_VIEW_LIMIT_M - _WRIST_VIEW_LIMIT_SLOPE * z for z in heights)
        view_limit = max([_EXO_VIEW_LIMIT_M, *wrist_limits])
        in_range = perimeter @ self._front_direction < self._front_offset + view_limit
        return _has_any_line_of_sight(self._walls, perimeter[in_range], self._camera_positions)


def _transform_points_to_world(furniture: Furniture, points: np.ndarray) -> np.ndarray:
    cos, sin = math.cos(furniture.yaw), math.sin(furniture.yaw)
    return np.asarray(points @ np.array([[cos, sin], [-sin, cos]]) + furniture.pos[:2])


@cached_njit()
def _has_any_line_of_sight(walls: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> bool:
    for start in starts:
        for end in ends:
            if has_line_of_sight(walls, (start[0], start[1], _RAY_HEIGHT_M), (end[0], end[1], _RAY_HEIGHT_M), 0.0):
                return True
    return False
