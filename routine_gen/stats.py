"""The routine family's part of `stats.json`."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from datagen.dataset.labels import EpisodeLabels
from datagen.dataset.stats import CommonAxes, DistributionSummary, Histogram, HistogramValue, Stats
from routine_gen.schema import RoutineRow, RoutineSubtasks


class RoutineAxisStats(CommonAxes):
    n_holdout: Histogram
    """Rows by the number of objects to put away."""
    decoy: Histogram
    """Rows with and without a decoy."""
    rule: Histogram
    """Episodes that have each rule at their last row, written `<class>:<receptacle>`."""
    evidence_category: Histogram
    """Evidence objects of each category."""
    holdout_class: Histogram
    """Answers for each class."""
    holdout_category: Histogram
    """Answers for each category."""
    receptacle: Histogram
    """Answers that name each receptacle."""
    unit_frames: DistributionSummary
    """The frames that it takes to put one evidence object away."""


class RoutineStats(Stats):
    family: Literal["routine"]
    """Always `routine`."""
    answers: int
    """Objects to put away, summed over the rows."""
    pairs: int
    """Accepted pairs of twins."""
    common_sense_accuracy: float | None
    """The share of answers that are their class's first receptacle; twins make it exactly 0.5."""
    axes: RoutineAxisStats
    """What the accepted rows and episodes are made of."""


def compute_stats(common: Stats, episodes: Iterable[EpisodeLabels[RoutineRow, RoutineSubtasks]]) -> RoutineStats:
    """Return `common` extended with the routine histograms and common-sense accuracy of `episodes`."""
    axes: dict[str, list[HistogramValue]] = defaultdict(list)
    common_sense_hits = []
    for labels in episodes:
        last_row = max(labels.rows, key=lambda row: row.context_frames)
        answers = [item for row in labels.rows for item in row.holdout if item.receptacle]
        final_rules = {rule.object_class: rule for rule in labels.subtasks.rules}
        for item in answers:
            final_rule = final_rules[str(item.object_class)]
            common_sense_hits.append(final_rule.common_sense == (item.receptacle == final_rule.receptacle))
        axes["n_holdout"] += [row.axes.n_holdout for row in labels.rows]
        axes["decoy"] += [row.axes.decoy for row in labels.rows]
        axes["rule"] += [f"{rule.object_class}:{rule.receptacle}" for rule in last_row.rule]
        axes["evidence_category"] += [item.category for item in last_row.evidence]
        axes["unit_frames"] += [item.end_frame - item.start_frame + 1 for item in last_row.evidence]
        axes["holdout_class"] += [item.object_class for item in answers]
        axes["holdout_category"] += [item.category for item in answers]
        axes["receptacle"] += [item.receptacle for item in answers]
    accuracy = sum(common_sense_hits) / len(common_sense_hits) if common_sense_hits else None
    return common.extend_with_axes(RoutineStats, axes, pairs=common.contexts // 2, common_sense_accuracy=accuracy)
