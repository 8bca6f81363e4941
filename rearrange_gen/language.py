"""Query templates for find and restore. `wording=fixed` uses the first template of each tuple."""

from collections.abc import Sequence

import numpy as np

from datagen.language.phrasing import add_indefinite_article, format_list, format_request, sample_template
from rearrange_gen.sampling import QueryKind

_UNMOVED_TEMPLATES = ("pick up {objects}", "grab {objects}", "find {objects} and pick {them} up")
_QUERY_TEMPLATES: dict[QueryKind, tuple[str, ...]] = {
    "find_target": (
        "pick up {objects} you moved earlier",
        "grab {objects} that you moved before",
        "find {objects} you moved a while ago and pick {them} up",
    ),
    "find_distractor": _UNMOVED_TEMPLATES,
    "find_absent": _UNMOVED_TEMPLATES,
    "find_order": (
        "pick up the object that you moved just before you last moved {objects}",
        "grab whatever you moved right before the last time you moved {objects}",
        "find the object you moved just before you last moved {objects}, and pick up that object",
    ),
    "restore_previous": (
        "put {objects} back where {they_were} before you last moved {them}",
        "return {objects} to where {they_were} just before the last time you moved {them}",
        "take {objects} back to where you last picked {them} up",
    ),
    "restore_moved": (
        "put {objects} back where {they_were} before you first moved {them}",
        "return {objects} to where {they_were} at the very start",
        "take {objects} back to where {they_were} before you ever touched {them}",
    ),
    "restore_displaced": ("put {them} back", "return {them} to where {they_were}", "take {them} back to {their_place}"),
}
_LAST_MOVED_TEMPLATES = (
    "pick up {objects} you moved most recently",
    "grab {objects} that you moved most recently",
    "find {objects} you moved most recently and pick {them} up",
)
_RELOCATION_TEMPLATES = ("put {} somewhere else", "move {} to another spot", "take {} to a different place")
_DISPLACED_PREAMBLES = ("Someone has moved {these}.", "Somebody left {these} here.", "I found {these} out of place.")


def format_relocation_command(noun: str, is_unique: bool, rng: np.random.Generator | None) -> str:
    """Return a command to move a `noun`, which names no location. If `rng` is None, use the fixed wording."""
    phrase = f"the {noun}" if is_unique else add_indefinite_article(noun)
    return format_request(sample_template(_RELOCATION_TEMPLATES, rng).format(phrase), rng)


def format_query(
    kind: QueryKind, nouns: Sequence[str], rng: np.random.Generator | None, is_continuous: bool = False
) -> str:
    """Return the text of a query of `kind` about `nouns`. If `rng` is None, use the fixed wording.

    With `is_continuous`, duplicates are moved too, so `find_target` asks for the one that was moved last.
    """
    templates = _LAST_MOVED_TEMPLATES if is_continuous and kind == "find_target" else _QUERY_TEMPLATES[kind]
    is_plural = len(nouns) > 1
    fields = {
        "objects": format_list([f"the {noun}" for noun in nouns]),
        "these": format_list([f"this {noun}" for noun in nouns]),
        "them": "them" if is_plural else "it",
        "they_were": "they were" if is_plural else "it was",
        "their_place": "their old places" if is_plural else "its old place",
    }
    request = format_request(sample_template(templates, rng).format(**fields), rng)
    if kind != "restore_displaced":
        return request
    preamble = sample_template(_DISPLACED_PREAMBLES, rng).format(**fields)
    return f"{preamble} {request}"
