"""What a card gives a reader to check an answer, and the links between the cards and the overview."""

import itertools

import pytest

from datagen.api import Benchmark
from datagen.dataset.reader import Dataset
from datagen.inspector.site import write_site
from datagen.render.plan_labels import place_labels
from tests.use.solvers import write_lines

LONG_REASONING = "word " * 5000 + "conclusion"


@pytest.fixture(scope="module")
def site_directory(rearrange_root, tmp_path_factory):
    """The site of `rearrange_root`, with an answer file that is wrong on every row."""
    directory = tmp_path_factory.mktemp("cards")
    lines = [
        {"query_id": row.query_id, "reasoning": LONG_REASONING, "selections": []}
        for row in Benchmark(rearrange_root).rows()
    ]
    write_site(rearrange_root, 1, directory / "site", [write_lines(directory / "mine.jsonl", lines)])
    return directory / "site"


def open_card(page, site_directory, row):
    page.goto(f"{(site_directory / 'rearrange' / f'{row.episode}.html').as_uri()}#{row.state_id}")
    page.wait_for_selector(f".card[id='{row.state_id}']:visible")


def test_card_and_plan_show_the_history_of_every_object(page, site_directory, rearrange_root):
    benchmark = Benchmark(rearrange_root)
    for row in benchmark.rows():
        open_card(page, site_directory, row)
        entries = page.locator(".card:visible .evidence li")
        answer_lines = entries.filter(has_text="This is the answer").all_inner_texts()
        for answer, line in zip(row.answers, answer_lines, strict=True):
            assert f"{answer.surface} in the {answer.room}" in line
            assert ("Now" if row.family == "find" else "Started") in line
        assert bool(entries.filter(has_text="look-alike").count()) or row.kind != "find_target"
        assert bool(entries.filter(has_text="after the context").count()) == (row.kind == "restore_displaced")
        markers = page.locator(".markers:visible text").all_text_contents()
        assert sorted(markers) == sorted(entries.locator(".marker").all_inner_texts())
        assert row.kind.replace("_", " ") in page.inner_text(".tabs a.open")


def test_all_rows_returns_to_the_family_row_and_filters(page, site_directory):
    page.goto((site_directory / "index.html").as_uri())
    table = page.locator("section:has(#restore-rows)")
    table.locator("select[name=mine]").select_option("wrong")
    table.locator("select[name=kind]").select_option("restore_moved")
    row_text = table.locator("tbody tr").last.inner_text()
    table.locator("tbody a").last.click()
    page.click("text=All rows")
    assert page.url.endswith("#restore-rows")
    assert table.locator("select[name=kind]").input_value() == "restore_moved"
    assert table.locator("tr.visited").inner_text() == row_text


def test_long_reasoning_is_an_excerpt_with_its_own_page(page, site_directory, rearrange_root):
    open_card(page, site_directory, Benchmark(rearrange_root).rows()[0])
    assert "conclusion" not in page.content()
    page.click(".card:visible .attempt summary")
    page.click(".card:visible >> text=Read all of it")
    assert page.inner_text(".reasoning") == LONG_REASONING


def test_plan_labels_do_not_overlap(dataset_root):
    for reader in Dataset.open(dataset_root).list_episode_readers():
        house = reader.load_house()
        labels = place_labels(house, house.furniture, px_per_m=35)
        assert len(labels) > len(house.rooms) + len(house.furniture) / 4
        bounds = [label.compute_bounds(35) for label in labels]
        assert not any(first.intersects(second) for first, second in itertools.combinations(bounds, 2))
