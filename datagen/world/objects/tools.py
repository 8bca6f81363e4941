"""Hand tools that lie flat. Meshes are modeled in millimeters."""

from datagen.world.design.finishes import (
    CHARCOAL,
    CHROME,
    SATURATED_FINISHES,
    WOODS,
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
    mesh_asset,
    mesh_variants,
    select_mesh_variant,
)
from datagen.world.design.specs import Grasp, Part
from datagen.world.geometry import XY

STEEL_FINISHES = make_tinted_finishes(
    None,
    0.9,
    (0.74, 0.76, 0.8),
    (0.88, 0.89, 0.92),
    (0.62, 0.66, 0.74),
    (0.82, 0.8, 0.74),
    (0.58, 0.59, 0.6),
    (0.72, 0.8, 0.88),
)


@mesh_variants(
    "hammer_head",
    ([(60, -35, 11), (60, -23, 11), (60, -18, 7), (60, -9, 12), (60, 9, 12), (56, 24, 7), (44, 35, 2)], 8),  # claw
    ([(60, -35, 12), (60, -21, 12), (60, -16, 8), (60, 0, 13), (60, 17, 6), (60, 26, 11), (60, 35, 5)], 8),  # ball peen
    ([(60, -35, 11), (60, -30, 13), (60, 30, 13), (60, 35, 11)], 10),  # mallet
    ([(60, -33, 13), (60, -16, 13), (60, -13, 9), (60, 8, 12), (55, 26, 9), (40, 35, 4)], 6),  # framing
)
def build_hammer_head_mesh(rings: list[tuple[int, int, int]], side_count: int) -> Mesh:
    path = [(x, 1.15 * y, 14) for x, y, _ in rings]
    radii = [1.15 * radius for _, _, radius in rings]
    return make_tube(path, radii, side_count).scale(0.001)


@mesh_asset("hammer_handle")
def build_hammer_handle_mesh() -> Mesh:
    profile = [(9, -75), (12, -70), (10, -45), (11.5, -10), (7, 0), (7, 50)]
    return revolve_profile(profile, 8).rotate("y", 90).translate((0, 0, 12)).scale(0.001)


@graspable(
    "Hammer",
    (0.15, 0.07, 0.026),
    0.18,
    solids=[
        make_collision_box(make_bounds((0.047, 0.075), make_interval(0.07), (0.0, 0.026))),
        make_collision_box(make_bounds((-0.075, 0.047), make_interval(0.022), (0.0, 0.024))),
    ],
    grasp=Grasp((0.01, 0.0, 0.013), 0.022),
)
def build_hammer(style: int) -> list[Part]:
    return [
        make_mesh_part(select_mesh_variant("hammer_head", style), select_finish((CHARCOAL, STEEL_FINISHES[4]), style)),
        make_mesh_part(
            "hammer_handle", select_finish((WOODS[0], WOODS[2], SATURATED_FINISHES[4], *SATURATED_FINISHES[:3]), style)
        ),
    ]


@mesh_variants(
    "screwdriver_handle",
    ([(9, -75), (13, -69), (13, -22), (8, -13), (12, -5), (7, 0)], 8),
    ([(6, -75), (13, -64), (14, -48), (8, -14), (9, 0)], 10),
    ([(12, -75), (14, -72), (14, -6), (8, 0)], 6),
    ([(8, -75), (13, -68), (11, -54), (13, -40), (11, -26), (13, -14), (6, 4)], 8),
)
def build_screwdriver_handle_mesh(profile: list[XY], side_count: int) -> Mesh:
    return revolve_profile(profile, side_count).rotate("y", 90).translate((0, 0, 13)).scale(0.001)


@mesh_asset("screwdriver_blade")
def build_screwdriver_blade_mesh() -> Mesh:
    return merge_meshes(
        make_tube([(0, 0, 13), (62, 0, 13)], 3.6), make_cuboid((60, 75), make_interval(10), (12, 14))
    ).scale(0.001)


@graspable(
    "Screwdriver",
    (0.15, 0.028, 0.026),
    0.07,
    solids=[
        make_collision_box(make_bounds((-0.075, 0.0), make_interval(0.026), (0.0, 0.026))),
        make_collision_box(make_bounds((0.0, 0.075), make_interval(0.008), (0.009, 0.017))),
    ],
    grasp=Grasp((-0.028, 0.0, 0.014), 0.026),
)
def build_screwdriver(style: int) -> list[Part]:
    return [
        make_mesh_part(select_mesh_variant("screwdriver_handle", style), select_finish(SATURATED_FINISHES, style)),
        make_mesh_part("screwdriver_blade", CHROME),
    ]


@mesh_variants("wrench_steel", ((17, 48), (15, 48)), ((17, 48), (13, 0)), ((18, 52), (9, 0)), ((16, 42), (16, 42)))
def build_wrench_steel_mesh(*ends: XY) -> Mesh:
    """Each of `ends` is a jaw's radius and half of its opening angle in degrees."""
    jaws = [
        make_tube(make_arc((0, 0, 0), (radius, radius), half_opening_deg, 360 - half_opening_deg, 9), 7, 4)
        .rotate("x", 90)
        .translate((72 - radius, 0, 7))
        for radius, half_opening_deg in ends
    ]
    shank = make_tube([(2 * ends[1][0] - 72, 0, 0), (0, 0, 0), (72 - 2 * ends[0][0], 0, 0)], [11, 9, 12], 6)
    return merge_meshes(jaws[0], jaws[1].rotate("z", 180), shank.scale((1, 1, 0.6)).translate((0, 0, 8))).scale(0.001)


@graspable(
    "Wrench",
    (0.15, 0.04, 0.016),
    0.12,
    solids=[
        make_collision_box(make_bounds((-0.075, 0.04), make_interval(0.018), (0.0, 0.016))),
        make_collision_box(make_bounds((0.04, 0.075), make_interval(0.04), (0.0, 0.012))),
    ],
    grasp=Grasp((0.0, 0.0, 0.011), 0.018),
    plural="wrenches",
)
def build_wrench(style: int) -> list[Part]:
    return [make_mesh_part(select_mesh_variant("wrench_steel", style), select_finish(STEEL_FINISHES, style))]
