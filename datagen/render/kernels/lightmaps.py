"""Bakes direct light and ambient occlusion into lightmaps by ray casting.

Each side of a box-like geom has a chart in the atlas, which is baked when it first becomes visible. Only geoms with
the same `weld_id` occlude a surface, so a movable body never affects the lighting of another. Sampling is
interleaved: each texel of a 4x4 patch casts different rays, and a 4x4 blur combines them.
"""

from typing import NamedTuple

import mujoco
import numpy as np

from datagen.render.kernels.face_setup import SIDE_AXES
from datagen.render.kernels.geom_transforms import get_free_body_ids
from datagen.render.kernels.simd import (
    LANE_COLUMNS,
    LANE_COUNT,
    LANE_ROWS,
    SimdVector,
    StructRecord,
    allocate_aligned,
    count_trailing_zeros,
    dot,
    fabs,
    jit_inline,
    jit_kernel,
    load,
    load3,
    mask_to_bits,
    maximum,
    minimum,
    splat,
    sqrt,
    store,
    store_square,
    transform_point,
    where,
)

LIGHT_SCALE = 200.0  # The lightmap byte that stands for a factor of 1.
_TEXEL_SIZE_M = 0.03
_MAX_CHART_SIZE = 256
_OCCLUSION_RANGE_M = 0.75  # The maximum distance of an occluder.
_LIGHT_RANGE_M = 5.5
_LIGHT_RADIUS_M = 0.4
_AMBIENT_INTENSITY = 0.95
_DIRECT_INTENSITY = 0.44
_OCCLUSION_STRENGTH = 0.62
# Upward-facing surfaces get brighter with height, so that a tabletop contrasts with the floor.
_FLOOR_GAIN = 0.8
_GAIN_PER_M = 0.3
_MAX_GAIN = 0.92
_MEAN_DIRECT_LIGHT = 0.2  # The direct light on a movable part, independent of its pose.

# A batch of 16 boxes that block light.
_OCCLUDER_BATCH_DTYPE = np.dtype(
    [
        ("world_to_local", np.float32, (3, 4, LANE_COUNT)),
        ("half_size", np.float32, (1, 3, LANE_COUNT)),
        ("weld_id", np.int32, LANE_COUNT),
    ]
)


def _sample_hemisphere(ray_count: int) -> np.ndarray:
    """Return cosine-weighted directions of shape (`ray_count`, 3, 16), stratified overall and within each lane."""
    bayer_order = np.array([0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5])
    ray = np.arange(ray_count)[:, None]
    radius_squared = (ray + (bayer_order + 0.5) / LANE_COUNT) / ray_count
    angle = 2 * np.pi * (ray * 0.618034 + bayer_order * 0.754878)
    return np.stack(
        [radius_squared**0.5 * np.cos(angle), radius_squared**0.5 * np.sin(angle), (1 - radius_squared) ** 0.5], 1
    ).astype(np.float32)


_OCCLUSION_RAYS = _sample_hemisphere(12)
_SHADOW_RAYS = _sample_hemisphere(3)


class Lightmaps(NamedTuple):
    atlas: np.ndarray
    rest_transforms: np.ndarray  # (geoms, 3, 4): world transforms at `qpos0`.
    occluders: np.ndarray
    light_positions: np.ndarray  # (n, 3)
    scratch: np.ndarray  # (4, _MAX_CHART_SIZE + 4, _MAX_CHART_SIZE + 4)


