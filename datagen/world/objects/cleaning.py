"""Cleaning supplies: cloths, towels, bottles and sponges."""

import numpy as np

from datagen.world.design.finishes import (
    CHROME,
    LINEN_COLOR_NAMES,
    PASTEL_COLORS,
    SATURATED_FINISHES,
    WHITE,
    make_texture_finish,
    make_texture_finishes,
    make_tinted_finishes,
    select_finish,
)
from datagen.world.design.mesh_modeling import (
    Mesh,
    loft_rings,
    make_cuboid,
    make_rounded_cuboid,
    make_tube,
    merge_meshes,
    revolve_profile,
)
from datagen.world.design.parts import (
    fit_mesh_to_bounds,
    graspable,
    make_bounds,
    make_collision_box,
    make_interval,
    make_mesh_part,
    mesh_asset,
    mesh_variants,
    select_mesh_variant,
)
from datagen.world.design.specs import Finish, Grasp, Part
from datagen.world.geometry import XY, make_bounding_box


@mesh_variants("rumpled_cloth", (6.5, 3, 0.38, 0.08), (4, -2, 0.3, -0.2), (9, 1, 0.42, 0.0), (3, 5, 0.2, 0.25))
def build_rumpled_cloth_mesh(fold_frequency_x: float, fold_frequency_y: float, fold_depth: float, skew: float) -> Mesh:
    u = np.linspace(-1, 1, 14)[:, None]
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    y = np.cos(angles) * (0.9 + 0.1 * np.sin(5 * u + 2 * np.cos(angles)))
    folds = (1 - fold_depth + fold_depth * np.sin(fold_frequency_x * u + fold_frequency_y * y)) * (1.02 - u**6)
    z = np.maximum(np.sin(angles), 0) ** 0.7 * folds + 0.06 * np.sin(angles)
    x = u * (0.92 + 0.08 * np.cos(4 * y)) + skew * y
    return loft_rings(np.stack([x, y, z], axis=-1)).normalize_bounds().project_uv((1, 0, 0), (0, 1, 0))


@graspable("Cloth", (0.115, 0.064, 0.024), 0.05, lemma="fabric")
def build_cloth(style: int) -> list[Part]:
    finish = make_texture_finish(f"{select_finish(LINEN_COLOR_NAMES, style)}_gingham")
    return [
        fit_mesh_to_bounds(
            select_mesh_variant("rumpled_cloth", style), make_interval(0.12), make_interval(0.07), (0, 0.026), finish
        )
    ]


@mesh_variants("folded_towel", (3, 8, 4), (2, 12, 8), (3, 8, 9), (4, 6, 2))
def build_folded_towel_mesh(layer_count: int, edge_radius: float, layer_offset: float) -> Mesh:
    half_thickness = 22.5 / layer_count + 1
    layers = [
        make_rounded_cuboid((75 - i * layer_offset, 33, half_thickness), edge_radius, steps=2).translate(
            (i * layer_offset, 0, z)
        )
        for i, z in enumerate(np.linspace(half_thickness, 45 - half_thickness, layer_count))
    ]
    return merge_meshes(*layers).scale(0.001).project_uv((1, 0, 0), (0, 0.7, 0.7))


@graspable("Hand_Towel", (0.15, 0.066, 0.045), 0.09)
def build_hand_towel(style: int) -> list[Part]:
    finish = make_texture_finish(f"{select_finish(LINEN_COLOR_NAMES, style)}_terry")
    return [make_mesh_part(select_mesh_variant("folded_towel", style), finish)]


@mesh_variants(
    "soap_flask",
    # oval, square, pear-shaped and waisted
    ([(26, 0), (30, 4), (30, 62), (27, 76), (18, 85), (9, 88)], 0.3),
    ([(28, 0), (29, 2), (29, 82), (26, 86), (9, 88)], 0.75),
    ([(26, 0), (33, 12), (32, 40), (27, 72), (16, 84), (9, 88)], 0.1),
    ([(29, 0), (31, 6), (25, 38), (30, 72), (25, 84), (9, 88)], 0.3),
)
def build_soap_flask_mesh(profile: list[XY], squareness: float) -> Mesh:
    return revolve_profile(profile, 16, squareness).scale((0.001, 0.00073, 0.001)).project_uv((1, 0, 0), (0, 0, 1))


@mesh_asset("soap_pump")
def build_soap_pump_mesh() -> Mesh:
    stem = revolve_profile([(11, 84), (11, 93), (4, 94), (4, 112), (11, 113), (11, 121)], 8)
    return merge_meshes(stem, make_tube([(0, 0, 117), (28, 0, 117), (37, 0, 110)], 4.5)).scale(0.001)


