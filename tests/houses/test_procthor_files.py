import codecs
import gzip
import json
import pickle
import shutil
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen.errors import RejectionError, UserError
from datagen.world.sources import ProcthorConfig, open_house_source
from datagen.world.sources.procthor.house_file import HouseFile
from tests.houses.small_procthor import encode_jsonl, make_small_house

HOUSE = make_small_house()
THREE_HOUSES = encode_jsonl([HOUSE] * 3)


def open_source(path, ids=None):
    return open_house_source(ProcthorConfig(path=str(path), ids=ids))


def write_file(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def list_house_names(source):
    return [source.load_house(0, index).name for index in range(source.house_count)]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("train.jsonl", codecs.BOM_UTF8 + THREE_HOUSES.replace(b"\n", b"\r\n") + b"\r\n"),
        ("train.jsonl", THREE_HOUSES.replace(b"\n", b"\r").rstrip()),
        ("train.jsonl.gz", gzip.compress(THREE_HOUSES)),
        ("train.JSONL.GZ", gzip.compress(THREE_HOUSES[:999]) + gzip.compress(THREE_HOUSES[999:]) + bytes(40)),
        ("train.json", codecs.BOM_UTF8 + json.dumps([HOUSE] * 3, indent=2).encode()),
        ("train.json.gz", gzip.compress(json.dumps([HOUSE] * 3).encode())),
    ],
    ids=range(6),
)
def test_file_format_does_not_change_houses(tmp_path, name, data):
    clean = open_source(write_file(tmp_path / "a" / "train.jsonl", THREE_HOUSES))
    saved = open_source(write_file(tmp_path / name, data))
    assert list_house_names(saved) == ["train_0", "train_1", "train_2"]
    assert saved.load_house(0, 2) == clean.load_house(0, 2) == pickle.loads(pickle.dumps(saved)).load_house(0, 2)
    assert saved.fingerprint == clean.fingerprint


def test_fingerprint_changes_with_house_content(tmp_path):
    modified_path = write_file(tmp_path / "b" / "train.jsonl", encode_jsonl([HOUSE, HOUSE, HOUSE | {"windows": []}]))
    assert (
        open_source(modified_path).fingerprint
        != open_source(write_file(tmp_path / "train.jsonl", THREE_HOUSES)).fingerprint
    )


def test_directory_yields_sanitized_unique_names_in_natural_order(tmp_path):
    for name in ("house_10.json", "house_2.json", "a/my house:1.json", "x/val.json", "y/val.json", ".git/z.json"):
        write_file(tmp_path / name, json.dumps(HOUSE).encode())
    write_file(tmp_path / "notes.txt", b"no house")
    assert list_house_names(open_source(tmp_path)) == ["my_house_1", "house_2", "house_10", "x_val", "y_val"]


@pytest.mark.parametrize("dataset_directory", ["datagen_out", "."])
def test_dataset_in_house_directory_is_ignored(tmp_path, dataset_directory):
    write_file(tmp_path / "runs_of_rooms" / "flat.json", json.dumps(HOUSE).encode())
    original_fingerprint = open_source(tmp_path).fingerprint
    shutil.copytree(Path(__file__).parents[1] / "data" / "version_1", tmp_path / dataset_directory, dirs_exist_ok=True)
    assert (
        list_house_names(open_source(tmp_path)) == ["flat"]
        and open_source(tmp_path).fingerprint == original_fingerprint
    )


def test_duplicate_house_name_is_rejected(tmp_path):
    write_file(tmp_path / "train.jsonl", THREE_HOUSES)
    write_file(tmp_path / "train_1.json", json.dumps(HOUSE).encode())
    with pytest.raises(UserError, match="both give a house the name train_1"):
        list_house_names(open_source(tmp_path))


def test_ids_select_by_name_index_or_range_in_file_order(tmp_path):
    path = write_file(tmp_path / "train.jsonl", THREE_HOUSES * 2)
    assert list_house_names(open_source(path, [5, "train_0", "2..3"])) == ["train_0", "train_2", "train_3", "train_5"]


def test_single_id_is_accepted_without_list(tmp_path):
    path = write_file(tmp_path / "train.jsonl", THREE_HOUSES * 2)
    assert list_house_names(open_source(path, 0)) == ["train_0"]


def test_unknown_id_is_rejected(tmp_path):
    path = write_file(tmp_path / "train.jsonl", THREE_HOUSES * 2)
    with pytest.raises(UserError, match="has no house 6"):
        open_source(path, [1, 6])


