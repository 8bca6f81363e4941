"""Maps ProcTHOR materials to the closest finishes by name, because house files contain no texture images."""

import unicodedata
import zlib

from datagen.world.house import XYZ, Finish
from datagen.world.sources.procthor.schema import Color, Material

# In each table, the first keyword that occurs in the material name is used.
_WALL_TEXTURES = {"brick": "brick", "tiled": "plaster", "tile": "subway", "beams": "panelling", "boards": "panelling"}
_FLOOR_TEXTURES = {
    "carpet": "carpet",
    "cross": "parquet",
    "hatch": "parquet",
    "wicker": "parquet",
    "checker": "checker",
    "marble": "marble",
    "granite": "terrazzo",
    "concrete": "terrazzo",
    "tile": "tiles",
}
_WALL_COLORS: dict[str, XYZ] = {
    **dict.fromkeys(("pink", "rose"), (0.90, 0.68, 0.70)),
    **dict.fromkeys(("beige", "tan", "sand", "cream", "eggshell"), (0.89, 0.83, 0.71)),
    "off_white": (0.92, 0.90, 0.85),
    "white": (0.94, 0.94, 0.92),
    "black": (0.17, 0.17, 0.18),
    "dark": (0.32, 0.32, 0.34),
    "grey": (0.66, 0.67, 0.68),
    "red": (0.70, 0.30, 0.26),
    "orange": (0.88, 0.58, 0.32),
    "yellow": (0.93, 0.84, 0.50),
    "green": (0.55, 0.72, 0.54),
    "turquoise": (0.42, 0.74, 0.78),
    "blue": (0.48, 0.62, 0.82),
    "brown": (0.56, 0.42, 0.31),
    "brick": (0.68, 0.40, 0.32),
    "concrete": (0.70, 0.70, 0.68),
}
_FLOOR_COLORS: dict[str, XYZ] = {
    "black": (0.22, 0.20, 0.19),
    "white": (0.90, 0.88, 0.84),
    "grey": (0.62, 0.61, 0.60),
    "red": (0.56, 0.30, 0.21),
    "dark": (0.40, 0.28, 0.20),
    "orange": (0.80, 0.52, 0.27),
    "robinegg": (0.58, 0.78, 0.78),
    **dict.fromkeys(("light", "pale", "cream", "tan"), (0.86, 0.73, 0.55)),
    **dict.fromkeys(("brown", "rich"), (0.55, 0.38, 0.25)),
}
_DEFAULT_WALL_COLORS = (0.91, 0.90, 0.87), (0.86, 0.85, 0.82), (0.89, 0.86, 0.80)
_DEFAULT_FLOOR_COLORS = (0.72, 0.54, 0.36), (0.66, 0.48, 0.32), (0.77, 0.60, 0.42)


def convert_wall_material(material: Material, color: Color | None) -> Finish:
    return Finish(
        _select_color(material, color, _WALL_COLORS, _DEFAULT_WALL_COLORS),
        _select_texture(material, _WALL_TEXTURES, "plaster"),
    )


def convert_floor_material(material: Material, color: Color | None) -> Finish:
    rgb = _select_color(material, color, _FLOOR_COLORS, _DEFAULT_FLOOR_COLORS)
    return Finish(rgb, _select_texture(material, _FLOOR_TEXTURES, "planks"), gloss=0.2)


def _select_texture(material: Material, textures: dict[str, str], default: str) -> str:
    name = (material.name or "").lower()
    return next((texture for keyword, texture in textures.items() if keyword in name), default)


def _select_color(
    material: Material, color: Color | None, colors_by_keyword: dict[str, XYZ], default_colors: tuple[XYZ, ...]
) -> XYZ:
    if explicit_color := material.color or color:
        r, g, b = (
            round(min(max(channel, 0.0), 1.0), 3) for channel in (explicit_color.r, explicit_color.g, explicit_color.b)
        )
        return r, g, b
    name = unicodedata.normalize("NFC", material.name or "").lower()
    default_color = default_colors[zlib.crc32(name.encode()) % len(default_colors)]
    return next((rgb for keyword, rgb in colors_by_keyword.items() if keyword in name), default_color)
