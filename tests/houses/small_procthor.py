"""A small house in ProcTHOR's format. Seen from above with x to the right and z up:

bedroom (4) | living room (7)        the kitchen is open to the living room;
------------+----------------        the bedroom has a door to the living room;
      kitchen (2)                    the front door is in the kitchen's west wall.
"""

import json

ROOMS = {
    2: ("Kitchen", [(0, 0), (0, 4), (4, 4), (9, 4), (9, 0)]),
    4: ("Bedroom", [(0, 4), (0, 9), (4, 9), (4, 4)]),
    7: ("LivingRoom", [(4, 4), (4, 9), (9, 9), (9, 4)]),
}


def make_point(x, z, y=0.0):
    return {"x": x, "y": y, "z": z}


def make_object(asset_id, x, z, y, rotation_deg=0, *children, **extra_fields):
    fields = {
        "assetId": asset_id,
        "position": make_point(x, z, y),
        "rotation": make_point(0, 0, rotation_deg),
        "children": list(children),
    }
    return {"id": "0|0", **fields, **extra_fields}


def make_small_house(schema="1.0.0"):
    is_old_schema = schema == "0.0.1"
    rooms = []
    walls = []
    for room_id, (kind, corners) in ROOMS.items():
        floor_material = "DarkWoodFloors" if is_old_schema else {"name": "DarkWoodFloors"}
        polygon = [make_point(*corner) for corner in corners]
        rooms.append(
            {"id": f"room|{room_id}", "roomType": kind, "floorPolygon": polygon, "floorMaterial": floor_material}
        )
        blue = {"r": 0.2, "g": 0.4, "b": 0.8}
        wall_material = (
            {"material": "PureWhite", "color": blue}
            if is_old_schema
            else {"material": {"name": "PureWhite", "color": blue}}
        )
        for i, (start, end) in enumerate(zip(corners, corners[1:] + corners[:1], strict=True)):
            wall = {"id": f"wall|{room_id}|{i}", "roomId": f"room|{room_id}", "empty": {start, end} == {(4, 4), (9, 4)}}
            walls.append(
                wall
                | wall_material
                | {"polygon": [make_point(*start), make_point(*end), make_point(*start, 2.6), make_point(*end, 2.6)]}
            )

    def make_opening(name, wall, lo, hi, bottom=0.0):
        corners = make_point(lo, 0, bottom), make_point(hi, 0, 2.1)
        shape = (
            {"boundingBox": {"min": corners[0], "max": corners[1]}} if is_old_schema else {"holePolygon": list(corners)}
        )
        return {"id": name, "wall0": wall, **shape}

    mug = make_object("Mug_1", 5.2, 2.1, 0.83)
    phone = make_object("Cellphone_1", 1.3, 4.35, 0.9)
    objects = [
        make_object("Fridge_1", 2.0, 0.4, 0.98, 0, make_object("Egg_1", 2.0, 0.4, 1.0)),
        make_object(
            "Countertop_L_8x6",
            7.76,
            0.93,
            0.47,
            0,
            make_object("Apple_1", 8.7, 1.5, 1.0),
            make_object("Pen_1", 7.0, 0.3, 0.95),
        ),
        make_object("Dining_Table_221_1", 5.0, 2.0, 0.39, 30, mug),
        make_object("Dresser_224_1", 1.5, 4.35, 0.45, 0, phone, make_object("Keychain_1", 1.5, 4.35, 0.3)),
        make_object("Bed_1", 1.2, 7.9, 0.45, 90),
        make_object("Sofa_204_1", 8.4, 6.5, 0.5, 270),
        make_object("TV_Stand_206_1", 6.0, 8.6, 0.37, 180),
        make_object("Wall_Decor_Painting_1", 2.0, 8.99, 1.7, 180),
        make_object("Cart_1", 0.5, 3.5, 0.64),
    ]
    return {
        "metadata": {"schema": schema},
        "rooms": rooms,
        "walls": walls,
        "doors": [make_opening("door|4|7", "wall|4|2", 2.5, 3.6), make_opening("door|1|2", "wall|2|0", 1.0, 2.0)],
        "windows": [make_opening("window|7|0", "wall|7|2", 0.3, 1.1, bottom=1.0)],
        "objects": objects,
    }


def encode_jsonl(houses):
    """Return `houses` as JSON Lines bytes. A string is written verbatim, which allows malformed lines."""
    return "".join((house if isinstance(house, str) else json.dumps(house)) + "\n" for house in houses).encode()
