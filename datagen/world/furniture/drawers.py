"""Dressers, side tables and filing cabinets. Only the top drawer opens; the others are fixed fronts."""

from datagen.world.design.finishes import CHROME, METALS, PAINTS, WOODS, scale_brightness, select_by_style
from datagen.world.design.parts import (
    box,
    fit_mesh_to_bounds,
    furniture,
    make_bounds,
    make_collision_box,
    make_enclosing_walls,
    make_interval,
    rod,
)
from datagen.world.design.specs import Compartment, Finish, Layout, Mechanism, Part, Parts
from datagen.world.furniture.tables import build_flat_top_layout
from datagen.world.geometry import XYZ, make_bounding_box

TOP_THICKNESS_M = 0.025
FRONT_THICKNESS_M = 0.018
BOARD_THICKNESS_M = 0.01  # the drawer's floor and walls
OVERLAP_M = 0.014  # how far the front extends past the drawer's sides and underside
HANDLE_LENGTH_M = 0.055
DRESSER_ROOM_KINDS = ("bedroom", "living room")
SIDE_TABLE_ROOM_KINDS = ("living room", "bedroom")
FILING_CABINET_ROOM_KINDS = ("study", *SIDE_TABLE_ROOM_KINDS)
DRAWER_UNIT_TAGS = "surface fixture receptacle"
LINING = Finish((0.8, 0.7, 0.56), "wood")


def _build_drawer_layout(size: XYZ, inner_height: float) -> Layout:
    """Return a layout with a drawer of `inner_height`, or without a drawer if `size` is too small for one."""
    depth, width, height = size
    flat_top_layout = build_flat_top_layout(size)
    rim_z = height - TOP_THICKNESS_M - 0.011
    floor_z = rim_z - inner_height
    if depth < 0.24 or width < 0.25 or floor_z < 0.15:
        return flat_top_layout
    drawer_width = min(width - 0.05, 1.0)
    travel = min(0.42, depth - 0.07)
    front_x = depth / 2 - FRONT_THICKNESS_M
    interior = make_bounds(
        (front_x - travel - 0.02, front_x), make_interval(drawer_width - 2 * BOARD_THICKNESS_M), (floor_z, rim_z)
    )
    handle_z = floor_z + 0.6 * inner_height
    handle_bounds = make_bounds(
        (depth / 2, depth / 2 + HANDLE_LENGTH_M), make_interval(0.03), make_interval(0.025, handle_z)
    )
    drawer_bounds = make_bounds(
        (interior.lo[0] - BOARD_THICKNESS_M, handle_bounds.hi[0]),
        make_interval(drawer_width + 2 * OVERLAP_M),
        (floor_z - BOARD_THICKNESS_M - OVERLAP_M, rim_z + 0.01),
    )
    handle = (depth / 2 + 0.04, 0.0, handle_z)
    drawer = Mechanism(
        "drawer",
        "slide",
        anchor=handle,
        axis=(1.0, 0.0, 0.0),
        travel=travel,
        bounds=drawer_bounds,
        handle=handle,
        pinched=True,
        mass_kg=1.5,
        friction=3.0,
    )
    return Layout(
        (make_bounding_box(size), handle_bounds), flat_top_layout.surfaces, drawer, Compartment(interior, moves=True)
    )


def _build_drawer_section(
    size: XYZ, layout: Layout, top_finish: Finish, body_finish: Finish, metal: Finish
) -> tuple[list[Part], list[Part], float]:
    """Return the fixed parts, the moving parts and the lowest z of the section from the top to below the drawer."""
    depth, width, height = size
    front_x = depth / 2 - FRONT_THICKNESS_M
    underside_z = height - TOP_THICKNESS_M
    body_xs = (-depth / 2, front_x)
    body_ys = make_interval(width - 0.01)
    fixed = [box(make_interval(depth), make_interval(width), (underside_z, height), top_finish, solid=True)]
    if layout.mechanism is None or layout.compartment is None:
        bottom_z = underside_z * 0.8
        fixed.append(box(body_xs, body_ys, (bottom_z, underside_z), body_finish, solid=True))
        return fixed, [], bottom_z
    interior = layout.compartment.box
    lo, hi = layout.mechanism.bounds
    opening_y = interior.hi[1] + BOARD_THICKNESS_M + 0.002
    bottom_z = interior.lo[2] - BOARD_THICKNESS_M - 0.002
    fixed += [
        box(body_xs, (opening_y, body_ys[1]), (bottom_z, underside_z), body_finish, solid=True),
        box(body_xs, (body_ys[0], -opening_y), (bottom_z, underside_z), body_finish, solid=True),
        box((body_xs[0], lo[0] - 0.002), (-opening_y, opening_y), (bottom_z, underside_z), body_finish, solid=True),
        # Hides the gap above the drawer front.
        box((front_x - 0.02, front_x), (-opening_y, opening_y), (interior.hi[2] + 0.002, underside_z), body_finish),
    ]
    moving = [
        box((front_x, depth / 2), (lo[1], hi[1]), (lo[2], hi[2]), body_finish, solid=True),
        box(
            (lo[0], front_x),
            make_interval(2 * (interior.hi[1] + BOARD_THICKNESS_M)),
            (interior.lo[2] - BOARD_THICKNESS_M, interior.lo[2]),
            LINING,
            True,
        ),
        *make_enclosing_walls(interior, BOARD_THICKNESS_M, scale_brightness(LINING, 0.92))[1:],
        fit_mesh_to_bounds(
            "picture",
            (depth / 2, depth / 2 + 0.001),
            (lo[1], hi[1]),
            (lo[2], hi[2]),
            Finish(body_finish.rgb, "drawer_front", body_finish.gloss),
        ),
        rod("x", (depth / 2, *layout.mechanism.handle[1:]), 0.028, 0.006, metal),
        make_collision_box(layout.blocks[1])._replace(finish=metal),
    ]
    return fixed, moving, bottom_z


