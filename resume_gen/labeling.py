"""Builds the planned rows of an episode, and the labels and candidate rows of a simulated episode."""

from collections.abc import Mapping, Sequence
from typing import Any

from datagen.constants import FPS
from datagen.core.gate import CandidateRow, LabeledEpisode
from datagen.core.generator import SimulatedEpisode
from datagen.dataset import layout
from datagen.dataset.labels import build_subtasks_fields
from datagen.dataset.schema import OracleSummary, build_row_fields
from datagen.errors import RejectionError
from datagen.planning.errands import ERRANDS
from datagen.planning.skill_specs import Carry
from datagen.planning.symbolic_state import SymbolicState
from datagen.planning.trajectory import ExecutedSubtask
from datagen.world.house import House
from resume_gen import language
from resume_gen.invariants import (
    LABELING_CAMERA,
    count_visible_objects,
    find_misplaced_objects,
    is_errand_target_hidden,
    was_destination_visible,
)
from resume_gen.planning import ResumeEpisodeGroup
from resume_gen.schedule import CutState, EpisodeTasks
from resume_gen.schema import (
    CONTEXT_TYPE,
    CutEntry,
    FinishedTask,
    FinishedUnit,
    ObjectPlacement,
    PlannedCommand,
    PlannedSlot,
    ResumeAxes,
    ResumePlannedRow,
    ResumeRow,
    ResumeSubtasks,
    Slot,
    SpareCounts,
    StartedTask,
    SupplyCounts,
    TaskEntry,
    build_cut_observation,
)
from resume_gen.success import find_drop_reasons
from resume_gen.variants import FREE_VARIANT

SupportsByObject = Mapping[str, str | None]  # The furniture that each object rests on.
_TASK_FIELDS = ("task_id", "type", "n", "n_stated", "container", "src_surface", "dst_surface", "appliance", "utterance")


def build_slot_fields(
    task: TaskEntry,
    m: int,
    house: House,
    robot_room: int | None,
    initial_supports: SupportsByObject,
    current_supports: SupportsByObject,
) -> dict[str, Any]:
    """Return the fields of a `PlannedSlot` for `task` after `m` units.

    Object counts are measured from `initial_supports` (frame 0) and `current_supports` (the cut), not from the plan.
    """
    supply, pre_existing = (
        _count_objects(task, initial_supports, current_supports) if task.actors else (None, SpareCounts())
    )
    room = house.furniture_by_name[task.target].room if task.target else None
    visited = task.rooms[:m] if task.rooms else None
    return {
        **{name: getattr(task, name) for name in _TASK_FIELDS},
        "m": m,
        "r": task.n - m,
        "remaining_supply": supply and supply.on,
        "supply_detail": supply,
        "pre_existing": pre_existing,
        "room": room,
        "src_room": house.furniture_by_name[task.src_surface].room if task.src_surface else None,
        "in_room": robot_room == (visited[-1] if visited else room),
        "visited_rooms": visited,
    }


def _count_objects(
    task: TaskEntry, initial_supports: SupportsByObject, current_supports: SupportsByObject
) -> tuple[SupplyCounts, SpareCounts]:
    actors = task.actors or []
    source_object_supports = [
        current_supports[actor] for actor in actors if initial_supports[actor] == task.src_surface
    ]
    total = len(source_object_supports)
    on_source = source_object_supports.count(task.src_surface)
    delivered = source_object_supports.count(task.destination)
    destination_spares = sum(initial_supports[actor] == task.destination for actor in actors)
    supply = SupplyCounts(on=on_source, at=delivered, off=total - on_source - delivered)
    return supply, SpareCounts(dst=destination_spares, dst_planned=task.k_dst, src=total - task.n)


