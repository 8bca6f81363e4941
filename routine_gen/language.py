"""Sentence templates of routine episodes, and the text matching that detects leaked rules."""

import re
from collections.abc import Sequence

import numpy as np

from datagen.language.phrasing import format_sentence, sample_template
from datagen.language.synonyms import has_drawers
from datagen.world.catalog import FURNITURE, OBJECTS

RULE_STATED_CUE = "rule_stated"
GENERALIZING_WORDS = ("always", "usually", "all", "every", "any", "go in", "goes", "belong", "belongs", "rule")

# `wording=fixed` uses the first template of each tuple.
PUT_AWAY_TEMPLATES = (
    "Put the {noun} on {source} {into} {destination}.",
    "Take the {noun} from {source} and put it in {destination}.",
    "Please put the {noun} from {source} into {destination}.",
    "Could you move the {noun} from {source} into {destination}?",
    "Fetch the {noun} from {source} and store it in {destination}.",
    "Grab the {noun} off {source} and stick it in {destination}.",
    "I left the {noun} on {source}. Would you put it in {destination}?",
    "Get the {noun} from {source} and put it away in {destination}, please.",
    "I'd like you to move the {noun} from {source} into {destination}.",
)
TAKE_OUT_TEMPLATES = (
    "Take the {noun} out of {source} and put it on {destination}.",
    "Get the {noun} out of {source} and leave it on {destination}.",
    "Please take the {noun} from {source} and put it on {destination}.",
    "Could you get the {noun} out of {source} and set it on {destination}?",
    "Fetch the {noun} from {source} and leave it on {destination}.",
    "Grab the {noun} from {source} and set it down on {destination}.",
    "I need the {noun} from {source}. Would you put it on {destination}?",
    "Bring the {noun} from {source} to {destination}, please.",
    "I'd like you to take the {noun} out of {source} and put it on {destination}.",
)
LOOK_TEMPLATES = (
    "Check what is in {receptacle}.",
    "Have a look in {receptacle}.",
    "Could you see what's in {receptacle}?",
    "Please open {receptacle} and look inside.",
    "Take a look inside {receptacle}.",
    "Find out what's in {receptacle}, please.",
    "Would you check what we have in {receptacle}?",
    "Open {receptacle} and see what's there.",
    "I'd like you to look in {receptacle}.",
)
DIRECT_QUERY_TEMPLATES = (
    "Put this away.",
    "Please put this away.",
    "Could you put this away?",
    "Tidy this away, please.",
    "Would you put this away for me?",
    "This needs to be put away.",
    "Put this in its proper place.",
    "Can you put this away in the right place?",
    "I'd like you to put this away.",
)
STATEFUL_QUERY_TEMPLATES = (
    "Clear {table}.",
    "Please clear {table}.",
    "Could you clear {table}?",
    "Tidy up {table}.",
    "Put away the things on {table}.",
    "Would you put away what's on {table}?",
    "Clear off {table}, please.",
    "I'd like you to clear {table}.",
    "Time to clear {table}.",
)


def format_put_away_command(
    category: str, source: str, destination: str, rng: np.random.Generator | None = None
) -> str:
    """Return a command such as "Put the apple on the countertop in the fridge."

    If `source` or `destination` contains "in", "into" marks the destination, to avoid ambiguity.
    """
    into = "into" if contains_phrase(f"{source} {destination}", "in") else "in"
    return sample_template(PUT_AWAY_TEMPLATES, rng).format(
        noun=OBJECTS[category].noun, source=source, into=into, destination=destination
    )


def format_take_out_command(
    category: str, source: str, destination: str, rng: np.random.Generator | None = None
) -> str:
    """Return a command such as "Take the apple out of the fridge and put it on the countertop."."""
    template = sample_template(TAKE_OUT_TEMPLATES, rng)
    return template.format(noun=OBJECTS[category].noun, source=source, destination=destination)


def format_look_command(receptacle: str, phrase: str, rng: np.random.Generator | None) -> str:
    return sample_template(LOOK_TEMPLATES, rng).format(receptacle=_describe_look_target(receptacle, phrase))


def format_look_description(receptacle: str, phrase: str) -> str:
    return f"Open {_describe_look_target(receptacle, phrase)} and look inside, then close it."


def describe_receptacle_interior(receptacle: str, phrase: str) -> str:
    """Return where objects go in the `receptacle` named `phrase`: "the fridge", or "a drawer of the side table"."""
    return f"a drawer of {phrase}" if has_drawers(receptacle) else phrase


def format_put_away_description(category: str, source: str, destination: str) -> str:
    return f"Pick up the {OBJECTS[category].noun} from {source} and put it away in {destination}."


def matches_any_template(text: str, templates: Sequence[str]) -> bool:
    """Return whether `text` matches one of `templates`, with any text in its placeholders."""
    return any(re.fullmatch(".+".join(map(re.escape, re.split(r"{\w+}", template))), text) for template in templates)


def format_rule_statement(subject: str, receptacle: str) -> str:
    """Return a rule such as "Food goes in the fridge." from its `subject` and `receptacle` kind."""
    return format_sentence(
        f"{subject} in the {FURNITURE[receptacle].noun}{' drawer' if has_drawers(receptacle) else ''}"
    )


def get_class_word(subject: str) -> str:
    """Return the class name in `subject`, such as "food" for "Food goes"."""
    return subject.rpartition(" ")[0].lower()


def contains_phrase(text: str, phrase: str) -> bool:
    """Return whether `text` contains `phrase` as whole words, ignoring case."""
    return re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text, re.IGNORECASE) is not None


def _describe_look_target(receptacle: str, phrase: str) -> str:
    """Return the part of `receptacle` to open. It names the top drawer because the others do not open."""
    return f"the top drawer of {phrase}" if has_drawers(receptacle) else phrase
