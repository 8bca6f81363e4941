"""Evaluates memoryless solvers on planned or simulated resume rows."""

from collections.abc import Iterable
from dataclasses import replace

from datagen.core.measurements import AuditMeasurements
from datagen.dataset.reader import Dataset
from resume_gen.audit.cases import iter_planned_cases, iter_simulated_cases
from resume_gen.audit.grasp_only_baseline import evaluate_grasp_only_baseline
from resume_gen.audit.known_shortcuts import describe_known_shortcuts
from resume_gen.audit.memoryless_baselines import evaluate_memoryless_baselines
from resume_gen.config import ResumeConfig
from resume_gen.schema import ResumePlannedRow


def audit_episodes(dataset: Dataset, config: ResumeConfig) -> AuditMeasurements:
    """Evaluate the memoryless baselines on the resume rows of `dataset`, which was generated with `config`."""
    measurements = evaluate_memoryless_baselines(iter_simulated_cases(dataset), config)
    revision = dataset.manifest.get_runs("resume")[0].revision
    results = [*measurements.results, *evaluate_grasp_only_baseline(dataset)]
    return replace(measurements, results=results, leaks=describe_known_shortcuts(config, revision))


def audit_planned_rows(rows: Iterable[ResumePlannedRow], config: ResumeConfig) -> AuditMeasurements:
    """Evaluate the memoryless baselines on `rows`, which were planned with `config`."""
    measurements = evaluate_memoryless_baselines(iter_planned_cases(rows), config)
    return replace(measurements, leaks=describe_known_shortcuts(config))
