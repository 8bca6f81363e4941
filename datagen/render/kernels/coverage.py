"""The visibility pass: determines which face covers each sample.

A block that one face covers completely stores only the index of that face. Per-sample storage is allocated only for
blocks that an edge crosses.
"""

import numpy as np

from datagen.render.kernels.culling import is_occluded
from datagen.render.kernels.dtypes import LOD_COUNT, MAX_SHADOWS_PER_TILE, MULTISAMPLE_OFFSET, NO_FACE, TILE_PX
from datagen.render.kernels.face_setup import compute_vertex_lighting, set_up_faces, write_face_record
from datagen.render.kernels.simd import (
    LANE_COLUMNS,
    LANE_INDICES,
    LANE_ROWS,
    SimdVector,
    StructRecord,
    clamp,
    count_trailing_zeros,
    jit_inline,
    jit_kernel,
    load,
    mask_to_bits,
    maximum,
    minimum,
    reduce_min,
    splat,
    store,
    to_int,
    where,
)

_BLOCK_RADIUS_PX = np.float32(1.9)  # From a block's center to just past its outermost samples.
# Pixel centers relative to the tile, indexed by [block, lane].
PIXEL_X = 4 * LANE_COLUMNS[:, None] + LANE_COLUMNS + 0.5
PIXEL_Y = 4 * LANE_ROWS[:, None] + LANE_ROWS + 0.5
_MAX_LOD_ERROR_PX = 0.5  # The coarsest level of detail with a smaller projected error is used.


@jit_inline
def evaluate_plane(plane: SimdVector, x: SimdVector, y: SimdVector) -> SimdVector:
    return x * plane[0] + (y * plane[1] + plane[2])


@jit_inline
def get_pixel_centers(row: int, column: int, block: int) -> SimdVector:
    return load(PIXEL_X, block) + column * TILE_PX, load(PIXEL_Y, block) + row * TILE_PX


@jit_inline
def pack_color(red: SimdVector, green: SimdVector, blue: SimdVector) -> SimdVector:
    """Pack 8-bit channels into 10 bits each, so that four packed colors can be summed without overflow."""
    max_value = 255.0
    return (
        to_int(minimum(red, max_value))
        | to_int(minimum(green, max_value)) << 10
        | to_int(minimum(blue, max_value)) << 20
    )


@jit_inline
def _get_plane(planes: np.ndarray, plane_index: int, lane: int) -> SimdVector:
    return planes[plane_index, 0, lane], planes[plane_index, 1, lane], planes[plane_index, 2, lane]


@jit_inline
def _compute_margin(plane: SimdVector) -> float:
    """Return a bound on how much `plane` differs, within a block, from its value at the block's center."""
    return (abs(plane[0]) + abs(plane[1])) * _BLOCK_RADIUS_PX


@jit_inline
def _get_or_create_samples(
    tile: StructRecord, block: int, x: SimdVector, y: SimdVector, camera: StructRecord, buffers: StructRecord
) -> StructRecord:
    """Return the samples of `block`, first expanding its single face into samples if it has none."""
    _, faces, sample_pool, usage = buffers
    payload = tile.payload[block]
    if payload >= MULTISAMPLE_OFFSET:
        return sample_pool[np.uint32(payload - MULTISAMPLE_OFFSET)]
    if tile.sample_slots[block] < 0:
        tile.sample_slots[block] = usage.sample_block_count
        usage.sample_block_count += 1
    samples = sample_pool[np.uint32(tile.sample_slots[block])]
    tile.payload[block] = MULTISAMPLE_OFFSET + tile.sample_slots[block]
    for sample in range(4):
        inverse_depth = splat(0.0)
        if payload != NO_FACE:
            inverse_depth = evaluate_plane(
                faces[np.uint32(payload)].inverse_depth,
                x + camera.sample_offsets[sample, 0],
                y + camera.sample_offsets[sample, 1],
            )
        store(samples.inverse_depth, sample, inverse_depth)
        store(samples.payload, sample, payload)
    return samples


