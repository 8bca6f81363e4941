import pytest

from datagen.sim.assets import write_missing_assets
from datagen.sim.scene import Scene


@pytest.fixture(scope="session")
def load_scene(tmp_path_factory):
    """A function that writes the scene of a house and loads it in MuJoCo."""
    root = tmp_path_factory.mktemp("catalog")
    write_missing_assets(root / "assets")
    return lambda house: Scene.write_and_load(house, root / "contexts" / "any" / house.name)
