"""Scores find and restore: a selected room and surface on the reading track, a rollout on the execution track."""

import operator
from collections import Counter
from collections.abc import Mapping
from typing import Annotated

from pydantic import BaseModel, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from datagen.core.scoring import FinishedRollout, ItemScore, OneOrMany, ResponseModel, RowScore, normalize_keys
from datagen.language.synonyms import match_category, match_location
from datagen.world.house import House
from rearrange_gen import success
from rearrange_gen.schema import FindRow, RearrangeRow, RearrangeSubtasks, RestoreRow

_SURFACE_ALIASES = ("receptacle", "furniture", "place", "location")


class Selection(ResponseModel, frozen=True):
    category: str
    room: str | None = None
    surface: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _resolve_keys(cls, fields: object) -> object:
        """Accept one alias of `surface`. Reject a selection whose room or surface may be under an unknown key."""
        if not isinstance(fields, Mapping):
            return fields
        values = normalize_keys(fields)
        aliases = [key for key in _SURFACE_ALIASES if values.get(key) is not None]
        if values.get("surface") is None and len(aliases) == 1:
            values["surface"] = values.pop(aliases[0])
        missing = [key for key in ("room", "surface") if key not in values]
        unknown = [key for key in values if key not in cls.model_fields]
        if missing and unknown:
            raise ValueError(f"has the key {unknown[0]!r:.40} but no {missing[0]!r}; give category, room and surface")
        return values


class PlacesAnswer(ResponseModel, frozen=True):
    format_instructions = (
        "For each object that the request is about, choose one of the places: where it is to be found or, if it is to "
        'be put back, where it is to go. Reply with JSON: {"selections": [{"category": "<the object>", '
        '"room": "<the room>", "surface": "<the surface>"}]}'
    )
    selections: OneOrMany[Selection]
    # Not in the schema, which is part of the response cache key of the rows that do not offer this answer.
    absent: Annotated[SkipJsonSchema[bool], Field(exclude_if=operator.not_)] = False

    @model_validator(mode="before")
    @classmethod
    def _resolve_absence(cls, fields: object) -> object:
        """Treat a null `absent` as false, and let an answer that has `absent` omit `selections`."""
        if not isinstance(fields, Mapping):
            return fields
        values = normalize_keys(fields)
        if values.get("absent") is None:
            values.pop("absent", None)
        elif values.get("selections") is None:
            values["selections"] = []
        return values


class PlacesOrAbsentAnswer(PlacesAnswer, frozen=True):
    format_instructions = (
        f'{PlacesAnswer.format_instructions}\nIf the object was never there, reply {{"selections": [], "absent": true}}'
    )
    absent: bool = False


def match_selection(row: RearrangeRow, selection: Selection) -> tuple[str | None, str | None, str | None]:
    """Return the category, room and surface of `row` that `selection` names. An unmatched field is None."""
    room = match_location(selection.room or "", dict.fromkeys(option.room for option in row.place_options))
    surface = match_location(
        selection.surface or "", [option.surface for option in row.place_options if option.room == room]
    )
    return match_category(selection.category, row.category_options or row.categories), room, surface


