"""Checks of an episode's context: its rules, evidence and sentences."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import get_args

from datagen.constants import FPS
from datagen.core.check import ValidationLevel, check, check_equal, check_fields_equal
from datagen.validation.language import ExpectedStep, build_carry_steps, check_segment_instructions
from datagen.world.catalog import FURNITURE, OBJECTS
from routine_gen.checks.episode import RoutineEpisodeUnderCheck
from routine_gen.evidence import group_by_class
from routine_gen.language import contains_phrase
from routine_gen.schema import DISTRACTOR_KIND, LOOK_KIND, PUT_AWAY_KIND, TAKE_OUT_KIND, QueryKind, format_state_id


@check("references", "episode", is_blocking=True)
def check_references(episode: RoutineEpisodeUnderCheck) -> Iterator[str]:
    """Every body and state in the labels exists, and each told evidence object has a unit and a command."""
    subtasks = episode.subtasks
    house = episode.house
    holdouts = [item for row in episode.candidate_rows for item in row.holdout]
    object_names = [item.obj for item in subtasks.evidence] + [item.obj for item in holdouts]
    object_names += [pose.obj for pose in subtasks.free_spots]
    transfers = episode.get_command_units(DISTRACTOR_KIND) + episode.get_command_units(TAKE_OUT_KIND)
    object_names += [str(unit.obj) for _, unit in transfers]
    furniture_names = [name for item in subtasks.evidence for name in (item.surface, item.receptacle_id) if name]
    furniture_names += [item.surface for item in holdouts] + [rule.receptacle_id for rule in subtasks.rules]
    furniture_names += [pose.receptacle_id for pose in subtasks.free_spots]
    yield from (f"house.json has no object {name}" for name in object_names if name not in house.objects_by_name)
    yield from (
        f"house.json has no furniture {name}" for name in furniture_names if name not in house.furniture_by_name
    )
    classes = {rule.object_class for rule in subtasks.rules}
    yield from (f"the pool has no class {name}" for name in sorted(classes - episode.config.pool.keys()))
    yield from (f"{item.object_class} has no rule" for item in subtasks.evidence if item.object_class not in classes)
    categories = [name for rule in subtasks.rules for name in (*rule.evidence_categories, *rule.holdout_categories)]
    categories += [item.category for item in holdouts]
    yield from (f"there is no category {name}" for name in categories if name not in OBJECTS)
    kinds = [rule.receptacle for rule in subtasks.rules]
    kinds += [kind for row in episode.candidate_rows for kind in row.receptacle_options]
    yield from (f"there is no receptacle {kind}" for kind in kinds if kind not in FURNITURE)
    state_ids = [format_state_id(cut_id, kind) for cut_id in episode.cut_ids for kind in get_args(QueryKind)]
    state_ids += filter(None, episode.cut_ids)
    yield from check_equal(
        "the states of states/index.json", sorted(list(episode.state_frames)[1:-1]), sorted(state_ids)
    )
    yield from check_equal("the number of units", len(subtasks.subtasks), len(subtasks.commands))
    told_count = sum(bool(item.surface) for item in subtasks.evidence)
    yield from check_equal(
        "the number of commands for evidence", len(episode.get_command_units(PUT_AWAY_KIND)), told_count
    )
    for row in episode.candidate_rows:
        if row.state_id not in (format_state_id(cut_id, row.kind) for cut_id in episode.cut_ids):
            yield f"{row.query_id} has the state {row.state_id}, which is not that of a {row.kind} row"


@check("rules", "episode")
def check_rules(episode: RoutineEpisodeUnderCheck) -> Iterator[str]:
    """There are `n_rules` rules, each assigning a class of the manifest's pool to one of its two receptacles."""
    config = episode.config
    rules = episode.subtasks.rules
    yield from check_equal("the number of classes", len({rule.object_class for rule in rules}), config.n_rules)
    yield from check_equal("the number of rules", len(rules), config.n_rules)
    for rule in rules:
        entry = config.pool[rule.object_class]
        expected = {
            "receptacle": episode.house.furniture_by_name[rule.receptacle_id].kind,
            "common_sense": rule.receptacle == entry.receptacles[0],
            "evidence_categories": list(entry.evidence),
            "holdout_categories": list(entry.holdout),
            "lookalikes": list(entry.lookalikes),
        }
        yield from check_fields_equal(rule, expected, f"{rule.object_class}.")
        if rule.receptacle not in entry.receptacles:
            yield f"the pool does not send {rule.object_class} to the {rule.receptacle}"
        if config.evidence not in ("mixed", rule.evidence):
            yield f"the rule for {rule.object_class} is {rule.evidence}, but evidence={config.evidence}"
        required_phrases = entry.subject, rule.class_word, FURNITURE[rule.receptacle].noun
        if not all(contains_phrase(rule.rule_stmt, phrase) for phrase in required_phrases):
            yield f"{rule.rule_stmt!r} does not send {rule.object_class} to the {rule.receptacle}"


