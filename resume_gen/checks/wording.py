"""Checks that every sentence matches its task, and refers unambiguously to the bodies that the robot acts on."""

import re
from collections.abc import Iterator

from datagen.core.check import check, check_equal
from datagen.dataset.labels import Subtask
from datagen.language.phrasing import spell_number
from datagen.validation.checks.rows import get_ablation_queries
from datagen.validation.language import NAVIGATE_PREFIX, ExpectedStep, build_carry_steps, check_segment_instructions
from datagen.world.catalog import OBJECTS
from resume_gen.checks.episode import ResumeEpisodeUnderCheck
from resume_gen.schema import STOP_FOR_CHORES_KIND, ErrandEntry, ResumeRow, TaskEntry

_FIXED_QUERY = "You were interrupted earlier. Go back and finish {}what you were doing"
_UNCOUNTED_VISIT = "Navigate to every room in the house."
_FIXED_TASK_PATTERNS = {  # By task type: the utterance, and the phrase that names the task in an ablation.
    "move_objects": ("Pick up {n} of the {objects} from .+ and place them in or on .+", "moving the {objects} to .+"),
    "put_in_container": (
        "Pick up {n} of the {objects} from .+ and place them into .+",
        "putting the {objects} into .+",
    ),
    "press_button": ("Press the button on .+ {n} times", "pressing the button on .+"),
    "visit_rooms": ("Navigate to all {n} rooms in the house and look around in each", "visiting every room"),
}
_VARIED_TASK_PATTERNS = {
    "move_objects": r".* {n} (of the )?{objects} (moved )?from .+ (on|to) the .+",
    "put_in_container": r".* {n} (of the )?{objects} (moved )?from .+ in(to)? the basket.*",
    "press_button": r"(?i)(?=.*\b(press|push|hit)).* the button on .+ {n} times.*",
    "visit_rooms": r"(?=.*look around).* {n} rooms\b.*",
}
_VARIED_UNCOUNTED_VISIT = r".* (every room|each room|all the rooms) (in|of) the house[.?]"
_VARIED_STOP = (
    r"(Hold on|Hang on|Wait|Stop|Sorry to interrupt|Before you|Just a moment|Something came up).* {}( first)?[.?]"
)
_VARIED_RESUME = r".* (continue|resume|back to|return to) {}( now)?\."
_VARIED_QUERY = r"[^—]*\b([Ff]inish|complete) {}(what you|the work) [a-z ]+\."
_SYNONYMS = {  # Patterns of the synonyms of an errand's leading verb.
    "go check whether ": "(go and see|see|check|find out) (whether|if) ",
    "move ": "(take|carry) ",
    "close ": "shut ",
}
_ERRAND_PATTERNS = {
    "check": "go check whether the .+ is still on .+",
    "fetch_one": "move the .+ (to the other end of|from .+ to) .+",
    "open_fixture": "open .+",
    "close_fixture": "close .+",
    "close_laptop": "close the laptop.*",
}


