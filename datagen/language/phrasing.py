"""Helpers that format English numbers, lists and sentences."""

from collections.abc import Sequence

import numpy as np

_NUMBER_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_MASS_NOUNS = ("bread",)
_REQUEST_TEMPLATES = (
    *("{}.", "please {}.", "now {}.", "next, {}.", "could you {}?", "would you {}, please?"),
    *("I'd like you to {}.", "go ahead and {}.", "can you {}?"),
)


def spell_number(count: int) -> str:
    """Return `count` in words up to nineteen, and in digits above that."""
    return _NUMBER_WORDS[count] if 0 <= count < len(_NUMBER_WORDS) else str(count)


def format_repetitions(count: int) -> str:
    """Return "once", "twice", "three times" and so on for `count`."""
    return {1: "once", 2: "twice"}.get(count, f"{spell_number(count)} times")


def format_count(count: int, noun: str, plural: str | None = None) -> str:
    """Return `count` in digits, followed by `noun` or its `plural`, as in "1 house" or "2 houses"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def format_list(items: Sequence[str], conjunction: str = "and") -> str:
    """Join `items` as in "a, b and c", with `conjunction` before the last."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def add_indefinite_article(noun: str) -> str:
    """Prefix `noun` with "a", "an" or "some". The choice is by spelling, which is correct for all catalog nouns."""
    if noun in _MASS_NOUNS:
        return f"some {noun}"
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"


def format_sentence(text: str) -> str:
    """Return `text` with a leading capital and a final period."""
    return f"{text[0].upper()}{text[1:]}."


def sample_template(templates: Sequence[str], rng: np.random.Generator | None) -> str:
    """Return a random one of `templates`. If `rng` is None, return the first, which `wording=fixed` uses."""
    return templates[0 if rng is None else int(rng.integers(len(templates)))]


def format_request(text: str, rng: np.random.Generator | None) -> str:
    """Return a sentence that requests `text`, such as "open the fridge", with a template sampled by `rng`."""
    request = sample_template(_REQUEST_TEMPLATES, rng).format(text)
    return request[0].upper() + request[1:]
