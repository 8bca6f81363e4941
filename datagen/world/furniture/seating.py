"""Sofas, beds, chairs and stools."""

from datagen.world.design.finishes import FABRICS, LINEN, WOODS, scale_brightness, select_by_style
from datagen.world.design.mesh_modeling import (
    Mesh,
    make_cuboid,
    make_tube,
    merge_meshes,
    repeat_around_z,
    revolve_profile,
)
from datagen.world.design.parts import (
    fit_mesh_to_bounds,
    furniture,
    make_bounds,
    make_interval,
    mesh_asset,
    scale_mesh_to_size,
)
from datagen.world.design.specs import Finish, Layout, Part, Surface
from datagen.world.geometry import XYZ, make_bounding_box

SEAT_HEIGHT_FRACTION = 0.52  # of a chair's height


def _compute_sofa_dimensions(size: XYZ) -> tuple[float, float, float, float]:
    """Return the x of the backrest's front, the y of an armrest's inner face, and the seat and armrest heights."""
    depth, width, height = size
    seat_z = min(0.45, height * 0.62)
    backrest_x = min(0.27, depth * 0.3) - depth / 2
    armrest_y = width / 2 - min(0.17, width * 0.17)
    armrest_z = seat_z + (height - seat_z) * 0.42
    return backrest_x, armrest_y, seat_z, armrest_z


def _build_sofa_layout(size: XYZ) -> Layout:
    depth, width, height = size
    backrest_x, armrest_y, seat_z, armrest_z = _compute_sofa_dimensions(size)
    arms = [
        make_bounds(make_interval(depth), ys, (0.0, armrest_z))
        for ys in ((-width / 2, -armrest_y), (armrest_y, width / 2))
    ]
    blocks = (
        make_bounding_box((depth, width, seat_z)),
        make_bounds((-depth / 2, backrest_x), make_interval(width), (0.0, height)),
        *arms,
    )
    return Layout(blocks, (Surface((backrest_x, -armrest_y), (depth / 2 - 0.04, armrest_y), seat_z),))


