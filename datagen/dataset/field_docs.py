"""Generates field dictionaries and Hugging Face `datasets` features from pydantic models."""

import inspect
from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

SCALAR_TYPE_NAMES = {  # The name in a field dictionary, and the Hugging Face dtype.
    bool: ("boolean", "bool"),
    int: ("integer", "int64"),
    float: ("number", "float64"),
    str: ("text", "string"),
}


def format_field_table(model: type[BaseModel]) -> str:
    """Return a Markdown table of the fields of `model`, nested fields included."""
    return "\n".join(["| Field | Type | Meaning |", "|---|---|---|", *_format_field_rows(model, "", {})])


def build_hf_features(model: type[BaseModel]) -> list[dict[str, Any]]:
    """Return the fields of `model` as the `features` list in the YAML header of a dataset card."""
    return [{"name": name} | _build_feature(field.annotation) for name, field in _get_fields(model).items()]


def _get_fields(model: type[BaseModel]) -> dict[str, FieldInfo]:
    """Return the fields of `model`, keyed by their stored names."""
    return {field.serialization_alias or name: field for name, field in model.model_fields.items()}


def _get_union_members(annotation: Any) -> list[Any]:
    """Return the types that `annotation` allows, `NoneType` included. A literal counts as the type of its values."""
    origin = get_origin(annotation)
    arguments = get_args(annotation)
    if origin is Annotated:
        return _get_union_members(arguments[0])
    if origin in (Union, UnionType):
        return list(dict.fromkeys(member for argument in arguments for member in _get_union_members(argument)))
    if origin is Literal:
        return list(dict.fromkeys(map(type, arguments)))
    return [annotation]


def _get_element_type(annotation: Any) -> Any:
    """Return the element type of a sequence or the value type of a dict, or None for any other `annotation`."""
    origin = get_origin(annotation)
    arguments = get_args(annotation)
    if origin is None or not arguments:
        return None
    return arguments[1] if origin is dict else arguments[0]


def _is_model(annotation: Any) -> bool:
    return get_origin(annotation) is None and inspect.isclass(annotation) and issubclass(annotation, BaseModel)


def _build_feature(annotation: Any) -> dict[str, Any]:
    members = [member for member in _get_union_members(annotation) if member is not NoneType] or [str]
    if len(members) > 1 or get_origin(members[0]) is dict:
        raise TypeError(f"a column needs one fixed type, but got {annotation}; use a single type or a nested Record")
    (column_type,) = members
    if _is_model(column_type):
        return {"struct": build_hf_features(column_type)}
    if element_type := _get_element_type(column_type):
        element_feature = _build_feature(element_type)
        return {"list": element_feature.get("dtype") or element_feature.get("struct") or element_feature}
    return {"dtype": SCALAR_TYPE_NAMES[column_type][1]}


def _format_type(annotation: Any) -> str:
    return " or ".join(map(_format_union_member, _get_union_members(annotation)))


def _format_union_member(member: Any) -> str:
    if element_type := _get_element_type(member):
        container = "map" if get_origin(member) is dict else "list"
        return f"{container} of {_format_type(element_type)}"
    if member is NoneType:
        return "null"
    return SCALAR_TYPE_NAMES[member][0] if member in SCALAR_TYPE_NAMES else "object"


def _iter_nested_models(annotation: Any, path: str) -> Iterator[tuple[type[BaseModel], str]]:
    """Yield the models inside `annotation`, each with `path` extended by `[]` per list and `.*` per dict."""
    for member in _get_union_members(annotation):
        if _is_model(member):
            yield member, path
        elif element_type := _get_element_type(member):
            yield from _iter_nested_models(element_type, path + (".*" if get_origin(member) is dict else "[]"))


def _format_field_rows(model: type[BaseModel], prefix: str, documented_paths: dict[type, str]) -> Iterator[str]:
    """Yield the table rows of `model`. A nested model in `documented_paths` is referred to instead of repeated."""
    for name, field in _get_fields(model).items():
        description = " ".join(_get_description(model, name).split()).replace("|", "\\|")
        nested_models = list(_iter_nested_models(field.annotation, prefix + name))
        for nested_model, _ in nested_models:
            if nested_model in documented_paths:
                description += f" Its fields are those of `{documented_paths[nested_model]}`."
        yield f"| `{prefix}{name}` | {_format_type(field.annotation)} | {description} |"
        for nested_model, path in nested_models:
            if nested_model not in documented_paths:
                documented_paths[nested_model] = path
                yield from _format_field_rows(nested_model, f"{path}.", documented_paths)


def _get_description(model: type[BaseModel], name: str) -> str:
    """Return the description of the field `name`, from a base class if `model` redeclares it without one."""
    fields = (_get_fields(base).get(name) for base in model.__mro__ if _is_model(base))
    return next((field.description for field in fields if field and field.description), "")
