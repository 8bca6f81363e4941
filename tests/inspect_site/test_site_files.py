"""The files that `datagen inspect` writes, for valid and for damaged datasets."""

import html
import json
import re
from urllib.parse import unquote

import pytest

from datagen.constants import CAMERAS
from datagen.inspector import site
from datagen.inspector.site import write_site
from datagen.validation.runner import ValidationConfig, validate_dataset
from datagen_tools import cli
from tests.generating import SHORT_RUN, get_modification_times, hash_files, read_json_lines, run_program
from tests.validate.dataset_editor import replace_file

SECOND_EPISODE_OVERRIDES = ("n_episodes=2", "video=false", "workers=1")


def read_page(root, page="index.html"):
    return html.unescape(re.sub(r"\s+", " ", (root / "inspector" / page).read_text(encoding="utf-8")))


def get_episode_page(editor):
    return f"{editor.family}/{editor.episode_directory.name}.html"


def find_broken_links(root, directory="inspector"):
    links = [
        (page, html.unescape(link))
        for page in (root / directory).rglob("*.html")
        for link in re.findall(r'(?:href|src)="([^"#]+)', page.read_text(encoding="utf-8"))
        if link != "data:,"
    ]
    assert links
    return [link for page, link in links if link.startswith("/") or not (page.parent / unquote(link)).exists()]


def test_links_are_relative_and_resolve(site_root, video_site_root):
    assert find_broken_links(site_root) == find_broken_links(video_site_root) == []


@pytest.mark.parametrize("family", ["resume", "routine"])
def test_row_card_shows_query_answer_and_ablations(site_root, family):
    ablations = read_json_lines(site_root / "eval" / family / "queries_ablation.jsonl")
    for row in read_json_lines(site_root / "eval" / family / "queries.jsonl"):
        _, episode, state = row["query_id"].split(":")
        page = read_page(site_root, f"{family}/{episode}.html")
        card = page.partition(f'<article class="card" id="{state}"')[2].partition("<details>")[0]
        answers = [f"{slot['r']} left" for slot in row.get("pending", ())]
        answers += [item["receptacle"] for item in row.get("holdout", ())]
        assert re.findall("<li><b>(.*?)</b>", card) == answers
        queries = [variant["query"] for variant in (row, *ablations) if variant["query_id"].startswith(row["query_id"])]
        texts = [entry["text"] for entry in row.get("finished", ())]
        assert all(text in card for text in (*queries, *texts))
        assert card.count("A control") == sum(slot["pre_existing"]["dst"] == 0 for slot in row.get("pending", ()))


@pytest.mark.parametrize("family", ["resume", "routine"])
def test_the_overview_has_every_axis_check_and_solver(site_root, family):
    overview = read_page(site_root)
    axes = json.loads((site_root / "eval" / family / "stats.json").read_text())["axes"]
    solvers = re.findall(r"^\| ([a-z].*?) +\|", (site_root / "eval" / family / "audit.md").read_text(), re.MULTILINE)
    checks = [check.name for check in validate_dataset(site_root, ValidationConfig(workers=1, family=family)).checks]
    assert solvers and all(f">{name}" in overview for name in (*axes, *solvers, *checks))


