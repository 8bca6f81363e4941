"""Finds the orientation in which a model rests on a table."""

import math

import numpy as np
import shapely
import trimesh
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

_DOWN = np.array([0.0, 0.0, -1.0])
_MIN_TIPPING_ANGLE_RAD = math.radians(8)
_MAX_CORRECTION_RAD = math.radians(25)
_CONTACT_TOLERANCE_FRACTION = 0.015  # of the model's longest extent; a scanned underside is never exactly flat
_MAX_CANDIDATE_FACES = 200


def find_resting_rotation(points: np.ndarray, up: np.ndarray) -> np.ndarray:
    """Return the matrix that rotates `points` (N, 3) into a stable pose in which they are narrowest along y.

    The pose in which `up` points up is kept if it is stable, or corrected if a stable pose is near it. Otherwise the
    result is the pose that is hardest to tip over.
    """
    hull = trimesh.convex.convex_hull(points)
    tilt = _compute_tilt(_find_resting_direction(hull, -up))
    yaw = _find_narrowest_yaw((hull.vertices @ tilt.T)[:, :2])
    return np.asarray(Rotation.from_euler("z", -yaw).as_matrix() @ tilt)


def _find_resting_direction(hull: trimesh.Trimesh, preferred_direction: np.ndarray) -> np.ndarray:
    """Return the direction, in the frame of `hull`, that points down when it rests."""
    largest_faces = np.argsort(-hull.area_faces, kind="stable")[:_MAX_CANDIDATE_FACES]
    directions = [preferred_direction, *hull.face_normals[largest_faces]]
    for direction in sorted(directions, key=lambda direction: -direction @ preferred_direction):
        is_near = direction @ preferred_direction >= math.cos(_MAX_CORRECTION_RAD)
        if is_near and _compute_tipping_angle(hull, direction) >= _MIN_TIPPING_ANGLE_RAD:
            return direction
    return max(directions, key=lambda direction: _compute_tipping_angle(hull, direction))


def _compute_tilt(direction: np.ndarray) -> np.ndarray:
    """Return the smallest rotation that turns `direction` downwards."""
    return np.asarray(trimesh.geometry.align_vectors(direction, _DOWN)[:3, :3])


def _compute_tipping_angle(hull: trimesh.Trimesh, direction: np.ndarray) -> float:
    """Return the angle by which `hull` must be tilted to fall over when `direction` points down; 0 if unstable."""
    points = (hull.vertices - hull.center_mass) @ _compute_tilt(direction).T
    floor_z = points[:, 2].min()
    contacts = points[points[:, 2] < floor_z + _CONTACT_TOLERANCE_FRACTION * hull.extents.max(), :2]
    support = shapely.convex_hull(shapely.multipoints(contacts))
    if not support.area or not shapely.contains_xy(support, 0, 0):
        return 0.0
    return math.atan2(support.boundary.distance(shapely.Point(0, 0)), -floor_z)


def _find_narrowest_yaw(points_xy: np.ndarray) -> float:
    """Return the direction across which `points_xy` are narrowest, which is always that of an edge of their hull."""
    hull = ConvexHull(points_xy)
    normals = hull.equations[:, :2]
    normal_x, normal_y = normals[np.ptp(points_xy[hull.vertices] @ normals.T, axis=0).argmin()]
    return math.atan2(-normal_x, normal_y)
