"""Sightings record where and when the camera clearly showed each body."""

from itertools import groupby
from types import SimpleNamespace

import pytest

from datagen.constants import FPS
from datagen.planning.sightings import MIN_SIGHTING_OBJECT_PX
from datagen.planning.skill_specs import Carry
from datagen.render.visibility.scene_query import RasterSceneQuery
from tests.robot.kitchen import add_object, create_planner, simulate_steps


@pytest.fixture(scope="module")
def episode(assets_root):
    """A mug is carried from the table to the counter and back. A bowl is on the counter, and an apple is parked."""
    planner, rng = create_planner()
    add_object(planner, rng, "Mug", "mug")
    add_object(planner, rng, "Bowl", "bowl", "counter")
    planner.add_object("Apple", None, 0, "parked", "test")
    carries = [Carry("mug", planner.reserve_surface_poses(name, ["Mug"], rng)[0]) for name in ("counter", "table")]
    scene, trajectory = simulate_steps(assets_root / "contexts" / "tests" / "sightings", planner.house, *carries)
    scene_query = RasterSceneQuery(scene)
    sightings = scene_query.find_sightings(trajectory.qpos)
    mug_sightings = [sighting for sighting in sightings if sighting.body == "mug"]
    return SimpleNamespace(
        qpos=trajectory.qpos, scene_query=scene_query, sightings=sightings, mug_sightings=mug_sightings
    )


def test_object_moved_twice_is_sighted_on_three_supports(episode):
    supports = [support for support, _ in groupby(sighting.support for sighting in episode.mug_sightings)]
    assert supports == ["table", "counter", "table"]


def test_all_bodies_except_the_parked_object_are_sighted(episode):
    assert {sighting.body for sighting in episode.sightings} == {"mug", "bowl", "table", "counter"}


def test_sighting_spans_a_second_and_contains_its_best_frame(episode):
    for sighting in episode.mug_sightings:
        assert sighting.last_frame - sighting.first_frame + 1 >= FPS
        assert sighting.first_frame <= sighting.best_frame <= sighting.last_frame


def test_pixel_count_matches_the_rendered_best_frame(episode):
    for sighting in episode.mug_sightings:
        qpos = episode.qpos[sighting.best_frame]
        area = episode.scene_query.compute_pixel_areas(qpos, "exo_camera_1")["mug"]
        assert sighting.pixel_count == pytest.approx(area, rel=0.1)
        assert area >= MIN_SIGHTING_OBJECT_PX
        assert episode.scene_query.compute_pixel_areas(qpos, "exo_camera_1", ["mug", "parked"]) == {"mug": area}


@pytest.mark.parametrize(
    ("body", "support"), [("mug", None), ("mug", "counter"), ("bowl", None), ("bowl", "table"), ("parked", None)]
)
def test_last_sighting_agrees_with_the_full_search(episode, body, support):
    matches = [
        sighting for sighting in episode.sightings if sighting.body == body and support in (None, sighting.support)
    ]
    last_sighting = episode.scene_query.find_last_sighting(episode.qpos, body, support)
    assert bool(last_sighting) == bool(matches)
    if last_sighting:
        assert last_sighting.support == matches[-1].support
        assert abs(last_sighting.last_frame - matches[-1].last_frame) <= 2 * FPS
