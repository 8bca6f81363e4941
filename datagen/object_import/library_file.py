"""Reads and validates `objects.yaml`, the index of an object library."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, Field, StringConstraints, ValidationError, field_validator

from datagen.errors import UserError
from datagen.language.phrasing import format_list

LIBRARY_FILE = "objects.yaml"
MASS_RANGE_KG = (0.02, 0.5)
MAX_MODELS_PER_CATEGORY = 100
_CATEGORY_PATTERN = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class LibraryEntry(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """The keys of one category."""

    model: tuple[Text, ...] = Field(min_length=1, max_length=MAX_MODELS_PER_CATEGORY)
    name: Text | None = None
    plural: Text | None = None
    mass_kg: float | None = None
    scale: float = Field(1.0, gt=0)
    up: Literal["x", "y", "z", "-x", "-y", "-z"] = "z"
    looks_like: tuple[Text, ...] = ()
    credit: Text | None = None

    @field_validator("model", "looks_like", mode="before")
    @classmethod
    def _wrap_single_value(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @field_validator("model")
    @classmethod
    def _normalize_separators(cls, paths: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(path.replace("\\", "/") for path in paths)

    @field_validator("name", "plural")
    @classmethod
    def _normalize_spaces(cls, noun: str | None) -> str | None:
        return noun and " ".join(noun.split())

    @field_validator("mass_kg")
    @classmethod
    def _validate_mass(cls, mass_kg: float | None) -> float | None:
        low, high = MASS_RANGE_KG
        if mass_kg is not None and not low <= mass_kg <= high:
            raise ValueError(f"use {low} to {high} kilograms, which the gripper can hold")
        return mass_kg


def read_library_file(directory: Path) -> dict[str, LibraryEntry]:
    """Return the entries of the library in `directory` by category. Raises `UserError` if its index is invalid."""
    path = directory / LIBRARY_FILE
    try:
        with path.open("rb") as file:
            document = yaml.load(file, _UniqueKeyLoader)
    except OSError as error:
        raise UserError(
            f"{path} cannot be read ({error.strerror}); give the directory that has {LIBRARY_FILE}"
        ) from None
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(document, dict) or not document:
        raise UserError(f"{path} lists no categories; write a line such as `Toy_Bus: {{model: bus/model.xml}}`")
    return {category: _validate_entry(path, category, values) for category, values in document.items()}


class _UniqueKeyLoader(yaml.SafeLoader):
    """Rejects a repeated key, of which PyYAML would silently keep the last value."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen_keys = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen_keys:
                raise yaml.MarkedYAMLError(problem=f"the key {key.value} is repeated", problem_mark=key.start_mark)
            seen_keys.add(key.value)
        return super().construct_mapping(node, deep)


def _validate_entry(path: Path, category: object, values: object) -> LibraryEntry:
    if not isinstance(category, str) or not _CATEGORY_PATTERN.fullmatch(category):
        raise UserError(
            f"{path}: the category {category!r} is not valid; "
            "use up to 64 ASCII letters, digits and underscores, starting with a letter, as in Toy_Bus"
        )
    if not isinstance(values, dict):
        raise UserError(f"{path}: {category} has no keys; write `{category}: {{model: FILE.xml}}`")
    try:
        return LibraryEntry.model_validate(values)
    except ValidationError as error:
        details = min(error.errors(), key=lambda details: details["type"] == "missing")
        key = details["loc"][0]
        if details["type"] == "missing":
            problem = f"{key} is required"
        elif key not in LibraryEntry.model_fields:
            problem = f"{key!r} is not a key; use {format_list(list(LibraryEntry.model_fields), 'or')}"
        else:
            problem = f"{key}={values[key]!r:.80}: {details['msg'].removeprefix('Value error, ')}"
        raise UserError(f"{path}: {category}: {problem}") from None
