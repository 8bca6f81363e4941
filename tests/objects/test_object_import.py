"""MJCF models become graspable catalog objects, and invalid libraries get clear errors."""

import io

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from datagen.errors import UserError
from datagen.object_import import mjcf_reader
from datagen.object_import.collision_fitting import MAX_GRASP_WIDTH_M, fit_collision_shapes
from datagen.object_import.library_file import LibraryEntry
from datagen.object_import.naming import resolve_nouns
from datagen.world.library_record import MAX_OBJECT_SIZE_M
from tests.objects.libraries import (
    BLUE,
    RED,
    format_box_mjcf,
    format_mjcf,
    import_only_category,
    write_library,
    write_textured_ball,
)

INDEX = "Brick: {model: brick.xml}"
BRICK = format_box_mjcf(0.08, 0.04, 0.03)


def import_model(directory, mjcf, index=INDEX):
    return import_only_category(write_library(directory, index, brick=mjcf)).record.models[0]


def test_small_model_keeps_its_size_and_turns_its_long_side_along_x(tmp_path):
    model = import_model(tmp_path, format_box_mjcf(0.04, 0.08, 0.03, 'pos="1 2 3" euler="0 0 30"'))
    assert model.scale == 1
    assert model.size == pytest.approx((0.08, 0.04, 0.03), abs=1e-4)


def test_wide_model_is_reduced_only_to_the_gripper_width(tmp_path):
    model = import_model(tmp_path, format_box_mjcf(0.12, 0.1, 0.05))
    assert 0.97 * MAX_GRASP_WIDTH_M < model.grasp.width <= MAX_GRASP_WIDTH_M
    assert model.scale == pytest.approx(model.grasp.width / 0.1, abs=1e-3)


def test_model_standing_on_its_edge_is_laid_flat(tmp_path):
    model = import_model(tmp_path, format_box_mjcf(0.1, 0.013, 0.06, 'euler="0 45 0"'))
    assert model.size == pytest.approx((0.1, 0.06, 0.013), abs=1e-4)


def test_scale_and_up_keys_convert_other_conventions(tmp_path):
    model = import_model(tmp_path, format_box_mjcf(50, 90, 40), "Brick: {model: brick.xml, scale: 0.001, up: y}")
    assert model.size == pytest.approx((0.05, 0.04, 0.09), abs=1e-4)


def test_upright_round_model_gets_a_cylinder(tmp_path):
    model = import_model(tmp_path, format_mjcf('<geom type="cylinder" size=".025 .04"/>'))
    assert [part.shape for part in model.parts if part.solid] == ["cylinder"]


def test_collision_and_region_geoms_are_not_drawn(tmp_path):
    geoms = """<geom type="box" size=".04 .02 .015" group="1" contype="0" conaffinity="0" rgba="0 0 1 1"/>
        <geom type="box" size=".041 .021 .016" group="0" rgba=".5 0 0 .5"/>
        <geom type="box" size=".2 .2 .2" group="1" contype="0" conaffinity="0" rgba="0 1 0 0"/>
        <geom type="box" size=".3 .3 .3" group="4"/>"""
    model = import_model(tmp_path, format_mjcf(geoms))
    assert [part.finish.rgb for part in model.parts if part.finish] == [(0, 0, 1)]


def test_model_with_separate_components_has_a_warning(tmp_path):
    geoms = "".join(f'<geom type="box" size=".02 .02 .015" pos="{x} 0 0"/>' for x in (-0.04, 0.04))
    assert "2 separate components" in import_model(tmp_path, format_mjcf(geoms)).get_warning()


def test_simplified_mesh_keeps_its_texture(tmp_path):
    write_textured_ball(write_library(tmp_path, "Ball: {model: ball.xml}"))
    files = import_only_category(tmp_path).files
    mesh = trimesh.load_mesh(io.BytesIO(files["model0_part0.obj"]), "obj", process=False)
    assert len(mesh.faces) <= 1200
    texture = Image.open(io.BytesIO(files["model0_part0.png"]))
    colors = trimesh.visual.uv_to_color(mesh.visual.uv[mesh.faces].mean(axis=1), texture)[:, :3]
    heights = mesh.triangles_center[:, 2]
    assert (colors[heights > 0.036] == RED).all()
    assert (colors[heights < 0.024] == BLUE).all()


