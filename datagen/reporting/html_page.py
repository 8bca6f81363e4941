"""Renders a report as a self-contained HTML page without scripts."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from datagen.evaluation.dataset_index import format_gap_range
from datagen.reporting.comparison import MAX_LINKED_ROWS
from datagen.reporting.curves import BUDGET_AXIS, CONTEXT_AXIS, EVIDENCE_GAP_AXIS
from datagen.reporting.schema import Curve, ObserverCurve, RunComparison
from datagen.reporting.tables import Section

# In SVG user units.
_PLOT_LEFT = 70
_PLOT_RIGHT = 440
_LINE_OFFSET = 3  # Lines are offset horizontally, so that their intervals do not overlap.
_MIN_TICK_DISTANCE = 26
_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#8c564b", "#7f3fbf")
_OBSERVER_DASHES = ("none", "8 3", "2 3", "8 3 2 3")
_FIGURE_TITLES = {
    BUDGET_AXIS: "score against the memory budget",
    EVIDENCE_GAP_AXIS: "score against the gap since the evidence",
    CONTEXT_AXIS: "score against the length of the context",
}


class _Line(NamedTuple):
    curve: Curve
    color: str
    x_offset: float


class _Plot(NamedTuple):
    title: str
    axis: str
    positions: dict[int, float]  # Maps each axis value to its x coordinate.
    tick_labels: dict[int, str]  # By axis value.
    lines: list[_Line]
    observers: list[tuple[ObserverCurve, str]]  # Each with its dash pattern.
    point_chances: dict[int, float]  # By axis value. Empty if `chance` holds for all.
    chance: float | None


def render_html(
    title: str,
    sections: Sequence[Section],
    notes: Sequence[str],
    comparison: RunComparison | None = None,
    card_urls: Mapping[tuple[str, str], str] | None = None,
) -> str:
    """Return a page of `sections` and `notes`, with the figures and contested rows of `comparison`.

    `card_urls` maps the `dataset_id` and `query_id` of a row to its card in the inspector.
    """
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("page.html").render(
        title=title,
        sections=sections,
        notes=notes,
        figures=_build_figures(comparison) if comparison else {},
        contested_rows=comparison.contested_rows if comparison else [],
        card_urls=card_urls or {},
        get_anchor=_get_anchor,
        max_linked_rows=MAX_LINKED_ROWS,
    )


def _get_anchor(*names: str) -> str:
    return "a" + hashlib.sha256(repr(names).encode()).hexdigest()[:10]


def _build_figures(comparison: RunComparison) -> dict[str, list[_Plot]]:
    strategies = list(dict.fromkeys(curve.strategy for curve in comparison.curves))
    figures = {}
    for axis, figure_title in _FIGURE_TITLES.items():
        curves_by_plot = defaultdict(list)
        for curve in comparison.curves:
            if curve.axis == axis:
                curves_by_plot[curve.plot].append(curve)
        observers = comparison.observer_curves if axis == BUDGET_AXIS else []
        if curves_by_plot:
            figures[figure_title] = [
                _build_plot(curves, [observer for observer in observers if observer.plot == plot], strategies)
                for plot, curves in curves_by_plot.items()
            ]
    return figures


def _build_plot(curves: list[Curve], observers: list[ObserverCurve], strategies: list[str]) -> _Plot:
    """Lay out `curves` and `observers`. A curve's color follows its index in `strategies`.

    The x axis is logarithmic, except that ranges of the gap are evenly spaced.
    """
    axis = curves[0].axis
    values = sorted({x for curve in curves for x in curve.points}.union(*(curve.points for curve in observers)))
    scaled = [index if axis == EVIDENCE_GAP_AXIS else math.log(x / values[0]) for index, x in enumerate(values)]
    positions = {
        x: round(_PLOT_LEFT + (_PLOT_RIGHT - _PLOT_LEFT) * (offset / scaled[-1] if scaled[-1] else 0.5), 1)
        for x, offset in zip(values, scaled, strict=True)
    }
    tick_labels: dict[int, str] = {}
    for x in values:
        if all(positions[x] - positions[other] >= _MIN_TICK_DISTANCE for other in tick_labels):
            tick_labels[x] = format_gap_range(x) if axis == EVIDENCE_GAP_AXIS else str(x)
    lines = []
    for index, curve in enumerate(curves):
        color = _COLORS[strategies.index(curve.strategy) % len(_COLORS)]
        lines.append(_Line(curve, color, _LINE_OFFSET * (index - (len(curves) - 1) / 2)))
    is_chance_constant = axis != CONTEXT_AXIS
    return _Plot(
        title=f"{curves[0].plot}: {curves[0].metric}{' by slot or object' if observers else ''}",
        axis=axis,
        positions=positions,
        tick_labels=tick_labels,
        lines=lines,
        observers=[(curve, _OBSERVER_DASHES[index % len(_OBSERVER_DASHES)]) for index, curve in enumerate(observers)],
        point_chances={} if is_chance_constant else {x: p for curve in curves for x, p in curve.point_chances.items()},
        chance=curves[0].chance if is_chance_constant else None,
    )
