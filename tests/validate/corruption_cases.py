"""Pairs of a check id and a corruption that the check must detect. A corruption takes a `DatasetEditor`."""

import numpy as np

from tests.validate import corruptions
from tests.validate.corruptions import FINAL_STATE_PATH, LARGE_Z_OFFSET, TINY_OFFSET, WELD_XML
from tests.validate.dataset_editor import REMOVE, create_offset, increment, negate, replace_file

SHARED_CASES = [
    ("manifest", lambda editor: editor.set_run_field("episodes", lambda names: [*names, names[0]])),
    ("manifest", lambda editor: editor.set_run_field("config.family.unknown_key", 1)),
    ("dataset_id", lambda editor: editor.set_run_field("config.pace", increment)),
    ("documents", lambda editor: (editor.eval_directory / "README.md").unlink()),
    ("row_schema", lambda editor: editor.set_row_field("budget_steps", str)),
    ("row_schema", lambda editor: editor.set_row_field("oracle.source", REMOVE)),
    ("row_listing", corruptions.duplicate_first_row),
    ("row_listing", lambda editor: editor.set_row_field("context", "contexts/type2/../../elsewhere")),
    ("stats_totals", lambda editor: editor.set_stats_field("rows", increment)),
    ("stats_totals", lambda editor: editor.set_stats_field(f"by_context.{editor.episode_directory.name}", increment)),
    ("stats_totals", lambda editor: editor.set_stats_field(f"axes.kind.{editor.row['kind']}", increment)),
    ("stats_totals", lambda editor: editor.set_stats_field("axes.budget_steps.p90", increment)),
    ("episode_files", lambda editor: editor.set_json_field("house.json", "furniture.0.kind", "Throne")),
    ("episode_files", lambda editor: editor.set_subtasks_field("n_frames", 10)),
    ("episode_files", lambda editor: editor.set_json_field("house.json", "rooms.0.polygon.0.0", 1e30)),
    ("timeline", lambda editor: editor.set_subtasks_field("commands.0.frame", increment)),
    ("timeline", lambda editor: editor.set_subtasks_field("subtasks.1.segments.0.end_frame", increment)),
    ("episode_identity", lambda editor: editor.set_subtasks_field("seed", increment)),
    ("episode_succeeded", lambda editor: editor.set_subtasks_field("subtasks.1.success", False)),
    ("episode_succeeded", lambda editor: editor.set_subtasks_field("episode_ok", False)),
    ("plain_words", lambda editor: editor.set_subtasks_field("subtasks.0.task_description", "Pick up t1a0_Mug_2.")),
    ("plain_words", lambda editor: editor.set_subtasks_field("commands.0.text", "Pick up the potatos.")),
    ("plain_words", lambda editor: editor.set_row_field("query", "Go to {place}.")),
    ("assets_load", corruptions.corrupt_mesh),
    ("scene", lambda editor: editor.replace_text("scene.xml", "<equality>", WELD_XML)),
    ("scene", lambda editor: editor.replace_text("scene.xml", "../../../assets", str(editor.root / "assets"))),
    ("scene", lambda editor: editor.set_json_field("house.json", "furniture.0.pos.0", increment)),
    ("state_files", lambda editor: editor.set_array(editor.state_path, "qpos", create_offset(0, TINY_OFFSET))),
    ("state_files", lambda editor: editor.set_array(FINAL_STATE_PATH, "qvel", lambda qvel: qvel.astype(np.float32))),
    ("row_identity", lambda editor: editor.set_row_field("dataset_id", "00000000")),
    ("context_frames", lambda editor: editor.set_row_field("context_frames.1", increment)),
    ("budget", lambda editor: editor.set_row_field("budget_steps", increment)),
    ("budget", lambda editor: editor.set_array(editor.oracle_path, "action", lambda action: action[:-1])),
    ("gate", lambda editor: editor.set_row_field("oracle.completed.0", False)),
    ("gate", lambda editor: editor.set_row_field("oracle.steps", 0)),
    (
        "siblings_equal",
        lambda editor: editor.set_row_field("budget_steps", increment, files=["queries_ablation.jsonl"]),
    ),
    ("row_copies", lambda editor: editor.replace_text("rows.json", '"budget_steps":', '"budget_steps":1')),
    ("proof_files", lambda editor: editor.set_array(editor.oracle_path, "action", lambda action: action[:, :10])),
    ("trajectory", corruptions.remove_camera_pose_table),
    ("trajectory", lambda editor: editor.set_subtasks_field("n_frames", increment)),
    ("state_frames", lambda editor: editor.set_json_field("states/index.json", "0.frame", lambda frame: frame - 1)),
    (
        "rows_asked",
        lambda editor: corruptions.remove_lines(editor, "queries.jsonl", f'"query_id":"{editor.row["query_id"]}"'),
    ),
    ("query_words", lambda editor: editor.set_row_field("query", "Carry on.")),
    ("query_words", lambda editor: corruptions.remove_lines(editor, "queries_ablation.jsonl", editor.row["query_id"])),
    ("unit_words", corruptions.make_navigation_ambiguous),
    ("unit_words", corruptions.name_destination_as_source),
    ("proof_end", corruptions.set_final_qpos_to_start),
    ("trajectory_values", lambda editor: editor.add_to_table("qpos", (0, -1), TINY_OFFSET)),
    ("named_poses", lambda editor: editor.add_to_table("gripper_pose", (slice(None), 2), 0.01)),
    ("key_frames_listed", lambda editor: editor.set_row_field("key_frames.-1.frame", 10**6)),
    ("key_frames_show", lambda editor: editor.set_row_field("key_frames.0.frame", 0)),
    ("moments_seen", lambda editor: editor.replace_text("scene.xml", 'fovy="73"', 'fovy="5"')),
    ("no_stray_episodes", lambda editor: editor.episode_directory.with_name("builtin_1__99").mkdir()),
    ("recording_replays", lambda editor: editor.add_to_table("action", (40, 0), TINY_OFFSET)),
    ("proof_replays", lambda editor: editor.set_array(editor.oracle_path, "action", create_offset((-1, 0), 1e-9))),
    ("proof_solves", corruptions.make_oracle_idle),
    ("units_done", corruptions.freeze_first_unit),
]

