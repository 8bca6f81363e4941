"""Office supplies. Meshes are modeled in millimeters."""

from datagen.world.design.finishes import (
    BLACK,
    CHARCOAL,
    CHROME,
    SATURATED_FINISHES,
    WHITE,
    make_tinted_finishes,
    select_finish,
)
from datagen.world.design.mesh_modeling import Mesh, make_cuboid, make_rounded_cuboid, merge_meshes, revolve_profile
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
from datagen.world.design.specs import Finish, Grasp, Part
from datagen.world.geometry import XY, XYZ, make_bounding_box

# (barrel profile, cap profile, side count) of a permanent marker, a whiteboard marker, a highlighter and a crayon.
MARKER_VARIANTS = (
    ([(6, -67), (10, -60), (11, 22)], [(12, 20), (11.5, 58), (7, 67)], 10),
    ([(11, -67), (12, -65), (12, 30)], [(12, 30), (10, 34), (10, 67)], 10),
    ([(11, -60), (15, -40), (15, 25)], [(15, 25), (12, 60)], 4),
    ([(12, -67), (12, 14), (8, 20)], [(12, 20), (12, 44), (4, 67)], 6),
)


@mesh_variants("stapler_shell", ((62, 16, 8), 5, 13), ((62, 17, 10), 9, 12), ((54, 15, 9), 7, 16), ((64, 14, 7), 4, 14))
def build_stapler_shell_mesh(half_extents: XYZ, edge_radius: float, tilt_deg: float) -> Mesh:
    lever = (
        make_rounded_cuboid(half_extents, edge_radius, steps=2)
        .translate((half_extents[0], 0, 0))
        .rotate("y", -tilt_deg)
        .translate((-68, 0, 25))
    )
    return lever.scale(0.001)


@mesh_asset("stapler_base")
def build_stapler_base_mesh() -> Mesh:
    return merge_meshes(
        make_rounded_cuboid((70, 22, 4), 3, steps=1).translate((2, 0, 4)),
        make_cuboid((-68, -48), make_interval(26), (8, 26)),
    ).scale(0.001)


@mesh_asset("stapler_steel")
def build_stapler_steel_mesh() -> Mesh:
    magazine = make_cuboid((0, 116), make_interval(24), (-5, 5)).rotate("y", -8).translate((-62, 0, 18))
    return merge_meshes(magazine, make_cuboid((36, 64), make_interval(28), (8, 9.5))).scale(0.001)


@graspable("Stapler", (0.14, 0.036, 0.054), 0.16)
def build_stapler(style: int) -> list[Part]:
    finishes = (BLACK, CHARCOAL, *SATURATED_FINISHES[:2], SATURATED_FINISHES[3], SATURATED_FINISHES[6])
    return [
        make_mesh_part(select_mesh_variant("stapler_shell", style), select_finish(finishes, style)),
        make_mesh_part("stapler_base", BLACK),
        make_mesh_part("stapler_steel", CHROME),
    ]


@mesh_variants("marker_barrel", *MARKER_VARIANTS)
def build_marker_barrel_mesh(barrel_profile: list[XY], cap_profile: list[XY], side_count: int) -> Mesh:
    barrel = revolve_profile(barrel_profile, side_count).rotate("z", 45).rotate("y", 90)
    return barrel.project_uv((1, 0, 0), (0, 1, 0), (1, 4)).translate((0, 0, 12)).scale(0.001)


@mesh_variants("marker_cap", *MARKER_VARIANTS)
def build_marker_cap_mesh(barrel_profile: list[XY], cap_profile: list[XY], side_count: int) -> Mesh:
    clip = make_cuboid((14, 52), make_interval(5), (10, 14))
    return (
        merge_meshes(revolve_profile(cap_profile, side_count).rotate("z", 45).rotate("y", 90), clip)
        .translate((0, 0, 12))
        .scale(0.001)
    )


@graspable("Marker", (0.134, 0.024, 0.024), 0.05)
def build_marker(style: int) -> list[Part]:
    barrel_finish = Finish((0.95, 0.95, 0.95), "marker_label", 0.5)
    return [
        make_mesh_part(select_mesh_variant("marker_barrel", style), barrel_finish),
        make_mesh_part(select_mesh_variant("marker_cap", style), select_finish(SATURATED_FINISHES, style)),
    ]


@mesh_variants(
    "glue_flask",
    ([(22, 0), (25, 4), (25, 46), (18, 60), (9, 66)], 0.4),
    ([(24, 0), (25, 2), (25, 52), (20, 61), (9, 65)], 0.55),
    ([(24, 0), (25, 8), (21, 44), (16, 60), (9, 66)], 0.2),
    ([(19, 0), (22, 20), (25, 48), (21, 60), (9, 66)], 0.3),
)
def build_glue_flask_mesh(profile: list[XY], squareness: float) -> Mesh:
    return revolve_profile(profile, 12, squareness).scale((0.001, 0.00068, 0.001)).project_uv((1, 0, 0), (0, 0, 1))


@mesh_asset("glue_nozzle")
def build_glue_nozzle_mesh() -> Mesh:
    return revolve_profile([(12, 62), (12, 72), (7, 74), (2, 100)], 8).scale(0.001)


@graspable(
    "Glue_Bottle",
    (0.05, 0.034, 0.086),
    0.08,
    solids=[
        make_collision_box(make_bounding_box((0.048, 0.034, 0.068))),
        make_collision_box(make_bounds(make_interval(0.014), make_interval(0.014), (0.068, 0.086))),
    ],
    grasp=Grasp((0.0, 0.0, 0.056), 0.034),
)
def build_glue_bottle(style: int) -> list[Part]:
    bottle_finish = select_finish(
        make_tinted_finishes("glue_label", 0.4, WHITE.rgb, (1.0, 0.98, 0.88), (0.9, 0.95, 1.0)), style
    )
    nozzle_finishes = (SATURATED_FINISHES[4], SATURATED_FINISHES[0], SATURATED_FINISHES[4], SATURATED_FINISHES[1])
    return [
        make_mesh_part(select_mesh_variant("glue_flask", style), bottle_finish),
        make_mesh_part("glue_nozzle", select_finish(nozzle_finishes, style)),
    ]
