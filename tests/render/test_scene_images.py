"""Rendering guarantees that twins and labels depend on, tested in generated scenes."""

import av
import numpy as np
import pytest
from scipy.ndimage import binary_erosion

from datagen.constants import CAMERAS
from datagen.render.kernels.geom_transforms import get_free_body_ids
from datagen.render.raster import Rasteriser
from datagen.render.view import look_at
from datagen.render.visibility.scene_query import RasterSceneQuery
from datagen.sim import assets
from datagen.sim.scene import Scene
from datagen.world.catalog import FURNITURE, OBJECTS, get_layout
from datagen.world.editing import create_single_furniture_house
from datagen.world.house import Furniture
from datagen.world.placement.planner import PlacementPlanner

RECEPTACLES = sorted(name for name, kind in FURNITURE.items() if "receptacle" in kind.tags)


@pytest.fixture(scope="module")
def scene_directory(tmp_path_factory):
    root = tmp_path_factory.mktemp("scenes")
    assets.write_missing_assets(root / "assets")
    return root / "contexts" / "type3" / "scene"


def test_image_is_independent_of_earlier_renders(episode):
    reused_rasterizer = Rasteriser(episode.scene.model)
    state = episode.qpos[episode.carry_frame]
    for other_state in episode.qpos[::-200]:
        list(reused_rasterizer.render_frames([other_state, other_state], CAMERAS[1]))
        reused_rasterizer.compute_geom_areas(other_state, CAMERAS[0])
    for camera in CAMERAS:
        assert np.array_equal(
            reused_rasterizer.picture(state, camera), Rasteriser(episode.scene.model).picture(state, camera)
        )


def test_incremental_frames_match_full_renders(episode):
    model = episode.scene.model
    start = episode.carry_frame
    states = episode.qpos[start - 40 : start + 40 : 8].copy()
    states[:, :3] = episode.qpos[start, :3]
    frames = Rasteriser(model).render_frames(states, CAMERAS[0])
    changed_pixel_count = 0
    previous_frame = next(frames).copy()
    reference_rasterizer = Rasteriser(model)
    for state in states[1:]:
        frame = next(frames)
        reference_frame = next(reference_rasterizer.render_frames([state], CAMERAS[0]))
        assert np.sum(np.abs(frame.astype(int) - reference_frame) > 12) < 60  # Motion below 0.1 mm is not rendered.
        changed_pixel_count = changed_pixel_count + np.sum(frame != previous_frame)
        previous_frame = frame.copy()
    assert changed_pixel_count > 20_000


@pytest.fixture(scope="module")
def shading_frames(episode):
    """One state rendered at the full shading rate, coarsely, and in the frame that follows the coarse one."""
    model = episode.scene.model
    state = episode.qpos[episode.carry_frame]
    rasterizer = Rasteriser(model)
    fine = next(rasterizer.render_frames([state], CAMERAS[0])).astype(int)
    coarse, next_frame = (
        frame.astype(int) for frame in rasterizer.render_frames([state, state], CAMERAS[0], coarse_frames={0})
    )
    return fine, coarse, next_frame


def test_coarse_frame_does_not_affect_next_frame(shading_frames):
    fine, _, next_frame = shading_frames
    assert np.array_equal(next_frame, fine)


def test_coarse_shading_changes_only_background_slightly(episode, shading_frames):
    fine, coarse, _ = shading_frames
    model = episode.scene.model
    state = episode.qpos[episode.carry_frame]
    error = np.abs(coarse - fine)[:480]
    body_ids = model.geom_bodyid[Rasteriser(model).render_geom_ids(state, CAMERAS[0])]
    free_body_mask = binary_erosion(np.isin(model.body_rootid[body_ids], get_free_body_ids(model)), iterations=2)
    assert free_body_mask.any() and not error[free_body_mask].any()
    assert 0 < error.mean() < 3


