import itertools
import math
from collections import Counter

import numpy as np
import pytest

from datagen.language.referring_expressions import ReferringExpressions
from datagen.world.catalog import get_layout
from datagen.world.geometry import compute_overlap_mask, stack_rows
from datagen.world.navigation.obstacles import (
    compute_fixed_boxes,
    compute_mechanism_boxes,
    compute_object_box,
    compute_wall_boxes,
)
from datagen.world.placement.planner import PlacementPlanner
from datagen.world.sources import BuiltinConfig, open_house_source
from datagen.world.sources.builtin import build_house


@pytest.fixture(scope="module")
def houses():
    return [build_house(index) for index in range(300)]


def test_house_depends_only_on_index():
    house = open_house_source(BuiltinConfig()).load_house(2000, 7)
    assert house == build_house(int(house.name.removeprefix("builtin_")))


def test_seeds_and_attempts_select_distinct_houses():
    source = open_house_source(BuiltinConfig())
    names = [source.load_house(seed, attempt).name for seed in (0, 1, 2, 2000, 2**62) for attempt in range(20)]
    assert len(set(names)) == len(names)


def test_room_counts_follow_their_weights(houses):
    counts = Counter(len(house.rooms) for house in houses)
    frequencies = [counts[room_count] / len(houses) for room_count in (3, 4, 5)]
    assert frequencies == pytest.approx([0.25, 0.4, 0.35], abs=0.07)


def test_floor_plans_are_distinct(houses):
    assert len({tuple(room.polygon for room in house.rooms) for house in houses}) == len(houses)


def test_room_polygons_are_large_and_counterclockwise(houses):
    assert all(room.shape.area > 5 and room.shape.exterior.is_ccw for house in houses for room in house.rooms)


def test_house_has_one_front_door(houses):
    assert all(sum(len(set(door.rooms)) == 1 for door in house.doors) == 1 for house in houses)


def test_interior_doors_have_minimum_width(houses):
    interior_doors = [door for house in houses for door in house.doors if len(set(door.rooms)) == 2]
    assert min(math.dist(door.a, door.b) for door in interior_doors) > 1.09


def test_house_contains_furniture_required_by_tasks(houses):
    required_kinds = {"Fridge", "DiningTable", "CounterTop", "Dresser", "SideTable", "TVStand", "Sofa", "Bed"}
    for house in houses:
        assert required_kinds <= {furniture.kind for furniture in house.furniture}


def test_room_names_are_unique(houses):
    for house in houses:
        expressions = ReferringExpressions(house)
        assert all(expressions.has_unique_room_name(room.id) for room in house.rooms)


def test_objects_have_referring_expressions(houses):
    for house in houses:
        expressions = ReferringExpressions(house)
        assert all(expressions.describe(scene_object.name).startswith("the ") for scene_object in house.objects)


def test_bodies_do_not_overlap(houses):
    for house in houses[:100]:
        boxes = {
            furniture.name: compute_fixed_boxes(furniture) + compute_mechanism_boxes(furniture, furniture.starts_open)
            for furniture in house.furniture
            if furniture.kind != "Chair"
        }
        boxes |= {body.name: [compute_object_box(body.category, body.pos, body.yaw)] for body in house.objects}
        boxes["walls"] = compute_wall_boxes(house)
        owners = np.array([name for name, rows in boxes.items() for _ in rows])
        rows = stack_rows(list(itertools.chain(*boxes.values())))
        for owner, row in zip(owners, rows, strict=True):
            assert set(owners[compute_overlap_mask(row, rows, -0.002)]) <= {owner}, (house.name, owner)


def test_bodies_are_inside_their_rooms(houses):
    for house in houses[:100]:
        assert all(house.get_room(body.room).contains(body.pos[:2]) for body in (*house.furniture, *house.objects))


def test_all_rooms_are_reachable(houses):
    for house in houses[:40]:
        planner = PlacementPlanner(house)
        assert all(planner.copy().reserve_room_access(room.id) for room in house.rooms), house.name


def test_all_fixture_kinds_are_operable(houses):
    for house in houses[:40]:
        planner = PlacementPlanner(house)
        fixtures = [furniture for furniture in house.furniture if get_layout(furniture).mechanism]
        operable_kinds = {fixture.kind for fixture in fixtures if planner.copy().reserve_fixture_access(fixture.name)}
        assert {fixture.kind for fixture in fixtures} == operable_kinds, house.name
