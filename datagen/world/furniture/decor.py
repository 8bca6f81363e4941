"""Static decoration. None of it may resemble an object that the robot carries."""

from datagen.world.design.finishes import (
    BLACK,
    BRASS,
    CHARCOAL,
    CHROME,
    FABRICS,
    LEAF,
    PAINTS,
    STEEL,
    WHITE,
    make_texture_finish,
    scale_brightness,
    select_by_style,
)
from datagen.world.design.mesh_modeling import (
    Mesh,
    make_arc,
    make_cuboid,
    make_ellipsoid,
    make_tube,
    merge_meshes,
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
from datagen.world.geometry import XYZ

TABLETOP_DECOR_TAGS = "tabletop decor"
FLOWER_POSITIONS = ((0.6, 0.1, 0.82), (-0.5, 0.45, 0.88), (-0.2, -0.6, 0.8), (0.05, 0.0, 0.95), (0.25, 0.65, 0.74))


@mesh_asset("bin_body")
def build_bin_body_mesh() -> Mesh:
    return revolve_profile([(0.86, 0.03), (0.95, 0.86), (1, 0.87), (1, 0.9), (0.7, 0.97), (0.2, 1)], 16)


@mesh_asset("bin_trim")
def build_bin_trim_mesh() -> Mesh:
    foot = revolve_profile([(0.9, 0), (0.9, 0.07)])
    band = revolve_profile([(0.97, 0.83), (0.99, 0.865)])
    return merge_meshes(foot, band, make_cuboid((0.7, 1), (-0.25, 0.25), (0.02, 0.05)))


@furniture("GarbageCan", "trash can", (0.3, 0.3, 0.5), "decor", lemma="ashcan")
def build_garbage_can(size: XYZ, style: int) -> list[Part]:
    return [
        scale_mesh_to_size("bin_body", size, select_by_style((CHROME, PAINTS[1], WHITE), style)),
        scale_mesh_to_size("bin_trim", size, BLACK),
    ]


@furniture("Box", "cardboard box", (0.36, 0.42, 0.28), "decor")
def build_cardboard_box(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    cardboard = Finish((0.72, 0.55, 0.36), "plaster")
    return [
        box(make_interval(depth - 0.003), make_interval(width), (0, height - 0.002), cardboard),
        box(
            make_interval(depth),
            make_interval(min(0.06, width / 4)),
            (height * 0.7, height),
            Finish((0.86, 0.74, 0.52), gloss=0.5),
        ),
    ]


@mesh_asset("dog_bed_rim")
def build_dog_bed_rim_mesh() -> Mesh:
    return make_tube(make_arc((0, 0, 0), (1, 1), 35, 325, 14), 0.2, 8).rotate("x", 90).normalize_bounds()


@furniture("DogBed", "dog bed", (0.6, 0.8, 0.2), "decor")
def build_dog_bed(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    return [
        fit_mesh_to_bounds(
            "dog_bed_rim",
            (-depth / 2, depth * 0.42),
            make_interval(width),
            (0, height),
            scale_brightness(select_by_style(FABRICS, style), 0.8),
        ),
        fit_mesh_to_bounds(
            "puff",
            make_interval(depth * 0.9, depth * 0.05),
            make_interval(width * 0.75),
            (0, height * 0.5),
            Finish((0.8, 0.72, 0.6), "carpet"),
        ),
    ]


@furniture("Safe", "safe", (0.42, 0.4, 0.42), "decor")
def build_safe(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    door = fit_mesh_to_bounds(
        "picture",
        (depth * 0.4, depth / 2),
        make_interval(width * 0.86),
        make_interval(height * 0.86, height / 2),
        make_texture_finish("safe_door"),
    )
    return [fit_mesh_to_bounds("casing", (-depth / 2, depth * 0.48), make_interval(width), (0, height), CHARCOAL), door]


@furniture("Toaster", "toaster", (0.17, 0.27, 0.18), TABLETOP_DECOR_TAGS)
def build_toaster(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    return [
        fit_mesh_to_bounds(
            "cushion",
            make_interval(depth),
            make_interval(width * 0.9),
            (0.004, height - 0.002),
            select_by_style((CHROME, PAINTS[5], WHITE), style),
        ),
        fit_mesh_to_bounds(
            "mat",
            make_interval(depth * 0.68),
            make_interval(width * 0.68),
            (height * 0.9, height),
            make_texture_finish("slots"),
        ),
        fit_mesh_to_bounds(
            "casing", make_interval(depth * 0.98), make_interval(width * 0.9), (0, height * 0.14), BLACK
        ),
        box(make_interval(depth * 0.25), (0, width / 2), (height * 0.6, height * 0.68), BLACK),
    ]


@mesh_asset("kettle_body")
def build_kettle_body_mesh() -> Mesh:
    body = revolve_profile([(0.78, 0), (0.86, 0.08), (0.82, 0.3), (0.62, 0.54), (0.3, 0.64)], 16)
    spout = make_tube([(0.6, 0, 0.25), (0.82, 0, 0.42), (0.95, 0, 0.6)], [0.13, 0.08, 0.05]).scale((1, 1.8, 1))
    return merge_meshes(body, spout.rotate("z", 90))


@mesh_asset("kettle_handle")
def build_kettle_handle_mesh() -> Mesh:
    bow = make_tube(make_arc((0, 0, 0.55), (0.58, 0.41), 0, 180), 0.04).scale((1, 2.5, 1)).rotate("z", 90)
    return merge_meshes(bow, make_ellipsoid((0.13, 0.13, 0.05), (0, 0, 0.68), 8))


@furniture("Kettle", "kettle", (0.2, 0.21, 0.22), TABLETOP_DECOR_TAGS)
def build_kettle(size: XYZ, style: int) -> list[Part]:
    return [
        scale_mesh_to_size("kettle_body", size, select_by_style((CHROME, PAINTS[5], PAINTS[4]), style)),
        scale_mesh_to_size("kettle_handle", size, BLACK),
    ]


@mesh_asset("pot_body")
def build_pot_body_mesh() -> Mesh:
    return revolve_profile([(0.74, 0), (0.8, 0.06), (0.8, 0.68), (0.85, 0.7), (0.78, 0.75), (0.2, 0.87)], 18)


@mesh_asset("pot_handles")
def build_pot_handles_mesh() -> Mesh:
    handles = [make_cuboid(make_interval(0.5), ys, (0.54, 0.61)) for ys in ((-1, -0.75), (0.75, 1))]
    return merge_meshes(*handles, revolve_profile([(0.06, 0.85), (0.15, 0.95), (0.13, 1)], 8))


@furniture("Pot", "cooking pot", (0.26, 0.28, 0.18), TABLETOP_DECOR_TAGS)
def build_pot(size: XYZ, style: int) -> list[Part]:
    return [
        scale_mesh_to_size("pot_body", size, select_by_style((CHROME, CHARCOAL), style)),
        scale_mesh_to_size("pot_handles", size, BLACK),
    ]


@mesh_asset("frying_pan")
def build_frying_pan_mesh() -> Mesh:
    dish = (
        revolve_profile([(0.8, 0), (1, 0.85), (0.95, 0.85), (0.77, 0.15)], 18)
        .scale((0.58, 1, 1))
        .translate((-0.42, 0, 0))
    )
    return merge_meshes(dish, make_cuboid((0.12, 1), make_interval(0.2), (0.65, 1)))


@furniture("Pan", "frying pan", (0.42, 0.25, 0.05), TABLETOP_DECOR_TAGS)
def build_pan(size: XYZ, style: int) -> list[Part]:
    return [scale_mesh_to_size("frying_pan", size, CHARCOAL)]


@mesh_asset("vase_body")
def build_vase_body_mesh() -> Mesh:
    return revolve_profile([(0.34, 0), (0.6, 0.14), (0.62, 0.26), (0.26, 0.46), (0.34, 0.56), (0.22, 0.5)], 12)


@mesh_asset("flower_stems")
def build_flower_stems_mesh() -> Mesh:
    return merge_meshes(
        *(make_tube([(0, 0, 0.45), (x * 0.4, y * 0.4, z * 0.82), (x, y, z)], 0.018, 4) for x, y, z in FLOWER_POSITIONS)
    )


@mesh_asset("flower_heads")
def build_flower_heads_mesh() -> Mesh:
    return merge_meshes(*(make_ellipsoid((0.3, 0.3, 0.05), center, 6) for center in FLOWER_POSITIONS))


@furniture("Vase", "vase", (0.17, 0.17, 0.34), TABLETOP_DECOR_TAGS)
def build_vase(size: XYZ, style: int) -> list[Part]:
    petal_finish = Finish(select_by_style(((0.95, 0.55, 0.72), (0.98, 0.82, 0.2), (0.62, 0.48, 0.88)), style))
    return [
        scale_mesh_to_size("vase_body", size, select_by_style(PAINTS, style + 1)),
        scale_mesh_to_size("flower_stems", size, LEAF),
        scale_mesh_to_size("flower_heads", size, petal_finish),
    ]


@furniture("Pillow", "pillow", (0.36, 0.4, 0.13), TABLETOP_DECOR_TAGS)
def build_pillow(size: XYZ, style: int) -> list[Part]:
    return [
        fit_mesh_to_bounds(
            "puff",
            make_interval(size[0]),
            make_interval(size[1]),
            (0, size[2]),
            scale_brightness(select_by_style(FABRICS, style + 3), 1.1),
        )
    ]


@mesh_asset("horse")
def build_horse_mesh() -> Mesh:
    legs = [make_tube([(x, y, 0.08), (x * 0.9, y, 0.52)], [0.04, 0.075], 5) for x in (-0.55, 0.35) for y in (-0.1, 0.1)]
    neck = make_tube([(0.3, 0, 0.56), (0.48, 0, 0.74), (0.58, 0, 0.9)], [0.17, 0.13, 0.1])
    head = make_tube([(0.52, 0, 0.9), (0.72, 0, 0.86), (0.95, 0, 0.76)], [0.07, 0.075, 0.04])
    tail = make_tube([(-0.62, 0, 0.6), (-0.86, 0, 0.52), (-0.9, 0, 0.28)], [0.025, 0.06, 0.02], 4)
    ears = make_tube([(0.56, 0, 0.92), (0.54, 0, 1)], [0.06, 0.01], 4)
    animal = merge_meshes(make_ellipsoid((0.62, 0.2, 0.12), (-0.1, 0, 0.55), 10), neck, head, tail, ears, *legs)
    return merge_meshes(
        animal.scale((1, 1.6, 1)).rotate("z", 90), make_cuboid(make_interval(1.4), make_interval(1.8), (0, 0.09))
    )


@furniture("Statue", "statue", (0.12, 0.26, 0.26), TABLETOP_DECOR_TAGS)
def build_statue(size: XYZ, style: int) -> list[Part]:
    return [scale_mesh_to_size("horse", size, select_by_style((scale_brightness(BRASS, 0.75), WHITE, CHARCOAL), style))]


@mesh_asset("bear")
def build_bear_mesh() -> Mesh:
    limbs = [
        ((0.55, 0.24, 0.11), 0.45, 0.55, 0.11),
        ((0.42, 0.2, 0.12), 0.1, 0.78, 0.44),
        ((0.12, 0.2, 0.09), -0.2, 0.46, 0.91),
    ]
    limb_meshes = [make_ellipsoid(radii, (x, side * y, z), 6) for radii, x, y, z in limbs for side in (-1, 1)]
    head = merge_meshes(
        make_ellipsoid((0.58, 0.56, 0.2), (-0.15, 0, 0.74), 10), make_ellipsoid((0.28, 0.24, 0.08), (0.36, 0, 0.69), 6)
    )
    return merge_meshes(make_ellipsoid((0.72, 0.68, 0.3), (-0.25, 0, 0.3), 10), head, *limb_meshes)


@mesh_asset("bear_face")
def build_bear_face_mesh() -> Mesh:
    return merge_meshes(
        *(
            make_ellipsoid((0.06, 0.06, 0.022), center, 4)
            for center in ((0.36, -0.2, 0.79), (0.36, 0.2, 0.79), (0.62, 0, 0.71))
        )
    )


@furniture("TeddyBear", "teddy bear", (0.22, 0.26, 0.32), TABLETOP_DECOR_TAGS)
def build_teddy_bear(size: XYZ, style: int) -> list[Part]:
    return [
        scale_mesh_to_size("bear", size, Finish((0.68, 0.47, 0.27), "carpet")),
        scale_mesh_to_size("bear_face", size, BLACK),
    ]


@furniture("Obstacle", "storage case", (0.4, 0.4, 0.4), "decor nameless")
def build_obstacle(size: XYZ, style: int) -> list[Part]:
    """Build the placeholder for any furniture that has no catalog entry."""
    depth, width, height = size
    paint = select_by_style((PAINTS[3], PAINTS[1], scale_brightness(STEEL, 0.75)), style)
    return [
        fit_mesh_to_bounds(
            "casing", make_interval(depth * 0.96), make_interval(width * 0.96), (0, height * 0.9), paint
        ),
        fit_mesh_to_bounds(
            "casing", make_interval(depth), make_interval(width), (height * 0.84, height), scale_brightness(paint, 1.25)
        ),
    ]
