"""Evaluate memory strategies on a dataset, with a model behind an OpenAI-compatible server.

Every reply is cached under --out on arrival, so repeating the command resumes the run. A strategy's answers are
written and scored only when it has answered every row; until then the exit status is 1.
"""

import argparse
import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from datagen.agents.completion import REFUSAL_KINDS
from datagen.agents.config import ClientConfig, EvalConfig
from datagen.language.phrasing import format_count
from datagen.utils.markdown import format_markdown_table
from datagen_tools.cli import CommandOutput
from datagen_tools.grade import add_filter_arguments, parse_row_filter
from datagen_tools.policy_options import add_policy_arguments, create_served_policy

if TYPE_CHECKING:
    from datagen.agents.runner import EvalSummary

_OPTIONS = {
    name: field for name, field in (EvalConfig.model_fields | ClientConfig.model_fields).items() if name != "policy"
}
_PARSERS: dict[str, Any] = {"extra_body": json.loads, "price": lambda text: text.split(",")}
_PER_MODEL_OPTIONS = ("model", "base_url", "price")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from datagen.agents.strategy import get_installed_strategies

    parser.add_argument("root", type=Path, metavar="ROOT", help="the dataset root")
    parser.add_argument(
        "--strategy",
        required=True,
        metavar="NAMES",
        help=f"comma-separated: {', '.join(get_installed_strategies())}, module:Class",
    )
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="the output directory, which receives <model>/<strategy>/",
    )
    for name, option in _OPTIONS.items():
        if name == "same_policy":
            continue  # `add_policy_arguments` defines it.
        help_text = str(option.description)
        if option.default and not option.is_required():
            help_text += f" (default: {option.default})"
        parsing: dict[str, Any] = (
            {"action": "store_true"} if option.annotation is bool else {"type": _PARSERS.get(name, str)}
        )
        if name in _PER_MODEL_OPTIONS:
            parsing["action"] = "append"
            if name != "model":
                help_text += ". Give it once, or once for each model"
        flag = f"--{name.replace('_', '-')}"
        parser.add_argument(flag, **parsing, required=option.is_required(), default=None, help=help_text)
    add_policy_arguments(parser)
    add_filter_arguments(parser)


def run(args: argparse.Namespace) -> CommandOutput:
    from datagen.agents.runner import evaluate_model
    from datagen.evaluation.tables import tables

    options = {name: value for name in _OPTIONS if (value := getattr(args, name)) is not None}
    options["model"] = [name.strip() for names in args.model for name in names.split(",")]
    if policy := create_served_policy(args):
        options["policy"] = {"url": policy.url, "name": policy.name, **policy.settings.model_dump()}
    strategies = [name.strip() for name in args.strategy.split(",") if name.strip()]
    if args.by:
        _check_split_axes(args)
    summary = evaluate_model(args.root, strategies, args.out, where=parse_row_filter(args), **options)
    blocks = [tables(summary.results, args.by or ())] if summary.results else []
    blocks += [
        "Still to send, as far as it can be told beforehand:" if args.dry_run else "Sent now:",
        _format_usage_table(summary),
    ]
    if args.dry_run and args.track == "skills":
        blocks.append("That counts one turn for each row; how many more it takes is up to the model.")
    if summary.cost is not None:
        blocks.append(f"Cost: ${summary.cost:,.2f}")
    blocks += _describe_reuse(summary)
    unreadable_lines = list(_describe_unreadable_replies(summary))
    if unreadable_lines and not args.dry_run:
        blocks.append("\n".join(unreadable_lines))
    if summary.unscored_files:
        heading = "This is a hidden test set, so nothing was scored. Send its publisher these answers:"
        blocks.append("\n".join([heading, *(f"- {path}" for path in summary.unscored_files)]))
    if summary.problems:
        blocks.append("\n".join(["Requests without a reply to score:", *(f"- {line}" for line in summary.problems)]))
    if summary.unanswered:
        unfinished = ", ".join(f"{name} ({format_count(rows, 'row')})" for name, rows in summary.unanswered.items())
        blocks.append(f"Unfinished, and so not scored: {unfinished}. The stored replies are kept for the next run.")
        has_refusals = any(failure.reason in REFUSAL_KINDS for group in summary.failures.values() for failure in group)
        if has_refusals and not args.score_refusals:
            blocks.append("To score rejected, filtered and refused requests as wrong, add --score-refusals.")
    elif not args.dry_run and not summary.unscored_files:
        blocks.append(f"Next: {shlex.join(['datagen', 'report', str(args.out)])}")
    return CommandOutput("\n\n".join(blocks), summary, is_success=not summary.unanswered)


def _check_split_axes(args: argparse.Namespace) -> None:
    """Refuse an unknown `--by` axis before any request is sent."""
    from datagen.evaluation.external_index import open_labeled_index
    from datagen.evaluation.rollouts import check_split_axes

    index = open_labeled_index(args.root)
    rows = index.require_rows(parse_row_filter(args))
    check_split_axes(index, rows, args.by, "execution" if args.track == "skills" else "reading")


def _describe_reuse(summary: EvalSummary) -> Iterator[str]:
    for name, reused_count in summary.reused.items():
        if reused_count:
            unverified_count = summary.unverified[name]
            detail = f" ({unverified_count:,} unverified: they record no server)" if unverified_count else ""
            yield f"{name}: reused {reused_count:,} of the stored replies{detail}."


def _describe_unreadable_replies(summary: EvalSummary) -> Iterator[str]:
    for name, usage in summary.used.items():
        if usage.unreadable:
            counts = {"cut off": usage.cut_off, "ended in a loop": usage.looped}
            causes = "".join(f", {count:,} of them {cause}" for cause, count in counts.items() if count)
            yield f"{name}: {usage.unreadable:,} of {usage.requests:,} replies could not be read{causes}."
    if any(usage.cut_off for usage in summary.used.values()):
        yield "Raise --max-tokens (with --overwrite), unless replies.jsonl shows that the model repeats itself."


def _format_usage_table(summary: EvalSummary) -> str:
    fields = "requests", "pictures", "prompt_tokens", "reply_tokens"
    lines = [[name, *(f"{getattr(usage, field):,}" for field in fields)] for name, usage in summary.sent.items()]
    return format_markdown_table(["strategy", *(field.replace("_", " ") for field in fields)], lines)
