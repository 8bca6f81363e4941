"""The accounting and the report of `datagen bench`. No test asserts a speed."""

import json

import pytest

from datagen.dataset.reader import Dataset
from datagen.profiling.generation import measure_replay_cost
from datagen.profiling.results import Measurement
from datagen_tools.cli import main
from resume_gen.schema import ResumeRow
from routine_gen.schema import RoutineRow


@pytest.mark.parametrize(("family", "model"), [("resume", ResumeRow), ("routine", RoutineRow)])
def test_baseline_replays_every_stored_frame_once(dataset_root, family, model):
    dataset = Dataset.open(dataset_root)
    reader = dataset.list_episode_readers(family)[0]
    oracle_step_count = sum(
        row.oracle.steps for row in dataset.read_rows(family, model) if dataset.get_reader_for_row(row) == reader
    )
    assert measure_replay_cost(reader).frame_count == reader.load_subtasks().n_frames - 1 + oracle_step_count


def test_measurement_reports_missed_goal():
    measurements = (
        Measurement("", 2.1, "x", at_most=2),
        Measurement("", 9, "x", at_least=10),
        Measurement("", 10, "x", at_least=10),
    )
    assert [measurement.met for measurement in measurements] == [False, False, True]
    assert "MISSED" in measurements[0].format_line()


def test_bench_runs_in_directory_with_space_and_comma(tmp_path, capsys):
    count_options = "--resume", "1", "--routine", "0", "--rearrange", "0"
    options = [*count_options, "--only", "generation", "--keep", str(tmp_path / "a b,c"), "--json"]
    status = main(["bench", "--seed", "1", *options])
    report = json.loads(capsys.readouterr().out)
    measurements = {measurement["what"]: measurement for measurement in report["figures"]}
    assert measurements["resume, built-in: accepted"]["value"] == 100
    assert status == any(measurement["met"] is False for measurement in measurements.values())
    assert report["notes"] == ["ProcTHOR houses were not measured: give --houses PATH."]


def test_bench_rejects_odd_twin_count(capsys):
    assert main(["bench", "--seed", "1", "--routine", "3"]) == 2
    assert "--routine even" in capsys.readouterr().err
