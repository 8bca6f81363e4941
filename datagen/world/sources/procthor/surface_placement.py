"""Places the objects that rest on ProcTHOR furniture onto the surfaces of the corresponding catalog models."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from datagen.world.catalog import FURNITURE, OBJECTS, get_layout, has_tag
from datagen.world.design.specs import Surface
from datagen.world.geometry import compute_overlap_mask, round_xy_to_mm, stack_rows, transform_to_local
from datagen.world.house import XY, XYZ, Furniture, SceneObject
from datagen.world.navigation.obstacles import (
    compute_fixed_boxes,
    compute_furniture_bounds,
    compute_mechanism_boxes,
    compute_object_box,
)
from datagen.world.sources.procthor.assets import Asset
from datagen.world.sources.procthor.contents import MIN_RECORDED_SHIFT_M, ConvertedContents, compute_style, convert_yaw
from datagen.world.sources.procthor.schema import SourceObject

MAX_FREE_OBJECTS = 36  # Each free object slows the simulation, so further objects are static.
_MAX_DEPTH_BELOW_SURFACE_M = 0.15  # An object lower than this is in a drawer or on a shelf.
_EDGE_MARGIN_M = 0.015
_OBJECT_GAP_M = 0.006
_MAX_CLOSED_OPENNESS = 0.2  # A laptop with at most this `openness` starts closed.
_INTEGRATED_PARTS = {("Pillow", "Bed"), ("Faucet", "Sink")}  # (ProcTHOR type, model that already includes it)
_SEARCH_OFFSETS = [(0.0, 0.0)] + [
    (radius * math.cos(direction * math.pi / 4), radius * math.sin(direction * math.pi / 4))
    for radius in (0.04, 0.1, 0.2)
    for direction in range(8)
]


class SupportedObject(NamedTuple):
    """A source object, and the converted furniture that represents its support."""

    name: str
    source: SourceObject
    asset: Asset
    xy: XY  # The source position, shifted by the same offset as its support.
    supports: Sequence[Furniture]


def place_on_surfaces(
    supported_objects: Sequence[SupportedObject], contents: ConvertedContents, walls: np.ndarray
) -> None:
    """Add `supported_objects` to `contents`, and record each one that is moved or removed.

    Appliances are placed first, then free objects, then decor. In a collision, the later object is moved or removed.
    """
    obstacles = np.vstack([walls, *(_compute_body_boxes(furniture) for furniture in contents.furniture)])
    for supported in _sort_by_priority(supported_objects):
        if (supported.asset.procthor_type, supported.supports[0].kind) in _INTEGRATED_PARTS:
            contents.record_edit("removed", supported.name, f"our model of {supported.supports[0].name} has its own")
            continue
        if not (surfaces := _find_supporting_surfaces(supported)):
            reason = f"our model of {supported.supports[0].name} has no surface or shelf where it lay"
            contents.record_edit("removed", supported.name, reason)
            continue
        body = _create_body(supported, is_free=len(contents.objects) < MAX_FREE_OBJECTS)
        size = OBJECTS[body.category].size if isinstance(body, SceneObject) else body.size
        for pos, support in _iter_candidate_positions(supported.xy, body.yaw, size, surfaces):
            candidate = replace(body, pos=pos, on=support.name)
            candidate_boxes = _compute_body_boxes(candidate)
            if not any(compute_overlap_mask(box, obstacles, _OBJECT_GAP_M).any() for box in candidate_boxes):
                break
        else:
            contents.record_edit("removed", supported.name, f"our model of {support.name} has no room for it")
            continue
        obstacles = np.vstack([obstacles, candidate_boxes])
        if isinstance(candidate, SceneObject):
            contents.objects.append(candidate)
        else:
            contents.add_furniture(candidate, supported.asset)
        shift = math.dist(pos[:2], supported.source.position.xy)
        if shift > MIN_RECORDED_SHIFT_M:
            contents.record_edit("moved", supported.name, f"by {shift:.3f} m, to rest on our model of {support.name}")


def _sort_by_priority(supported_objects: Sequence[SupportedObject]) -> list[SupportedObject]:
    """Return `supported_objects` in placement order.

    Among free objects, the first of each type precedes all duplicates.
    """
    seen_types: set[str] = set()

    def get_priority(supported: SupportedObject) -> int:
        kind = FURNITURE[supported.asset.furniture_kind]
        is_first = supported.asset.procthor_type not in seen_types
        seen_types.add(supported.asset.procthor_type)
        if kind.name == "Television" or kind.tags & {"appliance", "left_open"}:
            return 0
        if supported.asset.object_category is None:
            return 3
        return 1 if is_first else 2

    return sorted(supported_objects, key=get_priority)


def _create_body(supported: SupportedObject, is_free: bool) -> SceneObject | Furniture:
    """Return a free object if `is_free` and the asset has an object category, and static furniture otherwise."""
    source = supported.source
    asset = supported.asset
    room = supported.supports[0].room
    pos = (*supported.xy, 0.0)
    if asset.object_category and is_free:
        return SceneObject(supported.name, asset.object_category, room, pos, convert_yaw(source), compute_style(source))
    is_open = "left_open" in FURNITURE[asset.furniture_kind].tags and (
        source.openness is None or source.openness > _MAX_CLOSED_OPENNESS
    )
    furniture = Furniture(
        supported.name, asset.furniture_kind, room, pos, convert_yaw(source), asset.model_size, compute_style(source)
    )
    return replace(furniture, starts_open=is_open)


def _find_supporting_surfaces(supported: SupportedObject) -> list[tuple[Furniture, Surface]]:
    """Return the surfaces at the height nearest to the bottom of `supported`, or [] if it is too far below them.

    The tolerance is doubled for seats, whose model height does not come from the source.
    """
    bottom = supported.source.position.y - supported.asset.size[2] / 2 - supported.supports[0].pos[2]
    surfaces = [(furniture, surface) for furniture in supported.supports for surface in get_layout(furniture).surfaces]
    level = min((surface.z for _, surface in surfaces), key=lambda z: abs(z - bottom), default=math.inf)
    if bottom < level - _MAX_DEPTH_BELOW_SURFACE_M * (2 if has_tag(supported.supports[0], "seat") else 1):
        return []
    return [(furniture, surface) for furniture, surface in surfaces if surface.z == level]


def _iter_candidate_positions(
    xy: XY, yaw: float, size: XYZ, surfaces: Sequence[tuple[Furniture, Surface]]
) -> Iterator[tuple[XYZ, Furniture]]:
    """Yield (position, support) pairs that support the whole object: the nearest to `xy`, then points around it."""
    for dx, dy in _SEARCH_OFFSETS:
        target_xy = xy[0] + dx, xy[1] + dy
        candidates = [
            (_clamp_to_surface(target_xy, yaw, size, support, surface), support) for support, surface in surfaces
        ]
        yield min(candidates, key=lambda candidate: math.dist(candidate[0][:2], xy))


def _clamp_to_surface(xy: XY, yaw: float, size: XYZ, furniture: Furniture, surface: Surface) -> XYZ:
    """Return the position nearest to `xy` at which an object of `size` and `yaw` lies within `surface`."""
    cos, sin = abs(math.cos(yaw - furniture.yaw)), abs(math.sin(yaw - furniture.yaw))
    local_x, local_y = transform_to_local(xy, furniture.pos, furniture.yaw)
    x = _clamp_center(local_x, (cos * size[0] + sin * size[1]) / 2, surface.lo[0], surface.hi[0])
    y = _clamp_center(local_y, (sin * size[0] + cos * size[1]) / 2, surface.lo[1], surface.hi[1])
    return round_xy_to_mm(furniture.transform_to_world((x, y, surface.z)))


def _clamp_center(center: float, half_extent: float, lo: float, hi: float) -> float:
    """Clamp `center` so that `half_extent` around it fits in [`lo`, `hi`]. Return the midpoint if it cannot fit."""
    if hi - lo > 2 * (half_extent + _EDGE_MARGIN_M):
        return min(max(center, lo + half_extent + _EDGE_MARGIN_M), hi - half_extent - _EDGE_MARGIN_M)
    return (lo + hi) / 2


def _compute_body_boxes(body: SceneObject | Furniture) -> np.ndarray:
    """Return the collision boxes of `body`.

    A flat body gets a minimum height, so that `compute_overlap_mask` detects it, and a laptop includes its open lid.
    """
    if isinstance(body, SceneObject):
        return stack_rows([compute_object_box(body.category, body.pos, body.yaw)])
    if body.size[2] < 0.012:
        return compute_furniture_bounds(replace(body, size=(*body.size[:2], 0.012)))[None]
    return stack_rows(compute_fixed_boxes(body) + compute_mechanism_boxes(body, float(has_tag(body, "left_open"))))
