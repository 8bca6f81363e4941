"""Sampling of object poses on a surface or in a compartment, packed only as tightly as necessary."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from datagen.world.catalog import OBJECTS, get_layout
from datagen.world.design.specs import Surface
from datagen.world.geometry import (
    BOTTOM,
    COS,
    HALF_X,
    HALF_Y,
    SIN,
    TOP,
    Box,
    BoxRow,
    X,
    Y,
    make_box_row,
    select_nearby_boxes,
    stack_rows,
    transform_to_world,
)
from datagen.world.house import XY, Furniture, PlacementPose
from datagen.world.navigation.obstacles import compute_compartment_floor
from datagen.world.navigation.occupancy import OccupancyMap
from datagen.world.placement.packing import (
    FINGER_HALF_SPAN,
    GRASP_ROW_WIDTH,
    GRASP_X,
    GRASP_Y,
    GRASP_Z,
    make_grasp_row,
    sample_packing,
)

MAX_OBJECT_TOP_HEIGHT_M = 1.15  # An object in the stowed gripper passes over objects up to this height.
MIN_SURFACE_HEIGHT_M = 0.30
# (window scale, candidate count) of each attempt on a surface: progressively wider and more tightly packed.
_SURFACE_ATTEMPTS = ((1.0, 1), (1.0, 1), (1.4, 1), (1.4, 4), (2.0, 12), (3.0, 40), (3.0, 40))
_COMPARTMENT_CANDIDATE_COUNTS = (1, 1, 4, 12, *[40] * 16, *[300] * 10)  # One per attempt.
# Yaw ranges, as rows of (center, spread).
_ANY_YAW = np.array([[0.0, math.pi]])
_AXIS_ALIGNED_YAWS = np.array([[k * math.pi / 2, 0.04] for k in range(4)])
# The gripper cannot rotate sideways when it reaches through a door.
_FRONT_FACING_YAWS = _AXIS_ALIGNED_YAWS[::2].copy()


class PackingResult(NamedTuple):
    poses: list[PlacementPose]
    grasp_rows: np.ndarray


@dataclass(frozen=True)
class CategoryUnion:
    """A request for a pose that fits an object of any of `categories`, with one grasp position for all."""

    categories: tuple[str, ...]

    @cached_property
    def grasp_row(self) -> BoxRow:
        """The grasp row at the origin that bounds all categories when their grasp points are aligned."""
        grasp_rows = _make_templates(self.categories)
        grasp_points = grasp_rows[:, [GRASP_X, GRASP_Y]]
        half_extents = grasp_rows[:, [HALF_X, HALF_Y]]
        low = (-grasp_points - half_extents).min(axis=0)
        high = (-grasp_points + half_extents).max(axis=0)
        box = 0.0, 0.0, 1.0, 0.0, *(high - low) / 2, 0.0, grasp_rows[:, TOP].max()
        return (
            *box,
            *-(high + low) / 2,
            grasp_rows[:, GRASP_Z].min(),
            grasp_rows[:, FINGER_HALF_SPAN].max(),
            grasp_rows[:, GRASP_Z].max(),
        )

    def get_category_pose(self, category: str, reserved: PlacementPose) -> PlacementPose:
        """Return the pose of an object of `category` whose grasp point matches that of the `reserved` pose."""
        x, y, _ = OBJECTS[category].grasp.pos
        offset = float(self.grasp_row[GRASP_X]) - x, float(self.grasp_row[GRASP_Y]) - y, 0.0
        return reserved._replace(pos=transform_to_world(offset, reserved.pos, reserved.yaw))


PlacementRequest = Sequence[str | CategoryUnion]  # One entry per requested pose.


def sample_surface_poses(
    occupancy_map: OccupancyMap,
    furniture: Furniture,
    categories: PlacementRequest,
    boxes: np.ndarray,
    object_boxes: np.ndarray,
    reserved_rows: np.ndarray,
    rng: np.random.Generator,
    near_xy: XY | None,
) -> PackingResult | None:
    """Sample one pose per entry of `categories` on a surface of `furniture`, or return None.

    The poses avoid `boxes`, `object_boxes` and `reserved_rows`. They are clustered, around `near_xy` if given, so that
    one image shows all objects: a small window is tried first, then wider ones.
    """
    templates = _make_templates(categories)
    half_size = 0.12 + 0.15 * math.sqrt(len(templates))
    for surface in get_layout(furniture).surfaces:
        area = _make_surface_box(furniture, surface)
        if area[TOP] < MIN_SURFACE_HEIGHT_M or area[TOP] + templates[:, TOP].max() > MAX_OBJECT_TOP_HEIGHT_M:
            continue
        obstacles = (
            _select_boxes_near_area(boxes, area),
            _select_boxes_near_area(object_boxes, area),
            _select_boxes_near_area(reserved_rows, area),
        )
        attempts = _SURFACE_ATTEMPTS[:3] if near_xy is not None and len(templates) == 1 else _SURFACE_ATTEMPTS
        for window_scale, candidate_count in attempts:
            window = _sample_window(area, half_size * window_scale, near_xy, rng)
            grasp_rows = sample_packing(
                _sample_seed(rng), templates, area, window, _ANY_YAW, occupancy_map.grid, *obstacles, candidate_count
            )
            if len(grasp_rows) == len(templates):
                return PackingResult(
                    [_make_placement_pose(grasp_row, furniture, 0.0) for grasp_row in grasp_rows], grasp_rows
                )
    return None


def sample_compartment_poses(
    occupancy_map: OccupancyMap,
    furniture: Furniture,
    categories: PlacementRequest,
    reserved_rows: np.ndarray,
    rng: np.random.Generator | None = None,
) -> PackingResult | None:
    """Sample one pose per entry of `categories` in the compartment of `furniture`, or return None.

    The poses are for the closed receptacle and the grasp rows for the open one. Without `rng`, fixed seeds are used, so
    identical furniture gets identical poses.
    """
    layout = get_layout(furniture)
    if layout.compartment is None or layout.mechanism is None:
        return None
    templates = _make_templates(categories)
    area = _make_surface_box(furniture, compute_compartment_floor(furniture))
    if templates[:, TOP].max() > layout.compartment.box.hi[2] - layout.compartment.box.lo[2] - 0.008:
        return None
    order = np.argsort(-templates[:, HALF_X] * templates[:, HALF_Y], kind="stable")
    yaw_ranges = _FRONT_FACING_YAWS if layout.mechanism.name == "door" else _AXIS_ALIGNED_YAWS
    window = np.array([-area[HALF_X], area[HALF_X], -area[HALF_Y], area[HALF_Y]])
    obstacles = (
        _select_boxes_near_area(occupancy_map.get_receptacle_obstacles(furniture), area),
        stack_rows([]),
        _select_boxes_near_area(reserved_rows, area),
    )
    slide_distance = layout.mechanism.travel if layout.compartment.moves else 0.0
    for attempt, candidate_count in enumerate(_COMPARTMENT_CANDIDATE_COUNTS):
        seed = _sample_seed(rng) if rng else attempt
        attempt_yaws = yaw_ranges[::2] if attempt % 2 else yaw_ranges
        grasp_rows = sample_packing(
            seed, templates[order], area, window, attempt_yaws, occupancy_map.grid, *obstacles, candidate_count
        )
        if len(grasp_rows) == len(templates):
            grasp_rows = grasp_rows[np.argsort(order)]
            return PackingResult(
                [_make_placement_pose(grasp_row, furniture, slide_distance) for grasp_row in grasp_rows], grasp_rows
            )
    return None


def is_in_compartment(furniture: Furniture, pose: PlacementPose) -> bool:
    """Return whether `pose`, which is supported by `furniture`, is in its compartment rather than on its top."""
    compartment = get_layout(furniture).compartment
    return compartment is not None and pose.pos[2] <= furniture.pos[2] + compartment.box.hi[2]


def _make_templates(categories: PlacementRequest) -> np.ndarray:
    """Return one grasp row at the origin per entry of `categories`."""
    rows = [
        category.grasp_row if isinstance(category, CategoryUnion) else make_grasp_row(category, (0.0, 0.0, 0.0), 0.0)
        for category in categories
    ]
    return stack_rows(rows, GRASP_ROW_WIDTH)


def _make_surface_box(furniture: Furniture, surface: Surface) -> np.ndarray:
    return np.array(make_box_row(Box((*surface.lo, surface.z), (*surface.hi, surface.z)), furniture.pos, furniture.yaw))


def _select_boxes_near_area(boxes: np.ndarray, area: np.ndarray) -> np.ndarray:
    return select_nearby_boxes(boxes, area[X], area[Y], math.hypot(area[HALF_X], area[HALF_Y]) + 0.9)


def _sample_window(area: np.ndarray, half_size: float, near_xy: XY | None, rng: np.random.Generator) -> np.ndarray:
    """Return a window (x0, x1, y0, y1) in the frame of `area`, centered on `near_xy` or on a random point."""
    extent = area[[HALF_X, HALF_Y]]
    if near_xy is None:
        center = rng.uniform(-1, 1, 2) * np.maximum(extent - half_size, 0.0)
    else:
        dx, dy = near_xy[0] - area[X], near_xy[1] - area[Y]
        center = np.clip([dx * area[COS] + dy * area[SIN], dy * area[COS] - dx * area[SIN]], -extent, extent)
    return np.column_stack([np.maximum(center - half_size, -extent), np.minimum(center + half_size, extent)]).ravel()


def _sample_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))


def _make_placement_pose(grasp_row: np.ndarray, furniture: Furniture, slide_distance: float) -> PlacementPose:
    """Return the object pose of `grasp_row` after its compartment slides back by `slide_distance`."""
    x, y = (
        grasp_row[X] - slide_distance * math.cos(furniture.yaw),
        grasp_row[Y] - slide_distance * math.sin(furniture.yaw),
    )
    return PlacementPose(
        (float(x), float(y), float(grasp_row[BOTTOM])), math.atan2(grasp_row[SIN], grasp_row[COS]), furniture.name
    )


def estimate_object_centers(poses: Sequence[PlacementPose]) -> np.ndarray:
    """Return the approximate centers (N, 3) of objects placed at `poses`."""
    return np.array([pose.pos for pose in poses]) + np.array([0.0, 0.0, 0.02])
