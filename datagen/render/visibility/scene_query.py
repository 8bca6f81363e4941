"""Visibility and symbolic-state queries on one scene, for generators, validation and export."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

import numpy as np

from datagen.dataset.key_frames import KeyFrameSpec, RoomView, VisibilitySpec
from datagen.dataset.reader import EpisodeReader
from datagen.dataset.schema import KeyFrame
from datagen.planning.sightings import (
    MIN_SIGHTING_OBJECT_PX,
    SIGHTING_CAMERA,
    SIGHTING_STRIDE_FRAMES,
    Sighting,
    is_clearly_visible,
)
from datagen.planning.symbolic_state import RolloutSummary, SymbolicState
from datagen.render.raster import Rasteriser
from datagen.render.visibility.manipulation_frames import MANIPULATION_SKILLS, AnySegment, find_manipulation_frame
from datagen.render.visibility.room_views import select_room_frame
from datagen.render.visibility.tracker import VisibilityTracker
from datagen.render.visibility.trip_outcomes import MIN_OUTCOME_VISIBLE_S, is_outcome_visible
from datagen.sim.scene import Scene
from datagen.sim.state_evaluator import StateEvaluator
from datagen.utils.cache import cached_method
from datagen.utils.frame_table import FrameArray

MIN_VISIBLE_PX = 20  # The area of an unoccluded egg at 3 m.
_DOWNSCALE_FACTOR = 4
_ESTIMATE_TOLERANCE = 0.2  # Relative. Downscaled estimates near the sighting threshold were off by at most 0.08.


class RasterSceneQuery:
    """Implements `SceneQuery` with the CPU rasteriser, so that results do not depend on the video renderer."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._body_ids = {
            name: scene.model.body(name).id for name in (*scene.house.furniture_by_name, *scene.house.objects_by_name)
        }

    @cached_property
    def _state_evaluator(self) -> StateEvaluator:
        return StateEvaluator(self._scene)

    @cached_property
    def _rasteriser(self) -> Rasteriser:
        return Rasteriser(self._scene.model)

    @cached_property
    def _low_resolution_rasteriser(self) -> Rasteriser:
        return Rasteriser(self._scene.model, 640 // _DOWNSCALE_FACTOR, 480 // _DOWNSCALE_FACTOR)

    def get_symbolic_state(self, qpos: np.ndarray) -> SymbolicState:
        return self._state_evaluator.get_symbolic_state(qpos)

    def summarize_rollout(self, qpos: FrameArray) -> RolloutSummary:
        return self._state_evaluator.summarize_rollout(qpos)

    def get_visible_bodies(self, qpos: np.ndarray, camera: str, among: Collection[str] | None = None) -> set[str]:
        return {name for name, area in self.compute_pixel_areas(qpos, camera, among).items() if area >= MIN_VISIBLE_PX}

    def get_bodies_in_view(self, qpos: np.ndarray, camera: str, among: Collection[str] | None = None) -> set[str]:
        return set(self.compute_pixel_areas(qpos, camera, among))

    def render_image(self, qpos: np.ndarray, camera: str) -> np.ndarray:
        return self._rasteriser.picture(qpos, camera)

    def find_sightings(self, qpos: FrameArray, stride: int = SIGHTING_STRIDE_FRAMES) -> list[Sighting]:
        """Return the sightings in every `stride`-th frame of `qpos`, ordered by their last frame.

        Pass `stride=1` if `qpos` is already subsampled.
        """
        sightings = self._create_tracker(qpos[::stride]).iter_sightings()
        return sorted(sightings, key=lambda sighting: (sighting.last_frame, sighting.body))

    def find_last_sighting(self, qpos: FrameArray, obj: str, support: str | None = None) -> Sighting | None:
        """Return the last sighting of `obj` in the frames `qpos`, on `support` if that is given."""
        sightings = self._create_tracker(qpos[::SIGHTING_STRIDE_FRAMES]).iter_sightings_backward(obj)
        return next((sighting for sighting in sightings if support in (None, sighting.support)), None)

    def find_hidden_manipulations(self, qpos: FrameArray, segments: Iterable[AnySegment]) -> Iterator[str]:
        """Yield a message for each manipulation in `segments` that no frame of `qpos` shows."""
        for segment in segments:
            if segment.skill not in MANIPULATION_SKILLS or segment.failed:
                continue
            if find_manipulation_frame(self._scene, self._rasteriser, qpos, segment) is None:
                target = segment.obj or segment.furniture
                yield f"the {segment.skill} of {target} from frame {segment.start_frame} cannot be seen"

    def find_hidden_outcomes(self, qpos: FrameArray, segments: Iterable[AnySegment]) -> Iterator[str]:
        """Yield a message for each pick or press in `segments` whose outcome `qpos` shows too briefly."""
        for segment in segments:
            if segment.skill in ("pick", "press") and not is_outcome_visible(
                self._scene, self._rasteriser, qpos, segment
            ):
                outcome = "failure" if segment.failed else "success"
                yield (
                    f"the {outcome} of the {segment.skill} from frame {segment.start_frame} is visible for less than "
                    f"{MIN_OUTCOME_VISIBLE_S} s"
                )

    def find_key_frame(self, qpos: FrameArray, spec: KeyFrameSpec) -> KeyFrame | None:
        """Return the frame of `qpos` that shows what `spec` requires, or None if there is none."""
        if isinstance(spec, RoomView):
            return select_room_frame(
                self._scene.house, qpos, spec, lambda state: self._get_cached_areas(state.tobytes())
            )
        if not isinstance(spec, VisibilitySpec):
            manipulation_frame = find_manipulation_frame(self._scene, self._rasteriser, qpos, spec)
            return (
                None
                if manipulation_frame is None
                else KeyFrame.from_frame(manipulation_frame, spec.obj or spec.furniture)
            )
        for frame in spec.candidate_frames:
            areas = self.compute_pixel_areas(qpos[frame], SIGHTING_CAMERA, spec.bodies)
            area, body = max(((areas.get(body, 0.0), body) for body in spec.bodies), default=(0.0, ""))
            if is_clearly_visible(self._scene.house, body, area):
                return KeyFrame.from_frame(frame, body)
        return KeyFrame.from_frame(spec.candidate_frames[0], None) if spec.allow_empty_room else None

    def compute_pixel_areas(
        self, qpos: np.ndarray, camera: str, among: Collection[str] | None = None
    ) -> dict[str, float]:
        geom_mask = None if among is None else self._get_geom_mask(frozenset(among))
        return self.sum_areas_by_body(self._rasteriser.compute_geom_areas(qpos, camera, geom_mask))

    def estimate_geom_areas(self, qpos: np.ndarray) -> np.ndarray:
        """Return each geom's pixel area on the sighting camera, from a low-resolution render of `qpos`."""
        return self._low_resolution_rasteriser.compute_geom_areas(qpos, SIGHTING_CAMERA) * _DOWNSCALE_FACTOR**2

    def _create_tracker(self, sampled_qpos: FrameArray) -> VisibilityTracker:
        return VisibilityTracker(self._scene, sampled_qpos, self._find_clearly_visible_bodies, self.get_symbolic_state)

    def _find_clearly_visible_bodies(self, qpos: np.ndarray, obj: str | None = None) -> dict[str, float]:
        """Return the pixel area of each body that is clearly visible in `qpos`, or of `obj` alone if it is given.

        Without `obj`, areas are estimated at low resolution; only objects near the threshold are rendered in full.
        """
        house = self._scene.house
        if obj:
            areas = self.compute_pixel_areas(qpos, SIGHTING_CAMERA, [obj])
        else:
            areas = self._estimate_areas(qpos)
            borderline_objects = {
                body
                for body, area in areas.items()
                if body in house.objects_by_name and abs(area / MIN_SIGHTING_OBJECT_PX - 1) < _ESTIMATE_TOLERANCE
            }
            if borderline_objects:
                areas |= dict.fromkeys(borderline_objects, 0.0)
                areas |= self.compute_pixel_areas(qpos, SIGHTING_CAMERA, borderline_objects)
        return {body: area for body, area in areas.items() if is_clearly_visible(house, body, area)}

    def _estimate_areas(self, qpos: np.ndarray) -> dict[str, float]:
        """Return each body's pixel area on the sighting camera, from a low-resolution render of `qpos`."""
        return self.sum_areas_by_body(self.estimate_geom_areas(qpos))

    @cached_method
    def _get_cached_areas(self, qpos_bytes: bytes) -> dict[str, float]:
        return self._estimate_areas(np.frombuffer(qpos_bytes))

    @cached_method
    def _get_geom_mask(self, names: frozenset[str]) -> np.ndarray:
        return np.isin(self._scene.geom_root_body_ids, [self._body_ids[name] for name in names & self._body_ids.keys()])

    def sum_areas_by_body(self, areas: np.ndarray) -> dict[str, float]:
        """Return the total of the geom `areas` for each item of furniture and each object that has any."""
        body_areas = np.bincount(self._scene.geom_root_body_ids, areas, self._scene.model.nbody).tolist()
        return {name: body_areas[body] for name, body in self._body_ids.items() if body_areas[body]}


def compute_episode_sightings(reader: EpisodeReader) -> list[Sighting]:
    """Return the sightings of the stored episode `reader`, ordered by their last frame. No video is needed."""
    scene = Scene.load(reader.directory, reader.load_house())
    return RasterSceneQuery(scene).find_sightings(reader.load_frame_table("qpos", SIGHTING_STRIDE_FRAMES), stride=1)
