"""A short `level=lifelong` episode, which has rows of every optional kind: its checks, prompts and graders."""

from functools import partial
from types import SimpleNamespace

import gymnasium
import pytest

from datagen.agents.prompts import build_query_turn, get_answer_schema
from datagen.api import DONE, SKILLS_ENV_ID, Benchmark
from datagen.evaluation.answer_execution import RolloutConfig, execute_answers
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.row_filter import RowFilter
from datagen.planning.skill_specs import Pick, Place
from datagen.validation.language import ReferenceResolver
from rearrange_gen.baselines import BASELINES
from rearrange_gen.checks import RearrangeEpisodeUnderCheck
from rearrange_gen.family import FIND_FAMILY
from rearrange_gen.generator import RearrangeGenerator
from rearrange_gen.language import format_relocation_command
from tests.generating import generate_shared_dataset
from tests.validate.dataset_editor import DatasetEditor, copy_with_hard_links, negate

LIFELONG_RUN = ("seed=9", "n_episodes=1", "level=lifelong", "context_minutes=10", "video=false")


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return DatasetIndex(generate_shared_dataset(tmp_path_factory, "lifelong-rearrange", ("rearrange", *LIFELONG_RUN)))


def get_row(index, kind):
    return next(row for row in index.select_rows(RowFilter()) if row.kind == kind)


def select_first_option(row, category):
    return {"selections": [{"category": category, **dict(row.place_options[0])}]}


def is_correct(row, fields):
    return FIND_FAMILY.is_solved("reading", row, FIND_FAMILY.answer_model.model_validate(fields))


def test_sightlog_answers_every_row_at_every_cut(index):
    benchmark = Benchmark(index.dataset.root)
    rows = benchmark.rows()
    answers = [
        {"query_id": row.query_id} | BASELINES["sightlog"](row, partial(benchmark.log, row), None).model_dump()
        for row in rows
    ]
    assert len({row.context_frames for row in rows}) > 1
    assert benchmark.grade(answers).overall["place_ok"] == 1


@pytest.mark.parametrize("fields", [{"absent": True}, {"Absent": "true", "selections": None}])
def test_absent_is_correct_only_for_an_absent_object(index, fields):
    assert is_correct(get_row(index, "find_absent"), fields)
    assert not is_correct(get_row(index, "find_distractor"), fields)


def test_abstaining_or_hedging_does_not_solve_a_row(index):
    absent_row = get_row(index, "find_absent")
    present_row = get_row(index, "find_distractor")
    abstention = {"query_id": absent_row.query_id, "absent": True, "abstain": True}
    assert Benchmark(index.dataset.root).grade([abstention], kind="find_distractor").overall["place_ok"] == 0
    assert not is_correct(absent_row, {"selections": []})
    assert not is_correct(absent_row, select_first_option(absent_row, absent_row.absent_category) | {"absent": True})
    assert not is_correct(present_row, FIND_FAMILY.get_target_answer(present_row).model_dump() | {"absent": True})


def test_absent_rows_are_pooled_with_distractors(index):
    row = get_row(index, "find_absent")
    by_kind = Benchmark(index.dataset.root).grade([{"query_id": row.query_id, "absent": True}]).families["find"].splits
    assert "find_absent" not in by_kind["kind"]
    summary = by_kind["kind"]["find_distractor"]
    assert summary.shares["place_ok"] == pytest.approx(1 / 3)
    assert summary.chance["place_ok"] == pytest.approx(1 / (len(row.place_options) + 1))


def test_absent_is_offered_on_every_find_row_of_the_dataset_alone(index, rearrange_root):
    def offers_absent(row):
        prompt = FIND_FAMILY.get_prompt(row)
        in_schema = "absent" in get_answer_schema(FIND_FAMILY.get_reply_model(prompt))["properties"]
        assert in_schema == ('"absent": true' in build_query_turn(FIND_FAMILY, prompt, None)[-1])
        return in_schema

    assert all(offers_absent(row) == (row.family == "find") for row in index.select_rows(RowFilter()))
    assert not any(map(offers_absent, Benchmark(rearrange_root).rows()))


