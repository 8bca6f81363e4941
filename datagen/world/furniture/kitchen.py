"""Built-in kitchen furniture."""

from datagen.world.design.finishes import (
    CHARCOAL,
    CHROME,
    PAINTS,
    STEEL,
    WHITE,
    make_texture_finish,
    scale_brightness,
    select_by_style,
)
from datagen.world.design.parts import (
    box,
    fit_mesh_to_bounds,
    furniture,
    make_bounds,
    make_interval,
)
from datagen.world.design.specs import Finish, Layout, Part, Surface
from datagen.world.furniture.tables import build_flat_top_layout
from datagen.world.geometry import XYZ, make_bounding_box

COUNTERTOP_FINISHES = (
    Finish((0.7, 0.72, 0.75), "marble", 0.4),
    Finish((0.66, 0.68, 0.68), "terrazzo", 0.3),
    Finish((0.3, 0.31, 0.34), "marble", 0.4),
    Finish((0.56, 0.6, 0.62), "terrazzo", 0.3),
    Finish((0.42, 0.46, 0.5), "marble", 0.4),
)
TAP_HEIGHT_M = 0.26


def _build_cabinets(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    paint = select_by_style(PAINTS, style)
    front_x = depth / 2 - 0.03
    body_zs = (height * 0.1, height - 0.04)
    cabinet_count = max(1, round(width / 0.95))
    pitch = (width - 0.02) / cabinet_count
    fronts = [
        fit_mesh_to_bounds(
            "picture",
            (front_x, front_x + 0.015),
            make_interval(pitch, (i - (cabinet_count - 1) / 2) * pitch),
            body_zs,
            Finish(paint.rgb, "cupboard"),
        )
        for i in range(cabinet_count)
    ]
    return [
        box(
            make_interval(depth),
            make_interval(width),
            (body_zs[1], height),
            select_by_style(COUNTERTOP_FINISHES, style),
        ),
        box((-depth / 2, front_x), make_interval(width - 0.02), body_zs, scale_brightness(paint, 0.95)),
        box((-depth / 2, front_x - 0.04), make_interval(width - 0.04), (0, body_zs[0]), CHARCOAL),
        *fronts,
    ]


build_countertop = furniture("CounterTop", "countertop", (0.62, 1.8, 0.9), "surface", layout=build_flat_top_layout)(
    _build_cabinets
)
# A side leg of an L- or C-shaped countertop, which tasks never name.
build_counter_wing = furniture(
    "CounterWing", "countertop", (0.62, 1.2, 0.9), "nameless", layout=build_flat_top_layout, lemma="countertop"
)(_build_cabinets)


def _compute_sink_width(width: float) -> float:
    return min(0.7, width * 0.8)


def _build_kitchen_unit_layout(size: XYZ) -> Layout:
    """Return a layout with the sink at the -y end. The rest of the top is a surface if it is wide enough."""
    depth, width, height = size
    sink_width = _compute_sink_width(width)
    faucet_bounds = make_bounds(
        (0.03 - depth / 2, 0.23 - depth / 2),
        make_interval(0.2, (sink_width - width) / 2),
        (height, height + TAP_HEIGHT_M),
    )
    surface = Surface((-depth / 2, sink_width - width / 2), (depth / 2, width / 2), height)
    return Layout((make_bounding_box(size), faucet_bounds), (surface,) if width - sink_width >= 0.2 else ())


@furniture("KitchenUnit", "kitchen sink", (0.62, 1.2, 0.9), layout=_build_kitchen_unit_layout)
def build_kitchen_unit(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    sink_width = _compute_sink_width(width)
    sink_y = (sink_width - width) / 2
    return [
        *_build_cabinets(size, style),
        fit_mesh_to_bounds(
            "mat",
            make_interval(depth * 0.66, 0.04),
            make_interval(sink_width * 0.85, sink_y),
            (height, height + 0.004),
            make_texture_finish("basin", 0.6),
        ),
        fit_mesh_to_bounds(
            "tap",
            (0.03 - depth / 2, 0.23 - depth / 2),
            make_interval(0.2, sink_y),
            (height, height + TAP_HEIGHT_M),
            CHROME,
        ),
    ]


@furniture("Stove", "stove", (0.62, 0.6, 0.9))
def build_stove(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    front_x = depth / 2 - 0.01
    top_z = height - 0.01
    return [
        box((-depth / 2, front_x), make_interval(width), (0, top_z), select_by_style((STEEL, WHITE), style)),
        fit_mesh_to_bounds(
            "picture", (front_x, depth / 2), make_interval(width), (0.03, top_z), make_texture_finish("oven", 0.5)
        ),
        fit_mesh_to_bounds(
            "mat", make_interval(depth), make_interval(width), (top_z, height), make_texture_finish("hob", 0.6)
        ),
    ]
