"""Skills called by name and id, as an agent calls them."""

import gc
import pickle
import weakref

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from datagen.api import DONE, SKILLS_ENV_ID, Benchmark, UserError
from datagen.env.skill_env import SKILL_NAMES
from datagen.oracle.controller import RobotController
from datagen.oracle.dispatch import execute_skill
from datagen.planning.skill_specs import Pick, Place
from datagen.sim.simulation import get_simulator_state


@pytest.fixture
def direct_row(benchmark):
    return benchmark.rows(kind="direct")[0]


def make_env(root, **options):
    return gymnasium.make(SKILLS_ENV_ID, root=root, cameras=(), **options)


def find_item_id(observation, category):
    return next(item["id"] for item in observation["inventory"] if item["category"] == category)


def create_put_away_calls(env, observation, row):
    """Return the skill calls that solve the direct row `row`."""
    (holdout,) = row.holdout
    body = next(evidence.receptacle_id for evidence in row.evidence if evidence.receptacle == holdout.receptacle)
    receptacle_id = next(
        item["id"] for item in observation["inventory"] if env.unwrapped.resolve_item_id(item["id"]) == body
    )
    calls = [("open", None), ("pick_and_place", find_item_id(observation, holdout.category)), ("close", None)]
    return [{"skill": skill, "object_id": object_id, "receptacle_id": receptacle_id} for skill, object_id in calls]


@pytest.mark.filterwarnings("error")
def test_env_passes_gymnasium_checker_and_is_picklable(short_root):
    with gymnasium.make(SKILLS_ENV_ID, root=short_root, width=64, height=48, render_mode="rgb_array") as env:
        check_env(env.unwrapped)
        assert pickle.loads(pickle.dumps(env)).reset(seed=0)[0]["outcome"] is None


def test_closed_env_is_freed_without_garbage_collection(short_root):
    gc.disable()
    try:
        with make_env(short_root) as env:
            env.reset(seed=0)
        env_reference = weakref.ref(env.unwrapped)
        del env
        assert env_reference() is None
    finally:
        gc.enable()


def test_a_row_is_solved_by_driving_or_by_teleport_for_about_the_same_steps(dataset_root, direct_row):
    step_counts = []
    frame_counts = []
    for navigation in ("drive", "teleport"):
        env = make_env(dataset_root, navigation=navigation)
        observation, _ = env.reset(options={"id": direct_row.query_id})
        assert {env.step(call)[0]["outcome"] for call in create_put_away_calls(env, observation, direct_row)} == {
            "succeeded"
        }
        assert env.step(DONE)[1:4] == (1, True, False)
        step_counts.append(env.unwrapped._rollout.step_count)
        frame_counts.append(len(env.unwrapped._rollout.qpos_history))
    assert step_counts[1] == pytest.approx(step_counts[0], rel=0.02)
    assert frame_counts[1] < 0.9 * frame_counts[0]


def test_twins_share_inventory_of_visible_objects_without_body_names(benchmark, dataset_root, direct_row):
    env = make_env(dataset_root)
    observation, twin_observation = (
        env.reset(options={"id": name})[0] for name in (direct_row.query_id, direct_row.twin)
    )
    assert observation == twin_observation
    house = benchmark.simulation(direct_row).scene.house
    listed_objects = {
        env.unwrapped.resolve_item_id(item["id"]) for item in twin_observation["inventory"]
    } & house.objects_by_name.keys()
    assert direct_row.holdout[0].obj in listed_objects
    assert len(listed_objects) < sum(obj.room is not None for obj in house.objects) / 2
    assert not any(obj in str(observation) for obj in house.objects_by_name)


def test_invalid_call_reports_reason_and_changes_nothing(dataset_root, direct_row):
    env = make_env(dataset_root)
    start, _ = env.reset(options={"id": direct_row.query_id})
    obj, fridge, room = (
        find_item_id(start, category) for category in (direct_row.holdout[0].category, "Fridge", "Room")
    )
    for outcome, call in {
        "unknown_skill": {"skill": "fly"},
        "unknown_id": {"skill": "pick", "object_id": direct_row.holdout[0].obj},
        "missing_id": {"skill": "navigate"},
        "wrong_kind_of_id": {"skill": "pick", "object_id": room},
        "not_in_hand": {"skill": "place", "receptacle_id": fridge},
        "not_open": {"skill": "pick_and_place", "object_id": obj, "receptacle_id": fridge},
        "no_button": {"skill": "press", "object_id": fridge},
    }.items():
        assert env.step(call)[0] == start | {"outcome": outcome}
    assert env.unwrapped._rollout.step_count == 0
    with pytest.raises(UserError, match="not a dict with a skill"):
        env.step("pick")


def test_a_skill_that_outlasts_the_budget_ends_the_row(dataset_root, direct_row):
    env = make_env(dataset_root, budget=0.01)
    env.reset(options={"id": direct_row.query_id})
    observation, *ending, _ = env.step({"skill": "look_around"})
    assert (observation["outcome"], *ending) == ("stopped", 0, False, True)
    assert [frame for frame, _ in env.unwrapped.render_last_call("exo_camera_1", 10)][:2] == [10, 20]


def test_random_calls_return_outcomes_without_ending_row(short_root):
    env = make_env(short_root, budget=100, navigation="teleport")
    rng = np.random.default_rng(0)
    outcomes = set()
    observation, _ = env.reset(seed=0)
    for skill in rng.choice(SKILL_NAMES[:-1], 40):
        ids = [item["id"] for item in observation["inventory"]]
        call = {"skill": skill, "object_id": rng.choice(ids[-12:]), "receptacle_id": rng.choice(ids)}
        observation, _, terminated, truncated, _ = env.step(call)
        assert not terminated and not truncated
        outcomes.add(observation["outcome"])
    assert "succeeded" in outcomes and len(outcomes) > 3


def test_performer_gets_second_attempt_after_failure(benchmark, dataset_root, direct_row):
    handovers = []

    def perform_after_first_attempt(handover):
        """Fail the first attempt by not moving, and then execute every stage with the oracle."""
        handovers.append(handover)
        rollout = handover.rollout
        obj = direct_row.holdout[0].obj
        assert not handover.is_done()
        if len(handovers) > 1:
            controller = RobotController(
                rollout.scene, get_simulator_state(rollout.scene.model, rollout.data), 0.7, rollout
            )
            receptacle = next(
                name
                for name, state in controller.get_symbolic_state().fixtures.items()
                if state == "open" and name in evidence_receptacles
            )
            execute_skill(Pick(obj) if handover.stage == "pick" else Place(obj, receptacle), controller)

    env = make_env(dataset_root, performer=perform_after_first_attempt, budget=2)
    evidence_receptacles = {evidence.receptacle_id for evidence in direct_row.evidence}
    observation, _ = env.reset(options={"id": direct_row.query_id})
    assert {env.step(call)[0]["outcome"] for call in create_put_away_calls(env, observation, direct_row)} == {
        "succeeded"
    }
    assert [handover.stage for handover in handovers] == ["pick", "pick", "place"]
    assert all(
        handover.source.startswith("the ") and handover.destination.startswith("in the ") for handover in handovers
    )
    assert env.step(DONE)[1] == 1


def test_results_say_that_the_base_was_teleported(short_root, tmp_path):
    benchmark = Benchmark(short_root)
    output_path = tmp_path / "rollouts.jsonl"
    benchmark.evaluate(lambda view: lambda _: DONE, track="skills", navigation="teleport", cameras=(), out=output_path)
    assert "teleported" in str(benchmark.grade(output_path))
