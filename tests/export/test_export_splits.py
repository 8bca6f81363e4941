"""An export records and prints the split of its episodes."""

import json

import pyarrow.parquet as pq

from datagen_tools.cli import main


def read_splits(output_directory):
    return json.loads((output_directory / "meta/info.json").read_text())["splits"]


def test_export_of_test_split_says_test(short_root, tmp_path, capsys):
    assert main(["export", str(short_root), str(tmp_path), "--no-video"]) == 0
    assert read_splits(tmp_path) == {"test": "0:1"}
    assert "Split: test. Do not train on" in capsys.readouterr().out


def test_splits_of_mixed_root_get_separate_ranges(dataset_root, copy_dataset, tmp_path, capsys):
    root = copy_dataset(dataset_root)
    output_directory = tmp_path / "out"
    manifest = json.loads((root / "manifest.json").read_text())
    resume_run, routine_run = sorted(manifest["runs"], key=lambda run: run["family"])
    resume_run["config"]["split"] = "train"
    (root / "manifest.json").write_text(json.dumps(manifest))
    names = [resume_run["episodes"][0], *routine_run["episodes"]]
    assert main(["export", str(root), str(output_directory), "--no-video", "--workers=1", "--episodes", *names]) == 0
    assert read_splits(output_directory) == {"test": "0:2", "train": "2:3"}
    families = pq.read_table(next(output_directory.glob("meta/episodes/*/*.parquet")))["family"].to_pylist()
    assert families == ["routine", "routine", "resume"]
    assert "Split: test, train." in capsys.readouterr().out
