"""Convert a LeRobot export of `datagen export` to format v2.1, which openpi's trainer reads.

    python convert_to_lerobot_v21.py EXPORT OUTPUT_DIRECTORY

Format v2.1 has one table and one video for each episode and camera. Every exported clip starts on a key frame, so the
videos are split without being encoded again.
"""

import argparse
import json
import math
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import av
import pyarrow.parquet as pq

DATA_PATH = "data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet"
VIDEO_PATH = "videos/chunk-{episode_chunk:03d}/{video_key}/episode_{episode_index:06d}.mp4"
STATISTICS = ("min", "max", "mean", "std", "count")

type Record = dict[str, Any]


def convert_export(source: Path, target: Path) -> None:
    """Write the v3.0 dataset at `source` to the new directory `target` in format v2.1."""
    info = json.loads((source / "meta/info.json").read_text(encoding="utf-8"))
    episode_files = sorted(source.glob("meta/episodes/*/*.parquet"))
    episodes = [episode for path in episode_files for episode in pq.read_table(path).to_pylist()]
    video_keys = [key for key, feature in info["features"].items() if feature["dtype"] == "video"]
    (target / "meta").mkdir(parents=True)
    for episode in episodes:
        write_episode(source, target, info, episode, video_keys)
    write_lines(target / "meta/tasks.jsonl", pq.read_table(source / "meta/tasks.parquet").to_pylist())
    summaries = ({key: episode[key] for key in ("episode_index", "tasks", "length")} for episode in episodes)
    write_lines(target / "meta/episodes.jsonl", summaries)
    write_lines(target / "meta/episodes_stats.jsonl", map(get_statistics, episodes))
    info |= {
        "codebase_version": "v2.1",
        "data_path": DATA_PATH,
        "video_path": VIDEO_PATH if video_keys else None,
        "total_chunks": math.ceil(len(episodes) / info["chunks_size"]),
        "total_videos": len(episodes) * len(video_keys),
    }
    write_lines(target / "meta/info.json", [info])


def write_episode(source: Path, target: Path, info: Record, episode: Record, video_keys: list[str]) -> None:
    """Write the table of `episode`, and its video for each of `video_keys`."""
    episode_index = episode["episode_index"]

    def get_source_path(template: str, prefix: str, video_key: str = "") -> Path:
        indices = {name: episode[f"{prefix}/{name}"] for name in ("chunk_index", "file_index")}
        return source / template.format(video_key=video_key, **indices)

    def create_target_path(template: str, video_key: str = "") -> Path:
        chunk_index = episode_index // info["chunks_size"]
        path = target / template.format(episode_chunk=chunk_index, episode_index=episode_index, video_key=video_key)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    table = pq.read_table(get_source_path(info["data_path"], "data"), filters=[("episode_index", "=", episode_index)])
    pq.write_table(table.replace_schema_metadata(), create_target_path(DATA_PATH))
    for key in video_keys:
        first_frame = round(episode[f"videos/{key}/from_timestamp"] * info["fps"])
        frames = range(first_frame, first_frame + episode["length"])
        source_path = get_source_path(info["video_path"], f"videos/{key}", key)
        copy_frames(source_path, create_target_path(VIDEO_PATH, key), frames, info["fps"])


def copy_frames(source: Path, target: Path, frames: range, fps: int) -> None:
    """Copy the packets of `frames` from the video `source` to a new video `target` that starts at time 0."""
    with av.open(source) as reader, av.open(target, "w") as writer:
        input_stream = reader.streams.video[0]
        output_stream = writer.add_stream_from_template(input_stream)
        ticks_per_frame = 1 / (fps * input_stream.time_base)
        offset = round(frames.start * ticks_per_frame)
        for packet in reader.demux(input_stream):
            if packet.pts is not None and round(packet.pts / ticks_per_frame) in frames:
                packet.pts -= offset
                packet.dts -= offset
                packet.stream = output_stream
                writer.mux(packet)


def get_statistics(episode: Record) -> Record:
    """Return the line of `episodes_stats.jsonl` for `episode`."""
    statistics: dict[str, Record] = defaultdict(dict)
    for column, value in episode.items():
        feature, _, name = column.removeprefix("stats/").rpartition("/")
        if column.startswith("stats/") and name in STATISTICS:
            statistics[feature][name] = value
    return {"episode_index": episode["episode_index"], "stats": statistics}


def write_lines(path: Path, records: Iterable[Record]) -> None:
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("export", type=Path, help="a directory that `datagen export` wrote")
    parser.add_argument("output_directory", type=Path, help="must not exist yet")
    arguments = parser.parse_args()
    if not (arguments.export / "meta/tasks.parquet").is_file():
        parser.error(f"{arguments.export} is not a LeRobot v3.0 export: it has no meta/tasks.parquet")
    if arguments.output_directory.exists():
        parser.error(f"{arguments.output_directory} exists; give a new directory")
    convert_export(arguments.export, arguments.output_directory)
