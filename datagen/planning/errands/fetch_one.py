"""The errand of moving one object: along its surface, across the room or to another room."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import get_args

import numpy as np

from datagen.errors import RejectionError
from datagen.language.referring_expressions import ReferringExpressions, require_name
from datagen.planning.errands.base import ERRAND_EDIT_REASON, Errand, ErrandRecord, FetchScope
from datagen.planning.scene_builder import SceneBuilder
from datagen.planning.skill_specs import Carry
from datagen.planning.symbolic_state import SymbolicState
from datagen.world.catalog import has_tag
from datagen.world.house import XY, XYZ, Furniture, PlacementPose, SceneObject

_MIN_LENGTH_M = 0.9  # minimum length of a surface for a move from one end to the other
_MIN_ELONGATION = 1.4
_END_FRACTION = 0.25  # an end is the outer quarter of the length
_MAX_ATTEMPTS = 6


class FetchOne(Errand):
    name = "fetch_one"
    redo_event_kinds = ("gripped",)

    def __init__(
        self, scene_builder: SceneBuilder, fixed_rng: np.random.Generator, placement_rng: np.random.Generator
    ) -> None:
        scopes = get_args(FetchScope)
        if len(scene_builder.allowed_rooms) <= 1:
            scopes = tuple(scope for scope in scopes if scope != "other_room")
        self.fetch_scope = scopes[fixed_rng.integers(len(scopes))]
        if self.fetch_scope == "same_surface":
            moves = _iter_same_surface_moves(scene_builder, placement_rng)
        else:
            moves = _iter_cross_surface_moves(scene_builder, placement_rng, same_room=self.fetch_scope == "same_room")
        scene_object, placement = next(moves, (None, None))
        if scene_object is None or placement is None:
            raise RejectionError("nothing_for_fetch_one", f"{self.fetch_scope} in {scene_builder.house.name}")
        self.source = scene_builder.house.furniture_by_name[str(scene_object.on)]
        self.destination = scene_builder.house.furniture_by_name[placement.support]
        self.src_surface = self.source.name
        self.dst_surface = self.destination.name
        self.target = scene_object.name
        self.skill_spec = Carry(scene_object.name, placement)
        self.end_room = self.destination.room
        self.end_xy = placement.pos[:2]
        scene_builder.reserved_furniture |= {self.source.name, self.destination.name}
        scene_builder.reserved_categories.add(scene_object.category)

    def format_command(self, names: ReferringExpressions) -> str:
        return format_move_command(names, self.target, self.source.name, self.destination.name)

    @classmethod
    def is_done(cls, record: ErrandRecord, initial_state: SymbolicState, final_state: SymbolicState) -> bool:
        before = initial_state.objects[record.target]
        after = final_state.objects[record.target]
        moved_far_enough = (
            record.fetch_scope != "same_surface" or math.dist(before.pos, after.pos) >= _MIN_LENGTH_M * 0.45
        )
        return before[:2] == ("on", record.src_surface) and after[:2] == ("on", record.dst_surface) and moved_far_enough


def format_move_command(names: ReferringExpressions, obj: str, source: str, destination: str) -> str:
    """Return the command to move `obj` from the furniture `source` to the furniture `destination`."""
    move = f"move the {names.get_noun(obj)}"
    if source == destination:
        return f"{move} to the other end of {require_name(names.describe(source))}"
    source_phrase = (
        names.describe(source) if names.are_in_same_room(source, destination) else names.describe_with_room(source)
    )
    return f"{move} from {require_name(source_phrase)} to {require_name(names.describe_with_room(destination))}"


def _iter_cross_surface_moves(
    scene_builder: SceneBuilder, rng: np.random.Generator, same_room: bool
) -> Iterator[tuple[SceneObject, PlacementPose]]:
    for scene_object in islice(_iter_graspable_objects(scene_builder, rng), _MAX_ATTEMPTS):

        def is_destination(furniture: Furniture, scene_object: SceneObject = scene_object) -> bool:
            return furniture.name != scene_object.on and (furniture.room == scene_object.room) == same_room

        original_rooms = scene_builder.allowed_rooms
        scene_builder.allowed_rooms = [room for room in original_rooms if (room == scene_object.room) == same_room]
        reservations = (
            scene_builder.placement_planner.reserve_surface_poses(destination.name, [scene_object.category], rng)
            for destination in scene_builder.iter_surfaces(rng, ERRAND_EDIT_REASON, is_destination)
        )
        placements = next(filter(None, reservations), None)
        scene_builder.allowed_rooms = original_rooms
        if placements:
            yield scene_object, placements[0]


def _iter_graspable_objects(scene_builder: SceneBuilder, rng: np.random.Generator) -> Iterator[SceneObject]:
    for scene_object in scene_builder.iter_unique_objects(lambda furniture: has_tag(furniture, "surface"), rng):
        if scene_builder.placement_planner.reserve_object_grasp(scene_object.name):
            yield scene_object
    for support in scene_builder.iter_surfaces(rng, ERRAND_EDIT_REASON):
        if added := scene_builder.add_unique_object(support, rng, ERRAND_EDIT_REASON):
            yield added


def _iter_same_surface_moves(
    scene_builder: SceneBuilder, rng: np.random.Generator
) -> Iterator[tuple[SceneObject, PlacementPose]]:
    for furniture in scene_builder.iter_surfaces(rng, ERRAND_EDIT_REASON, _is_elongated):
        side = 1 if rng.random() < 0.5 else -1
        scene_object = scene_builder.add_unique_object(
            furniture, rng, ERRAND_EDIT_REASON, near_xy=_get_end_position(furniture, side)
        )
        if scene_object and _is_at_end(furniture, scene_object.pos, side):
            placements = scene_builder.placement_planner.reserve_surface_poses(
                furniture.name, [scene_object.category], rng, near_xy=_get_end_position(furniture, -side)
            )
            if placements and _is_at_end(furniture, placements[0].pos, -side):
                yield scene_object, placements[0]


def _is_elongated(furniture: Furniture) -> bool:
    short_side, long_side = sorted(furniture.size[:2])
    return long_side >= max(_MIN_LENGTH_M, _MIN_ELONGATION * short_side)


def _get_end_position(furniture: Furniture, side: int) -> XY:
    """Return the world xy of one end of the long axis of `furniture`. `side` is 1 or -1."""
    depth, width, _ = furniture.size
    local_position = (0.0, side * width / 2, 0.0) if width >= depth else (side * depth / 2, 0.0, 0.0)
    return furniture.transform_to_world(local_position)[:2]


def _is_at_end(furniture: Furniture, pos: XYZ, side: int) -> bool:
    x, y, _ = furniture.pos
    end_x, end_y = _get_end_position(furniture, side)
    relative_offset = ((pos[0] - x) * (end_x - x) + (pos[1] - y) * (end_y - y)) / math.dist((x, y), (end_x, end_y)) ** 2
    return relative_offset >= 1 - 2 * _END_FRACTION
