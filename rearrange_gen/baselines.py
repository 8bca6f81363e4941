"""Reference solvers. All parse the query correctly, and differ only in the log that they receive."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from datagen.core.scoring import BaselineSolver, LogEntry
from datagen.world.catalog import OBJECTS
from rearrange_gen.schema import UNMOVED_QUERY_KINDS, LocationOption, RearrangeRow, get_staged_category
from rearrange_gen.scoring import PlacesAnswer, Selection

_MOVE_PATTERN = re.compile(r"Pick up the (?P<noun>.+?) from (?P<source>.+) and place it [io]n (?P<location>.+)\.")
_SIGHTING_PATTERN = re.compile(r"Saw (?:the|an?) (?P<noun>.+?) [io]n (?P<location>.+)\.")


def answer_from_log(
    kind: str, categories: Sequence[str], options: Sequence[LocationOption], log: Sequence[LogEntry]
) -> PlacesAnswer:
    """Select one of `options` for each of `categories`, according to `log`.

    If `log` does not give an object's location, select an option in the room that has the most options.
    """
    room_counts = Counter(option.room for option in options)
    fallback = max(options, key=lambda option: room_counts[option.room])
    selections = []
    for category in categories:
        phrase = _find_location_phrase(kind, OBJECTS[category].noun, log)
        matches = (
            option
            for option in options
            if phrase in (f"the {option.surface}", f"the {option.surface} in the {option.room}")
        )
        location = next(matches, fallback)
        selections.append(Selection(category=category, room=location.room, surface=location.surface))
    return PlacesAnswer(selections=selections)


def _parse_log(log: Sequence[LogEntry], entry_kind: str, pattern: re.Pattern[str]) -> list[re.Match[str]]:
    return [match for entry in log if entry.kind == entry_kind and (match := pattern.fullmatch(entry.text))]


def _find_location_phrase(kind: str, noun: str, log: Sequence[LogEntry]) -> str | None:
    """Return the phrase in `log` that answers a query of `kind` about `noun`, or None."""
    if kind in UNMOVED_QUERY_KINDS:
        matches = _parse_log(log, "saw", _SIGHTING_PATTERN)
    else:
        matches = _parse_log(log, "finished", _MOVE_PATTERN)
    mentions = [match for match in matches if match["noun"] == noun]
    if not mentions:
        return None
    if kind == "restore_moved":
        return mentions[0]["source"]
    return mentions[-1]["source" if kind == "restore_previous" else "location"]


def _find_preceding_category(row: RearrangeRow, log: Sequence[LogEntry]) -> str:
    """Return the category that `log` moves just before the last move of the one that the `find_order` `row` names.

    If `log` has no such move, return the first of `row.category_options`.
    """
    reference_noun = OBJECTS[get_staged_category(str(row.reference_obj))].noun
    nouns = [match["noun"] for match in _parse_log(log, "finished", _MOVE_PATTERN)]
    preceding_nouns = {noun: previous_noun for previous_noun, noun in pairwise(nouns)}
    categories = {OBJECTS[category].noun: category for category in row.category_options}
    return categories.get(preceding_nouns.get(reference_noun, ""), row.category_options[0])


def _answer_row(row: RearrangeRow, log: Sequence[LogEntry]) -> PlacesAnswer:
    """Answer `row` from `log`. If `log` has sightings, but none of the queried object, the answer is "absent"."""
    categories = [_find_preceding_category(row, log)] if row.reference_obj else row.categories
    if row.can_be_absent:
        seen_nouns = {match["noun"] for match in _parse_log(log, "saw", _SIGHTING_PATTERN)}
        if seen_nouns and OBJECTS[categories[0]].noun not in seen_nouns:
            return PlacesAnswer(selections=[], absent=True)
    return answer_from_log(row.pooled_kind, categories, row.place_options, log)


BASELINES: dict[str, BaselineSolver[RearrangeRow]] = {
    "blind": lambda row, log, settings: _answer_row(row, ()),
    "textlog": lambda row, log, settings: _answer_row(row, log()),
    "sightlog": lambda row, log, settings: _answer_row(row, log(seen=True)),
}
