"""Matches a solver's free text to one of several options.

Matching never depends on which option is correct, so no phrasing can score above a guess.
"""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from datagen.language.phrasing import spell_number

type NamesByOption[OptionT: Hashable] = Mapping[OptionT, Iterable[str]]

NUMBERS_BY_WORD = {spell_number(n): n for n in range(20)}
_MAX_TEXT_LENGTH = 2000  # In characters. Longer text matches no option.
_TOKEN = re.compile(r"[^\W_]+|[,;:.!?()\"“”—]")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z]{3})")
_NEGATION = re.compile(r"\b(?:not|no|never|neither|nor|\w+n t|rather than|instead of)\b")
_SPATIAL_RELATION = re.compile(
    r"\b(?:(?:next|close) to|under|below|behind|beside|near|opposite|(?<!judging )(?<!going )by)(?: \w+){0,2}$"
)


class OptionMention[OptionT: Hashable](NamedTuple):
    start: int  # Word indices; `end` is exclusive.
    end: int
    is_primary_name: bool  # False for a synonym.
    option: OptionT


class _ParsedText(NamedTuple):
    words: tuple[str, ...]  # Number words are converted to digits.
    clause_starts: tuple[int, ...]  # Per word: the index of the first word of its clause.


def match_option[OptionT: Hashable](
    text: str, names: NamesByOption[OptionT], synonyms: NamesByOption[OptionT] | None = None
) -> OptionT | None:
    """Return the option that `text` selects by one of its `names` or `synonyms`; None if it selects none or hedges.

    Case, spacing, plurals and other words are ignored. An option is not selected if it is negated ("not the fridge") or
    is only a spatial reference ("the shelf next to the fridge").
    """
    words, clause_starts = _parse_text(text)
    mentions = find_option_mentions(text, names, synonyms)

    def is_selected(mention: OptionMention[OptionT]) -> bool:
        prefix = " ".join(words[clause_starts[mention.start] : mention.start])
        is_negated = _NEGATION.search(prefix) or words[mention.end : mention.end + 2] in (("is", "not"), ("isn", "t"))
        return not is_negated and not _SPATIAL_RELATION.search(prefix)

    return _select_unique_option(text, mentions, filter(is_selected, mentions))


def match_quoted_option[OptionT: Hashable](text: str, sentences: NamesByOption[OptionT]) -> OptionT | None:
    """Return the option whose entry of `sentences` occurs anywhere in `text`; None if none does or `text` hedges."""
    mentions = find_option_mentions(text, sentences)
    return _select_unique_option(text, mentions, mentions)


def find_option_mentions[OptionT: Hashable](
    text: str, names: NamesByOption[OptionT], synonyms: NamesByOption[OptionT] | None = None
) -> list[OptionMention[OptionT]]:
    """Return the mentions of `names` and `synonyms` in `text`, in order.

    A mention is dropped if a longer one contains it, or if it is a synonym with the same span as a primary name.
    """
    words = _parse_text(text).words
    letters = "".join(words)
    word_offsets = accumulate(map(len, words), initial=0)
    word_index_by_offset = {offset: index for index, offset in enumerate(word_offsets)}
    mentions = set()
    for names_by_option, is_primary_name in ((names, True), (synonyms or {}, False)):
        for option, option_names in names_by_option.items():
            for name in option_names:
                for start, end in _iter_name_spans(_concatenate_words(name), letters, word_index_by_offset):
                    mentions.add(OptionMention(start, end, is_primary_name, option))

    def is_shadowed(inner: OptionMention[OptionT]) -> bool:
        return any(
            outer.start <= inner.start
            and inner.end <= outer.end
            and (outer.end - outer.start, outer.is_primary_name) > (inner.end - inner.start, inner.is_primary_name)
            for outer in mentions
        )

    remaining = (mention for mention in mentions if not is_shadowed(mention))
    return sorted(remaining, key=lambda mention: (*mention[:3], str(mention.option)))


def tokenize_words(text: str) -> list[str]:
    """Return the case-folded words and numbers of `text`, without punctuation."""
    return [token for token in _split_tokens(text) if token[0].isalnum()]


def _select_unique_option[OptionT: Hashable](
    text: str, mentions: list[OptionMention[OptionT]], selected: Iterable[OptionMention[OptionT]]
) -> OptionT | None:
    """Return the single option in `selected`, or None. Any "or" in `text` outside `mentions` counts as a hedge."""
    mention_word_indices = {word for mention in mentions for word in range(mention.start, mention.end)}
    is_hedged = any(
        word == "or" and index not in mention_word_indices for index, word in enumerate(_parse_text(text).words)
    )
    options = {mention.option for mention in selected} - {None}
    return options.pop() if len(options) == 1 and not is_hedged else None


def _iter_name_spans(name: str, letters: str, word_index_by_offset: Mapping[int, int]) -> Iterator[tuple[int, int]]:
    """Yield the word span of each occurrence in `letters` of `name`, or its plural, that aligns with word bounds."""
    offset = -1
    while name and (offset := letters.find(name, offset + 1)) >= 0:
        if offset not in word_index_by_offset:
            continue
        for suffix in ("", "s", "es"):
            end = offset + len(name + suffix)
            if end in word_index_by_offset and letters.startswith(suffix, offset + len(name)):
                yield word_index_by_offset[offset], word_index_by_offset[end]
                break


def _split_tokens(text: str) -> list[str]:
    return _TOKEN.findall(_CAMEL_CASE_BOUNDARY.sub(" ", unicodedata.normalize("NFKC", text)).casefold())


@lru_cache(maxsize=4096)
def _concatenate_words(name: str) -> str:
    return "".join(_parse_text(name).words)


@lru_cache(maxsize=4096)
def _parse_text(text: str) -> _ParsedText:
    if len(text) > _MAX_TEXT_LENGTH:
        return _ParsedText((), ())
    words: list[str] = []
    clause_starts = []
    start = 0
    for token in _split_tokens(text):
        if token[0].isalnum():
            words.append(str(NUMBERS_BY_WORD.get(token, token)))
            clause_starts.append(start)
        else:
            start = len(words)
    return _ParsedText(tuple(words), tuple(clause_starts))
