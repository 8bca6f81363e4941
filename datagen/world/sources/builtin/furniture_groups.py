"""Groups of furniture that are placed together. A required group raises `InsufficientSpaceError` if it does not fit."""

from datagen.world.catalog import FURNITURE
from datagen.world.house import Furniture
from datagen.world.sources.builtin.free_space import AISLE_WIDTH_M, Interval, WallPosition
from datagen.world.sources.builtin.room_builder import InsufficientSpaceError, RoomBuilder

# Free floor in front of and beside a fridge, which the base needs to follow the door around its hinge.
_FRIDGE_FRONT_CLEARANCE_M = 1.55
_FRIDGE_HINGE_SIDE_M = 1.05
_FRIDGE_HANDLE_SIDE_M = 0.35
_FIXTURE_FRONT_CLEARANCE_M = 1.2
_CHAIR_OVERLAP_M = 0.12  # Distance that a chair's seat extends under its table.


def require_placement[T](placement: T | None) -> T:
    """Return `placement`, or raise `InsufficientSpaceError` if it is None."""
    if placement is None:
        raise InsufficientSpaceError
    return placement


def add_fridge(builder: RoomBuilder) -> None:
    """Add a fridge with enough free floor for the robot to open its door."""
    spec = FURNITURE["Fridge"]
    depth, width, _ = spec.size
    mechanism = spec.build_layout(spec.size).mechanism
    assert mechanism is not None
    hinge_side = 1 if mechanism.anchor[1] > 0 else -1
    reserved_width = _FRIDGE_HANDLE_SIDE_M + width + _FRIDGE_HINGE_SIDE_M
    position = require_placement(
        builder.free_space.sample_wall_position(
            depth, reserved_width, _FRIDGE_FRONT_CLEARANCE_M, endpoint_probability=0.9
        )
    )
    wall, v, u = position
    builder.free_space.reserve_clear_area(
        wall, (v + depth, u - reserved_width / 2, v + depth + _FRIDGE_FRONT_CLEARANCE_M, u + reserved_width / 2)
    )
    builder.place_on_floor(
        "Fridge",
        position.translate(0.0, hinge_side * (_FRIDGE_HANDLE_SIDE_M - _FRIDGE_HINGE_SIDE_M) / 2),
        front_clearance=0.0,
    )


def add_kitchen_units(builder: RoomBuilder) -> tuple[Furniture, Furniture]:
    """Add a countertop, a stove and a sink, in one row if the wall is long enough.

    Return the countertop and the sink.
    """
    size = 0.62, builder.sample_length(1.8, 2.6), 0.9
    position = require_placement(builder.free_space.sample_wall_position(size[0], size[1], endpoint_probability=0.9))
    countertop = builder.place_on_floor("CounterTop", position, size)
    if stove_position := builder.free_space.find_adjacent_position(position, *FURNITURE["Stove"].size[:2]):
        builder.place_on_floor("Stove", stove_position)
    depth, width, _ = FURNITURE["KitchenUnit"].size
    sink_position = builder.free_space.find_adjacent_position(position, depth, width, corner_margin=0.15)
    sink = builder.place_on_floor("KitchenUnit", require_placement(sink_position))
    return countertop, sink


def add_dining_set(builder: RoomBuilder) -> Furniture | None:
    """Add a table with chairs along its back and optionally at its ends, leaving its front free.

    Return the table, or None if it does not fit.
    """
    depth = builder.sample_length(0.8, 0.9)
    width = builder.sample_length(1.4, 1.9)
    size = depth, width, 0.75
    chair_depth = FURNITURE["Chair"].size[0]
    chair_protrusion = chair_depth - _CHAIR_OVERLAP_M
    end_protrusion = chair_protrusion if builder.sample_bernoulli(0.4) else 0.0
    group_depth = depth + chair_protrusion
    group_width = width + 2 * end_protrusion
    position = builder.free_space.sample_freestanding_position(group_depth, group_width)
    if position is None:
        position = builder.free_space.sample_wall_position(group_depth, group_width, endpoint_probability=0)
    if position is None:  # Retry without the end chairs.
        end_protrusion = 0.0
        position = builder.free_space.sample_wall_position(group_depth, width)
    if position is None:
        return None
    builder.free_space.reserve_footprint(position, group_depth, width + 2 * end_protrusion)
    table = builder.add_furniture("DiningTable", position.translate(chair_protrusion + depth / 2), size)
    chair_fractions = (-0.28, 0.0, 0.28) if width > 1.75 else (-0.2, 0.2)
    for fraction in chair_fractions:
        builder.add_furniture("Chair", position.translate(chair_depth / 2, fraction * width))
    if end_protrusion:
        for side in (-1, 1):
            builder.add_furniture(
                "Chair",
                position.translate(
                    chair_protrusion + depth / 2, side * (width / 2 + chair_protrusion - chair_depth / 2)
                ),
                quarter_turns=-side,
            )
    if builder.sample_bernoulli(0.4):
        builder.place_on_surface(table, "Vase")
    return table


