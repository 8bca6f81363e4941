"""Samples the number of spare objects of an object task, and computes what counting objects reveals about m."""

from collections import defaultdict
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

SpareSetting = Literal["balanced"] | int | tuple[int, int]

DEFAULT_UNIT_COUNTS = (3, 4, 5)  # Possible values of n with schedule=variants.
MAX_UNITS = 10
MAX_SPARES = 8
# Every layout reserves poses for this many spares, so settings up to this value change only the object counts.
_MIN_SPARE_CAPACITY = 4


class SampledSpareCounts(NamedTuple):
    k_src: int
    k_dst: int


def get_spare_count_range(setting: SpareSetting, n: int, task_object_count: int) -> range:
    """Return the equally likely spare counts that `setting` allows on one support.

    `task_object_count` is how many of the task's `n` objects are on that support at the cut (r or m). `balanced` makes
    the total n or n + 1 for any `task_object_count`, so the total is independent of the answer.
    """
    if setting == "balanced":
        return range(n - task_object_count, n - task_object_count + 2)
    low, high = (setting, setting) if isinstance(setting, int) else setting
    return range(low, high + 1)


def count_required_poses(setting: SpareSetting, n: int, min_task_object_count: int = 1) -> int:
    """Return the number of poses that suffices for any m, so that no house is rejected because of the answer."""
    return n + max(
        n + 1 - min_task_object_count, _MIN_SPARE_CAPACITY, get_spare_count_range(setting, n, min_task_object_count)[-1]
    )


def sample_spare_counts(
    n: int, m: int, k_src: SpareSetting, k_dst: SpareSetting, is_control: bool, rng: np.random.Generator
) -> SampledSpareCounts:
    """Sample the spare counts under the settings `k_src` and `k_dst`. A control gets no spares on the destination.

    Always draws two numbers from `rng`, so that changing one setting does not change the other count.
    """
    source_draw, destination_draw = rng.random(2)
    source_range = get_spare_count_range(k_src, n, n - m)
    destination_range = get_spare_count_range(k_dst, n, m)
    source_count = source_range[int(source_draw * len(source_range))]
    destination_count = 0 if is_control else destination_range[int(destination_draw * len(destination_range))]
    return SampledSpareCounts(source_count, destination_count)


def compute_best_counting_accuracy(k_src: SpareSetting, k_dst: SpareSetting) -> float:
    """Return the accuracy, after one stint, of the best solver that knows n and counts the objects on both supports."""
    accuracy = 0.0
    for n in DEFAULT_UNIT_COUNTS:
        max_probabilities: dict[tuple[int, int], float] = defaultdict(float)
        for m in range(1, n):
            pairs = list(product(get_spare_count_range(k_src, n, n - m), get_spare_count_range(k_dst, n, m)))
            for source_spares, destination_spares in pairs:
                group_sizes = n - m + source_spares, m + destination_spares
                max_probabilities[group_sizes] = max(max_probabilities[group_sizes], 1 / len(pairs) / (n - 1))
        accuracy += sum(max_probabilities.values()) / len(DEFAULT_UNIT_COUNTS)
    return accuracy
