"""Assembly of the files under `eval/` from the committed episodes. Every function is idempotent."""

import json
from collections import Counter
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from datagen.core.family import Family
from datagen.core.generator import AnyGenerator
from datagen.dataset import layout
from datagen.dataset.journal import AttemptCounter, get_journal
from datagen.dataset.parsing import CorruptFileError
from datagen.dataset.reader import Dataset
from datagen.dataset.schema import OracleSummary, QueryImages
from datagen.dataset.stats import (
    CommonAxes,
    DistributionSummary,
    DroppedCounts,
    OracleCounts,
    RowsPerContext,
    Stats,
    compute_histogram,
)
from datagen.utils.files import open_atomic, write_model_json


def publish_rows(root: Path, generator: str, include_new_episodes: bool = False) -> None:
    """Write the rows of `generator`, with the query images that exist, and then its runs in the manifest.

    `include_new_episodes` adds the episodes committed since the last call; `publish_stats` must then follow.
    """
    dataset = Dataset.open(root)
    manifest = dataset.manifest
    with ExitStack() as stack:
        files = {
            (family, name): stack.enter_context(open_atomic(dataset.get_eval_file(family, name)))
            for family in manifest.get_runs(generator)[0].families
            for name in (layout.QUERIES_FILE, layout.ABLATIONS_FILE, layout.DROPPED_FILE)
        }
        for run in manifest.get_runs(generator):
            journal = get_journal(root, run) if include_new_episodes else ()
            episodes = tuple(episode for attempt in journal for episode in attempt.episodes) or run.episodes
            renderers: set[str] = set()
            for reader in (dataset.get_episode_reader(generator, episode) for episode in episodes):
                videos = reader.load_video_info()
                renderers.update(video.renderer for video in videos.values())
                for name, rows in reader.load_raw_rows().items():
                    for row in rows:
                        if videos and name != layout.DROPPED_FILE:
                            row["query_images"] = QueryImages.from_cut(Path(row["start_state"]).stem, videos)
                        files[row["family"], name].write(to_json(row) + b"\n")
            renderer = "+".join(sorted(renderers)) or None
            manifest = manifest.with_run(run.model_copy(update={"episodes": episodes, "renderer": renderer}))
    write_model_json(root / layout.MANIFEST_FILE, manifest)


def publish_stats(dataset: Dataset, generator: type[AnyGenerator], family: Family[Any]) -> Stats:
    """Write and return the `stats.json` of `family`. `built_at` changes only if another value does."""
    readers = dataset.list_episode_readers(family.name)
    row_models = {family.name: family.row_model}
    common_stats = _compute_common_stats(dataset, family.name, generator.episodes_per_group)
    labels = (reader.load_labels(row_models, generator.subtasks_model) for reader in readers)
    with dataset.load_catalog(family.name).activate():
        stats = family.compute_stats(common_stats, labels)
    with suppress(CorruptFileError):
        previous_stats = dataset.load_stats(family.name, family.stats_model)
        if _dump_without_timestamp(previous_stats) == _dump_without_timestamp(stats):
            return previous_stats
    write_model_json(dataset.get_eval_file(family.name, layout.STATS_FILE), stats)
    return stats


def _dump_without_timestamp(stats: Stats) -> object:
    return json.loads(stats.model_dump_json(exclude={"built_at"}))


def _compute_common_stats(dataset: Dataset, family_name: str, episodes_per_group: int) -> Stats:
    """Return the statistics that all families share, holding the rows of only one episode in memory."""
    row_count_by_episode: dict[str, int] = {}
    drop_reasons: Counter[str] = Counter()
    kinds: list[str] = []
    oracle_sources: list[str] = []
    step_budgets: list[int] = []
    last_frames: list[int] = []
    answer_count = 0
    oracle_success_count = 0
    for reader in dataset.list_episode_readers(family_name):
        rows_by_file = reader.load_raw_rows()
        query_rows = [row for row in rows_by_file[layout.QUERIES_FILE] if row["family"] == family_name]
        dropped_rows = [row for row in rows_by_file[layout.DROPPED_FILE] if row["family"] == family_name]
        row_count_by_episode[reader.name] = len(query_rows)
        for row in query_rows:
            kinds.append(row["kind"])
            oracle_sources.append(row["oracle"]["source"])
            step_budgets.append(row["budget_steps"])
            last_frames.append(row["context_frames"][1])
            answer_count += len(row["oracle"]["unit_order"])
        oracle_success_count += sum(OracleSummary(**row["oracle"]).is_successful for row in query_rows + dropped_rows)
        drop_reasons.update(row["drop_reason"] for row in dropped_rows)

    row_counts = row_count_by_episode.values()
    row_count = sum(row_counts)
    oracle_run_count = row_count + drop_reasons.total()
    attempts = chain.from_iterable(get_journal(dataset.root, run) for run in dataset.manifest.get_runs(family_name))
    return Stats(
        family=family_name,
        built_at=datetime.now(UTC).isoformat(timespec="seconds"),
        rows=row_count,
        answers=answer_count,
        contexts=len(row_counts),
        rows_per_context=RowsPerContext(
            min=min(row_counts), max=max(row_counts), mean=round(row_count / len(row_counts), 3)
        ),
        dropped=DroppedCounts(total=drop_reasons.total(), by_reason=compute_histogram(drop_reasons.elements())),
        drop_rate=round(drop_reasons.total() / max(1, oracle_run_count), 4),
        oracle=OracleCounts(run=oracle_run_count, ok=oracle_success_count),
        episodes=AttemptCounter(episodes_per_group, attempts).get_episode_counts(),
        by_context=row_count_by_episode,
        axes=CommonAxes(
            kind=compute_histogram(kinds),
            oracle_source=compute_histogram(oracle_sources),
            budget_steps=DistributionSummary.from_values(step_budgets),
            context_frames=DistributionSummary.from_values(last_frames),
        ),
    )
