"""The solver outputs that the site shows next to each row."""

import numpy as np
import pytest
from PIL import Image

from datagen.api import Benchmark
from datagen_tools import cli
from tests.inspect_site.test_site_in_chromium import (
    MARKUP,
    VIDEO_FRAMES_JS,
    VIDEOS_READY_JS,
    get_displayed_frame,
    get_episode_page,
    read_rows,
    wait_until_past_frame,
)
from tests.use.model_server import create_completion
from tests.use.test_eval import run_mock_eval


def create_turning_policy(view):
    return lambda observation: {
        "control": observation["position"] + np.outer(np.arange(60) / 50, np.eye(11)[2]),
        "done": True,
    }


@pytest.fixture(scope="module")
def results_directory(short_root, tmp_path_factory):
    directory = tmp_path_factory.mktemp("results")
    run_mock_eval(
        short_root, directory / "eval", ["rf-v3", "frames-uniform"], lambda body: create_completion(MARKUP), chunk_s=600
    )
    Benchmark(short_root).evaluate(
        create_turning_policy, films=directory / "films", width=64, height=48, kind="resume1"
    )
    arguments = [
        "inspect",
        short_root,
        "--out",
        directory / "site",
        "--results",
        directory / "eval",
        directory / "films",
    ]
    assert cli.main(list(map(str, arguments))) == 0
    return directory


def test_card_escapes_memories_and_replies(page, short_root, results_directory):
    row = read_rows(short_root)[0]
    page.goto((results_directory / "site" / get_episode_page(row)).as_uri())
    notes, frames = (page.locator(f".card:visible .attempt:has-text('{name}')") for name in ("rf-v3", "frames-uniform"))
    assert "unreadable" in notes.inner_text()
    assert notes.locator(".memory p").last.text_content() == notes.locator("pre").first.text_content() == MARKUP
    assert not page.locator("img:not([src*=thumbnails])").count() and page.title() != "ran"
    frames.locator("summary").click()
    frames.locator(".memory .time").last.click()
    assert get_displayed_frame(page) == round(row["context_frames"][1] * 2 / 3)  # The last of three past frames.


def test_card_of_unfilmed_dataset_shows_the_images_that_were_sent(page, short_root, results_directory):
    row = read_rows(short_root)[0]
    page.goto((results_directory / "site" / get_episode_page(row)).as_uri())
    figure = page.locator(".card:visible .attempt:has-text('frames-uniform') .memory figure").last
    frame = Benchmark(short_root).view(row["query_id"]).frame(int(figure.locator(".time").get_attribute("data-frame")))
    with Image.open(results_directory / "site" / "resume" / figure.locator("img").get_attribute("src")) as thumbnail:
        expected = np.asarray(Image.fromarray(frame).resize(thumbnail.size), float)
        assert np.abs(np.asarray(thumbnail) - expected).mean() < 4


def test_rollout_video_plays(page, short_root, results_directory):
    page.goto((results_directory / "site" / get_episode_page(read_rows(short_root)[0])).as_uri())
    page.click("text=rollout of films")
    assert "wrong" in page.inner_text("h1")
    page.click(".play")
    wait_until_past_frame(page, 59)
    page.wait_for_function(f"{VIDEOS_READY_JS} && {VIDEO_FRAMES_JS}.every(frame => frame >= 60)")
    assert page.locator(".cover").all_inner_texts() == [""] * 3


def test_results_of_another_dataset_are_refused(dataset_root, results_directory, tmp_path, capsys):
    for results, message in ((results_directory / "eval", "has no row"), (tmp_path, "neither")):
        assert cli.main(["inspect", str(dataset_root), "--out", str(tmp_path), "--results", str(results)]) == 2
        assert message in capsys.readouterr().err
