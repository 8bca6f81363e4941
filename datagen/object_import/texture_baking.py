"""Copies a surface's texture onto its simplified mesh.

Simplified triangles cross the seams of the original UV map, so they get a new map: each chart is a connected set of
triangles that face along the same axis, projected along it.
"""

import numpy as np
import trimesh
from PIL import Image, ImageDraw
from scipy.ndimage import distance_transform_edt
from scipy.spatial import KDTree

from datagen.object_import.mjcf_reader import VisualSurface, sample_surface_points

TEXTURE_SIZE_PX = 256
_PADDING_PX = 1.5
_SAMPLE_COUNT = 30_000
_NORMAL_WEIGHT_M = 0.002  # Keeps a texel of a thin wall from taking the color of the wall's other side.
_DENSITY_STEP = 0.96


def bake_texture(source: VisualSurface, vertices: np.ndarray, faces: np.ndarray) -> VisualSurface:
    """Return the surface with `vertices` and `faces`, which approximate the textured `source`, in its colors."""
    mesh = trimesh.Trimesh(vertices, faces, process=False)
    corner_pixels = _unwrap_mesh(mesh)
    face_image = Image.new("I", (TEXTURE_SIZE_PX, TEXTURE_SIZE_PX), -1)
    draw = ImageDraw.Draw(face_image)
    for index, corners in enumerate(corner_pixels.reshape(-1, 6).tolist()):
        draw.polygon(corners, fill=index)
    face_indices = np.asarray(face_image)
    rows, columns = np.nonzero(face_indices >= 0)
    texel_faces = face_indices[rows, columns]
    weights = _compute_barycentric_weights(
        np.pad(corner_pixels, ((0, 0), (0, 0), (0, 1)))[texel_faces],
        np.column_stack([columns + 0.5, rows + 0.5, 0 * rows]),
    )
    points = np.einsum("nc,nck->nk", weights, mesh.triangles[texel_faces])
    pixels = np.zeros((TEXTURE_SIZE_PX, TEXTURE_SIZE_PX, 3), np.uint8)
    pixels[rows, columns] = _look_up_colors(source, points, mesh.face_normals[texel_faces])
    # Texture filtering reads beyond a chart, so each unused texel repeats the nearest used one.
    nearest_rows, nearest_columns = distance_transform_edt(
        face_indices < 0, return_distances=False, return_indices=True
    )
    texture = Image.fromarray(pixels[nearest_rows, nearest_columns])
    return source._replace(vertices=vertices, faces=faces, corner_uv=corner_pixels / TEXTURE_SIZE_PX, texture=texture)


def _unwrap_mesh(mesh: trimesh.Trimesh) -> np.ndarray:
    """Return the texture position (F, 3, 2) of each corner of `mesh`, in pixels."""
    directions = np.hstack([mesh.face_normals, -mesh.face_normals]).argmax(axis=1)
    adjacency = mesh.face_adjacency
    is_same_direction = directions[adjacency[:, 0]] == directions[adjacency[:, 1]]
    face_charts = trimesh.graph.connected_component_labels(adjacency[is_same_direction], len(mesh.faces))
    plane_axes = (directions[:, None] + (1, 2)) % 3
    corners = np.take_along_axis(mesh.triangles, plane_axes[:, None], axis=2)
    chart_sizes = []
    for chart in range(face_charts.max() + 1):
        chart_corners = corners[face_charts == chart]
        chart_corners -= chart_corners.min(axis=(0, 1))
        width, height = chart_corners.max(axis=(0, 1))
        corners[face_charts == chart] = chart_corners if width >= height else chart_corners[..., ::-1]
        chart_sizes.append((max(width, height), min(width, height)))
    sizes = np.array(chart_sizes)
    pixels_per_m = TEXTURE_SIZE_PX / np.sqrt(sizes.prod(axis=1).sum())
    while (offsets := _pack_rectangles(sizes * pixels_per_m + 2 * _PADDING_PX)) is None:
        pixels_per_m *= _DENSITY_STEP
    return np.asarray(corners * pixels_per_m + offsets[face_charts, None] + _PADDING_PX)


def _pack_rectangles(sizes: np.ndarray) -> np.ndarray | None:
    """Return the offsets of rectangles of `sizes` (N, 2), packed in rows, or None if they overflow the texture."""
    offsets = np.zeros_like(sizes)
    x = y = row_height = 0.0
    for index in np.argsort(-sizes[:, 1], kind="stable").tolist():
        width, height = sizes[index]
        if x + width > TEXTURE_SIZE_PX:
            y += row_height
            x = row_height = 0.0
        if max(x + width, y + height) > TEXTURE_SIZE_PX:
            return None
        offsets[index] = x, y
        x += width
        row_height = max(row_height, height)
    return offsets


def _look_up_colors(source: VisualSurface, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Return the texture color of `source` nearest to each of `points`, on the side that faces along `normals`."""
    assert source.texture and source.corner_uv is not None
    mesh = trimesh.Trimesh(source.vertices, source.faces, process=False)
    samples, sample_faces = sample_surface_points(mesh.triangles, _SAMPLE_COUNT)
    tree = KDTree(np.hstack([samples, _NORMAL_WEIGHT_M * mesh.face_normals[sample_faces]]), balanced_tree=False)
    nearest_faces = sample_faces[tree.query(np.hstack([points, _NORMAL_WEIGHT_M * normals]), eps=0.5)[1]]
    weights = _compute_barycentric_weights(mesh.triangles[nearest_faces], points)
    uv = np.einsum("nc,nck->nk", weights, source.corner_uv[nearest_faces]) % 1
    pixels = np.asarray(source.texture.reduce(max(1, min(source.texture.size) // (2 * TEXTURE_SIZE_PX))))
    height, width, _ = pixels.shape
    return np.asarray(pixels[(uv[:, 1] * height).astype(int) % height, (uv[:, 0] * width).astype(int) % width])


def _compute_barycentric_weights(triangles: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return the weights (N, 3) of each of `points` in its triangle, clamped to the inside of that triangle."""
    with np.errstate(divide="ignore", invalid="ignore"):
        weights = np.nan_to_num(trimesh.triangles.points_to_barycentric(triangles, points)).clip(1e-9, 1e9)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
