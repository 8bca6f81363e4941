"""The errand of going to look at an object."""

from collections.abc import Iterator

import numpy as np

from datagen.errors import RejectionError
from datagen.language.referring_expressions import ReferringExpressions, require_name
from datagen.planning.errands.base import ERRAND_EDIT_REASON, Errand, ErrandRecord
from datagen.planning.scene_builder import SceneBuilder
from datagen.planning.skill_specs import LookAt
from datagen.planning.symbolic_state import SymbolicState
from datagen.world.catalog import has_tag
from datagen.world.house import Furniture, SceneObject


class CheckErrand(Errand):
    name = "check"
    redo_event_kinds = ("inspected",)
    requires_final_visibility = True

    def __init__(
        self, scene_builder: SceneBuilder, fixed_rng: np.random.Generator, placement_rng: np.random.Generator
    ) -> None:
        for scene_object in _iter_candidates(scene_builder, placement_rng):
            if scene_builder.placement_planner.reserve_object_view(scene_object.name):
                self.target = scene_object.name
                self.skill_spec = LookAt(scene_object.name)
                self.end_xy = scene_object.pos[:2]
                self.support = scene_builder.house.furniture_by_name[str(scene_object.on)]
                self.end_room = self.support.room
                self.src_surface = self.support.name
                scene_builder.reserved_furniture.add(self.support.name)
                scene_builder.reserved_categories.add(scene_object.category)
                return
        raise RejectionError("nothing_for_check", scene_builder.house.name)

    def format_command(self, names: ReferringExpressions) -> str:
        surface = require_name(names.describe_with_room(self.support.name))
        return f"go check whether the {names.get_noun(self.target)} is still on {surface}"

    @classmethod
    def is_done(cls, record: ErrandRecord, initial_state: SymbolicState, final_state: SymbolicState) -> bool:
        return all(
            state.objects[record.target][:2] == ("on", record.src_surface) for state in (initial_state, final_state)
        )


def _has_open_top(furniture: Furniture) -> bool:
    return has_tag(furniture, "surface") or has_tag(furniture, "seat")


def _iter_candidates(scene_builder: SceneBuilder, rng: np.random.Generator) -> Iterator[SceneObject]:
    yield from scene_builder.iter_unique_objects(_has_open_top, rng)
    for support in scene_builder.iter_furniture(_has_open_top, ["SideTable", "Dresser"], rng, ERRAND_EDIT_REASON):
        if scene_object := scene_builder.add_unique_object(support, rng, ERRAND_EDIT_REASON):
            yield scene_object
