"""The generation pipeline: plan, simulate, publish rows, render, validate, and write the dataset card."""

import logging
import time
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, overload

from datagen.dataset import layout
from datagen.dataset.journal import get_journal
from datagen.dataset.manifest import ManifestRun, PlanReport
from datagen.dataset.parsing import CorruptFileError, read_json
from datagen.dataset.reader import Dataset
from datagen.dataset.stats import DroppedCounts, Stats
from datagen.errors import UserError
from datagen.generation.compatibility import lock_dataset, register_run
from datagen.generation.config import GenerationSpec
from datagen.generation.planning import verify_prestaged_plans, write_plans
from datagen.generation.publishing import publish_rows, publish_stats
from datagen.generation.rendering import check_render_compatibility, render_run
from datagen.generation.workspace import get_cluster_log_directory, get_render_options_path
from datagen.utils.files import wrap_disk_errors, write_text_atomically
from datagen.utils.locking import WORK_DIRECTORY, delete_directory

logger = logging.getLogger(__name__)

type PipelineStage = Literal["prestage", "pack"]


@dataclass(frozen=True)
class DatasetSummary:
    """The result of generating episodes. Counts cover all of the generator's runs in `root`."""

    root: Path
    dataset_id: str
    episode_count: int
    seed_episode_count: int  # Episodes of this run's seed. Exceeds `n_episodes` after a larger earlier run.
    stats: dict[str, Stats]  # By family. Empty if no episode was accepted.
    has_video: bool
    elapsed_s: float
    size_bytes: int
    problems: tuple[str, ...]  # Missing episodes and failed validation checks.

    @property
    def row_count(self) -> int:
        return sum(stats.rows for stats in self.stats.values())

    @property
    def dropped_rows(self) -> DroppedCounts:
        reason_counts = Counter[str]()
        for stats in self.stats.values():
            reason_counts.update(stats.dropped.by_reason)
        return DroppedCounts(total=reason_counts.total(), by_reason=reason_counts)


@dataclass(frozen=True)
class PlanSummary:
    """The result of `plan_only=true` or of prestaging."""

    root: Path
    plan_files: tuple[Path, ...]  # Relative to `root`.
    report: PlanReport

    @property
    def problems(self) -> tuple[str, ...]:
        return (self.report.shortfall,) if self.report.shortfall else ()


@dataclass(frozen=True)
class ReplaySummary:
    """The result of `replay=[attempt,try]`."""

    verdict: str
    episode_directories: tuple[Path, ...]


type GenerationSummary = DatasetSummary | PlanSummary | ReplaySummary


class IncompleteGenerationError(UserError):
    """A run ended with missing episodes or failed validation checks. `summary` describes what it wrote."""

    def __init__(self, summary: DatasetSummary | PlanSummary) -> None:
        super().__init__(summary)
        self.summary = summary

    def __str__(self) -> str:
        return "\n".join(self.summary.problems)


@overload
def generate_dataset(generator: str, /, *, plan_only: Literal[True], **settings: Any) -> PlanSummary: ...
@overload
def generate_dataset(generator: str, /, *, replay: tuple[int, int], **settings: Any) -> ReplaySummary: ...
@overload
def generate_dataset(generator: str, /, **settings: Any) -> DatasetSummary: ...
def generate_dataset(generator: str, /, *, config_dir: Path | str | None = None, **settings: Any) -> GenerationSummary:
    """Generate, continue or extend a dataset, as `datagen generate GENERATOR key=value ...` does.

    `settings` are the command's keys, of which `seed` and `n_episodes` are required. Nested keys are given as dicts
    (`film={"width": 320}`) or with dots (`**{"film.width": 320}`). `config_dir` is the command's `--config-dir`.

    Raises `UserError` for invalid settings, and `IncompleteGenerationError` where the command would exit with 1.
    """
    # Deferred: Hydra would slow `import datagen.api`.
    from datagen.generation.overrides import format_overrides
    from datagen.generation.spec_loading import load_generation_specs

    config_directory = None if config_dir is None else Path(config_dir)
    (spec,) = load_generation_specs(generator, format_overrides(settings), config_directory)
    summary = run_generation(spec)
    if not isinstance(summary, ReplaySummary) and summary.problems:
        raise IncompleteGenerationError(summary)
    return summary


def run_generation(spec: GenerationSpec, stages: tuple[PipelineStage, ...] = ("pack",)) -> GenerationSummary:
    """Run `stages` of `spec`, reusing the finished work in its root. `plan_only` and `replay` take precedence."""
    with spec.catalog.activate():
        return _run_with_catalog(spec, stages)


def _run_with_catalog(spec: GenerationSpec, stages: tuple[PipelineStage, ...]) -> GenerationSummary:
    config = spec.config
    _ = spec.episode_settings  # Opens the house source, so that an unreadable one is rejected before `out` is created.
    if config.plan_only and not all(family.planned_row_model for family in spec.generator.families):
        raise UserError(f"{spec.generator_name} writes no plans; leave plan_only out")
    for warning in spec.generator.get_config_warnings():
        logger.warning(warning)
    for assets in spec.library_assets:
        for model in assets.record.models:
            if model_warning := model.get_warning():
                logger.warning("%s (%s): %s", assets.record.category, model.source, model_warning)
    if config.replay:
        return _replay_attempt(spec, *config.replay)
    with lock_dataset(spec.root) as manifest:
        summary: GenerationSummary
        if config.plan_only:
            summary = _write_plans(spec)
        else:
            if config.video:
                check_render_compatibility(spec.root, config.render_config)
            summary = _run_stages(spec, register_run(spec, manifest), stages)
        delete_directory(get_cluster_log_directory(spec.root))
    return summary


