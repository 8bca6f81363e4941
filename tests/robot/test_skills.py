"""Every skill works through physical contact, and an infeasible skill reports its reason."""

import math
from dataclasses import replace

import numpy as np
import pytest

from datagen.errors import RejectionError
from datagen.oracle.controller import RobotController
from datagen.oracle.dispatch import execute_and_verify, try_execute_skill
from datagen.oracle.executor import run_oracle_rollouts, simulate_plan
from datagen.oracle.skills import pick
from datagen.planning.episode_plan import CutStep, QueryPlan
from datagen.planning.skill_specs import (
    Carry,
    Close,
    GoTo,
    Lift,
    LookAround,
    LookAt,
    LookInside,
    Open,
    Pick,
    Place,
    Press,
    StoreIn,
    Visit,
)
from datagen.render.raster import Rasteriser
from datagen.render.visibility.scene_query import RasterSceneQuery
from datagen.sim.initial_states import build_initial_state
from datagen.sim.scene import Scene
from datagen.sim.simulation import Simulation
from datagen.sim.state_evaluator import StateEvaluator
from datagen.world.catalog import OBJECTS
from tests.robot.kitchen import (
    FAST_PACE,
    START_POSE,
    add_object,
    build_plan,
    create_planner,
    replace_object_position,
    simulate_steps,
)


def get_events(scene, trajectory):
    return [(event.kind, event.target) for event in StateEvaluator(scene).summarize_rollout(trajectory.qpos).events]


def get_tilt_and_height(scene, qpos):
    _, _, height, w, x, y, z = scene.get_object_pose(qpos, "target")
    return np.array([2 * (w * x + y * z), 2 * (w * y - x * z), height])


@pytest.mark.parametrize("category", sorted(OBJECTS))
def test_carry_keeps_object_in_view_and_places_it_with_its_original_tilt(scene_directory, category):
    planner, rng = create_planner()
    add_object(planner, rng, category)
    (placement,) = planner.reserve_surface_poses("counter", [category], rng)
    scene, trajectory = simulate_steps(scene_directory, planner.house, Carry("target", placement))
    assert np.linalg.norm(scene.get_object_pose(trajectory.qpos[-1], "target")[:3] - placement.pos) < 0.008
    assert get_events(scene, trajectory) == [("gripped", "target"), ("lifted", "target"), ("moved", "target")]
    initial, final = (get_tilt_and_height(scene, trajectory.qpos[frame]) for frame in (0, -1))
    assert final - np.array([0, 0, placement.pos[2] - planner.house.objects_by_name["target"].pos[2]]) == pytest.approx(
        initial, abs=4e-4
    )
    carry_qpos = trajectory.qpos[trajectory.subtasks[0].segments[-1].start_frame]
    geom_ids = Rasteriser(scene.model, 160, 120).render_geom_ids(carry_qpos, "exo_camera_1")
    rows, columns = np.nonzero((scene.geom_root_body_ids[geom_ids] == scene.model.body("target").id) & (geom_ids >= 0))
    assert rows.min() > 0 and columns.max() < 159


@pytest.mark.parametrize(
    ("receptacle", "category"),
    [("Fridge", "Bowl"), ("Dresser", "Apple"), ("SideTable", "Cellphone"), ("Hamper", "Cloth")],
)
def test_store_in_encloses_object_in_receptacle(scene_directory, receptacle, category):
    planner, rng = create_planner()
    furniture = planner.add_furniture(receptacle, rng, [1], "test")
    add_object(planner, rng, category)
    scene, trajectory = simulate_steps(
        scene_directory,
        planner.house,
        StoreIn("target", planner.reserve_receptacle_poses(furniture.name, [category])[0]),
    )
    assert (
        StateEvaluator(scene).get_symbolic_state(trajectory.qpos[-1]).get_closed_receptacle("target") == furniture.name
    )
    assert [kind for kind, target in get_events(scene, trajectory) if target == furniture.name] == ["opened", "closed"]