def build_query_fields(
    group: ResumeEpisodeGroup, cut_state: CutState, pending: Sequence[PlannedSlot]
) -> dict[str, Any]:
    """Return the fields that planned and simulated rows share, for a query at `cut_state` about `pending`."""
    episode_tasks = group.schedule.episode_tasks
    errands = [episode_tasks.errands[errand_id] for errand_id in cut_state.recent_errand_ids]
    axes = ResumeAxes(
        n_pending=len(pending),
        locality="at_task" if any(slot.in_room for slot in pending) else "away",
        interference=[errand.type for errand in errands],
        last_stopped=cut_state.last_task_id,
        r_total=sum(slot.r for slot in pending),
        k_dst=[slot.pre_existing.dst for slot in pending],
        k_src=[slot.pre_existing.src for slot in pending],
        variant=group.variant_name,
        fetch_scope=next((errand.fetch_scope for errand in errands if errand.fetch_scope), None),
    )
    return {
        "kind": "resume1" if len(pending) == 1 else "multi",
        "query": cut_state.query,
        "cut_id": cut_state.cut.cut_id,
        "cut_site": cut_state.cut.site,
        "pending": pending,
        "finished": [_build_finished_task(episode_tasks, task_id) for task_id in cut_state.finished_ids],
        "axes": axes,
    }


def _build_finished_task(episode_tasks: EpisodeTasks, task_id: str) -> FinishedTask:
    if errand := episode_tasks.errands.get(task_id):
        return FinishedTask(task_id=task_id, type=errand.type, target=errand.target, text=errand.text)
    task = episode_tasks.tasks[task_id]
    return FinishedTask(task_id=task_id, type=task.type, target=task.target, text=task.utterance)


def build_planned_row(group: ResumeEpisodeGroup, cut_state: CutState, dataset_id: str) -> ResumePlannedRow:
    """Return the row that `cut_state` will produce if the episode runs as planned."""
    house = group.plan.house
    episode_tasks = group.schedule.episode_tasks
    last_subtask = cut_state.last_subtask
    pending = episode_tasks.get_pending_tasks(cut_state.units_done)
    tasks = list(pending)
    if group.variant_name == FREE_VARIANT:  # The finished tasks are decoys.
        tasks += [task for task in episode_tasks.tasks.values() if task not in pending]
    objects = [house.objects_by_name[actor] for task in tasks for actor in task.actors or ()]
    placements = {obj.name: ObjectPlacement(obj.on, *obj.pos[:2], obj.yaw) for obj in objects}
    for task in tasks:
        for template in episode_tasks.subtask_templates[task.task_id][: cut_state.units_done[task.task_id]]:
            if isinstance(template.skill_spec, Carry):
                pose = template.skill_spec.destination
                placements[template.skill_spec.obj] = ObjectPlacement(pose.support, *pose.pos[:2], pose.yaw)
    initial_supports = {obj.name: obj.on for obj in objects}
    current_supports = {name: placement.support for name, placement in placements.items()}
    slots = [
        PlannedSlot(
            **build_slot_fields(
                task,
                cut_state.units_done[task.task_id],
                house,
                last_subtask.end_room,
                initial_supports,
                current_supports,
            )
        )
        for task in tasks
    ]
    return ResumePlannedRow(
        query_id=layout.format_query_id("resume", group.plan.name, cut_state.cut.cut_id),
        house=house.name,
        seed=group.seed,
        dataset_id=dataset_id,
        commands=[PlannedCommand(**vars(command)) for command in cut_state.commands],
        sight=build_cut_observation(
            house,
            last_subtask.end_xy,
            last_subtask.end_room,
            [_build_started_task(group, cut_state, task) for task in tasks],
            placements,
        ),
        decoys=tuple(slots[len(pending) :]),
        **build_query_fields(group, cut_state, slots[: len(pending)]),
    )


def _build_started_task(group: ResumeEpisodeGroup, cut_state: CutState, task: TaskEntry) -> StartedTask:
    states_before_start = [state for state in group.schedule.cut_states if not state.units_done[task.task_id]]
    stints_s = [stint.estimated_duration_s for stint in cut_state.stints if stint.task_id == task.task_id]
    return StartedTask(
        task,
        states_before_start[-1].last_subtask.end_xy if states_before_start else group.plan.start_pose[:2],
        stints_s,
    )


