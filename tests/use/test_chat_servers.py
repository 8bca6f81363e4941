"""How `datagen eval` handles the behaviors of real chat servers, each reproduced by a mock on loopback."""

import json
import signal
import subprocess
import threading
import time
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen.agents.records import load_finished_runs
from datagen.agents.response_parsing import strip_reasoning
from datagen.api import Benchmark
from tests.generating import build_command, read_json_lines
from tests.use.model_server import create_completion, generate_mock_reply, get_image_urls, get_prompt_text, serve_model
from tests.use.test_eval import SMALL_ARGUMENTS, read_answer_files, run_mock_eval
from tests.use.test_eval_provenance import run_eval

ANSWER = '{"unfinished": []}'


def create_windowed_model(window_tokens, image_tokens, drops_whole_parts=False):
    """Return a model that keeps the end of each prompt, and reports the number of tokens that it kept."""

    def reply(body):
        sizes = []
        for message in body["messages"]:
            content = message["content"]
            parts = [{"text": content}] if isinstance(content, str) else content
            sizes += [len(part["text"].split()) if "text" in part else image_tokens for part in parts]
        while drops_whole_parts and sum(sizes) > window_tokens:
            del sizes[1]  # Ollama keeps the system message.
        return create_completion(ANSWER, prompt_tokens=min(sum(sizes), window_tokens))

    return reply


def get_failure_reasons(evaluation):
    return [failure.reason for failures in evaluation.failures.values() for failure in failures]


@pytest.mark.parametrize(("image_count", "drops_whole_parts"), [(32, False), (32, True), (3, False), (3, True)])
def test_truncated_prompt_is_neither_scored_nor_cached(short_root, tmp_path, image_count, drops_whole_parts):
    options = {"kind": "resume1", "images": image_count}
    small_model = create_windowed_model(4096, 1105, drops_whole_parts)
    evaluation, _ = run_mock_eval(short_root, tmp_path, ["frames-uniform"], small_model, **options)
    assert (evaluation.results, get_failure_reasons(evaluation)) == ([], ["truncated"])
    assert "context window" in evaluation.problems[0]

    evaluation, _ = run_mock_eval(
        short_root, tmp_path, ["frames-uniform"], create_windowed_model(10**5, 1105), **options
    )
    assert (evaluation.results[0].counts["answered"], evaluation.reused) == (1, {"frames-uniform": 0})


def test_model_with_few_tokens_per_image_is_scored_after_one_check(short_root, tmp_path):
    model = create_windowed_model(4096, 64)
    evaluation, requests = run_mock_eval(
        short_root, tmp_path, ["frames-uniform"], model, picture_px=640, kind="resume1"
    )
    assert (evaluation.results[0].counts["answered"], evaluation.results[0].notes) == (1, [])
    assert [request["max_completion_tokens"] for request in requests] == [4096, 16, 16]


def test_constant_token_counts_are_reported_as_uncheckable(short_root, tmp_path):
    evaluation, _ = run_mock_eval(
        short_root, tmp_path, ["blind"], lambda _: create_completion(ANSWER, prompt_tokens=2000)
    )
    assert "could not be detected" in str(evaluation.results[0])


def test_reply_that_fills_context_window_is_not_scored(short_root, tmp_path):
    reply = create_completion('{"unfin', "length", tokens=124, prompt_tokens=900)
    evaluation, _ = run_mock_eval(short_root, tmp_path, ["blind"], lambda _: reply, kind="resume1")
    assert (evaluation.results, get_failure_reasons(evaluation)) == ([], ["truncated"])


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (create_completion(None, "content_filter"), "filtered"),
        (create_completion(ANSWER, "content_filter"), "filtered"),
        ((200, '{"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}'), "filtered"),
        (create_completion(None, message={"refusal": "I cannot help with that."}), "refused"),
    ],
)
def test_withheld_reply_is_named_and_requested_again(short_root, tmp_path, reply, reason):
    (row,) = Benchmark(short_root).rows(kind="resume1")
    evaluation, requests = run_mock_eval(short_root, tmp_path, ["blind"], lambda _: reply, kind="resume1")
    assert (evaluation.results, len(requests)) == ([], 1)
    assert f"1 request {reason} ({row.query_id})" in evaluation.problems[0]

    evaluation, requests = run_mock_eval(short_root, tmp_path, ["blind"], kind="resume1")
    assert (evaluation.results[0].counts["answered"], len(requests)) == (1, 1)


