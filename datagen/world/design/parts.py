"""Decorators that define catalog entries, and functions that build their parts.

`xs`, `ys` and `zs` are (low, high) intervals along each axis.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from datagen.world.design.finishes import SHAPE_VARIANT_COUNT
from datagen.world.design.mesh_modeling import Mesh
from datagen.world.design.specs import Finish, FurnitureKind, Grasp, Layout, ObjectKind, Part, Parts
from datagen.world.geometry import XY, XYZ, Box, make_bounding_box

QUARTER_TURN_RAD = math.pi / 2
EULER_BY_AXIS: dict[str, XYZ] = {
    "x": (0.0, QUARTER_TURN_RAD, QUARTER_TURN_RAD),
    "y": (QUARTER_TURN_RAD, 0.0, 0.0),
    "z": (0.0, 0.0, 0.0),
}
"""Euler angles that align a part's local z with an axis. For a horizontal axis, its local y points up."""


def make_interval(length: float, center: float = 0.0) -> XY:
    return center - length / 2, center + length / 2


def make_bounds(xs: XY, ys: XY, zs: XY) -> Box:
    return Box((xs[0], ys[0], zs[0]), (xs[1], ys[1], zs[1]))


def box(xs: XY, ys: XY, zs: XY, finish: Finish | None, solid: bool = False) -> Part:
    """Return an axis-aligned box that spans `xs`, `ys` and `zs`."""
    half_extents = tuple(abs(hi - lo) / 2 for lo, hi in (xs, ys, zs))
    return Part("box", half_extents, (sum(xs) / 2, sum(ys) / 2, sum(zs) / 2), finish, solid)


def slab(xs: XY, ys: XY, zs: XY, finish: Finish, solid: bool = False) -> Part:
    """Return a `box` oriented so that its largest faces show the texture, which MuJoCo projects along local z."""
    part = box(xs, ys, zs, finish, solid)
    x, y, z = part.size
    if z <= min(x, y):
        return part
    if x < y:
        return part._replace(size=(y, z, x), euler=EULER_BY_AXIS["x"])
    return part._replace(size=(x, z, y), euler=EULER_BY_AXIS["y"])


def make_collision_box(bounds: Box) -> Part:
    """Return a solid, invisible box that fills `bounds`."""
    (x0, y0, z0), (x1, y1, z1) = bounds
    return box((x0, x1), (y0, y1), (z0, z1), None, solid=True)


def rod(
    axis: str,
    centre: XYZ,
    radius: float,
    length: float,
    finish: Finish | None,
    solid: bool = False,
    shape: Literal["cylinder", "capsule"] = "cylinder",
) -> Part:
    """Return a cylinder or capsule along `axis` ("x", "y" or "z"). `length` excludes a capsule's caps."""
    return Part(shape, (radius, length / 2), centre, finish, solid, EULER_BY_AXIS[axis])


def make_enclosing_walls(interior: Box, thickness: float, finish: Finish) -> list[Part]:
    """Return four solid walls around `interior`, of the same height. The front wall is first."""
    (x0, y0, z0), (x1, y1, z1) = interior
    outer_ys = (y0 - thickness, y1 + thickness)
    end_walls = [slab(xs, outer_ys, (z0, z1), finish, True) for xs in ((x1, x1 + thickness), (x0 - thickness, x0))]
    side_walls = [slab((x0, x1), ys, (z0, z1), finish, True) for ys in ((y1, outer_ys[1]), (outer_ys[0], y0))]
    return end_walls + side_walls


@dataclass(frozen=True)
class MeshAsset:
    """An entry of the mesh catalog. Parts refer to it by `name`, which is also its file name in a dataset."""

    name: str
    build_mesh: Callable[[], Mesh]


def mesh_asset(name: str) -> Callable[[Callable[[], Mesh]], MeshAsset]:
    """Return a decorator that defines the mesh `name` from a function that builds it."""
    return partial(MeshAsset, name)


