"""Success criteria for a rollout from a row's state, shared by the gate, `validate` and the execution track."""

import math
from collections.abc import Collection, Sequence

from datagen.planning.symbolic_state import Event, RolloutSummary
from datagen.world.house import House
from rearrange_gen.schema import ObjectAnswer, get_staged_category

REACHED_DISTANCE_M = 0.85


def evaluate_completion(
    kind: str, answers: Sequence[ObjectAnswer], house: House, outcome: RolloutSummary
) -> list[bool]:
    """Return, for each object that a query of `kind` asks for, whether `outcome` solves the query for that object."""
    lifted = [event.target for event in outcome.events if event.kind == "lifted"]
    if kind == "find_absent":
        return [not lifted]
    if kind == "find_order":  # The query names no category, so only one object may be tried.
        return [lifted[:1] == [answer.obj] for answer in answers]
    if kind.startswith("find"):
        return [is_first_lifted(answer, house, outcome) for answer in answers]
    return [is_restored(answer, outcome) and not were_other_objects_moved(answers, outcome) for answer in answers]


def is_first_lifted(answer: ObjectAnswer, house: House, outcome: RolloutSummary) -> bool:
    """Return whether `answer.obj` is the first object of its category that is lifted in `outcome`."""
    lifted = (str(event.target) for event in outcome.events if event.kind == "lifted")
    return next((obj for obj in lifted if house.objects_by_name[obj].category == answer.category), None) == answer.obj


def evaluate_reach(answers: Sequence[ObjectAnswer], outcome: RolloutSummary, declared_done: bool) -> list[bool]:
    """Return, for each of `answers`, whether the robot gripped the object or was within reach of it in an attempt.

    The attempts are the first grasp of each body, then the final state if `declared_done`. Only the first
    `len(answers)` attempts count.
    """
    first_grasps: dict[str | int | None, Event] = {}
    for event in outcome.events:
        if event.kind == "gripped":
            first_grasps.setdefault(event.target, event)
    attempts = [(obj, event.base, outcome.initial_state) for obj, event in first_grasps.items()]
    if declared_done:
        attempts.append((None, outcome.final_state.base[:2], outcome.final_state))
    return [
        any(
            obj == answer.obj
            or (base is not None and math.dist(base, state.objects[answer.obj].pos[:2]) <= REACHED_DISTANCE_M)
            for obj, base, state in attempts[: len(answers)]
        )
        for answer in answers
    ]


def is_relocated(obj: str, outcome: RolloutSummary) -> bool:
    """Return whether the staged object `obj`, or one of its category, ends on other furniture than it started on."""
    return any(
        get_staged_category(name) == get_staged_category(obj)
        and location.relation == "on"
        and location.support != outcome.initial_state.objects[name].support
        for name, location in outcome.final_state.objects.items()
    )


def is_restored(answer: ObjectAnswer, outcome: RolloutSummary) -> bool:
    return outcome.final_state.objects[answer.obj][:2] == ("on", answer.surface_id)


def was_placed_elsewhere(answer: ObjectAnswer, surface_ids: Collection[str], outcome: RolloutSummary) -> bool:
    """Return whether `answer.obj` was placed at any of `surface_ids` other than its start and its answer.

    The step budget is derived from the path to the answer, so trying locations until it ends would beat chance.
    """
    incorrect_surfaces = set(surface_ids) - {answer.surface_id, outcome.initial_state.objects[answer.obj].support}
    return any(event.target == answer.obj and event.support in incorrect_surfaces for event in outcome.events)


def were_other_objects_moved(answers: Sequence[ObjectAnswer], outcome: RolloutSummary) -> bool:
    """Return whether an object outside `answers` was lifted or moved. Moving with its drawer does not count."""
    queried_objects = {answer.obj for answer in answers}
    before = outcome.initial_state.objects
    after = outcome.final_state.objects
    for event in outcome.events:
        obj = str(event.target)
        if event.kind not in ("lifted", "moved") or obj in queried_objects:
            continue
        stayed_inside = event.kind == "moved" and before[obj].relation == "in" and before[obj][:2] == after[obj][:2]
        if not stayed_inside:
            return True
    return False