RESUME_CASES = [
    (
        "built_states",
        lambda editor: editor.set_json_field("states/index.json", "0.built", {"origin": "frame_0", "base": [0, 0, 0]}),
    ),
    ("references", lambda editor: editor.set_row_field("pending.0.task_id", "T9")),
    ("references", lambda editor: editor.set_subtasks_field("errands.0.target", "nothing")),
    (
        "tasks",
        lambda editor: editor.set_subtasks_field(
            f"{corruptions.get_task_field_path(editor)}.actors", lambda actors: actors[1:]
        ),
    ),
    ("tasks", lambda editor: editor.set_subtasks_field("tasks.0.n_planned", increment)),
    ("errands", lambda editor: editor.set_subtasks_field("errands.0.target", editor.row["pending"][-1]["src_surface"])),
    (
        "errands",
        lambda editor: editor.set_subtasks_field("errands.0.fetch_scope", lambda scope: None if scope else "same_room"),
    ),
    ("rooms", corruptions.rotate_room_polygons),
    ("schedule", lambda editor: editor.set_subtasks_field("commands.1", REMOVE)),
    ("schedule", lambda editor: editor.set_subtasks_field("errands.0.interrupts", "T2")),
    ("chores", lambda editor: editor.set_run_field("config.family.context_minutes", 30.0)),
    ("stint_lengths", lambda editor: editor.set_subtasks_field("subtasks.0.segments.0.kind", "wait")),
    ("distinct_tasks", lambda editor: [editor.set_subtasks_field(f"tasks.{i}.utterance", "Wait.") for i in (0, 1)]),
    ("trips", lambda editor: editor.set_subtasks_field("subtasks.0.failed_trips", 9)),
    ("trip_outcomes", lambda editor: editor.set_subtasks_field("subtasks.0.segments.-1.failed", True)),
    ("cuts", lambda editor: editor.set_subtasks_field("cuts.0.frame", increment)),
    ("cuts", lambda editor: editor.set_subtasks_field("cuts.0.done.T1", increment)),
    (
        "row_cut",
        lambda editor: editor.set_row_field("cut_site", lambda site: "unit" if site != "unit" else "errand_end"),
    ),
    ("commands", lambda editor: editor.set_row_field("commands", editor.read_json("subtasks.json")["commands"] * 2)),
    ("commands", lambda editor: editor.set_row_field("commands.-1", REMOVE)),
    (
        "pending",
        lambda editor: (editor.set_pending_field("m", increment), editor.set_pending_field("r", lambda r: r - 1)),
    ),
    ("pending", lambda editor: editor.set_pending_field("done_units.-1.frame", editor.row["context_frames"][1] + 1)),
    ("pending", lambda editor: editor.set_pending_field("gap_s", increment)),
    ("pending", lambda editor: editor.set_pending_field("supply_detail.off", increment)),
    ("remaining", lambda editor: editor.set_pending_field("r", increment)),
    (
        "remaining",
        lambda editor: (
            editor.set_pending_field("m", 0),
            editor.set_pending_field("r", editor.row["pending"][-1]["n"]),
        ),
    ),
    ("supply_fields", lambda editor: editor.set_pending_field("supply_detail", None)),
    ("supply_fields", corruptions.remove_task_actors),
    (
        "finished",
        lambda editor: editor.set_row_field(
            "finished", lambda items: items[1:] if items else [corruptions.get_finished_errand(editor)]
        ),
    ),
    ("axes", lambda editor: editor.set_row_field("kind", lambda kind: "multi" if kind == "resume1" else "resume1")),
    ("axes", lambda editor: editor.set_row_field("axes.fetch_scope", lambda scope: None if scope else "same_room")),
    ("unit_order", lambda editor: editor.set_row_field("oracle.unit_order.-1", REMOVE)),
    (
        "unit_order",
        lambda editor: editor.set_row_field(
            "oracle.unit_order.-1", lambda key: f"{key[:3]}{corruptions.get_carried_object(editor)}"
        ),
    ),
    ("spares", lambda editor: editor.set_pending_field("pre_existing.src", lambda spares: spares + 2)),
    ("task_words", corruptions.change_commanded_count),
    ("task_words", corruptions.change_commanded_source),
    (
        "errand_words",
        lambda editor: editor.replace_in_labels(
            corruptions.get_finished_errand(editor)["text"], "open the washing machine"
        ),
    ),
    ("command_words", lambda editor: editor.set_subtasks_field("commands.1.text", "Hold on.")),
    ("supply", corruptions.increment_supply_counts),
    (
        "supply",
        lambda editor: editor.translate_object(
            editor.state_path, corruptions.get_carried_object(editor), LARGE_Z_OFFSET
        ),
    ),
    ("robot_at_cut", lambda editor: editor.set_pending_field("in_room", negate)),
    ("errands_done", corruptions.undo_errands),
    ("in_view", lambda editor: editor.set_pending_field("visible.dst", increment)),
    ("in_view", lambda editor: editor.set_pending_field("baseline_seen", negate)),
    ("stats_axes", lambda editor: editor.set_stats_field("answers", increment)),
    ("stats_units", lambda editor: editor.set_stats_field(f"frame_coverage.{editor.row['pending'][0]['type']}", {})),
]

