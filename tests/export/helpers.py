"""Runs `datagen export` and reads the files of a LeRobot export."""

import json

import numpy as np
import pyarrow.parquet as pq

from datagen_tools.cli import main


def run_export(root, output_directory, *arguments):
    assert main(["export", str(root), str(output_directory), *arguments]) == 0
    return output_directory


def read_metadata(directory, name):
    return json.loads((directory / "meta" / f"{name}.json").read_text())


def read_episode_entries(directory):
    paths = sorted(directory.glob("meta/episodes/*/*"))
    return [entry for path in paths for entry in pq.read_table(path).to_pylist()]


def get_file_path(directory, entry, prefix, template, **fields):
    """Return `template` filled with the chunk and file indices that `entry` stores under `prefix`."""
    location = {key: entry[f"{prefix}/{key}"] for key in ("chunk_index", "file_index")}
    return directory / template.format(**location, **fields)


def read_frames(directory, entry):
    return pq.read_table(get_file_path(directory, entry, "data", read_metadata(directory, "info")["data_path"]))


def get_video_path(directory, entry, camera):
    video_key = f"observation.images.{camera}"
    template = read_metadata(directory, "info")["video_path"]
    return get_file_path(directory, entry, f"videos/{video_key}", template, video_key=video_key)


def read_column(table, name):
    return np.stack(table[name].to_numpy()).astype(float)
