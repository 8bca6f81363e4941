"""The building shell has no gaps, and the wall segments used for planning match the solid walls."""

import math
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

from datagen.render.raster import Rasteriser
from datagen.render.view import look_at
from datagen.world.building_shell import (
    CEILING_HEIGHT_M,
    WALL_HALF_THICKNESS_M,
    build_shell_parts,
    compute_wall_segments,
)
from datagen.world.house import Door, House, Window
from datagen.world.lighting import LIGHTING_PRESETS, get_light_position, get_lighting_preset
from datagen.world.sources.builtin import build_house
from tests.catalog.helpers import compute_bounds, compute_solid_bounds, contains_bounds, make_room, overlaps_bounds

# An L-shaped room with a second room in its inner corner, and a third joined to it by an open-plan opening.
L_SHAPED_HOUSE = House(
    "l_shaped",
    (
        make_room(0, (0, 0), (6, 0), (6, 3), (3, 3), (3, 6), (0, 6), (0, 2)),
        make_room(1, (3, 3), (6, 3), (6, 6), (3, 6)),
        make_room(2, (6, -2), (9, -2), (9, 3), (6, 3), (6, 0)),
    ),
    (Door((0, 1), (4, 3), (5, 3)), Door((0, 2), (6, 0), (6, 3), open_plan=True), Door((0, 0), (1, 0), (2, 0))),
    (),
    (),
    (Window(0, (0, 1.5), (0, 2.5), 1.0, 2.0),),
)
parametrize_house = pytest.mark.parametrize(
    "house", [L_SHAPED_HOUSE, build_house(0), build_house(1)], ids=lambda house: house.name
)


@pytest.fixture(scope="module")
def builtin_houses():
    return [build_house(index) for index in range(40)]


def count_background_pixels(scene):
    """Return the number of pixels without a geom in views of every room corner, near the floor and the ceiling."""
    rasteriser = Rasteriser(scene.model, 320, 240)
    pixel_count = 0
    for room in scene.house.rooms:
        corners = np.array(room.polygon, dtype=float)
        for corner, next_corner in zip(corners, np.roll(corners, -1, axis=0), strict=True):
            direction = (next_corner - corner) / math.dist(corner, next_corner)
            eye = corner + 0.4 * direction + 0.4 * np.array([-direction[1], direction[0]])
            for target, z in product((corner, next_corner), (0.3, 2.3)):
                geom_ids = rasteriser.render_geom_ids(scene.model.qpos0, look_at((*eye, 1.4), (*target, z), 100))
                pixel_count += (geom_ids < 0).sum()
    return pixel_count


@parametrize_house
def test_background_is_not_visible_from_inside(load_scene, house):
    assert count_background_pixels(load_scene(replace(house, furniture=(), objects=()))) == 0


def test_background_is_visible_through_doorway_to_missing_room(load_scene):
    assert count_background_pixels(load_scene(replace(L_SHAPED_HOUSE, rooms=L_SHAPED_HOUSE.rooms[:2]))) > 0


@parametrize_house
def test_wall_segments_contain_solid_walls(house):
    segments = compute_wall_segments(house)
    wall_bounds = compute_solid_bounds(build_shell_parts(house))
    assert len(wall_bounds) == len(segments)
    for (a, b), bounds in zip(segments, wall_bounds, strict=True):
        segment_bounds = (*np.minimum(a, b), 0), (*np.maximum(a, b), CEILING_HEIGHT_M)
        assert contains_bounds(segment_bounds, bounds, tolerance=WALL_HALF_THICKNESS_M + 1e-9)


@parametrize_house
def test_only_front_door_is_blocked(house):
    wall_bounds = compute_solid_bounds(build_shell_parts(house))
    for door in house.doors:
        midpoint = np.add(door.a, door.b) / 2
        passage = (*(midpoint - 0.3), 0.1), (*(midpoint + 0.3), 2.0)
        is_front_door = door.rooms[0] == door.rooms[1]
        assert any(overlaps_bounds(passage, bounds) for bounds in wall_bounds) == is_front_door


def test_floor_parts_cover_rooms_without_overlap():
    floor_bounds = [compute_bounds(part) for part in build_shell_parts(L_SHAPED_HOUSE) if part.pos[2] < 0]
    assert sum(np.prod((hi - lo)[:2]) for lo, hi in floor_bounds) == pytest.approx(27 + 9 + 15)
    assert not any(overlaps_bounds(first, second) for first, second in combinations(floor_bounds, 2))


def test_every_lighting_preset_is_used(builtin_houses):
    assert {get_lighting_preset(house) for house in builtin_houses} == set(LIGHTING_PRESETS)


def test_light_is_inside_its_room(builtin_houses):
    for house in builtin_houses:
        assert all(room.contains(get_light_position(room, house)[:2]) for room in house.rooms)


def test_lighting_does_not_depend_on_house_name_or_objects(builtin_houses):
    for house in builtin_houses:
        modified_house = replace(house, name="other", objects=())
        assert get_lighting_preset(modified_house) == get_lighting_preset(house)
        for room in house.rooms:
            assert get_light_position(room, modified_house) == get_light_position(room, house)
