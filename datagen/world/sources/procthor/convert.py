"""Converts a parsed ProcTHOR house to a `House`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from datagen.world.geometry import stack_rows
from datagen.world.house import XY, Furniture, House, Room
from datagen.world.navigation.obstacles import compute_wall_boxes
from datagen.world.room_names import assign_room_names
from datagen.world.sources.procthor.assets import DEFAULT_EXTENT_M, Asset, apply_source_footprint, resolve_asset
from datagen.world.sources.procthor.contents import MIN_RECORDED_SHIFT_M, ConvertedContents
from datagen.world.sources.procthor.floor_placement import (
    create_furniture,
    find_support,
    is_at_wall,
    resolve_wall_collisions,
    split_countertop,
)
from datagen.world.sources.procthor.rooms import find_containing_room, read_doors, read_rooms, read_windows
from datagen.world.sources.procthor.schema import SourceHouse, SourceObject, iter_descendants
from datagen.world.sources.procthor.surface_placement import SupportedObject, place_on_surfaces

_UNKNOWN_ASSET_REASON = "neither its asset id nor its type is known, and so neither is its size"


def convert_house(name: str, source: SourceHouse) -> House:
    """Return `source` as a `House` named `name`, with every change recorded in its `edits`."""
    rooms = read_rooms(source)
    doors = read_doors(source, rooms)
    shell = House(name, assign_room_names(rooms, doors), tuple(doors), (), (), tuple(read_windows(source, rooms)))
    walls = stack_rows(compute_wall_boxes(shell))
    contents = ConvertedContents()
    top_level_objects = []
    for source_object, asset in _iter_sized_objects(source):
        if converted := _convert_top_level_object(source_object, asset, rooms, contents):
            top_level_objects.append(converted)
    # Floor furniture comes first, because it may support the raised objects.
    top_level_objects.sort(key=lambda converted: converted[0].pos[2] > 0)
    supported_objects: list[SupportedObject] = []
    for furniture, source_object, asset in top_level_objects:
        supported_objects.extend(_add_top_level_object(furniture, source_object, asset, walls, contents))
    place_on_surfaces(supported_objects, contents, walls)
    return replace(
        shell, furniture=tuple(contents.furniture), objects=tuple(contents.objects), edits=tuple(contents.edits)
    )


def _iter_sized_objects(house: SourceHouse) -> Iterator[tuple[SourceObject, Asset | None]]:
    """Yield each top-level object of `house` with its sized asset, or with None if its size is unknown."""
    wall_object_ids = {source.id for source in house.wall_objects}
    has_footprints = any(source.vertices for source in house.objects)
    for source in house.objects:
        asset = apply_source_footprint(source, resolve_asset(source), source.id in wall_object_ids)
        # A file with footprints has one for every floor object, so an object without one is not on the floor.
        if asset is None and not has_footprints:
            asset = _estimate_floor_asset(source)
        yield source, asset


def _convert_top_level_object(
    source: SourceObject, asset: Asset | None, rooms: Sequence[Room], contents: ConvertedContents
) -> tuple[Furniture, SourceObject, Asset] | None:
    """Return (furniture, `source`, `asset`), or record the removal of `source` and return None."""
    room = find_containing_room(source.position.xy, rooms)
    room_id = room.id if room else 0
    name = contents.allocate_name(source, asset, room_id)
    if room is None or asset is None:
        contents.record_removal(name, source, room_id, _UNKNOWN_ASSET_REASON if room else "it is outside every room")
        return None
    return create_furniture(source, asset, name, room.id), source, asset


def _add_top_level_object(
    furniture: Furniture, source: SourceObject, asset: Asset, walls: np.ndarray, contents: ConvertedContents
) -> Iterator[SupportedObject]:
    """Add `furniture` to `contents` if it is on the floor or a wall, and yield the objects that need a surface."""
    if support := find_support(furniture, contents.furniture):
        yield SupportedObject(furniture.name, source, asset, source.position.xy, [support])
        yield from _iter_supported_children(source, (0.0, 0.0), [support], contents)
    elif furniture.pos[2] > 0 and not is_at_wall(furniture, walls):
        contents.record_removal(furniture.name, source, furniture.room, "it is in mid-air")
    else:
        adjusted = resolve_wall_collisions(furniture, walls)
        if (shift := math.dist(adjusted.pos, furniture.pos)) > MIN_RECORDED_SHIFT_M or adjusted.size != furniture.size:
            trimmed = " and trimmed" if adjusted.size != furniture.size else ""
            contents.record_edit("moved", furniture.name, f"by {shift:.3f} m{trimmed}, out of a wall or the ceiling")
        supports = split_countertop(adjusted, source.asset_id)
        for support in supports:
            contents.add_furniture(support, asset)
        offset = adjusted.pos[0] - furniture.pos[0], adjusted.pos[1] - furniture.pos[1]
        yield from _iter_supported_children(source, offset, supports, contents)


def _iter_supported_children(
    source: SourceObject, shift: XY, supports: list[Furniture], contents: ConvertedContents
) -> Iterator[SupportedObject]:
    for child in iter_descendants(source.children):
        asset = resolve_asset(child)
        name = contents.allocate_name(child, asset, supports[0].room)
        if asset is None:
            contents.record_edit("removed", name, _UNKNOWN_ASSET_REASON)
        else:
            yield SupportedObject(
                name, child, asset, (child.position.x + shift[0], child.position.z + shift[1]), supports
            )


def _estimate_floor_asset(source: SourceObject) -> Asset | None:
    """Return a default asset twice as tall as the center height of `source`, or None if that is implausible for a floor
    object.
    """
    height = round(2 * source.position.y, 3)
    if not 0.02 < height < 2.2:
        return None
    return Asset("Object", (DEFAULT_EXTENT_M, DEFAULT_EXTENT_M, height), is_size_estimated=True)
