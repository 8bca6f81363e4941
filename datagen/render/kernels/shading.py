"""The deferred shading pass: computes the color of each pixel and resolves its samples.

A tile is shaded one face at a time. All texel addresses of a face are computed, then fetched, then filtered, which
hides memory latency. Lightmaps are smooth, so they are sampled only at block corners.

Coarse shading shades walls, floors and furniture once per 2x2 pixels. Their edges, and all other geoms, keep full
resolution.
"""

import numpy as np

from datagen.render.kernels.coverage import PIXEL_X, PIXEL_Y, evaluate_plane, pack_color
from datagen.render.kernels.dtypes import MULTISAMPLE_OFFSET, NO_FACE, TILE_PX
from datagen.render.kernels.lightmaps import LIGHT_SCALE
from datagen.render.kernels.mipmaps import CHROMA_SCALE
from datagen.render.kernels.simd import (
    LANE_COLUMNS,
    LANE_COUNT,
    LANE_INDICES,
    LANE_ROWS,
    SimdVector,
    StructRecord,
    bitcast_to_int,
    clamp,
    count_bits,
    count_trailing_zeros,
    fabs,
    floor,
    jit_inline,
    jit_kernel,
    load,
    mask_to_bits,
    maximum,
    reduce_min,
    splat,
    sqrt,
    store,
    store_square,
    to_float,
    to_int,
    upsample_quadrant,
    where,
)

_CHANNEL_MASK = 255 | 255 << 10 | 255 << 20
_FOOTPRINT_SCALE = 1.3  # Scales a pixel's squared footprint: higher values alias less and blur more.
_SHADOW_HEIGHT_TOLERANCE_M = 0.008  # A shadow applies to faces within this height of its receiver.
# The y and x coordinates of a tile's 5x5 block corners, padded to two vectors.
_BLOCK_CORNERS = 4 * np.array(np.divmod(np.minimum(np.arange(2 * LANE_COUNT), 24), 5), np.float32)
_U = (LANE_COLUMNS + 0.5) / 4
_V = (LANE_ROWS + 0.5) / 4
_CORNER_WEIGHTS = np.array([(1 - _U) * (1 - _V), _U * (1 - _V), (1 - _U) * _V, _U * _V])

