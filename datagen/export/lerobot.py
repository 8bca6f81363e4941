"""Writes a dataset in LeRobot's v3.0 layout, one episode at a time and without importing LeRobot."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cache, partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from datagen.constants import FPS
from datagen.dataset import layout
from datagen.env.action_spec import ActionSpec
from datagen.errors import UserError
from datagen.export import lerobot_video
from datagen.export.clips import CLIP_EXTRACTORS, ExportSource
from datagen.export.lerobot_columns import (
    VECTOR_FEATURES,
    ClipColumns,
    build_arrow_table,
    build_clip_columns,
    build_feature_specs,
)
from datagen.export.output_directory import wrap_disk_full_error, write_directory_atomically
from datagen.export.running_stats import RunningStats
from datagen.export.selection import ExportVideoConfig, SelectedEpisode, map_episodes
from datagen.render.raster import Rasteriser

META_DIRECTORY = "meta"
_FILE_STEM = "chunk-{chunk_index:03d}/file-{file_index:03d}"
DATA_PATH = f"data/{_FILE_STEM}.parquet"
VIDEO_PATH = f"videos/{{video_key}}/{_FILE_STEM}.mp4"
EPISODES_PATH = f"{META_DIRECTORY}/episodes/{_FILE_STEM}.parquet"
FILES_PER_CHUNK = 1000
EPISODES_PER_FILE = 100
# Beyond this, the rounding error of a float32 timestamp can exceed LeRobot's default tolerance.
MAX_PRECISE_TIMESTAMP_S = 2048


@dataclass(frozen=True)
class LeRobotExportSummary:
    out: Path
    episodes: int
    frames: int
    cameras: list[str]
    tolerance_s: float | None  # The timestamp tolerance to load with, or None if LeRobot's default suffices.
    splits: dict[str, int]  # The episode count of each split.


class _ConvertedEpisode(NamedTuple):
    """A worker's output for one stored episode. Its clips share one data file, and one video per camera."""

    episode: SelectedEpisode
    clips: list[ClipColumns]
    video_paths: dict[str, Path]  # Keyed by camera.
    pixel_samples: dict[str, list[np.ndarray]]  # Keyed by camera; one array per clip.


def export_lerobot(
    episodes: list[SelectedEpisode],
    output_directory: Path,
    clip_kind: str,
    action_spec: ActionSpec,
    video_config: ExportVideoConfig,
    workers: int | None = None,
) -> LeRobotExportSummary:
    """Write the clips of `episodes` to `output_directory`. `clip_kind` is a key of `CLIP_EXTRACTORS`."""
    if clip_kind == "episodes" and action_spec.mode.is_arm_only:
        raise UserError(f"--actions {action_spec.actions} has no base, which every episode drives; add --what skills")
    # LeRobot stores a split as one contiguous range of episode indices.
    episodes = sorted(episodes, key=lambda episode: episode.run.config.split_name)
    with write_directory_atomically(output_directory, last_entry=META_DIRECTORY) as staging_directory:
        writer = _LeRobotWriter(staging_directory, action_spec, video_config)
        convert_episode = partial(_convert_episode, staging_directory, clip_kind, action_spec, video_config)
        for converted in map_episodes(episodes, convert_episode, workers):
            writer.add_episode(converted)
        if not writer.episode_count:
            hint = " in which the base stands still; use --actions relative" if action_spec.mode.is_arm_only else ""
            raise UserError(f"these episodes have no {clip_kind}{hint}")
        writer.write_metadata()
    cameras = list(video_config.sizes_by_camera)
    has_imprecise_timestamps = writer.max_frames_per_file > MAX_PRECISE_TIMESTAMP_S * action_spec.fps
    tolerance_s = 0.01 if cameras and has_imprecise_timestamps else None
    return LeRobotExportSummary(
        output_directory, writer.episode_count, writer.frame_count, cameras, tolerance_s, dict(writer.split_sizes)
    )


