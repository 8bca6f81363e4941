"""Finds the frame in which `exo_camera_1` shows the decisive moment of a manipulation skill."""

import numpy as np

from datagen.dataset.labels import SegmentEntry
from datagen.planning.sightings import SIGHTING_CAMERA
from datagen.planning.trajectory import SkillSegment
from datagen.render.raster import Rasteriser
from datagen.sim.scene import Scene
from datagen.utils.frame_table import FrameArray

MIN_OBJECT_PX = 80
MIN_FINGERS_PX = 60
_MIN_BUTTON_PX = 15
_MIN_MOVING_PART_PX = 500
MANIPULATION_SKILLS = ("pick", "place", "press", "open", "close")
_LIFT_HEIGHTS_M = (0.002, 0.04, 0.08, 0.12, 0.16)

AnySegment = SkillSegment | SegmentEntry  # In memory, or read from a dataset.


def find_manipulation_frame(scene: Scene, rasterizer: Rasteriser, qpos: FrameArray, segment: AnySegment) -> int | None:
    """Return a frame of `segment` that shows its manipulation, or None if no candidate frame does.

    A press must show the fingers and the fully pressed button. Opening or closing must show the moving part at half
    travel. A pick or place must show the grasped object at its resting position or within 17 cm above it.
    """
    model = scene.model
    frames = np.arange(segment.start_frame, segment.end_frame + 1)
    segment_qpos = qpos[segment.start_frame : segment.end_frame + 1]
    if segment.obj and segment.skill in ("pick", "place"):
        frames = frames if segment.skill == "pick" else frames[::-1]
        z = scene.get_object_pose(segment_qpos, segment.obj)[frames - segment.start_frame, 2]
        candidate_frames = [frames[(z > z[0] + lift_height).argmax()] for lift_height in _LIFT_HEIGHTS_M]
        requirements = [(scene.geom_root_body_ids == model.body(segment.obj).id, MIN_OBJECT_PX)]
    elif segment.furniture in scene.mechanisms:
        mechanism = scene.mechanisms[segment.furniture]
        joint_positions = segment_qpos[:, scene.qpos_addresses[segment.furniture]]
        part_mask = model.geom_bodyid == model.body(f"{segment.furniture}_{mechanism.name}").id
        if segment.skill == "press":
            candidate_frames = [frames[joint_positions.argmax()]]
            requirements = [(part_mask, _MIN_BUTTON_PX), (scene.finger_geom_mask, MIN_FINGERS_PX)]
        else:
            candidate_frames = [frames[abs(joint_positions - mechanism.travel / 2).argmin()]]
            requirements = [(part_mask, _MIN_MOVING_PART_PX)]
    else:
        return None
    for frame in candidate_frames:
        geom_mask = np.any([mask for mask, _ in requirements], axis=0)
        areas = rasterizer.compute_geom_areas(qpos[frame], SIGHTING_CAMERA, geom_mask)
        if all(areas[mask].sum() >= min_area for mask, min_area in requirements):
            return int(frame)
    return None
