"""Minimal houses and bounding-box functions for the catalog tests. Bounds are (low corner, high corner) pairs."""

from functools import cache
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from datagen.world.catalog import MESHES
from datagen.world.house import Finish, House, Room

CUBE_CORNERS = np.array(list(product((-1, 1), repeat=3)))
TESTED_STYLES = range(48)


def make_room(room_id, *polygon):
    return Room(room_id, "hall", f"hall {room_id}", polygon, Finish((0.7, 0.6, 0.5), "planks"), Finish((0.9, 0.9, 0.9)))


def make_single_room_house(furniture, objects=()):
    """Return a house with one room, large enough to keep `furniture` away from the robot at the origin."""
    room = make_room(0, (-2, -3), (9, -3), (9, 9), (-2, 9))
    return House("single_room", (room,), (), tuple(furniture), tuple(objects))


@cache
def get_mesh_vertices(mesh_name):
    return MESHES[mesh_name]().vertices


def compute_bounds(part):
    """Return axis-aligned bounds that contain `part`."""
    if part.shape == "mesh":
        points = get_mesh_vertices(part.mesh) * part.size
    elif part.shape in ("cylinder", "capsule"):
        radius, half_length = part.size
        cap_length = radius if part.shape == "capsule" else 0
        points = CUBE_CORNERS * (radius, radius, half_length + cap_length)
    else:
        points = CUBE_CORNERS * part.size
    transformed_points = Rotation.from_euler("XYZ", part.euler).apply(points) + part.pos
    return transformed_points.min(axis=0), transformed_points.max(axis=0)


def contains_bounds(outer, inner, tolerance=1e-9):
    margins = [np.subtract(inner[0], outer[0]), np.subtract(outer[1], inner[1])]
    return bool(np.min(margins) >= -tolerance)


def overlaps_bounds(first, second):
    return bool(np.all(np.minimum(first[1], second[1]) - np.maximum(first[0], second[0]) > 1e-9))


def get_solid_parts(parts):
    """Return the solid `parts` without their finishes, so that only their geometry is compared."""
    return [part._replace(finish=None) for part in parts if part.solid]


def compute_solid_bounds(parts):
    return [compute_bounds(part) for part in parts if part.solid]
