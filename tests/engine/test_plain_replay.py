"""A dataset can be replayed with only MuJoCo, NumPy and h5py. These tests import nothing from `datagen`."""

import json
from itertools import pairwise

import h5py
import mujoco
import numpy as np
import pytest


def replay_actions(model, state_file, actions):
    """Return the initial `qpos` of `state_file`, followed by the `qpos` after each of `actions`."""
    data = mujoco.MjData(model)
    mujoco.mj_setState(model, data, np.load(state_file)["state"], mujoco.mjtState.mjSTATE_INTEGRATION)
    frames = [data.qpos.copy()]
    for action in actions:
        data.ctrl[:] = action
        mujoco.mj_step(model, data, round(0.04 / model.opt.timestep))
        frames.append(data.qpos.copy())
    return np.array(frames)


def iter_oracle_replays(root, family):
    """Yield each row of `family` with its house, its model and the replayed frames of its oracle rollout."""
    for line in (root / "eval" / family / "queries.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        episode_directory = root / row["context"]
        model = mujoco.MjModel.from_xml_path(str(episode_directory / "scene.xml"))
        rollout = np.load(episode_directory / row["start_state"].replace("states/", "oracle/"))
        frames = replay_actions(model, episode_directory / row["start_state"], rollout["action"])
        assert frames[-1].tobytes() == rollout["final_qpos"].tobytes()
        assert len(rollout["action"]) == row["oracle"]["steps"] > 0
        yield row, json.loads((episode_directory / "house.json").read_text(encoding="utf-8")), model, frames


def get_joint_positions(model, frames, name):
    return frames[:, model.joint(name).qposadr[0]]


def get_body_positions(model, frames, body):
    start = model.jnt_qposadr[model.body(body).jntadr[0]]
    return frames[:, start : start + 3]


def get_relative_height(house, furniture_name, point):
    """Return the height of `point` as a fraction of the furniture's height, or None outside its footprint."""
    furniture_item = next(
        furniture_item for furniture_item in house["furniture"] if furniture_item["name"] == furniture_name
    )
    x, y, z = point - furniture_item["pos"]
    cos, sin = np.cos(furniture_item["yaw"]), np.sin(furniture_item["yaw"])
    depth, width, height = furniture_item["size"]
    return z / height if abs(cos * x + sin * y) < depth / 2 and abs(cos * y - sin * x) < width / 2 else None


def are_in_polygon(polygon, x, y):
    inside = np.zeros(len(x), bool)
    for (ax, ay), (bx, by) in pairwise([*polygon, polygon[0]]):
        if ay != by:
            inside ^= ((ay > y) != (by > y)) & (x < ax + (y - ay) * (bx - ax) / (by - ay))
    return inside


def count_completed_units(slot, task, house, model, frames):
    if slot["type"] == "press_button":
        is_pressed = (
            get_joint_positions(model, frames, task["button_joint"]) > model.joint(task["button_joint"]).range[1] / 2
        )
        return np.count_nonzero(is_pressed[1:] & ~is_pressed[:-1])
    if slot["type"] == "visit_rooms":
        x, y, yaw = (get_joint_positions(model, frames, name) for name in ("base_x", "base_y", "base_theta"))
        is_moving = np.hypot(np.diff(x), np.diff(y)) > 0.002
        stationary_spans = np.split(np.arange(len(x)), np.flatnonzero(is_moving) + 1)
        full_turn_frames = [span[0] for span in stationary_spans if np.ptp(yaw[span]) > 1.9 * np.pi]
        rooms = {
            room["id"]
            for room in house["rooms"]
            if are_in_polygon(room["polygon"], x[full_turn_frames], y[full_turn_frames]).any()
        }
        assert not rooms & set(slot["visited_rooms"])
        return len(rooms)
    paths = [get_body_positions(model, frames, body) for body in task["actors"]]
    moved = [path for path in paths if np.linalg.norm(path[-1] - path[0]) > 0.05]
    for path in moved:
        assert get_relative_height(house, slot["src_surface"], path[0]) is not None
        assert get_relative_height(house, slot["container"] or slot["dst_surface"], path[-1]) is not None
    return len(moved)


@pytest.mark.parametrize("kind", ["type2", "type3"])
def test_trajectory_replays_exactly_from_every_saved_state(dataset_root, kind):
    episode_directories = sorted((dataset_root / "contexts" / kind).iterdir())
    assert len(episode_directories) >= 2
    for episode_directory in episode_directories[:2]:
        model = mujoco.MjModel.from_xml_path(str(episode_directory / "scene.xml"))
        with h5py.File(episode_directory / "traj.h5") as file:
            qpos, action = file["qpos"][:], file["action"][:]
        assert action.shape == (len(qpos) - 1, 11)
        cuts = json.loads((episode_directory / "states/index.json").read_text()) if kind == "type2" else []
        saved_states = [
            ("frame_0", 0),
            *((cut["cut_id"], cut["frame"]) for cut in cuts),
            ("final_state", len(qpos) - 1),
        ]
        for (name, start), (_, end) in pairwise(saved_states):
            frames = replay_actions(model, episode_directory / f"states/{name}.npz", action[start:end])
            assert frames.tobytes() == qpos[start : end + 1].tobytes(), f"{episode_directory.name} from {name}"
        assert np.array_equal(np.load(episode_directory / "states/final_state.npz")["qpos"], qpos[-1])


def test_resume_oracle_completes_exactly_the_remaining_units(dataset_root):
    checked_task_types = set()
    for row, house, model, frames in iter_oracle_replays(dataset_root, "resume"):
        tasks = json.loads((dataset_root / row["context"] / "subtasks.json").read_text(encoding="utf-8"))["tasks"]
        for slot in row["pending"]:
            task = next(task for task in tasks if task["task_id"] == slot["task_id"])
            assert count_completed_units(slot, task, house, model, frames) == slot["r"], row["query_id"]
            checked_task_types.add(slot["type"])
    assert len(checked_task_types) >= 3


def test_routine_oracle_encloses_holdouts_in_correct_receptacle(dataset_root):
    holdout_count = 0
    for row, house, model, frames in iter_oracle_replays(dataset_root, "routine"):
        for holdout in row["holdout"]:
            path = get_body_positions(model, frames, holdout["obj"])
            receptacle_names = [
                furniture_item["name"]
                for furniture_item in house["furniture"]
                if furniture_item["kind"] == holdout["receptacle"]
            ]
            (receptacle_name,) = [
                name for name in receptacle_names if 0 < (get_relative_height(house, name, path[-1]) or 0) < 0.97
            ]
            open_fraction = (
                get_joint_positions(model, frames, f"{receptacle_name}_joint")
                / model.joint(f"{receptacle_name}_joint").range[1]
            )
            assert get_relative_height(house, holdout["surface"], path[0]) is not None
            assert open_fraction.max() > 0.5 and open_fraction[-1] < 0.03
            holdout_count += 1
    assert holdout_count == 10


def load_model_with_state(episode_directory, qpos, qvel):
    model = mujoco.MjModel.from_xml_path(str(episode_directory / "scene.xml"))
    data = mujoco.MjData(model)
    data.qpos[:], data.qvel[:] = qpos, qvel
    return model, data


@pytest.mark.parametrize("family", ["resume", "routine"])
def test_state_restored_from_qpos_qvel_and_ctrl_is_stationary(dataset_root, family):
    for line in (dataset_root / "eval" / family / "queries.jsonl").read_text(encoding="utf-8").splitlines()[:2]:
        row = json.loads(line)
        saved = np.load(dataset_root / row["context"] / row["start_state"])
        model, data = load_model_with_state(dataset_root / row["context"], saved["qpos"], saved["qvel"])
        data.ctrl[:], data.time = saved["ctrl"], saved["time"]
        mujoco.mj_step(model, data, round(1 / model.opt.timestep))
        assert abs(data.qpos - saved["qpos"]).max() < 1e-3


def test_carry_replays_from_intermediate_frame(dataset_root):
    episode_directory = min((dataset_root / "contexts" / "type3").iterdir())
    with h5py.File(episode_directory / "traj.h5") as file:
        qpos, qvel, action = file["qpos"][:], file["qvel"][:], file["action"][:]
    units = json.loads((episode_directory / "subtasks.json").read_text(encoding="utf-8"))["subtasks"]
    for unit in units[:3]:
        pick_segment, place_segment = (
            next(segment for segment in unit["segments"] if segment["instruction"].startswith(verb))
            for verb in ("Pick", "Place")
        )
        start, end = (pick_segment["end_frame"] + place_segment["start_frame"]) // 2, place_segment["end_frame"]
        model, data = load_model_with_state(episode_directory, qpos[start], qvel[start])
        for control in action[start:end]:
            data.ctrl[:] = control
            mujoco.mj_step(model, data, round(0.04 / model.opt.timestep))
        recorded, replayed = get_body_positions(model, np.array([qpos[end], data.qpos]), unit["obj"])
        assert np.linalg.norm(replayed - recorded) < 0.005