def _convert_episode(
    staging_directory: Path,
    clip_kind: str,
    action_spec: ActionSpec,
    video_config: ExportVideoConfig,
    episode: SelectedEpisode,
) -> _ConvertedEpisode:
    """Build the columns of `episode`'s clips, and write their videos to `staging_directory`. Runs in a worker."""
    source = ExportSource(episode)
    reader = episode.reader
    clips = list(CLIP_EXTRACTORS[clip_kind](source))
    if action_spec.mode.is_arm_only:
        clips = [clip for clip in clips if not clip.has_base_motion]
    converted = _ConvertedEpisode(episode, [build_clip_columns(clip, action_spec) for clip in clips], {}, {})
    if not clips:
        return converted
    get_rasteriser = cache(lambda size: Rasteriser(source.scene.model, *size))
    for camera, size in video_config.sizes_by_camera.items():
        target = staging_directory / f"{episode.run.generator}_{reader.name}_{camera}.mp4"
        target.unlink(missing_ok=True)  # A crashed worker may have left a partial file.
        converted.video_paths[camera] = target
        video_info = reader.load_video_info().get(camera)
        has_same_size = video_info is not None and (video_info.width, video_info.height) == size
        with wrap_disk_full_error(staging_directory.parents[1]):
            if clips[0].is_full_episode and action_spec.fps == FPS and has_same_size:
                stored_video = reader.directory / layout.get_video_path(camera)
                pixels = lerobot_video.copy_or_link_video(
                    stored_video, target, size, len(clips[0].qpos), video_config.use_hard_links
                )
                converted.pixel_samples[camera] = [pixels]
            else:
                qpos_by_clip = [
                    clip.qpos[columns.frame_indices] for clip, columns in zip(clips, converted.clips, strict=True)
                ]
                converted.pixel_samples[camera] = lerobot_video.render_clips(
                    get_rasteriser(size), camera, qpos_by_clip, target, action_spec.fps
                )
    return converted


