"""Personal items: electronics, clocks, books, keys, wallets and candles."""

import numpy as np

from datagen.world.design.finishes import (
    BLACK,
    BOOK_COVER_COLORS,
    BRASS,
    CHROME,
    make_texture_finish,
    make_texture_finishes,
    make_tinted_finishes,
    scale_brightness,
    select_finish,
)
from datagen.world.design.mesh_modeling import (
    Mesh,
    loft_rings,
    make_arc,
    make_cuboid,
    make_rounded_cuboid,
    make_tube,
    merge_meshes,
    revolve_profile,
)
from datagen.world.design.parts import (
    box,
    fit_mesh_to_bounds,
    graspable,
    make_interval,
    make_mesh_part,
    mesh_asset,
    mesh_variants,
    rod,
    select_mesh_variant,
)
from datagen.world.design.specs import Finish, Grasp, Part
from datagen.world.geometry import XY

LEATHER_COLORS = (
    (0.52, 0.28, 0.13),
    (0.16, 0.14, 0.14),
    (0.3, 0.17, 0.1),
    (0.4, 0.22, 0.12),
    (0.5, 0.14, 0.14),
    (0.16, 0.24, 0.42),
)
STRAP_FINISHES = BLACK, CHROME, *make_tinted_finishes(None, 0.2, *LEATHER_COLORS[2:])
REMOTE_TEXTURES = "black_remote", "grey_remote"
ALARM_CLOCK_COLORS = (
    (0.85, 0.12, 0.1),
    (0.1, 0.58, 0.58),
    (0.14, 0.34, 0.78),
    (0.96, 0.76, 0.1),
    (0.2, 0.56, 0.24),
    (0.16, 0.16, 0.18),
)


def _build_rounded_slab(texture_copies: int, corner_radius: float, taper: float = 0.0) -> Mesh:
    """Return a rounded slab that shows an image on top, with the image's top toward +x.

    `texture_copies` is the number of horizontal repeats of the image in the texture.
    """
    slab = (
        make_rounded_cuboid((2, 1, 1), corner_radius)
        .normalize_bounds()
        .project_uv((0, -1, 0), (1, 0, 0), (texture_copies, 1))
    )
    x = slab.vertices[:, :1]
    return slab.scale(1 + taper * x * (0, 1, 0)).normalize_bounds()


@mesh_variants("remote_body", (0.26,), (0.08,), (0.9,), (0.5, 0.16))
def build_remote_body_mesh(*shape_parameters: float) -> Mesh:
    return _build_rounded_slab(4, *shape_parameters)


@mesh_variants("phone_body", (0.26,), (0.1,), (0.34,), (0.18,))
def build_phone_body_mesh(*shape_parameters: float) -> Mesh:
    return _build_rounded_slab(2, *shape_parameters)


@mesh_variants("leather", (0.2,), (0.06,), (0.45,), (0.3, -0.05))
def build_leather_mesh(*shape_parameters: float) -> Mesh:
    return _build_rounded_slab(1, *shape_parameters)


@graspable("Remote", (0.155, 0.054, 0.022), 0.1, lemma="remotecontrol")
def build_remote(style: int) -> list[Part]:
    finishes = [
        Finish(rgb, texture, 0.2) for rgb in ((1, 1, 1), (0.9, 0.94, 1), (1, 0.96, 0.9)) for texture in REMOTE_TEXTURES
    ]
    return [
        fit_mesh_to_bounds(
            select_mesh_variant("remote_body", style),
            make_interval(0.155),
            make_interval(0.054),
            (0, 0.022),
            select_finish(finishes, style),
        )
    ]


@graspable("Cellphone", (0.132, 0.066, 0.016), 0.14, noun="phone", lemma="cellulartelephone")
def build_cellphone(style: int) -> list[Part]:
    screen = select_finish(make_texture_finishes(0.6, "blue_phone", "purple_phone", "green_phone"), style)
    mesh_name = select_mesh_variant("phone_body", style)
    case = select_finish((BLACK, CHROME), style)
    return [
        fit_mesh_to_bounds(mesh_name, make_interval(0.14), make_interval(0.07), (0.002, 0.016), screen),
        fit_mesh_to_bounds(mesh_name, make_interval(0.144), make_interval(0.074), (0, 0.013), case),
    ]


@mesh_variants("clock_case", (20, 0.0), (20, 0.25), (12, 0.0), (16, 0.1))
def build_clock_case_mesh(side_count: int, squareness: float) -> Mesh:
    drum = revolve_profile([(30, -15), (33.5, -12), (33.5, 12), (30, 15)], side_count, squareness).rotate("x", 90)
    return drum.translate((0, 0, 37)).scale(0.001)


