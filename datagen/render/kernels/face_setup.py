"""Primitive setup: edge functions, attribute planes and vertex lighting for a batch of faces."""

import math

import numpy as np

from datagen.render.kernels.culling import (
    compute_pixel_bounds,
    create_empty_extent,
    expand_extent,
    expand_extent_at_near_plane,
)
from datagen.render.kernels.dtypes import NEAR_PLANE_M
from datagen.render.kernels.simd import (
    SimdVector,
    StructRecord,
    cross,
    dot,
    fabs,
    jit_inline,
    load3,
    mask_to_bits,
    maximum,
    minimum,
    sqrt,
    store,
    store3,
    subtract,
    transform_point,
)

_KEY_LIGHT = (0.36, 0.22, 0.907)  # Toward a directional light that is the same everywhere.
_FILL_LIGHT = (-0.62, 0.7, 0.35)
SIDE_AXES = np.array([(1, 2), (0, 2), (0, 1)])  # The u and v axes of a box side, indexed by its normal's axis.


@jit_inline
def _compute_edge_function(a: SimdVector, b: SimdVector) -> SimdVector:
    """Return the edge function from `a` to `b`. Swapping them negates it exactly, so shared edges are watertight."""
    return cross(subtract(b, a), (a[0] + b[0], a[1] + b[1], a[2] + b[2]))


@jit_inline
def _scale_vector(vector: SimdVector, factor: SimdVector) -> SimdVector:
    return vector[0] * factor, vector[1] * factor, vector[2] * factor


@jit_inline
def set_up_faces(batch: StructRecord, geom: StructRecord, camera: StructRecord, setup: StructRecord) -> int:
    """Write the edge functions, barycentrics, depth planes and bounds of `batch` to `setup`.

    Returns a bit mask of the faces that are front-facing and in view.
    """
    a = transform_point(geom.projection, load3(batch.vertices, 0))
    b = transform_point(geom.projection, load3(batch.vertices, 1))
    c = transform_point(geom.projection, load3(batch.vertices, 2))
    normal = cross(subtract(b, a), subtract(c, a))
    signed_volume = dot(normal, a)
    visible_faces = mask_to_bits(signed_volume < -1e-12)
    if not visible_faces:
        return 0
    d = transform_point(geom.projection, load3(batch.vertices, 3))
    extent = expand_extent(expand_extent(create_empty_extent(), a, a[2] >= NEAR_PLANE_M), b, b[2] >= NEAR_PLANE_M)
    extent = expand_extent(expand_extent(extent, c, c[2] >= NEAR_PLANE_M), d, d[2] >= NEAR_PLANE_M)
    depth = minimum(minimum(a[2], b[2]), minimum(c[2], d[2]))
    if mask_to_bits(depth < NEAR_PLANE_M):
        extent = expand_extent_at_near_plane(expand_extent_at_near_plane(extent, a, b), b, c)
        extent = expand_extent_at_near_plane(expand_extent_at_near_plane(extent, c, d), d, a)
    bounds = compute_pixel_bounds(extent, camera)
    visible_faces &= mask_to_bits((bounds[0] <= bounds[1]) & (bounds[2] <= bounds[3]))
    if not visible_faces:
        return 0
    for side in range(4):
        store(setup.bounds, side, bounds[side])
    edge_ab = _compute_edge_function(a, b)
    store3(setup.edge_functions, 0, edge_ab)
    store3(setup.edge_functions, 1, _compute_edge_function(b, c))
    store3(setup.edge_functions, 2, _compute_edge_function(c, d))
    store3(setup.edge_functions, 3, _compute_edge_function(d, a))
    scale = 1.0 / signed_volume
    store3(setup.barycentrics, 0, _scale_vector(_compute_edge_function(c, a), scale * -0.5))
    store3(setup.barycentrics, 1, _scale_vector(edge_ab, scale * -0.5))
    store3(setup.attribute_planes, 0, _scale_vector(normal, scale * geom.depth_bias))
    store(setup.attribute_limits, 0, geom.depth_bias / maximum(depth, NEAR_PLANE_M))
    return int(visible_faces)


@jit_inline
def _rotate_to_world(geom: StructRecord, vector: SimdVector) -> SimdVector:
    world = geom.world_transform
    return dot(vector, world[0]), dot(vector, world[1]), dot(vector, world[2])


@jit_inline
def _light_vertex(batch: StructRecord, vertex: int, geom: StructRecord, camera: StructRecord) -> SimdVector:
    """Return the diffuse light, specular light and depth at `vertex` of each face in `batch`."""
    local_normal = load3(batch.normals, vertex)
    position = load3(batch.vertices, vertex)
    half_size = geom.half_size
    normal = _rotate_to_world(
        geom,
        (
            local_normal[0] * (1 / half_size[0]),
            local_normal[1] * (1 / half_size[1]),
            local_normal[2] * (1 / half_size[2]),
        ),
    )
    normal = _scale_vector(normal, 1.0 / sqrt(dot(normal, normal) + 1e-20))
    key_cosine = dot(normal, _KEY_LIGHT)
    diffuse = 0.74 + 0.07 * normal[2] + 0.19 * maximum(key_cosine, -0.1) + 0.06 * fabs(dot(normal, _FILL_LIGHT))
    specular = diffuse * 0.0
    if geom.is_curved:
        offset = _rotate_to_world(
            geom, (position[0] * half_size[0], position[1] * half_size[1], position[2] * half_size[2])
        )
        to_eye = subtract(subtract(camera.position, geom.world_transform[:, 3]), offset)
        to_eye = _scale_vector(to_eye, 1.0 / sqrt(dot(to_eye, to_eye)))
        view_cosine = maximum(dot(normal, to_eye), 0.0)
        if geom.fill_ratio < 0.85:  # Rounded shapes darken toward their silhouette.
            diffuse *= 1.04 - 0.3 * (1.0 - view_cosine) * (1.0 - view_cosine) * (
                1.0 - maximum(normal[2] * 4.0 - 3.0, 0.0)
            )
        lobe = maximum(0.55 * view_cosine + 0.55 * key_cosine, 0.0) / sqrt(
            0.605 + 0.605 * dot(to_eye, _KEY_LIGHT) + 1e-6
        )
        for _ in range(5):
            lobe *= lobe
        # Brighter colors get a weaker highlight, so that white does not clip.
        specular = lobe * (geom.specular * (135 - 0.16 * (geom.rgb[0] + geom.rgb[1] + geom.rgb[2])))
    return maximum(diffuse, geom.emission), specular, dot(position, geom.projection[2]) + geom.projection[2, 3]


