"""Image textures for the faces and labels of devices, bottles and books."""

import math
from functools import partial

from datagen.world.design.finishes import BOOK_COVER_COLORS
from datagen.world.textures.canvas import Canvas, Color, canvas_texture, make_canvas_texture

ICON_COLORS = ("#4cd964", "#ffffff", "#ff9500", "#ff3b30", "#ffd60a", "#5ac8fa", "#f0f0f5")


def _paint_remote(canvas: Canvas, key_color: Color) -> None:
    canvas.draw_circle(27, 8, 11, "#e8281e")
    canvas.draw_circle(73, 8, 9, key_color)
    for row in range(4):
        for x in (24, 50, 76):
            canvas.draw_rectangle((x - 9, x + 9), (16 + 7.5 * row, 20.5 + 7.5 * row), key_color, 2)
    for radius, color in ((33, key_color), (16, 70), (11, key_color)):
        canvas.draw_circle(50, 57, radius, color)
    for i, color in enumerate(("#e03028", "#30b040", "#f0d020", "#3070e0")):
        canvas.draw_rectangle((13 + 20 * i, 27 + 20 * i), (70, 74), color, 1)
    for x in (28, 72):
        canvas.draw_rectangle((x - 10, x + 10), (78, 92), key_color, 4)


BLACK_REMOTE = make_canvas_texture("black_remote", partial(_paint_remote, key_color=205), 28, 0.33, (4, 1))
GRAY_REMOTE = make_canvas_texture("grey_remote", partial(_paint_remote, key_color=40), 200, 0.33, (4, 1))


def _paint_phone(canvas: Canvas, top: Color, bottom: Color) -> None:
    canvas.draw_gradient((7, 93), top, bottom)
    for xs in ((0, 9), (91, 100)):
        canvas.draw_rectangle(xs, (0, 100), 16)
    canvas.draw_rectangle((36, 64), (5, 10), 16, 2)
    for row, y in enumerate((15, 27, 39, 51, 81)):
        for column in range(4):
            canvas.draw_rectangle(
                (14 + 19 * column, 28 + 19 * column),
                (y, y + 7.5),
                ICON_COLORS[(3 * row + column) % len(ICON_COLORS)],
                2.5,
            )


BLUE_PHONE = make_canvas_texture("blue_phone", partial(_paint_phone, top="#1546b8", bottom="#35b8e0"), 16, 0.5, (2, 1))
PURPLE_PHONE = make_canvas_texture(
    "purple_phone", partial(_paint_phone, top="#4a2aa8", bottom="#e8689a"), 16, 0.5, (2, 1)
)
GREEN_PHONE = make_canvas_texture(
    "green_phone", partial(_paint_phone, top="#0c5a48", bottom="#9cd84a"), 16, 0.5, (2, 1)
)


def _paint_dial(canvas: Canvas, color: Color) -> None:
    for hour in range(12):
        sin = math.sin(hour * math.pi / 6)
        cos = math.cos(hour * math.pi / 6)
        canvas.draw_line([(50 + radius * sin, 50 - radius * cos) for radius in (36, 46)], 4, color)
    canvas.draw_line([(50, 18), (50, 50), (72, 60)], 6, color)
    canvas.draw_circle(50, 50, 4, color)


DIAL = make_canvas_texture("dial", partial(_paint_dial, color=18), "#fdfbf2")
NIGHT_DIAL = make_canvas_texture("night_dial", partial(_paint_dial, color=250), "#14203a")


def _paint_soap_label(canvas: Canvas) -> None:
    canvas.draw_rectangle((14, 86), (32, 84), 250, 12)
    canvas.draw_text(50, 68, "SOAP", 23, "#24508c")
    for x, y, radius in ((38, 46, 9), (58, 43, 6), (68, 51, 4)):
        canvas.draw_circle(x, y, radius, "#7cc4ec")


PINK_SOAP = make_canvas_texture("pink_soap", _paint_soap_label, "#f48fb4", 0.7)
AMBER_SOAP = make_canvas_texture("amber_soap", _paint_soap_label, "#f2a63a", 0.7)
GRAY_SOAP = make_canvas_texture("grey_soap", _paint_soap_label, 205, 0.7)