def _build_upholstered_seat(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    backrest_x, armrest_y, seat_z, armrest_z = _compute_sofa_dimensions(size)
    fabric = select_by_style(FABRICS, style)
    leg_height = seat_z * 0.2
    rear_x = -depth / 2
    body_finish = scale_brightness(fabric, 0.88)
    cushion_count = max(1, round(armrest_y / 0.38))
    parts = [
        fit_mesh_to_bounds(
            "square_legs",
            make_interval(depth * 0.9),
            make_interval(width * 0.92),
            (0, leg_height + 0.02),
            scale_brightness(select_by_style(WOODS, style), 0.7),
        ),
        fit_mesh_to_bounds(
            "casing",
            (rear_x + 0.01, depth / 2 - 0.02),
            make_interval(width - 0.04),
            (leg_height, seat_z * 0.68),
            body_finish,
        ),
        fit_mesh_to_bounds(
            "casing",
            (rear_x, (rear_x + backrest_x) / 2),
            make_interval(width - 0.02),
            (leg_height, height * 0.92),
            body_finish,
        ),
        *(
            fit_mesh_to_bounds("cushion", make_interval(depth), ys, (leg_height, armrest_z), body_finish)
            for ys in ((-width / 2, -armrest_y), (armrest_y, width / 2))
        ),
    ]
    for i in range(cushion_count):
        ys = make_interval(2 * armrest_y / cushion_count, (2 * i + 1 - cushion_count) * armrest_y / cushion_count)
        parts.append(fit_mesh_to_bounds("cushion", (backrest_x - 0.08, depth / 2), ys, (seat_z * 0.64, seat_z), fabric))
        parts.append(
            fit_mesh_to_bounds(
                "bolster", (rear_x + 0.04, backrest_x), ys, (seat_z - 0.03, height), scale_brightness(fabric, 1.06)
            )
        )
    return parts


build_sofa = furniture("Sofa", "sofa", (0.9, 2.0, 0.85), "seat", layout=_build_sofa_layout)(_build_upholstered_seat)
build_armchair = furniture("ArmChair", "armchair", (0.82, 0.86, 0.85), "seat", layout=_build_sofa_layout)(
    _build_upholstered_seat
)


def _compute_bed_dimensions(size: XYZ) -> tuple[float, float]:
    """Return the x at which the pillows end, and the height of the mattress."""
    depth, _, height = size
    return min(0.55, depth * 0.28) - depth / 2, min(0.55, height * 0.7)


def _build_bed_layout(size: XYZ) -> Layout:
    depth, width, height = size
    pillow_end_x, mattress_z = _compute_bed_dimensions(size)
    blocks = (
        make_bounding_box((depth, width, mattress_z)),
        make_bounds((-depth / 2, 0.06 - depth / 2), make_interval(width), (0.0, height)),
        make_bounds((-depth / 2, pillow_end_x), make_interval(width), (0.0, min(height, mattress_z + 0.12))),
    )
    return Layout(
        blocks, (Surface((pillow_end_x, 0.06 - width / 2), (depth / 2 - 0.08, width / 2 - 0.06), mattress_z),)
    )


@furniture("Bed", "bed", (2.05, 1.5, 1.0), "seat", layout=_build_bed_layout)
def build_bed(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    pillow_end_x, mattress_z = _compute_bed_dimensions(size)
    wood = select_by_style(WOODS, style)
    headboard_x = -depth / 2
    pillow_count = 1 if width < 1.2 else 2
    quilt = Finish(
        scale_brightness(select_by_style(FABRICS, style), 1.15).rgb, select_by_style(("quilt", "plaid"), style)
    )
    pillow_zs = (mattress_z - 0.03, min(height, mattress_z + 0.12))
    return [
        fit_mesh_to_bounds("casing", (headboard_x, headboard_x + 0.06), make_interval(width), (0, height), wood),
        fit_mesh_to_bounds(
            "casing",
            (headboard_x + 0.02, depth / 2 - 0.01),
            make_interval(width - 0.03),
            (mattress_z * 0.18, mattress_z * 0.55),
            wood,
        ),
        fit_mesh_to_bounds(
            "square_legs",
            make_interval(depth - 0.08),
            make_interval(width - 0.08),
            (0, mattress_z * 0.2),
            scale_brightness(wood, 0.8),
        ),
        fit_mesh_to_bounds(
            "casing",
            (headboard_x + 0.05, depth / 2 - 0.04),
            make_interval(width - 0.06),
            (mattress_z * 0.5, mattress_z - 0.015),
            LINEN,
        ),
        fit_mesh_to_bounds(
            "casing",
            (pillow_end_x + 0.2, depth / 2),
            make_interval(width),
            (mattress_z * 0.45, mattress_z - 0.002),
            quilt,
        ),
        fit_mesh_to_bounds(
            "casing",
            (pillow_end_x + 0.04, pillow_end_x + 0.3),
            make_interval(width + 0.006),
            (mattress_z * 0.55, mattress_z),
            scale_brightness(LINEN, 1.03),
        ),
        *(
            fit_mesh_to_bounds(
                "puff",
                (headboard_x + 0.08, pillow_end_x),
                make_interval(width * 0.82 / pillow_count, (i - (pillow_count - 1) / 2) * width * 0.46),
                pillow_zs,
                LINEN,
            )
            for i in range(pillow_count)
        ),
    ]


def _build_chair_layout(size: XYZ) -> Layout:
    depth, width, height = size
    seat_z = height * SEAT_HEIGHT_FRACTION
    backrest_x = -depth * 0.4
    blocks = (
        make_bounding_box((depth, width, seat_z)),
        make_bounds((-depth / 2, backrest_x), make_interval(width), (0.0, height)),
    )
    return Layout(blocks, (Surface((backrest_x, -width * 0.42), (depth * 0.42, width * 0.42), seat_z),))


@mesh_asset("chair_frame")
def build_chair_frame_mesh() -> Mesh:
    sides = ((-0.96, -0.8), (0.8, 0.96))
    legs = [make_cuboid(xs, ys, (0, top)) for xs, top in (((-0.98, -0.82), 0.98), ((0.78, 0.94), 0.45)) for ys in sides]
    slats = [make_cuboid((-0.94, -0.86), make_interval(0.2, y), (0.6, 0.9)) for y in (-0.45, 0, 0.45)]
    rails = [make_cuboid((-1, -0.8), (-1, 1), (0.89, 1)), make_cuboid((-0.95, -0.85), (-0.8, 0.8), (0.57, 0.61))]
    rungs = [make_cuboid((-0.82, 0.78), make_interval(0.08, y), (0.18, 0.21)) for y in (-0.88, 0.88)]
    return merge_meshes(*legs, *slats, *rails, *rungs, make_cuboid((-0.9, 0.98), (-0.99, 0.99), (0.43, 0.48)))


@furniture("Chair", "chair", (0.46, 0.44, 0.88), "seat tucked", layout=_build_chair_layout)
def build_chair(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    pad = fit_mesh_to_bounds(
        "casing",
        (-depth * 0.4, depth * 0.47),
        make_interval(width * 0.92),
        (height * 0.47, height * SEAT_HEIGHT_FRACTION),
        select_by_style(FABRICS, style),
    )
    return [scale_mesh_to_size("chair_frame", size, scale_brightness(select_by_style(WOODS, style), 0.9)), pad]


@mesh_asset("stool_frame")
def build_stool_frame_mesh() -> Mesh:
    leg = make_tube([(0.68, 0.68, 0.01), (0.45, 0.45, 0.93)], 0.09)
    rung = make_tube([(0.6, -0.6, 0.35), (0.6, 0.6, 0.35)], 0.03)
    return merge_meshes(
        repeat_around_z(merge_meshes(leg, rung), 4), revolve_profile([(0.94, 0.92), (1, 0.95), (0.95, 1)], 20)
    )


@furniture("Stool", "stool", (0.36, 0.36, 0.62), "seat")
def build_stool(size: XYZ, style: int) -> list[Part]:
    return [scale_mesh_to_size("stool_frame", size, select_by_style(WOODS, style))]


@furniture("Ottoman", "ottoman", (0.5, 0.75, 0.42), "seat")
def build_ottoman(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    return [
        fit_mesh_to_bounds(
            "cushion",
            make_interval(depth),
            make_interval(width),
            (height * 0.2, height),
            select_by_style(FABRICS, style),
        ),
        fit_mesh_to_bounds(
            "square_legs",
            make_interval(depth * 0.8),
            make_interval(width * 0.8),
            (0, height * 0.25),
            select_by_style(WOODS, style),
        ),
    ]
