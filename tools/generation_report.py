"""Text and JSON output of the generation commands."""

import shlex
from collections import Counter
from collections.abc import Mapping

from datagen.dataset import layout
from datagen.dataset.journal import DISCARD_LOG_FILE
from datagen.generation.config import GenerationSpec
from datagen.generation.pipeline import DatasetSummary, GenerationSummary, PlanSummary, ReplaySummary
from datagen.language.phrasing import format_list
from datagen.utils.progress import format_duration
from datagen_tools.cli import CommandOutput

MAX_LISTED_REASONS = 4


def create_command_output(spec: GenerationSpec, summary: GenerationSummary) -> CommandOutput:
    """Format the `summary` of running `spec`. Paths start with `out` as the user typed it."""
    match summary:
        case DatasetSummary():
            return _create_dataset_report(spec, summary)
        case PlanSummary():
            return _create_plan_report(spec, summary)
        case ReplaySummary(verdict, directories):
            lines = [verdict, *(f"  {directory}" for directory in directories)]
            return CommandOutput("\n".join(lines), {"verdict": verdict, "folders": directories})


def _create_plan_report(spec: GenerationSpec, summary: PlanSummary) -> CommandOutput:
    out = spec.config.out
    report = summary.report
    paths = [str(out / path) for path in summary.plan_files]
    next_command = (
        ["datagen", "audit", str(out)] if spec.config.plan_only else [f"pack_{spec.generator_name}", f"out={out}"]
    )
    lines = [
        f"The plans are in {format_list(paths)}.",
        f"  {spec.generator_name.capitalize()} episodes: {report.planned}; houses tried: {report.houses}",
        *_format_reasons("Plans rejected", report.plans_rejected_by_reason),
        f"error: {report.shortfall}" if report.shortfall else f"Next: {shlex.join(next_command)}",
    ]
    return CommandOutput("\n".join(lines), report.model_dump() | {"plans": paths[0]}, is_success=not summary.problems)


def _create_dataset_report(spec: GenerationSpec, summary: DatasetSummary) -> CommandOutput:
    config = spec.config
    out = config.out
    error_lines = [f"error: {problem}" for problem in summary.problems]
    if not summary.stats:
        return CommandOutput(
            "\n".join(error_lines), {"out": out, "episodes": 0, "problems": summary.problems}, is_success=False
        )

    episodes = next(iter(summary.stats.values())).episodes
    discard_log = out / layout.get_run_path(spec.generator_name, config.seed) / DISCARD_LOG_FILE
    lines = []
    if summary.seed_episode_count > config.n_episodes:
        lines.append(f"Seed {config.seed} already has {summary.seed_episode_count} episodes here; none was deleted.")
    lines += [
        f"The dataset is in {out} ({summary.size_bytes / 1e6:,.0f} MB; "
        f"this run took {format_duration(summary.elapsed_s)}).",
        f"  {spec.generator_name.capitalize()} episodes: {summary.episode_count}",
        *(
            f"  Rows: {stats.rows}, in {out / layout.get_eval_path(family) / layout.QUERIES_FILE}"
            for family, stats in summary.stats.items()
        ),
        f"  Accepted: {episodes.accepted} of {episodes.simulated} simulated episodes "
        f"({episodes.accepted / episodes.simulated:.0%})",
        *_format_reasons(f"Discarded (see {discard_log})", episodes.discarded_by_reason),
        *_format_reasons("Rows dropped", summary.dropped_rows.by_reason),
        f"Next: datagen {'inspect' if summary.has_video else 'render'} {shlex.quote(str(out))}",
        *error_lines,
    ]
    data = {
        "out": out,
        "dataset_id": summary.dataset_id,
        "seconds": round(summary.elapsed_s, 1),
        "bytes": summary.size_bytes,
        "contexts": summary.episode_count,
        "episodes": episodes,
        "family": spec.generator_name,
        "problems": summary.problems,
        "rows": summary.row_count,
        "dropped": summary.dropped_rows,
    }
    return CommandOutput("\n".join(lines), data, is_success=not summary.problems)


def _format_reasons(title: str, counts: Mapping[str, int]) -> list[str]:
    """Return one line with the most common reasons in `counts`, or no line if it is empty."""
    if not counts:
        return []
    entries = [f"{reason} {count}" for reason, count in Counter(counts).most_common(MAX_LISTED_REASONS)]
    if len(counts) > MAX_LISTED_REASONS:
        entries.append("...")
    return [f"  {title}: {', '.join(entries)}"]
