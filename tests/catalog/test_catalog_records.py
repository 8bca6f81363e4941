"""A dataset is scored with the catalog that generated it, not the installed one."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from pydantic import TypeAdapter

from datagen.dataset.catalog import load_catalog
from datagen.dataset.reader import Dataset, EpisodeReader
from datagen.errors import UserError
from datagen.sim.assets import write_missing_assets
from datagen.sim.scene import Scene
from datagen.sim.state_evaluator import StateEvaluator
from datagen.validation.language import ReferenceResolver
from datagen.world.catalog import BUILTIN_CATALOG, FURNITURE, OBJECTS, get_layout, get_object_spec
from datagen.world.catalog_record import attach_catalog_specs
from datagen.world.house import Furniture, House, SceneObject
from tests.catalog.helpers import make_single_room_house

CHEST = Furniture("chest", "Chest", 0, (5, 5, 0), 0, (0.5, 1.6, 0.88))
CHEST_LAYOUT = FURNITURE["Dresser"].build_layout(CHEST.size)
LIME = SceneObject("lime", "Lime", 0, (5, 5, CHEST_LAYOUT.compartment.box.lo[2]), 0)
EGG = SceneObject("egg", "Egg", 0, (5, 5, 0.88), 0)
CUSTOM_EGG_SIZE = (0.09, 0.05, 0.05)


@pytest.fixture(scope="module")
def episode_directory(tmp_path_factory):
    """An episode generated with custom catalog entries, which are then uninstalled."""
    root = tmp_path_factory.mktemp("custom_catalog")
    directory = root / "contexts" / "any" / "episode"
    house = make_single_room_house([CHEST], [LIME, EGG])
    lime = replace(OBJECTS["Apple"], name="Lime", noun="key lime")
    catalog = BUILTIN_CATALOG.with_objects([lime, replace(OBJECTS["Egg"], size=CUSTOM_EGG_SIZE)])
    chest = replace(FURNITURE["Dresser"], name="Chest", noun="tool chest")
    catalog = replace(catalog, furniture={**catalog.furniture, "Chest": chest})
    with pytest.MonkeyPatch.context() as patch, catalog.activate():
        patch.setattr("datagen.sim.assets.get_installed_catalog", lambda: catalog)
        write_missing_assets(root / "assets")
        Scene.write_and_load(house, directory)
        (directory / "house.json").write_bytes(TypeAdapter(House).dump_json(attach_catalog_specs(house)))
    return directory


@pytest.fixture(scope="module")
def loaded_house(episode_directory):
    return EpisodeReader(episode_directory).load_house()


@pytest.fixture(scope="module")
def stored_catalog(episode_directory):
    return load_catalog(episode_directory.parents[2], [])


def test_stored_kinds_exist_only_while_their_catalog_is_active(loaded_house, stored_catalog):
    with stored_catalog.activate():
        assert OBJECTS["Lime"].noun == "key lime"
        with ThreadPoolExecutor(1) as executor:
            assert not executor.submit(OBJECTS.__contains__, "Lime").result()
    assert "Lime" not in OBJECTS
    assert "Chest" not in FURNITURE


def test_uninstalled_kinds_have_symbolic_state(episode_directory, loaded_house):
    scene = Scene.load(episode_directory, loaded_house)
    locations = StateEvaluator(scene).get_symbolic_state(scene.model.qpos0).objects
    assert locations["lime"][:2] == ("in", "chest")
    assert locations["egg"][:2] == ("on", "chest")


def test_nouns_of_uninstalled_kinds_resolve(loaded_house, stored_catalog):
    with stored_catalog.activate():
        assert ReferenceResolver(loaded_house).refers_to_bodies(
            "Put the key lime into the tool chest.", "lime", "chest"
        )


def test_stored_object_size_overrides_installed_size(loaded_house):
    assert get_object_spec(loaded_house.objects_by_name["egg"]).size == CUSTOM_EGG_SIZE != OBJECTS["Egg"].size


def test_uninstalled_furniture_keeps_stored_layout(loaded_house):
    assert get_layout(loaded_house.furniture_by_name["chest"]) == CHEST_LAYOUT


def test_building_uninstalled_kind_raises_error_with_its_name(loaded_house, stored_catalog, tmp_path):
    with stored_catalog.activate(), pytest.raises(UserError, match="cannot build a scene with 'Chest'"):
        Scene.write_and_load(loaded_house, tmp_path / "contexts" / "any" / "episode")


def test_version_1_dataset_keeps_original_object_sizes():
    episode = Dataset.open(Path(__file__).parents[1] / "data" / "version_1").list_episode_readers()[0]
    scene_xml = ElementTree.parse(episode.directory / "scene.xml")
    solid_geoms = {body.get("name"): body.findall(".//geom[@mass]") for body in scene_xml.iter("body")}
    resized_count = 0
    for obj in episode.load_house().objects:
        geoms = solid_geoms[obj.name]
        if [geom.get("type") for geom in geoms] != ["box"]:
            continue
        size = get_object_spec(obj).size
        expected_size = [2 * float(half_extent) for half_extent in geoms[0].get("size").split()]
        if obj.category != "Candle":  # Its collision box is smaller than its declared size.
            assert size == pytest.approx(expected_size)
        if size != OBJECTS[obj.category].size:
            resized_count += 1
    assert resized_count >= 3