def test_fingerprint_depends_on_contents_and_not_on_location(tmp_path):
    fingerprints = []
    for name in ("original", "copy", "repainted"):
        write_textured_ball(write_library(tmp_path / name, "Ball: {model: ball.xml}"))
        if name == "repainted":
            Image.new("RGB", (4, 4)).save(tmp_path / name / "ball.png")
        fingerprints.append(import_only_category(tmp_path / name).fingerprint)
    assert fingerprints[0] == fingerprints[1] != fingerprints[2]


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.lists(st.tuples(*[st.floats(0.04, 0.3)] * 3), min_size=1, max_size=3))
def test_fitted_shapes_are_within_gripper_and_receptacle_limits(box_extents):
    rng = np.random.default_rng(0)
    points = np.concatenate([rng.uniform(0, extents, (300, 3)) for extents in box_extents])
    points -= np.append((points.min(axis=0) + points.max(axis=0))[:2] / 2, points[:, 2].min())
    fit = fit_collision_shapes(points, MAX_OBJECT_SIZE_M)
    assert (np.array(fit.size) <= MAX_OBJECT_SIZE_M).all()
    assert fit.grasp.width <= MAX_GRASP_WIDTH_M
    assert fit.size[2] - 0.03 <= fit.grasp.pos[2] < fit.size[2]


@pytest.mark.parametrize(
    ("category", "name", "expected_plural"),
    [
        ("Toy_Bus", None, "toy buses"),
        ("ButterKnife", None, "butter knives"),
        ("Tongs", "pair of tongs", "pairs of tongs"),
    ],
)
def test_default_plural_follows_english_rules(category, name, expected_plural):
    assert resolve_nouns(category, LibraryEntry(model="a.xml", name=name))[1] == expected_plural


@pytest.mark.parametrize(
    ("index", "mjcf", "expected_message"),
    [
        ("Brick: {model: other.xml}", BRICK, r"Brick \(other.xml\): the file .*other.xml is missing"),
        (INDEX, format_mjcf('<geom type="mesh" mesh="a"/>', '<mesh file="a.obj"/>'), "a.obj is missing"),
        (INDEX, format_box_mjcf(80, 40, 30), r"80 m long.*`scale: 0.001`"),
        (INDEX, format_box_mjcf(0.1, 0.05, 0.001), "too thin to grasp"),
        (INDEX, format_box_mjcf(0.1, 0.05, 0.05, 'group="3"'), "no visible geom"),
        (INDEX, format_mjcf('<geom type="cone"/>'), "MuJoCo cannot load it"),
        (INDEX, "v 0 0 0", "not readable XML"),
        (f"{INDEX}\n{INDEX}", BRICK, "the key Brick is repeated"),
        ("Brick: {modle: brick.xml}", BRICK, "'modle' is not a key"),
        ("Brick: {model: brick.xml, mass_kg: 120}", BRICK, "mass_kg=120: use 0.02 to 0.5"),
        ("Brick: {model: brick.xml, name: <b>}", BRICK, "name='<b>'"),
        ("Tongs: {model: brick.xml}", BRICK, "may be a plural"),
        ("../Brick: {model: brick.xml}", BRICK, "is not valid"),
        ("", BRICK, "lists no categories"),
    ],
)
def test_invalid_library_error_names_the_cause(tmp_path, index, mjcf, expected_message):
    with pytest.raises(UserError, match=expected_message):
        import_model(tmp_path, mjcf, index)


@pytest.mark.parametrize(("limit", "message"), [("MAX_FILE_SIZE_BYTES", "MiB"), ("MAX_TRIANGLE_COUNT", "5,120 tri")])
def test_mesh_over_a_limit_is_rejected(tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(mjcf_reader, limit, 5000)
    write_textured_ball(write_library(tmp_path, "Ball: {model: ball.xml}"))
    with pytest.raises(UserError, match=message):
        import_only_category(tmp_path)
