"""The site in Chromium, opened from file:// after the dataset was moved."""

import json

import pytest

from datagen import registry
from datagen.dataset.reader import Dataset
from datagen.inspector.overview import FamilyView
from datagen.inspector.site import PageWriter, write_site
from datagen.validation.family_files import FamilyFiles
from datagen.validation.report import ValidationReport
from tests.generating import read_json_lines
from tests.validate.dataset_editor import replace_file

VIDEOS_READY_JS = "[...document.querySelectorAll('video')].every(video => !video.seeking && video.readyState > 1)"
VIDEO_FRAMES_JS = "[...document.querySelectorAll('video')].map(video => Math.floor(video.currentTime * 25))"
MARKUP = "</script></title><img src=nothing onerror=\"document.title='ran'\"> &amp; {{ 7 * 7 }} '"


def open_page(page, root, path="index.html"):
    page.goto((root / "inspector" / path).as_uri())


def read_rows(root, family="resume"):
    return read_json_lines(root / "eval" / family / "queries.jsonl")


def get_episode_page(row):
    return f"{row['family']}/{row['context'].rpartition('/')[2]}.html"


def get_displayed_frame(page):
    return int(page.inner_text(".now").rpartition(" ")[2])


def get_video_frames(page):
    page.wait_for_function(VIDEOS_READY_JS)
    return page.evaluate(VIDEO_FRAMES_JS)


def wait_until_past_frame(page, frame):
    page.wait_for_function(f"document.querySelector('.now').textContent.split(' ').pop() > {frame}")


def test_clicking_a_cut_seeks_all_three_videos_there(page, video_site_root):
    row = read_rows(video_site_root)[0]
    open_page(page, video_site_root)
    page.click(".rows tbody a")
    page.wait_for_selector(".player")
    assert get_video_frames(page) == [row["context_frames"][1]] * 3
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)")[:3] == [640] * 3
    assert page.inner_text(".heard") == row["commands"][-1]["text"]
    for cut in json.loads((video_site_root / row["context"] / "states/index.json").read_text()):
        page.click(f".cut[title^='{cut['cut_id']}:']")
        assert get_video_frames(page) == [cut["frame"]] * 3
        assert get_displayed_frame(page) == cut["frame"]


def test_videos_play_at_selected_speed_and_pause_on_same_frame(page, video_site_root):
    open_page(page, video_site_root, get_episode_page(read_rows(video_site_root)[0]))
    page.select_option(".speed", "2")
    page.click(".play")
    wait_until_past_frame(page, 20)
    assert page.evaluate("document.querySelector('video').playbackRate") == 2
    assert all(get_video_frames(page))
    page.click(".play")
    frame = get_displayed_frame(page)
    assert get_video_frames(page) == [frame] * 3
    page.keyboard.press("ArrowLeft")
    assert get_video_frames(page) == [frame - 1] * 3


def test_card_lists_the_commands_before_its_cut(page, site_root):
    for row in read_rows(site_root)[:2]:
        open_page(page, site_root, get_episode_page(row))
        page.click(f".tabs a[data-row={row['cut_id']}]")
        card = page.wait_for_selector(f".card[id={row['cut_id']}]:visible")
        texts = [span.text_content() for span in card.query_selector_all(".commands span")]
        assert texts == [command["text"] for command in row["commands"]]


def test_without_video_the_robot_still_moves_over_the_floor_plan(page, site_root):
    row = read_rows(site_root)[0]
    cut = row["context_frames"][1]
    open_page(page, site_root, get_episode_page(row))
    page.click(".query:visible")
    assert get_displayed_frame(page) == cut
    x, y = (
        Dataset.open(site_root)
        .get_episode_reader("resume", row["context"].rpartition("/")[2])
        .load_trajectory_array("base_pose", cut)[:2]
    )
    marker_position = page.evaluate(
        "(({e, f}) => [e, f])(document.querySelector('.robot').transform.baseVal[0].matrix)"
    )
    assert marker_position == pytest.approx([x, y], abs=0.05)
    page.click(".said")
    page.click(".play")
    wait_until_past_frame(page, 20)


def test_filters_select_matching_rows_and_survive_navigation(page, site_root):
    def get_listed_rows():
        return [text.split("\t")[:2] for text in table.locator("tbody tr").all_inner_texts()]

    def get_expected_rows(predicate):
        return [[row["context"].rpartition("/")[2], row["cut_id"]] for row in rows if predicate(row)]

    rows = read_rows(site_root)
    table = page.locator(".rows").first
    task = rows[0]["pending"][0]["type"]
    open_page(page, site_root)
    assert get_listed_rows() == get_expected_rows(lambda row: True)
    table.locator("[name=kind]").select_option("resume1")
    table.locator("[name=pending_type]").select_option(task)
    expected_rows = get_expected_rows(lambda row: row["kind"] == "resume1" and row["pending"][0]["type"] == task)
    assert get_listed_rows() == expected_rows and 0 < len(expected_rows) < len(rows)
    assert table.locator("[name=kind] option:checked").inner_text() == f"resume1 ({len(expected_rows)})"
    table.locator("tbody a").first.click()
    page.wait_for_selector(".player")
    page.go_back()
    table.locator("output", has_text=f"{len(expected_rows)} of {len(rows)} rows").wait_for()
    table.locator("[type=reset]").click()
    table.locator("output", has_text=f"{len(rows)} of {len(rows)} rows").wait_for()


