"""Checks the labels against the simulator's states."""

from collections.abc import Iterator
from itertools import product

from datagen.core.check import ValidationLevel, check, check_equal, check_fields_equal
from datagen.dataset.labels import Subtask
from datagen.planning.errands import ERRANDS
from datagen.planning.symbolic_state import RolloutSummary, SymbolicState
from resume_gen.checks.episode import ResumeEpisodeUnderCheck
from resume_gen.checks.labels import get_remaining_unit_keys
from resume_gen.checks.wording import get_visited_room
from resume_gen.invariants import (
    LABELING_CAMERA,
    count_visible_objects,
    find_misplaced_objects,
    is_errand_target_hidden,
    was_destination_visible,
)
from resume_gen.schema import CutEntry, ResumeRow, Slot, TaskEntry
from resume_gen.success import find_drop_reasons
from resume_gen.tasks.carrying import get_objects_on

_MAX_REST_SPEED = 0.02  # In m/s and rad/s.
_ROBOT_JOINTS = slice(0, 10)  # Indices into qvel.
_ACTION_EVENT_KINDS = ("gripped", "pressed", "opened", "closed", "looked_around")


def _iter_checked_slots(episode: ResumeEpisodeUnderCheck) -> Iterator[tuple[CutEntry, TaskEntry, Slot, str]]:
    """Yield (cut, task, slot, message prefix) for every slot of the checked cuts and of their rows."""
    for cut, (name, state_id, slots) in product(episode.checked_cuts, episode.pending_slot_lists):
        if state_id == cut.cut_id:
            yield from ((cut, episode.tasks_by_id[slot.task_id], slot, f"{name}: {slot.task_id}.") for slot in slots)


