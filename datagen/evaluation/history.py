"""A row's history up to its cut: as a text log, trajectory tables, a simulation, or padded key frames."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from datagen.constants import ACTION_DIM, FPS
from datagen.core.display import format_timestamp
from datagen.core.scoring import LogEntry
from datagen.dataset import layout
from datagen.dataset.labels import Subtasks
from datagen.dataset.parsing import HDF5_ERRORS, wrap_read_errors
from datagen.dataset.schema import Row
from datagen.errors import UserError
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.locking import DATASET_LOCK
from datagen.language.phrasing import add_indefinite_article
from datagen.language.referring_expressions import ReferringExpressions
from datagen.planning.sightings import Sighting

if TYPE_CHECKING:
    from datagen.sim.simulation import Simulation

# The label and the meaning of each kind of line in the text log. It omits the steps (`did`), which would state each
# unit a second time.
_LOG_LINE_KINDS = {
    "heard": ("User", "the user said this to you."),
    "failed": ("Failed", "you tried this and it did not work, so it counts for nothing."),
    "finished": ("Done", "you finished this piece of work. Each piece has exactly one line."),
    "saw": ("Robot", "the last time that you saw an object in that location."),
}


class TimedCommand(NamedTuple):
    frame: int
    text: str


def get_context_commands(subtasks: Subtasks, row: Row) -> list[TimedCommand]:
    """Return the commands before the cut of `row`. A command on the cut frame is not part of the context."""
    cut_frame = row.context_frames[1]
    return [TimedCommand(command.frame, command.text) for command in subtasks.commands if command.frame < cut_frame]


def build_log(index: DatasetIndex, row: Row, sightings: Sequence[Sighting] = ()) -> list[LogEntry]:
    """Return the log of `row` in frame order. Cuts fall between subtasks, so none is in progress at the end."""
    subtasks = index.load_subtasks(row)
    entries = [LogEntry(command.frame, "heard", command.text) for command in get_context_commands(subtasks, row)]
    for subtask in subtasks.subtasks:
        if subtask.end_frame < row.context_frames[1]:
            for segment in subtask.segments:
                is_failure = segment.failed and segment.skill != "go_to"
                entries.append(LogEntry(segment.start_frame, "failed" if is_failure else "did", segment.instruction))
            entries.append(LogEntry(subtask.end_frame, "finished", subtask.task_description))
    if sightings:
        entries += _build_sighting_entries(index, row, sightings)
    return sorted(entries, key=lambda entry: entry.frame)


def _build_sighting_entries(index: DatasetIndex, row: Row, sightings: Sequence[Sighting]) -> list[LogEntry]:
    """Return an entry for the last sighting of every (object, support) pair before the cut of `row`."""
    names = ReferringExpressions(index.dataset.get_reader_for_row(row).load_house())
    cut_frame = row.context_frames[1]
    latest_entries = {}
    for sighting in sightings:
        if sighting.support and sighting.first_frame + FPS <= cut_frame:
            location = (
                names.describe_with_room(sighting.support)
                or names.describe(sighting.support)
                or add_indefinite_article(names.get_noun(sighting.support))
            )
            text = f"Saw the {names.get_noun(sighting.body)} {sighting.relation} {location}."
            latest_entries[sighting.body, sighting.support] = LogEntry(min(sighting.last_frame, cut_frame), "saw", text)
    return sorted(latest_entries.values())


def format_log_legend(log: Iterable[LogEntry]) -> str:
    """Return the explanation of the timestamps and of the kinds of line in `format_log_entries(log)`."""
    kinds = {entry.kind for entry in log}
    lines = [f"- {label}: {meaning}" for kind, (label, meaning) in _LOG_LINE_KINDS.items() if kind in kinds]
    return "\n".join(["Each line starts with the time since you began, as [minutes:seconds], and a label:", *lines])


def format_log_entries(log: Iterable[LogEntry]) -> str:
    return "\n".join(
        f"[{format_log_timestamp(frame)}] {_LOG_LINE_KINDS[kind][0]}: {text}"
        for frame, kind, text in log
        if kind != "did"
    )


def format_log_timestamp(frame: int) -> str:
    return format_timestamp(frame).zfill(5)


def load_trajectory_table(index: DatasetIndex, row: Row, name: str) -> np.ndarray:
    """Return the table `name` of the trajectory file, up to the cut of `row`."""
    reader = index.dataset.get_reader_for_row(row)
    cut_frame = row.context_frames[1]
    with DATASET_LOCK, reader.open_trajectory() as file:
        if not hasattr(file.get(name), "shape"):
            raise UserError(
                f"{layout.TRAJECTORY_FILE} has no table {name!r}; use qpos, qvel, action, base_pose, gripper_pose, "
                "bodies/<body>, cameras/<camera>/pose or cameras/<camera>/intrinsics"
            )
        if name.endswith("/intrinsics"):
            return reader.load_trajectory_array(name)
        # The action at the cut frame leads to a state after the cut, so it is excluded.
        frame_count = cut_frame if name == "action" else cut_frame + 1
        return reader.load_trajectory_array(name, slice(frame_count))


def load_robot_states(index: DatasetIndex, row: Row) -> np.ndarray:
    """Return the robot's columns of `qpos`, up to the cut of `row`. The other columns are labels."""
    reader = index.dataset.get_reader_for_row(row)
    with (
        DATASET_LOCK,
        reader.open_trajectory() as file,
        wrap_read_errors(reader.directory / layout.TRAJECTORY_FILE, error_types=HDF5_ERRORS),
    ):
        return np.asarray(file["qpos"][: row.context_frames[1] + 1, :ACTION_DIM])


