"""The text of every prompt, by name. It is part of the response cache key, and `--prompts` replaces any of it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from string import Template

import yaml

from datagen.errors import UserError
from datagen.language.phrasing import format_list
from datagen.utils.paths import expand_user_path

ANSWER_FORMAT_PREFIX = "answer_format_"  # Followed by a family's name. The default is that family's own text.
_NOTE_TOPICS = (
    "each piece of work that you finished, and how many of its kind so far; which object you put where; and where you "
    "saw objects, by room and furniture"
)
_ROBOT_DESCRIPTION = "You are a household robot with one arm. Pictures come from a camera on your $camera_mount."
_QUERY_SYSTEM_PROMPT = (
    f"{_ROBOT_DESCRIPTION} You have been at work in a house for a while. You get your memory of that time, and then a "
    "request that the present view does not settle. Where you are unsure, give your best guess."
)
DEFAULT_TEMPLATES = {
    "streaming_system": (
        f"{_ROBOT_DESCRIPTION} You are at work in a house, and see your own past a short stretch at a time. Later you "
        "will be asked about what you did and where things are or belong, with nothing to go by but what you keep now."
    ),
    "query_system": _QUERY_SYSTEM_PROMPT,
    "skills_system": (
        f"{_QUERY_SYSTEM_PROMPT} You carry the request out by calling one skill in each turn, "
        "on ids from the inventory:\n"
        "- navigate: go to a room, a piece of furniture or an object (object_id)\n"
        "- pick: take an object (object_id)\n"
        "- place: put what you hold on or in a piece of furniture (receptacle_id)\n"
        "- pick_and_place: both of these (object_id, receptacle_id)\n"
        "- open, close: a piece of furniture (object_id); close again what you open\n"
        "- press: the button of an appliance, once (object_id)\n"
        "- look_around: turn a full circle in a room (object_id), or where you stand\n"
        "- done: say that the request is carried out\n"
        "Each skill drives to its target by itself. The inventory lists only the objects that are in view."
    ),
    "retry": "Your last reply could not be read. Reply briefly, in just the form that is asked for.",
    "memory": "Your memory.",
    "no_memory": "You have no memory of that time.",
    "acknowledgment": "Noted.",
    "current_view": "You now see:",
    "commands": "Earlier, the user said, in this order:\n$commands",
    "query": 'The user now says: "$query"',
    "receptacle_options": "The receptacles are: $options.",
    "place_options": "The places are:\n$options",
    "absent_option": "The object may never have been in the house. In that case, nothing is to be picked up.",
    "answer_rules": (
        'In your reply, "reasoning" comes first: work the answer out there. To give no answer, add "abstain": true.'
    ),
    "skill_history": "Your calls for this request so far, and how they went:\n$calls",
    "skill_state": "You hold: $holding",
    "skill_inventory": "Inventory:",
    "skill_format": (
        'Reply with JSON for your next call: {"skill": "<skill>", "object_id": "<id>", "receptacle_id": "<id>"}, '
        "with null for an id that is not needed."
    ),
    "textlog_memory": "Your log of what you heard and did.\n$legend\n\n$log",
    "sightlog_memory": "Your log of what you heard, did and saw.\n$legend\n\n$log",
    "oracle_keyframes_memory": "Some of what you saw, in order:",
    "frames_uniform_memory": "What you saw, at even intervals:",
    "vis_pure_picture": "Picture $number [$time], $status:",
    "vis_pure_instruction": (
        "You can keep at most $images of these pictures, and will have nothing else to remember by. Keep "
        "those that show a piece of work being finished, or where an object is. Reply with JSON, the most "
        'important first: {"keep": [<picture number>, ...]}'
    ),
    "vis_pure_memory": "The pictures that you chose to keep:",
    "next_chunk": "What happened next:",
    "rf_v2_notes": "Your latest notes:\n$notes",
    "rf_v2_instruction": f"Add a note of at most 50 words on what is new: {_NOTE_TOPICS}. Reply with the note alone.",
    "rf_v2_memory": "The notes that you took:",
    "rf_v3_note": "Your note:\n$note",
    "rf_v3_instruction": (
        "Rewrite the note in at most $max_words words. It is all that you will remember, so carry over "
        f"what still matters: {_NOTE_TOPICS}. Reply with the note alone."
    ),
    "rf_v3_memory": "The note that you kept:",
    "tagmem_chunk": "What has just happened:",
    "tagmem_instruction": (
        "Write an entry for each object that you handled or saw, each button that you pressed and each room that you "
        "looked around in. Write at most six, of a few words each. Reply with JSON: "
        '{"entries": [{"object": "<what>", "place": "<furniture and room>", "action": "<what happened>", '
        '"time": "<mm:ss>"}]}'
    ),
    "tagmem_memory": "Your entries that match the request:",
}


@dataclass(frozen=True)
class PromptTemplates:
    """The default templates with `replacements`, for a run whose images come from `camera`."""

    replacements: Mapping[str, str] = field(default_factory=dict)
    camera: str = ""

    def format_prompt(self, name: str, **values: object) -> str:
        """Return the template `name`, with each `$placeholder` replaced by its entry of `values`."""
        template = self.replacements[name] if name in self.replacements else DEFAULT_TEMPLATES[name]
        camera_mount = "wrist" if self.camera == "wrist_camera" else "base"
        return Template(template).safe_substitute(values, camera_mount=camera_mount)


DEFAULT_PROMPTS = PromptTemplates()


def load_replacements(source: object) -> object:
    """Return the content of `source` if it is the path of a YAML or JSON file, and otherwise `source` itself."""
    if not isinstance(source, str | os.PathLike):
        return source
    try:
        content = yaml.safe_load(expand_user_path(os.fspath(source)).read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise UserError(f"--prompts {source} cannot be read: {error}") from None
    if not isinstance(content, dict):
        raise UserError(f"--prompts {source} must map prompt names to their text, as in `query_system: You are ...`")
    return content


def check_replacements(replacements: Mapping[str, str], family_names: list[str]) -> None:
    """Raise `UserError` if `replacements` has an unknown name, or a placeholder that its default template lacks."""
    defaults = DEFAULT_TEMPLATES | {f"{ANSWER_FORMAT_PREFIX}{name}": "" for name in family_names}
    for name, text in replacements.items():
        if name not in defaults:
            raise UserError(f"--prompts: there is no prompt {name!r}; use {format_list(list(defaults), 'or')}")
        if not isinstance(text, str) or not text.strip():
            raise UserError(f"--prompts: {name} is empty; give its text, or remove it to use the default")
        known = {"camera_mount", *Template(defaults[name]).get_identifiers()}
        if unknown := [identifier for identifier in Template(text).get_identifiers() if identifier not in known]:
            choices = format_list([f"${identifier}" for identifier in sorted(known)], "or")
            raise UserError(
                f"--prompts: {name} has no placeholder ${unknown[0]}; use {choices}, or $$ for a dollar sign"
            )
