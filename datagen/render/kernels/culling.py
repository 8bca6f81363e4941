"""Camera setup, frustum and occlusion culling, screen bounds of geoms, and dirty tile tracking."""

import math

import numpy as np

from datagen.render.kernels.dtypes import NEAR_PLANE_M, TILE_PX
from datagen.render.kernels.geom_transforms import compose_transforms
from datagen.render.kernels.simd import (
    SimdVector,
    StructRecord,
    clamp,
    dot,
    jit_inline,
    jit_kernel,
    load,
    load3,
    mask_to_bits,
    maximum,
    minimum,
    reduce_min,
    splat,
    to_int,
    transform_point,
    where,
)

_UNBOUNDED_PX = 1e6  # Beyond any image; initializes an empty extent.


def _build_cube_edges() -> np.ndarray:
    """Return the 12 edges of the cube [-1, 1]³, with shape (2 endpoints, 3, 16). The four spare lanes repeat edges."""
    edges = [np.roll([(-1, a, b), (1, a, b)], axis, axis=1) for axis in range(3) for a in (-1, 1) for b in (-1, 1)]
    return np.ascontiguousarray(np.transpose(edges + edges[:4], (1, 2, 0)), np.float32)


_CUBE_EDGES = _build_cube_edges()


@jit_kernel
def set_up_camera(
    cameras: np.ndarray,
    position: np.ndarray,
    rotation: np.ndarray,
    fovy_deg: float,
    width: int,
    height: int,
    sample_offsets: np.ndarray,
) -> None:
    """Fill `cameras[0]` from the fields of a `Viewpoint`, the image size and `sample_offsets`."""
    camera = cameras[0]
    focal_px = height / 2 / math.tan(math.radians(fovy_deg) / 2)
    camera.focal_px = focal_px
    camera.width = width
    camera.height = height
    for axis in range(3):
        right = rotation[axis, 0]
        down = -rotation[axis, 1]
        forward = -rotation[axis, 2]
        camera.projection[0, axis] = focal_px * right + width / 2 * forward
        camera.projection[1, axis] = focal_px * down + height / 2 * forward
        camera.projection[2, axis] = forward
        camera.position[axis] = position[axis]
        camera.ray_matrix[axis, 0] = right / focal_px
        camera.ray_matrix[axis, 1] = down / focal_px
        camera.ray_matrix[axis, 2] = forward - (right * width + down * height) / 2 / focal_px
    for row in range(3):
        camera.projection[row, 3] = -dot(camera.projection[row], position)
    for sample in range(4):
        camera.sample_offsets[sample, 0] = sample_offsets[sample, 0]
        camera.sample_offsets[sample, 1] = sample_offsets[sample, 1]


@jit_inline
def create_empty_extent() -> SimdVector:
    return splat(_UNBOUNDED_PX), splat(-_UNBOUNDED_PX), splat(_UNBOUNDED_PX), splat(-_UNBOUNDED_PX)


@jit_inline
def expand_extent(extent: SimdVector, point: SimdVector, mask: SimdVector) -> SimdVector:
    """Return `extent` (min x, max x, min y, max y) grown to include the view-space `point`, in the lanes of `mask`."""
    inverse_depth = 1.0 / point[2]
    x, y = point[0] * inverse_depth, point[1] * inverse_depth
    return (
        where(mask, minimum(x, extent[0]), extent[0]),
        where(mask, maximum(x, extent[1]), extent[1]),
        where(mask, minimum(y, extent[2]), extent[2]),
        where(mask, maximum(y, extent[3]), extent[3]),
    )


@jit_inline
def expand_extent_at_near_plane(extent: SimdVector, a: SimdVector, b: SimdVector) -> SimdVector:
    """Return `extent` grown to include the intersection, if any, of the segment from `a` to `b` with the near plane."""
    t = (NEAR_PLANE_M - a[2]) / (b[2] - a[2])
    point = a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1]), splat(NEAR_PLANE_M)
    return expand_extent(extent, point, (t >= 0.0) & (t <= 1.0))


@jit_inline
def compute_pixel_bounds(extent: SimdVector, camera: StructRecord) -> SimdVector:
    """Return the first and last column, then row, that `extent` overlaps. An empty range has last < first."""
    return (
        to_int(clamp(extent[0], 0.0, camera.width)),
        to_int(clamp(extent[1] + 1.0, 0.0, camera.width)) - 1,
        to_int(clamp(extent[2], 0.0, camera.height)),
        to_int(clamp(extent[3] + 1.0, 0.0, camera.height)) - 1,
    )