@graspable(
    "Soap_Bottle",
    (0.06, 0.044, 0.106),
    0.15,
    solids=[
        make_collision_box(make_bounding_box((0.056, 0.044, 0.088))),
        make_collision_box(make_bounds(make_interval(0.02), make_interval(0.02), (0.088, 0.106))),
    ],
    grasp=Grasp((0.0, 0.0, 0.076), 0.044),
    lemma="soapdispenser",
)
def build_soap_bottle(style: int) -> list[Part]:
    label_finishes = (
        *make_texture_finishes(0.7, "pink_soap", "amber_soap"),
        *make_tinted_finishes("grey_soap", 0.7, *PASTEL_COLORS),
    )
    return [
        make_mesh_part(select_mesh_variant("soap_flask", style), select_finish(label_finishes, style)),
        make_mesh_part("soap_pump", select_finish((WHITE, WHITE, CHROME), style)),
    ]


@mesh_variants(
    "spray_flask",
    # shouldered, straight, conical and bulbous
    ([(27, 0), (31, 4), (31, 42), (26, 58), (14, 76), (10, 92), (10, 100)], 0.2),
    ([(28, 0), (29, 3), (29, 68), (22, 80), (10, 88), (10, 100)], 0.1),
    ([(31, 0), (33, 4), (27, 44), (11, 90), (10, 100)], 0.5),
    ([(22, 0), (31, 10), (34, 30), (28, 50), (12, 64), (10, 100)], 0.0),
)
def build_spray_flask_mesh(profile: list[XY], squareness: float) -> Mesh:
    return revolve_profile(profile, 16, squareness).scale((0.001, 0.00072, 0.001)).project_uv((1, 0, 0), (0, 0, 1))


@mesh_asset("spray_head")
def build_spray_head_mesh() -> Mesh:
    head = make_rounded_cuboid((25, 12, 10), 6, steps=2).translate((1, 0, 125))
    trigger = make_tube([(16, 0, 118), (19, 0, 104), (28, 0, 90)], [5, 4, 2.5], 4)
    return merge_meshes(head, trigger, revolve_profile([(12, 98), (12, 108), (9, 117)], 10)).scale(0.001)


@mesh_asset("spray_nozzle")
def build_spray_nozzle_mesh() -> Mesh:
    return make_cuboid((0.025, 0.036), make_interval(0.015), (0.119, 0.133))


@graspable(
    "Spray_Bottle",
    (0.072, 0.044, 0.135),
    0.15,
    solids=[
        make_collision_box(make_bounding_box((0.06, 0.044, 0.065))),
        make_collision_box(make_bounds(make_interval(0.036), make_interval(0.024), (0.065, 0.135))),
    ],
    grasp=Grasp((0.0, 0.0, 0.11), 0.024),
    lemma="atomizer",
)
def build_spray_bottle(style: int) -> list[Part]:
    label_finishes = (
        *make_texture_finishes(0.7, "blue_cleaner", "green_cleaner"),
        *make_tinted_finishes("grey_cleaner", 0.7, *PASTEL_COLORS),
    )
    return [
        make_mesh_part(select_mesh_variant("spray_flask", style), select_finish(label_finishes, style)),
        make_mesh_part("spray_head", WHITE),
        make_mesh_part("spray_nozzle", select_finish(SATURATED_FINISHES, style)),
    ]


@mesh_variants("sponge_layer", (0.9, 0.0), (0.6, 0.0), (0.15, 0.0), (0.7, 0.22))  # square, rounded, oval and waisted
def build_sponge_layer_mesh(squareness: float, waist: float) -> Mesh:
    layer = revolve_profile([(1, -1), (1, 1)], 16, squareness)
    return (
        layer.scale(1 - waist * (1 - np.abs(layer.vertices[:, :1])) * (0, 1, 0))
        .normalize_bounds()
        .project_uv((1, 0, 0), (0, 0.8, 0.6))
    )


@graspable("Sponge", (0.1, 0.062, 0.034), 0.05)
def build_sponge(style: int) -> list[Part]:
    foam_finishes = make_tinted_finishes(
        "foam", 0, (1, 0.86, 0.2), (1, 0.72, 0.2), (1, 0.94, 0.36), (1, 0.56, 0.66), (0.96, 0.8, 0.3), (0.7, 0.9, 0.3)
    )
    layers = ((0.009, 0.034), select_finish(foam_finishes, style)), ((0, 0.009), Finish((0.14, 0.45, 0.24), "foam"))
    return [
        fit_mesh_to_bounds(
            select_mesh_variant("sponge_layer", style), make_interval(0.1), make_interval(0.062), zs, finish
        )
        for zs, finish in layers
    ]
