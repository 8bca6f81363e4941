import math
import pickle

import av
import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from datagen.api import DONE, ENV_ID, Benchmark, UserError
from datagen.dataset.reader import Dataset
from tests.generating import read_json_lines
from tests.use.solvers import create_replay_policy, get_single_row_scores


@pytest.fixture
def env(short_root):
    with gymnasium.make(ENV_ID, root=short_root, cameras=()) as environment:
        yield environment


def create_idle_agent(view):
    return lambda observation: {"control": np.tile(observation["position"], (4, 1)), "done": True}


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")  # actions are MuJoCo controls, in metres and radians
@pytest.mark.filterwarnings("error")
def test_env_passes_gymnasium_checker(short_root):
    with gymnasium.make(
        ENV_ID, root=short_root, width=64, height=48, renderer="raster", render_mode="rgb_array"
    ) as env:
        check_env(env.unwrapped)


def test_stored_proofs_succeed_on_every_row(benchmark, non_main_groups_root, tmp_path):
    for index, evaluated_benchmark in enumerate((benchmark, Benchmark(non_main_groups_root))):
        output_path = tmp_path / f"{index}.jsonl"
        result = evaluated_benchmark.evaluate(
            create_replay_policy(evaluated_benchmark.proof), cameras=(), workers=2, out=output_path
        )
        assert (result.track, result.rows) == ("execution", len(evaluated_benchmark.rows()))
        cells = [cell for family in result.families.values() for cell in family.splits["group"].values()]
        assert {cell.shares["success"] for cell in cells} == {1}
        assert result == evaluated_benchmark.grade(output_path)
        assert {line["query_id"]: line["steps"] for line in read_json_lines(output_path)} == {
            row.query_id: row.oracle.steps for row in evaluated_benchmark.rows()
        }


def test_single_steps_replay_a_proof_bit_for_bit(env, short_root):
    row = Benchmark(short_root).rows()[0]
    proof = Dataset.open(short_root).get_reader_for_row(row).load_oracle_actions(row.state_id)
    env.reset(options={"id": row.query_id})
    assert {env.step(action)[1:4] for action in proof.action} == {(0, False, False)}
    assert np.array_equal(env.unwrapped._rollout.qpos, proof.final_qpos)
    assert env.step(DONE)[1:4] == (1, True, False)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(DONE)


def test_the_budget_is_enforced_to_the_step(env, short_root):
    benchmark = Benchmark(short_root)
    row = min(benchmark.rows(), key=lambda row: row.budget_steps)
    proof = benchmark.proof(row)

    def run_padded_proof(steps, *actions, done=False):
        env.reset(options={"id": row.query_id})
        padded = np.concatenate([proof, np.tile(proof[-1], (steps - len(proof), 1))])
        return [env.step(action)[1:4] for action in ({"control": padded, "done": done}, *actions)][-1]

    assert run_padded_proof(row.budget_steps - 1, DONE) == (1, True, False)
    assert run_padded_proof(row.budget_steps, done=True) == (1, True, False)
    assert run_padded_proof(row.budget_steps - 1, proof[-1]) == (0, False, True)
    assert run_padded_proof(row.budget_steps + 1, done=True) == (0, False, True)


def test_time_limit_grades_current_state(benchmark, dataset_root):
    row = benchmark.rows(kind="direct")[0]
    proof = benchmark.proof(row)
    for actions, reward in ((proof, 1), (proof[:20], 0)):
        with gymnasium.make(ENV_ID, root=dataset_root, cameras=(), max_episode_steps=2) as env:
            env.reset(options={"id": row.query_id})
            assert [env.step(part)[1:4] for part in (actions[:-1], actions[-1])] == [
                (0, False, False),
                (reward, False, True),
            ]


def test_pickled_copy_steps_and_renders_identically(short_root):
    options = {"cameras": (), "width": 64, "height": 48, "render_mode": "rgb_array_list"}
    with gymnasium.make(ENV_ID, root=short_root, **options) as env, pickle.loads(pickle.dumps(env)) as env_copy:
        start, info = env.reset(seed=3)
        _, copy_info = env_copy.reset(seed=3)
        assert info == copy_info
        turn_actions = np.tile(start["position"] + np.eye(11)[2], (5, 1))
        assert np.array_equal(env_copy.step(turn_actions)[0]["position"], env.step(turn_actions)[0]["position"])
        assert np.array_equal(frames := env.render(), env_copy.render())
        assert [frame.shape for frame in frames] == [(48, 64, 3)] * 2
        assert pickle.loads(pickle.dumps(env)).reset(seed=3)[1] == info


