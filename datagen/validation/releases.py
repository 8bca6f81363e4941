"""The parts of validation that concern only releases: checksums, and rows that were filtered out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from datagen.core.generator import AnyGenerator
from datagen.dataset import layout
from datagen.dataset.checksums import iter_checksum_errors, list_files, read_checksums
from datagen.dataset.parsing import CorruptFileError
from datagen.dataset.reader import EpisodeReader
from datagen.dataset.schema import QueryImages
from datagen.validation.family_files import EpisodeRows
from datagen.validation.report import MAX_STORED_FINDINGS, CheckReport, Finding, format_file_error

# Commands read whatever is in these directories, so an unlisted file there could change a result.
_DATA_DIRECTORIES = (
    layout.ASSETS_DIRECTORY,
    layout.CONTEXTS_DIRECTORY,
    layout.RUNS_DIRECTORY,
    layout.VIEWS_DIRECTORY,
    "eval",
)


def check_release_checksums(root: Path) -> CheckReport:
    """Compare the files of the release at `root` with its `SHA256SUMS`."""
    try:
        digests = read_checksums(root)
    except CorruptFileError as error:
        digests = {}
        errors = [error]
    else:
        errors = list(iter_checksum_errors(root, digests))
        data_paths = (f"{name}/{path}" for name in _DATA_DIRECTORIES for path in list_files(root / name))
        problem = f"{layout.CHECKSUMS_FILE} does not list it"
        errors += [CorruptFileError(root / path, problem) for path in data_paths if path not in digests]
    findings = [Finding(layout.CHECKSUMS_FILE, format_file_error(error, root)) for error in errors]
    return CheckReport(
        family=None,
        name="checksums",
        promise=f"Every file of the release has the digest that {layout.CHECKSUMS_FILE} lists for it.",
        scope="dataset",
        checked=max(len(digests), len(findings)),
        failed=len(findings),
        findings=findings[:MAX_STORED_FINDINGS],
    )


def add_excluded_rows(episode_rows: EpisodeRows, reader: EpisodeReader, generator: type[AnyGenerator]) -> EpisodeRows:
    """Return `episode_rows` with the rows that a release excluded, because episode checks need all of them."""
    try:
        if not (excluded_ids := reader.load_excluded_ids()):
            return episode_rows
        row_models = {family.name: family.row_model for family in generator.families}
        labels = reader.load_labels(row_models, generator.subtasks_model, include_excluded=True)
        cameras = reader.load_video_info()
    except CorruptFileError:
        return episode_rows  # The `row_copies` check fails, since rows are missing or a file is unreadable.

    def merge_rows(published_rows: list[Any], all_rows: Sequence[Any]) -> list[Any]:
        excluded_rows = [
            row.model_copy(update={"query_images": QueryImages.from_cut(row.state_id, cameras) if cameras else None})
            for row in all_rows
            if row.query_id in excluded_ids
        ]
        index_by_id = {row.query_id: index for index, row in enumerate(all_rows)}
        return sorted(published_rows + excluded_rows, key=lambda row: index_by_id.get(row.query_id, -1))

    return replace(
        episode_rows,
        rows=merge_rows(episode_rows.rows, labels.rows),
        ablations=merge_rows(episode_rows.ablations, labels.ablations),
        dropped=episode_rows.dropped + [entry for entry in labels.dropped if entry.row.query_id in excluded_ids],
    )
