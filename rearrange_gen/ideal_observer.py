"""The ideal observers of find and restore. They are assumed to tell an object from its identical duplicate."""

from collections.abc import Collection, Sequence
from itertools import groupby, pairwise

import numpy as np

from datagen.core.ideal_observer import FrameContents, IdealObserver
from rearrange_gen.schema import ObjectAnswer, RearrangeRow, RearrangeSubtasks, get_location_options

_ABSENT = "absent"  # The answer of `find_absent`, among the furniture names.
# The index of the answer in the sequence of an object's locations. For other kinds it is -1.
_ANSWER_INDICES = {"restore_moved": 0, "restore_displaced": 0, "restore_previous": -2}


class LocationObserver(IdealObserver):
    """Guesses the location of `answer` from the locations at which it was seen. `answer` is None for `find_absent`."""

    def __init__(
        self, row: RearrangeRow, answer: ObjectAnswer | None, subtasks: RearrangeSubtasks, contents: FrameContents
    ) -> None:
        option_ids = [option.surface_id for option in get_location_options(row.kind, subtasks.places)]
        self._options = {*option_ids, _ABSENT} if row.can_be_absent else set(option_ids)
        self.kind = row.pooled_kind
        self.chance = 1 / len(self._options)
        self._answer = answer.surface_id if answer else _ABSENT
        self._answer_index = _ANSWER_INDICES.get(row.kind, -1)
        self._furniture_names = list(contents.furniture_indices)
        self._option_masks = {option_id: contents.is_visible[option_id] for option_id in option_ids}
        self._shown_locations = np.full(len(contents.frames), -1)
        self._named_locations = []
        if answer:
            self._shown_locations = _find_shown_locations(answer.obj, subtasks, contents)
            self._named_locations = _list_named_locations(answer.obj, subtasks, row.context_frames[1])

    def score_commands(self) -> Sequence[float]:
        return self._score_locations(self._named_locations, ())

    def score_frames(self, samples: np.ndarray) -> Sequence[float]:
        indices = self._shown_locations[samples]
        locations = [self._furniture_names[index] for index in indices[indices >= 0].tolist()]
        shown_options = [option_id for option_id, mask in self._option_masks.items() if mask[samples].any()]
        return self._score_locations(locations, shown_options)

    def _score_locations(self, locations: Sequence[str], shown_options: Collection[str]) -> list[float]:
        """Score each decision rule on the object's known `locations`, which are in order and may repeat.

        The first three rules trust `locations`. If there are none, they guess among all options, among those not in
        `shown_options`, or "absent". The fourth trusts them only if they include a move. The last is a blind guess.
        """
        history = [location for location, _ in groupby(locations)]
        guess = history[max(self._answer_index, -len(history))] if history else None
        if guess in self._options:
            scores = [float(guess == self._answer)] * 3
        else:
            unshown_options = self._options.difference(shown_options)
            scores = [self.chance, self._score_uniform_guess(unshown_options), self._score_uniform_guess({_ABSENT})]
        move_score = scores[0] if len(history) > 1 else self._score_uniform_guess(self._options.difference(history))
        return [*scores, move_score, self.chance]

    def _score_uniform_guess(self, guesses: set[str]) -> float:
        guesses = (guesses & self._options) or self._options
        return (self._answer in guesses) / len(guesses)


class OrderObserver(IdealObserver):
    """Guesses which object was moved just before the last move of `row.reference_obj`, and where it is."""

    def __init__(self, row: RearrangeRow, subtasks: RearrangeSubtasks, contents: FrameContents) -> None:
        (answer,) = row.answers
        self._location_observer = LocationObserver(row, answer, subtasks, contents)
        self._category_chance = 1 / len(row.category_options)
        self.kind = row.kind
        self.chance = self._category_chance * self._location_observer.chance
        self._answer_obj = answer.obj
        self._reference_obj = row.reference_obj
        self._commanded_objects = [move.obj for move in subtasks.get_moves_before(row.context_frames[1])]
        self._moved_objects = sorted(set(self._commanded_objects))
        self._held_indices = np.full(len(contents.frames), -1)
        for index, obj in enumerate(self._moved_objects):
            self._held_indices[contents.get_visibly_held_mask(obj)] = index

    def score_commands(self) -> Sequence[float]:
        return self._score_order(self._commanded_objects, self._location_observer.score_commands())

    def score_frames(self, samples: np.ndarray) -> Sequence[float]:
        indices = self._held_indices[samples]
        held_objects = [self._moved_objects[index] for index in indices[indices >= 0].tolist()]
        return self._score_order(held_objects, self._location_observer.score_frames(samples))

    def _score_order(self, moved_objects: Sequence[str], location_scores: Sequence[float]) -> list[float]:
        """Score each location rule twice: with the object that the known order gives, and with a random one."""
        order = [obj for obj, _ in groupby(moved_objects)]
        predecessors = [previous for previous, obj in pairwise(order) if obj == self._reference_obj]
        order_score = predecessors[-1] == self._answer_obj if predecessors else self._category_chance
        return [factor * score for factor in (order_score, self._category_chance) for score in location_scores]


def create_object_observers(
    row: RearrangeRow, subtasks: RearrangeSubtasks, contents: FrameContents
) -> Sequence[IdealObserver]:
    """Return an observer for each object that `row` asks for."""
    if row.reference_obj:
        return [OrderObserver(row, subtasks, contents)]
    if row.absent_category:
        return [LocationObserver(row, None, subtasks, contents)]
    return [LocationObserver(row, answer, subtasks, contents) for answer in row.answers]


def _find_shown_locations(obj: str, subtasks: RearrangeSubtasks, contents: FrameContents) -> np.ndarray:
    """Return, by sample, the index of the furniture that `obj` is seen at, also during a pick or place, or -1."""
    locations = contents.supports[obj].copy()
    for segment in subtasks.segments:
        if segment.kind == "manip" and segment.obj == obj and segment.furniture:
            is_during_segment = contents.get_interval_mask(segment.start_frame, segment.end_frame)
            locations[is_during_segment] = contents.furniture_indices[segment.furniture]
    return np.where(contents.is_visible[obj] & (locations >= 0), locations, -1)


def _list_named_locations(obj: str, subtasks: RearrangeSubtasks, cut_frame: int) -> list[str]:
    """Return the sources and destinations of the moves of `obj` before `cut_frame` that their commands name."""
    texts = {command.task_id: command.text for command in subtasks.commands}
    nouns = {location.surface_id: location.surface for location in subtasks.places}
    return [
        furniture
        for move in subtasks.get_moves_before(cut_frame)
        if move.obj == obj
        for furniture in (move.source, move.destination)
        if furniture in nouns and nouns[furniture] in texts[move.task_id]
    ]
