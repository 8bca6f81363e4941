"""The render stage, which adds videos and query images to committed episodes from their recorded `qpos`."""

import math
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from datagen.dataset import layout
from datagen.dataset.reader import VIDEO_INFO_ADAPTER, Dataset, EpisodeReader
from datagen.dataset.release_info import check_not_release
from datagen.errors import UserError
from datagen.generation import render_requests
from datagen.generation.publishing import publish_rows
from datagen.generation.render_requests import RenderRequest
from datagen.generation.versions import record_versions
from datagen.generation.workspace import create_executor, get_cluster_log_directory
from datagen.render.config import RenderConfig
from datagen.utils.files import flush_to_disk, open_atomic, wrap_disk_errors
from datagen.utils.locking import create_temporary_directory, delete_directory, lock_directory
from datagen.utils.parallel import map_ordered
from datagen.utils.progress import ProgressReporter
from datagen.utils.resources import ClusterConfig, ResourceConfig
from datagen.utils.runtime import count_usable_cores

_SLICES_PER_WORKER = 4  # Applies to the last episodes. Every slice loads its scene again.


class RenderTask(NamedTuple):
    """Render work on one episode.

    Without `temporary_directory`, the task renders and installs the whole `request`. With it, the task renders the
    segments in `segment_slice` into that directory or, if `segment_slice` is None, installs its contents.
    """

    episode: EpisodeReader
    request: RenderRequest
    temporary_directory: Path | None = None
    segment_slice: slice | None = None

    def __str__(self) -> str:
        return self.episode.name


def render_dataset(
    root: Path,
    requested_config: RenderConfig,
    resources: ResourceConfig,
    episodes: Collection[str] = (),
    redo: bool = False,
) -> list[str]:
    """Render `episodes` (default: all), update rows and manifest, and return the names of the rendered episodes.

    `redo` replaces existing videos. Without it, a request for another size or renderer raises `UserError`.
    """
    root = Dataset.open(root).root.resolve()
    check_not_release(root)
    with lock_directory(root):
        dataset = Dataset.open(root)
        formats = {reader: render_requests.get_video_format(root, reader) for reader in dataset.list_episode_readers()}
        if not formats:
            raise UserError(f"{root} has no episodes to render; finish generating it first")
        if unknown_names := sorted(set(episodes) - {reader.name for reader in formats}):
            example = next(iter(formats)).name
            raise UserError(f"{root} has no episode {unknown_names[0]}; episodes have names such as {example}")
        common_format = render_requests.find_most_common_format(formats.values())
        selected_readers = [reader for reader in formats if not episodes or reader.name in episodes]
        requests = {
            reader: render_requests.create_render_request(formats[reader] or common_format, requested_config)
            for reader in selected_readers
        }
        for reader, request in requests.items():
            if redo:  # Record every request first, so that a command without `redo` resumes this one.
                _add_pending_request(root, reader, request)
            elif conflict := render_requests.find_config_conflict(_get_retained_videos(root, reader), request):
                raise UserError(f"in {reader.name}, {conflict}. Add --redo to replace those videos, or render a copy")
        rendered_names = _render_missing_videos(root, requests, resources)
        for generator in dataset.generators:
            publish_rows(root, generator)
        delete_directory(get_cluster_log_directory(root))
    return rendered_names


def check_render_compatibility(root: Path, requested_config: RenderConfig) -> None:
    """Raise `UserError` if `requested_config` differs in size or renderer from the videos in `root`."""
    common_format = _find_common_format(Dataset.open(root))
    all_cameras_config = requested_config.model_copy(update={"cameras": tuple(common_format)})
    if conflict := render_requests.find_config_conflict(
        common_format, render_requests.create_render_request(common_format, all_cameras_config)
    ):
        example_video = next(iter(common_format.values()))
        raise UserError(
            f"in out={root}, {conflict}, and nothing was changed. "
            f"Use renderer={example_video.renderer} and omit the size; "
            f"or first replace those videos, with `datagen render {shlex.quote(str(root))} --redo` and its options"
        )


