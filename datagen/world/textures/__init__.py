"""Every texture that a finish can name, gathered from this package's modules. All are drawn by code."""

from datagen.utils.discovery import discover_instances
from datagen.world.textures.canvas import Texture

TEXTURES: dict[str, Texture] = discover_instances(Texture, __name__)
