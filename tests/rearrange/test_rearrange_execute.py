"""Answers to find and restore rows, executed as skills."""

import gymnasium
import pytest

from datagen.api import DONE, SKILLS_ENV_ID, Benchmark
from datagen.evaluation.answer_execution import RolloutConfig, execute_answers
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.row_filter import RowFilter
from datagen.planning.skill_specs import Pick, PickAndPlace, Place


def build_answer(row, locations):
    selections = zip(row.answers, locations, strict=True)
    return {
        "query_id": row.query_id,
        "selections": [
            {"category": target.category, "room": location.room, "surface": location.surface}
            for target, location in selections
        ],
    }


@pytest.mark.parametrize("kind", ["find_target", "restore_moved"])
def test_executed_answer_succeeds_only_if_correct(rearrange_root, kind):
    rows = Benchmark(rearrange_root).rows(kind=kind)
    correct_answers = [build_answer(row, row.answers) for row in rows]
    incorrect_answers = []
    for row in rows:
        answer_locations = {(target.room, target.surface) for target in row.answers}
        other_location = next(
            location for location in row.place_options if (location.room, location.surface) not in answer_locations
        )
        incorrect_answers.append(build_answer(row, [other_location] * len(row.answers)))
    index = DatasetIndex(rearrange_root)
    config = RolloutConfig(navigation="teleport")
    correct_result, incorrect_result = (
        execute_answers(index, answers, "answers", config, RowFilter.from_axes(kind=kind))
        for answers in (correct_answers, incorrect_answers)
    )
    assert (correct_result.overall["success"], incorrect_result.overall["success"]) == (1, 0)
    if kind == "restore_moved":
        assert (
            correct_result.chance["success"]
            == Benchmark(rearrange_root).grade(correct_answers, kind=kind).chance["place_ok"]
        )
    if kind == "find_target":
        assert incorrect_result.reaching["find"].SR_C == 0
        assert incorrect_result.ceiling == correct_result.reaching


def test_restore_allows_regrasp_but_not_a_wrong_location(rearrange_root):
    index = DatasetIndex(rearrange_root)
    row = next(row for row in index.select_rows(RowFilter.from_axes(kind="restore_displaced")) if not row.axes.multi)
    obj = row.answers[0].obj
    correct_surface = row.answers[0].surface_id
    incorrect_surface = next(
        location.surface_id
        for location in index.load_subtasks(row).places
        if not location.inside and location.surface_id != correct_surface
    )
    env = gymnasium.make(SKILLS_ENV_ID, root=rearrange_root, cameras=(), navigation="teleport", budget=10)

    def run_skills(*skills):
        env.reset(options={"id": row.query_id})
        assert {env.step(skill)[0]["outcome"] for skill in skills} == {"succeeded"}
        return env.step(DONE)[1]

    assert run_skills(PickAndPlace(obj, incorrect_surface), PickAndPlace(obj, correct_surface)) == 0
    assert run_skills(PickAndPlace(obj, correct_surface), Pick(obj), Place(obj, correct_surface)) == 1
