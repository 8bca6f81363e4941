"""The planning stage, without simulation: `plan_only=true` and prestaging."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from datagen.core.generator import EpisodeGroup
from datagen.dataset import layout
from datagen.dataset.journal import AttemptCounter, HouseAttempt
from datagen.dataset.manifest import PlanReport
from datagen.dataset.parsing import read_json_lines
from datagen.errors import UserError
from datagen.generation.attempt import attempt_house
from datagen.generation.config import GenerationSpec
from datagen.generation.workspace import create_executor, get_cluster_log_directory
from datagen.utils.files import open_atomic, write_model_json
from datagen.utils.locking import create_temporary_directory
from datagen.utils.parallel import map_ordered
from datagen.utils.progress import ProgressReporter

MAX_BATCH_SIZE = 50  # Houses per worker task.
MIN_BATCH_COUNT = 100


class PlannedHouse(NamedTuple):
    attempt: HouseAttempt
    rows: list[tuple[str, str]]  # (family name, JSON line)


def write_plans(spec: GenerationSpec, directories: Mapping[str, Path]) -> PlanReport:
    """Plan `n_episodes` episodes, write their rows and a report to `directories` (by family), and return it."""
    config = spec.config
    episodes_per_group = spec.generator.episodes_per_group
    batch_size = min(MAX_BATCH_SIZE, 1 + config.n_episodes // (episodes_per_group * MIN_BATCH_COUNT))
    executor = create_executor(partial(_plan_batch, spec), config, get_cluster_log_directory(spec.root))
    counts = AttemptCounter(episodes_per_group)
    with ProgressReporter("Planning", config.n_episodes) as progress, ExitStack() as stack:
        files = {
            name: stack.enter_context(open_atomic(directory / layout.PLANS_FILE))
            for name, directory in directories.items()
        }
        results = map_ordered(
            executor,
            _iter_batches(spec, batch_size),
            config.n_episodes,
            _count_episodes,
            batch_size * episodes_per_group,
            progress.refresh_display,
        )
        with closing(results):
            for planned_house in chain.from_iterable(results):
                for family, line in planned_house.rows:
                    files[family].write(f"{line}\n".encode())
                counts.add_attempt(planned_house.attempt)
                progress.set_completed(counts.accepted_count)
                if counts.accepted_count == config.n_episodes or counts.should_abort:
                    break
    totals = counts.get_episode_counts()
    report = PlanReport(
        seed=config.seed,
        n_episodes=config.n_episodes,
        dataset_id=spec.dataset_id,
        config=spec.episode_settings,
        houses=counts.attempt_count,
        planned=counts.accepted_count,
        planned_by_trait={trait: count.accepted for trait, count in totals.by_trait.items()},
        plans_rejected_by_reason=totals.plans_rejected_by_reason,
        shortfall=counts.describe_shortfall(config.n_episodes),
    )
    for directory in directories.values():
        write_model_json(directory / layout.PLAN_REPORT_FILE, report)
    return report


def verify_prestaged_plans(spec: GenerationSpec, run_directory: Path, episode_count: int) -> None:
    """Plan `episode_count` episodes again, and raise `UserError` unless they equal the plans in `run_directory`.

    Packing plans each house anew. Planning is deterministic, so a match means that it runs the prestaged plans.
    """
    prestaged_spec = replace(spec, config=spec.config.model_copy(update={"n_episodes": episode_count}))
    stored_path = run_directory / layout.PLANS_FILE
    if not stored_path.exists():
        return
    with create_temporary_directory(spec.root) as directory:
        write_plans(prestaged_spec, {spec.generator_name: directory})
        row_pairs = zip_longest(
            read_json_lines(stored_path, json.loads), read_json_lines(directory / layout.PLANS_FILE, json.loads)
        )
        for row_number, (stored_row, planned_row) in enumerate(row_pairs, 1):
            if stored_row != planned_row:
                raise UserError(
                    f"row {row_number} of {stored_path} differs from what seed={spec.config.seed} plans now: the file "
                    "was edited, or prestaged with other software versions. Restore the file or those versions, "
                    "or delete the file to run the current plans"
                )


def _iter_batches(spec: GenerationSpec, batch_size: int) -> Iterator[list[int]]:
    indices = iter(spec.iter_attempt_indices(0))
    while batch := list(islice(indices, batch_size)):
        yield batch


def _count_episodes(batch: list[PlannedHouse]) -> int:
    return sum(len(planned_house.attempt.episodes) for planned_house in batch)


def _plan_batch(spec: GenerationSpec, batch: list[int]) -> list[PlannedHouse]:
    return [_plan_house(spec, index) for index in batch]


def _plan_house(spec: GenerationSpec, index: int) -> PlannedHouse:
    rows: list[tuple[str, str]] = []

    def collect_rows(group: EpisodeGroup) -> None:
        rows.extend(
            (row.family, row.model_dump_json()) for row in spec.generator.get_planned_rows(group, spec.dataset_id)
        )

    return PlannedHouse(attempt_house(spec, index, collect_rows), rows)