@jit_inline
def _project_geom(geom: StructRecord, camera: StructRecord) -> bool:
    """Update the projection, bounds and maximum inverse depth of `geom`, and return whether it overlaps the image."""
    compose_transforms(camera.projection, geom.world_transform, geom.projection)
    for row in range(3):
        for axis in range(3):
            geom.projection[row, axis] *= geom.half_size[axis]
    a = transform_point(geom.projection, load3(_CUBE_EDGES, 0))
    b = transform_point(geom.projection, load3(_CUBE_EDGES, 1))
    extent = expand_extent(expand_extent(create_empty_extent(), a, a[2] >= NEAR_PLANE_M), b, b[2] >= NEAR_PLANE_M)
    depth = reduce_min(minimum(a[2], b[2]))
    if depth < NEAR_PLANE_M:
        extent = expand_extent_at_near_plane(extent, a, b)
    left, right, top, bottom = compute_pixel_bounds(extent, camera)
    geom.bounds[0] = reduce_min(left)
    geom.bounds[1] = -reduce_min(0 - right)
    geom.bounds[2] = reduce_min(top)
    geom.bounds[3] = -reduce_min(0 - bottom)
    geom.max_inverse_depth = 1.001 / max(depth, NEAR_PLANE_M)
    return bool(geom.bounds[0] <= geom.bounds[1] and geom.bounds[2] <= geom.bounds[3])


@jit_inline
def _intersects_view_cone(geom: StructRecord, camera: StructRecord, cone_tangent: float) -> bool:
    """Test the bounding sphere of `geom` against the cone around the frustum, given the tangent of its half angle."""
    x = geom.world_transform[0, 3] - camera.position[0]
    y = geom.world_transform[1, 3] - camera.position[1]
    z = geom.world_transform[2, 3] - camera.position[2]
    depth = x * camera.projection[2, 0] + y * camera.projection[2, 1] + z * camera.projection[2, 2]
    radius = geom.half_size[0] + geom.half_size[1] + geom.half_size[2]
    max_offset = (depth + radius) * cone_tangent + radius
    return bool(
        geom.body_id >= 0 and depth + radius > 0 and x * x + y * y + z * z - depth * depth < max_offset * max_offset
    )


@jit_inline
def _compute_box_distance(geom: StructRecord, eye: np.ndarray) -> float:
    squared_distance = 0.0
    for axis in range(3):
        local_coordinate = 0.0
        for row in range(3):
            local_coordinate += (eye[row] - geom.world_transform[row, 3]) * geom.world_transform[row, axis]
        squared_distance += max(abs(local_coordinate) - geom.half_size[axis], 0.0) ** 2
    return math.sqrt(squared_distance)


@jit_inline
def _mark_tiles_dirty(dirty_tiles: np.ndarray, bounds: np.ndarray) -> None:
    if bounds[0] <= bounds[1]:
        for row in range(bounds[2] // TILE_PX, bounds[3] // TILE_PX + 1):
            for column in range(bounds[0] // TILE_PX, bounds[1] // TILE_PX + 1):
                dirty_tiles[row, column] = True


@jit_kernel
def project_geoms(
    geoms: np.ndarray,
    cameras: np.ndarray,
    last_version: int,
    previous_bounds: np.ndarray,
    dirty_tiles: np.ndarray,
    sort_keys: np.ndarray,
) -> int:
    """Project `geoms`, write a sort key for each one in view, and return their count.

    `sort_keys` order geoms front to back, shadows last, and hold the geom index in their low 32 bits. For a geom
    that moved after `last_version`, the tiles in its current bounds and `previous_bounds` are set in `dirty_tiles`.
    """
    camera = cameras[0]
    visible_count = 0
    cone_tangent = math.hypot(camera.width, camera.height) / 2 / camera.focal_px
    for index, geom in enumerate(geoms):
        if _intersects_view_cone(geom, camera, cone_tangent) and _project_geom(geom, camera):
            sort_keys[visible_count] = (
                int(1e4 * (_compute_box_distance(geom, camera.position) + (1e3 if geom.id < 0 else 0))) << 32 | index
            )
            visible_count += 1
        else:
            geom.bounds[0] = 0
            geom.bounds[1] = -1
        if geom.version > last_version:
            _mark_tiles_dirty(dirty_tiles, previous_bounds[index])
            _mark_tiles_dirty(dirty_tiles, geom.bounds)
        for side in range(4):
            previous_bounds[index, side] = geom.bounds[side]
    return visible_count


@jit_kernel
def restrict_dirty_tiles(
    geoms: np.ndarray, sort_keys: np.ndarray, geom_mask: np.ndarray, dirty_tiles: np.ndarray
) -> None:
    """Set `dirty_tiles` to the tiles overlapped by the geoms in `sort_keys` whose id is selected by `geom_mask`."""
    dirty_tiles[:] = False
    for key in sort_keys:
        geom = geoms[key & 0xFFFFFFFF]
        if geom.id >= 0 and geom_mask[geom.id]:
            _mark_tiles_dirty(dirty_tiles, geom.bounds)


@jit_inline
def is_occluded(geom: StructRecord, tiles: np.ndarray) -> bool:
    """Return whether `geom` is behind every block of the `tiles` that it overlaps (a hierarchical depth test)."""
    for row in range(geom.bounds[2] // TILE_PX, geom.bounds[3] // TILE_PX + 1):
        for column in range(geom.bounds[0] // TILE_PX, geom.bounds[1] // TILE_PX + 1):
            if mask_to_bits(load(tiles[row, column].min_inverse_depth, 0) < geom.max_inverse_depth):
                return False
    return True
