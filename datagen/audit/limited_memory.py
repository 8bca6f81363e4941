"""Measures how much memory a dataset needs, by scoring each family's ideal observers on K frames of every context."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from datagen import registry
from datagen.audit.frame_contents import SAMPLES_PER_PERIOD, compute_frame_contents
from datagen.audit.limited_memory_report import (
    ALL_KINDS,
    FRAME_COUNTS,
    SAMPLING_LABELS,
    LimitedMemoryResult,
    LimitedMemoryTable,
    Sampling,
)
from datagen.core.ideal_observer import FrameContents, IdealObserver
from datagen.dataset.manifest import ManifestRun
from datagen.dataset.reader import Dataset
from datagen.dataset.schema import Row
from datagen.utils.parallel import map_parallel
from datagen.validation.family_files import load_generator_config

_PHASE_COUNT = 2 * SAMPLES_PER_PERIOD
_MEMORIES: list[tuple[Sampling, int]] = [
    (sampling, frame_count)
    for sampling in SAMPLING_LABELS
    for frame_count in ((0,) if sampling == "commands" else FRAME_COUNTS)
]


class _EpisodeTask(NamedTuple):
    run: ManifestRun
    episode: str
    rows: list[Row]


class _ItemScores(NamedTuple):
    family: str
    kind: str
    chance: float
    scores: list[np.ndarray]  # For each of `_MEMORIES`, the score of each decision rule.


def measure_limited_memories(
    dataset: Dataset, families: Collection[str], max_episode_count: int, workers: int | None = None
) -> dict[str, LimitedMemoryTable]:
    """Return a table for each of `families` that has ideal observers.

    Only the first `max_episode_count` episodes of each generator are measured, rounded up to whole groups of twins.
    """
    families = [name for name in families if registry.get_family(name).has_ideal_observers]
    tasks = list(_iter_episode_tasks(dataset, families, max_episode_count))
    results = map_parallel(partial(_score_episode, dataset), tasks, workers)
    items = [item for episode_items in results for item in episode_items]
    tables = {}
    for family in families:
        if family_items := [item for item in items if item.family == family]:
            episode_count = sum(any(row.family == family for row in task.rows) for task in tasks)
            tables[family] = LimitedMemoryTable(episodes=episode_count, results=_aggregate_items(family_items))
    return tables


def select_samples(sampling: Sampling, frame_count: int, phase: float, visual_change: np.ndarray) -> np.ndarray:
    """Return the ascending indices of at most `frame_count` samples of a context, with `phase` in [0, 1).

    `visual_change` has a value for each sample of the context.
    """
    sample_count = len(visual_change)
    if sampling == "even":
        count = min(frame_count, sample_count)
        return ((np.arange(count) + phase) * (sample_count / count)).astype(int)
    candidates = np.arange(int(phase * SAMPLES_PER_PERIOD), sample_count, SAMPLES_PER_PERIOD)
    if sampling == "first":
        return candidates[:frame_count]
    if sampling == "last":
        return candidates[-frame_count:]
    return np.sort(candidates[np.argsort(-visual_change[candidates], kind="stable")[:frame_count]])


def _iter_episode_tasks(dataset: Dataset, families: Sequence[str], max_episode_count: int) -> Iterator[_EpisodeTask]:
    for generator in dict.fromkeys(map(registry.get_generator, families)):
        episode_count = max_episode_count + -max_episode_count % generator.episodes_per_group
        episodes = [(run, name) for run in dataset.manifest.get_runs(generator.name) for name in run.episodes]
        tasks = {name: _EpisodeTask(run, name, []) for run, name in episodes[:episode_count]}
        for family in generator.families:
            if family.name in families and tasks:
                for row in dataset.read_rows(family.name, family.row_model):
                    if row.episode in tasks:
                        tasks[row.episode].rows.append(row)
        yield from (task for task in tasks.values() if task.rows)


def _score_episode(dataset: Dataset, task: _EpisodeTask) -> list[_ItemScores]:
    generator = registry.get_generator(task.run.generator)
    reader = dataset.get_episode_reader(generator.name, task.episode)
    subtasks = reader.load_subtasks(generator.subtasks_model)
    contents = compute_frame_contents(reader)
    with dataset.load_catalog(generator.name).activate():
        config = load_generator_config(task.run, generator, dataset.root)
        items = []
        for row in task.rows:
            observers = generator.get_family(row.family).create_ideal_observers(row, subtasks, config, contents)
            selections = _select_row_samples(row, contents)
            items += [_score_item(row.family, observer, selections) for observer in observers]
    return items


def _select_row_samples(row: Row, contents: FrameContents) -> list[list[np.ndarray]]:
    """Return, for each of `_MEMORIES` that has frames, the samples of the context of `row` at each random phase."""
    visual_change = contents.visual_change[: np.searchsorted(contents.frames, row.context_frames[1], side="right")]
    phases = (np.arange(_PHASE_COUNT) + np.random.default_rng(row.context_frames[1]).random()) / _PHASE_COUNT
    return [
        [select_samples(sampling, frame_count, phase, visual_change) for phase in phases]
        for sampling, frame_count in _MEMORIES[1:]
    ]


def _score_item(family: str, observer: IdealObserver, selections: list[list[np.ndarray]]) -> _ItemScores:
    scores = [np.array(observer.score_commands())]
    scores += [np.mean([observer.score_frames(samples) for samples in by_phase], axis=0) for by_phase in selections]
    return _ItemScores(family, observer.kind, observer.chance, scores)


def _aggregate_items(items: Sequence[_ItemScores]) -> list[LimitedMemoryResult]:
    """Return the results of the best decision rule for each kind and memory, and of all kinds pooled."""
    items_by_kind: dict[str, list[_ItemScores]] = defaultdict(list)
    for item in sorted(items, key=lambda item: item.kind):
        items_by_kind[item.kind].append(item)
    totals = {
        kind: [np.sum(scores, axis=0).max() for scores in zip(*(item.scores for item in kind_items), strict=True)]
        for kind, kind_items in items_by_kind.items()
    }
    totals = {ALL_KINDS: np.sum(list(totals.values()), axis=0).tolist()} | totals
    items_by_kind[ALL_KINDS] = list(items)
    results = []
    for kind, kind_totals in totals.items():
        slot_count = len(items_by_kind[kind])
        chance = sum(item.chance for item in items_by_kind[kind]) / slot_count
        for (sampling, frame_count), total in zip(_MEMORIES, kind_totals, strict=True):
            accuracy = total / slot_count
            results.append(
                LimitedMemoryResult(
                    kind=kind,
                    sampling=sampling,
                    frames=frame_count,
                    slots=slot_count,
                    accuracy=accuracy,
                    chance=chance,
                    gap_closed=(accuracy - chance) / (1 - chance) if chance < 1 else 0.0,
                )
            )
    return results