@check("supply", "episode")
def check_supply(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """Supply and spare counts match the saved states, and exactly the objects of `done_units` were carried."""
    for task in episode.subtasks.tasks:
        if not task.actors:
            continue
        source, destination = _get_object_groups(task, episode.initial_symbolic_state)
        spare_counts = {"k_src": len(source) - task.n, "k_dst": len(destination)}
        yield from check_fields_equal(task, spare_counts, f"{task.task_id}.")
        label = f"the number of {task.task_id}'s objects on its source and destination"
        yield from check_equal(label, len(source | destination), len(task.actors))
    for cut, task, slot, prefix in _iter_checked_slots(episode):
        if not task.actors:
            continue
        state = episode.get_symbolic_state(cut.cut_id)
        initial_source, initial_destination = _get_object_groups(task, episode.initial_symbolic_state)
        source, destination = _get_object_groups(task, state)
        expected = {
            "supply_detail.on": len(source),
            "supply_detail.at": len(destination - initial_destination),
            "supply_detail.off": 0,
            "remaining_supply": len(source),
            "pre_existing.src": len(initial_source) - slot.n,
            "pre_existing.dst": len(initial_destination),
            "pre_existing.dst_planned": len(initial_destination),
            "m": len(destination - initial_destination),
        }
        yield from check_fields_equal(slot, expected, prefix)
        carried = {unit.obj for unit in slot.done_units}
        if misplaced := find_misplaced_objects(task, episode.initial_symbolic_state, state, carried):
            yield f"{prefix}done_units contradicts the supports of {misplaced} in the state"


def _get_object_groups(task: TaskEntry, state: SymbolicState) -> tuple[set[str], set[str]]:
    """Return the objects of `task` on its source and on its destination in `state`."""
    return get_objects_on(task, task.src_surface, state), get_objects_on(task, task.destination, state)


@check("robot_at_cut", "episode")
def check_robot_at_cut(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """At a cut the gripper is empty and `in_room` matches the robot's room; after a stop the robot is at rest."""
    for cut in episode.subtasks.cuts:
        if cut.site == "stop" and abs(episode.load_state(cut.cut_id).qvel[_ROBOT_JOINTS]).max() > _MAX_REST_SPEED:
            yield f"{cut.cut_id}: the robot is moving"
    for cut in episode.checked_cuts:
        locations = episode.get_symbolic_state(cut.cut_id).objects.items()
        yield from (
            f"{cut.cut_id}: the robot holds {name}" for name, location in locations if location.relation == "held"
        )
    for cut, _, slot, prefix in _iter_checked_slots(episode):
        room = slot.visited_rooms[-1] if slot.visited_rooms else slot.room
        yield from check_equal(f"{prefix}in_room", slot.in_room, episode.get_symbolic_state(cut.cut_id).room == room)


@check("errands_done", "episode")
def check_errands_done(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """Every errand's precondition holds at frame 0, and its goal holds in the final state."""
    for errand in episode.subtasks.errands:
        if not ERRANDS[errand.type].is_done(errand, episode.initial_symbolic_state, episode.final_symbolic_state):
            yield f"{errand.task_id} ({errand.text}) is not complete according to the initial and final states"


@check("proof_end", "row")
def check_proof_end(row: ResumeRow, episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """In a query's `final_qpos`, the objects of `unit_order` have reached the destination, and no others."""
    slots = [slot for slot in row.pending if episode.tasks_by_id[slot.task_id].actors]
    if slots and episode.is_kept(row):
        start = episode.get_symbolic_state(row.state_id)
        end = episode.scene_query.get_symbolic_state(episode.load_oracle_actions(row.state_id).final_qpos)
        for slot in slots:
            task = episode.tasks_by_id[slot.task_id]
            before, after = (get_objects_on(task, task.destination, state) for state in (start, end))
            yield from check_equal(
                f"the objects of {slot.task_id} that the oracle carried",
                sorted(before ^ after),
                sorted(get_remaining_unit_keys(row, slot)),
            )


@check("units_done", "episode", ValidationLevel.RECORDED)
def check_units_done(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """In the trajectory every unit performs its action and no other, and no room is entered before its visit."""
    for unit in episode.subtasks.subtasks:
        summary = episode.summarize_subtask(unit)
        actions = [(event.kind, event.target) for event in summary.events if event.kind in _ACTION_EVENT_KINDS]
        if errand := episode.errands_by_id.get(unit.task_id):
            is_done = ERRANDS[errand.type].is_done(errand, summary.initial_state, summary.final_state)
        elif unit.task_id not in episode.tasks_by_id:  # A chore.
            is_done = bool(actions)
        elif (task := episode.tasks_by_id[unit.task_id]).rooms:
            room = get_visited_room(unit, episode)
            expected_actions = [("looked_around", room)] if task.look_around else []
            is_done = summary.final_state.room == room and actions == expected_actions
            actions = []
        else:
            is_done = _is_unit_done(task, unit, summary)
        if not is_done or any(target != unit.obj for _, target in actions):
            yield f"{unit.unit_id} ({unit.task_description}) is incomplete or has extra actions: {actions}"
        for room_id in _find_prematurely_entered_rooms(unit, summary, episode):
            yield f"{unit.unit_id} enters room {room_id} before that room's visit"


def _is_unit_done(task: TaskEntry, unit: Subtask, summary: RolloutSummary) -> bool:
    if task.appliance:
        return summary.count_events("pressed", task.appliance) == 1
    if task.actors:
        before, after = (state.objects[str(unit.obj)][:2] for state in (summary.initial_state, summary.final_state))
        is_moved = (before, after) == (("on", task.src_surface), ("on", task.destination))
        return is_moved and summary.count_events("gripped", str(unit.obj)) > 0
    return True


def _find_prematurely_entered_rooms(
    unit: Subtask, summary: RolloutSummary, episode: ResumeEpisodeUnderCheck
) -> set[object]:
    """Return the unvisited rooms that `unit` enters, for a visit task in which entering counts as a visit."""
    entered = {event.target for event in summary.events if event.kind == "entered"}
    for task in episode.subtasks.tasks:
        done_count = len(episode.get_units(task.task_id, unit.end_frame + 1))
        if task.rooms and not task.look_around and done_count:
            return {*entered.intersection(task.rooms[done_count:])}
    return set()


@check("in_view", "episode", ValidationLevel.RECORDED)
def check_in_view(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """`visible` and `baseline_seen` match new renders, and a `check` errand ends with its target in view."""
    scene_query = episode.scene_query
    visible_by_frame = {
        cut.frame: scene_query.get_visible_bodies(episode.load_state(cut.cut_id).qpos, LABELING_CAMERA)
        for cut in episode.checked_cuts
    }
    for errand in episode.subtasks.errands:
        final_qpos = episode.qpos[episode.get_units(errand.task_id)[0].end_frame + 1]
        if is_errand_target_hidden(errand, final_qpos, scene_query):
            yield f"{errand.task_id} ends without {errand.target} in view"
    baseline_seen = {
        task.task_id: was_destination_visible(task, episode.get_units(task.task_id)[0], episode.qpos, scene_query)
        for task in episode.subtasks.tasks
        if task.actors
    }
    for cut, task, slot, prefix in _iter_checked_slots(episode):
        if task.actors:
            counts = count_visible_objects(task, episode.get_symbolic_state(cut.cut_id), visible_by_frame[cut.frame])
            expected = {
                "visible.src": counts.src,
                "visible.dst": counts.dst,
                "baseline_seen": baseline_seen[task.task_id],
            }
            yield from check_fields_equal(slot, expected, prefix)


@check("proof_solves", "row", ValidationLevel.REPLAYED)
def check_proof_solves(row: ResumeRow, episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """A replay of the oracle's actions does exactly the r remaining units of every task, with no side effect."""
    if episode.is_kept(row):
        summary = episode.scene_query.summarize_rollout(episode.replay_oracle_actions(row.state_id))
        yield from (
            f"{drop_reason.reason}: {drop_reason.detail}"
            for drop_reason in find_drop_reasons(row, episode.subtasks, summary)
            if drop_reason
        )