def test_order_answer_needs_the_category(index):
    row = get_row(index, "find_order")
    answer = FIND_FAMILY.get_target_answer(row).model_dump()
    assert is_correct(row, answer)
    answer["selections"][0]["category"] = next(name for name in row.category_options if name not in row.categories)
    assert not is_correct(row, answer)


def test_executed_answer_to_an_absent_row_succeeds_only_if_absent(index):
    row = get_row(index, "find_absent")

    def execute(fields):
        answers = [{"query_id": row.query_id} | fields]
        row_filter = RowFilter.from_axes(absent=True)
        return execute_answers(index, answers, "answers", RolloutConfig(navigation="teleport"), row_filter)

    assert execute({"absent": True}).overall["success"] == 1
    assert execute(select_first_option(row, row.absent_category)).overall["success"] == 0


@pytest.mark.parametrize("kind", ["find_order", "find_absent"])
def test_lifting_another_object_first_fails(index, kind):
    row = get_row(index, kind)
    other = get_row(index, "find_distractor").answers[0]
    env = gymnasium.make(SKILLS_ENV_ID, root=index.dataset.root, cameras=(), navigation="teleport", budget=10)

    def run_skills(*skills):
        env.reset(options={"id": row.query_id})
        assert all(env.step(skill)[0]["outcome"] == "succeeded" for skill in skills)
        return env.step(DONE)[1]

    solution = [Pick(answer.obj) for answer in row.answers]
    assert run_skills(*solution) == 1
    assert run_skills(Pick(other.obj), Place(other.obj, other.surface_id), *solution) == 0


def name_location_in_command(editor):
    subtasks = editor.read_json("subtasks.json")
    editor.set_subtasks_field("commands.0.text", subtasks["subtasks"][0]["task_description"])


def swap_answer_and_reference(editor):
    editor.set_row_field("reference_obj", editor.row["answers"][0]["obj"])


def claim_present_category(editor):
    editor.set_row_field("absent_category", editor.read_json("subtasks.json")["moves"][0]["obj"].partition("_")[2])


def move_answer_position(editor):
    editor.set_row_field("answers.0.pos.0", lambda x: x + 0.1)


CORRUPTIONS = [
    ("optional_kind_true", "find_order", swap_answer_and_reference),
    ("optional_kind_true", "find_absent", claim_present_category),
    ("optional_kind_true", "find_target", lambda editor: editor.set_row_field("offers_absent", negate)),
    ("answers_true", "restore_previous", move_answer_position),
    ("moves_made", "find_target", name_location_in_command),
    ("work_continuous", "find_target", lambda editor: editor.set_run_field("config.family.context_minutes", 60.0)),
]


@pytest.mark.parametrize(("check", "kind", "corrupt"), CORRUPTIONS)
def test_check_detects_its_corruption(index, tmp_path, check, kind, corrupt):
    root = copy_with_hard_links(index.dataset.root, tmp_path / "editor")
    editor = DatasetEditor(root, kind.partition("_")[0], lambda row: row["kind"] == kind)
    editor.family = "rearrange"
    assert not editor.get_findings(check)
    corrupt(editor)
    assert editor.get_findings(check)


def test_checks_resolve_a_command_with_a_mass_noun():
    house = SimpleNamespace(
        furniture=(), rooms=(), furniture_by_name={}, objects=[SimpleNamespace(name="o1_Bread", category="Bread")]
    )
    episode = SimpleNamespace(resolver=ReferenceResolver(house))
    command = format_relocation_command("bread", is_unique=False, rng=None)
    assert command == "Put some bread somewhere else."
    assert RearrangeEpisodeUnderCheck.list_named_bodies(episode, command) == [{"o1_Bread"}]


def test_spread_check_detects_evidence_in_one_quarter(index):
    row = get_row(index, "find_order")
    episode = SimpleNamespace(subtasks=index.load_subtasks(row), candidate_rows=[row] * 20)
    (check,) = (check for check in RearrangeGenerator.checks if check.name == "evidence_spread")
    assert "20 of 20 rows" in next(iter(check.function(episode)))