def test_observation_hides_full_base_rotations(short_root, copy_dataset):
    root = copy_dataset(short_root)
    row = Benchmark(root).rows()[0]
    positions = []
    for turns in (0, 3):
        simulation = Benchmark(short_root).simulation(row)
        for joints in (simulation.data.qpos, simulation.data.ctrl):
            joints[2] += turns * math.tau
        np.savez(root / row.context / row.start_state, **simulation.save_state()._asdict())
        with gymnasium.make(ENV_ID, root=root, cameras=()) as env:
            position = env.reset(options={"id": row.query_id})[0]["position"]
            positions.append([position, env.step(np.tile(position, (10, 1)))[0]["position"]])
    assert np.allclose(positions[0], positions[1], atol=1e-6)
    assert np.allclose(*positions[1], atol=0.01)  # holding the observed yaw does not undo the turns


def test_unstable_physics_ends_the_row_as_a_failure(short_root, copy_dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # MuJoCo writes its log here
    root = copy_dataset(short_root)
    benchmark = Benchmark(root)
    (row,) = benchmark.rows(kind="resume1")
    simulation = benchmark.simulation(row)
    simulation.data.qvel[0] = 1e11
    np.savez(root / row.context / row.start_state, **simulation.save_state()._asdict())
    assert (
        get_single_row_scores(benchmark.evaluate(create_idle_agent, cameras=(), kind="resume1", out="out"))[
            "stop_correct"
        ]
        == 0
    )
    assert [(line["stop"], line["steps"]) for line in read_json_lines(tmp_path / "out")] == [("unstable_physics", 0)]


def test_initial_observation_equals_query_image(short_root):
    with gymnasium.make(ENV_ID, root=short_root, cameras="wrist_camera", renderer="raster") as env:
        observation, info = env.reset(seed=1)
        assert set(observation) == {"position", "velocity", "wrist_camera"}
        assert np.array_equal(
            observation["wrist_camera"], Benchmark(short_root).view(info["id"]).picture("wrist_camera")
        )
        turned = env.step(np.tile(observation["position"] + np.eye(11)[9], (10, 1)))[0]
        assert not np.array_equal(turned["wrist_camera"], observation["wrist_camera"])


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (np.zeros(10), r"shape \(10,\)"),
        (np.zeros((0, 11)), r"shape \(0, 11\)"),
        ([0] * 5 + [math.nan] * 6, "nan at index 5"),
        ([1e12] + [0] * 10, "at index 0"),
        (None, "not numbers"),
        ("stop", "not numbers"),
        ([[0] * 11, [0]], "not an array"),
        ({"action": np.zeros(11)}, "key 'action'"),
        ({"done": "no"}, "done='no'"),
        ({"done": False}, "not numbers"),
    ],
)
def test_a_bad_action_is_refused_and_changes_nothing(env, action, message):
    before, _ = env.reset(seed=0)
    with pytest.raises(UserError, match=message):
        env.step(action)
    assert np.array_equal(env.step(DONE)[0]["position"], before["position"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cameras": ["head"]}, "no camera 'head'"),
        ({"width": 3}, "width"),
        ({"kind": "direct"}, "no row"),
        ({"camera": "wrist_camera"}, "no axis 'camera'"),
        ({"workers": 0}, "workers=0"),
    ],
)
def test_bad_options_are_refused_before_any_rollout(short_root, options, message):
    with pytest.raises(UserError, match=message):
        Benchmark(short_root).evaluate(None, **options)


def test_spawned_workers_write_rollout_videos(short_root, tmp_path):
    benchmark = Benchmark(short_root)
    options = {"cameras": ["exo_camera_2"], "width": 64, "height": 48, "renderer": "raster", "kind": "resume1"}
    assert (
        get_single_row_scores(benchmark.evaluate(create_idle_agent, workers=2, spawn=True, films=tmp_path, **options))[
            "stop_correct"
        ]
        == 1
    )
    (video_path,) = tmp_path.rglob("*.mp4")
    assert (video_path.parent.name, video_path.name) == (
        benchmark.rows(kind="resume1")[0].query_id.replace(":", "-"),
        "exo_camera_2.mp4",
    )
    with av.open(str(video_path)) as video:
        assert sum(1 for _ in video.decode(video=0)) == 5
