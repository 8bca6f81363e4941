"""The provenance record, and the guard for output files."""

import resource
from contextlib import contextmanager
from pathlib import Path

import pytest

from datagen.errors import UserError
from datagen.evaluation.provenance import Provenance, check_provenance, compare_provenance
from datagen.utils import output_files
from datagen.utils.output_files import append_line, lock_output_file, write_output_file

STORED = Provenance(dataset={"resume_1": "aa"}, model="m", server="http://127.0.0.1:1/v1", settings={"budget": 1.0})


def compare_with_changes(**changes):
    return compare_provenance(STORED, Provenance(**STORED.model_dump() | changes))


@contextmanager
def limit_file_size(byte_count):
    original_limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (byte_count, original_limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, original_limits)


def test_mismatch_names_every_difference():
    current = STORED.model_copy(update={"model": "n", "settings": {"budget": 2.0}})
    with pytest.raises(UserError, match=r'model is "m" there and "n" here\n  settings.budget is 1.0 there and 2.0'):
        check_provenance(STORED, current, Path("runs"))
    assert len(compare_provenance(STORED, current, ignored_fields=["model"])) == 1


def test_extended_dataset_matches_and_other_dataset_does_not():
    assert compare_with_changes(dataset={"resume_1": "aa", "routine_1": "bb"}) == []
    assert compare_with_changes(dataset={"resume_1": "cc"}) == ['dataset.resume_1 is "aa" there and "cc" here']
    assert len(compare_with_changes(dataset={"resume_2": "aa"})) == 2


def test_server_url_is_stored_without_credentials():
    assert compare_with_changes(server="http://user:secret@127.0.0.1:1/v1/?key=secret") == []
    assert len(compare_with_changes(server="http://127.0.0.1:2/v1")) == 1


def test_output_file_is_replaced_only_if_reproducible(tmp_path):
    path = tmp_path / "new" / "out.txt"
    write_output_file(path, "first", lambda _: False)
    with pytest.raises(UserError, match="did not write it"):
        write_output_file(path, "second", lambda _: False)
    assert path.read_text() == "first"
    write_output_file(path, "second", lambda _: True)
    assert path.read_text() == "second"
    with pytest.raises(UserError, match="not a regular file"):
        write_output_file(path.parent, "third", lambda _: True)


def test_locked_output_file_rejects_second_writer(tmp_path, monkeypatch):
    monkeypatch.setattr(output_files, "LOCK_TIMEOUT_S", 0.1)
    with lock_output_file(tmp_path / "out.txt"), pytest.raises(UserError, match="another run is writing"):
        write_output_file(tmp_path / "out.txt", "text", lambda _: True)
    assert list(tmp_path.iterdir()) == []


def test_full_disk_keeps_complete_lines(tmp_path):
    path = tmp_path / "out.txt"
    with lock_output_file(path) as file, limit_file_size(10):
        append_line(file, "first")
        with pytest.raises(UserError, match="is full"):
            append_line(file, "second")
    with limit_file_size(10), pytest.raises(UserError, match="is full"):
        write_output_file(path, "more than ten bytes", lambda _: True)
    assert path.read_text() == "first\n"
    assert list(tmp_path.iterdir()) == [path]