@mesh_variants("clock_bells", ((-34, 34), 17), ((-30, 30), 15), ((-38, 38), 18), ((-36, 36), 15))
def build_clock_bells_mesh(tilts_deg: tuple[float, ...], radius: float) -> Mesh:
    bell = revolve_profile([(radius, 41), (0.85 * radius, 47), (0.5 * radius, 51), (2, 52)], 10)
    bells = [
        merge_meshes(bell, make_tube([(0, 0, -44), (0, 0, 41)], 3.2, 4)).rotate("y", tilt_deg).translate((0, 0, 37))
        for tilt_deg in tilts_deg
    ]
    return merge_meshes(*bells, make_tube(make_arc((0, 0, 80), (24, 17), 10, 170, 6), 2.2, 4)).scale(0.001)


@mesh_asset("clock_dials")
def build_clock_dials_mesh() -> Mesh:
    """Both sides have a dial, so that the clock is recognizable from either side."""
    dial = revolve_profile([(29, 13), (18, 19)], 16).rotate("x", 90).project_uv((1, 0, 0), (0, 0, 1))
    return merge_meshes(dial, dial.rotate("z", 180)).translate((0, 0, 37)).scale(0.001)


@graspable("Alarm_Clock", (0.086, 0.046, 0.099), 0.14)
def build_alarm_clock(style: int) -> list[Part]:
    case = select_finish(make_tinted_finishes(None, 0.7, *ALARM_CLOCK_COLORS), style)
    parts = (
        (select_mesh_variant("clock_case", style), case),
        (select_mesh_variant("clock_bells", style), case),
        ("clock_dials", make_texture_finish("dial")),
    )
    return [make_mesh_part(mesh_name, finish, scale=(1.15, 1.15, 1.15)) for mesh_name, finish in parts]


@mesh_variants(
    "book_cover",
    # hardbacks and paperbacks, with a flat or a round spine
    (3, 0, 0),
    (1.2, 0, 5),
    (3, 1, 0),
    (2, 1, 7),
)
def build_book_cover_mesh(cover_thickness: float, is_round: bool, opening: float) -> Mesh:
    front = make_cuboid(make_interval(178), (-20, cover_thickness - 20), (0, 112)).project_uv((1, 0, 0), (0, 0, 1))
    front = front._replace(vertices=front.vertices - np.outer(front.vertices[:, 2], (0, opening / 112, 0)))
    spine = (
        make_tube([(-89, 0, 0), (89, 0, 0)], 20, 8 if is_round else 4)
        .scale((1, 1, 0.2))
        .translate((0, 0, 4))
        .assign_ring_uv(0.02)
    )
    return merge_meshes(front, front.rotate("z", 180), spine).scale(0.001)


@mesh_variants("book_pages", (0,), (5,), (0,), (7,))
def build_book_pages_mesh(opening: float) -> Mesh:
    levels = (17, 3), (17 + opening, 109)
    pages = loft_rings([[(-86, -y, z), (86, -y, z), (86, y, z), (-86, y, z)] for y, z in levels])
    return pages.scale(0.001).project_uv((0, 1, 0), (1, 0, 0))


@graspable("Book", (0.178, 0.04, 0.112), 0.22)
def build_book(style: int) -> list[Part]:
    """The book stands on its spine, because the gripper cannot span a book that lies flat."""
    cover = make_texture_finish(f"{select_finish(list(BOOK_COVER_COLORS), style)}_book")
    return [
        make_mesh_part(select_mesh_variant("book_cover", style), cover),
        make_mesh_part(select_mesh_variant("book_pages", style), make_texture_finish("pages")),
    ]


def _build_key(side_count: int, angle_deg: float, z: float) -> Mesh:
    """Return a key that extends from the ring, roughly along +x."""
    bow = (
        make_tube(make_arc((12, 0, 0), (11, 11), 0, 360, side_count + 1), 6, 3)
        .rotate("x", 90)
        .scale((1, 1, 0.3))
        .translate((0, 0, 2))
    )
    blade = make_cuboid((24, 84), (-3, 4), (0, 3))
    teeth = [make_cuboid((x, x + 7), (-13, -3), (0, 3)) for x in (60, 74)]
    return merge_meshes(bow, blade, *teeth).rotate("z", angle_deg).translate((-26, 3 + 0.52 * angle_deg, z))


@mesh_variants("steel_keys", (8, 22, 20), (4, 21, 17), (6, 20, 21), (5, 22, 19))
def build_steel_keys_mesh(side_count: int, angle_deg: float, radius: float) -> Mesh:
    ring = (
        make_tube(make_arc((-22 - radius, 0, 0), (radius, radius), 0, 360, 11), 2.6, 4)
        .rotate("x", 90)
        .translate((0, 0, 7))
    )
    return merge_meshes(ring, _build_key(side_count, angle_deg, 1), _build_key(side_count, -angle_deg, 1)).scale(0.001)


