"""Carry out the answers of the question-answering track by skills, in real physics, and score what happens.

No model is asked anything more. Counts and places come from the answers alone; which rooms are unvisited, and which
object on the named surface is meant, come from the truth. An answer of which a part cannot be carried out fails.
For find it also gives SR_B (reached), SR_C (lifted) and P(lift | reached), beside what the right answers give.
"""

import argparse
from pathlib import Path

from datagen_tools.cli import CommandOutput, check_minimum
from datagen_tools.grade import add_filter_arguments, parse_row_filter
from datagen_tools.policy_options import DEFAULT_ROLLOUT_FILE, add_policy_arguments, create_served_policy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("root", type=Path, metavar="ROOT", help="the dataset root")
    parser.add_argument("answers", type=Path, metavar="ANSWERS", help="a file as `datagen grade` takes it")
    parser.add_argument("--navigation", choices=("drive", "teleport"), default="drive", help="how the base moves")
    add_policy_arguments(parser)
    add_rollout_arguments(parser)


def add_rollout_arguments(parser: argparse.ArgumentParser) -> None:
    add_filter_arguments(parser)
    parser.add_argument("--budget", type=float, default=1.0, metavar="X", help="a multiple of each row's budget_steps")
    parser.add_argument(
        "--workers", type=int, metavar="N", help="processes; by default one a core, or one for a policy"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="keep each row's verdict here as it comes")
    parser.add_argument("--resume", action="store_true", help="continue --out, if its inputs and settings match")
    parser.add_argument("--films", type=Path, metavar="DIR", help="film each rollout")


def run(args: argparse.Namespace) -> CommandOutput:
    from datagen.evaluation.answer_execution import execute_answers
    from datagen.evaluation.dataset_index import DatasetIndex
    from datagen.evaluation.rollouts import RolloutConfig
    from datagen.evaluation.tables import tables
    from datagen.render.config import RenderConfig
    from datagen.utils.markdown import format_markdown_table
    from datagen.utils.runtime import count_usable_cores

    check_minimum("--workers", args.workers, 1)
    index = DatasetIndex(args.root)
    policy = create_served_policy(args)
    render_config = RenderConfig(**policy.settings.image_size) if policy else RenderConfig()
    config = RolloutConfig(
        navigation=args.navigation,
        performer=policy,
        budget=args.budget,
        render_config=render_config,
        worker_count=args.workers or (1 if policy else count_usable_cores()),
        output_path=args.out or (DEFAULT_ROLLOUT_FILE if policy else None),
        resume=args.resume,
        video_directory=args.films,
        same_policy=args.same_policy,
    )
    result = execute_answers(index, args.answers, args.answers.stem, config, parse_row_filter(args), args.by)
    blocks = [tables([result], args.by)]
    for family, answer_rates in result.reaching.items():
        rows = []
        for label, rates in (("these answers", answer_rates), ("the right answers", result.ceiling[family])):
            cells = ["-" if rate is None else f"{rate:.3f}" for rate in dict(rates).values()]
            rows.append([label, *cells])
        blocks.append(format_markdown_table([family, "SR_B", "SR_C", "P(lift given reached)"], rows))
    has_answers = result.counts["answered"] + result.counts["abstained"] > 0
    if not has_answers:
        blocks.append(f"{args.answers} has no readable answer to any of these rows.")
    return CommandOutput("\n\n".join(blocks), result, is_success=has_answers)
