"""Simulates episode plans, runs the oracle on their queries, and replays one twin's actions in the other."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from datagen.constants import FPS
from datagen.dataset.layout import FINAL_STATE_ID, FIRST_STATE_ID
from datagen.errors import RejectionError
from datagen.oracle import skills  # noqa: F401  (registers every skill)
from datagen.oracle.controller import RobotController
from datagen.oracle.dispatch import execute_and_verify, verify_skill
from datagen.oracle.timing import LockstepCoroutine, run_in_lockstep, synchronize
from datagen.planning.episode_plan import (
    CHORE_COMMAND_KIND,
    ChoreLoopStep,
    CommandStep,
    CutStep,
    EpisodePlan,
    HaltStep,
    PlanStep,
    QueryPlan,
    SubtaskPlan,
)
from datagen.planning.skill_specs import SkillSpec
from datagen.planning.trajectory import (
    Checkpoint,
    ExecutedSubtask,
    OracleRollout,
    RecordedCommand,
    SkillSegment,
    Trajectory,
)
from datagen.sim.initial_states import build_initial_state, build_overridden_state
from datagen.sim.scene import Scene
from datagen.sim.simulation import Simulation
from datagen.sim.state_evaluator import StateEvaluator
from datagen.utils.frame_table import FrameArray, FrameTableBuilder, iter_batches

_HALT_DURATION_S = 0.6

type HiddenManipulationFinder = Callable[[np.ndarray, Iterable[SkillSegment]], Iterable[str]]
"""Takes `qpos` and segments that index it, and yields a message for each manipulation that the camera misses."""


class SimulationRejectionError(RejectionError):
    """A rejection during simulation. `qpos` holds the frames up to the failure."""

    episode_name: str
    qpos: FrameArray


def simulate_plan(
    scene: Scene, plan: EpisodePlan, pace: float, find_hidden_manipulations: HiddenManipulationFinder | None = None
) -> Trajectory:
    return simulate_plans(scene, [plan], pace, find_hidden_manipulations)[0]


def simulate_plans(
    scene: Scene,
    plans: Sequence[EpisodePlan],
    pace: float,
    find_hidden_manipulations: HiddenManipulationFinder | None = None,
) -> list[Trajectory]:
    """Simulate `plans` in lockstep, and return their trajectories.

    A plan with `max_retries` also retries a subtask for which `find_hidden_manipulations` yields a message.
    """
    runners = [_PlanRunner(scene, plan, pace, find_hidden_manipulations) for plan in plans]
    while steps := [(runner, step) for runner in runners if (step := next(runner.steps, None))]:
        _execute_with_retries(steps)
    return [runner.build_trajectory() for runner in runners]


def run_oracle_rollouts(
    scene: Scene, queries: Sequence[tuple[Trajectory, QueryPlan]], pace: float
) -> list[OracleRollout]:
    """Run the oracle on `queries`. The rollouts are padded to the longest, so that their rows share a step budget."""
    budget_queries = [
        (trajectory, replace(query, subtasks=query.budget_subtasks))
        for trajectory, query in queries
        if query.budget_subtasks
    ]
    coroutines = [_execute_query(scene, trajectory, query, pace) for trajectory, query in (*queries, *budget_queries)]
    return run_in_lockstep(coroutines)[: len(queries)]


class _PlanRunner:
    """Executes and records the steps of `plan`. A step is part of the recording only once it is committed."""

    def __init__(
        self,
        scene: Scene,
        plan: EpisodePlan,
        pace: float,
        find_hidden_manipulations: HiddenManipulationFinder | None,
    ) -> None:
        initial_state = build_initial_state(scene, plan.start_pose, plan.initial_placements)
        self.plan = plan
        self.controller = RobotController(scene, initial_state, pace)
        self.steps = _expand_chore_loops(plan.steps, self.controller)
        self._find_hidden_manipulations = find_hidden_manipulations if plan.max_retries else None
        self._checkpoints = {FIRST_STATE_ID: Checkpoint(0, initial_state)}
        self._subtasks: list[ExecutedSubtask] = []
        self._commands: list[RecordedCommand] = []
        self._qpos = FrameTableBuilder()
        self._qvel = FrameTableBuilder()
        self._actions: list[np.ndarray] = []
        self._qpos.append_rows(initial_state.qpos[None])
        self._qvel.append_rows(initial_state.qvel[None])
        self.controller.execute_targets(gripper=initial_state.ctrl[-1:])

    def execute_step(self, step: PlanStep) -> ExecutedSubtask | RecordedCommand | None:
        """Execute `step`, and return the record to pass to `commit_step`."""
        controller = self.controller
        match step:
            case CommandStep():
                return RecordedCommand(step, controller.frame)
            case HaltStep():
                controller.hold_position(_HALT_DURATION_S)
            case CutStep():
                self._checkpoints[step.cut_id] = Checkpoint(controller.frame, controller.simulation.save_state())
            case SubtaskPlan():
                subtask = _execute_subtask(controller, step)
                self._require_visible_manipulations(subtask.segments)
                return subtask
            case SkillSpec():
                execute_and_verify(step, controller)
        return None

    def commit_step(self, record: ExecutedSubtask | RecordedCommand | None = None) -> None:
        """Add `record` and the controller's new frames to the recording."""
        if isinstance(record, ExecutedSubtask):
            self._subtasks.append(record)
        elif isinstance(record, RecordedCommand):
            self._commands.append(record)
        qpos, qvel, actions = self.controller.pop_frames()
        self._qpos.append_rows(qpos)
        self._qvel.append_rows(qvel)
        self._actions.append(actions)

    def build_trajectory(self) -> Trajectory:
        self.commit_step()
        final_checkpoint = Checkpoint(self.controller.frame, self.controller.simulation.save_state())
        return Trajectory(
            self._qpos.build_table(),
            self._qvel.build_table(),
            np.concatenate(self._actions),
            tuple(self._subtasks),
            tuple(self._commands),
            self._checkpoints | {FINAL_STATE_ID: final_checkpoint},
        )

    def create_rejection(self, failure: RejectionError) -> SimulationRejectionError:
        self.commit_step()
        rejection = SimulationRejectionError(failure.reason, failure.detail)
        rejection.episode_name = self.plan.name
        rejection.qpos = self._qpos.build_table()
        return rejection

    def _require_visible_manipulations(self, segments: Sequence[SkillSegment]) -> None:
        if self._find_hidden_manipulations is None:
            return
        qpos = np.concatenate(self.controller.qpos_chunks)
        offset = self.controller.frame + 1 - len(qpos)
        for segment in segments:
            shifted = segment._replace(start_frame=segment.start_frame - offset, end_frame=segment.end_frame - offset)
            if any(self._find_hidden_manipulations(qpos, [shifted])):
                raise RejectionError("moment_unseen", f"{segment.instruction!r} from frame {segment.start_frame}")


