"""The laundry hamper, the trunk and the basket."""

import math

import numpy as np

from datagen.world.design.finishes import (
    BRASS,
    CHARCOAL,
    LINEN,
    WICKER,
    WOODS,
    make_texture_finish,
    scale_brightness,
    select_by_style,
)
from datagen.world.design.mesh_modeling import Mesh, make_arc, make_cuboid, make_tube, merge_meshes, repeat_around_z
from datagen.world.design.parts import (
    box,
    fit_mesh_to_bounds,
    furniture,
    make_bounds,
    make_enclosing_walls,
    make_interval,
    make_mesh_part,
    mesh_asset,
    rod,
    slab,
)
from datagen.world.design.specs import Compartment, Finish, Layout, Mechanism, Part, Parts, Surface
from datagen.world.furniture.shared_meshes import FULL_EXTENT
from datagen.world.geometry import XYZ, Box, make_bounding_box

WALL_THICKNESS_M = 0.012
LID_THICKNESS_M = 0.02
KNOB_RADIUS_M = 0.014
BASKET_FLOOR_THICKNESS_M = 0.01
BASKET_WALL_HEIGHT_M = 0.052
WICKER_FINISHES = (WICKER, scale_brightness(WICKER, 0.82), Finish((0.92, 0.8, 0.58), "wicker"))
DARK_WICKER = Finish((0.36, 0.24, 0.17), "wicker")  # potatoes cannot be counted against pale wicker
CANE = Finish((0.55, 0.36, 0.18), "wood", 0.2)


def _compute_interior(size: XYZ, floor_z: float, rim_z: float) -> Box:
    return make_bounds(
        make_interval(size[0] - 2 * WALL_THICKNESS_M), make_interval(size[1] - 2 * WALL_THICKNESS_M), (floor_z, rim_z)
    )


def _build_lidded_layout(size: XYZ) -> Layout:
    depth, width, height = size
    rim_z = height - LID_THICKNESS_M
    handle = (depth / 2 + 0.045, 0.0, height - LID_THICKNESS_M / 2)
    knob_bounds = make_bounds(
        (depth / 2, handle[0] + KNOB_RADIUS_M),
        make_interval(2 * KNOB_RADIUS_M),
        make_interval(2 * KNOB_RADIUS_M, handle[2]),
    )
    lid_bounds = make_bounds(
        (-depth / 2, knob_bounds.hi[0]), make_interval(width), (knob_bounds.lo[2], knob_bounds.hi[2])
    )
    anchor = (-depth / 2, 0.0, height)
    lid = Mechanism(
        "lid",
        "hinge",
        anchor=anchor,
        axis=(0.0, -1.0, 0.0),
        travel=math.radians(80),
        bounds=lid_bounds,
        handle=handle,
        pinched=True,
        mass_kg=0.3,
        friction=0.15,
    )
    return Layout(
        (make_bounding_box(size), knob_bounds),
        (),
        lid,
        Compartment(_compute_interior(size, max(0.02, rim_z - 0.13), rim_z), moves=False),
    )


def _build_lidded_box(
    size: XYZ, wall_finish: Finish, lining_finish: Finish, trim_finish: Finish
) -> tuple[list[Part], list[Part]]:
    """Return the fixed and the moving parts of a box with a hinged lid."""
    depth, width, height = size
    layout = _build_lidded_layout(size)
    assert layout.mechanism is not None and layout.compartment is not None
    (x0, y0, floor_z), (x1, y1, rim_z) = layout.compartment.box
    knob_pos = layout.mechanism.handle
    fixed = [
        box((x0, x1), (y0, y1), (0, floor_z), lining_finish, solid=True),
        *make_enclosing_walls(_compute_interior(size, 0.0, rim_z), WALL_THICKNESS_M, wall_finish),
        box(make_interval(depth + 0.008), make_interval(width + 0.008), (0, min(0.03, floor_z / 2)), trim_finish),
    ]
    moving = [
        slab(make_interval(depth), make_interval(width), (rim_z, height), wall_finish, solid=True),
        rod("x", (depth / 2 + 0.02, 0, knob_pos[2]), 0.004, 0.04, trim_finish),
        Part("sphere", (KNOB_RADIUS_M,), knob_pos, scale_brightness(trim_finish, 0.6), solid=True),
    ]
    return fixed, moving


@furniture(
    "Hamper",
    "hamper",
    (0.42, 0.72, 0.62),
    "fixture receptacle",
    layout=_build_lidded_layout,
    rooms=("bathroom", "bedroom"),
)
def build_hamper(size: XYZ, style: int) -> Parts:
    depth, width, height = size
    fixed, moving = _build_lidded_box(size, select_by_style(WICKER_FINISHES, style), scale_brightness(LINEN, 0.8), CANE)
    rim_z = height - LID_THICKNESS_M
    plate_intervals = (
        make_interval(0.006, depth / 2),
        make_interval(width * 0.62),
        make_interval(height * 0.2, height * 0.52),
    )
    cuff = fit_mesh_to_bounds(
        "liner_cuff", make_interval(depth + 0.006), make_interval(width + 0.006), (rim_z * 0.86, rim_z - 0.002), LINEN
    )
    edge = make_mesh_part("cane_rim", CANE, (0, 0, height - LID_THICKNESS_M / 2), (depth / 0.4, width / 0.62, 1.4))
    return Parts(
        [*fixed, cuff, fit_mesh_to_bounds("name_plate", *plate_intervals, make_texture_finish("laundry"))],
        [*moving, edge],
    )


