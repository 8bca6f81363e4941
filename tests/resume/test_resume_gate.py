"""The gate and the labels, on real simulations."""

from dataclasses import replace

import pytest

from datagen.core.generator import SimulatedEpisode
from datagen.errors import RejectionError
from datagen.oracle.executor import run_oracle_rollouts, simulate_plan
from datagen.planning.skill_specs import Close
from datagen.planning.symbolic_state import Event
from datagen.render.visibility.scene_query import RasterSceneQuery
from datagen.sim import assets
from datagen.sim.scene import Scene
from resume_gen import invariants, language
from tests.resume.planning import load_generator, plan_groups

PACE = 0.5


def simulate_group(root, group):
    assets.write_missing_assets(root / "assets")
    episode_directory = root / "contexts" / "type2" / group.plan.name
    episode_directory.mkdir(parents=True)
    scene = Scene.write_and_load(group.plan.house, episode_directory)
    trajectory = simulate_plan(scene, group.plan, PACE)
    rollouts = {
        query.cut_id: run_oracle_rollouts(scene, [(trajectory, query)], PACE)[0] for query in group.plan.queries
    }
    return group, scene, SimulatedEpisode(group.plan, trajectory, rollouts, RasterSceneQuery(scene))


def find_first_group(variant, *types):
    def get_types(group):
        return tuple(
            entry.type
            for entry in (*group.schedule.episode_tasks.tasks.values(), *group.schedule.episode_tasks.errands.values())
        )

    return next(
        group for group in plan_groups(600) if group.variant_name == variant and get_types(group)[: len(types)] == types
    )


@pytest.fixture(scope="module")
def carry_episode(tmp_path_factory):
    return simulate_group(
        tmp_path_factory.mktemp("carrying"), find_first_group("A", "press_button", "move_objects", "open_fixture")
    )


@pytest.fixture(scope="module")
def visit_episode(tmp_path_factory):
    return simulate_group(
        tmp_path_factory.mktemp("visiting"), find_first_group("C", "press_button", "visit_rooms", "check")
    )


def label_episode(group, episode):
    return load_generator().build_labels(group, [episode], "test")[0]


def replace_last_rollout(simulation, units):
    """Return the episode with its last oracle rollout replaced by one that executes `units`."""
    group, scene, episode = simulation
    query = replace(group.plan.queries[-1], subtasks=tuple(units))
    (rollout,) = run_oracle_rollouts(scene, [(episode.trajectory, query)], PACE)
    return replace(episode, oracle_rollouts=episode.oracle_rollouts | {query.cut_id: rollout})


def get_finished_unit(simulation, unit_id):
    unit = next(subtask.plan for subtask in simulation[2].trajectory.subtasks if subtask.plan.unit_id == unit_id)
    return replace(unit, failed_trips=())


def test_labels_match_trajectory_and_plan(carry_episode):
    group, _, episode = carry_episode
    labels = label_episode(group, episode)
    assert [row.kind for row in labels.rows] == ["resume1", "multi"]
    assert labels.dropped == []
    for row, planned in zip(labels.rows, load_generator().get_planned_rows(group, "test"), strict=True):
        cut = episode.trajectory.checkpoints[row.cut_id].frame
        assert row.context_frames == (0, cut)
        assert row.commands == [command for command in labels.subtasks.commands if command.frame < cut]
        assert (row.oracle.completed, len(row.oracle.unit_order)) == ([True] * len(row.pending), row.axes.r_total)
        assert (row.query_id, row.axes, row.finished) == (planned.query_id, planned.axes, planned.finished)
        for slot, expected in zip(row.pending, planned.pending, strict=True):
            assert expected.model_dump().items() <= slot.model_dump().items()
            assert slot.gap_s == round((cut - slot.done_units[-1].frame) / 25, 1)
    after_carry = next(cut for cut in labels.subtasks.cuts if cut.done["T2"]).pending[-1]
    assert (after_carry.gap_s, after_carry.in_room, after_carry.baseline_seen) == (0.0, True, True)
    assert 1 <= after_carry.visible.dst <= 1 + after_carry.pre_existing.dst


def test_ablations_differ_from_row_only_in_query(carry_episode):
    labels = label_episode(carry_episode[0], carry_episode[2])
    query_fields = {"query_id", "cue", "role", "query"}
    assert [row.model_dump(exclude=query_fields) for row in labels.ablations] == [
        row.model_dump(exclude=query_fields) for row in labels.rows for _ in range(2)
    ]


def test_ablation_queries_name_tasks_and_stated_totals(carry_episode):
    labels = label_episode(carry_episode[0], carry_episode[2])
    press, move = (task.model_copy(update={"phrase": task.task_id, "n": 3}) for task in labels.subtasks.tasks)
    stem = "You were interrupted earlier. Go back and finish"
    single_query = language.format_query(False, None)
    multi_query = language.format_query(True, None)
    assert single_query == f"{stem} what you were doing."
    assert (
        language.format_ablation_query(single_query, [move], "task_named_n")
        == f"{stem} what you were doing — T2 — three in total."
    )
    assert (
        language.format_ablation_query(multi_query, [press, move], "task_named")
        == f"{stem} all of what you were doing — T1 and T2."
    )
    unstated = press.model_copy(update={"n_stated": False})
    assert language.format_ablation_query(multi_query, [unstated, move], "task_named_n").endswith(
        "doing — T1 and T2 — three in total."
    )


