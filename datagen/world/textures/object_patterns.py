"""Procedural textures for food, dishes and linen. Most are projected from above and centered on the object."""

import numpy as np
from numpy.random import Generator

from datagen.world.design.finishes import GLAZE_COLORS, LINEN_COLOR_NAMES
from datagen.world.geometry import XYZ
from datagen.world.textures.canvas import (
    TEXTURE_SIZE_PX,
    Texture,
    U,
    V,
    blend_colors,
    compute_line_mask,
    procedural_texture,
    sample_tileable_noise,
)

RADIUS = 2 * np.hypot(U - 0.5, V - 0.5)
ANGLE = np.arctan2(V - 0.5, U - 0.5)


def _sample_radial_streaks(rng: Generator) -> np.ndarray:
    """Return noise with radial streaks."""
    return sample_tileable_noise(rng, 22, 2)[
        (RADIUS * 60).astype(int), (ANGLE / (2 * np.pi) * TEXTURE_SIZE_PX).astype(int)
    ]


@procedural_texture("blushed_apple")
def paint_blushed_apple(rng: Generator) -> np.ndarray:
    """Blend red with yellow-green: at camera distance, a fully red apple looks like a tomato."""
    red_fraction = 1.5 * RADIUS - 0.62 + 0.16 * _sample_radial_streaks(rng) + 0.55 * (U - 0.5)
    return blend_colors((0.8, 0.82, 0.26), (0.72, 0.15, 0.14), red_fraction)


@procedural_texture("green_apple")
def paint_green_apple(rng: Generator) -> np.ndarray:
    skin = blend_colors(
        (0.52, 0.76, 0.14), (0.8, 0.84, 0.26), 0.25 + 0.12 * _sample_radial_streaks(rng) + 0.6 * (U - 0.5)
    )
    return blend_colors(skin, (0.36, 0.42, 0.1), 1.1 - 3.5 * RADIUS)


@procedural_texture("golden_apple")
def paint_golden_apple(rng: Generator) -> np.ndarray:
    skin = blend_colors(
        (0.9, 0.82, 0.26), (0.9, 0.4, 0.16), 0.15 + 0.14 * _sample_radial_streaks(rng) + 0.9 * (U - 0.5)
    )
    return blend_colors(skin, (0.46, 0.46, 0.12), 1.1 - 3.5 * RADIUS)


@procedural_texture("potato_skin")
def paint_potato_skin(rng: Generator) -> np.ndarray:
    skin = blend_colors(
        (0.82, 0.66, 0.38),
        (0.66, 0.5, 0.27),
        0.4 + 0.17 * sample_tileable_noise(rng, 4) + 0.08 * sample_tileable_noise(rng, 28),
    )
    for x, y in rng.uniform(0.08, 0.92, (12, 2)):
        skin = blend_colors(skin, (0.34, 0.22, 0.12), 1.3 - 50 * np.hypot(U - x, 0.6 * (V - y)))
    return skin


@procedural_texture("crust")
def paint_crust(rng: Generator) -> np.ndarray:
    baked = blend_colors(
        (0.62, 0.3, 0.1), (0.92, 0.68, 0.34), RADIUS**3 * 0.7 + 0.1 + 0.08 * sample_tileable_noise(rng, 14)
    )
    slashes = (
        compute_line_mask(5 * (U + 0.22 * (V - 0.5)), 0.36)
        * np.clip(1.25 - 9 * (V - 0.5) ** 2, 0, 1)
        * (abs(U - 0.5) < 0.41)
    )
    return blend_colors(baked, (1.0, 0.94, 0.76), 2.2 * slashes - 1 + 0.12 * sample_tileable_noise(rng, 30))


def _make_glaze_texture(name: str, color: XYZ) -> Texture:
    """Return a color ramp for `Mesh.assign_ring_uv`: dark at u = 0.1, `color` at 0.45, white from 0.6 to 0.9."""

    def paint_ramp(rng: Generator) -> np.ndarray:
        return blend_colors(
            np.multiply.outer(np.minimum(0.35 + 1.6 * U, 1), color), (0.97, 0.96, 0.94), 30 * (U - 0.52)
        )

    return procedural_texture(name)(paint_ramp)


GLAZE_TEXTURES = tuple(_make_glaze_texture(f"{name}_glaze", color) for name, color in GLAZE_COLORS.items())


def _make_china_texture(name: str, color: XYZ) -> Texture:
    def paint_rims(rng: Generator) -> np.ndarray:
        garland = compute_line_mask(RADIUS - 0.85, 0.075) * np.clip(0.6 + 2 * np.cos(16 * ANGLE), 0, 1)
        rings = np.maximum(compute_line_mask(RADIUS - 0.975, 0.025), 0.5 * compute_line_mask(RADIUS - 0.7, 0.016))
        return blend_colors((0.92, 0.92, 0.9), color, np.maximum(garland, rings) * (RADIUS > 0.5))

    return procedural_texture(f"{name}_china")(paint_rims)


CHINA_TEXTURES = (
    _make_china_texture("blue", (0.15, 0.3, 0.68)),
    _make_china_texture("green", (0.16, 0.5, 0.38)),
    _make_china_texture("grey", (0.45, 0.45, 0.45)),
)


def _make_gingham_texture(name: str, color: XYZ) -> Texture:
    def paint_checks(rng: Generator) -> np.ndarray:
        return blend_colors((0.98, 0.97, 0.94), color, 0.5 * ((U * 6) % 1 < 0.5) + 0.5 * ((V * 3.5) % 1 < 0.5))

    return procedural_texture(f"{name}_gingham")(paint_checks)


def _make_terry_texture(name: str, color: XYZ) -> Texture:
    def paint_stripes(rng: Generator) -> np.ndarray:
        center_distance = abs(U - 0.5)
        bands = np.maximum(
            compute_line_mask(center_distance - 0.24, 0.05), compute_line_mask(center_distance - 0.37, 0.028)
        )
        return (
            blend_colors((0.97, 0.97, 0.95), color, bands)
            * (0.94 + 0.04 * sample_tileable_noise(rng, 50, 30))[..., None]
        )

    # All colors share one seed, and so the same noise.
    return procedural_texture(f"{name}_terry", seed_name="stripes")(paint_stripes)


LINEN_TEXTURES = tuple(
    make_texture(name, GLAZE_COLORS[name])
    for name in LINEN_COLOR_NAMES
    for make_texture in (_make_gingham_texture, _make_terry_texture)
)


@procedural_texture("flame")
def paint_flame(rng: Generator) -> np.ndarray:
    """Return a color ramp from the wick to the tip of the flame."""
    return blend_colors(blend_colors((0.05, 0.04, 0.04), (1, 1, 0.7), 8 * (U - 0.12)), (1, 0.5, 0.05), 2 * (U - 0.4))


@procedural_texture("coffee")
def paint_coffee(rng: Generator) -> np.ndarray:
    glass = blend_colors((0.72, 0.78, 0.8), (0.2, 0.1, 0.05), 30 * (V - 0.38))
    return blend_colors(glass, (0.95, 0.95, 0.95), 0.5 * compute_line_mask(U - 0.27, 0.035))