def _paint_cleaner_label(canvas: Canvas) -> None:
    canvas.draw_rectangle((12, 88), (54, 90), 250, 6)
    canvas.draw_rectangle((12, 88), (76, 84), "#f4cf22")
    canvas.draw_text(50, 65, "CLEAN", 20, "#c42020")


BLUE_CLEANER = make_canvas_texture("blue_cleaner", _paint_cleaner_label, "#1e8ce8")
GREEN_CLEANER = make_canvas_texture("green_cleaner", _paint_cleaner_label, "#3cbc54")
GRAY_CLEANER = make_canvas_texture("grey_cleaner", _paint_cleaner_label, 200)


def _paint_book_cover(canvas: Canvas) -> None:
    gold = "#f4dc94"
    canvas.draw_line([(7, 9), (93, 9), (93, 91), (7, 91), (7, 9)], 1.5, gold)
    canvas.draw_text(50, 33, "SHORT", 17, gold)
    canvas.draw_text(50, 64, "STORIES", 17, gold)


BOOK_COVER_TEXTURES = tuple(
    make_canvas_texture(f"{name}_book", _paint_book_cover, color, 1.6) for name, color in BOOK_COVER_COLORS.items()
)


@canvas_texture("pages", "#faf4e4")
def paint_pages(canvas: Canvas) -> None:
    for x in range(12, 100, 19):
        canvas.draw_rectangle((x, x + 3), (0, 100), "#b8ac90")


@canvas_texture("banknote", "#b4d0a4", 2.0)
def paint_banknote(canvas: Canvas) -> None:
    canvas.draw_line([(6, 10), (94, 10), (94, 90), (6, 90), (6, 10)], 5, "#4c7c48")
    canvas.draw_circle(50, 50, 13, "#4c7c48")


@canvas_texture("stitching", 215)
def paint_stitching(canvas: Canvas) -> None:
    canvas.draw_line([(9, 7), (91, 7), (91, 93), (9, 93), (9, 7)], 2.5, 255)
    canvas.draw_rectangle((34, 66), (48, 100), 110, 12)
    canvas.draw_rectangle((38, 62), (51, 100), 255, 10)


@canvas_texture("keyboard", 150)
def paint_keyboard(canvas: Canvas) -> None:
    canvas.draw_rectangle((4, 96), (7, 61), 85, 2)
    for row in range(5):
        for column in range(13):
            canvas.draw_rectangle((5.2 + 7 * column, 10.8 + 7 * column), (9 + 10.4 * row, 17.4 + 10.4 * row), 28, 1)
    canvas.draw_rectangle((27, 67), (50.6, 59), 28, 1)
    canvas.draw_rectangle((35, 65), (67, 94), 185, 2)


@canvas_texture("desktop", 15)
def paint_desktop(canvas: Canvas) -> None:
    canvas.draw_gradient((5, 93), "#1c54c8", "#58c8f0")
    for xs in ((0, 3), (97, 100)):
        canvas.draw_rectangle(xs, (0, 100), 15)
    canvas.draw_rectangle((26, 84), (18, 72), 250, 1.5)
    canvas.draw_rectangle((26, 84), (18, 25), 205, 1.5)
    for row, end in enumerate((76, 70, 78, 58)):
        canvas.draw_rectangle((31, end), (33 + 9 * row, 36 + 9 * row), 150)
        canvas.draw_rectangle((7, 13), (12 + 15 * row, 21 + 15 * row), ICON_COLORS[row], 1.5)
    canvas.draw_rectangle((3, 97), (86, 93), "#1a2438")


@canvas_texture("letter", "#fdf6e0")
def paint_letter(canvas: Canvas) -> None:
    canvas.draw_text(50, 48, "A", 84, "#20389c")


@canvas_texture("marker_label", 255, 4.0, (1, 4))
def paint_marker_label(canvas: Canvas) -> None:
    canvas.draw_text(50, 50, "MARKER", 17, 20)


@canvas_texture("glue_label", 255, 0.75)
def paint_glue_label(canvas: Canvas) -> None:
    canvas.draw_rectangle((8, 92), (36, 86), "#1c48b0", 8)
    canvas.draw_text(50, 60, "GLUE", 28, "#ffb030")
