"""Reduces a surface's triangles and texture to what the cameras resolve, and encodes them as OBJ and PNG files."""

import io

import fast_simplification
import numpy as np
from PIL import Image

from datagen.errors import UserError
from datagen.object_import.mjcf_reader import VisualSurface
from datagen.object_import.texture_baking import TEXTURE_SIZE_PX, bake_texture

_WELD_DECIMALS = 6
_MAX_REMAINING_FACE_COUNT = 5000  # A baked texture has room for one chart per face up to this count.


def simplify_surface(surface: VisualSurface, max_face_count: int) -> VisualSurface:
    """Return `surface` with about `max_face_count` triangles at most, and with the same appearance."""
    vertices, welded_indices = np.unique(surface.vertices.round(_WELD_DECIMALS), axis=0, return_inverse=True)
    welded = surface._replace(vertices=vertices, faces=welded_indices[surface.faces])
    if len(surface.faces) <= max_face_count:
        return welded
    vertices, faces = fast_simplification.simplify(welded.vertices, welded.faces, target_count=max_face_count)
    if len(faces) > _MAX_REMAINING_FACE_COUNT:
        raise UserError(f"a mesh cannot be simplified below {len(faces):,} triangles; join its disconnected faces")
    if surface.texture is None:
        return surface._replace(vertices=vertices, faces=faces)
    return bake_texture(welded, vertices, faces)


def encode_obj(surface: VisualSurface) -> bytes:
    lines = [f"v {x:.6f} {y:.6f} {z:.6f}" for x, y, z in surface.vertices.tolist()]
    faces = surface.faces + 1
    if surface.corner_uv is None:
        lines += [f"f {a} {b} {c}" for a, b, c in faces.tolist()]
    else:
        uv, uv_indices = np.unique(surface.corner_uv.reshape(-1, 2).round(4), axis=0, return_inverse=True)
        lines += [f"vt {u:.4f} {1 - v:.4f}" for u, v in uv.tolist()]
        corners = np.stack([faces, uv_indices.reshape(-1, 3) + 1], axis=2)
        lines += ["f " + " ".join(f"{vertex}/{uv_index}" for vertex, uv_index in face) for face in corners.tolist()]
    return "\n".join([*lines, ""]).encode()


def encode_png(texture: Image.Image) -> bytes:
    size = min(texture.width, TEXTURE_SIZE_PX), min(texture.height, TEXTURE_SIZE_PX)
    buffer = io.BytesIO()
    texture.resize(size, Image.Resampling.BOX).save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()
