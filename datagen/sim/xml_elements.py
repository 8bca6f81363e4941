"""Helpers for writing MJCF. ElementTree escapes every attribute, so names from a house file cannot inject markup."""

from collections.abc import Iterable
from functools import lru_cache
from xml.etree.ElementTree import Element, SubElement

AttributeValue = str | float | Iterable[float]
VISUAL_GEOM_GROUP = 1
COLLISION_GEOM_GROUP = 3


def add_element(parent: Element, tag: str, **attributes: AttributeValue | None) -> Element:
    """Append a `tag` element to `parent` and return it. `attributes` whose value is None are omitted."""
    formatted = {key: _format_attribute(value) for key, value in attributes.items() if value is not None}
    return SubElement(parent, tag, formatted)


def _format_attribute(value: AttributeValue) -> str:
    if isinstance(value, str):
        return value
    return " ".join(map(_format_number, value)) if hasattr(value, "__iter__") else _format_number(value)


@lru_cache(maxsize=4096, typed=True)
def _format_number(value: float) -> str:
    return f"{round(value, 7) + 0.0:.8g}"
