"""The layout of every furniture kind agrees with its parts, at any size."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen.render.raster import Rasteriser
from datagen.render.view import look_at
from datagen.world.catalog import FURNITURE, get_kinds_with_tag, get_layout
from datagen.world.geometry import make_bounding_box
from datagen.world.house import Furniture, SceneObject
from tests.catalog.helpers import (
    compute_bounds,
    compute_solid_bounds,
    contains_bounds,
    get_solid_parts,
    make_single_room_house,
    overlaps_bounds,
)

SCALE_FACTOR = st.floats(0.45, 2.2)


def scale_default_size(name, scale):
    return tuple(length * factor for length, factor in zip(FURNITURE[name].size, scale, strict=True))


def assert_parts_fit_layout(parts, layout, size):
    assert all(min(part.size) > 0 for part in parts)
    allowed_bounds = (make_bounding_box(size), *layout.blocks)
    for part in parts:
        assert any(contains_bounds(bounds, compute_bounds(part), tolerance=0.09) for bounds in allowed_bounds)
    for bounds in compute_solid_bounds(parts):
        assert any(contains_bounds(block, bounds) for block in layout.blocks)


def assert_surfaces_are_supported_and_clear(parts, layout):
    solid_bounds = compute_solid_bounds(parts)
    for lo, hi, z in layout.surfaces:
        assert any(contains_bounds(bounds, ((*lo, z), (*hi, z))) for bounds in solid_bounds)
        assert not any(overlaps_bounds(block, ((*lo, z), (*hi, z + 0.3))) for block in layout.blocks)


def assert_mechanism_matches_parts(moving, mechanism):
    moving_bounds = compute_solid_bounds(moving)
    assert all(contains_bounds(mechanism.bounds, bounds) for bounds in moving_bounds)
    assert any(contains_bounds(bounds, (mechanism.handle, mechanism.handle)) for bounds in moving_bounds)


def assert_compartment_is_empty_with_floor(fixed, moving, compartment):
    lo, hi = compartment.box
    assert not any(overlaps_bounds(bounds, (lo, hi)) for bounds in compute_solid_bounds([*fixed, *moving]))
    floor = (lo, (*hi[:2], lo[2]))
    candidate_parts = moving if compartment.moves else fixed
    assert any(contains_bounds(bounds, floor) for bounds in compute_solid_bounds(candidate_parts))


@pytest.mark.parametrize("name", FURNITURE)
@settings(max_examples=12, derandomize=True, deadline=None)
@given(st.tuples(SCALE_FACTOR, SCALE_FACTOR, SCALE_FACTOR), st.integers(1, 10**6))
def test_layout_agrees_with_parts_in_any_size_and_style(name, scale, style):
    kind = FURNITURE[name]
    size = scale_default_size(name, scale)
    layout = kind.build_layout(size)
    fixed, moving = kind.build_parts(size, style)
    parts = [*fixed, *moving]
    reference = kind.build_parts(size, 0)

    assert get_solid_parts(parts) == get_solid_parts([*reference.fixed, *reference.moving])
    assert_parts_fit_layout(parts, layout, size)
    assert_surfaces_are_supported_and_clear(parts, layout)
    assert bool(moving) == (layout.mechanism is not None)
    if layout.mechanism:
        assert_mechanism_matches_parts(moving, layout.mechanism)
    if layout.compartment:
        assert_compartment_is_empty_with_floor(fixed, moving, layout.compartment)


@pytest.mark.parametrize("name", FURNITURE)
def test_tags_match_layout_at_default_size(name):
    kind = FURNITURE[name]
    layout = kind.build_layout(kind.size)
    assert ("receptacle" in kind.tags) == (layout.compartment is not None)
    assert ("fixture" in kind.tags) == bool(layout.mechanism and layout.mechanism.pinched)
    assert ("appliance" in kind.tags) == bool(layout.mechanism and layout.mechanism.name == "button")
    assert layout.surfaces or not kind.tags & {"surface", "table"}


@pytest.mark.parametrize(("name", "size"), [("SideTable", (0.2, 0.3, 0.5)), ("Fridge", (0.6, 0.6, 0.9))])
def test_undersized_furniture_has_no_mechanism(name, size):
    assert FURNITURE[name].build_layout(size).mechanism is None


def test_every_kind_loads_in_mujoco(load_scene):
    furniture = [Furniture(name, name, 0, (5, 5, 0), 0, kind.size, 3) for name, kind in FURNITURE.items()]
    model = load_scene(make_single_room_house(furniture)).model
    assert all(model.body(name).geomnum[0] > 0 for name in FURNITURE)


@pytest.mark.parametrize("scale", [(1, 1, 1), (1.2, 1.5, 0.9)])
@pytest.mark.parametrize("name", get_kinds_with_tag("receptacle"))
def test_receptacle_contents_are_visible_only_when_open(load_scene, name, scale):
    receptacle = Furniture("receptacle", name, 0, (5, 4, 0), 0, scale_default_size(name, scale))
    layout = get_layout(receptacle)
    lo, hi = layout.compartment.box
    cup_positions = product((lo[0] + 0.04, hi[0] - 0.03), np.linspace(lo[1] + 0.04, hi[1] - 0.04, 6))
    cups = [
        SceneObject(f"cup{i}", "Cup", 0, receptacle.transform_to_world((*xy, lo[2])), 0)
        for i, xy in enumerate(cup_positions)
    ]
    scene = load_scene(make_single_room_house([receptacle], cups))
    model = scene.model
    rasteriser = Rasteriser(model)
    is_cup_geom = np.isin(model.geom_bodyid, [model.body(cup.name).id for cup in cups])
    target = receptacle.transform_to_world((hi[0], 0, lo[2]))
    camera_offsets = product((0.0, 0.3, 1.0), (-1.0, -0.3, 0.0, 0.3, 1.0), (0.05, 0.12, 0.4, 1.3))
    views = [look_at(np.add(target, offset), target, 70) for offset in camera_offsets if offset[0] or offset[2] > 1]

    def count_cup_pixels(joint_position):
        qpos = model.qpos0.copy()
        qpos[scene.qpos_addresses["receptacle"]] = joint_position
        if layout.compartment.moves:
            for cup in cups:
                qpos[scene.qpos_addresses[cup.name]] += joint_position
        return sum(rasteriser.compute_geom_areas(qpos, view)[is_cup_geom].sum() for view in views)

    assert count_cup_pixels(0.0) == 0
    assert count_cup_pixels(layout.mechanism.travel) > 10_000
