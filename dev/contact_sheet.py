"""Render a contact sheet of all objects, one of all furniture kinds and one of all room kinds.

python dev/contact_sheet.py OUTPUT_DIRECTORY
"""

import argparse
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from datagen.render.raster import Rasteriser
from datagen.render.view import Viewpoint, look_at
from datagen.sim.assets import write_missing_assets
from datagen.sim.scene import Scene
from datagen.world.catalog import FURNITURE, OBJECTS
from datagen.world.house import Finish, Furniture, House, Room, SceneObject
from datagen.world.sources.builtin import build_house

type LabelledImage = tuple[str, Image.Image]

SPACING_M = 4.0  # distance between the displayed items, which form one row along y
TABLE_HEIGHT_M = 0.76
BACK_WALL_X = 2.0  # the robot stands at the origin, out of sight behind this wall
ITEM_X = 3.3
OBJECT_YAW = 1.9
THUMBNAIL_SIZE = (240, 200)


class HouseRenderer:
    """Renders still images of `house`, whose scene is written under `root`. Furniture with `starts_open` is open."""

    def __init__(self, house: House, root: Path, size: tuple[int, int] = (640, 480)) -> None:
        self.scene = Scene.write_and_load(house, root / "contexts" / "studio" / house.name)
        self._rasteriser = Rasteriser(self.scene.model, *size)
        self._qpos = self.scene.model.qpos0.copy()
        self._qpos[self.scene.model.joint("base_x").qposadr[0]] = -5.0
        for name, mechanism in self.scene.mechanisms.items():
            self._qpos[self.scene.qpos_addresses[name]] = mechanism.travel * house.furniture_by_name[name].starts_open

    def render_image(self, view: Viewpoint) -> Image.Image:
        return Image.fromarray(self._rasteriser.picture(self._qpos, view))


def build_display_house(furniture: list[Furniture], objects: list[SceneObject]) -> House:
    """Return a house with one long room that contains `furniture` and `objects`."""
    max_y = max(item.pos[1] for item in furniture) + SPACING_M
    corners = ((BACK_WALL_X, -SPACING_M), (9.0, -SPACING_M), (9.0, max_y), (BACK_WALL_X, max_y))
    hall = Room(0, "hall", "hall", corners, Finish((0.7, 0.62, 0.52), "planks"), Finish((0.78, 0.82, 0.84), "plaster"))
    return House("gallery", (hall,), (), tuple(furniture), tuple(objects))


def create_table(index: int, style: int) -> Furniture:
    return Furniture(
        f"table{index}", "DiningTable", 0, (ITEM_X, index * SPACING_M, 0), 0, (0.9, 1.2, TABLE_HEIGHT_M), style
    )


def create_object_renderer(root: Path, style: int) -> HouseRenderer:
    """Return a renderer for a house that has every catalog object on a separate table."""
    tables = [create_table(i, style) for i in range(len(OBJECTS))]
    objects = [
        SceneObject(name, name, 0, (*support.pos[:2], TABLE_HEIGHT_M), OBJECT_YAW, style)
        for name, support in zip(OBJECTS, tables, strict=True)
    ]
    return HouseRenderer(build_display_house(tables, objects), root, THUMBNAIL_SIZE)


def create_furniture_renderer(root: Path, style: int) -> HouseRenderer:
    """Return a renderer for a house that has every furniture kind, with fixtures open."""
    furniture = []
    for i, kind in enumerate(FURNITURE.values()):
        is_on_table = "tabletop" in kind.tags
        x = ITEM_X
        z = TABLE_HEIGHT_M if is_on_table else 0.0
        if "wall" in kind.tags:
            x = BACK_WALL_X + 0.04
            z = 1.1
        starts_open = "left_open" in kind.tags or "fixture" in kind.tags
        position = (x, i * SPACING_M, z)
        furniture.append(Furniture(kind.name, kind.name, 0, position, 0, kind.size, style, None, starts_open))
        if is_on_table:
            furniture.append(create_table(i, style))
    return HouseRenderer(build_display_house(furniture, []), root, THUMBNAIL_SIZE)


def compute_close_up_viewpoint(pos: tuple[float, ...], size: tuple[float, ...], margin: float = 1.0) -> Viewpoint:
    """Return a viewpoint that frames a box of `size` standing at `pos`. `margin` scales the camera distance."""
    target = np.add(pos, (0, 0, size[2] / 2))
    camera_offset = np.array([0.8, -0.36, 0.48]) * math.hypot(*size) * margin * 1.25
    return look_at(np.minimum(target + camera_offset, (np.inf, np.inf, 2.4)).tolist(), target.tolist(), 45)


def render_objects(root: Path, style: int) -> Iterator[LabelledImage]:
    renderer = create_object_renderer(root, style)
    for obj in renderer.scene.house.objects:
        yield obj.category, renderer.render_image(compute_close_up_viewpoint(obj.pos, OBJECTS[obj.category].size))


def render_furniture(root: Path, style: int) -> Iterator[LabelledImage]:
    renderer = create_furniture_renderer(root, style)
    for name in FURNITURE:
        item = renderer.scene.house.furniture_by_name[name]
        yield (
            name,
            renderer.render_image(compute_close_up_viewpoint(item.pos, item.size, 1.5 if item.starts_open else 1.0)),
        )


def render_rooms(root: Path, style: int) -> Iterator[LabelledImage]:
    """Yield one room per kind from eight built-in houses, viewed from the corner farthest from tall furniture."""
    rendered_kinds = set()
    for index in range(8 * style, 8 * style + 8):
        house = build_house(index)
        new_rooms = {room.kind: room for room in house.rooms if room.kind not in rendered_kinds}
        if not new_rooms:
            continue
        renderer = HouseRenderer(house, root)
        for room in new_rooms.values():
            center = np.mean(room.polygon, axis=0)
            tall_furniture_positions = [item.pos[:2] for item in house.furniture if item.size[2] > 0.7]
            corners = [corner + 0.12 * (center - corner) for corner in np.array(room.polygon)]
            eye = max(corners, key=lambda corner: min(math.dist(corner, pos) for pos in tall_furniture_positions))
            rendered_kinds.add(room.kind)
            yield room.kind, renderer.render_image(look_at((*eye, 1.55), (*center, 0.75), 66))


def compose_sheet(cells: list[LabelledImage], column_count: int) -> Image.Image:
    """Return the labelled images `cells` as a grid with `column_count` columns."""
    width, height = cells[0][1].size
    sheet = Image.new("RGB", (column_count * width, math.ceil(len(cells) / column_count) * height), "white")
    for i, (label, image) in enumerate(cells):
        ImageDraw.Draw(image).text((5, 3), label, "white", font_size=13, stroke_width=2, stroke_fill="black")
        sheet.paste(image, (i % column_count * width, i // column_count * height))
    return sheet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--style", type=int, default=0, help="selects shapes, finishes and houses")
    args = parser.parse_args()
    args.output_directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary_directory:
        root = Path(temporary_directory)
        write_missing_assets(root / "assets")
        sheets = (("objects", render_objects, 6), ("furniture", render_furniture, 7), ("rooms", render_rooms, 3))
        for name, render_cells, column_count in sheets:
            cells = list(render_cells(root, args.style))
            compose_sheet(cells, column_count).save(args.output_directory / f"{name}.png")


if __name__ == "__main__":
    main()
