"""`ReferenceResolver` resolves phrases to bodies, and agrees with the generator's `ReferringExpressions`."""

import pytest

from datagen.language.referring_expressions import ReferringExpressions
from datagen.validation.language import ReferenceResolver
from datagen.world.house import Finish, Furniture, House, Room
from datagen.world.sources.builtin import build_house

FINISH = Finish((1, 1, 1))
SQUARE = ((0, 0), (9, 0), (9, 9), (0, 9))


def create_furniture(name, kind, room, x, width=1.0, on=None):
    return Furniture(name, kind, room, (x, 0, 0), 0, (0.5, width, 0.8), on=on)


RESOLVER = ReferenceResolver(
    House(
        "two_rooms",
        (Room(1, "bedroom", "bedroom", SQUARE, FINISH, FINISH), Room(2, "kitchen", "kitchen", SQUARE, FINISH, FINISH)),
        (),
        (
            create_furniture("wide", "Dresser", 1, 0, width=2.0),
            create_furniture("narrow", "Dresser", 1, 8),
            create_furniture("third", "Dresser", 2, 4, width=1.5),
            create_furniture("bed", "Bed", 1, 7),
            create_furniture("laptop", "Laptop", 1, 0, on="wide"),
            create_furniture("desk", "Desk", 2, 6),
        ),
        (),
    )
)


@pytest.mark.parametrize(
    ("phrase", "body"),
    [
        ("the dresser", None),
        ("the dresser in the bedroom", None),
        ("the dresser in the kitchen", "third"),
        ("the larger dresser in the bedroom", "wide"),
        ("the smallest dresser", "narrow"),
        ("the dresser next to the bed", "narrow"),
        ("the dresser under the laptop", "wide"),
        ("the laptop on the larger dresser in the bedroom", "laptop"),
        ("the laptop on the dresser in the kitchen", None),
        ("the bed in the kitchen", None),
        ("the desk", "desk"),
        ("the dresser and then to the desk in the kitchen", None),
    ],
)
def test_phrase_resolves_to_one_body_or_is_ambiguous(phrase, body):
    reference = RESOLVER.resolve_references(f"Navigate to {phrase}.")[0]
    assert (set(reference.bodies) if reference.is_unambiguous else None) == (body and {body})


def test_bodies_must_be_mentioned_in_order():
    text = "Move the laptop from the bed to the desk."
    assert RESOLVER.refers_to_bodies(text, "bed", "desk")
    assert not RESOLVER.refers_to_bodies(text, "desk", "bed")


@pytest.mark.parametrize("index", range(10))
def test_generated_expression_resolves_to_its_furniture(index):
    house = build_house(index)
    expressions = ReferringExpressions(house)
    resolver = ReferenceResolver(house)
    for body in house.furniture_by_name:
        for phrase in filter(
            None,
            (expressions.describe(body), expressions.describe_with_room(body), expressions.describe_mechanism(body)),
        ):
            assert resolver.refers_to_bodies(f"Go to {phrase}.", body), phrase
