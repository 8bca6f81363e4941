"""Poses that the placement planner reserves are reachable, and stay so after later edits."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen.oracle.motion import MotionSpeeds
from datagen.oracle.path_planner import PathPlanner
from datagen.world.house import Furniture
from datagen.world.navigation.articulation import can_open_without_collision
from datagen.world.navigation.grid import compute_clearance
from datagen.world.navigation.occupancy import OccupancyMap
from datagen.world.placement.planner import PlacementPlanner
from datagen.world.sources.builtin import build_house
from tests.robot.kitchen import add_object, build_kitchen, create_planner

deterministic_settings = settings(max_examples=25, derandomize=True, deadline=None)


@deterministic_settings
@given(st.integers(0, 10**6), st.sampled_from(["Mug", "Egg", "Apple", "Potato"]))
def test_reserved_poses_are_separated_and_on_their_surface(seed, category):
    planner, rng = create_planner(seed)
    placements = planner.reserve_surface_poses("counter", [category] * 6, rng) + planner.reserve_surface_poses(
        "counter", [category] * 4, rng
    )
    assert all(0.05 < x < 0.67 and 2.35 < y < 4.25 and z == pytest.approx(0.92) for (x, y, z), _, _ in placements)
    assert min(math.dist(a.pos, b.pos) for a, b in itertools.combinations(placements, 2)) > 0.05


@deterministic_settings
@given(st.integers(0, 10**6))
def test_routes_reach_the_goal_without_collision(index):
    house = build_house(index)
    rng = np.random.default_rng(index)
    start, goal = (PlacementPlanner(house).reserve_start_pose(rng) for _ in range(2))
    path_planner = PathPlanner(
        house, frozenset((furniture.name, 1.0) for furniture in house.furniture if furniture.starts_open), ()
    )
    route = path_planner.plan_route(np.array(start), goal, MotionSpeeds())
    min_clearance = min(compute_clearance(path_planner.occupancy_map.boxes, x, y) for x, y, _ in route)
    assert min_clearance > -0.025  # The clearance includes a margin of 0.04 m.
    assert route[-1, :2] == pytest.approx(goal[:2])
    assert math.cos(route[-1, 2] - goal.yaw) == pytest.approx(1)


def test_failed_reservation_leaves_the_house_unchanged():
    planner, rng = create_planner()
    add_object(planner, rng, "Book")
    original_house = planner.house
    assert planner.reserve_surface_poses("table", ["Mug"] * 60, rng) is None
    assert planner.house == original_house


def test_moving_an_object_in_a_copy_leaves_the_original_planner_unchanged():
    planner, rng = create_planner()
    mug = add_object(planner, rng, "Mug")
    (destination,) = planner.reserve_surface_poses("counter", ["Mug"], rng)
    planner_copy = planner.copy()
    planner_copy.move_object(mug.name, destination)
    assert planner_copy.get_object_pose(mug.name) == destination
    assert planner.get_object_pose(mug.name).support == "table"


def test_added_furniture_does_not_block_earlier_reservations():
    planner, rng = create_planner()
    planner.reserve_surface_poses("table", ["Mug"] * 10, rng)
    for _ in range(12):
        planner.add_furniture("Dresser", rng, [1], "test")
    added = [edit.name for edit in planner.house.edits]
    assert 2 <= len(added) < 12
    new_planner = PlacementPlanner(planner.house)
    assert all(new_planner.reserve_fixture_access(name) for name in added)


def test_fixture_access_requires_space_to_open():
    facing_the_wall = Furniture("dresser", "Dresser", 1, (3.6, 2.0, 0), 0.0, (0.5, 1.2, 0.88))
    facing_the_room = Furniture("dresser", "Dresser", 1, (4.0, 2.0, 0), math.pi, (0.5, 1.2, 0.88))
    assert [
        PlacementPlanner(build_kitchen(furniture)).reserve_fixture_access("dresser")
        for furniture in (facing_the_wall, facing_the_room)
    ] == [
        False,
        True,
    ]


@pytest.mark.parametrize("kind", ["Dresser", "Fridge"])
def test_drawer_or_door_cannot_open_through_an_obstacle(kind):
    furniture = Furniture("piece", kind, 1, (4.0, 2.0, 0), math.pi, (0.6, 0.8, 1.8 if kind == "Fridge" else 0.88))
    obstacles = [Furniture("screen", "DiningTable", 1, (x, 2.0, 0), 0.0, (0.1, 1.2, 0.9)) for x in (3.5, 2.5)]
    assert [
        can_open_without_collision(OccupancyMap(build_kitchen(furniture, obstacle)), furniture)
        for obstacle in obstacles
    ] == [
        False,
        True,
    ]