@check("evidence", "episode")
def check_evidence(episode: RoutineEpisodeUnderCheck) -> Iterator[str]:
    """Each rule has `k` interleaved evidence objects, whose labels match their units and initial surfaces."""
    subtasks = episode.subtasks
    config = episode.config
    rules_by_class = {rule.object_class: rule for rule in subtasks.rules}
    entries = subtasks.evidence
    objects = list({item.obj: item for item in entries}.values()) if config.has_take_outs else entries
    counts = dict(Counter(item.object_class for item in objects))
    yield from check_equal("the evidence by class", counts, dict.fromkeys(rules_by_class, config.k))
    told_objects = [item for item in objects if item.surface]
    class_sequence = [item.object_class for item in told_objects]
    if not config.has_take_outs and 1 < len(set(class_sequence)) == len(list(groupby(class_sequence))):
        yield "the rules are shown one after the other"
    told_units = iter(episode.get_command_units(PUT_AWAY_KIND))
    look_units = {unit.start_frame: (command, unit) for command, unit in episode.get_command_units(LOOK_KIND)}
    for item in entries:
        rule = rules_by_class[item.object_class]
        is_told = rule.evidence == "told"
        command_unit = next(told_units, None) if is_told else look_units.get(item.start_frame)
        if command_unit is None or command_unit[1].obj != (item.obj if is_told else item.receptacle_id):
            yield f"no unit shows {item.obj} as {rule.evidence} evidence"
            continue
        command, unit = command_unit
        expected = {
            "category": episode.house.objects_by_name[item.obj].category,
            "surface": episode.initial_symbolic_state.objects[item.obj].support if is_told else None,
            "receptacle": episode.house.furniture_by_name[item.receptacle_id].kind,
            "start_frame": unit.start_frame,
            "end_frame": unit.end_frame,
        }
        if not (is_told and config.has_take_outs):
            expected["receptacle"] = rule.receptacle
            expected["receptacle_id"] = episode.final_symbolic_state.get_closed_receptacle(item.obj)
        yield from check_fields_equal(item, expected, f"{item.obj}: ")
        expected_command = {"task_id": unit.task_id, "frame": unit.start_frame}
        yield from check_fields_equal(command, expected_command, f"the command for {item.obj}: ")
        yield from check_equal(f"the unit for {item.obj}", unit.unit_id, f"{unit.task_id.lower()}u0")
        if item.category not in rule.evidence_categories:
            yield f"{item.category} is no evidence for {item.object_class}"
    for name, class_evidence in group_by_class(entries).items():
        yield from check_equal(
            f"the last receptacle of {name}", class_evidence[-1].receptacle, rules_by_class[name].receptacle
        )
    if len({(item.category, item.surface) for item in told_objects}) < len(told_objects):
        yield "two objects of one category start on one surface"


@check("unit_words", "episode")
def check_unit_sentences(episode: RoutineEpisodeUnderCheck) -> Iterator[str]:
    """Commands, descriptions and segments refer unambiguously to the object, its surface and its receptacle."""
    resolver = episode.resolver
    for transfer in episode.transfers:
        command, unit, obj, surface, receptacle_id = transfer
        source, destination = (receptacle_id, surface) if transfer.is_take_out else (surface, receptacle_id)
        for text in (command.text, unit.task_description):
            if not resolver.refers_to_bodies(text, obj, source, destination):
                yield f"{text!r} does not name {obj}, {source} and {destination}"
        carry_steps = build_carry_steps(obj, source, destination)
        yield from check_segment_instructions(
            unit, [ExpectedStep("Open ", receptacle_id), *carry_steps, ExpectedStep("Close ", receptacle_id)], resolver
        )


@check("units_done", "episode", ValidationLevel.RECORDED)
def check_unit_completion(episode: RoutineEpisodeUnderCheck) -> Iterator[str]:
    """In the trajectory, each unit opens its receptacle, moves its object, closes it, and handles nothing else."""
    for transfer in episode.transfers:
        _, unit, obj, surface, receptacle_id = transfer
        summary = episode.summarize_subtask(unit)
        events = {
            (event.kind, event.target)
            for event in summary.events
            if event.kind in ("opened", "gripped", "closed", "pressed")
        }
        expected_events = {("opened", receptacle_id), ("gripped", obj), ("closed", receptacle_id)}
        expected_location = ("on", surface) if transfer.is_take_out else ("in", receptacle_id)
        final_state = summary.final_state
        is_done = (
            final_state.objects[obj][:2] == expected_location and final_state.fixtures.get(receptacle_id) == "closed"
        )
        if events != expected_events or not is_done:
            yield f"the recording does not show {unit.unit_id} ({unit.task_description}) alone, but {sorted(events)}"


@check("looks", "episode", since_revision=2)
def check_looks(episode: RoutineEpisodeUnderCheck) -> Iterator[str]:
    """Both receptacles of each observed rule are looked into, once unless `continuous`, and looks name them."""
    pool = episode.config.pool
    furniture = episode.house.furniture_by_name
    command_units = episode.get_command_units(LOOK_KIND)
    observed_classes = (rule.object_class for rule in episode.subtasks.rules if rule.evidence == "observed")
    opened_kinds = [furniture[unit.obj].kind if unit.obj in furniture else str(unit.obj) for _, unit in command_units]
    expected_kinds = {kind for class_name in observed_classes for kind in pool[class_name].receptacles}
    if episode.config.continuous:
        opened_kinds = list(expected_kinds.intersection(opened_kinds))
    yield from check_equal("what is looked into", sorted(opened_kinds), sorted(expected_kinds))
    for command, unit in command_units:
        for text in (command.text, unit.task_description):
            if not episode.resolver.refers_to_bodies(text, unit.obj):
                yield f"{text!r} does not name {unit.obj}"
        yield from check_segment_instructions(
            unit, [ExpectedStep(verb, str(unit.obj)) for verb in ("Open ", "Look ", "Close ")], episode.resolver
        )


@check("context_length", "episode", since_revision=2)
def check_context_length(episode: RoutineEpisodeUnderCheck) -> Iterator[str]:
    """The context is at least `context_minutes` long."""
    minutes = episode.subtasks.n_frames / FPS / 60
    min_minutes = episode.config.context_minutes or 0
    if minutes < min_minutes:
        yield f"it takes {minutes:.1f} minutes, but context_minutes={min_minutes:g}"
