import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen.api import UserError, tables
from datagen_tools.cli import main
from tests.use.solvers import get_correct_answer, write_lines


@pytest.fixture
def answers(benchmark):
    return [get_correct_answer(row) for row in benchmark.rows(family="resume")]


def test_opaque_ids_and_query_ids_grade_alike(benchmark, answers):
    opaque_answers = [answer | {"query_id": benchmark.view(answer["query_id"]).id} for answer in answers]
    assert benchmark.grade(opaque_answers) == benchmark.grade(answers)
    assert benchmark.grade(opaque_answers).overall["resume_ok"] == 1


@pytest.mark.parametrize(
    "serialize",
    [
        lambda lines: "\ufeff" + "\r\n".join(lines),
        lambda lines: "\r".join(lines),
        lambda lines: "# second try\n" + "\n".join(line.replace("}]}", "}, ],}") for line in lines),
        lambda lines: "\n\n  " + " \n\n".join(lines),
        lambda lines: "```json\n" + ",\n".join(lines) + "\n```",
        lambda lines: json.dumps([json.loads(line) for line in lines], indent=2),
        lambda lines: "```json\n" + json.dumps([json.loads(line) for line in lines], indent=2) + "\n```\n",
        lambda lines: "\n".join(json.dumps(json.loads(line), indent=4) for line in lines),
        lambda lines: "```json\n[\n" + ",\n".join(lines) + ",\n]\n```",
        lambda lines: "\n".join(lines).replace('"query_id": "', '"Query ID": " ').replace('"task"', '"Task"'),
        lambda lines: "\n".join(line[:-1] + ', "abstain": "false", "why": "a\u2028b"}' for line in lines),
    ],
)
def test_formatting_variant_grades_like_clean_file(benchmark, answers, tmp_path, serialize):
    path = tmp_path / "answers"
    path.write_bytes(serialize([json.dumps(answer) for answer in answers]).encode())
    assert benchmark.grade(path) == benchmark.grade(answers)


def test_invalid_lines_are_counted_and_reported(benchmark, answers, tmp_path):
    truncated, invalid, abstained, foreign, repeated, conflicting, *rest = answers
    lines = [
        json.dumps(truncated)[:-9],
        invalid | {"unfinished": [{"task": "x", "remaining": "some"}]},
        abstained | {"abstain": True},
        foreign | {"dataset_id": "0badc0de"},
        "",
        repeated,
        repeated,
        conflicting,
        conflicting | {"unfinished": []},
        {"query_id": "resume:nowhere__1:cut_00", "unfinished": []},
        {"query_id": "q" + "0" * 20, "unfinished": []},
        "Sure! Here are the answers:",
        "[1]",
        *rest,
    ]
    result = benchmark.grade(write_lines(tmp_path / "a.jsonl", lines))
    assert [(problem.line, problem.kind) for problem in result.problems] == [
        (1, "unreadable"),
        (2, "unreadable"),
        (4, "other_dataset"),
        (7, "duplicate_id"),
        (9, "duplicate_id"),
        (10, "unknown_id"),
        (11, "unknown_id"),
        (12, "unreadable"),
        (13, "unreadable"),
    ]
    assert result.counts == {"answered": len(rest) + 1, "abstained": 1, "missing": 1, "unreadable": 3}
    groups = result.families["resume"].splits["group"].values()
    assert sum(cell.n * cell.shares["resume_ok"] for cell in groups) == pytest.approx(len(rest) + 1)
    for expected_text in (
        "line 2, unreadable",
        "unfinished.0.remaining",
        "0badc0de",
        "nowhere__1",
        repeated["query_id"],
    ):
        assert expected_text in str(result)


