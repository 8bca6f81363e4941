"""A fridge with one hinged door above a fixed freezer drawer."""

import math

from datagen.world.design.finishes import (
    CHARCOAL,
    CHROME,
    STEEL,
    make_texture_finish,
    scale_brightness,
    select_by_style,
)
from datagen.world.design.mesh_modeling import Mesh, make_cuboid, make_tube, merge_meshes
from datagen.world.design.parts import (
    box,
    build_single_block_layout,
    fit_mesh_to_bounds,
    furniture,
    make_bounds,
    make_collision_box,
    make_interval,
    make_mesh_part,
    mesh_asset,
    rod,
)
from datagen.world.design.specs import Compartment, Finish, Layout, Mechanism, Part, Parts
from datagen.world.furniture.shared_meshes import FULL_EXTENT
from datagen.world.geometry import XY, XYZ, make_bounding_box

WALL_THICKNESS_M = 0.03
DOOR_THICKNESS_M = 0.05
MAX_DOOR_WIDTH_M = 0.76  # a narrower compartment cannot hold five dishes within reach
MIN_TWO_DOOR_WIDTH_M = MAX_DOOR_WIDTH_M + 0.2  # from this width on, there is a second, fixed door
SHELF_Z = 0.72
COMPARTMENT_TOP_Z = 1.36  # nothing solid lies between the shelf and this height
RACK_Z = 1.0  # height of a rack on the back wall, above the objects on the shelf
ICE_PACK_COLORS = (0.3, 0.6, 1.0), (0.3, 0.85, 0.95), (0.55, 0.7, 1.0)
BAR_RADIUS_M = 0.012
BAR_LENGTH_M = 0.4
BAR_OFFSET_M = 0.06
INTERIOR_FINISH = Finish((0.93, 0.97, 1.0))
DOOR_NOTE_TEXTURES = "note", "calendar", "snapshots"
CASE_FINISHES = (
    STEEL,
    Finish((0.95, 0.95, 0.94), gloss=0.5),
    scale_brightness(STEEL, 0.8),
    Finish((0.72, 0.86, 0.84), gloss=0.5),
)


def _compute_door_interval(width: float) -> XY:
    """Return the y interval of the hinged door: centered, unless `width` allows a second door beside it."""
    door_width = min(width, MAX_DOOR_WIDTH_M)
    return make_interval(door_width) if width < MIN_TWO_DOOR_WIDTH_M else (width / 2 - door_width, width / 2)


def _build_fridge_layout(size: XYZ) -> Layout:
    depth, width, height = size
    if depth < 0.35 or width < 0.4 or height < COMPARTMENT_TOP_Z + WALL_THICKNESS_M:
        return build_single_block_layout(size)
    free_edge_y, hinge_y = _compute_door_interval(width)
    handle = (depth / 2 + BAR_OFFSET_M, free_edge_y + 0.05, min(1.2, height - 0.22))
    handle_bounds = make_bounds(
        (depth / 2, handle[0] + BAR_RADIUS_M),
        make_interval(2 * BAR_RADIUS_M, handle[1]),
        make_interval(BAR_LENGTH_M + 2 * BAR_RADIUS_M, handle[2]),
    )
    door_bounds = make_bounds(
        (depth / 2 - DOOR_THICKNESS_M, handle_bounds.hi[0]), (free_edge_y, hinge_y), (SHELF_Z - 0.02, height)
    )
    anchor = (depth / 2, hinge_y, 1.0)
    door = Mechanism(
        "door",
        "hinge",
        anchor=anchor,
        axis=(0.0, 0.0, 1.0),
        travel=math.radians(95),
        bounds=door_bounds,
        handle=handle,
        pinched=True,
        mass_kg=4.0,
        friction=1.0,
    )
    opening_ys = (
        max(free_edge_y + 0.01, WALL_THICKNESS_M - width / 2),
        min(hinge_y - 0.01, width / 2 - WALL_THICKNESS_M),
    )
    interior = make_bounds(
        (WALL_THICKNESS_M - depth / 2, depth / 2 - DOOR_THICKNESS_M), opening_ys, (SHELF_Z, COMPARTMENT_TOP_Z)
    )
    return Layout((make_bounding_box(size), handle_bounds), (), door, Compartment(interior, moves=False))


@mesh_asset("fridge_lining")
def build_fridge_lining_mesh() -> Mesh:
    sides = [make_cuboid(FULL_EXTENT, ys, FULL_EXTENT) for ys in ((-1, -0.99), (0.99, 1))]
    runners = [make_cuboid((-1, 0.8), ys, (z, z + 0.02)) for ys in ((-1, -0.97), (0.97, 1)) for z in (-0.6, -0.3, 0)]
    return merge_meshes(
        make_cuboid((-1, -0.99), FULL_EXTENT, FULL_EXTENT),
        make_cuboid(FULL_EXTENT, FULL_EXTENT, (0.99, 1)),
        *sides,
        *runners,
    )


@mesh_asset("ice_packs")
def build_ice_packs_mesh() -> Mesh:
    """The fridge shows only ice packs: food or drink would be evidence for or against a routine's rule."""
    pack = make_cuboid(FULL_EXTENT, make_interval(0.46), FULL_EXTENT).project_uv((0, 1, 0), (0, 0, 1))
    return merge_meshes(*(pack.translate((0, y, 0)) for y in (-0.77, -0.25, 0.77)))


@mesh_asset("bar_posts")
def build_bar_posts_mesh() -> Mesh:
    return merge_meshes(
        *(make_tube([(-BAR_OFFSET_M, 0, z), (0, 0, z)], 0.008) for z in make_interval(BAR_LENGTH_M - 0.03))
    )