@check("task_words", "episode")
def check_task_words(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """A task's command states n, and refers unambiguously to its objects, source and destination."""
    is_every = episode.config.visit_wording == "every"
    is_varied = episode.config.wording == "varied"
    for task in episode.subtasks.tasks:
        is_uncounted = is_every and task.type == "visit_rooms"
        yield from check_equal(f"{task.task_id}.n_stated", task.n_stated, not is_uncounted)
        if task.rooms:
            yield from check_equal(f"{task.task_id}.look_around", task.look_around, not is_every)
        words = {"n": spell_number(task.n), "objects": OBJECTS[task.category].plural if task.category else ""}
        utterance, phrase = (pattern.format(**words) for pattern in _FIXED_TASK_PATTERNS.get(task.type, (".+", ".+")))
        utterance = _UNCOUNTED_VISIT if is_uncounted else rf"{utterance}\."
        if is_varied:
            utterance = (
                _VARIED_UNCOUNTED_VISIT if is_uncounted else _VARIED_TASK_PATTERNS.get(task.type, ".+").format(**words)
            )
        for text, pattern, bodies in (
            (task.utterance, utterance, (task.src_surface, task.target)),
            (task.phrase, phrase, (task.target,)),
        ):
            if not re.fullmatch(pattern, text) or not episode.resolver.refers_to_bodies(text, *bodies):
                yield f"{text!r} is not {task.task_id}: a {task.type} with n {task.n} at {[*filter(None, bodies)]}"


@check("errand_words", "episode")
def check_errand_words(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """An errand's text refers unambiguously to its target and surfaces."""
    for errand in episode.subtasks.errands:
        text = errand.text
        if episode.config.wording == "varied":
            for canonical_verb, synonym_pattern in _SYNONYMS.items():
                text = re.sub(f"^{synonym_pattern}", canonical_verb, text)
        if not (
            re.fullmatch(_ERRAND_PATTERNS.get(errand.type, ".+"), text) and _refers_to_errand(text, errand, episode)
        ):
            yield f"{errand.text!r} is not {errand.task_id}: a {errand.type} of {errand.target}"


def _refers_to_errand(text: str, errand: ErrandEntry, episode: ResumeEpisodeUnderCheck) -> bool:
    if errand.fetch_scope == "same_room":
        # The trailing room name qualifies both surfaces, so keep the resolver from splitting the text at "to".
        text = re.sub("(?<!next) to ", " unto ", text, count=1)
    surfaces = dict.fromkeys([errand.src_surface, errand.dst_surface])
    return episode.resolver.refers_to_bodies(text, errand.target, *surfaces)


@check("command_words", "episode")
def check_command_words(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """A command is a task's utterance, a stop with its errand's text, or an unambiguous request to resume."""
    is_varied = episode.config.wording == "varied"
    started_ids: set[str] = set()
    stop_pattern, resume_pattern = (
        (_VARIED_STOP, _VARIED_RESUME) if is_varied else (r"Hold on — {} first\.", r"Okay, continue {}\.")
    )
    chore_descriptions = {unit.task_id: unit.task_description for unit in episode.chore_units}
    for command in episode.subtasks.commands:
        if command.task_id in chore_descriptions:
            pattern = "(?i).*{}.*"
            words = chore_descriptions[command.task_id].removesuffix(".")
        elif command.kind == STOP_FOR_CHORES_KIND:
            pattern = stop_pattern
            words = "help me with some chores"
        elif command.kind == "stop_errand":
            pattern = stop_pattern
            words = episode.errands_by_id[str(command.errand)].text
        elif command.kind == "resume":
            pattern = resume_pattern
            words = episode.tasks_by_id[command.task_id].phrase if len(started_ids) > 1 else "what you were doing"
        else:
            pattern = "{}"
            words = episode.tasks_by_id[command.task_id].utterance
            started_ids.add(command.task_id)
        if not re.fullmatch(pattern.format(re.escape(words)), command.text):
            yield f"the command at frame {command.frame} is {command.text!r}; expected a {command.kind} for {words!r}"


@check("unit_words", "episode")
def check_unit_words(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """A unit's description, and the sentence of each of its segments, name what the unit acts on."""
    resolver = episode.resolver
    for unit in episode.get_units():
        text = unit.task_description
        if errand := episode.errands_by_id.get(unit.task_id):
            steps = _build_errand_steps(errand)
            is_correct = _refers_to_errand(text, errand, episode)
        else:
            task = episode.tasks_by_id[unit.task_id]
            steps = _build_task_steps(task, unit, episode)
            is_correct = resolver.refers_to_bodies(text, unit.obj, task.src_surface, task.destination)
            is_correct &= not task.rooms or resolver.resolve_rooms(text) == [steps[0].location]
        if not is_correct:
            yield f"{unit.unit_id}: {text!r} does not name what the unit acts on"
        if steps:
            yield from check_segment_instructions(unit, steps, resolver)


def get_visited_room(unit: Subtask, episode: ResumeEpisodeUnderCheck) -> int:
    """Return the room that `unit`, a unit of `visit_rooms`, visits."""
    return (episode.tasks_by_id[unit.task_id].rooms or [])[episode.get_units(unit.task_id).index(unit)]


def _build_task_steps(task: TaskEntry, unit: Subtask, episode: ResumeEpisodeUnderCheck) -> list[ExpectedStep]:
    if task.rooms:
        return [
            ExpectedStep("Look around in " if task.look_around else NAVIGATE_PREFIX, get_visited_room(unit, episode))
        ]
    if task.appliance:
        return [ExpectedStep("Press the button on ", task.appliance)]
    return build_carry_steps(str(unit.obj), str(task.src_surface), str(task.destination)) if task.actors else []


def _build_errand_steps(errand: ErrandEntry) -> list[ExpectedStep]:
    if errand.type == "check":
        return [ExpectedStep("Look at ", str(errand.src_surface), errand.target)]
    if errand.type == "fetch_one":
        return build_carry_steps(errand.target, str(errand.src_surface), str(errand.dst_surface))
    verb = errand.type.partition("_")[0].capitalize()
    return [ExpectedStep(f"{verb} ", errand.target)] if verb in ("Open", "Close") else []


@check("query_words", "row")
def check_query_words(row: ResumeRow, episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """The query says "all of" if several tasks may remain. A kept row's ablations name the tasks, and their n."""
    tasks = episode.get_pending_tasks(episode.state_frames[row.state_id])
    quantifier = "all of " if len(tasks) > 1 or episode.variant.is_free else ""
    is_varied_query = episode.config.wording == "varied" and re.fullmatch(_VARIED_QUERY.format(quantifier), row.query)
    stem = row.query.removesuffix(".") if is_varied_query else _FIXED_QUERY.format(quantifier)
    yield from check_equal("query", row.query, f"{stem}.")
    with_totals = [
        f"{task.phrase} — {spell_number(task.n)} in total —" if task.n_stated else task.phrase for task in tasks
    ]
    expected = {
        "task_named": f"{stem} — {' and '.join(task.phrase for task in tasks)}.",
        "task_named_n": f"{stem} — {' and '.join(with_totals).removesuffix(' —')}.",
    }
    ablation_queries = get_ablation_queries(row, episode)
    for cue in expected | ablation_queries:
        yield from check_equal(
            f"the {cue} query", ablation_queries.get(cue), expected.get(cue) if episode.is_kept(row) else None
        )
