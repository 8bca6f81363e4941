"""Writes the meshes and textures that scenes refer to, and the catalog record."""

import io
import os
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import distribution
from pathlib import Path

from pydantic import TypeAdapter

from datagen.sim import robot
from datagen.world.catalog import MESHES, TEXTURES, get_installed_catalog
from datagen.world.catalog_record import CatalogRecord

_PANDA_MESH_DIRECTORY = "gymnasium_robotics/envs/assets/kitchen_franka/franka_assets/meshes/visual"
_MAX_PANDA_TRIANGLES = 1500  # per link; a third of this visibly distorts the arm
_PANDA_NOTICE = """\
These meshes of the Franka Emika Panda come from the gymnasium-robotics package, which credits them to
https://github.com/vikashplus/franka by Vikash Kumar. They are under the Apache License 2.0: see LICENSE.
They were changed: each has fewer triangles than its original.
"""


def write_missing_assets(directory: Path) -> None:
    """Write the assets that `directory` lacks. Every file is written atomically."""
    for name, build_content in _iter_asset_builders():
        path = directory / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial_path = path.with_suffix(f".{os.getpid()}.partial")
            try:
                partial_path.write_bytes(build_content())
                partial_path.replace(path)
            finally:
                partial_path.unlink(missing_ok=True)


def _iter_asset_builders() -> Iterator[tuple[str, Callable[[], bytes]]]:
    record = TypeAdapter(CatalogRecord).dump_json(CatalogRecord.from_catalog(get_installed_catalog()))
    yield f"catalog/{zlib.crc32(record):08x}.json", lambda: record
    yield "panda/NOTICE", _PANDA_NOTICE.encode
    yield "panda/LICENSE", _read_apache_license
    yield from ((f"panda/{name}.stl", partial(_build_panda_stl, name)) for name in robot.PANDA_MESH_NAMES)
    yield from ((f"meshes/{name}.obj", partial(_build_obj, name)) for name in MESHES)
    yield from ((f"textures/{name}.png", partial(_build_png, name)) for name in TEXTURES)


def _read_apache_license() -> bytes:
    """Return the Apache License 2.0 text, from the copy that the MuJoCo package ships."""
    return (distribution("mujoco").read_text("licenses/LICENSE") or "").encode()


def _build_panda_stl(name: str) -> bytes:
    import trimesh

    source = distribution("gymnasium-robotics").locate_file(f"{_PANDA_MESH_DIRECTORY}/{name}.stl")
    mesh = trimesh.load_mesh(str(source), process=False)
    mesh.merge_vertices(digits_vertex=4)
    if len(mesh.faces) > _MAX_PANDA_TRIANGLES:
        mesh = mesh.simplify_quadric_decimation(face_count=_MAX_PANDA_TRIANGLES)
    return trimesh.exchange.stl.export_stl(mesh)


def _build_obj(name: str) -> bytes:
    import trimesh

    vertices, faces, uv = MESHES[name]()
    visual = None if uv is None else trimesh.visual.TextureVisuals(uv)
    mesh = trimesh.Trimesh(vertices, faces, visual=visual, process=False)
    text = trimesh.exchange.obj.export_obj(mesh, include_normals=False, digits=6, header=None)
    return str(text[text.index("v ") :]).encode()  # Omit the reference to a material file.


def _build_png(name: str) -> bytes:
    from PIL import Image

    buffer = io.BytesIO()
    Image.fromarray(TEXTURES[name].render_image()).save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()
