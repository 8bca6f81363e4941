"""Chores fill any duration, restore the house, and do not show hidden furniture."""

import math
from types import SimpleNamespace

import pytest

from datagen.constants import CAMERAS, FPS
from datagen.language.referring_expressions import ReferringExpressions
from datagen.oracle.executor import simulate_plan
from datagen.planning.chores import set_up_chores
from datagen.planning.episode_plan import CHORE_COMMAND_KIND, EpisodePlan
from datagen.planning.scene_builder import SceneBuilder
from datagen.planning.skill_specs import GoTo
from datagen.render.visibility.scene_query import RasterSceneQuery
from datagen.sim.scene import Scene
from datagen.utils.rng import RngStreams
from datagen.world.catalog import has_tag
from datagen.world.house import Furniture
from datagen.world.placement.visibility import VisibleRegion
from datagen.world.sources.builtin import build_house
from tests.robot import kitchen


@pytest.fixture(scope="module")
def chore_episode(assets_root):
    scene_builder = SceneBuilder(build_house(0))
    streams = RngStreams(1, 0)
    hidden_furniture = {
        furniture.name
        for furniture in scene_builder.house.furniture
        if furniture.kind in ("CounterTop", "Fridge", "Desk", "DiningTable")
    }
    chores = set_up_chores(scene_builder, streams["chores"], hidden_furniture)
    step = chores.create_loop_step(
        ReferringExpressions(scene_builder.house), streams["order"], min_duration_s=10, min_end_time_s=90
    )
    scene = Scene.write_and_load(scene_builder.house, assets_root / "contexts" / "tests" / "chores")
    start = scene_builder.placement_planner.reserve_start_pose(streams["start"])
    trajectory = simulate_plan(
        scene, EpisodePlan("chores", scene_builder.house, start, (GoTo(chores.start_pose), step), ()), 0.6
    )

    return SimpleNamespace(
        trajectory=trajectory,
        scene_query=RasterSceneQuery(scene),
        chore_qpos=trajectory.qpos[trajectory.subtasks[0].start_frame :],
        station=chores.station,
        hidden_furniture=hidden_furniture,
    )


def test_chores_last_until_min_end_time(chore_episode):
    assert 90 <= len(chore_episode.trajectory.qpos) / FPS < 150


def test_every_chore_starts_with_a_numbered_command(chore_episode):
    trajectory = chore_episode.trajectory
    assert [(command.step.task_id, command.step.kind, command.frame) for command in trajectory.commands] == [
        (f"C{number}", CHORE_COMMAND_KIND, subtask.start_frame)
        for number, subtask in enumerate(trajectory.subtasks, start=1)
    ]


def test_chores_restore_objects_and_fixtures(chore_episode):
    summary = chore_episode.scene_query.summarize_rollout(chore_episode.chore_qpos)
    assert any(event.kind == "moved" for event in summary.events)
    assert summary.final_state.fixtures == summary.initial_state.fixtures
    for obj, location in summary.final_state.objects.items():
        assert math.dist(location.pos, summary.initial_state.objects[obj].pos) < 0.02


def test_chores_do_not_show_hidden_furniture(chore_episode):
    visible_bodies = set()
    for qpos in chore_episode.chore_qpos[::FPS]:
        for camera in CAMERAS:
            visible_bodies.update(chore_episode.scene_query.get_bodies_in_view(qpos, camera))
    assert chore_episode.station.name in visible_bodies
    assert chore_episode.hidden_furniture
    assert not visible_bodies & chore_episode.hidden_furniture


def test_chores_avoid_reserved_furniture_and_categories():
    for index in range(8):
        scene_builder = SceneBuilder(build_house(index))
        reserved_furniture = {
            furniture.name for furniture in scene_builder.house.furniture if has_tag(furniture, "receptacle")
        }
        scene_builder.reserved_furniture |= reserved_furniture
        scene_builder.reserved_categories |= {"Sponge", "Book", "Cellphone"}
        chores = set_up_chores(scene_builder, RngStreams(1, index)["chores"])
        step = chores.create_loop_step(
            ReferringExpressions(scene_builder.house), RngStreams(1, index)["order"], vary_wording=True
        )
        assert not chores.furniture_names & reserved_furniture
        objects = scene_builder.house.objects_by_name
        moved_categories = {
            objects[chore.obj].category for chore_round in step.rounds for chore in chore_round if chore.obj in objects
        }
        assert moved_categories and not moved_categories & {"Sponge", "Book", "Cellphone"}


def test_station_is_added_when_existing_surfaces_are_hidden():
    scene_builder = SceneBuilder(kitchen.build_kitchen())
    assert set_up_chores(scene_builder, RngStreams(1, 0)["chores"], {"table", "counter"}).station.name.endswith(
        "_added_1"
    )


def test_visible_region_extends_farther_for_low_surfaces():
    low = Furniture("low", "CoffeeTable", 1, (3.0, 3.3, 0), 0.0, (0.6, 1.0, 0.42))
    high = Furniture("high", "CounterTop", 1, (3.0, 2.0, 0), 0.0, (0.6, 1.0, 0.92))
    house = kitchen.build_kitchen(low, high)
    visible_region = VisibleRegion(house, house.furniture_by_name["counter"])
    assert visible_region.is_visible(low) and not visible_region.is_visible(high)
