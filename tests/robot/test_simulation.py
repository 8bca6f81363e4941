"""The kinematics agree with MuJoCo, and saved states replay exactly."""

from dataclasses import replace

import mujoco
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from datagen.constants import CAMERAS
from datagen.planning.episode_plan import CutStep
from datagen.planning.skill_specs import Carry, Visit
from datagen.sim.initial_states import build_initial_state
from datagen.sim.scene import Scene
from datagen.sim.simulation import Simulation
from datagen.sim.state_evaluator import StateEvaluator
from datagen.world.kinematics import solve_ik
from tests.robot.kitchen import START_POSE, add_object, build_kitchen, create_planner, simulate_steps


@pytest.fixture(scope="module")
def scene(assets_root):
    planner, rng = create_planner()
    for kind in ("Fridge", "Dresser"):
        planner.add_furniture(kind, rng, [1], "test")
    add_object(planner, rng, "Egg")
    return Scene.write_and_load(planner.house, assets_root / "contexts" / "tests" / "furnished")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.tuples(st.floats(-2, 2), st.floats(0.3, 0.72), st.floats(0.5, 1.3), st.floats(0, 1.2), st.floats(-2, 3)))
def test_inverse_kinematics_reaches_the_target_pose(scene, pose):
    azimuth, radius, height, tilt, _ = pose
    data = mujoco.MjData(scene.model)
    assume(solve_ik(np.array(pose), data.qpos[3:10]))
    mujoco.mj_kinematics(scene.model, data)
    outward = np.array([np.cos(azimuth), np.sin(azimuth)])
    assert data.site("gripper").xpos == pytest.approx([*radius * outward, height], abs=1e-5)
    assert data.site("gripper").xmat[2::3] == pytest.approx([*np.sin(tilt) * outward, -np.cos(tilt)], abs=1e-5)


def test_poses_agree_with_mujoco(scene):
    data = mujoco.MjData(scene.model)
    mujoco.mj_integratePos(scene.model, data.qpos, np.random.default_rng(0).normal(size=scene.model.nv), 1.0)
    mujoco.mj_kinematics(scene.model, data)
    mujoco.mj_camlight(scene.model, data)
    poses = dict(scene.iter_world_poses(data.qpos[None]))
    assert len(poses) == 8
    for name, (pose,) in poses.items():
        view = data.camera(name) if name in CAMERAS else data.site(name) if name == "gripper" else None
        view = view or data.body("robot_base" if name == "base" else name)
        matrix = np.empty(9)
        mujoco.mju_quat2Mat(matrix, pose[3:])
        assert np.r_[pose[:3], matrix] == pytest.approx(np.r_[view.xpos, view.xmat], abs=1e-9), name


def test_initial_state_does_not_drift(scene):
    initial_state = build_initial_state(scene, START_POSE)
    frames = Simulation(scene, initial_state).step(np.tile(initial_state.ctrl, (100, 1)))
    assert abs(frames.qpos - initial_state.qpos).max() < 1e-3


def test_object_relation_follows_qpos(scene):
    state_evaluator = StateEvaluator(scene)
    qpos = build_initial_state(scene, START_POSE).qpos
    egg_pose = scene.get_object_pose(qpos, "target")
    assert state_evaluator.get_symbolic_state(qpos).objects["target"][:2] == ("on", "table")
    for pos, relation in [((2.0, 1.0, 0.0), "fallen"), ((-5.0, 0.0, 0.0), "parked")]:
        egg_pose[:3] = pos
        assert state_evaluator.get_symbolic_state(qpos).objects["target"].relation == relation


def test_fixture_state_follows_qpos(scene):
    state_evaluator = StateEvaluator(scene)
    qpos = build_initial_state(scene, START_POSE).qpos
    for joint, fixture_state in [(0.002, "closed"), (0.05, "ajar"), (0.4, "open")]:
        qpos[scene.qpos_addresses["chestofdrawers_added_1"]] = joint
        assert state_evaluator.get_symbolic_state(qpos).fixtures["chestofdrawers_added_1"] == fixture_state


def test_a_saved_state_replays_bit_for_bit(scene_directory):
    planner, rng = create_planner()
    add_object(planner, rng, "Potato")
    outbound_carry, return_carry = (
        Carry("target", planner.reserve_surface_poses(name, ["Potato"], rng)[0]) for name in ("counter", "table")
    )
    scene, trajectory = simulate_steps(
        scene_directory, planner.house, outbound_carry, CutStep("cut_00", "unit"), return_carry
    )
    frame, state = trajectory.checkpoints["cut_00"]
    assert np.array_equal(Simulation(scene, state).step(trajectory.actions[frame:]).qpos, trajectory.qpos[frame + 1 :])


def test_markup_in_names_is_escaped(scene_directory):
    name = 'a"/><geom size="9" &'
    renamed_house = replace(build_kitchen(), name=name, furniture=(replace(build_kitchen().furniture[0], name=name),))
    scene, _ = simulate_steps(scene_directory, renamed_house, Visit(1))
    assert scene.model.body(name).geomnum > 0
