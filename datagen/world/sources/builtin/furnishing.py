"""Furnishing rules for each room kind. Large and required furniture is placed first."""

from collections.abc import Callable
from random import Random

from datagen.world.catalog import FURNITURE
from datagen.world.house import Furniture
from datagen.world.sources.builtin import furniture_groups
from datagen.world.sources.builtin.free_space import AISLE_WIDTH_M
from datagen.world.sources.builtin.furniture_groups import require_placement
from datagen.world.sources.builtin.room_builder import HouseContents, RoomBuilder

_WET_ROOMS = {"bathroom", "laundry room"}
_LAUNDRY_MACHINES = "WashingMachine", "Dryer"
_GENERAL_SUPPORTS = ("Sofa", "CoffeeTable", "TVStand", "Desk", "Dresser", "Bed", "SideTable", "ArmChair", "DiningTable")
# Category -> (probability per house, furniture kinds that support it). No task uses these categories.
_OBJECT_PLACEMENTS = {
    "Cellphone": (1.0, _GENERAL_SUPPORTS),
    "Ladle": (0.9, ("CounterTop", "CounterTop", "DiningTable")),
    "Remote": (0.9, ("Sofa", "CoffeeTable", "TVStand", "ArmChair")),
    "Book": (0.9, _GENERAL_SUPPORTS),
    "Keys": (0.7, ("Dresser", "SideTable", "CoffeeTable", "Desk", "TVStand")),
    "Wallet": (0.7, ("Dresser", "SideTable", "CoffeeTable", "Desk", "Bed")),
    "Watch": (0.6, ("Dresser", "SideTable", "Desk")),
    "Candle": (0.6, ("DiningTable", "CoffeeTable", "Dresser", "SideTable")),
    "Alarm_Clock": (0.6, ("SideTable", "Dresser")),
    "Sponge": (0.5, ("CounterTop", "KitchenUnit")),
    "Spatula": (0.4, ("CounterTop", "DiningTable")),
}


def furnish_room(builder: RoomBuilder, room_kinds: list[str]) -> None:
    """Add furniture, windows and paintings to the room of `builder`.

    `room_kinds` lists all rooms of the house. The kitchen must be furnished before the living room.
    """
    _FURNISHERS[builder.room_plan.kind](builder, room_kinds)
    is_wet_room = builder.room_plan.kind in _WET_ROOMS
    window_count = 1 if is_wet_room else 1 + builder.sample_bernoulli(0.7)
    for _ in range(window_count):
        builder.add_window(builder.sample_length(0.6, 0.9) if is_wet_room else builder.sample_length(1.0, 1.8))
    painting_count = 0 if is_wet_room else 1 + builder.sample_bernoulli(0.6)
    for _ in range(painting_count):
        size = FURNITURE["Painting"].size[0], builder.sample_length(0.5, 1.1), builder.sample_length(0.5, 0.7)
        if position := builder.free_space.reserve_wall_interval(size[1]):
            builder.mount_on_wall("Painting", position, size, 1.35)


def place_free_objects(contents: HouseContents, rng: Random) -> None:
    """Add at most one object per category to `contents`, so that the category's noun identifies it."""
    furniture_by_kind: dict[str, list[Furniture]] = {}
    for furniture in contents.furniture:
        furniture_by_kind.setdefault(furniture.kind, []).append(furniture)
    for category, (probability, support_kinds) in _OBJECT_PLACEMENTS.items():
        if rng.random() >= probability:
            continue
        supports = [furniture for kind in support_kinds for furniture in furniture_by_kind.get(kind, ())]
        while supports:
            support = supports.pop(int(len(supports) * rng.random()))
            if contents.place_object(category, support, rng):
                break


def _furnish_living_room(builder: RoomBuilder, room_kinds: list[str]) -> None:
    furniture_groups.add_sofa_and_television(builder)
    if "dining room" not in room_kinds and not builder.contents.has_furniture("DiningTable"):
        require_placement(furniture_groups.add_dining_set(builder))
    side_table = require_placement(furniture_groups.add_drawer_unit(builder, "SideTable"))
    if builder.sample_bernoulli(0.3):
        builder.place_on_surface(side_table, "DeskLamp")
    if "study" not in room_kinds and builder.sample_bernoulli(0.4):
        furniture_groups.add_desk(builder)
    if builder.sample_bernoulli(0.2):
        builder.place_on_surface(furniture_groups.add_drawer_unit(builder, "Dresser"), "Statue")
    _add_optional_furniture(builder, ArmChair=0.7, ShelvingUnit=0.7, FloorLamp=0.8, HousePlant=0.8, DogBed=0.15)