def add_sofa_and_television(builder: RoomBuilder) -> None:
    """Add a television on a stand and a sofa that faces it, usually with a coffee table and a rug between them."""
    free_space = builder.free_space
    stand_size = 0.45, builder.sample_length(1.5, 1.9), 0.55
    sofa_size = 0.9, builder.sample_length(1.8, 2.3), 0.85
    for stand_wall in free_space.sample_wall_order():
        sofa_wall = (stand_wall + 2) % 4
        spare_depth = free_space.get_depth(stand_wall) - 3.7
        sofa_offsets = (0.0, spare_depth) if spare_depth < 1.2 else (spare_depth, spare_depth - 0.3, 0.0)
        for sofa_offset in sofa_offsets:
            if 0 < sofa_offset < AISLE_WIDTH_M:
                continue
            sofa_intervals = free_space.find_free_intervals(sofa_wall, *sofa_size[:2], wall_offset=sofa_offset)
            if not sofa_intervals:
                continue
            stand_intervals = free_space.find_free_intervals(stand_wall, *stand_size[:2])
            aligned_intervals = _find_aligned_intervals(stand_intervals, sofa_intervals)
            if not aligned_intervals:
                continue
            (stand_lo, stand_hi), (sofa_lo, sofa_hi) = builder.rng.choice(aligned_intervals)
            stand_u = builder.rng.uniform(stand_lo, stand_hi)
            sofa_u = min(max(-stand_u, sofa_lo), sofa_hi)
            stand_position = WallPosition(stand_wall, free_space.bounds[stand_wall][0], stand_u)
            sofa_position = WallPosition(sofa_wall, free_space.bounds[sofa_wall][0] + sofa_offset, sofa_u)
            stand = builder.place_on_floor("TVStand", stand_position, stand_size)
            builder.place_on_surface(stand, "Television", local_y=0.0)
            free_space.covered_wall_intervals[stand_wall].append((stand_u - 0.6, stand_u + 0.6))
            builder.place_on_floor("Sofa", sofa_position, sofa_size)
            _add_coffee_table_and_rug(builder, sofa_position.translate(sofa_size[0]), sofa_size[1])
            return
    raise InsufficientSpaceError


def _find_aligned_intervals(
    stand_intervals: list[Interval], sofa_intervals: list[Interval]
) -> list[tuple[Interval, Interval]]:
    """Return (stand interval, sofa interval) pairs, with the stand's clipped to within 0.3 m of the sofa's.

    The two are on opposite walls, so their `u` axes have opposite signs.
    """
    pairs = []
    for stand_lo, stand_hi in stand_intervals:
        for sofa_lo, sofa_hi in sofa_intervals:
            lo = max(stand_lo, -sofa_hi - 0.3)
            hi = min(stand_hi, -sofa_lo + 0.3)
            if lo <= hi:
                pairs.append(((lo, hi), (sofa_lo, sofa_hi)))
    return pairs


def _add_coffee_table_and_rug(builder: RoomBuilder, sofa_front: WallPosition, sofa_width: float) -> None:
    size = 0.55, builder.sample_length(1.0, 1.2), 0.45
    table_position = sofa_front.translate(AISLE_WIDTH_M + 0.01)
    intervals = builder.free_space.find_free_intervals(
        sofa_front.wall, size[0], size[1], wall_offset=table_position.v - builder.free_space.bounds[sofa_front.wall][0]
    )
    candidates = (min(max(sofa_front.u, lo), hi) for lo, hi in intervals)
    u = min(candidates, key=lambda candidate: abs(candidate - sofa_front.u), default=None)
    if u is not None and abs(u - sofa_front.u) < 0.5 and builder.sample_bernoulli(0.9):
        builder.place_on_floor(
            "CoffeeTable", table_position.translate(0.0, u - sofa_front.u), size, front_clearance=0.0
        )
    if builder.sample_bernoulli(0.8):
        builder.add_furniture("Rug", sofa_front.translate(1.1), (1.7, sofa_width, FURNITURE["Rug"].size[2]))


