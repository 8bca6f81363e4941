"""Writes a hidden test set: the views and videos of an answer key's rows, and nothing that reveals an answer."""

import hmac
import math
import os
import secrets
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import NamedTuple

import yaml

from datagen.dataset import layout
from datagen.dataset.checksums import compute_file_digest
from datagen.dataset.field_docs import build_hf_features, format_field_table
from datagen.dataset.manifest import Manifest
from datagen.dataset.reader import VIDEO_INFO_ADAPTER, EpisodeReader, VideoInfo
from datagen.dataset.release_info import ReleaseInfo
from datagen.dataset.schema import QueryImages, Row
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.hidden_index import HeardCommand, PlaceOption, ViewRecord
from datagen.evaluation.history import get_context_commands
from datagen.evaluation.row_filter import RowFilter
from datagen.generation.render_requests import RenderRequest, find_most_common_format
from datagen.release.hidden_videos import MIN_PADDING_BYTES, cut_video, pad_video, read_packet_sizes
from datagen.release.metadata import finalize_release
from datagen.render.config import RenderConfig
from datagen.utils.files import write_text_atomically
from datagen.utils.parallel import map_with_progress

MIN_SECRET_SEED = 2**48  # A smaller seed is within reach of an enumeration, or is a date or a time.
_MAX_SEED = 2**63
_CONTEXT_ID_DIGITS = 20


class ContextTask(NamedTuple):
    """The work of writing one context: the videos of an episode up to its cut, and the query images of its rows."""

    reader: EpisodeReader
    context: str  # Relative to the hidden test set.
    dataset_id: str
    frame_count: int
    state_ids: dict[str, str]  # By view id.
    videos: RenderRequest


def describe_guessable_seeds(manifest: Manifest) -> Iterator[str]:
    """Yield a warning if anyone could find a seed of `manifest` by trying, and so generate the answers."""
    if seeds := sorted({run.seed for run in manifest.runs if run.seed < MIN_SECRET_SEED}):
        random_seed = MIN_SECRET_SEED + secrets.randbelow(_MAX_SEED - MIN_SECRET_SEED)
        yield (
            f"anyone who guesses a seed can generate the answers, and seed={', '.join(map(str, seeds))} is small "
            f"enough to guess. Generate a test set with a secret, random seed, such as seed={random_seed}"
        )


def select_one_cut_per_house(index: DatasetIndex, rows: Sequence[Row]) -> list[Row]:
    """Return those of `rows` that are at one pseudorandom cut of each episode or pair of twins.

    A later row's commands, query image and video show what came after an earlier cut, and a comparison of the two
    rows can reveal either answer.
    """
    rows_by_group = defaultdict(list)
    for row in rows:
        rows_by_group[Path(row.context).parent, row.house, row.seed].append(row)
    selected_rows = []
    for group in rows_by_group.values():
        cuts = sorted({row.context_frames for row in group})
        cut = cuts[int(_derive_secret(index, group[0], "cut"), 16) % len(cuts)]
        selected_rows += [row for row in group if row.context_frames == cut]
    return selected_rows


def _derive_secret(index: DatasetIndex, row: Row, purpose: str) -> str:
    """Return a hexadecimal hash of the episode of `row` and of `purpose`, keyed by a state that no solver has."""
    key = bytes.fromhex(index.compute_context_digest(row))
    return hmac.digest(key, f"{purpose} {row.dataset_id} {row.context}".encode(), "sha256").hex()


def write_hidden_test_set(
    key_root: Path, root: Path, info: ReleaseInfo, render_config: RenderConfig, workers: int | None
) -> None:
    """Write the hidden test set of the answer key at `key_root` to the empty directory `root`.

    `render_config` selects the cameras. Its size, if set, applies to the videos that the key lacks.
    """
    index = DatasetIndex(key_root)
    rows_by_episode = defaultdict(list)
    for row in index.select_rows(RowFilter()):
        rows_by_episode[row.context, row.context_frames].append(row)
    common_videos = find_most_common_format(reader.load_video_info() for reader in index.dataset.list_episode_readers())
    tasks = []
    views_by_path = defaultdict(list)
    for rows in rows_by_episode.values():
        task = _create_task(index, rows, render_config, common_videos)
        tasks.append(task)
        for row in rows:
            path = layout.get_views_path(row.family, index.get_settings(row).split_name)
            views_by_path[path].append(_create_view(index, row, task))

    # Files are written in the order of their opaque names, which directory listings and archives may preserve.
    _write_contexts(root, sorted(tasks, key=lambda task: task.context), workers)
    for path, views in sorted(views_by_path.items()):
        lines = (view.model_dump_json() + "\n" for view in sorted(views, key=lambda view: view.id))
        write_text_atomically(root / path, "".join(lines))
    public_info = info.model_copy(update={"kind": "hidden_test_set", "where": {}})
    card = _format_card(root, {Path(path): len(views) for path, views in sorted(views_by_path.items())})
    finalize_release(root, public_info, card, dict.fromkeys(index.dataset.families, ViewRecord))
    timestamp_ns = root.stat().st_mtime_ns
    for entry in root.rglob("*"):  # Differences in modification time would show how long each video took.
        os.utime(entry, ns=(timestamp_ns, timestamp_ns))


