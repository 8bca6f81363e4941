"""Row selection by axis value, as given by `--where` and by the API's keyword filters."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from datagen.errors import UserError


def format_axis_labels(value: object) -> list[str]:
    """Return the table labels of an axis `value`. A list value, such as a row's task types, has several."""
    values = value if isinstance(value, list | tuple | set | frozenset | range) else [value]
    texts = (str(item).lower() if isinstance(item, bool) else str(item) for item in values if item is not None)
    return list(dict.fromkeys(texts)) or ["none"]


def get_label_sort_key(label: str) -> tuple[bool, int, str]:
    """Order labels that start with a number, such as `8` or `120-300`, by that number, and before all others."""
    number = re.match(r"\d+", label)
    return number is None, int(number[0]) if number else 0, label


@dataclass(frozen=True)
class RowFilter:
    """Selects the rows that have one of the accepted labels on every listed axis. Letter case is ignored."""

    labels_by_axis: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def from_axes(cls, /, **axes: object) -> Self:
        """Build a filter from keywords such as `kind="multi", seed=[1, 2]`. An empty `family` means all families."""
        if not axes.get("family"):
            axes.pop("family", None)
        return cls({axis: tuple(format_axis_labels(value)) for axis, value in axes.items()})

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, object]) -> Self:
        """Build a filter from the leftover `**kwargs` of an API function.

        The keyword `where` holds a mapping or a `RowFilter`, so that an axis may have the same name as an option.
        """
        axes = dict(keywords)
        where = axes.pop("where", None) or {}
        if isinstance(where, RowFilter):
            where = where.labels_by_axis
        if not isinstance(where, Mapping):
            raise UserError(f"where={where!r:.60} is not a mapping; give one such as where={{'kind': 'multi'}}")
        if duplicates := sorted(axes.keys() & where.keys()):
            raise UserError(f"the axis {duplicates[0]!r} is given both as a keyword and in `where`; give it once")
        return cls.from_axes(**axes, **where)

    def get_labels(self, axis: str) -> tuple[str, ...]:
        """Return the accepted labels of `axis`, or an empty tuple if the filter does not restrict it."""
        return self.labels_by_axis.get(axis, ())

    def replace_axes(self, /, **axes: object) -> Self:
        """Return a copy in which `axes` replace the conditions of the same name."""
        return type(self)({**self.labels_by_axis, **self.from_axes(**axes).labels_by_axis})

    def matches_axis(self, axis: str, row_axes: Mapping[str, object]) -> bool:
        """Return whether a row with `row_axes` has one of the accepted labels on `axis`."""
        accepted = {label.lower() for label in self.get_labels(axis)}
        return axis in row_axes and any(label.lower() in accepted for label in format_axis_labels(row_axes[axis]))

    def __str__(self) -> str:
        return " and ".join(f"{axis}={','.join(accepted)}" for axis, accepted in self.labels_by_axis.items())
