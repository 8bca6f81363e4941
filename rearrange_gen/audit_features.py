"""Extracts what the audit's memoryless solvers know about a row, from a plan or from a stored episode."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from datagen.planning.episode_plan import StateOverride
from datagen.world.geometry import wrap_angle
from datagen.world.house import House
from rearrange_gen.continuous_sampling import MIN_GAP_MOVES
from rearrange_gen.schema import (
    AuditFeatures,
    LocationEntry,
    MoveEntry,
    OrderFeatures,
    PlannedAnswer,
    get_location_options,
    get_pooled_kind,
)
from rearrange_gen.visibility import get_twin_objects


class AuditedQuery(NamedTuple):
    """The parts of a planned or stored row that its features depend on."""

    kind: str
    answers: Sequence[tuple[str, str]]  # (object, furniture) pairs.
    moves: Sequence[MoveEntry]  # Those before the query.
    override: StateOverride  # How the start state differs from the state after `moves`.
    is_continuous: bool
    offers_absent: bool
    absent_category: str | None
    reference_obj: str | None
    category_options: Sequence[str]


def extract_audit_features(
    house: House, locations: Sequence[LocationEntry], query: AuditedQuery
) -> tuple[AuditFeatures, list[PlannedAnswer]]:
    """Return the features of the options of `query`, and its answers as option indices."""
    kind = query.kind
    moves = query.moves
    override = query.override
    options = get_location_options(kind, locations)
    x, y, yaw = override.base
    furniture = [house.furniture_by_name[option.surface_id] for option in options]
    supports = {obj.name: obj.on for obj in house.objects} | {move.obj: move.destination for move in moves}
    supports |= {obj: pose.support for obj, pose in override.place} | dict.fromkeys(override.park)
    object_counts = Counter(supports.values())
    category_counts = Counter(obj.category for obj in house.objects)
    duplicate_counts = Counter(supports[obj.name] for obj in house.objects if category_counts[obj.category] > 1)
    mentions = [] if query.is_continuous else [name for move in moves for name in (move.source, move.destination)]
    last_mentions = {name: index for index, name in enumerate(mentions, start=1)}
    bearings = [math.atan2(item.pos[1] - y, item.pos[0] - x) for item in furniture]
    features = AuditFeatures(
        rooms=[house.get_room(item.room).kind for item in furniture],
        kinds=[item.kind for item in furniture],
        distance_m=[round(math.dist(item.pos[:2], (x, y)), 2) for item in furniture],
        turn_rad=[round(abs(wrap_angle(bearing - yaw)), 2) for bearing in bearings],
        inside=[option.inside for option in options],
        area_m2=[round(item.size[0] * item.size[1], 2) for item in furniture],
        objects=[0 if option.inside else object_counts[option.surface_id] for option in options],
        doubles=[duplicate_counts[option.surface_id] for option in options],
        mentions=[mentions.count(item.name) for item in furniture],
        last_mention=[last_mentions.get(item.name, 0) for item in furniture],
        can_be_absent=query.offers_absent and get_pooled_kind(kind) == "find_distractor",
    )
    if query.absent_category:
        return features, [PlannedAnswer(category=query.absent_category, option=len(options), now=None, twin=None)]
    option_indices: dict[str | None, int] = {item.name: index for index, item in enumerate(furniture)}
    planned_answers = []
    for obj, surface_id in query.answers:
        twins = get_twin_objects(house, obj)
        planned_answers.append(
            PlannedAnswer(
                category=house.objects_by_name[obj].category,
                option=option_indices[surface_id],
                now=option_indices.get(supports[obj]) if kind in ("restore_moved", "restore_previous") else None,
                twin=option_indices.get(supports[twins[-1]]) if twins and kind == "find_target" else None,
                order=_extract_order_features(house, options, query, supports) if query.reference_obj else None,
            )
        )
    return features, planned_answers


def _extract_order_features(
    house: House, options: Sequence[LocationEntry], query: AuditedQuery, supports: Mapping[str, str | None]
) -> OrderFeatures:
    """Return the features of the `find_order` `query`. `supports` maps each object to its furniture at the query."""
    reference_obj = str(query.reference_obj)
    reference_position = house.furniture_by_name[str(supports[reference_obj])].pos[:2]
    option_indices: dict[str | None, int] = {option.surface_id: index for index, option in enumerate(options)}
    recent_moves = query.moves[-MIN_GAP_MOVES if query.is_continuous else -1 :]
    candidates = {move.obj for move in query.moves} - {move.obj for move in recent_moves}
    candidates -= {reference_obj, query.answers[0][0]}
    if query.is_continuous:
        candidates = {
            obj for obj in candidates if supports[obj] != supports[reference_obj] and not get_twin_objects(house, obj)
        }
    return OrderFeatures(
        reference_category=house.objects_by_name[reference_obj].category,
        category_options=list(query.category_options),
        reference_distance_m=[
            round(math.dist(house.furniture_by_name[option.surface_id].pos[:2], reference_position), 2)
            for option in options
        ],
        other_candidates=sorted(option_indices[supports[obj]] for obj in candidates if supports[obj] in option_indices),
    )
