"""`datagen.api.generate_dataset`."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hydra import compose, initialize_config_module
from hypothesis import example, given, settings
from hypothesis import strategies as st

from datagen.api import IncompleteGenerationError, UserError, generate_dataset
from datagen.generation.overrides import format_overrides
from datagen.generation.spec_loading import load_spec
from datagen_tools.cli import main
from tests.generating import hash_files, read_json_lines

# The equivalent of `tests.generating.SHORT_RUN`.
SHORT_SETTINGS = {
    "seed": 13,
    "n_episodes": 1,
    "pace": 0.5,
    "tasks": {"move_objects": 0, "visit_rooms": 0},
    "variants.B": 0,
    "variants.C": 0,
    "video": False,
}


def test_script_without_main_guard_runs_once_and_equals_the_command(short_root, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import threading\n"
        "from datagen.api import generate_dataset\n"
        "threading.Thread(target=threading.Event().wait, daemon=True).start()\n"
        "print('started')\n"
        f"summary = generate_dataset('resume', out='data', **{SHORT_SETTINGS})\n"
        "print(summary.root, summary.episode_count, summary.row_count, summary.has_video)\n"
    )
    command = [sys.executable, "-W", "always::DeprecationWarning", script]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    row_count = len(read_json_lines(short_root / "eval/resume/queries.jsonl"))
    assert result.stdout == f"started\n{tmp_path / 'data'} 1 {row_count} False\n", result.stderr
    assert "fork()" not in result.stderr
    assert hash_files(tmp_path / "data") == hash_files(short_root)


def test_missing_episodes_raise_with_the_summary(short_root, copy_dataset, monkeypatch):
    root = copy_dataset(short_root)
    monkeypatch.setattr("datagen.world.sources.BuiltinSource.house_count", 1)
    with pytest.raises(IncompleteGenerationError, match="1 of 2 episodes are missing") as raised:
        generate_dataset("resume", out=root, **SHORT_SETTINGS | {"n_episodes": 2})
    assert raised.value.summary.episode_count == 1


def test_plan_only_returns_the_report_and_logs_notices(tmp_path, caplog):
    summary = generate_dataset("resume", seed=1, n_episodes=2, out=tmp_path, plan_only=True, timing="natural")
    assert summary.report.planned == 2
    assert summary.plan_files == (Path("eval/resume/plans.jsonl"),)
    assert any(record.levelname == "WARNING" and "timing" in record.message for record in caplog.records)


@pytest.mark.parametrize(
    ("values", "overrides"),
    [
        ({"film": {"width": 32, "cameras": ("wrist_camera",)}}, "+film.width=32 +film.cameras=[wrist_camera]"),
        ({"level": "hard", "k_src": [1, 4], "seed": np.int64(3)}, "level=hard k_src=[1,4] seed=3"),
        (
            {"house": {"path": Path("a.json"), "ids": ["1..4", 7]}},
            "house=procthor house.path=a.json house.ids=[1..4,7]",
        ),
        ({"house": {"source": "builtin"}, "cluster": "slurm", "workers": None}, "cluster=slurm"),
        (
            {"cluster": {"partition": ["cpu", "short"], "sbatch": {"qos": "low", "mail-type": "END,FAIL"}}},
            "cluster=slurm cluster.partition=cpu,short +cluster.sbatch.qos=low +cluster.sbatch.mail-type=END,FAIL",
        ),
    ],
)
def test_keywords_equal_overrides(values, overrides):
    actual = load_spec("resume", format_overrides(values))
    expected = load_spec("resume", overrides.split())
    assert actual.config == expected.config
    assert actual.generator.config == expected.generator.config


@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(st.text("a1 ,'\"\\${}[]=é", min_size=1, max_size=8))
@example("null")
@example("\\${seed}")
def test_strings_are_passed_literally(text):
    assert load_spec("resume", format_overrides({"out": text})).config.out == Path(text)


@pytest.mark.parametrize(
    ("generator", "values", "message"),
    [
        ("find", {}, "choose from resume, routine, rearrange"),
        ("resume", {"n_epsiodes": 3}, "did you mean n_episodes"),
        ("resume", {"film": {"widht": 32}}, "film.widht is not a key"),
        ("resume", {"tasks": {"sweep": 1}}, "sweep"),
        ("resume", {"k_src": {1, 4}}, "k_src={1, 4} has type set"),
    ],
)
def test_invalid_settings_raise_before_anything_is_written(generator, values, message, tmp_path):
    with pytest.raises(UserError) as raised:
        generate_dataset(generator, seed=1, n_episodes=2, out=tmp_path / "data", **values)
    assert message in str(raised.value)
    assert not list(tmp_path.iterdir())


def test_caller_may_be_a_hydra_application():
    with initialize_config_module("datagen_conf", version_base="1.3"):
        assert load_spec("resume", ["seed=4"]).config.seed == 4
        assert compose("routine").k == 3


def test_help_lists_keys_with_defaults(capsys):
    with pytest.raises(SystemExit):
        main(["generate", "routine", "--help"])
    help_text = capsys.readouterr().out
    for entry in ("tries_per_house: 8", "wording: fixed", "n_rules: 2", "cluster=slurm"):
        assert entry in help_text
