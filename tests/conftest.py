"""Small real datasets, generated once per session. They are read-only; `copy_dataset` returns a writable copy."""

from datagen.utils.runtime import disable_thread_pools

disable_thread_pools()

import shutil  # noqa: E402
import signal  # noqa: E402

import pytest  # noqa: E402

from tests.generating import REARRANGE_RUN, RESUME_RUN, ROUTINE_RUN, SHORT_RUN, generate_shared_dataset  # noqa: E402

signal.signal(
    signal.SIGINT, signal.default_int_handler
)  # Background shells ignore SIGINT; children would inherit that.


@pytest.fixture(scope="session")
def dataset_root(tmp_path_factory):
    """Six resume episodes and one routine pair in one root, with default settings and no video."""
    runs = ("resume", *RESUME_RUN, "video=false"), ("routine", *ROUTINE_RUN, "video=false")
    return generate_shared_dataset(tmp_path_factory, "both", *runs)


@pytest.fixture(scope="session")
def rearrange_root(tmp_path_factory):
    """One small find and restore episode, without video."""
    return generate_shared_dataset(tmp_path_factory, "rearrange", ("rearrange", *REARRANGE_RUN, "video=false"))


@pytest.fixture(scope="session")
def short_root(tmp_path_factory):
    """One short resume episode, without video."""
    return generate_shared_dataset(tmp_path_factory, "short", ("resume", *SHORT_RUN, "video=false"))


@pytest.fixture(scope="session")
def video_root(tmp_path_factory):
    """The episode of `short_root`, generated with video."""
    return generate_shared_dataset(tmp_path_factory, "video", ("resume", *SHORT_RUN, "renderer=raster"))


@pytest.fixture
def copy_dataset(tmp_path):
    """A function that copies a dataset root into the test's `tmp_path` and returns the copy."""
    return lambda root: shutil.copytree(root, tmp_path / "copy")
