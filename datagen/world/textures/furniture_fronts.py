"""Image textures for the fronts of cabinets and appliances. Gray textures are tinted by the furniture's finish."""

from datagen.world.geometry import XY
from datagen.world.textures.canvas import Canvas, canvas_texture

GAP_GRAY_LEVEL = 110  # the shadow between two doors


def _draw_panel(canvas: Canvas, xs: XY, ys: XY, border: float = 0.0) -> None:
    """Draw a door or drawer front. A nonzero `border` adds a recessed center."""
    canvas.draw_rectangle(xs, ys, 255, 0.5)
    if border:
        (left, right) = (xs[0] + border, xs[1] - border)
        (top, bottom) = (ys[0] + border, ys[1] - border)
        canvas.draw_rectangle((left, right), (top, bottom), 195)
        canvas.draw_rectangle((left + 0.7, right - 0.3), (top + 1.1, bottom - 0.3), 240)


@canvas_texture("cupboard", GAP_GRAY_LEVEL)
def paint_cupboard(canvas: Canvas) -> None:
    for xs, handle_x in (((0.4, 49.6), 46), ((50.4, 99.6), 54)):
        _draw_panel(canvas, xs, (1.5, 20))
        _draw_panel(canvas, xs, (21, 99.5), 6.5)
        canvas.draw_rectangle((xs[0] + 16, xs[1] - 16), (9.7, 11.7), 55, 1)
        canvas.draw_rectangle((handle_x - 0.8, handle_x + 0.8), (27, 45), 55, 0.8)


@canvas_texture("three_drawers", GAP_GRAY_LEVEL, 0.55)
def paint_three_drawers(canvas: Canvas) -> None:
    for top in (0.5, 33.7, 66.9):
        _draw_panel(canvas, (1, 99), (top, top + 32.4))
        canvas.draw_rectangle((34, 66), (top + 10, top + 12.2), 55, 1)


@canvas_texture("drawer_front", GAP_GRAY_LEVEL, 5.0)
def paint_drawer_front(canvas: Canvas) -> None:
    _draw_panel(canvas, (0.4, 99.6), (2, 98))
    canvas.draw_rectangle((3.5, 96.5), (16, 84), 200)
    canvas.draw_rectangle((3.9, 96.3), (19, 83), 246)


@canvas_texture("lower_drawers", GAP_GRAY_LEVEL, 2.2)
def paint_lower_drawers(canvas: Canvas) -> None:
    for ys in ((0.5, 49), (51, 99.5)):
        _draw_panel(canvas, (0.3, 99.7), ys)
        canvas.draw_rectangle((3.5, 96.5), (ys[0] + 6, ys[1] - 6), 200)
        canvas.draw_rectangle((3.9, 96.3), (ys[0] + 7.2, ys[1] - 6.4), 246)
        for x in (25, 75):
            canvas.draw_circle(x, sum(ys) / 2 + 1.2, 1.5, 175)
            canvas.draw_circle(x, sum(ys) / 2, 1.4, 60)


@canvas_texture("media_front", GAP_GRAY_LEVEL, 3.6)
def paint_media_front(canvas: Canvas) -> None:
    for xs, knob_x in (((0.2, 31), 27), ((69, 99.8), 73)):
        _draw_panel(canvas, xs, (1, 99))
        canvas.draw_circle(knob_x, 50, 1, 50)
    canvas.draw_rectangle((32, 68), (2, 98), 60)
    canvas.draw_rectangle((32, 68), (48, 54), 225)
    canvas.draw_rectangle((37, 63), (30, 47), 18)
    canvas.draw_rectangle((54, 60), (36, 41), 240)


@canvas_texture("front_door", 245, 0.45)
def paint_front_door(canvas: Canvas) -> None:
    for xs in ((14, 45), (55, 86)):
        for ys in ((7, 22), (27, 55), (62, 91)):
            canvas.draw_rectangle(xs, ys, 175)
            canvas.draw_rectangle((xs[0] + 2, xs[1] - 2), (ys[0] + 1, ys[1] - 1), 228)
    canvas.draw_rectangle((90, 95), (47, 57), 50, 1)
    canvas.draw_rectangle((79, 94), (50, 51.5), 50, 1)


@canvas_texture("microwave", 205, 1.7)
def paint_microwave(canvas: Canvas) -> None:
    canvas.draw_rectangle((1.5, 73), (3, 97), 25, 2)
    canvas.draw_rectangle((8, 61), (16, 84), "#4c5258", 3)
    canvas.draw_polygon([(22, 16), (36, 16), (20, 84), (9, 84)], "#60676e")
    canvas.draw_rectangle((65.5, 69.5), (12, 88), 220, 2)
    canvas.draw_rectangle((75, 98.5), (3, 97), 45, 2)
    canvas.draw_rectangle((78, 96), (37, 49), "#0a1a10")
    canvas.draw_text(87, 43, "12:00", 6.5, "#60f090")
    for row in range(4):
        for column in range(3):
            canvas.draw_rectangle((78 + 6.4 * column, 83 + 6.4 * column), (54 + 10 * row, 61 + 10 * row), 200, 1)


def _draw_laundry_controls(canvas: Canvas, panel_gray_level: int) -> None:
    canvas.draw_rectangle((0, 100), (0, 14), panel_gray_level)
    canvas.draw_rectangle((0, 100), (14, 14.6), 140)
    canvas.draw_rectangle((0, 100), (92, 92.5), 170)
    canvas.draw_circle(67, 7, 7, 110)
    canvas.draw_circle(67, 7, 5.5, 235)
    canvas.draw_rectangle((66.3, 67.7), (3.2, 7), 40)
    canvas.draw_rectangle((79, 96), (3.5, 10.5), "#101c28", 1)


