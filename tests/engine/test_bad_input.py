"""Invalid input gets a short message that names the key and the remedy, and changes no file."""

import json
import re
import shlex
import shutil

import pytest
import yaml

from datagen.generation.spec_loading import load_spec
from datagen.resume import RESUME_PROGRAM
from datagen.routine import PACK_PROGRAM, ROUTINE_PROGRAM
from datagen_tools import cli
from datagen_tools.generate import main
from tests.generating import SHORT_RUN, get_modification_times


def get_error_message(capsys, program, *arguments):
    assert main(program, list(arguments)) == 2
    message = capsys.readouterr().err
    assert "error: " in message and len(message) < 900
    return message


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("n_episodes=-1", "n_episodes=-1: it should be greater than or equal to 1"),
        ("n_episodes=two", "n_episodes=two: it should be a valid integer"),
        ("n_episodes=", "n_episodes= has no value"),
        ("seed=9223372036854775808", "seed=9223372036854775808: it should be less than"),
        ("k_src=[4,1]", "k_src=[4,1]: "),
        ("k_src=500", "k_src=500: "),
        ("k_src=1,4", "'k_src=[1,4]', or add --multirun"),
        ("k_src=[1, 4]", "k_src=[1, cannot be read"),
        ("workers=0", "workers=0: "),
        ("n_epsiodes=3", "did you mean n_episodes?"),
        ("+n_epsiodes=3", "n_epsiodes is not a key"),
        ("tasks.sweep=1", "use tasks.move_objects"),
        ("house=ithor", "choose from builtin, procthor"),
        ("house=procthor", "add house.path="),
        ("house.path=a.json", "needs house=procthor"),
        ("house=procthor house.path=absent.json", "absent.json"),
        ("+film.width=33", "film.width=33: "),
        ("out=~nobody_of_this_name/x", "home directory that does not exist"),
        ("hydra.run.dir=x", "`out` says where"),
        ("--multirun seed=1,2 hydra.sweep.dir=x", "`out` says where"),
        ("--multirun seed=range(0,100000000)", "at most 1,000 runs"),
        ("--multirun seed=shuffle(range(100000000))", "at most 1,000 runs"),
        ("--multirun seed=range(40) pace=range(1,41)", "at most 1,000 runs"),
        ("--multirun house=glob(*)", "add house.path="),
        ("--multirun house=glob(x*)", "no value to run"),
        ("cluster=slurm +cluster.sbatch.cpus_per_task=4", "set cluster.cores"),
        ("--multirun k_src=2,500", "k_src=500: "),
    ],
)
def test_invalid_setting_is_reported_before_any_write(arguments, expected_message, capsys, tmp_path):
    assert expected_message in get_error_message(
        capsys, RESUME_PROGRAM, "seed=1", "n_episodes=2", f"out={tmp_path}/data", *arguments.split(" ")
    )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("program", "overrides", "expected_message"),
    [
        (RESUME_PROGRAM, ["n_episodes=2"], "add seed="),
        (ROUTINE_PROGRAM, ["seed=1", "n_episodes=3"], "use 4"),
        (PACK_PROGRAM, [], "first run: prestage_routine"),
    ],
    ids=["missing_seed", "odd_twin_count", "pack_before_prestage"],
)
def test_unmet_precondition_is_reported_before_any_write(program, overrides, expected_message, capsys, tmp_path):
    assert expected_message in get_error_message(capsys, program, *overrides, f"out={tmp_path}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("out", ["README.md", "README.md/data", "."])
def test_unwritable_or_foreign_output_directory_is_unchanged(out, capsys, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    modification_times = get_modification_times(tmp_path)
    assert "out=" in get_error_message(capsys, RESUME_PROGRAM, "seed=1", "n_episodes=1", f"out={tmp_path / out}")
    assert get_modification_times(tmp_path) == modification_times


def test_slurm_without_sbatch_is_reported(capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    arguments = "seed=1", "n_episodes=1", "plan_only=true", "cluster=slurm", f"out={tmp_path}"
    assert "cluster=slurm needs" in get_error_message(capsys, RESUME_PROGRAM, *arguments)


@pytest.mark.parametrize("seed", ["seed=13", "seed=14"])
def test_extension_rejects_different_episode_settings(seed, short_root, copy_dataset, capsys):
    root = copy_dataset(short_root)
    modification_times = get_modification_times(root)
    message = get_error_message(capsys, RESUME_PROGRAM, *SHORT_RUN, seed, "pace=2", "errands.check=0.5", f"out={root}")
    assert "pace is 0.5 there and 2.0 here" in message and "errands.check is 0.49 there" in message
    assert get_modification_times(root) == modification_times


@pytest.mark.parametrize(
    ("manifest_update", "expected_message"),
    [
        ({"format_version": 2}, "upgrade"),
        ({"mujoco_version": "3.1.0"}, 'mujoco_version is "3.1.0"'),
    ],
)
def test_extension_rejects_other_versions(manifest_update, expected_message, short_root, copy_dataset, capsys):
    manifest = copy_dataset(short_root) / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | manifest_update))
    modification_times = get_modification_times(manifest.parent)
    assert expected_message in get_error_message(
        capsys, RESUME_PROGRAM, *SHORT_RUN, "n_episodes=2", f"out={manifest.parent}"
    )
    assert get_modification_times(manifest.parent) == modification_times


def test_extension_and_replay_reject_other_revision(short_root, copy_dataset, capsys):
    manifest = copy_dataset(short_root) / "manifest.json"
    manifest.write_text(re.sub(r'"revision": \d+', '"revision": 99', manifest.read_text()))
    modification_times = get_modification_times(manifest.parent)
    assert "revision is 99 there" in get_error_message(
        capsys, RESUME_PROGRAM, *SHORT_RUN, "n_episodes=2", f"out={manifest.parent}"
    )
    assert "revision 99" in get_error_message(
        capsys, RESUME_PROGRAM, *SHORT_RUN, "replay=[0,0]", f"out={manifest.parent}"
    )
    assert get_modification_times(manifest.parent) == modification_times


@pytest.mark.parametrize("seed", ["seed=13", "seed=14"])
def test_extension_rejects_missing_journal(seed, short_root, copy_dataset, capsys):
    root = copy_dataset(short_root)
    shutil.rmtree(root / "runs")
    modification_times = get_modification_times(root)
    assert "attempts.jsonl is missing" in get_error_message(capsys, RESUME_PROGRAM, *SHORT_RUN, seed, f"out={root}")
    assert get_modification_times(root) == modification_times


def test_sweep_prints_all_configurations(capsys):
    assert main(RESUME_PROGRAM, ["-m", "--cfg", "job", "seed=1,2", "house=glob(b*)"]) == 0
    assert [config["seed"] for config in yaml.safe_load_all(capsys.readouterr().out)] == [1, 2]


def test_suggested_command_is_shell_quoted(capsys, tmp_path):
    assert main(RESUME_PROGRAM, ["seed=1", "n_episodes=1", "plan_only=true", f"out={tmp_path}/my data"]) == 0
    assert shlex.split(capsys.readouterr().out.split("Next: ")[1]) == ["datagen", "audit", f"{tmp_path}/my data"]


def test_file_system_without_locks_logs_warning(capsys, tmp_path, monkeypatch):
    def raise_unsupported(*_):
        raise OSError(524, "Unknown error 524")

    monkeypatch.setattr("fcntl.flock", raise_unsupported)
    assert main(RESUME_PROGRAM, ["seed=1", "n_episodes=1", "plan_only=true", f"out={tmp_path}"]) == 0
    assert "has no locks" in capsys.readouterr().err


@pytest.mark.parametrize("out", ["my data", "données/é", "2000", "a,b", "run[1]", "x=y", "it's", "null"])
def test_out_accepts_special_characters(out):
    assert str(load_spec("resume", [f"out={out}"]).config.out) == out


def test_dataset_id_depends_only_on_episode_settings():
    default_id = load_spec("resume").dataset_id
    assert (
        load_spec("resume", ["seed=5", "n_episodes=9", "workers=1", "video=false", "out=x", "pace=1"]).dataset_id
        == default_id
    )
    assert default_id not in {
        load_spec("resume", [override]).dataset_id for override in ("k_src=2", "pace=2", "tries_per_house=2")
    }


@pytest.mark.parametrize("name", cli.SUBCOMMANDS)
def test_every_subcommand_has_help_and_json(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.main([name, "--help"])
    assert "--json" in capsys.readouterr().out
