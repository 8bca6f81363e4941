"""Toys. Meshes are modeled in millimeters."""

from datagen.world.design.finishes import (
    BLACK,
    SATURATED_FINISHES,
    make_tinted_finishes,
    select_finish,
)
from datagen.world.design.mesh_modeling import (
    Mesh,
    loft_rings,
    make_cuboid,
    make_ellipsoid,
    make_rounded_cuboid,
    make_tube,
    merge_meshes,
    repeat_around_z,
    revolve_profile,
)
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
from datagen.world.geometry import XY, XYZ

GLASS = Finish((0.16, 0.26, 0.36), gloss=0.8)
# (cabin base xs, roof xs, roof height) of a sedan, a van, a pickup and a race car.
CAR_CABIN_VARIANTS = (
    ((-38, 26), (-24, 8), 48),
    ((-50, 22), (-44, 8), 49),
    ((-6, 34), (-5, 20), 50),
    ((-34, 18), (-20, -4), 41),
)
# (body radii, head radius, tail height)
DUCK_VARIANTS = ((38, 29, 23), 17, 44), ((35, 30, 25), 19, 40), ((42, 27, 21), 15, 52), ((37, 28, 22), 20, 34)


@mesh_variants("car_body", *CAR_CABIN_VARIANTS)
def build_car_body_mesh(base_xs: XY, roof_xs: XY, roof_z: float) -> Mesh:
    roof = make_cuboid(roof_xs, make_interval(39), (roof_z - 2, roof_z))
    return merge_meshes(make_rounded_cuboid((58, 24, 11), 10.5, steps=2).translate((0, 0, 18)), roof).scale(0.001)


@mesh_variants("car_windows", *CAR_CABIN_VARIANTS)
def build_car_windows_mesh(base_xs: XY, roof_xs: XY, roof_z: float) -> Mesh:
    levels = (base_xs, 21, 28), (roof_xs, 18.5, roof_z - 2)
    return loft_rings([[(x0, -y, z), (x1, -y, z), (x1, y, z), (x0, y, z)] for (x0, x1), y, z in levels]).scale(0.001)


@mesh_asset("car_wheels")
def build_car_wheels_mesh() -> Mesh:
    wheel = revolve_profile([(14, -5), (14, 5)], 10).rotate("x", 90)
    return merge_meshes(*(wheel.translate((x, y, 14)) for x in (-33, 33) for y in (-26, 26))).scale(0.001)


@graspable("Toy_Car", (0.11, 0.056, 0.05), 0.09)
def build_toy_car(style: int) -> list[Part]:
    return [
        make_mesh_part(select_mesh_variant("car_body", style), select_finish(SATURATED_FINISHES, style)),
        make_mesh_part(select_mesh_variant("car_windows", style), GLASS),
        make_mesh_part("car_wheels", BLACK),
    ]


@mesh_variants("block_body", (2, 0), (7, 0), (1.5, 4), (3, 1))
def build_block_body_mesh(edge_radius: float, stud_count: int) -> Mesh:
    body_height = 48 if stud_count else 56
    body = make_rounded_cuboid((27.5, 27.5, body_height / 2), edge_radius, steps=1).translate((0, 0, body_height / 2))
    stud = (
        revolve_profile([(9, body_height), (9, 56)], 10).translate((14, 14, 0))
        if stud_count > 1
        else revolve_profile([(16, body_height), (16, 56)], 12)
    )
    return (merge_meshes(body, repeat_around_z(stud, stud_count)) if stud_count else body).scale(0.001)


@mesh_variants("block_letters", (True,), (True,), (False,), (False,))
def build_block_letters_mesh(has_top_letter: bool) -> Mesh:
    side = make_cuboid((27, 28), make_interval(40), make_interval(40)).project_uv((0, 1, 0), (0, 0, 1))
    faces = [repeat_around_z(side, 4).translate((0, 0, 28 if has_top_letter else 24))]
    if has_top_letter:
        faces.append(side.rotate("y", -90).translate((0, 0, 28.5)))
    return merge_meshes(*faces).scale(0.001)


@graspable("Toy_Block", (0.056, 0.056, 0.056), 0.06)
def build_toy_block(style: int) -> list[Part]:
    return [
        make_mesh_part(select_mesh_variant("block_body", style), select_finish(SATURATED_FINISHES, style)),
        make_mesh_part(select_mesh_variant("block_letters", style), Finish((1, 1, 1), "letter")),
    ]


@mesh_variants("duck_body", *DUCK_VARIANTS)
def build_duck_body_mesh(radii: XYZ, head_radius: float, tail_z: float) -> Mesh:
    tail = make_tube([(-20, 0, 26), (-33, 0, (26 + tail_z) / 2), (-41, 0, tail_z)], [16, 10, 2], 6)
    return merge_meshes(
        make_ellipsoid(radii, (-3, 0, radii[2]), 10),
        make_ellipsoid((head_radius, head_radius, head_radius), (15, 0, 67 - head_radius), 10),
        tail,
    ).scale(0.001)


@mesh_variants("duck_beak", *DUCK_VARIANTS)
def build_duck_beak_mesh(radii: XYZ, head_radius: float, tail_z: float) -> Mesh:
    return make_ellipsoid((11, 10, 4), (15 + head_radius, 0, 63 - head_radius), 6).scale(0.001)


@mesh_variants("duck_eyes", *DUCK_VARIANTS)
def build_duck_eyes_mesh(radii: XYZ, head_radius: float, tail_z: float) -> Mesh:
    return merge_meshes(
        *(
            make_ellipsoid((3, 3, 3), (15 + 0.6 * head_radius, y * head_radius, 67 - 0.6 * head_radius), 4)
            for y in (-0.6, 0.6)
        )
    ).scale(0.001)


@graspable(
    "Rubber_Duck",
    (0.084, 0.058, 0.066),
    0.05,
    solids=[
        make_collision_box(make_bounds(make_interval(0.07), make_interval(0.054), (0.0, 0.048))),
        make_collision_box(make_bounds((0, 0.03), make_interval(0.03), (0.048, 0.066))),
    ],
    grasp=Grasp((0.0, 0.0, 0.036), 0.054),
)
def build_rubber_duck(style: int) -> list[Part]:
    body_finishes = make_tinted_finishes(
        None, 0.6, (1, 0.86, 0.08), (1, 0.93, 0.3), (1, 0.78, 0.1), (1, 0.6, 0.75), (0.45, 0.8, 1), (0.9, 0.95, 0.2)
    )
    beak_finish = Finish((1.0, 0.36, 0.08))
    return [
        make_mesh_part(select_mesh_variant("duck_body", style), select_finish(body_finishes, style)),
        make_mesh_part(select_mesh_variant("duck_beak", style), beak_finish),
        make_mesh_part(select_mesh_variant("duck_eyes", style), BLACK),
    ]
