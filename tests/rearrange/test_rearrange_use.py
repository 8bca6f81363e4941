"""A simulated episode in validation, on both tracks, in the audit and in the inspector."""

import json

import numpy as np
import pytest

from datagen.api import Benchmark
from datagen.core.scoring import FinishedRollout
from datagen.planning.skill_specs import Carry, GoTo, Lift, Pick, Place
from datagen.validation.runner import ValidationConfig, validate_dataset
from datagen_tools.baseline import compute_baseline_answers
from datagen_tools.cli import main
from rearrange_gen.family import FIND_FAMILY, RESTORE_FAMILY
from rearrange_gen.schema import LocationOption, RearrangeSubtasks
from rearrange_gen.scoring import PlacesAnswer, score_answer
from rearrange_gen.visibility import get_twin_objects
from tests.use.solvers import ScriptedOracle, create_replay_policy


@pytest.fixture(scope="module")
def benchmark(rearrange_root):
    return Benchmark(rearrange_root)


def select_shortest_row(benchmark, kind):
    rows = [row for row in benchmark.rows(kind=kind) if not row.axes.multi and not row.axes.hidden]
    return min(rows, key=lambda row: row.oracle.steps)


def test_episode_passes_replay_validation(rearrange_root):
    report = validate_dataset(rearrange_root, ValidationConfig(True, 1))
    assert [check.name for check in report.checks if check.failed] == []


def test_episode_has_every_query_kind(benchmark):
    rows = benchmark.rows()
    assert len(rows) >= 8 and len({row.kind for row in rows}) == 4 and any(row.axes.multi for row in rows)


def test_memoryless_view_has_options_and_no_commands(benchmark):
    row = benchmark.rows()[0]
    view = benchmark.view(row, memory=False)
    assert (
        list(view.place_options) == [(location.room, location.surface) for location in row.place_options]
        and view.commands == ()
    )


def test_textlog_solves_moved_kinds_and_sightlog_solves_all(rearrange_root, benchmark):
    blind, text, sight = (
        compute_baseline_answers(rearrange_root, solver) for solver in ("blind", "textlog", "sightlog")
    )
    assert benchmark.grade(sight).overall["place_ok"] == 1
    assert benchmark.grade(text, kind=["find_target", "restore_moved"]).overall["place_ok"] == 1
    unmoved_query_ids = {row.query_id for row in benchmark.rows(kind=["find_distractor", "restore_displaced"])}
    assert [answer for answer in text if answer["query_id"] in unmoved_query_ids] == [
        answer for answer in blind if answer["query_id"] in unmoved_query_ids
    ]
    assert benchmark.grade(blind).overall["place_ok"] < 0.6


def test_room_and_surface_are_scored_separately_and_hedges_fail(benchmark):
    row = select_shortest_row(benchmark, "find_distractor")
    (answer,) = row.answers
    correct = {"category": answer.category, "room": f"the {answer.room.upper()}", "surface": f"on the {answer.surface}"}
    other_room = next(dict(location) for location in row.place_options if location.room != answer.room)

    def score_selections(*selections):
        return tuple(score_answer(row, PlacesAnswer(selections=list(selections))).scores.values())

    assert score_selections(correct) == score_selections(correct, correct) == (True, True)
    assert (
        score_selections(correct | {"surface": "floor"})
        == score_selections(correct | {"surface": None})
        == (False, True)
    )
    assert (
        score_selections()
        == score_selections(correct | other_room)
        == score_selections(correct, correct | other_room)
        == (False, False)
    )
    assert score_selections(correct, correct | {"category": "zebra"}) == (False, False)
    chance = score_answer(row, None).chance
    assert chance["place_ok"] == 1 / len(row.place_options) <= chance["loc_ok"] < 1


