"""Labels for the runs in a report. Runs whose settings differ get different labels, so they are never pooled."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache

from datagen.agents.solver_runs import SolverRun
from datagen.errors import UserError
from datagen.evaluation.provenance import compute_digest
from datagen.language.phrasing import format_list

DEFAULT_REFERENCE = "blind"
PRIVILEGED_MARK = "*"
_MEMORY_SETTINGS = frozenset({"images", "hear", "camera"})
_MAX_SETTING_LENGTH = 60  # A longer value, such as a prompt, is shown as a digest.

type RunLabeler = Callable[[SolverRun], str]


def create_labeler(runs: Sequence[SolverRun], ignored_setting: str = "") -> RunLabeler:
    """Return a function that labels a run with its strategy and the settings in which that strategy's `runs` differ.

    Most settings are compared within one model, since models may need their own token limits. Those that define the
    memory are compared across models. `ignored_setting` never appears in a label.
    """
    values: dict[tuple[str, str, tuple[str, ...]], set[str]] = defaultdict(set)
    for run in runs:
        for setting in run.settings.keys() - {ignored_setting}:
            scope = () if setting in _MEMORY_SETTINGS else (run.model, run.track)
            values[run.strategy, setting, scope].add(repr(run.settings[setting]))
    varied = {(strategy, setting) for (strategy, setting, _), distinct in values.items() if len(distinct) > 1}

    @cache
    def format_label(run: SolverRun) -> str:
        name = run.strategy + PRIVILEGED_MARK if run.is_ceiling else run.strategy
        settings = [_format_setting(*item) for item in run.settings.items() if (run.strategy, item[0]) in varied]
        return " ".join([name, *settings])

    return format_label


def _format_setting(name: str, value: object) -> str:
    return f"{name}={value if len(str(value)) <= _MAX_SETTING_LENGTH else compute_digest(value)[:8]}"


def create_family_labelers(runs: Sequence[SolverRun], ignored_setting: str = "") -> dict[str, RunLabeler]:
    """Return a labeler for every family of `runs`. Families share no table, so their settings may differ."""
    runs_by_family = defaultdict(list)
    for run in runs:
        for family in {row.family for row in run.rows}:
            runs_by_family[family].append(run)
    return {family: create_labeler(family_runs, ignored_setting) for family, family_runs in runs_by_family.items()}


def choose_reference(strategy_labels: Sequence[str], against: str | None, required: bool = True) -> str:
    """Return the one of `strategy_labels` that differences are taken from.

    `against` may omit `PRIVILEGED_MARK`, and the settings too if only one label has that strategy. If it names no
    single label, that is a `UserError` if `required`, and otherwise the default reference is returned.
    """
    if against is not None:
        requested = _split_label(against)
        exact = [label for label in strategy_labels if _split_label(label) == requested]
        matches = exact or [label for label in strategy_labels if _split_label(label)[:1] == requested]
        if len(matches) == 1:
            return matches[0]
        if required:
            choices = [repr(label) for label in matches or strategy_labels]
            problem = "matches several strategies" if matches else "matches no strategy"
            raise UserError(f"--against {against} {problem}; use {format_list(choices, 'or')}")
    defaults = (label for label in strategy_labels if _split_label(label)[:1] == [DEFAULT_REFERENCE])
    return next(defaults, strategy_labels[0])


def _split_label(label: str) -> list[str]:
    return label.replace(PRIVILEGED_MARK, "").split()
