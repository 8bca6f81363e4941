"""Reads a dataset (`Dataset`) and the files of its episodes (`EpisodeReader`)."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from pydantic import TypeAdapter

from datagen.dataset import layout
from datagen.dataset.labels import DroppedRow, EpisodeLabels, Subtasks
from datagen.dataset.manifest import FORMAT_VERSION, Manifest, VersionHeader
from datagen.dataset.migrations import restore_legacy_specs
from datagen.dataset.parsing import (
    HDF5_ERRORS,
    NPZ_ERRORS,
    CorruptFileError,
    read_json,
    read_json_lines,
    wrap_read_errors,
)
from datagen.dataset.release_info import is_hidden_test_set
from datagen.dataset.schema import Record, Row
from datagen.errors import UserError
from datagen.planning.episode_plan import StateOverride
from datagen.planning.trajectory import SimulatorState
from datagen.utils.frame_table import BATCH_FRAMES, FrameArray, FrameTableBuilder
from datagen.world.house import House

if TYPE_CHECKING:
    import h5py

    from datagen.world.catalog import Catalog

RowsByFile = dict[str, list[dict[str, Any]]]  # JSON rows, keyed by the name of their file under eval/<family>/.


class StateEntry(Record):
    """An entry of `states/index.json`."""

    cut_id: str
    """The state is `states/<cut_id>.npz`."""
    frame: int
    """The state's frame. A built state has the frame of `built.cut_id`, or else the episode's last frame."""
    built: StateOverride | None = None
    """The changes from the state `built.origin`; omitted if the state is a frame of the trajectory."""


class VideoInfo(Record):
    """The render settings of one camera in one episode, as stored in `film.json`."""

    renderer: str
    """`raster` or `opengl`."""
    width: int
    """In pixels."""
    height: int
    """In pixels."""
    depth: bool
    """Whether depth was written too."""
    masks: bool
    """Whether instance masks were written too."""


class OracleActions(NamedTuple):
    action: np.ndarray  # (steps, 11)
    final_qpos: np.ndarray


@cache
def get_house_adapter() -> TypeAdapter[House]:
    """Return the adapter for `house.json`. It is built on first use, which keeps imports fast."""
    return TypeAdapter(House)


STATE_INDEX_ADAPTER = TypeAdapter(list[StateEntry])
VIDEO_INFO_ADAPTER = TypeAdapter(dict[str, VideoInfo])
ROWS_ADAPTER = TypeAdapter(RowsByFile)
QUERY_IDS_ADAPTER = TypeAdapter(list[str])


@dataclass(frozen=True)
class EpisodeReader:
    """Reads the files of the episode in `directory`. A missing or unreadable file raises `CorruptFileError`."""

    directory: Path

    @property
    def name(self) -> str:
        return self.directory.name

    def load_house(self) -> House:
        return restore_legacy_specs(read_json(self.directory / layout.HOUSE_FILE, get_house_adapter()))

    def load_subtasks[SubtasksT: Subtasks](
        self,
        model: type[SubtasksT] = Subtasks,  # type: ignore[assignment]
    ) -> SubtasksT:
        return read_json(self.directory / layout.SUBTASKS_FILE, model)

    def load_state_frames(self) -> dict[str, int]:
        """Return the frame of every cut or query state, keyed by state id."""
        index = read_json(self.directory / layout.STATE_INDEX_FILE, STATE_INDEX_ADAPTER)
        return {entry.cut_id: entry.frame for entry in index}

    def load_cut_frames(self) -> dict[str, int]:
        """Return `load_state_frames` without the states that were built for a query."""
        index = read_json(self.directory / layout.STATE_INDEX_FILE, STATE_INDEX_ADAPTER)
        return {entry.cut_id: entry.frame for entry in index if not entry.built}

    def load_state_overrides(self) -> dict[str, StateOverride]:
        """Return the override of every state that was built for a query, keyed by state id."""
        index = read_json(self.directory / layout.STATE_INDEX_FILE, STATE_INDEX_ADAPTER)
        return {entry.cut_id: entry.built for entry in index if entry.built}

    def load_state(self, state_id: str) -> SimulatorState:
        """Return the state `state_id`: a cut id, `layout.FIRST_STATE_ID` or `layout.FINAL_STATE_ID`."""
        relative_path = layout.get_state_path(state_id)
        qpos, qvel, ctrl, time, state = self._load_arrays(relative_path, SimulatorState._fields)
        with wrap_read_errors(self.directory / relative_path, error_types=(ValueError,)):
            return SimulatorState(qpos, qvel, ctrl, time.astype(float).item(), state)

    def load_oracle_actions(self, cut_id: str) -> OracleActions:
        return OracleActions(*self._load_arrays(layout.get_oracle_actions_path(cut_id), OracleActions._fields))

    def open_trajectory(self) -> h5py.File:
        import h5py

        with wrap_read_errors(self.directory / layout.TRAJECTORY_FILE) as path:
            return h5py.File(path, "r", locking=False)

    def load_trajectory_array(self, name: str, frames: slice | int = slice(None)) -> np.ndarray:
        """Return `frames` of the table `name` in `traj.h5`, such as `qpos`, `action` or `bodies/<body>`."""
        with (
            self.open_trajectory() as file,
            wrap_read_errors(self.directory / layout.TRAJECTORY_FILE, error_types=HDF5_ERRORS),
        ):
            return np.asarray(file[name][frames])

    def load_frame_table(self, name: str, stride: int = 1) -> FrameArray:
        """Return every `stride`-th frame of the table `name` in `traj.h5`, compressed in memory if it is large."""
        builder = FrameTableBuilder()
        with (
            self.open_trajectory() as file,
            wrap_read_errors(self.directory / layout.TRAJECTORY_FILE, error_types=HDF5_ERRORS),
        ):
            table = file[name]
            for start in range(0, max(1, len(table)), BATCH_FRAMES * stride):
                builder.append_rows(table[start : start + BATCH_FRAMES * stride : stride])
        return builder.build_table()

    def load_action_digests(self) -> dict[str, str]:
        """Return the action digests, keyed by `layout.TRAJECTORY_FILE` and by the oracle rollouts' cut ids."""
        return read_json(self.directory / layout.ACTION_DIGESTS_FILE, dict[str, str])

    def load_video_info(self) -> dict[str, VideoInfo]:
        """Return the render settings of the cameras whose video and query images are complete, keyed by camera."""
        path = self.directory / layout.VIDEO_INFO_FILE
        return read_json(path, VIDEO_INFO_ADAPTER) if path.exists() else {}

    def load_excluded_ids(self) -> set[str]:
        """Return the query ids of the episode's rows that a release leaves out of its row files."""
        path = self.directory / layout.EXCLUDED_ROWS_FILE
        return set(read_json(path, QUERY_IDS_ADAPTER)) if path.exists() else set()

    def load_raw_rows(self, include_excluded: bool = False) -> RowsByFile:
        """Return the episode's copy of its rows, from which the row files under `eval/` are assembled."""
        rows_by_file = read_json(self.directory / layout.ROWS_FILE, ROWS_ADAPTER)
        excluded_ids = set() if include_excluded else self.load_excluded_ids()
        return {
            name: [row for row in rows if str(row.get("query_id")) not in excluded_ids]
            for name, rows in rows_by_file.items()
        }

    def load_labels[RowT: Row, SubtasksT: Subtasks](
        self, row_models: Mapping[str, type[RowT]], subtasks_model: type[SubtasksT], include_excluded: bool = False
    ) -> EpisodeLabels[RowT, SubtasksT]:
        """Return the episode's labels, with only the rows of the families that are keys of `row_models`."""
        rows_by_file = self.load_raw_rows(include_excluded)
        subtasks = self.load_subtasks(subtasks_model)

        def iter_json_rows(file_name: str) -> Iterator[tuple[str, type[RowT]]]:
            for row in rows_by_file.get(file_name, ()):
                if str(row.get("family")) in row_models:
                    yield json.dumps(row), row_models[row["family"]]

        with wrap_read_errors(self.directory / layout.ROWS_FILE):
            return EpisodeLabels(
                subtasks,
                [model.model_validate_json(text) for text, model in iter_json_rows(layout.QUERIES_FILE)],
                [model.model_validate_json(text) for text, model in iter_json_rows(layout.ABLATIONS_FILE)],
                [DroppedRow.from_json_line(text, model) for text, model in iter_json_rows(layout.DROPPED_FILE)],
            )

    def _load_arrays(self, relative_path: str, names: tuple[str, ...]) -> list[np.ndarray]:
        path = self.directory / relative_path
        with (
            wrap_read_errors(path, error_types=NPZ_ERRORS),
            path.open("rb") as file,
            np.lib.npyio.NpzFile(file) as arrays,
        ):
            return [np.asarray(arrays[name]) for name in names]