def render_run(
    root: Path, generator: str, seed: int, requested_config: RenderConfig, resources: ResourceConfig
) -> None:
    """Render the run of `seed` in the format of the existing videos, replacing none. `root` must be locked."""
    dataset = Dataset.open(root)
    run = dataset.manifest.find_run(generator, seed)
    common_format = _find_common_format(dataset)
    additions = RenderConfig(
        **requested_config.model_dump(exclude_unset=True, exclude=render_requests.APPEARANCE_FIELDS)
    )
    requests = {}
    for reader in (dataset.get_episode_reader(generator, episode) for episode in (run.episodes if run else ())):
        template = render_requests.get_video_format(root, reader) or common_format
        requests[reader] = template | render_requests.create_render_request(
            template, additions if template else requested_config
        )
    if _render_missing_videos(root, requests, resources):
        publish_rows(root, generator)


def _find_common_format(dataset: Dataset) -> RenderRequest:
    return render_requests.find_most_common_format(
        render_requests.get_video_format(dataset.root, reader) for reader in dataset.list_episode_readers()
    )


def _get_retained_videos(root: Path, reader: EpisodeReader) -> RenderRequest:
    """Return the episode's recorded videos that are not awaiting replacement."""
    return _omit_cameras(
        render_requests.read_recorded_videos(reader), render_requests.read_pending_request(root, reader)
    )


def _render_missing_videos(
    root: Path, requests: Mapping[EpisodeReader, RenderRequest], resources: ResourceConfig
) -> list[str]:
    """Render the missing videos of `requests`, and return the names of their episodes.

    The last episodes are split into segment slices, so that no worker is idle at the end.
    """
    tasks = []
    for reader, request in requests.items():
        if missing_videos := render_requests.get_missing_videos(root, reader, request):
            tasks.append(RenderTask(reader, missing_videos))
    if not tasks:
        return []
    for task in tasks:
        render_requests.check_no_foreign_videos(root, task.episode, task.request)
    record_versions(root)

    worker_count = 1 if isinstance(resources.cluster, ClusterConfig) else resources.workers or count_usable_cores()
    unsplit_tasks = tasks[:-worker_count] if worker_count > 1 else tasks
    completed_count = len(requests) - len(tasks)
    with (
        create_temporary_directory(root) as staging_root,
        ProgressReporter("Rendering", len(requests), completed_count) as progress,
    ):
        install_tasks = [
            task._replace(temporary_directory=staging_root / str(index))
            for index, task in enumerate(tasks[len(unsplit_tasks) :])
        ]
        slice_count = min(worker_count, math.ceil(_SLICES_PER_WORKER * worker_count / max(len(install_tasks), 1)))
        slice_tasks = [
            task._replace(segment_slice=slice(start, None, slice_count))
            for task in install_tasks
            for start in range(slice_count)
        ]
        for task in _run_tasks(root, [*unsplit_tasks, *slice_tasks], resources, progress):
            if task.segment_slice is None or task.segment_slice.start == slice_count - 1:
                completed_count += 1
            progress.set_completed(completed_count)
        list(_run_tasks(root, install_tasks, resources, progress))
    return [task.episode.name for task in tasks]


def _run_tasks(
    root: Path, tasks: Sequence[RenderTask], resources: ResourceConfig, progress: ProgressReporter
) -> Iterator[RenderTask]:
    """Execute `tasks` in parallel, and yield them in order as they finish."""
    rendering_tasks = [task for task in tasks if task.segment_slice or not task.temporary_directory]
    uses_gpu = any(video.renderer != "raster" for task in rendering_tasks for video in task.request.values())
    executor = create_executor(
        partial(_execute_render_task, root), resources, get_cluster_log_directory(root), uses_gpu
    )
    with closing(map_ordered(executor, tasks, len(tasks), on_poll=progress.refresh_display)) as results:
        yield from (task for _, task in zip(results, tasks, strict=True))


