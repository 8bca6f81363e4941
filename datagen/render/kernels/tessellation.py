"""Tessellates MuJoCo's geom types into face batches at several levels of detail (LOD), normalized to [-1, 1]³."""

import math
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from datagen.render.kernels.dtypes import FACE_BATCH_DTYPE, LOD_COUNT
from datagen.render.kernels.simd import LANE_COUNT, jit_kernel

_SEGMENT_COUNTS = (36, 20, 12, 8)  # Around the axis of a curved primitive, per LOD.
_MAX_SINGLE_LOD_FACES = 200  # A mesh with at most this many faces has one LOD.
# Both are fractions of a mesh's largest half size.
_CLUSTER_CELL_SIZES = (1 / 40, 1 / 14, 1 / 6)  # The grid for vertex clustering, per coarser LOD.
_PLANARITY_TOLERANCE = 5e-3  # The maximum distance of a quad's fourth vertex from the plane of the other three.
# The maximum difference of that vertex's normal and uv from the values extrapolated from the other three.
_ATTRIBUTE_TOLERANCES = np.array([0.4, 0.4, 0.4, 0.004, 0.004])
_CREASE_COS = math.cos(math.radians(50))


class TessellatedShape(NamedTuple):
    levels: tuple[np.ndarray, ...]  # `FACE_BATCH_DTYPE` arrays, finest first.
    lod_errors: tuple[float, ...]  # The geometric error of each LOD, as a fraction of the geom's half width.
    fill_ratio: float  # The shape's volume divided by the cube's.


@cache
def tessellate_box() -> TessellatedShape:
    square = np.array([(-1, -1, 1), (1, -1, 1), (1, 1, 1), (-1, 1, 1)], float)
    sides = np.array([np.roll(side, axis, axis=1) for axis in range(3) for side in (square, -square[::-1])])
    normals = np.repeat(sides.mean(axis=1, keepdims=True), 3, axis=1)
    return TessellatedShape((_pack_batches(sides, normals),), (0.0,), 1.0)


@lru_cache(maxsize=256)
def tessellate_capsule(cap_ratio: float) -> TessellatedShape:
    """Tessellate a capsule whose caps take `cap_ratio` of its half height: 1 is a sphere, and 0 a cylinder."""
    levels = tuple(
        _revolve_profile(_build_profile(cap_ratio, segment_count), segment_count) for segment_count in _SEGMENT_COUNTS
    )
    lod_errors = tuple(1 - math.cos(math.pi / segment_count) for segment_count in _SEGMENT_COUNTS)
    return TessellatedShape(levels, lod_errors, math.pi / 4 * (1 - cap_ratio / 3))


