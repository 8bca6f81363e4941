"""Compiles a routine answer to skills. The answer gives the receptacle kind; ground truth selects the instance."""

import math
from collections import defaultdict
from collections.abc import Iterator

from datagen.errors import RejectionError
from datagen.language.synonyms import is_null_placement, match_receptacle
from datagen.planning.skill_specs import Close, Open, PickAndPlace, SkillSpec
from datagen.planning.symbolic_state import SymbolicState
from datagen.world.catalog import get_layout
from datagen.world.house import Furniture, House
from routine_gen.schema import RoutineRow, RoutineSubtasks
from routine_gen.scoring import RoutineAnswer, match_categories


def compile_answer(
    row: RoutineRow, answer: RoutineAnswer, house: House, subtasks: RoutineSubtasks, state: SymbolicState
) -> Iterator[SkillSpec]:
    """Yield the skills that execute `answer` from `state`, opening each receptacle once.

    Among receptacles of one kind, one that holds evidence in the context is preferred, then the nearest.
    """
    kinds_by_category: dict[str, str] = {}
    for category, placement in match_categories(row, answer):
        if is_null_placement(placement.receptacle):
            continue
        kind = match_receptacle(placement.receptacle or "", row.receptacle_options)
        if not category or not kind or kinds_by_category.setdefault(category, kind) != kind:
            raise RejectionError("no_such_placement")
    objects_by_kind = defaultdict(list)
    for holdout in row.holdout:
        if holdout.category in kinds_by_category:
            objects_by_kind[kinds_by_category[holdout.category]].append(holdout.obj)
    used_receptacles = {evidence.receptacle_id for evidence in subtasks.evidence}

    def rank_receptacle(furniture: Furniture) -> tuple[bool, float]:
        return furniture.name not in used_receptacles, math.dist(furniture.pos[:2], state.base[:2])

    for kind, object_names in objects_by_kind.items():
        candidates = [item for item in house.furniture if item.kind == kind and get_layout(item).compartment]
        if not candidates:
            raise RejectionError("no_such_placement")
        receptacle = min(candidates, key=rank_receptacle).name
        yield Open(receptacle)
        for obj in object_names:
            yield PickAndPlace(obj, receptacle)
        yield Close(receptacle)