def add_drawer_unit(builder: RoomBuilder, kind: str) -> Furniture | None:
    """Add and return a dresser or side table (`kind`) with clearance for its drawer, or None if it does not fit."""
    depth, width, height = FURNITURE[kind].size
    if kind == "Dresser":
        width = builder.sample_length(width, width + 0.3)
    size = depth, width, height
    reserved_width = max(size[1], AISLE_WIDTH_M + 0.05)
    position = builder.free_space.sample_wall_position(depth, reserved_width, _FIXTURE_FRONT_CLEARANCE_M)
    if position is None:
        return None
    builder.free_space.reserve_footprint(position, depth, reserved_width, _FIXTURE_FRONT_CLEARANCE_M)
    return builder.add_furniture(kind, position.translate(depth / 2), size)


def add_laundry_machines(builder: RoomBuilder, *kinds: str) -> WallPosition | None:
    """Add the machines `kinds` side by side, away from corners and with clearance in front of their buttons.

    Return the position of the group, or None if it does not fit.
    """
    depth, width, _ = FURNITURE[kinds[0]].size
    pitch = width + 0.03
    position = builder.free_space.sample_wall_position(depth, pitch * len(kinds) + 0.25, _FIXTURE_FRONT_CLEARANCE_M)
    if position:
        builder.free_space.reserve_footprint(position, depth, pitch * len(kinds) + 0.25, _FIXTURE_FRONT_CLEARANCE_M)
        for i, kind in enumerate(kinds):
            builder.add_furniture(kind, position.translate(depth / 2, pitch * (i - (len(kinds) - 1) / 2)))
    return position


def add_bed(builder: RoomBuilder) -> None:
    """Add a bed with up to two bedside tables. Only the first table has a lamp, which distinguishes the two."""
    table_depth, table_width, _ = FURNITURE["SideTable"].size
    size = 2.0, builder.rng.choice((1.0, 1.4, 1.6, 1.6)), FURNITURE["Bed"].size[2]
    table_slot_width = table_width + 0.2
    table_layouts = [(-1, 1), (builder.rng.choice((-1, 1)),), ()]  # The sides with a table, in order of preference.
    if builder.sample_bernoulli(0.6):
        del table_layouts[0]
    for sides in table_layouts:
        if group_position := builder.free_space.sample_wall_position(
            size[0], size[1] + table_slot_width * len(sides), endpoint_probability=0.0 if sides else 1.0
        ):
            break
    else:
        raise InsufficientSpaceError
    position = group_position.translate(0.0, -sum(sides) * table_slot_width / 2)
    builder.place_on_floor("Bed", position, size)
    for i, side in enumerate(sides):
        table = builder.place_on_floor(
            "SideTable",
            position.translate(0.0, side * (size[1] / 2 + table_slot_width - table_width / 2)),
            front_clearance=_FIXTURE_FRONT_CLEARANCE_M,
        )
        if i == 0:
            builder.place_on_surface(table, "DeskLamp")
    if builder.sample_bernoulli(0.4):
        builder.add_furniture(
            "Rug", position.translate(size[0] + table_depth / 4), (1.2, size[1], FURNITURE["Rug"].size[2])
        )


def add_desk(builder: RoomBuilder) -> None:
    """Add a desk with its chair at one end, which keeps the laptop reachable."""
    depth = 0.6
    width = builder.sample_length(1.4, 1.7)
    size = depth, width, 0.75
    chair_depth, chair_width, _ = FURNITURE["Chair"].size
    position = builder.free_space.sample_wall_position(depth + chair_depth - _CHAIR_OVERLAP_M, width)
    if position is None:
        return
    builder.free_space.reserve_footprint(position, depth + chair_depth - _CHAIR_OVERLAP_M, width)
    desk = builder.add_furniture("Desk", position.translate(depth / 2), size)
    builder.add_furniture(
        "Chair",
        position.translate(depth - _CHAIR_OVERLAP_M + chair_depth / 2, -(width - chair_width - 0.16) / 2),
        quarter_turns=2,
    )
    if not builder.contents.has_furniture("Laptop"):
        builder.place_on_surface(desk, "Laptop", "front", local_y=0.2)
    builder.place_on_surface(desk, "DeskLamp")