def label_episode(group: ResumeEpisodeGroup, episode: SimulatedEpisode, dataset_id: str) -> LabeledEpisode:
    """Return the labels and candidate rows of `episode`. Raises `RejectionError` if it contradicts its commands."""
    episode_tasks = group.schedule.episode_tasks
    labeler = _TrajectoryLabeler(group, episode)
    labeler.verify_errands()
    subtasks = ResumeSubtasks(
        **build_subtasks_fields("resume", group.plan, episode.trajectory, seed=group.seed),
        episode_instruction=" ".join(task.utterance for task in episode_tasks.tasks.values()),
        variant=group.variant_name,
        tasks=list(episode_tasks.tasks.values()),
        errands=list(episode_tasks.errands.values()),
        cuts=[labeler.build_cut_entry(cut_state) for cut_state in group.schedule.cut_states],
    )
    labeler.verify_outcomes_visible()  # Last, because a misplaced object also hides an outcome.
    return LabeledEpisode(
        subtasks,
        [
            _build_candidate_row(group, episode, subtasks, cut_state, dataset_id)
            for cut_state in group.schedule.queried_cut_states
        ],
    )


def _build_candidate_row(
    group: ResumeEpisodeGroup, episode: SimulatedEpisode, subtasks: ResumeSubtasks, cut_state: CutState, dataset_id: str
) -> CandidateRow:
    cut = next(cut for cut in subtasks.cuts if cut.cut_id == cut_state.cut.cut_id)
    rollout = episode.oracle_rollouts[cut.cut_id]
    templates = group.schedule.episode_tasks.subtask_templates
    unit_order = [
        f"{task_id}:{templates[task_id][index].key}" for task_id, index in group.schedule.get_remaining_units(cut_state)
    ]
    provisional_oracle = OracleSummary.from_rollout(rollout, unit_order, [])
    row = ResumeRow(
        **build_row_fields(
            "resume",
            CONTEXT_TYPE,
            group.plan,
            cut.cut_id,
            rollout,
            provisional_oracle,
            seed=group.seed,
            dataset_id=dataset_id,
        ),
        **build_query_fields(group, cut_state, cut.pending),
        commands=[command for command in subtasks.commands if command.frame < cut.frame],
        trips_can_fail=group.can_trips_fail,
    )
    drop_reasons = find_drop_reasons(row, subtasks, rollout.summary)
    first_drop_reason = next(filter(None, drop_reasons), None)
    ran_to_end = rollout.abort_reason is None and len(rollout.actions) > 0
    # An aborted or empty rollout completes no task, unless a drop reason attributes the failure to another task.
    completed = [reason is None and (ran_to_end or first_drop_reason is not None) for reason in drop_reasons]
    oracle = OracleSummary.from_rollout(rollout, unit_order, completed)
    pending = group.schedule.episode_tasks.get_pending_tasks(cut_state.units_done)
    ablation_queries = {
        cue: language.format_ablation_query(cut_state.query, pending, cue) for cue in language.ABLATION_CUES
    }
    return CandidateRow(row.model_copy(update={"oracle": oracle}), first_drop_reason, ablation_queries)


def _get_supports(state: SymbolicState) -> SupportsByObject:
    return {name: location.support if location.relation == "on" else None for name, location in state.objects.items()}


