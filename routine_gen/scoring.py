"""Scores routine rows on the reading track (a stated answer) and the execution track (a rollout's final state)."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Self

from pydantic import BaseModel

from datagen.core.scoring import FinishedRollout, ItemScore, MetricValues, OneOrMany, ResponseModel, RowScore
from datagen.language.synonyms import is_null_placement, match_category, match_receptacle
from datagen.world.house import House
from routine_gen.language import RULE_STATED_CUE
from routine_gen.schema import Holdout, RoutineRow, RoutineSubtasks
from routine_gen.success import are_decoys_undisturbed, get_containing_receptacle_kind, is_put_away

_UNMOVED = "where it is"  # The destination of an object that an answer does not move.


def build_row_score(
    row: RoutineRow, primary_metric: str, score_object: Callable[[Holdout], MetricValues], decoy_ok: bool
) -> RowScore:
    """Score `row`. `primary_metric` requires `object_ok` from `score_object` for every holdout, and `decoy_ok`."""
    unknown_rule_count = _count_unknown_rules(row)
    item_scores = [
        ItemScore(
            {"object_class": item.object_class, "category": item.category, "receptacle": item.receptacle},
            score_object(item),
            {"object_ok": 0.5 ** min(1, unknown_rule_count)},
        )
        for item in row.holdout
        if item.receptacle
    ]
    has_decoy = len(item_scores) < len(row.holdout)
    are_objects_ok = all(item_score.scores["object_ok"] for item_score in item_scores)
    scores: MetricValues = {primary_metric: are_objects_ok and (decoy_ok or not has_decoy)}
    if has_decoy:
        scores |= {"decoy_ok": decoy_ok}
    return RowScore(scores, item_scores, {primary_metric: 0.5**unknown_rule_count})


def _count_unknown_rules(row: RoutineRow) -> int:
    """Return how many independent binary choices a memoryless solver must guess: one per rule, unless stated.

    In revision 1, whose rules have no `evidence` field, rules had distinct receptacles, so classes with a common
    receptacle option count as one choice.
    """
    rule_count = len({item.object_class for item in row.holdout if item.receptacle})
    if not all("evidence" in rule.model_fields_set for rule in row.rule):
        rule_count = min(rule_count, max(1, len(row.receptacle_options) - len(row.rule)))
    return 0 if row.cue == RULE_STATED_CUE else rule_count


class Placement(ResponseModel, frozen=True):
    category: str
    receptacle: str | None  # None leaves the object where it is.


class RoutineAnswer(ResponseModel, frozen=True):
    format_instructions = (
        "For each kind of object that the request is about, say in which receptacle this home keeps such things. Give "
        "null for a kind that has no place here, and name no other objects. Reply with JSON: "
        '{"placements": [{"category": "<the object>", "receptacle": "<the receptacle>"}]}'
    )
    placements: OneOrMany[Placement]

    @classmethod
    def from_placements(cls, receptacles_by_category: Mapping[str, str | None]) -> Self:
        return cls(
            placements=[
                Placement(category=category, receptacle=receptacle)
                for category, receptacle in receptacles_by_category.items()
            ]
        )


def match_categories(row: RoutineRow, answer: RoutineAnswer) -> list[tuple[str | None, Placement]]:
    """Pair every placement of `answer` with the category of `row` that it refers to, or with None.

    A row with a single object does not ask for its name. If no placement names it, all that move something refer to it.
    """
    categories = {item.category for item in row.holdout}
    matches = [(match_category(placement.category, categories), placement) for placement in answer.placements]
    if len(row.holdout) > 1 or any(category for category, _ in matches):
        return matches
    moves = [placement for placement in answer.placements if not is_null_placement(placement.receptacle)]
    return [(row.holdout[0].category, placement) for placement in moves or answer.placements]


def score_answer(row: RoutineRow, answer: RoutineAnswer | None) -> RowScore:
    """Score `answer`. A placement covers all objects of its category; one that moves an absent object fails the row."""
    destinations: dict[str | None, set[str | None]] = defaultdict(set)  # None is a phrase that matches nothing
    unmatched = []
    for category, placement in match_categories(row, answer) if answer else ():
        if is_null_placement(placement.receptacle):
            destination: str | None = _UNMOVED
        else:
            destination = match_receptacle(placement.receptacle or "", row.receptacle_options)
        destinations[category].add(destination)
        if not category:
            unmatched.append(placement.category)
        if not destination:
            unmatched.append(str(placement.receptacle))

    def score_object(item: Holdout) -> MetricValues:
        return {"object_ok": destinations[item.category] == {item.receptacle}}

    decoy_left_alone = all(destinations[item.category] <= {_UNMOVED} for item in row.holdout if not item.receptacle)
    row_score = build_row_score(row, "routine_ok", score_object, decoy_ok=answer is not None and decoy_left_alone)
    is_solved = row_score.scores["routine_ok"] and destinations[None] <= {_UNMOVED}
    return row_score._replace(scores=row_score.scores | {"routine_ok": is_solved}, unmatched_phrases=tuple(unmatched))


class ObjectRolloutResult(BaseModel, frozen=True):
    inside: str | None  # The kind of the receptacle that contains the object at the end.
    put_away: bool  # The object is inside a closed receptacle of the correct kind.


class RoutineRolloutResult(BaseModel, frozen=True):
    objects: dict[str, ObjectRolloutResult]  # Keyed by holdout body.
    decoy_left_alone: bool


def evaluate_rollout(
    row: RoutineRow, house: House, subtasks: RoutineSubtasks, rollout: FinishedRollout
) -> RoutineRolloutResult:
    """Return where each holdout of `row` is at the end of `rollout`, and whether the decoy was undisturbed."""
    final_state = rollout.outcome.final_state
    objects = {
        item.obj: ObjectRolloutResult(
            inside=get_containing_receptacle_kind(house, final_state, item.obj),
            put_away=is_put_away(house, final_state, item.obj, item.receptacle),
        )
        for item in row.holdout
        if item.receptacle
    }
    return RoutineRolloutResult(objects=objects, decoy_left_alone=are_decoys_undisturbed(rollout.outcome, row.holdout))


def score_rollout(row: RoutineRow, result: RoutineRolloutResult | None) -> RowScore:
    """Score `result`. None, or an object missing from `result`, counts as a failure."""

    def score_object(item: Holdout) -> MetricValues:
        untouched = ObjectRolloutResult(inside=None, put_away=False)
        object_result = result.objects.get(item.obj, untouched) if result else untouched
        return {
            "object_ok": object_result.put_away,
            "wrong_receptacle": object_result.inside not in (None, item.receptacle),
            "left_open": object_result.inside == item.receptacle and not object_result.put_away,
        }

    return build_row_score(row, "success", score_object, decoy_ok=result is not None and result.decoy_left_alone)
