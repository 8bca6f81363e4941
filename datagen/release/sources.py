"""Combines the manifests and journals of several datasets, and refuses those that conflict."""

import filecmp
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from datagen.dataset import layout
from datagen.dataset.checksums import iter_checksum_errors, list_files, read_checksums
from datagen.dataset.journal import ATTEMPTS_FILE, HouseAttempt, get_journal
from datagen.dataset.manifest import FORMAT_VERSION, Manifest, ManifestRun
from datagen.dataset.parsing import CorruptFileError
from datagen.dataset.reader import Dataset, EpisodeReader
from datagen.dataset.release_info import load_release_info
from datagen.errors import UserError
from datagen.generation.versions import UNKNOWN_VERSION
from datagen.world.catalog import BUILTIN_CATALOG
from datagen.world.sources.splits import compute_house_identity


@dataclass
class SourceRun:
    """A run, combined from every source that holds a part of it."""

    run: ManifestRun  # Its `episodes` and `n_episodes` are those of the first source.
    episode_count: int = 0  # The number of episodes to generate in order to get all of `readers`.
    attempts: dict[int, HouseAttempt] = field(default_factory=dict)  # By house index.
    readers: dict[str, EpisodeReader] = field(default_factory=dict)  # By episode name.
    excluded_ids: dict[str, set[str]] = field(default_factory=dict)  # By episode name: rows that no source publishes.


def open_source(root: Path) -> Dataset:
    """Return the dataset at `root`, which must have episodes. A release must also match its checksums."""
    dataset = Dataset.open(root)
    if not dataset.families:
        raise UserError(f"{root} holds no episodes; finish generating it, without plan_only=true")
    if load_release_info(root):
        digests = read_checksums(root)
        digests.pop(layout.DATASET_CARD_FILE, None)  # The card is written again, so an edit of it is harmless.
        for error in iter_checksum_errors(root, digests):
            raise error
    return dataset


def collect_runs(sources: Sequence[Dataset]) -> list[SourceRun]:
    """Return the runs of `sources` in manifest order. An episode that is in several sources must be identical."""
    source_runs: dict[tuple[str, int, str], SourceRun] = {}
    owners: dict[tuple[str, str], SourceRun] = {}
    for source in sources:
        for run in (run for run in source.manifest.runs if run.episodes):
            source_run = source_runs.setdefault(run.key, SourceRun(_remove_local_paths(run)))
            # A filtered release keeps `n_episodes`, which is the number that reproducing it must generate.
            episode_count = run.n_episodes if load_release_info(source.root) else len(run.episodes)
            source_run.episode_count = max(source_run.episode_count, episode_count)
            source_run.attempts |= {attempt.index: attempt for attempt in _load_attempts(source, run)}
            for name in run.episodes:
                reader = source.get_episode_reader(run.generator, name)
                owner = owners.setdefault((run.generator, name), source_run)
                if name in owner.readers:
                    _check_same_episode(owner.readers[name], reader)
                source_run.readers.setdefault(name, reader)
                excluded_ids = reader.load_excluded_ids()
                source_run.excluded_ids[name] = source_run.excluded_ids.get(name, excluded_ids) & excluded_ids
    return [source_runs[key] for key in sorted(source_runs)]


def _remove_local_paths(run: ManifestRun) -> ManifestRun:
    """Return `run` with only the last part of each input's path, since the rest is specific to one machine."""
    house = dict(run.config.house)
    if "path" in house:
        house["path"] = PurePath(house["path"]).name
    if library := run.config.object_library:
        library = library.model_copy(update={"path": PurePath(library.path).name})
    config = run.config.model_copy(update={"house": house, "object_library": library})
    return run.model_copy(update={"config": config})


def _load_attempts(source: Dataset, run: ManifestRun) -> list[HouseAttempt]:
    """Return the journal of `run` up to its last published episode."""
    journal = get_journal(source.root, run)
    attempts = []
    episodes: list[str] = []
    for attempt in journal:
        attempts.append(attempt)
        episodes += attempt.episodes
        if len(episodes) >= len(run.episodes):
            break
    if tuple(episodes) != run.episodes:
        raise CorruptFileError(journal.directory / ATTEMPTS_FILE, "it is missing, or does not match the manifest")
    return attempts


def list_episode_files(reader: EpisodeReader) -> list[str]:
    """Return the relative paths of the episode's files that a release takes over unchanged."""
    return [path for path in list_files(reader.directory) if path != layout.EXCLUDED_ROWS_FILE]


