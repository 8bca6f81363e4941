"""Generates a release again from its manifest, and compares the result with the original."""

import logging
import shutil
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from datagen import registry
from datagen.dataset import layout
from datagen.dataset.checksums import iter_checksum_errors, read_checksums
from datagen.dataset.manifest import Manifest, ManifestRun
from datagen.dataset.reader import Dataset, VideoInfo
from datagen.dataset.release_info import load_release_info
from datagen.dataset.schema import Row
from datagen.errors import UserError
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.row_filter import RowFilter
from datagen.generation.config import GenerationSpec
from datagen.generation.pipeline import run_generation
from datagen.generation.rendering import render_dataset
from datagen.generation.spec_loading import ConfigValues, load_recorded_spec
from datagen.generation.versions import PACKAGE_NAME, get_installed_versions
from datagen.release.builder import write_release
from datagen.release.staging import check_output_directory, stage_directory
from datagen.render.config import RenderConfig
from datagen.utils.config_validation import validate_config
from datagen.utils.locking import lock_directory
from datagen.utils.resources import ResourceConfig
from datagen.world.sources import ProcthorConfig, open_house_source

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ExternalInputs:
    """Candidates for the inputs that a release does not contain. Each run uses those that have its hashes."""

    houses: Sequence[Path] = ()  # ProcTHOR files or directories.
    object_libraries: Sequence[Path] = ()


@dataclass(frozen=True)
class ReproductionReport:
    root: Path
    is_identical: bool
    file_count: int  # In the original.
    different_files: list[str]  # Relative paths whose digests differ, or that only one of the two has.
    damaged_files: list[str]  # Files of the original that do not match its own checksums.
    different_versions: list[str]


def reproduce_release(
    root: Path, output_directory: Path, inputs: ExternalInputs, workers: int | None = None
) -> ReproductionReport:
    """Generate the release at `root` again in `output_directory`, and return how the two differ.

    Finished episodes are kept beside `output_directory` until the end, so that an interrupted call can be continued.
    """
    root = root.resolve()
    output_directory = output_directory.resolve()
    original = Dataset.open(root)
    if (info := load_release_info(root)) is None:
        raise UserError(f"{root} is not a release: it has no {layout.RELEASE_FILE}. Make one with `datagen release`")
    check_output_directory("--out", output_directory, [root])
    digests = read_checksums(root)
    different_versions = list_version_differences(original.manifest)
    work_directory = output_directory.with_name(f".{output_directory.name}.sources")
    specs = [_load_spec(original, run, work_directory, inputs, workers) for run in original.manifest.runs]
    query_ids = {row.query_id for family in original.families for row in original.read_rows(family, Row)}
    for difference in different_versions:
        logger.warning(difference)

    def select_rows(index: DatasetIndex) -> list[Row]:
        rows = index.select_rows(RowFilter())
        # If no row of the original came out, the comparison lists what did.
        return [row for row in rows if row.query_id in query_ids] or rows

    with lock_directory(work_directory):
        sources = [_generate_run(original, run, spec) for run, spec in zip(original.manifest.runs, specs, strict=True)]
        with stage_directory(output_directory) as staging_directory:
            write_release(sources, staging_directory, select_rows, info, workers)
        for source in sources:
            shutil.rmtree(source.root)
    shutil.rmtree(work_directory, ignore_errors=True)

    new_digests = read_checksums(output_directory)
    different_files = sorted({path for path, _ in digests.items() ^ new_digests.items()})
    damaged_files = [error.path.relative_to(root).as_posix() for error in iter_checksum_errors(root, digests)]
    is_identical = not different_files and not damaged_files
    return ReproductionReport(
        output_directory, is_identical, len(digests), different_files, damaged_files, different_versions
    )