def _create_task(
    index: DatasetIndex, rows: Sequence[Row], render_config: RenderConfig, common_videos: RenderRequest
) -> ContextTask:
    reader = index.dataset.get_reader_for_row(rows[0])
    stored_videos = reader.load_video_info()
    template = next(iter((stored_videos or common_videos).values()), None)
    settings = render_config.model_dump(exclude_unset=template is not None, exclude={"cameras"})
    new_video = VideoInfo.model_validate(dict(template or {}) | settings)
    frame_count = rows[0].context_frames[1] + 1
    context_id = _derive_secret(index, rows[0], f"context {frame_count}")[:_CONTEXT_ID_DIGITS]
    return ContextTask(
        reader=reader,
        context=f"{layout.CONTEXTS_DIRECTORY}/c{context_id}",
        dataset_id=rows[0].dataset_id,
        frame_count=frame_count,
        state_ids=dict(sorted((index.get_opaque_id(row), row.state_id) for row in rows)),
        videos={
            camera: stored_videos.get(camera, new_video).model_copy(update={"depth": False, "masks": False})
            for camera in render_config.cameras
        },
    )


def _create_view(index: DatasetIndex, row: Row, task: ContextTask) -> ViewRecord:
    prompt = index.get_prompt(row)
    view_id = index.get_opaque_id(row)
    commands = get_context_commands(index.load_subtasks(row), row)
    return ViewRecord(
        id=view_id,
        family=row.family,
        query=prompt.query,
        commands=list(prompt.commands),
        receptacle_options=list(prompt.receptacle_options),
        place_options=[PlaceOption(room=room, surface=surface) for room, surface in prompt.place_options],
        offers_absent=prompt.offers_absent,
        notice=prompt.notice,
        query_images=QueryImages.from_cut(view_id, task.videos),
        context=task.context,
        n_frames=task.frame_count,
        heard=[HeardCommand(frame=command.frame, text=command.text) for command in commands],
    )


def _write_contexts(root: Path, tasks: Sequence[ContextTask], workers: int | None) -> None:
    """Write the contexts, with every video padded to the highest bit rate among those with the same settings."""
    max_rates: dict[tuple[str, str, VideoInfo], int] = defaultdict(int)
    results = map_with_progress("Cutting videos", partial(_write_context, root), tasks, workers)
    for rates, task in zip(results, tasks, strict=True):
        for camera, video in task.videos.items():
            group = task.dataset_id, camera, video
            max_rates[group] = max(max_rates[group], rates[camera])
    padding_jobs = [
        (root / task.context / layout.get_video_path(camera), video, max_rates[task.dataset_id, camera, video])
        for task in tasks
        for camera, video in task.videos.items()
    ]
    list(map_with_progress("Padding videos", _pad_video, padding_jobs, workers))


def _write_context(root: Path, task: ContextTask) -> dict[str, int]:
    """Write the unpadded files of `task`, and return the mean number of bytes per frame of each camera's video."""
    directory = root / task.context
    (directory / layout.QUERY_IMAGES_DIRECTORY).mkdir(parents=True, exist_ok=True)
    stored_videos = task.reader.load_video_info()
    missing_videos = {}
    for camera, video in task.videos.items():
        name = layout.get_video_path(camera)
        size = video.width, video.height
        if camera in stored_videos and cut_video(
            task.reader.directory / name, directory / name, size, task.frame_count
        ):
            for view_id, state_id in task.state_ids.items():
                # A copy, since a hard link would keep the inode number of the source, and with it its order.
                source = task.reader.directory / layout.get_query_image_path(state_id, camera)
                shutil.copyfile(source, directory / layout.get_query_image_path(view_id, camera))
        else:
            missing_videos[camera] = video
    if missing_videos:
        _render_videos(task, missing_videos, directory)
    (directory / layout.VIDEO_INFO_FILE).write_bytes(VIDEO_INFO_ADAPTER.dump_json(task.videos, indent=1))
    return {
        camera: math.ceil(read_packet_sizes(directory / layout.get_video_path(camera)).mean()) for camera in task.videos
    }


def _render_videos(task: ContextTask, videos: RenderRequest, directory: Path) -> None:
    from datagen.render.episode_videos import concatenate_segments, render_segments
    from datagen.sim.scene import Scene

    reader = task.reader
    query_states = {view_id: reader.load_state(state_id).qpos for view_id, state_id in task.state_ids.items()}
    qpos = reader.load_trajectory_array("qpos", slice(task.frame_count))
    render_segments(Scene.load(reader.directory, reader.load_house()), qpos, query_states, directory, videos)
    concatenate_segments(task.frame_count, directory, videos)


def _pad_video(job: tuple[Path, VideoInfo, int]) -> None:
    path, video, bytes_per_frame = job
    pad_video(path, (video.width, video.height), bytes_per_frame + MIN_PADDING_BYTES)


def _format_card(root: Path, view_counts: dict[Path, int]) -> str:
    """Return the card of a hidden test set that has `view_counts` views in each file, by path under `root`."""
    paths_by_family = defaultdict(list)
    for path in view_counts:
        paths_by_family[path.parent.name].append(path)
    configs = [
        {
            "config_name": family,
            # `datasets` keys its cache by directory name and header, so the header must change with the rows.
            "description": "Views " + " ".join(compute_file_digest(root / path)[:16] for path in paths),
            "data_files": [{"split": path.stem, "path": path.as_posix()} for path in paths],
        }
        for family, paths in paths_by_family.items()
    ]
    header = {
        "task_categories": ["robotics"],
        "language": ["en"],
        "tags": ["memory", "mujoco", "synthetic"],
        "configs": configs,
        "dataset_info": [{"config_name": name, "features": build_hf_features(ViewRecord)} for name in paths_by_family],
    }
    template = Template((files(__package__) / "templates" / "hidden_card.md").read_text(encoding="utf-8"))
    return template.substitute(
        header=yaml.safe_dump(header, sort_keys=False),
        counts="\n".join(f"| {path.parent.name} | {path.stem} | {count} |" for path, count in view_counts.items()),
        fields=format_field_table(ViewRecord),
    )
