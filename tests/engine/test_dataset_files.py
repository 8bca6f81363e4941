"""The dataset's files: their encoding, their declared columns, and reading old or corrupt ones."""

import json
from pathlib import Path
from types import SimpleNamespace

import h5py
import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen import registry
from datagen.api import Benchmark
from datagen.dataset.field_docs import format_field_table
from datagen.dataset.parsing import CorruptFileError, wrap_read_errors
from datagen.dataset.reader import Dataset
from datagen.dataset.schema import Row
from datagen.dataset.trajectory import write_trajectory
from datagen_tools.baseline import compute_baseline_answers
from tests.generating import read_json_lines

VERSION_1_ROOT = Path(__file__).parents[1] / "data" / "version_1"  # Represents users' old data; never regenerate it.


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(st.sampled_from([2, 511, 512, 513, 1300]), st.integers(1, 23), st.integers(0, 2**32))
def test_constant_and_changing_columns_are_stored_losslessly(tmp_path_factory, frame_count, column_count, seed):
    rng = np.random.default_rng(seed)
    is_changing = rng.random((frame_count, column_count)) < rng.choice([0, 0.002, 1], column_count if seed % 2 else 1)
    qpos = np.cumsum(rng.normal(size=is_changing.shape) * is_changing, axis=0) + rng.normal(size=column_count)
    qvel = np.where(is_changing, -0.0, 0.0)
    path = tmp_path_factory.mktemp("trajectory") / "traj.h5"
    write_trajectory(path, SimpleNamespace(qpos=qpos, qvel=qvel, actions=qpos[1:]), [("mug", qpos[:, ::2])], {})
    with h5py.File(path) as file:
        for name, array in {"qpos": qpos, "qvel": qvel, "action": qpos[1:], "bodies/mug": qpos[:, ::2]}.items():
            assert file[name][:].tobytes() == array.tobytes()


@pytest.mark.parametrize("family", ["resume", "routine"])
def test_field_dictionary_describes_every_field(family):
    family_definition = registry.get_family(family)
    for model in (
        family_definition.row_model,
        registry.get_generator(family_definition.name).subtasks_model,
        family_definition.stats_model,
    ):
        assert [line for line in format_field_table(model).splitlines() if line.endswith("|  |")] == []


def matches_feature(value, feature):
    if value is None:
        return True
    if "struct" in feature:
        columns = {column["name"]: column for column in feature["struct"]}
        return all(name in columns and matches_feature(item_value, columns[name]) for name, item_value in value.items())
    if "list" in feature:
        element = feature["list"]
        element = {"dtype": element} if isinstance(element, str) else {"struct": element}
        return all(matches_feature(item_value, element) for item_value in value)
    return type(value) is {"string": str, "int64": int, "float64": float, "bool": bool}[feature["dtype"]]


def test_card_declares_the_type_of_every_value(dataset_root):
    header = yaml.safe_load((dataset_root / "README.md").read_text(encoding="utf-8").split("---\n")[1])
    assert [config["config_name"] for config in header["configs"]] == ["resume", "routine"]
    for config, info in zip(header["configs"], header["dataset_info"], strict=True):
        rows = [row for split in config["data_files"] for row in read_json_lines(dataset_root / split["path"])]
        assert all(matches_feature(row, {"struct": info["features"]}) for row in rows)
        assert not matches_feature(rows[0] | {"seed": "7"}, {"struct": info["features"]})


def test_no_file_contains_absolute_root_path(dataset_root):
    root_path = str(dataset_root.parent).encode()
    assert [path for path in dataset_root.rglob("*") if path.is_file() and root_path in path.read_bytes()] == []


def test_version_1_resume_dataset_opens():
    dataset = Dataset.open(VERSION_1_ROOT)
    family_definition = registry.get_family("resume")
    (row,) = dataset.read_rows("resume", family_definition.row_model)
    reader = dataset.get_reader_for_row(row)
    assert dataset.manifest.format_version == 1
    assert (
        dataset.load_stats("resume", family_definition.stats_model).answers
        == row.pending[0].r
        == len(row.oracle.unit_order)
    )
    assert len(list(dataset.read_ablations("resume", family_definition.row_model))) == 2
    assert reader.load_house().name == row.house
    assert reader.load_subtasks(registry.get_generator(family_definition.name).subtasks_model).n_frames == len(
        reader.load_trajectory_array("qpos")
    )
    frame = reader.load_state_frames()[row.cut_id]
    assert np.array_equal(reader.load_state(row.cut_id).qpos, reader.load_trajectory_array("qpos", frame))
    assert reader.load_oracle_actions(row.cut_id).action.shape == (row.oracle.steps, 11)


def test_version_1_routine_dataset_opens():
    """The fixture omits `traj.h5`, whose format is the same in both families."""
    root = VERSION_1_ROOT.with_name("version_1_routine")
    family_definition = registry.get_family("routine")
    dataset = Dataset.open(root)
    rows = list(dataset.read_rows("routine", family_definition.row_model))
    assert {row.twin for row in rows} == {row.query_id for row in rows}
    assert (
        dataset.load_stats("routine", family_definition.stats_model).rows
        == len(list(dataset.read_ablations("routine", family_definition.row_model)))
        == 4
    )
    for row in rows:
        reader = dataset.get_reader_for_row(row)
        assert (
            reader.load_subtasks(registry.get_generator(family_definition.name).subtasks_model).evidence == row.evidence
        )
        assert {item.obj for item in row.holdout} <= set(reader.load_house().objects_by_name)
        assert reader.load_oracle_actions(row.state_id).final_qpos.shape == reader.load_state(row.state_id).qpos.shape
    assert Benchmark(root).grade(compute_baseline_answers(root, "textlog")).overall["pair_ok"] == 1


@pytest.mark.parametrize("raise_bug", [lambda: {}["key"], lambda: np.ones(2) + np.ones(3), lambda: [][0]])
def test_unrelated_exception_is_not_reported_as_corrupt_file(raise_bug):
    with pytest.raises((LookupError, ValueError)), wrap_read_errors(VERSION_1_ROOT):
        raise_bug()


def test_invalid_row_error_names_file_and_line(copy_dataset):
    dataset = Dataset.open(copy_dataset(VERSION_1_ROOT))
    queries = dataset.get_eval_file("resume", "queries.jsonl")
    (row,) = read_json_lines(queries)
    queries.write_text(f"{json.dumps(row)}\r\n\r\n{json.dumps(row | {'seed': 'x'})}\r\n", encoding="utf-8-sig")
    with pytest.raises(CorruptFileError, match=r"queries\.jsonl, line 3: seed"):
        list(dataset.read_rows("resume", Row))


def test_truncated_file_error_names_the_file(copy_dataset):
    (reader,) = Dataset.open(copy_dataset(VERSION_1_ROOT)).list_episode_readers("resume")
    loaders = {
        "traj.h5": lambda: reader.load_trajectory_array("qpos"),
        "states/frame_0.npz": lambda: reader.load_state("frame_0"),
        "house.json": reader.load_house,
    }
    for name, load in loaders.items():
        original_bytes = (reader.directory / name).read_bytes()
        for size in (len(original_bytes) // 2, 0):
            (reader.directory / name).write_bytes(original_bytes[:size])
            with pytest.raises(CorruptFileError, match=name):
                load()
