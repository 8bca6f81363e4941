"""The data types of catalog entries, and the kinematics of their mechanisms.

All coordinates are in the entry's local frame: the origin is the center of its underside, and its front faces +x.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from datagen.world.geometry import XY, XYZ, Box


@dataclass(frozen=True)
class Finish:
    """A surface material: a color, multiplied by the named texture if there is one."""

    rgb: XYZ
    texture: str | None = None
    gloss: float = 0.0


class Part(NamedTuple):
    """One MuJoCo geom. It is rendered only if it has a `finish`, and collides only if it is `solid`."""

    shape: Literal["box", "sphere", "cylinder", "capsule", "ellipsoid", "mesh"]
    size: tuple[float, ...]  # MuJoCo geom size; for a mesh, its scale along x, y and z
    pos: XYZ
    finish: Finish | None
    solid: bool = False
    euler: XYZ = (0.0, 0.0, 0.0)  # MuJoCo's convention: intrinsic x, y, z
    mesh: str | None = None  # a key of the mesh catalog; meshes are never solid


class Surface(NamedTuple):
    """A horizontal rectangle that objects can rest on."""

    lo: XY
    hi: XY
    z: float


@dataclass(frozen=True)
class Mechanism:
    """The single moving part of a furniture item.

    Its joint position is 0 when closed or released, and `travel` when fully open or pressed.
    """

    name: Literal["drawer", "door", "lid", "button"]
    joint: Literal["slide", "hinge"]
    anchor: XYZ  # a point on the hinge
    axis: XYZ  # a unit vector, signed so that `travel` is positive
    travel: float
    bounds: Box  # of the moving part when closed, handle included
    handle: XYZ  # the point that the fingers pinch or push, when closed
    pinched: bool  # False if it is only pushed, like a button or a laptop lid
    mass_kg: float
    friction: float = 0.0  # joint frictionloss
    spring: float = 0.0  # joint stiffness, with the rest position at 0


class Compartment(NamedTuple):
    """The enclosed space behind a mechanism. Objects rest at height `box.lo[2]`."""

    box: Box
    moves: bool  # True for a drawer, whose compartment slides with it


@dataclass(frozen=True)
class Layout:
    """The geometry of a furniture item that planning needs. It is much cheaper to build than the parts."""

    blocks: tuple[Box, ...]  # their union contains every solid part, with the mechanism closed
    surfaces: tuple[Surface, ...] = ()
    mechanism: Mechanism | None = None
    compartment: Compartment | None = None


class Parts(NamedTuple):
    """The geoms of a furniture item."""

    fixed: Sequence[Part]
    moving: Sequence[Part] = ()  # the parts of the mechanism, in the closed position


@dataclass(frozen=True)
class FurnitureSpec:
    """The catalog data needed to read and score an episode, for one furniture item at its size."""

    noun: str
    tags: tuple[str, ...]  # listed in `datagen.world.catalog`
    layout: Layout


@dataclass(frozen=True)
class FurnitureKind:
    """A catalog entry for a kind of furniture."""

    name: str  # ProcTHOR's type name where there is one: DiningTable
    noun: str  # dining table
    lemma: str  # prefix of its body name: diningtable
    size: XYZ  # default depth, width and height
    build_layout: Callable[[XYZ], Layout]  # takes a size
    build_parts: Callable[[XYZ, int], Parts]  # takes a size and a style
    tags: frozenset[str] = frozenset()  # listed in `datagen.world.catalog`
    preferred_room_kinds: tuple[str, ...] = ()  # room kinds to try first when adding it to a house


class Grasp(NamedTuple):
    """A top-down grasp, with the fingers closing along the object's y axis."""

    pos: XYZ  # midpoint between the finger pads
    width: float  # object width between the pads


@dataclass(frozen=True)
class ObjectSpec:
    """The catalog data needed to read and score an episode, for one object."""

    noun: str  # alarm clock
    plural: str
    size: XYZ  # of its bounding box at rest, centered above the origin
    grasp: Grasp
    rolls: bool  # needs rolling friction


@dataclass(frozen=True)
class ObjectKind(ObjectSpec):
    """A catalog entry for a kind of graspable object."""

    name: str  # the category in rows: Alarm_Clock
    lemma: str
    mass_kg: float
    build_parts: Callable[[int], Sequence[Part]]  # takes a style
    style_specs: tuple[ObjectSpec, ...] = ()  # set if the styles differ in shape; the kind's own spec then bounds them
    looks_like: tuple[str, ...] = ()  # categories that it is easily mistaken for
    synonyms: tuple[str, ...] = ()  # other phrases that an answer may call it

    def get_style_spec(self, style: int) -> ObjectSpec:
        return self.style_specs[style % len(self.style_specs)] if self.style_specs else self


def transform_mechanism_point(mechanism: Mechanism, point: XYZ, joint_position: float) -> XYZ:
    """Return the position of `point`, a point of the moving part, at `joint_position`, in the furniture's frame."""
    ax, ay, az = mechanism.axis
    if mechanism.joint == "slide":
        return point[0] + ax * joint_position, point[1] + ay * joint_position, point[2] + az * joint_position
    x, y, z = (coordinate - anchor for coordinate, anchor in zip(point, mechanism.anchor, strict=True))
    cos, sin = math.cos(joint_position), math.sin(joint_position)
    axial_term = (ax * x + ay * y + az * z) * (1 - cos)
    return (
        mechanism.anchor[0] + x * cos + (ay * z - az * y) * sin + ax * axial_term,
        mechanism.anchor[1] + y * cos + (az * x - ax * z) * sin + ay * axial_term,
        mechanism.anchor[2] + z * cos + (ax * y - ay * x) * sin + az * axial_term,
    )


def has_vertical_hinge(mechanism: Mechanism) -> bool:
    """Return whether `mechanism` rotates about a vertical axis, as a door does."""
    return mechanism.joint == "hinge" and abs(mechanism.axis[2]) > 0.5
