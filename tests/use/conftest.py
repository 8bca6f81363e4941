import pytest

from datagen.api import Benchmark
from tests.generating import run_generator


@pytest.fixture(scope="session")
def benchmark(dataset_root):
    return Benchmark(dataset_root)


@pytest.fixture(scope="session")
def non_main_groups_root(tmp_path_factory):
    """One episode whose two tasks are outside the main group: a control, and a visit with an unstated count."""
    root = tmp_path_factory.mktemp("apart") / "data"
    task_options = "tasks.move_objects=0", "tasks.press_button=0", "variants.B=0", "variants.C=0"
    group_options = "control_fraction=1", "visit_wording=every"
    run_generator("resume", root, "seed=14", "n_episodes=1", "pace=0.5", "video=false", *task_options, *group_options)
    return root


@pytest.fixture(autouse=True)
def _isolate_server_environment(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