def _execute_with_retries(steps: Sequence[tuple[_PlanRunner, PlanStep]]) -> None:
    """Execute and commit one step of each runner. If one fails, roll all back and retry with a different motion.

    Twins get the same variation, so that equal motions stay equal. A rollback restores all of `MjData` and drops the
    failed frames, so the recording is one uninterrupted simulation of its actions, and replays exactly.
    """
    max_retries = max(
        runner.plan.max_retries if isinstance(step, SubtaskPlan | SkillSpec) else 0 for runner, step in steps
    )
    snapshots = [(runner.controller, runner.controller.create_snapshot()) for runner, _ in steps if max_retries]
    for retry_index in range(max_retries + 1):
        records = []
        try:
            for runner, step in steps:
                with runner.controller.vary_motion(retry_index):
                    records.append(runner.execute_step(step))
            run_in_lockstep([synchronize(runner.controller) for runner, _ in steps if runner.plan.is_lockstep])
            break
        except RejectionError as failure:
            if retry_index == max_retries:
                raise runner.create_rejection(failure) from failure
            for controller, snapshot in snapshots:
                controller.restore_snapshot(snapshot)
    for (runner, _), record in zip(steps, records, strict=True):
        runner.commit_step(record)


def _expand_chore_loops(steps: Sequence[PlanStep], controller: RobotController) -> Iterator[PlanStep]:
    """Yield `steps`, with each `ChoreLoopStep` expanded into commands and subtasks until its duration has elapsed."""
    chore_numbers = itertools.count(1)
    for step in steps:
        if not isinstance(step, ChoreLoopStep):
            yield step
            continue
        end_frame = max(controller.frame + step.min_duration_s * FPS, step.min_end_time_s * FPS)
        rounds = itertools.cycle(step.rounds)
        while controller.frame < end_frame:
            for chore, number in zip(next(rounds), chore_numbers, strict=False):
                yield CommandStep(f"C{number}", CHORE_COMMAND_KIND, chore.command)
                yield SubtaskPlan(
                    f"c{number}", f"C{number}", chore.description, chore.obj, chore.skill_spec, step.excluded_rooms
                )


