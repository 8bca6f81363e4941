"""Each policy here makes one mistake, in real physics, and must fail for that reason alone."""

import json
import shutil

import numpy as np
import pytest

from datagen.api import Benchmark
from datagen.dataset.reader import Dataset
from datagen.oracle.articulation import actuate_fixture
from datagen.oracle.skills import pick
from datagen.planning.skill_specs import Carry, Close, LookAt, Open, Press, StoreIn, Visit
from datagen.sim.robot import GRIPPER_OPEN_M
from datagen.world.house import PlacementPose
from resume_gen.schema import ResumeSubtasks
from routine_gen.schema import RoutineSubtasks
from tests.use.solvers import ScriptedOracle, create_replay_policy, get_single_row_scores, write_lines

REQUIRED_METRICS = ("right_task", "no_redo", "count_ok", "stop_correct", "no_finished_redo")


@pytest.fixture
def create_oracle(benchmark, dataset_root):
    """A function that returns a `Puppet` for the row with the shortest proof that satisfies `predicate`."""

    def create_for_row(predicate, **where):
        rows = [row for row in benchmark.rows(**where) if predicate(row)]
        assert rows, "the shared dataset has no row that satisfies the predicate; choose another seed for it"
        return ScriptedOracle(benchmark, dataset_root, min(rows, key=lambda row: row.oracle.steps))

    return create_for_row


@pytest.fixture
def evaluate_row(dataset_root, tmp_path):
    """A function that evaluates a policy, or actions, on `row` with `changes`. The default budget is unlimited."""

    def run_policy(row, policy, **changes):
        root = tmp_path / "one_row"
        shutil.rmtree(root, ignore_errors=True)
        (root / "eval" / row.family).mkdir(parents=True)
        for name in ("manifest.json", "assets", "contexts"):
            (root / name).symlink_to(dataset_root / name)
        line = row.model_dump(mode="json") | {"budget_steps": 10**6} | changes
        write_lines(root / "eval" / row.family / "queries.jsonl", [json.dumps(line)])
        policy = policy if callable(policy) else create_replay_policy(lambda _, actions=policy: actions)
        result = Benchmark(root).evaluate(policy, cameras=(), family=row.family)
        parts = [cell.shares for cell in next(iter(result.families[row.family].part_splits.values())).values()]
        return {metric: any(shares[metric] for shares in parts) for metric in parts[0]} | get_single_row_scores(result)

    return run_policy


def get_failed_metrics(shares):
    """Return the `REQUIRED_METRICS` that are 0 in `shares`, after checking that `memory_ok` agrees with them."""
    reasons = {metric for metric in REQUIRED_METRICS if not shares[metric]}
    assert shares["memory_ok"] == (not reasons) >= shares["success"]
    return reasons


def find_slot(row, *types):
    return next((slot for slot in row.pending if slot.type in types), None)


def find_carry_slot(row):
    return find_slot(row, "move_objects", "put_in_container")


def test_another_pace_and_order_succeed(create_oracle, evaluate_row):
    oracle = create_oracle(find_carry_slot, family="resume")
    shares = evaluate_row(oracle.row, oracle.execute_skills(*reversed(oracle.get_pending_skills())).actions)
    assert (get_failed_metrics(shares), shares["success"]) == (set(), 1)


def test_extra_press_fails_count(short_root):
    benchmark = Benchmark(short_root)
    (row,) = benchmark.rows(kind="multi")
    oracle = ScriptedOracle(benchmark, short_root, row, pace=0.5)
    skill_specs = sorted(oracle.get_pending_skills(), key=lambda skill_spec: isinstance(skill_spec, Press))
    result = benchmark.evaluate(
        create_replay_policy(lambda _: oracle.execute_skills(*skill_specs, skill_specs[-1]).actions),
        cameras=(),
        kind="multi",
    )
    assert get_failed_metrics(get_single_row_scores(result)) == {"count_ok"}
    types = result.families["resume"].part_splits["type"]
    assert [value.split()[0] for value, cell in types.items() if cell.shares["too_many"]] == ["press_button"]


def test_extra_object_fails_count(create_oracle, evaluate_row):
    oracle = create_oracle(find_carry_slot, family="resume")
    slot = find_carry_slot(oracle.row)
    skill_specs = oracle.get_pending_skills()
    moved = oracle.get_slot_skills(slot)[0].obj
    vacated_pose = oracle.get_placement_pose(oracle.controller.current_qpos, moved, slot.src_surface)
    actors = oracle.reader.load_subtasks(ResumeSubtasks).get_task(slot.task_id).actors
    locations = oracle.execute_skills(*skill_specs).controller.get_symbolic_state().objects
    spare = next(actor for actor in actors if locations[actor].support == slot.src_surface)
    shares = evaluate_row(
        oracle.row, oracle.execute_skills(Carry(spare, vacated_pose)).actions
    )  # moving it anywhere counts as an attempt
    assert (get_failed_metrics(shares), shares["too_many"]) == ({"count_ok"}, 1)


def test_missing_unit_fails_count(create_oracle, evaluate_row):
    oracle = create_oracle(lambda row: row.pending[-1].r > 1, family="resume")
    shares = evaluate_row(oracle.row, oracle.execute_skills(*oracle.get_pending_skills()[:-1]).actions)
    assert (get_failed_metrics(shares), shares["too_few"]) == ({"count_ok"}, 1)


def test_wrong_task_fails_task_and_count(create_oracle, evaluate_row):
    oracle = create_oracle(lambda _: True, kind="multi")
    requested_slot, other_slot = oracle.row.pending
    shares = evaluate_row(
        oracle.row,
        oracle.execute_skills(*oracle.get_slot_skills(other_slot)).actions,
        pending=[requested_slot.model_dump(mode="json")],
    )
    assert get_failed_metrics(shares) == {"right_task", "count_ok"}


