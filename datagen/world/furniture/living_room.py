"""Shelves, screens, lamps, plants, wall decoration and rugs."""

from datagen.world.design.finishes import (
    BLACK,
    CHARCOAL,
    FABRICS,
    LEAF,
    METALS,
    WHITE,
    WOODS,
    make_texture_finish,
    make_tinted_finishes,
    scale_brightness,
    select_by_style,
)
from datagen.world.design.mesh_modeling import (
    Mesh,
    make_arc,
    make_cuboid,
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
    make_mesh_part,
    mesh_asset,
    scale_mesh_to_size,
)
from datagen.world.design.specs import Finish, Layout, Part
from datagen.world.furniture.shared_meshes import FULL_EXTENT
from datagen.world.furniture.tables import build_flat_top_layout
from datagen.world.geometry import XY, XYZ

LAMPSHADE_FINISHES = make_tinted_finishes(
    "fabric", 0.0, (1.0, 0.94, 0.76), (1.0, 1.0, 0.97), (0.7, 0.86, 0.8), (1.0, 0.8, 0.6), (0.72, 0.8, 0.95)
)
PAINTING_TEXTURES = ("hills", "sailing", "shapes", "dusk", "snapshots", "calendar", "chart")


@mesh_asset("shelf_frame")
def build_shelf_frame_mesh() -> Mesh:
    sides = [make_cuboid(FULL_EXTENT, ys, FULL_EXTENT) for ys in ((-1, -0.95), (0.95, 1))]
    return merge_meshes(*sides, make_cuboid((-1, -0.92), (-0.95, 0.95), FULL_EXTENT))


@mesh_asset("row_of_books")
def build_row_of_books_mesh() -> Mesh:
    """The texture has 16 book spines; the row has a gap after the tenth."""
    heights = (0.9, 0.6, 1, 0.75, 0.75, 0.45, 0.85, 0.6, 0.95, 0.7, None, None, None, 0.5, 0.8, 0.65)
    books = [
        make_cuboid((-1, 0.6 + 0.4 * top), make_interval(0.115, (i - 7.5) / 8), (-1, top))
        for i, top in enumerate(heights)
        if top
    ]
    return merge_meshes(*books).project_uv((0, 1, 0), (0, 0, 1))


