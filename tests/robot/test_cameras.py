"""The oracle's camera model agrees with rendered images."""

import math

import numpy as np
import pytest

from datagen.oracle.motion import solve_arm_joints
from datagen.render.raster import Rasteriser
from datagen.sim.scene import Scene
from datagen.world.kinematics import STOW_ARM_POSE, compute_palm_occlusion
from tests.robot.kitchen import START_POSE, add_object, create_planner


@pytest.fixture
def scene(scene_directory):
    planner, rng = create_planner()
    add_object(planner, rng, "Egg")
    return Scene.write_and_load(planner.house, scene_directory)


def build_qpos(scene, arm):
    qpos = scene.model.qpos0.copy()
    qpos[:12] = *START_POSE, *solve_arm_joints(np.array([arm]))[0], 0.022, 0.022
    return qpos


@pytest.mark.parametrize(("azimuth", "radius"), [(-0.9, 0.62), (-0.4, 0.5), (0.1, 0.6)])
def test_predicted_palm_occlusion_peaks_at_the_rendered_minimum(scene, azimuth, radius):
    rolls = np.arange(0.6, 1.9, 0.05)
    visible_areas = []
    rasteriser = Rasteriser(scene.model)
    x, y = START_POSE.x + radius * math.cos(azimuth), START_POSE.y + radius * math.sin(azimuth)
    for roll in rolls:
        qpos = build_qpos(scene, (azimuth, radius, 0.9, 0, roll))
        half_yaw = (azimuth + roll) / 2
        scene.get_object_pose(qpos, "target")[:] = x, y, 0.875, math.cos(half_yaw), 0, 0, math.sin(half_yaw)
        visible_areas.append(
            rasteriser.compute_geom_areas(qpos, "exo_camera_1")[
                scene.geom_root_body_ids == scene.model.body("target").id
            ].sum()
        )
    assert rolls[np.argmin(visible_areas)] == pytest.approx(
        rolls[compute_palm_occlusion(azimuth, radius, rolls).argmax()], abs=0.11
    )


def test_stowed_wrist_camera_shows_no_robot_part_except_the_fingers(scene):
    areas = Rasteriser(scene.model).compute_geom_areas(build_qpos(scene, STOW_ARM_POSE), "wrist_camera")
    assert areas[scene.finger_geom_mask].any() and not areas[scene.robot_geom_mask & ~scene.finger_geom_mask].any()
