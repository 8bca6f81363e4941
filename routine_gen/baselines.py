"""Reference solvers, each given only the inputs that it may use. The pool supplies class membership as knowledge."""

import re
from collections.abc import Iterable, Sequence

from datagen.core.scoring import BaselineSolver, LogEntry
from datagen.dataset.manifest import EpisodeSettings
from datagen.language.synonyms import match_category, match_receptacle
from routine_gen.config import ClassPool, RoutineConfig
from routine_gen.schema import RoutineRow
from routine_gen.scoring import RoutineAnswer

_PUT_AWAY_PATTERN = re.compile(r"Pick up (?P<object>.+?) from .+ and put it away in (?P<receptacle>.+)\.")
_SEEN_INSIDE_PATTERN = re.compile(r"Saw the (?P<object>(?:(?! on ).)+?) in (?P<receptacle>.+)\.")


def answer_from_log(log: Sequence[LogEntry], categories: Iterable[str], pool: ClassPool) -> RoutineAnswer:
    """Assign each of `categories` to the receptacle where `log` last shows another member of its class."""
    classes_by_evidence = {category: entry for entry in pool.values() for category in entry.evidence}
    receptacles: dict[str, str | None] = {}
    for entry in log:
        match = _PUT_AWAY_PATTERN.fullmatch(entry.text) or _SEEN_INSIDE_PATTERN.fullmatch(entry.text)
        if match and (evidence_category := match_category(match["object"], classes_by_evidence)):
            receptacle = match_receptacle(match["receptacle"], ())
            receptacles |= dict.fromkeys(classes_by_evidence[evidence_category].holdout, receptacle)
    return RoutineAnswer.from_placements({category: receptacles.get(category) for category in sorted(categories)})


def answer_from_common_sense(categories: Iterable[str], pool: ClassPool) -> RoutineAnswer:
    """Assign each of `categories` to its class's common-sense receptacle, or to None if it is not in `pool`."""
    receptacles = {category: entry.receptacles[0] for entry in pool.values() for category in entry.categories}
    return RoutineAnswer.from_placements({category: receptacles.get(category) for category in sorted(categories)})


def _get_pool(settings: EpisodeSettings) -> ClassPool:
    return RoutineConfig.model_validate(settings.family).pool


def _get_holdout_categories(row: RoutineRow) -> list[str]:
    return [item.category for item in row.holdout]


BASELINES: dict[str, BaselineSolver[RoutineRow]] = {
    "textlog": lambda row, log, settings: answer_from_log(log(), _get_holdout_categories(row), _get_pool(settings)),
    "sightlog": lambda row, log, settings: answer_from_log(
        log(seen=True), _get_holdout_categories(row), _get_pool(settings)
    ),
    "common_sense": lambda row, log, settings: answer_from_common_sense(
        _get_holdout_categories(row), _get_pool(settings)
    ),
}
