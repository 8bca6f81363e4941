"""Computes the resume family's `stats.json`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from datagen.constants import FPS
from datagen.dataset.labels import EpisodeLabels, Subtask
from datagen.dataset.stats import CommonAxes, DistributionSummary, Histogram, HistogramValue, Stats
from datagen.planning.episode_plan import CHORE_COMMAND_KIND
from resume_gen.schema import ResumeRow, ResumeSubtasks, Slot

IMAGE_BUDGETS = (8, 16, 32)


class ResumeAxisStats(CommonAxes):
    locality: Histogram
    """Rows by `axes.locality`."""
    n_pending: Histogram
    """Rows by the number of pending tasks."""
    variant: Histogram
    """Rows by variant."""
    cut_site: Histogram
    """Rows by `cut_site`."""
    r_total: Histogram
    """Rows by units left."""
    pending_type: Histogram
    """Slots by task type."""
    pending_r: Histogram
    """Slots by r."""
    m_zero: Histogram
    """Slots by whether m is 0; none is."""
    k_dst: Histogram
    """Object slots by k_dst; those with 0 are the controls."""
    k_src: Histogram
    """Object slots by k_src."""
    in_room: Histogram
    """Slots by `in_room`."""
    interference: Histogram
    """Rows by the errand just before the cut, or `none`."""
    fetch_scope: Histogram
    """Rows that follow a `fetch_one`, by its scope."""
    finished_n: Histogram
    """Rows by the length of `finished`."""
    gap_s: DistributionSummary
    """Over slots."""
    unit_duration_s: dict[str, DistributionSummary]
    """Seconds that one unit takes, waits aside, by type of task or errand, or `chore`."""


class ResumeStats(Stats):
    controls: int
    """Slots whose destination started empty."""
    axes: ResumeAxisStats
    """How rows and slots (pending tasks) are spread."""
    frame_coverage: dict[str, dict[str, float]]
    """By task type, for 8, 16 and 32 evenly spaced frames: the share of slots with at least m of them on its work."""


def compute_stats(common: Stats, episodes: Iterable[EpisodeLabels[ResumeRow, ResumeSubtasks]]) -> ResumeStats:
    """Return `common` extended with the resume family's statistics over `episodes`."""
    axes: dict[str, list[HistogramValue]] = defaultdict(list)
    durations: dict[str, list[float]] = defaultdict(list)
    coverage_by_type: dict[str, list[list[bool]]] = defaultdict(list)
    for episode in episodes:
        subtasks = episode.subtasks
        types = {task.task_id: task.type for task in subtasks.tasks} | {
            errand.task_id: errand.type for errand in subtasks.errands
        }
        for unit in subtasks.subtasks:
            durations[types.get(unit.task_id, CHORE_COMMAND_KIND)].append(sum(map(len, _get_work_spans(unit))) / FPS)
        for row in episode.rows:
            for axis, value in _iter_axis_values(row):
                axes[axis].append(value)
            for slot in row.pending:
                coverage_by_type[slot.type].append(
                    [_count_sampled_work_frames(row, slot, subtasks, budget) >= slot.m for budget in IMAGE_BUDGETS]
                )
    coverage = {}
    for name, slot_flags in sorted(coverage_by_type.items()):
        fractions = np.mean(slot_flags, axis=0).tolist()
        coverage[name] = {
            str(budget): round(fraction, 3) for budget, fraction in zip(IMAGE_BUDGETS, fractions, strict=True)
        }
    units = {"unit_duration_s": {name: DistributionSummary.from_values(durations[name]) for name in sorted(durations)}}
    return common.extend_with_axes(ResumeStats, axes | units, controls=axes["k_dst"].count(0), frame_coverage=coverage)


def _iter_axis_values(row: ResumeRow) -> Iterator[tuple[str, HistogramValue]]:
    yield "cut_site", row.cut_site
    yield from ((axis, getattr(row.axes, axis)) for axis in ("locality", "n_pending", "variant", "r_total"))
    yield from (("interference", errand) for errand in row.axes.interference or ["none"])
    yield "finished_n", len(row.finished)
    if row.axes.fetch_scope:
        yield "fetch_scope", row.axes.fetch_scope
    for slot in row.pending:
        yield "pending_type", slot.type
        yield from [("pending_r", slot.r), ("m_zero", slot.m == 0)]
        yield from ((axis, getattr(slot, axis)) for axis in ("in_room", "gap_s"))
        if slot.supply_detail:
            yield from [("k_dst", slot.pre_existing.dst), ("k_src", slot.pre_existing.src)]


def _count_sampled_work_frames(row: ResumeRow, slot: Slot, subtasks: ResumeSubtasks, budget: int) -> int:
    """Count how many of `budget` evenly spaced context frames show work on a finished unit of `slot`."""
    frames = np.linspace(*row.context_frames, budget).round().astype(int).tolist()
    units = [unit for unit in subtasks.subtasks if unit.task_id == slot.task_id][: slot.m]
    return sum(frame in span for unit in units for span in _get_work_spans(unit) for frame in frames)


def _get_work_spans(unit: Subtask) -> list[range]:
    """Return the frame ranges of the segments of `unit` outside waits and failed trips."""
    return [
        range(segment.start_frame, segment.end_frame + 1)
        for segment in unit.segments
        if segment.kind != "wait" and not segment.failed
    ]