def mesh_variants(
    name: str, *variant_arguments: tuple[object, ...]
) -> Callable[[Callable[..., Mesh]], tuple[MeshAsset, ...]]:
    """Return a decorator that defines the shape variants of the mesh `name`; see `select_mesh_variant`.

    The decorated function builds one variant from each tuple in `variant_arguments`.
    """
    if len(variant_arguments) != SHAPE_VARIANT_COUNT:
        raise ValueError(f"mesh {name!r} has {len(variant_arguments)} variants; expected {SHAPE_VARIANT_COUNT}")

    def create_assets(build_mesh: Callable[..., Mesh]) -> tuple[MeshAsset, ...]:
        return tuple(
            MeshAsset(select_mesh_variant(name, index), partial(build_mesh, *arguments))
            for index, arguments in enumerate(variant_arguments)
        )

    return create_assets


def select_mesh_variant(name: str, style: int) -> str:
    """Return the mesh name of the variant of `name` that `style` selects. The first variant has no suffix."""
    index = style % SHAPE_VARIANT_COUNT
    return f"{name}_{index}" if index else name


def make_mesh_part(mesh_name: str, finish: Finish, pos: XYZ = (0.0, 0.0, 0.0), scale: XYZ = (1.0, 1.0, 1.0)) -> Part:
    return Part("mesh", scale, pos, finish, mesh=mesh_name)


def fit_mesh_to_bounds(mesh_name: str, xs: XY, ys: XY, zs: XY, finish: Finish) -> Part:
    """Return a part that spans `xs`, `ys` and `zs`, for a mesh that is modeled in the cube from -1 to 1."""
    return box(xs, ys, zs, finish)._replace(shape="mesh", mesh=mesh_name)


def scale_mesh_to_size(mesh_name: str, size: XYZ, finish: Finish) -> Part:
    """Return a part for furniture of `size`, for a mesh that is modeled at depth 2, width 2 and height 1."""
    return make_mesh_part(mesh_name, finish, scale=(size[0] / 2, size[1] / 2, size[2]))


def build_single_block_layout(size: XYZ) -> Layout:
    return Layout((make_bounding_box(size),))


def furniture(
    name: str,
    noun: str,
    size: XYZ,
    tags: str = "",
    layout: Callable[[XYZ], Layout] = build_single_block_layout,
    lemma: str | None = None,
    rooms: tuple[str, ...] = (),
) -> Callable[[Callable[[XYZ, int], Parts | Sequence[Part]]], FurnitureKind]:
    """Return a decorator that defines the furniture kind `name` from a function of size and style.

    The function returns `Parts`, or a list of visual parts; in that case the blocks of `layout` are the solid parts.
    `tags` is separated by spaces, and `rooms` lists the preferred room kinds.
    """

    def create_kind(build: Callable[[XYZ, int], Parts | Sequence[Part]]) -> FurnitureKind:
        def build_parts(size: XYZ, style: int) -> Parts:
            parts = build(size, style)
            if isinstance(parts, Parts):
                return parts
            return Parts([*map(make_collision_box, layout(size).blocks), *parts])

        body_prefix = lemma or name.lower()
        return FurnitureKind(name, noun, body_prefix, size, layout, build_parts, frozenset(tags.split()), rooms)

    return create_kind


def compute_default_grasp(size: XYZ) -> Grasp:
    """Return the grasp of a box of `size`: at its center, or as low as the palm allows."""
    return Grasp((0.0, 0.0, max(0.011, size[2] / 2, size[2] - 0.028)), size[1])


def graspable(
    name: str,
    size: XYZ,
    mass_kg: float,
    *,
    solids: Sequence[Part] = (),
    grasp: Grasp | None = None,
    noun: str | None = None,
    plural: str | None = None,
    lemma: str | None = None,
    rolls: bool = False,
) -> Callable[[Callable[[int], Sequence[Part]]], ObjectKind]:
    """Return a decorator that defines the object kind `name` from a function of style that returns visual parts.

    `solids` defaults to a box of `size`, and `grasp` to a grasp across its width.
    """
    singular_noun = noun or name.lower().replace("_", " ")
    plural_noun = plural or f"{singular_noun}s"
    body_prefix = lemma or name.lower().replace("_", "")
    object_grasp = grasp or compute_default_grasp(size)
    collision_parts = solids or [make_collision_box(make_bounding_box(size))]

    def create_kind(build_visual_parts: Callable[[int], Sequence[Part]]) -> ObjectKind:
        def build_parts(style: int) -> list[Part]:
            return [*collision_parts, *build_visual_parts(style)]

        return ObjectKind(
            singular_noun, plural_noun, size, object_grasp, rolls, name, body_prefix, mass_kg, build_parts
        )

    return create_kind