def test_truncated_file_yields_only_complete_answers(benchmark, answers, tmp_path):
    for text in ("Here they are:\n```json\n" + json.dumps(answers, indent=2), "\n".join(map(json.dumps, answers))):
        for end in range(text.rindex('"remaining"'), text.rindex("}")):
            (tmp_path / "cut").write_text(text[:end])
            counts = benchmark.grade(tmp_path / "cut").counts
            assert (counts["answered"], counts["unreadable"]) == (len(answers) - 1, 1)


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["task", "remaining", "category", "receptacle"]), inner, max_size=3)
    ),
    max_leaves=6,
)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    fields=st.dictionaries(
        st.sampled_from(["unfinished", "placements", "abstain", "dataset_id", "verdict"]), JSON_VALUES
    )
)
def test_arbitrary_json_scores_zero_without_crashing(benchmark, fields):
    rows = [benchmark.rows(family=family)[0] for family in ("resume", "routine")]
    result = benchmark.grade([{"query_id": row.query_id, "stop": "done", **fields} for row in rows])
    assert not any(result.overall.get(metric) for metric in ("resume_ok", "routine_ok", "success"))


def test_ablations_are_graded_only_where_a_file_answers_them(benchmark, answers):
    ablation_answers = [get_correct_answer(row) for row in benchmark.rows(cue="task_named")]
    main_only, both, ablation_only = benchmark.compare(
        {"main": answers, "both": answers + ablation_answers[:1], "alone": ablation_answers}
    )
    assert [result.overall["resume_ok"] for result in (main_only, both, ablation_only)] == [1, 1, 1]
    assert [result.families["resume"].cues for result in (both, ablation_only)] == [["bare"], ["task_named"]]
    cells = [cell for value, cell in both.families["resume"].splits["cue"].items() if value.startswith("task_named")]
    assert sum(cell.n * cell.shares["resume_ok"] for cell in cells) == pytest.approx(1)
    assert "| main: resume_ok" in tables([main_only, both, ablation_only])
    assert benchmark.grade(answers, family="routine").overall["missing"] == 1


def test_grade_command_fails_only_for_file_without_answers(dataset_root, answers, tmp_path, capsys):
    valid_path = write_lines(tmp_path / "good.jsonl", answers)
    empty_path = write_lines(tmp_path / "empty.jsonl", [])
    assert main(["grade", str(dataset_root), str(valid_path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["overall"]["resume_ok"] == 1
    assert main(["grade", str(dataset_root), str(valid_path), str(empty_path)]) == 1
    assert "empty has no readable answer" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["grade", "nothing.jsonl"], "nothing.jsonl: the file is missing"),
        (["grade", "wide.jsonl"], "save it as UTF-8"),
        (["grade", "table.csv"], "is a table (CSV"),
        (["grade", "huge.jsonl"], "over the limit of 500 MB"),
        (["grade", "a.jsonl", "--where", "variant"], "AXIS=VALUES"),
        (["grade", "a.jsonl", "--where", "variant=Z"], "variant=Z"),
        (["grade", "a.jsonl", "--by", "colour"], "no axis 'colour'"),
        (["baseline", "oracle"], "use textlog, blind, counter, sightlog or common_sense"),
        (["baseline", "blind", "--family", "routine"], "no baseline 'blind' for routine"),
        (["baseline", "blind", "--out", "a.jsonl/b"], "cannot be written"),
    ],
)
def test_bad_arguments_name_their_cause(dataset_root, answers, tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    write_lines(tmp_path / "a.jsonl", answers)
    (tmp_path / "wide.jsonl").write_text(json.dumps(answers[0]), "utf-16")
    (tmp_path / "table.csv").write_text("Query ID;task;remaining\nq1;Press it.;2\n")
    with (tmp_path / "huge.jsonl").open("wb") as sparse_file:
        sparse_file.truncate(4 * 10**9)
    assert main([arguments[0], str(dataset_root), *arguments[1:]]) == 2
    assert message in capsys.readouterr().err


def test_a_baseline_never_overwrites_the_dataset(short_root, copy_dataset):
    root = copy_dataset(short_root)
    rows = root / "eval/resume/queries.jsonl"
    before = rows.read_bytes()
    assert main(["baseline", str(root), "blind", "--out", str(rows)]) == 2
    assert rows.read_bytes() == before


def test_single_dict_is_rejected_as_answer_list(benchmark, answers):
    with pytest.raises(UserError, match="give a list"):
        benchmark.grade(answers[0])
