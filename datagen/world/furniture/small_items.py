"""Small static items that appear in ProcTHOR houses."""

from datagen.world.design.finishes import (
    BLACK,
    CHARCOAL,
    CHROME,
    PAINTS,
    WHITE,
    WOODS,
    make_texture_finish,
    select_by_style,
)
from datagen.world.design.mesh_modeling import (
    Mesh,
    make_arc,
    make_cuboid,
    make_ellipsoid,
    make_tube,
    merge_meshes,
    repeat_around_z,
    revolve_profile,
)
from datagen.world.design.parts import (
    box,
    fit_mesh_to_bounds,
    furniture,
    make_interval,
    mesh_asset,
    scale_mesh_to_size,
)
from datagen.world.design.specs import Finish, Part
from datagen.world.furniture.decor import TABLETOP_DECOR_TAGS
from datagen.world.geometry import XYZ


@mesh_asset("stylus")
def build_stylus_mesh() -> Mesh:
    return make_tube([(x, 0, 0.5) for x in (-1, 0.8, 1)], [0.5, 0.5, 0.05]).scale((1, 2, 1))


@furniture("Pencil", "pencil", (0.18, 0.01, 0.01), TABLETOP_DECOR_TAGS)
def build_pencil(size: XYZ, style: int) -> list[Part]:
    return [scale_mesh_to_size("stylus", size, Finish((0.95, 0.72, 0.12)))]


@furniture("Pen", "pen", (0.15, 0.012, 0.012), TABLETOP_DECOR_TAGS)
def build_pen(size: XYZ, style: int) -> list[Part]:
    return [scale_mesh_to_size("stylus", size, select_by_style((BLACK, PAINTS[1]), style))]


@mesh_asset("fork_steel")
def build_fork_steel_mesh() -> Mesh:
    tines = [make_cuboid((0.6, 1), make_interval(0.3, y), (0, 0.2)) for y in (-0.84, -0.28, 0.28, 0.84)]
    return merge_meshes(
        make_cuboid((-1, 0.4), make_interval(0.7), (0, 0.2)),
        make_cuboid((0.4, 0.6), make_interval(2), (0, 0.2)),
        *tines,
    )


@furniture("Fork", "fork", (0.2, 0.028, 0.02), TABLETOP_DECOR_TAGS)
def build_fork(size: XYZ, style: int) -> list[Part]:
    return [scale_mesh_to_size("fork_steel", size, CHROME)]


@furniture("Plunger", "plunger", (0.15, 0.15, 0.54), "decor")
def build_plunger(size: XYZ, style: int) -> list[Part]:
    stick = Part("cylinder", (size[0] * 0.08, size[2] * 0.45), (0, 0, size[2] * 0.55), WOODS[0])
    return [scale_mesh_to_size("rubber_cup", size, CHARCOAL), stick]


@mesh_asset("rubber_cup")
def build_rubber_cup_mesh() -> Mesh:
    return revolve_profile([(1, 0), (0.9, 0.07), (0.6, 0.14), (0.25, 0.17), (0.22, 0.22)], 12)


@mesh_asset("ball_seams")
def build_ball_seams_mesh() -> Mesh:
    hoop = make_tube(make_arc((0, 0, 0), (0.99, 0.99), 0, 360, 17), 0.03, 4)
    return merge_meshes(hoop.rotate("x", 90), *(hoop.rotate("z", angle) for angle in (0, 60, 120))).normalize_bounds()