def test_chance_accounts_for_distinct_locations_of_unmoved_objects(benchmark):
    row = select_shortest_row(benchmark, "find_distractor")
    options = [LocationOption(room=room, surface=str(n)) for n, room in enumerate("aaabbc")]
    two_object_row = row.model_copy(update={"answers": row.answers * 2, "place_options": options})
    assert score_answer(two_object_row, None).chance == pytest.approx({"place_ok": 1 / 30, "loc_ok": 6 / 30})
    moved = two_object_row.model_copy(update={"kind": "restore_moved"})
    assert score_answer(moved, None).chance == pytest.approx({"place_ok": 1 / 36, "loc_ok": 9 / 36})


def test_oracle_actions_solve_two_object_rows(benchmark):
    result = benchmark.evaluate(create_replay_policy(benchmark.proof), cameras=(), multi=True)
    assert result.overall["success"] == 1


def score_puppet_rollout(oracle, family, done=True):
    rollout = FinishedRollout(
        oracle.controller.state_evaluator.summarize_rollout(np.concatenate(oracle.controller.qpos_chunks)), done
    )
    result = family.evaluate_rollout(
        oracle.row, oracle.scene.house, oracle.reader.load_subtasks(RearrangeSubtasks), rollout
    )
    return family.rollout_scorer.score(oracle.row, result).scores


def test_find_distinguishes_reach_from_lift_and_target_from_twin(rearrange_root, benchmark):
    row = select_shortest_row(benchmark, "find_target")
    oracle = ScriptedOracle(benchmark, rearrange_root, row, 0.5)
    obj = row.answers[0].obj
    (twin,) = get_twin_objects(oracle.scene.house, obj)
    assert score_puppet_rollout(oracle, FIND_FAMILY) == {"success": False, "reached": False}
    oracle.execute_skills(Pick(twin), Place(twin, oracle.scene.house.objects_by_name[twin].on), Lift(obj))
    assert not score_puppet_rollout(oracle, FIND_FAMILY)["success"]
    assert score_puppet_rollout(oracle, FIND_FAMILY)["reached"] <= row.axes.twin_adjacent

    reaching_pose = oracle.controller.get_symbolic_state().base
    oracle = ScriptedOracle(benchmark, rearrange_root, row, 0.5).execute_skills(GoTo(reaching_pose))
    assert score_puppet_rollout(oracle, FIND_FAMILY) == {"success": False, "reached": True}
    assert not score_puppet_rollout(oracle, FIND_FAMILY, done=False)["reached"]


def test_restore_requires_initial_surface_and_no_other_move(rearrange_root, benchmark):
    row = select_shortest_row(benchmark, "restore_displaced")
    oracle = ScriptedOracle(benchmark, rearrange_root, row, 0.5)
    (answer,) = row.answers
    assert score_puppet_rollout(oracle, RESTORE_FAMILY) == {"success": False, "others_moved": False}
    oracle.execute_skills(Pick(answer.obj), Place(answer.obj, answer.surface_id))
    assert score_puppet_rollout(oracle, RESTORE_FAMILY) == {"success": True, "others_moved": False}
    locations = oracle.controller.get_symbolic_state().objects
    other = next(
        obj
        for obj, location in locations.items()
        if location.support == answer.surface_id and obj != answer.obj and obj[0] == "o"
    )
    oracle.execute_skills(
        Carry(other, oracle.get_placement_pose(oracle.controller.current_qpos, other, answer.surface_id))
    )
    assert score_puppet_rollout(oracle, RESTORE_FAMILY) == {"success": False, "others_moved": True}


def test_audit_command_covers_rearrange(rearrange_root, capsys):
    assert main(["audit", str(rearrange_root), "--json"]) == 0
    assert "restore_displaced" in json.dumps(json.loads(capsys.readouterr().out))


def test_inspector_shows_last_sightings(rearrange_root, tmp_path):
    assert main(["inspect", str(rearrange_root), "--out", str(tmp_path / "site")]) == 0
    assert any("last seen there at" in page.read_text() for page in (tmp_path / "site").rglob("*.html"))