def list_version_differences(manifest: Manifest) -> list[str]:
    """Return a sentence for each package whose installed version is not the only one that `manifest` records."""
    recorded: dict[str, tuple[str, ...]] = {
        PACKAGE_NAME: (manifest.package_version,),
        "mujoco": (manifest.mujoco_version,),
    }
    recorded |= manifest.software_versions
    return [
        f"{name} is {version} here, and was {' and '.join(recorded.get(name, ['not recorded']))} in the release"
        for name, version in get_installed_versions().items()
        if recorded.get(name) != (version,)
    ]


def _load_spec(
    original: Dataset, run: ManifestRun, work_directory: Path, inputs: ExternalInputs, workers: int | None
) -> GenerationSpec:
    """Return the spec that generates `run` without video, from those of `inputs` that have its hashes."""
    revision = registry.get_generator(run.generator).revision
    if run.revision != revision:
        raise UserError(
            f"{run.name} was made by revision {run.revision} of {run.generator}, and this is revision {revision}, "
            f"which gives other episodes; install {PACKAGE_NAME} {original.manifest.package_version}"
        )
    changes: ConfigValues = {
        "out": work_directory / f"{run.generator}_{run.seed}_{run.dataset_id}",
        "video": False,
        "workers": workers,
    }
    if "path" in run.config.house:
        house = run.config.get_source_config(original.root)

        def compute_house_fingerprint(path: Path) -> str:
            config = validate_config(ProcthorConfig, house | {"path": str(path)})
            return open_house_source(config, run.config.split).fingerprint

        description = f"{run.name} needs the house files `{run.config.house['path']}`"
        path = _find_input(
            description, "--houses", inputs.houses, run.config.house["fingerprint"], compute_house_fingerprint
        )
        changes["house"] = house | {"path": str(path)}
    if library := run.config.object_library:

        def compute_library_fingerprints(path: Path) -> dict[str, str]:
            spec = load_recorded_spec(run, original.root, changes | {"object_library": str(path)})
            return {assets.record.category: assets.fingerprint for assets in spec.library_assets}

        description = f"{run.name} needs the object library `{library.path}`"
        path = _find_input(
            description, "--object-library", inputs.object_libraries, library.categories, compute_library_fingerprints
        )
        changes["object_library"] = str(path)
    return load_recorded_spec(run, original.root, changes)


def _find_input(
    description: str, option: str, paths: Sequence[Path], expected_hash: object, compute_hash: Callable[[Path], object]
) -> Path:
    """Return the first of `paths`, the values of `option`, that has `expected_hash`. Raise `UserError` if none has."""
    mismatches = []
    for path in (path.resolve() for path in paths):
        try:
            if (actual_hash := compute_hash(path)) == expected_hash:
                return path
            mismatches.append(f"\n  {path} has the hash {actual_hash}")
        except UserError as error:
            mismatches.append(f"\n  {error}")
    raise UserError(f"{description}, with the hash {expected_hash}; give {option} PATH{''.join(mismatches)}")


def _generate_run(original: Dataset, run: ManifestRun, spec: GenerationSpec) -> Dataset:
    """Generate `spec`, and render the videos that each episode of `run` has in `original`."""
    run_generation(spec)
    generated_names = {reader.name for reader in Dataset.open(spec.root).list_episode_readers()}
    if not generated_names:
        raise UserError(f"{run.name} gives no episodes here; install the versions in the release's manifest")
    episodes_by_video: dict[tuple[VideoInfo, tuple[str, ...]], list[str]] = defaultdict(list)
    for name in (name for name in run.episodes if name in generated_names):
        videos = original.get_episode_reader(run.generator, name).load_video_info()
        for video in set(videos.values()):
            episodes_by_video[video, tuple(camera for camera in videos if videos[camera] == video)].append(name)
    for (video, cameras), names in episodes_by_video.items():
        config = RenderConfig(cameras=cameras, **video.model_dump())
        render_dataset(spec.root, config, ResourceConfig(workers=spec.config.workers), names)
    manifest = Dataset.open(spec.root).manifest
    # The settings are equal except for their paths: the same inputs may be in a directory with another name.
    return Dataset(spec.root, manifest.with_run(manifest.runs[0].model_copy(update={"config": run.config})))
