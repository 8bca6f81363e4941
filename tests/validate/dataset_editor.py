"""Edits a copy of a dataset. Its files are hard links to the original, so they are replaced and never written to."""

import dataclasses
import io
import json
import os
import shutil
from contextlib import contextmanager

import h5py
import numpy as np

from datagen.core.check import ValidationLevel
from datagen.validation.runner import ValidationConfig, get_checks, validate_dataset
from tests.generating import read_json_lines

ROW_FILES = ("queries.jsonl", "queries_ablation.jsonl")
REMOVE = object()


def copy_with_hard_links(root, destination):
    return shutil.copytree(root, destination, copy_function=os.link)


def replace_file(path, data):
    path.unlink(missing_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)


def set_field(data, path, new_value):
    """Set the field of `data` at `path`, such as "pending.-1.m".

    `new_value` is the value, a function of the old value, or `REMOVE`.
    """
    *parents, last = (int(key) if key.lstrip("-").isdigit() else key for key in path.split("."))
    for key in parents:
        data = data[key]
    if new_value is REMOVE:
        del data[last]
    else:
        data[last] = new_value(data[last]) if callable(new_value) else new_value


def increment(value):
    return value + 1


def negate(value):
    return not value


class DatasetEditor:
    """Edits one row of `family` under `root`, and its episode.

    The row is the one with the highest `row_priority`. By default that is a `stateful` row, or a resume row whose last
    pending task moves objects.
    """

    def __init__(self, root, family, row_priority=None):
        self.root = root
        self.family = family
        self.eval_directory = root / "eval" / family
        self.row = max(
            read_json_lines(self.eval_directory / "queries.jsonl"), key=row_priority or _has_object_supply_or_state
        )
        self.episode_directory = root / self.row["context"]
        self.state_path = self.row["start_state"]
        self.oracle_path = self.state_path.replace("states", "oracle")

    def read_json(self, name):
        return json.loads((self.episode_directory / name).read_text())

    @contextmanager
    def edit_json(self, path):
        data = json.loads(path.read_text())
        yield data
        replace_file(path, json.dumps(data))

    def set_json_field(self, name, path, new_value):
        """Apply `set_field` to the JSON file `name`, which is absolute or relative to the episode's directory."""
        with self.edit_json(self.episode_directory / name) as data:
            set_field(data, path, new_value)

    def set_subtasks_field(self, path, new_value):
        self.set_json_field("subtasks.json", path, new_value)

    def set_stats_field(self, path, new_value):
        self.set_json_field(self.eval_directory / "stats.json", path, new_value)

    def set_run_field(self, path, new_value):
        with self.edit_json(self.root / "manifest.json") as manifest:
            set_field(next(run for run in manifest["runs"] if run["family"] == self.family), path, new_value)

    def set_row_field(self, path, new_value, files=ROW_FILES):
        """Apply `set_field` to the row and its ablations, both in `files` and in the episode's `rows.json`."""
        with self.edit_json(self.episode_directory / "rows.json") as copies:
            for file in files:
                rows = read_json_lines(self.eval_directory / file)
                for row in (*rows, *copies[file]):
                    if row["query_id"].startswith(self.row["query_id"]):
                        set_field(row, path, new_value)
                replace_file(self.eval_directory / file, "".join(f"{json.dumps(row)}\n" for row in rows))

    def set_pending_field(self, path, new_value):
        """Apply `set_field` to the last pending task in the row, its ablations and its cut in `subtasks.json`."""
        self.set_row_field(f"pending.-1.{path}", new_value)
        self.set_subtasks_field(f"cuts.{int(self.row['cut_id'][4:])}.pending.-1.{path}", new_value)

    def replace_text(self, name, old, new):
        text = (self.episode_directory / name).read_text()
        assert old in text
        replace_file(self.episode_directory / name, text.replace(old, new))

    def replace_in_labels(self, old, new):
        """Replace the text `old` with `new` in the row files, `rows.json` and `subtasks.json`."""
        for path in (*(self.eval_directory / file for file in ROW_FILES), self.episode_directory / "rows.json"):
            replace_file(path, path.read_text().replace(old, new))
        self.replace_text("subtasks.json", old, new)

    def set_array(self, name, key, new_value):
        with np.load(self.episode_directory / name) as file:
            arrays = dict(file)
        set_field(arrays, key, new_value)
        buffer = io.BytesIO()
        np.savez(buffer, **arrays)
        replace_file(self.episode_directory / name, buffer.getvalue())

    def translate_object(self, name, body, offset):
        """Move `body` by `offset` in both `qpos` and `state` of the state file `name`."""
        column = self.get_qpos_index(body)
        self.set_array(name, "qpos", create_offset(slice(column, column + 3), offset))
        self.set_array(name, "state", create_offset(slice(column + 1, column + 4), offset))

    def get_qpos_index(self, body):
        """Return the index of the pose of `body` in `qpos`, which ends with the objects' poses."""
        names = [obj["name"] for obj in self.read_json("house.json")["objects"]]
        with np.load(self.episode_directory / self.state_path) as state:
            return len(state["qpos"]) - 7 * (len(names) - names.index(body))

    @contextmanager
    def edit_trajectory(self):
        path = self.episode_directory / "traj.h5"
        replace_file(path, path.read_bytes())
        with h5py.File(path, "r+") as file:
            yield file

    def add_to_table(self, name, index, offset):
        with self.edit_trajectory() as file:
            file[name][index] += offset

    def validate(self, check_id=None):
        """Return the report for this episode. With `check_id`, run only that check and the blocking ones."""
        checks = {check.name: check for check in get_checks(self.family)}
        config = ValidationConfig(workers=1, family=self.family, episodes=[self.episode_directory.name])
        if check_id is not None:
            skipped_ids = [name for name, check in checks.items() if name != check_id and not check.is_blocking]
            needs_replay = checks[check_id].level > ValidationLevel.QUICK
            config = dataclasses.replace(config, replay=needs_replay, skipped_checks=skipped_ids)
        return validate_dataset(self.root, config)

    def get_findings(self, check_id):
        report = next(report for report in self.validate(check_id).checks if report.name == check_id)
        return [f"{finding.id}: {finding.problem}" for finding in report.findings]


def create_offset(index, offset):
    """Return a function for `set_field` that adds `offset` to an array at `index`."""

    def add_offset(array):
        array[index] += offset
        return array

    return add_offset


def _has_object_supply_or_state(row):
    return row["kind"] == "stateful" or bool(row.get("pending") and row["pending"][-1]["supply_detail"])
