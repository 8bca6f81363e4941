"""Regeneration of a dataset's missing and corrupt files."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from datagen.dataset import layout
from datagen.dataset.journal import AttemptJournal, get_journal
from datagen.dataset.parsing import CorruptFileError
from datagen.dataset.reader import Dataset, EpisodeReader
from datagen.dataset.trajectory import update_intrinsics
from datagen.generation.config import GenerationSpec
from datagen.generation.render_requests import list_query_state_ids
from datagen.generation.simulation import simulate_house
from datagen.generation.versions import record_versions
from datagen.generation.workspace import create_executor, get_cluster_log_directory
from datagen.sim import assets
from datagen.sim.scene import Scene
from datagen.utils.locking import create_temporary_directory
from datagen.utils.parallel import map_ordered
from datagen.utils.progress import ProgressReporter


def repair_dataset(spec: GenerationSpec) -> None:
    """Repair the assets and all of the generator's runs in `spec.root`, which share settings and `eval/` files."""
    dataset = Dataset.open(spec.root)
    journals = [get_journal(spec.root, run) for run in dataset.manifest.get_runs(spec.generator_name)]
    if any(attempt.episodes for journal in journals for attempt in journal):
        _repair_assets(spec.root)
    for journal in journals:
        run_spec = replace(spec, config=spec.config.model_copy(update={"seed": journal.seed}))
        _repair_episodes(run_spec, dataset, journal)


def _repair_assets(root: Path) -> None:
    """Restore missing and truncated assets. One that differs otherwise may be a user's edit, and is kept."""
    with create_temporary_directory(root) as reference_directory:
        assets.write_missing_assets(reference_directory)
        missing_files = {}
        for file in [path for path in reference_directory.rglob("*") if path.is_file()]:
            target = root / layout.ASSETS_DIRECTORY / file.relative_to(reference_directory)
            data = file.read_bytes()
            if not target.exists() or (target.stat().st_size < len(data) and data.startswith(target.read_bytes())):
                missing_files[target] = file
        if missing_files:
            record_versions(root)
        for target, file in missing_files.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)


def _repair_episodes(spec: GenerationSpec, dataset: Dataset, journal: AttemptJournal) -> None:
    """Simulate again the houses of `journal` that have corrupt files, and restore only those files."""
    readers = {
        name: dataset.get_episode_reader(spec.generator_name, name) for attempt in journal for name in attempt.episodes
    }
    corrupt_files = {name: files for name, reader in readers.items() if (files := list(_iter_corrupt_files(reader)))}
    house_indices = [attempt.index for attempt in journal if corrupt_files.keys() & set(attempt.episodes)]
    if not house_indices:
        return
    record_versions(spec.root)
    executor = create_executor(
        partial(simulate_house, spec, journal), spec.config, get_cluster_log_directory(spec.root)
    )
    with (
        ProgressReporter("Repairing", len(house_indices)) as progress,
        closing(map_ordered(executor, house_indices, len(house_indices))) as attempts,
    ):
        for completed_count, attempt in enumerate(attempts, 1):
            journal.restore_episodes(attempt, corrupt_files)
            for name in corrupt_files.keys() & set(attempt.episodes):
                progress.print_line(f"Regenerated the missing or corrupt files of {name}.")
                if layout.TRAJECTORY_FILE in corrupt_files[name] and (videos := readers[name].load_video_info()):
                    scene = Scene.load(readers[name].directory, readers[name].load_house())
                    intrinsics = {
                        camera: scene.compute_intrinsics(camera, video.width, video.height)
                        for camera, video in videos.items()
                    }
                    update_intrinsics(readers[name].directory / layout.TRAJECTORY_FILE, intrinsics)
            progress.set_completed(completed_count)


def _iter_corrupt_files(reader: EpisodeReader) -> Iterator[str]:
    """Yield the simulation outputs that fail to load, relative to the episode's directory."""
    loaders: dict[str, Callable[[], object]] = {
        layout.SCENE_FILE: lambda: ElementTree.parse(reader.directory / layout.SCENE_FILE),
        layout.HOUSE_FILE: reader.load_house,
        layout.SUBTASKS_FILE: reader.load_subtasks,
        layout.TRAJECTORY_FILE: lambda: reader.load_trajectory_array("action", -1),
        layout.ACTION_DIGESTS_FILE: reader.load_action_digests,
        layout.ROWS_FILE: reader.load_raw_rows,
        layout.STATE_INDEX_FILE: reader.load_state_frames,
    }
    state_ids = {
        layout.FIRST_STATE_ID,
        layout.FINAL_STATE_ID,
        *(file.stem for file in reader.directory.glob("*/*.npz")),
    }
    oracle_cut_ids = {file.stem for file in reader.directory.glob(layout.get_oracle_actions_path("*"))}
    if _is_loadable(reader.load_state_frames) and _is_loadable(reader.load_raw_rows):
        state_ids.update(reader.load_state_frames())
        oracle_cut_ids.update(list_query_state_ids(reader))
    loaders |= {layout.get_state_path(name): partial(reader.load_state, name) for name in state_ids}
    loaders |= {
        layout.get_oracle_actions_path(name): partial(reader.load_oracle_actions, name) for name in oracle_cut_ids
    }
    return (file for file, load in loaders.items() if not _is_loadable(load))


def _is_loadable(load: Callable[[], object]) -> bool:
    try:
        load()
    except CorruptFileError, OSError, ElementTree.ParseError:
        return False
    return True
