"""Each of rearrange's checks detects the corruption that it is written for."""

import numpy as np
import pytest

from datagen.errors import RejectionError
from datagen.generation.simulation import run_group_oracle_rollouts, simulate_trajectories, write_group_scene
from datagen.generation.spec_loading import load_spec
from datagen.sim import assets
from rearrange_gen.generator import RearrangeGenerator
from tests.rearrange import test_lifelong_episode
from tests.resume.planning import plan_with_retries
from tests.validate.dataset_editor import DatasetEditor, copy_with_hard_links, increment, negate

TARGET = "find_target"
DISTRACTOR = "find_distractor"
MOVED = "restore_moved"
DISPLACED = "restore_displaced"


def find_other_surface(editor, excluded_id):
    return next(
        location
        for location in editor.read_json("subtasks.json")["places"]
        if location["surface_id"] != excluded_id and not location["inside"]
    )


def set_wrong_answer(editor):
    location = find_other_surface(editor, editor.row["answers"][0]["surface_id"])
    for key in ("room", "surface", "surface_id"):
        editor.set_row_field(f"answers.0.{key}", location[key])


def edit_state_override(path, change):
    def corrupt(editor):
        index = [entry["cut_id"] for entry in editor.read_json("states/index.json")].index(editor.state_path[7:-4])
        editor.set_json_field("states/index.json", f"{index}.built.{path}", change)

    return corrupt


def change_object_style(editor):
    names = [obj["name"] for obj in editor.read_json("house.json")["objects"]]
    editor.set_json_field("house.json", f"objects.{names.index(editor.row['answers'][0]['obj'])}.style", increment)


def point_robot_at_answer(editor):
    """Set the base pose of the row's state to the one at the answer's `last_seen_frame`."""
    with editor.edit_trajectory() as file:
        pose = file["qpos"][editor.row["answers"][0]["last_seen_frame"], :3]
    editor.set_array(editor.state_path, "qpos", lambda qpos: np.concatenate([pose, qpos[3:]]))
    editor.set_array(editor.state_path, "state", lambda state: np.concatenate([state[:1], pose, state[4:]]))


def show_answer_during_chores(editor):
    with editor.edit_trajectory() as file:
        file["qpos"][-100:-1, :3] = file["qpos"][editor.row["answers"][0]["last_seen_frame"], :3]


CORRUPTIONS = [
    ("bodies_exist", TARGET, lambda editor: editor.set_row_field("answers.0.obj", "ghost")),
    ("bodies_exist", TARGET, lambda editor: editor.set_subtasks_field("moves.0.source", "ghost")),
    ("places_named", TARGET, lambda editor: editor.set_subtasks_field("places.0.surface", "bathtub")),
    (
        "moves_made",
        TARGET,
        lambda editor: editor.set_subtasks_field(
            "moves.0.source", lambda location: find_other_surface(editor, location)["surface_id"]
        ),
    ),
    ("moves_made", TARGET, lambda editor: editor.set_subtasks_field("commands.0.text", "Pick something up.")),
    ("moves_varied", TARGET, lambda editor: editor.set_subtasks_field("moves", lambda moves: moves[:3])),
    ("ending_unrelated", TARGET, lambda editor: editor.set_run_field("config.family.context_minutes", 30.0)),
    (
        "ending_unrelated",
        TARGET,
        lambda editor: editor.set_subtasks_field(
            "commands.-1.text", editor.read_json("subtasks.json")["commands"][0]["text"]
        ),
    ),
    ("answers_true", DISTRACTOR, set_wrong_answer),
    ("answers_true", MOVED, set_wrong_answer),
    ("answers_true", TARGET, lambda editor: editor.set_row_field("axes.hidden", negate)),
    ("answers_true", DISPLACED, lambda editor: editor.set_row_field("place_options", lambda options: options[1:])),
    ("kind_true", DISTRACTOR, lambda editor: editor.set_row_field("kind", TARGET)),
    ("kind_true", TARGET, change_object_style),
    ("kind_true", MOVED, lambda editor: editor.set_row_field("query", lambda query: f"{query} It was on the desk.")),
    ("standby_state", DISPLACED, edit_state_override("place", [])),
    ("standby_state", TARGET, edit_state_override("base.0", increment)),
    ("answers_seen", DISTRACTOR, lambda editor: editor.set_row_field("answers.0.last_seen_frame", increment)),
    ("answers_seen", DISTRACTOR, point_robot_at_answer),
    ("places_shown", DISTRACTOR, show_answer_during_chores),
    ("proof_works", TARGET, lambda editor: editor.set_array(editor.oracle_path, "action", lambda action: action[:50])),
]


@pytest.mark.parametrize(("check", "kind", "corrupt"), CORRUPTIONS)
def test_check_detects_its_corruption(rearrange_root, tmp_path, check, kind, corrupt):
    root = copy_with_hard_links(rearrange_root, tmp_path / "editor")
    editor = DatasetEditor(root, kind.partition("_")[0], lambda row: row["kind"] == kind)
    editor.family = "rearrange"
    corrupt(editor)
    assert editor.get_findings(check)


def test_every_check_has_a_corruption():
    tested_checks = {check for check, _, _ in CORRUPTIONS + test_lifelong_episode.CORRUPTIONS}
    # `evidence_spread` needs more rows than a short episode has, so it has a test of its own.
    assert {check.name for check in RearrangeGenerator.checks} == tested_checks | {"evidence_spread"}


def test_episode_is_rejected_if_chores_show_an_answer(tmp_path):
    spec = load_spec("rearrange", ["n_moved=6"])
    group = plan_with_retries(spec.generator, spec.source.load_house(1, 0), 1, 0)
    assets.write_missing_assets(tmp_path / "assets")
    scene = write_group_scene(group, tmp_path / "a/b")
    (episode,) = run_group_oracle_rollouts(scene, group, simulate_trajectories(scene, group, 0.5), 0.5)
    (labels,) = spec.generator.build_labels(group, [episode], "test")
    episode.trajectory.qpos[-500:-450] = episode.trajectory.qpos[labels.rows[0].answers[0].last_seen_frame]
    with pytest.raises(RejectionError, match="chores_tell"):
        spec.generator.build_labels(group, [episode], "test")
