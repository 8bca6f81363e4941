"""Strategies whose memory is text that the model writes after each chunk.

`Tags` and `TagList` have no docstrings, which would enter their JSON schemas and so the response cache key.
"""

import json
import math
from collections import Counter

from datagen.agents.frames import PromptPart
from datagen.agents.strategy import Chunk, QueryMoment, Strategy
from datagen.core.scoring import OneOrMany, ResponseModel
from datagen.language.answer_matching import tokenize_words

_RECENT_NOTE_COUNT = 8  # Notes shown with a chunk. The limit keeps a chunk's cost independent of the context length.
_MAX_NOTE_WORDS = 250


class AppendedNotesStrategy(Strategy):
    """Appends a short note after each chunk, and remembers all notes."""

    name = "rf-v2"
    notes: tuple[str, ...] = ()

    def watch(self, chunk: Chunk) -> None:
        recent_notes = "\n".join(self.notes[-_RECENT_NOTE_COUNT:]) or "(none yet)"
        format_prompt = chunk.templates.format_prompt
        parts = [
            format_prompt("rf_v2_notes", notes=recent_notes),
            format_prompt("next_chunk"),
            *chunk.parts,
            format_prompt("rf_v2_instruction"),
        ]
        if note := chunk.ask(parts, typical="word " * 50):
            self.notes += (f"[{chunk.frames[-1].time}] {note}",)

    def memory(self, moment: QueryMoment) -> list[PromptPart]:
        return [moment.templates.format_prompt("rf_v2_memory"), *self.notes]


class RewrittenNoteStrategy(Strategy):
    """Keeps a single note of bounded length, which the model rewrites after each chunk."""

    name = "rf-v3"
    note = "(empty)"

    def watch(self, chunk: Chunk) -> None:
        format_prompt = chunk.templates.format_prompt
        instruction = format_prompt("rf_v3_instruction", max_words=_MAX_NOTE_WORDS)
        parts = [format_prompt("rf_v3_note", note=self.note), format_prompt("next_chunk"), *chunk.parts, instruction]
        if note := chunk.ask(parts, typical="word " * _MAX_NOTE_WORDS):
            self.note = " ".join(note.split()[:_MAX_NOTE_WORDS])

    def memory(self, moment: QueryMoment) -> list[PromptPart]:
        return [moment.templates.format_prompt("rf_v3_memory"), self.note]


_MAX_RETRIEVED_ENTRIES = 40
_QUERY_WEIGHT = 4  # Relative to a word of the commands or the answer options.
_STOP_WORDS = {"the", "a", "an", "of", "on", "in", "to", "and", "it", "you", "this", "from", "with"}


class Tags(ResponseModel, frozen=True, coerce_numbers_to_str=True):
    object: str
    place: str
    action: str
    time: str


class TagList(ResponseModel, frozen=True):
    entries: OneOrMany[Tags]


class TaggedEntriesStrategy(Strategy):
    """Stores short tagged entries for each chunk, and retrieves those that match the query."""

    name = "tagmem"
    entries: tuple[Tags, ...] = ()

    def watch(self, chunk: Chunk) -> None:
        dry_run_reply = json.dumps({"entries": [dict.fromkeys(Tags.model_fields, "dining table")] * 3})
        format_prompt = chunk.templates.format_prompt
        parts = [format_prompt("tagmem_chunk"), *chunk.parts, format_prompt("tagmem_instruction")]
        if reply := chunk.ask(parts, TagList, dry_run_reply):
            self.entries += tuple(reply.entries)

    def memory(self, moment: QueryMoment) -> list[PromptPart]:
        """Return the best-matching entries in order. Stems are weighted by IDF, and ties favor later entries."""
        query, *other_fields = moment.prompt
        weights = dict.fromkeys(_extract_stems(repr(other_fields)), 1) | dict.fromkeys(
            _extract_stems(query), _QUERY_WEIGHT
        )
        entry_stems = [_extract_stems(f"{entry.object} {entry.place} {entry.action}") for entry in self.entries]
        entry_counts = Counter(stem for stems in entry_stems for stem in stems)

        def compute_relevance(stems: set[str]) -> float:
            return math.fsum(weights.get(stem, 0) * math.log1p(len(entry_stems) / entry_counts[stem]) for stem in stems)

        ranking = sorted((score, index) for index, score in enumerate(map(compute_relevance, entry_stems)) if score)
        retrieved_indices = sorted(index for _, index in ranking[-_MAX_RETRIEVED_ENTRIES:])
        entries = (self.entries[index] for index in retrieved_indices)
        lines = (
            f"[{entry.time}] object: {entry.object}; action: {entry.action}; place: {entry.place}" for entry in entries
        )
        return [moment.templates.format_prompt("tagmem_memory"), "\n".join(lines) or "(none)"]


def _extract_stems(text: str) -> set[str]:
    return {word.removesuffix("s").removesuffix("e") for word in tokenize_words(text) if word not in _STOP_WORDS}
