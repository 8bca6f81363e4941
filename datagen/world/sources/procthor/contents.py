"""Accumulates the furniture, objects and edit log of a ProcTHOR house during conversion."""

import hashlib
import math
import zlib
from collections import Counter
from typing import Literal

from datagen.world.catalog import FURNITURE, OBJECTS
from datagen.world.house import STYLE_COUNT, Furniture, HouseEdit, SceneObject
from datagen.world.sources.procthor.assets import Asset, resolve_asset
from datagen.world.sources.procthor.schema import SourceObject, iter_descendants

MIN_RECORDED_SHIFT_M = 0.002  # Smaller shifts are rounding error.


class ConvertedContents:
    def __init__(self) -> None:
        self.furniture: list[Furniture] = []
        self.objects: list[SceneObject] = []
        self.edits: list[HouseEdit] = []
        self._instance_counts: Counter[str] = Counter()

    def allocate_name(self, source: SourceObject, asset: Asset | None, room_id: int) -> str:
        """Return a unique body name in the MolmoSpaces format: <lemma>_<md5 of asset id>_<instance>_0_<room>."""
        asset_hash = hashlib.md5(source.asset_id.encode(), usedforsecurity=False).hexdigest()
        stem = f"{_get_lemma(asset)}_{asset_hash}"
        self._instance_counts[stem] += 1
        return f"{stem}_{self._instance_counts[stem]}_0_{room_id}"

    def record_edit(self, change: Literal["moved", "resized", "removed"], name: str, reason: str) -> None:
        self.edits.append(HouseEdit(change, name, reason))

    def add_furniture(self, furniture: Furniture, asset: Asset) -> None:
        self.furniture.append(furniture)
        if asset.is_size_estimated:
            self.record_edit(
                "resized", furniture.name, "its asset id is unknown, and the file does not give its whole size"
            )

    def record_removal(self, name: str, source: SourceObject, room_id: int, reason: str) -> None:
        """Record that `source` and all its descendants are omitted from the converted house."""
        self.record_edit("removed", name, reason)
        for child in iter_descendants(source.children):
            self.record_edit("removed", self.allocate_name(child, resolve_asset(child), room_id), f"it was on {name}")


def convert_yaw(source: SourceObject) -> float:
    """Return the yaw of `source` in radians.

    ProcTHOR assets face +z and rotate clockwise, whereas catalog models face +x and rotate counterclockwise.
    """
    return math.radians((270 - round(source.rotation.y, 2)) % 360 - 180)


def compute_style(source: SourceObject) -> int:
    """Return a style index derived from the asset id of `source`, so that copies of one asset look the same."""
    return zlib.crc32(source.asset_id.encode()) % STYLE_COUNT


def _get_lemma(asset: Asset | None) -> str:
    if asset is None:
        return "object"
    if asset.object_category:
        return OBJECTS[asset.object_category].lemma
    return asset.procthor_type.lower() if asset.furniture_kind == "Obstacle" else FURNITURE[asset.furniture_kind].lemma
