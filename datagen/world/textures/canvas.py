"""Decorators that define textures, tileable noise, and a canvas for drawing shapes."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from datagen.world.geometry import XY

TEXTURE_SIZE_PX = 256
U, V = np.meshgrid(*2 * [(np.arange(TEXTURE_SIZE_PX, dtype=np.float32) + 0.5) / TEXTURE_SIZE_PX])
"""The horizontal and vertical (downward) texture coordinates of each pixel, from 0 to 1."""

Color = str | int  # a CSS color, or a gray level from 0 to 255
PatternFunction = Callable[[np.random.Generator], np.ndarray]


@dataclass(frozen=True)
class Texture:
    name: str
    tile_size_m: float  # side length of one repeat; 1 for images, which meshes map with UV coordinates
    render_image: Callable[[], np.ndarray]  # (TEXTURE_SIZE_PX, TEXTURE_SIZE_PX, 3) uint8


def procedural_texture(
    name: str, tile_size_m: float = 1.0, seed_name: str | None = None
) -> Callable[[PatternFunction], Texture]:
    """Return a decorator that defines the texture `name` from a function that returns grays or colors from 0 to 1.

    The function's RNG is seeded by `seed_name`, which defaults to `name`.
    """

    def create_texture(paint_pattern: PatternFunction) -> Texture:
        def render_image() -> np.ndarray:
            seed = zlib.crc32((seed_name or name).encode())
            values = paint_pattern(np.random.default_rng(seed))
            levels = (255 * np.clip(values, 0, 1)).round().astype(np.uint8)
            return np.broadcast_to(np.atleast_3d(levels), (TEXTURE_SIZE_PX, TEXTURE_SIZE_PX, 3)).copy()

        return Texture(name, tile_size_m, render_image)

    return create_texture


def sample_tileable_noise(rng: np.random.Generator, frequency_u: float, frequency_v: float | None = None) -> np.ndarray:
    """Return smooth, tileable noise of unit variance with about `frequency_u` by `frequency_v` features.

    `frequency_v` defaults to `frequency_u`.
    """
    fx = np.fft.rfftfreq(TEXTURE_SIZE_PX, 1 / TEXTURE_SIZE_PX) / frequency_u
    fy = np.fft.fftfreq(TEXTURE_SIZE_PX, 1 / TEXTURE_SIZE_PX)[:, None] / (frequency_v or frequency_u)
    spectrum = np.exp(-(fx**2)) * np.exp(-(fy**2)) * rng.standard_normal((TEXTURE_SIZE_PX, 2 * len(fx))).view(complex)
    spectrum[0, 0] = 0
    noise = np.fft.irfft2(spectrum)
    return noise / noise.std()


def compute_line_mask(coordinates: np.ndarray, width: float) -> np.ndarray:
    """Return a mask that is 1 where `coordinates` is an integer and falls to 0 at a distance of `width`."""
    return np.clip(1.5 * (1 - np.abs(coordinates - np.round(coordinates)) / width), 0, 1)


def blend_colors(first: Sequence[float] | np.ndarray, second: Sequence[float], fraction: np.ndarray) -> np.ndarray:
    """Interpolate from `first` to `second` by `fraction`, which is clipped to the range from 0 to 1."""
    weight = np.clip(fraction, 0, 1)[..., None]
    return np.asarray(first) * (1 - weight) + np.asarray(second) * weight


class Canvas:
    """A drawing surface with coordinates from 0 to 100, starting at the top left.

    `aspect` is the width divided by the height of the surface on which the image is displayed.
    """

    _SCALE = 2 * TEXTURE_SIZE_PX / 100  # supersampled by 2 for antialiasing

    def __init__(self, background: Color, aspect: float) -> None:
        self.image = Image.new("RGB", (2 * TEXTURE_SIZE_PX, 2 * TEXTURE_SIZE_PX), _convert_color(background))
        self._image_draw = ImageDraw.Draw(self.image)
        self._aspect = aspect

    def _scale_to_pixels(self, *values: float) -> list[float]:
        return [value * self._SCALE for value in values]

    def draw_rectangle(self, xs: XY, ys: XY, color: Color, corner_radius: float = 0.0) -> None:
        self._image_draw.rounded_rectangle(
            self._scale_to_pixels(xs[0], ys[0], xs[1], ys[1]), corner_radius * self._SCALE, _convert_color(color)
        )

    def draw_circle(self, x: float, y: float, radius: float, color: Color) -> None:
        """Draw a disc that is circular as displayed. `radius` is measured along x."""
        radius_y = radius * self._aspect
        self._image_draw.ellipse(
            self._scale_to_pixels(x - radius, y - radius_y, x + radius, y + radius_y), _convert_color(color)
        )

    def draw_polygon(self, points: Sequence[XY], color: Color) -> None:
        self._image_draw.polygon(self._scale_to_pixels(*np.ravel(points)), _convert_color(color))

    def draw_line(self, points: Sequence[XY], width: float, color: Color) -> None:
        self._image_draw.line(
            self._scale_to_pixels(*np.ravel(points)), _convert_color(color), round(width * self._SCALE), "curve"
        )

    def draw_text(self, x: float, y: float, text: str, size: float, color: Color) -> None:
        """Draw `text` centered on (`x`, `y`), undistorted as displayed. `size` is measured along x."""
        font = ImageFont.load_default(size * self._SCALE)
        stroke_width = round(size / 8)
        width = round(font.getlength(text)) + 4 * stroke_width + 2
        height = round(1.2 * size * self._SCALE)
        mask = Image.new("L", (width, height))
        ImageDraw.Draw(mask).text((width / 2, height / 2), text, 255, font, "mm", stroke_width=stroke_width)
        mask = mask.resize((width, round(height * self._aspect)))
        top_left = round(x * self._SCALE - width / 2), round(y * self._SCALE - mask.height / 2)
        self.image.paste(_convert_color(color), top_left, mask)

    def draw_gradient(self, ys: XY, top: Color, bottom: Color) -> None:
        """Fill the rows `ys` with a vertical gradient from `top` to `bottom`."""
        start, end = (round(y) for y in self._scale_to_pixels(*ys))
        size = (2 * TEXTURE_SIZE_PX, end - start)
        top_image, bottom_image = (Image.new("RGB", size, _convert_color(color)) for color in (top, bottom))
        self.image.paste(Image.composite(bottom_image, top_image, Image.linear_gradient("L").resize(size)), (0, start))


def _convert_color(color: Color) -> str | tuple[int, int, int]:
    return color if isinstance(color, str) else (color, color, color)


def make_canvas_texture(
    name: str,
    paint: Callable[[Canvas], None],
    background: Color,
    aspect: float = 1.0,
    copies: tuple[int, int] = (1, 1),
) -> Texture:
    """Return the texture `name`, which `paint` draws on a canvas filled with `background`.

    `copies` repeats the image horizontally and vertically. Use it for long, narrow images: mipmaps blur texels that are
    far from square.
    """

    def render_image() -> np.ndarray:
        canvas = Canvas(background, aspect)
        paint(canvas)
        column_count, row_count = copies
        return np.tile(np.asarray(canvas.image.reduce((2 * column_count, 2 * row_count))), (row_count, column_count, 1))

    return Texture(name, 1.0, render_image)


def canvas_texture(
    name: str, background: Color, aspect: float = 1.0, copies: tuple[int, int] = (1, 1)
) -> Callable[[Callable[[Canvas], None]], Texture]:
    """Return a decorator that defines the texture `name` from a paint function. See `make_canvas_texture`."""
    return lambda paint: make_canvas_texture(name, paint, background, aspect, copies)