@jit_inline
def compute_vertex_lighting(batch: StructRecord, geom: StructRecord, camera: StructRecord, setup: StructRecord) -> None:
    """Light the vertices of `batch`, and write the diffuse and specular planes and their limits to `setup`."""
    a = _light_vertex(batch, 0, geom, camera)
    b = _light_vertex(batch, 1, geom, camera)
    c = _light_vertex(batch, 2, geom, camera)
    weight_b = _scale_vector(load3(setup.barycentrics, 0), b[2])
    weight_c = _scale_vector(load3(setup.barycentrics, 1), c[2])
    for attribute in range(2):
        u = _scale_vector(weight_b, b[attribute] - a[attribute])
        v = _scale_vector(weight_c, c[attribute] - a[attribute])
        store3(setup.attribute_planes, 1 + attribute, (u[0] + v[0], u[1] + v[1], u[2] + v[2] + a[attribute]))
        store(setup.attribute_limits, 2 + attribute, maximum(a[attribute], maximum(b[attribute], c[attribute])))
    store(setup.attribute_limits, 1, minimum(a[0], minimum(b[0], c[0])))


@jit_inline
def _write_uv_plane(
    face: StructRecord, component: int, setup: StructRecord, lane: int, values: SimdVector, scale: float, offset: float
) -> None:
    a, b, c = values[0] * scale + offset, values[1] * scale + offset, values[2] * scale + offset
    for term in range(3):
        weighted_deltas = (b - a) * setup.barycentrics[0, term, lane] + (c - a) * setup.barycentrics[1, term, lane]
        face.uv_planes[component, term] = a * face.inverse_depth[term] + weighted_deltas


@jit_inline
def _get_vertex_components(array: np.ndarray, axis: int, lane: int) -> SimdVector:
    return array[0, axis, lane], array[1, axis, lane], array[2, axis, lane]


@jit_inline
def _get_vertex(batch: StructRecord, vertex: int, lane: int) -> SimdVector:
    return batch.vertices[vertex, 0, lane], batch.vertices[vertex, 1, lane], batch.vertices[vertex, 2, lane]


@jit_inline
def write_face_record(
    batch: StructRecord, lane: int, geom: StructRecord, setup: StructRecord, face: StructRecord
) -> None:
    """Write the shading inputs of the face in `lane` of `batch` to `face`.

    Texture and lightmap coordinates are box-projected from the side that is closest to the face's normal.
    """
    for term in range(3):
        face.inverse_depth[term] = setup.attribute_planes[0, term, lane]
        face.diffuse[term] = setup.attribute_planes[1, term, lane]
        face.specular[term] = setup.attribute_planes[2, term, lane]
    for limit in range(4):
        face.attribute_limits[limit] = setup.attribute_limits[limit, lane]
    a = _get_vertex(batch, 0, lane)
    half_size = geom.half_size
    cube_normal = cross(subtract(_get_vertex(batch, 1, lane), a), subtract(_get_vertex(batch, 2, lane), a))
    normal = cube_normal[0] / half_size[0], cube_normal[1] / half_size[1], cube_normal[2] / half_size[2]
    x, y, z = abs(normal[0]), abs(normal[1]), abs(normal[2])
    axis = 2 if z >= max(x, y) else (0 if x >= y else 1)  # The dominant axis of the normal.
    side = 2 * axis + (normal[axis] > 0)
    chart = geom.charts[side]
    face.chart_index = side if chart.column_count else -1
    for component in range(2):
        uv_axis = SIDE_AXES[axis, component]
        positions = _get_vertex_components(batch.vertices, uv_axis, lane)
        if geom.has_mesh_uv:
            _write_uv_plane(face, component, setup, lane, _get_vertex_components(batch.uv, component, lane), 1.0, 0.0)
        else:
            sign = 1.0 if component == 0 else -1.0  # Image rows run downward.
            scale = sign * geom.uv_scale[component, uv_axis]
            offset = sign * geom.uv_offset[component, uv_axis]
            _write_uv_plane(face, component, setup, lane, positions, scale, offset)
        chart_center = ((chart.row_count if component else chart.column_count) - 1) / 2
        _write_uv_plane(face, 2 + component, setup, lane, positions, chart_center, chart_center)
    faces_up = dot(normal, geom.world_transform[2]) > 0.98 * math.sqrt(dot(normal, normal))
    world_z = geom.world_transform[2, 3] + dot(
        (a[0] * half_size[0], a[1] * half_size[1], a[2] * half_size[2]), geom.world_transform[2]
    )
    face.world_z = world_z if faces_up else math.nan
