"""Updates geom transforms from body poses, and positions a blob shadow under each free body."""

import math

import mujoco
import numpy as np

from datagen.render.kernels.model_geometry import BOX, CYLINDER, PLANE, GeomBoxes
from datagen.render.kernels.simd import StructRecord, jit_inline, jit_kernel

_MAX_SHADOW_DISTANCE_M = 0.3  # A body higher than this above a surface casts no shadow.
_MAX_SHADOW_OPACITY = 0.5

# The bounding box of a shadow caster, or of a geom that can receive a shadow.
SHADOW_BOX_DTYPE = np.dtype(
    [
        ("local_transform", np.float32, (3, 4)),
        ("world_transform", np.float32, (3, 4)),
        ("half_size", np.float32, 3),
        ("body_id", np.int32),
    ]
)


def get_free_body_ids(model: mujoco.MjModel) -> np.ndarray:
    return np.asarray(model.jnt_bodyid[model.jnt_type == mujoco.mjtJoint.mjJNT_FREE.value])


def build_shadow_boxes(
    model: mujoco.MjModel, boxes: GeomBoxes, visible_ids: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the shadow casters and shadow receivers, as `SHADOW_BOX_DTYPE` arrays.

    A free body's caster is its largest geom in `visible_ids`. The shadow falls on the highest horizontal receiver
    below it, whether or not that geom is visible.
    """
    volumes = boxes.half_size[visible_ids].prod(axis=1)
    body_ids = model.geom_bodyid[visible_ids]
    caster_body_ids = np.intersect1d(get_free_body_ids(model), body_ids)
    casters = [visible_ids[np.argmax(volumes * (body_ids == body_id))] for body_id in caster_body_ids]
    has_flat_top = np.isin(model.geom_type, (BOX, CYLINDER, PLANE))
    receivers = np.flatnonzero(has_flat_top & ~np.isin(model.geom_bodyid, get_free_body_ids(model)))
    return _build_box_records(model, boxes, np.array(casters, int)), _build_box_records(model, boxes, receivers)


def _build_box_records(model: mujoco.MjModel, boxes: GeomBoxes, geom_ids: np.ndarray) -> np.ndarray:
    records = np.zeros(len(geom_ids), SHADOW_BOX_DTYPE)
    records["local_transform"] = boxes.local_transform[geom_ids]
    records["half_size"] = boxes.half_size[geom_ids]
    records["body_id"] = model.geom_bodyid[geom_ids]
    return records


@jit_kernel
def update_body_transforms(
    xpos: np.ndarray,
    xmat: np.ndarray,
    tolerance: float,
    version: int,
    body_transforms: np.ndarray,
    body_versions: np.ndarray,
) -> None:
    """Copy each pose that changed by more than `tolerance` into `body_transforms` (nbody, 3, 4).

    The entries of those bodies in `body_versions` are set to `version`.
    """
    for body_id in range(len(body_transforms)):
        change = 0.0
        for row in range(3):
            change = max(change, abs(xpos[body_id, row] - body_transforms[body_id, row, 3]))
            for column in range(3):
                change = max(change, 0.3 * abs(xmat[body_id, 3 * row + column] - body_transforms[body_id, row, column]))
        if change > tolerance:
            body_versions[body_id] = version
            for row in range(3):
                body_transforms[body_id, row, 3] = xpos[body_id, row]
                for column in range(3):
                    body_transforms[body_id, row, column] = xmat[body_id, 3 * row + column]


@jit_inline
def compose_transforms(outer: np.ndarray, inner: np.ndarray, out: np.ndarray) -> None:
    """Write the product of the (3, 4) affine transforms `outer` and `inner` to `out`."""
    for row in range(3):
        for column in range(4):
            value = (
                outer[row, 0] * inner[0, column] + outer[row, 1] * inner[1, column] + outer[row, 2] * inner[2, column]
            )
            out[row, column] = value + outer[row, 3] if column == 3 else value


@jit_kernel
def update_geom_transforms(
    geoms: np.ndarray,
    casters: np.ndarray,
    receivers: np.ndarray,
    body_transforms: np.ndarray,
    body_versions: np.ndarray,
    version: int,
) -> None:
    """Update the geoms and shadows of the bodies that moved at `version`. `geoms` ends with one shadow per caster."""
    visible_count = len(geoms) - len(casters)
    for geom in geoms[:visible_count]:
        if body_versions[geom.body_id] == version:
            compose_transforms(body_transforms[geom.body_id], geom.local_transform, geom.world_transform)
            geom.version = version
    for receiver in receivers:
        if body_versions[receiver.body_id] == version:
            compose_transforms(body_transforms[receiver.body_id], receiver.local_transform, receiver.world_transform)
    for index, caster in enumerate(casters):
        shadow = geoms[visible_count + index]
        if body_versions[caster.body_id] == version or (
            shadow.body_id >= 0 and body_versions[shadow.body_id] == version
        ):
            compose_transforms(body_transforms[caster.body_id], caster.local_transform, caster.world_transform)
            _position_shadow(caster, receivers, shadow)
            shadow.version = version


@jit_inline
def _compute_ellipsoid_extent(box: StructRecord, x: float, y: float, z: float) -> float:
    """Return the half extent, along the direction (`x`, `y`, `z`), of the ellipsoid inscribed in `box`."""
    squared_extent = 0.0
    for axis in range(3):
        squared_extent += (
            (box.world_transform[0, axis] * x + box.world_transform[1, axis] * y + box.world_transform[2, axis] * z)
            * box.half_size[axis]
        ) ** 2
    return math.sqrt(squared_extent)


@jit_inline
def _position_shadow(caster: StructRecord, receivers: np.ndarray, shadow: StructRecord) -> None:
    """Put `shadow` on the highest of `receivers` below `caster`, aligned with the caster's longest horizontal axis."""
    x, y, z = caster.world_transform[0, 3], caster.world_transform[1, 3], caster.world_transform[2, 3]
    half_height = _compute_ellipsoid_extent(caster, 0.0, 0.0, 1.0)
    shadow.body_id = -1
    surface_z = z - half_height - _MAX_SHADOW_DISTANCE_M
    for receiver in receivers:
        transform = receiver.world_transform
        half_size = receiver.half_size
        top_z = transform[2, 3] + half_size[2]
        dx = x - transform[0, 3]
        dy = y - transform[1, 3]
        if surface_z < top_z < z and transform[2, 2] > 0.999:
            local_x = dx * transform[0, 0] + dy * transform[1, 0]
            local_y = dx * transform[0, 1] + dy * transform[1, 1]
            if abs(local_x) <= half_size[0] and abs(local_y) <= half_size[1]:
                shadow.body_id = receiver.body_id
                surface_z = top_z
    cos = 1.0
    sin = 0.0
    longest_extent = 0.0
    for axis in range(3):
        horizontal_length = math.hypot(caster.world_transform[0, axis], caster.world_transform[1, axis])
        if horizontal_length * caster.half_size[axis] > longest_extent:
            cos = caster.world_transform[0, axis] / horizontal_length
            sin = caster.world_transform[1, axis] / horizontal_length
            longest_extent = horizontal_length * caster.half_size[axis]
    clearance = max(z - half_height - surface_z, 0.0)
    shadow.penumbra_m = 0.006 + 0.4 * min(half_height, 0.05) + 0.3 * clearance
    shadow.shadow_opacity = _MAX_SHADOW_OPACITY * (1 - clearance / _MAX_SHADOW_DISTANCE_M) ** 2
    shadow.half_size[0] = _compute_ellipsoid_extent(caster, cos, sin, 0.0) + shadow.penumbra_m
    shadow.half_size[1] = _compute_ellipsoid_extent(caster, -sin, cos, 0.0) + shadow.penumbra_m
    shadow_transform = shadow.world_transform
    shadow_transform[0, 0] = cos
    shadow_transform[0, 1] = -sin
    shadow_transform[0, 3] = x
    shadow_transform[1, 0] = sin
    shadow_transform[1, 1] = cos
    shadow_transform[1, 3] = y
    shadow_transform[2, 2] = 1.0
    shadow_transform[2, 3] = surface_z