class _LeRobotWriter:
    """Assigns dataset-wide indices to clips, and accumulates the dataset's metadata and statistics."""

    def __init__(self, directory: Path, action_spec: ActionSpec, video_config: ExportVideoConfig) -> None:
        self.episode_count = 0
        self.frame_count = 0
        self.max_frames_per_file = 0
        self.split_sizes: Counter[str] = Counter()
        self._directory = directory
        self._action_spec = action_spec
        self._sizes_by_camera = video_config.sizes_by_camera
        self._file_count = 0
        self._task_indices: dict[str, int] = {}
        self._stats_by_feature: dict[str, RunningStats] = {}
        self._features: dict[str, dict[str, Any]] = {}
        self._pending_entries: list[dict[str, Any]] = []  # Rows of meta/episodes that are not yet written.

    def add_episode(self, converted: _ConvertedEpisode) -> None:
        """Write the data file of `converted`, and move its videos to their final paths."""
        if not converted.clips:
            return
        self.split_sizes[converted.episode.run.config.split_name] += len(converted.clips)
        location = _get_file_location(self._file_count)
        table = pa.concat_tables(self._add_clips(converted, location))
        pq.write_table(table, self._prepare_path(DATA_PATH.format(**location)), compression="zstd")
        for camera, video_path in converted.video_paths.items():
            video_key = lerobot_video.get_video_key(camera)
            video_path.rename(self._prepare_path(VIDEO_PATH.format(video_key=video_key, **location)))
        self._file_count += 1
        self.max_frames_per_file = max(self.max_frames_per_file, len(table))

    def _add_clips(self, converted: _ConvertedEpisode, location: dict[str, int]) -> Iterator[pa.Table]:
        """Register each clip of `converted` as a LeRobot episode in the file at `location`, and yield its table."""
        run, reader, _ = converted.episode
        file_start = self.frame_count
        fps = self._action_spec.fps
        for clip_index, (_, numeric_columns, text_columns, tasks, metadata) in enumerate(converted.clips):
            start = self.frame_count
            end = start + len(tasks)
            frame_indices = numeric_columns["frame_index"]
            numeric_columns["episode_index"] = np.full_like(frame_indices, self.episode_count)
            numeric_columns["index"] = start + frame_indices
            numeric_columns["task_index"] = np.array(
                [self._task_indices.setdefault(task, len(self._task_indices)) for task in tasks]
            )
            self._features = build_feature_specs(numeric_columns | text_columns, self._action_spec)

            entry = {
                "episode_index": self.episode_count,
                "tasks": list(dict.fromkeys(tasks)),
                "length": len(tasks),
                "dataset_from_index": start,
                "dataset_to_index": end,
                "dataset_id": run.dataset_id,
                "family": run.generator,
                "context": layout.get_episode_path(run.context_type, reader.name),
                **metadata,
                **_prefix_keys("data", location),
                **_prefix_keys("meta/episodes", self._get_entries_location()),
            }
            for name, values in numeric_columns.items():
                entry |= self._update_stats(name, values, values.shape[1:] or (1,), len(tasks))
            timestamps = {"from_timestamp": (start - file_start) / fps, "to_timestamp": (end - file_start) / fps}
            for camera, samples in converted.pixel_samples.items():
                video_key = lerobot_video.get_video_key(camera)
                pixels = samples[clip_index]
                entry |= _prefix_keys(f"videos/{video_key}", location | timestamps)
                entry |= self._update_stats(video_key, pixels.reshape(-1, 3), (3, 1, 1), len(pixels))

            self._pending_entries.append(entry)
            self.episode_count += 1
            self.frame_count = end
            if len(self._pending_entries) == EPISODES_PER_FILE:
                self._flush_entries()
            yield build_arrow_table(numeric_columns, text_columns)

    def write_metadata(self) -> None:
        """Write the remaining episode entries, the task table and the JSON files of `meta/`."""
        if self._pending_entries:
            self._flush_entries()
        pq.write_table(_build_task_table(self._task_indices), self._prepare_path(f"{META_DIRECTORY}/tasks.parquet"))
        fps = self._action_spec.fps
        cameras = self._sizes_by_camera
        video_features = {
            lerobot_video.get_video_key(camera): lerobot_video.build_video_feature(size, fps)
            for camera, size in cameras.items()
        }
        info = {
            "codebase_version": "v3.0",
            "robot_type": "panda" if self._action_spec.mode.is_arm_only else "mobile_panda",
            "fps": fps,
            "total_episodes": self.episode_count,
            "total_frames": self.frame_count,
            "total_tasks": len(self._task_indices),
            "chunks_size": FILES_PER_CHUNK,
            "data_files_size_in_mb": 100,  # The size limits that LeRobot applies when it appends episodes.
            "video_files_size_in_mb": 200,
            "splits": _format_split_ranges(self.split_sizes),
            "data_path": DATA_PATH,
            "video_path": VIDEO_PATH if cameras else None,
            "features": video_features | self._features,
        }
        stats = {name: feature_stats.compute_summary() for name, feature_stats in self._stats_by_feature.items()}
        size = dict(zip(("width", "height"), next(iter(cameras.values()), ()), strict=False))
        environment = {**asdict(self._action_spec), "cameras": list(cameras), **size}
        for name, content in (("info", info), ("stats", stats), ("environment", environment)):
            self._prepare_path(f"{META_DIRECTORY}/{name}.json").write_text(
                json.dumps(content, indent=1) + "\n", encoding="utf-8"
            )

    def _update_stats(self, name: str, values: np.ndarray, shape: tuple[int, ...], frame_count: int) -> dict[str, Any]:
        """Add one episode's `values` to the statistics of feature `name`, and return that episode's statistics."""
        enforce_min_range = name in VECTOR_FEATURES
        dataset_stats = self._stats_by_feature.setdefault(name, RunningStats(shape, enforce_min_range))
        dataset_stats.add_values(values, frame_count)
        episode_stats = RunningStats(shape, enforce_min_range)
        episode_stats.add_values(values, frame_count)
        return _prefix_keys(f"stats/{name}", episode_stats.compute_summary())

    def _get_entries_location(self) -> dict[str, int]:
        return _get_file_location((self.episode_count - len(self._pending_entries)) // EPISODES_PER_FILE)

    def _flush_entries(self) -> None:
        pq.write_table(
            pa.Table.from_pylist(self._pending_entries),
            self._prepare_path(EPISODES_PATH.format(**self._get_entries_location())),
        )
        self._pending_entries = []

    def _prepare_path(self, relative_path: str) -> Path:
        """Return the absolute path of `relative_path`, after creating its parent directory."""
        path = self._directory / relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def _format_split_ranges(split_sizes: dict[str, int]) -> dict[str, str]:
    """Return each split's episode indices as "start:end", given the counts of consecutive splits in `split_sizes`."""
    bounds = pairwise(accumulate(split_sizes.values(), initial=0))
    return {name: f"{start}:{end}" for name, (start, end) in zip(split_sizes, bounds, strict=True)}


def _get_file_location(file_number: int) -> dict[str, int]:
    return {"chunk_index": file_number // FILES_PER_CHUNK, "file_index": file_number % FILES_PER_CHUNK}


def _prefix_keys(prefix: str, values: dict[str, Any]) -> dict[str, Any]:
    return {f"{prefix}/{key}": value for key, value in values.items()}


def _build_task_table(task_indices: dict[str, int]) -> pa.Table:
    """Return the table of `task_indices`. LeRobot reads task texts from the pandas index, which the metadata names."""
    columns = [
        {"name": name, "field_name": name, "pandas_type": pandas_type, "numpy_type": numpy_type, "metadata": None}
        for name, pandas_type, numpy_type in (("task_index", "int64", "int64"), ("task", "unicode", "object"))
    ]
    pandas_metadata = {"index_columns": ["task"], "column_indexes": [], "columns": columns}
    return pa.table(
        {"task_index": list(task_indices.values()), "task": list(task_indices)},
        metadata={"pandas": json.dumps(pandas_metadata)},
    )
