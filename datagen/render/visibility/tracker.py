"""Finds the sightings of a recording from a regular sample of its frames."""

import math
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

import numpy as np

from datagen.planning.sightings import MIN_SIGHTING_OBJECT_PX, SIGHTING_CAMERA, SIGHTING_STRIDE_FRAMES, Sighting
from datagen.planning.symbolic_state import SymbolicState
from datagen.sim.kinematics import KinematicTree, compute_attached_poses, transform_to_local_frames
from datagen.sim.scene import Scene
from datagen.utils.frame_table import FrameArray
from datagen.world.catalog import get_object_spec
from datagen.world.geometry import has_line_of_sight, stack_rows
from datagen.world.navigation.obstacles import compute_wall_boxes

_MIN_SAMPLE_COUNT = 3
_QPOS_TOLERANCE = 1e-4  # A sample this close in `qpos` to the last rendered one reuses its areas.
_POSITION_TOLERANCE_M = 0.02
_SEARCH_BATCH_SAMPLES = 1024  # A backward search usually ends in its first batches.
_AREA_MARGIN = 1.2  # A safety factor on the estimated pixel area of a bounding box.

VisibleSamples = list[tuple[int, float]]  # Consecutive samples, as (sample index, area in pixels).


class VisibilityTracker:
    """Finds runs of consecutive samples in which a body is clearly visible and stationary.

    `samples` holds the `qpos` of every `SIGHTING_STRIDE_FRAMES`th frame. `get_visible_areas(qpos, body)` returns the
    pixel area of each clearly visible body, restricted to `body` unless that is None.
    """

    def __init__(
        self,
        scene: Scene,
        samples: FrameArray,
        get_visible_areas: Callable[[np.ndarray, str | None], dict[str, float]],
        get_symbolic_state: Callable[[np.ndarray], SymbolicState],
    ) -> None:
        self._scene = scene
        self._samples = samples
        self._get_visible_areas = get_visible_areas
        self._get_state_at = lru_cache(maxsize=256)(lambda index: get_symbolic_state(samples[index, :]))

    def iter_sightings(self) -> Iterator[Sighting]:
        """Yield the sightings of all bodies, each when its run ends."""
        runs: dict[str, VisibleSamples] = {}
        rendered_qpos = np.full(self._samples.shape[1], np.inf)
        visible_areas: dict[str, float] = {}
        for index, qpos in enumerate(self._samples):
            if abs(qpos - rendered_qpos).max() > _QPOS_TOLERANCE:
                rendered_qpos = qpos
                visible_areas = self._get_visible_areas(qpos, None)
            ended = [
                body for body, run in runs.items() if body not in visible_areas or self._has_moved(body, run, qpos)
            ]
            for body in ended:
                yield from self._convert_run_to_sightings(body, runs.pop(body))
            for body, area in visible_areas.items():
                runs.setdefault(body, []).append((index, area))
        for body, run in runs.items():
            yield from self._convert_run_to_sightings(body, run)

    def iter_sightings_backward(self, obj: str) -> Iterator[Sighting]:
        """Yield a sighting for each one-second window in which `obj` is clearly visible, latest first.

        Only samples that could show `obj` are rendered.
        """
        get_areas_at = cache(lambda index: self._get_visible_areas(self._samples[index, :], obj))
        end = len(self._samples)
        for window in self._iter_candidate_windows(obj):
            if window[-1] >= end:
                continue
            hidden_index = next((index for index in window if obj not in get_areas_at(index)), None)
            if hidden_index is not None:
                end = hidden_index
            else:
                yield from self._convert_run_to_sightings(obj, [(index, get_areas_at(index)[obj]) for index in window])

    def _iter_candidate_windows(self, obj: str) -> Iterator[range]:
        """Yield the sample indices of each one-second window that could show `obj` stationary, latest first."""
        for batch_end in range(len(self._samples), 0, -_SEARCH_BATCH_SAMPLES):
            batch_start = max(0, batch_end - _SEARCH_BATCH_SAMPLES - _MIN_SAMPLE_COUNT + 1)
            samples = np.asarray(self._samples[batch_start:batch_end])
            positions = self._scene.get_object_pose(samples, obj)[:, :3]
            is_candidate = self._find_candidate_samples(obj, samples, positions)
            window_counts = np.convolve(is_candidate, np.ones(_MIN_SAMPLE_COUNT))[: len(is_candidate)]
            for last in reversed(np.flatnonzero(window_counts == _MIN_SAMPLE_COUNT).tolist()):
                first = last + 1 - _MIN_SAMPLE_COUNT
                if math.dist(positions[first], positions[last]) <= _POSITION_TOLERANCE_M:
                    yield range(batch_start + first, batch_start + last + 1)

    def _find_candidate_samples(self, obj: str, samples: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Return a mask of the `samples` in which the box of `obj` is in view, large enough, and not behind walls."""
        scene = self._scene
        size = get_object_spec(scene.house.objects_by_name[obj]).size
        camera = scene.model.camera(SIGHTING_CAMERA)
        focal, _, half_width = scene.compute_intrinsics(SIGHTING_CAMERA)[0]
        mount_poses = KinematicTree(scene.model, [int(camera.bodyid[0])]).compute_poses(samples)[0]
        camera_poses = compute_attached_poses(mount_poses, camera.pos, camera.quat)
        local_positions = transform_to_local_frames(camera_poses, np.ascontiguousarray(positions))
        radius = math.hypot(*size)
        depth = np.maximum(-local_positions[:, 2], 1e-3)
        height_difference = abs(camera_poses[:, 2] - positions[:, 2])
        horizontal_distance = np.hypot(*(camera_poses[:, :2] - positions[:, :2]).T)
        top_term = size[0] * size[1] * height_difference
        side_term = math.hypot(*size[:2]) * size[2] * horizontal_distance
        area_times_distance = top_term + side_term
        is_candidate = _AREA_MARGIN * focal**2 * area_times_distance / depth**3 >= MIN_SIGHTING_OBJECT_PX
        is_candidate &= (abs(local_positions[:, :2]) - radius <= depth[:, None] * half_width / focal).all(axis=1)
        is_candidate &= local_positions[:, 2] < 0
        walls = stack_rows(compute_wall_boxes(scene.house))
        corner_offsets = radius / 2 * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])
        for index in np.flatnonzero(is_candidate).tolist():
            x, y, z = positions[index].tolist()
            eye_x, eye_y, eye_z = camera_poses[index, :3].tolist()
            is_candidate[index] = any(
                has_line_of_sight(walls, (x + dx, y + dy, z), (eye_x, eye_y, eye_z), 0.0) for dx, dy in corner_offsets
            )
        return is_candidate

    def _has_moved(self, body: str, run: VisibleSamples, qpos: np.ndarray) -> bool:
        if body not in self._scene.house.objects_by_name:
            return False
        start_position = self._scene.get_object_pose(self._samples[run[0][0]], body)[:3]
        position = self._scene.get_object_pose(qpos, body)[:3]
        return math.dist(start_position, position) > _POSITION_TOLERANCE_M

    def _convert_run_to_sightings(self, body: str, run: VisibleSamples) -> Iterator[Sighting]:
        """Yield the sighting of `run`, unless it is too short or its object never rests on or in a support."""
        if len(run) < _MIN_SAMPLE_COUNT:
            return
        first = run[0][0]
        last = run[-1][0]
        best_index, area = max(run, key=lambda sample: sample[1])
        sighting = Sighting(
            body,
            first * SIGHTING_STRIDE_FRAMES,
            last * SIGHTING_STRIDE_FRAMES,
            best_index * SIGHTING_STRIDE_FRAMES,
            round(area),
        )
        if body not in self._scene.house.objects_by_name:
            yield sighting
            return
        for index in ((first + last) // 2, first, last):  # The object may be grasped during part of the run.
            object_state = self._get_state_at(index).objects[body]
            if object_state.relation == "on" or object_state.relation == "in":
                yield sighting._replace(relation=object_state.relation, support=object_state.support)
                return
