"""The view model of one family on the overview page."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple, get_args
from urllib.parse import quote

from pydantic import BaseModel

from datagen.audit.report import AuditReport
from datagen.audit.runner import run_audit
from datagen.core.display import format_timestamp
from datagen.dataset.parsing import CorruptFileError
from datagen.dataset.schema import Row
from datagen.dataset.stats import DistributionSummary, Histogram, Stats
from datagen.errors import UserError
from datagen.evaluation.dataset_index import GAP_AXIS, get_row_axes
from datagen.evaluation.row_filter import format_axis_labels, get_label_sort_key
from datagen.inspector import links
from datagen.inspector.episode import find_video_files
from datagen.inspector.solver_outputs import SolverOutputsByRow
from datagen.validation.family_files import FamilyFiles
from datagen.validation.report import CheckReport, ValidationReport, format_file_error
from datagen.validation.runner import get_checks

_AXIS_DESCRIPTIONS = {
    "group": "Rows of any group but main, such as controls, are reported apart.",
    GAP_AXIS: "Seconds from the evidence to the query, as a range that excludes its upper bound.",
    "context_minutes": "Whole minutes of context before the query.",
}


class AxisDisplay(NamedTuple):
    """A filter, or an entry under `axes` in `stats.json`."""

    name: str
    description: str
    value: Any


class RowTable(NamedTuple):
    """The rows as `rows.js` lists and filters them."""

    axes: list[AxisDisplay]  # The solvers, and the axes on which rows differ, each with its values.
    rows: list[dict[str, Any]]


class FamilyView:
    """One family's checks, audit, statistics and rows."""

    def __init__(
        self, family_files: FamilyFiles, validation_report: ValidationReport, solver_outputs: SolverOutputsByRow
    ) -> None:
        self.name = family_files.family.name
        self.generator = family_files.generator.name
        self.runs = family_files.runs
        self.episodes = list(family_files.episodes)
        self.video_episode_count = sum(_has_video(family_files, name) for name in self.episodes)
        self.checks = [check for check in validation_report.checks if check.family == self.generator]
        audit_result = _try_run_audit(family_files, self.checks)
        self.audit = audit_result if isinstance(audit_result, AuditReport) else None
        self.audit_error = audit_result if isinstance(audit_result, str) else ""
        self.stats: Stats | None = None  # None if stats.json is corrupt, which a check reports.
        with suppress(CorruptFileError):
            self.stats = family_files.stats
        figures = list(_iter_axis_statistics(self.stats.axes)) if self.stats else []
        self.histograms = [figure for figure in figures if not isinstance(figure.value, DistributionSummary)]
        self.summaries = [figure for figure in figures if isinstance(figure.value, DistributionSummary)]
        self.table = build_row_table(family_files, solver_outputs)
        episodes = family_files.episodes.values()
        self.dropped = [(episode.name, dropped) for episode in episodes for dropped in episode.dropped]
        # A finding's id is an episode name or a query id. Its target is an episode and a state id, if it has one.
        self.targets_by_finding_id = {episode.name: (episode.name, "") for episode in episodes}
        for episode in episodes:
            rows = (*episode.rows, *episode.ablations, *(dropped.row for dropped in episode.dropped))
            self.targets_by_finding_id |= {row.query_id: (episode.name, row.state_id) for row in rows}


