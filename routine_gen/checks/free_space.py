"""Tests whether a reserved pose inside a closed receptacle is free in a simulated state."""

import math
from collections.abc import Sequence

import numpy as np

from datagen.planning.symbolic_state import SymbolicState
from datagen.world.catalog import OBJECTS, get_layout
from datagen.world.geometry import (
    COS,
    HALF_X,
    HALF_Y,
    SIN,
    X,
    Y,
    compute_squared_distance,
    make_box_row,
    quaternion_to_yaw,
)
from datagen.world.house import XYZ, House
from datagen.world.navigation.obstacles import compute_object_box
from routine_gen.schema import ReservedPose

_FLOOR_TOLERANCE_M = 0.005  # Maximum vertical distance between a pose and the receptacle's floor.
_RING_ANGLES = np.linspace(0.0, math.tau, 32, endpoint=False)
_UNIT_DISK_POINTS = np.concatenate(
    [scale * np.column_stack([np.cos(_RING_ANGLES), np.sin(_RING_ANGLES)]) for scale in (1.0, 0.5, 0.0)]
)
_UNIT_BOX_CORNERS = np.array([[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]])


def is_pose_free(house: House, state: SymbolicState, pose: ReservedPose, other_poses: Sequence[ReservedPose]) -> bool:
    """Return whether the object of `pose` fits inside its receptacle, clear of `state`'s contents and `other_poses`."""
    receptacle = house.furniture_by_name[pose.receptacle_id]
    compartment = get_layout(receptacle).compartment
    if compartment is None:
        return False
    category = house.objects_by_name[pose.obj].category
    box = np.array(compute_object_box(category, pose.pos, pose.yaw))
    compartment_box = np.array(make_box_row(compartment.box, receptacle.pos, receptacle.yaw))
    floor, ceiling = (receptacle.pos[2] + corner[2] for corner in compartment.box)
    if abs(pose.pos[2] - floor) > _FLOOR_TOLERANCE_M or floor + OBJECTS[category].size[2] > ceiling:
        return False
    if any(
        compute_squared_distance(compartment_box, x, y) > 0 for x, y in _compute_world_points(box, _UNIT_BOX_CORNERS)
    ):
        return False
    contents = [
        (house.objects_by_name[name].category, object_state.pos, quaternion_to_yaw(object_state.quat))
        for name, object_state in state.objects.items()
        if (object_state.relation, object_state.support) == ("in", receptacle.name)
    ]
    reserved = [(house.objects_by_name[other.obj].category, other.pos, other.yaw) for other in other_poses]
    return not any(_overlaps_box(box, *neighbor) for neighbor in contents + reserved)


def _overlaps_box(box: np.ndarray, category: str, pos: XYZ, yaw: float) -> bool:
    """Return whether an object of `category` at `pos` and `yaw` overlaps `box`.

    An object that rolls, or is about as wide as it is long, is modeled as round.
    """
    length, width, _ = OBJECTS[category].size
    outline = _UNIT_DISK_POINTS
    if not (OBJECTS[category].rolls or math.isclose(length, width, rel_tol=0.1)):
        outline = _UNIT_DISK_POINTS / np.maximum(np.abs(_UNIT_DISK_POINTS).max(axis=1, keepdims=True), 0.5)
    points = _compute_world_points(np.array(compute_object_box(category, pos, yaw)), outline)
    return any(compute_squared_distance(box, x, y) == 0 for x, y in points)


def _compute_world_points(box: np.ndarray, normalized_points: np.ndarray) -> list[list[float]]:
    """Return the world xy of `normalized_points` (N, 2), which are in units of the half sizes of `box`."""
    local_x, local_y = (normalized_points * box[[HALF_X, HALF_Y]]).T
    xs = box[X] + box[COS] * local_x - box[SIN] * local_y
    ys = box[Y] + box[SIN] * local_x + box[COS] * local_y
    return np.column_stack([xs, ys]).tolist()
