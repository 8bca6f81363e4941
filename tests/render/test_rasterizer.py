"""The rasterizer's geometry and lighting on small synthetic models."""

import itertools

import mujoco
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen.render.raster import Rasteriser
from datagen.render.view import look_at, update_kinematics

SHAPES_MODEL = mujoco.MjModel.from_xml_string("""
<mujoco>
  <asset><mesh name="wedge" vertex="0 0 0  .5 0 0  0 .3 0  0 0 .4  .3 .3 .3" scale="1 1.3 0.9"/></asset>
  <worldbody>
    <geom type="plane" size="4 4 1"/>
    <geom type="box" size=".3 .1 .2" pos=".6 .5 .4" euler="80 20 10"/>
    <geom type="sphere" size=".2" pos="-.5 .4 .3"/>
    <geom type="cylinder" size=".15 .3" pos="0 -.6 .4" euler="30 40 0"/>
    <geom type="capsule" size=".1 .25" pos="-.6 -.4 .4" euler="0 70 20"/>
    <geom type="ellipsoid" size=".1 .2 .3" pos=".7 -.4 .4" euler="20 0 50"/>
    <body pos="-.1 -.1 .2" euler="10 20 30"><freejoint/><geom type="mesh" mesh="wedge" euler="0 15 0"/></body>
    <geom type="box" size="1 1 .01" pos="0 0 1" group="3"/>
  </worldbody>
</mujoco>""")
ROOM_XML = """
<mujoco>
  <asset>
    <texture name="checks" type="2d" builtin="checker" width="64" height="64" rgb1="1 1 1" rgb2="0 0 0"/>
    <material name="checks" texture="checks" texuniform="true" texrepeat="16 16"/>
  </asset>
  <worldbody>
    <light pos="0 0 2.4"/>
    <geom type="box" size="3 3 .1" pos="0 0 -.1" rgba=".8 .8 .8 1" {floor_attributes}/>
    {extra_xml}
  </worldbody>
</mujoco>"""
TABLE_XML = '<geom type="box" size=".4 .4 .02" pos="0 0 .5"/>'
BALL_XML = '<body pos="0 0 .05"><freejoint/><geom size=".05" rgba="1 0 0 1"/></body>'
SIDE_VIEW = look_at((0, -1.2, 0.45), (0, 0, 0))


def create_room(extra_xml="", floor_attributes=""):
    model = mujoco.MjModel.from_xml_string(ROOM_XML.format(extra_xml=extra_xml, floor_attributes=floor_attributes))
    return Rasteriser(model, 320, 240), model.qpos0.copy()


def compute_pixel_rays(view, width, height, columns, rows):
    focal = height / 2 / np.tan(np.radians(view.fovy_deg / 2))
    local_directions = np.column_stack(
        [(columns + 0.5 - width / 2) / focal, (height / 2 - rows - 0.5) / focal, -np.ones(len(rows))]
    )
    return local_directions @ view.rotation.T


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(st.floats(0, 6.28), st.floats(0.05, 2.5), st.floats(1.2, 2.2), st.floats(30, 110))
def test_ids_and_depth_match_mujoco_ray_casts(bearing, height, distance, fovy):
    view = look_at((distance * np.cos(bearing), distance * np.sin(bearing), height), (0, 0, 0.3), fovy)
    ids, depth = Rasteriser(SHAPES_MODEL, 330, 250).ids_and_depth(SHAPES_MODEL.qpos0, view)
    data = mujoco.MjData(SHAPES_MODEL)
    hit_geom_id = np.zeros(1, np.int32)
    update_kinematics(SHAPES_MODEL, data, SHAPES_MODEL.qpos0)
    rows, columns = np.random.default_rng(0).integers((250, 330), size=(1500, 2)).T
    visible_groups = np.array([1, 1, 1, 0, 0, 0], np.uint8)
    errors = []
    for row, column, ray in zip(rows, columns, compute_pixel_rays(view, 330, 250, columns, rows), strict=True):
        ray_depth = mujoco.mj_ray(SHAPES_MODEL, data, view.pos, ray, visible_groups, True, -1, hit_geom_id)
        errors.append(abs(max(ray_depth, 0) - depth[row, column]) if hit_geom_id[0] == ids[row, column] else np.inf)
    assert len(np.unique(ids)) >= 4
    assert np.mean(np.isinf(errors)) < 0.01
    assert np.quantile(errors, 0.95) < 0.012


def test_closed_room_is_watertight():
    spec = mujoco.MjSpec()
    for side, axis in itertools.product((-1, 1), range(3)):
        box = mujoco.mjtGeom.mjGEOM_BOX
        spec.worldbody.add_geom(type=box, pos=np.roll((side, 0, 0), axis), size=np.roll((0.1, 1, 1), axis))
    model = spec.compile()
    rasterizer = Rasteriser(model, 320, 240)
    for eye, target in np.random.default_rng(1).uniform(-0.89, 0.89, (30, 2, 3)):
        assert rasterizer.compute_geom_areas(model.qpos0, look_at(eye, target, 100)).sum() == 320 * 240


