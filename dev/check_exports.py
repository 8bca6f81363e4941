"""Load a dataset in the real `datasets`, and its export in the real `lerobot`, and compare both with the source files.

    datagen export ROOT OUT
    python dev/check_exports.py ROOT OUT

Run it in a separate environment (Python 3.12): pip install "lerobot[dataset]" h5py. It does not import datagen.
"""

import argparse
import json
import math
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ["HF_HUB_OFFLINE"] = "1"  # LeRobot would otherwise download missing files from the Hub

import av
import datasets
import h5py
import numpy as np
import torch
from lerobot.datasets import dataset_tools
from lerobot.datasets.lerobot_dataset import LeRobotDataset

SPLIT_FILENAMES = {"test": "queries.jsonl", "ablation": "queries_ablation.jsonl"}
YAW_INDEX = 2
ACTION_CHUNK_LENGTH = 4
SAMPLED_FRAME_COUNT = 12  # evenly spaced frames to compare per episode


def check_condition(condition: object, message: str) -> None:
    if not condition:
        raise SystemExit(f"FAILED: {message}")


def drop_nulls(value: Any) -> Any:
    """Return `value` without its None entries, which `datasets` adds for keys that a line omits."""
    if isinstance(value, dict):
        return {key: drop_nulls(child) for key, child in value.items() if child is not None}
    return [drop_nulls(child) for child in value] if isinstance(value, list) else value


def erase_values(value: Any, replace_list: Callable[[list[Any]], Any]) -> Any:
    """Return `value` with scalars set to None and lists mapped by `replace_list`, so no type can be inferred."""
    if isinstance(value, dict):
        return {key: erase_values(child, replace_list) for key, child in value.items()}
    return replace_list(value) if isinstance(value, list) else None


def read_json_lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def check_rows(root: Path, family: str, label: str, **options: Any) -> None:
    """Check that `datasets.load_dataset(**options)` returns the rows of `family`. `label` names the case."""
    rows_by_split = {
        split: read_json_lines(root / "eval" / family / filename) for split, filename in SPLIT_FILENAMES.items()
    }
    expected_splits = {split: rows for split, rows in rows_by_split.items() if rows}
    loaded_splits = datasets.load_dataset(str(root), family, **options)
    check_condition(
        set(loaded_splits) == set(expected_splits),
        f"{family} has the splits {list(loaded_splits)}; expected {list(expected_splits)}",
    )
    for split, rows in expected_splits.items():
        check_condition(
            drop_nulls(list(loaded_splits[split])) == drop_nulls(rows), f"{family}/{split} differs ({label})"
        )
    print(
        f"datasets {datasets.__version__}, {family}, {label}:",
        {split: len(rows) for split, rows in expected_splits.items()},
    )


def check_datasets(root: Path, temporary_directory: Path) -> None:
    """Check that every family in `root` loads as written, streamed, and with leading null rows."""
    families = sorted(path.parent.name for path in root.glob("eval/*/queries.jsonl") if path.stat().st_size)
    check_condition(sorted(datasets.get_dataset_config_names(str(root))) == families, f"the configs are not {families}")
    null_rows_root = temporary_directory / f"null_rows_{root.name}"
    shutil.copytree(root / "eval", null_rows_root / "eval")
    shutil.copy(root / "README.md", null_rows_root)
    for family in families:
        check_rows(root, family, "as written")
        check_rows(root, family, "streamed", streaming=True)
        path = null_rows_root / "eval" / family / SPLIT_FILENAMES["test"]
        row = read_json_lines(path)[0]
        rows = [dict.fromkeys(row), erase_values(row, lambda _: None), erase_values(row, lambda _: []), row]
        path.write_text("".join(json.dumps(record) + "\n" for record in rows), encoding="utf-8")
        check_rows(null_rows_root, family, "after null and empty rows, one line per chunk", chunksize=64)


def is_same_pose(exported: torch.Tensor, recorded: np.ndarray) -> bool:
    """Return whether `exported` equals `recorded` within 1e-5, comparing yaw modulo a full turn."""
    difference = exported.numpy() - recorded
    difference[..., YAW_INDEX] = (difference[..., YAW_INDEX] + math.pi) % math.tau - math.pi
    return bool(abs(difference).max() < 1e-5)


def decode_frames(video: Path, frames: set[int]) -> dict[int, np.ndarray]:
    """Return the RGB images of `frames` by index. Decoding is sequential, to not depend on timestamps or seeking."""
    with av.open(str(video)) as container:
        decoded = enumerate(container.decode(video=0))
        return {index: frame.to_ndarray(format="rgb24") for index, frame in decoded if index in frames}


def check_annotations(item: dict[str, Any], subtasks: dict[str, Any], frame: int, location: str) -> None:
    """Check the annotations of `item` against `subtasks` at `frame`. `location` prefixes error messages."""
    units = subtasks["subtasks"]
    active_descriptions = [
        unit["task_description"] for unit in units if unit["start_frame"] <= frame <= unit["end_frame"]
    ]
    check_condition(item["subtask"] == "".join(active_descriptions), f"{location}: the subtask is {item['subtask']!r}")
    utterance = " ".join(command["text"] for command in subtasks["commands"] if command["frame"] == frame)
    check_condition(item["utterance"] == utterance, f"{location}: the utterance is {item['utterance']!r}")
    check_condition(
        item["next.done"] == (frame == subtasks["n_frames"] - 1),
        f"{location}: next.done must be true on the last frame only",
    )
    check_condition(item["task"] == utterance or not utterance, f"{location}: the task is {item['task']!r}")


