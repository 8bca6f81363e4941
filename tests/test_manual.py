"""Run the commands in the README and the manual at their smallest size, and check the manual's links."""

import gzip
import re
import shlex
from pathlib import Path

import pytest

from datagen.routine import PACK_PROGRAM, PRESTAGE_PROGRAM
from datagen_tools import cli, generate
from tests.generating import SHORT_EPISODE_OVERRIDES
from tests.houses.small_procthor import encode_jsonl, make_small_house
from tests.use.model_server import generate_mock_reply, serve_model
from tests.validate.dataset_editor import copy_with_hard_links

PROJECT_ROOT = Path(__file__).parents[1]
GENERATION_COMMAND_PATTERN = re.compile(r"(?:python -m datagen\.|\./generate +)(\w+)(.*)")
ROUTINE_PROGRAMS = {program.name: program for program in (PRESTAGE_PROGRAM, PACK_PROGRAM)}
MANUAL_PAGES = sorted((PROJECT_ROOT / "docs").glob("*.md"))


def read_commands(page):
    """Return the lines of the shell code blocks in the Markdown file `page`."""
    blocks = re.findall(r"```(\w*)\n(.*?)```", page.read_text("utf-8").replace("\\\n", ""), re.DOTALL)
    return [line for language, code in blocks if language in ("", "sh") for line in code.splitlines()]


def parse_command(line):
    """Return the arguments of the command `line`, with generation run through `datagen` and limited to 2 episodes."""
    line = GENERATION_COMMAND_PATTERN.sub(r"datagen generate \1\2", line)
    return shlex.split(re.sub(r"n_episodes=\d+", "n_episodes=2", line), comments=True)


@pytest.fixture(params=MANUAL_PAGES, ids=lambda page: page.stem)
def page(request):
    return request.param


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    """Change to a temporary directory that contains the input files named in the manual."""
    monkeypatch.chdir(tmp_path)
    Path("DIR/pool").mkdir(parents=True)
    Path("DIR/pool/kitchen.yaml").write_text((PROJECT_ROOT / "conf/pool/default.yaml").read_text())
    Path("train.jsonl.gz").write_bytes(gzip.compress(encode_jsonl([make_small_house()])))


def test_relative_links_resolve(page):
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists()


def test_manual_commands_return_expected_exit_code(page, working_directory):
    """A command that needs a cluster, a user's file or a previous run only composes its config; the others plan."""
    for line in read_commands(page):
        if not (GENERATION_COMMAND_PATTERN.match(line) or line.startswith(tuple(ROUTINE_PROGRAMS))):
            continue
        name, *arguments = parse_command(line)
        needs_external_input = name in ROUTINE_PROGRAMS or re.search(r"cluster=|house\.path|replay=", line)
        arguments += ["--cfg", "job"] if needs_external_input else ["plan_only=true", "workers=1"]
        exit_code = (
            generate.main(ROUTINE_PROGRAMS[name], arguments) if name in ROUTINE_PROGRAMS else cli.main(arguments)
        )
        assert exit_code == 0, line
    # `datagen audit` reads the plans that the commands above wrote.
    for line in read_commands(page):
        if line.startswith(("datagen audit", "datagen houses")):
            expected_exit_code = 1 if "trial" in line else 0  # The manual shows `trial` as a design that leaks.
            assert cli.main(parse_command(line)[1:]) == expected_exit_code, line


def test_readme_commands_produce_dataset_and_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    lines = [
        line
        for line in read_commands(PROJECT_ROOT / "README.md")
        if line.startswith(("./generate", "python", "datagen"))
    ]
    with serve_model(generate_mock_reply) as (url, _):
        for line in lines:
            arguments = parse_command(line.replace("URL", url).replace("runs/*/", "runs/NAME/"))[1:]
            if arguments[0] == "generate":
                generator_name = arguments[1]
                arguments += ["video=false", "pace=0.5"]
                if generator_name != "routine":
                    arguments.append("n_episodes=1")
                if generator_name == "resume":
                    arguments += SHORT_EPISODE_OVERRIDES
            assert cli.main(arguments) == 0, line
    assert len(list(Path("datagen_out/eval").iterdir())) == 4
    assert list(Path("runs").glob("*.html"))


def test_tutorial_compares_three_solvers(short_root, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    copy_with_hard_links(short_root, Path("datagen_out"))
    for language, code in re.findall(
        r"```(\w+)\n(.*?)```", (PROJECT_ROOT / "docs/tutorial.md").read_text("utf-8"), re.S
    ):
        if language == "python":
            exec(code, {})
            continue
        for line in re.findall(r"^datagen (.*)", code, re.MULTILINE):
            capsys.readouterr()
            assert cli.main(shlex.split(line)) == 0, line
    table = capsys.readouterr().out
    assert all(name in table for name in ("mine", "blind", "textlog", "resume_ok"))
