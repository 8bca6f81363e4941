"""The fields that are read from a ProcTHOR house, in schema 1.0.0, schema 0.0.1 or Holodeck's variant.

ProcTHOR's coordinate frame is left-handed, with y up.
"""

from collections.abc import Iterator, Sequence
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, ValidationError
from pydantic.alias_generators import to_camel

from datagen.world.house import XY

MAX_ROOMS = 50
MAX_OBJECTS = 5_000
MAX_ROOM_CORNERS = 60  # Per room.
MAX_WALLS = 2_000
MAX_OPENINGS = 500  # Applies to doors and to windows separately.

Coordinate = Annotated[float, Field(ge=-1e4, le=1e4)]
Centimeters = Annotated[float, Field(ge=-1e6, le=1e6)]
Segment = tuple[tuple[Coordinate, Coordinate], tuple[Coordinate, Coordinate]]


class InvalidHouseError(Exception):
    """One house is malformed or exceeds a limit. The message gives the cause."""


class _Schema(BaseModel, frozen=True, alias_generator=to_camel, allow_inf_nan=False, coerce_numbers_to_str=True):
    pass


_NULL_TO_EMPTY = BeforeValidator(lambda items: () if items is None else items)


class Vector(_Schema, frozen=True):
    x: Coordinate
    y: Coordinate = 0.0
    z: Coordinate

    @property
    def xy(self) -> XY:
        """The position in the floor plane. Swapping y and z also changes the handedness, so nothing is mirrored."""
        return self.x, self.z


class Color(_Schema, frozen=True):
    r: float
    g: float
    b: float


class Material(_Schema, frozen=True):
    name: str | None = None
    color: Color | None = None


AnyMaterial = Annotated[
    Material, BeforeValidator(lambda material: {"name": material} if isinstance(material, str | None) else material)
]


class RoomOutline(_Schema, frozen=True):
    floor_polygon: tuple[Vector, ...] = Field(min_length=3, max_length=MAX_ROOM_CORNERS)


class HouseOutline(_Schema, frozen=True):
    rooms: tuple[RoomOutline, ...]


class SourceRoom(RoomOutline, frozen=True):
    id: str
    room_type: str
    floor_material: AnyMaterial = Material()
    floor_color: Color | None = None


class Wall(_Schema, frozen=True):
    id: str
    room_id: str | None = None
    polygon: tuple[Vector, ...] = Field(min_length=2)
    material: AnyMaterial = Material()
    color: Color | None = None
    empty: bool | None = None


class Bounds(_Schema, frozen=True):
    min: Vector
    max: Vector


class Opening(_Schema, frozen=True):
    """A door or a window. The x coordinates of its hole are measured along `wall0` from that wall's first corner."""

    id: str = ""
    wall0: str
    hole_polygon: tuple[Vector, ...] | None = Field(None, min_length=2)
    bounding_box: Bounds | None = None


class SourceObject(_Schema, frozen=True):
    id: str = ""
    asset_id: str
    object_type: str | None = None
    position: Vector  # The center of the bounding box.
    rotation: Vector  # In degrees. Positive y is clockwise when seen from above.
    openness: float | None = None
    # The footprint, in Holodeck files only.
    vertices: tuple[tuple[Centimeters, Centimeters], ...] | None = Field(None, max_length=MAX_ROOM_CORNERS)
    children: Annotated[tuple[SourceObject, ...], _NULL_TO_EMPTY] = ()


class OpenWalls(_Schema, frozen=True):
    """The segments of the walls that Holodeck omits between rooms that are open to each other."""

    segments: tuple[Segment, ...] = Field(default=(), max_length=MAX_OPENINGS)


class SourceHouse(_Schema, frozen=True):
    rooms: tuple[SourceRoom, ...] = Field(min_length=1, max_length=MAX_ROOMS)
    walls: tuple[Wall, ...] = Field(max_length=MAX_WALLS)
    doors: Annotated[tuple[Opening, ...], Field(max_length=MAX_OPENINGS), _NULL_TO_EMPTY] = ()
    windows: Annotated[tuple[Opening, ...], Field(max_length=MAX_OPENINGS), _NULL_TO_EMPTY] = ()
    objects: Annotated[tuple[SourceObject, ...], _NULL_TO_EMPTY] = ()
    open_walls: Annotated[OpenWalls, BeforeValidator(lambda walls: walls or {})] = Field(
        OpenWalls(), alias="open_walls"
    )
    # These are also listed in `objects`.
    wall_objects: Annotated[tuple[SourceObject, ...], _NULL_TO_EMPTY] = Field((), alias="wall_objects")


def iter_descendants(objects: Sequence[SourceObject]) -> Iterator[SourceObject]:
    """Yield `objects` and all their descendants, depth first."""
    for source_object in objects:
        yield source_object
        yield from iter_descendants(source_object.children)


def parse_house(data: bytes) -> SourceHouse:
    """Parse the UTF-8 JSON `data`. Raise `InvalidHouseError` if it is malformed or exceeds a limit."""
    try:
        house = SourceHouse.model_validate_json(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InvalidHouseError(
            "it is not UTF-8 text; save it as UTF-8 or, if it is gzipped, end its name in .gz"
        ) from None
    except ValidationError as validation_error:
        raise InvalidHouseError(_describe_validation_error(validation_error, data)) from None
    object_count = sum(1 for _ in iter_descendants(house.objects))
    if object_count > MAX_OBJECTS:
        raise InvalidHouseError(f"it has {object_count:,} objects, and the limit is {MAX_OBJECTS:,}")
    return house


def _describe_validation_error(validation_error: ValidationError, data: bytes) -> str:
    error = validation_error.errors(include_url=False, include_input=False)[0]
    field = ".".join(map(str, error["loc"]))
    if b"\0" in data:
        return "it holds NUL bytes, as UTF-16 does; save it as UTF-8"
    if not field and (data.strip() == b"{" or data.lstrip().startswith(b"[")):
        return "it is not one whole house; a file with a list, or with a house over many lines, must end in .json"
    if error["type"] == "json_invalid":
        hint = "; a file with a house on each line must end in .jsonl" if "trailing characters" in error["msg"] else ""
        return f"it is not valid JSON ({error['ctx']['error']}){hint}"
    if not field:
        return "it is not a JSON object"
    if error["type"] == "too_long":
        return f"`{field}` has more than {error['ctx']['max_length']:,} items, which is the limit"
    return f"it has no `{field}`" if error["type"] == "missing" else f"`{field}`: {error['msg']}"
