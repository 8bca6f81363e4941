"""The resume audit passes the default design, and each of its solvers detects the leak that it is written for."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

from datagen.audit.report import build_audit_reports
from datagen.audit.runner import run_audit
from datagen.core.scoring import RowScore
from datagen.dataset.reader import Dataset
from datagen.errors import UserError
from datagen_tools.cli import main
from resume_gen.audit import features, grasp_only_baseline
from resume_gen.audit.cases import iter_planned_cases, iter_simulated_cases
from resume_gen.audit.known_shortcuts import describe_known_shortcuts
from resume_gen.audit.memoryless_baselines import evaluate_memoryless_baselines
from resume_gen.audit.trajectory_features import TrajectoryFeatures
from tests.generating import RESUME_RUN, SHORT_RUN, read_json_lines, run_generator
from tests.resume.planning import load_generator, plan_rows

EPISODE_COUNT = 600
REVISION_1_ROOT = Path(__file__).parents[1] / "data/version_1"


def audit_cases(cases, *overrides):
    return build_audit_reports(
        [("resume", "plans", evaluate_memoryless_baselines(cases, load_generator(*overrides).config))]
    )[0]


def find_shortcuts(cases, *overrides):
    return {finding.solver: finding for finding in audit_cases(cases, *overrides).shortcuts}


def find_plan_shortcuts(count, *overrides):
    return find_shortcuts(iter_planned_cases(plan_rows(count, *overrides)), *overrides)


def list_default_cases():
    return list(iter_planned_cases(plan_rows(EPISODE_COUNT)))


def replace_source_objects(case, transform):
    source = case.task_observation.source
    if source:
        source = source.model_copy(update={"objects": transform(source)})
    return case._replace(task_observation=case.task_observation.model_copy(update={"source": source}))


def test_default_design_passes_and_reports_controls_and_frame_0():
    result = audit_cases(list_default_cases())
    assert result.shortcuts == []
    controls, first_frame = (finding for finding in result.findings if finding.verdict == "reported")
    assert (controls.on, controls.accuracy) == ("controls", 1.0)
    assert 0.78 < first_frame.accuracy < 0.92


def test_counting_shortcut_is_reported_with_remedy():
    shortcuts = find_plan_shortcuts(100, "k_src=[2,3]", "k_dst=[0,3]")
    assert shortcuts["counting both heaps"].remedy == "Close it with k_src=balanced k_dst=balanced."
    shortcuts = find_plan_shortcuts(60, "k_dst=2")
    assert shortcuts["counting the destination"].remedy == "Close it with k_dst=balanced."
    assert "counting the source" not in shortcuts


def test_detects_body_numbers_in_pick_order():
    def renumber_objects(case):
        return replace_source_objects(
            case, lambda group: [(*placement[:3], case.slot.m + i) for i, placement in enumerate(group.objects)]
        )

    shortcuts = find_shortcuts(map(renumber_objects, list_default_cases()))
    assert {"layout: gaps, poses, body numbers", "exploring: a model of all of these"} <= set(shortcuts)
    assert "counting both heaps" not in shortcuts


def test_detects_nearest_object_first():
    def remove_nearest_objects(case):
        def arrange_in_line(group):
            away = np.subtract(group.centre, case.task_observation.destination.centre)
            step = 0.1 * away / np.hypot(*away)
            return [
                (*(group.centre + step * (case.slot.m + i - 4)), *placement[2:])
                for i, placement in enumerate(group.objects)
            ]

        return replace_source_objects(case, arrange_in_line)

    assert "nearest object first" in find_shortcuts(map(remove_nearest_objects, list_default_cases()))


def test_detects_nearest_room_first():
    def apply_greedy_tour(case):
        unvisited = list(case.observation.rooms)
        position = case.task_observation.begun_at
        for _ in range(min(case.slot.m, len(unvisited))):
            room = unvisited.pop(int(np.argmin([math.dist(candidate[1:], position) for candidate in unvisited])))
            position = room[1:]
        return case._replace(observation=case.observation.model_copy(update={"room": room[0]}))

    assert find_shortcuts(map(apply_greedy_tour, list_default_cases()))["nearest room first"].accuracy == 1


def test_detects_natural_timing():
    shortcuts = find_plan_shortcuts(150, "timing=natural")
    assert shortcuts["a stopwatch on the stints"].accuracy > 0.6
    assert shortcuts["all times: commands, errands, the cut"].remedy == "Close it with timing=balanced."


def test_free_schedule_leaks_unfinished_tasks_only_with_natural_timing():
    assert find_plan_shortcuts(200, "level=hard") == {}
    assert "which tasks are unfinished" in find_plan_shortcuts(300, "level=hard", "timing=natural")


def perturb_placed_objects(case, column):
    """Return poses in which the objects that the robot placed have a value of 2 in `column`: tilt or height."""
    poses = [np.zeros((len(group.objects), 2)) for group in features.get_object_groups(case)]
    poses[1][: case.slot.m, column] = 2.0
    return {"object_poses": tuple(poses)}


@pytest.mark.parametrize(
    ("solver", "build_leak"),
    [
        ("counting the tilted objects", lambda case: perturb_placed_objects(case, 0)),
        ("counting the raised objects", lambda case: perturb_placed_objects(case, 1)),
        ("full poses: tilts and heights", lambda case: perturb_placed_objects(case, 0)),
        ("counting the base joint's turns", lambda case: {"joint_positions": np.eye(11)[2] * math.tau * case.slot.m}),
        ("the robot's place, heading and joints", lambda case: {"joint_positions": np.eye(11)[6] * (case.slot.r == 1)}),
        ("the way that it came into its last room", lambda case: {"heading_cosine": case.slot.m == case.stint_count}),
        (
            "the last digits of the button's position",
            lambda case: {"button_offset_m": 2e-6 + 4e-14 * (case.slot.m - case.stint_count)},
        ),
        ("the last frames and pauses", lambda case: {"stint_end_idle_s": 20.0 * case.slot.r}),
        ("all times: commands, errands, the cut", lambda case: {"errand_s": 10.0 * case.slot.r}),
    ],
)
def test_detects_leak_in_trajectory_features(solver, build_leak):
    blank = TrajectoryFeatures((np.empty((0, 2)),) * 2, np.zeros(11), np.zeros(11), np.zeros(8), *[0.0] * 7)
    assert solver in find_shortcuts(
        case._replace(trajectory_features=blank._replace(**build_leak(case))) for case in list_default_cases()[:500]
    )


def test_revision_1_has_the_stopwatch_and_tilt_shortcuts():
    (report,) = run_audit(REVISION_1_ROOT)
    assert all(word in " ".join(report.leaks) for word in ("stopwatch", "lean"))
    assert not report.is_passed


def test_grasp_only_baseline_succeeds_only_if_attempts_count(dataset_root, monkeypatch):
    def measure_baseline():
        (result,) = grasp_only_baseline.evaluate_grasp_only_baseline(Dataset.open(dataset_root))
        return result.estimate.accuracy, result.p_value

    assert measure_baseline() == (0, 1)
    score_rollout = grasp_only_baseline.score_rollout
    monkeypatch.setattr(
        grasp_only_baseline,
        "score_rollout",
        lambda *args: RowScore({"success": score_rollout(*args).scores["memory_ok"]}, []),
    )
    assert measure_baseline() == (1, 0)


def test_detects_answer_dependent_discards():
    dropped_episodes = {case.episode for case in list_default_cases() if case.slot.r == 1}
    shortcuts = find_shortcuts(case for case in list_default_cases() if case.episode not in dropped_episodes)
    assert {"skew of m (mean place in its range)", "guessing from the commands"} <= set(shortcuts)


def test_simulated_cases_match_planned_cases(dataset_root, tmp_path):
    run_generator("resume", tmp_path, RESUME_RUN[0], "n_episodes=12", "plan_only=true", "workers=1")
    planned = {row["query_id"]: row for row in read_json_lines(tmp_path / "eval/resume/plans.jsonl")}
    compared_count = 0
    for case in iter_simulated_cases(Dataset.open(dataset_root)):
        row = planned.get(case.row.query_id)
        if (
            row
            and case.task_observation.source
            and [command["text"] for command in row["commands"]] == [command.text for command in case.row.commands]
        ):
            observation = row["sight"]["pending"][case.row.pending.index(case.slot)]
            assert row["sight"]["room"] == case.observation.room
            for side in ("source", "destination"):
                expected, actual = (
                    np.array(observation[side]["objects"]),
                    np.array(getattr(case.task_observation, side).objects),
                )
                assert actual[:, [0, 1, 3]] == pytest.approx(expected[:, [0, 1, 3]], abs=0.02)
                assert np.cos(actual[:, 2] - expected[:, 2]).min() > 0.95
            compared_count += 1
    assert compared_count


def test_command_audits_both_families_and_card_includes_report(dataset_root, capsys):
    assert main(["audit", str(dataset_root), "--json", "--observer-episodes=0"]) == 0
    resume, routine = json.loads(capsys.readouterr().out)["audits"]
    assert (resume["episodes"], routine["episodes"]) == (6, 2)
    assert {finding["solver"]: finding["accuracy"] for finding in routine["findings"]}["common sense"] == 0.5
    assert run_audit(dataset_root, "resume")[0].format_markdown() in (dataset_root / "README.md").read_text()


def test_card_states_known_shortcut_in_small_dataset(tmp_path, short_root):
    run_generator("resume", tmp_path, *SHORT_RUN, "video=false", "k_src=[1,4]")
    assert not run_audit(tmp_path)[0].shortcuts
    assert main(["audit", str(tmp_path), "--observer-episodes=0"]) == 1
    warned = ["k_src=balanced" in (root / "README.md").read_text(encoding="utf-8") for root in (tmp_path, short_root)]
    assert warned == [True, False]


def test_command_fails_on_leaky_or_corrupt_plans(tmp_path, capsys):
    with pytest.raises(UserError, match="holds no episodes or plans"):
        run_audit(tmp_path)
    run_generator("resume", tmp_path, "seed=1", "n_episodes=60", "plan_only=true", "workers=1", "k_src=2")
    assert main(["audit", str(tmp_path)]) == 1
    assert "Close it with k_src=balanced." in capsys.readouterr().out
    path = tmp_path / "eval/resume/plans.jsonl"
    text = path.read_text(encoding="utf-8")
    for damaged, message in [
        (text[: text.index("\n") + 40], "plans.jsonl, line 2"),
        ("", "holds no rows"),
        (text.replace('"m":1,', '"m":9,'), "m=9 cannot follow"),
    ]:
        path.write_text(damaged, encoding="utf-8")
        with pytest.raises(UserError, match=message):
            run_audit(tmp_path)


def test_only_earlier_revisions_have_known_shortcuts():
    config = load_generator().config
    assert (
        "last minute" in describe_known_shortcuts(config, 2)[0] and "button" in describe_known_shortcuts(config, 3)[0]
    )
    assert "bursts of motion" in describe_known_shortcuts(config, 4)[0]
    assert not describe_known_shortcuts(config)