@furniture("BasketBall", "basketball", (0.24, 0.24, 0.24), "decor")
def build_basketball(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    ball = Part("ellipsoid", tuple(0.485 * side for side in size), (0, 0, height / 2), Finish((0.8, 0.42, 0.16)))
    return [ball, fit_mesh_to_bounds("ball_seams", make_interval(depth), make_interval(width), (0, height), BLACK)]


@mesh_asset("bat")
def build_bat_mesh() -> Mesh:
    return revolve_profile([(0.6, 0), (0.6, 0.015), (0.32, 0.03), (0.36, 0.35), (0.9, 0.7), (0.92, 0.98), (0.5, 1)], 10)


@furniture("BaseballBat", "baseball bat", (0.08, 0.08, 0.9), "decor")
def build_baseball_bat(size: XYZ, style: int) -> list[Part]:
    return [scale_mesh_to_size("bat", size, select_by_style(WOODS, style))]


@mesh_asset("racket_frame")
def build_racket_frame_mesh() -> Mesh:
    head = make_tube(make_arc((1, 0, 0), (1.25, 0.92), 180, 540, 15), 0.08, 4).rotate("x", 90)
    strings = [
        make_cuboid(make_interval(1.9, 1), make_interval(0.02, y), make_interval(0.02))
        for y in (-0.55, -0.2, 0.2, 0.55)
    ]
    strings += [
        make_cuboid(make_interval(0.02, x), make_interval(1.5), make_interval(0.02)) for x in (0.3, 0.65, 1, 1.35, 1.7)
    ]
    return merge_meshes(head, make_tube([(-2.6, 0, 0), (-0.25, 0, 0)], 0.11), *strings).normalize_bounds()


@furniture("TennisRacket", "tennis racket", (0.65, 0.26, 0.03), "decor")
def build_tennis_racket(size: XYZ, style: int) -> list[Part]:
    return [
        fit_mesh_to_bounds(
            "racket_frame",
            make_interval(size[0]),
            make_interval(size[1]),
            (0, size[2]),
            select_by_style((CHARCOAL, PAINTS[1]), style),
        )
    ]


@mesh_asset("mill")
def build_mill_mesh() -> Mesh:
    return revolve_profile(
        [(1, 0), (0.95, 0.12), (0.6, 0.4), (0.9, 0.64), (0.5, 0.7), (0.9, 0.82), (0.7, 0.94), (0.15, 1)], 10
    )


@furniture("SaltShaker", "salt shaker", (0.05, 0.05, 0.12), TABLETOP_DECOR_TAGS)
def build_salt_shaker(size: XYZ, style: int) -> list[Part]:
    return [scale_mesh_to_size("mill", size, CHROME)]


@furniture("PepperShaker", "pepper shaker", (0.05, 0.05, 0.12), TABLETOP_DECOR_TAGS)
def build_pepper_shaker(size: XYZ, style: int) -> list[Part]:
    return [scale_mesh_to_size("mill", size, CHARCOAL)]


@mesh_asset("sack")
def build_sack_mesh() -> Mesh:
    body = revolve_profile([(0.7, 0), (0.98, 0.18), (0.92, 0.45), (0.55, 0.7), (0.1, 0.83)], 9)
    return merge_meshes(body, repeat_around_z(make_ellipsoid((0.2, 0.1, 0.09), (0.14, 0, 0.9), 4), 3))


@furniture("GarbageBag", "garbage bag", (0.5, 0.5, 0.55), "decor")
def build_garbage_bag(size: XYZ, style: int) -> list[Part]:
    return [scale_mesh_to_size("sack", size, Finish((0.12, 0.13, 0.14), gloss=0.7))]


@furniture("Newspaper", "newspaper", (0.2, 0.3, 0.02), TABLETOP_DECOR_TAGS)
def build_newspaper(size: XYZ, style: int) -> list[Part]:
    return [
        fit_mesh_to_bounds(
            "mat", make_interval(size[0]), make_interval(size[1]), (0, size[2]), make_texture_finish("newsprint")
        )
    ]


@mesh_asset("tissue")
def build_tissue_mesh() -> Mesh:
    return revolve_profile([(0.4, 0.58), (0.5, 0.75), (0.05, 1)], 5).scale((0.4, 1, 1))


@furniture("TissueBox", "tissue box", (0.11, 0.2, 0.14), TABLETOP_DECOR_TAGS)
def build_tissue_box(size: XYZ, style: int) -> list[Part]:
    carton = box(
        make_interval(size[0]),
        make_interval(size[1]),
        (0, size[2] * 0.6),
        select_by_style((PAINTS[5], PAINTS[2]), style),
    )
    return [carton, scale_mesh_to_size("tissue", size, WHITE)]
