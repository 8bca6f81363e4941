"""Meshes and textures are valid, and every one is both defined and used."""

import numpy as np
import pytest

from datagen.utils.discovery import discover_instances
from datagen.world.building_shell import build_shell_parts
from datagen.world.catalog import FURNITURE, MESHES, OBJECTS, TEXTURES
from datagen.world.design.parts import MeshAsset, mesh_variants
from datagen.world.sources.builtin import build_house
from tests.catalog.helpers import TESTED_STYLES


@pytest.fixture(scope="module")
def all_parts():
    parts = build_shell_parts(build_house(0))
    for style in TESTED_STYLES:
        for kind in FURNITURE.values():
            fixed, moving = kind.build_parts(kind.size, style)
            parts += [*fixed, *moving]
        for kind in OBJECTS.values():
            parts += kind.build_parts(style)
    return parts


def test_used_textures_equal_defined_textures(all_parts):
    used_textures = {part.finish.texture for part in all_parts if part.finish}
    for house_index in range(60):
        for room in build_house(house_index).rooms:
            used_textures |= {room.floor.texture, room.wall.texture}
    assert used_textures - {None} == set(TEXTURES)


def test_used_meshes_equal_defined_meshes(all_parts):
    assert {part.mesh for part in all_parts if part.mesh} == set(MESHES)


def test_mesh_parts_are_not_solid(all_parts):
    assert not any(part.solid for part in all_parts if part.mesh)


def test_meshes_have_at_most_800_faces():
    for name, build_mesh in MESHES.items():
        assert len(build_mesh().faces) <= 800, name


def test_mesh_faces_point_outward():
    for name, build_mesh in MESHES.items():
        vertices, faces, _ = build_mesh()
        signed_volume = np.linalg.det((vertices - vertices.mean(axis=0))[faces]).sum()
        assert signed_volume > 0, name


def test_mesh_uv_coordinates_are_in_unit_square():
    for name, build_mesh in MESHES.items():
        vertices, _, uv = build_mesh()
        if uv is not None:
            assert uv.shape == (len(vertices), 2), name
            assert 0 <= uv.min() <= uv.max() <= 1, name


def test_textures_are_deterministic_rgb_images():
    for name, texture in TEXTURES.items():
        pixels = texture.render_image()
        assert (pixels.shape, pixels.dtype) == ((256, 256, 3), np.uint8), name
        assert np.array_equal(pixels, texture.render_image()), name


@pytest.mark.parametrize("name", [name for name, texture in TEXTURES.items() if texture.tile_size_m != 1])
def test_tiled_texture_seam_is_no_sharper_than_interior_edges(name):
    gray = TEXTURES[name].render_image().mean(axis=2)
    for axis in (0, 1):
        gradients = np.abs(gray - np.roll(gray, 1, axis)).mean(axis=1 - axis)
        assert gradients[0] <= 1.5 * gradients[1:].max() + 0.5


def test_discovery_rejects_duplicate_mesh_name(tmp_path, monkeypatch):
    package_directory = tmp_path / "duplicate_meshes"
    package_directory.mkdir()
    source = "from datagen.world.design.parts import mesh_asset\n@mesh_asset('cube')\ndef build_cube_mesh(): ...\n"
    for module_name in ("__init__", "first", "second"):
        (package_directory / f"{module_name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ValueError, match="second MeshAsset named 'cube'"):
        discover_instances(MeshAsset, "duplicate_meshes")


def test_mesh_variants_rejects_wrong_variant_count():
    with pytest.raises(ValueError, match="mesh 'cube' has 2 variants; expected 4"):
        mesh_variants("cube", (1,), (2,))
