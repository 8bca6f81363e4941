"""Reads a hidden test set: a release that has views and videos, but no labels or states."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, Self

from datagen.core.scoring import Prompt
from datagen.dataset import layout
from datagen.dataset.labels import Subtasks
from datagen.dataset.manifest import FORMAT_VERSION, Manifest
from datagen.dataset.parsing import CorruptFileError, read_json_lines
from datagen.dataset.reader import Dataset, EpisodeReader
from datagen.dataset.release_info import is_hidden_test_set
from datagen.dataset.schema import CommandEntry, QueryImages, Record, Row
from datagen.errors import UserError
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.external_index import open_labeled_index
from datagen.utils.paths import expand_user_path


class PlaceOption(Record):
    room: str
    """The room's name."""
    surface: str
    """The name of a surface or receptacle in it."""


class HeardCommand(Record):
    frame: int
    """The frame on which the user speaks."""
    text: str
    """What the user says."""


class ViewRecord(Record):
    """A line of `views/<family>/<split>.jsonl`."""

    id: str
    """The id under which to answer."""
    family: str
    """The family of queries."""
    query: str
    """What the user asks."""
    commands: list[str]
    """The commands before the query, in families where a solver without memory gets them."""
    receptacle_options: list[str]
    """The receptacles to choose from, if any."""
    place_options: list[PlaceOption]
    """The locations to choose from, if any."""
    offers_absent: bool
    """Whether "the object was never there" is a possible answer."""
    notice: str = ""
    """A rule that the solver must know, such as that trips can fail; may be empty."""
    query_images: QueryImages
    """What the robot sees when it is asked."""
    context: str
    """Memory: the directory of the videos, one `<camera>.mp4` for each camera."""
    n_frames: int
    """Memory: the number of frames in each video. The query comes at the last."""
    heard: list[HeardCommand]
    """Memory: all commands before the query."""


class HiddenRow(Row):
    """A view as a row, for code that streams contexts. Fields that hold labels are unset."""

    view: ViewRecord
    split: str

    @classmethod
    def from_view(cls, view: ViewRecord, split: str) -> Self:
        fields: dict[str, Any] = {
            "family": view.family,
            "query_id": view.id,
            "dataset_id": "",
            "context": view.context,
            "context_frames": (0, view.n_frames - 1),
            "start_state": layout.get_state_path(view.id),  # Gives `state_id`, which names the query images.
            "query": view.query,
        }
        return cls.model_construct(view=view, split=split, **fields)


class _ContextReader(EpisodeReader):
    """Reads the videos and query images of one context."""

    def load_state(self, state_id: str) -> NoReturn:
        self.open_trajectory()

    def open_trajectory(self) -> NoReturn:
        cameras = ", ".join(self.load_video_info())
        raise UserError(f"a hidden test set has no states or trajectories, only images of these cameras: {cameras}")


@dataclass(frozen=True)
class _HiddenDataset(Dataset):
    """The views under `root`. Its manifest lists no runs."""

    @property
    def families(self) -> list[str]:
        return sorted({path.parent.name for path in self.root.glob(layout.get_views_path("*", "*"))})

    def read_rows(self, family: str, model: type[Row]) -> Iterator[Any]:
        for path in sorted(self.root.glob(layout.get_views_path(family, "*"))):
            for view in read_json_lines(path, ViewRecord.model_validate_json):
                if Path(view.context).parent != Path(layout.CONTEXTS_DIRECTORY) or not view.id.isalnum():
                    raise CorruptFileError(path, f"the view {view.id!r} refers to files outside its context")
                yield HiddenRow.from_view(view, path.stem)

    def read_ablations(self, family: str, model: type[Row]) -> Iterator[Any]:
        return iter(())

    def get_reader_for_row(self, row: Row) -> EpisodeReader:
        return _ContextReader(self.root / row.context)


class HiddenIndex(DatasetIndex):
    """The rows of a hidden test set, which are `HiddenRow`s. They can be filtered by `family` and `split`."""

    has_labels = False

    @staticmethod
    def _open_dataset(root: Path) -> Dataset:
        dataset = _HiddenDataset(root, Manifest(format_version=FORMAT_VERSION, package_version="", mujoco_version=""))
        if not dataset.families:
            raise CorruptFileError(root / layout.VIEWS_DIRECTORY, "it is missing or empty; download the test set again")
        return dataset

    def get_opaque_id(self, row: Row) -> str:
        self._rows_by_opaque_id[row.query_id] = row
        return row.query_id

    def get_prompt(self, row: Row) -> Prompt:
        view = _get_view(row)
        place_options = tuple((option.room, option.surface) for option in view.place_options)
        return Prompt(
            view.query,
            tuple(view.commands),
            tuple(view.receptacle_options),
            place_options,
            view.offers_absent,
            view.notice,
        )

    def compute_context_digest(self, row: Row) -> str:
        return row.episode  # A context's name is already a hash of its content.

    def load_subtasks(self, row: Row) -> Subtasks:
        """Return subtasks of which only the frames and texts of `commands` are known."""
        commands = [CommandEntry(task_id="", kind="", **dict(command)) for command in _get_view(row).heard]
        fields: dict[str, Any] = {"commands": commands, "subtasks": [], "n_frames": _get_view(row).n_frames}
        return Subtasks.model_construct(**fields)

    def _get_filter_axes(self, row: Row) -> dict[str, Any]:
        return {"split": vars(row)["split"]}


def _get_view(row: Row) -> ViewRecord:
    assert isinstance(row, HiddenRow)
    return row.view


def open_index(root: Path | str) -> DatasetIndex:
    """Return the index of `root`, which is a dataset, an external dataset or a hidden test set."""
    return HiddenIndex(root) if is_hidden_test_set(expand_user_path(root)) else open_labeled_index(root)
