"""Formats the commands and queries that all task types share, and parses any command back to its meaning.

The first template of each tuple is the one that `wording=fixed` uses.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from datagen.language.answer_matching import NUMBERS_BY_WORD
from datagen.language.phrasing import sample_template, spell_number
from datagen.world.catalog import cache_per_catalog
from resume_gen.schema import TaskEntry
from resume_gen.tasks import TASK_TYPES

WordingRng = np.random.Generator | None  # None selects the first template.

ABLATION_CUES = ("task_named", "task_named_n")
UNNAMED_TASK_PHRASE = "what you were doing"
CHORES_PHRASE = "help me with some chores"
STOP_TEMPLATES = (
    "Hold on — {errand} first.",
    "Wait. First, {errand}.",
    "Stop for a moment and {errand}.",
    "Sorry to interrupt, but could you {errand}?",
    "Hang on — I need you to {errand}.",
    "Before you do anything else, {errand}.",
    "Just a moment. Please {errand}.",
    "Something came up. Can you {errand}?",
)
RESUME_TEMPLATES = (
    "Okay, continue {what}.",
    "Thanks. Now go back to {what}.",
    "All right, get back to {what}.",
    "Good. Please continue {what}.",
    "You can go back to {what} now.",
    "Okay, back to {what}.",
    "With that done, you can resume {what}.",
    "Thank you. Please return to {what}.",
)
QUERY_TEMPLATES = (
    "You were interrupted earlier. Go back and finish {all}what you were doing",
    "You didn't get to the end earlier. Please finish {all}what you were doing",
    "Now go back and finish {all}the work you left undone",
    "You got interrupted before. Go and complete {all}what you started",
    "There's still work to do. Go back and finish {all}what you had begun",
    "You only got partway through. Go ahead and finish {all}the work you started",
    "I'd like you to finish {all}the work that was interrupted",
    "Let's wrap things up. Finish {all}what you were working on",
)
_VERB_SYNONYMS = {
    "go check whether ": ("go and see whether ", "see if ", "check if ", "find out whether "),
    "move ": ("take ", "carry "),
    "close ": ("shut ",),
}


def paraphrase_errand(text: str, wording_rng: WordingRng) -> str:
    """Return `text` with its leading verb replaced by a synonym sampled with `wording_rng`."""
    verb = next((verb for verb in _VERB_SYNONYMS if text.startswith(verb)), "")
    return sample_template([verb, *_VERB_SYNONYMS.get(verb, ())], wording_rng) + text.removeprefix(verb)


def format_stop_command(errand_text: str, wording_rng: WordingRng = None) -> str:
    return sample_template(STOP_TEMPLATES, wording_rng).format(errand=errand_text)


def format_resume_command(task: TaskEntry | None, wording_rng: WordingRng) -> str:
    """Return a command to resume work. Pass `task` to name it when several tasks could be meant."""
    return sample_template(RESUME_TEMPLATES, wording_rng).format(what=task.phrase if task else UNNAMED_TASK_PHRASE)


def format_query(has_multiple_tasks: bool, wording_rng: WordingRng) -> str:
    quantifier = "all of " if has_multiple_tasks else ""
    return sample_template(QUERY_TEMPLATES, wording_rng).format(all=quantifier) + "."


def format_ablation_query(base_query: str, pending: Sequence[TaskEntry], cue: str) -> str:
    """Return `base_query` extended with the names of the `pending` tasks, and with n if `cue` is `task_named_n`."""
    phrases = []
    for task in pending:
        phrase = task.phrase
        if cue == "task_named_n" and task.n_stated:
            phrase += f" — {spell_number(task.n)} in total —"
        phrases.append(phrase)
    task_list = " and ".join(phrases).removesuffix(" —")
    return f"{base_query.removesuffix('.')} — {task_list}."


_PLACEHOLDER_PATTERNS = {
    "n": f"(?P<n>{'|'.join(NUMBERS_BY_WORD)})",
    "objects": "(?P<objects>.+?)",
    "button": "(?P<button>.+?)",
    "what": "(?P<what>.+)",
}


class ParsedCommand(NamedTuple):
    kind: Literal["task", "stop", "resume", "chore"]
    unit_count: int | None = None  # n, if a task command states it.
    # For "task": a regex of the phrases that name the task. For "resume": the phrase used, or "" if there is none.
    short_description: str = ""


@cache_per_catalog
def parse_command(command: str) -> ParsedCommand:
    """Parse `command` in any of its phrasings. A command that matches no template is a chore."""
    if _match_templates(STOP_TEMPLATES, command):
        return ParsedCommand("stop")
    if match := _match_templates(RESUME_TEMPLATES, command):
        return ParsedCommand("resume", short_description=match["what"].removeprefix(UNNAMED_TASK_PHRASE))
    unit_counts = []
    description_patterns = []
    for task_type in TASK_TYPES.values():
        if match := _match_templates(task_type.command_templates, command):
            groups = match.groupdict()
            unit_counts.append(NUMBERS_BY_WORD.get(groups.get("n", "")))
            description = task_type.short_description
            for placeholder, words in groups.items():
                description = description.replace(f"{{{placeholder}}}", words)
            description_patterns.append(_convert_to_pattern(description))
    if not description_patterns:
        return ParsedCommand("chore")
    return ParsedCommand("task", unit_counts[0], "|".join(description_patterns))


def _match_templates(templates: Iterable[str], text: str) -> re.Match[str] | None:
    for template in templates:
        if match := re.fullmatch(_convert_to_pattern(template), text):
            return match
    return None


@lru_cache(maxsize=1024)
def _convert_to_pattern(template: str) -> str:
    return re.sub(
        r"\\{(\w+)\\}", lambda placeholder: _PLACEHOLDER_PATTERNS.get(placeholder[1], ".+"), re.escape(template)
    )
