"""Configuration of the routine generator: the class pool, the rule count and the evidence per rule."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from datagen.core.generator import DifficultyConfig
from datagen.errors import UserError
from datagen.language.phrasing import format_list
from datagen.world.catalog import FURNITURE, OBJECTS, get_kinds_with_tag
from routine_gen.language import contains_phrase, get_class_word

MIN_EVIDENCE = 3
MAX_EVIDENCE = 50  # Far above any receptacle's capacity; bounds the search for the real limit.
MAX_RULES = 4
MAX_RULE_CHANGES = 20
MIN_CONTINUOUS_ROOMS = 3
HOLDOUTS_PER_RULE = 2
MIN_CHORE_DURATION_S = 60.0  # Minimum time between the last evidence and a query.


class ObjectClass(BaseModel, frozen=True, extra="forbid"):
    subject: str  # The start of the rule statement, such as "Food goes".
    evidence: tuple[str, ...] = Field(min_length=1)
    holdout: tuple[str, ...] = Field(min_length=1)
    receptacles: tuple[str, ...]  # The common-sense receptacle is first.
    lookalikes: tuple[str, ...] = ()  # Objects and furniture that could be mistaken for class members.
    # Other classes' holdouts, and decoys, that its rule could be read to cover. They never share an episode with it.
    # An empty value is not serialized, so a pool without the key keeps its `dataset_id`.
    could_claim: tuple[str, ...] = Field((), exclude_if=lambda categories: not categories)

    @field_validator("subject")
    @classmethod
    def _validate_subject(cls, subject: str) -> str:
        words = subject.split()
        if len(words) < 2 or words[-1] not in ("go", "goes"):
            raise ValueError('name the class and end in "go" or "goes", as in "Food goes" or "Dishes go"')
        return " ".join(words)

    @property
    def categories(self) -> tuple[str, ...]:
        return self.evidence + self.holdout


ClassPool = dict[str, ObjectClass]


class RoutineConfig(DifficultyConfig, frozen=True, extra="forbid"):
    pool: ClassPool
    k: int = Field(strict=True)
    n_rules: int = Field(strict=True, ge=1)
    evidence: Literal["told", "observed", "mixed"] = "told"
    # Defaults are not serialized, so that they do not change `dataset_id`.
    rule_changes: int | Literal["auto"] = Field(0, exclude_if=lambda count: count == 0)
    continuous: bool = Field(False, strict=True, exclude_if=lambda continuous: not continuous)
    decoy: bool
    decoy_categories: tuple[str, ...]

    @property
    def has_take_outs(self) -> bool:
        """Whether the robot takes every object that it puts away out again."""
        return self.continuous or self.rule_changes != 0

    @field_validator("rule_changes", mode="before")
    @classmethod
    def _validate_rule_changes(cls, count: object) -> object:
        if count != "auto" and not (type(count) is int and 0 <= count <= MAX_RULE_CHANGES):
            raise ValueError(f"give an integer from 0 to {MAX_RULE_CHANGES}, or auto")
        return count

    @field_validator("k")
    @classmethod
    def _validate_k(cls, k: int) -> int:
        if k < MIN_EVIDENCE:
            raise ValueError(f"a rule needs at least {MIN_EVIDENCE} evidence objects; use k={MIN_EVIDENCE} or more")
        return k

    @model_validator(mode="after")
    def _validate_consistency(self) -> Self:
        _check_rule_count(self.n_rules, self.pool)
        for name, entry in self.pool.items():
            _check_names(f"pool.{name}", entry)
        for name, entry in self.pool.items():
            _check_subject(f"pool.{name}", entry, self.pool)
        _check_disjoint(self.pool)
        _check_schedule(self)
        if self.decoy:
            _check_decoys(self.decoy_categories, self.pool)
        return self


def _check_rule_count(n_rules: int, pool: ClassPool) -> None:
    if not pool:
        raise UserError("the pool is empty; give it classes, or use pool=default")
    if n_rules > MAX_RULES:
        raise UserError(f"n_rules={n_rules} is more than the limit of {MAX_RULES}; use n_rules={MAX_RULES} or less")
    if n_rules > len(pool):
        raise UserError(f"n_rules={n_rules}, but the pool has only {format_list(list(pool))}; use n_rules={len(pool)}")


def _check_schedule(config: RoutineConfig) -> None:
    if config.has_take_outs and config.evidence == "observed":
        setting = "continuous=true" if config.continuous else f"rule_changes={config.rule_changes}"
        raise UserError(f"{setting} needs told rules, but evidence=observed; use evidence=told or evidence=mixed")
    if config.rule_changes == "auto" and not config.continuous:
        raise UserError("rule_changes=auto needs continuous=true; give a number, or use level=lifelong")
    if config.continuous and config.context_minutes is None:
        raise UserError("continuous=true needs context_minutes; give the length of the context, such as 240")
    if config.continuous and config.evidence == "mixed" and config.n_rules < 2:
        raise UserError(
            "continuous=true with evidence=mixed needs a told and an observed rule, but n_rules=1; "
            "use n_rules=2 or more, or evidence=told"
        )


def _check_names(key: str, entry: ObjectClass) -> None:
    receptacles = get_kinds_with_tag("receptacle")
    _check_known_names(f"{key}.evidence", entry.evidence, OBJECTS, "category")
    _check_known_names(f"{key}.holdout", entry.holdout, OBJECTS, "category")
    _check_known_names(f"{key}.could_claim", entry.could_claim, OBJECTS, "category")
    _check_known_names(f"{key}.receptacles", entry.receptacles, receptacles, "receptacle")
    tabletop_kinds = get_kinds_with_tag("tabletop")
    _check_known_names(f"{key}.lookalikes", entry.lookalikes, [*OBJECTS, *tabletop_kinds], "category")
    if len(entry.receptacles) != 2 or len(set(entry.receptacles)) != 2:
        raise UserError(
            f"{key}.receptacles=[{','.join(entry.receptacles)}]: give two different receptacles, one for each twin"
        )


def _check_known_names(key: str, names: Iterable[str], known_names: Iterable[str], noun: str) -> None:
    choices = sorted(known_names)
    for name in names:
        if name not in choices:
            raise UserError(f"{key} has the unknown {noun} {name!r}; use {format_list(choices, 'or')}")


def _check_subject(key: str, entry: ObjectClass, pool: ClassPool) -> None:
    """Raise `UserError` if a command could contain the class word of `entry`, which would reveal the class."""
    class_word = get_class_word(entry.subject)
    evidence_nouns = [OBJECTS[category].noun for object_class in pool.values() for category in object_class.evidence]
    for noun in evidence_nouns + [kind.noun for kind in FURNITURE.values() if kind.tags & {"surface", "receptacle"}]:
        if contains_phrase(noun, class_word):
            raise UserError(
                f"{key}.subject calls the class {class_word!r}, so a command that mentions the {noun} "
                "would name the class; choose another word for it"
            )


def _check_disjoint(pool: ClassPool) -> None:
    """Raise `UserError` if a category occurs twice in `pool`. Only lookalikes may repeat, as other lookalikes."""
    keys_by_category: dict[str, str] = {}
    for name, entry in pool.items():
        for role, categories in (("evidence", entry.evidence), ("holdout", entry.holdout)):
            for category in categories:
                key = f"pool.{name}.{role}"
                if category in keys_by_category:
                    raise UserError(_format_duplicate_error(category, keys_by_category[category], key))
                keys_by_category[category] = key
    for name, entry in pool.items():
        for category in entry.lookalikes:
            if category in keys_by_category:
                raise UserError(
                    _format_duplicate_error(category, keys_by_category[category], f"pool.{name}.lookalikes")
                )


def _format_duplicate_error(category: str, first_key: str, second_key: str) -> str:
    if first_key == second_key:
        return f"{first_key} lists {category} twice; list it once"
    roles = {key.rpartition(".")[2] for key in (first_key, second_key)}
    problem = "both evidence and holdout" if roles == {"evidence", "holdout"} else "in the pool twice"
    return f"{category} is {problem} ({first_key} and {second_key}); take it out of one of them"


def _check_decoys(categories: tuple[str, ...], pool: ClassPool) -> None:
    if not categories:
        raise UserError("decoy=true, but decoy_categories is empty; give a category that no class of the pool has")
    _check_known_names("decoy_categories", categories, OBJECTS, "category")
    for name, entry in pool.items():
        for category in categories:
            if category in entry.categories + entry.lookalikes:
                raise UserError(
                    f"decoy_categories has {category}, which pool.{name} covers; "
                    "give categories that no class of the pool has"
                )
