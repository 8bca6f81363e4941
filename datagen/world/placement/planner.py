"""Reserves poses and fixtures for an episode, and keeps every earlier reservation reachable as the house changes."""

import copy
import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from datagen.world import editing
from datagen.world.catalog import OBJECTS, get_layout
from datagen.world.geometry import Box, compute_overlap_mask, make_box_row, stack_rows
from datagen.world.house import XY, XYZ, BasePose, Furniture, House, PlacementPose, SceneObject
from datagen.world.kinematics import compute_palm_occlusion
from datagen.world.navigation.articulation import can_open_without_collision, find_articulation_pose
from datagen.world.navigation.base_pose_search import has_base_pose
from datagen.world.navigation.grid import CELL_SIZE_M, compute_clearance, is_reachable
from datagen.world.navigation.obstacles import compute_furniture_bounds, compute_object_box
from datagen.world.navigation.occupancy import OccupancyMap
from datagen.world.placement import pose_sampling
from datagen.world.placement.base_poses import (
    find_frontal_base_pose,
    find_nearby_grasp_base_pose,
    sample_free_base_pose,
)
from datagen.world.placement.furniture_sampling import iter_furniture_candidates
from datagen.world.placement.packing import (
    GRASP_ROW_WIDTH,
    GRASP_X,
    GRASP_Y,
    GRASP_Z,
    can_grasp,
    is_grasp_collision_free,
    make_grasp_row,
)
from datagen.world.placement.pose_sampling import PlacementRequest, is_in_compartment

_PARKING_OFFSET_M = 6.0
_MAX_FURNITURE_CANDIDATES = 24  # Poses tried per `add_furniture` call.
_MAX_PALM_OCCLUSION = 0.5
_ARTICULATION_MARGIN_M = 0.005
_MAX_LOST_AREA_M2 = 4.5  # A loss larger than one furniture item and its aisle means that floor was disconnected.

ReachabilityConstraint = Callable[[OccupancyMap], bool]
"""A predicate that an episode depends on. It is evaluated again whenever the occupancy map changes."""


