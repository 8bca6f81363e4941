"""The rows of a simulated pair, and the gate's handling of failed oracle rollouts."""

from dataclasses import replace

import pytest

from datagen.errors import RejectionError
from datagen.oracle.executor import run_oracle_rollouts
from datagen.planning.skill_specs import Carry, Open
from routine_gen import success


def rerun_oracle(pair, twin_index, kind, transform):
    """Return the twin at `twin_index` with its `kind` oracle rollout rerun on `transform(subtasks)`."""
    episode = pair.episodes[twin_index]
    query = next(query for query in episode.plan.queries if query.cut_id == kind)
    (rollout,) = run_oracle_rollouts(
        pair.scene, [(episode.trajectory, replace(query, subtasks=transform(query.subtasks)))], 0.6
    )
    return replace(episode, oracle_rollouts=episode.oracle_rollouts | {kind: rollout})


def get_drop_reasons(labels):
    return [[(drop.row.kind, drop.reason) for drop in twin.dropped] for twin in labels]


def test_twin_rows_reference_one_another_with_opposite_answers(simulated_pair):
    first, second = simulated_pair.apply_gate()
    for row, twin_row in zip(first.rows, second.rows, strict=True):
        assert (row.twin, twin_row.twin) == (twin_row.query_id, row.query_id)
        for holdout, twin_holdout in zip(row.holdout, twin_row.holdout, strict=True):
            assert (holdout.pos, holdout.quat) == (twin_holdout.pos, twin_holdout.quat)
            assert (holdout.receptacle == twin_holdout.receptacle) == (holdout.object_class is None)


def test_rows_have_expected_axes_budgets_and_frames(simulated_pair):
    first, second = simulated_pair.apply_gate()
    direct, stateful = first.rows
    assert (direct.query, dict(direct.axes)) == ("Put this away.", {"n_holdout": 1, "decoy": False})
    assert (len(stateful.holdout), dict(stateful.axes)) == (5, {"n_holdout": 4, "decoy": True})
    assert stateful.oracle.completed == [True] * 4
    assert [row.budget_steps for row in first.rows] == [row.budget_steps for row in second.rows]
    assert direct.context_frames == (0, first.subtasks.n_frames - 1)
    assert [item.start_frame for item in direct.evidence] == [command.frame for command in first.subtasks.commands[:6]]


def test_ablation_only_appends_rule_statements(simulated_pair):
    labels = simulated_pair.apply_gate()[0]
    for row, ablation in zip(labels.rows, labels.ablations, strict=True):
        assert {name for name, value in row if getattr(ablation, name) != value} == {"query_id", "cue", "role", "query"}
        assert ablation.query == f"{row.query} {row.rule[0].rule_stmt} {row.rule[1].rule_stmt}"
        assert ablation.query_id == f"{row.query_id}:rule_stated"


def test_gate_drops_incomplete_row_and_its_twin(simulated_pair):
    labels = simulated_pair.apply_gate(
        second=rerun_oracle(simulated_pair, 1, "stateful", lambda subtasks: subtasks[:1])
    )
    assert get_drop_reasons(labels) == [[("stateful", "twin_dropped")], [("stateful", "oracle_incomplete")]]
    assert labels[1].dropped[0].row.oracle.completed == [True, False, False, False]
    assert [[row.kind for row in [*twin.rows, *twin.ablations]] for twin in labels] == [["direct", "direct"]] * 2


def test_gate_drops_row_that_uses_twin_receptacle(simulated_pair):
    def get_twin_subtasks(subtasks):
        return simulated_pair.episodes[1].plan.queries[0].subtasks

    labels = simulated_pair.apply_gate(rerun_oracle(simulated_pair, 0, "direct", get_twin_subtasks))
    assert get_drop_reasons(labels)[1] == [("direct", "twin_dropped")]
    assert labels[0].dropped[0].row.oracle.completed == [False]


def test_gate_drops_row_with_receptacle_left_open(simulated_pair):
    episode = rerun_oracle(
        simulated_pair,
        0,
        "direct",
        lambda subtasks: (*subtasks, replace(subtasks[0], skill_spec=Open(subtasks[0].skill_spec.destination.support))),
    )
    assert get_drop_reasons(simulated_pair.apply_gate(episode))[0] == [("direct", "oracle_incomplete")]


def test_gate_drops_row_with_moved_decoy(simulated_pair):
    scene = simulated_pair.group.scene
    move_decoy = Carry(scene.decoys[0].obj, scene.holdouts[0].pose)
    episode = rerun_oracle(
        simulated_pair, 0, "stateful", lambda subtasks: (*subtasks, replace(subtasks[0], skill_spec=move_decoy))
    )
    assert get_drop_reasons(simulated_pair.apply_gate(episode))[0] == [("stateful", "decoy_moved")]


def test_gate_rejects_pair_without_kept_rows(simulated_pair):
    first, second = simulated_pair.episodes
    first = replace(
        first,
        oracle_rollouts=first.oracle_rollouts
        | {"direct": replace(first.oracle_rollouts["direct"], abort_reason="collision")},
    )
    second = replace(
        second,
        oracle_rollouts=second.oracle_rollouts
        | {"stateful": replace(second.oracle_rollouts["stateful"], abort_reason="collision")},
    )
    with pytest.raises(RejectionError, match="no_row_kept"):
        simulated_pair.apply_gate(first, second)


def test_is_put_away_accepts_any_closed_receptacle_of_correct_kind(simulated_pair):
    house = simulated_pair.group.scene.house
    state = simulated_pair.episodes[0].oracle_rollouts["direct"].summary.final_state
    item = simulated_pair.apply_gate()[0].rows[0].holdout[0]
    duplicate = replace(house.furniture_by_name[state.objects[item.obj].support], name="second")
    house = replace(house, furniture=(*house.furniture, duplicate))
    objects = state.objects | {item.obj: state.objects[item.obj]._replace(support="second")}
    for openness in ("closed", "ajar", "open"):
        moved = replace(state, objects=objects, fixtures=state.fixtures | {"second": openness})
        assert success.is_put_away(house, moved, item.obj, item.receptacle) == (openness == "closed")