def test_inspect_adds_only_site_and_is_idempotent(short_root, create_editor, capsys):
    root = create_editor(short_root).root
    assert cli.main(["inspect", str(root)]) == 0
    assert (root / "inspector/index.html").as_uri() in capsys.readouterr().out
    first = hash_files(root)
    assert {path: digest for path, digest in first.items() if not path.startswith("inspector/")} == hash_files(
        short_root
    )
    next(root.glob("inspector/resume/*.html")).copy(root / "inspector/resume/stale.html")
    assert cli.main(["inspect", str(root), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["pages"] == 2
    assert hash_files(root) == first


def test_generation_resumes_in_root_with_site(short_root, copy_dataset):
    root = copy_dataset(short_root)
    write_site(root)
    result = run_program(
        "resume",
        f"out={root}",
        *(override for override in SHORT_RUN if override != "n_episodes=1"),
        *SECOND_EPISODE_OVERRIDES,
    )
    assert result.returncode == 0, result.stderr
    rewritten = write_site(root)
    assert (rewritten.pages, rewritten.failed_checks) == (3, [])


def test_interrupted_build_keeps_previous_site(short_root, create_editor, monkeypatch):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    editor = create_editor(short_root)
    write_site(editor.root)
    editor.set_stats_field("rows", 99)  # A new overview would now differ.
    before = hash_files(editor.root)
    monkeypatch.setattr(site, "build_episode_view", raise_interrupt)
    assert cli.main(["inspect", str(editor.root)]) == cli.EXIT_INTERRUPTED
    assert hash_files(editor.root) == before


def test_foreign_directories_are_rejected_and_unchanged(short_root, create_editor, tmp_path, capsys):
    assert cli.main(["inspect", str(tmp_path / "typo")]) == cli.EXIT_BAD_INPUT
    assert "is not a dataset" in capsys.readouterr().err and not (tmp_path / "typo").exists()
    root = create_editor(short_root).root
    (root / "inspector").mkdir()
    (root / "inspector/notes.txt").write_text("mine")
    assert cli.main(["inspect", str(root)]) == cli.EXIT_BAD_INPUT
    assert "move it away" in capsys.readouterr().err and (root / "inspector/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("is_missing", [True, False], ids=["missing", "truncated"])
@pytest.mark.parametrize(
    "name", ["manifest.json", "queries.jsonl", "stats.json", "house.json", "subtasks.json", "traj.h5"]
)
def test_site_names_corrupt_file(short_root, create_editor, name, is_missing):
    editor = create_editor(short_root)
    path = next(
        directory / name
        for directory in (editor.root, editor.eval_directory, editor.episode_directory)
        if (directory / name).exists()
    )
    if is_missing:
        path.unlink()
    else:
        replace_file(path, path.read_bytes()[:200])
    assert cli.main(["inspect", str(editor.root)]) == cli.EXIT_FAILURE
    failures = read_page(editor.root).partition('id="failures"')[2].partition("</section>")[0]
    assert name in failures and str(editor.root) not in failures
    if path.parent == editor.episode_directory:
        page = read_page(editor.root, get_episode_page(editor))
        assert name in page.partition("is damaged")[2] and editor.row["query"] in page


def test_a_wrong_answer_is_flagged_on_its_episode(short_root, create_editor):
    editor = create_editor(short_root)
    editor.set_row_field("pending.-1.r", 9)
    assert write_site(editor.root).failed_checks
    assert "is damaged" in read_page(editor.root, get_episode_page(editor))


def test_missing_video_is_reported_and_not_linked(video_root, create_editor):
    editor = create_editor(video_root)
    (editor.episode_directory / "wrist_camera.mp4").unlink()
    write_site(editor.root)
    page = read_page(editor.root, get_episode_page(editor))
    assert page.count("<video") == 2 and "wrist_camera" in page.partition("is damaged")[2].partition("</div>")[0]
    assert find_broken_links(editor.root) == []


def test_video_count_excludes_episode_with_missing_videos(video_root, video_site_root, create_editor):
    editor = create_editor(video_root)
    for video in editor.episode_directory.glob("*.mp4"):
        video.unlink()
    write_site(editor.root)
    assert "1 with video" in read_page(video_site_root) and "none with video" in read_page(editor.root)


def test_read_only_dataset_requires_out(video_root, tmp_path, monkeypatch, capsys):
    before, out = get_modification_times(video_root), tmp_path / "my" / "site #1"
    access = site.os.access  # The superuser ignores file modes, so os.access is patched instead.
    monkeypatch.setattr(site.os, "access", lambda path, mode: path != video_root and access(path, mode))
    assert cli.main(["inspect", str(video_root)]) == cli.EXIT_BAD_INPUT and "--out" in capsys.readouterr().err
    assert cli.main(["inspect", str(video_root), "--out", str(out)]) == 0
    (out / "notes.txt").write_text("mine")
    assert cli.main(["inspect", str(video_root), "--out", str(out)]) == 0
    assert cli.main(["inspect", str(video_root), "--out", str(out.parent)]) == cli.EXIT_BAD_INPUT
    assert (
        find_broken_links(out, ".") == []
        and (out / "notes.txt").exists()
        and get_modification_times(video_root) == before
    )


def test_episode_name_cannot_escape_site_directory(short_root, create_editor, tmp_path):
    editor = create_editor(short_root)
    editor.set_run_field("episodes.0", "../../../../outside")
    assert write_site(editor.root).failed_checks
    assert all(page.is_relative_to(editor.root / "inspector") for page in tmp_path.rglob("*.html"))


def test_dropped_rows_and_invalid_twins_are_shown(dataset_root, create_editor):
    editor = create_editor(dataset_root, "routine")
    rows = read_json_lines(editor.eval_directory / "queries.jsonl")
    dropped = next(row for row in rows if row["kind"] == "direct")
    twin = next(row for row in rows if row["query_id"] == editor.row["twin"])
    twin["holdout"][0]["receptacle"] = editor.row["holdout"][0]["receptacle"]
    for row, image_bytes in ((twin, b"one"), (rows[rows.index(editor.row)], b"another")):
        row["query_images"] = dict.fromkeys(CAMERAS, "picture.png")
        (editor.root / row["context"] / "picture.png").write_bytes(image_bytes)
    replace_file(
        editor.eval_directory / "queries.jsonl", "\n".join(json.dumps(row) for row in rows if row is not dropped)
    )
    replace_file(
        editor.eval_directory / "dropped.jsonl",
        json.dumps(dropped | {"drop_reason": "fell", "drop_detail": "It rolled."}),
    )
    write_site(editor.root, workers=1)
    assert f"{dropped['query_id']}</a> <td>fell<td>It rolled." in read_page(editor.root)
    assert "Dropped: fell.</b> It rolled." in read_page(editor.root, get_episode_page(editor))
    twins = read_page(editor.root, f"routine-twins/{editor.episode_directory.name}.html")
    assert re.findall('"tag bad">(.*?)<', twins) == ["The pictures differ", "The answers are not opposite"]


def test_bug_in_floor_plan_raises_instead_of_reporting_damage(short_root, tmp_path, monkeypatch):
    def raise_key_error(*_):
        raise KeyError("bug")

    monkeypatch.setattr("datagen.inspector.episode.render_floor_plan_svg", raise_key_error)
    with pytest.raises(KeyError, match="bug"):
        write_site(short_root, workers=1, out=tmp_path / "site")


@pytest.mark.parametrize(
    "damage",
    [
        lambda editor: editor.set_row_field("family", "routine"),
        lambda editor: editor.set_row_field("pending.0.start_frame", 10**6),
        lambda editor: editor.set_subtasks_field("n_frames", 0),
        lambda editor: editor.set_json_field("house.json", "rooms.0.polygon", []),
        lambda editor: editor.set_json_field("house.json", "furniture.0.kind", "Piano"),
        lambda editor: editor.set_json_field("house.json", "objects.0.category", "Piano"),
    ],
)
def test_site_is_written_for_inconsistent_labels(short_root, create_editor, damage):
    editor = create_editor(short_root)
    damage(editor)
    assert write_site(editor.root).failed_checks
    assert "Not valid" in read_page(editor.root) and editor.row["query"] in read_page(
        editor.root, get_episode_page(editor)
    )