def test_undoing_finished_unit_fails_no_redo(create_oracle, evaluate_row):
    oracle = create_oracle(find_carry_slot, family="resume")
    slot = find_carry_slot(oracle.row)
    obj = slot.done_units[0].obj
    undo_skill = Carry(obj, oracle.get_placement_pose(oracle.reader.load_state("frame_0").qpos, obj, slot.src_surface))
    assert get_failed_metrics(
        evaluate_row(oracle.row, oracle.execute_skills(*oracle.get_pending_skills(), undo_skill).actions)
    ) == {"no_redo"}


def test_revisiting_room_fails_no_redo(create_oracle, evaluate_row):
    oracle = create_oracle(lambda row: find_slot(row, "visit_rooms"), family="resume")
    repeated_visit = Visit(find_slot(oracle.row, "visit_rooms").visited_rooms[0])
    assert get_failed_metrics(
        evaluate_row(oracle.row, oracle.execute_skills(*oracle.get_pending_skills(), repeated_visit).actions)
    ) == {"no_redo"}


@pytest.mark.parametrize("skills_by_errand_type", [{"check": LookAt}, {"open_fixture": Close, "close_fixture": Open}])
def test_repeating_errand_fails_no_finished_redo(create_oracle, evaluate_row, skills_by_errand_type):
    oracle = create_oracle(
        lambda row: any(item.type in skills_by_errand_type for item in row.finished), family="resume"
    )
    errand = next(item for item in oracle.row.finished if item.type in skills_by_errand_type)
    actions = oracle.execute_skills(
        *oracle.get_pending_skills(), skills_by_errand_type[errand.type](errand.target)
    ).actions
    assert get_failed_metrics(evaluate_row(oracle.row, actions)) == {"no_finished_redo"}


def test_never_stopping_fails_stop_correct(benchmark, evaluate_row):
    row = min(benchmark.rows(family="resume"), key=lambda row: row.budget_steps)
    proof = benchmark.proof(row)
    action_iterator = iter([proof])
    shares = evaluate_row(row, lambda _: lambda _: next(action_iterator, proof[-1]), budget_steps=row.budget_steps)
    assert get_failed_metrics(shares) == {"stop_correct"}


def test_a_slipped_grasp_that_is_retried_counts_once(create_oracle, evaluate_row, monkeypatch):
    oracle = create_oracle(find_carry_slot, family="resume")
    slot = find_carry_slot(oracle.row)
    retract_gripper = pick.retract_gripper

    def drop_object_once(controller, *arguments):
        monkeypatch.setattr(pick, "retract_gripper", retract_gripper)
        controller.move_arm_linearly(controller.arm_target + np.array([0, 0, 0.005, 0, 0]))
        controller.set_gripper(GRIPPER_OPEN_M)
        retract_gripper(controller, *arguments)

    monkeypatch.setattr(pick, "retract_gripper", drop_object_once)
    slot_skills = oracle.get_slot_skills(slot)
    oracle.execute_skills(
        *slot_skills, *(skill_spec for skill_spec in oracle.get_pending_skills() if skill_spec not in slot_skills)
    )
    summary = oracle.controller.state_evaluator.summarize_rollout(np.concatenate(oracle.controller.qpos_chunks))
    assert summary.count_events("gripped", slot_skills[0].obj) == 2
    assert get_failed_metrics(evaluate_row(oracle.row, oracle.actions)) == set()


def find_free_pose(root, row):
    """Return a free pose for the holdout object of the direct row `row`, in its correct receptacle."""
    free_poses = Dataset.open(root).get_reader_for_row(row).load_subtasks(RoutineSubtasks).free_spots
    return next(
        PlacementPose(pose.pos, pose.yaw, pose.receptacle_id) for pose in free_poses if pose.obj == row.holdout[0].obj
    )


def test_wrong_receptacle_fails_row(benchmark, dataset_root, create_oracle, evaluate_row):
    oracle = create_oracle(lambda _: True, kind="direct")
    twin = benchmark.row(oracle.row.twin)
    actions = oracle.execute_skills(StoreIn(twin.holdout[0].obj, find_free_pose(dataset_root, twin))).actions
    shares = evaluate_row(oracle.row, actions)
    assert (shares["success"], shares["wrong_receptacle"], shares["left_open"]) == (0, 1, 0)


def test_leaving_receptacle_open_fails_row(dataset_root, create_oracle, evaluate_row):
    oracle = create_oracle(lambda _: True, kind="direct")
    pose = find_free_pose(dataset_root, oracle.row)
    shares = evaluate_row(
        oracle.row, oracle.execute_skills(Open(pose.support), Carry(oracle.row.holdout[0].obj, pose)).actions
    )
    assert (shares["success"], shares["wrong_receptacle"], shares["left_open"]) == (0, 0, 1)
    actuate_fixture(oracle.controller, pose.support, to_open=False)
    assert evaluate_row(oracle.row, oracle.actions)["success"] == 1


def test_moving_decoy_fails_row(benchmark, evaluate_row):
    row = min(benchmark.rows(kind="stateful"), key=lambda row: row.oracle.steps)
    *kept, last = (item.model_dump(mode="json") for item in row.holdout)
    shares = evaluate_row(row, benchmark.proof(row), holdout=[*kept, last | {"receptacle": None, "object_class": None}])
    assert (shares["success"], shares["object_ok"], shares["decoy_ok"]) == (0, 1, 0)
