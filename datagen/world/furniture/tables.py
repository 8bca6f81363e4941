"""Tables, desks and TV stands."""

from datagen.world.design.finishes import CHARCOAL, METALS, PAINTS, WOODS, scale_brightness, select_by_style
from datagen.world.design.mesh_modeling import Mesh, merge_meshes, revolve_profile
from datagen.world.design.parts import (
    box,
    fit_mesh_to_bounds,
    furniture,
    make_interval,
    mesh_asset,
)
from datagen.world.design.specs import Finish, Layout, Part, Surface
from datagen.world.geometry import XYZ, make_bounding_box


def build_flat_top_layout(size: XYZ) -> Layout:
    """Return the layout of a solid block of `size` whose whole top is a surface."""
    depth, width, height = size
    return Layout((make_bounding_box(size),), (Surface((-depth / 2, -width / 2), (depth / 2, width / 2), height),))


@mesh_asset("turned_legs")
def build_turned_legs_mesh() -> Mesh:
    profile = [(0.028, -1), (0.045, -0.9), (0.03, -0.82), (0.066, 0.3), (0.038, 0.48), (0.066, 0.56), (0.06, 1)]
    leg = revolve_profile(profile, 8).scale((1.3, 0.8, 1))
    return merge_meshes(*(leg.translate((x, y, 0)) for x in (-0.91, 0.91) for y in (-0.94, 0.94)))


def _build_table(size: XYZ, top_finish: Finish, frame_finish: Finish, legs_mesh_name: str) -> list[Part]:
    depth, width, height = size
    return [
        box(make_interval(depth), make_interval(width), (height - 0.035, height), top_finish),
        box(
            make_interval(depth * 0.86),
            make_interval(width * 0.86),
            (height * 0.9 - 0.035, height - 0.035),
            frame_finish,
        ),
        fit_mesh_to_bounds(
            legs_mesh_name, make_interval(depth * 0.92), make_interval(width * 0.92), (0, height - 0.035), frame_finish
        ),
    ]


@furniture("DiningTable", "dining table", (0.9, 1.5, 0.76), "surface table", layout=build_flat_top_layout)
def build_dining_table(size: XYZ, style: int) -> list[Part]:
    wood = select_by_style(WOODS, style)
    return _build_table(
        size, wood, select_by_style((scale_brightness(wood, 0.85), PAINTS[0], CHARCOAL), style), "turned_legs"
    )


@furniture("CoffeeTable", "coffee table", (0.62, 1.1, 0.45), "surface", layout=build_flat_top_layout)
def build_coffee_table(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    wood = select_by_style(WOODS, style)
    shelf = box(make_interval(depth * 0.84), make_interval(width * 0.84), (height * 0.26, height * 0.3), wood)
    frame_finish = select_by_style((CHARCOAL, scale_brightness(wood, 0.85), PAINTS[0]), style)
    return [*_build_table(size, wood, frame_finish, select_by_style(("square_legs", "tapered_legs"), style)), shelf]


@furniture("Desk", "desk", (0.62, 1.3, 0.76), "surface", layout=build_flat_top_layout)
def build_desk(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    paint = select_by_style(PAINTS, style)
    underside_z = height - 0.03
    body_xs = make_interval(depth - 0.04)
    pedestal_ys = (width * 0.2, width / 2 - 0.02)
    return [
        box(make_interval(depth), make_interval(width), (underside_z, height), select_by_style(WOODS, style)),
        box(body_xs, pedestal_ys, (0, underside_z), paint),
        fit_mesh_to_bounds(
            "picture",
            (body_xs[1], body_xs[1] + 0.012),
            pedestal_ys,
            (0.04, underside_z),
            Finish(paint.rgb, "three_drawers"),
        ),
        box(body_xs, make_interval(0.03, 0.035 - width / 2), (0, underside_z), paint),
        box(
            make_interval(0.02, 0.04 - depth / 2),
            (0.05 - width / 2, pedestal_ys[0]),
            (height * 0.45, underside_z),
            scale_brightness(paint, 0.8),
        ),
    ]


@furniture("TVStand", "tv stand", (0.45, 1.4, 0.52), "surface", layout=build_flat_top_layout, lemma="stand")
def build_tv_stand(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    wood = select_by_style(WOODS, style)
    body_zs = (height * 0.22, height - 0.025)
    front_x = depth / 2 - 0.02
    return [
        box(make_interval(depth), make_interval(width), (body_zs[1], height), wood),
        box((-depth / 2, front_x), make_interval(width - 0.02), body_zs, scale_brightness(wood, 0.9)),
        fit_mesh_to_bounds(
            "picture",
            (front_x, front_x + 0.01),
            make_interval(width - 0.06),
            make_interval(body_zs[1] - body_zs[0] - 0.03, sum(body_zs) / 2),
            Finish(select_by_style(PAINTS, style).rgb, "media_front"),
        ),
        fit_mesh_to_bounds(
            "tapered_legs",
            make_interval(depth * 0.85),
            make_interval(width * 0.85),
            (0, body_zs[0]),
            select_by_style(METALS, style),
        ),
    ]