def _build_freezer(size: XYZ, top_z: float, case_finish: Finish) -> list[Part]:
    depth, width, _ = size
    front_x = depth / 2 - DOOR_THICKNESS_M
    freezer_ys = make_interval(width if width >= MIN_TWO_DOOR_WIDTH_M else min(width, MAX_DOOR_WIDTH_M))
    return [
        box((front_x, depth / 2), freezer_ys, (top_z * 0.1, top_z), scale_brightness(case_finish, 1.04), solid=True),
        box((front_x, front_x + 0.01), (freezer_ys[0] + 0.002, freezer_ys[1] - 0.002), (0, top_z + 0.012), CHARCOAL),
        box((depth / 2, depth / 2 + 0.015), make_interval(width * 0.65), make_interval(0.025, top_z * 0.88), CHROME),
    ]


@furniture(
    "Fridge",
    "fridge",
    (0.68, 0.8, 1.8),
    "fixture receptacle",
    layout=_build_fridge_layout,
    lemma="refrigerator",
    rooms=("kitchen",),
)
def build_fridge(size: XYZ, style: int) -> Parts:
    depth, width, height = size
    layout = _build_fridge_layout(size)
    case_finish = select_by_style(CASE_FINISHES, style)
    front_x = depth / 2 - DOOR_THICKNESS_M
    door_xs = (depth / 2 - DOOR_THICKNESS_M, depth / 2)
    body_xs = (-depth / 2, front_x)
    door_finish = scale_brightness(case_finish, 1.04)
    if layout.mechanism is None or layout.compartment is None:
        closed_parts = [
            box(body_xs, make_interval(width), (0, height), case_finish),
            box(door_xs, make_interval(width), (height * 0.4, height), door_finish),
        ]
        return Parts(
            [
                make_collision_box(make_bounding_box(size)),
                *closed_parts,
                *_build_freezer(size, height * 0.39, case_finish),
            ]
        )
    (back_x, left_y, _), (_, right_y, _) = layout.compartment.box
    door_ys = _compute_door_interval(width)
    ceiling_z = height - WALL_THICKNESS_M
    handle_pos = layout.mechanism.handle
    door_zs = (layout.mechanism.bounds.lo[2], height)
    ice_finish = Finish(select_by_style(ICE_PACK_COLORS, style), "ice_pack", 0.5)
    ice_ys = make_interval(0.8 * (right_y - left_y), (left_y + right_y) / 2)
    fixed = [
        box(body_xs, make_interval(width), (0, SHELF_Z - 0.01), case_finish, solid=True),
        box(body_xs, (-width / 2, left_y), (SHELF_Z - 0.01, height), case_finish, solid=True),
        box(body_xs, (right_y, width / 2), (SHELF_Z - 0.01, height), case_finish, solid=True),
        box((body_xs[0], back_x), (left_y, right_y), (SHELF_Z - 0.01, ceiling_z), case_finish, solid=True),
        box(body_xs, (left_y, right_y), (ceiling_z, height), case_finish, solid=True),
        box(
            (back_x, front_x),
            (left_y, right_y),
            (SHELF_Z - 0.01, SHELF_Z),
            Finish((0.7, 0.82, 0.88), gloss=0.5),
            solid=True,
        ),
        fit_mesh_to_bounds(
            "fridge_lining", (back_x, front_x - 0.002), (left_y, right_y), (SHELF_Z, ceiling_z), INTERIOR_FINISH
        ),
        box((back_x, back_x + 0.03), (left_y, right_y), make_interval(0.02, RACK_Z), INTERIOR_FINISH),
        fit_mesh_to_bounds("ice_packs", (back_x + 0.004, back_x + 0.024), ice_ys, (RACK_Z, RACK_Z + 0.17), ice_finish),
        *_build_freezer(size, door_zs[0] - 0.014, case_finish),
    ]
    if ceiling_z > COMPARTMENT_TOP_Z + 0.15:
        fixed.append(
            box(
                (back_x, front_x - 0.06),
                (left_y, right_y),
                (COMPARTMENT_TOP_Z + 0.04, COMPARTMENT_TOP_Z + 0.055),
                INTERIOR_FINISH,
                solid=True,
            )
        )
        fixed.append(
            fit_mesh_to_bounds(
                "ice_packs",
                (back_x + 0.1, front_x - 0.1),
                ice_ys,
                (COMPARTMENT_TOP_Z + 0.055, min(ceiling_z, COMPARTMENT_TOP_Z + 0.2)),
                ice_finish,
            )
        )
    if width >= MIN_TWO_DOOR_WIDTH_M:
        fixed += [
            box(door_xs, (-width / 2, door_ys[0] - 0.008), door_zs, door_finish, solid=True),
            box(
                (door_xs[1], door_xs[1] + 0.012),
                make_interval(0.02, door_ys[0] - 0.06),
                make_interval(BAR_LENGTH_M, handle_pos[2]),
                CHROME,
            ),
        ]
    moving = [
        box(door_xs, door_ys, door_zs, door_finish, solid=True),
        rod("z", handle_pos, BAR_RADIUS_M, BAR_LENGTH_M, CHARCOAL, solid=True, shape="capsule"),
        make_mesh_part("bar_posts", CHARCOAL, handle_pos),
        fit_mesh_to_bounds(
            "picture",
            make_interval(0.004, front_x),
            (left_y + 0.01, right_y - 0.01),
            (SHELF_Z + 0.01, ceiling_z - 0.01),
            make_texture_finish("door_racks"),
        ),
        fit_mesh_to_bounds(
            "picture",
            make_interval(0.004, door_xs[1]),
            make_interval(0.15, door_ys[1] - 0.2),
            make_interval(0.19, 1.24),
            make_texture_finish(select_by_style(DOOR_NOTE_TEXTURES, style // 4)),
        ),
    ]
    return Parts(fixed, moving)
