"""Ground-truth training targets for memory: recall questions about an episode, and a note for each chunk.

A question's answer is sampled before the frame on which it is asked, so the most common answer is rarely correct.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from datagen.dataset.labels import SegmentEntry, Subtasks
from datagen.language.phrasing import (
    add_indefinite_article,
    format_list,
    format_repetitions,
    format_sentence,
    spell_number,
)
from datagen.language.referring_expressions import ReferringExpressions
from datagen.planning.sightings import SIGHTING_CAMERA, Sighting
from datagen.render.visibility.scene_query import RasterSceneQuery
from datagen.world.catalog import get_object_spec, has_tag
from datagen.world.house import House

MAX_QUESTIONS_PER_KIND = 3  # Per episode.
_MAX_FRAME_ATTEMPTS = 5  # Attempts to sample a frame on which the answer is not visible.
_MAX_NOTE_WORDS = 50  # The limit in the prompt of `AppendedNotesStrategy`.


class RecallQuestion(NamedTuple):
    kind: str
    text: str
    answer: str
    frame: int  # The frame on which the question is asked.
    key_frames: list[int]


def describe_sighting_location(sighting: Sighting, house: House, names: ReferringExpressions) -> str | None:
    """Return the location of `sighting`, such as "on the desk in the study", or None if no phrase is unambiguous."""
    support = str(sighting.support)
    relation = "in" if has_tag(house.furniture_by_name[support], "hollow") else sighting.relation
    support_phrase = names.describe_with_room(support)
    return support_phrase and f"{relation} {support_phrase}"


class RecallQuestionSampler:
    """Samples questions about the past of one episode, each with the key frames that show its answer."""

    def __init__(
        self,
        subtasks: Subtasks,
        house: House,
        scene_query: RasterSceneQuery,
        qpos: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        self._house = house
        self._names = ReferringExpressions(house)
        self._scene_query = scene_query
        self._qpos = qpos
        self._rng = rng
        self._segments = [segment for segment in subtasks.manipulation_segments if segment.skill]

    def sample_count_questions(self, max_key_frames: int) -> Iterator[RecallQuestion]:
        """Yield questions about how often an action has occurred, with answers of at most `max_key_frames`."""
        segments_by_action: dict[str, list[SegmentEntry]] = defaultdict(list)
        for segment in self._segments:
            if action := self._describe_action(segment):
                segments_by_action[action].append(segment)
        repeated_actions = [action for action, segments in segments_by_action.items() if len(segments) > 1]
        for action in self._sample_subset(repeated_actions):
            segments = segments_by_action[action]
            count = int(self._rng.integers(min(len(segments), max_key_frames) + 1))
            last_frame = segments[count].start_frame if count < len(segments) else len(self._qpos) - 1
            first_frame = segments[count - 1].end_frame + 1 if count else last_frame // 2
            frame = int(self._rng.integers(first_frame, last_frame + 1))
            text = f"How many times have you {action} so far?"
            answer = format_sentence(spell_number(count))
            if question := self._build_question("how_many", text, answer, frame, segments[:count]):
                yield question

    def sample_last_seen_questions(self, sightings: Sequence[Sighting]) -> Iterator[RecallQuestion]:
        """Yield questions about where an object of `sightings` was last seen.

        The object's noun is unique in the house, it has not moved since, and neither it nor its support is visible.
        """
        get_noun = self._names.get_noun
        noun_counts = Counter(get_noun(name) for name in self._house.objects_by_name)
        candidates = [
            sighting for sighting in sightings if sighting.support and noun_counts[get_noun(sighting.body)] == 1
        ]
        frame_count = len(self._qpos)
        for body in self._sample_subset(sorted({sighting.body for sighting in candidates})):
            body_sightings = [sighting for sighting in candidates if sighting.body == body]
            first_frame = min(body_sightings[0].last_frame + 1, frame_count - 1)
            for frame in self._rng.integers(first_frame, frame_count, _MAX_FRAME_ATTEMPTS).tolist():
                latest = [sighting for sighting in body_sightings if sighting.first_frame <= frame][-1]
                qpos = self._qpos[frame]
                location = describe_sighting_location(latest, self._house, self._names)
                is_unmoved = self._scene_query.get_symbolic_state(qpos).objects[body].support == latest.support
                if not location or not is_unmoved or latest.last_frame >= frame:
                    continue
                if not {body, latest.support} & self._scene_query.get_bodies_in_view(qpos, SIGHTING_CAMERA):
                    text = f"Where did you last see the {get_noun(body)}?"
                    yield RecallQuestion("last_seen", text, format_sentence(location), frame, [latest.best_frame])
                    break

    def sample_order_questions(self) -> Iterator[RecallQuestion]:
        """Yield questions about which segment preceded another.

        "place" and "close" are never asked about, because they imply their predecessor.
        """
        segments = self._segments
        instruction_counts = Counter(segment.instruction for segment in segments)
        first_indices: dict[str, int] = {}
        for index, segment in enumerate(segments):
            first_indices.setdefault(segment.instruction, index)
        candidates = [i for i in first_indices.values() if i > 0 and segments[i].skill not in ("place", "close")]
        for index in self._sample_subset(candidates):
            previous, segment = segments[index - 1 : index + 1]
            qualifier = "first " if instruction_counts[segment.instruction] > 1 else ""
            # Failed trips are not among `segments`, so the question must exclude them too.
            text = (
                "What was the last thing that your hand did successfully "
                f'before you {qualifier}did this: "{segment.instruction}"'
            )
            frame = int(self._rng.integers(segment.end_frame + 1, len(self._qpos)))
            if question := self._build_question("before", text, previous.instruction, frame, [previous, segment]):
                yield question

    def _describe_action(self, segment: SegmentEntry) -> str | None:
        """Return a past-tense phrase for `segment`, or None if it is not a countable action."""
        if segment.obj:
            if segment.skill != "place":
                return None
            return f"put down {add_indefinite_article(self._names.get_noun(segment.obj))}"
        mechanism = self._names.describe_mechanism(str(segment.furniture))
        return mechanism and {"press": f"pressed {mechanism}", "open": f"opened {mechanism}"}.get(str(segment.skill))

    def _build_question(
        self, kind: str, text: str, answer: str, frame: int, segments: list[SegmentEntry]
    ) -> RecallQuestion | None:
        """Return the question with a key frame for each of `segments`, or None if one of them has none."""
        key_frames = [self._scene_query.find_key_frame(self._qpos, segment) for segment in segments]
        if None in key_frames:
            return None
        return RecallQuestion(kind, text, answer, frame, [key_frame.frame for key_frame in key_frames if key_frame])

    def _sample_subset[T](self, items: Sequence[T]) -> list[T]:
        return [items[index] for index in self._rng.permutation(len(items))[:MAX_QUESTIONS_PER_KIND]]


class GroundTruthNoteWriter:
    """Writes the ideal note for each chunk, in order: the completed actions and the new sightings.

    A sighting that would exceed the word limit is deferred until the object is seen again.
    """

    def __init__(self, subtasks: Subtasks, sightings: Sequence[Sighting], house: House) -> None:
        look_segments = [segment for segment in subtasks.segments if segment.skill == "look_around"]
        self._pending_actions = sorted(
            ((segment.start_frame + segment.end_frame) // 2, segment.instruction)
            for segment in subtasks.manipulation_segments + look_segments
        )
        self._objects_by_name = house.objects_by_name
        names = ReferringExpressions(house)
        self._located_sightings = [
            (sighting, location)
            for sighting in sightings
            if sighting.support and (location := describe_sighting_location(sighting, house, names))
        ]
        self._action_counts: Counter[str] = Counter()
        self._noted_locations: dict[str, str] = {}  # Keyed by body.

    def __call__(self, frames: Sequence[int]) -> str:
        """Return the note for the chunk that shows `frames`. An action counts once `frames` reach its midpoint."""
        sentences = []
        while self._pending_actions and self._pending_actions[0][0] <= frames[-1]:
            _, instruction = self._pending_actions.pop(0)
            self._action_counts[instruction] += 1
            repetitions = format_repetitions(self._action_counts[instruction])
            sentences.append(f"Did: {instruction.removesuffix('.')} ({repetitions} so far).")
        for location, bodies in self._find_new_sightings(frames).items():
            specs = [get_object_spec(self._objects_by_name[body]) for body in bodies]
            counts = Counter((spec.noun, spec.plural) for spec in specs)
            nouns = [plural if count > 1 else add_indefinite_article(noun) for (noun, plural), count in counts.items()]
            sentence = f"Saw {format_list(nouns)} {location}."
            if len(" ".join([*sentences, sentence]).split()) <= _MAX_NOTE_WORDS:
                sentences.append(sentence)
                self._noted_locations |= dict.fromkeys(bodies, location)
        return " ".join(sentences) or "Nothing new."

    def _find_new_sightings(self, frames: Sequence[int]) -> dict[str, list[str]]:
        """Return the bodies that `frames` show at a location other than their noted one, keyed by location."""
        bodies_by_location: dict[str, list[str]] = defaultdict(list)
        for sighting, location in self._located_sightings:
            is_visible = any(sighting.first_frame <= frame <= sighting.last_frame for frame in frames)
            is_new = self._noted_locations.get(sighting.body) != location
            if is_visible and is_new and sighting.body not in bodies_by_location[location]:
                bodies_by_location[location].append(sighting.body)
        return bodies_by_location
