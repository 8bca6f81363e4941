"""Failed trips make the duration and motion of a stint independent of its unit count."""

import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen.api import Benchmark
from datagen.constants import FPS
from datagen.dataset.reader import Dataset
from datagen.generation.simulation import write_group_scene
from datagen.oracle.executor import simulate_plan
from datagen.oracle.motion import MotionSpeeds
from datagen.oracle.path_planner import PathPlanner
from datagen.planning.episode_plan import SubtaskPlan
from datagen.planning.skill_specs import Carry, MissedCarry, MissedPress, MissedVisit, Press, Visit
from datagen.render.raster import Rasteriser
from datagen.render.visibility.scene_query import RasterSceneQuery
from datagen.sim import assets
from datagen.sim.mjcf import get_lamp_name
from resume_gen.schema import ResumeSubtasks
from resume_gen.stints import sample_failure_counts
from tests.audit.test_audit_solvers import REVISION_1_ROOT
from tests.resume.planning import plan_groups
from tests.use.test_eval import run_mock_eval


@settings(max_examples=50, deadline=None, derandomize=True)
@given(unit_count=st.integers(1, 10), failure_count=st.integers(0, 9), seed=st.integers(0))
def test_every_failed_trip_precedes_a_unit(unit_count, failure_count, seed):
    counts = sample_failure_counts(unit_count, failure_count, np.random.default_rng(seed))
    assert len(counts) == unit_count and sum(counts) == failure_count and min(counts) >= 0


def test_successes_are_uniform_over_the_earlier_trips():
    rng = np.random.default_rng(0)
    histogram = Counter(tuple(sample_failure_counts(3, 2, rng)) for _ in range(3000))
    assert list(histogram.values()) == pytest.approx([500] * 6, abs=70)


def test_natural_timing_changes_nothing_but_the_failed_trips():
    for natural, balanced in zip(plan_groups(150, "timing=natural"), plan_groups(600), strict=False):
        steps = [
            replace(step, failed_trips=()) if isinstance(step, SubtaskPlan) else step for step in balanced.plan.steps
        ]
        assert natural.plan == replace(balanced.plan, steps=tuple(steps))


def test_trips_of_a_visit_stint_end_in_different_rooms():
    failed_count = 0
    for group in plan_groups(600):
        episode_tasks = group.schedule.episode_tasks
        for stint in episode_tasks.stints:
            if rooms := episode_tasks.tasks[stint.task_id].rooms:
                failed_rooms = [trip.room for trips in stint.failed_trips for trip in trips]
                trip_rooms = failed_rooms + [rooms[index] for index in stint.unit_indices]
                assert len(set(trip_rooms)) == len(trip_rooms)
                failed_count += len(failed_rooms)
    assert failed_count > 100


def simulate_both_outcomes(directory, skill_type, build_failed_trip):
    """Return a scene, and the trajectories of a first unit of `skill_type` without and with its own failed trip."""
    group = next(group for group in plan_groups(600) if isinstance(group.plan.steps[1].skill_spec, skill_type))
    command, unit = group.plan.steps[:2]
    assets.write_missing_assets(directory / "assets")
    (directory / "a/b").mkdir(parents=True)
    scene = write_group_scene(group, directory / "a/b")
    units = [
        replace(unit, failed_trips=()),
        replace(unit, skill_spec=build_failed_trip(unit.skill_spec), failed_trips=()),
    ]
    return scene, *(simulate_plan(scene, replace(group.plan, steps=(command, unit)), 1.0) for unit in units)


def get_segment_frames(trajectory):
    return [(segment.skill, segment.start_frame, segment.end_frame) for segment in trajectory.subtasks[0].segments]


def test_missed_carry_has_the_frames_and_the_base_and_gripper_commands_of_a_carry_and_moves_nothing(tmp_path):
    scene, carry, miss = simulate_both_outcomes(tmp_path, Carry, lambda spec: MissedCarry(spec.obj, spec.destination))
    assert get_segment_frames(miss) == get_segment_frames(carry)
    for column in (0, 1, 10):
        path_lengths = [abs(np.diff(trajectory.actions[:, column])).sum() for trajectory in (carry, miss)]
        assert path_lengths[0] == pytest.approx(path_lengths[1], abs=0.1)
    assert miss.qpos[-1, 12:] == pytest.approx(miss.qpos[0, 12:], abs=2e-3)
    (pick,) = (segment for segment in miss.subtasks[0].segments if segment.skill == "pick")
    assert not list(RasterSceneQuery(scene).find_hidden_outcomes(miss.qpos, [pick._replace(failed=True)]))


