import hashlib
import json
import math

import numpy as np
import pytest

from datagen.world.building_shell import CEILING_HEIGHT_M
from datagen.world.geometry import compute_overlap_mask, make_bounding_box, make_box_row, stack_rows
from datagen.world.navigation.obstacles import compute_wall_boxes
from datagen.world.placement.planner import PlacementPlanner
from datagen.world.sources.procthor.convert import convert_house
from datagen.world.sources.procthor.schema import (
    MAX_OBJECTS,
    MAX_ROOMS,
    InvalidHouseError,
    iter_descendants,
    parse_house,
)
from datagen.world.sources.procthor.surface_placement import MAX_FREE_OBJECTS
from tests.houses.small_procthor import make_object, make_point, make_small_house


def convert_source(source):
    return convert_house("small", parse_house(json.dumps(source).encode()))


def get_single_body(house, kind):
    matches = [furniture for furniture in house.furniture if furniture.kind == kind]
    matches += [scene_object for scene_object in house.objects if scene_object.category == kind]
    (body,) = matches
    return body


@pytest.fixture(scope="module")
def house():
    return convert_source(make_small_house())


def test_schema_versions_convert_identically(house):
    assert convert_source(make_small_house("0.0.1")) == house


def test_rooms_keep_source_ids_and_kinds(house):
    assert [(room.id, room.name) for room in house.rooms] == [(2, "kitchen"), (4, "bedroom"), (7, "living room")]


def test_rooms_keep_source_outlines(house):
    assert [room.shape.area for room in house.rooms if room.shape.exterior.is_ccw] == [36, 20, 25]


def test_rooms_keep_source_colors(house):
    assert house.get_room(4).wall.rgb == (0.2, 0.4, 0.8)
    assert max(house.get_room(4).floor.rgb) < 0.5


def test_openings_are_measured_from_first_wall_corner(house):
    doors = {door.rooms: ({door.a, door.b}, door.open_plan) for door in house.doors}
    assert doors == {
        (2, 7): ({(4, 4), (9, 4)}, True),
        (4, 7): ({(4, 6.5), (4, 5.4)}, False),
        (2, 2): ({(0, 1), (0, 2)}, False),
    }
    assert [(window.room, window.a, window.b, window.sill) for window in house.windows] == [
        (7, (9, 8.7), (9, 7.9), 1.0)
    ]


def test_converted_rooms_are_reachable(house):
    assert all(PlacementPlanner(house).reserve_room_access(room.id) for room in house.rooms)


@pytest.mark.parametrize(
    ("kind", "facing"),
    [("Fridge", (0, 1)), ("Bed", (1, 0)), ("TVStand", (0, -1)), ("Sofa", (-1, 0)), ("DiningTable", (0.5, 0.866))],
)
def test_furniture_yaw_is_not_mirrored(house, kind, facing):
    yaw = get_single_body(house, kind).yaw
    assert (math.cos(yaw), math.sin(yaw)) == pytest.approx(facing, abs=1e-3)


def test_furniture_keeps_source_position_and_size(house):
    fridge = get_single_body(house, "Fridge")
    assert (fridge.pos, fridge.size) == ((2.0, 0.4, 0.0), (0.724, 1.013, 1.967))


def test_furniture_name_follows_molmospaces_format(house):
    fridge = get_single_body(house, "Fridge")
    assert fridge.name == f"refrigerator_{hashlib.md5(b'Fridge_1').hexdigest()}_1_0_2"


def test_painting_stays_above_floor(house):
    assert get_single_body(house, "Painting").pos[2] > 1


def test_l_shaped_countertop_is_split_into_runs(house):
    countertop = get_single_body(house, "CounterTop")
    wing = get_single_body(house, "CounterWing")
    assert get_single_body(house, "Apple").on == wing.name
    assert countertop.size[1] + wing.size[1] == pytest.approx(2.44 + 1.83 - 0.61, abs=0.01)


def test_l_shaped_countertop_leaves_inner_corner_free(house):
    occupancy_map = PlacementPlanner(house).occupancy_map
    assert occupancy_map.room_grid.get_room_ids(np.array([7.4, 1.4])) == 2
    corner_box = np.array(make_box_row(make_bounding_box((0.5, 0.5, 1)), (7.4, 1.4, 0), 0))
    assert not compute_overlap_mask(corner_box, occupancy_map.boxes, 0).any()


def test_objects_rest_on_model_surfaces(house):
    assert {scene_object.category for scene_object in house.objects} == {"Apple", "Mug", "Cellphone"}
    assert all(
        scene_object.pos[2] == house.furniture_by_name[scene_object.on].size[2] for scene_object in house.objects
    )
    assert get_single_body(house, "Mug").pos[:2] == (5.2, 2.1)


def test_furniture_does_not_overlap_walls(house):
    walls = stack_rows(compute_wall_boxes(house))
    for furniture in house.furniture:
        bounds = np.array(make_box_row(make_bounding_box(furniture.size), furniture.pos, furniture.yaw))
        assert not compute_overlap_mask(bounds, walls, 0).any()


def test_source_objects_are_kept_or_recorded_as_removed(house):
    removed = [edit.name.partition("_")[0] for edit in house.edits if edit.change == "removed"]
    assert sorted(removed) == ["egg", "keychain"]  # The egg is inside the fridge, and the keychain is in a drawer.
    kept = [furniture for furniture in house.furniture if furniture.kind != "CounterWing"] + list(house.objects)
    source = parse_house(json.dumps(make_small_house()).encode())
    assert len(kept) + len(removed) == len(list(iter_descendants(source.objects)))


def test_move_out_of_wall_is_recorded(house):
    assert get_single_body(house, "Painting").name in [edit.name for edit in house.edits if edit.change == "moved"]


def test_type_missing_from_catalog_becomes_obstacle(house):
    (cart,) = [furniture for furniture in house.furniture if furniture.name.startswith("cart_")]
    assert (cart.kind, cart.size) == ("Obstacle", pytest.approx((0.54, 0.71, 1.28), abs=0.01))


def test_unknown_asset_gets_default_size_of_type():
    source = make_small_house()
    source["objects"] = [
        make_object("Fridge_999", 2, 2, 0.9),
        make_object("0123abcd", 6, 6, 0.5, id="ObjaDresser|7|1"),
        make_object("4567abcd", 2, 6, 0.3),
    ]
    fridge, dresser, unknown = convert_source(source).furniture
    assert [edit.change for edit in convert_source(source).edits] == 3 * ["resized"]
    assert (fridge.kind, fridge.size) == ("Fridge", pytest.approx((0.72, 1.0, 1.84), abs=0.03))
    assert (dresser.kind, unknown.kind, unknown.size[2]) == ("Dresser", "Obstacle", 0.6)


def make_holodeck_object(name, x, z, y, rotation_deg, extent_x=0.0, extent_z=0.0):
    corners = [
        (100 * x + 50 * i * extent_x, 100 * z + 50 * j * extent_z) for i, j in ((1, 1), (1, -1), (-1, -1), (-1, 1))
    ]
    return make_object("5e1f" * 8, x, z, y, rotation_deg, id=name, **({"vertices": corners} if extent_x else {}))


@pytest.fixture(scope="module")
def holodeck_house():
    source = make_small_house()
    source["walls"] = [wall for wall in source["walls"] if not wall["empty"]]
    source["open_walls"] = {"segments": [[[9, 4], [4, 4]]], "openWallBoxes": []}
    source["wall_objects"] = [make_holodeck_object("painting-0 (bedroom)", 2, 8.96, 1.6, 180, 0.9, 0.04)]
    source["objects"] = [
        *source["wall_objects"],
        make_holodeck_object("dining_table-0 (kitchen)", 5, 2, 0.37, 90, 1.1, 2.5),
        make_holodeck_object("tall_bookcase-0 (living room)", 6.5, 8.7, 1.0, 180, 1.5, 0.45),
        make_holodeck_object("desk_chair-0 (bedroom)", 2, 6, 0.45, 0, 0.6, 0.6),
        make_holodeck_object("harp-0 (living room)", 8, 6, 0.8, 270, 1.0, 0.5),
        make_holodeck_object("coffee_mug-0|dining_table-0 (kitchen)", 5, 2, 0.79, 0),
        make_holodeck_object("abacus-0|dining_table-0 (kitchen)", 5, 2.5, 0.8, 0),
    ]
    return convert_source(source)


def test_omitted_holodeck_wall_becomes_open_plan_connection(holodeck_house):
    assert [(door.rooms, {door.a, door.b}) for door in holodeck_house.doors if door.open_plan] == [
        ((2, 7), {(4, 4), (9, 4)})
    ]
    assert all(PlacementPlanner(holodeck_house).reserve_room_access(room.id) for room in holodeck_house.rooms)


