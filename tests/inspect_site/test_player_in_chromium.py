"""The video player, in Chromium with a laptop's viewport."""

import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from datagen.inspector.site import write_site
from tests.inspect_site.test_site_in_chromium import (
    VIDEO_FRAMES_JS,
    get_displayed_frame,
    get_episode_page,
    get_video_frames,
    open_page,
    read_rows,
    wait_until_past_frame,
)
from tests.validate.dataset_editor import replace_file

MAX_FRAME_GAP_JS = """() => new Promise((resolve) => {
  let maxGap = 0, sampleCount = 0;
  (function sampleGap() {
    const frames = [...document.querySelectorAll("video")].map((video) => video.currentTime * 25);
    maxGap = Math.max(maxGap, Math.max(...frames) - Math.min(...frames));
    sampleCount++ < 30 ? requestAnimationFrame(sampleGap) : resolve(maxGap);
  })();
})"""


def is_in_viewport(page, selector):
    box = page.locator(selector).first.bounding_box()
    return box["y"] >= 0 and box["y"] + box["height"] <= 720 and box["x"] + box["width"] <= 1280


def get_multi_row(root):
    return next(row for row in read_rows(root) if len(row["pending"]) == 2)


def test_player_card_and_floor_plan_fit_in_viewport(page, video_site_root):
    row = get_multi_row(video_site_root)
    cut = row["context_frames"][1]
    open_page(page, video_site_root)
    page.click(".rows tbody tr:has-text('multi') a")
    page.wait_for_selector(".card:visible .answers b")
    assert page.locator(".card:visible .answers b").all_inner_texts() == [
        f"{slot['r']} left" for slot in row["pending"]
    ]
    assert get_video_frames(page) == [cut] * 3
    page.click(f".card:visible .time >> nth={len(row['key_frames']) + 1}")
    assert page.inner_text(".heard") == row["commands"][1]["text"]
    assert all(
        is_in_viewport(page, selector)
        for selector in (".player", ".card:visible", ".card:visible .answers", ".plan svg")
    )
    assert min(label.bounding_box()["height"] for label in page.locator(".plan text").all()) >= 10
    page.click(".timeline >> text=multi row")
    assert get_displayed_frame(page) == cut
    for key in ("ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    assert page.inner_text(".heard") == row["commands"][-1]["text"]
    page.click(".tabs >> text=resume1")
    assert get_displayed_frame(page) == read_rows(video_site_root)[0]["context_frames"][1]


def test_cameras_stay_synchronized_at_maximum_speed(page, video_site_root):
    open_page(page, video_site_root, get_episode_page(get_multi_row(video_site_root)))
    page.select_option(".speed", "16")
    page.click(".play")
    wait_until_past_frame(page, 20)
    assert page.evaluate(MAX_FRAME_GAP_JS) == 0


@pytest.mark.parametrize("key", ["k", "K", "ㅏ"])
def test_k_key_starts_playback_in_any_keyboard_layout(page, site_root, key):
    open_page(page, site_root, get_episode_page(read_rows(site_root)[0]))
    assert "K play" in page.inner_text(".controls")
    page.dispatch_event(".speed", "keydown", {"key": key, "code": "KeyK"})
    wait_until_past_frame(page, 2)


def test_twin_players_are_synchronized_until_unchecked(page, site_root):
    def get_displayed_frames():
        return [int(text.rpartition(" ")[2]) for text in page.locator(".now").all_inner_texts()]

    open_page(page, site_root, get_episode_page(read_rows(site_root, "routine")[0]).replace("/", "-twins/"))
    page.click(".play >> nth=1")
    wait_until_past_frame(page, 5)
    page.keyboard.press("k")
    left, right = get_displayed_frames()
    assert left == right
    page.uncheck(".together input")
    page.click(".episode >> nth=1 >> .moments span >> nth=0")
    page.keyboard.press("ArrowRight")
    assert get_displayed_frames() == [left, right + 1]


def test_truncated_video_shows_error(page, video_root, create_editor):
    editor = create_editor(video_root)
    video = editor.episode_directory / "wrist_camera.mp4"
    replace_file(video, video.read_bytes()[: video.stat().st_size // 10])
    write_site(editor.root, workers=1)
    open_page(page, editor.root, get_episode_page(editor.row))
    page.click(".query:visible")
    page.wait_for_selector(".camera:has-text('wrist_camera') .cover:has-text('cut off')")
    assert page.locator(".cover:visible").count() == 1
    page.evaluate("players[0].pauseAt(players[0].lastFrame)")
    page.wait_for_function(f"{VIDEO_FRAMES_JS}.slice(0, 2).every(frame => frame >= players[0].lastFrame)")
    assert page.locator(".cover:visible").count() == 1


def test_server_without_range_requests_shows_error(page, video_site_root):
    class SilentHandler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SilentHandler, directory=os.fspath(video_site_root))) as server:
        server.handle_error = lambda *_: None  # The browser closes video connections early.
        thread = threading.Thread(target=server.serve_forever)
        thread.start()
        try:
            row = get_multi_row(video_site_root)
            page.goto(f"http://127.0.0.1:{server.server_port}/inspector/{get_episode_page(row)}#{row['cut_id']}")
            page.wait_for_selector(".cover:has-text('range requests') >> nth=2")
        finally:
            server.shutdown()
            thread.join()
