"""Food items."""

import numpy as np
from numpy.typing import ArrayLike

from datagen.world.design.finishes import (
    LEAF,
    make_texture_finish,
    make_tinted_finishes,
    select_finish,
)
from datagen.world.design.mesh_modeling import Mesh, make_ellipsoid, make_tube, repeat_around_z, revolve_profile
from datagen.world.design.parts import (
    fit_mesh_to_bounds,
    graspable,
    make_mesh_part,
    mesh_asset,
    mesh_variants,
    rod,
    select_mesh_variant,
)
from datagen.world.design.specs import Finish, Grasp, Part
from datagen.world.geometry import XYZ

APPLE_FINISHES = (
    *make_tinted_finishes("blushed_apple", 0.5, (1.0, 1.0, 1.0), (0.88, 0.82, 0.9), (1.0, 1.0, 0.6)),
    *make_tinted_finishes("green_apple", 0.5, (1.0, 1.0, 1.0), (0.82, 0.94, 0.8)),
    make_texture_finish("golden_apple", 0.5),
)


def _build_sphere_solids(radius: float) -> list[Part]:
    return [Part("sphere", (radius,), (0.0, 0.0, radius), None, solid=True)]


def _add_ribs(fruit: Mesh, rib_count: int, rib_depth: ArrayLike) -> Mesh:
    """Return `fruit` with `rib_count` vertical ribs, which change its radius by the fraction `rib_depth`."""
    x, y, z = fruit.vertices.T
    radial_scale = 1 + np.cos(rib_count * np.arctan2(y, x)) * rib_depth
    return fruit.scale(np.stack([radial_scale, radial_scale, np.ones_like(z)], axis=1))


def _build_capsule_solids(radius: float, length: float) -> list[Part]:
    return [rod("x", (0.0, 0.0, radius), radius, length - 2 * radius, None, solid=True, shape="capsule")]


@mesh_variants("egg_shell", (0.17, 1.0, 31), (0.08, 1.0, 28.5), (0.28, 1.0, 31), (0.16, 0.8, 30))
def build_egg_shell_mesh(taper: float, pointedness: float, half_length_mm: float) -> Mesh:
    angles = np.linspace(-1.45, 1.45, 13)
    profile = [
        (0.0222 * np.cos(angle) ** pointedness * (1 - taper * np.sin(angle)), half_length_mm / 1000 * np.sin(angle))
        for angle in angles
    ]
    return revolve_profile(profile, 16).rotate("y", 90).translate((0, 0, 0.022))


@graspable("Egg", (0.062, 0.044, 0.044), 0.06, solids=_build_capsule_solids(0.022, 0.062), rolls=True)
def build_egg(style: int) -> list[Part]:
    """No shell color is brown, because a brown egg looks like a potato."""
    shell_colors = (
        (1.0, 0.98, 0.94),
        (1.0, 0.95, 0.86),
        (1.0, 1.0, 1.0),
        (1.0, 0.9, 0.8),
        (0.88, 0.96, 0.96),
        (0.95, 0.96, 0.88),
    )
    finish = select_finish(make_tinted_finishes(None, 0.3, *shell_colors), style)
    return [make_mesh_part(select_mesh_variant("egg_shell", style), finish)]


@mesh_variants(
    "apple_fruit",
    # the radius at each height: rounded, conical, squat, and tall with five ribs
    ((11, 18, 25, 30, 32.5, 32, 27, 19), 0.0),
    ((8, 14, 21, 27, 32, 33, 29, 21), 0.0),
    ((14, 23, 30, 33.5, 34, 32, 26, 18), 0.0),
    ((12, 19, 24, 28, 31, 31, 28, 21), 0.06),
)
def build_apple_fruit_mesh(radii: tuple[float, ...], rib_depth: float) -> Mesh:
    side_profile = zip(radii, (0, 3, 13, 25, 37, 48, 58, 64), strict=True)
    fruit = revolve_profile([(4, 3), *side_profile, (10, 63), (2, 56)], 18)
    return _add_ribs(fruit, 5, rib_depth).scale(0.001).project_uv((1, 0, 0), (0, 1, 0))


@mesh_asset("apple_stalk")
def build_apple_stalk_mesh() -> Mesh:
    return make_tube([(0, 0, 0.055), (-0.001, 0, 0.068), (-0.005, 0, 0.078)], [0.0016, 0.0018, 0.0026], 5)


@mesh_asset("apple_leaf")
def build_apple_leaf_mesh() -> Mesh:
    blade = make_tube([(0, 0, 0), (0.008, 0, 0), (0.018, 0, 0), (0.032, 0, 0)], [0.001, 0.007, 0.008, 0.0005])
    return blade.scale((0.85, 0.8, 0.2)).rotate("x", 25).rotate("y", -18).translate((0, 0, 0.067))


@graspable(
    "Apple",
    (0.064, 0.064, 0.064),
    0.14,
    solids=_build_sphere_solids(0.032),
    grasp=Grasp((0.0, 0.0, 0.034), 0.064),
    rolls=True,
)
def build_apple(style: int) -> list[Part]:
    finish = select_finish(APPLE_FINISHES, style)
    return [
        make_mesh_part(select_mesh_variant("apple_fruit", style), finish),
        make_mesh_part("apple_stalk", Finish((0.28, 0.17, 0.08))),
        make_mesh_part("apple_leaf", Finish((0.28, 0.6, 0.16))),
    ]


