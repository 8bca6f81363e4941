"""A policy is tested as it was trained: with the exported sentences, on any fitting object, and by DROID's rule."""

import gymnasium
import numpy as np
import pytest

from datagen.api import DONE, ENV_ID, SKILLS_ENV_ID, Benchmark, ServedPolicy
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.oracle.controller import RobotController
from datagen.oracle.dispatch import execute_skill
from datagen.planning.skill_specs import Pick, PickAndPlace, Place
from datagen.sim.simulation import get_simulator_state
from datagen_tools.cli import main
from resume_gen.tasks.carrying import get_objects_on
from tests.policy.servers import serve_policy
from tests.policy.test_served_policies import DIRECT_ROW_OPTIONS, create_hold_response


def create_controller(rollout):
    return RobotController(
        rollout.scene, get_simulator_state(rollout.scene.model, rollout.data), rollout.task.pace, rollout
    )


@pytest.fixture
def carry_task(dataset_root):
    """A row of an episode that starts with a task of carrying equal objects, and that task."""
    index = DatasetIndex(dataset_root)
    for row in Benchmark(dataset_root).rows(family="resume"):
        if (task := index.load_subtasks(row).get_task("T1")).destination:
            return row, task
    raise AssertionError("no episode starts with a move_objects task")


def make_first_task_env(root, row, performer):
    options = {"cameras": (), "start": "frame_0", "navigation": "teleport", "width": 64, "height": 48}
    env = gymnasium.make(SKILLS_ENV_ID, root=root, performer=performer, **options)
    observation, _ = env.reset(options={"id": row.query_id})
    return env, {env.unwrapped.resolve_item_id(item["id"]): item["id"] for item in observation["inventory"]}


class LastObjectPerformer:
    """Lifts the last of the task's objects that are left, with the oracle's arm, whichever one was requested."""

    def __init__(self, task):
        self.task = task
        self.lifted_objects = []

    def __call__(self, handover):
        controller = create_controller(handover.rollout)
        if handover.stage == "pick":
            self.lifted_objects.append(
                max(get_objects_on(self.task, self.task.src_surface, controller.get_symbolic_state()))
            )
            execute_skill(Pick(self.lifted_objects[-1]), controller)
        else:
            execute_skill(Place(controller.held_object, self.task.destination), controller)


def test_any_fitting_object_completes_planned_task(dataset_root, carry_task):
    row, task = carry_task
    performer = LastObjectPerformer(task)
    env, _ = make_first_task_env(dataset_root, row, performer)
    house_objects = DatasetIndex(dataset_root).load_scene(row).house.objects_by_name
    planned_objects = sorted(obj for obj in task.actors if house_objects[obj].on == task.src_surface)[: task.n]
    outcomes = [env.step(PickAndPlace(obj, task.destination))[0]["outcome"] for obj in planned_objects]
    assert outcomes == ["succeeded"] * task.n
    assert performer.lifted_objects[0] != planned_objects[0]
    assert len(performer.lifted_objects) == task.n
    assert env.step(DONE)[1] == 1


def test_agent_places_substituted_object_by_requested_id(dataset_root, carry_task):
    row, task = carry_task
    performer = LastObjectPerformer(task)
    env, ids = make_first_task_env(dataset_root, row, performer)
    house_objects = DatasetIndex(dataset_root).load_scene(row).house.objects_by_name
    requested_id = ids[min(obj for obj in task.actors if house_objects[obj].on == task.src_surface)]
    observation = env.step({"skill": "pick", "object_id": requested_id})[0]
    assert observation["outcome"] == "succeeded"
    assert observation["holding"] == ids[performer.lifted_objects[0]] != requested_id
    observation = env.step({"skill": "place", "object_id": requested_id, "receptacle_id": ids[task.destination]})[0]
    assert (observation["outcome"], observation["holding"]) == ("succeeded", None)


def test_default_prompts_equal_recorded_instructions(dataset_root, carry_task):
    row, task = carry_task
    segments = DatasetIndex(dataset_root).load_subtasks(row).manipulation_segments
    pick, place = [segment for segment in segments if segment.obj in task.actors][:2]
    prompts = []
    with serve_policy(lambda request: prompts.append(request["prompt"]) or create_hold_response(request)) as url:

        def ask_server_then_act(handover):
            ServedPolicy(url, steps=1)(handover)
            controller = create_controller(handover.rollout)
            execute_skill(Pick(pick.obj) if handover.stage == "pick" else Place(pick.obj, place.furniture), controller)

        env, _ = make_first_task_env(dataset_root, row, ask_server_then_act)
        env.step(PickAndPlace(pick.obj, place.furniture))
    assert prompts == [pick.instruction, place.instruction]
    assert prompts[0].startswith(("Pick up a ", "Pick up an "))


def run_droid_steps(root, tmp_path, joint_action, gripper_action):
    """Return the change of joint 1 and the gripper's position after 16 steps of a constant action."""
    requests = []

    def handle_request(request):
        requests.append(request)
        action = [joint_action, 0, 0, 0, 0, 0, 0, gripper_action]
        return {"actions": np.tile(action, (8, 1)), "done": len(requests) % 3 == 0}

    output_path = tmp_path / f"{joint_action}_{gripper_action}.jsonl"
    with serve_policy(handle_request) as url:
        options = "--policy", url, "--policy-set", "actions=droid", "size=32", "--out", str(output_path)
        assert main(["rollout", str(root), *DIRECT_ROW_OPTIONS, *options]) == 0
    first, _, third = (request["observation/joint_position"][0] for request in requests[:3])
    return third - first, requests[2]["observation/gripper_position"][0]


def test_droid_actions_are_relative_to_measured_joints(dataset_root, tmp_path):
    joint_change, gripper_position = run_droid_steps(dataset_root, tmp_path, 0.2, 0.6)
    assert joint_change == pytest.approx(0.34, abs=0.02)
    assert gripper_position > 0.98
    assert run_droid_steps(dataset_root, tmp_path, 0.2, 0.5)[1] < 0.02


def test_droid_actions_are_clipped_at_one(dataset_root, tmp_path):
    changes = [run_droid_steps(dataset_root, tmp_path, action, 0)[0] for action in (0.8, 1, 5)]
    assert changes[0] < changes[1] == changes[2]


def test_render_fps_is_step_rate(short_root):
    assert gymnasium.make(ENV_ID, root=short_root, fps=10).metadata["render_fps"] == 10
    assert gymnasium.make(ENV_ID, root=short_root).metadata["render_fps"] == 25
