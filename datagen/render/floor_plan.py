"""Renders a top-down view of a house as SVG, with x to the right and y up."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import groupby
from typing import NamedTuple

from shapely import LineString

from datagen.render.plan_labels import PlanLabel, place_labels
from datagen.world.building_shell import compute_wall_segments
from datagen.world.catalog import get_layout, get_noun, has_tag
from datagen.world.house import XY, XYZ, Furniture, House

_PX_PER_M = 60
_DISPLAY_SIZE_PX = 430, 540  # Labels stay legible when the plan is scaled down to this size.
_MARGIN_M = 0.2
_INK_COLOR = "#2b2b33"
_WINDOW_COLOR = "#6cb8e6"
_FRONT_DOOR_COLOR = "#a9743f"
_PATH_COLOR = "#1463d6"
_OBJECT_COLOR = "#d9480f"
_ADDED_FURNITURE_COLOR = "#ffe08a"


class PlanMarker(NamedTuple):
    text: str
    position: XY
    css_class: str


def render_floor_plan_svg(
    house: House,
    path: Sequence[XY] = (),
    overlay: str = "",
    markers_by_row: Mapping[str, Sequence[PlanMarker]] | None = None,
) -> str:
    """Return `house` as an `<svg>` element, for a file or a page. Hovering over a body shows its name.

    `path` is the robot's base path. `overlay` is SVG markup that is drawn last, in meters in the world frame.
    Each item of `markers_by_row` becomes a group with its key as `data-row`, which the page styles.
    """
    xs, ys = zip(*(corner for room in house.rooms for corner in room.polygon), strict=True)
    left, top = min(xs) - _MARGIN_M, -max(ys) - _MARGIN_M
    width, height = max(xs) - min(xs) + 2 * _MARGIN_M, max(ys) - min(ys) + 2 * _MARGIN_M
    px_per_m = min(_PX_PER_M, _DISPLAY_SIZE_PX[0] / width, _DISPLAY_SIZE_PX[1] / height)
    labeled_furniture = [item for item in house.furniture if _is_interactive(item) and item.on is None]
    labeled_furniture.sort(key=lambda item: not (has_tag(item, "surface") or has_tag(item, "receptacle")))
    labels = "".join(_draw_text(label, px_per_m) for label in place_labels(house, labeled_furniture, px_per_m))
    markers = "".join(
        f'<g class="markers" data-row="{escape(row)}">{"".join(_draw_markers(row_markers, px_per_m))}</g>'
        for row, row_markers in (markers_by_row or {}).items()
    )
    shapes = "".join((*_draw_shell(house), *_draw_contents(house), *_draw_path(path), overlay))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left:.2f} {top:.2f} {width:.2f} {height:.2f}"'
        f' width="{width * _PX_PER_M:.0f}" height="{height * _PX_PER_M:.0f}" role="img"'
        f' aria-label="Floor plan of {escape(house.name)}" font-family="sans-serif" text-anchor="middle">'
        f'<g transform="scale(1 -1)">{shapes}</g>'
        f'<g pointer-events="none" stroke="#fff" stroke-width="2" stroke-opacity="0.7" paint-order="stroke">'
        f"{labels}</g>{markers}</svg>"
    )


def _draw_shell(house: House) -> Iterator[str]:
    for room in house.rooms:
        yield f'<polygon points="{_format_points(room.polygon)}" fill="{_format_light_color(room.wall.rgb)}"/>'
    for a, b in compute_wall_segments(house):
        yield _draw_polyline((a, b), _INK_COLOR, 0.08, 'stroke-linecap="square"')
    for window in house.windows:
        yield _draw_polyline((window.a, window.b), _WINDOW_COLOR, 0.09)
    for door in house.doors:
        is_front_door = door.rooms[0] == door.rooms[1]
        if is_front_door:
            yield _draw_polyline((door.a, door.b), _FRONT_DOOR_COLOR, 0.12)
        else:
            yield _draw_polyline((door.a, door.b), _INK_COLOR, 0.015, 'stroke-dasharray="0.08"')


def _draw_contents(house: House) -> Iterator[str]:
    added_names = {edit.name for edit in house.edits if edit.change == "added"}
    for furniture in sorted(house.furniture, key=_get_z_order):
        corners = furniture.corners
        is_solid = get_layout(furniture).blocks
        fill = "#fff" if _is_interactive(furniture) else "#d8d5ce"
        if furniture.name in added_names:
            fill = _ADDED_FURNITURE_COLOR
        style = f'fill="{fill}" opacity="{1 if is_solid else 0.35}" stroke="#77767e" stroke-width="0.015"'
        yield f'<polygon points="{_format_points(corners)}" {style}><title>{escape(furniture.name)}</title></polygon>'
        if is_solid and not has_tag(furniture, "nameless"):
            yield _draw_polyline(corners[:2], "#55545c", 0.035)  # The front edge.
    for obj in house.objects:
        if obj.room is not None:
            yield _draw_circle(obj.pos[:2], 0.045, _OBJECT_COLOR, f"{get_noun(obj)}: {obj.name}")


def _get_z_order(furniture: Furniture) -> float:
    """Return the top height of `furniture`. A tucked chair counts as half as tall, so that its table covers it."""
    return furniture.pos[2] + furniture.size[2] * (0.5 if has_tag(furniture, "tucked") else 1.0)


def _draw_path(path: Sequence[XY]) -> Iterator[str]:
    if len(path):
        simplified = LineString([path[0], *path]).simplify(0.02, preserve_topology=False).coords
        yield _draw_polyline(simplified, _PATH_COLOR, 0.03, 'opacity="0.6" stroke-linejoin="round"')
        yield _draw_circle(path[0], 0.1, _PATH_COLOR, "start")


def _is_interactive(furniture: Furniture) -> bool:
    tags = "surface", "seat", "appliance", "fixture", "receptacle"
    return any(has_tag(furniture, tag) for tag in tags) and not has_tag(furniture, "tucked")


def _draw_markers(markers: Sequence[PlanMarker], px_per_m: float) -> Iterator[str]:
    """Draw `markers`. Those that share a position stand side by side."""
    for (x, y), group in groupby(sorted(markers, key=lambda marker: marker.position), lambda marker: marker.position):
        widths = [(marker, 10 + 7 * len(marker.text)) for marker in group]
        left = -sum(width for _, width in widths) / 2
        yield f'<g transform="translate({x:.2f} {-y:.2f}) scale({1 / px_per_m:.4f})">'
        for marker, width in widths:
            yield (
                f'<g class="{escape(marker.css_class)}"><rect x="{left}" y="-8" width="{width}" height="16" rx="8"/>'
                f'<text x="{left + width / 2}" y="4">{escape(marker.text)}</text></g>'
            )
            left += width
        yield "</g>"


def _draw_text(label: PlanLabel, px_per_m: float) -> str:
    text, (x, y), size_px, is_vertical = label
    degrees = -90 if is_vertical else 0
    transform = f"translate({x:.2f} {-y:.2f}) rotate({degrees}) scale({1 / px_per_m:.4f})"
    lines = escape(text).split("\n")
    spans = "".join(
        f'<tspan x="0" y="{i + 0.85 - len(lines) / 2:.2f}em">{line}</tspan>' for i, line in enumerate(lines)
    )
    return f'<text transform="{transform}" font-size="{size_px}" fill="{_INK_COLOR}">{spans}</text>'


def _draw_circle(position: XY, radius_m: float, color: str, title: str) -> str:
    geometry = f'cx="{position[0]:.2f}" cy="{position[1]:.2f}" r="{radius_m}"'
    return f'<circle {geometry} fill="{color}"><title>{escape(title)}</title></circle>'


def _draw_polyline(points: Iterable[XY], color: str, width_m: float, attributes: str = "") -> str:
    stroke = f'stroke="{color}" stroke-width="{width_m}"'
    return f'<polyline points="{_format_points(points)}" fill="none" {stroke} {attributes}/>'


def _format_points(points: Iterable[XY]) -> str:
    return " ".join(f"{x:.3f},{y:.3f}" for x, y in points)


def _format_light_color(rgb: XYZ) -> str:
    return "#" + "".join(f"{round(255 * (0.55 + 0.4 * channel)):02x}" for channel in rgb)
