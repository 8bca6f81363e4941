"""Maps ProcTHOR objects to catalog models and sizes. Most house files contain asset ids but no sizes."""

import csv
import math
import re
import statistics
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from datagen.world.catalog import BUILTIN_CATALOG, FURNITURE
from datagen.world.geometry import ORIGIN, XYZ, transform_to_local
from datagen.world.sources.procthor.schema import InvalidHouseError, SourceObject

# ProcTHOR type -> catalog name, for the types whose names differ.
_CATALOG_NAMES = {
    "AlarmClock": "Alarm_Clock",
    "CellPhone": "Cellphone",
    "ClothesDryer": "Dryer",
    "DishSponge": "Sponge",
    "Footstool": "Stool",
    "HandTowel": "Hand_Towel",
    "KeyChain": "Keys",
    "LaundryHamper": "Hamper",
    "RemoteControl": "Remote",
    "SoapBottle": "Soap_Bottle",
    "SprayBottle": "Spray_Bottle",
}
_SYNONYMS = {  # Holodeck names objects with common nouns.
    "bedsidetable": "sidetable",
    "bookshelf": "shelvingunit",
    "chestofdrawers": "dresser",
    "couch": "sofa",
    "counter": "countertop",
    "endtable": "sidetable",
    "kitchenisland": "countertop",
    "kitchentable": "diningtable",
    "nightstand": "sidetable",
    "plant": "houseplant",
    "refrigerator": "fridge",
    "tv": "television",
}
DEFAULT_EXTENT_M = 0.5  # Used for any unknown dimension.
_MIN_EXTENT_M = 0.005
_MAX_EXTENT_M = 20
_HOLODECK_PADDING_M = 0.1  # Holodeck adds this to the depth and width of floor objects.
# A taller bounding box includes a hutch or a bunk, which the catalog model lacks.
_MAX_HEIGHTS_M = {"Desk": 0.82, "Bed": 1.3}


class Asset(NamedTuple):
    procthor_type: str
    size: XYZ  # (depth, width, height)
    is_size_estimated: bool = False  # True if `size` is a default for the type.

    @property
    def furniture_kind(self) -> str:
        """The catalog furniture kind that represents this asset."""
        name = _CATALOG_NAMES.get(self.procthor_type, self.procthor_type)
        return name if name in BUILTIN_CATALOG.furniture else "Obstacle"

    @property
    def object_category(self) -> str | None:
        """The catalog category of free object that represents this asset, or None."""
        name = _CATALOG_NAMES.get(self.procthor_type, self.procthor_type)
        return name if name in BUILTIN_CATALOG.objects else None

    @property
    def model_size(self) -> XYZ:
        """The size at which the model of `furniture_kind` is built."""
        depth, width, height = self.size
        spec = FURNITURE[self.furniture_kind]
        if "left_open" in spec.tags:  # The asset's bounding box includes the open lid.
            return spec.size[0], width, spec.size[2]
        return depth, width, min(height, _MAX_HEIGHTS_M.get(self.furniture_kind, height))


def resolve_asset(source: SourceObject) -> Asset | None:
    """Return the asset of `source`.

    An unknown asset id resolves to the default size of the type that the fields of `source` name, or to None if they
    name no known type.
    """
    by_id, by_type = _load_asset_tables()
    if source.asset_id in by_id:
        return by_id[source.asset_id]
    for name in _iter_type_names(source):
        if name in by_type:
            return by_type[name]._replace(is_size_estimated=True)
    return None


def apply_source_footprint(source: SourceObject, asset: Asset | None, is_wall_mounted: bool) -> Asset | None:
    """Return `asset` resized to the footprint of `source`, if it has one.

    The height of a floor object is twice the height of its center.
    """
    if not source.vertices:
        return asset
    if asset is None:
        asset = Asset("Object", (0.0, 0.0, DEFAULT_EXTENT_M), is_size_estimated=True)
    yaw = math.pi / 2 - math.radians(source.rotation.y)
    local_vertices = [transform_to_local((x / 100, z / 100), ORIGIN, yaw) for x, z in source.vertices]
    xs, ys = zip(*local_vertices, strict=True)
    padding = 0.0 if is_wall_mounted else _HOLODECK_PADDING_M
    depth = max(xs) - min(xs) - padding
    width = max(ys) - min(ys) - padding
    height = asset.size[2] if is_wall_mounted else 2 * source.position.y
    depth, width, height = (max(round(extent, 3), _MIN_EXTENT_M) for extent in (depth, width, height))
    if max(depth, width, height) > _MAX_EXTENT_M:
        raise InvalidHouseError(f"object {source.id!r} is over {_MAX_EXTENT_M} m across, which is the limit")
    return Asset(asset.procthor_type, (depth, width, height), is_wall_mounted and asset.is_size_estimated)


def _iter_type_names(source: SourceObject) -> Iterator[str]:
    """Yield candidate type names for `source`.

    ProcTHOR names start with the type, and Holodeck names, such as `desk_chair-0 (study)`, end with it.
    """
    if holodeck_match := re.match(r"(.+?)-[0-9]+(?: \(|\|)", source.id):
        words = re.findall(r"[a-z]+", holodeck_match[1].lower())
        yield from ("".join(words[-word_count:]) for word_count in (3, 2, 1))
    for text in (source.object_type or "", "" if holodeck_match else source.id, source.asset_id):
        words = re.findall(r"[a-z]+", text.lower().removeprefix("obja"))
        yield from ("".join(words[:word_count]) for word_count in (3, 2, 1))


@cache
def _load_asset_tables() -> tuple[dict[str, Asset], dict[str, Asset]]:
    """Return the assets by id, and the default asset of each type by lowercase name or synonym."""
    lines = files(__package__).joinpath("assets.csv").read_text(encoding="utf-8").splitlines()
    by_id = {}
    sizes_by_type = defaultdict(list)
    for row in csv.DictReader(line for line in lines if not line.startswith("#")):
        depth, width, height = (max(int(row[column]), 2) / 1000 for column in ("depth_mm", "width_mm", "height_mm"))
        by_id[row["asset"]] = Asset(row["type"], (depth, width, height))
        sizes_by_type[row["type"]].append((depth, width, height))
    by_type = {name.lower(): Asset(name, spec.size) for name, spec in BUILTIN_CATALOG.furniture.items()}
    for name, type_sizes in sizes_by_type.items():
        if name not in ("CounterTop", "Sink"):  # Most of these boxes enclose an L shape, or only a basin.
            depth, width, height = (statistics.median_low(extents) for extents in zip(*type_sizes, strict=True))
            by_type[name.lower()] = Asset(name, (depth, width, height))
    types_by_noun = {
        spec.noun.replace(" ", ""): name.lower()
        for name, spec in BUILTIN_CATALOG.furniture.items()
        if "nameless" not in spec.tags
    }
    by_synonym = {word: by_type[name] for word, name in (types_by_noun | _SYNONYMS).items()}
    return by_id, by_synonym | by_type
