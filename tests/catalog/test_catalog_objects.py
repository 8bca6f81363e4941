"""Every object kind fits the gripper and rests stably where it is placed."""

from collections import defaultdict

import mujoco
import numpy as np
import pytest

from datagen.world.catalog import FURNITURE, OBJECTS
from datagen.world.geometry import make_bounding_box
from datagen.world.house import Furniture, SceneObject
from tests.catalog.helpers import (
    TESTED_STYLES,
    compute_bounds,
    compute_solid_bounds,
    contains_bounds,
    get_mesh_vertices,
    get_solid_parts,
    make_single_room_house,
)

TABLE_HEIGHT_M = FURNITURE["DiningTable"].size[2]


def make_house_with_all_objects(yaw):
    table = Furniture("table", "DiningTable", 0, (4, 4, 0), 0, (3, 3, TABLE_HEIGHT_M))
    objects = []
    for index, name in enumerate(OBJECTS):
        row, column = divmod(index, 7)
        objects.append(SceneObject(name, name, 0, (3 + 0.35 * column, 3 + 0.35 * row, TABLE_HEIGHT_M), yaw))
    return make_single_room_house([table], objects)


@pytest.mark.parametrize("name", OBJECTS)
def test_solid_parts_do_not_depend_on_style(name):
    kind = OBJECTS[name]
    expected_parts = get_solid_parts(kind.build_parts(0))
    assert all(get_solid_parts(kind.build_parts(style)) == expected_parts for style in TESTED_STYLES)


@pytest.mark.parametrize("name", OBJECTS)
def test_lowest_solid_point_is_at_origin_height(name):
    solid_bounds = compute_solid_bounds(OBJECTS[name].build_parts(0))
    assert min(lo[2] for lo, _ in solid_bounds) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("name", OBJECTS)
def test_parts_fit_declared_size(name):
    kind = OBJECTS[name]
    bounding_box = make_bounding_box(kind.size)
    assert all(contains_bounds(bounding_box, bounds) for bounds in compute_solid_bounds(kind.build_parts(0)))
    for style in range(4):
        for part in kind.build_parts(style):
            assert contains_bounds(bounding_box, compute_bounds(part), tolerance=0.02)


@pytest.mark.parametrize("name", OBJECTS)
def test_object_is_within_gripper_limits(name):
    kind = OBJECTS[name]
    assert kind.grasp.width <= 0.068
    assert max(0.011, kind.size[2] - 0.030) - 1e-9 <= kind.grasp.pos[2] < kind.size[2] <= 0.135
    assert 0.05 <= kind.mass_kg <= 0.25


def test_grasp_width_matches_collision_geometry(load_scene):
    scene = load_scene(make_house_with_all_objects(yaw=0.0))
    data = mujoco.MjData(scene.model)
    collision_group = np.array([0, 0, 0, 1, 0, 0], np.uint8)
    mujoco.mj_forward(scene.model, data)
    for obj in scene.house.objects:
        grasp = OBJECTS[obj.category].grasp
        for side in (-1.0, 1.0):
            pad_pos = np.add(obj.pos, grasp.pos) + np.array([0, side * 0.04, 0])
            direction = np.array([0, -side, 0])
            distance = mujoco.mj_ray(scene.model, data, pad_pos, direction, collision_group, True, -1, None)
            assert distance == pytest.approx(0.04 - grasp.width / 2, abs=0.001), obj.name


@pytest.mark.parametrize("yaw", [0.0, 2.1])
def test_placed_objects_enter_sleep_state_at_initial_pose(load_scene, yaw):
    scene = load_scene(make_house_with_all_objects(yaw))
    model = scene.model
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, round(2 / model.opt.timestep))
    for name in OBJECTS:
        initial_pose = scene.get_object_pose(model.qpos0, name)
        assert scene.get_object_pose(data.qpos, name) == pytest.approx(initial_pose, abs=0.003), name
        assert data.tree_asleep[model.body_treeid[model.body(name).id]] >= 0, name


@pytest.mark.parametrize("name", OBJECTS)
def test_object_has_four_shapes_with_six_finishes_per_shape(name):
    finishes_by_shape = defaultdict(set)
    for style in TESTED_STYLES:
        visual_parts = [part for part in OBJECTS[name].build_parts(style) if part.finish]
        shape = b"".join(get_mesh_vertices(part.mesh).round(6).tobytes() for part in visual_parts if part.mesh)
        finishes_by_shape[shape].add(tuple(part.finish for part in visual_parts))
    assert len(finishes_by_shape) >= 4
    assert min(map(len, finishes_by_shape.values())) >= 6