@pytest.mark.parametrize("status", [400, 403, 500])
def test_five_failing_rows_do_not_block_other_rows(dataset_root, tmp_path, status):
    failing_bodies = []

    def fail_first_five(body):
        if get_image_urls(body) and len(failing_bodies) < 5:
            failing_bodies.append(body)
        return (status, "no") if body in failing_bodies else generate_mock_reply(body)

    rows = Benchmark(dataset_root).rows(family="resume")
    options = {"family": "resume", "concurrency": 1, "retries": 0}
    evaluation, _ = run_mock_eval(dataset_root, tmp_path, ["blind"], fail_first_five, **options)
    failed_ids = {failure.about for failure in evaluation.failures["blind"]}
    assert (evaluation.unanswered, len(failed_ids)) == ({"blind": 5}, 5)
    assert evaluation.used["blind"].requests == len(rows) - 5 > 0
    assert all(row_id in evaluation.problems[0] for row_id in failed_ids)

    evaluation, _ = run_mock_eval(dataset_root, tmp_path, ["blind"], fail_first_five, score_refusals=True, **options)
    if status == 500:
        assert evaluation.unanswered == {"blind": 5}
    else:
        (run,) = load_finished_runs([tmp_path])
        assert {row.query_id: row.primary_score for row in run.rows if not row.answer} == dict.fromkeys(failed_ids, 0)
        assert "5 requests rejected, filtered or refused" in run.run.notes[0]


def test_server_that_rejects_everything_is_never_scored(short_root, tmp_path):
    evaluation, _ = run_mock_eval(short_root, tmp_path, ["blind"], lambda _: (403, "no access"), score_refusals=True)
    assert (evaluation.results, read_answer_files(tmp_path)) == ([], {})


def test_run_stops_when_minimal_request_fails_too(dataset_root, tmp_path):
    evaluation, requests = run_mock_eval(
        dataset_root, tmp_path, ["blind"], lambda _: (500, "down"), concurrency=1, retries=0
    )
    assert len(requests) == 6
    assert "even for a minimal request" in evaluation.problems[-1]


@pytest.mark.parametrize(
    "looping_reply", [create_completion("{" + " \n" * 40, "length", 500), create_completion('{"a a a a', "repetition")]
)
def test_loop_under_schema_is_retried_without_schema(short_root, tmp_path, looping_reply):
    def repeat_under_schema(body):
        return looping_reply if "response_format" in body else create_completion(ANSWER)

    evaluation, requests = run_mock_eval(short_root, tmp_path, ["blind"], repeat_under_schema, kind="resume1")
    assert ["response_format" in request for request in requests] == [True, False]
    usage = evaluation.used["blind"]
    assert (evaluation.results[0].counts["answered"], usage.looped, usage.cut_off) == (1, 1, 0)


def test_reasoning_tokens_count_towards_cost(short_root, tmp_path):
    reply = create_completion("note", tokens=40, usage={"total_tokens": 4140})
    evaluation, requests = run_mock_eval(short_root, tmp_path, ["rf-v2"], lambda _: reply, price=(0, 10), max_cost=0.1)
    assert (len(requests), evaluation.cost) == (2, pytest.approx(2 * 0.0404))


def test_cost_limit_holds_with_concurrent_expensive_prompts(short_root, tmp_path):
    def reply_after_delay(body):
        time.sleep(0.2)  # Keeps the request in flight while the other rows wait for admission.
        return create_completion(ANSWER, tokens=0, prompt_tokens=25_500)

    evaluation, requests = run_mock_eval(
        short_root, tmp_path, ["blind"], reply_after_delay, cue="all", price=(10, 10), max_cost=0.5
    )
    assert (len(requests), evaluation.cost) == (2, pytest.approx(0.51))


@pytest.mark.parametrize("reply", [create_completion("partial", "abort"), (200, '{"choices": [', 999)])
def test_retries_count_towards_cost_limit_across_runs(short_root, tmp_path, reply):
    options = {"kind": "resume1", "price": (0, 1e5), "max_tokens": 10, "max_cost": 2.5}  # $1 for each request.
    evaluation, requests = run_mock_eval(short_root, tmp_path, ["blind"], lambda _: reply, **options)
    assert (len(requests), evaluation.cost) == (2, pytest.approx(2))
    assert run_mock_eval(short_root, tmp_path, ["blind"], **options)[1] == []


def test_retries_option_bounds_all_failures_together(short_root, tmp_path):
    request_counter = count()

    def alternate_failures(body):
        return (200, "") if next(request_counter) % 2 else (500, "oops")

    evaluation, requests = run_mock_eval(short_root, tmp_path, ["blind"], alternate_failures, kind="resume1", retries=3)
    assert (len(requests), evaluation.sent["blind"].requests) == (4, 4)
    assert "holds no completion" in evaluation.problems[0]


