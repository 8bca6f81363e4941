"""`datagen eval` on the reading track, against a mock server."""

import json
import re
import subprocess
import threading
import time
from collections import Counter
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen import registry
from datagen.agents.prompts import format_answer_instructions
from datagen.agents.records import load_finished_runs
from datagen.agents.runner import EvalSummary
from datagen.agents.strategy import get_builtin_strategies
from datagen.agents.streaming import compute_chunk_spans
from datagen.api import Benchmark, LogEntry, evaluate_model
from datagen.evaluation.dataset_index import DatasetIndex
from datagen_tools.cli import main
from tests.generating import build_command, read_json_lines
from tests.use.model_server import create_completion, generate_mock_reply, get_image_urls, get_prompt_text, serve_model

SMALL_OPTIONS = {"model": "org/m", "picture_px": 32, "images": 3, "chunk_s": 20, "chunk_images": 2}
STRATEGY_NAMES = [name for name in get_builtin_strategies() if name != "oracle-keyframes"]
RESUME_INSTRUCTIONS = format_answer_instructions(registry.get_family("resume"))
COPIED_INSTRUCTIONS = re.sub(r": <[^<>]+>", ": 1", "{" + RESUME_INSTRUCTIONS.partition("{")[2])
SMALL_ARGUMENTS = [f"--{name.replace('_', '-')}={value}" for name, value in SMALL_OPTIONS.items()]


def run_mock_eval(root, output_directory, strategies, mock_model=generate_mock_reply, **options):
    """Run `evaluate_model` against a server of `mock_model`, and return its summary and the received requests."""
    options = SMALL_OPTIONS | {"same_model": True} | options  # Each mock server listens on a new port.
    with serve_model(mock_model) as (url, requests):
        return evaluate_model(root, strategies, output_directory, base_url=url, **options), requests


def read_answer_files(output_directory):
    return {file.parent.name: file.read_text() for file in output_directory.glob("*/*/answers.jsonl")}


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(st.integers(1, 3000), min_size=1, max_size=4), st.integers(1, 30), st.integers(1, 9))
def test_chunks_have_unique_frames_and_never_cross_cut(cuts, seconds, images):
    chunks = compute_chunk_spans(cuts, seconds, images)
    frames = [frame for chunk in chunks for frame in chunk.frame_indices]
    assert frames == sorted(set(frames))
    assert {chunk.end_frame for chunk in chunks} >= set(cuts)
    for previous_end, chunk in zip([-1, *(span.end_frame for span in chunks)], chunks, strict=False):
        assert previous_end < chunk.frame_indices[0] <= chunk.frame_indices[-1] <= chunk.end_frame <= max(cuts)
        assert len(chunk.frame_indices) <= images


class MockRun(NamedTuple):
    directory: Path
    summary: EvalSummary
    requests: list[dict]


@pytest.fixture(scope="module")
def full_run(short_root, tmp_path_factory):
    """One run of all `STRATEGY_NAMES`, with an API key."""
    directory = tmp_path_factory.mktemp("full_run")
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
        return MockRun(directory, *run_mock_eval(short_root, directory, STRATEGY_NAMES, price=(1, 2)))


def test_every_strategy_answers_every_row(short_root, full_run):
    row_count = len(Benchmark(short_root).rows())
    answered_counts = [(result.name, result.counts["answered"]) for result in full_run.summary.results]
    assert answered_counts == [(name, row_count) for name in STRATEGY_NAMES]


def test_dry_run_predicts_request_counts_and_writes_nothing(short_root, full_run, tmp_path):
    dry_run = evaluate_model(short_root, STRATEGY_NAMES, tmp_path, dry_run=True, price=(1, 2), **SMALL_OPTIONS)
    assert list(tmp_path.iterdir()) == []
    assert dry_run.cost > 0
    predicted_counts = {name: usage.requests for name, usage in dry_run.sent.items()}
    assert predicted_counts == {name: usage.requests for name, usage in full_run.summary.used.items()}


def test_cost_follows_reported_tokens(full_run):
    assert full_run.summary.cost == pytest.approx(len(full_run.requests) * 120e-6)


def test_api_key_is_sent_but_never_stored(full_run):
    assert {body["authorization"] for body in full_run.requests} == {"Bearer sk-secret"}
    assert not any(b"sk-secret" in file.read_bytes() for file in full_run.directory.rglob("*") if file.is_file())


def test_answer_file_grades_like_eval(short_root, full_run):
    graded = Benchmark(short_root).grade(full_run.directory / "org--m/blind/answers.jsonl")
    assert graded.counts == full_run.summary.results[0].counts


def test_chunks_contain_commands_only_with_hear(short_root, full_run, tmp_path):
    assert not any("User:" in get_prompt_text(body) for body in full_run.requests if len(body["messages"]) == 2)
    _, requests = run_mock_eval(short_root, tmp_path, ["rf-v3"], hear=True, kind="resume1")
    assert "User:" in get_prompt_text(requests[0])


