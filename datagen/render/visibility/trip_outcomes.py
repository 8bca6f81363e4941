"""Checks that `exo_camera_1` shows for long enough whether a grasp or a press succeeded."""

from collections.abc import Sequence

import numpy as np

from datagen.constants import FPS
from datagen.planning.sightings import SIGHTING_CAMERA
from datagen.render.raster import Rasteriser
from datagen.render.visibility.manipulation_frames import MIN_FINGERS_PX, MIN_OBJECT_PX, AnySegment
from datagen.sim.mjcf import get_lamp_name
from datagen.sim.scene import Scene
from datagen.utils.frame_table import FrameArray

MIN_OUTCOME_VISIBLE_S = 2.5  # Streaming strategies get a frame every 2 s.
_STRIDE_FRAMES = 13
_MIN_LAMP_PX = 150
_PICK_LEAD_FRAMES = FPS  # The search for a grasp's outcome starts this long before the pick ends.
_MAX_SEARCH_FRAMES = 12 * FPS


def is_outcome_visible(scene: Scene, rasterizer: Rasteriser, qpos: FrameArray, segment: AnySegment) -> bool:
    """Return whether the outcome of the pick or press `segment` is in view for `MIN_OUTCOME_VISIBLE_S` on end.

    After a pick, that is the object in the gripper, or the empty fingers. During a press, it is the lit lamp, or the
    fingers beside the unlit one.
    """
    model = scene.model
    if segment.skill == "pick":
        start_frame = segment.end_frame - _PICK_LEAD_FRAMES
        frames = range(start_frame, min(start_frame + _MAX_SEARCH_FRAMES, len(qpos)), _STRIDE_FRAMES)
        if segment.failed:
            requirements = [(scene.finger_geom_mask, MIN_FINGERS_PX)]
        else:
            requirements = [(scene.geom_root_body_ids == model.body(segment.obj).id, MIN_OBJECT_PX)]
    else:
        # The fingers rest on the button around the middle of the segment.
        middle_frame = (segment.start_frame + segment.end_frame) // 2
        frames = range(max(segment.start_frame, middle_frame - 2 * FPS), segment.end_frame, _STRIDE_FRAMES)
        if segment.failed:
            is_button = model.geom_bodyid == model.body(f"{segment.furniture}_button").id
            requirements = [(scene.finger_geom_mask, MIN_FINGERS_PX), (is_button, _MIN_LAMP_PX)]
        else:
            is_lamp = np.arange(model.ngeom) == model.geom(get_lamp_name(str(segment.furniture))).id
            requirements = [(is_lamp, _MIN_LAMP_PX)]
    first_visible_frame = None
    for frame in frames:
        if not _meets_requirements(rasterizer, qpos[frame], requirements):
            first_visible_frame = None
        elif first_visible_frame is None:
            first_visible_frame = frame
        elif frame - first_visible_frame >= MIN_OUTCOME_VISIBLE_S * FPS:
            return True
    return False


def _meets_requirements(
    rasterizer: Rasteriser, qpos: np.ndarray, requirements: Sequence[tuple[np.ndarray, int]]
) -> bool:
    """Return whether each (geom mask, minimum area in pixels) of `requirements` is met in the state `qpos`."""
    areas = rasterizer.compute_geom_areas(qpos, SIGHTING_CAMERA, np.any([mask for mask, _ in requirements], axis=0))
    return all(areas[mask].sum() >= min_area for mask, min_area in requirements)
