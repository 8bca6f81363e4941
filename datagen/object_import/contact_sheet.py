"""Lays out the images of model trials as one PNG file."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, PngImagePlugin

from datagen.object_import.trials import IMAGE_SIZE_PX, ModelTrial
from datagen.utils.files import open_atomic

_COLUMN_COUNT = 3
_MARKER = {"Software": "datagen objects"}


def write_contact_sheet(path: Path, trials: Sequence[ModelTrial]) -> None:
    """Write a grid with one labeled cell for each of `trials` to `path`."""
    image_width, cell_height = IMAGE_SIZE_PX
    cell_width = 2 * image_width
    column_count = min(_COLUMN_COUNT, len(trials))
    sheet = Image.new("RGB", (column_count * cell_width, math.ceil(len(trials) / column_count) * cell_height), "gray")
    for index, trial in enumerate(trials):
        row, column = divmod(index, column_count)
        left, top = column * cell_width, row * cell_height
        for image_index, image in enumerate(trial.images):
            sheet.paste(image, (left + image_index * image_width, top))
        report = trial.report
        status = f"scale {report.scale}" if report.usable else textwrap.fill(f"NOT USABLE: {report.why_not}", 85)
        label = f"{report.category}: {report.model[-60:]}\n{status}"
        color = "white" if report.usable else "salmon"
        ImageDraw.Draw(sheet).text((left + 5, top + 3), label, color, font_size=14, stroke_width=2, stroke_fill="black")
    metadata = PngImagePlugin.PngInfo()
    for key, value in _MARKER.items():
        metadata.add_text(key, value)
    with open_atomic(path) as file:
        sheet.save(file, "PNG", pnginfo=metadata)


def is_contact_sheet(path: Path) -> bool:
    """Return whether `write_contact_sheet` wrote the file `path`."""
    try:
        with Image.open(path) as image:
            return _MARKER.items() <= image.info.items()
    except OSError:
        return False
