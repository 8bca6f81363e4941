"""Executing answers as skills, and rollouts that start at frame 0."""

import json
from dataclasses import replace

import gymnasium
import pytest

from datagen.api import DONE, SKILLS_ENV_ID, Benchmark
from datagen.dataset.reader import Dataset
from datagen.errors import RejectionError
from datagen.evaluation.answer_execution import execute_answers
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.rollouts import RolloutConfig
from datagen.evaluation.row_filter import RowFilter
from datagen.planning.skill_specs import Close, Open, PickAndPlace, Press
from resume_gen.schema import ResumeSubtasks
from routine_gen.answer_execution import compile_answer
from routine_gen.schema import RoutineSubtasks
from routine_gen.scoring import RoutineAnswer
from tests.generating import run_program
from tests.use.solvers import get_correct_answer, write_lines

TELEPORT_CONFIG = RolloutConfig(navigation="teleport")


def count_successes(root, answers, **where):
    result = execute_answers(DatasetIndex(root), answers, "answers", TELEPORT_CONFIG, RowFilter.from_keywords(where))
    cells = [cell for family in result.families.values() for cell in family.splits["group"].values()]
    return round(sum(cell.n * cell.shares["success"] for cell in cells))


def test_execute_command_solves_correct_answers_and_notes_ground_truth(short_root, tmp_path):
    rows = Benchmark(short_root).rows()
    answers = write_lines(tmp_path / "right.jsonl", map(get_correct_answer, rows))
    process = run_program(
        "datagen", "execute", short_root, answers, "--json", "--workers=1", "--out", tmp_path / "out.jsonl"
    )
    result = json.loads(process.stdout)
    (family,) = result["families"].values()
    assert {cell["shares"]["success"] for cell in family["splits"]["group"].values()} == {1}
    assert (result["track"], result["rows"]) == ("execution", len(rows))
    assert "from the truth" in result["notes"][0]
    assert Benchmark(short_root).grade(tmp_path / "out.jsonl").overall == result["overall"]


@pytest.mark.parametrize("change", [{"remaining": None}, {"remaining": 10**9}, {"task": "Dance."}, 1, -1])
def test_a_wrong_task_or_count_fails(short_root, change):
    (row,) = Benchmark(short_root).rows(kind="resume1")
    answer = get_correct_answer(row)
    answer["unfinished"][0] |= {"remaining": row.pending[0].r + change} if isinstance(change, int) else change
    assert count_successes(short_root, [answer], kind="resume1") == 0


def test_one_answer_for_both_twins_succeeds_in_one(benchmark, dataset_root):
    row = benchmark.rows(kind="direct")[0]
    answers = [get_correct_answer(row), get_correct_answer(row) | {"query_id": row.twin}]
    assert count_successes(dataset_root, answers, kind="direct") == 1


def test_a_receptacle_that_the_house_lacks_is_refused(benchmark, dataset_root):
    row = benchmark.rows(kind="direct")[0]
    reader = Dataset.open(dataset_root).get_reader_for_row(row)
    house = reader.load_house()
    house = replace(house, furniture=tuple(furniture for furniture in house.furniture if furniture.kind != "Trunk"))
    answer = RoutineAnswer.from_placements({row.holdout[0].category: "the trunk"})
    with pytest.raises(RejectionError, match="no_such_placement"):
        list(compile_answer(row, answer, house, reader.load_subtasks(RoutineSubtasks), None))


def run_from_first_frame(root, row, skill_specs):
    """Execute `skill_specs` from frame 0, and return the inventory's bodies, the query and the reward."""
    env = gymnasium.make(SKILLS_ENV_ID, root=root, cameras=(), start="frame_0", navigation="teleport")
    observation, info = env.reset(options={"id": row.query_id})
    assert {env.step(skill_spec)[0]["outcome"] for skill_spec in skill_specs} <= {"succeeded"}
    return (
        {env.unwrapped.resolve_item_id(item["id"]) for item in observation["inventory"]},
        info["query"],
        env.step(DONE)[1],
    )


def test_first_command_requires_all_units(short_root):
    row = Benchmark(short_root).rows()[0]
    task = Dataset.open(short_root).get_reader_for_row(row).load_subtasks(ResumeSubtasks).get_task("T1")
    objects = Dataset.open(short_root).get_reader_for_row(row).load_house().objects_by_name
    carry_skills = [
        PickAndPlace(obj, task.destination) for obj in task.actors or () if objects[obj].on == task.src_surface
    ]
    task_skills = carry_skills or [Press(task.appliance)] * task.n
    listed_bodies, query, reward = run_from_first_frame(short_root, row, task_skills[: task.n])
    assert (query, reward) == (task.utterance, 1)
    assert listed_bodies >= set(objects)
    assert run_from_first_frame(short_root, row, task_skills[:1])[2] == 0


def test_first_put_away_command_requires_closed_receptacle(benchmark, dataset_root):
    row = benchmark.rows(kind="direct")[0]
    evidence = Dataset.open(dataset_root).get_reader_for_row(row).load_subtasks(RoutineSubtasks).evidence[0]
    skill_specs = (
        Open(evidence.receptacle_id),
        PickAndPlace(evidence.obj, evidence.receptacle_id),
        Close(evidence.receptacle_id),
    )
    assert [run_from_first_frame(dataset_root, row, skill_specs[:count])[2] for count in (2, 3)] == [0, 1]
