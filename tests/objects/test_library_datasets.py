"""Runs and datasets with an object library are self-contained, and independent of each other."""

import json
import shutil

import pytest

from datagen.audit.runner import run_audit
from datagen.dataset.reader import Dataset
from datagen.errors import UserError
from datagen.generation.pipeline import run_generation
from datagen.generation.spec_loading import load_spec
from datagen.language.synonyms import match_category
from datagen.planning.scene_builder import get_confusable_categories
from datagen.validation.runner import ValidationConfig, validate_dataset
from datagen.world.catalog import OBJECTS
from datagen_tools import cli
from tests.generating import SHORT_RUN
from tests.objects.libraries import format_box_mjcf, write_library, write_textured_ball

BRICK = format_box_mjcf(0.12, 0.05, 0.05)


def write_toy_library(directory, name):
    write_library(directory, f"Toy: {{model: [ball.xml, brick.xml], name: {name}}}", brick=BRICK)
    write_textured_ball(directory)
    (directory / "LICENSE").write_text("CC0")
    return directory


def load_toy_spec(library, root, *overrides):
    library_overrides = f"object_library={library}", "objects=[Toy]", f"out={root}", "video=false", "workers=1"
    return load_spec("resume", [*SHORT_RUN, *library_overrides, *overrides])


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """One episode with a category whose library was then deleted."""
    directory = tmp_path_factory.mktemp("library_dataset")
    library = write_toy_library(directory / "library", "chew toy")
    assert not run_generation(load_toy_spec(library, directory / "data")).problems
    shutil.rmtree(library)
    return Dataset.open(directory / "data")


def test_dataset_validates_and_replays_without_its_library(dataset):
    assert "chew toys" in " ".join(dataset.list_episode_readers()[0].load_subtasks().sentences)
    assert validate_dataset(dataset.root, ValidationConfig(replay=True, workers=1)).failures == []
    assert "Toy" not in OBJECTS


def test_dataset_stores_credit_and_the_scale_that_the_basket_needs(dataset):
    (directory,) = dataset.root.glob("assets/library/Toy-*")
    assert (directory / "credit/LICENSE").read_text() == "CC0"
    assert [model["scale"] for model in json.loads((directory / "object.json").read_text())["models"]] == [1, 0.791]


def test_run_continues_from_the_stored_copy_of_a_deleted_library(dataset):
    spec = load_toy_spec(dataset.root.with_name("library"), dataset.root)
    assert spec.dataset_id == dataset.manifest.runs[0].dataset_id


def test_two_libraries_with_one_category_name_are_independent(dataset, tmp_path):
    spec = load_toy_spec(write_toy_library(tmp_path / "library", "stress ball"), tmp_path / "data", "plan_only=true")
    assert spec.dataset_id != dataset.manifest.runs[0].dataset_id
    with dataset.load_catalog("resume").activate():
        run_generation(spec)
        assert match_category("the stress ball", ["Toy"]) is None
        assert OBJECTS["Toy"].noun == "chew toy"
    plans = (spec.root / "eval/resume/plans.jsonl").read_text()
    assert "stress balls" in plans
    assert "chew" not in plans
    assert run_audit(spec.root)


def test_category_with_a_builtin_name_replaces_it_only_in_its_run(tmp_path):
    write_library(tmp_path, "Apple: {model: brick.xml}\nCoffee_Mug: {model: brick.xml}", brick=BRICK)
    spec = load_spec("resume", [f"object_library={tmp_path}", "objects=[Apple,Coffee_Mug]"])
    assert spec.catalog.objects["Apple"].size != OBJECTS["Apple"].size
    with spec.catalog.activate():
        assert "Mug" in get_confusable_categories("Coffee_Mug")


@pytest.mark.parametrize(
    ("objects", "expected_message"),
    [("[Mug,Egg]", "is unused"), ("[Brik,Egg]", "has Brick"), ("[Beaker,Egg]", "both called 'mug'")],
)
def test_invalid_selection_error_names_the_cause(tmp_path, objects, expected_message):
    write_library(tmp_path, "Brick: {model: brick.xml}\nBeaker: {model: brick.xml, name: mug}", brick=BRICK)
    with pytest.raises(UserError, match=expected_message):
        load_spec("resume", [f"object_library={tmp_path}", f"objects={objects}"])


def test_objects_command_reports_every_model_and_writes_a_contact_sheet(tmp_path, capsys):
    write_library(tmp_path, "Brick: {model: [brick.xml, missing.xml], mass_kg: 0.5}", brick=BRICK)
    sheet = tmp_path / "sheet.png"
    assert cli.main(["objects", str(tmp_path), "--out", str(sheet), "--workers", "1", "--json"]) == 1
    usable_model, missing_model = json.loads(capsys.readouterr().out)["models"]
    assert usable_model["usable"]
    assert "missing.xml is missing" in missing_model["why_not"]
    assert sheet.read_bytes().startswith(b"\x89PNG")
    assert cli.main(["objects", str(tmp_path), "--out", str(tmp_path / "brick.xml")]) == 2
