"""Builds the MJCF document of a house and the robot."""

import math
import zlib
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element, indent, tostring

import numpy as np

from datagen.sim.robot import add_robot
from datagen.sim.xml_elements import COLLISION_GEOM_GROUP, VISUAL_GEOM_GROUP, AttributeValue, add_element
from datagen.world.building_shell import build_shell_parts
from datagen.world.catalog import FURNITURE, MESHES, OBJECTS, TEXTURES, get_layout
from datagen.world.design.specs import Mechanism, Part
from datagen.world.furniture.appliances import build_button_lamp
from datagen.world.house import XYZ, Finish, Furniture, House, SceneObject
from datagen.world.library_record import LIBRARY_ASSET_PREFIX
from datagen.world.lighting import LightingPreset, apply_light_tint, get_light_position, get_lighting_preset

ASSETS_RELATIVE_PATH = "../../../assets"
_COLLISION_JITTER_M = 1e-4
_COLLISION_JITTER_RAD = math.radians(0.25)
_FOOT_SIZE_FRACTION = 0.22
_FOOT_HALF_HEIGHT_M = 0.002


def get_joint_name(furniture: str) -> str:
    return f"{furniture}_joint"


def get_lamp_name(appliance: str) -> str:
    return f"{appliance}_lamp"


def build_scene_xml(house: House) -> str:
    root = Element("mujoco", model=house.name)
    asset_directories = {"meshdir": ASSETS_RELATIVE_PATH, "texturedir": ASSETS_RELATIVE_PATH}
    add_element(
        root,
        "compiler",
        angle="radian",
        inertiagrouprange=(COLLISION_GEOM_GROUP, COLLISION_GEOM_GROUP),
        usethread="false",
        **asset_directories,
    )
    # The default pyramidal friction cone lets round objects slip out of the gripper.
    option = add_element(root, "option", timestep=0.008, integrator="implicitfast", cone="elliptic", impratio=100)
    # Few bodies are awake at a time, so a dense Jacobian is faster.
    option.attrib |= {"sleep_tolerance": "0.001", "jacobian": "dense"}
    add_element(option, "flag", sleep="enable")  # Sleeping bodies make a furnished house cheap to simulate.
    add_element(root, "size", memory="32M")
    add_element(root, "statistic", extent=2, center=(0, 0, 1))
    visual = add_element(root, "visual")
    add_element(visual, "map", znear=0.005, zfar=30)
    add_element(visual, "headlight", ambient=(0.5, 0.5, 0.5), diffuse=(0.25, 0.25, 0.25), specular=(0, 0, 0))
    add_element(add_element(root, "default"), "geom", solref=(0.016, 1))
    builder = _MjcfBuilder(root, get_lighting_preset(house))
    add_robot(root, builder.asset, builder.world)
    builder.add_shell(house)
    for furniture in house.furniture:
        builder.add_furniture(furniture)
    for scene_object in house.objects:
        builder.add_object(scene_object, house.name)
    indent(root, " ")
    return tostring(root, encoding="unicode") + "\n"


