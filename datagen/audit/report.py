"""The results of an audit, their significance tests, and their Markdown form."""

from collections.abc import Sequence
from typing import Literal

from datagen.audit.limited_memory_report import LimitedMemoryTable
from datagen.core.measurements import AuditMeasurements, BaselineResult
from datagen.dataset.schema import Record
from datagen.language.phrasing import format_count
from datagen.utils.markdown import format_markdown_table

FALSE_ALARM_RATE = 0.01  # The family-wise error rate of a whole audit.

AuditVerdict = Literal["ok", "shortcut", "reported"]


class SolverResult(Record):
    solver: str
    on: str
    slots: int
    accuracy: float
    interval: tuple[float, float]
    chance: float
    p: float | None
    verdict: AuditVerdict
    remedy: str | None

    def format_cells(self) -> list[str]:
        low, high = self.interval
        figures = [f"{self.slots:,}", f"{self.accuracy:.1%}", f"{low:.1%} to {high:.1%}", f"{self.chance:.1%}"]
        return [self.solver, self.on, *figures, self.verdict.upper() if self.verdict == "shortcut" else self.verdict]


class AuditReport(Record):
    family: str
    source: Literal["episodes", "plans"]
    episodes: int
    findings: list[SolverResult]
    notes: list[str]
    leaks: list[str]
    limited_memories: LimitedMemoryTable | None = None  # None for plans, and for a family without an ideal observer.

    @property
    def is_passed(self) -> bool:
        return not self.shortcuts and not self.leaks

    @property
    def shortcuts(self) -> list[SolverResult]:
        return [finding for finding in self.findings if finding.verdict == "shortcut"]

    @property
    def title(self) -> str:
        noun = "planned episode" if self.source == "plans" else "episode"
        return f"{self.family}: {format_count(self.episodes, noun)}"

    def format_markdown(self) -> str:
        """Return a table that is also aligned as plain text, followed by the verdicts, notes and limited memories."""
        header = ["Solver", "Slots", "Count", "Accuracy", "95% interval", "Chance", "Verdict"]
        table = format_markdown_table(header, [finding.format_cells() for finding in self.findings])
        verdicts = [
            f"Shortcut: {result.solver} reaches {result.accuracy:.1%} where chance is {result.chance:.1%}. "
            f"{result.remedy}"
            for result in self.shortcuts
        ]
        verdicts += [f"Known shortcut: {leak}" for leak in self.leaks]
        lines = [*(verdicts or ["No solver without memory is significantly above chance."]), *self.notes]
        sections = [table, "\n".join(f"- {line}" for line in lines)]
        if self.limited_memories:
            sections.append(self.limited_memories.format_markdown())
        return "\n\n".join(sections)


def build_audit_reports(
    family_measurements: Sequence[tuple[str, Literal["episodes", "plans"], AuditMeasurements]],
) -> list[AuditReport]:
    """Return one report per (family, source, measurements) entry of `family_measurements`.

    `FALSE_ALARM_RATE` is divided among all tests of all families (Bonferroni correction).
    """
    test_count = sum(
        result.remedy is not None for *_, measurements in family_measurements for result in measurements.results
    )
    significance_level = FALSE_ALARM_RATE / max(test_count, 1)
    return [
        AuditReport(
            family=family,
            source=source,
            episodes=measurements.episode_count,
            findings=[_build_solver_result(result, significance_level) for result in measurements.results],
            notes=list(measurements.notes),
            leaks=list(measurements.leaks),
        )
        for family, source, measurements in family_measurements
    ]


def _build_solver_result(result: BaselineResult, significance_level: float) -> SolverResult:
    estimate = result.estimate
    is_test = result.remedy is not None
    is_shortcut = is_test and result.p_value < significance_level
    return SolverResult(
        solver=result.solver,
        on=result.subset,
        slots=estimate.slot_count,
        accuracy=estimate.accuracy,
        interval=(estimate.ci_low, estimate.ci_high),
        chance=estimate.chance,
        p=result.p_value if is_test else None,
        verdict="shortcut" if is_shortcut else "ok" if is_test else "reported",
        remedy=result.remedy if is_shortcut else None,
    )
