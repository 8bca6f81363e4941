"""Write training data: a LeRobot v3.0 dataset of episodes, skill clips or proofs, or questions about the past.

  datagen export ROOT OUT
  datagen export ROOT OUT --what skills --actions arm --fps 15 --size 224x168
  datagen export ROOT OUT --what qa --size 320x240

OUT must be new or empty. Videos that ROOT has at the requested size and rate are copied; all others are rendered.
"""

import argparse
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from datagen.constants import CAMERAS, FPS
from datagen.env.action_spec import EXPORT_ACTION_MODES, ActionSpec
from datagen.errors import UserError
from datagen.language.phrasing import format_count
from datagen.render.config import RenderConfig
from datagen.utils.config_validation import validate_config
from datagen.utils.paths import expand_user_path
from datagen_tools.cli import CommandOutput, check_minimum, parse_size

if TYPE_CHECKING:
    from datagen.export.selection import ImageSize, SelectedEpisode


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument("root", type=Path, metavar="ROOT", help="the dataset")
    add_argument("out", type=Path, metavar="OUT", help="the output directory")
    add_argument("--what", choices=("episodes", "skills", "proofs", "qa"), default="episodes", help="default: episodes")
    add_argument("--family", metavar="NAME", help="default: all")
    add_argument(
        "--episodes", nargs="+", default=(), metavar="NAME", help="directory names under contexts/ (default: all)"
    )
    add_argument(
        "--actions", choices=EXPORT_ACTION_MODES, default="absolute", help="as in the environment (default: absolute)"
    )
    add_argument("--fps", type=int, default=FPS, help=f"policy steps per second (default and maximum: {FPS})")
    add_argument("--size", help="width x height of the images (default: that of the videos, or 640x480)")
    add_argument(
        "--link", action="store_true", help="hard-link the videos, where the file system can, instead of copying them"
    )
    add_argument("--workers", type=int, metavar="N", help="default: the usable cores")
    add_video_argument = parser.add_mutually_exclusive_group().add_argument
    add_video_argument(
        "--cameras",
        nargs="+",
        choices=CAMERAS,
        metavar="CAMERA",
        help=f"of {', '.join(CAMERAS)} (default: those with videos)",
    )
    add_video_argument("--no-video", dest="cameras", action="store_const", const=(), help="leave the videos out")


def run(args: argparse.Namespace) -> CommandOutput:
    from datagen.dataset.reader import Dataset
    from datagen.export.selection import ExportVideoConfig, resolve_camera_sizes, select_episodes

    check_minimum("--workers", args.workers, 1)
    action_spec = ActionSpec(args.actions, args.fps)
    output_directory = expand_user_path(args.out).resolve()
    size = None
    if args.size is not None:
        render_config = validate_config(RenderConfig, parse_size(args.size))
        size = render_config.width, render_config.height
    episodes = select_episodes(Dataset.open(args.root), args.family, args.episodes)
    if args.what == "qa":
        size = size or (RenderConfig().width, RenderConfig().height)
        return _export_questions(args, episodes, output_directory, size)
    from datagen.export.lerobot import export_lerobot

    sizes_by_camera = resolve_camera_sizes(episodes, args.cameras, size, must_render=args.what != "episodes")
    video_config = ExportVideoConfig(sizes_by_camera, args.link)
    summary = export_lerobot(episodes, output_directory, args.what, action_spec, video_config, args.workers)
    lines = [
        f"Wrote {format_count(summary.episodes, 'episode')} of {summary.frames:,} frames in all to "
        f"{summary.out}, with {', '.join(summary.cameras) or 'no video'}.",
        _describe_splits(summary.splits),
    ]
    if not summary.cameras and args.cameras is None:
        lines.append("The dataset has no videos. To render some, export with --size or --cameras.")
    if summary.tolerance_s:
        lines.append(f"A video is too long for float32 timestamps: load with tolerance_s={summary.tolerance_s}.")
    return CommandOutput("\n".join(lines), summary)


def _describe_splits(split_names: Collection[str]) -> str:
    description = f"Split: {', '.join(sorted(split_names))}."
    if "test" in split_names:
        description += " Do not train on test episodes; generate training data with split=train."
    return description


def _export_questions(
    args: argparse.Namespace, episodes: list[SelectedEpisode], output_directory: Path, size: ImageSize
) -> CommandOutput:
    from datagen.evaluation.dataset_index import DatasetIndex
    from datagen.export.question_sets import export_question_set

    if args.cameras is not None or args.link or ActionSpec(args.actions, args.fps) != ActionSpec():
        raise UserError("--what qa has only exo_camera_1 images and no actions; of the video options, use only --size")
    summary = export_question_set(DatasetIndex(args.root), episodes, output_directory, size, args.workers)
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in summary.samples.items())
    lines = [f"Wrote {format_count(sum(summary.samples.values()), 'sample')} to {output_directory}: {kinds}."]
    lines.append(_describe_splits({episode.run.config.split_name for episode in episodes}))
    if skipped_count := sum(not row.key_frames for episode in episodes for row in episode.rows):
        lines.append(
            f"Skipped {format_count(skipped_count, 'row')} without key frames, which version 0.1.0 did not write."
        )
    return CommandOutput("\n".join(lines), summary)
