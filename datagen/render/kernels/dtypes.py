"""The structured dtypes that the rasterizer's kernels share.

An image is divided into tiles of 4x4 blocks. A block has 4x4 pixels, and a pixel has four samples. In view space, x
and y are pixel coordinates multiplied by depth, and z is depth. Inverse depth (1 / z) is linear in screen space. A
plane (a, b, c) is the function a x + b y + c of the pixel coordinates.
"""

import numpy as np

from datagen.render.kernels.simd import LANE_COUNT

TILE_PX = 16
NEAR_PLANE_M = 0.005
LOD_COUNT = 4
MAX_SHADOWS_PER_TILE = 47

_F32 = np.float32
_I32 = np.int32

# 16 faces of a shape that is normalized to the cube [-1, 1]³. A triangle's fourth vertex repeats its first.
FACE_BATCH_DTYPE = np.dtype(
    [("vertices", _F32, (4, 3, LANE_COUNT)), ("normals", _F32, (3, 3, LANE_COUNT)), ("uv", _F32, (3, 2, LANE_COUNT))]
)

# The lightmap of one of the six sides of a geom's box. `column_count` is 0 for a side without one.
LIGHTMAP_CHART_DTYPE = np.dtype(
    [("atlas_offset", _I32), ("column_count", _I32), ("row_count", _I32), ("is_baked", _I32)]
)

# A visible geom, or the blob shadow of a free body, which is a flat box without faces.
GEOM_DTYPE = np.dtype(
    [
        ("world_transform", _F32, (3, 4)),  # The rotation and position of its bounding box.
        ("half_size", _F32, (3,)),
        ("version", _I32),  # The pose version at which it last moved.
        ("projection", _F32, (3, 4)),  # From the normalized cube to view space.
        ("bounds", _I32, (4,)),  # First and last pixel column, then row; empty when it is out of view.
        ("max_inverse_depth", _F32),  # At the nearest corner of its box.
        ("depth_bias", _F32),  # Scales inverse depth, so that the smaller of two coplanar geoms is in front.
        ("lod_batch_ranges", _I32, (LOD_COUNT, 2)),  # Start and stop indices, finest level of detail first.
        ("lod_errors_m", _F32, (LOD_COUNT,)),  # The geometric error of each level of detail.
        ("id", _I32),  # The MuJoCo geom id; -1 for a shadow.
        ("body_id", _I32),  # For a shadow, the body that receives it, or -1.
        ("weld_id", _I32),  # Geoms with the same id are rigidly attached to each other.
        ("local_transform", _F32, (3, 4)),  # Its bounding box in its body's frame.
        ("rgb", _F32, (3,)),
        ("specular", _F32),
        ("emission", _F32),
        ("is_curved", _I32),
        ("texture_offset", _I32),  # The index of its first texel, or -1.
        ("texture_size", _I32),
        ("has_chroma", _I32),  # Whether the texture stores chroma as well as luminance.
        ("has_mesh_uv", _I32),
        ("uv_scale", _F32, (2, 3)),  # Per texture axis, the repeats per unit of the cube's x, y or z.
        ("uv_offset", _F32, (2, 3)),
        ("fill_ratio", _F32),  # Its volume divided by that of its bounding box.
        ("shadow_opacity", _F32),
        ("penumbra_m", _F32),
        ("charts", LIGHTMAP_CHART_DTYPE, (6,)),
    ]
)

# The screen-space setup of one face batch for one camera.
FACE_SETUP_DTYPE = np.dtype(
    [
        ("edge_functions", _F32, (4, 3, LANE_COUNT)),  # Planes that are positive inside the face.
        ("barycentrics", _F32, (2, 3, LANE_COUNT)),  # Planes of the second and third vertex's weight over depth.
        ("attribute_planes", _F32, (3, 3, LANE_COUNT)),  # Inverse depth, diffuse light, specular light.
        ("attribute_limits", _F32, (4, LANE_COUNT)),  # Max inverse depth, min and max diffuse, max specular.
        ("bounds", _I32, (4, LANE_COUNT)),
    ]
)

# The inputs for deferred shading of one face.
FACE_DTYPE = np.dtype(
    [
        ("inverse_depth", _F32, (3,)),
        ("diffuse", _F32, (3,)),
        ("specular", _F32, (3,)),
        ("attribute_limits", _F32, (4,)),
        ("uv_planes", _F32, (4, 3)),  # Planes of texture u, v and chart column, row, each divided by depth.
        ("geom_index", _I32),
        ("chart_index", _I32),  # The side of the geom's box, or -1 if it has no lightmap.
        ("world_z", _F32),  # NaN unless the face is horizontal and faces up.
    ]
)

# The samples of one block. A non-negative `payload` is a face index. A negative one encodes a shaded color, as
# -1 - color, or a geom index, as -2 - index.
SAMPLES_DTYPE = np.dtype([("inverse_depth", _F32, (4, LANE_COUNT)), ("payload", _I32, (4, LANE_COUNT))])
NO_FACE = -1
MULTISAMPLE_OFFSET = 1 << 30  # A block's `payload` at or above this is this offset plus a sample pool index.
TILE_DTYPE = np.dtype(
    [
        ("min_inverse_depth", _F32, (LANE_COUNT,)),  # Per-block bounds for the hierarchical depth test.
        ("max_inverse_depth", _F32, (LANE_COUNT,)),
        ("payload", _I32, (LANE_COUNT,)),
        ("sample_slots", _I32, (LANE_COUNT,)),  # Each block's index in the sample pool, or -1.
        ("shadow_count", _I32),
        ("shadow_indices", _I32, (MAX_SHADOWS_PER_TILE,)),
    ]
)
USAGE_COUNTS_DTYPE = np.dtype([("face_count", _I32), ("sample_block_count", _I32)])

# `projection` maps world to view space, and `ray_matrix` maps (x, y, 1) to a world direction of depth 1.
CAMERA_DTYPE = np.dtype(
    [
        ("projection", _F32, (3, 4)),
        ("ray_matrix", _F32, (3, 3)),
        ("position", _F32, (3,)),
        ("focal_px", _F32),
        ("width", _I32),
        ("height", _I32),
        ("sample_offsets", _F32, (4, 2)),  # Relative to the pixel center.
    ]
)
