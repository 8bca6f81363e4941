"""Sums the requests, tokens and cost of runs, in total and for each family."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from datagen.agents.records import RunRecord, Usage
from datagen.agents.solver_runs import SolverRun
from datagen.reporting.grouping import format_track_suffix
from datagen.reporting.run_labels import create_family_labelers, create_labeler
from datagen.reporting.schema import UsageSummary

type _UsageBySolver = dict[tuple[str | None, str, str], list[tuple[RunRecord, Usage | None]]]
"""Keyed by family, strategy label and model. The usage is None if it is unknown."""


def sum_usage(runs: Sequence[SolverRun]) -> Iterator[UsageSummary]:
    """Yield the total of each strategy and model in `runs`. Files record no usage."""
    format_label = create_labeler(runs)
    usages: _UsageBySolver = defaultdict(list)
    for run in runs:
        if run.record:
            usages[None, format_label(run) + format_track_suffix(run), run.model].append((run.record, run.record.usage))
    return _summarize_usages(usages)


def sum_family_usage(runs: Sequence[SolverRun]) -> Iterator[UsageSummary]:
    """Yield the usage of each family, strategy and model for which all `runs` record it."""
    usages: _UsageBySolver = defaultdict(list)
    for family, format_label in sorted(create_family_labelers(runs).items()):
        for run in runs:
            families = {row.family for row in run.rows}
            if run.record and family in families:
                usage = run.record.usage if len(families) == 1 else run.record.usage_by_family.get(family)
                usages[family, format_label(run) + format_track_suffix(run), run.model].append((run.record, usage))
    return _summarize_usages(usages)


def _summarize_usages(usages: _UsageBySolver) -> Iterator[UsageSummary]:
    for (family, strategy, model), entries in usages.items():
        known = [(record, usage) for record, usage in entries if usage is not None]
        if len(known) == len(entries):
            costs = [cost for record, usage in known if (cost := usage.compute_cost(record.price)) is not None]
            yield UsageSummary(
                family=family,
                strategy=strategy,
                model=model,
                usage=sum((usage for _, usage in known), Usage()),
                cost=sum(costs) if len(costs) == len(known) else None,
            )