class _MjcfBuilder:
    def __init__(self, root: Element, lighting: LightingPreset) -> None:
        self._lighting = lighting
        self.asset = add_element(root, "asset")
        self.world = add_element(root, "worldbody")
        self._contact = add_element(root, "contact")
        self._materials: dict[tuple[Finish, bool], str] = {}
        self._meshes: dict[tuple[str, tuple[float, ...]], str] = {}
        self._textures: set[str] = set()

    def add_shell(self, house: House) -> None:
        add_element(
            self.world, "geom", name="ground", type="plane", size=(0, 0, 1), group=COLLISION_GEOM_GROUP, conaffinity=0
        )
        self._add_static_body("shell", build_shell_parts(house))
        for room in house.rooms:
            light = {"diffuse": (0.45, 0.44, 0.42), "specular": (0.05, 0.05, 0.05), "attenuation": (1, 0, 0.06)}
            add_element(
                self.world,
                "light",
                pos=get_light_position(room, house),
                dir=(0, 0, -1),
                cutoff=89,
                exponent=0,
                castshadow="false",
                **light,
            )

    def add_furniture(self, furniture: Furniture) -> None:
        parts = FURNITURE[furniture.kind].build_parts(furniture.size, furniture.style)
        mechanism = get_layout(furniture).mechanism
        pose_attributes = {"pos": furniture.pos, "euler": (0, 0, furniture.yaw)}
        if mechanism is None:
            self._add_static_body(furniture.name, [*parts.fixed, *parts.moving], **pose_attributes)
            return
        body = add_element(self.world, "body", name=furniture.name, **pose_attributes)
        self._add_parts(body, parts.fixed, fixed=True)
        name = f"{furniture.name}_{mechanism.name}"
        moving_body = add_element(body, "body", name=name, gravcomp=1 if mechanism.name == "lid" else None)
        _add_inertial(moving_body, mechanism.mass_kg, *mechanism.bounds)
        add_element(
            moving_body,
            "joint",
            name=get_joint_name(furniture.name),
            type=mechanism.joint,
            pos=mechanism.anchor,
            axis=mechanism.axis,
            range=(0, mechanism.travel),
            frictionloss=mechanism.friction,
            stiffness=mechanism.spring,
            damping=mechanism.friction * 0.3 + mechanism.spring * 0.02,
            armature=0.01 if mechanism.joint == "hinge" else 0.05,
        )
        self._add_parts(moving_body, parts.moving, fixed=False)
        add_element(self._contact, "exclude", body1=furniture.name, body2=name)
        if furniture.has_lamp:
            self._add_button_lamp(furniture, mechanism, body, moving_body)

    def _add_button_lamp(self, appliance: Furniture, button: Mechanism, body: Element, button_body: Element) -> None:
        lamp, cover = build_button_lamp(appliance.size, button)
        assert lamp.finish is not None
        name = get_lamp_name(appliance.name)
        add_element(self.asset, "material", name=name, rgba=(*lamp.finish.rgb, 1), emission=1)
        self._add_geom(body, lamp, name=name, group=VISUAL_GEOM_GROUP, material=name, contype=0, conaffinity=0)
        self._add_visual_geoms(button_body, [cover])

    def add_object(self, scene_object: SceneObject, house_name: str) -> None:
        object_spec = OBJECTS[scene_object.category]
        body = add_element(
            self.world, "body", name=scene_object.name, pos=scene_object.pos, euler=(0, 0, scene_object.yaw)
        )
        add_element(body, "freejoint", name=get_joint_name(scene_object.name))
        parts = object_spec.build_parts(scene_object.style)
        solid_parts = [part for part in parts if part.solid]
        rolling_attributes: dict[str, AttributeValue] = (
            {"condim": 6, "friction": (1, 0.01, 0.005)} if object_spec.rolls else {}
        )
        # Jitter the collision geoms. Otherwise the low-order digits of a pose would reveal when the object was placed.
        x, y, z = (
            np.random.default_rng(zlib.crc32(f"{house_name}/{scene_object.name}".encode())).uniform(-1, 1, 3).tolist()
        )
        collision_frame = add_element(
            body,
            "frame",
            pos=(0, 0, z * _COLLISION_JITTER_M),
            euler=(x * _COLLISION_JITTER_RAD, y * _COLLISION_JITTER_RAD, 0),
        )
        # A flat foot rights a round object, which would otherwise keep its tilt from the gripper.
        if object_spec.rolls:
            foot_size = (
                object_spec.size[0] * _FOOT_SIZE_FRACTION,
                object_spec.size[1] * _FOOT_SIZE_FRACTION,
                _FOOT_HALF_HEIGHT_M,
            )
            add_element(
                collision_frame,
                "geom",
                type="box",
                size=foot_size,
                pos=(0, 0, _FOOT_HALF_HEIGHT_M),
                group=COLLISION_GEOM_GROUP,
                mass=0,
            )
            collision_frame = add_element(collision_frame, "frame", pos=(0, 0, _FOOT_HALF_HEIGHT_M / 2))
        for part, mass_fraction in zip(solid_parts, _compute_volume_fractions(solid_parts), strict=True):
            self._add_geom(
                collision_frame,
                part,
                group=COLLISION_GEOM_GROUP,
                mass=object_spec.mass_kg * mass_fraction,
                **rolling_attributes,
            )
        self._add_visual_geoms(body, parts)

    def _add_static_body(self, name: str, parts: Sequence[Part], **pose_attributes: AttributeValue) -> None:
        """Add the visual geoms to a new body, and the collision geoms to the world body.

        MuJoCo's broad phase does not have to sort the geoms of the world body.
        """
        self._add_visual_geoms(add_element(self.world, "body", name=name, **pose_attributes), parts)
        frame = add_element(self.world, "frame", **pose_attributes)
        for index, part in enumerate(part for part in parts if part.solid):
            self._add_geom(frame, part, name=f"{name}_solid{index}", group=COLLISION_GEOM_GROUP, conaffinity=0)

    def _add_visual_geoms(self, body: Element, parts: Iterable[Part]) -> None:
        self._add_parts(body, (part._replace(solid=False) for part in parts if part.finish), fixed=True)

    def _add_parts(self, body: Element, parts: Iterable[Part], fixed: bool) -> None:
        for part in parts:
            self._add_geom(
                body,
                part,
                group=VISUAL_GEOM_GROUP if part.finish else COLLISION_GEOM_GROUP,
                material=self._register_material(apply_light_tint(part.finish, self._lighting), part.mesh)
                if part.finish
                else None,
                contype=None if part.solid else 0,
                conaffinity=None if part.solid and not fixed else 0,
            )

    def _add_geom(self, body: Element, part: Part, **attributes: AttributeValue | None) -> None:
        shape: dict[str, AttributeValue] = (
            {"mesh": self._register_mesh(part.mesh, part.size)} if part.mesh else {"size": part.size}
        )
        add_element(
            body,
            "geom",
            type=part.shape,
            pos=part.pos,
            euler=part.euler if any(part.euler) else None,
            **shape,
            **attributes,
        )

    def _register_mesh(self, mesh: str, scale: tuple[float, ...]) -> str:
        if (mesh, scale) not in self._meshes:
            name = self._meshes[mesh, scale] = f"{mesh}_{len(self._meshes)}"
            add_element(
                self.asset,
                "mesh",
                name=name,
                file=_get_asset_path("meshes", f"{mesh}.obj"),
                scale=scale,
                inertia="shell",
            )
        return self._meshes[mesh, scale]

    def _register_material(self, finish: Finish, mesh: str | None) -> str:
        has_uv = bool(finish.texture and mesh and (_is_imported(mesh) or MESHES[mesh]().uv is not None))
        if (finish, has_uv) not in self._materials:
            name = self._materials[finish, has_uv] = f"finish_{len(self._materials)}"
            texture_attributes = self._register_texture(finish.texture, has_uv) if finish.texture else {}
            add_element(
                self.asset,
                "material",
                name=name,
                rgba=(*finish.rgb, 1),
                specular=finish.gloss,
                shininess=0.5,
                **texture_attributes,
            )
        return self._materials[finish, has_uv]

    def _register_texture(self, texture: str, has_uv: bool) -> dict[str, AttributeValue]:
        """Add the `texture` asset if it is new, and return the material attributes that use it.

        A uniform texture repeats `texrepeat` times per two meters, and would stretch the UV coordinates of a mesh that
        `has_uv`.
        """
        if texture not in self._textures:
            self._textures.add(texture)
            add_element(
                self.asset, "texture", name=texture, type="2d", file=_get_asset_path("textures", f"{texture}.png")
            )
        repeat = 1 if _is_imported(texture) else (1 if has_uv else 2) / TEXTURES[texture].tile_size_m
        return {"texture": texture, "texuniform": "false" if has_uv else "true", "texrepeat": (repeat, repeat)}


def _is_imported(asset_name: str) -> bool:
    return asset_name.startswith(LIBRARY_ASSET_PREFIX)


def _get_asset_path(directory: str, file_name: str) -> str:
    return file_name if _is_imported(file_name) else f"{directory}/{file_name}"


def _add_inertial(body: Element, mass_kg: float, lo: XYZ, hi: XYZ) -> None:
    """Add the inertia of a solid box with corners `lo` and `hi`."""
    x, y, z = ((b - a) ** 2 * mass_kg / 12 + 1e-6 for a, b in zip(lo, hi, strict=True))
    center = [(a + b) / 2 for a, b in zip(lo, hi, strict=True)]
    add_element(body, "inertial", pos=center, mass=mass_kg, diaginertia=(y + z, x + z, x + y))


def _compute_volume_fractions(parts: list[Part]) -> list[float]:
    """Return each part's fraction of the total volume, using bounding boxes, which suffices to distribute mass."""
    volumes = [part.size[0] ** (4 - len(part.size)) * math.prod(part.size[1:]) for part in parts]
    return [volume / sum(volumes) for volume in volumes]
