"""Failures of episodes, rows and houses, in real runs with one fault injected into the plan."""

import json
from dataclasses import replace

import pytest

from datagen.errors import RejectionError
from datagen.generation.pipeline import run_generation
from datagen.generation.spec_loading import load_spec
from datagen.planning.episode_plan import SubtaskPlan
from datagen.planning.skill_specs import Carry
from datagen.utils.parallel import WorkerError
from datagen_tools.generation_report import create_command_output
from resume_gen.generator import ResumeGenerator
from tests.engine.conftest import TINY_VIDEO_OVERRIDES
from tests.generating import SHORT_RUN, read_json_lines


def generate_with_fault(inject_fault, root, *overrides):
    """Generate into `root`, replacing every sampled plan with `inject_fault(plan, streams)`."""

    class FaultyGenerator(ResumeGenerator):
        def plan_episodes(self, house, streams):
            group = super().plan_episodes(house, streams)
            return replace(group, plan=inject_fault(group.plan, streams))

    spec = load_spec("resume", [*SHORT_RUN, f"out={root}", "workers=1", *overrides])
    spec = replace(spec, generator=FaultyGenerator(spec.generator.config))
    return create_command_output(spec, run_generation(spec))


def make_unreachable(steps):
    """Return `steps` with every carry's destination raised by two meters."""

    def raise_destination(step):
        if not (isinstance(step, SubtaskPlan) and isinstance(step.skill_spec, Carry)):
            return step
        x, y, z = step.skill_spec.destination.pos
        return replace(
            step,
            skill_spec=replace(step.skill_spec, destination=step.skill_spec.destination._replace(pos=(x, y, z + 2))),
        )

    return tuple(map(raise_destination, steps))


def test_gate_drops_unsolvable_row_and_its_ablations(tmp_path):
    def inject_fault(plan, _):
        single_task_query, multi_task_query = plan.queries
        return replace(
            plan,
            queries=(
                single_task_query,
                replace(multi_task_query, subtasks=make_unreachable(multi_task_query.subtasks)),
            ),
        )

    assert generate_with_fault(inject_fault, tmp_path, "video=false").is_success
    directory = tmp_path / "eval/resume"
    (dropped,) = read_json_lines(directory / "dropped.jsonl")
    (kept,) = read_json_lines(directory / "queries.jsonl")
    assert (dropped["kind"], kept["kind"]) == ("multi", "resume1")
    assert False in dropped["oracle"]["completed"] and dropped["drop_reason"] and dropped.keys() > kept.keys()
    assert {row["cut_id"] for row in read_json_lines(directory / "queries_ablation.jsonl")} == {kept["cut_id"]}
    stats = json.loads((directory / "stats.json").read_text())
    assert (stats["oracle"], stats["drop_rate"]) == ({"run": 2, "ok": 1}, 0.5)


def test_discarded_plan_is_counted_replaced_logged_and_replayable(tmp_path):
    def inject_fault(plan, streams):
        return replace(plan, steps=make_unreachable(plan.steps)) if streams.attempt == 0 else plan

    assert generate_with_fault(inject_fault, tmp_path, "video=false").is_success
    episodes = json.loads((tmp_path / "eval/resume/stats.json").read_text())["episodes"]
    failed_attempt, *_ = read_json_lines(tmp_path / "runs/resume_13/attempts.jsonl")
    assert episodes["accepted"] == len(list(tmp_path.glob("contexts/*/*"))) == 1
    assert episodes["simulated"] == 1 + sum(episodes["discarded_by_reason"].values()) >= 4
    retry_index = [plan_attempt["outcome"] for plan_attempt in failed_attempt["tries"]].index("discarded")
    log = (tmp_path / "runs/resume_13/discards.log").read_text()
    assert f"python -m datagen.resume out=. seed=13 'replay=[0,{retry_index}]'" in log

    (tmp_path / "assets/panda/hand.stl").unlink()
    output = generate_with_fault(inject_fault, tmp_path, f"replay=[0,{retry_index}]", *TINY_VIDEO_OVERRIDES)
    assert output.text.startswith("Discarded after") and failed_attempt["tries"][retry_index]["reason"] in output.text
    assert (output.data["folders"][0] / "wrist_camera.mp4").stat().st_size > 0


def test_worker_exception_includes_traceback_and_replay_command(tmp_path):
    with pytest.raises(WorkerError, match=r"(?s)ZeroDivisionError.*python -m datagen.resume seed=13 .*replay=\[0,"):
        generate_with_fault(lambda *_: 1 / 0, tmp_path, "plan_only=true")


def test_unsatisfiable_settings_report_most_common_reason_and_leave_root_reusable(tmp_path):
    def inject_fault(*_):
        raise RejectionError("no_table", "every table is too small")

    output = generate_with_fault(inject_fault, tmp_path, "tries_per_house=1")
    assert not output.is_success and "no_table" in output.text and "every table is too small" in output.text
    assert generate_with_fault(lambda plan, _: plan, tmp_path, "video=false").is_success


def test_accepted_episodes_are_published_when_houses_are_exhausted(tmp_path, monkeypatch):
    monkeypatch.setattr("datagen.world.sources.BuiltinSource.house_count", 1)
    output = generate_with_fault(lambda plan, _: plan, tmp_path, "n_episodes=3", "video=false")
    assert not output.is_success and "2 of 3 episodes are missing: the source has only 1 house" in output.text
    assert read_json_lines(tmp_path / "eval/resume/queries.jsonl") and (tmp_path / "README.md").exists()
