"""Policies behind a server: their requests, the effect of their actions, and how their failures abort a run."""

import json
import socket
import threading
from contextlib import ExitStack

import gymnasium
import numpy as np
import pytest

from datagen.api import SKILLS_ENV_ID, Benchmark, ServedPolicy
from datagen.env import policy_client
from datagen.world.catalog import get_object_spec
from datagen.world.geometry import quaternion_to_yaw, transform_to_world
from datagen_tools.cli import main
from tests.generating import read_json_lines
from tests.policy.servers import plan_lift_actions, serve_policy

DIRECT_ROW_OPTIONS = "--family", "routine", "--where", "kind=direct", "--where", "cue=bare"


def create_hold_response(request, **extra):
    return {"actions": np.tile(np.r_[request["observation/joint_position"], 0], (10, 1)).astype("f4"), **extra}


@pytest.mark.parametrize("actions", ["absolute", "velocity"])
def test_ik_policy_lifts_object_with_fixed_base(dataset_root, actions):
    row = Benchmark(dataset_root).rows(family="routine", kind="direct")[0]
    target = row.holdout[0]
    requests = []
    pending_actions = []
    base_poses = []

    def handle_request(request):
        requests.append(request)
        return {"actions": np.array([pending_actions.pop(0) for _ in range(min(8, len(pending_actions)))])}

    def perform_pick(handover):
        """Plan the server's actions from the true object pose. They reach the robot only through the socket."""
        qpos = handover.rollout.qpos
        yaw = quaternion_to_yaw(target.quat)
        grasp = transform_to_world(
            get_object_spec(handover.rollout.scene.house.objects_by_name[target.obj]).grasp.pos, target.pos, yaw
        )
        planned_actions = plan_lift_actions(handover.rollout.data.ctrl[3:10], qpos[:3], grasp, yaw)
        if actions == "velocity":
            planned_actions[:, :7] = np.diff(planned_actions[:, :7], axis=0, prepend=planned_actions[:1, :7]) * 15 / 3
        pending_actions[:] = planned_actions
        policy(handover)
        base_poses.extend([qpos[:3], handover.rollout.qpos[:3]])

    with serve_policy(handle_request) as url:
        policy = ServedPolicy(url, actions=actions, scale=3)
        env = gymnasium.make(
            SKILLS_ENV_ID, root=dataset_root, cameras=(), width=224, height=168, performer=perform_pick
        )
        observation, info = env.reset(options={"id": row.query_id})
        object_id = next(item["id"] for item in observation["inventory"] if item["category"] == target.category)
        observation = env.step({"skill": "pick", "object_id": object_id})[0]
    assert (observation["outcome"], observation["holding"]) == ("succeeded", object_id)
    assert np.allclose(*base_poses, atol=1e-3)
    image = requests[0]["observation/exterior_image_1_left"]
    assert image.shape == (224, 224, 3) and not image[:28].any() and image[28:196].any(axis=(1, 2)).all()
    assert requests[0]["prompt"].startswith("Pick up the ") and requests[0]["episode_id"] == info["id"]
    assert [request["reset"] for request in requests] == [True] + [False] * (len(requests) - 1)
    assert requests[0]["observation/gripper_position"][0] < 0.02 < requests[-1]["observation/gripper_position"][0]