class _TrajectoryLabeler:
    """Measures labels from the states and renders of a simulated trajectory."""

    def __init__(self, group: ResumeEpisodeGroup, episode: SimulatedEpisode) -> None:
        self._house = group.plan.house
        self._episode_tasks = group.schedule.episode_tasks
        self._trajectory = episode.trajectory
        self._scene_query = episode.scene_query
        self._initial_state = self._get_state(0)
        self._initial_supports = _get_supports(self._initial_state)
        self._baseline_seen = {
            task_id: was_destination_visible(
                task, self._get_units(task_id)[0], self._trajectory.qpos, self._scene_query
            )
            for task_id, task in self._episode_tasks.tasks.items()
            if task.actors
        }

    def verify_errands(self) -> None:
        """Raise `RejectionError` if an errand was not completed, or ends without a required view of its target."""
        for errand in self._episode_tasks.errands.values():
            (unit,) = self._get_units(errand.task_id)
            cut_frame = unit.end_frame + 1
            if not ERRANDS[errand.type].is_done(errand, self._get_state(unit.start_frame), self._get_state(cut_frame)):
                raise RejectionError("errand_not_as_said", errand.text)
            if is_errand_target_hidden(errand, self._trajectory.qpos[cut_frame], self._scene_query):
                raise RejectionError("check_target_unseen", errand.text)

    def verify_outcomes_visible(self) -> None:
        """Raise `RejectionError` if the camera shows the outcome of a task's trip too briefly."""
        units = (unit for task_id in self._episode_tasks.tasks for unit in self._get_units(task_id))
        segments = (segment for unit in units for segment in unit.segments)
        for problem in self._scene_query.find_hidden_outcomes(self._trajectory.qpos, segments):
            raise RejectionError("outcome_unseen", problem)

    def build_cut_entry(self, cut_state: CutState) -> CutEntry:
        frame = self._trajectory.checkpoints[cut_state.cut.cut_id].frame
        state = self._get_state(frame)
        pending = self._episode_tasks.get_pending_tasks(cut_state.units_done)
        self._verify_object_locations(cut_state, state)
        actors = [actor for task in pending for actor in task.actors or ()]
        visible_bodies = (
            self._scene_query.get_visible_bodies(self._trajectory.qpos[frame], LABELING_CAMERA, actors)
            if actors
            else set()
        )
        slots = [
            self._build_slot(task, cut_state.units_done[task.task_id], frame, state, visible_bodies) for task in pending
        ]
        return CutEntry(
            cut_id=cut_state.cut.cut_id,
            frame=frame,
            site=cut_state.cut.site,
            done=dict(cut_state.units_done),
            pending=slots,
        )

    def _verify_object_locations(self, cut_state: CutState, state: SymbolicState) -> None:
        """Raise `RejectionError` if a task's object is not on its planned support at frame 0 or in `state`."""
        for task_id, task in self._episode_tasks.tasks.items():
            finished_units = self._episode_tasks.subtask_templates[task_id][: cut_state.units_done[task_id]]
            misplaced = find_misplaced_objects(task, self._initial_state, state, {unit.obj for unit in finished_units})
            for actor in task.actors or ():
                if actor in misplaced or self._initial_supports[actor] != self._house.objects_by_name[actor].on:
                    raise RejectionError("object_astray", f"{actor} at {cut_state.cut.cut_id}")

    def _build_slot(self, task: TaskEntry, m: int, frame: int, state: SymbolicState, visible_bodies: set[str]) -> Slot:
        units = self._get_units(task.task_id)[:m]
        fields = build_slot_fields(task, m, self._house, state.room, self._initial_supports, _get_supports(state))
        return Slot(
            **fields,
            done_units=[FinishedUnit(unit=i, obj=unit.plan.obj, frame=unit.end_frame) for i, unit in enumerate(units)],
            baseline_seen=self._baseline_seen.get(task.task_id),
            visible=count_visible_objects(task, state, visible_bodies) if task.actors else None,
            start_frame=next(
                command.frame for command in self._trajectory.commands if command.step.task_id == task.task_id
            ),
            gap_s=round((frame - units[-1].end_frame) / FPS, 1),
        )

    def _get_units(self, task_id: str) -> list[ExecutedSubtask]:
        return [unit for unit in self._trajectory.subtasks if unit.plan.task_id == task_id]

    def _get_state(self, frame: int) -> SymbolicState:
        return self._scene_query.get_symbolic_state(self._trajectory.qpos[frame])