def check_episode(export: LeRobotDataset, entry: dict[str, Any], episode_directory: Path) -> tuple[int, int]:
    """Compare the episode `entry` of `export` with its source files in `episode_directory`.

    Return the number of compared frames, and the number of their images that differ from both adjacent frames.
    Only those images can reveal an off-by-one error.
    """
    subtasks = json.loads((episode_directory / "subtasks.json").read_text(encoding="utf-8"))
    with h5py.File(episode_directory / "traj.h5") as file:
        state = file["qpos"][:, :11]
        action = file["action"][:]
    last_frame = len(state) - 1
    check_condition(
        entry["length"] == len(state), f"{episode_directory.name} has {entry['length']} frames; expected {len(state)}"
    )
    change_frames = [command["frame"] for command in subtasks["commands"]]
    change_frames += [unit["start_frame"] for unit in subtasks["subtasks"]]
    frames = set(np.linspace(0, last_frame, SAMPLED_FRAME_COUNT, dtype=int).tolist())
    for frame in change_frames:
        frames |= {max(0, frame - 1), frame}
    frames_to_decode = {frame + offset for frame in frames for offset in (-1, 0, 1)}
    videos = {
        key: decode_frames(episode_directory / f"{key.rpartition('.')[2]}.mp4", frames_to_decode)
        for key in export.meta.video_keys
    }
    distinct_image_count = 0
    for frame in sorted(frames):
        item = export[entry["dataset_from_index"] + frame]
        location = f"{episode_directory.name}, frame {frame}"
        check_condition(
            item["frame_index"] == frame and item["episode_index"] == entry["episode_index"],
            f"{location}: frame_index or episode_index differs",
        )
        check_condition(is_same_pose(item["observation.state"], state[frame]), f"{location}: the state differs")
        chunk_frames = np.minimum(frame + np.arange(ACTION_CHUNK_LENGTH), last_frame - 1)
        check_condition(is_same_pose(item["action"], action[chunk_frames]), f"{location}: the actions differ")
        check_annotations(item, subtasks, frame, location)
        for key, video in videos.items():
            image = (item[key] * 255).round().permute(1, 2, 0).numpy()
            matching_offsets = [offset for offset in (-1, 0, 1) if np.array_equal(image, video.get(frame + offset))]
            check_condition(0 in matching_offsets, f"{location}: {key} shows another frame")
            if matching_offsets == [0]:
                distinct_image_count += 1
    check_condition(
        distinct_image_count or not videos,
        f"{episode_directory.name}: no image differs from both adjacent frames, so an offset is undetectable",
    )
    return len(frames), distinct_image_count


def check_lerobot(root: Path, export_directory: Path) -> None:
    """Load the export in `export_directory` with `lerobot`, and compare it with the dataset in `root`."""
    delta_timestamps = {"action": [offset / 25 for offset in range(ACTION_CHUNK_LENGTH)]}
    export = LeRobotDataset(
        "local/export", root=export_directory, video_backend="pyav", delta_timestamps=delta_timestamps
    )
    entries = list(export.meta.episodes)
    total_length = sum(entry["length"] for entry in entries)
    check_condition(len(export) == len(export.hf_dataset) == total_length, f"the frame count is not {total_length}")
    for entry in entries:
        frames, distinct_image_count = check_episode(export, entry, root / entry["context"])
        print(f"lerobot, {entry['context']}: {frames} frames agree; {distinct_image_count} images are distinct")
    actions = np.stack(export.hf_dataset.data.column("action").to_numpy()).astype(float)
    stats = export.meta.stats["action"]
    check_condition(np.allclose(stats["mean"], actions.mean(axis=0)), "the stored action mean differs from the data")
    check_condition((stats["q99"] - stats["q01"]).min() > 0.001, "an action's q99 - q01 is too small to normalize by")
    last_episode = LeRobotDataset(
        "local/export", root=export_directory, video_backend="pyav", episodes=[len(entries) - 1]
    )
    check_condition(
        len(last_episode) == entries[-1]["length"] and last_episode[0]["frame_index"] == 0,
        "the last episode does not load alone",
    )


def check_recomputed_stats(export_directory: Path, temporary_directory: Path) -> None:
    """Check that `recompute_stats` keeps the action mean. It rewrites files, so it runs on a copy."""
    copy = LeRobotDataset(
        "local/export", root=shutil.copytree(export_directory, temporary_directory / "copy"), video_backend="pyav"
    )
    stored_mean = copy.meta.stats["action"]["mean"]
    recomputed_mean = dataset_tools.recompute_stats(copy).meta.stats["action"]["mean"]
    check_condition(np.allclose(stored_mean, recomputed_mean, atol=1e-3), "recompute_stats gives another mean")
    print("recompute_stats agrees")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, help="the dataset")
    parser.add_argument("out", type=Path, nargs="?", help="its export; without it, only `datasets` is checked")
    parser.add_argument(
        "--same-name-root", type=Path, help="another dataset with ROOT's directory name, to test caching"
    )
    args = parser.parse_args()
    datasets.disable_progress_bars()
    with tempfile.TemporaryDirectory() as temporary_directory:
        datasets.config.HF_DATASETS_CACHE = Path(temporary_directory) / "cache"
        check_datasets(args.root.resolve(), Path(temporary_directory))
        if args.same_name_root:
            for family in datasets.get_dataset_config_names(str(args.same_name_root.resolve())):
                check_rows(args.same_name_root.resolve(), family, "in a directory of the same name")
        if args.out:
            check_lerobot(args.root.resolve(), args.out.resolve())
            if hasattr(dataset_tools, "recompute_stats"):  # absent in lerobot 0.4
                check_recomputed_stats(args.out.resolve(), Path(temporary_directory))
    print("All checks passed.")


if __name__ == "__main__":
    main()
