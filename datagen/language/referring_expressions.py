"""Referring expressions: phrases that identify exactly one body in a house by its visible properties."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from datagen.errors import RejectionError
from datagen.world.catalog import get_layout, get_noun, has_tag
from datagen.world.geometry import transform_to_local
from datagen.world.house import Furniture, House, SceneObject
from datagen.world.room_names import get_comparative_adjective, has_unique_name

Body = Furniture | SceneObject

_MAX_ADJACENT_GAP_M = 0.6  # maximum gap between furniture that is described as adjacent
_MIN_SEPARATED_GAP_M = 1.2  # minimum gap between furniture that is clearly not adjacent


class ReferringExpressions:
    """Describes bodies as they are at frame 0, so `house` must include all edits. Phrases include their article."""

    def __init__(self, house: House) -> None:
        self._house = house
        self._bodies: dict[str, Body] = {**house.furniture_by_name, **house.objects_by_name}
        self._bodies_by_noun: dict[str, list[Body]] = defaultdict(list)
        for body in self._bodies.values():
            if body.room is not None and not _is_nameless(body):
                self._bodies_by_noun[get_noun(body)].append(body)

    def get_noun(self, body: str) -> str:
        return get_noun(self._bodies[body])

    def describe_room(self, room_id: int) -> str:
        """Return a phrase such as "the kitchen". It is ambiguous unless `has_unique_room_name(room_id)`."""
        return f"the {self._house.get_room(room_id).name}"

    def has_unique_room_name(self, room_id: int) -> bool:
        return has_unique_name(self._house.get_room(room_id), self._house.rooms)

    def are_in_same_room(self, body: str, other: str) -> bool:
        return self._bodies[body].room == self._bodies[other].room

    def describe(self, body: str) -> str | None:
        """Return the shortest phrase that identifies the furniture or object `body`, or None if there is none."""
        target = self._bodies[body]
        if _is_nameless(target):
            return None
        distractors = self._get_distractors(target)
        if not distractors:
            return f"the {get_noun(target)}"
        if target.on and (phrase := self._describe_by_support(target, distractors, self.describe(target.on))):
            return phrase
        return self.describe_with_room(body) or self._describe_by_contrast(target, distractors)

    def describe_with_room(self, body: str) -> str | None:
        """Like `describe`, but always include the room, and the support if that has a unique description."""
        target = self._bodies[body]
        if target.room is None or _is_nameless(target) or not self.has_unique_room_name(target.room):
            return None
        distractors = [distractor for distractor in self._get_distractors(target) if distractor.room == target.room]
        if target.on and (phrase := self._describe_by_support(target, distractors, self.describe_with_room(target.on))):
            return phrase
        phrase = self._describe_by_contrast(target, distractors) if distractors else f"the {get_noun(target)}"
        return phrase and f"{phrase} in {self.describe_room(target.room)}"

    def describe_mechanism(self, fixture: str, is_open: bool = False) -> str | None:
        """Return a phrase for the moving part of `fixture`, or None if there is no unique one.

        Examples are "the fridge door in the kitchen" and "the open drawer of the dresser in the study".
        """
        furniture = self._house.furniture_by_name[fixture]
        mechanism = get_layout(furniture).mechanism
        furniture_phrase = self.describe_with_room(fixture) or self.describe(fixture)
        if mechanism is None or furniture_phrase is None:
            return None
        if mechanism.name == "button":
            return f"the button on {self.describe(fixture)}"
        if mechanism.name == "drawer":
            return f"{'the open' if is_open else 'a'} drawer of {furniture_phrase}"
        if not mechanism.pinched:  # Say "the laptop", not "the lid of the laptop".
            return furniture_phrase
        noun = get_noun(furniture)
        room = self.describe_room(furniture.room)
        if furniture_phrase == f"the {noun} in {room}":
            return f"the {noun} {mechanism.name} in {room}"
        return f"the {mechanism.name} of {furniture_phrase}"

    def _get_distractors(self, target: Body) -> list[Body]:
        """Return the other bodies that have the same noun as `target`."""
        return [body for body in self._bodies_by_noun[get_noun(target)] if body is not target]

    def _describe_by_support(self, target: Body, distractors: Sequence[Body], support_phrase: str | None) -> str | None:
        if support_phrase is None or target.on is None or any(distractor.on == target.on for distractor in distractors):
            return None
        preposition = "in" if has_tag(self._house.furniture_by_name[target.on], "hollow") else "on"
        return f"the {get_noun(target)} {preposition} {support_phrase}"

    def _describe_by_contrast(self, target: Body, distractors: Sequence[Body]) -> str | None:
        if not isinstance(target, Furniture):
            return None
        return next(
            self._iter_contrastive_phrases(
                target, [distractor for distractor in distractors if isinstance(distractor, Furniture)]
            ),
            None,
        )

    def _iter_contrastive_phrases(self, furniture: Furniture, distractors: list[Furniture]) -> Iterator[str]:
        """Yield phrases that distinguish `furniture` from `distractors` by size, height or a landmark."""
        noun = get_noun(furniture)
        if size := get_comparative_adjective(
            _compute_footprint_area(furniture),
            [_compute_footprint_area(distractor) for distractor in distractors],
            "larg",
            "small",
        ):
            yield f"the {size} {noun}"
        if height := get_comparative_adjective(
            furniture.size[2], [distractor.size[2] for distractor in distractors], "tall", "low"
        ):
            yield f"the {height} {noun}"
        landmarks = [
            landmark for landmark in self._house.furniture if landmark.room == furniture.room and _is_landmark(landmark)
        ]
        for landmark in landmarks:
            landmark_noun = get_noun(landmark)
            same_noun_bodies = self._bodies_by_noun[landmark_noun]
            if landmark_noun == noun or sum(body.room == furniture.room for body in same_noun_bodies) > 1:
                continue
            if landmark.on == furniture.name and not any(
                body.on == distractor.name for body in same_noun_bodies for distractor in distractors
            ):
                yield f"the {noun} under the {landmark_noun}"
            elif (
                landmark.on is None
                and furniture.on is None
                and compute_footprint_gap(furniture, landmark) <= _MAX_ADJACENT_GAP_M
            ):
                pairs = (
                    (distractor, body)
                    for distractor in distractors
                    for body in same_noun_bodies
                    if body.room == distractor.room
                )
                if all(
                    compute_footprint_gap(distractor, body) >= _MIN_SEPARATED_GAP_M
                    for distractor, body in pairs
                    if isinstance(body, Furniture)
                ):
                    yield f"the {noun} next to the {landmark_noun}"


def require_name(phrase: str | None) -> str:
    """Return `phrase`, or raise `RejectionError` if it is None because added furniture made it ambiguous."""
    if phrase is None:
        raise RejectionError("no_clear_name")
    return phrase


def _is_nameless(body: Body) -> bool:
    return isinstance(body, Furniture) and has_tag(body, "nameless")


def _is_landmark(furniture: Furniture) -> bool:
    """Return whether `furniture` is noticeable: it has a name, is not on a wall, and is not flat."""
    return not _is_nameless(furniture) and not has_tag(furniture, "wall") and furniture.size[2] >= 0.2


def _compute_footprint_area(furniture: Furniture) -> float:
    return furniture.size[0] * furniture.size[1]


def compute_footprint_gap(a: Furniture, b: Furniture) -> float:
    """Return the distance between the footprints of `a` and `b`, which must not intersect."""
    return min(_compute_corner_distance(a, b), _compute_corner_distance(b, a))


def _compute_corner_distance(a: Furniture, b: Furniture) -> float:
    """Return the smallest distance from a corner of `a` to the footprint of `b`."""
    corners = (transform_to_local(corner, b.pos, b.yaw) for corner in a.corners)
    return min(math.hypot(max(abs(x) - b.size[0] / 2, 0), max(abs(y) - b.size[1] / 2, 0)) for x, y in corners)