@jit_inline
def _rasterize_block(
    samples: StructRecord,
    x: SimdVector,
    y: SimdVector,
    edges: SimdVector,
    plane: SimdVector,
    face_max_inverse_depth: float,
    payload: SimdVector,
    camera: StructRecord,
) -> float:
    """Write `payload` to the samples inside `edges` that pass the depth test against `plane`.

    Returns the minimum inverse depth of the block.
    """
    min_inverse_depth = splat(np.inf)
    for sample in range(4):
        sample_x = x + camera.sample_offsets[sample, 0]
        sample_y = y + camera.sample_offsets[sample, 1]
        edge_value = minimum(
            minimum(evaluate_plane(edges[0], sample_x, sample_y), evaluate_plane(edges[1], sample_x, sample_y)),
            minimum(evaluate_plane(edges[2], sample_x, sample_y), evaluate_plane(edges[3], sample_x, sample_y)),
        )
        stored = load(samples.inverse_depth, sample)
        incoming = minimum(evaluate_plane(plane, sample_x, sample_y), face_max_inverse_depth)
        passes = (edge_value >= 0.0) & (incoming > stored)
        inverse_depth = where(passes, incoming, stored)
        store(samples.inverse_depth, sample, inverse_depth)
        store(samples.payload, sample, where(passes, payload, load(samples.payload, sample)))
        min_inverse_depth = minimum(min_inverse_depth, inverse_depth)
    return float(reduce_min(min_inverse_depth))


@jit_inline
def _clip_tile_columns(edges: SimdVector, row: int, first: int, last: int) -> tuple[int, int]:
    """Narrow the tile columns `first` to `last` to those that a face with `edges` can overlap in tile row `row`."""
    left, right = np.float32(first), np.float32(last)
    for a, b, c in edges:
        crossing = -(b * np.float32((row + (b > 0)) * TILE_PX) + c) / (a * np.float32(TILE_PX))
        left = max(left, crossing) if a > 0 else left
        right = min(right, crossing) if a < 0 else right
    return int(min(left, np.float32(last + 1))), int(max(right, np.float32(first - 1)))


@jit_inline
def _rasterize_face(
    batch: StructRecord,
    lane: int,
    geom: StructRecord,
    geom_index: int,
    is_deferred: bool,
    with_color: bool,
    setup: StructRecord,
    camera: StructRecord,
    buffers: StructRecord,
) -> None:
    """Rasterize the face in `lane` of `batch`.

    If `is_deferred`, samples store a face index for the shading pass. Otherwise they store the final color, or the
    encoded `geom_index` if `with_color` is false.
    """
    tiles, faces, _, usage = buffers
    edges = (
        _get_plane(setup.edge_functions, 0, lane),
        _get_plane(setup.edge_functions, 1, lane),
        _get_plane(setup.edge_functions, 2, lane),
        _get_plane(setup.edge_functions, 3, lane),
    )
    depth_plane = _get_plane(setup.attribute_planes, 0, lane)
    face_max_inverse_depth = setup.attribute_limits[0, lane]
    left = setup.bounds[0, lane]
    right = setup.bounds[1, lane]
    top = setup.bounds[2, lane]
    bottom = setup.bounds[3, lane]
    face_index = NO_FACE
    for row in range(top >> 4, (bottom >> 4) + 1):
        first, last = left >> 4, right >> 4
        if last - first > 1:
            first, last = _clip_tile_columns(edges, row, first, last)
        y = load(LANE_ROWS, 0) * 4.0 + (row * TILE_PX + 2)
        for column in range(first, last + 1):
            tile = tiles[np.uint32(row), np.uint32(column)]
            x = load(LANE_COLUMNS, 0) * 4.0 + (column * TILE_PX + 2)
            min_inverse_depth = load(tile.min_inverse_depth, 0)
            at_center = evaluate_plane(depth_plane, x, y)
            upper_bound = minimum(at_center + _compute_margin(depth_plane), face_max_inverse_depth)
            overlapped = (
                (upper_bound > min_inverse_depth)
                & (x >= left - 1)
                & (x <= right + 2)
                & (y >= top - 1)
                & (y <= bottom + 2)
            )
            covered = overlapped
            for edge in edges:
                edge_value = evaluate_plane(edge, x, y)
                overlapped &= edge_value >= -_compute_margin(edge)
                covered &= edge_value >= _compute_margin(edge)
            partial_blocks = mask_to_bits(overlapped)
            if not partial_blocks:
                continue
            max_inverse_depth = load(tile.max_inverse_depth, 0)
            store(
                tile.max_inverse_depth, 0, where(overlapped, maximum(upper_bound, max_inverse_depth), max_inverse_depth)
            )
            if is_deferred:
                if face_index == NO_FACE:
                    face_index = usage.face_count
                    usage.face_count += 1
                    faces[face_index].geom_index = geom_index
                    write_face_record(batch, lane, geom, setup, faces[face_index])
                lower_bound = at_center - _compute_margin(depth_plane)
                covered &= lower_bound > max_inverse_depth
                min_inverse_depth = where(covered, lower_bound, min_inverse_depth)
                store(tile.payload, 0, where(covered, face_index, load(tile.payload, 0)))
                partial_blocks &= ~mask_to_bits(covered)
            while partial_blocks:
                block = count_trailing_zeros(partial_blocks)
                partial_blocks &= partial_blocks - 1
                pixel_x, pixel_y = get_pixel_centers(row, column, block)
                payload = splat(face_index if is_deferred else -2 - geom_index)
                if with_color and not is_deferred:
                    diffuse = clamp(
                        evaluate_plane(_get_plane(setup.attribute_planes, 1, lane), pixel_x, pixel_y),
                        setup.attribute_limits[1, lane],
                        setup.attribute_limits[2, lane],
                    )
                    specular = clamp(
                        evaluate_plane(_get_plane(setup.attribute_planes, 2, lane), pixel_x, pixel_y),
                        0.0,
                        setup.attribute_limits[3, lane],
                    )
                    payload = -1 - pack_color(
                        diffuse * geom.rgb[0] + specular,
                        diffuse * geom.rgb[1] + specular,
                        diffuse * geom.rgb[2] + specular,
                    )
                samples = _get_or_create_samples(tile, block, pixel_x, pixel_y, camera, buffers)
                is_block = load(LANE_INDICES, 0) == block
                block_minimum = _rasterize_block(
                    samples, pixel_x, pixel_y, edges, depth_plane, face_max_inverse_depth, payload, camera
                )
                min_inverse_depth = where(is_block, block_minimum, min_inverse_depth)
            store(tile.min_inverse_depth, 0, min_inverse_depth)