class PlacementPlanner:
    """Edits `house` for an episode.

    A request that cannot be satisfied returns None or False and leaves the planner unchanged.
    """

    def __init__(self, house: House) -> None:
        self.house = house
        self.occupancy_map = OccupancyMap(house)  # Every reserved fixture is open in this map.
        self._constraints: tuple[ReachabilityConstraint, ...] = ()
        self._reserved_fixtures: frozenset[Furniture] = frozenset()
        self._grasp_rows = stack_rows([], GRASP_ROW_WIDTH)  # Of all reserved poses and objects.
        self._protected_names: frozenset[str] = frozenset()  # Bodies that are never removed as clutter.
        self._moved_poses: dict[str, PlacementPose] = {}

    def copy(self) -> PlacementPlanner:
        """Return an independent planner. A shallow copy suffices, because attributes are replaced, never mutated."""
        return copy.copy(self)

    def get_object_pose(self, name: str) -> PlacementPose:
        """Return the pose of object `name` after the moves planned so far. `self.house` keeps the poses of frame 0."""
        scene_object = self.house.objects_by_name[name]
        return self._moved_poses.get(name) or PlacementPose(scene_object.pos, scene_object.yaw, str(scene_object.on))

    def is_in_compartment(self, object_pose: PlacementPose) -> bool:
        return is_in_compartment(self.house.furniture_by_name[object_pose.support], object_pose)

    def move_object(self, name: str, pose: PlacementPose) -> None:
        """Record that object `name` moves to the reserved `pose`.

        Its previous pose stays reserved, so it can return.
        """
        self._moved_poses = {**self._moved_poses, name: pose}

    def remove_body(self, name: str, reason: str) -> None:
        """Remove the object or furniture `name`, with all bodies that it supports."""
        self._remove_bodies({name}, reason)

    def remove_clutter(self, furniture: str, reason: str) -> None:
        """Remove all unreserved bodies on `furniture`."""
        self._remove_bodies(self._get_clutter(furniture), reason)

    def add_object(self, category: str, pose: PlacementPose | None, style: int, name: str, reason: str) -> SceneObject:
        """Add and return an object at the reserved `pose`, or parked outside the house if `pose` is None."""
        if pose is None:
            x, y = self.occupancy_map.room_grid.origin
            parked_count = sum(scene_object.room is None for scene_object in self.house.objects)
            scene_object = SceneObject(
                name, category, None, (x - _PARKING_OFFSET_M, y + 0.4 * parked_count, 0.0), 0.0, style
            )
        else:
            scene_object = SceneObject(
                name, category, self.house.furniture_by_name[pose.support].room, pose.pos, pose.yaw, style, pose.support
            )
        self._add_body(scene_object, reason)
        return scene_object

    def add_furniture(
        self,
        kind: str,
        rng: np.random.Generator,
        room_ids: Sequence[int],
        reason: str,
        support_name: str | None = None,
        predicate: Callable[[Furniture], bool] | None = None,
    ) -> Furniture | None:
        """Add furniture of `kind` to the first of `room_ids` where it fits, and return it, or None.

        `support_name` selects the support of a tabletop kind, and `predicate` filters the candidates. Access to the new
        furniture's mechanism, if it has one, is reserved.
        """
        candidates = filter(
            predicate, iter_furniture_candidates(self.house, self.occupancy_map, kind, rng, room_ids, support_name)
        )
        for furniture in itertools.islice(candidates, _MAX_FURNITURE_CANDIDATES):
            trial = self.copy()
            if trial._try_add_furniture(furniture, reason):
                vars(self).update(vars(trial))
                return furniture
        return None

    def reserve_surface_poses(
        self, furniture: str, categories: PlacementRequest, rng: np.random.Generator, near_xy: XY | None = None
    ) -> list[PlacementPose] | None:
        """Reserve and return one pose per entry of `categories` on the surface or basket `furniture`, or None.

        The poses cluster around `near_xy` if it is given. Clutter is removed only if it obstructs a grasp.
        """
        clutter = self._get_clutter(furniture)
        boxes = self.occupancy_map.get_boxes_excluding(clutter)
        object_boxes = self._compute_object_boxes(excluded_names=clutter)
        packing = pose_sampling.sample_surface_poses(
            self.occupancy_map,
            self.house.furniture_by_name[furniture],
            categories,
            boxes,
            object_boxes,
            self._grasp_rows,
            rng,
            near_xy,
        )
        if packing is None:
            return None
        reason = f"to make room on {furniture}"
        obstructing_names = set()
        for name in clutter:
            clutter_boxes = self._get_body_boxes(name)
            if not all(is_grasp_collision_free(grasp_row, clutter_boxes) for grasp_row in packing.grasp_rows):
                obstructing_names.add(name)
        self._remove_bodies(obstructing_names, reason)
        if not _can_grasp(packing.grasp_rows, None, self.occupancy_map):
            # Tall clutter blocks the arm between a sampled pose and all of its base poses.
            self.remove_clutter(furniture, reason)
        self._reserve_grasps(packing.grasp_rows, furniture)
        return packing.poses

    def reserve_receptacle_poses(
        self,
        receptacle: str,
        categories: PlacementRequest,
        assume_empty: bool = False,
        rng: np.random.Generator | None = None,
    ) -> list[PlacementPose] | None:
        """Reserve access to `receptacle`, and return one reserved pose in it per entry of `categories`, or None.

        With `assume_empty`, the new poses may overlap poses that were reserved earlier.
        """
        trial = self.copy()
        if not trial.reserve_fixture_access(receptacle):
            return None
        furniture = trial.house.furniture_by_name[receptacle]
        reserved_rows = self._grasp_rows[:0] if assume_empty else self._grasp_rows
        packing = pose_sampling.sample_compartment_poses(trial.occupancy_map, furniture, categories, reserved_rows, rng)
        if packing is None:
            return None
        vars(self).update(vars(trial))
        self._reserve_grasps(packing.grasp_rows, receptacle, receptacle=furniture)
        return packing.poses

    def reserve_fixture_access(self, name: str, starts_open: bool = False) -> bool:
        """Reserve the space to operate the fixture `name` and leave it open, and return whether that succeeded.

        With `starts_open`, the fixture is open at frame 0.
        """
        furniture = self.house.furniture_by_name[name]
        mechanism = get_layout(furniture).mechanism
        if mechanism is None:
            return False
        if furniture not in self._reserved_fixtures:
            occupancy_map = self.occupancy_map
            if mechanism.name != "button":
                occupancy_map = occupancy_map.with_furniture(furniture, is_open=True)
            if not self._try_update_map(occupancy_map, partial(_can_operate, furniture)):
                return False
            self._reserved_fixtures |= {furniture}
            self._remove_bodies(self._find_objects_near_handle(furniture), f"to let the hand at {name}")
        if starts_open:
            self.house = editing.set_starts_open(self.house, name)
        self._protected_names |= {name}
        return True

    def reserve_object_grasp(self, name: str) -> bool:
        """Reserve a grasp of object `name` at its initial pose, and return whether that succeeded."""
        scene_object = self.house.objects_by_name[name]
        grasp_rows = np.array([make_grasp_row(scene_object.category, scene_object.pos, scene_object.yaw)])
        is_graspable = (
            scene_object.on is not None
            and scene_object.pos[2] > pose_sampling.MIN_SURFACE_HEIGHT_M
            and is_grasp_collision_free(grasp_rows[0], self._compute_object_boxes(excluded_names={name}))
        )
        if not (is_graspable and _can_grasp(grasp_rows, None, self.occupancy_map)):
            return False
        self._reserve_grasps(grasp_rows, name)
        return True

    def reserve_object_view(self, name: str) -> bool:
        """Reserve a base pose from which `exo_camera_1` sees object `name`, and return whether that succeeded."""
        scene_object = self.house.objects_by_name[name]
        x, y, z = scene_object.pos
        center = x, y, z + OBJECTS[scene_object.category].size[2] / 2
        if z >= 1.25 or not self._try_update_map(self.occupancy_map, partial(_can_view, center)):
            return False
        self._protected_names |= {name}
        return True

    def reserve_room_access(self, room_id: int) -> bool:
        """Reserve a reachable point near the center of room `room_id`, and return whether that succeeded."""
        center = self.occupancy_map.find_room_center(room_id)
        return center is not None and self._try_update_map(self.occupancy_map, partial(_is_base_position_free, center))

    def reserve_start_pose(self, rng: np.random.Generator, room_id: int | None = None) -> BasePose:
        """Reserve and return a random base pose in room `room_id`, or in any room if it is None."""
        return self._reserve_base_pose(sample_free_base_pose(self.occupancy_map, rng, room_id))

    def reserve_frontal_base_pose(self, furniture: str) -> BasePose | None:
        """Reserve and return the base pose that faces the front of `furniture`, or None if it is obstructed."""
        pose = find_frontal_base_pose(self.occupancy_map, self.house.furniture_by_name[furniture])
        return pose and self._reserve_base_pose(pose)

    def reserve_grasp_base_pose(self, pose: BasePose, category: str, object_pose: PlacementPose) -> BasePose | None:
        """Reserve and return a base pose near `pose` for grasping an object of `category` at `object_pose`.

        Return None if no such pose has nearly the yaw of `pose`, or if the palm would hide the grasp from the camera.
        """
        grasp_row = make_grasp_row(category, object_pose.pos, object_pose.yaw)
        base_pose = find_nearby_grasp_base_pose(
            self.occupancy_map, pose, (grasp_row[GRASP_X], grasp_row[GRASP_Y], grasp_row[GRASP_Z])
        )
        if base_pose is None:
            return None
        distance = math.dist(base_pose[:2], object_pose.pos[:2])
        if compute_palm_occlusion(0.0, distance, object_pose.yaw - base_pose.yaw) >= _MAX_PALM_OCCLUSION:
            return None
        return self._reserve_base_pose(base_pose)

    def _reserve_base_pose(self, pose: BasePose) -> BasePose:
        self._constraints += (partial(_is_base_position_free, pose[:2]),)
        return pose

    def _add_body(self, body: Furniture | SceneObject, reason: str) -> None:
        self.house = editing.add_body(self.house, body, reason)
        self._protected_names |= {body.name}

    def _remove_bodies(self, names: set[str], reason: str) -> None:
        if not names:
            return
        previous_house = self.house
        self.house = editing.remove_bodies(previous_house, names, reason)
        removed_furniture = previous_house.furniture_by_name.keys() - self.house.furniture_by_name.keys()
        if removed_furniture:
            self.occupancy_map = self.occupancy_map.without_furniture(removed_furniture)

    def _try_update_map(self, occupancy_map: OccupancyMap, *new_constraints: ReachabilityConstraint) -> bool:
        """Adopt `occupancy_map` and `new_constraints` if all constraints hold on it, and return whether they do."""
        constraints = new_constraints if occupancy_map is self.occupancy_map else new_constraints + self._constraints
        if not all(constraint(occupancy_map) for constraint in constraints):
            return False
        previous_cell_count = np.count_nonzero(self.occupancy_map.grid.reachable)
        lost_cell_count = previous_cell_count - np.count_nonzero(occupancy_map.grid.reachable)
        if lost_cell_count * CELL_SIZE_M**2 > _MAX_LOST_AREA_M2:
            return False
        self.occupancy_map = occupancy_map
        self._constraints += new_constraints
        return True

    def _reserve_grasps(self, grasp_rows: np.ndarray, protected_name: str, receptacle: Furniture | None = None) -> None:
        self._constraints += (partial(_can_grasp, grasp_rows, receptacle),)
        self._grasp_rows = np.vstack([self._grasp_rows, grasp_rows])
        self._protected_names |= {protected_name}

    def _try_add_furniture(self, furniture: Furniture, reason: str) -> bool:
        """Add `furniture` and return whether it fits. A failure may leave partial edits, so call this on a copy."""
        if furniture.on is not None:
            box = compute_furniture_bounds(furniture)
            clutter = self._get_clutter(furniture.on)
            remaining_boxes = np.vstack(
                [self.occupancy_map.get_boxes_excluding({furniture.on, *clutter}), self._compute_object_boxes(clutter)]
            )
            if compute_overlap_mask(box, remaining_boxes, 0.01).any():
                return False
            overlapping_names = {
                name for name in clutter if compute_overlap_mask(box, self._get_body_boxes(name), 0.06).any()
            }
            self._remove_bodies(overlapping_names, f"to make room for {furniture.name}")
        if not self._try_update_map(self.occupancy_map.with_furniture(furniture)):
            return False
        self._add_body(furniture, reason)
        return get_layout(furniture).mechanism is None or self.reserve_fixture_access(furniture.name)

    def _get_clutter(self, furniture: str) -> set[str]:
        """Return the names of the removable bodies on `furniture`."""
        return editing.get_supported_bodies(self.house, {furniture}) - self._protected_names

    def _compute_object_boxes(self, excluded_names: Iterable[str]) -> np.ndarray:
        excluded = set(excluded_names)
        objects = (scene_object for scene_object in self.house.objects if scene_object.name not in excluded)
        return stack_rows([compute_object_box(body.category, body.pos, body.yaw) for body in objects])

    def _get_body_boxes(self, name: str) -> np.ndarray:
        if name in self.house.furniture_by_name:
            return self.occupancy_map.get_furniture_boxes(name)
        scene_object = self.house.objects_by_name[name]
        return stack_rows([compute_object_box(scene_object.category, scene_object.pos, scene_object.yaw)])

    def _find_objects_near_handle(self, fixture: Furniture) -> set[str]:
        """Return the unreserved objects that the gripper could touch while it operates `fixture`."""
        mechanism = get_layout(fixture).mechanism
        assert mechanism is not None
        x, y, z = mechanism.handle
        local_region = Box((x - 0.07, y - 0.13, z - 0.06), (x + 0.6, y + 0.13, z + 0.4))
        gripper_region = np.array(make_box_row(local_region, fixture.pos, fixture.yaw))
        overlap_mask = compute_overlap_mask(gripper_region, self._compute_object_boxes(()), 0.0)
        names = {body.name for body, overlaps in zip(self.house.objects, overlap_mask, strict=True) if overlaps}
        return names - self._protected_names


def _can_grasp(grasp_rows: np.ndarray, receptacle: Furniture | None, occupancy_map: OccupancyMap) -> bool:
    boxes = occupancy_map.get_receptacle_obstacles(receptacle) if receptacle else occupancy_map.boxes
    return can_grasp(occupancy_map.grid, boxes, grasp_rows)


def _can_view(target: XYZ, occupancy_map: OccupancyMap) -> bool:
    return has_base_pose(occupancy_map.grid, occupancy_map.boxes, target, True)


def _can_operate(fixture: Furniture, occupancy_map: OccupancyMap) -> bool:
    return (
        can_open_without_collision(occupancy_map, fixture)
        and find_articulation_pose(occupancy_map, fixture, _ARTICULATION_MARGIN_M) is not None
    )


def _is_base_position_free(xy: XY, occupancy_map: OccupancyMap) -> bool:
    return is_reachable(occupancy_map.grid, *xy) and compute_clearance(occupancy_map.boxes, *xy) >= -1e-6
