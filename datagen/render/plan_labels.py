"""Places the labels of a floor plan so that none overlaps another."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from shapely import Polygon, box

from datagen.world.catalog import get_layout, get_noun
from datagen.world.house import XY, Furniture, House, Room

_FURNITURE_FONT_PX = 10
_ROOM_FONT_PX = 13
_CHARACTER_WIDTH_EM = 0.58  # The mean for a wide sans-serif font.
_LINE_HEIGHT_EM = 1.1
_ROOM_FRACTIONS = 0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8


class PlanLabel(NamedTuple):
    text: str
    position: XY  # Of its center, in meters.
    size_px: int
    is_vertical: bool = False

    def compute_bounds(self, px_per_m: float) -> Polygon:
        """Return the rectangle that the text covers, in meters."""
        lines = self.text.split("\n")
        width = max(map(len, lines)) * _CHARACTER_WIDTH_EM * self.size_px / px_per_m
        height = len(lines) * _LINE_HEIGHT_EM * self.size_px / px_per_m
        if self.is_vertical:
            width, height = height, width
        x, y = self.position
        return box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def place_labels(house: House, furniture: Iterable[Furniture], px_per_m: float) -> list[PlanLabel]:
    """Return labels for the rooms of `house`, and for as much of `furniture` as fits, in the given order."""
    labels: list[PlanLabel] = []
    occupied: list[Polygon] = []
    for room in house.rooms:
        labels.append(_place_room_label(room, house, occupied, px_per_m))
        occupied.append(labels[-1].compute_bounds(px_per_m))
    for item in furniture:
        for label in _iter_furniture_candidates(item, px_per_m):
            bounds = label.compute_bounds(px_per_m)
            if not any(map(bounds.intersects, occupied)):
                labels.append(label)
                occupied.append(bounds)
                break
    return labels


def _place_room_label(room: Room, house: House, occupied: Sequence[Polygon], px_per_m: float) -> PlanLabel:
    """Return the label that best avoids `occupied`, then the walls of `room`, then its furniture."""
    x0, y0, x1, y1 = room.shape.bounds
    furniture_shapes = [
        Polygon(item.corners) for item in house.furniture if item.room == room.id and get_layout(item).blocks
    ]

    def compute_cost(label: PlanLabel) -> tuple[bool, float, float]:
        bounds = label.compute_bounds(px_per_m)
        clearance_m = min([0.7, *map(bounds.distance, furniture_shapes)])
        return any(map(bounds.intersects, occupied)), round(bounds.difference(room.shape).area, 2), -clearance_m

    candidates = (
        PlanLabel(f"{room.id}: {room.name}", (x0 + i * (x1 - x0), y0 + j * (y1 - y0)), _ROOM_FONT_PX)
        for i in _ROOM_FRACTIONS
        for j in _ROOM_FRACTIONS
    )
    return min(candidates, key=compute_cost)


def _iter_furniture_candidates(furniture: Furniture, px_per_m: float) -> Iterator[PlanLabel]:
    """Yield labels for `furniture` in order of preference: centered and along its longer side first."""
    is_tall = (abs(math.cos(furniture.yaw)) > 0.7) == (furniture.size[1] >= furniture.size[0])
    noun = get_noun(furniture)
    wrapped_noun = noun.replace(" ", "\n")
    texts = (wrapped_noun, noun) if max(furniture.size[:2]) < 1 else (noun, wrapped_noun)
    x, y = furniture.pos[:2]
    step_m = _FURNITURE_FONT_PX / px_per_m
    for dx, dy in ((0, 0), (0, 1), (0, -1), (1, 0), (-1, 0)):
        for is_vertical in (is_tall, not is_tall):
            for text in texts:
                yield PlanLabel(text, (x + dx * step_m, y + dy * step_m), _FURNITURE_FONT_PX, is_vertical)
