"""Extracts the rasterizer's static geometry, materials and textures from a MuJoCo model."""

from typing import NamedTuple

import mujoco
import numpy as np

from datagen.render.kernels import tessellation
from datagen.render.kernels.dtypes import FACE_BATCH_DTYPE, GEOM_DTYPE, LOD_COUNT
from datagen.render.kernels.mipmaps import build_mipmaps
from datagen.render.kernels.simd import allocate_aligned

PLANE, SPHERE, CAPSULE, CYLINDER, BOX, MESH = (
    getattr(mujoco.mjtGeom, f"mjGEOM_{name}").value
    for name in ("PLANE", "SPHERE", "CAPSULE", "CYLINDER", "BOX", "MESH")
)
VISIBLE_GROUP_COUNT = 3
_INFINITE_PLANE_HALF_SIZE_M = 50.0  # The half size used for an infinite plane.
_MIN_HALF_SIZE_M = 1e-5


class GeomBoxes(NamedTuple):
    """The oriented bounding box and tessellated shape of each geom of a model."""

    local_transform: np.ndarray  # (ngeom, 3, 4), in the body's frame
    half_size: np.ndarray  # (ngeom, 3)
    shapes: list[tessellation.TessellatedShape]


def compute_geom_boxes(model: mujoco.MjModel) -> GeomBoxes:
    geom_types = model.geom_type
    size = model.geom_size
    rotation = _quats_to_matrices(model.geom_quat)
    position = model.geom_pos.copy()
    half_size = model.geom_aabb[:, 3:].copy()
    is_plane = geom_types == PLANE
    half_size[is_plane] = np.where(size[is_plane] > 0, size[is_plane], _INFINITE_PLANE_HALF_SIZE_M) * (1, 1, 0)
    # A box is symmetric under quarter turns, so orient each with its z axis up to keep its texture upright.
    for axis in (0, 1):
        is_sideways = (geom_types == BOX) & (np.abs(rotation[:, 2]).argmax(axis=1) == axis)
        across = rotation[is_sideways, :, 1 - axis]
        up = rotation[is_sideways, :, axis] * np.sign(rotation[is_sideways, 2:, axis])
        rotation[is_sideways] = np.stack([across, np.cross(up, across), up], axis=2)
        half_size[is_sideways] = half_size[is_sideways][:, [1 - axis, 2, axis]]
    shapes = [tessellation.tessellate_box()] * model.ngeom
    for geom_id in np.flatnonzero((geom_types >= SPHERE) & (geom_types <= CYLINDER)):
        cap_ratios = {CYLINDER: 0.0, CAPSULE: half_size[geom_id, 0] / half_size[geom_id, 2]}
        cap_ratio = cap_ratios.get(int(geom_types[geom_id]), 1.0)
        # Rounding to two significant digits lets similar capsules share a tessellation.
        shapes[geom_id] = tessellation.tessellate_capsule(float(f"{cap_ratio:.2g}"))
    mesh_geom_ids = np.flatnonzero(geom_types == MESH)
    # MuJoCo rotates a mesh to its principal axes. Undo that, so boxes and textures follow the authored axes.
    mesh_rotations = _quats_to_matrices(model.mesh_quat)
    for mesh_id in np.unique(model.geom_dataid[mesh_geom_ids]):
        geom_ids = mesh_geom_ids[model.geom_dataid[mesh_geom_ids] == mesh_id]
        shape, center, half_size[geom_ids] = _extract_mesh(model, mesh_id, mesh_rotations[mesh_id])
        rotation[geom_ids] = rotation[geom_ids] @ mesh_rotations[mesh_id].T
        position[geom_ids] += rotation[geom_ids] @ center
        for geom_id in geom_ids:
            shapes[geom_id] = shape
    return GeomBoxes(
        np.concatenate([rotation, position[..., None]], axis=2), np.maximum(half_size, _MIN_HALF_SIZE_M), shapes
    )


def _extract_mesh(
    model: mujoco.MjModel, mesh_id: int, rotation: np.ndarray
) -> tuple[tessellation.TessellatedShape, np.ndarray, np.ndarray]:
    """Return the tessellated shape, center and half size of mesh `mesh_id` after applying `rotation`."""
    vertices = model.mesh_vert[model.mesh_vertadr[mesh_id] :][: model.mesh_vertnum[mesh_id]] @ rotation.T
    face_range = slice(model.mesh_faceadr[mesh_id], model.mesh_faceadr[mesh_id] + model.mesh_facenum[mesh_id])
    uv_offset = model.mesh_texcoordadr[mesh_id]
    uv = model.mesh_texcoord[uv_offset + model.mesh_facetexcoord[face_range]] if uv_offset >= 0 else None
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    center = (low + high) / 2
    half_size = np.maximum((high - low) / 2, _MIN_HALF_SIZE_M)
    return (
        tessellation.tessellate_mesh(vertices - center, model.mesh_face[face_range], uv, half_size),
        center,
        half_size,
    )


def _quats_to_matrices(quats: np.ndarray) -> np.ndarray:
    w, x, y, z = quats.T
    skew = np.stack([0 * w, -z, y, z, 0 * w, -x, -y, x, 0 * w], axis=1).reshape(-1, 3, 3)
    return np.eye(3) + 2 * w[:, None, None] * skew + 2 * skew @ skew


def get_geom_colors(model: mujoco.MjModel) -> np.ndarray:
    """Return (ngeom, 4) RGBA. As in MuJoCo, a geom's rgba overrides its material's unless it is the default."""
    rgba = model.geom_rgba.copy()
    inherits = (model.geom_matid >= 0) & np.all(rgba == (0.5, 0.5, 0.5, 1), axis=1)
    rgba[inherits] = model.mat_rgba[model.geom_matid[inherits]]
    return np.asarray(rgba)


