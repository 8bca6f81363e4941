"""A plan with `max_retries` rolls a failed subtask back, and its recording still replays exactly."""

from dataclasses import replace

import numpy as np
import pytest

from datagen.errors import RejectionError
from datagen.oracle.executor import simulate_plans
from datagen.oracle.skills import place
from datagen.planning.skill_specs import Carry
from datagen.sim.scene import Scene
from datagen.sim.simulation import Simulation
from tests.robot.kitchen import FAST_PACE, add_object, build_plan, create_planner


@pytest.fixture
def scene_and_plan(scene_directory):
    planner, rng = create_planner()
    add_object(planner, rng, "Mug")
    poses = [planner.reserve_surface_poses(support, ["Mug"], rng)[0] for support in ("counter", "table")]
    plan = build_plan(planner.house, *(Carry("target", pose) for pose in poses))
    return Scene.write_and_load(plan.house, scene_directory), plan


def drop_object_in_calls(monkeypatch, call_numbers):
    """Open the gripper in midair in those placements whose 1-based number is in `call_numbers`."""
    lower_gripper = place.lower_gripper
    calls = []

    def lower_gripper_after_drop(controller, *args):
        calls.append(controller.frame)
        if len(calls) in call_numbers:
            controller.set_gripper(0.04)
        lower_gripper(controller, *args)

    monkeypatch.setattr(place, "lower_gripper", lower_gripper_after_drop)
    return calls


def test_twins_retry_together_and_replay_exactly(scene_and_plan, monkeypatch):
    scene, plan = scene_and_plan
    calls = drop_object_in_calls(monkeypatch, {4})
    first, second = simulate_plans(scene, [replace(plan, is_lockstep=True, max_retries=1)] * 2, FAST_PACE)
    assert len(calls) == 6
    assert len(second.subtasks) == 2
    assert np.array_equal(first.actions, second.actions)
    replayed = Simulation(scene, second.checkpoints["frame_0"].state).step(second.actions)
    assert np.array_equal(replayed.qpos, second.qpos[1:])
    assert np.array_equal(replayed.qvel, second.qvel[1:])


@pytest.mark.parametrize("max_retries", [0, 1])
def test_plan_is_rejected_after_max_retries(scene_and_plan, monkeypatch, max_retries):
    scene, plan = scene_and_plan
    calls = drop_object_in_calls(monkeypatch, range(10))
    with pytest.raises(RejectionError):
        simulate_plans(scene, [replace(plan, max_retries=max_retries)], FAST_PACE)
    assert len(calls) == max_retries + 1


def test_hidden_manipulation_is_retried_from_another_base_pose(scene_and_plan):
    scene, plan = scene_and_plan
    base_poses = []

    def hide_first_pick(qpos, segments):
        for segment in segments:
            if segment.skill == "pick":
                base_poses.append(qpos[segment.end_frame, :3])
                if len(base_poses) == 1:
                    yield "hidden"

    (trajectory,) = simulate_plans(
        scene, [replace(plan, steps=plan.steps[:1], max_retries=1)], FAST_PACE, hide_first_pick
    )
    (pick,) = [segment for segment in trajectory.subtasks[0].segments if segment.skill == "pick"]
    assert np.array_equal(trajectory.qpos[pick.end_frame, :3], base_poses[1])
    assert abs(base_poses[0] - base_poses[1]).max() > 0.02