def _furnish_kitchen(builder: RoomBuilder, room_kinds: list[str]) -> None:
    furniture_groups.add_fridge(builder)
    countertop, sink = furniture_groups.add_kitchen_units(builder)
    if "dining room" not in room_kinds:
        furniture_groups.add_dining_set(builder)
    if builder.sample_bernoulli(0.65):
        # At this end of the countertop, the microwave's button is away from any corner.
        builder.place_on_surface(countertop, "Microwave", "front", local_y=-countertop.size[1])
    else:
        builder.place_on_surface(countertop, builder.rng.choice(("Toaster", "Kettle", "Pot")))
    if builder.sample_bernoulli(0.65):
        builder.place_on_surface(sink, "CoffeeMachine", "front", local_y=0.0)
    else:
        builder.place_on_surface(sink, "Kettle")
    if not _WET_ROOMS & set(room_kinds) and builder.sample_bernoulli(0.4):
        furniture_groups.add_laundry_machines(builder, "WashingMachine")
    _add_optional_furniture(builder, GarbageCan=0.8, HousePlant=0.3, Stool=0.3)


def _furnish_dining_room(builder: RoomBuilder, room_kinds: list[str]) -> None:
    require_placement(furniture_groups.add_dining_set(builder))
    if builder.sample_bernoulli(0.5):
        builder.place_on_surface(furniture_groups.add_drawer_unit(builder, "Dresser"), "Vase")
    _add_optional_furniture(builder, ShelvingUnit=0.6, HousePlant=0.8, FloorLamp=0.5)


def _furnish_bedroom(builder: RoomBuilder, room_kinds: list[str]) -> None:
    furniture_groups.add_bed(builder)
    dresser = require_placement(furniture_groups.add_drawer_unit(builder, "Dresser"))
    if builder.sample_bernoulli(0.6):
        builder.place_on_surface(dresser, builder.rng.choice(("Vase", "Statue", "TeddyBear")))
    if "study" not in room_kinds and not builder.contents.has_furniture("Desk") and builder.sample_bernoulli(0.9):
        furniture_groups.add_desk(builder)
    _add_optional_furniture(builder, ShelvingUnit=0.3, ArmChair=0.3, HousePlant=0.5, FloorLamp=0.3, Box=0.2)


def _furnish_study(builder: RoomBuilder, room_kinds: list[str]) -> None:
    furniture_groups.add_desk(builder)
    _add_optional_furniture(
        builder, ShelvingUnit=1.0, ArmChair=0.6, FloorLamp=0.6, HousePlant=0.7, GarbageCan=0.6, Safe=0.2
    )


def _furnish_bathroom(builder: RoomBuilder, room_kinds: list[str]) -> None:
    if builder.sample_bernoulli(0.7):
        builder.place_against_wall("Bathtub", endpoint_probability=1.0)
    require_placement(builder.place_against_wall("Toilet", endpoint_probability=0.2))
    position = require_placement(builder.free_space.sample_wall_position(*FURNITURE["Sink"].size[:2]))
    builder.place_on_floor("Sink", position)
    builder.mount_on_wall("Mirror", position, (FURNITURE["Mirror"].size[0], 0.5, 0.7), 1.25)
    if "laundry room" not in room_kinds and builder.sample_bernoulli(0.7):
        added_both = builder.sample_bernoulli(0.6) and furniture_groups.add_laundry_machines(
            builder, *_LAUNDRY_MACHINES
        )
        if not added_both:
            furniture_groups.add_laundry_machines(builder, "WashingMachine")
    _add_optional_furniture(builder, GarbageCan=0.6, HousePlant=0.3)


def _furnish_laundry_room(builder: RoomBuilder, room_kinds: list[str]) -> None:
    require_placement(furniture_groups.add_laundry_machines(builder, *_LAUNDRY_MACHINES))
    _add_optional_furniture(builder, Sink=0.5, ShelvingUnit=0.7, Box=0.5, GarbageCan=0.4)


def _add_optional_furniture(builder: RoomBuilder, **probabilities: float) -> None:
    """Place each furniture kind in `probabilities` against a wall with its probability, if it fits."""
    for kind, probability in probabilities.items():
        if builder.sample_bernoulli(probability):
            builder.place_against_wall(
                kind,
                front_clearance=0.3 if "decor" in FURNITURE[kind].tags else AISLE_WIDTH_M,
                endpoint_probability=0.7,
            )


_FURNISHERS: dict[str, Callable[[RoomBuilder, list[str]], None]] = {
    "living room": _furnish_living_room,
    "kitchen": _furnish_kitchen,
    "dining room": _furnish_dining_room,
    "bedroom": _furnish_bedroom,
    "study": _furnish_study,
    "bathroom": _furnish_bathroom,
    "laundry room": _furnish_laundry_room,
}