def compute_action_digest(actions: np.ndarray) -> str:
    """Return the SHA-256 of `actions` as little-endian float64."""
    return hashlib.sha256(np.ascontiguousarray(actions, "<f8")).hexdigest()


@dataclass(frozen=True)
class Dataset:
    """A dataset root and its manifest.

    A `model` parameter is the pydantic model to parse with: a family's model, or a shared base class, which ignores
    the family's fields. Rows are read lazily. A missing or unreadable file raises `CorruptFileError`.
    """

    root: Path
    manifest: Manifest

    @classmethod
    def open(cls, root: Path | str) -> Self:
        """Return the dataset at `root`. Raise `UserError` if there is none, or if its format is too new."""
        root = Path(root)
        path = root / layout.MANIFEST_FILE
        if not path.is_file() and is_hidden_test_set(root):
            raise UserError(
                f"{root} is a hidden test set, which has views but no labels or states; "
                "give the directory of its answer key"
            )
        if not path.is_file() and any(root.glob(f"{layout.get_eval_path('*')}/{layout.QUERIES_FILE}")):
            raise UserError(
                f"{root} is not a dataset: it has rows, but it has no {layout.MANIFEST_FILE}. If it was generated, "
                "restore that file. The reference release supports only validate, audit, baseline, grade, report "
                "and eval"
            )
        if not path.is_file():
            raise UserError(
                f"{root} is not a dataset: it has no {layout.MANIFEST_FILE}. Pass the generator's `out` directory"
            )
        version = read_json(path, VersionHeader).format_version
        if version > FORMAT_VERSION:
            raise UserError(
                f"{root} has format_version {version}, and this release reads up to {FORMAT_VERSION}; "
                "upgrade robot-memory-datagen"
            )
        return cls(root, read_json(path, Manifest))

    def check_output_path(self, path: Path) -> None:
        """Raise a `UserError` if `path` is one of the dataset's row files, which may be empty and so look unused."""
        if path.exists() and path.resolve().is_relative_to(self.root.resolve() / "eval"):
            raise UserError(f"{path} is one of the dataset's own files; choose another with --out")

    @property
    def families(self) -> list[str]:
        """The sorted names of the families that have episodes."""
        return sorted({family for run in self.manifest.runs if run.episodes for family in run.families})

    @property
    def generators(self) -> list[str]:
        return sorted({run.generator for run in self.manifest.runs if run.episodes})

    def load_catalog(self, name: str) -> Catalog:
        """Return the catalog of the generator or family `name`. Activate it around code that looks up kinds by name."""
        from datagen.dataset.catalog import load_catalog

        return load_catalog(self.root, (run.config for run in self.manifest.get_runs(name)))

    def get_episode_reader(self, name: str, episode: str) -> EpisodeReader:
        """Return the reader for `episode` of the generator or family `name`."""
        runs = self.manifest.get_runs(name)
        if not runs:
            raise CorruptFileError(self.root / layout.MANIFEST_FILE, f"it lists no {name} run")
        return EpisodeReader(self.root / layout.get_episode_path(runs[0].context_type, episode))

    def get_reader_for_row(self, row: Row) -> EpisodeReader:
        return self.get_episode_reader(row.family, row.episode)

    def list_episode_readers(self, name: str | None = None) -> list[EpisodeReader]:
        """Return readers, in row order, for the episodes of the generator or family `name` (None: of all)."""
        runs = self.manifest.get_runs(name)
        return [self.get_episode_reader(run.generator, episode) for run in runs for episode in run.episodes]

    def get_eval_file(self, family: str, name: str) -> Path:
        return self.root / layout.get_eval_path(family) / name

    def read_rows[RowT: Row](self, family: str, model: type[RowT]) -> Iterator[RowT]:
        return read_json_lines(self.get_eval_file(family, layout.QUERIES_FILE), model.model_validate_json)

    def read_ablations[RowT: Row](self, family: str, model: type[RowT]) -> Iterator[RowT]:
        return read_json_lines(self.get_eval_file(family, layout.ABLATIONS_FILE), model.model_validate_json)

    def load_stats[RecordT: Record](self, family: str, model: type[RecordT]) -> RecordT:
        return read_json(self.get_eval_file(family, layout.STATS_FILE), model)
