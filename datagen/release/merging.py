"""Builds one valid dataset from the selected rows of several.

An episode's directory is always taken whole. Its rows that are not selected stay in `rows.json`, and are listed in
`excluded.json`, which keeps them out of the row files and statistics.
"""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from datagen import registry
from datagen.dataset import layout
from datagen.dataset.journal import ATTEMPTS_FILE, get_journal
from datagen.dataset.manifest import ManifestRun
from datagen.dataset.reader import QUERY_IDS_ADAPTER, Dataset, EpisodeReader
from datagen.dataset.schema import Row
from datagen.errors import UserError
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.generation.finalization import write_audits_and_card
from datagen.generation.publishing import publish_rows, publish_stats
from datagen.release.sources import (
    SourceRun,
    check_splits_disjoint,
    collect_assets,
    collect_runs,
    list_episode_files,
    merge_manifests,
)
from datagen.release.staging import link_file
from datagen.utils.files import open_atomic, write_model_json
from datagen.validation.checks.dataset_files import check_documents
from datagen.validation.runner import ValidationConfig, validate_dataset

type RowSelector = Callable[[DatasetIndex], Sequence[Row]]
"""Returns the main rows to release, given all rows of the sources. It may read only rows and final states."""

_SELECTION_FILES = (layout.ROWS_FILE, layout.get_state_path(layout.FINAL_STATE_ID))


def merge_datasets(
    sources: Sequence[Dataset], root: Path, select_rows: RowSelector, built_at: str, workers: int | None
) -> Dataset:
    """Write the rows of `sources` that `select_rows` returns, with their twins and ablations, to the empty `root`.

    `built_at` goes into the statistics. Raises `UserError` if the sources conflict or the result fails validation.
    """
    source_runs = collect_runs(sources)
    assets = collect_assets(sources)
    selected_ids = _select_query_ids(sources, source_runs, select_rows, root)
    for name, path in assets.items():
        link_file(path, root / layout.ASSETS_DIRECTORY / name)
    dataset = _assemble_dataset(sources, source_runs, root, selected_ids)
    check_splits_disjoint(dataset)
    for name in dataset.families:
        stats = publish_stats(dataset, registry.get_generator(name), registry.get_family(name))
        write_model_json(
            dataset.get_eval_file(name, layout.STATS_FILE), stats.model_copy(update={"built_at": built_at})
        )
    report = validate_dataset(root, ValidationConfig(workers=workers, skipped_checks=[check_documents.name]))
    if report.failures:
        listing = "\n".join(check.format_summary() for check in report.failures)
        raise UserError(f"the episodes fail validation, so nothing was released:\n{listing}")
    write_audits_and_card(dataset, dataset.families, workers)
    return dataset


def _select_query_ids(
    sources: Sequence[Dataset], source_runs: Sequence[SourceRun], select_rows: RowSelector, parent_directory: Path
) -> set[str]:
    """Return the ids of the selected main rows and of their twins, from a temporary merge of only the labels."""
    published_ids = {
        row["query_id"]
        for source_run in source_runs
        for name, reader in source_run.readers.items()
        for row in reader.load_raw_rows(include_excluded=True)[layout.QUERIES_FILE]
        if row["query_id"] not in source_run.excluded_ids[name]
    }
    with TemporaryDirectory(dir=parent_directory) as directory:
        _assemble_dataset(sources, source_runs, Path(directory), published_ids, _SELECTION_FILES)
        try:
            rows = select_rows(DatasetIndex(directory))
        except UserError as error:
            raise UserError(str(error).replace(directory, "the merged dataset")) from None
    return {query_id for row in rows for query_id in (row.query_id, row.twin_id) if query_id}


def _assemble_dataset(
    sources: Sequence[Dataset],
    source_runs: Sequence[SourceRun],
    root: Path,
    selected_ids: Collection[str],
    episode_files: Sequence[str] | None = None,
) -> Dataset:
    """Write the episodes, journals, manifest and row files of `selected_ids`. `episode_files` defaults to all."""
    selected_families = {query_id.partition(":")[0] for query_id in selected_ids}
    runs = {}
    for source_run in source_runs:
        run = source_run.run
        episodes = []
        for _, attempt in sorted(source_run.attempts.items()):
            for name in attempt.episodes:
                directory = root / layout.get_episode_path(run.context_type, name)
                if _add_episode(source_run.readers[name], directory, selected_ids, selected_families, episode_files):
                    episodes.append(name)
        if episodes:
            families = [family.name for family in registry.get_generator(run.generator).families]
            runs[run.key] = run.model_copy(
                update={
                    "episodes": tuple(episodes),
                    "n_episodes": source_run.episode_count,
                    "families": tuple(name for name in families if name in selected_families),
                }
            )
    manifest = merge_manifests(sources, list(runs.values()))
    write_model_json(root / layout.MANIFEST_FILE, manifest)
    source_runs_by_key = {source_run.run.key: source_run for source_run in source_runs}
    for run in manifest.runs:
        _write_journal(source_runs_by_key[run.key], root, run)
    for generator in sorted({run.generator for run in manifest.runs}):
        publish_rows(root, generator)
    return Dataset.open(root)


def _add_episode(
    reader: EpisodeReader,
    directory: Path,
    selected_ids: Collection[str],
    selected_families: Collection[str],
    episode_files: Sequence[str] | None,
) -> bool:
    """Link the episode of `reader` into `directory` if it has a selected row, and return whether it has."""
    rows_by_file = reader.load_raw_rows(include_excluded=True)
    main_ids = {row["query_id"] for row in rows_by_file[layout.QUERIES_FILE]}
    excluded_ids = {query_id for query_id in main_ids if query_id not in selected_ids}
    if excluded_ids == main_ids:
        return False
    ablation_ids = [row["query_id"] for row in rows_by_file[layout.ABLATIONS_FILE]]
    excluded_ids |= {query_id for query_id in ablation_ids if query_id.rpartition(":")[0] in excluded_ids}
    excluded_ids |= {
        row["query_id"] for row in rows_by_file[layout.DROPPED_FILE] if row["family"] not in selected_families
    }
    for path in episode_files or list_episode_files(reader):
        link_file(reader.directory / path, directory / path)
    if excluded_ids:
        (directory / layout.EXCLUDED_ROWS_FILE).write_bytes(QUERY_IDS_ADAPTER.dump_json(sorted(excluded_ids), indent=1))
    return True


def _write_journal(source_run: SourceRun, root: Path, run: ManifestRun) -> None:
    """Write the failed attempts of `source_run` and those with episodes of `run`, up to its last episode."""
    episodes = set(run.episodes)
    with open_atomic(get_journal(root, run).directory / ATTEMPTS_FILE) as file:
        for _, attempt in sorted(source_run.attempts.items()):
            if episodes.issuperset(attempt.episodes):
                file.write(attempt.to_json_line())
            if run.episodes[-1] in attempt.episodes:
                break
