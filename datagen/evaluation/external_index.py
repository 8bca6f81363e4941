"""Looks up the rows of an `ExternalDataset`, which can be answered and graded but not simulated."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from datagen import registry
from datagen.core.external_dataset import ExternalDataset
from datagen.core.scoring import BaselineSolver
from datagen.dataset import layout
from datagen.dataset.checksums import compute_file_digest
from datagen.dataset.labels import Subtasks
from datagen.dataset.reader import Dataset
from datagen.dataset.schema import Row
from datagen.errors import UserError
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.language.phrasing import format_count
from datagen.utils.paths import expand_user_path


class ExternalIndex(DatasetIndex):
    dataset: ExternalDataset
    is_external = True

    @staticmethod
    def _open_dataset(root: Path) -> Dataset:
        return registry.open_dataset(root)

    @property
    def notes(self) -> list[str]:
        return self.dataset.get_grading_notes()

    def get_baselines(self, family: str) -> Mapping[str, BaselineSolver[Any]]:
        return self.dataset.get_baselines()

    def compute_context_digest(self, row: Row) -> str:
        reader = self.dataset.get_reader_for_row(row)
        paths = [reader.directory / layout.get_video_path(camera) for camera in reader.load_video_info()]
        return hashlib.sha256(" ".join(map(compute_file_digest, paths)).encode()).hexdigest()

    def load_subtasks(self, row: Row) -> Subtasks:
        return self.dataset.build_subtasks(row)

    def require_videos(self, rows: Iterable[Row], camera: str) -> None:
        """Raise `UserError` unless the episode of each of `rows` has a video of `camera`."""
        readers = {row.episode: self.dataset.get_reader_for_row(row) for row in rows}
        directories = [reader.directory for reader in readers.values() if camera not in reader.load_video_info()]
        if directories:
            raise UserError(
                f"{layout.get_video_path(camera)} is missing in {format_count(len(directories), 'episode')} of "
                f"{len(readers)}, first in {directories[0]}, and there is no scene to render it from; add the videos, "
                "or select other rows with --where episode=NAME"
            )

    def _load_row_secret(self, row: Row) -> bytes:
        return self.dataset.get_row_secret(row)


def open_labeled_index(root: Path | str) -> DatasetIndex:
    """Return the index of `root`, which is a dataset or an external dataset."""
    return ExternalIndex(root) if registry.find_external_dataset(expand_user_path(root)) else DatasetIndex(root)