@pytest.mark.parametrize("appliance", ["Microwave", "CoffeeMachine", "WashingMachine", "Dryer"])
def test_presses_are_detected_and_button_returns_to_rest(scene_directory, appliance):
    planner, rng = create_planner()
    name = planner.add_furniture(appliance, rng, [1], "test").name
    scene, trajectory = simulate_steps(scene_directory, planner.house, Press(name), Press(name))
    assert get_events(scene, trajectory) == [("pressed", name)] * 2
    assert abs(trajectory.qpos[-1, scene.qpos_addresses[name]]) < 1e-4
    assert not list(RasterSceneQuery(scene).find_hidden_manipulations(trajectory.qpos, trajectory.subtasks[0].segments))


def test_button_rest_position_reveals_first_press_only_at_constant_depth(scene_directory, monkeypatch):
    planner, rng = create_planner()
    name = planner.add_furniture("Dryer", rng, [1], "test").name

    def measure_relative_spread():
        scene, trajectory = simulate_steps(scene_directory, planner.house, *[Press(name)] * 4)
        rest_positions = [trajectory.qpos[unit.end_frame, scene.qpos_addresses[name]] for unit in trajectory.subtasks]
        return np.ptp(rest_positions[1:]) / abs(rest_positions[0] - rest_positions[1])

    assert measure_relative_spread() > 0.1
    monkeypatch.setattr("datagen.oracle.skills.mechanisms._PRESS_DEPTH_RANGE", (0.9, 0.9))
    assert measure_relative_spread() < 0.001


def test_close_closes_a_laptop(scene_directory):
    planner, rng = create_planner()
    name = planner.add_furniture("Laptop", rng, [1], "test", support_name="table").name
    planner.reserve_fixture_access(name, starts_open=True)
    scene, trajectory = simulate_steps(scene_directory, planner.house, Close(name))
    assert get_events(scene, trajectory) == [("closed", name)]


def test_look_around_and_look_at_emit_distinct_events(scene_directory):
    planner, rng = create_planner()
    add_object(planner, rng, "Cellphone")
    scene, trajectory = simulate_steps(scene_directory, planner.house, Visit(1), LookAt("target"))
    assert get_events(scene, trajectory) == [("looked_around", 1), ("inspected", "target")]


def test_pace_scales_episode_duration(scene_directory):
    planner, rng = create_planner()
    add_object(planner, rng, "Egg")
    plan = build_plan(planner.house, Carry("target", planner.reserve_surface_poses("counter", ["Egg"], rng)[0]))
    scene = Scene.write_and_load(plan.house, scene_directory)
    normal_frames, slow_frames = (len(simulate_plan(scene, plan, pace).actions) for pace in (1.0, 2.0))
    assert 1.6 < slow_frames / normal_frames < 2.1


def test_failed_grasp_is_retried(scene_directory, monkeypatch):
    planner, rng = create_planner()
    add_object(planner, rng, "Mug")
    original_attempt_grasp = pick.attempt_grasp
    gripper_targets = iter([0.04, pick.GRIPPER_CLOSED_M])

    def attempt_grasp_with_next_target(*args):
        monkeypatch.setattr(pick, "GRIPPER_CLOSED_M", next(gripper_targets))
        original_attempt_grasp(*args)

    monkeypatch.setattr(pick, "attempt_grasp", attempt_grasp_with_next_target)
    _, trajectory = simulate_steps(
        scene_directory, planner.house, Carry("target", planner.reserve_surface_poses("counter", ["Mug"], rng)[0])
    )
    assert [segment.instruction.split()[0] for segment in trajectory.subtasks[0].segments].count("Pick") == 2


