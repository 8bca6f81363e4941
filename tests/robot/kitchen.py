"""One small room with a table and a countertop, for tests that need physics but no generator."""

from dataclasses import replace

import numpy as np

from datagen.oracle.executor import simulate_plan
from datagen.planning.episode_plan import EpisodePlan, SubtaskPlan
from datagen.planning.skill_specs import SkillSpec
from datagen.sim.scene import Scene
from datagen.world.house import BasePose, Finish, Furniture, House, Room
from datagen.world.placement.planner import PlacementPlanner

START_POSE = BasePose(2.2, 2.2, 0.0)
FAST_PACE = 0.6


def build_kitchen(*extra_furniture):
    finish = Finish((0.8, 0.8, 0.8))
    room = Room(1, "kitchen", "kitchen", ((0, 0), (4.4, 0), (4.4, 4.4), (0, 4.4)), finish, finish)
    table = Furniture("table", "DiningTable", 1, (0.5, 1.2, 0), 0.0, (0.8, 1.5, 0.75))
    counter = Furniture("counter", "CounterTop", 1, (0.36, 3.3, 0), 0.0, (0.62, 1.9, 0.92))
    return House("kitchen", (room,), (), (table, counter, *extra_furniture), ())


def create_planner(seed=0):
    return PlacementPlanner(build_kitchen()), np.random.default_rng(seed)


def add_object(planner, rng, category, name="target", on="table"):
    (placement,) = planner.reserve_surface_poses(on, [category], rng)
    return planner.add_object(category, placement, 0, name, "test")


def build_plan(house, *steps):
    steps = tuple(
        SubtaskPlan(f"u{index}", "T1", "", None, step) if isinstance(step, SkillSpec) else step
        for index, step in enumerate(steps)
    )
    return EpisodePlan("episode", house, START_POSE, steps, ())


def simulate_steps(directory, house, *steps):
    scene = Scene.write_and_load(house, directory)
    return scene, simulate_plan(scene, build_plan(house, *steps), FAST_PACE)


def replace_object_position(house, name, pos):
    return replace(
        house,
        objects=tuple(
            replace(scene_object, pos=pos) if scene_object.name == name else scene_object
            for scene_object in house.objects
        ),
    )
