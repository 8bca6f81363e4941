"""Invariants of a twin pair, as pure functions of its labels and observations.

They run as checks on a stored dataset, and during generation, which rejects a pair that violates one.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from datagen.core.check import Check, CheckFunction, ValidationLevel, check
from datagen.world.catalog import FURNITURE, OBJECTS, has_tag
from routine_gen.checks.free_space import is_pose_free
from routine_gen.checks.observation import TwinUnderCheck
from routine_gen.config import MIN_EVIDENCE
from routine_gen.language import GENERALIZING_WORDS, contains_phrase
from routine_gen.success import get_containing_receptacle_kind, is_undisturbed


@dataclass(frozen=True)
class Invariant(Check):
    rejection_reason: str = ""  # The reason code under which generation rejects a violating pair.


def invariant(
    check_id: str, rejection_reason: str, level: ValidationLevel = ValidationLevel.QUICK, since_revision: int = 1
) -> Callable[[CheckFunction], Invariant]:
    """Like `check` with scope "twin". Generation discards a pair that fails it, under `rejection_reason`."""

    def create_invariant(function: CheckFunction) -> Invariant:
        twin_check = check(check_id, "twin", level, since_revision=since_revision)(function)
        return Invariant(**vars(twin_check), rejection_reason=rejection_reason)

    return create_invariant


@invariant("rules_are_shown", "rule_not_shown")
def check_rule_evidence(twin: TwinUnderCheck, other: TwinUnderCheck) -> Iterator[str]:
    """Each rule has three or more evidence objects, which end in its receptacle or are taken back to their surfaces."""
    house = twin.observation.house
    summary = twin.observation.context_summary
    handled_bodies = {unit.obj for unit in twin.subtasks.subtasks}
    for rule in twin.subtasks.rules:
        class_categories = {*rule.evidence_categories, *rule.holdout_categories, *rule.lookalikes}
        shown_evidence = set()
        for scene_object in house.objects:
            if (
                scene_object.category in class_categories
                and summary.final_state.objects[scene_object.name].relation != "parked"
            ):
                if rule.evidence == "told" and twin.subtasks.has_take_outs:
                    location = summary.final_state.objects[scene_object.name]
                    if location[:2] != ("on", summary.initial_state.objects[scene_object.name].support):
                        yield f"{scene_object.name} does not end on the surface where it started"
                    elif scene_object.name in handled_bodies:
                        shown_evidence.add(scene_object.name)
                    else:
                        yield f"{scene_object.name} is never put away, against the rule for {rule.object_class}"
                elif get_containing_receptacle_kind(house, summary.final_state, scene_object.name) != rule.receptacle:
                    yield (
                        f"{scene_object.name} ends outside the {rule.receptacle}, "
                        f"against the rule for {rule.object_class}"
                    )
                elif rule.evidence == "observed":
                    if summary.initial_state.get_closed_receptacle(scene_object.name) in handled_bodies:
                        shown_evidence.add(scene_object.name)
                elif (
                    scene_object.name in handled_bodies
                    and summary.initial_state.objects[scene_object.name].relation == "on"
                ):
                    shown_evidence.add(scene_object.name)
        yield from (
            f"{furniture.name} could pass for {rule.object_class}"
            for furniture in house.furniture
            if furniture.kind in class_categories
        )
        if len(shown_evidence) < MIN_EVIDENCE:
            yield f"the rule for {rule.object_class} is shown only {len(shown_evidence)} times"
        if shown_evidence != {item.obj for item in twin.subtasks.evidence if item.object_class == rule.object_class}:
            yield f"the evidence listed for {rule.object_class} is not what was shown"


@invariant("holdouts_are_new", "holdout_in_context")
def check_holdout_novelty(twin: TwinUnderCheck, other: TwinUnderCheck) -> Iterator[str]:
    """No holdout category is seen or named in the context.

    No camera can see where objects are parked, so one that stays parked in every frame is never seen.
    """
    observation = twin.observation
    subtasks = twin.subtasks
    categories = {category for rule in subtasks.rules for category in rule.holdout_categories}
    categories |= {item.category for row in twin.candidate_rows for item in row.holdout}
    for scene_object in observation.house.objects:
        if scene_object.category in categories:
            is_parked = observation.context_summary.initial_state.objects[scene_object.name].relation == "parked"
            if not (is_parked and is_undisturbed(observation.context_summary, scene_object.name)):
                yield f"{scene_object.name} does not stay parked outside the house"
            if scene_object.name in observation.any_pixel_bodies:
                yield f"a camera shows {scene_object.name} in the context"
    context_text = "\n".join(subtasks.sentences)
    for category in sorted(categories):
        if contains_phrase(context_text, OBJECTS[category].noun) or contains_phrase(
            context_text, OBJECTS[category].plural
        ):
            yield f"the context names the {OBJECTS[category].noun}"


@invariant("evidence_is_hidden", "evidence_not_hidden")
def check_evidence_concealment(twin: TwinUnderCheck, other: TwinUnderCheck) -> Iterator[str]:
    """In the final state and at query time, every receptacle is closed. No query state shows evidence."""
    observation = twin.observation
    receptacles = [furniture.name for furniture in observation.house.furniture if has_tag(furniture, "receptacle")]
    states = {"final": observation.context_summary.final_state}
    states |= {state_id: query.symbolic_state for state_id, query in observation.queries_by_state_id.items()}
    for state_name, state in states.items():
        for name in receptacles:
            if state.fixtures.get(name, "closed") != "closed":
                yield f"{name} is {state.fixtures[name]} in the {state_name} state"
        for item in twin.subtasks.evidence:
            object_state = state.objects[item.obj]
            if state_name == "final" and item.surface and twin.subtasks.has_take_outs:
                continue
            if object_state[:2] != ("in", item.receptacle_id) and (
                state_name == "final" or object_state.relation != "parked"
            ):
                yield f"{item.obj} is not in {item.receptacle_id} in the {state_name} state"
    for state_id, query in observation.queries_by_state_id.items():
        for item in twin.subtasks.evidence:
            if item.obj in query.any_pixel_bodies:
                yield f"a {state_id} picture shows {item.obj}"


@invariant("twins_differ_only_in_answers", "twins_not_alike")
def check_twin_queries(twin: TwinUnderCheck, other: TwinUnderCheck) -> Iterator[str]:
    """Twins have opposite answers, and the same query, options and images."""
    other_rows = {row.state_id: row for row in other.candidate_rows}
    for row in twin.candidate_rows:
        twin_row = other_rows.get(row.state_id)
        if twin_row is None or twin_row.query_id != row.twin:
            yield f"{row.query_id} has no twin row"
            continue
        if (row.query, row.receptacle_options) != (twin_row.query, twin_row.receptacle_options):
            yield f"the {row.state_id} queries or their options differ"
        if [item.obj for item in row.holdout] != [item.obj for item in twin_row.holdout]:
            yield f"the {row.state_id} queries are about different objects"
        for item, counterpart in zip(row.holdout, twin_row.holdout, strict=False):
            if item.receptacle is not None and counterpart.receptacle in (item.receptacle, None):
                yield f"the twins' answers for {item.obj} are not opposite"
        other_images = other.observation.queries_by_state_id[row.state_id].images
        for camera, image in twin.observation.queries_by_state_id[row.state_id].images.items():
            if not np.array_equal(image, other_images[camera]):
                yield f"the {row.state_id} pictures of {camera} differ"


@invariant("no_rule_is_stated", "rule_stated")
def check_rule_secrecy(twin: TwinUnderCheck, other: TwinUnderCheck) -> Iterator[str]:
    """No command or main query names a class or generalizes, and no main query names a receptacle."""
    rules = twin.subtasks.rules
    forbidden_words = [*GENERALIZING_WORDS, *(rule.class_word for rule in rules)]
    object_specs = [OBJECTS[category] for rule in rules for category in rule.evidence_categories]
    forbidden_words += [spec.plural for spec in object_specs if spec.plural != spec.noun]
    for command in twin.subtasks.commands:
        yield from (
            f"{command.text!r} says {word!r}" for word in forbidden_words if contains_phrase(command.text, word)
        )
    for row in twin.candidate_rows:
        receptacles = [FURNITURE[kind].noun for kind in row.receptacle_options]
        yield from (
            f"{row.query!r} says {word!r}" for word in forbidden_words + receptacles if contains_phrase(row.query, word)
        )


@invariant("holdouts_have_room", "no_room_for_holdouts")
def check_holdout_free_space(twin: TwinUnderCheck, other: TwinUnderCheck) -> Iterator[str]:
    """In a row's start state, each correct receptacle has free space for all its holdouts."""
    house = twin.observation.house
    poses = {(pose.obj, house.furniture_by_name[pose.receptacle_id].kind): pose for pose in twin.subtasks.free_spots}
    for row in twin.candidate_rows:
        state = twin.observation.queries_by_state_id[row.state_id].symbolic_state
        for item in row.holdout:
            if item.receptacle is None:
                continue
            pose = poses.get((item.obj, item.receptacle))
            if pose is None:
                yield f"no room is kept for {item.obj} in a {item.receptacle}"
                continue
            other_poses = [
                other_pose
                for other_pose in poses.values()
                if other_pose is not pose and other_pose.receptacle_id == pose.receptacle_id
            ]
            if not is_pose_free(house, state, pose, other_poses):
                yield f"{pose.receptacle_id} has no room left for {item.obj}"