def score_answer(row: RearrangeRow, answer: PlacesAnswer | None) -> RowScore:
    """Score `answer` for `row`. A second location for an object, or an unqueried object, makes the row incorrect.

    So does `absent` together with a selection, which would be two guesses.
    """
    room_counts = Counter(option.room for option in row.place_options)
    claims_absent = bool(answer and answer.absent)
    selections = set()
    unmatched = []
    for selection in answer.selections if answer else ():
        matches = match_selection(row, selection)
        selections.add(matches)
        unmatched += [text for (_, text), match in zip(selection, matches, strict=True) if text and not match]

    answer_count = (len(row.place_options) + row.can_be_absent) * (len(row.category_options) or 1)
    item_chance = {"place_ok": 1 / answer_count, "loc_ok": max(room_counts.values()) / answer_count}
    items = []
    if row.absent_category:
        is_correct = claims_absent and not selections
        items.append(ItemScore({"category": row.absent_category}, dict.fromkeys(item_chance, is_correct), item_chance))
    for target in row.answers:
        locations = {(room, surface) for category, room, surface in selections if category == target.category}
        scores = {
            "place_ok": not claims_absent and locations == {(target.room, target.surface)},
            "loc_ok": not claims_absent and {room for room, _ in locations} == {target.room},
        }
        items.append(ItemScore({"category": target.category}, dict(scores), item_chance))
    has_only_queried_objects = all(category in row.categories for category, _, _ in selections)
    return RowScore(
        {metric: has_only_queried_objects and all(item.scores[metric] for item in items) for metric in item_chance},
        items,
        {
            "place_ok": row.compute_chance([1] * len(row.place_options)),
            "loc_ok": row.compute_chance(list(room_counts.values())),
        },
        tuple(unmatched),
    )


class FindRolloutResult(BaseModel, frozen=True):
    # Per answer: whether the object was the first of its category (`find_order`: of all) to be lifted.
    # For `find_absent`, both lists hold whether the policy declared itself done with nothing lifted.
    lifted: list[bool]
    reached: list[bool]


class RestoreRolloutResult(BaseModel, frozen=True):
    back: list[bool]  # Per answer: whether the object rests on the answer surface, with no other location tried.
    others_moved: bool


def evaluate_find_rollout(
    row: FindRow, house: House, subtasks: RearrangeSubtasks, rollout: FinishedRollout
) -> FindRolloutResult:
    completed = success.evaluate_completion(row.kind, row.answers, house, rollout.outcome)
    if row.absent_category:
        is_solved = rollout.declared_done and all(completed)
        return FindRolloutResult(lifted=[is_solved], reached=[is_solved])
    return FindRolloutResult(
        lifted=completed, reached=success.evaluate_reach(row.answers, rollout.outcome, rollout.declared_done)
    )


def evaluate_restore_rollout(
    row: RestoreRow, house: House, subtasks: RearrangeSubtasks, rollout: FinishedRollout
) -> RestoreRolloutResult:
    surface_ids = [location.surface_id for location in subtasks.places]
    outcome = rollout.outcome
    return RestoreRolloutResult(
        back=[
            success.is_restored(answer, outcome) and not success.was_placed_elsewhere(answer, surface_ids, outcome)
            for answer in row.answers
        ],
        others_moved=success.were_other_objects_moved(row.answers, outcome),
    )


def score_find_rollout(row: FindRow, result: FindRolloutResult | None) -> RowScore:
    """Score `result` for `row`. There is no chance level, because a policy can search until its budget ends."""
    lifted = result.lifted if result else [False] * len(row.categories)
    reached = result.reached if result else [False] * len(row.categories)
    items = [
        ItemScore({"category": category}, {"success": was_lifted, "reached": was_reached})
        for category, was_lifted, was_reached in zip(row.categories, lifted, reached, strict=True)
    ]
    return RowScore({"success": all(lifted), "reached": all(reached)}, items)


def score_restore_rollout(row: RestoreRow, result: RestoreRolloutResult | None) -> RowScore:
    """Score `result` for `row`. None counts as a failure."""
    back = result.back if result else [False] * len(row.answers)
    others_moved = result.others_moved if result else False
    option_count = len(row.place_options)
    if row.kind != "restore_displaced" and not row.axes.hidden:
        option_count -= 1  # A policy can exclude the surface on which it finds the object.
    items = [
        ItemScore({"category": answer.category}, {"put_back": is_back}, {"put_back": 1 / option_count})
        for answer, is_back in zip(row.answers, back, strict=True)
    ]
    scores = {"success": all(back) and not others_moved, "others_moved": others_moved}
    return RowScore(dict(scores), items, {"success": row.compute_chance([1] * option_count)})