def test_insufficient_grip_force_rejects_the_episode(scene_directory):
    planner, rng = create_planner()
    add_object(planner, rng, "Mug")
    plan = build_plan(planner.house, Carry("target", planner.reserve_surface_poses("counter", ["Mug"], rng)[0]))
    scene = Scene.write_and_load(plan.house, scene_directory)
    scene.model.actuator("gripper").forcerange[:] = (-0.2, 50)
    with pytest.raises(RejectionError, match="grasp_failed"):
        simulate_plan(scene, plan, FAST_PACE)


def test_collision_with_neighboring_object_rejects_the_episode(scene_directory):
    planner, rng = create_planner()
    mug = add_object(planner, rng, "Mug")
    add_object(planner, rng, "Spray_Bottle", name="bottle")
    adjacent_pos = mug.pos[0] - 0.085 * np.sin(mug.yaw), mug.pos[1] + 0.085 * np.cos(mug.yaw), mug.pos[2]
    carry = Carry("target", planner.reserve_surface_poses("counter", ["Mug"], rng)[0])
    with pytest.raises(RejectionError, match="hit bottle"):
        simulate_steps(scene_directory, replace_object_position(planner.house, "bottle", adjacent_pos), carry)


@pytest.mark.parametrize(("furniture_name", "geom_prefix"), [("counter", "counter_solid"), (None, "shell_solid")])
def test_furniture_and_walls_stop_the_robot(scene_directory, furniture_name, geom_prefix):
    house = create_planner()[0].house
    scene = Scene.write_and_load(house, scene_directory)
    start = START_POSE
    controller = RobotController(scene, build_initial_state(scene, start), FAST_PACE)
    goal = house.furniture_by_name[furniture_name].pos[:2] if furniture_name else (start.x, start.y + 10)
    with pytest.raises(RejectionError, match=f"hit {geom_prefix}"):
        controller.execute_targets(base=np.linspace(start, (*goal, start.yaw), 200))
    assert math.dist(controller.current_qpos[:2], goal) > 0.3


def test_a_jammed_drawer_is_not_reported_open(scene_directory):
    planner, rng = create_planner()
    name = planner.add_furniture("Dresser", rng, [1], "test").name
    scene = Scene.write_and_load(planner.house, scene_directory)
    scene.model.joint(f"{name}_joint").range[:] = (0, 0.02)
    with pytest.raises(RejectionError, match="fixture_stuck"):
        simulate_plan(scene, build_plan(planner.house, Open(name)), FAST_PACE)


def test_aborted_oracle_rollout_reports_its_reason(scene_directory):
    planner, rng = create_planner()
    add_object(planner, rng, "Apple")
    (placement,) = planner.reserve_surface_poses("counter", ["Apple"], rng)
    house = replace_object_position(
        planner.house, "target", (0.15, 1.2, 0.75)
    )  # against the wall, behind the whole depth of the table
    house = replace(house, furniture=(replace(house.furniture[0], size=(0.8, 2.3, 0.75)), *house.furniture[1:]))
    scene, trajectory = simulate_steps(scene_directory, house, Visit(1), CutStep("cut_00", "unit"))
    (rollout,) = run_oracle_rollouts(
        scene, [(trajectory, QueryPlan("cut_00", build_plan(house, Carry("target", placement)).steps))], FAST_PACE
    )
    assert rollout.abort_reason.startswith("no_dock")
    assert rollout.summary.final_state.objects["target"].support == "table"


def create_controller(scene_directory, house):
    scene = Scene.write_and_load(house, scene_directory)
    return RobotController(scene, build_initial_state(scene, START_POSE), FAST_PACE)


def restart_controller(controller):
    """Return a new controller that is initialized from the simulator state alone."""
    return RobotController(controller.scene, controller.simulation.save_state(), FAST_PACE)


def execute_independently(controller, *skill_specs):
    outcomes = []
    for skill_spec in skill_specs:
        controller = restart_controller(controller)
        outcomes.append(try_execute_skill(skill_spec, controller).outcome)
    return outcomes, controller