@invariant("queries_are_answerable", "query_not_answerable")
def check_query_answerability(twin: TwinUnderCheck, other: TwinUnderCheck) -> Iterator[str]:
    """A row's table holds exactly its objects, each is visible, and each answer follows its class's rule."""
    house = twin.observation.house
    classes = {category: rule.object_class for rule in twin.subtasks.rules for category in rule.holdout_categories}
    for row in twin.candidate_rows:
        receptacles = {rule.object_class: rule.receptacle for rule in row.rule}
        answers = {category: receptacles.get(class_name) for category, class_name in classes.items()}
        query = twin.observation.queries_by_state_id[row.state_id]
        tables = {item.surface for item in row.holdout}
        table_contents = {
            name for name, object_state in query.symbolic_state.objects.items() if object_state.support in tables
        }
        table_contents |= {furniture.name for furniture in house.furniture if furniture.on in tables}
        if table_contents != {item.obj for item in row.holdout}:
            yield f"the table of the {row.state_id} query holds {sorted(table_contents)}"
        for item in row.holdout:
            if item.obj not in query.recognizable_bodies:
                yield f"no {row.state_id} picture shows {item.obj} clearly"
            if item.receptacle != answers.get(house.objects_by_name[item.obj].category):
                yield f"the answer for {item.obj} is not the rule's"


@invariant("holdouts_are_plain", "holdout_not_plain", ValidationLevel.RECORDED, since_revision=2)
def check_holdout_visibility(twin: TwinUnderCheck, other: TwinUnderCheck) -> Iterator[str]:
    """Each object of a row is clearly visible in `exo_camera_1`, the only image that a query turn shows."""
    for row in twin.candidate_rows:
        visible_objects = twin.observation.queries_by_state_id[row.state_id].clearly_visible_objects
        yield from (
            f"{item.obj} is not plain in the {row.state_id} picture"
            for item in row.holdout
            if item.obj not in visible_objects
        )


@invariant("observed_evidence_is_plain", "evidence_not_plain", ValidationLevel.RECORDED, since_revision=2)
def check_observed_evidence_visibility(twin: TwinUnderCheck, other: TwinUnderCheck) -> Iterator[str]:
    """`exo_camera_1` clearly shows each observed evidence object in its receptacle for at least one second."""
    observed_evidence = (item.obj for item in twin.subtasks.evidence if item.surface is None)
    yield from (
        f"{obj} is never plain in its receptacle"
        for obj in observed_evidence
        if obj not in twin.observation.visible_evidence
    )