@canvas_texture("washer", 246, 0.7)
def paint_washer(canvas: Canvas) -> None:
    _draw_laundry_controls(canvas, 228)
    canvas.draw_rectangle((4, 32), (2.5, 11.5), 160, 1)
    canvas.draw_rectangle((5, 31), (3.2, 10.8), 246, 1)
    canvas.draw_text(87.5, 7, "40°", 6, "#70c8ff")
    for radius, color in ((34, "#24405e"), (25, "#3c5c80"), (19, "#1a2c44"), (6, "#546c88")):
        canvas.draw_circle(50, 55, radius, color)
    canvas.draw_line([(30, 51), (34, 44), (44, 40)], 2, "#b8d4ec")


@canvas_texture("dryer", 255, 0.7)
def paint_dryer(canvas: Canvas) -> None:
    _draw_laundry_controls(canvas, 70)
    canvas.draw_text(19, 7, "DRYER", 8.5, 250)
    canvas.draw_rectangle((10, 90), (22, 76), 130, 9)
    canvas.draw_rectangle((11.5, 88.5), (23, 75), 240, 8)
    canvas.draw_rectangle((20, 72), (31, 67), 45, 10)
    canvas.draw_rectangle((24, 68), (34, 64), "#8c6a48", 9)
    canvas.draw_rectangle((78, 83), (39, 59), 70, 2)
    for row in range(4):
        canvas.draw_rectangle((14, 86), (80 + 2.8 * row, 81.2 + 2.8 * row), 110)


@canvas_texture("oven", 205, 0.7)
def paint_oven(canvas: Canvas) -> None:
    for x in (12, 28, 72, 88):
        canvas.draw_circle(x, 8, 4.5, 30)
    canvas.draw_rectangle((40, 60), (5, 11), "#101820")
    canvas.draw_rectangle((3, 97), (17, 80), 25, 2)
    canvas.draw_rectangle((16, 84), (34, 70), "#54504a", 3)
    canvas.draw_rectangle((10, 90), (21, 24.5), 225, 1.5)
    canvas.draw_rectangle((0, 100), (83, 83.8), GAP_GRAY_LEVEL)


@canvas_texture("hob", 24)
def paint_hob(canvas: Canvas) -> None:
    for x, y, radius in ((28, 28, 14), (72, 28, 18), (28, 71, 18), (72, 72, 14)):
        for fraction, color in ((1, 170), (0.9, 50), (0.6, 120), (0.5, 40)):
            canvas.draw_circle(x, y, radius * fraction, color)


@canvas_texture("basin", 205, 1.4)
def paint_basin(canvas: Canvas) -> None:
    for inset, color in ((4, "#5c6268"), (8, "#7c838a"), (13, "#a0a7ae")):
        canvas.draw_rectangle((inset, 100 - inset), (inset * 1.6, 100 - inset), color, 9)
    canvas.draw_circle(50, 50, 6, 215)
    canvas.draw_circle(50, 50, 4, 45)


@canvas_texture("door_racks", "#eef4f8")
def paint_door_racks(canvas: Canvas) -> None:
    for top in (16, 46, 78):
        canvas.draw_rectangle((8, 92), (top - 9, top), "#dce4ea")
        canvas.draw_rectangle((7, 93), (top, top + 9), "#b4ccd8", 2)


@canvas_texture("note", "#fbf6dc", 0.8)
def paint_note(canvas: Canvas) -> None:
    for row, end in enumerate((78, 62, 84, 54, 70)):
        canvas.draw_rectangle((14, end), (28 + 13 * row, 31 + 13 * row), "#6878a0")
    canvas.draw_circle(50, 10, 8, "#2c64c8")


@canvas_texture("laundry", "#f4efe2", 3.6, (1, 4))
def paint_laundry(canvas: Canvas) -> None:
    canvas.draw_text(50, 50, "LAUNDRY", 19, 40)


@canvas_texture("safe_door", 70)
def paint_safe_door(canvas: Canvas) -> None:
    canvas.draw_circle(42, 48, 17, 200)
    canvas.draw_circle(42, 48, 10, 30)
    canvas.draw_rectangle((76, 82), (32, 68), 200, 3)


@canvas_texture("slots", 190)
def paint_slots(canvas: Canvas) -> None:
    for ys in ((12, 38), (62, 88)):
        canvas.draw_rectangle((5, 95), ys, 20, 4)


@canvas_texture("file_drawers", 110, 1.6)
def paint_file_drawers(canvas: Canvas) -> None:
    for top in (1.5, 51):
        canvas.draw_rectangle((1, 99), (top, top + 47.5), 245, 1)
        canvas.draw_rectangle((40, 60), (top + 7, top + 20), 70)
        canvas.draw_rectangle((41.5, 58.5), (top + 9, top + 18), 255)
        canvas.draw_rectangle((34, 66), (top + 26, top + 32), 60, 2)


@canvas_texture("storage_box", 225)
def paint_storage_box(canvas: Canvas) -> None:
    canvas.draw_rectangle((0, 100), (0, 18), 255)
    canvas.draw_rectangle((0, 100), (18, 21), 130)
    canvas.draw_rectangle((34, 66), (40, 52), 70, 6)


@canvas_texture("ice_pack", 235, 0.65)
def paint_ice_pack(canvas: Canvas) -> None:
    canvas.draw_rectangle((10, 90), (8, 92), 255, 8)
    canvas.draw_text(50, 50, "ICE", 44, 60)
