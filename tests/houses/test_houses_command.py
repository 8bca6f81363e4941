import json
from dataclasses import replace
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from datagen.render.floor_plan import render_floor_plan_svg
from datagen.world.sources.builtin import build_house
from tests.generating import read_json_lines, run_program
from tests.houses.small_procthor import encode_jsonl, make_object, make_small_house


@pytest.fixture(scope="module")
def houses_run(tmp_path_factory):
    """Run `datagen houses` on a valid house, an invalid line and a house with a blocked doorway."""
    directory = tmp_path_factory.mktemp("houses_command")
    blocked_house = make_small_house()
    blocked_house["objects"].append(make_object("Cart_1", 3.6, 5.95, 0.64, 90))  # In the bedroom's doorway.
    path = directory / "val.jsonl"
    path.write_bytes(encode_jsonl([make_small_house(), "{}", blocked_house]))
    result = run_program("datagen", "houses", path, "--json", "--workers=1", "--plans", directory / "plans")
    return SimpleNamespace(
        exit_code=result.returncode, report=json.loads(result.stdout), plans_directory=directory / "plans"
    )


def test_invalid_house_is_reported_with_exit_code_1(houses_run):
    assert houses_run.exit_code == 1
    assert houses_run.report["broken"] == ["val.jsonl, line 2: it has no `rooms`"]


def test_valid_house_passes_all_feasibility_checks(houses_run):
    valid_house, _ = houses_run.report["houses"]
    assert all(result["supported"] for group in valid_house["support"].values() for result in group.values())


def test_report_lists_added_furniture(houses_run):
    rules = houses_run.report["houses"][0]["support"]["rules"]
    assert rules["CLOTH in Hamper"]["adds"] == ["a hamper"]
    assert not rules["FOOD in Fridge"]["adds"]


def test_report_gives_reason_for_unsupported_task(houses_run):
    _, blocked_house = houses_run.report["houses"]
    assert "cannot drive into room 4" in blocked_house["support"]["tasks"]["visit_rooms"]["why_not"]


def test_totals_count_supporting_houses(houses_run):
    assert houses_run.report["totals"]["tasks"]["visit_rooms"] == 1


def test_floor_plans_are_written_for_valid_houses(houses_run):
    assert sorted(path.name for path in houses_run.plans_directory.iterdir()) == ["val_0.svg", "val_2.svg"]


def test_floor_plan_escapes_names():
    house = build_house(0)
    markup = '<script>"&'
    house = replace(house, name=markup, rooms=(replace(house.rooms[0], name=markup), *house.rooms[1:]))
    svg = ElementTree.fromstring(render_floor_plan_svg(house))
    assert any(markup in text for text in svg.itertext())


def test_floor_plan_draws_simplified_path():
    svg = ElementTree.fromstring(render_floor_plan_svg(build_house(0), [(1.0, 1.0), (1.0, 1.001), (2.0, 3.0)]))
    assert "1.000,1.000 2.000,3.000" in [element.get("points") for element in svg.iter()]


@pytest.fixture(scope="module")
def exhausted_run(tmp_path_factory):
    """Request two episodes from a file with one invalid line and one valid house."""
    directory = tmp_path_factory.mktemp("exhausted_source")
    (directory / "val.jsonl").write_bytes(encode_jsonl(["{}", make_small_house()]))
    overrides = "seed=1", "n_episodes=2", "video=false", "workers=1", "house=procthor"
    result = run_program("resume", *overrides, f"house.path={directory / 'val.jsonl'}", f"out={directory / 'out'}")
    return SimpleNamespace(result=result, directory=directory, root=directory / "out")


def test_exhausted_source_fails_and_names_invalid_house(exhausted_run):
    result = exhausted_run.result
    assert result.returncode != 0
    assert "val.jsonl, line 1" in result.stdout + result.stderr


def test_exhausted_source_keeps_accepted_episodes(exhausted_run):
    assert {row["house"] for row in read_json_lines(exhausted_run.root / "eval/resume/queries.jsonl")} == {"val_1"}


def test_stored_house_records_edits(exhausted_run):
    edits = json.loads((exhausted_run.root / "contexts/type2/val_1__1/house.json").read_text())["edits"]
    assert {edit["change"] for edit in edits} == {"added", "moved", "removed"}


def test_dataset_omits_source_path(exhausted_run):
    source_directory = str(exhausted_run.directory).encode()
    assert not any(source_directory in path.read_bytes() for path in exhausted_run.root.rglob("*.json*"))
