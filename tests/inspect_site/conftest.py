import shutil

import pytest

from datagen.inspector.site import write_site
from tests.generating import SHORT_RUN, run_generator
from tests.validate.conftest import create_editor  # noqa: F401 - a fixture
from tests.validate.dataset_editor import copy_with_hard_links

CHROMIUM_ARGUMENTS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]


def copy_with_site(root, directory):
    """Copy `root` into `directory`, write its site, and move it to a path whose characters need URL escaping."""
    write_site(copy_with_hard_links(root, directory / "first"), workers=1)
    return (directory / "first").rename(directory / "moved #1 100% é?")


@pytest.fixture(scope="session")
def site_root(dataset_root, tmp_path_factory):
    return copy_with_site(dataset_root, tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="session")
def video_site_root(video_root, tmp_path_factory):
    return copy_with_site(video_root, tmp_path_factory.mktemp("filmed_site"))


@pytest.fixture(scope="session")
def shortcut_site_root(tmp_path_factory):
    """A resume dataset with `k_src=0`, which counting solves, and a routine dataset with a decoy."""
    root = tmp_path_factory.mktemp("unusual") / "data"
    run_generator("resume", root, *SHORT_RUN, "k_src=0", "video=false", "workers=1")
    run_generator("routine", root, "seed=12", "n_episodes=2", "n_rules=1", "decoy=true", "video=false")
    write_site(root, workers=1)
    return root


@pytest.fixture(scope="module")
def browser():
    """Module-scoped, because Playwright's event loop must end before later tests fork their workers."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("no Chromium on PATH; on Debian, apt-get install chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_ARGUMENTS)


@pytest.fixture
def page(browser):
    """A page with a laptop's viewport. The test fails on any console error or non-local request."""
    errors = []

    def record_console_error(message):
        if message.type == "error":
            errors.append(message.text)

    def record_remote_request(request):
        if not request.url.startswith(("file:", "data:", "http://127.0.0.1:")):
            errors.append(request.url)

    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page = context.new_page()
        page.set_default_timeout(30_000)
        page.on("console", record_console_error)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", record_remote_request)
        yield page
    assert errors == []
