"""Extracts the clips that become LeRobot episodes: whole episodes, single skills or oracle rollouts."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from datagen.constants import ACTION_DIM
from datagen.dataset import layout
from datagen.dataset.labels import Subtasks
from datagen.dataset.migrations import get_skill_name
from datagen.dataset.parsing import CorruptFileError
from datagen.export.selection import SelectedEpisode
from datagen.sim.scene import Scene
from datagen.sim.simulation import Simulation

_SETTLING_FRAMES = 5  # Frames that a skill clip keeps after its last control change.

TextSpan = tuple[int, int, str]  # (first frame, last frame, text)


class Clip(NamedTuple):
    qpos: np.ndarray  # (T, nq)
    qvel: np.ndarray  # (T, nv)
    controls: np.ndarray  # (T, 11): the initial control, then the control applied between consecutive frames
    tasks: dict[int, str]  # Task text, keyed by the frame on which it starts.
    metadata: dict[str, Any]  # Extra columns for meta/episodes.
    text_spans: dict[str, list[TextSpan]]  # Keyed by text column name.
    is_full_episode: bool = False  # If true, the stored videos can be reused.

    @property
    def has_base_motion(self) -> bool:
        return bool(np.ptp(self.controls[:, :3], axis=0).max() > 1e-6)


class ExportSource:
    """A stored episode whose files are loaded lazily."""

    def __init__(self, episode: SelectedEpisode) -> None:
        self.reader = episode.reader
        self.rows = episode.rows

    @cached_property
    def scene(self) -> Scene:
        return Scene.load(self.reader.directory, self.reader.load_house())

    @cached_property
    def subtasks(self) -> Subtasks:
        subtasks: Subtasks = self.reader.load_subtasks()
        frames = [command.frame for command in subtasks.commands] + [unit.start_frame for unit in subtasks.subtasks]
        if not subtasks.commands or not all(0 <= frame < subtasks.n_frames for frame in frames):
            path = self.reader.directory / layout.SUBTASKS_FILE
            raise CorruptFileError(path, "it has no command, or names a frame outside the episode")
        return subtasks

    def load_trajectory_slice(self, first_frame: int, last_frame: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return a clip's `qpos`, `qvel` and `controls` from `first_frame` to `last_frame`, inclusive."""
        frames = slice(first_frame, last_frame + 1)
        qpos = self.reader.load_trajectory_array("qpos", frames)
        qvel = self.reader.load_trajectory_array("qvel", frames)
        controls = self.reader.load_trajectory_array("action", slice(max(first_frame - 1, 0), last_frame))
        if first_frame == 0:
            # An episode starts at rest, so the initial control equals the first action.
            controls = np.concatenate([controls[:1], controls])
        path = self.reader.directory / layout.TRAJECTORY_FILE
        arrays = (qpos, qvel, controls)
        if any(array[..., :ACTION_DIM].shape != (last_frame + 1 - first_frame, ACTION_DIM) for array in arrays):
            raise CorruptFileError(
                path, f"its arrays do not have the {self.subtasks.n_frames} frames of {layout.SUBTASKS_FILE}"
            )
        if not all(np.isfinite(array).all() for array in arrays):
            raise CorruptFileError(path, "it holds a value that is not finite")
        return arrays


def iter_episode_clips(source: ExportSource) -> Iterator[Clip]:
    """Yield all of `source` as one clip, whose tasks are the user's commands."""
    subtasks = source.subtasks
    commands_by_frame = {
        frame: " ".join(command.text for command in subtasks.commands if command.frame == frame)
        for frame in sorted({command.frame for command in subtasks.commands})
    }
    text_spans = {
        "utterance": [(frame, frame, text) for frame, text in commands_by_frame.items()],
        "subtask": [(unit.start_frame, unit.end_frame, unit.task_description) for unit in subtasks.subtasks],
        "segment": [(segment.start_frame, segment.end_frame, segment.instruction) for segment in subtasks.segments],
    }
    queries = [{"query_id": row.query_id, "query": row.query, "frame": row.context_frames[1]} for row in source.rows]
    qpos, qvel, controls = source.load_trajectory_slice(0, subtasks.n_frames - 1)
    yield Clip(qpos, qvel, controls, commands_by_frame, {"queries": queries}, text_spans, is_full_episode=True)


def iter_skill_clips(source: ExportSource) -> Iterator[Clip]:
    """Yield a clip for each manipulation segment of `source`, without its idle frames at either end."""
    for segment in source.subtasks.manipulation_segments:
        qpos, qvel, controls = source.load_trajectory_slice(segment.start_frame, segment.end_frame + 1)
        change_indices = np.flatnonzero(np.diff(controls, axis=0).any(axis=1))
        active = slice(change_indices[0], change_indices[-1] + 2 + _SETTLING_FRAMES)
        metadata = {
            "skill": get_skill_name(segment),
            "obj": segment.obj or "",
            "furniture": segment.furniture or "",
            "context_frame": segment.start_frame + int(active.start),
        }
        yield Clip(qpos[active], qvel[active], controls[active], {0: segment.instruction}, metadata, {})


def iter_oracle_clips(source: ExportSource) -> Iterator[Clip]:
    """Yield the oracle rollout of each row of `source`. Only controls are stored, so the states are re-simulated."""
    for row in source.rows:
        start_state = source.reader.load_state(row.state_id)
        controls = source.reader.load_oracle_actions(row.state_id).action
        frames = Simulation(source.scene, start_state).step(controls)
        yield Clip(
            qpos=np.vstack([start_state.qpos, frames.qpos]),
            qvel=np.vstack([start_state.qvel, frames.qvel]),
            controls=np.vstack([start_state.ctrl, controls]),
            tasks={0: row.query},
            metadata={"query_id": row.query_id, "context_frame": row.context_frames[1]},
            text_spans={},
        )


CLIP_EXTRACTORS: dict[str, Callable[[ExportSource], Iterator[Clip]]] = {
    "episodes": iter_episode_clips,
    "skills": iter_skill_clips,
    "proofs": iter_oracle_clips,
}
