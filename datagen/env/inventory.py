"""The rooms, furniture and objects that an agent can refer to by id.

Ids depend only on current positions and on the order in which the agent first sees objects, so they leak no history.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from datagen.language.referring_expressions import ReferringExpressions
from datagen.planning.symbolic_state import SymbolicState
from datagen.world.catalog import has_tag
from datagen.world.house import House
from datagen.world.navigation.occupancy import RoomGrid

# Keys: id, category, name, room, xyz, and `on` (the id of the furniture that supports or contains an object).
InventoryItem = dict[str, Any]


class Inventory:
    """Assigns the item ids of one rollout."""

    def __init__(self, house: House) -> None:
        self._house = house
        self._names = ReferringExpressions(house)
        self._room_grid = RoomGrid(house)
        self._id_counts: Counter[str] = Counter()
        self.ids_by_target: dict[str | int, str] = {}  # a target is a body name or a room id
        self.targets_by_id: dict[str, str | int] = {}
        self._static_items = [
            self._create_item(
                room.id, room.kind, "Room", self._names.describe_room(room.id), room.id, (*room.center, 0.0)
            )
            for room in sorted(house.rooms, key=lambda room: room.center)
        ]
        for furniture in sorted(house.furniture, key=lambda furniture: furniture.pos):
            if not has_tag(furniture, "nameless") and not has_tag(furniture, "decor"):
                noun = self._names.get_noun(furniture.name)
                phrase = self._names.describe(furniture.name)
                self._static_items.append(
                    self._create_item(
                        furniture.name, noun, furniture.kind, phrase or noun, furniture.room, furniture.pos
                    )
                )

    def list_items(self, state: SymbolicState, visible_objects: Iterable[str]) -> list[InventoryItem]:
        """Return the rooms, the furniture and `visible_objects` at their positions in `state`. Ids are stable."""
        objects_by_position = sorted(
            (state.objects[obj].pos, obj) for obj in visible_objects if obj in self._house.objects_by_name
        )
        items = [dict(item) for item in self._static_items]
        for pos, obj in objects_by_position:
            noun = self._names.get_noun(obj)
            room_id = int(self._room_grid.get_room_ids(np.array(pos[:2])))
            item = self._create_item(obj, noun, self._house.objects_by_name[obj].category, noun, room_id, pos)
            items.append(item | {"on": self.ids_by_target.get(state.objects[obj].support or "")})
        return items

    def _create_item(
        self, target: str | int, noun: str, category: str, name: str, room_id: int, xyz: Iterable[float]
    ) -> InventoryItem:
        if target not in self.ids_by_target:
            stem = re.sub(r"\W+", "_", noun.lower())
            self._id_counts[stem] += 1
            self.ids_by_target[target] = f"{stem}_{self._id_counts[stem]}"
            self.targets_by_id[self.ids_by_target[target]] = target
        room_name = self._house.get_room(room_id).name if room_id >= 0 else None
        return {
            "id": self.ids_by_target[target],
            "category": category,
            "name": name,
            "room": room_name,
            "on": None,
            "xyz": [round(coordinate, 2) + 0.0 for coordinate in xyz],  # adding 0.0 turns -0.0 into 0.0
        }
