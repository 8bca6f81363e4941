"""Tileable floor, wall and material textures. They are light and neutral, so that a finish's color can tint them."""

import numpy as np
from numpy.random import Generator

from datagen.world.textures.canvas import U, V, compute_line_mask, procedural_texture, sample_tileable_noise

WALL_TILE_SIZE_M = 0.65  # a quarter of the wall height; the lintels in `building_shell` depend on this


def _sample_wood_grain(rng: Generator) -> np.ndarray:
    """Return vertical wood grain with zero mean."""
    return 0.022 * sample_tileable_noise(rng, 22, 1.5) + 0.014 * sample_tileable_noise(rng, 60, 3)


def _sample_cell_values(rng: Generator, grid_u: np.ndarray, grid_v: np.ndarray, counts: tuple[int, int]) -> np.ndarray:
    """Return an image with one random value from -1 to 1 per grid cell. `grid_u` and `grid_v` are in cell units."""
    return rng.uniform(-1, 1, counts)[grid_u.astype(int) % counts[0], grid_v.astype(int) % counts[1]]


def _sample_brick_pattern(rng: Generator, counts: tuple[int, int], joint_width: float) -> tuple[np.ndarray, np.ndarray]:
    """Return a random value per brick and the mortar mask, for a running bond of `counts` (columns, rows)."""
    grid_v = V * counts[1]
    grid_u = U * counts[0] + 0.5 * (grid_v.astype(int) % 2)
    mortar = np.maximum(
        compute_line_mask(grid_v, joint_width), compute_line_mask(grid_u, joint_width * counts[0] / counts[1])
    )
    return _sample_cell_values(rng, grid_u, grid_v, counts), mortar


@procedural_texture("planks", 1.3)
def paint_planks(rng: Generator) -> np.ndarray:
    grid_u = U * 8
    grid_v = V + np.array([0, 0.45, 0.8, 0.2, 0.6, 0.1, 0.72, 0.35])[grid_u.astype(int)]
    joints = np.maximum(compute_line_mask(grid_u, 0.035), compute_line_mask(grid_v, 0.004))
    return 0.9 + 0.06 * _sample_cell_values(rng, grid_u, grid_v, (8, 1)) + _sample_wood_grain(rng) - 0.2 * joints


@procedural_texture("parquet", 0.9)
def paint_parquet(rng: Generator) -> np.ndarray:
    is_rotated = (U < 0.5) ^ (V < 0.5)
    grid_u = np.where(is_rotated, V, U) * 8
    grid_v = np.where(is_rotated, U, V) * 2
    grain = _sample_wood_grain(rng)
    joints = np.maximum(compute_line_mask(grid_u, 0.04), compute_line_mask(grid_v, 0.01))
    strips = 0.045 * _sample_cell_values(rng, grid_u, grid_v, (8, 2)) + 0.04 * is_rotated
    return 0.88 + strips + np.where(is_rotated, grain.T, grain) - 0.18 * joints


@procedural_texture("tiles", 1.2)
def paint_tiles(rng: Generator) -> np.ndarray:
    grout = np.maximum(compute_line_mask(U * 3, 0.018), compute_line_mask(V * 3, 0.018))
    return (
        0.94
        + 0.025 * _sample_cell_values(rng, U * 3, V * 3, (3, 3))
        + 0.012 * sample_tileable_noise(rng, 9)
        - 0.26 * grout
    )


@procedural_texture("checker", 0.7)
def paint_checker(rng: Generator) -> np.ndarray:
    grout = np.maximum(compute_line_mask(U * 2, 0.012), compute_line_mask(V * 2, 0.012))
    return (0.97 - 0.3 * ((U < 0.5) ^ (V < 0.5)) + 0.01 * sample_tileable_noise(rng, 7)) * (1 - grout) + 0.76 * grout


@procedural_texture("marble", 1.1)
def paint_marble(rng: Generator) -> np.ndarray:
    swirl = (
        2 * U
        + V
        + 0.2 * sample_tileable_noise(rng, 2.5)
        + 0.045 * sample_tileable_noise(rng, 9)
        + 0.012 * sample_tileable_noise(rng, 30)
    )
    return (
        0.95
        + 0.015 * sample_tileable_noise(rng, 5)
        - (0.05 * compute_line_mask(swirl, 0.2) + 0.065 * compute_line_mask(swirl, 0.03))
    )


@procedural_texture("carpet", 0.8)
def paint_carpet(rng: Generator) -> np.ndarray:
    return 0.92 + 0.012 * sample_tileable_noise(rng, 5) + 0.022 * sample_tileable_noise(rng, 55)


@procedural_texture("terrazzo", 0.6)
def paint_terrazzo(rng: Generator) -> np.ndarray:
    chips = sample_tileable_noise(rng, 26)
    return 0.91 - 0.16 * np.clip(4 * (chips - 1.3), 0, 1) + 0.08 * np.clip(4 * (-chips - 1.1), 0, 1)


