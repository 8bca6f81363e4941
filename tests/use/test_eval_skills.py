"""`datagen eval` on the skills track, against a mock server."""

import json
import re
from contextlib import contextmanager
from itertools import count

import pytest

from datagen.agents.records import load_finished_runs
from datagen.errors import UserError
from datagen.world.catalog import FURNITURE, OBJECTS
from tests.generating import hash_files
from tests.policy import servers
from tests.policy.test_served_policies import create_hold_response
from tests.use.model_server import create_completion, generate_mock_reply, get_prompt_text
from tests.use.test_eval import run_mock_eval


def create_scripted_model(calls):
    """Return a mock model that makes `calls` in order, one per turn."""

    def reply_with_call(body):
        text = get_prompt_text(body)
        if '"skill"' not in text:
            return generate_mock_reply(body)
        call_count = len(re.findall(r"^\d+\. \w+\(", text, re.MULTILINE))
        return create_completion(
            json.dumps(dict(zip(("skill", "object_id", "receptacle_id"), calls[call_count], strict=False)))
        )

    return reply_with_call


def test_model_completes_task_while_strategy_receives_frames(benchmark, dataset_root, tmp_path):
    row = benchmark.rows(kind="direct")[0]
    object_id = f"{OBJECTS[row.holdout[0].category].noun}_1".replace(" ", "_")
    receptacle_id = f"{FURNITURE[row.holdout[0].receptacle].noun}_1".replace(" ", "_")
    calls = [
        ("open", "nothing_9"),
        ("open", receptacle_id),
        ("pick_and_place", object_id, receptacle_id),
        ("close", receptacle_id),
        ("done",),
    ]
    options = {"track": "skills", "navigation": "teleport", "chunk_s": 300, "chunk_images": 12}
    options |= {"kind": "direct", "episode": row.episode}
    summary, requests = run_mock_eval(dataset_root, tmp_path, ["rf-v2"], create_scripted_model(calls), **options)
    (run,) = load_finished_runs([tmp_path])
    expected_scores = {"success": 1, "right_object": 1, "right_receptacle": 1, "invalid_ids": 1, "declared_done": 1}
    assert run.rows[0].scores == expected_scores | {"ended_unreadable": 0}
    assert "teleported" in str(summary.results[0])
    assert benchmark.grade(run.directory / "answers.jsonl").counts["answered"] == 1
    turns = [get_prompt_text(body) for body in requests if '"skill"' in get_prompt_text(body)]
    assert turns[-1].count("] note ") > turns[0].count("] note ") > 0
    assert run_mock_eval(dataset_root, tmp_path, ["rf-v2"], create_scripted_model(calls), **options)[1] == []


def test_a_second_invalid_id_ends_the_row_and_repeats_are_compared(short_root, tmp_path):
    turns = count()

    def reply_with_call(body):
        return create_completion('{"skill": "done"}' if next(turns) < 2 else '{"skill": "pick", "object_id": "ghost"}')

    options = {"track": "skills", "repeats": 3, "films": True, "concurrency": 1, "kind": "resume1"}
    assert len(run_mock_eval(short_root, tmp_path, ["frames-uniform"], reply_with_call, **options)[1]) == 4
    assert len(list(tmp_path.glob("*/*/films/*/rollout.json"))) == 1
    metrics = "success", "declared_done", "invalid_ids", "same_sequence"
    scores = [[row.scores[name] for name in metrics] for row in load_finished_runs([tmp_path])[0].rows]
    assert scores == [[0, 1, 0, 0.5], [0, 1, 0, 0.5], [0, 0, 2, 0]]


@pytest.fixture
def run_with_policy(benchmark, dataset_root, tmp_path):
    """Return a function that evaluates a model which picks one object, with the policy at `url` controlling the arm."""
    row = benchmark.rows(kind="direct")[0]
    calls = [("pick", f"{OBJECTS[row.holdout[0].category].noun}_1".replace(" ", "_")), ("done",)]

    def run_eval(url, name=None, **options):
        policy = {"url": url, "name": name, "steps": 8}
        options |= {"track": "skills", "kind": "direct", "episode": row.episode, "policy": policy}
        return run_mock_eval(dataset_root, tmp_path, ["blind"], create_scripted_model(calls), **options)[0]

    return run_eval


@contextmanager
def serve_idle_policy():
    requests = []
    with servers.serve_policy(lambda request: requests.append(request) or create_hold_response(request)) as url:
        yield url, requests


def test_policy_rollouts_are_reused_only_for_same_name_and_url(run_with_policy, tmp_path, caplog):
    with serve_idle_policy() as (url, requests), serve_idle_policy() as (new_url, new_requests):
        first_run = run_with_policy(url, "step-1000")
        assert load_finished_runs([tmp_path])[0].rows[0].answer["calls"][0].endswith("grasp_failed")
        before = hash_files(tmp_path)
        with pytest.raises(UserError, match='policy is "step-1000" there and "step-2000" here'):
            run_with_policy(url, "step-2000")
        with pytest.raises(UserError, match=r"(?s)policy_server is .*--same-policy"):
            run_with_policy(new_url, "step-1000")
        assert hash_files(tmp_path) == before
        assert "Rollouts reused" not in caplog.text
        second_run = run_with_policy(new_url, "step-1000", same_policy=True)
    assert (len(requests), len(new_requests)) == (2, 0)
    assert (second_run.results, second_run.used) == (first_run.results, first_run.used)
    assert "rollouts.jsonl: 1." in caplog.text


def test_finished_run_of_unnamed_policy_is_not_reused(run_with_policy):
    with serve_idle_policy() as (url, requests):
        run_with_policy(url)
        with pytest.raises(UserError, match="without a --policy-name"):
            run_with_policy(url)
        run_with_policy(url, dry_run=True, overwrite=True)
        assert len(requests) == 2
        run_with_policy(url, overwrite=True)
    assert len(requests) == 4


def test_repeats_run_sequentially_with_distinct_episode_ids(run_with_policy, benchmark):
    with serve_idle_policy() as (url, requests):
        run_with_policy(url, repeats=3)
    view_id = benchmark.view(benchmark.rows(kind="direct")[0]).id
    expected_ids = [view_id, f"{view_id}#2", f"{view_id}#3"]
    expected_requests = [(episode_id, is_first) for episode_id in expected_ids for is_first in (True, False)]
    assert [(request["episode_id"], request["reset"]) for request in requests] == expected_requests
    assert benchmark.view(expected_ids[-1]).id == view_id


def test_unreadable_replies_set_ended_unreadable(short_root, tmp_path):
    run_mock_eval(short_root, tmp_path, ["blind"], lambda _: create_completion("Hm."), track="skills", kind="resume1")
    assert load_finished_runs([tmp_path])[0].rows[0].scores["ended_unreadable"] == 1
