"""Appliances with one spring-loaded button, and a laptop with a fixed base and a lid that is pushed shut."""

import math
from collections.abc import Callable, Sequence

from datagen.world.design.finishes import (
    BLACK,
    CHARCOAL,
    CHROME,
    STEEL,
    WHITE,
    make_texture_finish,
    scale_brightness,
    select_by_style,
)
from datagen.world.design.mesh_modeling import Mesh, make_arc, make_cuboid, make_tube, merge_meshes, revolve_profile
from datagen.world.design.parts import (
    box,
    fit_mesh_to_bounds,
    furniture,
    make_bounds,
    make_collision_box,
    make_interval,
    mesh_asset,
    rod,
    scale_mesh_to_size,
)
from datagen.world.design.specs import Finish, Layout, Mechanism, Part, Parts
from datagen.world.furniture.shared_meshes import FULL_EXTENT
from datagen.world.geometry import XYZ, make_bounding_box

BUTTON_RADIUS_M = 0.02
BUTTON_PROTRUSION_M = 0.02
LAPTOP_BASE_HEIGHT_M = 0.012
LAPTOP_CLOSED_HEIGHT_M = 0.02
LAUNDRY_ROOM_KINDS = ("laundry room", "bathroom", "kitchen")
RED = Finish((0.95, 0.12, 0.1), gloss=0.5)
GREEN = Finish((0.1, 0.8, 0.25), gloss=0.5)
_LAMP_FINISH = Finish((1.0, 0.92, 0.1))
_LAMP_HALF_EXTENTS_M = (0.075, 0.045)  # lateral and vertical
_LAMP_MARGIN_M = 0.003


def _make_button_layout_builder(width_fraction: float, height_fraction: float) -> Callable[[XYZ], Layout]:
    """Return a layout function with a button at `width_fraction` from the center and `height_fraction` up."""

    def build_layout(size: XYZ) -> Layout:
        depth, width, height = size
        button_pos = (depth / 2 + BUTTON_PROTRUSION_M, width_fraction * width, max(0.13, height_fraction * height))
        button_bounds = make_bounds(
            (depth / 2, button_pos[0]),
            make_interval(2 * BUTTON_RADIUS_M, button_pos[1]),
            make_interval(2 * BUTTON_RADIUS_M, button_pos[2]),
        )
        button = Mechanism(
            "button",
            "slide",
            anchor=button_pos,
            axis=(-1.0, 0.0, 0.0),
            travel=0.008,
            bounds=button_bounds,
            handle=button_pos,
            pinched=False,
            mass_kg=0.02,
            spring=300.0,
        )
        return Layout((make_bounding_box(size), button_bounds), mechanism=button)

    return build_layout


def _assemble_appliance(layout: Layout, button_finish: Finish, visual_parts: Sequence[Part]) -> Parts:
    """Return the parts of an appliance: `visual_parts`, a collision box, and the button of `layout`."""
    assert layout.mechanism is not None
    x, y, z = layout.mechanism.handle
    bezel = rod("x", (x - BUTTON_PROTRUSION_M, y, z), BUTTON_RADIUS_M + 0.006, 0.004, CHARCOAL)
    cap = rod("x", (x - BUTTON_PROTRUSION_M / 2, y, z), BUTTON_RADIUS_M, BUTTON_PROTRUSION_M, button_finish, solid=True)
    return Parts([make_collision_box(layout.blocks[0]), bezel, *visual_parts], [cap])


def build_button_lamp(size: XYZ, button: Mechanism) -> tuple[Part, Part]:
    """Return the fixed lamp around `button`, on an appliance of `size`, and the dark cover that moves with `button`.

    The cover encloses the lamp, and sinks behind it at half of the button's travel. The lamp is therefore visible
    exactly while the button counts as pressed, in any renderer and from `qpos` alone.
    """
    depth, width, height = size
    _, y, z = button.handle
    half_width = min(_LAMP_HALF_EXTENTS_M[0], width / 2 - abs(y) - _LAMP_MARGIN_M)
    half_height = min(_LAMP_HALF_EXTENTS_M[1], height - z - _LAMP_MARGIN_M)

    def build_panel(protrusion_m: float, inset_m: float, finish: Finish) -> Part:
        ys = make_interval(2 * (half_width - inset_m), y)
        zs = make_interval(2 * (half_height - inset_m), z)
        return box((depth / 2 - 0.001, depth / 2 + protrusion_m), ys, zs, finish)

    return build_panel(button.travel / 2, _LAMP_MARGIN_M, _LAMP_FINISH), build_panel(button.travel, 0.0, CHARCOAL)


