"""Checks the resume-specific fields of `stats.json`."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from datagen.constants import FPS
from datagen.core.check import check, check_equal, check_fields_equal
from datagen.planning.episode_plan import CHORE_COMMAND_KIND
from datagen.validation.checks.stats import check_close, check_summary, count_values
from datagen.validation.family_files import FamilyFiles
from resume_gen.schema import ResumeRow
from resume_gen.stats import IMAGE_BUDGETS


@check("stats_axes", "dataset")
def check_stats_axes(family_files: FamilyFiles) -> Iterator[str]:
    """The histograms and summaries of `stats.json` are those of the rows."""
    rows: list[ResumeRow] = family_files.rows
    slots = [slot for row in rows for slot in row.pending]
    spare_counts = [slot.pre_existing for slot in slots if slot.pre_existing.dst is not None]
    expected = {
        "answers": sum(slot.r for slot in slots),
        "controls": sum(spares.dst == 0 for spares in spare_counts),
        "axes.locality": count_values(row.axes.locality for row in rows),
        "axes.n_pending": count_values(len(row.pending) for row in rows),
        "axes.variant": count_values(row.axes.variant for row in rows),
        "axes.cut_site": count_values(row.cut_site for row in rows),
        "axes.r_total": count_values(row.axes.r_total for row in rows),
        "axes.interference": count_values(errand for row in rows for errand in row.axes.interference or ["none"]),
        "axes.fetch_scope": count_values(row.axes.fetch_scope for row in rows if row.axes.fetch_scope),
        "axes.finished_n": count_values(len(row.finished) for row in rows),
        "axes.pending_type": count_values(slot.type for slot in slots),
        "axes.pending_r": count_values(slot.r for slot in slots),
        "axes.m_zero": count_values(slot.m == 0 for slot in slots),
        "axes.in_room": count_values(slot.in_room for slot in slots),
        "axes.k_dst": count_values(spares.dst for spares in spare_counts),
        "axes.k_src": count_values(spares.src for spares in spare_counts),
    }
    yield from check_fields_equal(family_files.stats, expected, "stats.json: ")
    yield from check_summary("axes.gap_s", family_files.stats.axes.gap_s, [slot.gap_s for slot in slots])


@check("stats_units", "dataset")
def check_stats_units(family_files: FamilyFiles) -> Iterator[str]:
    """The unit durations and `frame_coverage` in `stats.json` match the units in `subtasks.json`."""
    durations_s: dict[str, list[float]] = defaultdict(list)
    is_covered: dict[tuple[str, int], list[bool]] = defaultdict(list)
    for episode, subtasks in family_files.iter_subtasks():
        types = {entry.task_id: entry.type for entry in (*subtasks.tasks, *subtasks.errands)}
        work_spans: dict[str, list[range]] = defaultdict(list)
        for unit in subtasks.subtasks:
            spans = [
                range(segment.start_frame, segment.end_frame + 1)
                for segment in unit.segments
                if segment.kind != "wait" and not segment.failed
            ]
            durations_s[types.get(unit.task_id, CHORE_COMMAND_KIND)].append(sum(map(len, spans)) / FPS)
            work_spans[unit.task_id] += spans
        for cut_frame, slot in ((row.context_frames[1], slot) for row in episode.rows for slot in row.pending):
            for budget in IMAGE_BUDGETS:
                frames = np.linspace(0, cut_frame, budget).round().astype(int).tolist()
                work_frame_count = sum(
                    frame in span for frame in frames for span in work_spans[slot.task_id] if span.start < cut_frame
                )
                is_covered[slot.type, budget].append(work_frame_count >= slot.m)
    durations, coverage = family_files.stats.axes.unit_duration_s, family_files.stats.frame_coverage
    for name in durations | durations_s:
        yield from check_summary(f"axes.unit_duration_s.{name}", durations.get(name), durations_s[name])
    yield from check_equal("stats.json: the types in frame_coverage", set(coverage), {name for name, _ in is_covered})
    for (name, budget), hits in is_covered.items():
        yield from check_close(
            f"frame_coverage.{name}.{budget}", coverage.get(name, {}).get(str(budget)), sum(hits) / len(hits)
        )
