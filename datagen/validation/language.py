"""Resolves the phrases of generated sentences to bodies, and checks segment instructions with the result.

`datagen.language.referring_expressions` maps bodies to phrases. This module implements the inverse independently, so
that each tests the other.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from datagen.dataset.labels import SegmentEntry, Subtask
from datagen.language.referring_expressions import compute_footprint_gap
from datagen.utils.cache import cached_method
from datagen.world.catalog import FURNITURE, OBJECTS, has_tag
from datagen.world.house import Furniture, House

_COMPARATIVE_SCORES: dict[str, Callable[[Furniture], float]] = {  # "larger" and "largest" select the highest score.
    "larg": lambda furniture: furniture.size[0] * furniture.size[1],
    "small": lambda furniture: -furniture.size[0] * furniture.size[1],
    "tall": lambda furniture: furniture.size[2],
    "low": lambda furniture: -furniture.size[2],
}
_PHRASE_END = re.compile(r" and | into |(?<!next) to |[.—]")
_MAX_NEXT_TO_GAP_M = 1.0  # Furniture with a smaller gap matches "next to".


def _build_alternation(words: Iterable[str]) -> str:
    """Return a regex that matches any of `words`, preferring the longest."""
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


class ResolvedReference(NamedTuple):
    bodies: frozenset[str]  # All bodies that match the phrase.
    is_unambiguous: bool  # It matches exactly one furniture body, or objects, which are interchangeable.


class ReferenceResolver:
    """Finds the bodies and rooms of `house` that the noun phrases of a sentence can refer to."""

    def __init__(self, house: House) -> None:
        self._house = house
        self._furniture_by_noun: dict[str, list[Furniture]] = defaultdict(list)
        self._objects_by_noun: dict[str, list[str]] = defaultdict(list)
        for furniture in house.furniture:
            if not has_tag(furniture, "nameless"):
                self._furniture_by_noun[FURNITURE[furniture.kind].noun].append(furniture)
        for obj in house.objects:
            self._objects_by_noun[OBJECTS[obj.category].noun].append(obj.name)
        self._singular_nouns = {kind.noun: kind.noun for kind in FURNITURE.values()}
        self._singular_nouns |= {word: kind.noun for kind in OBJECTS.values() for word in (kind.plural, kind.noun)}
        comparatives = _build_alternation(_COMPARATIVE_SCORES)
        nouns = _build_alternation(self._singular_nouns)
        self._mention_pattern = re.compile(rf"\b(?:the|an?) (?:({comparatives})e(?:r|st) )?({nouns})\b")
        self._room_pattern = re.compile(rf"\bthe ({_build_alternation(room.name for room in house.rooms)})\b")

    def resolve_rooms(self, text: str, max_start_index: int | None = None) -> list[int]:
        """Return the ids of the rooms that match the first room name in `text`, if it is before `max_start_index`."""
        match = self._room_pattern.search(text)
        if match is None or (max_start_index is not None and match.start() >= max_start_index):
            return []
        return [room.id for room in self._house.rooms if room.name == match[1]]

    @cached_method
    def resolve_references(self, text: str) -> list[ResolvedReference]:
        """Return one reference per noun phrase in `text`, in order."""
        references: list[ResolvedReference] = []
        next_start = len(text)
        # Resolve from right to left, because "the laptop on the desk" depends on which desk is meant.
        for match in reversed(list(self._mention_pattern.finditer(text))):
            preposition = text[match.end() : next_start]
            landmark_names = references[0].bodies if references else frozenset()
            references.insert(0, self._resolve_mention(match, preposition, landmark_names))
            next_start = match.start()
        return references

    def refers_to_bodies(self, text: str, *bodies: str | None) -> bool:
        """Return whether `text` refers unambiguously to `bodies`, in that order. None entries are ignored."""
        remaining = iter(self.resolve_references(text))  # Consumed across bodies, which enforces their order.
        for body in filter(None, bodies):
            if not any(body in reference.bodies and reference.is_unambiguous for reference in remaining):
                return False
        return True

    def _resolve_mention(
        self, match: re.Match[str], preposition: str, landmark_names: frozenset[str]
    ) -> ResolvedReference:
        """Resolve the noun phrase `match`, which `preposition` joins to a phrase that matches `landmark_names`."""
        comparative = match[1]
        noun = self._singular_nouns[match[2]]
        if noun in self._objects_by_noun:
            return ResolvedReference(frozenset(self._objects_by_noun[noun]), is_unambiguous=True)
        remaining_text = match.string[match.end() :]
        room_ids = self.resolve_rooms(remaining_text, max_start_index=len(_PHRASE_END.split(remaining_text)[0]))
        candidates = [item for item in self._furniture_by_noun[noun] if not room_ids or item.room in room_ids]
        furniture_by_name = self._house.furniture_by_name
        landmarks = [furniture_by_name[name] for name in landmark_names if name in furniture_by_name]
        if preposition == " on ":
            candidates = [item for item in candidates if item.on in landmark_names]
        elif preposition == " under ":
            candidates = [item for item in candidates if any(landmark.on == item.name for landmark in landmarks)]
        elif preposition == " next to ":
            candidates = [item for item in candidates if any(_is_next_to(item, landmark) for landmark in landmarks)]
        if comparative and candidates:
            get_score = _COMPARATIVE_SCORES[comparative]
            best_score = max(map(get_score, candidates))
            candidates = [item for item in candidates if get_score(item) == best_score]
        return ResolvedReference(frozenset(item.name for item in candidates), len(candidates) == 1)


def _is_next_to(a: Furniture, b: Furniture) -> bool:
    return a.room == b.room and compute_footprint_gap(a, b) < _MAX_NEXT_TO_GAP_M


class ExpectedStep(NamedTuple):
    """A manipulation or look that a subtask must contain. A navigation segment may precede it."""

    verb: str  # The prefix of its instruction.
    location: str | int  # The furniture name or the room id that the robot navigates to.
    obj: str | None = None

    @property
    def kind(self) -> str:
        return "nav" if self.verb.startswith("Look") else "manip"


NAVIGATE_PREFIX = "Navigate to "
WAIT_INSTRUCTION = "Wait."


def build_carry_steps(obj: str, source: str, destination: str) -> list[ExpectedStep]:
    return [ExpectedStep("Pick up ", source, obj), ExpectedStep("Place ", destination, obj)]


def check_segment_instructions(
    subtask: Subtask, steps: Sequence[ExpectedStep], resolver: ReferenceResolver
) -> Iterator[str]:
    """Yield a message wherever the segments of `subtask` do not describe `steps`, failed trips and retries aside."""
    segments = [
        segment
        for segment in subtask.segments
        if not segment.failed and (segment.kind, segment.instruction) != ("wait", WAIT_INSTRUCTION)
    ]
    instructions = [segment.instruction for segment in segments if not segment.instruction.startswith(NAVIGATE_PREFIX)]
    matched_steps = [_find_step(instruction, steps) for instruction in instructions]
    actual_verbs = [verb for verb, _ in groupby(step.verb if step else None for step in matched_steps)]
    if actual_verbs != [step.verb for step in steps if step.verb != NAVIGATE_PREFIX]:
        yield f"the segments of {subtask.unit_id} are not its steps: {instructions}"
        return
    step = steps[-1]
    for segment in reversed(segments):  # In reverse, because a navigation segment belongs to the step after it.
        is_navigation = segment.instruction.startswith(NAVIGATE_PREFIX)
        if not is_navigation:
            step = _find_step(segment.instruction, steps) or step
        expected_kind = "nav" if is_navigation else step.kind
        if segment.kind != expected_kind or not _describes_step(segment, step, is_navigation, resolver):
            yield f"{subtask.unit_id}: {segment.instruction!r} does not name {step.location}, or is of the wrong kind"


def _find_step(instruction: str, steps: Sequence[ExpectedStep]) -> ExpectedStep | None:
    return next((step for step in steps if instruction.startswith(step.verb)), None)


def _describes_step(
    segment: SegmentEntry, step: ExpectedStep, is_navigation: bool, resolver: ReferenceResolver
) -> bool:
    text = segment.instruction
    if isinstance(step.location, int):
        return resolver.resolve_rooms(text) == [step.location]
    if is_navigation or not step.obj:
        bodies = [step.location]
    elif step.kind == "nav":
        bodies = [step.obj]
    else:
        bodies = [step.obj, step.location]
    return resolver.refers_to_bodies(text, *bodies) and bodies[0] in resolver.resolve_references(text)[0].bodies
