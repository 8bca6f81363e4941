"""Checks of an episode's labels: its house, subtasks, commands and sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from datagen.constants import FPS
from datagen.core.check import check, check_equal, check_fields_equal
from datagen.dataset.labels import Subtasks
from datagen.dataset.schema import SCHEMA_VERSION
from datagen.validation.episode import EpisodeUnderCheck
from datagen.world.catalog import FURNITURE, OBJECTS, cache_per_catalog

_MAX_HOUSE_EXTENT_M = 200


@check("episode_files", "episode", is_blocking=True)
def check_episode_files(episode: EpisodeUnderCheck[Any, Subtasks]) -> Iterator[str]:
    """`subtasks.json`, `house.json` and `states/index.json` fit their schemas, and the house is plausible."""
    house = episode.house
    frame_count = episode.subtasks.n_frames
    room_ids = {room.id for room in house.rooms if len(room.polygon) >= 3}
    if not room_ids or len(room_ids) < len(house.rooms):
        yield "house.json: each room needs a unique id and a polygon"
    elif not np.ptp([corner for room in house.rooms for corner in room.polygon], axis=0).max() < _MAX_HOUSE_EXTENT_M:
        yield f"house.json: the rooms spread over more than {_MAX_HOUSE_EXTENT_M} m"
    if len(house.furniture_by_name | house.objects_by_name) < len(house.furniture) + len(house.objects):
        yield "house.json: two bodies share a name"
    for furniture in house.furniture:
        if furniture.kind not in FURNITURE or furniture.room not in room_ids or not min(furniture.size) > 0:
            yield f"house.json: {furniture.name} has an unknown kind or room, or no size"
    for obj in house.objects:
        if obj.category not in OBJECTS:
            yield f"house.json: {obj.name} has the unknown category {obj.category}"
    for state_id, frame in episode.state_frames.items():
        if not 0 <= frame < frame_count:
            yield f"states/index.json: {state_id} is at frame {frame}, but subtasks.json has {frame_count} frames"


@check("timeline", "episode", is_blocking=True)
def check_timeline(episode: EpisodeUnderCheck[Any, Subtasks]) -> Iterator[str]:
    """Units are in order, and their segments cover them. Commands come between units, the first at frame 1."""
    units = episode.subtasks.subtasks
    commands = episode.subtasks.commands
    if not units or not commands:
        yield "subtasks.json has no units, or no commands"
        return
    yield from check_equal("the first command's frame", commands[0].frame, 1)
    yield from check_equal("the first unit's start_frame", units[0].start_frame, 1)
    if units[-1].end_frame + 1 >= episode.subtasks.n_frames or commands[-1].frame > units[-1].start_frame:
        yield "the last unit ends after the recording, or begins before the last command"
    if len({unit.unit_id for unit in units}) < len(units):
        yield "two units share an id"
    for previous_unit, unit in pairwise(units):
        if unit.start_frame <= previous_unit.end_frame:
            yield f"{unit.unit_id} begins before {previous_unit.unit_id} ends"
    for previous_command, command in pairwise(commands):
        if command.frame <= previous_command.frame:
            yield f"the command at frame {command.frame} is out of order"
    for unit in units:
        starts = [*(segment.start_frame for segment in unit.segments), unit.end_frame + 1]
        expected_starts = [unit.start_frame, *(segment.end_frame + 1 for segment in unit.segments)]
        if (
            not unit.segments
            or starts != expected_starts
            or any(next_start <= start for start, next_start in pairwise(starts))
        ):
            yield f"the segments of {unit.unit_id} do not fill its frames"
        if any(unit.start_frame < command.frame <= unit.end_frame for command in commands):
            yield f"a command comes in the middle of {unit.unit_id}"


@check("episode_identity", "episode")
def check_episode_identity(episode: EpisodeUnderCheck[Any, Subtasks]) -> Iterator[str]:
    """The episode's directory name, `subtasks.json`, `house.json` and the manifest agree on family, house and seed."""
    house = episode.house.name
    seed = episode.run.seed
    expected = {
        "schema_version": SCHEMA_VERSION,
        "family": episode.generator.name,
        "house": house,
        "seed": seed,
        "fps": FPS,
    }
    yield from check_fields_equal(episode.subtasks, expected, "subtasks.json: ")
    twin_suffix = "_[ab]" if episode.generator.episodes_per_group > 1 else ""
    if not re.fullmatch(f"{re.escape(house)}__{seed}{twin_suffix}", episode.name):
        yield f"the directory name is not that of house {house} with seed {seed}"


@check("episode_succeeded", "episode")
def check_episode_succeeded(episode: EpisodeUnderCheck[Any, Subtasks]) -> Iterator[str]:
    """The episode and its units are marked successful, it has a row, and no object ends fallen or held."""
    yield from check_fields_equal(episode.subtasks, {"episode_ok": True, "drop_reason": None})
    yield from (f"{unit.unit_id} failed" for unit in episode.subtasks.subtasks if not unit.success)
    if not episode.rows:
        yield "queries.jsonl has no row of this episode"
    for name, final in episode.final_symbolic_state.objects.items():
        if (
            final.relation in ("fallen", "held")
            and final.relation != episode.initial_symbolic_state.objects[name].relation
        ):
            yield f"{name} ends {final.relation}"


@check("plain_words", "episode")
def check_sentences_well_formed(episode: EpisodeUnderCheck[Any, Subtasks]) -> Iterator[str]:
    """No sentence contains a body id, a placeholder, a wrong plural or a wrong article."""
    for text in dict.fromkeys(episode.subtasks.sentences + episode.get_generated_queries()):
        for problem, pattern in _compile_patterns_by_problem().items():
            if match := pattern.search(text):
                yield f"{text!r} {problem} ({match[0]!r})"


@cache_per_catalog
def _compile_patterns_by_problem() -> dict[str, re.Pattern[str]]:
    nouns = {word for kind in OBJECTS.values() for word in (kind.noun, kind.plural)}
    wrong_plurals = "|".join(re.escape(f"{kind.noun}s") for kind in OBJECTS.values() if f"{kind.noun}s" not in nouns)
    return {
        "holds a body id or a placeholder": re.compile(r"\w*_\w*|[{}<>\[\]|]|\bNone\b|\b[a-z]+\d+\b"),
        "is not correct English": re.compile(
            rf"\ba [aeiou]\w*|\ban [^aeiouh]\w*|\b(\w+) \1\b|  | \.|\b(?:{wrong_plurals})\b"
        ),
        "is not a whole sentence": re.compile(r"^[^A-Z]|[^.?]$|^$"),
    }
