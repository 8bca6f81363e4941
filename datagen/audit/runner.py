"""Evaluates each family's memoryless solvers on a dataset or on plans."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

from datagen import registry
from datagen.audit.limited_memory import measure_limited_memories
from datagen.audit.report import AuditReport, build_audit_reports
from datagen.core.measurements import AuditMeasurements
from datagen.dataset import layout
from datagen.dataset.catalog import load_catalog
from datagen.dataset.manifest import PlanReport
from datagen.dataset.parsing import CorruptFileError, read_json, read_json_lines, wrap_read_errors
from datagen.dataset.reader import Dataset
from datagen.dataset.schema import Row
from datagen.errors import UserError
from datagen.validation.family_files import load_generator_config


def run_audit(
    root: Path | str, family: str | None = None, use_plans: bool = False, observer_episode_count: int = 0
) -> list[AuditReport]:
    """Return one report per family in `root`, for its episodes or, if it has none or `use_plans` is set, its plans.

    `family` restricts the audit to one family, or to the families of the generator with that name. Limited memories
    are measured on the first `observer_episode_count` episodes of each generator.
    """
    root = Path(root)
    external_dataset = None if use_plans else registry.find_external_dataset(root)
    if external_dataset and family in (None, *external_dataset.families):
        return build_audit_reports([(external_dataset.families[0], "episodes", external_dataset.audit_rows())])
    dataset = Dataset.open(root) if (root / layout.MANIFEST_FILE).is_file() and not use_plans else None
    planned_families = {path.parent.name for path in root.glob(f"{layout.get_eval_path('*')}/{layout.PLANS_FILE}")}
    results: list[tuple[str, Literal["episodes", "plans"], AuditMeasurements]] = []
    for name in sorted(planned_families.union(dataset.families if dataset else ())):
        eval_directory = root / layout.get_eval_path(name)
        if family not in (None, name) and family != registry.get_generator(name).name:
            continue
        if dataset and name in dataset.families:
            with dataset.load_catalog(name).activate():
                results += [(name, "episodes", measurements) for measurements in _audit_episodes(dataset, name)]
        elif plan_measurements := _audit_plans(name, eval_directory):
            _require_rows(plan_measurements, eval_directory / layout.PLANS_FILE)
            results.append((name, "plans", plan_measurements))
    if not results:
        prefix = f"{family} " if family else ""
        sources = "plans" if use_plans else "episodes or plans"
        raise UserError(
            f"{root} holds no {prefix}{sources}. Give the directory that was `out`; plan_only=true writes plans"
        )
    reports = build_audit_reports(results)
    if dataset is None:
        return reports
    families = [name for name, source, _ in results if source == "episodes"]
    tables = measure_limited_memories(dataset, families, observer_episode_count)
    return [report.model_copy(update={"limited_memories": tables.get(report.family)}) for report in reports]


class _RunSubset(Dataset):
    """A dataset whose manifest lists only some runs, and which reads only their rows."""

    def read_rows[RowT: Row](self, family: str, model: type[RowT]) -> Iterator[RowT]:
        dataset_ids = {run.dataset_id for run in self.manifest.runs}
        return (row for row in super().read_rows(family, model) if row.dataset_id in dataset_ids)


def _audit_episodes(dataset: Dataset, family_name: str) -> list[AuditMeasurements]:
    """Audit the family's rows, once for each generator config. Only a release can have more than one."""
    family = registry.get_family(family_name)
    runs_by_config = defaultdict(list)
    for run in dataset.manifest.get_runs(family_name):
        runs_by_config[json.dumps(run.config.family, sort_keys=True)].append(run)
    audits = []
    for runs in runs_by_config.values():
        config = load_generator_config(runs[0], registry.get_generator(family_name), dataset.root)
        if len(runs_by_config) == 1:
            audits.append(family.audit_dataset(dataset, config))
            _require_rows(audits[0], dataset.get_eval_file(family_name, layout.QUERIES_FILE))
            continue
        subset = _RunSubset(dataset.root, dataset.manifest.model_copy(update={"runs": tuple(runs)}))
        if next(subset.read_rows(family_name, Row), None):
            audit = family.audit_dataset(subset, config)
            note = f"This table covers the rows of `dataset_id` {', '.join(sorted({run.dataset_id for run in runs}))}."
            audits.append(replace(audit, notes=[note, *audit.notes]))
    return audits


def _audit_plans(family_name: str, eval_directory: Path) -> AuditMeasurements | None:
    """Audit the plans in `eval_directory`. Return None if the family does not support plan audits."""
    family = registry.get_family(family_name)
    generator = registry.get_generator(family_name)
    report_path = eval_directory / layout.PLAN_REPORT_FILE
    settings = read_json(report_path, PlanReport).config
    with load_catalog(eval_directory.parents[1], [settings]).activate():
        with wrap_read_errors(report_path):
            config = generator.config_model.model_validate(settings.family)
        if family.planned_row_model is None:
            return None
        rows = read_json_lines(eval_directory / layout.PLANS_FILE, family.planned_row_model.model_validate_json)
        return family.audit_plans(rows, config)


def _require_rows(measurements: AuditMeasurements, path: Path) -> None:
    if not measurements.episode_count:
        raise CorruptFileError(path, "it holds no rows")
