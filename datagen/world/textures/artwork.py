"""Image textures for paintings, rugs, screens and the view through windows."""

import numpy as np

from datagen.world.textures.canvas import Canvas, Color, canvas_texture


def _draw_ridge(canvas: Canvas, baseline: float, amplitude: float, phase: float, color: Color) -> None:
    skyline = [
        (x, baseline + amplitude * (np.sin(x / 17 + phase) + 0.4 * np.sin(x / 7 + 3 * phase))) for x in range(0, 101, 2)
    ]
    canvas.draw_polygon([*skyline, (100, 100), (0, 100)], color)


@canvas_texture("hills", 255, 1.3)
def paint_hills(canvas: Canvas) -> None:
    canvas.draw_gradient((0, 60), "#6cacdc", "#e8f0e8")
    canvas.draw_polygon([(0, 60), (22, 26), (38, 46), (58, 18), (100, 62)], "#7c8cac")
    canvas.draw_polygon([(51, 28), (58, 18), (68, 29), (60, 27), (56, 32)], 248)
    for baseline, phase, color in ((58, 0, "#88ac70"), (70, 2, "#5c9050"), (85, 4, "#3c6c44")):
        _draw_ridge(canvas, baseline, 5, phase, color)


@canvas_texture("sailing", 255, 1.3)
def paint_sailing(canvas: Canvas) -> None:
    canvas.draw_gradient((0, 66), "#a4cce8", "#f8ecd4")
    canvas.draw_gradient((66, 100), "#4890b8", "#1c4c7c")
    canvas.draw_polygon([(47, 14), (47, 66), (24, 66)], 252)
    canvas.draw_polygon([(50, 24), (66, 66), (50, 66)], "#e4b068")
    canvas.draw_polygon([(24, 69), (70, 69), (62, 78), (31, 78)], "#643824")


@canvas_texture("shapes", "#f0e8d8")
def paint_shapes(canvas: Canvas) -> None:
    canvas.draw_rectangle((10, 46), (12, 62), "#2c5474")
    canvas.draw_polygon([(34, 88), (64, 26), (92, 88)], "#dca440")
    canvas.draw_rectangle((56, 88), (12, 40), "#b8583c")
    canvas.draw_line([(6, 74), (94, 56)], 1.5, 40)


@canvas_texture("dusk", 255, 1.3)
def paint_dusk(canvas: Canvas) -> None:
    canvas.draw_gradient((0, 70), "#584888", "#fcb870")
    for baseline, phase, color in ((56, 1, "#a05c78"), (69, 3, "#68406c"), (84, 5, "#34284c")):
        _draw_ridge(canvas, baseline, 6, phase, color)


@canvas_texture("garden", 255)
def paint_garden(canvas: Canvas) -> None:
    canvas.draw_gradient((0, 80), "#a8d4fc", "#f4fbff")
    for x, y, radius in ((18, 24, 6), (26, 21, 8), (34, 25, 5), (72, 36, 5), (79, 34, 6)):
        canvas.draw_circle(x, y, radius, 255)
    _draw_ridge(canvas, 72, 3, 1, "#c0dcb4")
    for x, y, radius in ((8, 76, 12), (22, 82, 10), (76, 78, 11), (92, 72, 14)):
        canvas.draw_circle(x, y, radius, "#90c088")
    _draw_ridge(canvas, 89, 1.5, 4, "#b0d890")
    canvas.draw_rectangle((48.5, 51.5), (0, 100), 244)
    canvas.draw_rectangle((0, 100), (41, 43.5), 244)


@canvas_texture("dark_screen", "#14181e")
def paint_dark_screen(canvas: Canvas) -> None:
    canvas.draw_polygon([(30, 0), (58, 0), (34, 100), (6, 100)], "#20262e")


@canvas_texture("glint", 255)
def paint_glint(canvas: Canvas) -> None:
    canvas.draw_gradient((0, 100), "#d8e8f0", "#a4bcc8")
    canvas.draw_polygon([(52, 0), (80, 0), (0, 70), (0, 46)], "#e8f2f6")
    canvas.draw_polygon([(88, 0), (94, 0), (0, 82), (0, 77)], "#e8f2f6")