def create_simulation_at_frame(index: DatasetIndex, row: Row, frame: int | None) -> Simulation:
    """Return a simulation at `frame` of the context of `row`, or in its start state if `frame` is None.

    It replays the actions from the last saved state, which alone reproduces the exact bits and the sleep state.
    """
    from datagen.sim.simulation import Simulation

    reader = index.dataset.get_reader_for_row(row)
    cut_frame = row.context_frames[1]
    if frame is None:
        return Simulation(index.load_scene(row), reader.load_state(row.state_id))
    if not isinstance(frame, int | np.integer) or not 0 <= frame <= cut_frame:
        raise UserError(f"frame={frame!r} is outside the context; give an integer from 0 to {cut_frame}")
    state_ids_by_frame = {saved_frame: state_id for state_id, saved_frame in reader.load_cut_frames().items()}
    # The recorded first and final states override states that were derived from them and have the same frame.
    state_ids_by_frame[0] = layout.FIRST_STATE_ID
    state_ids_by_frame[index.load_subtasks(row).n_frames - 1] = layout.FINAL_STATE_ID
    start_frame = max(saved_frame for saved_frame in state_ids_by_frame if saved_frame <= frame)
    simulation = Simulation(index.load_scene(row), reader.load_state(state_ids_by_frame[start_frame]))
    with DATASET_LOCK:
        actions = reader.load_trajectory_array("action", slice(start_frame, frame))
    simulation.step(actions)
    return simulation


def pad_key_frames(
    key_frames: Iterable[int], frame_count: int, subtasks: Subtasks, cut_frame: int, rng: np.random.Generator
) -> list[int]:
    """Return `key_frames` padded to `frame_count` sorted frames, so that the number of images reveals nothing.

    There must be at most `frame_count` key frames. Padding shows the robot driving with an empty gripper, or waiting,
    up to `cut_frame`. If a key frame is in a `look_around` segment, an image of another room could be mistaken for a
    visit, so the padding then comes from those same segments.
    """
    key_frames = sorted(set(key_frames))
    look_around_ranges = []
    idle_ranges = []
    for segment in subtasks.segments:
        frames = range(segment.start_frame, min(segment.end_frame, cut_frame) + 1)
        if segment.skill == "look_around" and any(key_frame in frames for key_frame in key_frames):
            look_around_ranges.append(frames)
        if segment.kind == "wait" or (segment.skill == "go_to" and not segment.obj):
            idle_ranges.append(frames)
    candidates = np.setdiff1d(np.concatenate([[0], *(look_around_ranges or idle_ranges)]), key_frames)
    padding = rng.choice(candidates, frame_count - len(key_frames), replace=len(candidates) < frame_count)
    return sorted([*key_frames, *padding.astype(int).tolist()])