@furniture("ShelvingUnit", "bookcase", (0.32, 0.9, 1.7), layout=build_flat_top_layout, lemma="shelf")
def build_shelving_unit(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    wood = select_by_style(WOODS, style)
    shelf_count = max(1, round(height / 0.42))
    pitch = (height - 0.06) / shelf_count
    parts = [
        fit_mesh_to_bounds(
            "shelf_frame",
            make_interval(depth - 0.004),
            make_interval(width - 0.004),
            (0, height - 0.01),
            scale_brightness(wood, 0.88),
        )
    ]
    parts += [
        box(make_interval(depth), make_interval(width), (0.035 + i * pitch, 0.06 + i * pitch), wood)
        for i in range(shelf_count + 1)
    ]
    for i in range(shelf_count):
        shelf_z = 0.06 + i * pitch
        shelf_style = style // 3**i
        signed_width = select_by_style((-width, width), style + i)
        books_ys = make_interval(width * 0.52, -0.19 * signed_width)
        parts.append(
            fit_mesh_to_bounds(
                "row_of_books",
                make_interval(depth * 0.7),
                books_ys,
                (shelf_z, shelf_z + 0.68 * pitch),
                make_texture_finish("spines"),
            )
        )
        parts += _build_shelf_ornament(
            make_interval(depth * 0.7),
            make_interval(min(0.3 * width, 0.7 * pitch), 0.28 * signed_width),
            (shelf_z, shelf_z + 0.6 * pitch),
            shelf_style + i,
        )
    return parts


def _build_shelf_ornament(xs: XY, ys: XY, zs: XY, style: int) -> list[Part]:
    """Return a storage box, a photograph or a plant. No task or rule refers to any of them."""
    if style % 3 == 0:
        return [
            fit_mesh_to_bounds(
                "picture",
                xs,
                ys,
                zs,
                Finish(scale_brightness(select_by_style(FABRICS, style // 3), 1.25).rgb, "storage_box"),
            )
        ]
    if style % 3 == 1:
        return [
            fit_mesh_to_bounds(
                "picture",
                make_interval(0.012, xs[1] * 0.6),
                ys,
                zs,
                make_texture_finish("snapshots" if style % 2 else "portrait"),
            )
        ]
    size = (xs[1] * 0.9, (ys[1] - ys[0]) / 2, (zs[1] - zs[0]) * 1.2)
    pos = (0.0, sum(ys) / 2, zs[0])
    return [
        make_mesh_part("plant_pot", select_by_style((WHITE, CHARCOAL), style), pos, size),
        make_mesh_part("sprigs", LEAF, pos, size),
    ]


def _build_screen(size: XYZ, texture: str) -> list[Part]:
    depth, width, height = size
    is_wall_mounted = depth < 0.175  # too shallow for a stand
    panel_bottom_z = 0.0 if is_wall_mounted else height * 0.12
    half_thickness = min(0.02, depth * 0.3)
    panel = [
        box((-half_thickness, half_thickness), make_interval(width), (panel_bottom_z, height), BLACK),
        fit_mesh_to_bounds(
            "picture",
            (half_thickness, half_thickness + 0.002),
            make_interval(width - 0.03),
            (panel_bottom_z + 0.02, height - 0.015),
            make_texture_finish(texture, 0.7),
        ),
    ]
    if is_wall_mounted:
        return [
            *panel,
            box((-depth / 2, 0), make_interval(width * 0.4), make_interval(height * 0.4, height / 2), CHARCOAL),
        ]
    neck = box(make_interval(half_thickness), make_interval(width * 0.1), (0, panel_bottom_z), CHARCOAL)
    return [
        *panel,
        neck,
        fit_mesh_to_bounds("casing", make_interval(depth), make_interval(width * 0.4), (0, 0.014), CHARCOAL),
    ]


@furniture("Television", "television", (0.2, 1.0, 0.66), "tabletop decor")
def build_television(size: XYZ, style: int) -> list[Part]:
    return _build_screen(size, select_by_style(("dark_screen", "hills", "dark_screen", "dusk"), style))


@furniture("Desktop", "monitor", (0.18, 0.55, 0.42), "tabletop decor")
def build_monitor(size: XYZ, style: int) -> list[Part]:
    return _build_screen(size, "dark_screen")


@mesh_asset("lamp_shade")
def build_lamp_shade_mesh() -> Mesh:
    return revolve_profile([(1, -1), (0.62, 1), (0.58, 0.98), (0.6, 0.5)], 18)


@mesh_asset("lamp_pole")
def build_lamp_pole_mesh() -> Mesh:
    return revolve_profile([(0.65, 0), (0.62, 0.015), (0.07, 0.03), (0.06, 0.85)], 12)


@mesh_asset("lamp_foot")
def build_lamp_foot_mesh() -> Mesh:
    return revolve_profile([(0.42, 0), (0.36, 0.04), (0.58, 0.16), (0.56, 0.28), (0.18, 0.44), (0.1, 0.6)], 12)


@furniture("FloorLamp", "floor lamp", (0.4, 0.4, 1.6), "decor lamp")
def build_floor_lamp(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    shade = fit_mesh_to_bounds(
        "lamp_shade",
        make_interval(depth),
        make_interval(width),
        (height * 0.8, height),
        select_by_style(LAMPSHADE_FINISHES, style),
    )
    return [scale_mesh_to_size("lamp_pole", size, select_by_style(METALS, style)), shade]


@furniture("DeskLamp", "table lamp", (0.22, 0.22, 0.4), "tabletop decor lamp")
def build_desk_lamp(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    shade = fit_mesh_to_bounds(
        "lamp_shade",
        make_interval(depth),
        make_interval(width),
        (height * 0.55, height),
        select_by_style(LAMPSHADE_FINISHES, style),
    )
    return [scale_mesh_to_size("lamp_foot", size, select_by_style(METALS, style)), shade]


@mesh_asset("plant_pot")
def build_plant_pot_mesh() -> Mesh:
    return revolve_profile([(0.36, 0), (0.5, 0.26), (0.54, 0.26), (0.54, 0.31), (0.47, 0.31), (0.46, 0.27)], 12)


@mesh_asset("foliage")
def build_foliage_mesh() -> Mesh:
    def build_frond(reach: float, rise: float, end_deg: float) -> Mesh:
        path = make_arc((reach, 0, 0.27), (reach, rise), 180, end_deg, 6)
        return make_tube(path, [0.01, 0.012, 0.026, 0.036, 0.028, 0.002], 4).scale((1, 5, 1))

    tiers = ((0.2, 0.72, 100, 3), (0.52, 0.56, 60, 5), (0.56, 0.33, 42, 5))
    return merge_meshes(
        *(repeat_around_z(build_frond(*shape), count).rotate("z", 37 * i) for i, (*shape, count) in enumerate(tiers))
    )


@mesh_asset("sprigs")
def build_sprigs_mesh() -> Mesh:
    return repeat_around_z(make_tube([(0.1, 0, 0.27), (0.4, 0, 0.65), (0.9, 0, 1)], [0.05, 0.2, 0.01], 3), 5)


@furniture("HousePlant", "house plant", (0.45, 0.45, 0.9), "decor")
def build_house_plant(size: XYZ, style: int) -> list[Part]:
    pot_finish = select_by_style((Finish((0.74, 0.4, 0.26)), WHITE, CHARCOAL), style)
    return [
        scale_mesh_to_size("plant_pot", size, pot_finish),
        scale_mesh_to_size("foliage", size, scale_brightness(LEAF, select_by_style((1.0, 1.2), style))),
    ]


def _build_framed_image(size: XYZ, frame_finish: Finish, image_finish: Finish) -> list[Part]:
    depth, width, height = size
    return [
        fit_mesh_to_bounds("frame", make_interval(depth), make_interval(width), (0, height), frame_finish),
        fit_mesh_to_bounds(
            "picture",
            (-depth / 2, depth * 0.2),
            make_interval(width * 0.94),
            make_interval(height * 0.94, height / 2),
            image_finish,
        ),
    ]


@furniture("Painting", "painting", (0.03, 0.8, 0.6), "wall decor")
def build_painting(size: XYZ, style: int) -> list[Part]:
    return _build_framed_image(
        size,
        select_by_style((WOODS[1], BLACK, WHITE), style),
        make_texture_finish(select_by_style(PAINTING_TEXTURES, style)),
    )


@furniture("Mirror", "mirror", (0.03, 0.55, 0.75), "wall decor")
def build_mirror(size: XYZ, style: int) -> list[Part]:
    return _build_framed_image(size, select_by_style(METALS, style), make_texture_finish("glint", 0.9))


@furniture("Rug", "rug", (1.4, 2.0, 0.006), "decor", layout=lambda size: Layout(()))
def build_rug(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    finish = Finish(
        scale_brightness(select_by_style(FABRICS, style), 1.2).rgb, select_by_style(("medallion", "kilim"), style)
    )
    return [fit_mesh_to_bounds("mat", make_interval(depth), make_interval(width), (0, height), finish)]
