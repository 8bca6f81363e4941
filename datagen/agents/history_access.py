"""What a strategy may read of its own past: frames of any camera, clips, and the robot's state."""

import operator
from collections.abc import Callable
from numbers import Real

import numpy as np

from datagen.agents.frames import Frame, VideoClip
from datagen.agents.leakage_guard import LeakageGuard
from datagen.constants import FPS
from datagen.errors import UserError
from datagen.evaluation.views import validate_camera

_MIN_CLIP_FPS = 0.001


class HistoryAccess:
    """Reads the past up to the latest frame that `guard` allows. Strategies get its bound methods."""

    def __init__(
        self,
        guard: LeakageGuard,
        default_camera: str,
        create_frame: Callable[[int, str], Frame],
        load_robot_states: Callable[[], np.ndarray],
    ) -> None:
        self._guard = guard
        self._default_camera = default_camera
        self._create_frame = create_frame
        self._load_robot_states = load_robot_states

    def get_frame(self, frame_index: int, camera: str | None = None) -> Frame:
        frame_index = operator.index(frame_index)
        self._guard.check_frame_index(frame_index)
        return self._create_frame(frame_index, self._default_camera if camera is None else validate_camera(camera))

    def get_video_clip(self, start_frame: int, end_frame: int, fps: float, camera: str | None) -> VideoClip:
        if not isinstance(fps, Real) or not _MIN_CLIP_FPS <= fps <= FPS:
            raise UserError(f"get_video_clip got fps={fps!r}; expected a number from {_MIN_CLIP_FPS} to {FPS}")
        for frame_index in (start_frame, end_frame):
            self._guard.check_frame_index(operator.index(frame_index))
        if start_frame > end_frame:
            raise UserError(f"get_video_clip got start_frame={start_frame} > end_frame={end_frame}; swap them")
        frame_indices = np.arange(start_frame, end_frame + 0.5, FPS / fps).round().clip(max=end_frame).astype(int)
        return VideoClip(tuple(self.get_frame(index, camera) for index in frame_indices), float(fps))

    def get_robot_states(self) -> np.ndarray:
        # A copy, because the `base` of a slice would hold the later frames.
        return self._load_robot_states()[: self._guard.max_frame_index + 1].copy()


class HistoryReader:
    """The methods that `Chunk` and `QueryMoment` share. `camera` defaults to the run's `--camera`."""

    _history: HistoryAccess | None

    def at(self, index: int, camera: str | None = None) -> Frame:
        """Return the frame `index` of `camera`. It must not be later than the present."""
        return self._require_history().get_frame(index, camera)

    def get_video_clip(self, start_frame: int, end_frame: int, fps: float = 2, camera: str | None = None) -> VideoClip:
        """Return a clip from `start_frame` to at most `end_frame`, with `fps` images for each second of the past."""
        return self._require_history().get_video_clip(start_frame, end_frame, fps, camera)

    def get_robot_states(self) -> np.ndarray:
        """Return the robot's joint positions (frames, 11) from frame 0 to the present, or to the cut if earlier."""
        return self._require_history().get_robot_states()

    def _require_history(self) -> HistoryAccess:
        if self._history is None:
            raise UserError(f"this {type(self).__name__} was not created by `evaluate_model`, so it has no history")
        return self._history