def test_ignored_reply_limit_is_reported(short_root, tmp_path):
    evaluation, _ = run_mock_eval(
        short_root, tmp_path, ["blind"], lambda _: create_completion(ANSWER, tokens=43), max_tokens=16
    )
    assert evaluation.results[0].notes == ["The server of org/m returned replies longer than --max-tokens 16."]


def test_content_parts_are_read(short_root, tmp_path):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": '{"abstain": true}'}]}
    parts = [{"type": "text", "text": ANSWER[:5]}, thinking, {"type": "text", "text": ANSWER[5:]}]
    evaluation, requests = run_mock_eval(
        short_root, tmp_path, ["blind"], lambda _: create_completion(parts), kind="resume1"
    )
    assert (evaluation.results[0].counts["answered"], len(requests)) == (1, 1)


def test_rewritten_note_excludes_reasoning(short_root, tmp_path):
    def reply_with_reasoning(body):
        if "Rewrite the note" in get_prompt_text(body):
            return create_completion(f"<thought>{'hmm ' * 300}</thought>Two eggs moved.")
        return create_completion(ANSWER)

    run_mock_eval(short_root, tmp_path, ["rf-v3"], reply_with_reasoning, kind="resume1", chunk_s=600)
    assert load_finished_runs([tmp_path])[0].rows[0].memory[-1] == "Two eggs moved."


@settings(max_examples=50, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from(
        [(f"<{tag}>", f"</{tag}>") for tag in ("think", "thought", "Thinking", "reasoning", "seed:think", "scratchpad")]
        + [("[THINK]", "[/THINK]"), ("◁think▷", "◁/think▷"), ("<|channel>thought", "<channel|>")]
    ),
    st.text("ab {}\n"),
    st.text("cd {}<>\n"),
)
def test_strip_reasoning_keeps_only_text_outside_tags(tags, reasoning, note):
    start, end = tags
    assert strip_reasoning(f"{start}{reasoning}{end}{note}") == note.strip()
    assert strip_reasoning(f"{reasoning}{end}{note}") == note.strip()
    assert strip_reasoning(f"{note}{start}{reasoning}") is None


def reject_temperature(body):
    error = {"message": "Unsupported value: 'temperature' does not support 0 with this model.", "param": "temperature"}
    return (400, json.dumps({"error": error})) if "temperature" in body else generate_mock_reply(body)


def test_unsupported_temperature_is_omitted_and_recorded(short_root, tmp_path):
    _, requests = run_mock_eval(short_root, tmp_path, ["blind"], reject_temperature, concurrency=1)
    assert ["temperature" in request for request in requests] == [True, False, False]
    assert read_json_lines(tmp_path / "org--m/blind/replies.jsonl")[0]["omitted_parameters"] == ["temperature"]

    evaluation, requests = run_mock_eval(short_root, tmp_path, ["blind"], reject_temperature)
    assert requests == []
    assert "temperature" in str(evaluation.results[0])
    assert "temperature" in load_finished_runs([tmp_path])[0].run.notes[0]


def test_temperature_set_by_user_is_never_omitted(short_root, tmp_path):
    evaluation, _ = run_mock_eval(short_root, tmp_path, ["blind"], reject_temperature, extra_body={"temperature": 0.5})
    assert (evaluation.results, set(get_failure_reasons(evaluation))) == ([], {"rejected"})


def test_rejection_names_option_and_context_window(short_root, tmp_path, capsys):
    with serve_model(lambda _: (400, "request exceeds the available context size")) as (url, _):
        assert run_eval(short_root, tmp_path, url) == 1
    output = capsys.readouterr().out
    assert "Enlarge the server's context window" in output
    assert "--score-refusals" in output


def test_interrupt_stops_while_request_hangs(short_root, tmp_path):
    request_arrived = threading.Event()
    test_finished = threading.Event()

    def block_until_test_ends(body):
        request_arrived.set()
        test_finished.wait()
        return 500, "late"

    with serve_model(block_until_test_ends) as (url, _):
        arguments = "eval", short_root, "--strategy=blind", f"--base-url={url}", f"--out={tmp_path}", *SMALL_ARGUMENTS
        process = subprocess.Popen(build_command("datagen", *arguments))
        try:
            assert request_arrived.wait(120)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            test_finished.set()
            process.kill()


def test_uniform_frames_all_precede_query_frame(short_root, tmp_path):
    (row,) = Benchmark(short_root).rows(kind="resume1")
    run_mock_eval(short_root, tmp_path, ["frames-uniform"], kind="resume1", images=4)
    frames = [part for part in load_finished_runs([tmp_path])[0].rows[0].memory if isinstance(part, int)]
    assert frames == [round(row.context_frames[1] * quarter / 4) for quarter in range(4)]
