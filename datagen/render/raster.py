"""A software rasterizer that renders any MuJoCo model on the CPU."""

from collections.abc import Container, Iterable, Iterator
from functools import cache, cached_property

import mujoco
import numpy as np

from datagen.render.kernels import (
    coverage,
    culling,
    dtypes,
    geom_transforms,
    lightmaps,
    model_geometry,
    readout,
    shading,
)
from datagen.render.kernels.dtypes import TILE_PX
from datagen.render.kernels.simd import LANE_COUNT, allocate_aligned
from datagen.render.view import Camera, Viewpoint, get_viewpoint, update_kinematics

# Sample offsets from the pixel center: 4x rotated-grid multisampling, or no antialiasing.
_ROTATED_GRID_OFFSETS = np.array([(-1, -3), (3, -1), (-3, 1), (1, 3)]) / 8
_CENTER_OFFSETS = np.zeros((4, 2))
# Between video frames, a body or camera that moves less than these tolerances keeps its previous pose.
_POSITION_TOLERANCE_M = 1e-4
_ROTATION_TOLERANCE_PX = 0.15


class _Framebuffer:
    """The last frame rendered from one camera, with the state needed to update it incrementally."""

    def __init__(self, geom_count: int, shape: tuple[int, int]) -> None:
        self.viewpoint: Viewpoint | None = None
        self.version = 0
        self.is_coarse = False
        self.geom_bounds = np.zeros((geom_count, 4), np.int32)
        self.image = allocate_aligned(shape[0] * shape[1], np.dtype(np.int32)).reshape(shape)
        self.yuv = np.zeros((shape[0] * 3 // 2, shape[1]), np.uint8)
        self.yuv_planes = self.yuv[: shape[0]], *self.yuv[shape[0] :].reshape(2, shape[0] // 2, shape[1] // 2)


class Rasteriser:
    """Renders `model` at `width` x `height` pixels.

    Every result except those of `render_frames` depends only on the model, `qpos` and the camera, not on earlier
    calls.
    """

    def __init__(self, model: mujoco.MjModel, width: int = 640, height: int = 480) -> None:
        self.model = model
        self.width = width
        self.height = height
        self._data = mujoco.MjData(model)
        boxes = model_geometry.compute_geom_boxes(model)
        visible_ids = model_geometry.get_visible_geom_ids(model)
        self._casters, self._receivers = geom_transforms.build_shadow_boxes(model, boxes, visible_ids)
        self._geoms, self._batches = model_geometry.build_geoms(model, boxes, visible_ids, len(self._casters))
        self._body_transforms = np.zeros((model.nbody, 3, 4))
        self._body_versions = np.zeros(model.nbody, np.int32)
        self._version = 0

        rows, columns = -(-height // TILE_PX), -(-width // (2 * TILE_PX)) * 2
        # The buffers are padded to whole tiles, with an even number of columns for the YUV conversion.
        self._padded_shape = rows * TILE_PX, columns * TILE_PX
        self._tiles = allocate_aligned(rows * columns, dtypes.TILE_DTYPE).reshape(rows, columns)
        self._dirty_tiles = np.ones((rows, columns), bool)
        max_face_count = int(np.diff(self._geoms["lod_batch_ranges"][:, 0]).sum()) * LANE_COUNT
        self._faces = np.empty(max_face_count, dtypes.FACE_DTYPE)
        self._sample_pool = allocate_aligned(rows * columns * LANE_COUNT, dtypes.SAMPLES_DTYPE)
        self._usage_counts = np.zeros(1, dtypes.USAGE_COUNTS_DTYPE)
        self._face_setup = allocate_aligned(1, dtypes.FACE_SETUP_DTYPE)
        self._camera = np.zeros(1, dtypes.CAMERA_DTYPE)
        self._sort_keys = np.zeros(len(self._geoms), np.int64)
        self._shading_scratch = allocate_aligned(1, shading.SHADING_SCRATCH_DTYPE)

    @cached_property
    def _texels(self) -> np.ndarray:
        return model_geometry.attach_textures(self.model, self._geoms)

    @cached_property
    def _lightmaps(self) -> lightmaps.Lightmaps:
        return lightmaps.allocate_lightmaps(self.model, self._geoms)

    @cached_property
    def _image_buffer(self) -> _Framebuffer:
        return _Framebuffer(len(self._geoms), self._padded_shape)

    def picture(self, qpos: np.ndarray, camera: Camera) -> np.ndarray:
        """Render `qpos` from `camera`, and return a (height, width, 3) uint8 RGB image."""
        self._render_color(self._begin_full_frame(qpos, camera), self._image_buffer, is_coarse=False)
        image = self._image_buffer.image[: self.height, : self.width]
        return np.stack([(image >> shift).astype(np.uint8) for shift in (0, 10, 20)], axis=-1)

    def render_geom_ids(self, qpos: np.ndarray, camera: Camera) -> np.ndarray:
        """Return a (height, width) image of the geom id at each pixel center, or -1 for the background."""
        return self.ids_and_depth(qpos, camera)[0]

    def ids_and_depth(self, qpos: np.ndarray, camera: Camera) -> tuple[np.ndarray, np.ndarray]:
        """Return the image of `render_geom_ids`, and the depth in meters along the camera axis (0 for background)."""
        viewpoint = self._begin_full_frame(qpos, camera)
        self._run_visibility_pass(viewpoint, self._image_buffer, _CENTER_OFFSETS, with_color=False)
        geom_indices = np.empty(self._padded_shape, np.int32)
        inverse_depth = np.empty(self._padded_shape, np.float32)
        readout.read_ids_and_inverse_depth(self._tiles, self._faces, self._sample_pool, geom_indices, inverse_depth)
        geom_indices = geom_indices[: self.height, : self.width]
        inverse_depth = inverse_depth[: self.height, : self.width]
        geom_ids = np.append(self._geoms["id"], -1)[geom_indices]
        depth = np.reciprocal(inverse_depth, where=geom_indices >= 0, out=inverse_depth)
        return geom_ids, depth

    def compute_geom_areas(self, qpos: np.ndarray, camera: Camera, geom_mask: np.ndarray | None = None) -> np.ndarray:
        """Return the (ngeom,) area of each geom in `picture`, in pixels, at a resolution of a quarter pixel.

        No textures or lightmaps are needed. If `geom_mask` is given, only the tiles that its geoms overlap are
        rasterized, and every other geom has area 0.
        """
        viewpoint = self._begin_full_frame(qpos, camera)
        self._run_visibility_pass(
            viewpoint, self._image_buffer, _ROTATED_GRID_OFFSETS, with_color=False, geom_mask=geom_mask
        )
        counts = np.zeros(len(self._geoms) + 1, np.int64)
        readout.count_samples(
            self._tiles, self._faces, self._sample_pool, self._dirty_tiles, self.width, self.height, counts
        )
        areas = np.bincount(self._geoms["id"] + 1, counts[:-1], self.model.ngeom + 1)[1:] / 4
        return areas if geom_mask is None else areas * geom_mask

    def render_frames(
        self, states: Iterable[np.ndarray], camera: str, coarse_frames: Container[int] = ()
    ) -> Iterator[np.ndarray]:
        """Yield a yuv420p frame for each qpos in `states`. The next frame may overwrite the yielded array.

        While `camera` is stationary, only tiles in which a geom moved are rendered again. While it moves, the frames
        whose indices are in `coarse_frames` use coarse shading.
        """
        framebuffer = _Framebuffer(len(self._geoms), self._padded_shape)
        for frame_index, qpos in enumerate(states):
            self._update_transforms(qpos, -1.0 if framebuffer.viewpoint is None else _POSITION_TOLERANCE_M)
            yield self._render_video_frame(
                get_viewpoint(self.model, self._data, camera), framebuffer, frame_index in coarse_frames
            )

    def _render_video_frame(self, viewpoint: Viewpoint, framebuffer: _Framebuffer, is_coarse: bool) -> np.ndarray:
        reused_viewpoint = None
        if (
            framebuffer.viewpoint is not None
            and not framebuffer.is_coarse
            and self._is_stationary(framebuffer.viewpoint, viewpoint)
        ):
            reused_viewpoint = framebuffer.viewpoint
        self._dirty_tiles[:] = reused_viewpoint is None
        framebuffer.is_coarse = is_coarse and reused_viewpoint is None
        self._render_color(reused_viewpoint or viewpoint, framebuffer, framebuffer.is_coarse)
        readout.convert_tiles_to_yuv(framebuffer.image, self._dirty_tiles, *framebuffer.yuv_planes)
        if self._padded_shape == (self.height, self.width):
            return framebuffer.yuv
        cropped = [
            plane[: self.height // subsampling, : self.width // subsampling]
            for plane, subsampling in zip(framebuffer.yuv_planes, (1, 2, 2), strict=True)
        ]
        return np.concatenate(cropped, axis=None).reshape(-1, self.width)

    def _is_stationary(self, old: Viewpoint, new: Viewpoint) -> bool:
        rotation_px = np.abs(old.rotation - new.rotation).max() * self.height
        translation_m = np.abs(old.pos - new.pos).max()
        return bool(rotation_px < _ROTATION_TOLERANCE_PX and translation_m < 2 * _POSITION_TOLERANCE_M)

    def _update_transforms(self, qpos: np.ndarray, tolerance: float) -> None:
        """Move the bodies whose pose in `qpos` changed by more than `tolerance`. A negative value moves all."""
        update_kinematics(self.model, self._data, qpos)
        self._version += 1
        geom_transforms.update_body_transforms(
            self._data.xpos, self._data.xmat, tolerance, self._version, self._body_transforms, self._body_versions
        )
        geom_transforms.update_geom_transforms(
            self._geoms, self._casters, self._receivers, self._body_transforms, self._body_versions, self._version
        )

    def _begin_full_frame(self, qpos: np.ndarray, camera: Camera) -> Viewpoint:
        self._update_transforms(qpos, -1.0)
        self._dirty_tiles[:] = True
        return get_viewpoint(self.model, self._data, camera)

    def _run_visibility_pass(
        self,
        viewpoint: Viewpoint,
        framebuffer: _Framebuffer,
        sample_offsets: np.ndarray,
        with_color: bool,
        geom_mask: np.ndarray | None = None,
    ) -> None:
        culling.set_up_camera(
            self._camera, viewpoint.pos, viewpoint.rotation, viewpoint.fovy_deg, self.width, self.height, sample_offsets
        )
        last_version = self._version if self._dirty_tiles[0, 0] else framebuffer.version
        visible_count = culling.project_geoms(
            self._geoms, self._camera, last_version, framebuffer.geom_bounds, self._dirty_tiles, self._sort_keys
        )
        sort_keys = self._sort_keys[:visible_count]
        sort_keys.sort()
        if geom_mask is not None:
            culling.restrict_dirty_tiles(self._geoms, sort_keys, geom_mask, self._dirty_tiles)
        framebuffer.viewpoint = viewpoint
        framebuffer.version = self._version
        buffers = self._tiles, self._faces, self._sample_pool, self._usage_counts, self._face_setup
        coverage.rasterize_geoms(
            self._geoms, self._batches, sort_keys, self._camera, self._dirty_tiles, with_color, *buffers
        )

    def _render_color(self, viewpoint: Viewpoint, framebuffer: _Framebuffer, is_coarse: bool) -> None:
        texels = self._texels
        baked_lighting = self._lightmaps
        self._run_visibility_pass(viewpoint, framebuffer, _ROTATED_GRID_OFFSETS, with_color=True)
        lightmaps.bake_lightmaps(self._faces[: self._usage_counts["face_count"][0]], self._geoms, baked_lighting)
        shading.shade_tiles(
            self._tiles,
            self._faces,
            self._sample_pool,
            self._camera,
            self._dirty_tiles,
            is_coarse,
            self._geoms,
            texels,
            baked_lighting.atlas,
            self._shading_scratch,
            framebuffer.image,
        )


@cache
def load_kernels(with_color: bool) -> None:
    """Load or compile the kernels now instead of on first use, including those for shading if `with_color`."""
    model = mujoco.MjModel.from_xml_string('<mujoco><worldbody><geom size="1"/><camera name="c"/></worldbody></mujoco>')
    rasterizer = Rasteriser(model, 32, 32)
    rasterizer.compute_geom_areas(model.qpos0, "c")
    if with_color:
        next(rasterizer.render_frames([model.qpos0], "c"))
