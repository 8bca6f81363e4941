"""Tableware and cooking utensils."""

import math

import numpy as np

from datagen.world.design.finishes import (
    BLACK,
    CHROME,
    GLAZE_COLORS,
    PASTEL_COLORS,
    SATURATED_FINISHES,
    WOODS,
    make_texture_finish,
    make_texture_finishes,
    make_tinted_finishes,
    select_finish,
)
from datagen.world.design.mesh_modeling import Mesh, make_arc, make_cuboid, make_tube, merge_meshes, revolve_profile
from datagen.world.design.parts import (
    graspable,
    make_bounds,
    make_collision_box,
    make_interval,
    make_mesh_part,
    mesh_variants,
    rod,
    select_mesh_variant,
)
from datagen.world.design.specs import Finish, Grasp, Part
from datagen.world.geometry import XY, make_bounding_box

MUG_AXIS_X = -0.014  # The body is off-center to leave space for the handle.
RIM_THICKNESS_M = 0.006
HANDLE_FINISHES = (BLACK, SATURATED_FINISHES[0], *WOODS[:4])
# Horizontal texture coordinates in a glaze's color ramp.
GLAZE_COLOR_U = 0.45
GLAZE_WHITE_U = 0.62


def _build_rimmed_solids(radius: float, height: float) -> list[Part]:
    """Return the solid parts of a rimmed dish: a base, and eight wall segments that do not touch the ground.

    One segment is centered on +y, where the dish is grasped.
    """
    mid_radius = radius - RIM_THICKNESS_M / 2
    half_extents = (RIM_THICKNESS_M / 2, (radius - RIM_THICKNESS_M) * math.tan(math.pi / 8), (height - 0.003) / 2)
    yaws = [i * math.pi / 4 for i in range(8)]
    segments = [
        Part(
            "box",
            half_extents,
            (mid_radius * math.cos(yaw), mid_radius * math.sin(yaw), height - half_extents[2]),
            None,
            True,
            (0.0, 0.0, yaw),
        )
        for yaw in yaws
    ]
    return [make_collision_box(make_bounding_box((radius * 1.3, radius * 1.3, 0.005))), *segments]


def _select_glaze(style: int) -> Finish:
    return make_texture_finish(f"{select_finish(list(GLAZE_COLORS), style)}_glaze", 0.6)


@mesh_variants(
    "mug_body",
    # straight, footed, bellied and panelled
    ([(32, 0), (34, 3), (34, 72)], 20, make_arc((38, 0, 47), (25, 24), -104, 104, 9)),
    ([(26, 0), (33, 9), (35, 72)], 18, make_arc((38, 0, 49), (25, 22), -108, 100, 8)),
    ([(26, 0), (34, 10), (36, 32), (35, 56), (33.5, 72)], 16, make_arc((43, 0, 48), (20, 22), -125, 125, 8)),
    (
        [(32, 0), (35, 4), (35, 72)],
        12,
        np.array([(30, 0, 16), (54, 0, 20), (62, 0, 30), (62, 0, 64), (56, 0, 71), (30, 0, 68)]),
    ),
)
def build_mug_body_mesh(outer_profile: list[XY], side_count: int, handle_path: np.ndarray) -> Mesh:
    """The handle has a contrasting color; otherwise a mug viewed along its handle looks like a cup."""
    rim_radius = outer_profile[-1][0]
    profile = [*outer_profile, (rim_radius - 1, 76), (rim_radius - 5, 75), (rim_radius - 8, 8)]
    outer_us = [GLAZE_WHITE_U] * len(outer_profile)
    body = revolve_profile(profile, side_count).assign_ring_uv(*outer_us, GLAZE_WHITE_U, GLAZE_COLOR_U, GLAZE_COLOR_U)
    return (
        merge_meshes(body, make_tube(handle_path, 6.5, 6).assign_ring_uv(GLAZE_COLOR_U))
        .scale(0.001)
        .translate((MUG_AXIS_X, 0, 0))
    )


