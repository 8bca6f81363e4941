"""Add or replace videos and query images, rendered from the recorded qpos without simulation.

Omitted options are taken from the existing videos. Complete videos that match the options are skipped, so the same
command resumes an interrupted one. Videos of another size or renderer are replaced only with --redo.

  datagen render ROOT                                    all missing videos
  datagen render ROOT --size 320x240 --cameras wrist_camera --episodes builtin_7__2000
  datagen render ROOT --depth --masks                    also <camera>_depth.mkv and <camera>_mask.mkv
  datagen render ROOT --set cluster=slurm cluster.jobs=20
"""

import argparse
from pathlib import Path
from typing import get_args

from datagen import registry
from datagen.constants import CAMERAS
from datagen.errors import UserError
from datagen.language.phrasing import format_count
from datagen.render.config import RenderConfig, RendererName
from datagen_tools.cli import CommandOutput, parse_size

_DEFAULT_CONFIG = RenderConfig()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument("root", type=Path, help="the dataset")
    add_argument(
        "--episodes", nargs="+", default=(), metavar="NAME", help="directory names under contexts/ (default: all)"
    )
    add_argument("--cameras", nargs="+", choices=CAMERAS, metavar="CAMERA", help=f"of {', '.join(CAMERAS)}")
    add_argument(
        "--size",
        help=f"width x height (default: that of existing videos, or {_DEFAULT_CONFIG.width}x{_DEFAULT_CONFIG.height})",
    )
    add_argument("--depth", action="store_true", help="also write depth, in millimeters")
    add_argument("--masks", action="store_true", help="also write instance masks")
    add_argument(
        "--renderer",
        choices=get_args(RendererName),
        help=f"default: that of existing videos, or {_DEFAULT_CONFIG.renderer}",
    )
    add_argument("--redo", action="store_true", help="replace existing videos")
    add_argument("--workers", type=int, help="default: the usable cores")
    add_argument("--set", nargs="+", default=(), metavar="KEY=VALUE", help="`cluster` keys, as for generation")


def run(args: argparse.Namespace) -> CommandOutput:
    from datagen.dataset.reader import Dataset
    from datagen.generation.finalization import write_audits_and_card
    from datagen.generation.overrides import compose_config, get_override_key
    from datagen.generation.rendering import render_dataset
    from datagen.utils.config_validation import validate_config
    from datagen.utils.files import wrap_disk_errors
    from datagen.utils.locking import lock_directory
    from datagen.utils.resources import ResourceConfig

    options = {key: getattr(args, key) for key in ("renderer", "cameras", "depth", "masks") if getattr(args, key)}
    if args.size is not None:
        options |= parse_size(args.size)
    if other_overrides := [
        override for override in args.set if get_override_key(override).partition(".")[0] != "cluster"
    ]:
        raise UserError(
            f"--set {other_overrides[0]}: only `cluster` keys can be set here; see --help for the other options"
        )
    render_config = validate_config(RenderConfig, options)
    resources = validate_config(
        ResourceConfig,
        {"workers": args.workers, "cluster": compose_config(registry.list_generator_names()[0], args.set)["cluster"]},
    )
    with wrap_disk_errors(args.root.resolve()):
        rendered_names = render_dataset(
            args.root, render_config, resources, [Path(name).name for name in args.episodes], args.redo
        )
        with lock_directory(args.root.resolve()):
            dataset = Dataset.open(args.root)
            write_audits_and_card(dataset, dataset.families)
    text = f"Rendered {format_count(len(rendered_names), 'episode')} in {args.root}."
    return CommandOutput(
        text if rendered_names else "All requested videos exist; --redo renders them again.", {"filmed": rendered_names}
    )
