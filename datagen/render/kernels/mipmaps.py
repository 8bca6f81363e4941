"""Builds mipmapped textures, packed so that one 32-bit load fetches the four texels of a bilinear sample."""

from functools import lru_cache
from typing import NamedTuple

import mujoco
import numpy as np
from PIL import Image

_MAX_TEXTURE_SIZE_PX = 512
CHROMA_SCALE = 64  # The chroma byte of a channel that equals the texel's luminance.


class MipmappedTexture(NamedTuple):
    """A square mipmap chain. The level of size s occupies items s² to 2 s² of `luminance` and `chroma`."""

    size: int
    luminance: np.ndarray  # In the format of `pack_bilinear_neighbors`.
    chroma: np.ndarray  # Red, green and blue over luminance, one byte each, averaged over the same 2x2 texels.
    tint: np.ndarray  # (3,): the mean chroma.
    has_chroma: bool  # False if `tint` approximates `chroma` well enough to replace it.


def build_mipmaps(model: mujoco.MjModel, texture_id: int) -> MipmappedTexture:
    height, width, channels = (
        int(sizes[texture_id]) for sizes in (model.tex_height, model.tex_width, model.tex_nchannel)
    )
    start = int(model.tex_adr[texture_id])
    return _build_mipmaps_cached(model.tex_data[start : start + height * width * channels].tobytes(), height, width)


def pack_bilinear_neighbors(values: np.ndarray) -> np.ndarray:
    """Pack each byte of `values` with its right, lower and lower right neighbors into an int32, wrapping at edges."""
    right = np.roll(values, -1, axis=1)
    quads = np.stack([values, right, np.roll(values, -1, axis=0), np.roll(right, -1, axis=0)], axis=-1)
    return quads.view(np.int32).ravel()


def _sum_quads(values: np.ndarray) -> np.ndarray:
    pair_sums = values.astype(np.float32) + np.roll(values, -1, axis=1)
    return np.asarray(pair_sums + np.roll(pair_sums, -1, axis=0))


@lru_cache(maxsize=48)
def _build_mipmaps_cached(data: bytes, height: int, width: int) -> MipmappedTexture:
    image = Image.fromarray(np.frombuffer(data, np.uint8).reshape(height, width, -1).squeeze()).convert("RGB")
    size = min(1 << (max(height, width) - 1).bit_length(), _MAX_TEXTURE_SIZE_PX)
    image = image.resize((size, size), Image.Resampling.BICUBIC)
    luminance, chroma = np.zeros((2, 2 * size * size), np.int32)
    tint = np.ones(3)
    has_chroma = False
    for level in range(size.bit_length()):
        level_image = image.reduce(1 << level)
        rgb = np.asarray(level_image)
        gray = np.asarray(level_image.convert("L"))
        span = slice(gray.size, 2 * gray.size)
        luminance[span] = pack_bilinear_neighbors(gray)
        level_chroma = CHROMA_SCALE * _sum_quads(rgb) / np.maximum(_sum_quads(gray), 1)[..., None]
        chroma[span].view(np.uint8).reshape(*gray.shape, 4)[..., :3] = np.minimum(level_chroma + 0.5, 255)
        if level == min(2, size.bit_length() - 1):
            tint = rgb.mean(axis=(0, 1)) / max(gray.mean(), 1)
            has_chroma = bool(np.abs(rgb - gray[..., None] * tint).max() > 16)
    return MipmappedTexture(size, luminance, chroma, tint, has_chroma)
