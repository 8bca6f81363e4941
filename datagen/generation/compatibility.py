"""Checks that a run is compatible with the existing contents of its output directory."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from datagen.dataset import layout
from datagen.dataset.journal import ATTEMPTS_FILE, DISCARD_LOG_FILE, AttemptJournal, get_journal
from datagen.dataset.manifest import REVISION, Manifest, ManifestRun, get_shaping_settings
from datagen.dataset.reader import Dataset
from datagen.dataset.release_info import check_not_release
from datagen.errors import UserError
from datagen.generation.config import GenerationSpec
from datagen.generation.versions import create_manifest
from datagen.utils.config_validation import find_differences
from datagen.utils.files import wrap_disk_errors, write_model_json
from datagen.utils.locking import WORK_DIRECTORY, lock_directory

REPLAYS_DIRECTORY = "replays"
RESERVED_NAMES = (
    layout.DATASET_CARD_FILE,
    layout.ASSETS_DIRECTORY,
    layout.RUNS_DIRECTORY,
    layout.CONTEXTS_DIRECTORY,
    "eval",
    REPLAYS_DIRECTORY,
    WORK_DIRECTORY,
)


@contextmanager
def lock_dataset(root: Path) -> Iterator[Manifest]:
    """Lock a root that is new or already a dataset, and yield its manifest."""
    with wrap_disk_errors(root):
        if root.is_file():
            raise UserError(f"out={root} is a file; give a directory")
        check_not_release(root)
        if (root / layout.MANIFEST_FILE).exists():
            Dataset.open(root)
        elif existing_names := [name for name in RESERVED_NAMES if (root / name).exists(follow_symlinks=False)]:
            raise UserError(
                f"out={root} is not a dataset, and its {existing_names[0]} would be written to; give a new directory"
            )
    with lock_directory(root):
        if not (root / layout.MANIFEST_FILE).exists():
            write_model_json(root / layout.MANIFEST_FILE, create_manifest())
        yield Dataset.open(root).manifest


def register_run(spec: GenerationSpec, manifest: Manifest) -> ManifestRun:
    """Add the run of `spec` to `manifest` on disk and return it. Runs without data are removed.

    Raises `UserError`, before any file is changed, if the existing data has other settings or versions.
    """
    root = spec.root
    config = spec.config
    generator = spec.generator
    nonempty_runs = tuple(run for run in manifest.runs if _has_data(root, run))
    updated_manifest = (manifest if nonempty_runs else create_manifest()).model_copy(update={"runs": nonempty_runs})
    _check_versions(spec, updated_manifest)
    for other_run in updated_manifest.get_runs(spec.generator_name):
        _check_values_match(root, {"revision": other_run.revision}, {"revision": generator.revision})
        _check_values_match(root, get_shaping_settings(other_run.config), get_shaping_settings(spec.episode_settings))
        journal = get_journal(root, other_run)
        if sum(len(attempt.episodes) for attempt in journal) < len(other_run.episodes):
            raise UserError(
                f"{journal.directory / ATTEMPTS_FILE} is missing or truncated; restore it, or give a new `out`"
            )

    run = ManifestRun(
        generator=spec.generator_name,
        revision=generator.revision,
        context_type=generator.context_type,
        families=tuple(family.name for family in generator.families),
        seed=config.seed,
        n_episodes=config.n_episodes,
        dataset_id=spec.dataset_id,
        config=spec.episode_settings,
    )
    if previous_run := updated_manifest.find_run(run.generator, run.seed):
        run = previous_run.model_copy(
            update={"n_episodes": max(previous_run.n_episodes, run.n_episodes), "config": run.config}
        )
    for recorded_run in manifest.runs:
        if recorded_run not in nonempty_runs:
            _delete_run_files(get_journal(root, recorded_run))
    write_model_json(root / layout.MANIFEST_FILE, updated_manifest.with_run(run))
    return run


def _check_versions(spec: GenerationSpec, manifest: Manifest) -> None:
    """Require the manifest's format and MuJoCo. Another release is accepted only if it has the same revision."""
    installed = create_manifest()
    fields = {"format_version", "mujoco_version"}
    for run in manifest.runs:
        installed_revision = spec.generator.revision if run.generator == spec.generator_name else REVISION
        if run.revision != installed_revision:
            fields.add("package_version")
    _check_values_match(spec.root, manifest.model_dump(include=fields), installed.model_dump(include=fields))


def _delete_run_files(journal: AttemptJournal) -> None:
    """Delete the generated files of the run of `journal`, and its directory unless the user has put files there."""
    journal.delete_pending_attempts()
    for name in (ATTEMPTS_FILE, DISCARD_LOG_FILE, layout.PLANS_FILE, layout.PLAN_REPORT_FILE):
        (journal.directory / name).unlink(missing_ok=True)
    with suppress(OSError):
        journal.directory.rmdir()


def _has_data(root: Path, run: ManifestRun) -> bool:
    journal = get_journal(root, run)
    plans_path = journal.directory / layout.PLANS_FILE
    return bool(run.episodes) or (plans_path.exists() and plans_path.stat().st_size > 0) or journal.has_episodes()


def _check_values_match(root: Path, stored_values: dict[str, Any], requested_values: dict[str, Any]) -> None:
    if differences := list(find_differences(stored_values, requested_values)):
        raise UserError(
            f"out={root} holds data that was made differently, and nothing was changed:\n  "
            + "\n  ".join(differences)
            + "\nUse the same settings and versions to continue it, or give a new `out`"
        )
