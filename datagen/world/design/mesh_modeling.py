"""Triangle meshes and primitives that build them: lofts, surfaces of revolution, tubes and cuboids."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from datagen.world.geometry import XY, XYZ


class Mesh(NamedTuple):
    vertices: np.ndarray  # (V, 3)
    faces: np.ndarray  # (F, 3), counterclockwise when viewed from outside
    uv: np.ndarray | None = None  # (V, 2); as in OBJ files, (0, 0) is the lower left corner of the texture

    def translate(self, offset: ArrayLike) -> Mesh:
        return self._replace(vertices=self.vertices + offset)

    def scale(self, factors: ArrayLike) -> Mesh:
        return self._replace(vertices=self.vertices * np.asarray(factors))

    def rotate(self, axis: str, degrees: float) -> Mesh:
        first_axis, second_axis = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}[axis]
        plane = (self.vertices[:, first_axis] + 1j * self.vertices[:, second_axis]) * np.exp(1j * np.radians(degrees))
        vertices = self.vertices.copy()
        vertices[:, first_axis] = plane.real
        vertices[:, second_axis] = plane.imag
        return self._replace(vertices=vertices)

    def normalize_bounds(self) -> Mesh:
        """Return the mesh translated and scaled to fill the cube from -1 to 1."""
        lo, hi = self.vertices.min(axis=0), self.vertices.max(axis=0)
        return self.translate(-(lo + hi) / 2).scale(2 / (hi - lo))

    def project_uv(self, right: XYZ, up: XYZ, copies: tuple[int, int] = (1, 1)) -> Mesh:
        """Return the mesh with one image mapped by planar projection onto the `right` and `up` directions.

        `copies` is the number of horizontal and vertical repeats of the image in the texture.
        """
        projected = self.vertices @ np.transpose([right, up])
        return self._replace(
            uv=(0.004 + 0.992 * (projected - projected.min(axis=0)) / np.ptp(projected, axis=0)) / copies
        )

    def assign_ring_uv(self, *ring_us: float) -> Mesh:
        """Return a lofted mesh whose ring i samples the texture at `ring_us[i]`. One value colors the whole mesh."""
        vertex_us = np.repeat(ring_us, len(self.vertices) // len(ring_us))
        return self._replace(uv=np.column_stack([vertex_us, np.full(len(vertex_us), 0.5)]))


def merge_meshes(*meshes: Mesh) -> Mesh:
    vertex_offsets = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
    faces = [mesh.faces + offset for mesh, offset in zip(meshes, vertex_offsets, strict=True)]
    uvs = [mesh.uv for mesh in meshes if mesh.uv is not None]
    uv = np.concatenate(uvs) if len(uvs) == len(meshes) else None
    return Mesh(np.concatenate([mesh.vertices for mesh in meshes]), np.concatenate(faces), uv)


def loft_rings(rings: ArrayLike, capped: bool = True) -> Mesh:
    """Return the surface through `rings`, of shape (rings, sides, 3). If `capped`, close both ends.

    Each ring runs counterclockwise about the direction to the next ring.
    """
    points = np.asarray(rings, dtype=float)
    index = np.arange(points.shape[0] * points.shape[1]).reshape(points.shape[:2])
    next_index = np.roll(index, -1, axis=1)
    triangles = [(index[:-1], next_index[:-1], next_index[1:]), (index[:-1], next_index[1:], index[1:])]
    if capped:
        fan_center = np.zeros_like(index[0, 2:])
        triangles += [
            (fan_center, index[0, 2:], index[0, 1:-1]),
            (fan_center + index[-1, 0], index[-1, 1:-1], index[-1, 2:]),
        ]
    faces = np.concatenate([np.stack(corners, axis=-1).reshape(-1, 3) for corners in triangles])
    return Mesh(points.reshape(-1, 3), faces)


def _sample_unit_circle(side_count: int) -> tuple[np.ndarray, np.ndarray]:
    angles = np.linspace(0, 2 * np.pi, side_count, endpoint=False)
    return np.cos(angles), np.sin(angles)


def revolve_profile(profile: Sequence[XY], side_count: int = 16, squareness: float = 0.0, capped: bool = True) -> Mesh:
    """Return the surface of revolution about z of the (radius, z) points in `profile`.

    The profile starts at the underside, goes up the outside and then down any cavity. `squareness` deforms the
    cross-section from a circle (0) toward a square (1).
    """
    cos, sin = (
        np.sign(component) * np.abs(component).round(9) ** (1 - squareness)
        for component in _sample_unit_circle(side_count)
    )
    rings = [np.stack([radius * cos, radius * sin, np.full(side_count, z)], axis=1) for radius, z in profile]
    return loft_rings(rings, capped)


def make_ellipsoid(radii: ArrayLike, center: XYZ = (0.0, 0.0, 0.0), side_count: int = 12) -> Mesh:
    latitudes = np.linspace(-1.4, 1.4, side_count // 2 + 1)
    profile = [(np.cos(latitude), np.sin(latitude) / np.sin(1.4)) for latitude in latitudes]
    return revolve_profile(profile, side_count).scale(radii).translate(center)


def make_tube(path: ArrayLike, radius: ArrayLike, side_count: int = 6) -> Mesh:
    """Return a tube along `path`, which must be roughly planar. `radius` is a scalar or one value per point."""
    points = np.asarray(path, dtype=float)
    tangents = np.gradient(points, axis=0)
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True)
    normals = np.cross(np.linalg.svd(tangents)[2][-1], tangents)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    cos, sin = _sample_unit_circle(side_count)
    radial_directions = normals[:, None] * cos[:, None] + np.cross(tangents, normals)[:, None] * sin[:, None]
    return loft_rings(points[:, None] + np.reshape(radius, (-1, 1, 1)) * radial_directions)


def make_arc(center: XYZ, radii: XY, start_deg: float, end_deg: float, point_count: int = 8) -> np.ndarray:
    """Return `point_count` points of an elliptical arc in the x-z plane. Angles increase from +x toward +z."""
    angles = np.radians(np.linspace(start_deg, end_deg, point_count))
    return np.stack([radii[0] * np.cos(angles), np.zeros(point_count), radii[1] * np.sin(angles)], axis=1) + center


def make_cuboid(xs: XY, ys: XY, zs: XY) -> Mesh:
    corners = [(xs[0], ys[0]), (xs[1], ys[0]), (xs[1], ys[1]), (xs[0], ys[1])]
    return loft_rings([[(x, y, z) for x, y in corners] for z in zs])


def make_rounded_cuboid(half_extents: XYZ, radius: float, steps: int = 3) -> Mesh:
    """Return a box centered on the origin, with edges rounded to `radius` by `steps` facets."""
    quarter_angles = np.linspace(0, np.pi / 2, steps + 1)
    azimuths = np.concatenate([quarter_angles + quadrant * np.pi / 2 for quadrant in range(4)])
    signs = np.repeat([(1, 1), (-1, 1), (-1, -1), (1, -1)], steps + 1, axis=0)
    inner_half_extents = np.subtract(half_extents, radius)
    outward = np.stack([np.cos(azimuths), np.sin(azimuths)], axis=1)
    levels = [(-1, angle) for angle in quarter_angles[::-1]] + [(1, angle) for angle in quarter_angles]
    rings = []
    for z_sign, tilt in levels:
        xy = signs * inner_half_extents[:2] + radius * max(np.cos(tilt), 0.1) * outward
        rings.append(np.column_stack([xy, np.full(len(xy), z_sign * (inner_half_extents[2] + radius * np.sin(tilt)))]))
    return loft_rings(rings)


def repeat_around_z(mesh: Mesh, count: int) -> Mesh:
    """Return `count` copies of `mesh`, rotated evenly about z and merged."""
    return merge_meshes(*(mesh.rotate("z", 360 * i / count) for i in range(count)))