def test_search_matches_phrases_and_ids_and_survives_reload(page, site_root):
    def count_search_results(text):
        table.locator("[name=search]").fill(text)
        return table.locator("tbody tr").count()

    def count_rows_with_slot(predicate):
        return sum(any(map(predicate, row["pending"])) for row in rows)

    rows = read_rows(site_root)
    table = page.locator(".rows").first
    slot = next(slot for row in rows for slot in row["pending"] if slot["supply_detail"])
    noun = slot["utterance"].split("of the ")[1].split()[0]
    open_page(page, site_root)
    expected_count = count_rows_with_slot(lambda other: (other["r"], other["n"]) == (slot["r"], slot["n"]))
    assert count_search_results(f"{slot['r']} of {slot['n']} left") == expected_count
    assert count_search_results(rows[1]["query_id"]) == count_search_results(f" {rows[1]['query_id']}:task_named") == 1
    assert count_search_results("(.*") == count_search_results(f"{noun}, unicorn") == 0
    assert (
        0
        < count_search_results(noun.upper()[:-1])
        == count_rows_with_slot(lambda other: noun in other["utterance"])
        < len(rows)
    )
    table.locator("[name=kind]").select_option("resume1")
    table_text = table.locator("tbody").inner_text()
    page.reload()
    assert table.locator("tbody").inner_text() == table_text
    assert table.locator("[name=kind]").input_value() == "resume1"
    assert all(page.locator(".rows dd").all_text_contents())


def test_a_real_shortcut_and_a_decoy_are_shown(page, shortcut_site_root):
    open_page(page, shortcut_site_root)
    assert "shortcut" in page.inner_text("#resume .tile.bad") and "k_src" in page.inner_text(".alarm >> nth=0")
    row = next(row for row in read_rows(shortcut_site_root, "routine") if row["axes"]["decoy"])
    open_page(page, shortcut_site_root, get_episode_page(row))
    page.click(f".tabs >> text={row['kind']}")
    assert "a decoy" in page.inner_text(f"#{row['kind']} .answers li:has-text('left alone')")
    page.click("text=Beside its twin")
    page.wait_for_selector(".tag.good")
    assert not page.locator(".tag.bad").count()


def test_dropped_row_links_to_card_with_reason(page, short_root, create_editor):
    editor = create_editor(short_root)
    kept, dropped = read_rows(editor.root)
    replace_file(editor.eval_directory / "queries.jsonl", json.dumps(kept))
    replace_file(
        editor.eval_directory / "dropped.jsonl",
        json.dumps(dropped | {"drop_reason": "fell", "drop_detail": "It rolled."}),
    )
    write_site(editor.root, workers=1)
    open_page(page, editor.root)
    page.click("table.dropped a")
    assert page.inner_text(".card:visible .alarm") == "Dropped: fell. It rolled."
    assert get_displayed_frame(page) == dropped["context_frames"][1]


def test_overview_paginates_thousands_of_rows(page, short_root, create_editor):
    editor = create_editor(short_root)
    rows = [editor.row | {"kind": "multi" if index % 4 else "resume1"} for index in range(2000)]
    family_files = FamilyFiles(
        Dataset.open(editor.root), registry.get_generator("resume"), registry.get_family("resume")
    )
    replace_file(editor.eval_directory / "queries.jsonl", "\n".join(map(json.dumps, rows)))
    write_overview(family_files, editor.root / "inspector")
    open_page(page, editor.root)
    assert page.locator(".rows tbody tr").count() == 20
    page.select_option("[name=kind]", "resume1")
    page.click("[data-turn='1']")
    assert page.inner_text(".pager output") == "500 of 2000 rows; showing 21 to 40"
    assert page.evaluate("document.querySelectorAll('*').length") < 2000


def write_overview(family_files, directory):
    validation_report = ValidationReport(replayed=False, notes=[], checks=[])
    writer = PageWriter(directory, "many", validation_report)
    writer.write_page(
        "index.html", "overview.html", families=[FamilyView(family_files, validation_report, {})], manifest=None
    )


def test_twins_page_shows_answers_side_by_side(page, site_root):
    row = read_rows(site_root, "routine")[0]
    twin = next(other for other in read_rows(site_root, "routine") if other["query_id"] == row["twin"])
    open_page(page, site_root, get_episode_page(row))
    page.click("text=Beside its twin")
    page.wait_for_selector("text=What each context shows")
    left, right = page.locator(f"#{row['kind']} .answers").all()
    for side, side_row in ((left, row), (right, twin)):
        assert side.locator("b").all_inner_texts() == [item["receptacle"] for item in side_row["holdout"]]
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    assert page.locator(".tag.good").count() == 4 and not page.locator(".tag.bad").count()


def test_dataset_text_is_escaped(page, short_root, create_editor):
    editor = create_editor(short_root)
    for path in ("query", "commands.0.text", "pending.0.type", "pending.0.utterance", "axes.variant"):
        editor.set_row_field(path, MARKUP)
    for path in ("commands.0.text", "subtasks.0.task_description", "subtasks.0.segments.0.instruction"):
        editor.set_subtasks_field(path, MARKUP)
    editor.set_json_field("house.json", "rooms.0.name", MARKUP)
    write_site(editor.root, workers=1)
    open_page(page, editor.root)
    assert MARKUP in page.inner_text(".rows tbody") and not page.locator("img").count()
    open_page(page, editor.root, get_episode_page(editor.row))
    page.click(".said")
    assert page.inner_text(".heard") == page.inner_text(".doing") == MARKUP
    assert MARKUP in page.text_content(f"#{editor.row['cut_id']} h2") and MARKUP in page.text_content(".plan")
    assert not page.locator("img").count() and page.title() != "ran"
