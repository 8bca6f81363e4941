"""Meshes that many catalog entries share. Each fills the cube from -1 to 1."""

import numpy as np

from datagen.world.design.mesh_modeling import (
    Mesh,
    loft_rings,
    make_cuboid,
    make_rounded_cuboid,
    make_tube,
    merge_meshes,
    repeat_around_z,
    revolve_profile,
)
from datagen.world.design.parts import (
    mesh_asset,
)

FULL_EXTENT = (-1.0, 1.0)


@mesh_asset("picture")
def build_picture_mesh() -> Mesh:
    """The whole texture is shown on the +x face."""
    return make_cuboid(FULL_EXTENT, FULL_EXTENT, FULL_EXTENT).project_uv((0, 1, 0), (0, 0, 1))


@mesh_asset("mat")
def build_mat_mesh() -> Mesh:
    """The whole texture is shown on the top face, upright when viewed from +x."""
    return make_cuboid(FULL_EXTENT, FULL_EXTENT, FULL_EXTENT).project_uv((0, 1, 0), (-1, 0, 0))


@mesh_asset("casing")
def build_casing_mesh() -> Mesh:
    return make_rounded_cuboid((1, 1, 1), 0.07, steps=2)


@mesh_asset("cushion")
def build_cushion_mesh() -> Mesh:
    return make_rounded_cuboid((1, 1, 0.4), 0.16).normalize_bounds()


@mesh_asset("bolster")
def build_bolster_mesh() -> Mesh:
    return make_rounded_cuboid((1, 1, 1), 0.42)


@mesh_asset("puff")
def build_puff_mesh() -> Mesh:
    """The shape is a pillow that lies flat."""
    return revolve_profile(
        [(0.3, -1), (0.7, -0.8), (0.93, -0.35), (1, 0), (0.93, 0.35), (0.7, 0.8), (0.3, 1)], 16, 0.65
    )


@mesh_asset("square_legs")
def build_square_legs_mesh() -> Mesh:
    return repeat_around_z(make_cuboid((0.88, 1), (0.88, 1), FULL_EXTENT), 4)


@mesh_asset("tapered_legs")
def build_tapered_legs_mesh() -> Mesh:
    return repeat_around_z(make_tube([(0.95, 0.95, -0.99), (0.88, 0.88, 1)], [0.035, 0.07], 8), 4).normalize_bounds()


@mesh_asset("frame")
def build_frame_mesh() -> Mesh:
    """The shape is a rectangular border that faces +x."""
    return repeat_around_z(make_cuboid((0.92, 1), (-1, 0.92), FULL_EXTENT), 4).rotate("y", 90)


@mesh_asset("curtains")
def build_curtains_mesh() -> Mesh:
    """The shape is a pair of curtains, opened to both sides."""
    folds = [(0.2 + 0.8 * (-1) ** i, y) for i, y in enumerate(np.linspace(0.62, 1, 9))] + [(-1, 1), (-1, 0.62)]
    drape = loft_rings([[(x, y, z) for x, y in folds] for z in FULL_EXTENT], capped=False)
    return merge_meshes(drape, drape.translate((0, -1.62, 0)), make_cuboid(FULL_EXTENT, FULL_EXTENT, (0.975, 1)))


@mesh_asset("tap")
def build_tap_mesh() -> Mesh:
    """The shape is a gooseneck faucet with its spout toward +x."""
    neck = [(-1, 0, -1), (-1, 0, 0.4), (-0.7, 0, 0.85), (0, 0, 1), (0.7, 0, 0.85), (1, 0, 0.35)]
    levers = [make_tube([(-1, y, -1), (-1, y, -0.6)], 0.2, 8) for y in (-0.8, 0.8)]
    return merge_meshes(make_tube(neck, 0.13, 8), *levers).normalize_bounds()
