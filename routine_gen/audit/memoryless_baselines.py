"""Memoryless solvers that use only text and the class pool, and can therefore run on plans."""

import itertools
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, Self

from datagen.audit.learners import score_categorical_learner
from datagen.audit.statistics import estimate_accuracy
from datagen.core.measurements import BaselineResult
from datagen.dataset.layout import format_episode_name
from datagen.world.catalog import FURNITURE, OBJECTS
from routine_gen.config import ClassPool, ObjectClass
from routine_gen.evidence import count_changes, group_by_class
from routine_gen.language import contains_phrase
from routine_gen.schema import RoutinePlannedRow, RoutineRow

_WHOLE_PAIRS_REMEDY = (
    "Twins cancel this only in whole pairs: keep each row with its twin. `datagen validate` names the odd ones."
)
_SHARED_CHORES_REMEDY = "The context must end in chores that both twins share."
_INDEPENDENT_RULES_REMEDY = (
    "Each rule's receptacle must be drawn by itself, and rows must not be chosen by their answers."
)


class AuditCase(NamedTuple):
    """The audited fields of a planned or simulated row."""

    pair_name: str
    state_id: str
    prompt_texts: tuple[str, ...]  # All text that the solver receives.
    last_command: str
    objects: tuple[tuple[str, str, str], ...]  # (class, category, correct receptacle) of each object to put away
    receptacle_histories: dict[str, list[str]]  # For each class whose rule has changed, its put-aways' receptacles.

    @classmethod
    def from_row(cls, row: RoutineRow | RoutinePlannedRow, last_command: str) -> Self:
        objects = tuple(
            (str(item.object_class), item.category, item.receptacle) for item in row.holdout if item.receptacle
        )
        prompt_texts = (row.query, *row.receptacle_options)
        histories = {
            name: [item.receptacle for item in evidence]
            for name, evidence in group_by_class(row.evidence).items()
            if count_changes(evidence)
        }
        state_id = row.query_id.rpartition(":")[2]
        return cls(format_episode_name(row.house, row.seed), state_id, prompt_texts, last_command, objects, histories)


class _LearnerExample(NamedTuple):
    pair_name: str
    features: Hashable
    labels: Sequence[int]  # Receptacle indices, all of which must be predicted correctly.


def evaluate_memoryless_baselines(cases: Sequence[AuditCase], pool: ClassPool) -> Iterator[BaselineResult]:
    """Yield the accuracy of each baseline on the objects of `cases` whose class is in `pool`."""
    pair_names = []
    common_sense_hits = []
    last_command_hits = []
    prompt_examples = []
    cross_rule_examples = []
    whole_row_examples = []
    for case in cases:
        labels = {}  # Per class: 0 for the common-sense receptacle, 1 for the other.
        for class_name, category, answer in case.objects:
            if class_name not in pool:
                continue
            label = int(answer != pool[class_name].receptacles[0])
            labels[class_name] = label
            pair_names.append(case.pair_name)
            common_sense_hits.append(label == 0)
            last_command_hits.append(answer == _predict_from_last_command(case.last_command, pool[class_name]))
            prompt_examples.append(_LearnerExample(case.pair_name, (category, case.prompt_texts), [label]))
        labels = dict(sorted(labels.items()))
        for known_rule, (class_name, label) in itertools.permutations(labels.items(), 2):
            cross_rule_examples.append(_LearnerExample(case.pair_name, (known_rule, class_name), [label]))
        if len(labels) > 1:
            whole_row_examples.append(_LearnerExample(case.pair_name, tuple(labels), list(labels.values())))
    if pair_names:
        accuracy = estimate_accuracy(common_sense_hits, 0.5, pair_names)
        yield BaselineResult("common sense", "objects", accuracy, _WHOLE_PAIRS_REMEDY, is_two_sided=True)
        yield _evaluate_learner("the usual answer to the same words", "objects", prompt_examples, _WHOLE_PAIRS_REMEDY)
        accuracy = estimate_accuracy(last_command_hits, 0.5, pair_names)
        yield BaselineResult(
            "the last command, with the pool's table", "objects", accuracy, _SHARED_CHORES_REMEDY, is_two_sided=True
        )
    if whole_row_examples:
        yield _evaluate_learner("one rule from another", "rules", cross_rule_examples, _INDEPENDENT_RULES_REMEDY)
        yield _evaluate_learner(
            "a blind guess at a whole row", "stateful rows", whole_row_examples, _INDEPENDENT_RULES_REMEDY
        )


def _predict_from_last_command(command: str, object_class: ObjectClass) -> str:
    """Return the receptacle that `command` names if it mentions `object_class`, and otherwise the other one."""
    named_kinds = [kind for kind in object_class.receptacles if _contains_phrase_cached(command, FURNITURE[kind].noun)]
    if len(named_kinds) != 1:
        return object_class.receptacles[0]
    is_same_class = any(_contains_phrase_cached(command, OBJECTS[category].noun) for category in object_class.evidence)
    return next(kind for kind in object_class.receptacles if (kind in named_kinds) == is_same_class)


_contains_phrase_cached = cache(contains_phrase)


def _evaluate_learner(solver_name: str, unit: str, examples: Sequence[_LearnerExample], remedy: str) -> BaselineResult:
    """Return the accuracy of a categorical learner that predicts the labels of `examples` from their features."""
    pair_names = [example.pair_name for example in examples]
    questions = []
    for example in examples:
        options = list(itertools.product((0, 1), repeat=len(example.labels)))
        questions.append(([(example.features, option) for option in options], options.index(tuple(example.labels))))
    chance = [1 / len(options) for options, _ in questions]
    hits = score_categorical_learner(pair_names, questions)
    return BaselineResult(solver_name, unit, estimate_accuracy(hits, chance, pair_names), remedy)
