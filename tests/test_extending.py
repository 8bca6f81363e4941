"""`datagen.extension` and the examples in docs/extending.md are all that an extension needs."""

import ast
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from datagen import extension
from datagen.api import Benchmark
from datagen.dataset.reader import Dataset
from datagen.validation.runner import ValidationConfig, validate_dataset
from datagen_tools.baseline import compute_baseline_answers

REPOSITORY = Path(__file__).parents[1]
GUIDE = (REPOSITORY / "docs/extending.md").read_text()
OUTSIDE_EXAMPLE = (REPOSITORY / "tests/outside/revisit/__init__.py").read_text()
CODE_BLOCKS = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)
EXAMPLE_FILES = dict(re.findall(r"`(\S+\.py)`:\n\n```python\n(.*?)```", GUIDE, re.DOTALL))
CUSTOM_ERRAND = """
from my_plugin.open_hamper import OpenHamper


class VerifiedHamper(OpenHamper):
    name = "verified_hamper"

    @classmethod
    def is_done(cls, record, initial_state, final_state):
        return super().is_done(record, initial_state, final_state)
"""
PACKAGES_BY_DIRECTORY = {
    "datagen": "datagen",
    "resume_gen": "resume_gen",
    "routine_gen": "routine_gen",
    "rearrange_gen": "rearrange_gen",
    "conf": "datagen_conf",
    "tools": "datagen_tools",
}


def find_project_imports(source):
    modules = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            modules.add("." * node.level + (node.module or ""))
    return {module for module in modules if module.partition(".")[0] in ("", *PACKAGES_BY_DIRECTORY.values())}


@pytest.mark.parametrize("source", [OUTSIDE_EXAMPLE, *EXAMPLE_FILES.values()], ids=["revisit", *EXAMPLE_FILES])
def test_example_imports_only_extension_module(source):
    assert find_project_imports(source) == {"datagen.extension"}


def test_every_code_block_is_an_example_file_or_an_excerpt_of_the_outside_example():
    for code_block in CODE_BLOCKS:
        assert code_block in EXAMPLE_FILES.values() or code_block in OUTSIDE_EXAMPLE


def test_every_exported_name_resolves():
    assert [name for name in extension.__all__ if not hasattr(extension, name)] == []


def test_unexported_name_raises_attribute_error():
    with pytest.raises(AttributeError, match="has no attribute 'Furnisher'"):
        _ = extension.Furnisher


def test_reference_lists_exactly_the_exported_names():
    name_cells = re.findall(r"^\| (`.*?) \|", GUIDE.partition("\n## Reference\n")[2], re.MULTILINE)
    assert sorted(re.findall(r"`(\w+)`", " ".join(name_cells))) == sorted(extension.__all__)


def test_importing_base_classes_does_not_load_mujoco():
    script = "import sys; from datagen.extension import Family, Generator, Task; print('mujoco' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_importing_project_modules_loads_no_plugin():
    """A plugin imports these modules, so it would be scanned while it is half initialized."""
    script = (
        "from datagen.extension import *; from datagen.utils.plugins import load_plugin_modules; "
        "print(load_plugin_modules.cache_info().misses)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "0"


@pytest.fixture(scope="module")
def plugin_environment(tmp_path_factory):
    """The environment of a process in which the example files are an installed package."""
    directory = tmp_path_factory.mktemp("plugin")
    project = tomllib.loads(re.search(r"```toml\n(.*?)```", GUIDE, re.DOTALL)[1])["project"]
    ((group, entry_points),) = project["entry-points"].items()
    files = EXAMPLE_FILES | {
        "my_plugin/__init__.py": "",
        "my_plugin/verified_hamper.py": CUSTOM_ERRAND,
        "my_plugin-1.0.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: 1.0\n",
        "my_plugin-1.0.dist-info/entry_points.txt": f"[{group}]\nmy_plugin = {entry_points['my_plugin']}\n",
    }
    for path, source in files.items():
        (directory / path).parent.mkdir(exist_ok=True)
        (directory / path).write_text(source)
    return os.environ | {"PYTHONPATH": str(directory)}


@pytest.fixture(scope="module")
def plugin_root(tmp_path_factory, plugin_environment):
    root = tmp_path_factory.mktemp("plugin_dataset") / "data"
    overrides = ["seed=1", "n_episodes=1", "video=false", "pace=0.5", "workers=1", f"out={root}"]
    overrides += [f"tasks.{name}=0" for name in ("move_objects", "put_in_container", "visit_rooms")]
    builtin_errands = ("check", "fetch_one", "open_fixture", "close_fixture", "close_laptop")
    overrides += [f"errands.{name}=0" for name in builtin_errands]
    overrides += ["objects=[Lemon]", "+tasks.put_on_seat=1", "+errands.verified_hamper=1"]
    subprocess.run([sys.executable, "-m", "datagen.resume", *overrides], env=plugin_environment, check=True)
    return root


def test_plugin_episode_has_its_object_furniture_task_and_errand(plugin_root):
    (reader,) = Dataset.open(plugin_root).list_episode_readers()
    commands = " ".join(command.text for command in reader.load_subtasks().commands)
    assert re.search(r"of the lemons from .+ and place them on the bench", commands)
    assert "open the hamper lid" in commands


def test_plugin_dataset_validates_without_the_plugin_and_notes_incomplete_checks(plugin_root):
    report = validate_dataset(plugin_root, ValidationConfig(replay=True, workers=1))
    assert report.failures == []
    assert any("verified_hamper is defined by the plugin my_plugin" in note for note in report.notes)
    assert not any("put_on_seat" in note for note in report.notes)


def test_plugin_dataset_grades_answers_without_the_plugin(plugin_root):
    result = Benchmark(plugin_root).grade(compute_baseline_answers(plugin_root, "textlog"))
    assert result.overall["resume_ok"] == 1


def test_plugin_strategy_resolves_by_name(plugin_environment):
    script = "from datagen.agents.strategy import resolve_strategy; print(resolve_strategy('first-frame').__name__)"
    assert subprocess.check_output([sys.executable, "-c", script], env=plugin_environment, text=True) == "FirstFrame\n"
