"""The example agent without memory solves what a search can solve, and no pair of twins."""

import runpy
from pathlib import Path

import pytest

from datagen.api import DONE, Benchmark

OPTIONS = {"track": "skills", "memory": False, "cameras": (), "navigation": "teleport", "budget": 20}


@pytest.fixture(scope="module")
def searcher_class():
    return runpy.run_path(str(Path(__file__).parents[2] / "examples/searching_agent.py"))["Searcher"]


def test_searcher_finds_most_objects_and_idle_agent_none(rearrange_root, searcher_class):
    benchmark = Benchmark(rearrange_root)
    assert benchmark.evaluate(searcher_class, kind="find_distractor", **OPTIONS).overall["success"] > 0.5
    assert benchmark.evaluate(lambda _: lambda _: DONE, kind="find_distractor", **OPTIONS).overall["success"] == 0


def test_searcher_stores_holdout_in_both_twins_and_solves_no_pair(benchmark, searcher_class):
    placement_outcomes = []

    class RecordingSearcher(searcher_class):
        last_call = DONE

        def __call__(self, observation):
            if self.last_call is not DONE and self.last_call["skill"] == "pick_and_place":
                placement_outcomes.append(observation["outcome"])
            self.last_call = super().__call__(observation)
            return self.last_call

    result = benchmark.evaluate(RecordingSearcher, kind="direct", **OPTIONS)
    assert placement_outcomes == ["succeeded", "succeeded"]
    assert result.overall["pair_ok"] == 0
