"""Twins keep memoryless solvers at 50%, and the audit detects when a protection is removed."""

import json
import shutil
from pathlib import Path

import h5py
import pytest

from datagen.api import Benchmark
from datagen.audit.runner import run_audit
from datagen.dataset.reader import Dataset
from routine_gen.schema import RoutineSubtasks
from routine_gen.scoring import score_answer
from tests.generating import read_json_lines, run_generator

TYPICAL_RECEPTACLES = {"FOOD": "Fridge", "DISH": "Dresser", "TOILETRY": "Dresser"}
ONE_PAIR_OF_RECEPTACLES = [f"~pool.{name}" for name in ("CLOTH", "GADGET", "TOOL", "TOY", "STATIONERY")]


def write_json_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture(scope="module")
def plans_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("plans")
    run_generator("routine", root, "seed=1", "n_episodes=300", "plan_only=true", "workers=1", *ONE_PAIR_OF_RECEPTACLES)
    return root


def test_plans_pass(plans_root):
    (result,) = run_audit(plans_root)
    assert (result.episodes, result.is_passed) == (300, True)
    assert [finding.chance for finding in result.findings] == [0.5, 0.5, 0.5, 0.5, 0.25]


def keep_typical_twins(rows):
    return [
        row
        for row in rows
        if all(holdout["receptacle"] == TYPICAL_RECEPTACLES[holdout["object_class"]] for holdout in row["holdout"])
    ]


def remove_chores(rows):
    return [row | {"commands": row["commands"][: len(row["evidence"])]} for row in rows]


def drop_shared_receptacles(rows):
    return [row for row in rows if len({rule["receptacle"] for rule in row["rule"]}) == 2]


@pytest.mark.parametrize(
    ("remove_protection", "expected_solvers"),
    [
        (keep_typical_twins, {"common sense"}),
        (remove_chores, {"the last command, with the pool's table"}),
        (drop_shared_receptacles, {"one rule from another", "a blind guess at a whole row"}),
    ],
)
def test_solver_beats_chance_without_its_protection(plans_root, copy_dataset, remove_protection, expected_solvers):
    root = copy_dataset(plans_root)
    path = root / "eval/routine/plans.jsonl"
    write_json_lines(path, remove_protection(read_json_lines(path)))
    assert expected_solvers <= {finding.solver for finding in run_audit(root)[0].shortcuts}


def get_upper_bounds(result):
    return {finding.solver: finding.accuracy for finding in result.findings if finding.solver.endswith("at best")}


def test_twins_are_distinguishable_only_in_revision_1(dataset_root):
    (new,) = run_audit(dataset_root, "routine")
    (old,) = run_audit(Path(__file__).parents[1] / "data/version_1_routine")
    assert (list(get_upper_bounds(new).values()), new.is_passed) == ([0.5] * 5, True)
    assert (set(get_upper_bounds(old).values()), len(old.leaks), old.is_passed) == ({1.0}, 3, False)


def test_last_frames_distinguish_twins_without_chores(dataset_root, copy_dataset):
    root = copy_dataset(dataset_root)
    for reader in Dataset.open(root).list_episode_readers("routine"):
        end = reader.load_subtasks(RoutineSubtasks).evidence[-1].end_frame
        with h5py.File(reader.directory / "traj.h5", "r+") as file:
            file["qpos"][-end:] = file["qpos"][:end]
    assert get_upper_bounds(run_audit(root, "routine")[0])["the last minute's frames, at best"] == 1.0


@pytest.mark.parametrize(("twins_differ", "ceiling", "verdict"), [(False, 0.5, "ok"), (True, 1.0, "shortcut")])
def test_images_that_distinguish_twins_are_a_shortcut(dataset_root, tmp_path, twins_differ, ceiling, verdict):
    shutil.copy(dataset_root / "manifest.json", tmp_path)
    (tmp_path / "eval/routine").mkdir(parents=True)
    rows = []
    for pair in range(20):
        for row in read_json_lines(dataset_root / "eval/routine/queries.jsonl"):
            twin = row["context"][-1]
            directory = tmp_path / f"contexts/type3/house{pair}__1_{twin}"
            directory.mkdir(parents=True, exist_ok=True)
            shutil.copy(dataset_root / row["context"] / "subtasks.json", directory)
            if not (directory / "states").exists():
                (directory / "states").symlink_to(dataset_root / row["context"] / "states")
            (directory / "view.png").write_text(f"{pair}{twin * twins_differ}")
            context_path = str(directory.relative_to(tmp_path))
            rows.append(
                row | {"house": f"house{pair}", "context": context_path, "query_images": {"exo_camera_1": "view.png"}}
            )
    write_json_lines(tmp_path / "eval/routine/queries.jsonl", rows)
    image_result = run_audit(tmp_path, "routine")[0].findings[-1]
    assert ("pictures" in image_result.solver, image_result.accuracy, image_result.verdict) == (True, ceiling, verdict)


def test_chance_accounts_for_tied_and_stated_rules(dataset_root):
    def compute_chances(root):
        rows = Benchmark(root).rows(family="routine", cue="all")
        return {(row.kind, row.cue): score_answer(row, None).chance["routine_ok"] for row in rows}

    expected = {("direct", "bare"): 0.5, ("stateful", "bare"): 0.25}
    expected |= {("direct", "rule_stated"): 1, ("stateful", "rule_stated"): 1}
    assert compute_chances(dataset_root) == expected
    assert compute_chances(Path(__file__).parents[1] / "data/version_1_routine") == expected | {
        ("stateful", "bare"): 0.5
    }