def _build_cabinet(size: XYZ, case_finish: Finish, front_finish: Finish) -> list[Part]:
    depth, width, height = size
    return [
        fit_mesh_to_bounds("casing", (-depth / 2, depth / 2 - 0.004), make_interval(width), (0, height), case_finish),
        fit_mesh_to_bounds(
            "picture",
            (depth * 0.45, depth / 2),
            make_interval(width * 0.95),
            (height * 0.025, height * 0.975),
            front_finish,
        ),
    ]


_build_microwave_layout = _make_button_layout_builder(0.355, 0.76)
_build_coffee_machine_layout = _make_button_layout_builder(0.0, 0.85)
_build_laundry_layout = _make_button_layout_builder(0.0, 0.915)


@furniture(
    "Microwave",
    "microwave",
    (0.36, 0.55, 0.32),
    "appliance tabletop",
    layout=_build_microwave_layout,
    lemma="microwaveoven",
    rooms=("kitchen",),
)
def build_microwave(size: XYZ, style: int) -> Parts:
    return _assemble_appliance(
        _build_microwave_layout(size),
        RED,
        _build_cabinet(size, select_by_style((STEEL, WHITE, CHARCOAL), style), make_texture_finish("microwave", 0.5)),
    )


@mesh_asset("carafe")
def build_carafe_mesh() -> Mesh:
    glass = revolve_profile([(0.42, 0.09), (0.56, 0.15), (0.58, 0.25), (0.5, 0.38), (0.38, 0.48), (0.42, 0.54)], 16)
    return glass.translate((0.3, 0, 0)).project_uv((0, 1, 0), (0, 0, 1))


@mesh_asset("carafe_trim")
def build_carafe_trim_mesh() -> Mesh:
    grip = make_tube(make_arc((0.45, 0, 0.34), (0.42, 0.16), -80, 100), 0.04).rotate("z", 65)
    lid = revolve_profile([(0.44, 0.54), (0.3, 0.57)])
    funnel = revolve_profile([(0.2, 0.59), (0.5, 0.66), (0.56, 0.73)])
    return merge_meshes(grip, lid, funnel).translate((0.3, 0, 0))


@furniture(
    "CoffeeMachine",
    "coffee machine",
    (0.3, 0.26, 0.38),
    "appliance tabletop",
    layout=_build_coffee_machine_layout,
    lemma="coffeemaker",
    rooms=("kitchen",),
)
def build_coffee_machine(size: XYZ, style: int) -> Parts:
    depth, width, height = size
    case_finish = select_by_style((CHARCOAL, Finish((0.6, 0.12, 0.12), gloss=0.6), BLACK), style)
    visual_parts = [
        fit_mesh_to_bounds("casing", make_interval(depth), make_interval(width), (0, height * 0.09), case_finish),
        fit_mesh_to_bounds(
            "casing", (-depth / 2, -depth * 0.16), make_interval(width * 0.94), (height * 0.05, height * 0.8), STEEL
        ),
        fit_mesh_to_bounds("casing", make_interval(depth), make_interval(width), (height * 0.72, height), case_finish),
        scale_mesh_to_size("carafe", size, make_texture_finish("coffee", 0.9)),
        scale_mesh_to_size("carafe_trim", size, BLACK),
    ]
    return _assemble_appliance(_build_coffee_machine_layout(size), GREEN, visual_parts)


