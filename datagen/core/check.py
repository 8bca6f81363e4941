"""The `@check` decorator, which defines the checks that `validate` runs, and comparison helpers for them.

A check is a function that yields one message per problem. The first paragraph of its docstring is the description
that the report shows.
"""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from types import ModuleType
from typing import Literal

from pydantic import BaseModel

CheckScope = Literal["dataset", "line", "episode", "row", "twin"]
CheckFunction = Callable[..., Iterable[str]]

_MAX_VALUE_LENGTH = 200  # Characters of a value that a message shows.


class ValidationLevel(IntEnum):
    """The cost of a check. Validating at a level runs the checks of that level and of all lower ones."""

    QUICK = 0
    RECORDED = 1  # Reads whole trajectories or renders images.
    REPLAYED = 2  # Simulates, which requires the MuJoCo version that the manifest records.


@dataclass(frozen=True)
class Check:
    """A check and its metadata. `function` is called once per subject of `scope`, with these arguments:

    | scope | arguments |
    |---|---|
    | `dataset` | the `FamilyFiles` of one family |
    | `line` | a `ParsedLine` of a row file, and the `FamilyFiles` |
    | `episode` | an `EpisodeUnderCheck` |
    | `row` | a main row of any of the episode's families, kept or dropped, and its `EpisodeUnderCheck` |
    | `twin` | an `EpisodeUnderCheck`, and that of its twin |
    """

    name: str  # The id of the check in `validate --json`.
    description: str
    scope: CheckScope
    function: CheckFunction
    level: ValidationLevel = ValidationLevel.QUICK
    is_blocking: bool = False  # Later checks depend on this one, so they skip an episode that fails it.
    since_revision: int = 1  # The first dataset revision that the check applies to.


def check(
    check_id: str,
    scope: CheckScope,
    level: ValidationLevel = ValidationLevel.QUICK,
    is_blocking: bool = False,
    since_revision: int = 1,
) -> Callable[[CheckFunction], Check]:
    """Return a decorator that turns a function into a `Check`, which documents the other parameters.

    `check_id` identifies the check in reports, so it must stay the same when the function is renamed.
    """

    def create_check(function: CheckFunction) -> Check:
        return Check(check_id, get_check_description(function), scope, function, level, is_blocking, since_revision)

    return create_check


def get_check_description(function: CheckFunction) -> str:
    """Return the first paragraph of the docstring of `function` as one line."""
    docstring = inspect.getdoc(function) or ""
    first_paragraph = docstring.partition("\n\n")[0]
    return " ".join(first_paragraph.split())


def collect_checks(*modules: ModuleType) -> list[Check]:
    """Return the checks of `modules` in definition order."""
    return [value for module in modules for value in vars(module).values() if isinstance(value, Check)]


def check_equal(label: str, actual: object, expected: object) -> Iterator[str]:
    """Yield a message about `label` if `actual` differs from `expected`."""
    if actual != expected:
        yield f"{label} is {_format_value(actual)}, but should be {_format_value(expected)}"


def check_fields_equal(record: object, expected: Mapping[str, object], prefix: str = "") -> Iterator[str]:
    """Yield a message, starting with `prefix`, for every field of `record` that differs from `expected`.

    The keys of `expected` are dotted paths, such as `pre_existing.dst`. A missing attribute counts as None.
    """
    for field_path, expected_value in expected.items():
        actual_value = record
        for attribute_name in field_path.split("."):
            actual_value = getattr(actual_value, attribute_name, None)
        yield from check_equal(prefix + field_path, actual_value, expected_value)


def _format_value(value: object) -> str:
    text = value.model_dump_json() if isinstance(value, BaseModel) else repr(value)
    return text if len(text) <= _MAX_VALUE_LENGTH else f"{text[:_MAX_VALUE_LENGTH]}..."
