"""Extracts the states and visibility data that invariants need from a simulated episode."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from datagen.constants import CAMERAS, FPS
from datagen.core.generator import SceneQuery
from datagen.planning.sightings import MIN_SIGHTING_OBJECT_PX, SIGHTING_CAMERA, SIGHTING_STRIDE_FRAMES
from datagen.planning.symbolic_state import RolloutSummary, SymbolicState
from datagen.planning.trajectory import SimulatorState
from datagen.utils.frame_table import FrameArray
from datagen.world.house import House
from routine_gen.config import MIN_CHORE_DURATION_S
from routine_gen.schema import Evidence, RoutineRow, RoutineSubtasks

_EXO_CAMERAS = CAMERAS[:2]


def get_last_minute_frames(cut_frame: int) -> slice:
    """Return the frames of the minute that ends on `cut_frame`, as an index into a trajectory."""
    return slice(max(0, cut_frame + 1 - round(MIN_CHORE_DURATION_S * FPS)), cut_frame + 1)


@dataclass(frozen=True)
class QueryObservation:
    """The start state of a row, and what the cameras show of it."""

    saved_state: SimulatorState
    symbolic_state: SymbolicState
    images: dict[str, np.ndarray]  # Freshly rendered, keyed by camera.
    any_pixel_bodies: frozenset[str]  # At least one pixel in any camera.
    recognizable_bodies: frozenset[str]  # Large enough to recognize in an exo camera.
    clearly_visible_objects: frozenset[str]  # At least `MIN_SIGHTING_OBJECT_PX` pixels in `exo_camera_1`.
    last_minute_base_poses: np.ndarray  # (T, 3), for the frames before the cut that were loaded.


@dataclass(frozen=True)
class EpisodeObservation:
    house: House
    context_summary: RolloutSummary  # Covers every frame.
    any_pixel_bodies: frozenset[str]  # At least one pixel in a rendered context frame.
    queries_by_state_id: dict[str, QueryObservation]
    actions: np.ndarray  # (T - 1, 11); empty if the trajectory was not loaded.
    visible_evidence: frozenset[str]  # Observed evidence that is clearly visible during each of its looks.


@dataclass(frozen=True)
class TwinUnderCheck:
    subtasks: RoutineSubtasks
    candidate_rows: Sequence[RoutineRow]  # Main rows; `observation.queries_by_state_id` has their start states.
    observation: EpisodeObservation


def observe_episode(
    scene_query: SceneQuery,
    house: House,
    qpos: FrameArray,
    actions: np.ndarray,
    start_states: Mapping[str, SimulatorState],
    evidence: Sequence[Evidence],
    rendered_frame_count: int = 3,
) -> EpisodeObservation:
    """Observe the trajectory `qpos` (T, nq) and the `start_states` of its rows, which are keyed by state id.

    `rendered_frame_count` evenly spaced context frames are rendered, cycling through the cameras.
    """
    frames = np.linspace(len(qpos) - 1, 0, rendered_frame_count).round().astype(int)
    bodies_by_frame = (
        scene_query.get_bodies_in_view(qpos[frame], CAMERAS[index % len(CAMERAS)]) for index, frame in enumerate(frames)
    )
    queries = {state_id: _observe_query(scene_query, state, qpos) for state_id, state in start_states.items()}
    observed_evidence = [item for item in evidence if item.surface is None]
    unsighted = {item.obj for item in observed_evidence if not _is_sighted(scene_query, qpos, item)}
    return EpisodeObservation(
        house,
        scene_query.summarize_rollout(qpos),
        frozenset().union(*bodies_by_frame),
        queries,
        actions,
        frozenset(item.obj for item in observed_evidence) - unsighted,
    )


def _is_sighted(scene_query: SceneQuery, qpos: FrameArray, item: Evidence) -> bool:
    """Return whether `item` is sighted during its look, on the same frame grid as the whole-episode sightings."""
    look_qpos = qpos[item.start_frame - item.start_frame % SIGHTING_STRIDE_FRAMES : item.end_frame]
    return scene_query.find_last_sighting(look_qpos, item.obj, item.receptacle_id) is not None


def _observe_query(scene_query: SceneQuery, state: SimulatorState, context_qpos: FrameArray) -> QueryObservation:
    qpos = state.qpos
    images = {camera: scene_query.render_image(qpos, camera) for camera in CAMERAS}
    any_pixel_bodies = frozenset(body for camera in CAMERAS for body in scene_query.get_bodies_in_view(qpos, camera))
    recognizable_bodies = frozenset(
        body for camera in _EXO_CAMERAS for body in scene_query.get_visible_bodies(qpos, camera)
    )
    clearly_visible_objects = frozenset(
        body
        for body, area in scene_query.compute_pixel_areas(qpos, SIGHTING_CAMERA).items()
        if area >= MIN_SIGHTING_OBJECT_PX
    )
    return QueryObservation(
        state,
        scene_query.get_symbolic_state(qpos),
        images,
        any_pixel_bodies,
        recognizable_bodies,
        clearly_visible_objects,
        context_qpos[get_last_minute_frames(round(state.time * FPS)), :3],
    )
