"""The corruptions that need more than one line, and their helpers. `editor` is a `DatasetEditor`."""

import re

import numpy as np
from PIL import Image

from datagen.render import encoding
from datagen.world.catalog import OBJECTS
from tests.validate.dataset_editor import create_offset, increment, replace_file

FIRST_STATE_PATH = "states/frame_0.npz"
FINAL_STATE_PATH = "states/final_state.npz"
WELD_XML = '<equality><weld body1="robot_base" body2="hand" active="false"/>'
TINY_OFFSET = 1e-12
LARGE_Z_OFFSET = (0.0, 0.0, 5.0)


def duplicate_first_row(editor):
    text = (editor.eval_directory / "queries.jsonl").read_text()
    replace_file(editor.eval_directory / "queries.jsonl", text + text.splitlines()[0])


def remove_camera_pose_table(editor):
    with editor.edit_trajectory() as file:
        del file["cameras/wrist_camera/pose"]


def corrupt_mesh(editor):
    replace_file(editor.root / "assets/panda/hand.stl", b"not a mesh")


def remove_lines(editor, file, marker):
    kept_lines = [
        line for line in (editor.eval_directory / file).read_text().splitlines(keepends=True) if marker not in line
    ]
    replace_file(editor.eval_directory / file, "".join(kept_lines))


def get_first_object(editor):
    return editor.read_json("subtasks.json")["subtasks"][0]["obj"]


def get_carried_object(editor):
    return editor.row["pending"][-1]["done_units"][0]["obj"]


def get_task_field_path(editor):
    return f"tasks.{int(editor.row['pending'][-1]['task_id'][1:]) - 1}"


def make_oracle_idle(editor):
    """Replace the oracle's actions with valid ones that keep the robot still."""
    with np.load(editor.episode_directory / editor.state_path) as state:
        editor.set_array(editor.oracle_path, "action", np.tile(state["ctrl"], (5, 1)))


def set_final_qpos_to_start(editor):
    with np.load(editor.episode_directory / editor.state_path) as state:
        editor.set_array(editor.oracle_path, "final_qpos", state["qpos"])


def freeze_first_unit(editor):
    with editor.edit_trajectory() as file:
        end = editor.read_json("subtasks.json")["subtasks"][0]["end_frame"]
        file["qpos"][1 : end + 1] = np.tile(file["qpos"][0], (end, 1))


def change_commanded_count(editor):
    pending_task = editor.row["pending"][-1]
    word = {3: "three", 4: "four", 5: "five"}[pending_task["n"]]
    editor.replace_in_labels(pending_task["utterance"], pending_task["utterance"].replace(word, "six"))


def name_destination_as_source(editor):
    """Make the first pick instruction name the furniture on which the object is then placed."""
    with editor.edit_json(editor.episode_directory / "subtasks.json") as data:
        segments = next(unit["segments"] for unit in data["subtasks"] if _has_pick_segment(unit))
        pick, place = (segment for segment in segments if segment["instruction"].startswith(("Pick", "Place")))
        destination = re.split(" (?:in|on) ", place["instruction"], maxsplit=1)[1]
        pick["instruction"] = f"{pick['instruction'].partition(' from ')[0]} from {destination}"


def _has_pick_segment(unit):
    return any(segment["skill"] == "pick" for segment in unit["segments"])


def make_navigation_ambiguous(editor):
    with editor.edit_json(editor.episode_directory / "subtasks.json") as data:
        for segment in (segment for unit in data["subtasks"] for segment in unit["segments"]):
            if segment["instruction"].startswith("Navigate"):
                segment["instruction"] = "Navigate to the table."


def change_commanded_source(editor):
    utterance = editor.row["pending"][-1]["utterance"]
    editor.replace_in_labels(utterance, re.sub("from .+ and place", "from the bathtub and place", utterance))


def rotate_room_polygons(editor):
    with editor.edit_json(editor.episode_directory / "house.json") as house:
        polygons = [room["polygon"] for room in house["rooms"]]
        for room, polygon in zip(house["rooms"], polygons[1:] + polygons[:1], strict=True):
            room["polygon"] = polygon


def increment_supply_counts(editor):
    """Change the supply labels so that they agree with each other, but not with the state."""
    editor.set_pending_field("supply_detail.on", increment)
    editor.set_pending_field("remaining_supply", increment)
    editor.set_pending_field("pre_existing.src", increment)
    editor.set_subtasks_field(f"{get_task_field_path(editor)}.k_src", increment)


def remove_task_actors(editor):
    editor.set_subtasks_field(f"{get_task_field_path(editor)}.actors", None)


def raise_first_holdout(editor):
    editor.translate_object(editor.state_path, editor.row["holdout"][0]["obj"], (0.0, 0.0, 0.01))


def remove_command_delays(editor):
    for index, unit in enumerate(editor.read_json("subtasks.json")["subtasks"][:-1], start=1):
        editor.set_subtasks_field(f"commands.{index}.frame", unit["end_frame"] + 1)


def mark_evidence_as_observed(editor):
    """Label the first evidence as observed, over frames in which its object is still on its surface."""
    editor.set_subtasks_field("commands.0.kind", "look")
    editor.set_subtasks_field("evidence.0", lambda item: item | {"surface": None, "end_frame": 100})


def rotate_start_pose(editor):
    editor.set_array(editor.state_path, "qpos", create_offset(2, 1.5))
    editor.set_array(editor.state_path, "state", create_offset(3, 1.5))


def get_wrong_receptacle(editor):
    return next(kind for kind in editor.row["receptacle_options"] if kind != editor.row["holdout"][0]["receptacle"])


def copy_twin_answers(editor):
    twin = editor.read_json(
        editor.episode_directory.with_name(editor.read_json("subtasks.json")["twin"]) / "rows.json"
    )["queries.jsonl"]
    editor.set_row_field("holdout", next(row for row in twin if row["kind"] == editor.row["kind"])["holdout"])


def rotate_query_image(editor):
    path = editor.episode_directory / editor.row["query_images"]["exo_camera_1"]
    with Image.open(path) as image:
        rotated = image.rotate(180)
    path.unlink()
    rotated.save(path)


def truncate_file(path, kept_fraction=0.9):
    data = path.read_bytes()
    replace_file(path, data[: int(len(data) * kept_fraction)])


def swap_videos(editor):
    replace_file(
        editor.episode_directory / "exo_camera_1.mp4", (editor.episode_directory / "wrist_camera.mp4").read_bytes()
    )


def get_finished_errand(editor):
    errand = editor.read_json("subtasks.json")["errands"][0]
    return {key: errand[key] for key in ("task_id", "type", "target", "text")} | {"done": True}


def undo_errands(editor):
    """Replace the final state with the first, and move the errands' objects off their surfaces."""
    replace_file(
        editor.episode_directory / FINAL_STATE_PATH, (editor.episode_directory / FIRST_STATE_PATH).read_bytes()
    )
    for errand in editor.read_json("subtasks.json")["errands"]:
        if errand["src_surface"]:
            editor.translate_object(FINAL_STATE_PATH, errand["target"], LARGE_Z_OFFSET)


def format_holdout_mention(editor):
    return f"Never mind the {OBJECTS[editor.row['holdout'][0]['category']].noun}."


def shorten_video(path):
    """Replace `path` with a valid video that has too few frames."""
    path.unlink()
    black = encoding.convert_rgb_to_yuv(np.zeros((480, 640, 3), np.uint8))
    encoding.write_video(
        path,
        encoding.COLOR_CODEC,
        (640, 480),
        [encoding.encode_segment(encoding.COLOR_CODEC, (640, 480), [black], [1])],
    )
