"""Selects the episodes and cameras of an export, and rejects an invalid selection before anything is written."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from datagen.constants import CAMERAS
from datagen.dataset.manifest import ManifestRun
from datagen.dataset.reader import Dataset, EpisodeReader
from datagen.dataset.schema import Row
from datagen.errors import UserError
from datagen.render.config import RenderConfig
from datagen.utils.parallel import map_with_progress
from datagen.utils.runtime import count_usable_cores

ImageSize = tuple[int, int]  # width, height


class SelectedEpisode(NamedTuple):
    run: ManifestRun  # With `episodes` emptied, so that it is cheap to send to a worker.
    reader: EpisodeReader
    rows: list[Row]  # The main rows of the requested families.

    def __repr__(self) -> str:
        return self.reader.name


class ExportVideoConfig(NamedTuple):
    """The exported videos. LeRobot requires the same cameras and sizes in every episode."""

    sizes_by_camera: dict[str, ImageSize]
    use_hard_links: bool = False  # Link reusable stored videos instead of copying them.


def select_episodes(dataset: Dataset, family: str | None, names: Sequence[str]) -> list[SelectedEpisode]:
    """Return the episodes of `family` that have one of `names`, in manifest order. Empty `names` selects all."""
    requested_names = {Path(name).name for name in names}
    runs = [run for run in dataset.manifest.get_runs(family) if run.episodes]
    family_names = dict.fromkeys(name for run in runs for name in run.families if family in (None, name, run.generator))
    rows_by_reader = defaultdict(list)
    for family_name in family_names:
        for row in dataset.read_rows(family_name, Row):
            rows_by_reader[dataset.get_reader_for_row(row)].append(row)
    episodes = []
    for run in runs:
        for name in run.episodes:
            reader = dataset.get_episode_reader(run.generator, name)
            if not names or reader.name in requested_names:
                episodes.append(
                    SelectedEpisode(run.model_copy(update={"episodes": ()}), reader, rows_by_reader[reader])
                )
    prefix = f"{family} " if family else ""
    if unknown := sorted(requested_names - {episode.reader.name for episode in episodes}):
        raise UserError(f"{dataset.root} has no {prefix}episode {unknown[0]}; its manifest.json lists its episodes")
    if not episodes:
        raise UserError(f"{dataset.root} has no {prefix}episodes; generate some first, without plan_only")
    return episodes


def resolve_camera_sizes(
    episodes: Sequence[SelectedEpisode], cameras: Sequence[str] | None, size: ImageSize | None, must_render: bool
) -> dict[str, ImageSize]:
    """Return the image size of each exported camera. `cameras` and `size` default to those of the stored videos.

    Without stored videos, `cameras` defaults to all if `must_render` or `size` is set, and otherwise to none.
    """
    if cameras == ():
        return {}
    stored_sizes: dict[str, ImageSize] = {}
    for episode in episodes:
        video_info = episode.reader.load_video_info()
        stored_sizes = {camera: (info.width, info.height) for camera, info in video_info.items()} | stored_sizes
    if cameras is None:
        cameras = list(stored_sizes) or (CAMERAS if must_render or size else ())
    default_size = next(iter(stored_sizes.values()), (RenderConfig().width, RenderConfig().height))
    return {camera: size or stored_sizes.get(camera, default_size) for camera in CAMERAS if camera in cameras}


def map_episodes[T](
    episodes: Sequence[SelectedEpisode], function: Callable[[SelectedEpisode], T], workers: int | None
) -> Iterator[T]:
    """Yield `function`'s result for each of `episodes` in order, using `workers` processes and a progress bar."""
    return map_with_progress("Exporting", function, episodes, min(workers or count_usable_cores(), len(episodes)))
