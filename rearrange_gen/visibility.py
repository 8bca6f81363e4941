"""Checks what the cameras must show of a row, and must not. Generation and `validate` both run these checks."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from datagen.constants import CAMERAS, FPS
from datagen.core.gate import DropReason
from datagen.core.generator import SceneQuery
from datagen.planning.sightings import MIN_SIGHTING_OBJECT_PX, SIGHTING_CAMERA, Sighting
from datagen.utils.cache import cached_method
from datagen.utils.frame_table import FrameArray
from datagen.world.house import House
from rearrange_gen.evidence import find_deciding_manipulation
from rearrange_gen.schema import RearrangeRow, RearrangeSubtasks

_CHORE_SAMPLE_COUNT = 120


class VisibilityChecker:
    """The visibility checks of one episode. Renders are cached across its rows."""

    def __init__(self, scene_query: SceneQuery, house: House, subtasks: RearrangeSubtasks, qpos: FrameArray) -> None:
        self._scene_query = scene_query
        self._house = house
        self._subtasks = subtasks
        self._qpos = qpos

    def find_last_seen_frame(self, kind: str, obj: str, surface_id: str, cut_frame: int) -> int | None:
        """Return the end frame of the last sighting of `obj` up to `cut_frame`, or None unless it was at `surface_id`.

        If `kind` asks where `obj` was before a pick, only sightings at `surface_id` up to the end of that pick count.
        """
        pick = find_deciding_manipulation(self._subtasks, kind, obj, cut_frame) if kind.startswith("restore") else None
        if pick:
            sighting = self._find_last_sighting(obj, pick.end_frame, surface_id)
        else:
            sighting = self._find_last_sighting(obj, cut_frame + 1, None)
        return sighting.last_frame if sighting and sighting.support == surface_id else None

    def iter_drop_reasons(self, row: RearrangeRow, start_qpos: np.ndarray) -> Iterator[DropReason]:
        """Yield a reason for each answer of `row` that the context omits or the view from `start_qpos` reveals."""
        cut_frame = row.context_frames[1]
        for answer in row.answers:
            last_seen_frame = self.find_last_seen_frame(row.kind, answer.obj, answer.surface_id, cut_frame)
            if last_seen_frame is None:
                yield DropReason("answer_not_seen", f"{answer.obj} was not last seen plainly at {answer.surface_id}")
            elif last_seen_frame >= get_chores_start_frame(self._subtasks):
                yield DropReason("answer_seen_in_chores", f"the chores show {answer.obj} at frame {last_seen_frame}")
            # In a continuous episode duplicates are moved, and the answer is the one that was moved last.
            for twin in () if self._subtasks.continuous else get_twin_objects(self._house, answer.obj):
                twin_support = str(self._house.objects_by_name[twin].on)
                if self.find_last_seen_frame("find_distractor", twin, twin_support, cut_frame) is None:
                    yield DropReason("twin_not_seen", f"{twin} was never seen plainly")
        visible_bodies = self._get_bodies_in_view(start_qpos.tobytes())
        if leaked_bodies := visible_bodies.intersection(self._list_forbidden_bodies(row)):
            yield DropReason("place_shown", f"a query picture shows {min(leaked_bodies)}")
        if row.kind == "restore_displaced":
            areas = self._scene_query.compute_pixel_areas(start_qpos, SIGHTING_CAMERA)
            for answer in row.answers:
                if areas.get(answer.obj, 0) < MIN_SIGHTING_OBJECT_PX:
                    yield DropReason("object_not_shown", f"{answer.obj} is not plain in the query picture")

    def iter_chore_leaks(self, rows: Iterable[RearrangeRow]) -> Iterator[str]:
        """Yield a message for each location, or queried object of `rows`, that a sampled frame of the chores shows.

        Locations are allowed on the wrist camera, which points down and can show the base of nearby furniture.
        """
        chore_qpos = self._qpos[get_chores_start_frame(self._subtasks) :]
        sampled_qpos = chore_qpos[:: max(FPS, len(chore_qpos) // _CHORE_SAMPLE_COUNT)]
        answers = {answer.obj for row in rows for answer in row.answers}
        locations = {location.surface_id for location in self._subtasks.places}
        for camera in CAMERAS:
            forbidden_bodies = answers if camera == "wrist_camera" else answers | locations
            visible_bodies = {
                body
                for qpos in sampled_qpos
                for body in self._scene_query.get_bodies_in_view(qpos, camera, forbidden_bodies)
            }
            yield from (f"the chores show {name} on {camera}" for name in sorted(visible_bodies))

    @cached_method
    def _find_last_sighting(self, obj: str, end_frame: int, support: str | None) -> Sighting | None:
        return self._scene_query.find_last_sighting(self._qpos[:end_frame], obj, support)

    @cached_method
    def _get_bodies_in_view(self, start_qpos: bytes) -> set[str]:
        return {
            body
            for camera in CAMERAS
            for body in self._scene_query.get_bodies_in_view(np.frombuffer(start_qpos), camera)
        }

    def _list_forbidden_bodies(self, row: RearrangeRow) -> Sequence[str]:
        """Return the bodies that no query image of `row` may show."""
        objects = [] if row.kind == "restore_displaced" else [answer.obj for answer in row.answers]
        if row.reference_obj:
            objects.append(row.reference_obj)
        return [*objects, *(location.surface_id for location in self._subtasks.places)]


def get_twin_objects(house: House, obj: str) -> list[str]:
    """Return the other objects in `house` that have the category of `obj`."""
    category = house.objects_by_name[obj].category
    return [other.name for other in house.objects if other.category == category and other.name != obj]


def get_chores_start_frame(subtasks: RearrangeSubtasks) -> int:
    """Return the frame of the first chore command, or the frame count if there is none."""
    move_task_ids = {move.task_id for move in subtasks.moves}
    return next(
        (command.frame for command in subtasks.commands if command.task_id not in move_task_ids), subtasks.n_frames
    )
