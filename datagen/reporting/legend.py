"""The notes and metric descriptions that explain a report's tables."""

from collections import defaultdict
from contextlib import suppress

from datagen import registry
from datagen.errors import UserError
from datagen.reporting.schema import RunComparison
from datagen.reporting.significance import SIGNIFICANCE_LEVEL
from datagen.reporting.tables import get_other_metrics

_SHARED_METRIC_DESCRIPTIONS = {
    "success": "the rollout solved the row",
    "pair_ok": "both twins are solved",
    "SR_B": "the base reached the object",
    "SR_C": "the object was lifted",
    "P(lift | reached)": "the object was lifted, among the rows in which the base reached it",
    "invalid_ids": "the model's calls named an id that does not exist",
    "declared_done": "the model ended the rollout itself",
    "ended_unreadable": "the rollout ended on invalid calls",
    "right_object": "the first object picked is of the right category, on the right furniture",
    "right_receptacle": "the right receptacle was chosen",
    "same_sequence": "the row's other repeats made the same calls",
}


def get_report_notes(comparison: RunComparison) -> list[str]:
    notes = [
        "All scores in a table are on the same rows. Intervals are 95%, from resampling whole episodes.",
        "Bold marks each model's highest score, apart from ceilings. Images is the most that a memory may hold.",
        "Chance is the best guess without memory. It is blank where a row has none, or a split depends on the answer.",
        "A win is a row on which the solver scores higher than the one that it is compared with. The p-value is from "
        "an exact two-sided permutation test that swaps the two solvers by episode.",
        f"Holm's method corrects the p-values for the number of comparisons in this report; below {SIGNIFICANCE_LEVEL} "
        "they are bold. The one-sided tests against chance are corrected in the same way.",
        "Coverage is the share of rows whose remembered frames touch every finished unit of work.",
    ]
    if comparison.family_spending:
        notes.append("Families that share episodes, such as find and restore, each count the cost of watching them.")
    return [*notes, *comparison.notes]


def describe_metrics(comparison: RunComparison) -> list[tuple[str, str]]:
    """Return the name and description of each metric in `comparison` that has a description."""
    metrics_by_family: dict[str, list[str]] = defaultdict(list)
    for score in (*comparison.scores, *comparison.splits):
        metrics_by_family[score.family] += [score.metric, *get_other_metrics(score)]
    entries = []
    for family, metrics in metrics_by_family.items():
        metrics += [curve.metric for curve in comparison.curves]
        descriptions = dict(_SHARED_METRIC_DESCRIPTIONS)
        with suppress(UserError):  # A stored run can be reported where its family is not installed.
            descriptions |= registry.get_family(family).display.metric_descriptions
        entries += [(metric, descriptions[metric]) for metric in metrics if metric in descriptions]
    return list(dict.fromkeys(entries))
