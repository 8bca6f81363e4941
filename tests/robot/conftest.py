import pytest

from datagen.sim import assets


@pytest.fixture(scope="session")
def assets_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("scenes")
    assets.write_missing_assets(root / "assets")
    return root


@pytest.fixture
def scene_directory(assets_root, tmp_path):
    return assets_root / "contexts" / "tests" / tmp_path.name
