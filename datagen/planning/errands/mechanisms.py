"""The base class of errands that open or close a fixture."""

from typing import ClassVar

import numpy as np

from datagen.errors import RejectionError
from datagen.language.referring_expressions import ReferringExpressions, require_name
from datagen.planning.errands.base import ERRAND_EDIT_REASON, Errand, ErrandRecord
from datagen.planning.scene_builder import SceneBuilder
from datagen.planning.skill_specs import Close, Open
from datagen.planning.symbolic_state import SymbolicState


def format_fixture_command(names: ReferringExpressions, fixture: str, opens: bool) -> str:
    return f"{'open' if opens else 'close'} {require_name(names.describe_mechanism(fixture, is_open=not opens))}"


class MechanismErrand(Errand):
    redo_event_kinds = ("opened", "closed")
    opens: ClassVar[bool]
    furniture_kinds: ClassVar[tuple[str, ...]] = ("Dresser", "SideTable", "Fridge")
    fallback_kinds: ClassVar[tuple[str, ...]] = ("Dresser", "SideTable")

    def __init__(
        self, scene_builder: SceneBuilder, fixed_rng: np.random.Generator, placement_rng: np.random.Generator
    ) -> None:
        for furniture in scene_builder.iter_furniture(
            lambda furniture: furniture.kind in self.furniture_kinds,
            self.fallback_kinds,
            placement_rng,
            ERRAND_EDIT_REASON,
        ):
            if self.opens and furniture.starts_open:
                continue
            if scene_builder.placement_planner.reserve_fixture_access(furniture.name, starts_open=not self.opens):
                self.target = furniture.name
                self.end_room = furniture.room
                self.end_xy = furniture.pos[:2]
                self.skill_spec = Open(furniture.name) if self.opens else Close(furniture.name)
                scene_builder.reserved_furniture.add(furniture.name)
                return
        raise RejectionError(f"nothing_for_{self.name}", scene_builder.house.name)

    def format_command(self, names: ReferringExpressions) -> str:
        return format_fixture_command(names, self.target, self.opens)

    @classmethod
    def is_done(cls, record: ErrandRecord, initial_state: SymbolicState, final_state: SymbolicState) -> bool:
        transition = initial_state.fixtures[record.target], final_state.fixtures[record.target]
        return transition == (("closed", "open") if cls.opens else ("open", "closed"))
