"""Samples the classes, evidence and holdouts of a twin pair independently of the house, and its receptacles last."""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from datagen.errors import UserError
from datagen.utils.rng import RngStreams, shuffle_copy
from routine_gen.capacity import can_share_receptacles, find_feasible_class_sets
from routine_gen.config import HOLDOUTS_PER_RULE, RoutineConfig

ReceptaclesByClass = dict[str, str]  # Maps a class name to a receptacle kind.
_OBSERVED_PROBABILITY = {"told": 0.0, "mixed": 0.5, "observed": 1.0}
_MAX_DISTRACTOR_CLASSES = 2
_SPARE_CATEGORIES = ("Wallet", "Candle", "Keys", "Sponge")
_SPARE_OBJECT_COUNT = 2


class ClassMember(NamedTuple):
    object_class: str
    category: str


class SampledLook(NamedTuple):
    preceding_evidence_count: int  # Told evidence objects that are put away before this look.
    receptacle: str


class SpareObject(NamedTuple):
    """An object of no class, which both twins put away and take out before each cut of a continuous context."""

    category: str
    receptacle: str


class _ClassRoles(NamedTuple):
    """The classes of a pair. Only a continuous context fixes the observed ones here, and has distractor classes."""

    rule_classes: tuple[str, ...]
    observed_classes: tuple[str, ...] = ()
    distractor_sets: tuple[tuple[str, ...], ...] = ((),)  # The alternatives, of which one is sampled.


@dataclass(frozen=True)
class SampledRules:
    """The input of placement. It omits the receptacle assignment, so no house edit or rejection can depend on it."""

    receptacle_options: dict[str, tuple[str, ...]]  # The two receptacle kinds of each class.
    told_evidence: tuple[ClassMember, ...]  # With distractors. If no rule changes, it is put away in this order.
    observed_evidence: tuple[ClassMember, ...]  # Starts inside its receptacle.
    holdouts: tuple[ClassMember, ...]  # The direct query uses the first.
    decoy_category: str | None
    looks: tuple[SampledLook, ...]  # In order; covers both receptacles of each observed rule.
    distractor_classes: tuple[str, ...] = ()  # Handled like told rules, but no row asks about them.
    spare_objects: tuple[SpareObject, ...] = ()

    @property
    def rule_classes(self) -> list[str]:
        return [name for name in self.receptacle_options if name not in self.distractor_classes]

    @property
    def told_classes(self) -> list[str]:
        """The classes of the told rules, and the distractor classes."""
        return list(dict.fromkeys(item.object_class for item in self.told_evidence))

    @property
    def answer_options(self) -> list[str]:
        """The `receptacle_kinds` that belong to a rule's class."""
        return sorted({kind for name in self.rule_classes for kind in self.receptacle_options[name]})

    @property
    def receptacle_kinds(self) -> list[str]:
        """The receptacle kinds of both twins, sorted so that their order leaks nothing."""
        return sorted({kind for kinds in self.receptacle_options.values() for kind in kinds})


class RuleSampler:
    def __init__(self, config: RoutineConfig) -> None:
        self._config = config
        class_sets = _list_unambiguous_sets(config)
        self._class_sets = (
            _list_continuous_roles(config, class_sets) if config.continuous else list(map(_ClassRoles, class_sets))
        )
        self.feasible_classes = {name for roles in self._class_sets for name in roles.rule_classes}

    def sample_rules(self, streams: RngStreams) -> SampledRules:
        """Sample the rules for `streams.attempt`.

        Attempts cycle through all class sets in shuffled rounds, so that a small dataset covers them all.
        """
        config = self._config
        fixed_streams = streams.fixed_across_retries
        round_index, set_index = divmod(streams.attempt + fixed_streams.retry, len(self._class_sets))
        set_order = RngStreams(streams.seed, round_index)["classes"].permutation(len(self._class_sets))
        roles = self._class_sets[set_order[set_index]]
        distractor_classes = shuffle_copy(roles.distractor_sets, streams["distractors"])[0]
        classes = shuffle_copy(roles.rule_classes + distractor_classes, fixed_streams["rule_order"])

        rng = fixed_streams["evidence"]
        evidence_categories = {name: _sample_evenly(config.pool[name].evidence, config.k, rng) for name in classes}
        evidence = [
            ClassMember(name, evidence_categories[name][index])
            for index in range(config.k)
            for name in shuffle_copy(classes, rng)
        ]

        rng = fixed_streams["observed"]
        observed_classes = set(roles.observed_classes)
        if not config.continuous:
            observed_classes = {name for name in classes if rng.random() < _OBSERVED_PROBABILITY[config.evidence]}
        told_evidence = [item for item in evidence if item.object_class not in observed_classes]
        look_receptacles = shuffle_copy(
            sorted({kind for name in observed_classes for kind in config.pool[name].receptacles}), rng
        )
        look_positions = sorted(rng.integers(len(told_evidence) + 1, size=len(look_receptacles)).tolist())

        rng = fixed_streams["holdouts"]
        holdouts = [
            ClassMember(name, category)
            for name in classes
            if name in roles.rule_classes
            for category in _sample_evenly(config.pool[name].holdout, HOLDOUTS_PER_RULE, rng)
        ]
        decoy_category = None
        if config.decoy:
            decoy_category = shuffle_copy(_list_unclaimed_decoys(config, classes), fixed_streams["decoy"])[0]
        spare_objects: tuple[SpareObject, ...] = ()
        if config.continuous:
            spare_objects = _sample_spare_objects(config, classes, observed_classes, streams["spare"])
        return SampledRules(
            receptacle_options={name: config.pool[name].receptacles for name in classes},
            told_evidence=tuple(told_evidence),
            observed_evidence=tuple(item for item in evidence if item.object_class in observed_classes),
            holdouts=tuple(shuffle_copy(holdouts, rng)),
            decoy_category=decoy_category,
            looks=tuple(map(SampledLook, look_positions, look_receptacles, strict=False)),
            distractor_classes=distractor_classes,
            spare_objects=spare_objects,
        )


