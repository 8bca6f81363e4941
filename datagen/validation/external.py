"""Validates an `ExternalDataset`. Its report lists every finding, since such rows cannot be generated again."""

from collections.abc import Collection

from datagen.core.external_dataset import ExternalDataset
from datagen.validation.report import CheckReport, Finding, ValidationReport


def validate_external_dataset(dataset: ExternalDataset, episodes: Collection[str]) -> ValidationReport:
    """Return the report on the rows of `episodes` in `dataset`, or on all rows if `episodes` is empty."""
    reports = [
        CheckReport(
            family=dataset.families[0],
            name=check.name,
            promise=check.description,
            scope=check.scope,
            checked=len(problems_by_subject),
            failed=sum(bool(problems) for _, problems in problems_by_subject),
            findings=[Finding(subject, problem) for subject, problems in problems_by_subject for problem in problems],
            max_printed_findings=None,
        )
        for check, problems_by_subject in dataset.run_checks(episodes)
    ]
    return ValidationReport(replayed=False, notes=dataset.get_validation_notes(), checks=reports)
