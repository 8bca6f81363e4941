"""Reads the visible surfaces of an MJCF model. MuJoCo compiles the file, so all of its syntax is supported."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import mujoco
import numpy as np
import trimesh
from PIL import Image

from datagen.errors import UserError
from datagen.render.kernels.model_geometry import VISIBLE_GROUP_COUNT, get_geom_colors, get_visible_geom_ids
from datagen.world.geometry import XYZ

MAX_FILE_SIZE_BYTES = 64 * 2**20
MAX_TRIANGLE_COUNT = 500_000
_MIN_VISUAL_EXTENT_FRACTION = 0.7
_GeomType = mujoco.mjtGeom


class VisualSurface(NamedTuple):
    """The triangles of one geom, in the model's world frame."""

    vertices: np.ndarray  # (V, 3)
    faces: np.ndarray  # (F, 3)
    corner_uv: np.ndarray | None  # (F, 3, 2), with v pointing down the image; None without a texture
    texture: Image.Image | None
    rgb: XYZ
    gloss: float


def list_source_files(path: Path) -> list[Path]:
    """Return the MJCF file `path` and the files that it refers to. Raises `UserError` for a missing or huge one."""
    xml_paths = list(_iter_xml_files(path, path.parent, set()))
    spec = _parse_spec(path)
    mesh_paths = [path.parent / spec.meshdir / mesh.file for mesh in spec.meshes if mesh.file]
    texture_files = [file for texture in spec.textures for file in (texture.file, *texture.cubefiles) if file]
    asset_paths = [*mesh_paths, *(path.parent / spec.texturedir / file for file in texture_files)]
    for asset_path in asset_paths:
        _check_file(asset_path)
    return list(dict.fromkeys([*xml_paths, *asset_paths]))


def read_visual_surfaces(path: Path) -> list[VisualSurface]:
    """Return the visible geoms of the MJCF file `path`, with every joint at its default position."""
    model = _compile_visual_model(path)
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    geom_ids = [int(geom_id) for geom_id in get_visible_geom_ids(model) if _has_surface(model, geom_id)]
    if not geom_ids:
        raise UserError("it has no visible geom; give it one that is opaque and in group 0, 1 or 2")
    triangle_count = sum(
        model.mesh_facenum[model.geom_dataid[geom_id]]
        for geom_id in geom_ids
        if model.geom_type[geom_id] == _GeomType.mjGEOM_MESH
    )
    if triangle_count > MAX_TRIANGLE_COUNT:
        raise UserError(f"it has {triangle_count:,} triangles, and the limit is {MAX_TRIANGLE_COUNT:,}; decimate it")
    textures = [_extract_texture(model, texture_id) for texture_id in range(model.ntex)]
    surfaces = {geom_id: _extract_surface(model, data, geom_id, textures) for geom_id in geom_ids}
    return _omit_collision_geoms(model, surfaces)