@mesh_asset("brass_key")
def build_brass_key_mesh() -> Mesh:
    return _build_key(6, 0, 5).scale(0.001)


@graspable("Keys", (0.13, 0.064, 0.016), 0.06, noun="bunch of keys", plural="bunches of keys", lemma="keychain")
def build_keys(style: int) -> list[Part]:
    finish_pairs = [
        (first, second) for first in (CHROME, BRASS) for second in (BRASS, CHROME, scale_brightness(BRASS, 0.75))
    ]
    outer_finish, middle_finish = select_finish(finish_pairs, style)
    return [
        make_mesh_part(select_mesh_variant("steel_keys", style), outer_finish),
        make_mesh_part("brass_key", middle_finish),
    ]


@graspable("Wallet", (0.11, 0.066, 0.02), 0.08)
def build_wallet(style: int) -> list[Part]:
    finish = Finish(select_finish(LEATHER_COLORS, style), "stitching", 0.5)
    return [
        fit_mesh_to_bounds(
            select_mesh_variant("leather", style), make_interval(0.114), make_interval(0.08), (0, 0.02), finish
        ),
        box(make_interval(0.08), (0.02, 0.052), (0.012, 0.014), make_texture_finish("banknote")),
        rod("z", (-0.012, 0, 0.02), 0.007, 0.003, BRASS),
    ]


@mesh_asset("watch_dial")
def build_watch_dial_mesh() -> Mesh:
    return revolve_profile([(0.0225, 0.008), (0.0225, 0.0135)], 16).project_uv((0, -1, 0), (1, 0, 0))


@mesh_variants("watch_case", (16, 0.0), (16, 0.7), (8, 0.0), (12, 0.35))
def build_watch_case_mesh(side_count: int, squareness: float) -> Mesh:
    strap_loop = make_cuboid((66, 75), make_interval(28), (0, 7))
    crown = make_cuboid(make_interval(6), (-32, -26), (4, 10))
    case = revolve_profile([(25, 0), (28, 7), (25, 13)], side_count, squareness)
    return merge_meshes(case, make_cuboid(make_interval(50), make_interval(27), (1, 8)), strap_loop, crown).scale(0.001)


@graspable("Watch", (0.21, 0.04, 0.016), 0.06, plural="watches")
def build_watch(style: int) -> list[Part]:
    return [
        fit_mesh_to_bounds(
            "leather", make_interval(0.208), make_interval(0.025), (0, 0.006), select_finish(STRAP_FINISHES, style)
        ),
        make_mesh_part(select_mesh_variant("watch_case", style), select_finish((CHROME, CHROME, BRASS), style)),
        make_mesh_part("watch_dial", make_texture_finish(select_finish(("night_dial", "dial"), style), 0.6)),
    ]


@mesh_variants(
    "candle_wax",
    # straight, tapered, slim and flared
    ([(21, 6), (21, 68)], 14),
    ([(22, 6), (17, 68)], 12),
    ([(17, 6), (17, 68)], 8),
    ([(16, 6), (21, 68)], 10),
)
def build_candle_wax_mesh(side_profile: list[XY], side_count: int) -> Mesh:
    return revolve_profile([*side_profile, (side_profile[-1][0] - 3, 71), (10, 66)], side_count).scale(0.001)


@mesh_asset("candle_dish")
def build_candle_dish_mesh() -> Mesh:
    return revolve_profile([(24, 0), (31, 7), (29, 8), (22, 5)], 14).scale(0.001)


@mesh_asset("candle_flame")
def build_candle_flame_mesh() -> Mesh:
    wick_and_flame = revolve_profile([(2, 66), (2, 73), (7, 79), (8, 86), (5, 95), (0.4, 104)], 6)
    return wick_and_flame.assign_ring_uv(0.02, 0.1, 0.35, 0.6, 0.8, 0.98).scale(0.001)


@graspable(
    "Candle",
    (0.056, 0.056, 0.085),
    0.1,
    solids=[box(make_interval(0.044), make_interval(0.034), (0.0, 0.085), None, True)],
    grasp=Grasp((0.0, 0.0, 0.06), 0.034),
)
def build_candle(style: int) -> list[Part]:
    wax_colors = (
        (1, 0.98, 0.92),
        (0.8, 0.12, 0.12),
        (0.98, 0.92, 0.76),
        (0.56, 0.1, 0.16),
        (0.94, 0.94, 1),
        (0.2, 0.46, 0.28),
    )
    wax = Finish(select_finish(wax_colors, style))
    dish = select_finish((BRASS, CHROME), style)
    return [
        make_mesh_part(select_mesh_variant("candle_wax", style), wax),
        make_mesh_part("candle_dish", dish),
        make_mesh_part("candle_flame", make_texture_finish("flame")),
    ]
