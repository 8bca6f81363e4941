"""Toilets, sinks and bathtubs."""

from datagen.world.design.finishes import CHROME, PAINTS, PORCELAIN, scale_brightness, select_by_style
from datagen.world.design.mesh_modeling import Mesh, merge_meshes, revolve_profile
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

WATER = Finish((0.6, 0.8, 0.9), gloss=0.9)


@mesh_asset("toilet_pan")
def build_toilet_pan_mesh() -> Mesh:
    pan = revolve_profile(
        [(0.62, 0), (0.55, 0.16), (0.8, 0.34), (0.94, 0.48), (0.7, 0.48), (0.5, 0.4), (0.3, 0.36)], 18
    )
    seat = revolve_profile(
        [(0.62, 0.49), (0.98, 0.49), (1, 0.51), (0.9, 0.53), (0.62, 0.52), (0.6, 0.49)], 18, capped=False
    )
    lid = revolve_profile([(1, -0.03), (1, 0.02), (0.85, 0.04)], 18).rotate("y", 90).scale((1, 0.88, 0.23))
    return merge_meshes(
        merge_meshes(pan, seat).scale((0.68, 0.92, 1)).translate((0.31, 0, 0)), lid.translate((-0.38, 0, 0.74))
    )


@furniture("Toilet", "toilet", (0.7, 0.42, 0.8))
def build_toilet(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    tank_xs = (-depth / 2, -depth * 0.22)
    return [
        scale_mesh_to_size("toilet_pan", size, PORCELAIN),
        fit_mesh_to_bounds(
            "casing", tank_xs, make_interval(width), (height * 0.46, height), scale_brightness(PORCELAIN, 0.95)
        ),
        fit_mesh_to_bounds("casing", (-depth * 0.46, 0), make_interval(width * 0.5), (0, height * 0.48), PORCELAIN),
        Part("ellipsoid", (depth * 0.15, width * 0.2, 0.004), (depth * 0.155, 0, height * 0.395), WATER),
    ]


@mesh_asset("tub")
def build_tub_mesh() -> Mesh:
    return revolve_profile([(0.92, -1), (0.95, 0.8), (1, 0.84), (1, 1), (0.88, 1), (0.8, -0.1), (0.6, -0.6)], 24, 0.68)


@furniture("Sink", "sink", (0.48, 0.66, 1.0))
def build_sink(size: XYZ, style: int) -> list[Part]:
    """A sink that is tall enough stands on a cabinet; otherwise it has only a basin and a faucet."""
    depth, width, height = size
    faucet_height = min(0.16, height * 0.4)
    rim_z = height - faucet_height
    cabinet_height = rim_z - 0.13 if rim_z > 0.4 else 0.0
    paint = select_by_style(PAINTS, style)
    front_x = depth / 2 - 0.03
    parts = [
        fit_mesh_to_bounds(
            "tub",
            make_interval(depth * 0.88, depth * 0.06),
            make_interval(width * 0.9),
            (cabinet_height, rim_z),
            PORCELAIN,
        ),
        fit_mesh_to_bounds(
            "tap", (0.005 - depth / 2, -depth * 0.1), make_interval(0.14), (cabinet_height, height), CHROME
        ),
    ]
    if cabinet_height:
        parts += [
            box(
                make_interval(depth),
                make_interval(width),
                (cabinet_height - 0.03, cabinet_height),
                Finish((0.7, 0.71, 0.73), "marble", 0.4),
            ),
            box(
                (-depth / 2, front_x),
                make_interval(width - 0.02),
                (0, cabinet_height - 0.03),
                scale_brightness(paint, 0.95),
            ),
            fit_mesh_to_bounds(
                "picture",
                (front_x, front_x + 0.015),
                make_interval(width - 0.02),
                (0.06, cabinet_height - 0.03),
                Finish(paint.rgb, "cupboard"),
            ),
        ]
    return parts


@furniture("Bathtub", "bathtub", (0.75, 1.6, 0.68))
def build_bathtub(size: XYZ, style: int) -> list[Part]:
    depth, width, height = size
    rim_z = height * 0.8
    return [
        fit_mesh_to_bounds("tub", make_interval(depth), make_interval(width), (0, rim_z), PORCELAIN),
        fit_mesh_to_bounds("tap", (0.01 - depth / 2, -depth * 0.2), make_interval(0.2), (rim_z - 0.02, height), CHROME),
    ]