ROUTINE_CASES = [
    ("stats_axes", lambda editor: editor.set_stats_field("axes.decoy", {})),
    (
        "built_states",
        lambda editor: editor.set_json_field("states/index.json", "0.built.park", lambda names: names[1:]),
    ),
    ("built_states", lambda editor: editor.set_json_field("states/index.json", "0.built.place.0.1.0.0", increment)),
    ("built_states", lambda editor: editor.set_json_field("states/index.json", "0.built.origin", "final_state")),
    ("references", lambda editor: editor.set_row_field("holdout.0.obj", "nothing")),
    ("manifest", lambda editor: editor.set_run_field("config.family.pool.FOOD.evidence.0", "Throne")),
    ("rules", lambda editor: editor.set_subtasks_field("rules.0.rule_stmt", "Things go in the bathtub.")),
    ("evidence", lambda editor: editor.set_subtasks_field("evidence.0.end_frame", increment)),
    ("evidence", lambda editor: editor.set_run_field("config.family.k", increment)),
    ("schedule", lambda editor: editor.set_subtasks_field("evidence.0.receptacle", "Bathtub")),
    ("latest_evidence_decides", lambda editor: editor.set_row_field("evidence.0.receptacle", "Bathtub")),
    ("twins_differ_in_order", lambda editor: editor.set_row_field("evidence.0.receptacle", "Bathtub")),
    ("row_lesson", lambda editor: editor.set_row_field("receptacle_options", lambda options: options[::-1])),
    ("holdouts", lambda editor: editor.set_row_field("holdout.0.pos.0", increment)),
    ("holdouts", lambda editor: editor.set_row_field("holdout.0", REMOVE)),
    (
        "query_state",
        lambda editor: editor.translate_object(
            editor.state_path, editor.read_json("house.json")["objects"][0]["name"], LARGE_Z_OFFSET
        ),
    ),
    ("twins_paired", lambda editor: editor.set_row_field("twin", editor.row["query_id"])),
    ("twins_paired", lambda editor: editor.replace_text("scene.xml", 'zfar="30"', 'zfar="31"')),
    ("twins_start_alike", corruptions.raise_first_holdout),
    (
        "rules_are_shown",
        lambda editor: editor.translate_object(FINAL_STATE_PATH, corruptions.get_first_object(editor), LARGE_Z_OFFSET),
    ),
    (
        "holdouts_are_new",
        lambda editor: editor.set_subtasks_field("commands.0.text", corruptions.format_holdout_mention(editor)),
    ),
    (
        "evidence_is_hidden",
        lambda editor: editor.translate_object(FINAL_STATE_PATH, corruptions.get_first_object(editor), LARGE_Z_OFFSET),
    ),
    ("twins_differ_only_in_answers", corruptions.copy_twin_answers),
    (
        "no_rule_is_stated",
        lambda editor: editor.set_subtasks_field("commands.0.text", editor.row["rule"][0]["rule_stmt"]),
    ),
    ("holdouts_have_room", lambda editor: editor.set_subtasks_field("free_spots.0.pos.0", increment)),
    ("looks", lambda editor: editor.set_subtasks_field("rules.0.evidence", "observed")),
    ("context_length", lambda editor: editor.set_run_field("config.family.context_minutes", 120.0)),
    ("looks_tell_nothing", corruptions.mark_evidence_as_observed),
    ("observed_evidence_is_plain", corruptions.mark_evidence_as_observed),
    ("holdouts_are_plain", corruptions.rotate_start_pose),
    (
        "twins_start_identically",
        lambda editor: editor.translate_object(
            editor.state_path, corruptions.get_first_object(editor), (TINY_OFFSET, 0.0, 0.0)
        ),
    ),
    ("twins_share_budgets", lambda editor: editor.set_row_field("budget_steps", increment)),
    ("twins_keep_in_step", corruptions.remove_command_delays),
    ("ending_tells_nothing", lambda editor: editor.set_subtasks_field("commands.-1.text", "Close the fridge.")),
    ("ending_tells_nothing", lambda editor: editor.set_subtasks_field("commands.-1.kind", "resume")),
    (
        "queries_are_answerable",
        lambda editor: editor.set_row_field("holdout.0.receptacle", corruptions.get_wrong_receptacle(editor)),
    ),
]

VIDEO_CASES = [
    ("videos", lambda editor: corruptions.truncate_file(editor.episode_directory / "wrist_camera.mp4")),
    ("videos", lambda editor: corruptions.truncate_file(editor.episode_directory / "wrist_camera.mp4", 0.0001)),
    ("videos", lambda editor: replace_file(editor.episode_directory / "exo_camera_2.mp4", b"")),
    ("videos", lambda editor: (editor.episode_directory / "exo_camera_1.mp4").unlink()),
    ("videos", lambda editor: editor.set_json_field("film.json", "exo_camera_1.width", 320)),
    ("videos", lambda editor: corruptions.shorten_video(editor.episode_directory / "exo_camera_1.mp4")),
    (
        "query_images",
        lambda editor: corruptions.truncate_file(editor.episode_directory / editor.row["query_images"]["wrist_camera"]),
    ),
    ("query_images", lambda editor: editor.set_row_field("query_images", None)),
    ("pictures_show_state", corruptions.rotate_query_image),
    ("pictures_show_state", corruptions.swap_videos),
]
