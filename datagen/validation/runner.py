"""Selects the checks that apply to a dataset and runs them, in parallel over episodes."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import mujoco

from datagen import registry
from datagen.core.check import Check, ValidationLevel, collect_checks
from datagen.dataset import layout
from datagen.dataset.parsing import CorruptFileError
from datagen.dataset.reader import Dataset
from datagen.errors import UserError
from datagen.language.phrasing import format_count
from datagen.utils.parallel import map_with_progress
from datagen.utils.runtime import count_usable_cores
from datagen.validation.checks import dataset_files, images, labels, provenance, replay, rows, scene, states, stats
from datagen.validation.episode import EpisodeUnderCheck
from datagen.validation.external import validate_external_dataset
from datagen.validation.family_files import EpisodeRows, FamilyFiles, group_episodes, open_family_files
from datagen.validation.mujoco_backend import MujocoBackend
from datagen.validation.releases import add_excluded_rows, check_release_checksums
from datagen.validation.report import (
    CheckAccumulator,
    CheckReport,
    CheckResult,
    Finding,
    ValidationReport,
    format_file_error,
)

_QUICK_JOBS_PER_WORKER = 20  # Fewer quick jobs take less time than starting a worker.


@dataclass(frozen=True)
class ValidationConfig:
    replay: bool = False
    workers: int | None = None  # None uses all usable cores.
    family: str | None = None  # A family or generator name. All families of a generator are checked together.
    episodes: Collection[str] = ()  # If set, check only these and their twins, and the files under eval/.
    skipped_checks: Collection[str] = ()  # Check ids.


def get_checks(generator: str) -> list[Check]:
    """Return the shared checks and those of `generator`, in execution order, on which blocking checks depend."""
    shared = collect_checks(dataset_files, provenance, stats, labels, scene, rows, states, images, replay)
    return [*shared, *registry.get_generator(generator).checks]


def validate_dataset(root: Path | str, config: ValidationConfig) -> ValidationReport:
    """Run the checks that `config` selects on the dataset at `root`, and return the report.

    A corrupt file becomes a finding. `UserError` is raised only if `root` has no matching episodes.
    """
    root = Path(root)
    if external_dataset := registry.find_external_dataset(root):
        if config.family or config.episodes:
            _select_generators(external_dataset, config)  # Rejects unknown names.
        return validate_external_dataset(external_dataset, config.episodes)
    is_release = (root / layout.RELEASE_FILE).exists()
    checks_whole_release = is_release and not config.family and not config.episodes
    reports = [check_release_checksums(root)] if checks_whole_release else []
    if reports and not (root / layout.MANIFEST_FILE).exists():
        notes = [f"Only the checksums were checked: as in a hidden test set, there is no {layout.MANIFEST_FILE}."]
        return ValidationReport(replayed=False, notes=notes, checks=reports)
    try:
        dataset = _open_dataset(root)
    except CorruptFileError as error:
        finding = Finding(layout.MANIFEST_FILE, format_file_error(error, root))
        report = _build_report(None, dataset_files.check_manifest, CheckResult(checked=1, failed=1, findings=[finding]))
        return ValidationReport(replayed=False, notes=[], checks=[*reports, report])
    generator_names = _select_generators(dataset, config)
    level = _select_level(dataset, config)
    notes = list(_iter_notes(dataset, config, generator_names))
    if is_release and not checks_whole_release:
        notes.append(f"{layout.CHECKSUMS_FILE} is checked only without --family and --episodes.")
    for name in generator_names:
        families = open_family_files(dataset, registry.get_generator(name))
        applicable_checks = [check for check in get_checks(name) if check.since_revision <= families[0].revision]
        checks = [
            check for check in applicable_checks if check.level <= level and check.name not in config.skipped_checks
        ]
        with dataset.load_catalog(name).activate():
            accumulator = _run_generator_checks(families, checks, level, config)
        for check in checks:
            reports.append(_build_report(name, check, accumulator.results_by_check.get(check.name, CheckResult())))
        notes += sorted(accumulator.notes.difference(notes))
        if accumulator.skipped_episode_count:
            skipped = format_count(accumulator.skipped_episode_count, f"{name} episode")
            notes.append(f"The remaining checks skipped {skipped} that failed a blocking check.")
    return ValidationReport(replayed=level is ValidationLevel.REPLAYED, notes=notes, checks=reports)


def _open_dataset(root: Path) -> Dataset:
    if not (root / layout.MANIFEST_FILE).is_file() and any(root.glob(f"eval/*/{layout.QUERIES_FILE}")):
        raise CorruptFileError(root / layout.MANIFEST_FILE, "the file is missing")
    dataset = Dataset.open(root)
    for name in dataset.generators:
        dataset.load_catalog(name)
    for rows_file in root.glob(f"eval/*/{layout.QUERIES_FILE}"):
        if (family := rows_file.parent.name) not in dataset.families and rows_file.stat().st_size:
            raise CorruptFileError(
                root / layout.MANIFEST_FILE, f"it lists no {family} episodes, but there are {family} rows"
            )
    return dataset


def _select_generators(dataset: Dataset, config: ValidationConfig) -> list[str]:
    runs = [run for run in dataset.manifest.get_runs(config.family) if run.episodes]
    noun = f"{config.family} episode" if config.family else "episode"
    if not runs:
        raise UserError(f"{dataset.root} has no {noun}s yet; generate them first")
    requested_episodes = set(config.episodes)
    if unknown := sorted(requested_episodes.difference(*(run.episodes for run in runs))):
        raise UserError(f"{dataset.root} has no {noun} {unknown[0]}; they have names such as {runs[0].episodes[0]}")
    return sorted(
        {run.generator for run in runs if not requested_episodes or requested_episodes.intersection(run.episodes)}
    )


def _is_same_mujoco_version(dataset: Dataset) -> bool:
    return dataset.manifest.mujoco_version == mujoco.__version__


def _select_level(dataset: Dataset, config: ValidationConfig) -> ValidationLevel:
    if not config.replay:
        return ValidationLevel.QUICK
    return ValidationLevel.REPLAYED if _is_same_mujoco_version(dataset) else ValidationLevel.RECORDED


def _iter_notes(dataset: Dataset, config: ValidationConfig, generators: Sequence[str]) -> Iterator[str]:
    dataset_version = dataset.manifest.mujoco_version
    if not config.replay:
        yield "--replay also simulates every recording and proof again, and checks what the cameras show."
    elif not _is_same_mujoco_version(dataset):
        yield (
            f"Nothing was simulated again: the dataset was made with MuJoCo {dataset_version}, and "
            f"{mujoco.__version__} gives different results. The recorded states were checked. "
            f"To replay them, install mujoco=={dataset_version}."
        )
    for run in dataset.manifest.runs:
        if run.generator in generators and len(run.episodes) < run.n_episodes:
            progress = f"{len(run.episodes)} of its {run.n_episodes} episodes"
            yield f"The {run.generator} run with seed {run.seed} has {progress}."


def _run_generator_checks(
    families: list[FamilyFiles], checks: list[Check], level: ValidationLevel, config: ValidationConfig
) -> CheckAccumulator:
    """Run `checks` on the row files of one generator's `families`, and then on its episodes."""
    dataset = families[0].dataset
    generator_name = families[0].generator.name
    accumulator = CheckAccumulator(dataset.root)
    for family_files in families:
        accumulator.run_family_checks(checks, family_files)

    requested_episodes = set(config.episodes or families[0].episodes)
    groups = [group for group in group_episodes(families) if any(rows.name in requested_episodes for rows in group)]
    check_group = partial(_check_episode_group, dataset, generator_name, {check.name for check in checks}, level)
    max_useful_workers = len(groups) if config.replay else len(groups) // _QUICK_JOBS_PER_WORKER
    worker_count = min(config.workers or count_usable_cores(), max_useful_workers)
    for group_results in map_with_progress(f"Checking {generator_name}", check_group, groups, worker_count):
        accumulator.merge_results(group_results)
    return accumulator


def _check_episode_group(
    dataset: Dataset, generator_name: str, check_ids: set[str], level: ValidationLevel, group: list[EpisodeRows]
) -> CheckAccumulator:
    """Run the checks `check_ids` on `group`. This runs in a worker, and takes ids because checks cannot be pickled."""
    generator = registry.get_generator(generator_name)
    episode_class = generator.episode_class or EpisodeUnderCheck
    episodes: list[EpisodeUnderCheck[Any, Any]] = []
    for episode_rows in group:
        reader = dataset.get_episode_reader(generator_name, episode_rows.name)
        physics = MujocoBackend(reader.directory, level, _is_same_mujoco_version(dataset))
        episodes.append(
            episode_class(add_excluded_rows(episode_rows, reader, generator), reader, generator, physics, level)
        )
    accumulator = CheckAccumulator(dataset.root)
    with dataset.load_catalog(generator_name).activate():
        accumulator.run_episode_checks(
            [check for check in get_checks(generator_name) if check.name in check_ids], episodes
        )
    return accumulator


def _build_report(family: str | None, check: Check, result: CheckResult) -> CheckReport:
    return CheckReport(family=family, name=check.name, promise=check.description, scope=check.scope, **vars(result))