def _check_same_episode(reader: EpisodeReader, other_reader: EpisodeReader) -> None:
    paths = sorted({*list_episode_files(reader), *list_episode_files(other_reader)})
    _, different_paths, missing_paths = filecmp.cmpfiles(reader.directory, other_reader.directory, paths, shallow=False)
    if conflicts := different_paths + missing_paths:
        raise UserError(
            f"{reader.directory} and {other_reader.directory} are conflicting episodes: they have the same name, but "
            f"differ in {conflicts[0]}. Release only one of those roots, or generate one with another seed"
        )


def collect_assets(sources: Sequence[Dataset]) -> dict[str, Path]:
    """Return the assets of all `sources` by path under `assets/`. Those with the same path must be identical."""
    assets: dict[str, Path] = {}
    for source in sources:
        directory = source.root / layout.ASSETS_DIRECTORY
        for name in list_files(directory):
            path = assets.setdefault(name, directory / name)
            if path != directory / name and not filecmp.cmp(path, directory / name, shallow=False):
                raise UserError(
                    f"{path} and {directory / name} differ, but scenes refer to both by one name; "
                    "release these roots separately, or generate them with the same software versions"
                )
    return assets


def merge_manifests(sources: Sequence[Dataset], runs: Sequence[ManifestRun]) -> Manifest:
    """Return a manifest of `runs` with the versions of `sources`. Raise `UserError` if those cannot be combined."""
    manifests = [source.manifest for source in sources]
    _require_one_value("MuJoCo version", {source.root: source.manifest.mujoco_version for source in sources})
    for generator in {run.generator for run in runs}:
        revisions = {source.root: run.revision for source in sources for run in source.manifest.get_runs(generator)}
        _require_one_value(f"revision of {generator}", revisions)
        _check_same_categories(sources, generator)
    versions = {}
    for name in dict.fromkeys(name for manifest in manifests for name in manifest.software_versions):
        histories = (manifest.software_versions.get(name, (UNKNOWN_VERSION,)) for manifest in manifests)
        versions[name] = tuple(dict.fromkeys(version for history in histories for version in history))
    seed_counts = Counter((run.generator, run.seed) for run in runs)
    # The `dataset_id` of revision 1 is a hash of `package_version`, so the oldest revision's manifest supplies it.
    oldest_manifest = min(manifests, key=lambda manifest: min(run.revision for run in manifest.runs))
    return Manifest(
        format_version=FORMAT_VERSION,
        package_version=oldest_manifest.package_version,
        mujoco_version=oldest_manifest.mujoco_version,
        software_versions=versions,
        runs=tuple(run.model_copy(update={"shares_seed": seed_counts[run.generator, run.seed] > 1}) for run in runs),
    )


def _check_same_categories(sources: Sequence[Dataset], generator: str) -> None:
    """Raise `UserError` if a category has two definitions in the runs of `generator`, which share one catalog."""
    fingerprints_by_root = [
        (source.root, run.config.object_library.categories if run.config.object_library else {})
        for source in sources
        for run in source.manifest.get_runs(generator)
    ]
    for category in sorted({category for _, fingerprints in fingerprints_by_root for category in fingerprints}):
        definitions = {
            root: fingerprints.get(category, "built in")
            for root, fingerprints in fingerprints_by_root
            if category in fingerprints or category in BUILTIN_CATALOG.objects
        }
        _require_one_value(f"definition of {category} for {generator}", definitions)


def _require_one_value(description: str, values_by_root: Mapping[Path, object]) -> None:
    if len(set(values_by_root.values())) > 1:
        listing = ", ".join(f"{value} in {root}" for root, value in values_by_root.items())
        raise UserError(f"a dataset has one {description}, but it is {listing}; release these roots separately")


def check_splits_disjoint(dataset: Dataset) -> None:
    """Raise `UserError` if a house, identified by its rooms and doorways, is in two splits of `dataset`."""
    if len({run.config.split_name for run in dataset.manifest.runs}) == 1:
        return
    first_uses: dict[str, tuple[str, str]] = {}
    for run in dataset.manifest.runs:
        split = run.config.split_name
        for name in run.episodes:
            identity = compute_house_identity(dataset.get_episode_reader(run.generator, name).load_house())
            first_split, first_name = first_uses.setdefault(identity, (split, name))
            if first_split != split:
                raise UserError(
                    f"one house is in two splits: episode {first_name} is in {first_split}, and {name} in {split}. "
                    "Generate each root with its own `split`, or leave one episode out with --where"
                )
