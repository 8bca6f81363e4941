"""Checks the routine-specific fields of `stats.json`."""

from collections.abc import Iterator

from datagen.core.check import check, check_fields_equal
from datagen.validation.checks.stats import check_summary, count_values
from datagen.validation.family_files import FamilyFiles
from routine_gen.schema import RoutineRow


@check("stats_axes", "dataset")
def check_stats_axes(family_files: FamilyFiles) -> Iterator[str]:
    """The histograms and summaries of `stats.json` match the rows, and common-sense accuracy is exactly 0.5."""
    rows: list[RoutineRow] = family_files.rows
    episode_rows = list({row.episode: row for row in sorted(rows, key=lambda row: row.context_frames)}.values())
    evidence = [item for row in episode_rows for item in row.evidence]
    answers = [item for row in rows for item in row.holdout if item.receptacle]
    expected = {
        "answers": len(answers),
        "pairs": len(family_files.episodes) // 2,
        "common_sense_accuracy": 0.5,
        "axes.n_holdout": count_values(row.axes.n_holdout for row in rows),
        "axes.decoy": count_values(row.axes.decoy for row in rows),
        "axes.rule": count_values(
            f"{rule.object_class}:{rule.receptacle}" for row in episode_rows for rule in row.rule
        ),
        "axes.evidence_category": count_values(item.category for item in evidence),
        "axes.holdout_class": count_values(item.object_class for item in answers),
        "axes.holdout_category": count_values(item.category for item in answers),
        "axes.receptacle": count_values(item.receptacle for item in answers),
    }
    yield from check_fields_equal(family_files.stats, expected, "stats.json: ")
    yield from check_summary(
        "axes.unit_frames",
        family_files.stats.axes.unit_frames,
        [item.end_frame + 1 - item.start_frame for item in evidence],
    )