def _execute_render_task(root: Path, task: RenderTask) -> None:
    reader, request, staging_directory, segment_slice = task
    with wrap_disk_errors(root):
        if staging_directory and segment_slice:
            _render_slice(reader, request, staging_directory, segment_slice)
        elif staging_directory:
            _install_videos(root, reader, request, staging_directory)
        # Checked again, because a requeued cluster job repeats its tasks.
        elif missing_videos := render_requests.get_missing_videos(root, reader, request):
            with create_temporary_directory(root) as staging_directory:
                _render_slice(reader, missing_videos, staging_directory, slice(None))
                _install_videos(root, reader, missing_videos, staging_directory)


def _render_slice(reader: EpisodeReader, request: RenderRequest, staging_directory: Path, segment_slice: slice) -> None:
    from datagen.render.episode_videos import render_segments
    from datagen.sim.scene import Scene

    qpos_by_cut = {cut_id: reader.load_state(cut_id).qpos for cut_id in render_requests.list_query_state_ids(reader)}
    scene = Scene.load(reader.directory, reader.load_house())
    render_segments(scene, reader.load_frame_table("qpos"), qpos_by_cut, staging_directory, request, segment_slice)


def _install_videos(root: Path, reader: EpisodeReader, request: RenderRequest, staging_directory: Path) -> None:
    """Concatenate the segments in `staging_directory` and move the results into the episode's directory.

    While files are being replaced, their cameras are pending and unlisted, so an interrupted call is repeated.
    """
    from datagen.render.episode_videos import concatenate_segments

    concatenate_segments(render_requests.count_frames(reader), staging_directory, request)
    flush_to_disk(staging_directory)
    _add_pending_request(root, reader, request)
    other_videos = _omit_cameras(render_requests.read_recorded_videos(reader), request)
    _write_video_info(reader.directory / layout.VIDEO_INFO_FILE, other_videos)
    _update_stale_intrinsics(reader, request)
    for file in sorted(path for path in staging_directory.rglob("*") if path.is_file()):
        target = reader.directory / file.relative_to(staging_directory)
        target.parent.mkdir(exist_ok=True)
        file.replace(target)
    _write_video_info(reader.directory / layout.VIDEO_INFO_FILE, other_videos | request)

    pending_path = render_requests.get_pending_request_path(root, reader)
    if still_pending := _omit_cameras(render_requests.read_pending_request(root, reader), request):
        _write_video_info(pending_path, still_pending)
    else:
        pending_path.unlink()


def _update_stale_intrinsics(reader: EpisodeReader, request: RenderRequest) -> None:
    """Rewrite the stored intrinsics if a camera's principal point is not the center of its image in `request`."""
    from datagen.dataset.trajectory import update_intrinsics
    from datagen.sim.scene import Scene

    sizes = {camera: (video.width, video.height) for camera, video in request.items()}
    stored_sizes = {
        camera: tuple(2 * reader.load_trajectory_array(f"cameras/{camera}/intrinsics")[:2, 2]) for camera in request
    }
    if stored_sizes != sizes:
        scene = Scene.load(reader.directory, reader.load_house())
        intrinsics = {camera: scene.compute_intrinsics(camera, *size) for camera, size in sizes.items()}
        update_intrinsics(reader.directory / layout.TRAJECTORY_FILE, intrinsics)


def _omit_cameras(videos: RenderRequest, cameras: Collection[str]) -> RenderRequest:
    return {camera: video for camera, video in videos.items() if camera not in cameras}


def _add_pending_request(root: Path, reader: EpisodeReader, request: RenderRequest) -> None:
    pending = render_requests.read_pending_request(root, reader)
    _write_video_info(render_requests.get_pending_request_path(root, reader), pending | request)


def _write_video_info(path: Path, videos: RenderRequest) -> None:
    with open_atomic(path) as file:
        file.write(VIDEO_INFO_ADAPTER.dump_json(dict(sorted(videos.items())), indent=1))