@graspable(
    "Mug",
    (0.094, 0.066, 0.08),
    0.16,
    solids=[rod("z", (MUG_AXIS_X, 0.0, 0.04), 0.033, 0.08, None, solid=True)],
    grasp=Grasp((MUG_AXIS_X, 0.0, 0.054), 0.066),
)
def build_mug(style: int) -> list[Part]:
    return [make_mesh_part(select_mesh_variant("mug_body", style), _select_glaze(style))]


@mesh_variants(
    "cup_body",
    # a paper cup with a band, a beaker, a tulip and a fluted tumbler
    ([(22, 0), (24.3, 20), (25, 22), (30.6, 70), (30.3, 72), (32, 87), (34, 89)], range(2, 4), 20),
    ([(25, 0), (27, 3), (32.5, 88)], range(3), 16),
    ([(19, 0), (20, 6), (27, 22), (30, 50), (30, 72), (34, 89)], range(2, 6), 16),
    ([(23, 0), (29, 60), (30.5, 62), (33, 89)], range(2), 10),
)
def build_cup_body_mesh(outer_profile: list[XY], colored_rings: range, side_count: int) -> Mesh:
    profile = [*outer_profile, (31, 91), (outer_profile[0][0] - 2, 5)]
    ring_us = [GLAZE_COLOR_U if i in colored_rings else GLAZE_WHITE_U for i in range(len(profile))]
    return revolve_profile(profile, side_count).assign_ring_uv(*ring_us).scale(0.001)


@graspable(
    "Cup",
    (0.068, 0.068, 0.09),
    0.08,
    solids=[rod("z", (0.0, 0.0, 0.045), 0.03, 0.09, None, solid=True)],
    grasp=Grasp((0.0, 0.0, 0.064), 0.06),
)
def build_cup(style: int) -> list[Part]:
    return [make_mesh_part(select_mesh_variant("cup_body", style), _select_glaze(style))]


@mesh_variants(
    "bowl_body",
    # round, conical, deep and squarish
    ([(28, 0), (45, 13), (56, 30), (60, 46)], [(55, 46), (51, 31), (41, 16), (20, 8)], 0.0),
    ([(24, 0), (25, 7), (44, 27), (58, 46)], [(53, 46), (42, 31), (28, 16), (14, 9)], 0.0),
    ([(40, 0), (55, 8), (60, 24), (60, 46)], [(56, 46), (56, 26), (51, 12), (36, 6)], 0.0),
    ([(28, 0), (41, 13), (52, 30), (59, 46)], [(54, 46), (47, 31), (37, 16), (20, 8)], 0.12),
)
def build_bowl_body_mesh(outer_profile: list[XY], inner_profile: list[XY], squareness: float) -> Mesh:
    bowl = revolve_profile([*outer_profile, (59.5, 50), (56, 50), *inner_profile], 24, squareness)
    outer_us = [GLAZE_WHITE_U] * len(outer_profile)
    return bowl.assign_ring_uv(*outer_us, GLAZE_WHITE_U, GLAZE_COLOR_U, GLAZE_COLOR_U, 0.3, 0.16, 0.22).scale(0.001)


@graspable(
    "Bowl",
    (0.12, 0.12, 0.05),
    0.14,
    solids=_build_rimmed_solids(0.06, 0.05),
    grasp=Grasp((0.0, 0.057, 0.036), RIM_THICKNESS_M),
)
def build_bowl(style: int) -> list[Part]:
    return [make_mesh_part(select_mesh_variant("bowl_body", style), _select_glaze(style))]


@mesh_variants(
    "plate_body",
    # rimmed, rimless, octagonal and with a vertical edge
    ([(48, 0), (56, 8), (75, 15), (75, 18), (56, 13), (50, 10)], 28),
    ([(45, 0), (66, 9), (75, 17), (74, 19), (63, 12), (44, 7)], 24),
    ([(48, 0), (56, 8), (78, 14), (78, 17), (58, 12), (52, 9)], 8),
    ([(68, 0), (74, 4), (75, 16), (72, 16), (70, 8), (50, 7)], 24),
)
def build_plate_body_mesh(profile: list[XY], side_count: int) -> Mesh:
    return revolve_profile(profile, side_count).scale(0.001).project_uv((1, 0, 0), (0, 1, 0))


