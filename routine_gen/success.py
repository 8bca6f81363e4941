"""Success predicates on simulator state, shared by the gate and the execution track."""

from collections.abc import Sequence

from datagen.planning.symbolic_state import RolloutSummary, SymbolicState
from datagen.world.house import House
from routine_gen.schema import PlannedHoldout


def get_containing_receptacle_kind(house: House, state: SymbolicState, obj: str) -> str | None:
    """Return the kind of the receptacle that contains `obj` in `state`, or None."""
    object_state = state.objects[obj]
    return (
        house.furniture_by_name[object_state.support].kind
        if object_state.relation == "in" and object_state.support
        else None
    )


def is_put_away(house: House, state: SymbolicState, obj: str, receptacle: str) -> bool:
    """Return whether `obj` is inside a closed receptacle of kind `receptacle` in `state`."""
    closed_receptacle = state.get_closed_receptacle(obj)
    return closed_receptacle is not None and house.furniture_by_name[closed_receptacle].kind == receptacle


def is_undisturbed(summary: RolloutSummary, obj: str) -> bool:
    """Return whether `obj` was neither gripped nor moved in any frame of `summary`."""
    event_count = summary.count_events("gripped", obj) + summary.count_events("moved", obj)
    before = summary.initial_state.objects[obj]
    after = summary.final_state.objects[obj]
    return not event_count and (before.relation, before.support) == (after.relation, after.support)


def evaluate_completion(house: House, summary: RolloutSummary, holdouts: Sequence[PlannedHoldout]) -> list[bool]:
    """Return, for each of `holdouts` that has a receptacle, whether it is put away at the end of `summary`."""
    return [is_put_away(house, summary.final_state, item.obj, item.receptacle) for item in holdouts if item.receptacle]


def are_decoys_undisturbed(summary: RolloutSummary, holdouts: Sequence[PlannedHoldout]) -> bool:
    return all(is_undisturbed(summary, item.obj) for item in holdouts if item.receptacle is None)
