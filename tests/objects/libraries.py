"""Small object libraries with models that are written by code."""

import numpy as np
import trimesh
from PIL import Image

from datagen.object_import.importer import CategorySource
from datagen.object_import.library_file import read_library_file
from datagen.world.library_record import MAX_OBJECT_SIZE_M

RED, BLUE = (255, 0, 0), (0, 0, 255)


def format_mjcf(geoms, assets=""):
    return f"<mujoco><asset>{assets}</asset><worldbody><body>{geoms}</body></worldbody></mujoco>"


def format_box_mjcf(length, width, height, attributes=""):
    return format_mjcf(f'<geom type="box" size="{length / 2} {width / 2} {height / 2}" rgba="1 .5 0 1" {attributes}/>')


def write_library(directory, index, **models):
    """Write `index` as objects.yaml, and each of `models` as <name>.xml."""
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "objects.yaml").write_text(index)
    for name, text in models.items():
        (directory / f"{name}.xml").write_text(text)
    return directory


def write_textured_ball(directory):
    """Write ball.xml: a sphere of 5,120 triangles whose upper half is red and whose lower half is blue."""
    sphere = trimesh.creation.icosphere(4, 0.03)
    lines = [f"v {x} {y} {z}\nvt 0.5 {0.5 + z / 0.07}" for x, y, z in sphere.vertices.tolist()]
    lines += ["f " + " ".join(f"{index}/{index}" for index in face) for face in (sphere.faces + 1).tolist()]
    (directory / "ball.obj").write_text("\n".join(lines) + "\n")
    Image.fromarray(np.array([[RED] * 64] * 32 + [[BLUE] * 64] * 32, np.uint8)).save(directory / "ball.png")
    assets = '<mesh file="ball.obj"/><texture name="t" type="2d" file="ball.png"/><material name="m" texture="t"/>'
    (directory / "ball.xml").write_text(format_mjcf('<geom type="mesh" mesh="ball" material="m"/>', assets))


def import_only_category(directory, max_size=MAX_OBJECT_SIZE_M):
    ((category, entry),) = read_library_file(directory).items()
    source = CategorySource(directory, category, entry, max_size)
    return source.import_assets(source.compute_fingerprint())
