"""Computes LeRobot's normalization statistics in bounded memory."""

from typing import Any

import numpy as np

QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}
MAX_QUANTILE_SAMPLES = 200_000
MIN_RANGE = 0.01  # In the feature's unit.
MIN_RANGE_FRACTION = 0.1  # Of the feature's full range.


class RunningStats:
    """Statistics of one feature. Range, mean and standard deviation are exact; quantiles use a strided sample.

    With `enforce_min_range`, a range or deviation too small to divide by, as for a nearly static joint, is widened.
    """

    def __init__(self, shape: tuple[int, ...], enforce_min_range: bool = False) -> None:
        dimension = shape[0]
        self._shape = shape
        self._enforce_min_range = enforce_min_range
        self._frame_count = 0
        self._value_count = 0
        self._min = np.full(dimension, np.inf)
        self._max = np.full(dimension, -np.inf)
        self._mean = np.zeros(dimension)
        self._squared_deviations = np.zeros(dimension)
        self._samples = np.empty((0, dimension))
        self._stride = 1

    def add_values(self, values: np.ndarray, frame_count: int) -> None:
        """Add `values`, which has one row per frame, or per pixel sampled from `frame_count` frames."""
        values = values.reshape(len(values), -1).astype(float)
        weight = len(values) / (self._value_count + len(values))
        delta = values.mean(axis=0) - self._mean
        self._mean += weight * delta
        self._squared_deviations += len(values) * values.var(axis=0) + weight * self._value_count * delta**2
        self._min = np.minimum(self._min, values.min(axis=0))
        self._max = np.maximum(self._max, values.max(axis=0))
        self._samples = np.concatenate([self._samples, values[-self._value_count % self._stride :: self._stride]])
        while len(self._samples) > MAX_QUANTILE_SAMPLES:
            self._samples = self._samples[::2]
            self._stride *= 2
        self._frame_count += frame_count
        self._value_count += len(values)

    def compute_summary(self) -> dict[str, Any]:
        """Return the statistics in the format of LeRobot's `stats.json`."""
        std = np.sqrt(self._squared_deviations / self._value_count)
        stats = {"min": self._min, "max": self._max, "mean": self._mean, "std": std}
        stats |= dict(zip(QUANTILES, np.quantile(self._samples, list(QUANTILES.values()), axis=0), strict=True))
        if self._enforce_min_range:
            min_range = np.maximum(MIN_RANGE, MIN_RANGE_FRACTION * (self._max - self._min))
            for low, high in (("q10", "q90"), ("q01", "q99"), ("min", "max")):
                padding = np.maximum(min_range - (stats[high] - stats[low]), 0) / 2
                stats[low] = stats[low] - padding
                stats[high] = stats[high] + padding
            stats["std"] = np.maximum(stats["std"], min_range / 2)
        summary = {name: value.reshape(self._shape).tolist() for name, value in stats.items()}
        return summary | {"count": [self._frame_count]}