@pytest.mark.parametrize("receptacle", ["Fridge", "Dresser", "Hamper"])
def test_independently_executed_skills_store_and_retrieve_an_object(scene_directory, receptacle):
    planner, rng = create_planner()
    name = planner.add_furniture(receptacle, rng, [1], "test").name
    add_object(planner, rng, "Apple")
    storage_skills = Open(name), Pick("target"), GoTo(1), LookAround(), Place("target", name), Close(name)
    outcomes, controller = execute_independently(create_controller(scene_directory, planner.house), *storage_skills)
    assert (set(outcomes), controller.get_symbolic_state().get_closed_receptacle("target")) == ({"succeeded"}, name)
    outcomes, controller = execute_independently(
        controller, Pick("target"), Lift("target", receptacle=name), Place("target", "counter")
    )
    assert outcomes == ["not_open", "succeeded", "succeeded"]
    assert controller.get_symbolic_state().objects["target"][:2] == ("on", "counter")


def test_infeasible_skill_reports_its_reason_without_moving(scene_directory):
    planner, rng = create_planner()
    fridge = planner.add_furniture("Fridge", rng, [1], "test").name
    add_object(planner, rng, "Mug")
    controller = create_controller(scene_directory, planner.house)
    skill_specs = Place("target", "counter"), Open("table"), Close(fridge), Press(fridge)
    assert [try_execute_skill(skill_spec, controller).outcome for skill_spec in skill_specs] == [
        "not_in_hand",
        "no_handle",
        "already_closed",
        "no_button",
    ]
    assert controller.frame == 0
    execute_and_verify(Pick("target"), controller)
    frame = controller.frame
    skill_specs = (Pick("target"), Open(fridge), Place("target", fridge))
    assert [try_execute_skill(skill_spec, controller).outcome for skill_spec in skill_specs] == [
        "hand_full",
        "hand_full",
        "not_open",
    ]
    assert controller.frame == frame


@pytest.mark.parametrize("skill_type", [Open, Close])
@pytest.mark.parametrize("receptacle", ["Fridge", "Dresser", "Hamper"])
def test_skill_starts_with_gripper_on_a_half_open_fixture(scene_directory, receptacle, skill_type):
    planner, rng = create_planner()
    name = planner.add_furniture(receptacle, rng, [1], "test").name
    scene, trajectory = simulate_steps(scene_directory, planner.house, Open(name))
    half_open_frame = np.argmax(trajectory.qpos[:, scene.qpos_addresses[name]] > 0.4 * scene.mechanisms[name].travel)
    simulation = Simulation(scene, trajectory.checkpoints["frame_0"].state)
    simulation.step(trajectory.actions[np.minimum(np.arange(half_open_frame + 15), half_open_frame)])
    controller = RobotController(scene, simulation.save_state(), FAST_PACE)
    assert 0.3 < controller.get_travel_fraction(name) < 0.6
    assert try_execute_skill(skill_type(name), controller) == ("succeeded", "")


@pytest.mark.parametrize("receptacle", ["Fridge", "Dresser", "SideTable", "Hamper"])
def test_look_inside_shows_contents_with_content_independent_actions(scene_directory, receptacle):
    planner, rng = create_planner()
    name = planner.add_furniture(receptacle, rng, [1], "test").name
    _, empty_trajectory = simulate_steps(scene_directory, planner.house, LookInside(name))
    for i, placement in enumerate(planner.reserve_receptacle_poses(name, ["Cellphone", "Egg"] * 2)):
        planner.add_object(["Cellphone", "Egg"][i % 2], placement, 0, f"object_{i}", "test")
    scene, full_trajectory = simulate_steps(scene_directory, planner.house, LookInside(name))
    assert np.array_equal(full_trajectory.actions, empty_trajectory.actions)
    scene_query = RasterSceneQuery(scene)
    assert all(scene_query.find_last_sighting(full_trajectory.qpos, f"object_{i}") for i in range(4))