def _execute_query(
    scene: Scene, trajectory: Trajectory, query: QueryPlan, pace: float
) -> LockstepCoroutine[OracleRollout]:
    """Execute the subtasks of `query` in a new simulation, from its start state alone."""
    if query.state_override is None:
        start = trajectory.checkpoints[query.cut_id]
    else:
        origin = trajectory.checkpoints[query.state_override.origin]
        cut = trajectory.checkpoints[query.state_override.cut_id or FINAL_STATE_ID]
        start = Checkpoint(cut.frame, build_overridden_state(scene, origin.state, cut.state.time, query.state_override))
    controller = RobotController(scene, start.state, pace)
    abort_reason = None
    try:
        for subtask in query.subtasks:
            _execute_subtask(controller, subtask)
        yield from synchronize(controller)
    except RejectionError as failure:
        abort_reason = str(failure)
    qpos = np.concatenate(controller.qpos_chunks)
    return OracleRollout(
        start,
        np.concatenate(controller.action_chunks),
        qpos[-1],
        controller.state_evaluator.summarize_rollout(qpos),
        abort_reason,
    )


def _execute_subtask(controller: RobotController, subtask: SubtaskPlan) -> ExecutedSubtask:
    start_frame = controller.frame
    controller.segments = []
    controller.excluded_rooms = subtask.excluded_rooms
    for failed_trip in subtask.failed_trips:
        _execute_trip(controller, failed_trip, subtask.description)
    controller.segments = [segment._replace(failed=True) for segment in controller.segments]
    _execute_trip(controller, subtask.skill_spec, subtask.description)
    return ExecutedSubtask(subtask, start_frame, controller.frame - 1, tuple(controller.segments))


def _execute_trip(controller: RobotController, skill_spec: SkillSpec, description: str) -> None:
    """Execute and verify `skill_spec`, and extend its last segment over the frames in which the servos settle."""
    segment_count = len(controller.segments)
    execute_and_verify(skill_spec, controller)
    if len(controller.segments) == segment_count:
        raise RejectionError("nothing_to_do", description)
    controller.segments[-1] = controller.segments[-1]._replace(end_frame=controller.frame - 1)


def replay_twin_actions(scene: Scene, plan: EpisodePlan, leader: Trajectory) -> Trajectory:
    """Replay the actions of `leader` from the initial state of `plan`, and return the resulting trajectory.

    The twins then differ only in what their cameras show. Every subtask is verified again from the simulator state, and
    a failure raises `RejectionError`.
    """
    initial_state = build_initial_state(scene, plan.start_pose, plan.initial_placements)
    simulation = Simulation(scene, initial_state)
    checkpoints = {FIRST_STATE_ID: Checkpoint(0, initial_state)}
    qpos = FrameTableBuilder()
    qvel = FrameTableBuilder()
    qpos.append_rows(initial_state.qpos[None])
    qvel.append_rows(initial_state.qvel[None])
    for (_, start), (state_id, end) in pairwise(leader.checkpoints.items()):
        for actions in iter_batches(leader.actions[start.frame : end.frame]):
            result = simulation.step(actions)
            if simulation.is_unstable:
                raise RejectionError("unstable_physics", f"in {plan.name}")
            is_collision = (scene.robot_geom_mask & ~scene.finger_geom_mask)[result.contacts].any(axis=1)
            if is_collision.any():
                geom_names = map(scene.get_geom_name, result.contacts[is_collision][0])
                raise RejectionError("collision", f"{' hit '.join(geom_names)} in {plan.name}")
            qpos.append_rows(result.qpos)
            qvel.append_rows(result.qvel)
        checkpoints[state_id] = Checkpoint(end.frame, simulation.save_state())
    trajectory = replace(leader, qpos=qpos.build_table(), qvel=qvel.build_table(), checkpoints=checkpoints)
    state_evaluator = StateEvaluator(scene)
    for subtask, start_frame, end_frame, _ in trajectory.subtasks:
        verify_skill(
            subtask.skill_spec,
            state_evaluator.summarize_rollout(trajectory.qpos[start_frame : end_frame + 2]),
            end_frame + 1,
        )
    return trajectory