def test_streaming_sends_no_frame_twice(full_run):
    replies = read_json_lines(full_run.directory / "org--m/rf-v2/replies.jsonl")
    chunk_turns = [reply["prompt"][1][1] for reply in replies if len(reply["prompt"]) == 2]
    assert max(Counter(part for parts in chunk_turns for part in parts if type(part) is int).values()) == 1


def test_query_has_at_most_memory_images_and_query_image(full_run):
    image_counts = [len(get_image_urls(body)) for body in full_run.requests if len(body["messages"]) != 2]
    assert max(image_counts) == SMALL_OPTIONS["images"] + 1


def test_appended_notes_at_later_cut_extend_earlier_notes(full_run):
    (run,) = (run for run in load_finished_runs([full_run.directory]) if run.run.strategy == "rf-v2")
    early, late = sorted(run.rows, key=lambda row: row.context_s)
    assert late.memory[: len(early.memory)] == early.memory != late.memory


def test_second_run_sends_nothing(short_root, full_run, copy_dataset):
    directory = copy_dataset(full_run.directory)
    assert run_mock_eval(short_root, directory, STRATEGY_NAMES, kind="multi")[1] == []
    assert read_answer_files(directory) == read_answer_files(full_run.directory)


def test_changed_request_settings_bypass_cache(short_root, full_run, copy_dataset):
    directory = copy_dataset(full_run.directory)
    for change in ({"picture_px": 34}, {"max_tokens": 99}, {"extra_body": {"temperature": None}}):
        _, requests = run_mock_eval(short_root, directory, ["blind"], overwrite=True, **change)
        assert len(requests) == len(Benchmark(short_root).rows())
    assert "temperature" not in requests[0]


@pytest.mark.parametrize(
    ("root", "families"), [("dataset_root", {"resume", "routine"}), ("rearrange_root", {"find", "restore"})]
)
def test_sightlog_prompt_suffices_to_answer(root, families, request, tmp_path):
    root = request.getfixturevalue(root)
    benchmark = Benchmark(root)
    where = {"episode": [benchmark.rows(family=family)[0].episode for family in families]}
    logs = [(benchmark.log_text(row, seen=True), row) for row in benchmark.rows(**where)]
    kinds = {"User": "heard", "Done": "finished", "Robot": "did", "Failed": "failed"}

    def answer_from_log(body):
        text = get_prompt_text(body)
        if len(body["messages"]) == 1:  # A probe of the token counts.
            return create_completion("OK")
        row = next(row for log, row in logs if f"{log}\nNoted." in text and f'"{row.query}"' in text)
        log_lines = re.findall(r"^\[\d+:\d+\] (\w+): (.*)", text, re.MULTILINE)
        log = [LogEntry(0, "saw" if line.startswith("Saw ") else kinds[speaker], line) for speaker, line in log_lines]
        baselines = registry.get_family(row.family).baselines
        answer = baselines.get("sightlog", baselines["textlog"])(row, lambda seen=False: log, get_settings(row))
        return create_completion(f"<think>{{}}</think>{answer.model_dump_json()}")

    get_settings = DatasetIndex(root).get_settings
    assert all("Robot: Saw the " in log for log, _ in logs)
    assert run_mock_eval(root, tmp_path, ["sightlog"], answer_from_log, **where)[0].problems == []
    rows = load_finished_runs([tmp_path])[0].rows
    assert [row.primary_score for row in rows] == [1] * len(logs)
    assert {row.family for row in rows} == families


def test_run_resumes_after_faults_and_kill_without_duplicate_requests(short_root, tmp_path):
    run_mock_eval(short_root, tmp_path / "reference", ["rf-v3", "blind"])
    faults = [
        lambda: (429, "slow down"),
        lambda: (500, "oops"),
        lambda: (200, ""),
        lambda: create_completion(None, tokens=0),
        lambda: (200, '{"choices": [', 999),
        lambda: create_completion('<think>{"unfinished": []}', "length"),
        lambda: time.sleep(1.5) or (500, "late"),
    ]
    request_counter = count()
    completed_counts = Counter()
    processes = []

    def reply_with_faults(body):
        request_index = next(request_counter)
        if request_index == 3:
            processes[0].kill()
            return 500, "gone"
        if request_index > 3 and request_index % 3 and faults:
            return faults.pop()()
        completed_counts[json.dumps(body)] += 1
        return generate_mock_reply(body)

    with serve_model(reply_with_faults) as (url, _):
        arguments = (
            "eval",
            short_root,
            "--strategy=rf-v3,blind",
            f"--base-url={url}",
            f"--out={tmp_path}/faulty",
            *SMALL_ARGUMENTS,
        )
        arguments += "--concurrency=1", "--timeout-s=1"
        processes.append(subprocess.Popen(build_command("datagen", *arguments)))
        assert processes[0].wait(120) == -9
        with (tmp_path / "faulty/org--m/rf-v3/replies.jsonl").open("a") as file:
            file.write('{"key": "torn')
        assert main(list(map(str, arguments))) == 0
    assert read_answer_files(tmp_path / "faulty") == read_answer_files(tmp_path / "reference")
    assert max(completed_counts.values()) == 1
    assert faults == []