@pytest.mark.parametrize(
    ("edit_units", "reason", "completed"),
    [
        (lambda remaining, simulation: [], "oracle_gave_up", [False, False]),
        (lambda remaining, simulation: remaining[:-1], "too_few_units", [True, False]),
        (lambda remaining, simulation: [remaining[0], *remaining], "too_many_units", [False, True]),
        (
            lambda remaining, simulation: [*remaining, convert_to_close(get_finished_unit(simulation, "e1"))],
            "finished_redone",
            [False, False],
        ),
    ],
)
def test_gate_drops_row_with_too_few_or_too_many_units(carry_episode, edit_units, reason, completed):
    group = carry_episode[0]
    labels = label_episode(
        group, replace_last_rollout(carry_episode, edit_units(group.plan.queries[-1].subtasks, carry_episode))
    )
    (dropped,) = labels.dropped
    assert (dropped.reason, dropped.row.kind, dropped.row.oracle.completed) == (reason, "multi", completed)
    assert [row.kind for row in (*labels.rows, *labels.ablations)] == ["resume1"] * 3


def convert_to_close(unit):
    return replace(unit, skill_spec=Close(unit.obj))


@pytest.mark.parametrize(
    ("unit_id", "reason"), [("t2u0", "unit_redone"), ("t1u0", "finished_redone"), ("e1", "finished_redone")]
)
def test_gate_drops_row_that_repeats_finished_work(visit_episode, unit_id, reason):
    group = visit_episode[0]
    assert len(label_episode(group, visit_episode[2]).rows) == 1
    with pytest.raises(RejectionError, match=f"no_row_kept: {reason}"):
        label_episode(
            group,
            replace_last_rollout(
                visit_episode, [*group.plan.queries[-1].subtasks, get_finished_unit(visit_episode, unit_id)]
            ),
        )


def test_gate_derives_drop_reason_from_states_events_and_abort_reason(carry_episode):
    group, _, episode = carry_episode
    cut_id, rollout = list(episode.oracle_rollouts.items())[-1]
    summary = rollout.summary
    carried = get_finished_unit(carry_episode, "t2u0").obj
    unrelated_object = next(obj.name for obj in group.plan.house.objects if not obj.name.startswith("t2a"))
    fallen = summary.final_state.objects | {
        unrelated_object: summary.final_state.objects[unrelated_object]._replace(relation="fallen")
    }

    def get_drop_reason(**changes):
        rollouts = episode.oracle_rollouts | {cut_id: replace(rollout, **changes)}
        return label_episode(group, replace(episode, oracle_rollouts=rollouts)).dropped[0].reason

    assert get_drop_reason(abort_reason="it slipped") == "oracle_gave_up"
    assert get_drop_reason(summary=replace(summary, final_state=summary.initial_state)) == "too_few_units"
    assert (
        get_drop_reason(summary=replace(summary, events=(*summary.events, Event(9, "gripped", carried))))
        == "unit_redone"
    )
    assert (
        get_drop_reason(summary=replace(summary, events=(*summary.events, Event(9, "moved", unrelated_object))))
        == "wrong_target"
    )
    assert (
        get_drop_reason(summary=replace(summary, final_state=replace(summary.final_state, objects=fallen)))
        == "object_fallen"
    )


def test_labeling_rejects_episode_that_contradicts_its_commands(carry_episode):
    group, scene, episode = carry_episode
    task = group.schedule.episode_tasks.tasks["T2"]
    for column, value, reason in [
        (scene.qpos_addresses[task.actors[0]] + 2, 0.0, "object_astray"),
        (scene.qpos_addresses[group.schedule.episode_tasks.errands["E1"].target], 0.0, "errand_not_as_said"),
    ]:
        qpos = episode.trajectory.qpos.copy()
        qpos[1:, column] = value
        with pytest.raises(RejectionError, match=reason):
            label_episode(group, replace(episode, trajectory=replace(episode.trajectory, qpos=qpos)))


def test_labeling_rejects_check_errand_with_hidden_target(visit_episode, monkeypatch):
    monkeypatch.setattr(RasterSceneQuery, "get_visible_bodies", lambda *_: set())
    with pytest.raises(RejectionError, match="check_target_unseen"):
        label_episode(visit_episode[0], visit_episode[2])


def test_baseline_seen_is_false_when_destination_is_never_visible(carry_episode, monkeypatch):
    group, _, episode = carry_episode
    get_visible_bodies = RasterSceneQuery.get_visible_bodies
    destination = group.schedule.episode_tasks.tasks["T2"].destination
    monkeypatch.setattr(RasterSceneQuery, "get_visible_bodies", lambda *view: get_visible_bodies(*view) - {destination})
    monkeypatch.setattr(invariants, "_SEARCH_STRIDE_FRAMES", 500)
    assert label_episode(group, episode).rows[-1].pending[-1].baseline_seen is False
