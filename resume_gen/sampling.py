"""Samples an episode's block order, task and errand types, unit counts and answers, independently of placement."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from datagen.errors import RejectionError
from datagen.planning.scene_builder import SceneBuilder
from datagen.utils.rng import RngStreams, shuffle_copy
from resume_gen.config import ResumeConfig
from resume_gen.schema import RowCutSite
from resume_gen.tasks import TASK_TYPES
from resume_gen.variants import FREE_VARIANT, VARIANTS, ScheduleVariant

UNIT_SITE_FRACTION = 0.42  # Fraction of rows cut after a unit; the others are cut after an errand.
UnitCountsByTaskType = Mapping[str, Sequence[int]]  # Possible values of n by task type.
TaskAssignment = tuple[ScheduleVariant, dict[str, tuple[str, int]]]  # A variant, and (type, n) by task id.


@dataclass(frozen=True)
class SampledSchedule:
    variant_name: str
    variant: ScheduleVariant
    types_by_id: dict[str, str]  # Covers tasks and errands.
    unit_counts: dict[str, int]


@dataclass(frozen=True)
class SampledAnswers:
    # By task id: the units done at each interruption. For an unfinished task, the last value is m.
    units_done_at_interruptions: dict[str, list[int]]
    cut_sites: dict[int, RowCutSite]  # By the index of the block that the row follows.


def sample_schedule(config: ResumeConfig, builder: SceneBuilder, streams: RngStreams) -> SampledSchedule:
    """Sample a variant with task types, unit counts and errand types that the house of `builder` can host.

    After an infeasible draw, the task type with the smallest maximum n is excluded. Raises `RejectionError` when
    fewer than `config.n_tasks` types remain.
    """
    rng = streams["outline"]
    variant_name = FREE_VARIANT if config.schedule == FREE_VARIANT else sample_name(config.variants, rng)
    task_weights = {task_type: weight for task_type, weight in config.tasks.items() if weight > 0}
    while len(task_weights) >= config.n_tasks:
        task_types = _sample_distinct_names(task_weights, config.n_tasks, rng)
        feasible_counts = {name: TASK_TYPES[name].get_feasible_unit_counts(builder, config) for name in task_types}
        if variant_name == FREE_VARIANT:
            assignment = _sample_free_variant(feasible_counts, config.interruptions, rng)
        else:
            assignment = _assign_to_variant(feasible_counts, VARIANTS[variant_name], rng)
        if assignment:
            variant, tasks = assignment
            types_by_id = {task_id: task_type for task_id, (task_type, _) in tasks.items()}
            types_by_id |= {errand_id: sample_name(config.errands, rng) for errand_id in variant.errand_ids}
            unit_counts = {task_id: n for task_id, (_, n) in tasks.items()}
            return SampledSchedule(variant_name, variant, types_by_id, unit_counts)
        del task_weights[min(feasible_counts, key=lambda name: max(feasible_counts[name], default=0))]
    raise RejectionError(
        "too_few_tasks_fit", f"{builder.house.name} cannot host {config.n_tasks} of the tasks that are on"
    )


def _assign_to_variant(
    feasible_counts: UnitCountsByTaskType, variant: ScheduleVariant, rng: np.random.Generator
) -> TaskAssignment | None:
    """Assign a type and an n to each task of `variant` such that at least two values of m are possible."""
    # Trying the reverse order lets a three-room house keep `visit_rooms`, as the task that is interrupted once.
    for order in (list(feasible_counts), list(feasible_counts)[::-1]):
        types = dict(zip(variant.task_ids, order, strict=True))
        candidates = {}
        for task_id, task_type in types.items():
            min_n = variant.count_interruptions(task_id) + 2
            candidates[task_id] = [n for n in feasible_counts[task_type] if n >= min_n]
        if all(candidates.values()):
            return variant, {
                task_id: (types[task_id], counts[rng.integers(len(counts))]) for task_id, counts in candidates.items()
            }
    return None


def _sample_free_variant(
    feasible_counts: UnitCountsByTaskType, interruptions: tuple[int, int], rng: np.random.Generator
) -> TaskAssignment | None:
    """Sample a free variant in which every task has between 1 and n - 1 stints, or return None if there is none."""
    min_stints = max(interruptions[0], len(feasible_counts))
    candidates = [counts for counts in product(*feasible_counts.values()) if sum(counts) - len(counts) >= min_stints]
    if not candidates:
        return None
    unit_counts = dict(zip(feasible_counts, candidates[rng.integers(len(candidates))], strict=True))
    extra_stints = shuffle_copy(
        (task_type for task_type in unit_counts for _ in range(unit_counts[task_type] - 2)), rng
    )
    stint_count = rng.integers(min_stints, min(interruptions[1], len(unit_counts) + len(extra_stints)) + 1)
    stints = shuffle_copy([*unit_counts, *extra_stints][:stint_count], rng)
    ids_by_type = {task_type: f"T{number}" for number, task_type in enumerate(dict.fromkeys(stints), 1)}
    variant = ScheduleVariant.create_free(ids_by_type[task_type] for task_type in stints)
    return variant, {task_id: (task_type, unit_counts[task_type]) for task_type, task_id in ids_by_type.items()}


def sample_answers(
    variant: ScheduleVariant, unit_counts: Mapping[str, int], control_ids: Collection[str], rng: np.random.Generator
) -> SampledAnswers:
    """Sample each task's m uniformly over the values that its stint count allows, then its earlier interruptions.

    In a free variant m can equal n, except for the tasks in `control_ids`. At least one task stays unfinished.
    """
    stint_counts = {task_id: variant.count_interruptions(task_id) for task_id in variant.task_ids}
    m_ranges = {}
    for task_id, stint_count in stint_counts.items():
        can_finish = variant.is_free and task_id not in control_ids
        max_m = unit_counts[task_id] if can_finish else unit_counts[task_id] - 1
        m_ranges[task_id] = range(stint_count, max_m + 1)
    done_counts = dict(unit_counts)
    while done_counts == unit_counts:
        done_counts = {task_id: values[int(rng.random() * len(values))] for task_id, values in m_ranges.items()}
    units_done_at_interruptions = {}
    for task_id, m in done_counts.items():
        earlier_counts = shuffle_copy(range(1, m), rng)[: stint_counts[task_id] - 1]
        units_done_at_interruptions[task_id] = [*sorted(earlier_counts), m]
    cut_sites: dict[int, RowCutSite] = {
        index: "unit" if variant.has_rows_after_units and rng.random() < UNIT_SITE_FRACTION else "errand_end"
        for index in variant.queried_block_indices
    }
    return SampledAnswers(units_done_at_interruptions, cut_sites)


def sample_name(weights_by_name: Mapping[str, float], rng: np.random.Generator) -> str:
    """Return a key of `weights_by_name`, with a probability proportional to its weight."""
    names = sorted(weights_by_name)
    cumulative_weights = np.cumsum([weights_by_name[name] for name in names])
    return names[int(np.searchsorted(cumulative_weights, rng.random() * cumulative_weights[-1], side="right"))]


def _sample_distinct_names(weights_by_name: Mapping[str, float], count: int, rng: np.random.Generator) -> list[str]:
    """Return `count` distinct names in random order, by systematic sampling proportional to `weights_by_name`.

    A name can appear only once, so its weight is capped at 1 / `count` of the total.
    """
    names = shuffle_copy(sorted(weights_by_name), rng)
    weights = np.array([weights_by_name[name] for name in names])
    weight_cap = min(
        np.sort(weights)[: len(names) - capped_count].sum() / (count - capped_count) for capped_count in range(count)
    )
    cumulative_weights = np.cumsum(np.minimum(weights, weight_cap))
    indices = np.searchsorted(
        cumulative_weights, (rng.random() + np.arange(count)) * cumulative_weights[-1] / count, side="right"
    )
    return shuffle_copy((names[index] for index in indices), rng)
