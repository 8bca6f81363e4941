"""The compiled MuJoCo model of a house, with lookups from names to indices and poses."""

import math
from collections.abc import Iterator
from pathlib import Path

import mujoco
import numpy as np

from datagen.constants import CAMERAS, FRAME_DURATION_S
from datagen.dataset import layout
from datagen.dataset.parsing import wrap_read_errors
from datagen.sim import robot
from datagen.sim.kinematics import KinematicTree, compute_attached_poses
from datagen.sim.mjcf import build_scene_xml, get_joint_name
from datagen.utils.frame_table import FrameArray, FrameTableBuilder, iter_batches
from datagen.world.catalog import get_layout
from datagen.world.design.specs import Mechanism
from datagen.world.house import House


class Scene:
    def __init__(self, model: mujoco.MjModel, house: House) -> None:
        self.model = model
        self.house = house
        self.substep_count = round(FRAME_DURATION_S / model.opt.timestep)
        self.mechanisms: dict[str, Mechanism] = {
            furniture.name: mechanism for furniture in house.furniture if (mechanism := get_layout(furniture).mechanism)
        }
        self.qpos_addresses = {
            name: int(model.joint(get_joint_name(name)).qposadr[0])
            for name in (*self.mechanisms, *house.objects_by_name)
        }
        """The `qpos` index of each mechanism's joint, and of the start of each object's pose."""
        self.geom_root_body_ids = model.body_rootid[model.geom_bodyid]  # each geom's top-level body
        self.robot_geom_mask = self.geom_root_body_ids == model.body(robot.BASE_BODY).id
        self.finger_geom_mask = np.isin(model.geom_bodyid, [model.body(name).id for name in robot.FINGER_BODIES])
        self._gripper_site = model.site(robot.GRIPPER_SITE)
        self._gripper_tree = KinematicTree(model, [int(self._gripper_site.bodyid[0])])

    @classmethod
    def write_and_load(cls, house: House, *directories: Path) -> Scene:
        """Write the MJCF of `house` to all `directories`, and load the scene from the first.

        The XML rounds numbers, so the simulated model must be the one that is loaded from the file.
        """
        xml = build_scene_xml(house)
        for directory in directories:
            directory.mkdir(parents=True, exist_ok=True)
            (directory / layout.SCENE_FILE).write_text(xml, encoding="utf-8")
        return cls(mujoco.MjModel.from_xml_path(str(directories[0] / layout.SCENE_FILE)), house)

    @classmethod
    def load(cls, directory: Path, house: House) -> Scene:
        # MuJoCo raises KeyError if the model lacks a body that `house` names.
        with wrap_read_errors(directory / layout.SCENE_FILE, error_types=(ValueError, KeyError)) as path:
            return cls(mujoco.MjModel.from_xml_path(str(path)), house)

    def get_geom_name(self, geom: int) -> str:
        """Return the name of `geom`, or of its body if it is unnamed."""
        return str(self.model.geom(geom).name or self.model.body(self.model.geom_bodyid[geom]).name)

    def get_object_pose(self, qpos: FrameArray, obj: str) -> np.ndarray:
        """Return the position and quaternion (..., 7) of `obj` in `qpos` (..., nq)."""
        return qpos[..., self.qpos_addresses[obj] : self.qpos_addresses[obj] + 7]

    def compute_gripper_poses(self, qpos: np.ndarray) -> np.ndarray:
        """Return the poses (T, 7) of the point between the pads. The fingers point along z and close along y."""
        return compute_attached_poses(
            self._gripper_tree.compute_poses(qpos)[0], self._gripper_site.pos, self._gripper_site.quat
        )

    def iter_world_poses(self, qpos: FrameArray) -> Iterator[tuple[str, np.ndarray]]:
        """Yield the name and world poses (T, 7) of `base`, `gripper`, the cameras and the movable bodies in `qpos`.

        Quaternions are w first. A camera looks along its -z axis, with x to the right and y up.
        """
        builder = FrameTableBuilder()
        for batch in iter_batches(qpos):
            poses = self._compute_articulated_poses(batch)
            builder.append_rows(np.hstack(list(poses.values())))
        table = builder.build_table()
        for index, name in enumerate(poses):
            yield name, table[:, 7 * index : 7 * index + 7]
        for name in self.house.objects_by_name:
            yield name, self.get_object_pose(qpos, name)

    def _compute_articulated_poses(self, qpos: np.ndarray) -> dict[str, np.ndarray]:
        model = self.model
        mounts = {name: model.camera(name) for name in CAMERAS} | {robot.GRIPPER_SITE: self._gripper_site}
        moving_bodies = [model.body(f"{name}_{mechanism.name}") for name, mechanism in self.mechanisms.items()]
        body_ids = {"base": model.body(robot.BASE_BODY).id} | {body.name: body.id for body in moving_bodies}
        body_ids |= {name: int(mount.bodyid[0]) for name, mount in mounts.items()}
        poses = dict(zip(body_ids, KinematicTree(model, list(body_ids.values())).compute_poses(qpos), strict=True))
        return poses | {
            name: compute_attached_poses(poses[name], mount.pos, mount.quat) for name, mount in mounts.items()
        }

    def compute_intrinsics(self, camera: str, width: int = 640, height: int = 480) -> np.ndarray:
        """Return the pinhole matrix (3, 3) of `camera`: x right, y down, z forward, origin at the top left corner."""
        focal_length = height / 2 / math.tan(math.radians(self.model.camera(camera).fovy[0]) / 2)
        return np.array([[focal_length, 0, width / 2], [0, focal_length, height / 2], [0, 0, 1]])