@mesh_variants("potato_tuber", (43, 0.75, 1, 1.2), (38, 0.9, 3, 0.0), (44, 0.8, 5, -2.5), (42, 0.7, 2.2, 3.5))
def build_potato_tuber_mesh(half_length_mm: float, pointedness: float, phase: float, taper: float) -> Mesh:
    angles = np.linspace(-1.5, 1.5, 13)
    profile = [(0.025 * np.cos(angle) ** pointedness, half_length_mm / 1000 * np.sin(angle)) for angle in angles]
    tuber = revolve_profile(profile, 14).rotate("y", 90)
    x, y, z = tuber.vertices.T
    radial_scale = 1 + 0.06 * np.sin(95 * x + phase) * np.cos(70 * y) + 0.05 * np.sin(120 * z + 60 * x) - taper * x
    deformed = tuber.scale(np.stack([np.ones_like(x), radial_scale, radial_scale], axis=1))
    return deformed.translate((0, 0, 0.025)).project_uv((1, 0, 0), (0, 0.8, 0.6))


@graspable(
    "Potato",
    (0.086, 0.05, 0.05),
    0.13,
    solids=_build_capsule_solids(0.025, 0.086),
    plural="potatoes",
    lemma="irishpotato",
    rolls=True,
)
def build_potato(style: int) -> list[Part]:
    skin_colors = (1, 1, 1), (0.9, 0.9, 0.86), (1, 1, 0.86), (0.94, 0.96, 0.9), (0.82, 0.8, 0.8), (0.92, 0.9, 0.96)
    finish = select_finish(make_tinted_finishes("potato_skin", 0.0, *skin_colors), style)
    return [make_mesh_part(select_mesh_variant("potato_tuber", style), finish)]


@mesh_variants(
    "tomato_fruit",
    # the radius at each height: plain, round, ribbed and heart-shaped
    ((7, 19, 28, 33, 33, 28, 20), 5, 0.035),
    ((4, 13, 24, 30, 30, 24, 16), 5, 0.0),
    ((10, 23, 30, 33, 32, 29, 22), 10, 0.09),
    ((3, 11, 21, 29, 33, 31, 23), 4, 0.05),
)
def build_tomato_fruit_mesh(radii: tuple[float, ...], rib_count: int, rib_depth: float) -> Mesh:
    fruit = revolve_profile([*zip(radii, (0, 3, 12, 24, 35, 47, 54), strict=True), (11, 55), (3, 52)], 20)
    return _add_ribs(fruit, rib_count, rib_depth * fruit.vertices[:, 2] / 55).scale(0.001)


@mesh_asset("tomato_calyx")
def build_tomato_calyx_mesh() -> Mesh:
    sepal = make_tube(
        [(0, 0, 0.0), (0.01, 0, 0.008), (0.018, 0, 0.007), (0.027, 0, -0.002)], [0.003, 0.0052, 0.0036, 0.0005], 4
    )
    return repeat_around_z(sepal.scale((1, 1, 0.5)), 6).translate((0, 0, 0.0535))


@graspable(
    "Tomato",
    (0.066, 0.066, 0.058),
    0.12,
    solids=_build_sphere_solids(0.029),
    grasp=Grasp((0.0, 0.0, 0.029), 0.058),
    plural="tomatoes",
    rolls=True,
)
def build_tomato(style: int) -> list[Part]:
    skin_colors = (
        (0.95, 0.16, 0.06),
        (0.98, 0.22, 0.08),
        (0.86, 0.1, 0.05),
        (1, 0.3, 0.08),
        (0.94, 0.2, 0.14),
        (0.8, 0.12, 0.06),
    )
    finish = select_finish(make_tinted_finishes(None, 0.9, *skin_colors), style)
    fruit = make_mesh_part(select_mesh_variant("tomato_fruit", style), finish)
    return [fruit, make_mesh_part("tomato_calyx", LEAF), rod("z", (0, 0, 0.06), 0.0025, 0.014, LEAF)]


@mesh_variants(
    "loaf", ((0.8, 0.8, 0.8), 0.0), ((0.55, 0.6, 0.75), 0.0), ((1.0, 1.15, 1.1), 0.0), ((0.7, 0.8, 0.8), 0.12)
)
def build_loaf_mesh(roundness: XYZ, braid_depth: float) -> Mesh:
    ellipsoid = make_ellipsoid((1, 1, 1), side_count=20).rotate("y", 90)
    vertices = np.sign(ellipsoid.vertices) * np.abs(ellipsoid.vertices).round(9) ** roundness
    vertices[:, 1:] *= 1 + braid_depth * np.cos(11 * vertices[:, :1] + 2 * vertices[:, 1:2])
    vertices[:, 2] = np.maximum(vertices[:, 2], -0.55 + 0.1 * vertices[:, 2])
    return ellipsoid._replace(vertices=vertices).normalize_bounds().project_uv((1, 0, 0), (0, 1, 0))


@graspable("Bread", (0.14, 0.064, 0.052), 0.15, plural="loaves of bread")
def build_bread(style: int) -> list[Part]:
    crust_colors = (1, 1, 1), (0.92, 0.88, 0.84), (1, 0.94, 0.8), (0.8, 0.74, 0.7), (0.96, 1, 1), (0.88, 0.8, 0.66)
    finish = select_finish(make_tinted_finishes("crust", 0.15, *crust_colors), style)
    return [fit_mesh_to_bounds(select_mesh_variant("loaf", style), (-0.08, 0.08), (-0.035, 0.035), (0, 0.056), finish)]
