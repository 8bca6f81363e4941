"""The robot's MJCF: a Franka Panda on a holonomic pedestal, with three cameras."""

import math
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from datagen.constants import CAMERAS
from datagen.sim.xml_elements import COLLISION_GEOM_GROUP, VISUAL_GEOM_GROUP, AttributeValue, add_element
from datagen.world import kinematics
from datagen.world.house import XYZ

BASE_BODY = "robot_base"
GRIPPER_SITE = "gripper"
FINGER_BODIES = ("left_finger", "right_finger")
BASE_JOINTS = ("base_x", "base_y", "base_theta")
PANDA_MESH_NAMES = (*(f"link{i}" for i in range(8)), "hand", "finger")
FINGER_QPOS_INDEX = 10  # qpos starts with the base, the arm and the two fingers
# A gripper action is the target position of one finger, in meters.
GRIPPER_OPEN_M = kinematics.MAX_GRIPPER_OPENING_M / 2
GRIPPER_CLOSED_M = -0.02

_SERVO_LAG_S = 0.08  # kv / kp; equal for all joints, so that the base and arm stay synchronized
_HALF_PI = math.pi / 2


class _Link(NamedTuple):
    pos: XYZ
    twist: float  # about x
    mass_kg: float
    center_of_mass: XYZ
    capsules: tuple[tuple[float, ...], ...]  # radius, from, to


_LINKS = (
    _Link((0, 0, kinematics.SHOULDER_M), 0, 4.97, (0, -0.03, -0.06), ((0.06, 0, 0, -0.19, 0, -0.06, 0),)),
    _Link((0, 0, 0), -_HALF_PI, 0.65, (0, -0.03, 0.03), ((0.06, 0, 0, 0.06, 0, -0.17, 0),)),
    _Link((0, -kinematics.UPPER_ARM_M, 0), _HALF_PI, 3.23, (0.03, 0.04, -0.06), ((0.06, 0, 0, -0.1, 0.0825, 0.05, 0),)),
    _Link((kinematics.ELBOW_M, 0, 0), _HALF_PI, 3.59, (-0.05, 0.1, 0.03), ((0.06, 0, 0, 0.05, -0.0825, 0.11, 0),)),
    _Link(
        (-kinematics.ELBOW_M, kinematics.FOREARM_M, 0),
        -_HALF_PI,
        1.23,
        (0, 0.04, -0.04),
        ((0.055, 0, 0, -0.24, 0, 0.03, -0.16), (0.045, 0, 0.06, -0.14, 0, 0.08, 0)),
    ),
    _Link((0, 0, 0), _HALF_PI, 1.67, (0.06, 0, 0), ((0.048, 0, 0, 0, 0.088, 0.025, 0),)),
    _Link((kinematics.WRIST_M, 0, 0), _HALF_PI, 0.74, (0.01, 0, 0.06), ((0.044, 0, 0, 0.02, 0, 0, 0.08),)),
)
_MATERIALS = {
    "robot_white": (0.93, 0.93, 0.92),
    "robot_dark": (0.13, 0.14, 0.16),
    "robot_grey": (0.42, 0.45, 0.5),
}


