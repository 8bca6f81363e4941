"""Assignment of houses to the train, validation and test splits, and an identity hash that detects duplicates."""

import hashlib
from collections.abc import Iterable
from typing import Literal

from datagen.world.house import XY, House

Split = Literal["train", "val", "test"]
_SPLIT_BY_BUCKET: dict[int, Split] = {8: "val", 9: "test"}


def assign_split(corners: Iterable[XY]) -> Split:
    """Return the split of the house with the room `corners`.

    It is independent of the house's name, order, file format and furniture.
    """
    return _SPLIT_BY_BUCKET.get(int(_hash_points(corners), 16) % 10, "train")


def compute_house_identity(house: House) -> str:
    """Return a hash of the rooms and doorways of `house`, which episode planning never changes."""
    doorway_endpoints = (endpoint for door in house.doors if not door.open_plan for endpoint in (door.a, door.b))
    room_corners = (corner for room in house.rooms for corner in room.polygon)
    return _hash_points(room_corners) + _hash_points(doorway_endpoints)


def _hash_points(points: Iterable[XY]) -> str:
    points_mm = sorted({(round(1000 * round(x, 3)), round(1000 * round(y, 3))) for x, y in points})
    return hashlib.sha256(repr(points_mm).encode()).hexdigest()[:16]