def _replay_attempt(spec: GenerationSpec, attempt_index: int, retry_index: int) -> ReplaySummary:
    from datagen.generation.replay import replay_attempt

    with wrap_disk_errors(spec.root):
        verdict, directories = replay_attempt(spec, attempt_index, retry_index)
    return ReplaySummary(verdict, tuple(directories))


def _write_plans(spec: GenerationSpec) -> PlanSummary:
    spec.write_library_assets()
    directories = {family.name: layout.get_eval_path(family.name) for family in spec.generator.families}
    report = write_plans(spec, {name: spec.root / directory for name, directory in directories.items()})
    return PlanSummary(
        spec.root, tuple(Path(directory, layout.PLANS_FILE) for directory in directories.values()), report
    )


def _run_stages(
    spec: GenerationSpec, run: ManifestRun, stages: Collection[PipelineStage]
) -> DatasetSummary | PlanSummary:
    start_time = time.monotonic()
    spec.write_library_assets()
    run_directory = Path(layout.get_run_path(spec.generator_name, run.seed))
    render_options_path = get_render_options_path(spec.root, spec.generator_name, run.seed)
    report = None
    with suppress(CorruptFileError):
        report = read_json(spec.root / run_directory / layout.PLAN_REPORT_FILE, PlanReport)

    if "prestage" in stages:
        render_options = spec.config.model_dump_json(include={"video", "renderer", "film"}, exclude_unset=True)
        write_text_atomically(render_options_path, render_options)
    if "prestage" in stages and (report is None or report.n_episodes < spec.config.n_episodes):
        report = write_plans(spec, {spec.generator_name: spec.root / run_directory})
    elif report and "pack" in stages and len(run.episodes) < min(report.planned, spec.config.n_episodes):
        verify_prestaged_plans(spec, spec.root / run_directory, report.n_episodes)
    if "pack" not in stages:
        assert report
        return PlanSummary(spec.root, (run_directory / layout.PLANS_FILE,), report)

    summary = _generate_episodes(spec, run, start_time)
    render_options_path.unlink(missing_ok=True)
    return summary


def _generate_episodes(spec: GenerationSpec, run: ManifestRun, start_time: float) -> DatasetSummary:
    from datagen.generation.repair import repair_dataset  # Deferred: planning needs neither MuJoCo nor Numba.
    from datagen.generation.simulation import simulate_episodes

    journal = get_journal(spec.root, run)
    repair_dataset(spec)
    counts = simulate_episodes(spec, journal)
    shortfall = counts.describe_shortfall(spec.config.n_episodes)
    problems = [shortfall] if shortfall else []
    if shortfall or counts.accepted_count >= run.n_episodes:
        journal.delete_pending_attempts()  # Cluster jobs may have finished attempts beyond the last requested episode.
        # Version 0.2.0 kept prestaged plans in this directory.
        delete_directory(spec.root / WORK_DIRECTORY / f"prestaged-{spec.generator_name}_{run.seed}-{run.dataset_id}")

    stats: dict[str, Stats] = {}
    if counts.accepted_count:
        stats = _publish_episodes(spec)
        problems += _validate_and_document(spec, run)
    episode_readers = Dataset.open(spec.root).list_episode_readers(spec.generator_name)
    return DatasetSummary(
        root=spec.root,
        dataset_id=run.dataset_id,
        episode_count=len(episode_readers),
        seed_episode_count=counts.accepted_count,
        stats=stats,
        has_video=bool(episode_readers) and all(reader.load_video_info() for reader in episode_readers),
        elapsed_s=time.monotonic() - start_time,
        size_bytes=sum(path.stat().st_size for path in spec.root.rglob("*") if path.is_file()),
        problems=tuple(problems),
    )


def _publish_episodes(spec: GenerationSpec) -> dict[str, Stats]:
    """Write rows and statistics, then render, so that rows are usable meanwhile. Return each family's statistics."""
    publish_rows(spec.root, spec.generator_name, include_new_episodes=True)
    dataset = Dataset.open(spec.root)
    stats = {family.name: publish_stats(dataset, type(spec.generator), family) for family in spec.generator.families}
    if spec.config.video:
        render_run(spec.root, spec.generator_name, spec.config.seed, spec.config.render_config, spec.config)
    return stats


def _validate_and_document(spec: GenerationSpec, run: ManifestRun) -> list[str]:
    """Return the failures of the quick checks on `run`. If there are none, write the audits and the dataset card."""
    from datagen.generation.finalization import validate_run, write_audits_and_card

    dataset = Dataset.open(spec.root)
    failures = validate_run(dataset, spec.generator_name, run.seed, spec.config.workers)
    if not failures:
        write_audits_and_card(dataset, run.families, spec.config.workers)
    return failures
