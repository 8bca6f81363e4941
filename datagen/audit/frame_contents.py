"""Renders regularly spaced frames of a stored episode at low resolution, and records what each of them shows."""

from collections import deque

import numpy as np

from datagen.constants import FPS
from datagen.core.ideal_observer import HELD, UNSUPPORTED, FrameContents
from datagen.dataset.reader import EpisodeReader
from datagen.planning.sightings import is_clearly_visible

SAMPLE_STRIDE_FRAMES = 10
SAMPLES_PER_PERIOD = 2 * FPS // SAMPLE_STRIDE_FRAMES  # The number of samples in two seconds.


def compute_frame_contents(reader: EpisodeReader) -> FrameContents:
    """Return the contents of every `SAMPLE_STRIDE_FRAMES`th frame of the episode `reader`. No video is needed."""
    from datagen.render.visibility.scene_query import RasterSceneQuery
    from datagen.sim.scene import Scene

    house = reader.load_house()
    scene = Scene.load(reader.directory, house)
    scene_query = RasterSceneQuery(scene)
    samples = reader.load_frame_table("qpos", SAMPLE_STRIDE_FRAMES)
    furniture_indices = {name: index for index, name in enumerate(house.furniture_by_name)}
    body_indices = {name: index for index, name in enumerate((*furniture_indices, *house.objects_by_name))}
    is_visible = np.zeros((len(body_indices), len(samples)), bool)
    supports = np.empty((len(house.objects), len(samples)), np.int16)
    rooms = np.empty(len(samples), int)
    visual_change = np.empty(len(samples))
    recent_areas = deque([np.zeros(scene.model.ngeom)], SAMPLES_PER_PERIOD)
    for index, qpos in enumerate(samples):
        geom_areas = scene_query.estimate_geom_areas(qpos)
        visual_change[index] = abs(geom_areas - recent_areas[0]).sum()
        recent_areas.append(geom_areas)
        for body, area in scene_query.sum_areas_by_body(geom_areas).items():
            is_visible[body_indices[body], index] = is_clearly_visible(house, body, area)
        state = scene_query.get_symbolic_state(qpos)
        rooms[index] = -1 if state.room is None else state.room
        supports[:, index] = [
            HELD if location.relation == "held" else furniture_indices.get(location.support or "", UNSUPPORTED)
            for location in state.objects.values()
        ]
    return FrameContents(
        frames=np.arange(len(samples)) * SAMPLE_STRIDE_FRAMES,
        is_visible=dict(zip(body_indices, is_visible, strict=True)),
        supports=dict(zip(house.objects_by_name, supports, strict=True)),
        furniture_indices=furniture_indices,
        rooms=rooms,
        visual_change=visual_change,
    )
