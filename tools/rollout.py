"""Give a policy server whole rows: it gets the query as its prompt, and drives the joints until it is done.

    datagen rollout ROOT --policy ws://localhost:8000 --family find --policy-set moving_base=true

docs/policies.md has the protocol and the settings.
"""

import argparse
from pathlib import Path
from typing import Any

from datagen_tools.cli import CommandOutput, check_minimum
from datagen_tools.execute import add_rollout_arguments
from datagen_tools.grade import parse_row_filter
from datagen_tools.policy_options import DEFAULT_ROLLOUT_FILE, add_policy_arguments, create_served_policy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("root", type=Path, metavar="ROOT", help="the dataset root")
    add_policy_arguments(parser, required=True)
    add_rollout_arguments(parser)


def run(args: argparse.Namespace) -> CommandOutput:
    check_minimum("--workers", args.workers, 1)
    from datagen.env.policy_client import POLICY_CAMERAS
    from datagen.evaluation.benchmark import Benchmark
    from datagen.evaluation.dataset_index import DatasetIndex
    from datagen.evaluation.rollouts import check_split_axes
    from datagen.evaluation.tables import tables

    benchmark = Benchmark(args.root)
    policy = create_served_policy(args)
    assert policy
    index = DatasetIndex(args.root)
    check_split_axes(index, index.require_rows(parse_row_filter(args)), args.by)
    image_size: dict[str, Any] = policy.settings.image_size
    result = benchmark.evaluate(
        policy.for_row,
        memory=False,
        cameras=POLICY_CAMERAS,
        actions=policy.settings.action_spec.actions,
        fps=policy.settings.fps,
        budget=args.budget,
        workers=args.workers or 1,
        out=args.out or DEFAULT_ROLLOUT_FILE,
        resume=args.resume,
        same_policy=args.same_policy,
        films=args.films,
        where=parse_row_filter(args),
        **image_size,
    )
    return CommandOutput(tables([result], args.by), result)