@jit_inline
def _bin_shadow(geom: StructRecord, geom_index: int, tiles: np.ndarray) -> None:
    """Add the shadow `geom` to the list of each tile in which it is not occluded."""
    for row in range(geom.bounds[2] // TILE_PX, geom.bounds[3] // TILE_PX + 1):
        for column in range(geom.bounds[0] // TILE_PX, geom.bounds[1] // TILE_PX + 1):
            tile = tiles[row, column]
            is_in_front = mask_to_bits(load(tile.min_inverse_depth, 0) < geom.max_inverse_depth)
            if is_in_front and tile.shadow_count < MAX_SHADOWS_PER_TILE:
                tile.shadow_indices[tile.shadow_count] = geom_index
                tile.shadow_count += 1


@jit_kernel
def rasterize_geoms(
    geoms: np.ndarray,
    batches: np.ndarray,
    sort_keys: np.ndarray,
    cameras: np.ndarray,
    dirty_tiles: np.ndarray,
    with_color: bool,
    tiles: np.ndarray,
    faces: np.ndarray,
    sample_pool: np.ndarray,
    usage_counts: np.ndarray,
    setups: np.ndarray,
) -> None:
    """Rasterize the geoms in `sort_keys` into the dirty tiles. Without `with_color`, geom i is written as -2 - i."""
    camera = cameras[0]
    setup = setups[0]
    usage = usage_counts[0]
    usage.face_count = usage.sample_block_count = 0
    for row in range(tiles.shape[0]):
        for column in range(tiles.shape[1]):
            tile = tiles[row, column]
            store(tile.min_inverse_depth, 0, 0.0 if dirty_tiles[row, column] else np.inf)
            store(tile.max_inverse_depth, 0, 0.0)
            store(tile.payload, 0, NO_FACE)
            store(tile.sample_slots, 0, -1)
            tile.shadow_count = 0
    for key in sort_keys:
        geom_index = key & 0xFFFFFFFF
        geom = geoms[geom_index]
        if geom.id < 0:
            _bin_shadow(geom, geom_index, tiles)
        if geom.id < 0 or is_occluded(geom, tiles):
            continue
        level = 0
        while (
            level + 1 < LOD_COUNT
            and geom.lod_errors_m[level + 1] * geom.max_inverse_depth * camera.focal_px < _MAX_LOD_ERROR_PX
        ):
            level += 1
        is_deferred = not geom.is_curved or (
            with_color and (geom.texture_offset >= 0 or geom.charts[5].column_count > 0)
        )
        for batch in batches[geom.lod_batch_ranges[level, 0] : geom.lod_batch_ranges[level, 1]]:
            visible_faces = set_up_faces(batch, geom, camera, setup)
            if visible_faces and with_color:
                compute_vertex_lighting(batch, geom, camera, setup)
            while visible_faces:
                _rasterize_face(
                    batch,
                    count_trailing_zeros(visible_faces),
                    geom,
                    geom_index,
                    is_deferred,
                    with_color,
                    setup,
                    camera,
                    (tiles, faces, sample_pool, usage),
                )
                visible_faces &= visible_faces - 1