@pytest.mark.parametrize(
    ("reply", "status", "request_count"),
    [
        (create_completion("I cannot tell."), "unreadable", 2),
        (create_completion(None, "length"), "unreadable", 2),
        (create_completion('<think>Perhaps {"unfinished": []}'), "unreadable", 2),
        (create_completion('{"unfinished": [{"task": "x", "remaining": 1}'), "unreadable", 2),
        (create_completion('{"task": "x", "remaining": 1} or {"task": "y", "remaining": 2}'), "unreadable", 2),
        (create_completion('{"finished": []}'), "unreadable", 2),
        (create_completion(COPIED_INSTRUCTIONS), "unreadable", 2),
        (create_completion(f'{{"unfinished": []}}, in the form {COPIED_INSTRUCTIONS}'), "answered", 1),
        (create_completion('{"task": "x", "remaining": [1, 2]}'), "unreadable", 2),
        (create_completion('{"task": "x", "remaining": [1]}'), "answered", 1),
        (create_completion('```json\n[{"task": "x", "remaining": 1}]\n```'), "answered", 1),
        (create_completion('{"abstain": true}'), "abstained", 1),
        (create_completion('I could reply {"abstain": true}, but my answer is {"unfinished": []}'), "answered", 1),
        (create_completion('I could reply {"unfinished": []}, but my answer is {"abstain": true}'), "abstained", 1),
        (create_completion('Not {"unfinished": []} but {"unfinished": [{"remaining": [1, 2]}]}'), "unreadable", 2),
        (create_completion("""{"reasoning": "not {abstain: true}\nor <how many>", "unfinished": []}"""), "answered", 1),
        (create_completion('{"reasoning": "maybe {unfinished: []}", "abstain": true}'), "abstained", 1),
        (create_completion('{"reasoning": "maybe {unfinished: []}"}'), "unreadable", 2),
        (create_completion("{draft} then {'unfinished': [],} it is"), "answered", 1),
    ],
)
def test_unreadable_reply_is_retried_once(short_root, tmp_path, reply, status, request_count):
    summary, requests = run_mock_eval(short_root, tmp_path, ["blind"], lambda _: reply, kind="resume1")
    assert (summary.results[0].counts[status], len(requests)) == (1, request_count)
    assert get_prompt_text(requests[-1]).endswith(RESUME_INSTRUCTIONS)
    assert len({get_prompt_text(body) for body in requests}) == request_count
    assert summary.used["blind"].unreadable == 2 * (status == "unreadable")


def test_rejected_request_is_reported_and_neither_retried_nor_scored(short_root, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")

    def reject_unsupported_requests(body):
        if "response_format" in body:
            return 400, "response_format is not supported"
        return (400, "At most 1 image, sk-secret") if len(get_image_urls(body)) > 1 else generate_mock_reply(body)

    with serve_model(reject_unsupported_requests) as (url, requests):
        arguments = "--strategy=blind,frames-uniform", f"--base-url={url}", f"--out={tmp_path}", "--where=kind=multi"
        assert main(["eval", str(short_root), *arguments, *SMALL_ARGUMENTS]) == 1
    assert "the server said 400: At most 1 image, ***" in capsys.readouterr().out
    assert list(read_answer_files(tmp_path)) == ["blind"]
    assert sum("response_format" not in body for body in requests) == 2


def test_cost_limit_holds_across_runs(short_root, tmp_path):
    options = {"price": (0, 1e5), "max_tokens": 10}  # $1 for each reply.
    request_counts = [
        len(run_mock_eval(short_root, tmp_path, ["rf-v2"], max_cost=cost, **options)[1]) for cost in (2.5, 2.5, 3)
    ]
    assert request_counts == [2, 0, 1]
    assert read_answer_files(tmp_path) == {}


def test_rows_of_one_episode_are_requested_concurrently(short_root, tmp_path):
    barrier = threading.Barrier(len(Benchmark(short_root).rows(cue="all")), timeout=60)

    def wait_for_all_rows(body):
        barrier.wait()
        return generate_mock_reply(body)

    assert not run_mock_eval(short_root, tmp_path, ["blind"], wait_for_all_rows, cue="all", retries=0)[0].unanswered


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("--images=8", "--base-url or OPENAI_BASE_URL"),
        ("--images=0", "images=0"),
        ("--strategy=oracle", "no strategy 'oracle'"),
        ("--strategy=json:loads", "subclass"),
        ("--strategy=no_such_module:X", "cannot be imported"),
        ("--max-cost=1", "needs --price"),
        ("--price=1", "price"),
        ("--by=knd", "knd"),
        ("--camera=wrist", "wrist_camera"),
        ("--model=m", "distinct name"),
        ("--prompts=no_such_file.yaml", "cannot be read"),
    ],
)
def test_bad_options_are_refused_and_write_nothing(short_root, tmp_path, capsys, argument, message):
    assert main(["eval", str(short_root), "--model=m", "--strategy=blind", f"--out={tmp_path}/new", argument]) == 2
    assert message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []
