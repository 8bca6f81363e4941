from dataclasses import replace

import pytest

from datagen.language import phrasing
from datagen.language.referring_expressions import ReferringExpressions
from datagen.world.catalog import FURNITURE
from datagen.world.house import Door, Finish, Furniture, House, Room, SceneObject
from datagen.world.room_names import assign_room_names
from datagen.world.sources.builtin import build_house

WHITE = Finish((0.95, 0.95, 0.95), "plaster")
BLUE = Finish((0.4, 0.6, 0.9), "plaster")
BEIGE = Finish((0.93, 0.88, 0.78), "plaster")
WOOD = Finish((0.7, 0.5, 0.3), "planks")


def make_room(room_id, kind, width=4.0, wall=WHITE, floor=WOOD):
    x = 10.0 * room_id
    return Room(room_id, kind, kind, ((x, 0), (x + width, 0), (x + width, 6), (x, 6)), floor, wall)


def make_furniture(name, kind, room_id, y=1.0, scale=1.0, on=None):
    depth, width, height = FURNITURE[kind].size
    return Furniture(name, kind, room_id, (10.0 * room_id + 1, y, 0.0), 0.0, (depth, width * scale, height), on=on)


def make_expressions(*bodies, rooms=None, doors=()):
    rooms = assign_room_names(rooms or [make_room(0, "kitchen"), make_room(1, "bedroom")], doors)
    furniture = tuple(body for body in bodies if isinstance(body, Furniture))
    objects = tuple(body for body in bodies if isinstance(body, SceneObject))
    return ReferringExpressions(House("house", rooms, tuple(doors), furniture, objects))


@pytest.fixture
def fridge_and_dressers():
    return make_expressions(
        make_furniture("f", "Fridge", 0), make_furniture("a", "Dresser", 0), make_furniture("b", "Dresser", 1)
    )


def test_description_includes_room_only_if_ambiguous(fridge_and_dressers):
    assert fridge_and_dressers.describe("f") == "the fridge"
    assert fridge_and_dressers.describe("b") == "the dresser in the bedroom"


def test_describe_with_room_always_includes_room(fridge_and_dressers):
    assert fridge_and_dressers.describe_with_room("f") == "the fridge in the kitchen"


def test_mechanism_description_names_part_and_room(fridge_and_dressers):
    assert fridge_and_dressers.describe_mechanism("f") == "the fridge door in the kitchen"
    assert fridge_and_dressers.describe_mechanism("b") == "a drawer of the dresser in the bedroom"
    assert fridge_and_dressers.describe_mechanism("b", is_open=True) == "the open drawer of the dresser in the bedroom"


@pytest.mark.parametrize(
    ("other_furniture", "phrase"),
    [
        ([make_furniture("b", "Dresser", 1, 5, 0.6)], "the larger dresser"),
        (
            [make_furniture("b", "Dresser", 1, 5, 1.5), make_furniture("c", "Dresser", 1, 3, 1.4)],
            "the smallest dresser",
        ),
        ([make_furniture("b", "Dresser", 1, 5), make_furniture("bed", "Bed", 1, -0.6)], "the dresser next to the bed"),
        ([make_furniture("b", "Dresser", 1, 5, 0.9)], None),
        ([make_furniture("b", "Dresser", 1, 4.2), make_furniture("bed", "Bed", 1, 2.6)], None),
    ],
)
def test_same_kind_furniture_is_distinguished_by_visible_attributes(other_furniture, phrase):
    assert make_expressions(make_furniture("a", "Dresser", 1), *other_furniture).describe("a") == (
        phrase and f"{phrase} in the bedroom"
    )


def make_phone(name, support_name):
    return SceneObject(name, "Cellphone", 1, (11, 1, 1), 0, on=support_name)


def make_bedroom_expressions(*phones):
    return make_expressions(make_furniture("bed", "Bed", 1), make_furniture("desk", "Desk", 1, 4), *phones)


def test_same_category_objects_are_distinguished_by_support():
    expressions = make_bedroom_expressions(make_phone("p", "bed"), make_phone("q", "desk"), make_phone("r", "desk"))
    assert expressions.describe("p") == "the phone on the bed"
    assert expressions.describe("q") is None


def test_parked_object_does_not_make_description_ambiguous():
    parked_phone = replace(make_phone("parked", None), room=None)
    assert make_bedroom_expressions(make_phone("p", "bed"), parked_phone).describe("p") == "the phone"


def test_object_description_with_room_includes_support():
    expressions = make_bedroom_expressions(make_phone("p", "bed"))
    assert expressions.describe_with_room("p") == "the phone on the bed in the bedroom"


@pytest.mark.parametrize(
    ("second_room", "name"),
    [
        (make_room(2, "bedroom", wall=BLUE), "the bedroom with blue walls"),
        (make_room(2, "bedroom", floor=Finish((0.7, 0.5, 0.3), "carpet")), "the bedroom with the carpeted floor"),
        (make_room(2, "bedroom", width=6.0), "the larger bedroom"),
        (make_room(2, "bedroom", floor=Finish((0.45, 0.3, 0.2), "planks")), "the bedroom with the darker floor"),
    ],
)
def test_same_kind_rooms_are_named_by_distinguishing_attribute(second_room, name):
    expressions = make_expressions(rooms=[make_room(1, "bedroom"), second_room])
    assert (
        expressions.describe_room(2) == name
        and expressions.has_unique_room_name(1)
        and expressions.has_unique_room_name(2)
    )


@pytest.fixture
def similar_rooms():
    return [make_room(0, "kitchen"), make_room(1, "bedroom"), make_room(2, "bedroom", width=4.4, wall=BEIGE)]


def test_similar_rooms_have_no_unique_names(similar_rooms):
    expressions = make_expressions(rooms=similar_rooms)
    assert [expressions.has_unique_room_name(room_id) for room_id in range(3)] == [True, False, False]


def test_ambiguous_room_is_not_used_in_descriptions(similar_rooms):
    furniture = make_furniture("a", "Dresser", 1), make_furniture("b", "Dresser", 2), make_furniture("c", "Bed", 2)
    expressions = make_expressions(*furniture, rooms=similar_rooms)
    assert expressions.describe_with_room("a") is None
    assert expressions.describe_with_room("c") is None
    assert expressions.describe("c") == "the bed"


def test_similar_room_is_named_by_adjacent_room(similar_rooms):
    expressions = make_expressions(rooms=similar_rooms, doors=[Door((0, 2), (0, 0), (0, 1))])
    assert expressions.describe_room(2) == "the bedroom off the kitchen"
    assert not expressions.has_unique_room_name(1)


def test_descriptions_are_unique_and_contain_no_ids():
    for house in map(build_house, range(40)):
        expressions = ReferringExpressions(house)
        for describe in (expressions.describe, expressions.describe_with_room):
            phrases = list(filter(None, map(describe, [*house.furniture_by_name, *house.objects_by_name])))
            assert len(set(phrases)) == len(phrases) > 20
            assert all(phrase.replace(" ", "").isalpha() for phrase in phrases)


def test_spell_number_returns_word():
    assert phrasing.spell_number(3) == "three"


def test_format_repetitions_returns_adverb():
    assert phrasing.format_repetitions(2) == "twice"
    assert phrasing.format_repetitions(5) == "five times"


def test_format_list_joins_with_commas_and_conjunction():
    assert [phrasing.format_list(list("abc")[:length]) for length in range(4)] == ["", "a", "a and b", "a, b and c"]


def test_indefinite_article_is_an_before_vowel():
    assert phrasing.add_indefinite_article("egg") == "an egg"


def test_format_count_uses_singular_for_one():
    assert phrasing.format_count(1, "house") == "1 house"


def test_format_sentence_capitalizes_and_adds_period():
    assert phrasing.format_sentence("go") == "Go."
