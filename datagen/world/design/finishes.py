"""Colors and finishes that catalog entries share, and functions that select them by style."""

from collections.abc import Sequence

from datagen.world.design.specs import Finish
from datagen.world.geometry import XYZ

SHAPE_VARIANT_COUNT = 4  # Every object has this many shapes.


def select_by_style[T](options: Sequence[T], style: int) -> T:
    """Return the element of `options` at index `style`, wrapping around."""
    return options[style % len(options)]


def select_finish[T](options: Sequence[T], style: int) -> T:
    """Return an element of `options`, selected by `style` independently of the shape variant that `style` selects."""
    return select_by_style(options, style // SHAPE_VARIANT_COUNT)


def scale_brightness(finish: Finish, factor: float) -> Finish:
    """Return `finish` with its color multiplied by `factor` and clipped to 1."""
    red, green, blue = (min(1.0, round(value * factor, 3)) for value in finish.rgb)
    return Finish((red, green, blue), finish.texture, finish.gloss)


def make_texture_finish(texture: str, gloss: float = 0.0) -> Finish:
    """Return a finish that shows `texture` untinted."""
    return Finish((1.0, 1.0, 1.0), texture, gloss)


def make_texture_finishes(gloss: float, *textures: str) -> tuple[Finish, ...]:
    return tuple(make_texture_finish(texture, gloss) for texture in textures)


def make_tinted_finishes(texture: str | None, gloss: float, *colors: XYZ) -> tuple[Finish, ...]:
    return tuple(Finish(rgb, texture, gloss) for rgb in colors)


WHITE = Finish((0.94, 0.94, 0.92), gloss=0.2)
PORCELAIN = Finish((0.96, 0.97, 0.98), gloss=0.6)
LINEN = Finish((0.96, 0.94, 0.9), "fabric")
BLACK = Finish((0.07, 0.07, 0.08), gloss=0.4)
CHARCOAL = Finish((0.2, 0.21, 0.23), gloss=0.2)
STEEL = Finish((0.8, 0.82, 0.85), "steel", 0.6)
CHROME = Finish((0.74, 0.76, 0.8), gloss=0.9)
BRASS = Finish((0.82, 0.64, 0.26), gloss=0.8)
LEAF = Finish((0.2, 0.5, 0.16), gloss=0.2)
WICKER = Finish((0.86, 0.66, 0.38), "wicker")

SATURATED_FINISHES = make_tinted_finishes(
    None,
    0.5,
    (0.88, 0.12, 0.1),
    (0.1, 0.36, 0.86),
    (0.98, 0.76, 0.06),
    (0.1, 0.62, 0.26),
    (0.98, 0.44, 0.08),
    (0.56, 0.22, 0.74),
    (0.05, 0.66, 0.72),
    (0.94, 0.26, 0.56),
)
PASTEL_COLORS = ((0.6, 0.85, 1.0), (0.62, 0.94, 0.66), (1.0, 0.92, 0.5), (0.82, 0.7, 1.0), (1.0, 0.72, 0.58))
GLAZE_COLORS = {
    "blue": (0.16, 0.38, 0.82),
    "teal": (0.1, 0.62, 0.6),
    "yellow": (0.98, 0.76, 0.1),
    "purple": (0.54, 0.3, 0.74),
    "red": (0.84, 0.18, 0.16),
    "green": (0.26, 0.62, 0.2),
    "orange": (0.96, 0.46, 0.12),
    "pink": (0.94, 0.44, 0.62),
    "navy": (0.12, 0.18, 0.42),
}
LINEN_COLOR_NAMES = "red", "blue", "green", "navy", "teal", "purple"  # Keys of GLAZE_COLORS.
BOOK_COVER_COLORS = {
    "red": "#b0242c",
    "green": "#1e7a50",
    "blue": "#2450a8",
    "black": "#24242c",
    "brown": "#7c4420",
    "plum": "#702c70",
}
METALS = (CHARCOAL, BRASS, CHROME)
# Only pale or dark woods: a potato is not visible against medium brown.
WOODS = make_tinted_finishes(
    "wood", 0.2, (0.9, 0.74, 0.55), (0.48, 0.31, 0.21), (0.86, 0.78, 0.66), (0.58, 0.33, 0.21), (0.48, 0.42, 0.38)
)
PAINTS = make_tinted_finishes(
    None,
    0.2,
    (0.92, 0.91, 0.87),
    (0.3, 0.42, 0.55),
    (0.56, 0.66, 0.56),
    (0.34, 0.36, 0.39),
    (0.87, 0.82, 0.7),
    (0.6, 0.72, 0.78),
)
FABRICS = make_tinted_finishes(
    "fabric",
    0.0,
    (0.33, 0.45, 0.64),
    (0.6, 0.61, 0.63),
    (0.36, 0.54, 0.45),
    (0.76, 0.44, 0.32),
    (0.82, 0.68, 0.36),
    (0.52, 0.38, 0.54),
    (0.27, 0.54, 0.6),
)