@canvas_texture("spines", 255)
def paint_spines(canvas: Canvas) -> None:
    colors = ("#8c3030", "#2c4c74", "#d8c8a0", "#3c6850", "#c08838", "#484858", "#a8b8c4")
    for i in range(16):
        xs = (6.25 * i, 6.25 * (i + 1))
        canvas.draw_rectangle(xs, (0, 100), colors[3 * i % len(colors)])
        canvas.draw_rectangle(xs, (34 + i % 3 * 5, 40 + i % 3 * 5), "#e4dcc0")


@canvas_texture("newsprint", 226, 1.5)
def paint_newsprint(canvas: Canvas) -> None:
    canvas.draw_text(50, 16, "DAILY NEWS", 13, 30)
    for left in (7, 37, 67):
        for top in range(34, 92, 7):
            canvas.draw_rectangle((left, left + 26), (top, top + 3), 140)
    canvas.draw_rectangle((37, 63), (34, 66), "#74889c")


def _draw_diamond(canvas: Canvas, x: float, y: float, half_size: float, color: Color) -> None:
    canvas.draw_polygon([(x - half_size, y), (x, y - half_size), (x + half_size, y), (x, y + half_size)], color)


@canvas_texture("medallion", 175)
def paint_medallion(canvas: Canvas) -> None:
    for inset, color in ((3, 250), (9, 165), (11, 212)):
        canvas.draw_rectangle((inset, 100 - inset), (inset, 100 - inset), color)
    for half_size, color in ((30, 170), (26, 250), (17, 195), (8, 255)):
        _draw_diamond(canvas, 50, 50, half_size, color)
    for offset in range(6, 95, 8):
        for x, y in ((offset, 6), (offset, 94), (6, offset), (94, offset)):
            _draw_diamond(canvas, x, y, 2.2, 185)


@canvas_texture("kilim", 215)
def paint_kilim(canvas: Canvas) -> None:
    for x in (14, 38, 62, 86):
        canvas.draw_rectangle((x - 7, x + 7), (0, 100), 250)
        for y in range(5, 100, 10):
            _draw_diamond(canvas, x, y, 4.5, 175)


def _draw_photograph(canvas: Canvas, x: float, y: float, side: float, background_color: str, coat_color: str) -> None:
    """Draw a photograph of a person with its top left corner at (`x`, `y`)."""
    canvas.draw_rectangle((x, x + side), (y, y + side), 250)
    canvas.draw_rectangle((x + 0.07 * side, x + 0.93 * side), (y + 0.07 * side, y + 0.93 * side), background_color)
    canvas.draw_rectangle((x + 0.26 * side, x + 0.74 * side), (y + 0.58 * side, y + 0.93 * side), coat_color, side / 8)
    canvas.draw_circle(x + side / 2, y + 0.4 * side, 0.15 * side, "#d8a47c")


@canvas_texture("portrait", "#4a3424")
def paint_portrait(canvas: Canvas) -> None:
    _draw_photograph(canvas, 8, 8, 84, "#a8c8e0", "#a03838")


@canvas_texture("snapshots", "#c09c6c")
def paint_snapshots(canvas: Canvas) -> None:
    _draw_photograph(canvas, 6, 8, 40, "#a8c8e0", "#a03838")
    _draw_photograph(canvas, 54, 12, 36, "#b4d49c", "#2c4c8c")
    _draw_photograph(canvas, 14, 56, 34, "#e8d49c", "#3c7c54")
    _draw_photograph(canvas, 56, 54, 38, "#c8b4d8", "#404048")


@canvas_texture("calendar", 248)
def paint_calendar(canvas: Canvas) -> None:
    canvas.draw_gradient((0, 42), "#78b4e8", "#a8d090")
    for day in range(30):
        x, y = 6 + 13 * (day % 7), 48 + 10 * (day // 7)
        canvas.draw_rectangle((x, x + 10), (y, y + 7), "#e0a8a0" if day % 7 == 6 else 205)


@canvas_texture("chart", "#a4c8dc", 1.4)
def paint_chart(canvas: Canvas) -> None:
    canvas.draw_polygon([(8, 18), (34, 12), (28, 42), (36, 60), (28, 88), (20, 50)], "#d8cc94")
    canvas.draw_polygon([(44, 20), (90, 14), (84, 46), (66, 44), (58, 78), (46, 50)], "#b0c890")
    canvas.draw_circle(82, 74, 7, "#d8b484")