def add_robot(root: Element, asset: Element, world: Element) -> None:
    for name, rgb in _MATERIALS.items():
        add_element(asset, "material", name=name, rgba=(*rgb, 1), specular=0.3, shininess=0.4)
    for mesh in PANDA_MESH_NAMES:
        add_element(asset, "mesh", name=f"panda_{mesh}", file=f"panda/{mesh}.stl", inertia="shell")
    body = _add_base(world)
    body = add_element(body, "body", name="link0", pos=(0, 0, kinematics.ARM_MOUNT_HEIGHT_M), gravcomp=1)
    _add_visual_geom(body, "robot_white", type="mesh", mesh="panda_link0")
    for i, link in enumerate(_LINKS):
        body = add_element(body, "body", name=f"link{i + 1}", pos=link.pos, euler=(link.twist, 0, 0), gravcomp=1)
        add_element(
            body, "inertial", pos=link.center_of_mass, mass=link.mass_kg, diaginertia=[0.006 * link.mass_kg] * 3
        )
        limits = kinematics.JOINT_LOWER_LIMITS[i], kinematics.JOINT_UPPER_LIMITS[i]
        add_element(body, "joint", name=f"joint{i + 1}", range=limits, armature=0.9 if i < 4 else 0.5)
        _add_visual_geom(body, "robot_white", type="mesh", mesh=f"panda_link{i + 1}")
        for radius, *endpoints in link.capsules:
            _add_collision_geom(body, type="capsule", size=radius, fromto=endpoints)
    _add_hand(body)
    add_element(
        add_element(root, "equality"),
        "joint",
        joint1=FINGER_BODIES[0],
        joint2=FINGER_BODIES[1],
        solref=(0.016, 1),
        solimp=(0.95, 0.99, 0.001),
    )
    _add_servos(add_element(root, "actuator"))


def _add_base(world: Element) -> Element:
    base = add_element(world, "body", name=BASE_BODY)
    add_element(base, "inertial", pos=(0, 0, 0.25), mass=60, diaginertia=(3, 3, 2))
    add_element(base, "joint", name=BASE_JOINTS[0], type="slide", axis=(1, 0, 0))
    add_element(base, "joint", name=BASE_JOINTS[1], type="slide", axis=(0, 1, 0))
    add_element(base, "joint", name=BASE_JOINTS[2], axis=(0, 0, 1))
    radius = kinematics.BASE_RADIUS_M
    top = kinematics.ARM_MOUNT_HEIGHT_M
    _add_collision_geom(base, type="cylinder", size=(radius, top / 2 - 0.02), pos=(0, 0, top / 2 + 0.02))
    _add_visual_geom(base, "robot_dark", type="cylinder", size=(radius, 0.1), pos=(0, 0, 0.115))
    _add_visual_geom(base, "robot_grey", type="cylinder", size=(0.15, 0.23), pos=(0, 0, 0.445))
    _add_visual_geom(base, "robot_dark", type="cylinder", size=(0.19, 0.0125), pos=(0, 0, top - 0.0125))
    camera_x, camera_y, camera_z = kinematics.EXO_CAMERA_POS
    for camera, side in zip(CAMERAS[:2], (1, -1), strict=True):
        yaw = -side * kinematics.EXO_TOE_IN_RAD
        forward = np.array([math.cos(yaw), math.sin(yaw), -math.tan(kinematics.EXO_PITCH_RAD)])
        right = np.array([math.sin(yaw), -math.cos(yaw), 0.0])
        axes = (*right, *np.cross(right, forward))
        add_element(
            base,
            "camera",
            name=camera,
            pos=(camera_x, side * camera_y, camera_z),
            xyaxes=axes,
            fovy=kinematics.EXO_FOVY_DEG,
        )
        mast_bend = (-0.12, side * 0.22, 1.2)
        mast_top = (camera_x - 0.045, side * camera_y, camera_z)
        _add_visual_geom(base, "robot_dark", type="capsule", size=0.011, fromto=(-0.13, side * 0.12, top, *mast_bend))
        _add_visual_geom(base, "robot_dark", type="capsule", size=0.011, fromto=(*mast_bend, *mast_top))
        _add_visual_geom(base, "robot_grey", type="box", size=(0.018, 0.03, 0.018), pos=mast_top)
    return base