def test_execute_makes_two_attempts_with_custom_prompt(dataset_root, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    prompts = []
    template = "prompts.pick_and_place=pick up {object} and place it {destination}"
    main(["baseline", str(dataset_root), "textlog"])
    with serve_policy(lambda request: prompts.append(request["task"]) or create_hold_response(request)) as url:
        options = "--policy", url, "--policy-set", "steps=16", "keys.prompt=task", template, "--json"
        capsys.readouterr()
        assert main(["execute", str(dataset_root), "textlog.jsonl", *DIRECT_ROW_OPTIONS, *options]) == 0
    assert json.loads(capsys.readouterr().out)["overall"]["success"] == 0
    assert (
        len(read_json_lines(tmp_path / "rollouts.jsonl")) == 2 and len(prompts) == 2 * 2 * 2
    )  # rows, attempts, chunks
    assert all(" and place it in the " in prompt for prompt in prompts)


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (lambda _: None, "closed the connection"),
        (lambda _: threading.Event().wait(3) or None, "has not answered in 2 s"),
        (lambda _: "Traceback: out of memory", "reports an error:\nTraceback: out of memory"),
        (lambda _: b"\xc1", "other than openpi's msgpack"),
        (lambda _: {"actions": np.full((4, 8), np.nan)}, "NaN"),
        (lambda _: {"actions": np.zeros((4, 7))}, "(4, 7), where (H, 8)"),
        (lambda _: {"action": np.zeros((4, 8))}, "sent no 'actions', but ['action']"),
    ],
)
def test_server_failure_aborts_run_without_failing_row(dataset_root, tmp_path, capsys, failure, message):
    output_path = tmp_path / "rollouts.jsonl"
    prompts = []

    def run_rollout_command(url, *extra):
        options = "--policy", url, "--policy-set", "timeout_s=2", "--out", str(output_path)
        return main(["rollout", str(dataset_root), *DIRECT_ROW_OPTIONS, *options, *extra])

    def fail_after_first_request(request):
        prompts.append(request["prompt"])
        return create_hold_response(request, done=True) if len(prompts) == 1 else failure(request)

    with serve_policy(fail_after_first_request) as url:
        assert run_rollout_command(url) == 2
    assert message in capsys.readouterr().err and prompts == ["Put this away."] * 2
    assert [(line["stop"], line["steps"]) for line in read_json_lines(output_path)] == [
        ("done", 13)
    ]  # 8 steps at 15 Hz
    if message == "closed the connection":
        assert run_rollout_command(url, "--resume") == 2 and "cannot be reached" in capsys.readouterr().err
        with serve_policy(lambda request: create_hold_response(request, done=True)) as new_url:
            assert run_rollout_command(new_url, "--resume") == 2
            assert f'policy_server is "{url}" there and "{new_url}" here' in capsys.readouterr().err
            assert run_rollout_command(new_url, "--resume", "--same-policy") == 0
            assert run_rollout_command(new_url, "--resume") == 0
        assert len(read_json_lines(output_path)) == 2


def test_resume_rejects_other_policy_name(short_root, tmp_path, capsys, caplog):
    with serve_policy(lambda request: create_hold_response(request, done=True)) as url:
        command = ["rollout", str(short_root), "--policy", url, "--resume"]
        for name, expected_status in [("step-1000", 0), ("step-2000", 2), ("step-1000", 0)]:
            assert main([*command, "--policy-name", name, "--out", str(tmp_path / "named.jsonl")]) == expected_status
        assert 'policy is "step-1000" there and "step-2000" here' in capsys.readouterr().err
        assert "reused" in caplog.text and "unverified" not in caplog.text
        for _ in range(2):
            assert main([*command, "--out", str(tmp_path / "unnamed.jsonl")]) == 0
        assert "unverified" in caplog.text


def test_client_waits_for_late_server(short_root, tmp_path, monkeypatch):
    """The server starts listening only when the client logs that its first attempt has failed."""
    with ExitStack() as stack, socket.socket() as reservation:
        reservation.bind(("127.0.0.1", 0))
        port = reservation.getsockname()[1]

        def start_server(*_):
            reservation.close()
            stack.enter_context(serve_policy(lambda request: create_hold_response(request, done=True), port))

        monkeypatch.setattr(policy_client.logger, "warning", start_server)
        output_path = tmp_path / "out.jsonl"
        assert main(["rollout", str(short_root), "--policy", f"ws://127.0.0.1:{port}", "--out", str(output_path)]) == 0
    assert {line["stop"] for line in read_json_lines(output_path)} == {"done"}


@pytest.mark.parametrize(
    ("assignments", "message"),
    [
        ("fps=50", "fps=50"),
        ("prompts.pick={object.__class__}", "its fields can be"),
        ("speed=1", "is not a key"),
        ("url=a", "is not a key"),
        ("fps=5 fps=6", "each key once"),
        ("keys.wrist=prompt", "its own key"),
        ("actions=droid scale=3", "its own scale"),
    ],
)
def test_invalid_policy_setting_is_reported(dataset_root, capsys, assignments, message):
    assert (
        main(["rollout", str(dataset_root), "--policy", "ws://127.0.0.1:1", "--policy-set", *assignments.split()]) == 2
    )
    assert message in capsys.readouterr().err
