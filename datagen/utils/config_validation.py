"""Validation of user configuration against pydantic models, with readable error messages."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from datagen.errors import UserError

EXAMPLE_VALUES = {"seed": "2000", "n_episodes": "100", "house.path": "FILE_OR_FOLDER"}


def validate_config[ModelT: BaseModel](model: type[ModelT], values: dict[str, Any]) -> ModelT:
    """Return `values` validated as `model`, or raise a `UserError` that names every invalid key."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        messages: dict[str, str] = {}
        for error_details in error.errors():
            key, text = _format_error(error_details, values)
            messages.setdefault(key, text)  # Keep only the first error of a union.
        raise UserError("\n       ".join(messages.values())) from None


def parse_int_range(
    value: object, minimum: int, maximum: int, alternative_hint: str = "", limit_explanation: str = ""
) -> tuple[int, int]:
    """Return the bounds of `value`, an integer or [lo,hi], or raise `ValueError` for a pydantic validator.

    The bounds must lie between `minimum` and `maximum`. In error messages, `alternative_hint` names other accepted
    values, and `limit_explanation` gives the reason for the limits.
    """
    bounds: list[Any] = list(value) if isinstance(value, list | tuple) else [value, value]
    if len(bounds) != 2 or any(type(bound) is not int for bound in bounds):
        raise ValueError(
            f"use {alternative_hint}a whole number, or a range such as [{max(1, minimum)},{max(1, minimum) + 2}]"
        )
    if not minimum <= min(bounds) <= max(bounds) <= maximum:
        raise ValueError(f"use numbers from {minimum} to {maximum}{limit_explanation}")
    if bounds[0] > bounds[1]:
        raise ValueError(f"put the low end first: [{bounds[1]},{bounds[0]}]")
    return bounds[0], bounds[1]


def find_differences(stored: dict[str, Any], current: dict[str, Any], prefix: str = "") -> Iterator[str]:
    """Yield a sentence for each key, nested keys included, whose value differs between `stored` and `current`."""
    for key in stored | current:
        stored_value = stored.get(key)
        current_value = current.get(key)
        if isinstance(stored_value, dict) and isinstance(current_value, dict):
            yield from find_differences(stored_value, current_value, f"{prefix}{key}.")
        elif stored_value != current_value:
            yield f"{prefix}{key} is {json.dumps(stored_value)} there and {json.dumps(current_value)} here"


def _format_error(error_details: ErrorDetails, values: dict[str, Any]) -> tuple[str, str]:
    """Return the dotted config key that `error_details` refers to, and a message for the user."""
    path: list[str] = []
    value: Any = values
    for component in error_details["loc"]:  # The other components are list indices and the names of union members.
        if isinstance(value, dict) and component in value:
            path.append(str(component))
            value = value[component]
    if error_details["type"] == "missing" and isinstance(value, dict):
        key = ".".join([*path, str(error_details["loc"][-1])])
        return key, f"{key} is required; add {key}={EXAMPLE_VALUES.get(key, '...')}"
    key = ".".join(path)
    message = error_details["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if error_details["type"] == "extra_forbidden":
        return key, f"{key} is not a key; see --help for the keys"
    if error_details["type"] == "tuple_type":
        message = "it should be a list, in square brackets"
    if not key or message.startswith(f"{key}="):
        return key, message
    formatted_value = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)
    return key, f"{key}: {message}" if isinstance(value, dict) else f"{key}={formatted_value}: {message}"
