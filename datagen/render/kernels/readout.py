"""Converts render buffers to YUV planes, per-geom sample counts, or geom index and inverse depth images."""

import numpy as np

from datagen.render.kernels.coverage import evaluate_plane, get_pixel_centers
from datagen.render.kernels.dtypes import MULTISAMPLE_OFFSET, NO_FACE, TILE_PX
from datagen.render.kernels.simd import (
    LANE_COUNT,
    SimdVector,
    count_bits,
    jit_inline,
    jit_kernel,
    load,
    mask_to_bits,
    reduce_min,
    select_even_lanes,
    select_odd_lanes,
    splat,
    store,
    store_square,
    to_float,
    to_int,
    where,
)


@jit_inline
def _unpack_color(color: SimdVector) -> SimdVector:
    return to_float(color & 1023), to_float(color >> 10 & 1023), to_float(color >> 20 & 1023)


@jit_kernel
def convert_tiles_to_yuv(
    image: np.ndarray, dirty_tiles: np.ndarray, luma: np.ndarray, chroma_blue: np.ndarray, chroma_red: np.ndarray
) -> None:
    """Convert the dirty tiles of `image` to limited-range BT.601 4:2:0 planes, two adjacent tiles at a time."""
    for y in range(0, image.shape[0], 2):
        for column in range(0, dirty_tiles.shape[1], 2):
            if not (dirty_tiles[y // TILE_PX, column] or dirty_tiles[y // TILE_PX, column + 1]):
                continue
            x = column * TILE_PX
            for step in range(4):
                index = y + (step >> 1), x + (step & 1) * LANE_COUNT
                r, g, b = _unpack_color(load(image, index))
                store(luma, index, to_int(16.5 + r * 0.256788 + g * 0.504129 + b * 0.097906))
            left = load(image, (y, x)) + load(image, (y + 1, x))
            right = load(image, (y, x + LANE_COUNT)) + load(image, (y + 1, x + LANE_COUNT))
            r, g, b = _unpack_color(select_even_lanes(left, right) + select_odd_lanes(left, right))
            store(chroma_blue, (y >> 1, x >> 1), to_int(128.5 - r * 0.037056 - g * 0.072748 + b * 0.109804))
            store(chroma_red, (y >> 1, x >> 1), to_int(128.5 + r * 0.109804 - g * 0.091947 - b * 0.017857))


@jit_inline
def _decode_geom_index(payload: int, faces: np.ndarray) -> int:
    return int(faces[payload].geom_index if payload >= 0 else -2 - payload)


@jit_kernel
def count_samples(
    tiles: np.ndarray,
    faces: np.ndarray,
    sample_pool: np.ndarray,
    dirty_tiles: np.ndarray,
    width: int,
    height: int,
    counts: np.ndarray,
) -> None:
    """Add each geom's number of samples to `counts`, whose last item counts background samples.

    Requires a visibility pass with `with_color=False`.
    """
    for row in range(tiles.shape[0]):
        for column in range(tiles.shape[1]):
            if not dirty_tiles[row, column]:
                continue
            for block, payload in enumerate(tiles[row, column].payload):
                x, y = get_pixel_centers(row, column, block)
                in_image = (x < width) & (y < height)
                if payload < MULTISAMPLE_OFFSET:
                    counts[_decode_geom_index(payload, faces)] += 4 * count_bits(mask_to_bits(in_image))
                    continue
                for sample in range(4):
                    payloads = where(
                        in_image, load(sample_pool[payload - MULTISAMPLE_OFFSET].payload, sample), MULTISAMPLE_OFFSET
                    )
                    while mask_to_bits(payloads < MULTISAMPLE_OFFSET):
                        min_payload = reduce_min(payloads)
                        counts[_decode_geom_index(min_payload, faces)] += count_bits(
                            mask_to_bits(payloads == min_payload)
                        )
                        payloads = where(payloads == min_payload, MULTISAMPLE_OFFSET, payloads)


@jit_kernel
def read_ids_and_inverse_depth(
    tiles: np.ndarray, faces: np.ndarray, sample_pool: np.ndarray, geom_indices: np.ndarray, inverse_depth: np.ndarray
) -> None:
    """Write the geom and inverse depth at each pixel's first sample to `geom_indices` and `inverse_depth`.

    Requires a visibility pass with `with_color=False`.
    """
    for row in range(tiles.shape[0]):
        for column in range(tiles.shape[1]):
            for block, payload in enumerate(tiles[row, column].payload):
                top, left = row * TILE_PX + (block >> 2) * 4, column * TILE_PX + (block & 3) * 4
                if payload >= MULTISAMPLE_OFFSET:
                    samples = sample_pool[payload - MULTISAMPLE_OFFSET]
                    store_square(inverse_depth, top, left, load(samples.inverse_depth, 0))
                    for lane in range(LANE_COUNT):
                        geom_indices[top + (lane >> 2), left + (lane & 3)] = _decode_geom_index(
                            samples.payload[0, lane], faces
                        )
                else:
                    x, y = get_pixel_centers(row, column, block)
                    store_square(
                        inverse_depth,
                        top,
                        left,
                        splat(0.0) if payload == NO_FACE else evaluate_plane(faces[payload].inverse_depth, x, y),
                    )
                    store_square(geom_indices, top, left, splat(_decode_geom_index(payload, faces)))