def get_visible_geom_ids(model: mujoco.MjModel) -> np.ndarray:
    return np.flatnonzero((model.geom_group < VISIBLE_GROUP_COUNT) & (get_geom_colors(model)[:, 3] > 0))


def build_geoms(
    model: mujoco.MjModel, boxes: GeomBoxes, visible_ids: np.ndarray, shadow_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return `GEOM_DTYPE` records and the face batches that they refer to.

    There is one record for each of `visible_ids`, followed by `shadow_count` blank ones.
    """
    records = np.zeros(len(visible_ids) + shadow_count, GEOM_DTYPE)
    records["id"] = records["body_id"] = records["texture_offset"] = -1
    geoms = records[: len(visible_ids)]
    half_size = boxes.half_size[visible_ids]
    geoms["id"] = visible_ids
    geoms["body_id"] = model.geom_bodyid[visible_ids]
    geoms["local_transform"] = boxes.local_transform[visible_ids]
    geoms["half_size"] = half_size
    geoms["weld_id"] = model.body_weldid[geoms["body_id"]]
    geoms["depth_bias"] = 1 - 1e-5 * np.log2(half_size.sum(axis=1))
    geoms["rgb"] = 255 * get_geom_colors(model)[visible_ids, :3]
    geoms["specular"] = np.append(model.mat_specular, 0)[model.geom_matid[visible_ids]]
    geoms["emission"] = np.append(model.mat_emission, 0)[model.geom_matid[visible_ids]]
    geoms["is_curved"] = [boxes.shapes[geom_id] is not tessellation.tessellate_box() for geom_id in visible_ids]

    unique_shapes = {id(boxes.shapes[geom_id]): boxes.shapes[geom_id] for geom_id in visible_ids}
    batch_count = sum(len(level) for shape in unique_shapes.values() for level in shape.levels)
    batches = allocate_aligned(batch_count, FACE_BATCH_DTYPE)
    batch_ranges = np.zeros((len(unique_shapes), LOD_COUNT, 2), int)
    lod_errors = np.full((len(unique_shapes), LOD_COUNT), 1e9)
    end = 0
    for index, shape in enumerate(unique_shapes.values()):
        lod_errors[index, : len(shape.levels)] = shape.lod_errors
        for lod, level in enumerate(shape.levels):
            batches[end : end + len(level)].view(np.uint8)[:] = level.view(np.uint8)
            batch_ranges[index, lod] = end, end + len(level)
            end += len(level)
    index_by_shape_id = {key: index for index, key in enumerate(unique_shapes)}
    shape_indices = [index_by_shape_id[id(boxes.shapes[geom_id])] for geom_id in visible_ids]
    is_cylindrical = np.isin(model.geom_type[visible_ids], (CYLINDER, CAPSULE))
    geoms["lod_errors_m"] = (
        lod_errors[shape_indices] * np.where(is_cylindrical, half_size[:, 0], half_size.max(axis=1))[:, None]
    )
    geoms["lod_batch_ranges"] = batch_ranges[shape_indices]
    geoms["fill_ratio"] = [boxes.shapes[geom_id].fill_ratio for geom_id in visible_ids]
    return records, batches


def attach_textures(model: mujoco.MjModel, geoms: np.ndarray) -> np.ndarray:
    """Set the texture fields of `geoms`, and return all texels: per texture, its luminance and then any chroma."""
    material_ids = np.where(geoms["id"] >= 0, model.geom_matid[geoms["id"]], -1)
    texture_ids = np.append(model.mat_texid[:, mujoco.mjtTextureRole.mjTEXROLE_RGB.value], -1)[material_ids]
    texel_arrays = [np.zeros(1, np.int32)]
    for texture_id in np.unique(texture_ids[texture_ids >= 0]):
        geom_indices = np.flatnonzero(texture_ids == texture_id)
        mipmaps = build_mipmaps(model, texture_id)
        geoms["texture_offset"][geom_indices] = sum(map(len, texel_arrays))
        geoms["texture_size"][geom_indices] = mipmaps.size
        geoms["has_chroma"][geom_indices] = mipmaps.has_chroma
        texel_arrays.append(mipmaps.luminance)
        if mipmaps.has_chroma:
            texel_arrays.append(mipmaps.chroma)
        else:
            geoms["rgb"][geom_indices] *= mipmaps.tint
        _set_uv_transforms(model, geoms, geom_indices, material_ids[geom_indices])
    return np.concatenate(texel_arrays)


def _set_uv_transforms(
    model: mujoco.MjModel, geoms: np.ndarray, geom_indices: np.ndarray, material_ids: np.ndarray
) -> None:
    """A `texuniform` texture is mapped in the body's frame, so that it is continuous across adjacent geoms."""
    geom_ids = geoms["id"][geom_indices]
    local_transform = geoms["local_transform"][geom_indices]
    mesh_ids = np.where(model.geom_type[geom_ids] == MESH, model.geom_dataid[geom_ids], -1)
    geoms["has_mesh_uv"][geom_indices] = np.append(model.mesh_texcoordadr, -1)[mesh_ids] >= 0
    is_uniform = model.mat_texuniform[material_ids, None].astype(bool)
    repeat = model.mat_texrepeat[material_ids, :, None]
    scale = np.where(is_uniform, geoms["half_size"][geom_indices], 1.0) / 2
    offset = np.where(is_uniform, np.einsum("gij,gi->gj", local_transform[:, :, :3], local_transform[:, :, 3]), 1.0) / 2
    geoms["uv_scale"][geom_indices] = repeat * scale[:, None]
    geoms["uv_offset"][geom_indices] = repeat * offset[:, None]