def allocate_lightmaps(model: mujoco.MjModel, geoms: np.ndarray) -> Lightmaps:
    """Assign the charts of `geoms` their ranges in the atlas, and return the buffers for baking them."""
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    mujoco.mj_camlight(model, data)
    rest_transforms = data.xmat[geoms["body_id"]].reshape(-1, 3, 3) @ geoms["local_transform"]
    rest_transforms[:, :, 3] += data.xpos[geoms["body_id"]]
    half_size = geoms["half_size"]
    fill_ratio = geoms["fill_ratio"]
    # Static geoms, and the parts that are hinged to them or slide on them.
    is_fixture = model.body_weldid[model.body_parentid[geoms["weld_id"]]] == 0
    is_fixture &= (geoms["id"] >= 0) & (geoms["emission"] == 0) & ~np.isin(geoms["weld_id"], get_free_body_ids(model))
    is_disk = (fill_ratio > 0.7) & (half_size[:, 2] < 0.3 * half_size[:, :2].min(axis=1))
    has_lightmap = is_fixture & ((fill_ratio > 0.85) | is_disk)
    chart_shapes = np.minimum(4 * np.ceil((2 * half_size / _TEXEL_SIZE_M + 1) / 4), _MAX_CHART_SIZE)[
        :, SIDE_AXES.repeat(2, axis=0)
    ]
    charts = geoms["charts"]
    charts["column_count"] = chart_shapes[..., 0] * has_lightmap[:, None]
    charts["row_count"] = chart_shapes[..., 1]
    texel_counts = charts["column_count"] * charts["row_count"]
    charts["atlas_offset"] = texel_counts.cumsum().reshape(texel_counts.shape) - texel_counts

    occluder_indices = np.flatnonzero(is_fixture & (fill_ratio > 0.3) & (np.median(half_size, axis=1) > 0.008))
    occluders = allocate_aligned(-(-len(occluder_indices) // LANE_COUNT), _OCCLUDER_BATCH_DTYPE)
    occluders["weld_id"] = -1
    batch, lane = np.divmod(np.arange(len(occluder_indices)), LANE_COUNT)
    inverse_rotations = rest_transforms[occluder_indices, :, :3].transpose(0, 2, 1)
    occluders["world_to_local"][batch, :, :, lane] = np.concatenate(
        [inverse_rotations, -inverse_rotations @ rest_transforms[occluder_indices, :, 3:]], axis=2
    )
    occluders["half_size"][batch, 0, :, lane] = (
        half_size[occluder_indices] * np.minimum(fill_ratio[occluder_indices, None], 1) ** 0.4
    )
    occluders["weld_id"][batch, lane] = geoms["weld_id"][occluder_indices]
    scratch = np.zeros((4, _MAX_CHART_SIZE + 4, _MAX_CHART_SIZE + 4), np.float32)
    atlas = np.zeros(texel_counts.sum() + 1, np.int32)
    return Lightmaps(atlas, rest_transforms.astype(np.float32), occluders, data.light_xpos.astype(np.float32), scratch)


@jit_inline
def _transform_to_box_frames(world_to_local: np.ndarray, point: SimdVector) -> SimdVector:
    """Return `point` in the local frames of 16 boxes."""
    return (
        dot(load3(world_to_local, 0), point) + load(world_to_local, (0, 3)),
        dot(load3(world_to_local, 1), point) + load(world_to_local, (1, 3)),
        dot(load3(world_to_local, 2), point) + load(world_to_local, (2, 3)),
    )


@jit_inline
def _intersect_box(origin: SimdVector, direction: SimdVector, half_size: SimdVector) -> SimdVector:
    """Return the ray parameter at which a ray enters an origin-centered box, or infinity if it misses (slab test)."""
    t_enter = splat(0.0)
    t_exit = splat(np.inf)
    for axis in range(3):
        inverse_direction = 1.0 / (direction[axis] + 1e-12)
        t_center = (0.0 - origin[axis]) * inverse_direction
        t_radius = fabs(inverse_direction) * half_size[axis]
        t_enter = maximum(t_center - t_radius, t_enter)
        t_exit = minimum(t_center + t_radius, t_exit)
    return where(t_enter <= t_exit, t_enter, np.inf)


@jit_inline
def _intersect_occluder(occluders: StructRecord, lane: int, points: SimdVector, direction: SimdVector) -> SimdVector:
    transform = occluders.world_to_local[:, :, lane]
    local_direction = dot(direction, transform[0]), dot(direction, transform[1]), dot(direction, transform[2])
    return _intersect_box(transform_point(transform, points), local_direction, occluders.half_size[0, :, lane])


@jit_inline
def _extends_above_plane(batch: StructRecord, center: SimdVector, normal: SimdVector) -> SimdVector:
    """Return a mask of the boxes in `batch` that extend above a patch's plane. `center` is in their local frames."""
    half_size = load3(batch.half_size, 0)
    height = splat(0.0)
    for axis in range(3):
        slope = dot(load3(batch.world_to_local, axis), normal)
        height += fabs(slope) * half_size[axis] - slope * center[axis]
    return height > 0.0


@jit_inline
def _compute_ambient_occlusion(
    points: SimdVector, patch: StructRecord, weld_id: int, occluders: np.ndarray, distances: np.ndarray
) -> SimdVector:
    """Return the occlusion of `points` in [0, 1], and a weight that is 1 outside every occluder and 0 inside one."""
    center, radius, (tangent, bitangent, normal) = patch
    for ray in range(len(_OCCLUSION_RAYS)):
        store(distances, ray, _OCCLUSION_RANGE_M)
    for batch in occluders:
        local_center = _transform_to_box_frames(batch.world_to_local, center)
        half_size = load3(batch.half_size, 0)
        squared_distance = splat(0.0)
        for axis in range(3):
            axis_distance = maximum(fabs(local_center[axis]) - half_size[axis], 0.0)
            squared_distance += axis_distance * axis_distance
        candidates = mask_to_bits(
            (squared_distance < (radius + _OCCLUSION_RANGE_M) ** 2) & (load(batch.weld_id, 0) == weld_id)
        )
        if candidates:
            candidates &= mask_to_bits(_extends_above_plane(batch, local_center, normal))
        while candidates:
            for ray in range(len(_OCCLUSION_RAYS)):
                sample = load3(_OCCLUSION_RAYS, ray)
                direction = (
                    dot(sample, (tangent[0], bitangent[0], normal[0])),
                    dot(sample, (tangent[1], bitangent[1], normal[1])),
                    dot(sample, (tangent[2], bitangent[2], normal[2])),
                )
                distance = _intersect_occluder(batch, count_trailing_zeros(candidates), points, direction)
                store(distances, ray, minimum(distance, load(distances, ray)))
            candidates &= candidates - 1
    total = splat(0.0)
    for ray in range(len(_OCCLUSION_RAYS)):
        total += 1.0 - load(distances, ray) * (1 / _OCCLUSION_RANGE_M)
    return total * (1 / len(_OCCLUSION_RAYS)), where(load(distances, 0) > 0.0, 1.0, 0.0)


@jit_inline
def _compute_direct_light(
    points: SimdVector, patch: StructRecord, light_position: np.ndarray, occluders: np.ndarray, distances: np.ndarray
) -> SimdVector:
    """Return the light that `points` receive from an area light at `light_position`, with soft shadows."""
    center, radius, (_, _, normal) = patch
    to_light = light_position[0] - points[0], light_position[1] - points[1], light_position[2] - points[2]
    light_distance = sqrt(dot(to_light, to_light))
    cosine = dot(to_light, normal) / light_distance
    falloff = maximum(1.0 - light_distance * (1 / _LIGHT_RANGE_M), 0.0)
    intensity = falloff * (2.0 - falloff) * (0.3 + 0.7 * maximum(cosine, 0.0))
    if normal[2] > -0.9:  # Ceilings are exempt, so that a light also illuminates the one it hangs from.
        intensity = where(cosine > 0.0, intensity, 0.0)
    if not mask_to_bits(intensity > 0.0):
        return intensity
    t_max = 1.0 - _LIGHT_RADIUS_M / light_distance  # Rays stop short of the light, so its fixture casts no shadow.
    for ray in range(len(_SHADOW_RAYS)):
        store(distances, ray, 1.0)
    for batch in occluders:
        start = _transform_to_box_frames(batch.world_to_local, center)
        target = _transform_to_box_frames(batch.world_to_local, light_position)
        half_size = load3(batch.half_size, 0)
        margin = max(radius, 0.6 * _LIGHT_RADIUS_M)
        padded_half_size = half_size[0] + margin, half_size[1] + margin, half_size[2] + margin
        direction_local = target[0] - start[0], target[1] - start[1], target[2] - start[2]
        is_between = _intersect_box(start, direction_local, padded_half_size) < 1.0
        candidates = mask_to_bits(is_between & (load(batch.weld_id, 0) == 0))
        if candidates:
            candidates &= mask_to_bits(_extends_above_plane(batch, start, normal))
        while candidates:
            unblocked = 0
            for ray in range(len(_SHADOW_RAYS)):
                sample = load3(_SHADOW_RAYS, ray)
                direction = (
                    to_light[0] + sample[0] * _LIGHT_RADIUS_M,
                    to_light[1] + sample[1] * _LIGHT_RADIUS_M,
                    to_light[2],
                )
                distance = minimum(
                    _intersect_occluder(batch, count_trailing_zeros(candidates), points, direction),
                    load(distances, ray),
                )
                store(distances, ray, distance)
                unblocked |= mask_to_bits(distance > t_max)
            if not unblocked:
                return splat(0.0)
            candidates &= candidates - 1
    total = splat(0.0)
    for ray in range(len(_SHADOW_RAYS)):
        total += where(load(distances, ray) > t_max, intensity, 0.0)
    return total * (1 / len(_SHADOW_RAYS))


@jit_inline
def _get_axis(transform: np.ndarray, axis: int, sign: float) -> SimdVector:
    return transform[0, axis] * sign, transform[1, axis] * sign, transform[2, axis] * sign


@jit_inline
def _trace_chart(geom: StructRecord, side: int, transform: np.ndarray, lightmaps: Lightmaps) -> None:
    """Write weighted light to `lightmaps.scratch[0]` and the weights to `scratch[1]`, both offset by (2, 2)."""
    chart = geom.charts[side]
    axis = side >> 1
    u_axis = SIDE_AXES[axis, 0]
    v_axis = SIDE_AXES[axis, 1]
    tangent = _get_axis(transform, u_axis, 1.0)
    bitangent = _get_axis(transform, v_axis, 1.0)
    normal = _get_axis(transform, axis, 2.0 * (side & 1) - 1)
    du = 1.99 * geom.half_size[u_axis] / (chart.column_count - 1)
    dv = 1.99 * geom.half_size[v_axis] / (chart.row_count - 1)
    normal_offset = geom.half_size[axis] + 0.002
    for top in range(0, chart.row_count, 4):
        for left in range(0, chart.column_count, 4):
            u, v = (left + 2 - chart.column_count / 2) * du, (top + 2 - chart.row_count / 2) * dv
            center = (
                transform[0, 3] + u * tangent[0] + v * bitangent[0] + normal_offset * normal[0],
                transform[1, 3] + u * tangent[1] + v * bitangent[1] + normal_offset * normal[1],
                transform[2, 3] + u * tangent[2] + v * bitangent[2] + normal_offset * normal[2],
            )
            u_offsets = (load(LANE_COLUMNS, 0) - 1.5) * du
            v_offsets = (load(LANE_ROWS, 0) - 1.5) * dv
            points = (
                center[0] + u_offsets * tangent[0] + v_offsets * bitangent[0],
                center[1] + u_offsets * tangent[1] + v_offsets * bitangent[1],
                center[2] + u_offsets * tangent[2] + v_offsets * bitangent[2],
            )
            patch = center, 1.5 * (du + dv), (tangent, bitangent, normal)
            occlusion, outside = _compute_ambient_occlusion(
                points, patch, geom.weld_id, lightmaps.occluders, lightmaps.scratch[2]
            )
            direct = splat(0.0 if geom.weld_id == 0 and len(lightmaps.light_positions) else _MEAN_DIRECT_LIGHT)
            for light_index in range(len(lightmaps.light_positions) if geom.weld_id == 0 else 0):
                direct += _compute_direct_light(
                    points, patch, lightmaps.light_positions[light_index], lightmaps.occluders, lightmaps.scratch[2]
                )
            light = _AMBIENT_INTENSITY + _DIRECT_INTENSITY * direct / (1.0 + 0.5 * direct)
            light *= 1.0 - _OCCLUSION_STRENGTH * occlusion
            if normal[2] > 0.7:
                light *= min(_FLOOR_GAIN + _GAIN_PER_M * max(center[2], 0.0), _MAX_GAIN)
            weight = outside + 1e-3
            store_square(lightmaps.scratch[0], top + 2, left + 2, light * weight)
            store_square(lightmaps.scratch[1], top + 2, left + 2, weight)


@jit_inline
def _blur_into_atlas(chart: StructRecord, lightmaps: Lightmaps) -> None:
    """Blur the scratch images into the atlas range of `chart`, in the format of `pack_bilinear_neighbors`."""
    scratch = lightmaps.scratch
    rows = chart.row_count
    columns = chart.column_count
    for row in range(rows):
        for column in range(0, columns, LANE_COUNT):
            light = splat(0.0)
            weight = splat(0.0)
            for y in range(max(row - 2, 0), min(row + 3, rows)):
                for x in range(column - 2, column + 3):
                    position = load(LANE_COLUMNS, 0) + 4.0 * load(LANE_ROWS, 0) + x
                    tap_weight = (0.5 if abs(y - row) == 2 else 1.0) * (0.5 if abs(x - column) == 2 else 1.0)
                    tap_weights = where((position >= 0.0) & (position < columns), tap_weight, 0.0)
                    light += tap_weights * load(scratch, (0, y + 2, x + 2))
                    weight += tap_weights * load(scratch, (1, y + 2, x + 2))
            store(scratch, (3, row, column), minimum(light / weight * LIGHT_SCALE + 0.5, 255.0))
    for row in range(rows):
        current_row = scratch[3, row]
        next_row = scratch[3, min(row + 1, rows - 1)]
        for column in range(columns):
            right = min(column + 1, columns - 1)
            quad = (
                int(current_row[column])
                | int(current_row[right]) << 8
                | int(next_row[column]) << 16
                | int(next_row[right]) << 24
            )
            lightmaps.atlas[chart.atlas_offset + row * columns + column] = quad


@jit_kernel
def bake_lightmaps(faces: np.ndarray, geoms: np.ndarray, lightmaps: Lightmaps) -> None:
    """Bake each chart that one of `faces` uses, unless it is already baked."""
    for face in faces:
        geom = geoms[face.geom_index]
        if face.chart_index >= 0 and not geom.charts[face.chart_index].is_baked:
            _trace_chart(geom, face.chart_index, lightmaps.rest_transforms[face.geom_index], lightmaps)
            _blur_into_atlas(geom.charts[face.chart_index], lightmaps)
            geom.charts[face.chart_index].is_baked = 1