def test_video_frame_colors_match_rgb_image(episode):
    rasterizer = Rasteriser(episode.scene.model, 330, 250)
    state = episode.qpos[episode.carry_frame]
    frame = av.VideoFrame.from_ndarray(next(rasterizer.render_frames([state], CAMERAS[0])), format="yuv420p")
    decoded = frame.to_ndarray(format="rgb24", src_colorspace="itu601").astype(int)
    assert np.abs(decoded - rasterizer.picture(state, CAMERAS[0])).mean() < 2.5


@pytest.mark.parametrize("kind", RECEPTACLES)
def test_enclosed_object_is_visible_only_when_receptacle_is_open(kind, scene_directory):
    furniture = Furniture("receptacle", kind, 0, (0.0, 0.0, 0.0), 0.0, FURNITURE[kind].size)
    planner = PlacementPlanner(create_single_furniture_house(furniture))
    planner.add_object("Apple", None, 0, "apple", "to hide")
    scene = Scene.write_and_load(planner.house, scene_directory)
    rasterizer = Rasteriser(scene.model, 320, 240)
    low, high = get_layout(furniture).compartment.box
    parked = scene.model.qpos0.copy()
    parked[:2] = 40
    radius = OBJECTS["Apple"].size[0] / 2
    center = np.add(low, high) / 2
    eyes = [(x, y, z) for x, y in ((0.9, 0), (0.7, 0.7), (0.7, -0.7), (0.45, 0.1)) for z in (center[2], 1.45)]
    views = [look_at(eye, center, 70) for eye in eyes]
    empty_images = [rasterizer.picture(parked, view) for view in views]
    state = parked.copy()
    for y in (low[1] + radius, high[1] - radius, center[1]):
        scene.get_object_pose(state, "apple")[:3] = high[0] - radius, y, low[2]
        assert all(
            np.array_equal(rasterizer.picture(state, view), expected)
            for view, expected in zip(views, empty_images, strict=True)
        )

    scene.get_object_pose(state, "apple")[0] = (
        center[0] + get_layout(furniture).compartment.moves * scene.mechanisms["receptacle"].travel
    )
    state[scene.qpos_addresses["receptacle"]] = scene.mechanisms["receptacle"].travel
    view = look_at(
        (center[0] + 0.55, 0, 1.7 if kind != "Fridge" else high[2]), scene.get_object_pose(state, "apple")[:3]
    )
    apple_mask = scene.model.geom_bodyid[rasterizer.render_geom_ids(state, view)] == scene.model.body("apple").id
    assert apple_mask.sum() > 50
    assert rasterizer.picture(state, view)[80:160, 120:200].max(axis=2).mean() > 70


def test_scene_query_reports_carried_object_as_visible(episode):
    scene_query = RasterSceneQuery(episode.scene)
    state = episode.qpos[episode.carry_frame].copy()
    visible_bodies = scene_query.get_visible_bodies(state, "wrist_camera")
    assert episode.carried_object in visible_bodies
    assert (
        visible_bodies
        <= scene_query.get_bodies_in_view(state, "wrist_camera")
        <= {*episode.scene.house.objects_by_name, *episode.scene.house.furniture_by_name}
    )


def test_scene_query_omits_parked_object(episode):
    scene_query = RasterSceneQuery(episode.scene)
    state = episode.qpos[episode.carry_frame].copy()
    episode.scene.get_object_pose(state, episode.carried_object)[:2] = -30
    assert not any(episode.carried_object in scene_query.get_bodies_in_view(state, camera) for camera in CAMERAS)


def test_tiny_body_is_in_view_but_not_visible(episode):
    scene_query = RasterSceneQuery(episode.scene)
    barely_visible = set()
    for state in episode.qpos[::40]:
        barely_visible |= scene_query.get_bodies_in_view(state, CAMERAS[0]) - scene_query.get_visible_bodies(
            state, CAMERAS[0]
        )
    assert barely_visible