@graspable(
    "Plate",
    (0.15, 0.15, 0.026),
    0.14,
    solids=_build_rimmed_solids(0.075, 0.026),
    grasp=Grasp((0.0, 0.072, 0.016), RIM_THICKNESS_M),
)
def build_plate(style: int) -> list[Part]:
    glazes = (
        *make_texture_finishes(0.6, "blue_china", "green_china"),
        *make_tinted_finishes("grey_china", 0.6, (1, 1, 1), *PASTEL_COLORS),
    )
    return [make_mesh_part(select_mesh_variant("plate_body", style), select_finish(glazes, style))]


@mesh_variants(
    "ladle_steel",
    # round, deep, shallow and conical
    ([(9, 0), (22, 6), (30, 18), (33, 34)], 1.5),
    ([(22, 0), (29, 4), (31, 18), (31, 34)], 1.0),
    ([(8, 8), (22, 12), (31, 22), (35, 32)], 2.0),
    ([(8, 0), (16, 6), (25, 19), (33, 34)], 1.2),
)
def build_ladle_steel_mesh(outer_profile: list[XY], stem_width_scale: float) -> Mesh:
    inner_profile = [(radius - 2, z + 2 if z < 30 else z) for radius, z in reversed(outer_profile)]
    scoop = revolve_profile([*outer_profile, *inner_profile], 16).translate((-82, 0, 0))
    stem = make_tube([(-51, 0, 32), (-38, 0, 28), (-15, 0, 15), (30, 0, 10)], 4)
    return merge_meshes(scoop, stem.scale((1, stem_width_scale, 1))).scale(0.001)


@graspable(
    "Ladle",
    (0.23, 0.066, 0.034),
    0.08,
    solids=[
        make_collision_box(make_bounds((-0.11, -0.054), make_interval(0.056), (0.0, 0.034))),
        make_collision_box(make_bounds((-0.054, 0.115), make_interval(0.018), (0.0, 0.022))),
    ],
    grasp=Grasp((-0.025, 0.0, 0.013), 0.018),
)
def build_ladle(style: int) -> list[Part]:
    handle = rod("x", (0.06, 0, 0.009), 0.009, 0.092, select_finish(HANDLE_FINISHES, style), shape="capsule")
    return [make_mesh_part(select_mesh_variant("ladle_steel", style), CHROME), handle]


@mesh_variants("spatula_blade", (4, 82, 13), (3, 76, 19), (3, 68, 15), (5, 84, 11))
def build_spatula_blade_mesh(tine_count: int, width: float, tine_width: float) -> Mesh:
    tines = [
        make_cuboid((-104, -42), make_interval(tine_width, y), (1, 4))
        for y in np.linspace(tine_width - width, width - tine_width, tine_count) / 2
    ]
    ends = [make_cuboid(xs, make_interval(width), (1, 4)) for xs in ((-120, -104), (-42, -28))]
    return merge_meshes(*tines, *ends, make_tube([(-32, 0, 4), (-14, 0, 10), (30, 0, 10)], 4)).scale(0.001)


@graspable(
    "Spatula",
    (0.22, 0.06, 0.02),
    0.06,
    solids=[
        make_collision_box(make_bounds((-0.11, -0.036), make_interval(0.06), (0.0, 0.008))),
        make_collision_box(make_bounds((-0.036, 0.11), make_interval(0.02), (0.0, 0.02))),
    ],
    grasp=Grasp((0.0, 0.0, 0.012), 0.02),
)
def build_spatula(style: int) -> list[Part]:
    handle = rod("x", (0.065, 0, 0.01), 0.009, 0.08, select_finish(HANDLE_FINISHES, style), shape="capsule")
    return [make_mesh_part(select_mesh_variant("spatula_blade", style), CHROME), handle]