def sample_twin_receptacles(rules: SampledRules, streams: RngStreams) -> tuple[ReceptaclesByClass, ReceptaclesByClass]:
    """Return opposite receptacle assignments for the two twins: one coin flip per class, fixed across retries."""
    rng = RngStreams(streams.seed, streams.attempt)["rules"]
    shuffled_options = {name: shuffle_copy(kinds, rng) for name, kinds in rules.receptacle_options.items()}
    return {name: kinds[0] for name, kinds in shuffled_options.items()}, {
        name: kinds[1] for name, kinds in shuffled_options.items()
    }


def _list_unambiguous_sets(config: RoutineConfig) -> list[tuple[str, ...]]:
    """Return the feasible class sets in which each holdout has one plausible class, and a decoy has none."""
    class_sets = [classes for classes in find_feasible_class_sets(config) if not _has_claimed_holdout(config, classes)]
    if not class_sets:
        raise UserError(
            f"n_rules={config.n_rules}: in every set of classes that fits, one lists another's holdout in could_claim; "
            "use a smaller n_rules, or add classes to the pool"
        )
    class_sets = [classes for classes in class_sets if not config.decoy or _list_unclaimed_decoys(config, classes)]
    if not class_sets:
        raise UserError(
            f"decoy_categories=[{','.join(config.decoy_categories)}]: every set of classes lists all of them in "
            "could_claim; add another category"
        )
    return class_sets


def _list_continuous_roles(config: RoutineConfig, class_sets: Sequence[tuple[str, ...]]) -> list[_ClassRoles]:
    """Return the ways to add distractor classes to each of `class_sets` and, if evidence is mixed, to observe one rule.

    An observed rule shares no receptacle, because its evidence would be in view during other classes' transfers.
    """
    roles = []
    for rule_classes in class_sets:
        for observed_classes in itertools.combinations(rule_classes, int(config.evidence == "mixed")):
            for count in range(_MAX_DISTRACTOR_CLASSES, 0, -1):
                candidates = itertools.combinations([name for name in config.pool if name not in rule_classes], count)
                distractor_sets = tuple(
                    names for names in candidates if _can_add_distractors(config, rule_classes, observed_classes, names)
                )
                if distractor_sets:
                    roles.append(_ClassRoles(rule_classes, observed_classes, distractor_sets))
                    break
    if not roles:
        raise UserError(
            f"continuous=true with n_rules={config.n_rules} and k={config.k}: the pool has no further class that fits "
            "as a distractor and, with evidence=mixed, leaves one rule both of its receptacles; "
            "use a smaller n_rules or k, or add classes to the pool"
        )
    return roles


def _can_add_distractors(
    config: RoutineConfig, rule_classes: Sequence[str], observed_classes: Sequence[str], distractors: Sequence[str]
) -> bool:
    pool = config.pool
    classes = [*rule_classes, *distractors]
    observed_kinds = {kind for name in observed_classes for kind in pool[name].receptacles}
    told_kinds = {kind for name in classes if name not in observed_classes for kind in pool[name].receptacles}
    holdouts = {category for name in rule_classes for category in pool[name].holdout}
    return (
        observed_kinds.isdisjoint(told_kinds)
        and all(holdouts.isdisjoint(pool[name].could_claim) for name in distractors)
        and (not config.decoy or bool(_list_unclaimed_decoys(config, classes)))
        and bool(_list_spare_categories(config, classes))
        and can_share_receptacles([pool[name] for name in classes], config.k)
    )


def _list_spare_categories(config: RoutineConfig, classes: Sequence[str]) -> list[str]:
    """Return the categories of `_SPARE_CATEGORIES` that are no decoy and cannot be taken for any of `classes`."""
    excluded = {category for entry in config.pool.values() for category in entry.categories}
    for name in classes:
        excluded |= {*config.pool[name].lookalikes, *config.pool[name].could_claim}
    if config.decoy:
        excluded |= set(config.decoy_categories)
    return [category for category in _SPARE_CATEGORIES if category not in excluded]


def _sample_spare_objects(
    config: RoutineConfig, classes: Sequence[str], observed_classes: Collection[str], rng: np.random.Generator
) -> tuple[SpareObject, ...]:
    """Return spare objects, each with a receptacle of one of `classes` that holds no observed evidence."""
    kinds = sorted({kind for name in classes if name not in observed_classes for kind in config.pool[name].receptacles})
    categories = shuffle_copy(_list_spare_categories(config, classes), rng)[:_SPARE_OBJECT_COUNT]
    return tuple(map(SpareObject, categories, shuffle_copy(kinds, rng), strict=False))


def _has_claimed_holdout(config: RoutineConfig, classes: Sequence[str]) -> bool:
    pairs = itertools.permutations((config.pool[name] for name in classes), 2)
    return any(category in claimant.could_claim for owner, claimant in pairs for category in owner.holdout)


def _list_unclaimed_decoys(config: RoutineConfig, classes: Sequence[str]) -> list[str]:
    claimed = {category for name in classes for category in config.pool[name].could_claim}
    return [category for category in config.decoy_categories if category not in claimed]


def _sample_evenly(categories: Sequence[str], count: int, rng: np.random.Generator) -> list[str]:
    """Return `count` of `categories` in random order, repeating none before all are used."""
    return shuffle_copy(itertools.islice(itertools.cycle(shuffle_copy(categories, rng)), count), rng)
