"""`export`, `inspect` and `audit` replace or delete no file that they did not write."""

import pytest

from datagen.export import output_directory
from datagen_tools.cli import EXIT_BAD_INPUT, main
from tests.generating import hash_files


def test_export_keeps_user_file_named_like_its_lock(short_root, tmp_path):
    (tmp_path / ".lock").write_text("user text")
    assert main(["export", str(short_root), str(tmp_path), "--no-video"]) == EXIT_BAD_INPUT
    assert (tmp_path / ".lock").read_text() == "user text"


def test_export_keeps_file_created_while_it_runs(tmp_path):
    with (
        pytest.raises(output_directory.UserError, match="appeared during"),
        output_directory.write_directory_atomically(tmp_path, "README.md") as staging,
    ):
        (staging / "README.md").write_text("exported text")
        (tmp_path / "README.md").write_text("user text")
    assert (tmp_path / "README.md").read_text() == "user text"


def test_inspect_keeps_user_files_among_its_pages_and_deletes_stale_pages(short_root, tmp_path):
    command = ["inspect", str(short_root), "--out", str(tmp_path)]
    assert main(command) == 0
    (page,) = tmp_path.glob("resume/*.html")
    stale_page = page.copy(page.with_name("removed_episode.html"))
    user_files = [page.with_name("notes.txt"), page.with_name("notes.html")]
    for path in user_files:
        path.write_text("user text")
    assert main(command) == 0
    assert [path.read_text() for path in user_files] == ["user text", "user text"]
    assert page.exists() and not stale_page.exists()


def test_inspect_refuses_to_replace_user_index_page(short_root, tmp_path, capsys):
    command = ["inspect", str(short_root), "--out", str(tmp_path)]
    assert main(command) == 0
    (tmp_path / "index.html").write_text("user text")
    before = hash_files(tmp_path)
    assert main(command) == EXIT_BAD_INPUT
    assert "index.html was not written by" in capsys.readouterr().err
    assert hash_files(tmp_path) == before


def test_audit_changes_no_file(short_root, copy_dataset):
    root = copy_dataset(short_root)
    before = hash_files(root)
    assert main(["audit", str(root), "--observer-episodes=0"]) != EXIT_BAD_INPUT
    assert hash_files(root) == before
