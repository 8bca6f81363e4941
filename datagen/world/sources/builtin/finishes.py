"""Floor and wall finishes. Each room of a house has a distinct wall color, so that a viewer can identify it."""

from random import Random

from datagen.world.house import XYZ, Finish

_WALL_COLORS: dict[str, tuple[XYZ, ...]] = {
    "white": ((0.95, 0.94, 0.91), (0.91, 0.92, 0.93)),
    "beige": ((0.92, 0.85, 0.72), (0.86, 0.78, 0.67)),
    "grey": ((0.72, 0.73, 0.74), (0.66, 0.65, 0.63)),
    "blue": ((0.60, 0.74, 0.90), (0.50, 0.64, 0.82), (0.64, 0.81, 0.92)),
    "green": ((0.64, 0.80, 0.62), (0.54, 0.72, 0.56), (0.68, 0.86, 0.70)),
    "yellow": ((0.96, 0.88, 0.54), (0.93, 0.85, 0.48)),
    "pink": ((0.93, 0.70, 0.74), (0.90, 0.66, 0.74)),
    "purple": ((0.76, 0.65, 0.86),),
}
_BEDROOM_COLORS = ("blue", "green", "yellow", "pink", "white")  # These are easy to tell apart.
_WOOD_COLORS = ((0.80, 0.62, 0.43), (0.66, 0.47, 0.31), (0.50, 0.35, 0.24), (0.87, 0.75, 0.58), (0.70, 0.66, 0.61))
_STONE_COLORS = ((0.92, 0.91, 0.88), (0.72, 0.74, 0.76), (0.86, 0.78, 0.66), (0.78, 0.52, 0.40), (0.62, 0.72, 0.76))
_CARPET_COLORS = ((0.78, 0.72, 0.62), (0.56, 0.58, 0.62), (0.46, 0.54, 0.66), (0.56, 0.63, 0.53), (0.66, 0.50, 0.48))
# Floor texture -> (colors, gloss).
_FLOOR_MATERIALS = {
    "planks": (_WOOD_COLORS, 0.2),
    "parquet": (_WOOD_COLORS, 0.25),
    "carpet": (_CARPET_COLORS, 0.0),
    **dict.fromkeys(("tiles", "checker", "marble", "terrazzo"), (_STONE_COLORS, 0.35)),
}
# Pairs of (floor textures, wall textures). A repeated entry is sampled more often.
_WET_ROOM_TEXTURES = ("tiles", "tiles", "checker", "marble", "terrazzo"), ("plaster", "subway", "subway")
_DEFAULT_TEXTURES = (
    ("planks", "planks", "parquet", "parquet", "carpet"),
    ("plaster", "plaster", "brick", "panelling", "stripes"),
)
_TEXTURES_BY_ROOM_KIND = {
    "kitchen": ((*_WET_ROOM_TEXTURES[0], "planks"), (*_WET_ROOM_TEXTURES[1], "plaster", "brick")),
    "bathroom": _WET_ROOM_TEXTURES,
    "laundry room": _WET_ROOM_TEXTURES,
    "bedroom": (("carpet", "carpet", "planks", "parquet"), ("plaster", "plaster", "stripes", "dots", "diamonds")),
}


def sample_finishes(kinds: list[str], rng: Random) -> list[tuple[Finish, Finish]]:
    """Return a (floor finish, wall finish) pair for each room kind in `kinds`."""
    bedroom_colors = rng.sample(_BEDROOM_COLORS, kinds.count("bedroom"))
    other_colors = rng.sample(
        [name for name in _WALL_COLORS if name not in bedroom_colors], len(kinds) - len(bedroom_colors)
    )
    finishes = []
    for kind in kinds:
        floor_textures, wall_textures = _TEXTURES_BY_ROOM_KIND.get(kind, _DEFAULT_TEXTURES)
        floor_texture = rng.choice(floor_textures)
        wall_texture = rng.choice(wall_textures)
        floor_colors, gloss = _FLOOR_MATERIALS[floor_texture]
        color_name = bedroom_colors.pop() if kind == "bedroom" else other_colors.pop()
        floor_finish = Finish(rng.choice(floor_colors), floor_texture, gloss)
        wall_finish = Finish(rng.choice(_WALL_COLORS[color_name]), wall_texture)
        finishes.append((floor_finish, wall_finish))
    return finishes