@furniture(
    "Trunk",
    "trunk",
    (0.45, 0.95, 0.55),
    "fixture receptacle",
    layout=_build_lidded_layout,
    rooms=("bedroom", "living room"),
)
def build_trunk(size: XYZ, style: int) -> Parts:
    depth, width, height = size
    fixed, moving = _build_lidded_box(
        size,
        select_by_style((WOODS[1], WOODS[3], scale_brightness(WOODS[0], 0.75)), style),
        scale_brightness(LINEN, 0.9),
        BRASS,
    )
    rim_z = height - LID_THICKNESS_M
    for ys in (make_interval(0.05, side * width * 0.3) for side in (-1, 1)):
        fixed.append(box((depth / 2, depth / 2 + 0.003), ys, (0, rim_z), CHARCOAL))
        moving.append(box(make_interval(depth + 0.006), ys, (rim_z + 0.002, height + 0.003), CHARCOAL))
    lock = box((depth / 2, depth / 2 + 0.006), make_interval(0.08), (rim_z * 0.78, rim_z - 0.01), BRASS)
    return Parts([*fixed, lock], moving)


@mesh_asset("name_plate")
def build_name_plate_mesh() -> Mesh:
    return make_cuboid(FULL_EXTENT, FULL_EXTENT, FULL_EXTENT).project_uv((0, 1, 0), (0, 0, 1), (1, 4))


@mesh_asset("liner_cuff")
def build_liner_cuff_mesh() -> Mesh:
    return repeat_around_z(make_cuboid((0.99, 1), FULL_EXTENT, FULL_EXTENT), 4)


@mesh_asset("cane_rim")
def build_cane_rim_mesh() -> Mesh:
    """The rim follows the edge of a rectangle of 0.40 by 0.62 m."""
    x = 0.196
    y = 0.306
    bevel = 0.008
    half_loop = [(x, 0), (x, y - 2 * bevel), (x, y - bevel), (x - bevel, y), (x - 2 * bevel, y)]
    half_loop += [(-px, py) for px, py in half_loop[:0:-1]]
    loop = [*half_loop, *((-px, -py) for px, py in half_loop), half_loop[0]]
    return make_tube([(px, py, 0) for px, py in loop], 0.009)


@mesh_asset("basket_handles")
def build_basket_handles_mesh() -> Mesh:
    bow = make_tube(make_arc((0, 0, 0), (0.085, 0.062), 0, 180, 9), 0.008)
    return merge_meshes(*(bow.rotate("x", -22 * np.sign(y)).translate((0, y, 0)) for y in (-0.306, 0.306)))


def _compute_basket_rim_z(height: float) -> float:
    return min(height, BASKET_FLOOR_THICKNESS_M + BASKET_WALL_HEIGHT_M)


def _build_basket_layout(size: XYZ) -> Layout:
    depth, width, height = size
    wall_zs = (0.0, _compute_basket_rim_z(height))
    (x0, y0, _), (x1, y1, _) = _compute_interior(size, *wall_zs)
    ends = [make_bounds(xs, make_interval(width), wall_zs) for xs in ((-depth / 2, x0), (x1, depth / 2))]
    sides = [make_bounds((x0, x1), ys, wall_zs) for ys in ((-width / 2, y0), (y1, width / 2))]
    floor = make_bounds((x0, x1), (y0, y1), (0.0, BASKET_FLOOR_THICKNESS_M))
    return Layout((floor, *ends, *sides), (Surface((x0, y0), (x1, y1), BASKET_FLOOR_THICKNESS_M),))


@furniture("Basket", "basket", (0.40, 0.62, 0.07), "tabletop hollow", layout=_build_basket_layout)
def build_basket(size: XYZ, style: int) -> Parts:
    depth, width, height = size
    wall_finish = select_by_style(WICKER_FINISHES, style)
    rim_z = _compute_basket_rim_z(height)
    scale = (depth / 0.4, width / 0.62, 1.0)
    interior = _compute_interior(size, 0.0, rim_z)
    (x0, y0, _), (x1, y1, _) = interior
    return Parts(
        [
            box((x0, x1), (y0, y1), (0, BASKET_FLOOR_THICKNESS_M), DARK_WICKER, solid=True),
            *make_enclosing_walls(interior, WALL_THICKNESS_M, wall_finish),
            make_mesh_part("cane_rim", CANE, (0, 0, rim_z - 0.003), scale),
            make_mesh_part("basket_handles", CANE, (0, 0, rim_z - 0.003), scale),
        ]
    )