def _build_dresser_layout(size: XYZ) -> Layout:
    return _build_drawer_layout(size, inner_height=0.15)


def _build_side_table_layout(size: XYZ) -> Layout:
    return _build_drawer_layout(size, inner_height=0.11)


@furniture(
    "Dresser",
    "dresser",
    (0.5, 1.2, 0.88),
    DRAWER_UNIT_TAGS,
    layout=_build_dresser_layout,
    lemma="chestofdrawers",
    rooms=DRESSER_ROOM_KINDS,
)
def build_dresser(size: XYZ, style: int) -> Parts:
    depth, width, _ = size
    wood = select_by_style(WOODS, style)
    body_finish = select_by_style((scale_brightness(wood, 0.9), select_by_style(PAINTS, style // 2)), style)
    fixed, moving, bottom_z = _build_drawer_section(
        size, _build_dresser_layout(size), wood, body_finish, select_by_style(METALS, style)
    )
    front_x = depth / 2 - FRONT_THICKNESS_M
    leg_height = min(0.1, bottom_z / 3)
    front_finish = Finish(body_finish.rgb, "lower_drawers", body_finish.gloss)
    fixed += [
        make_collision_box(make_bounding_box((depth, width, bottom_z - OVERLAP_M))),
        box((-depth / 2, front_x), make_interval(width - 0.01), (leg_height, bottom_z), body_finish, solid=True),
        fit_mesh_to_bounds(
            "picture",
            (front_x, depth / 2),
            make_interval(width - 0.024),
            (leg_height + 0.015, bottom_z - 0.02),
            front_finish,
        ),
        fit_mesh_to_bounds(
            "square_legs",
            make_interval(depth - 0.06, -0.01),
            make_interval(width - 0.04),
            (0, leg_height),
            scale_brightness(wood, 0.7),
        ),
    ]
    return Parts(fixed, moving)


@furniture(
    "SideTable",
    "side table",
    (0.48, 0.72, 0.66),
    DRAWER_UNIT_TAGS,
    layout=_build_side_table_layout,
    lemma="table",
    rooms=SIDE_TABLE_ROOM_KINDS,
)
def build_side_table(size: XYZ, style: int) -> Parts:
    depth, width, _ = size
    wood = select_by_style(WOODS, style)
    body_finish = select_by_style((select_by_style(PAINTS, style // 2), scale_brightness(wood, 0.9)), style)
    fixed, moving, bottom_z = _build_drawer_section(
        size, _build_side_table_layout(size), wood, body_finish, select_by_style(METALS, style)
    )
    body_xs = (-depth / 2, depth / 2 - FRONT_THICKNESS_M)
    fixed += [
        make_collision_box(make_bounds(body_xs, make_interval(width), (0, bottom_z))),
        box(body_xs, make_interval(width - 0.01), (bottom_z - 0.025, bottom_z), body_finish),
        fit_mesh_to_bounds(
            select_by_style(("square_legs", "tapered_legs", "square_legs"), style),
            body_xs,
            make_interval(width - 0.02),
            (0, bottom_z - 0.025),
            body_finish,
        ),
        box(
            make_interval(depth * 0.8, -0.01), make_interval(width * 0.86), make_interval(0.018, bottom_z * 0.35), wood
        ),
    ]
    return Parts(fixed, moving)


@furniture(
    "FilingCabinet",
    "filing cabinet",
    (0.5, 0.9, 0.75),
    "fixture receptacle",
    layout=_build_dresser_layout,
    rooms=FILING_CABINET_ROOM_KINDS,
)
def build_filing_cabinet(size: XYZ, style: int) -> Parts:
    depth, width, _ = size
    steel = Finish(select_by_style(((0.6, 0.62, 0.65), (0.46, 0.49, 0.53), (0.7, 0.7, 0.68)), style), gloss=0.5)
    fixed, moving, bottom_z = _build_drawer_section(
        size, _build_dresser_layout(size), scale_brightness(steel, 1.08), steel, CHROME
    )
    front_x = depth / 2 - FRONT_THICKNESS_M
    fixed += [
        make_collision_box(make_bounding_box((depth, width, bottom_z - OVERLAP_M))),
        box((-depth / 2, front_x), make_interval(width - 0.01), (0, bottom_z), steel, solid=True),
        fit_mesh_to_bounds(
            "picture",
            (front_x, depth / 2),
            make_interval(width - 0.024),
            (0.01, bottom_z - 0.02),
            Finish(steel.rgb, "file_drawers"),
        ),
    ]
    return Parts(fixed, moving)