def test_invalid_house_is_rejected_with_file_line_and_cause(tmp_path):
    source = open_source(
        write_file(tmp_path / "val.jsonl", encode_jsonl(['{"rooms": [', "", HOUSE, {"walls": []}, HOUSE]))
    )
    assert source.house_count == 4 and [source.load_house(0, i).name for i in (1, 3)] == ["val_2", "val_4"]
    for index, cause in ((0, "val.jsonl, line 1: it is not valid JSON"), (2, "val.jsonl, line 4: it has no `rooms`")):
        with pytest.raises(RejectionError, match=cause):
            source.load_house(0, index)


def test_invalid_list_item_is_reported_by_position(tmp_path):
    source = open_source(write_file(tmp_path / "val.json", f"[\n{json.dumps(HOUSE)},\n\n  17\n]".encode()))
    with pytest.raises(RejectionError, match="item 2: it is not a JSON object"):
        source.load_house(0, 1)


def test_truncated_list_keeps_leading_houses(tmp_path):
    source = open_source(write_file(tmp_path / "val.json", json.dumps([HOUSE] * 3).encode()[:-50]))
    assert source.house_count == 3 and source.load_house(0, 1).name == "val_1"
    with pytest.raises(RejectionError, match="item 3: it is not valid JSON"):
        source.load_house(0, 2)


def test_truncated_gzip_keeps_leading_houses(tmp_path):
    source = open_source(write_file(tmp_path / "train.jsonl.gz", gzip.compress(THREE_HOUSES, compresslevel=0)[:-500]))
    assert source.house_count == 3 and source.load_house(0, 1).name == "train_1"
    with pytest.raises(RejectionError, match="line 3: the file is cut short"):
        source.load_house(0, 2)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.json", b"", "is empty"),
        ("a.json", b"[]", "is empty"),
        ("a.json", b'{"name": "a package"}', "no `rooms`"),
        ("a.json", THREE_HOUSES, r"must end in \.jsonl"),
        ("a.json", json.dumps(HOUSE).encode("utf-16"), "save it as UTF-8"),
        ("a.jsonl", gzip.compress(THREE_HOUSES, mtime=0), r"\.gz"),
        ("a.jsonl.gz", THREE_HOUSES, "not gzip data"),
        ("a.jsonl", json.dumps([HOUSE], indent=1).encode(), r"must end in \.json$"),
        ("a.csv", THREE_HOUSES, "must end in one of"),
    ],
    ids=range(9),
)
def test_file_without_houses_error_names_cause(tmp_path, name, data, cause):
    with pytest.raises(UserError, match=cause):
        open_source(write_file(tmp_path / name, data))


def test_missing_path_is_rejected(tmp_path):
    with pytest.raises(UserError, match="does not exist"):
        open_source(tmp_path / "none.json")


def test_empty_directory_is_rejected(tmp_path):
    with pytest.raises(UserError, match="holds no house files"):
        open_source(tmp_path)


@pytest.mark.parametrize("name", ["train.jsonl.gz", "train.json.gz"])
def test_random_access_to_large_file_uses_bounded_memory(tmp_path, name):
    houses = [HOUSE | {"padding": "x" * 64_000, "rooms": [HOUSE["rooms"][0] | {"id": i}]} for i in range(600)]
    lines = encode_jsonl([house | {"doors": []} for house in houses])
    data = lines if "jsonl" in name else b"[" + lines.rstrip().replace(b"\n", b",") + b"]"
    path = write_file(tmp_path / name, gzip.compress(data, compresslevel=0))
    open_source(path)
    tracemalloc.start()
    source = open_source(path)
    assert [source.load_house(0, index).rooms[0].id for index in (599, 3, 20, 20, 19)] == [599, 3, 20, 20, 19]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(lines) / 10


JSON_VALUES = st.recursive(
    st.none() | st.integers() | st.text('[]{},"\\\né'),
    lambda children: st.lists(children, max_size=3) | st.dictionaries(st.text('"]\\'), children, max_size=3),
    max_leaves=6,
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(JSON_VALUES, max_size=5), st.sampled_from([None, 1]), st.sampled_from([".json", ".json.gz"]))
def test_json_list_is_split_into_items(tmp_path_factory, items, indent, suffix):
    text = json.dumps(items, indent=indent, ensure_ascii=False).encode()
    path = write_file(tmp_path_factory.getbasetemp() / f"list{suffix}", gzip.compress(text) if "gz" in suffix else text)
    assert [json.loads(record.data) for record in HouseFile(path, "list").iter_records()] == items