@mesh_asset("porthole")
def build_porthole_mesh() -> Mesh:
    return revolve_profile([(1, -1), (0.97, 0.4), (0.88, 1), (0.78, 0.6), (0.74, -0.6)], 24).rotate("y", 90)


@furniture(
    "WashingMachine",
    "washing machine",
    (0.62, 0.62, 0.88),
    "appliance",
    layout=_build_laundry_layout,
    rooms=LAUNDRY_ROOM_KINDS,
)
def build_washing_machine(size: XYZ, style: int) -> Parts:
    depth, width, height = size
    door = fit_mesh_to_bounds(
        "porthole",
        make_interval(0.05, depth / 2),
        make_interval(width * 0.76),
        make_interval(height * 0.54, height * 0.45),
        select_by_style((CHROME, CHARCOAL), style),
    )
    return _assemble_appliance(
        _build_laundry_layout(size), RED, [*_build_cabinet(size, WHITE, make_texture_finish("washer", 0.4)), door]
    )


@furniture(
    "Dryer",
    "dryer",
    (0.62, 0.62, 0.88),
    "appliance",
    layout=_build_laundry_layout,
    lemma="clothesdryer",
    rooms=LAUNDRY_ROOM_KINDS,
)
def build_dryer(size: XYZ, style: int) -> Parts:
    tint = select_by_style(((0.9, 0.85, 0.74), (0.62, 0.65, 0.7)), style)
    return _assemble_appliance(
        _build_laundry_layout(size), GREEN, _build_cabinet(size, Finish(tint, gloss=0.4), Finish(tint, "dryer", 0.4))
    )


def _build_laptop_layout(size: XYZ) -> Layout:
    depth, width, _ = size
    lid_bounds = make_bounds(make_interval(depth), make_interval(width), (LAPTOP_BASE_HEIGHT_M, LAPTOP_CLOSED_HEIGHT_M))
    anchor = (-depth / 2, 0.0, LAPTOP_BASE_HEIGHT_M)
    handle = (depth / 2 - 0.02, 0.0, LAPTOP_CLOSED_HEIGHT_M)
    lid = Mechanism(
        "lid",
        "hinge",
        anchor=anchor,
        axis=(0.0, -1.0, 0.0),
        travel=math.radians(100),
        bounds=lid_bounds,
        handle=handle,
        pinched=False,
        mass_kg=0.25,
        friction=0.04,
    )
    return Layout((make_bounding_box((depth, width, LAPTOP_CLOSED_HEIGHT_M)),), mechanism=lid)


@mesh_asset("lid_screen")
def build_lid_screen_mesh() -> Mesh:
    """The image faces down, and is upright when the lid is open."""
    return make_cuboid(FULL_EXTENT, FULL_EXTENT, FULL_EXTENT).project_uv((0, 1, 0), (1, 0, 0))


@furniture("Laptop", "laptop", (0.23, 0.32, LAPTOP_CLOSED_HEIGHT_M), "tabletop left_open", layout=_build_laptop_layout)
def build_laptop(size: XYZ, style: int) -> Parts:
    depth, width, _ = size
    case_finish = select_by_style((CHROME, CHARCOAL, scale_brightness(CHROME, 0.7)), style)
    inset_intervals = (make_interval(depth - 0.008), make_interval(width - 0.008))
    return Parts(
        [
            box(make_interval(depth), make_interval(width), (0, LAPTOP_BASE_HEIGHT_M), case_finish, solid=True),
            fit_mesh_to_bounds(
                "mat", *inset_intervals, make_interval(0.002, LAPTOP_BASE_HEIGHT_M), make_texture_finish("keyboard")
            ),
        ],
        [
            box(
                make_interval(depth),
                make_interval(width),
                (LAPTOP_BASE_HEIGHT_M, LAPTOP_CLOSED_HEIGHT_M),
                case_finish,
                solid=True,
            ),
            fit_mesh_to_bounds(
                "lid_screen",
                *inset_intervals,
                make_interval(0.002, LAPTOP_BASE_HEIGHT_M),
                make_texture_finish("desktop", 0.5),
            ),
        ],
    )