def _add_hand(link7: Element) -> None:
    hand = add_element(
        link7, "body", name="hand", pos=(0, 0, kinematics.FLANGE_M), euler=(0, 0, -math.pi / 4), gravcomp=1
    )
    add_element(hand, "inertial", pos=(0, 0, 0.03), mass=0.73, diaginertia=(0.0025, 0.001, 0.0017))
    _add_visual_geom(hand, "robot_white", type="mesh", mesh="panda_hand")
    palm_z = kinematics.FLANGE_TO_PADS_M - kinematics.PALM_ABOVE_PADS_M
    _add_collision_geom(hand, type="box", size=(0.028, 0.102, 0.032), pos=(0, 0, palm_z - 0.033))
    add_element(hand, "site", name=GRIPPER_SITE, pos=(0, 0, kinematics.FLANGE_TO_PADS_M), group=5)
    pitch = math.radians(12)
    axes = 0, 1, 0, math.cos(pitch), 0, math.sin(pitch)
    add_element(hand, "camera", name=CAMERAS[2], pos=(0.079, 0, 0.02), xyaxes=axes, fovy=82)
    _add_visual_geom(hand, "robot_dark", type="box", size=(0.028, 0.02, 0.009), pos=(0.055, 0, 0.0))
    for name, yaw in zip(FINGER_BODIES, (0, math.pi), strict=True):
        finger = add_element(hand, "body", name=name, pos=(0, 0, 0.0584), euler=(0, 0, yaw), gravcomp=1)
        add_element(finger, "inertial", pos=(0, 0.01, 0.025), mass=0.015, diaginertia=(3e-6, 3e-6, 1e-6))
        add_element(
            finger,
            "joint",
            name=name,
            type="slide",
            axis=(0, 1, 0),
            range=(0, GRIPPER_OPEN_M),
            damping=30,
            armature=0.5,
        )
        _add_visual_geom(finger, "robot_dark", type="mesh", mesh="panda_finger")
        _add_collision_geom(finger, type="box", size=(0.01, 0.0105, 0.014), pos=(0, 0.0135, 0.022))
        _add_collision_geom(
            finger,
            type="box",
            size=(kinematics.FINGERTIP_OFFSET_M, 0.006, kinematics.FINGERTIP_OFFSET_M),
            pos=(0, 0.006, kinematics.FLANGE_TO_PADS_M - 0.0584),
            condim=4,
            priority=1,
            friction=(1.2, 0.02, 0.0001),
            solref=(0.016, 1),
            solimp=(0.95, 0.99, 0.001),
        )


def _add_servos(actuator: Element) -> None:
    """Add the position actuators. They are stateless, so `qpos`, `qvel` and `ctrl` suffice to resume a simulation.

    The gains are low enough to smooth the steps between 25 Hz actions, which would shake objects out of the gripper.
    """
    base = zip(BASE_JOINTS, (36_000, 36_000, 3000), (1500, 1500, 300), strict=True)
    arm = ((f"joint{i + 1}", *((1200, 87) if i < 4 else (250, 12))) for i in range(7))
    for joint, kp, force_limit in (*base, *arm):
        servo: dict[str, AttributeValue] = {
            "kp": kp,
            "kv": kp * _SERVO_LAG_S,
            "forcerange": (-force_limit, force_limit),
        }
        add_element(
            actuator, "position", name=joint, joint=joint, inheritrange=None if joint in BASE_JOINTS else 1, **servo
        )
    gripper_range = GRIPPER_CLOSED_M, GRIPPER_OPEN_M
    add_element(
        actuator,
        "position",
        name=GRIPPER_SITE,
        joint=FINGER_BODIES[0],
        kp=2000,
        ctrlrange=gripper_range,
        forcerange=(-50, 50),
    )


def _add_visual_geom(body: Element, material: str, **attributes: AttributeValue) -> None:
    add_element(body, "geom", material=material, group=VISUAL_GEOM_GROUP, contype=0, conaffinity=0, **attributes)


def _add_collision_geom(body: Element, **attributes: AttributeValue) -> None:
    """Add a geom that collides with everything except the robot itself."""
    add_element(body, "geom", group=COLLISION_GEOM_GROUP, contype=0, conaffinity=1, **attributes)
