"""`create_release`, which turns generated datasets into a release."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from datagen import registry
from datagen.dataset import layout
from datagen.dataset.checksums import list_files
from datagen.dataset.reader import Dataset
from datagen.dataset.release_info import ReleaseInfo
from datagen.dataset.schema import Row
from datagen.dataset.stats import Stats
from datagen.errors import UserError
from datagen.evaluation.dataset_index import SHARED_AXES, DatasetIndex
from datagen.evaluation.row_filter import RowFilter
from datagen.release.hidden import describe_guessable_seeds, select_one_cut_per_house, write_hidden_test_set
from datagen.release.merging import RowSelector, merge_datasets
from datagen.release.metadata import finalize_release
from datagen.release.sources import open_source
from datagen.release.staging import check_output_directory, lock_sources, stage_directory
from datagen.render.config import RenderConfig
from datagen.utils.config_validation import validate_config

# The Hugging Face Hub's recommended limits for one repository.
HUB_MAX_FILES = 100_000
HUB_MAX_DIRECTORY_ENTRIES = 10_000


@dataclass(frozen=True)
class ReleaseSummary:
    root: Path
    episode_count: int
    row_counts: dict[str, int]  # Main rows, by family.
    file_count: int
    size_bytes: int
    warnings: tuple[str, ...]
    answer_key: Path | None  # Set for a hidden test set.
    omitted_row_count: int  # Rows that match the filter, and that a hidden test set leaves out for their cut.


def create_release(
    roots: Sequence[Path],
    output_directory: Path,
    *,
    row_filter: RowFilter,
    name: str,
    license_id: str | None = None,
    citation: str | None = None,
    key_directory: Path | None = None,
    render_config: RenderConfig,
    workers: int | None = None,
) -> ReleaseSummary:
    """Merge the rows of the datasets at `roots` that match `row_filter` into a release at `output_directory`.

    With `key_directory`, that release is written there, and `output_directory` gets its hidden test set, whose videos
    `render_config` describes.
    """
    if row_filter.get_labels("cue"):
        raise UserError("--where cue=... cannot select rows of a release: ablations always go with their main rows")
    built_at = datetime.now(UTC).isoformat(timespec="seconds")
    values = {"name": name, "license": license_id, "citation": citation, "where": row_filter.labels_by_axis}
    info = validate_config(ReleaseInfo, values | {"built_at": built_at})
    roots = list(dict.fromkeys(root.resolve() for root in roots))
    output_directory = output_directory.resolve()
    check_output_directory("--out", output_directory, roots)
    if key_directory:
        key_directory = key_directory.resolve()
        check_output_directory("--answer-key", key_directory, [*roots, output_directory])
    matching_ids: set[str] = set()
    warnings: list[str] = []

    def select_rows(index: DatasetIndex) -> list[Row]:
        rows = index.require_rows(row_filter)
        matching_ids.update(query_id for row in rows for query_id in (row.query_id, row.twin_id) if query_id)
        warnings.extend(_describe_answer_dependent_axes(rows, row_filter))
        return select_one_cut_per_house(index, rows) if key_directory else rows

    with lock_sources(roots):
        sources = [open_source(root) for root in roots]
        warnings += _iter_source_warnings(sources)
        with stage_directory(output_directory) as root:
            if key_directory is None:
                write_release(sources, root, select_rows, info, workers)
            else:
                # The key is renamed first, so that a hidden test set never exists without it.
                with stage_directory(key_directory) as key_root:
                    key_info = info.model_copy(update={"kind": "answer_key"})
                    key = write_release(sources, key_root, select_rows, key_info, workers)
                    warnings += describe_guessable_seeds(key.manifest)
                    write_hidden_test_set(key_root, root, info, render_config, workers)
    return _summarize_release(output_directory, key_directory, len(matching_ids), warnings)


def write_release(
    sources: Sequence[Dataset], root: Path, select_rows: RowSelector, info: ReleaseInfo, workers: int | None
) -> Dataset:
    """Write a release of the rows of `sources` that `select_rows` returns to the empty directory `root`."""
    dataset = merge_datasets(sources, root, select_rows, info.built_at, workers)
    card = (root / layout.DATASET_CARD_FILE).read_text(encoding="utf-8")
    finalize_release(root, info, card, {name: registry.get_family(name).row_model for name in dataset.families})
    return dataset


def _describe_answer_dependent_axes(rows: Sequence[Row], row_filter: RowFilter) -> Iterator[str]:
    for axis in row_filter.labels_by_axis:
        if axis not in SHARED_AXES and any(
            axis not in registry.get_family(row.family).get_independent_axes(row) for row in rows
        ):
            yield f"the axis {axis} can depend on the answer, so chance levels may not hold for this subset"


def _iter_source_warnings(sources: Sequence[Dataset]) -> Iterator[str]:
    for source in sources:
        for run in source.manifest.runs:
            if len(run.episodes) < run.n_episodes and not (source.root / layout.RELEASE_FILE).exists():
                yield f"the run {run.name} in {source.root} has only {len(run.episodes)} of {run.n_episodes} episodes"


def _summarize_release(
    root: Path, key_directory: Path | None, matching_row_count: int, warnings: Sequence[str]
) -> ReleaseSummary:
    dataset = Dataset.open(key_directory or root)
    row_counts = {family: dataset.load_stats(family, Stats).rows for family in dataset.families}
    paths = list_files(root)
    return ReleaseSummary(
        root=root,
        episode_count=len(dataset.list_episode_readers()),
        row_counts=row_counts,
        file_count=len(paths),
        size_bytes=sum((root / path).stat().st_size for path in paths),
        warnings=(*warnings, *describe_exceeded_hub_limits(paths)),
        answer_key=key_directory,
        omitted_row_count=matching_row_count - sum(row_counts.values()),
    )


def describe_exceeded_hub_limits(paths: Sequence[str]) -> Iterator[str]:
    """Yield a message for each limit of the Hugging Face Hub that a repository with the files `paths` exceeds."""
    remedy = "to upload it there, make several releases with --where"
    if len(paths) >= HUB_MAX_FILES:
        limit = f"the Hugging Face Hub asks for under {HUB_MAX_FILES:,}"
        yield f"the release has {len(paths):,} files, and {limit}; {remedy}"
    entries = {entry for path in map(PurePosixPath, paths) for entry in (path, *path.parents[:-1])}
    for directory, count in Counter(entry.parent for entry in entries).items():
        if count >= HUB_MAX_DIRECTORY_ENTRIES:
            limit = f"the Hugging Face Hub asks for under {HUB_MAX_DIRECTORY_ENTRIES:,}"
            yield f"{directory} has {count:,} entries, and {limit}; {remedy}"