def _build_profile(cap_ratio: float, segment_count: int) -> np.ndarray:
    """Return the profile's segments from bottom to top, as (n, 2 ends, 4): radius, z, radial normal and z normal."""
    if cap_ratio == 0:
        ends = [(0, -1, 0, -1), (1, -1, 0, -1), (1, -1, 1, 0), (1, 1, 1, 0), (1, 1, 0, 1), (0, 1, 0, 1)]
        return np.array(ends, float).reshape(3, 2, 4)
    angles = np.linspace(0, math.pi / 2, segment_count // 4 + 1)
    cos, sin = np.cos(angles).round(12), np.sin(angles)
    upper = np.column_stack([cos, 1 - cap_ratio + cap_ratio * sin, cos, sin / cap_ratio])
    points = np.concatenate([upper[::-1] * (1, -1, 1, -1), upper[1:] if cap_ratio == 1 else upper])
    return np.stack([points[:-1], points[1:]], axis=1)


def _revolve_profile(strips: np.ndarray, segment_count: int) -> np.ndarray:
    angles = np.arange(segment_count) * 2 * math.pi / segment_count
    segment_angles = np.stack([angles, np.roll(angles, -1)], axis=1)
    faces = []
    for strip in strips:
        # A vertex is (strip end, segment side). The first three must be distinct, even at a pole.
        ends, sides = ([1, 1, 0, 1], [1, 0, 0, 1]) if strip[0, 0] == 0 else ([0, 0, 1, 1], [0, 1, 1, 0])
        radius, height, radial_normal, z_normal = np.broadcast_to(strip[ends].T[:, None], (4, segment_count, 4))
        cos, sin = np.cos(segment_angles[:, sides]), np.sin(segment_angles[:, sides])
        faces.append(
            np.stack([radius * cos, radius * sin, height, radial_normal * cos, radial_normal * sin, z_normal], axis=-1)
        )
    vertices = np.concatenate(faces)
    vertices[..., 3:] /= np.linalg.norm(vertices[..., 3:], axis=-1, keepdims=True)
    return _pack_batches(vertices[..., :3], vertices[:, :3, 3:])


def tessellate_mesh(
    vertices: np.ndarray, faces: np.ndarray, uv: np.ndarray | None, half_size: np.ndarray
) -> TessellatedShape:
    """Tessellate a mesh whose `vertices` are centered in a box of `half_size`. `uv` has shape (faces, 3, 2).

    Results are cached by content, because most meshes recur in the next scene.
    """
    arrays = (vertices.astype(np.float32), faces.astype(np.int32), half_size.astype(np.float32))
    return _tessellate_mesh_cached(
        *(array.tobytes() for array in arrays), b"" if uv is None else uv.astype(np.float32).tobytes()
    )


@lru_cache(maxsize=512)
def _tessellate_mesh_cached(
    vertex_bytes: bytes, face_bytes: bytes, half_bytes: bytes, uv_bytes: bytes
) -> TessellatedShape:
    vertices = np.frombuffer(vertex_bytes, np.float32).reshape(-1, 3)
    half_size = np.frombuffer(half_bytes, np.float32)
    faces = np.frombuffer(face_bytes, np.int32).reshape(-1, 3)
    uv = np.frombuffer(uv_bytes, np.float32).reshape(-1, 3, 2) if uv_bytes else np.zeros((len(faces), 3, 2))
    face_vertices = vertices[faces]
    area_normals = np.cross(face_vertices[:, 1] - face_vertices[:, 0], face_vertices[:, 2] - face_vertices[:, 0])
    fill_ratio = float(np.sum(area_normals * face_vertices[:, 0]) / 48 / half_size.prod())
    order = _compute_coherent_order(face_vertices[:, 0] / half_size, area_normals)
    faces = faces[order]
    uv = uv[order]
    vertex_attributes = np.concatenate([_compute_smooth_normals(faces, area_normals[order], len(vertices)), uv], axis=2)
    levels = []
    lod_errors = []
    level_count = LOD_COUNT if len(faces) > _MAX_SINGLE_LOD_FACES else 1
    for cell_size in (0.0, *_CLUSTER_CELL_SIZES)[:level_count]:
        points = vertices
        lod_faces = faces
        if cell_size:
            cluster_indices, points = _cluster_vertices(
                vertices, np.minimum(cell_size * half_size.max(), half_size / 1.5)
            )
            lod_faces = cluster_indices[faces]
        keep_mask = np.all(lod_faces != np.roll(lod_faces, 1, axis=1), axis=1)
        tolerance = float((_PLANARITY_TOLERANCE + cell_size / 4) * half_size.max())
        face_vertices, attributes = _merge_into_quads(
            points, lod_faces[keep_mask], vertex_attributes[keep_mask], tolerance
        )
        levels.append(_pack_batches(face_vertices / half_size, attributes[..., :3] * half_size, attributes[..., 3:]))
        lod_errors.append(cell_size / 2)
    return TessellatedShape(tuple(levels), tuple(lod_errors), fill_ratio)


def _merge_into_quads(
    points: np.ndarray, faces: np.ndarray, attributes: np.ndarray, planarity_tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return four vertices per face, and the `attributes` (normal and uv) of the first three.

    Rasterization cost grows with the number of edges, so two triangles that share their longest edge are merged into
    a quad if it is planar and convex and interpolates the same attributes.
    """
    longest_edge = np.linalg.norm(points[faces] - points[np.roll(faces, 1, axis=1)], axis=2).argmax(axis=1)
    rotated_order = np.arange(len(faces))[:, None], (longest_edge[:, None] + np.arange(3)) % 3
    faces = faces[rotated_order].astype(np.int64)
    attributes = attributes[rotated_order]
    edges = faces[:, 0] << 32 | faces[:, 2]
    reversed_edges = faces[:, 2] << 32 | faces[:, 0]
    order = np.argsort(edges, kind="stable")
    neighbor = order[np.minimum(np.searchsorted(edges, reversed_edges, sorter=order), len(faces) - 1)]
    a, b, c = points[faces].swapaxes(0, 1)
    d = points[faces[neighbor, 1]]
    normal = np.cross(b - a, c - a)
    normal_length = np.linalg.norm(normal, axis=1) + 1e-30
    barycentrics = np.stack(
        [np.sum(np.cross(p - d, q - d) * normal, axis=1) for p, q in ((b, c), (c, a), (a, b))], axis=1
    )
    extrapolated = np.einsum("fc,fck->fk", barycentrics / normal_length[:, None].astype(float) ** 2, attributes)
    actual = attributes[neighbor][:, ::-1]
    expected = np.stack([attributes[:, 0], extrapolated, attributes[:, 2]], axis=1)
    can_merge = (edges[neighbor] == reversed_edges) & np.all(
        np.abs(actual - expected) < _ATTRIBUTE_TOLERANCES, axis=(1, 2)
    )
    can_merge &= (np.abs(np.sum((d - a) * normal, axis=1)) < planarity_tolerance * normal_length) & np.all(
        barycentrics * (1, -1, 1) > 0, axis=1
    )
    index = np.arange(len(faces))
    is_quad = can_merge & can_merge[neighbor] & (neighbor[neighbor] == index)
    keep_mask = ~is_quad | (index < neighbor)
    return np.stack([a, b, c, np.where(is_quad[:, None], d, a)], axis=1)[keep_mask], attributes[keep_mask]


def _compute_coherent_order(points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Return a face order by normal direction, then Morton code, so that whole batches are culled together."""
    axis = np.abs(normals).argmax(axis=1)
    key = 2 * axis + (normals[np.arange(len(axis)), axis] > 0)
    cells = np.clip((points + 1) * 8, 0, 15).astype(np.int64)
    for bit in (3, 2, 1, 0):
        key = 8 * key + (cells >> bit & 1) @ (4, 2, 1)
    return np.argsort(key, kind="stable")


def _cluster_vertices(vertices: np.ndarray, cell_size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the cluster index of each of `vertices` on a grid of `cell_size`, and the centroid of each cluster."""
    _, cluster_indices = np.unique(
        np.floor(vertices / cell_size).astype(np.int64) @ (1, 1 << 10, 1 << 20), return_inverse=True
    )
    sums = np.column_stack([np.bincount(cluster_indices, axis) for axis in vertices.T])
    return cluster_indices, sums / np.bincount(cluster_indices)[:, None]


def _compute_smooth_normals(faces: np.ndarray, area_normals: np.ndarray, vertex_count: int) -> np.ndarray:
    """Return, per face corner, the area-weighted normal of the adjacent faces within the crease angle of that face."""
    corners = np.argsort(faces.ravel(), kind="stable")
    starts = np.searchsorted(faces.ravel()[corners], np.arange(vertex_count + 1))
    areas = np.linalg.norm(area_normals, axis=1) + 1e-30
    normals = np.zeros((len(faces), 3, 3), np.float32)
    _accumulate_smooth_normals(corners, starts, area_normals / areas[:, None], areas, normals)
    return normals / (np.linalg.norm(normals, axis=2, keepdims=True) + 1e-30)


@jit_kernel
def _accumulate_smooth_normals(
    corners: np.ndarray, starts: np.ndarray, unit_normals: np.ndarray, weights: np.ndarray, sums: np.ndarray
) -> None:
    for vertex in range(len(starts) - 1):
        for i in range(starts[vertex], starts[vertex + 1]):
            face, corner = divmod(corners[i], 3)
            for j in range(starts[vertex], starts[vertex + 1]):
                neighbor = corners[j] // 3
                a, b = unit_normals[face], unit_normals[neighbor]
                if a[0] * b[0] + a[1] * b[1] + a[2] * b[2] > _CREASE_COS:
                    for axis in range(3):
                        sums[face, corner, axis] += weights[neighbor] * b[axis]


def _pack_batches(vertices: np.ndarray, normals: np.ndarray, uv: np.ndarray | None = None) -> np.ndarray:
    """Pack faces into `FACE_BATCH_DTYPE` records. Unused lanes hold degenerate faces."""
    batches = np.zeros(-(-len(vertices) // LANE_COUNT), FACE_BATCH_DTYPE)
    batch, lane = np.divmod(np.arange(len(vertices)), LANE_COUNT)
    batches["vertices"][batch, :, :, lane] = vertices
    batches["normals"][batch, :, :, lane] = normals
    if uv is not None:
        batches["uv"][batch, :, :, lane] = uv
    return batches