# For each block: the coarse block that covers it, and the offset of its 2x2 colors in `scratch.colors`.
_COARSE_BLOCKS = (LANE_ROWS // 2 * 4 + LANE_COLUMNS // 2).astype(np.int64)
_COARSE_COLOR_OFFSETS = (LANE_COUNT * _COARSE_BLOCKS + LANE_ROWS % 2 * 8 + LANE_COLUMNS % 2 * 2).astype(np.uint32)

_PER_PIXEL_SHAPE = (LANE_COUNT, LANE_COUNT)
SHADING_SCRATCH_DTYPE = np.dtype(
    [
        ("addresses", np.uint32, _PER_PIXEL_SHAPE),
        ("texel_quads", np.int32, _PER_PIXEL_SHAPE),
        ("chroma", np.int32, _PER_PIXEL_SHAPE),
        ("u_fractions", np.float32, _PER_PIXEL_SHAPE),  # Bilinear weights within the 2x2 texels.
        ("v_fractions", np.float32, _PER_PIXEL_SHAPE),
        ("colors", np.int32, LANE_COUNT * LANE_COUNT),
        ("corner_light", np.float32, 2 * LANE_COUNT),  # Lightmap values at the block corners.
        ("mip_log2_sizes", np.int32, LANE_COUNT),  # Per block.
        ("mip_sizes", np.float32, LANE_COUNT),
    ]
)


@jit_inline
def _extract_byte(value: SimdVector, index: int) -> SimdVector:
    return to_float(value >> 8 * index & 255)


@jit_inline
def _tile_to_image(x: SimdVector, y: SimdVector, tile_transform: SimdVector) -> SimdVector:
    """Map tile coordinates to image coordinates. `tile_transform` is (left, top, pixels per lane)."""
    return x * tile_transform[2] + tile_transform[0], y * tile_transform[2] + tile_transform[1]


@jit_inline
def _compute_coarse_block_mask(block_mask: int) -> int:
    """Return the mask of the double-size blocks that cover those in `block_mask`."""
    block_mask |= block_mask >> 1
    block_mask |= block_mask >> 4
    return block_mask & 1 | block_mask >> 1 & 2 | block_mask >> 4 & 16 | block_mask >> 5 & 32


@jit_inline
def _compute_depth(face: StructRecord, x: SimdVector, y: SimdVector) -> SimdVector:
    return 1.0 / maximum(evaluate_plane(face.inverse_depth, x, y), 1e-3)


@jit_inline
def _store_uv_fractions(scratch: StructRecord, slot: int, u: SimdVector, v: SimdVector) -> SimdVector:
    """Store the fractional parts of `u` and `v` in `slot` of `scratch`, and return their integer parts."""
    left, top = floor(u), floor(v)
    store(scratch.u_fractions, slot, u - left)
    store(scratch.v_fractions, slot, v - top)
    return to_int(left), to_int(top)


@jit_inline
def _gather_texels(source: np.ndarray, addresses: np.ndarray, slot_count: int, out: np.ndarray) -> None:
    for slot in range(slot_count):
        for lane in range(LANE_COUNT):
            out[slot, lane] = source[addresses[slot, lane]]


@jit_inline
def _filter_bilinear(scratch: StructRecord, slot: int) -> SimdVector:
    """Interpolate the four texels, packed by `pack_bilinear_neighbors`, in `slot` of `scratch`."""
    quad = load(scratch.texel_quads, slot)
    u_fraction = load(scratch.u_fractions, slot)
    a, b, c, d = _extract_byte(quad, 0), _extract_byte(quad, 1), _extract_byte(quad, 2), _extract_byte(quad, 3)
    upper, lower = a + (b - a) * u_fraction, c + (d - c) * u_fraction
    return upper + (lower - upper) * load(scratch.v_fractions, slot)


@jit_inline
def _sample_lightmap(
    face: StructRecord, chart: StructRecord, tile_transform: SimdVector, atlas: np.ndarray, scratch: StructRecord
) -> None:
    slot_count = 2 if tile_transform[2] == 1 else 1
    for slot in range(slot_count):
        x, y = _tile_to_image(
            load(_BLOCK_CORNERS, (1, slot * LANE_COUNT)), load(_BLOCK_CORNERS, (0, slot * LANE_COUNT)), tile_transform
        )
        depth = _compute_depth(face, x, y)
        u = clamp(evaluate_plane(face.uv_planes[2], x, y) * depth, 0.0, chart.column_count - 1)
        v = clamp(evaluate_plane(face.uv_planes[3], x, y) * depth, 0.0, chart.row_count - 1)
        left, top = _store_uv_fractions(scratch, slot, u, v)
        store(scratch.addresses, slot, chart.atlas_offset + top * chart.column_count + left)
    _gather_texels(atlas, scratch.addresses, slot_count, scratch.texel_quads)
    for slot in range(slot_count):
        store(scratch.corner_light, slot * LANE_COUNT, _filter_bilinear(scratch, slot) * (1 / LIGHT_SCALE))


@jit_inline
def _select_mip_levels(
    face: StructRecord, geom: StructRecord, tile_transform: SimdVector, scratch: StructRecord
) -> None:
    """Select, per block, the mip level whose texel size matches the longer side of a pixel's footprint."""
    x, y = _tile_to_image(load(LANE_COLUMNS, 0) * 4.0 + 2.0, load(LANE_ROWS, 0) * 4.0 + 2.0, tile_transform)
    plane_u = face.uv_planes[0]
    plane_v = face.uv_planes[1]
    depth_plane = face.inverse_depth
    depth = _compute_depth(face, x, y)
    u, v = evaluate_plane(plane_u, x, y) * depth, evaluate_plane(plane_v, x, y) * depth
    du_dx = plane_u[0] - u * depth_plane[0]
    du_dy = plane_u[1] - u * depth_plane[1]
    dv_dx = plane_v[0] - v * depth_plane[0]
    dv_dy = plane_v[1] - v * depth_plane[1]
    footprint = maximum(du_dx * du_dx + dv_dx * dv_dx, du_dy * du_dy + dv_dy * dv_dy) * depth * depth * _FOOTPRINT_SCALE
    log2_sizes = clamp(
        127 - (bitcast_to_int(footprint) >> 23) >> 1, 0, count_trailing_zeros(np.int64(geom.texture_size))
    )
    store(scratch.mip_log2_sizes, 0, log2_sizes)
    store(scratch.mip_sizes, 0, to_float(1 << log2_sizes))


@jit_inline
def _fetch_texture(
    face: StructRecord,
    geom: StructRecord,
    tile_transform: SimdVector,
    block_mask: int,
    texels: np.ndarray,
    scratch: StructRecord,
) -> None:
    _select_mip_levels(face, geom, tile_transform, scratch)
    slot_count = count_bits(block_mask)
    for slot in range(slot_count):
        block = count_trailing_zeros(block_mask)
        block_mask &= block_mask - 1
        x, y = _tile_to_image(load(PIXEL_X, block), load(PIXEL_Y, block), tile_transform)
        scale = _compute_depth(face, x, y) * scratch.mip_sizes[block]
        log2_size = splat(scratch.mip_log2_sizes[block])
        u = evaluate_plane(face.uv_planes[0], x, y) * scale - 0.5
        v = evaluate_plane(face.uv_planes[1], x, y) * scale - 0.5
        left, top = _store_uv_fractions(scratch, slot, u, v)
        mip_size = 1 << log2_size
        store(
            scratch.addresses,
            slot,
            geom.texture_offset + ((mip_size | top & mip_size - 1) << log2_size | left & mip_size - 1),
        )
    _gather_texels(texels, scratch.addresses, slot_count, scratch.texel_quads)
    if geom.has_chroma:
        _gather_texels(
            texels[2 * geom.texture_size * geom.texture_size :], scratch.addresses, slot_count, scratch.chroma
        )


@jit_inline
def _compute_shadow_factor(
    face: StructRecord,
    geom: StructRecord,
    x: SimdVector,
    y: SimdVector,
    depth: SimdVector,
    tile: StructRecord,
    geoms: np.ndarray,
    camera: StructRecord,
) -> SimdVector:
    """Return the fraction of light that the shadows of `tile` leave on `face`. Each is a soft-edged 2D capsule."""
    light = splat(1.0)
    for slot in range(tile.shadow_count):
        shadow = geoms[np.uint32(tile.shadow_indices[slot])]
        # A shadow on the world body applies to all static geoms.
        is_receiver = shadow.body_id == geom.body_id or shadow.body_id == geom.weld_id
        if is_receiver and abs(shadow.world_transform[2, 3] - face.world_z) < _SHADOW_HEIGHT_TOLERANCE_M:
            dx = evaluate_plane(camera.ray_matrix[0], x, y) * depth + (
                camera.position[0] - shadow.world_transform[0, 3]
            )
            dy = evaluate_plane(camera.ray_matrix[1], x, y) * depth + (
                camera.position[1] - shadow.world_transform[1, 3]
            )
            cos = shadow.world_transform[0, 0]
            sin = shadow.world_transform[1, 0]
            radius = min(shadow.half_size[0], shadow.half_size[1])
            along = maximum(fabs(dx * cos + dy * sin) - (shadow.half_size[0] - radius), 0.0)
            across = maximum(fabs(dy * cos - dx * sin) - (shadow.half_size[1] - radius), 0.0)
            coverage = clamp((radius - sqrt(along * along + across * across)) * (0.55 / shadow.penumbra_m), 0.0, 1.0)
            light *= 1.0 - coverage * coverage * (3.0 - 2.0 * coverage) * shadow.shadow_opacity
    return light


@jit_inline
def _shade_block(
    face: StructRecord,
    geom: StructRecord,
    block: int,
    slot: int,
    x: SimdVector,
    y: SimdVector,
    light: SimdVector,
    scratch: StructRecord,
) -> SimdVector:
    light *= clamp(evaluate_plane(face.diffuse, x, y), face.attribute_limits[1], face.attribute_limits[2])
    if face.chart_index >= 0:
        corner_index = np.uint32(block + (block >> 2))
        weights = _CORNER_WEIGHTS
        corner_light = scratch.corner_light
        upper = load(weights, 0) * corner_light[corner_index] + load(weights, 1) * corner_light[corner_index + 1]
        light *= (
            upper
            + load(weights, 2) * corner_light[corner_index + 5]
            + load(weights, 3) * corner_light[corner_index + 6]
        )
    if geom.texture_offset >= 0:
        light *= _filter_bilinear(scratch, slot) * (1 / 255)
    red, green, blue = light * geom.rgb[0], light * geom.rgb[1], light * geom.rgb[2]
    if geom.has_chroma:
        chroma = load(scratch.chroma, slot)
        scale = 1 / CHROMA_SCALE
        red = red * _extract_byte(chroma, 0) * scale
        green = green * _extract_byte(chroma, 1) * scale
        blue = blue * _extract_byte(chroma, 2) * scale
    if face.attribute_limits[3] > 0:
        specular = clamp(evaluate_plane(face.specular, x, y), 0.0, face.attribute_limits[3])
        red, green, blue = red + specular, green + specular, blue + specular
    return pack_color(red, green, blue)


@jit_inline
def _reduce_max(values: SimdVector) -> int:
    return int(-1 - reduce_min(-1 - values))


@jit_inline
def _resolve_samples(samples: StructRecord, face_index: int, color: SimdVector) -> SimdVector:
    """Write `color` to the `samples` that hold `face_index`.

    Returns the highest face index that is still unshaded, and the mean color of each pixel's samples.
    """
    pending_faces = splat(NO_FACE)
    color_sum = splat(-4)
    for sample in range(4):
        payload = load(samples.payload, sample)
        payload = where(payload == face_index, -1 - color, payload)
        store(samples.payload, sample, payload)
        pending_faces = maximum(pending_faces, payload)
        color_sum = color_sum - payload
    return _reduce_max(pending_faces), color_sum >> 2 & _CHANNEL_MASK


@jit_inline
def _store_block(image: np.ndarray, row: int, column: int, block: int, color: SimdVector) -> None:
    store_square(image, row * TILE_PX + (block >> 2) * 4, column * TILE_PX + (block & 3) * 4, color)


@jit_inline
def _begin_tile(tile: StructRecord, row: int, column: int, sample_pool: np.ndarray, image: np.ndarray) -> SimdVector:
    """Write the blocks of `tile` that need no shading. Returns each block's highest face index, or `NO_FACE`."""
    pending_faces = load(tile.payload, 0)
    block_mask = mask_to_bits((pending_faces >= MULTISAMPLE_OFFSET) | (pending_faces == NO_FACE))
    while block_mask:
        block = count_trailing_zeros(block_mask)
        block_mask &= block_mask - 1
        next_face = NO_FACE
        color = splat(0)
        if tile.payload[block] != NO_FACE:
            next_face, color = _resolve_samples(
                sample_pool[np.uint32(tile.payload[block] - MULTISAMPLE_OFFSET)], MULTISAMPLE_OFFSET, color
            )
        if next_face == NO_FACE:
            _store_block(image, row, column, block, color)
        pending_faces = where(load(LANE_INDICES, 0) == block, next_face, pending_faces)
    return pending_faces


@jit_kernel
def shade_tiles(
    tiles: np.ndarray,
    faces: np.ndarray,
    sample_pool: np.ndarray,
    cameras: np.ndarray,
    dirty_tiles: np.ndarray,
    allow_coarse: bool,
    geoms: np.ndarray,
    texels: np.ndarray,
    atlas: np.ndarray,
    scratch_records: np.ndarray,
    image: np.ndarray,
) -> None:
    """Shade the dirty tiles into `image`, in the format of `pack_color`. `allow_coarse` enables coarse shading."""
    camera = cameras[0]
    scratch = scratch_records[0]
    for row in range(tiles.shape[0]):
        for column in range(tiles.shape[1]):
            tile = tiles[row, column]
            pending_faces = (
                _begin_tile(tile, row, column, sample_pool, image) if dirty_tiles[row, column] else splat(NO_FACE)
            )
            while mask_to_bits(pending_faces >= 0):
                face_index = _reduce_max(pending_faces)
                face = faces[np.uint32(face_index)]
                block_mask = mask_to_bits(pending_faces == face_index)
                geom = geoms[np.uint32(face.geom_index)]
                pending_faces = where(pending_faces == face_index, NO_FACE, pending_faces)
                is_coarse = allow_coarse and (face.chart_index >= 0 or geom.weld_id == 0)
                tile_transform = np.float32(column * TILE_PX), np.float32(row * TILE_PX), np.float32(1 + is_coarse)
                shading_mask = _compute_coarse_block_mask(block_mask) if is_coarse else block_mask
                if face.chart_index >= 0:
                    _sample_lightmap(face, geom.charts[np.uint32(face.chart_index)], tile_transform, atlas, scratch)
                if geom.texture_offset >= 0:
                    _fetch_texture(face, geom, tile_transform, shading_mask, texels, scratch)
                for slot in range(count_bits(shading_mask)):
                    block = count_trailing_zeros(shading_mask)
                    shading_mask &= shading_mask - 1
                    x, y = _tile_to_image(load(PIXEL_X, block), load(PIXEL_Y, block), tile_transform)
                    light = splat(1.0)
                    if tile.shadow_count and face.world_z == face.world_z:  # False for NaN.
                        light = _compute_shadow_factor(
                            face, geom, x, y, _compute_depth(face, x, y), tile, geoms, camera
                        )
                    store(
                        scratch.colors, block * LANE_COUNT, _shade_block(face, geom, block, slot, x, y, light, scratch)
                    )
                while block_mask:
                    block = count_trailing_zeros(block_mask)
                    block_mask &= block_mask - 1
                    colors = scratch.colors
                    color = (
                        upsample_quadrant(load(colors, _COARSE_COLOR_OFFSETS[block]))
                        if is_coarse
                        else load(colors, block * LANE_COUNT)
                    )
                    if tile.payload[block] >= MULTISAMPLE_OFFSET:
                        next_face, color = _resolve_samples(
                            sample_pool[np.uint32(tile.payload[block] - MULTISAMPLE_OFFSET)], face_index, color
                        )
                        pending_faces = where(load(LANE_INDICES, 0) == block, next_face, pending_faces)
                    _store_block(image, row, column, block, color)
