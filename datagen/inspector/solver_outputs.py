"""Loads the solver outputs that the site shows: runs of `datagen eval`, answer and rollout files, and videos."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from datagen.agents.records import RowRecord
from datagen.agents.solver_runs import FILE_MODEL, SolverRun, has_solver_runs, load_solver_runs
from datagen.constants import CAMERAS
from datagen.dataset import layout
from datagen.dataset.parsing import read_json
from datagen.errors import UserError
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.rollout_videos import ROLLOUT_RECORD_FILE, RolloutVideoRecord
from datagen.evaluation.row_reports import format_answer


def compute_file_stem(*identity: object) -> str:
    """Return a file name, without a suffix, that is unique to `identity` and has none of its text."""
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:16]


class ModelAnswer(NamedTuple):
    solver: str
    record: RowRecord
    run: SolverRun

    @property
    def status_label(self) -> str:
        if self.record.status != "answered":
            return self.record.status
        return "right" if self.record.primary_score else "wrong"

    @property
    def answer_text(self) -> str:
        return format_answer(self.record.answer) if self.record.answer else ""

    @property
    def page_path(self) -> str:
        return f"answers/{compute_file_stem(self.solver, self.record.query_id, self.record.repeat)}.html"


class RolloutVideo(NamedTuple):
    solver: str
    record: RolloutVideoRecord
    videos: dict[str, str]  # Paths relative to the dataset root, by camera.

    @property
    def status_label(self) -> str:
        return "right" if self.record.solved else "wrong"

    @property
    def page_path(self) -> str:
        return f"rollouts/{compute_file_stem(self.solver, self.record.query_id, self.videos)}.html"


SolverOutputsByRow = dict[str, list[ModelAnswer | RolloutVideo]]  # Keyed by the main row's `query_id`.


def load_solver_outputs(paths: Sequence[Path], root: Path) -> SolverOutputsByRow:
    """Return the outputs in `paths`, which are directories or files, that belong to the dataset at `root`.

    Two datasets can share query ids, so an output must also match the `dataset_id`.
    """
    outputs_by_row: SolverOutputsByRow = {}
    if not paths:
        return outputs_by_row
    index = DatasetIndex(root)
    episode_keys = {(run.dataset_id, name) for run in index.dataset.manifest.runs for name in run.episodes}

    def is_from_dataset(output: ModelAnswer | RolloutVideo) -> bool:
        return any((output.record.dataset_id, part) in episode_keys for part in output.record.query_id.split(":"))

    for path in dict.fromkeys(path.resolve() for path in paths):
        outputs: list[ModelAnswer | RolloutVideo] = [
            *_load_model_answers(path, index),
            *_load_rollout_videos(path, root.resolve()),
        ]
        if not outputs:
            raise UserError(
                f"--results {path} is neither an answer or rollout file, the --out of a finished `datagen eval`, "
                "nor a --films directory"
            )
        outputs = list(filter(is_from_dataset, outputs))
        if not outputs:
            raise UserError(f"--results {path} has no row of {root}; inspect the dataset that it was run on")
        loaded_keys = {
            (output.solver, output.record.query_id) for loaded in outputs_by_row.values() for output in loaded
        }
        duplicate_solvers = {
            output.solver for output in outputs if (output.solver, output.record.query_id) in loaded_keys
        }
        loaded_solvers = {solver for solver, _ in loaded_keys}
        directory = path if path.is_dir() else path.parent
        for output in outputs:
            if output.solver in duplicate_solvers:
                solver = f"{output.solver} in {directory.name}"
                output = output._replace(solver=f"{output.solver} in {path}" if solver in loaded_solvers else solver)
            main_row_id = output.record.query_id.removesuffix(f":{output.record.cue}")
            outputs_by_row.setdefault(main_row_id, []).append(output)
    return outputs_by_row


def _load_model_answers(path: Path, index: DatasetIndex) -> Iterator[ModelAnswer]:
    if not path.is_file() and not has_solver_runs(path):
        return
    for run in load_solver_runs([path], index):
        solver = run.path.name if run.record else run.strategy
        if run.model != FILE_MODEL:
            solver = f"{run.model}, {solver}"
        if not run.record and run.track != "reading":
            solver += f" ({run.track})"
        yield from (ModelAnswer(solver, row, run) for row in run.rows)


def _load_rollout_videos(directory: Path, root: Path) -> Iterator[RolloutVideo]:
    for file in sorted(directory.rglob(ROLLOUT_RECORD_FILE)):
        videos = {camera: file.with_name(layout.get_video_path(camera)) for camera in CAMERAS}
        relative_paths = {camera: os.path.relpath(video, root) for camera, video in videos.items() if video.is_file()}
        solver = file.parents[1].relative_to(directory.parent).as_posix()
        yield RolloutVideo(f"rollout of {solver}", read_json(file, RolloutVideoRecord), relative_paths)