def build_row_table(family_files: FamilyFiles, solver_outputs: SolverOutputsByRow) -> RowTable:
    """Return the family's rows, with the axes of `datagen grade` and one axis for each solver in `solver_outputs`."""
    family = family_files.family
    rows = [row for episode in family_files.episodes.values() for row in episode.rows if row.family == family.name]
    configs_by_id = {run.dataset_id: run.config for run in family_files.runs}
    descriptions = {
        **_get_field_descriptions(family.stats_model),
        **_get_field_descriptions(family.row_model),
        **_AXIS_DESCRIPTIONS,
        **family.display.axis_descriptions,
    }
    row_labels: list[dict[str, list[str]]] = []
    solvers: set[str] = set()
    for row in rows:
        outputs = solver_outputs.get(row.query_id, ())
        statuses: dict[str, list[str]] = defaultdict(list)  # A solver has one status for each repeat.
        for output in outputs:
            cue_suffix = "" if output.record.cue == row.cue else f", cue {output.record.cue}"
            statuses[output.solver + cue_suffix].append(output.status_label)
        solvers.update(statuses)
        descriptions |= dict.fromkeys(statuses, "How this solver did.")
        values = get_row_axes(row, configs_by_id.get(row.dataset_id, family_files.runs[0].config)) | statuses
        row_labels.append({axis: list(format_axis_labels(value)) for axis, value in values.items()})

    missing_labels = list(format_axis_labels(None))
    axes = []
    for axis in dict.fromkeys(axis for labels in row_labels for axis in labels):
        distinct_labels = {label for labels in row_labels for label in labels.get(axis, missing_labels)}
        if len(distinct_labels) > 1 or axis in solvers:
            axes.append(AxisDisplay(axis, descriptions.get(axis, ""), sorted(distinct_labels, key=get_label_sort_key)))
    with family_files.dataset.load_catalog(family_files.family.name).activate():
        entries = [
            _build_row_entry(family_files, row, [labels.get(axis.name, missing_labels) for axis in axes])
            for row, labels in zip(rows, row_labels, strict=True)
        ]
    return RowTable(axes, entries)


def _build_row_entry(family_files: FamilyFiles, row: Row, axis_labels: list[list[str]]) -> dict[str, Any]:
    """Return the JSON object that `rows.js` reads for `row`."""
    display = family_files.family.display
    page = links.get_episode_page_path(family_files.generator.name, row.episode)
    duration = format_timestamp(row.context_frames[1])
    has_short_answer = display.format_short_answer is not None
    return {
        "link": f"{quote(page)}#{quote(row.state_id)}",
        "cells": [row.episode, row.state_id, row.kind, duration, display.summarize_answer(row)],
        "axes": axis_labels,
        "id": row.query_id,
        "detail": " ".join(answer.subject for answer in display.get_answers(row)) if has_short_answer else row.query,
    }


def _get_field_descriptions(model: type[BaseModel]) -> dict[str, str]:
    """Return field descriptions by name. The fields of `axes` override those of `model`, and those nested ones."""
    fields = {
        name: field for inner in (*_get_nested_models(model), model) for name, field in inner.model_fields.items()
    }
    if "axes" in fields:
        fields |= getattr(fields["axes"].annotation, "model_fields", {})
    return {name: (field.description or "").replace("`", "") for name, field in fields.items()}


def _get_nested_models(model: type[BaseModel]) -> list[type[BaseModel]]:
    annotations = (annotation for field in model.model_fields.values() for annotation in get_args(field.annotation))
    return [annotation for annotation in annotations if hasattr(annotation, "model_fields")]


def _try_run_audit(family_files: FamilyFiles, checks: list[CheckReport]) -> AuditReport | str:
    """Return the family's audit report, or a message that says why the audit cannot run."""
    family = family_files.family.name
    root = family_files.dataset.root
    blocking_checks = {check.name for check in get_checks(family) if check.is_blocking}
    if not checks or any(check.failed and check.name in blocking_checks for check in checks):
        return "the checks found files that it cannot rely on"
    try:
        return run_audit(root, family)[0]
    except CorruptFileError as error:
        return format_file_error(error, root)
    except UserError as error:
        return str(error)
    except IndexError:
        if not any(check.failed for check in checks):
            raise
        return "a row refers to a frame or a task that is not there"


def _has_video(family_files: FamilyFiles, episode: str) -> bool:
    with suppress(CorruptFileError):
        return bool(find_video_files(family_files.dataset.get_episode_reader(family_files.family.name, episode)))
    return False


def _iter_axis_statistics(axes: BaseModel) -> Iterator[AxisDisplay]:
    for name, field in type(axes).model_fields.items():
        value = getattr(axes, name)
        description = (field.description or "").replace("`", "")
        if field.annotation in (Histogram, DistributionSummary):
            yield AxisDisplay(name, description, value)
        else:
            for key, statistic in value.items():
                if key == GAP_AXIS and isinstance(statistic, dict):  # Its keys are the lower bounds of ranges.
                    statistic = {f"from {label}": count for label, count in statistic.items()}
                yield AxisDisplay(f"{name}: {key}", description, statistic)