def test_missed_visit_has_the_duration_and_final_pose_of_a_visit(tmp_path):
    _, visit, miss = simulate_both_outcomes(tmp_path, Visit, lambda spec: MissedVisit(spec.room, spec.heading))
    assert len(miss.actions) == len(visit.actions)
    assert miss.actions[-1, :2] == pytest.approx(visit.actions[-1, :2])
    assert np.cos(miss.actions[-1, 2] - visit.actions[-1, 2]) == pytest.approx(1)


def test_missed_press_has_the_frames_of_a_press_but_does_not_light_the_lamp(tmp_path):
    scene, press, miss = simulate_both_outcomes(tmp_path, Press, lambda spec: MissedPress(spec.appliance))
    assert get_segment_frames(miss) == get_segment_frames(press)
    appliance = press.subtasks[0].plan.obj
    rasterizer = Rasteriser(scene.model)
    is_lamp = np.arange(scene.model.ngeom) == scene.model.geom(get_lamp_name(appliance)).id

    def measure_lit_s(trajectory):
        states = trajectory.qpos[trajectory.subtasks[0].segments[-1].start_frame :: 5]
        is_lit = [rasterizer.compute_geom_areas(qpos, "exo_camera_1", is_lamp).sum() > 20 for qpos in states]
        assert not is_lit[0] and not is_lit[-1]
        return 5 * sum(is_lit) / FPS

    assert 2.5 < measure_lit_s(press) < 5 and measure_lit_s(miss) == 0
    assert abs(miss.qpos[:, scene.qpos_addresses[appliance]]).max() < 1e-6
    (problem,) = RasterSceneQuery(scene).find_hidden_outcomes(miss.qpos, miss.subtasks[0].segments)
    assert "the success of the press" in problem


def test_robot_is_rarely_and_briefly_still(dataset_root):
    for reader in Dataset.open(dataset_root).list_episode_readers("resume"):
        is_still = ~np.diff(reader.load_trajectory_array("action"), axis=0).any(axis=1)
        edges = np.flatnonzero(np.diff(np.r_[False, is_still, False]))
        assert is_still.mean() < 0.25 and (edges[1::2] - edges[::2]).max() < 10 * FPS


def test_failed_trips_are_logged_as_failures_and_are_not_manipulations(dataset_root):
    failed_instructions = set()
    for reader in Dataset.open(dataset_root).list_episode_readers("resume"):
        subtasks = reader.load_subtasks(ResumeSubtasks)
        assert not any(segment.failed for segment in subtasks.manipulation_segments)
        failed_instructions |= {
            segment.instruction for segment in subtasks.segments if segment.failed and segment.skill != "go_to"
        }
    benchmark = Benchmark(dataset_root)
    entries = [entry for row in benchmark.rows(family="resume") for entry in benchmark.log(row)]
    assert {entry.kind for entry in entries if entry.text in failed_instructions} == {"failed"}


def test_look_around_is_exactly_one_full_turn(dataset_root):
    turns = [
        np.ptp(reader.load_trajectory_array("action", slice(step.start_frame - 1, step.end_frame + 1))[:, 2])
        for reader in Dataset.open(dataset_root).list_episode_readers("resume")
        for step in reader.load_subtasks(ResumeSubtasks).segments
        if step.skill == "look_around"
    ]
    assert turns and turns == pytest.approx([2 * np.pi] * len(turns))


def test_repeated_routes_keep_base_yaw_bounded():
    for group in plan_groups(600)[:8]:
        path_planner, pose = PathPlanner(group.plan.house, frozenset(), ()), np.array(group.plan.start_pose)
        room_center_pose = (*path_planner.occupancy_map.find_room_center(group.plan.house.rooms[0].id), 1.0)
        for goal in (room_center_pose, group.plan.start_pose) * 5:
            pose = path_planner.plan_route(pose, goal, MotionSpeeds())[-1]
            assert abs(pose[2]) < 4 * np.pi


def test_prompts_mention_failures_only_if_trips_can_fail(short_root, tmp_path):
    (view, *_) = Benchmark(short_root).views()
    assert "Only successes count" in view.notice
    _, requests = run_mock_eval(short_root, tmp_path, ["rf-v2"])
    assert len(requests) > 1 and all(view.notice in json.dumps(body) for body in requests)
    assert {view.notice for view in Benchmark(REVISION_1_ROOT).views()} == {""}