def test_geom_areas_match_pixel_counts():
    rasterizer = Rasteriser(SHAPES_MODEL)
    view = look_at((2, 1, 2), (0, 0, 0))
    pixel_counts = np.bincount(
        rasterizer.render_geom_ids(SHAPES_MODEL.qpos0, view).ravel() + 1, minlength=SHAPES_MODEL.ngeom + 1
    )[1:]
    assert rasterizer.compute_geom_areas(SHAPES_MODEL.qpos0, view) == pytest.approx(pixel_counts, rel=0.02)


def test_geom_areas_exclude_tile_padding():
    rasterizer = Rasteriser(SHAPES_MODEL, 50, 22)
    assert rasterizer.compute_geom_areas(SHAPES_MODEL.qpos0, look_at((0, 0, 3), (0, 0, 0))).sum() == 50 * 22


def test_empty_model_renders_black():
    model = mujoco.MjModel.from_xml_string("<mujoco/>")
    assert not Rasteriser(model, 32, 32).picture(model.qpos0, SIDE_VIEW).any()


def test_edges_are_antialiased():
    model = mujoco.MjModel.from_xml_string(
        '<mujoco><worldbody><geom type="box" size=".3 .3 .01" euler="0 0 20" rgba="1 1 1 1"/></worldbody></mujoco>'
    )
    gray = Rasteriser(model, 320, 240).picture(model.qpos0, look_at((0, 0, 1), (0, 0, 0)))[..., 0]
    assert np.unique(np.rint(4.0 * gray / gray.max())).tolist() == [0, 1, 2, 3, 4]


def render_checker_patch(height):
    rasterizer, qpos = create_room(floor_attributes='material="checks"')
    return rasterizer.picture(qpos, look_at((0, 0, height), (0, 0, 0), 20))[100:140, 140:180, 0]


def test_near_texture_is_sharp():
    assert render_checker_patch(1.5).std() > 60


def test_distant_texture_does_not_alias():
    assert render_checker_patch(60).std() < 8


def render_floor(extra_xml):
    rasterizer, qpos = create_room(extra_xml)
    return rasterizer.picture(qpos, SIDE_VIEW)[115:].astype(int)


def test_static_table_darkens_floor():
    empty_room = render_floor("")
    assert (empty_room - render_floor(TABLE_XML))[5, 160].min() > 40


def test_movable_part_does_not_darken_floor():
    assert np.array_equal(render_floor(""), render_floor(f'<body><joint type="slide"/>{TABLE_XML}</body>'))


def compute_shadow_profile(*pos):
    """Return, per image column, how much a ball at `pos` darkens the pixels that it does not cover."""
    rasterizer, qpos = create_room(BALL_XML)
    moved = np.array([*pos, *qpos[3:]])
    out_of_view = np.array([50, 0, 0, *qpos[3:]])
    image, empty_room = (rasterizer.picture(state, SIDE_VIEW).astype(int) for state in (moved, out_of_view))
    return ((empty_room - image)[..., 0] * (image[..., 0] == image[..., 1])).sum(axis=0)


def test_shadow_follows_object():
    left, right = compute_shadow_profile(-0.3, 0, 0.05), compute_shadow_profile(0.3, 0, 0.05)
    assert left[:160].sum() > 2000 and not left[160:].any()
    assert right[160:].sum() > 2000 and not right[:160].any()


def test_shadow_vanishes_when_object_is_lifted():
    assert not compute_shadow_profile(0, 0, 0.45).any()


def test_shadow_on_collision_geom_appears_on_static_visual_geom():
    visual_geom = '<geom type="box" size=".4 .4 .1" pos="0 0 .1"/>'
    collision_geom = '<geom type="box" size=".4 .4 .1001" pos="0 0 .1" group="3"/>'
    on_top = np.array([0, 0, 0.25, 1, 0, 0, 0])
    single_geom, separate_geoms = (
        create_room(BALL_XML + extra_xml)[0]
        for extra_xml in (visual_geom, f"<body>{visual_geom}</body>{collision_geom}")
    )
    assert (
        np.abs(single_geom.picture(on_top, SIDE_VIEW).astype(int) - separate_geoms.picture(on_top, SIDE_VIEW)).max() < 4
    )


def test_image_is_independent_of_initial_object_pose():
    rasterizer_a, qpos = create_room(BALL_XML)
    rasterizer_b, _ = create_room(BALL_XML.replace("0 0 .05", ".5 .2 .05"))
    assert np.array_equal(rasterizer_a.picture(qpos, SIDE_VIEW), rasterizer_b.picture(qpos, SIDE_VIEW))