def sample_surface_points(triangles: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return `count` points that cover `triangles` (F, 3, 3) evenly, and the index of each point's triangle."""
    rng = np.random.default_rng(0)
    areas = trimesh.triangles.area(triangles)
    sampled_indices = np.searchsorted(np.cumsum(areas), np.linspace(0, areas.sum(), count, endpoint=False))
    samples = np.einsum("nc,nck->nk", rng.dirichlet(np.ones(3), count), triangles[sampled_indices])
    return samples, sampled_indices


def _check_file(path: Path) -> None:
    if not path.is_file():
        raise UserError(f"the file {path} is missing")
    if (size := path.stat().st_size) > MAX_FILE_SIZE_BYTES:
        raise UserError(f"{path} has {size >> 20} MiB, and the limit is {MAX_FILE_SIZE_BYTES >> 20} MiB; simplify it")


def _iter_xml_files(path: Path, model_directory: Path, visited_paths: set[Path]) -> Iterator[Path]:
    """Yield `path` and, recursively, its includes, which may be relative to it or to `model_directory`."""
    _check_file(path)
    visited_paths.add(path.resolve())
    yield path
    try:
        document = ElementTree.fromstring(path.read_bytes().strip())
    except (OSError, ElementTree.ParseError) as error:
        raise UserError(f"{path} is not readable XML ({error}); give an MJCF file") from None
    for include in document.iter("include"):
        included_path = model_directory / include.get("file", "")
        if not included_path.exists():
            included_path = path.parent / include.get("file", "")
        if included_path.resolve() not in visited_paths:
            yield from _iter_xml_files(included_path, model_directory, visited_paths)


@contextmanager
def _wrap_mujoco_errors() -> Iterator[None]:
    try:
        yield
    except (ValueError, mujoco.FatalError) as error:
        raise UserError(f"MuJoCo cannot load it: {' '.join(str(error).split())}") from None


def _parse_spec(path: Path) -> mujoco.MjSpec:
    with _wrap_mujoco_errors():
        return mujoco.MjSpec.from_file(str(path))


def _compile_visual_model(path: Path) -> mujoco.MjModel:
    """Compile `path` without its unused meshes, and without requiring valid masses."""
    spec = _parse_spec(path)
    spec.compiler.usethread = False
    spec.compiler.boundmass = spec.compiler.boundinertia = 1e-3
    if not spec.pairs and not spec.sensors:  # These may refer to hidden geoms.
        for geom in [geom for geom in spec.geoms if geom.group >= VISIBLE_GROUP_COUNT]:
            spec.delete(geom)
    used_mesh_names = {geom.meshname for geom in spec.geoms}
    for mesh in list(spec.meshes):
        if (mesh.name or Path(mesh.file).stem) in used_mesh_names:
            mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL  # An open surface has no volume.
        else:
            spec.delete(mesh)
    with _wrap_mujoco_errors():
        return spec.compile()


def _has_surface(model: mujoco.MjModel, geom_id: int) -> bool:
    return bool(_GeomType.mjGEOM_SPHERE.value <= model.geom_type[geom_id] <= _GeomType.mjGEOM_MESH.value)


def _omit_collision_geoms(model: mujoco.MjModel, surfaces: dict[int, VisualSurface]) -> list[VisualSurface]:
    """Return the values of `surfaces` that are meant to be seen.

    robosuite and RoboCasa put collision geoms in group 0, which MuJoCo draws by default. So if the groups that have
    non-colliding geoms span the whole object, the other groups are omitted.
    """
    visual_groups = {
        model.geom_group[geom_id]
        for geom_id in surfaces
        if not model.geom_contype[geom_id] and not model.geom_conaffinity[geom_id]
    }
    all_surfaces = list(surfaces.values())
    visual_surfaces = [surface for geom_id, surface in surfaces.items() if model.geom_group[geom_id] in visual_groups]
    if not visual_surfaces:
        return all_surfaces
    visual_extents, extents = (
        np.ptp(np.concatenate([surface.vertices for surface in group]), axis=0)
        for group in (visual_surfaces, all_surfaces)
    )
    return visual_surfaces if (visual_extents >= _MIN_VISUAL_EXTENT_FRACTION * extents).all() else all_surfaces


def _extract_texture(model: mujoco.MjModel, texture_id: int) -> Image.Image:
    shape = model.tex_height[texture_id], model.tex_width[texture_id], model.tex_nchannel[texture_id]
    pixels = model.tex_data[model.tex_adr[texture_id] :][: np.prod(shape)].reshape(shape)
    return Image.fromarray(pixels[..., 0] if shape[2] == 1 else pixels).convert("RGB")


def _extract_surface(
    model: mujoco.MjModel, data: mujoco.MjData, geom_id: int, textures: list[Image.Image]
) -> VisualSurface:
    vertices, faces, corner_uv = _tessellate_geom(model, geom_id)
    material_id = model.geom_matid[geom_id]
    texture_id = model.mat_texid[material_id, mujoco.mjtTextureRole.mjTEXROLE_RGB.value] if material_id >= 0 else -1
    rgb = get_geom_colors(model)[geom_id, :3].astype(float)
    texture = textures[texture_id] if texture_id >= 0 else None
    if texture is None:
        corner_uv = None
    elif model.tex_type[texture_id] != mujoco.mjtTexture.mjTEXTURE_2D:
        rgb *= np.asarray(texture).mean(axis=(0, 1)) / 255  # A cube map has no UV form.
        texture = corner_uv = None
    elif corner_uv is None:  # MuJoCo projects the texture along the geom's z axis.
        half_extents = 1.0 if model.mat_texuniform[material_id] else np.abs(vertices[:, :2]).max(axis=0)
        corner_uv = vertices[faces, :2] / half_extents * model.mat_texrepeat[material_id] * (0.5, -0.5) + 0.5
    red, green, blue = rgb.round(4).tolist()
    return VisualSurface(
        vertices=vertices @ data.geom_xmat[geom_id].reshape(3, 3).T + data.geom_xpos[geom_id],
        faces=faces,
        corner_uv=corner_uv,
        texture=texture,
        rgb=(red, green, blue),
        gloss=round(float(model.mat_specular[material_id]), 4) if material_id >= 0 else 0.0,
    )


def _tessellate_geom(model: mujoco.MjModel, geom_id: int) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Return the vertices in the geom's frame, the faces, and the UV coordinates of their corners, if any."""
    size = model.geom_size[geom_id]
    match _GeomType(model.geom_type[geom_id]):
        case _GeomType.mjGEOM_MESH:
            mesh_id = model.geom_dataid[geom_id]
            vertices = model.mesh_vert[model.mesh_vertadr[mesh_id] :][: model.mesh_vertnum[mesh_id]]
            face_range = slice(model.mesh_faceadr[mesh_id], model.mesh_faceadr[mesh_id] + model.mesh_facenum[mesh_id])
            uv_offset = model.mesh_texcoordadr[mesh_id]
            uv = model.mesh_texcoord[uv_offset + model.mesh_facetexcoord[face_range]] if uv_offset >= 0 else None
            return vertices.astype(float), model.mesh_face[face_range].astype(int), uv
        case _GeomType.mjGEOM_BOX:
            mesh = trimesh.creation.box(2 * size)
        case _GeomType.mjGEOM_CYLINDER:
            mesh = trimesh.creation.cylinder(size[0], 2 * size[1], sections=24)
        case _GeomType.mjGEOM_CAPSULE:
            mesh = trimesh.creation.capsule(2 * size[1], size[0], count=(12, 16))
        case _GeomType.mjGEOM_SPHERE:
            mesh = trimesh.creation.icosphere(2, size[0])
        case _:
            mesh = trimesh.creation.icosphere(2).apply_scale(size)
    return np.array(mesh.vertices), np.array(mesh.faces), None
