"""Base poses from which `exo_camera_1` shows an object, a surface or the inside of a receptacle."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from datagen.oracle.base_poses import BasePoseCandidates, find_base_pose_candidates
from datagen.oracle.controller import RobotController
from datagen.world.catalog import get_layout, get_object_spec
from datagen.world.design.specs import Surface
from datagen.world.geometry import select_nearby_boxes
from datagen.world.house import XYZ, BasePose, Furniture
from datagen.world.navigation.base_pose_search import compute_view_depths
from datagen.world.navigation.obstacles import compute_compartment_floor

_EDGE_INSET_M = 0.045  # minimum distance from an object's center to the edge of its surface
_POINT_SPACING_M = 0.14
_MAX_POINTS_PER_AXIS = 7
_YAW_OFFSETS_RAD = (0.0, -0.6, 0.5)  # relative to facing the center of the furniture
_PREFERRED_VIEW_DISTANCE_M = 0.85
_SEARCH_MARGIN_M = 1.0
_CLEAR_VIEW_DEPTH_M = 1.05  # At this camera depth, an egg covers 150 pixels.
_MAX_VIEW_DEPTH_M = 2.0


def find_object_view_poses(controller: RobotController, obj: str) -> BasePoseCandidates:
    occupancy_map = controller.get_path_planner().occupancy_map
    location = controller.get_symbolic_state().objects[obj]
    center = np.add(location.pos, (0, 0, get_object_spec(controller.house.objects_by_name[obj]).size[2] / 2))
    return find_base_pose_candidates(
        occupancy_map, occupancy_map.boxes, center, controller.base_target, _PREFERRED_VIEW_DISTANCE_M, for_viewing=True
    )


def iter_furniture_view_poses(
    controller: RobotController, furniture_name: str, target_points: Sequence[XYZ] = ()
) -> Iterator[BasePose]:
    """Yield base poses in the furniture's room, each greedily covering the most points that are not yet seen.

    The points are `target_points` if given, and otherwise a grid on the open compartment or on the surfaces.
    """
    furniture = controller.house.furniture_by_name[furniture_name]
    occupancy_map = controller.get_path_planner().occupancy_map
    layout = get_layout(furniture)
    boxes = occupancy_map.boxes
    if layout.compartment and controller.is_fully_open(furniture_name):
        points = _sample_surface_points(furniture, [compute_compartment_floor(furniture)])
        boxes = occupancy_map.get_receptacle_obstacles(furniture)
    elif layout.surfaces:
        points = _sample_surface_points(furniture, layout.surfaces)
    else:
        points = np.array(
            [furniture.transform_to_world((furniture.size[0] / 2 + 0.08, 0.0, min(furniture.size[2] / 2, 1.0)))]
        )
    points = np.array(target_points) if target_points else points
    x, y = points[:, :2].mean(axis=0).tolist()
    search_radius_m = math.hypot(*np.ptp(points[:, :2], axis=0)) / 2 + _SEARCH_MARGIN_M
    candidate_mask = occupancy_map.grid.reachable & (occupancy_map.room_grid.room_ids == furniture.room)
    candidate_mask[::2] = candidate_mask[:, ::2] = False
    xy = occupancy_map.room_grid.get_cell_centers(candidate_mask)
    xy = xy[np.hypot(*(xy - (x, y)).T) < search_radius_m + 0.5]
    poses = np.vstack(
        [np.column_stack([xy, np.arctan2(y - xy[:, 1], x - xy[:, 0]) + yaw_offset]) for yaw_offset in _YAW_OFFSETS_RAD]
    )
    depth = compute_view_depths(select_nearby_boxes(boxes, x, y, search_radius_m + 0.9), poses, points)
    gains = 0.6 * (depth < _MAX_VIEW_DEPTH_M) + 0.4 * (depth < _CLEAR_VIEW_DEPTH_M)
    costs = 0.3 * np.hypot(x - poses[:, 0], y - poses[:, 1]) + 0.1 * np.repeat(np.abs(_YAW_OFFSETS_RAD), len(xy))
    while gains.any():
        best_index = np.where(gains.any(axis=1), gains.sum(axis=1) - costs, -np.inf).argmax()
        yield BasePose(*poses[best_index].tolist())
        gains = np.maximum(gains - gains[best_index], 0.0)


def find_nearest_facing_pose(controller: RobotController, furniture_name: str) -> BasePose:
    """Return the reachable base pose nearest to `furniture_name` that faces it, preferably in the same room."""
    x, y, _ = controller.house.furniture_by_name[furniture_name].pos
    occupancy_map = controller.get_path_planner().occupancy_map
    xy = occupancy_map.room_grid.get_cell_centers(occupancy_map.grid.reachable)
    is_in_other_room = (
        occupancy_map.room_grid.get_room_ids(xy) != controller.house.furniture_by_name[furniture_name].room
    )
    base_x, base_y = xy[(np.hypot(*(xy - (x, y)).T) + 10.0 * is_in_other_room).argmin()].tolist()
    return BasePose(base_x, base_y, math.atan2(y - base_y, x - base_x))


def _sample_surface_points(furniture: Furniture, surfaces: Sequence[Surface]) -> np.ndarray:
    points = []
    for lo, hi, z in surfaces:
        xs, ys = (
            np.linspace(
                low + _EDGE_INSET_M,
                high - _EDGE_INSET_M,
                min(_MAX_POINTS_PER_AXIS, 2 + int((high - low) / _POINT_SPACING_M)),
            ).tolist()
            for low, high in zip(lo, hi, strict=True)
        )
        points += [furniture.transform_to_world((x, y, z + 0.02)) for x in xs for y in ys]
    return np.array(points)