def test_empty_open_walls_list_is_ignored():
    assert convert_source(make_small_house() | {"open_walls": []}) == convert_source(make_small_house())


def test_holodeck_furniture_is_sized_by_footprint(holodeck_house):
    sizes = {furniture.kind: furniture.size for furniture in holodeck_house.furniture}
    assert sizes.pop("Painting")[:2] == (0.04, 0.9) and get_single_body(holodeck_house, "Painting").pos[2] > 1
    assert sizes == {
        "DiningTable": (1.0, 2.4, 0.74),
        "ShelvingUnit": (0.35, 1.4, 2.0),
        "Chair": (0.5, 0.5, 0.9),
        "Obstacle": (0.9, 0.4, 1.6),
    }


def test_holodeck_object_rests_on_its_support(holodeck_house):
    assert get_single_body(holodeck_house, "Mug").on == get_single_body(holodeck_house, "DiningTable").name


def test_holodeck_objects_of_unknown_size_are_recorded(holodeck_house):
    changes = [(edit.change, edit.name.partition("_")[0]) for edit in holodeck_house.edits if edit.change != "moved"]
    # The abacus has an unknown type, and the file omits the painting's height.
    assert changes == [("removed", "object"), ("resized", "painting")]


@pytest.fixture(scope="module")
def house_with_raised_objects():
    """A house that lists raised objects at the top level instead of as children of their supports."""
    source = make_small_house()
    source["objects"] = [
        make_object("Mug_1", 5.2, 2.1, 0.83),
        make_object("Dining_Table_221_1", 5.0, 2.0, 0.39),
        make_object("Apple_1", 2.0, 2.0, 1.5),
        make_object("Wall_Decor_Painting_1", 2.0, 8.99, 2.9, 180),
    ]
    return convert_source(source)


def test_top_level_object_rests_on_furniture_below(house_with_raised_objects):
    house = house_with_raised_objects
    assert [(scene_object.category, scene_object.on) for scene_object in house.objects] == [
        ("Mug", get_single_body(house, "DiningTable").name)
    ]


def test_unsupported_object_is_removed(house_with_raised_objects):
    assert "it is in mid-air" in [edit.reason for edit in house_with_raised_objects.edits]


def test_painting_above_ceiling_is_lowered(house_with_raised_objects):
    painting = get_single_body(house_with_raised_objects, "Painting")
    assert painting.pos[2] + painting.size[2] == pytest.approx(CEILING_HEIGHT_M)


def test_objects_beyond_free_limit_become_static():
    source = make_small_house()
    eggs = [make_object("Egg_1", 3.7 + 0.1 * (i % 25), 1.85 + 0.12 * (i // 25), 0.98) for i in range(75)]
    source["objects"] = [
        make_object("Countertop_Island_10x3", 5, 2, 0.47, 0, *eggs, make_object("Cellphone_1", 3.6, 2.3, 0.95))
    ]
    house = convert_source(source)
    assert len(house.objects) == MAX_FREE_OBJECTS and "Cellphone" in {
        scene_object.category for scene_object in house.objects
    }
    assert len(house.objects) + len(house.furniture) == 77


@pytest.mark.parametrize(
    ("corrupt", "cause"),
    [
        (lambda source: source.pop("rooms"), "no `rooms`"),
        (lambda source: source["rooms"][0]["floorPolygon"][1].update(x=math.nan), "rooms.0.floorPolygon.1.x"),
        (
            lambda source: source["rooms"][0].update(
                floorPolygon=[make_point(0, 0), make_point(1, 1), make_point(2, 2)]
            ),
            "no floor area",
        ),
        (lambda source: source["rooms"].append(source["rooms"][0]), "crosses itself or another room"),
        (lambda source: source["rooms"][2]["floorPolygon"][2].update(z=500), "the limit is 100 m"),
        (lambda source: source.update(rooms=source["rooms"] * MAX_ROOMS), f"more than {MAX_ROOMS} items"),
        (
            lambda source: source.update(objects=[make_object("Mug_1", 1, 1, 0)] * (MAX_OBJECTS + 1)),
            "the limit is 5,000",
        ),
        (lambda source: source["doors"][0].update(wall0="wall|9"), "which the house lacks"),
        (lambda source: source["doors"][0].pop("holePolygon"), "neither `holePolygon` nor `boundingBox`"),
    ],
)
def test_invalid_house_error_names_cause(corrupt, cause):
    source = make_small_house()
    corrupt(source)
    with pytest.raises(InvalidHouseError, match=cause):
        convert_source(source)
