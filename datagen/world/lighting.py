"""The lighting of a house. It is seeded only by the room polygons, so it leaks nothing about an episode."""

import math
import zlib
from random import Random
from typing import NamedTuple

from datagen.world.catalog import has_tag
from datagen.world.house import XY, XYZ, Finish, House, Room

_CEILING_LIGHT_HEIGHT_M = 2.45
_LIGHT_OFFSET_M = 0.8  # distance of a light from its window or lamp, so that the wall behind is lit too


class LightingPreset(NamedTuple):
    tint: XYZ  # multiplies every lit color; mild, because room names refer to wall colors
    sky_tint: XYZ  # multiplies the view through a window
    is_daytime: bool


LIGHTING_PRESETS = (
    LightingPreset((1.0, 1.0, 1.0), (1.0, 1.0, 1.0), True),  # noon
    LightingPreset((0.95, 0.98, 1.0), (0.9, 0.96, 1.0), True),  # morning
    LightingPreset((0.9, 0.92, 0.95), (0.78, 0.76, 0.76), True),  # overcast
    LightingPreset((1.0, 0.95, 0.87), (1.0, 0.82, 0.6), True),  # late sun
    LightingPreset((0.97, 0.93, 0.88), (0.52, 0.42, 0.58), False),  # dusk
    LightingPreset((0.93, 0.88, 0.81), (0.12, 0.15, 0.3), False),  # night, under warm bulbs
    LightingPreset((0.92, 0.94, 0.94), (0.12, 0.15, 0.3), False),  # night, under white ones
)


def get_lighting_preset(house: House) -> LightingPreset:
    """Return the time-of-day preset of `house`."""
    return _create_rng(*house.rooms).choice(LIGHTING_PRESETS)


def apply_light_tint(finish: Finish, preset: LightingPreset) -> Finish:
    """Return `finish` with its color multiplied by the tint of `preset`."""
    red, green, blue = (round(channel * tint, 3) for channel, tint in zip(finish.rgb, preset.tint, strict=True))
    return Finish((red, green, blue), finish.texture, finish.gloss)


def get_light_position(room: Room, house: House) -> XYZ:
    """Return the position of the single light of `room`: near a window by day, else near a lamp or the ceiling."""
    rng = _create_rng(room)
    (x, y) = room.center
    if get_lighting_preset(house).is_daytime:
        windows = [window for window in house.windows if window.room == room.id]
        midpoints = [((window.a[0] + window.b[0]) / 2, (window.a[1] + window.b[1]) / 2) for window in windows]
        positions = [(*_move_toward(midpoint, (x, y)), 2.0) for midpoint in midpoints]
    else:
        lamps = [item for item in house.furniture if item.room == room.id and has_tag(item, "lamp")]
        positions = [(*_move_toward(lamp.pos[:2], (x, y)), 1.9) for lamp in lamps] + [(x, y, _CEILING_LIGHT_HEIGHT_M)]
    positions_in_room = [position for position in positions if room.contains(position[:2])]
    return rng.choice(positions_in_room or [(x, y, _CEILING_LIGHT_HEIGHT_M)])


def _move_toward(start: XY, end: XY) -> XY:
    """Return the point `_LIGHT_OFFSET_M` from `start` toward `end`, or `end` if that is nearer."""
    fraction = _LIGHT_OFFSET_M / max(math.dist(start, end), _LIGHT_OFFSET_M)
    return start[0] + fraction * (end[0] - start[0]), start[1] + fraction * (end[1] - start[1])


def _create_rng(*rooms: Room) -> Random:
    return Random(zlib.crc32(repr([room.polygon for room in rooms]).encode()))
