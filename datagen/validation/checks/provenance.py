"""Checks that the dataset ids and the episode directories agree with the manifest."""

from collections.abc import Iterator

from datagen.core.check import check, check_equal
from datagen.dataset import layout
from datagen.dataset.journal import get_journal
from datagen.dataset.manifest import compute_dataset_id
from datagen.dataset.migrations import get_hashed_version
from datagen.validation.family_files import FamilyFiles


@check("dataset_id", "dataset")
def check_dataset_id(family_files: FamilyFiles) -> Iterator[str]:
    """The `dataset_id` of every run is the hash of the revision and the settings in the manifest."""
    package_version = family_files.dataset.manifest.package_version
    for run in family_files.runs:
        expected_id = compute_dataset_id(get_hashed_version(run, package_version), run.generator, run.config)
        yield from check_equal(f"the dataset_id of seed {run.seed}", run.dataset_id, expected_id)


@check("no_stray_episodes", "dataset")
def check_no_stray_episodes(family_files: FamilyFiles) -> Iterator[str]:
    """Every directory under `contexts/` is an episode of the manifest, or of an unfinished run."""
    dataset = family_files.dataset
    root = dataset.root
    unlisted = {path for path in root.glob(f"{layout.CONTEXTS_DIRECTORY}/*/*") if path.is_dir()}
    unlisted -= {reader.directory for reader in dataset.list_episode_readers()}
    if not unlisted:
        return
    for run in dataset.manifest.runs:
        for attempt in get_journal(root, run):
            unlisted -= {root / layout.get_episode_path(run.context_type, name) for name in attempt.episodes}
    for directory in sorted(unlisted):
        if not directory.name.startswith("."):
            yield f"{directory.relative_to(root)} belongs to no run of the manifest; were two roots copied together?"
