"""Invariants that make twins identical in everything that a memoryless solver can observe."""

from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from datagen.constants import FPS
from datagen.core.check import ValidationLevel
from datagen.dataset.schema import CommandEntry
from datagen.planning.episode_plan import CHORE_COMMAND_KIND
from datagen.planning.trajectory import SimulatorState
from routine_gen.checks.invariants import invariant
from routine_gen.checks.observation import TwinUnderCheck
from routine_gen.config import MIN_CHORE_DURATION_S
from routine_gen.schema import LOOK_KIND

_BASE_POSE_TOLERANCE = 0.1  # Meters or radians; the distance that the base covers in two frames.


@invariant("looks_tell_nothing", "looks_tell", ValidationLevel.RECORDED, since_revision=2)
def check_twin_looks(twin: TwinUnderCheck, other: TwinUnderCheck) -> Iterator[str]:
    """Twins have the same look commands. If all rules are observed, all commands and actions are the same."""
    if _get_commands(twin, LOOK_KIND) != _get_commands(other, LOOK_KIND):
        yield "its looks are not its twin's"
    if all(rule.evidence == "observed" for rule in twin.subtasks.rules):
        if twin.subtasks.commands != other.subtasks.commands:
            yield "its commands are not its twin's"
        if not np.array_equal(twin.observation.actions, other.observation.actions):
            yield "its actions are not its twin's"


@invariant("twins_start_identically", "start_states_differ", since_revision=2)
def check_twin_start_states(twin: TwinUnderCheck, other: TwinUnderCheck) -> Iterator[str]:
    """A row has its twin's start state, bit for bit, and in it the evidence is parked outside the house."""
    for state_id, query in twin.observation.queries_by_state_id.items():
        other_query = other.observation.queries_by_state_id.get(state_id)
        if other_query and not are_states_identical(query.saved_state, other_query.saved_state):
            yield f"the {state_id} states differ"
        for item in twin.subtasks.evidence:
            if query.symbolic_state.objects[item.obj].relation != "parked":
                yield f"{item.obj} is in the house in the {state_id} state"


@invariant("twins_keep_in_step", "twins_out_of_step", since_revision=2)
def check_twin_timing(twin: TwinUnderCheck, other: TwinUnderCheck) -> Iterator[str]:
    """Twins have the same `n_frames`, and their commands are on the same frames."""
    subtasks = twin.subtasks
    other_subtasks = other.subtasks
    if subtasks.n_frames != other_subtasks.n_frames:
        yield f"it has {subtasks.n_frames} frames, and its twin {other_subtasks.n_frames}"
    if [command.frame for command in subtasks.commands] != [command.frame for command in other_subtasks.commands]:
        yield "its commands come on other frames than its twin's"


@invariant("ending_tells_nothing", "ending_tells", since_revision=2)
def check_final_chores(twin: TwinUnderCheck, other: TwinUnderCheck) -> Iterator[str]:
    """The minute before each cut is chores, identical in both twins, that touch no evidence and show none."""
    subtasks = twin.subtasks
    if _get_commands(twin, CHORE_COMMAND_KIND) != _get_commands(other, CHORE_COMMAND_KIND):
        yield "its chores are not its twin's"
    rule_bodies = {item.obj for item in subtasks.evidence}
    rule_bodies |= {
        rule.receptacle_id for rule in subtasks.rules if rule.evidence == "observed" or not subtasks.has_take_outs
    }
    for cut_frame, state_id in {row.context_frames[1]: row.state_id for row in twin.candidate_rows}.items():
        commands = [command for command in subtasks.commands if command.frame < cut_frame]
        chores = list(takewhile(lambda command: command.kind == CHORE_COMMAND_KIND, reversed(commands)))
        start_frame = chores[-1].frame if chores else cut_frame
        if cut_frame + 1 - start_frame < MIN_CHORE_DURATION_S * FPS:
            yield f"the context of {state_id} does not end in a minute of chores"
            continue
        base_poses = twin.observation.queries_by_state_id[state_id].last_minute_base_poses
        other_query = other.observation.queries_by_state_id.get(state_id)
        if other_query and not are_base_paths_close(base_poses, other_query.last_minute_base_poses):
            yield f"in the minute before {state_id} the base is not where its twin's is, whole turns included"
        for event in twin.observation.context_summary.events:
            is_during_chores = start_frame < event.frame <= cut_frame
            if is_during_chores and event.kind in ("gripped", "opened") and event.target in rule_bodies:
                yield f"{event.target} is {event.kind} during the chores"


def _get_commands(twin: TwinUnderCheck, kind: str) -> list[CommandEntry]:
    return [command for command in twin.subtasks.commands if command.kind == kind]


def are_states_identical(first: SimulatorState, second: SimulatorState) -> bool:
    return all(np.asarray(x).tobytes() == np.asarray(y).tobytes() for x, y in zip(first, second, strict=True))


def are_base_paths_close(first: np.ndarray, second: np.ndarray) -> bool:
    """Return whether the base pose sequences `first` and `second` (T, 3) agree within `_BASE_POSE_TOLERANCE`."""
    return first.shape == second.shape and np.allclose(first, second, rtol=0, atol=_BASE_POSE_TOLERANCE)
