"""A house as plain data. Lengths are in meters, angles are in radians, and z is up."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple

import shapely
from pydantic import Field

from datagen.world.design.specs import Finish, FurnitureSpec, ObjectSpec
from datagen.world.geometry import XY, XYZ, transform_to_world

STYLE_COUNT = 1000  # Styles are sampled from range(STYLE_COUNT).


class BasePose(NamedTuple):
    """The pose of the robot's base, in the world frame."""

    x: float
    y: float
    yaw: float


class PlacementPose(NamedTuple):
    """A resting pose of an object: the point under its origin, in the world frame with every fixture closed."""

    pos: XYZ
    yaw: float
    support: str  # the furniture that it is on or in


@dataclass(frozen=True)
class Room:
    id: int
    kind: str  # kitchen, living room, bedroom, bathroom, ...
    name: str  # follows "the" in sentences, and is unique in the house: "bedroom with blue walls"
    polygon: tuple[XY, ...]  # counterclockwise, along the center lines of the walls
    floor: Finish
    wall: Finish

    @cached_property
    def shape(self) -> shapely.Polygon:
        return shapely.Polygon(self.polygon)

    @property
    def center(self) -> XY:
        """The center of the room's bounding box."""
        x0, y0, x1, y1 = self.shape.bounds
        return (x0 + x1) / 2, (y0 + y1) / 2

    @property
    def edges(self) -> list[tuple[XY, XY]]:
        return list(pairwise((*self.polygon, self.polygon[0])))

    def contains(self, point: XY) -> bool:
        return bool(shapely.intersects_xy(self.shape, *point))


@dataclass(frozen=True)
class Door:
    """An opening in the walls from `a` to `b`. The front door has the same room twice in `rooms`, and stays closed."""

    rooms: tuple[int, int]
    a: XY
    b: XY
    open_plan: bool = False  # no frame and no lintel


@dataclass(frozen=True)
class Window:
    room: int
    a: XY
    b: XY
    sill: float
    top: float


@dataclass(frozen=True)
class Furniture:
    """A static body on the floor, on a wall or on other furniture. Its front faces local +x."""

    name: str  # body name in scene.xml
    kind: str  # a key of the furniture catalog
    room: int
    pos: XYZ  # center of its underside
    yaw: float
    size: XYZ  # depth, width, height
    style: int = 0  # selects colors and trim; never changes the collision geometry
    on: str | None = None  # the furniture that it stands on
    starts_open: bool = False
    spec: FurnitureSpec | None = field(default=None, hash=False)  # set in a dataset: the spec at generation
    # A lamp around the button shows while it is pressed. `house.json` omits the field if it is false.
    has_lamp: Annotated[bool, Field(exclude_if=lambda has_lamp: not has_lamp)] = False

    def transform_to_world(self, local: XYZ) -> XYZ:
        return transform_to_world(local, self.pos, self.yaw)

    @property
    def corners(self) -> list[XY]:
        """The corners of the footprint, counterclockwise, starting with the two front corners."""
        signs = (1, -1), (1, 1), (-1, 1), (-1, -1)
        return [self.transform_to_world((i * self.size[0] / 2, j * self.size[1] / 2, 0.0))[:2] for i, j in signs]


@dataclass(frozen=True)
class SceneObject:
    """A body with a free joint."""

    name: str  # body name in scene.xml
    category: str  # a key of the object catalog
    room: int | None  # None while it is hidden outside the house
    pos: XYZ  # center of its underside
    yaw: float
    style: int = 0
    on: str | None = None  # the furniture that it starts on
    spec: ObjectSpec | None = None  # set in a dataset: the spec at generation


@dataclass(frozen=True)
class HouseEdit:
    """One difference between an episode's house and its source house."""

    change: Literal["added", "moved", "resized", "removed"]
    name: str
    reason: str


@dataclass(frozen=True)
class House:
    name: str
    rooms: tuple[Room, ...]
    doors: tuple[Door, ...]
    furniture: tuple[Furniture, ...]
    objects: tuple[SceneObject, ...]
    windows: tuple[Window, ...] = ()
    edits: tuple[HouseEdit, ...] = ()

    @cached_property
    def furniture_by_name(self) -> dict[str, Furniture]:
        return {item.name: item for item in self.furniture}

    @cached_property
    def objects_by_name(self) -> dict[str, SceneObject]:
        return {obj.name: obj for obj in self.objects}

    def get_room(self, room_id: int) -> Room:
        return next(room for room in self.rooms if room.id == room_id)