@procedural_texture("plaster", 2 * WALL_TILE_SIZE_M)
def paint_plaster(rng: Generator) -> np.ndarray:
    return 0.96 + 0.007 * sample_tileable_noise(rng, 5) + 0.007 * sample_tileable_noise(rng, 30)


@procedural_texture("stripes", WALL_TILE_SIZE_M)
def paint_stripes(rng: Generator) -> np.ndarray:
    return 0.99 - 0.09 * np.clip(0.5 + 6 * np.sin(8 * np.pi * U), 0, 1) - 0.05 * compute_line_mask(4 * U + 0.25, 0.035)


@procedural_texture("dots", WALL_TILE_SIZE_M)
def paint_dots(rng: Generator) -> np.ndarray:
    """Return small four-petaled flowers in staggered rows."""
    x, y = (4 * U + 0.5 * ((4 * V).astype(int) % 2)) % 1 - 0.5, (4 * V) % 1 - 0.5
    petals = 0.13 + 0.05 * np.cos(4 * np.arctan2(y, x))
    return 0.9 + 0.1 * np.clip(50 * (petals - np.hypot(x, y)), 0, 1)


@procedural_texture("diamonds", WALL_TILE_SIZE_M)
def paint_diamonds(rng: Generator) -> np.ndarray:
    return 0.9 + 0.1 * np.maximum(compute_line_mask(3 * U + 2 * V, 0.05), compute_line_mask(3 * U - 2 * V, 0.05))


@procedural_texture("brick", WALL_TILE_SIZE_M)
def paint_brick(rng: Generator) -> np.ndarray:
    brick_values, mortar = _sample_brick_pattern(rng, (3, 8), 0.1)
    return (0.93 + 0.04 * brick_values + 0.012 * sample_tileable_noise(rng, 30)) * (1 - mortar) + 0.8 * mortar


@procedural_texture("subway", WALL_TILE_SIZE_M)
def paint_subway(rng: Generator) -> np.ndarray:
    brick_values, grout = _sample_brick_pattern(rng, (3, 6), 0.045)
    return 0.97 + 0.015 * brick_values - 0.17 * grout


@procedural_texture("panelling", WALL_TILE_SIZE_M)
def paint_panelling(rng: Generator) -> np.ndarray:
    return (
        0.95
        + 0.015 * _sample_cell_values(rng, U * 4, V, (4, 1))
        + 0.35 * _sample_wood_grain(rng)
        - 0.17 * compute_line_mask(U * 4, 0.04)
    )


@procedural_texture("wood", 0.8)
def paint_wood(rng: Generator) -> np.ndarray:
    rings = 7 * U + 0.4 * sample_tileable_noise(rng, 3, 1.3)
    tone = 0.94 + 0.8 * _sample_wood_grain(rng) - 0.05 * compute_line_mask(rings * 2, 0.3)
    return tone[..., None] ** np.array([0.9, 1.1, 1.3])


@procedural_texture("fabric", 0.3)
def paint_fabric(rng: Generator) -> np.ndarray:
    return 0.94 + 0.014 * sample_tileable_noise(rng, 60, 6) + 0.014 * sample_tileable_noise(rng, 6, 60)


@procedural_texture("wicker", 0.13)
def paint_wicker(rng: Generator) -> np.ndarray:
    row = (V * 8).astype(int)
    weave_height = 0.5 + 0.5 * np.cos(2 * np.pi * (2 * U + 0.5 * row))
    strand = np.abs(np.sin(8 * np.pi * V)) ** 0.6
    return 0.58 + 0.42 * strand * weave_height**0.4 + 0.03 * rng.uniform(-1, 1, 8)[row]


@procedural_texture("steel", 0.7)
def paint_steel(rng: Generator) -> np.ndarray:
    return 0.95 + 0.014 * sample_tileable_noise(rng, 2.5, 0.5) + 0.008 * sample_tileable_noise(rng, 70, 1)


@procedural_texture("quilt", 0.5)
def paint_quilt(rng: Generator) -> np.ndarray:
    return 0.84 + 0.15 * np.abs(np.sin(2 * np.pi * (U + V)) * np.sin(2 * np.pi * (U - V))) ** 0.35


@procedural_texture("plaid", 0.45)
def paint_plaid(rng: Generator) -> np.ndarray:
    bands = 0.08 * compute_line_mask(U * 2, 0.26) + 0.05 * compute_line_mask(U * 2 + 0.5, 0.04)
    return 1 - bands - bands.T


@procedural_texture("foam", 0.08)
def paint_foam(rng: Generator) -> np.ndarray:
    return 0.98 - 0.25 * np.clip(1.5 * (sample_tileable_noise(rng, 14) - 0.8), 0, 1)
