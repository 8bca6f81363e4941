"""Builds the rows and `subtasks.json` labels of a twin pair, from its plan or its simulation."""

from collections.abc import Iterator, Sequence

from datagen.core.gate import CandidateRow, DropReason
from datagen.core.generator import SimulatedEpisode
from datagen.dataset import layout
from datagen.dataset.labels import build_subtasks_fields
from datagen.dataset.schema import OracleSummary, build_row_fields
from datagen.planning.episode_plan import CHORE_COMMAND_KIND, ChoreLoopStep, CommandStep, CutStep
from datagen.planning.symbolic_state import SymbolicState
from datagen.planning.trajectory import OracleRollout
from routine_gen import language, success
from routine_gen.checks.observation import TwinUnderCheck, observe_episode
from routine_gen.config import ClassPool
from routine_gen.planning import PlannedTask, QuerySpec, RoutineEpisodeGroup, TwinPlan
from routine_gen.sampling import ClassMember
from routine_gen.schema import (
    CONTEXT_TYPE,
    LOOK_KIND,
    PUT_AWAY_KIND,
    Evidence,
    Holdout,
    PlannedEvidence,
    PlannedHoldout,
    ReservedPose,
    RoutineAxes,
    RoutinePlannedRow,
    RoutineRow,
    RoutineSubtasks,
    Rule,
    RuleEntry,
)


def iter_planned_rows(group: RoutineEpisodeGroup, pool: ClassPool, dataset_id: str) -> Iterator[RoutinePlannedRow]:
    """Yield a planned row for each twin and query of `group`."""
    for twin in group.twins:
        evidence = list(_iter_planned_evidence(group, twin))
        for query_spec in group.query_specs:
            yield RoutinePlannedRow(
                kind=query_spec.kind,
                query_id=layout.format_query_id("routine", twin.episode_plan.name, query_spec.state_id),
                twin=layout.format_query_id("routine", twin.other_twin_name, query_spec.state_id),
                house=group.scene.house.name,
                seed=group.seed,
                dataset_id=dataset_id,
                query=query_spec.text,
                commands=list(_iter_planned_commands(twin, query_spec.cut_id)),
                receptacle_options=group.sampled_rules.answer_options,
                rule=_build_rules(group, twin, query_spec, pool),
                evidence=[item for item, task in evidence if task.period_index < query_spec.period_count],
                holdout=_build_planned_holdouts(group, twin, query_spec),
            )


def _iter_planned_commands(twin: TwinPlan, cut_id: str | None) -> Iterator[str]:
    """Yield the commands of `twin` before `cut_id`, with one round per chore loop; simulation decides the count."""
    for step in twin.episode_plan.steps:
        if isinstance(step, CutStep) and step.cut_id == cut_id:
            return
        if isinstance(step, CommandStep):
            yield step.text
        elif isinstance(step, ChoreLoopStep):
            yield from (chore.command for chore in step.rounds[0])


def label_twin(
    group: RoutineEpisodeGroup, twin: TwinPlan, episode: SimulatedEpisode, pool: ClassPool, dataset_id: str
) -> TwinUnderCheck:
    """Return the labels and all rows of `twin`, simulated as `episode`, before invariants and the gate apply."""
    start_states = {state_id: rollout.start.state for state_id, rollout in episode.oracle_rollouts.items()}
    subtasks = _build_subtasks(group, twin, episode, pool)
    observation = observe_episode(
        episode.scene_query,
        episode.plan.house,
        episode.trajectory.qpos,
        episode.trajectory.actions,
        start_states,
        subtasks.evidence,
    )
    rows = []
    for query_spec in group.query_specs:
        rollout = episode.oracle_rollouts[query_spec.state_id]
        start_state = observation.queries_by_state_id[query_spec.state_id].symbolic_state
        holdouts = _build_holdouts(_build_planned_holdouts(group, twin, query_spec), start_state)
        completed = success.evaluate_completion(episode.plan.house, rollout.summary, holdouts)
        oracle = OracleSummary.from_rollout(
            rollout, [sampled_object.obj for sampled_object in query_spec.holdouts], completed
        )
        rows.append(
            RoutineRow(
                **build_row_fields(
                    "routine",
                    CONTEXT_TYPE,
                    episode.plan,
                    query_spec.state_id,
                    rollout,
                    oracle,
                    seed=group.seed,
                    dataset_id=dataset_id,
                ),
                kind=query_spec.kind,
                query=query_spec.text,
                twin=layout.format_query_id("routine", twin.other_twin_name, query_spec.state_id),
                receptacle_options=group.sampled_rules.answer_options,
                rule=_build_rules(group, twin, query_spec, pool),
                evidence=[item for item in subtasks.evidence if item.end_frame < rollout.start.frame],
                holdout=holdouts,
                axes=RoutineAxes(n_holdout=len(query_spec.holdouts), decoy=bool(query_spec.decoys)),
            )
        )
    return TwinUnderCheck(subtasks, rows, observation)


def build_candidate_row(row: RoutineRow, rollout: OracleRollout) -> CandidateRow:
    """Return `row` with its `rule_stated` query, and with a drop reason if `rollout` disturbed the decoy."""
    is_decoy_disturbed = row.oracle.is_successful and not success.are_decoys_undisturbed(rollout.summary, row.holdout)
    rule_stated_query = " ".join([row.query, *(rule.rule_stmt for rule in row.rule)])
    drop_reason = DropReason("decoy_moved", "the oracle disturbed the decoy") if is_decoy_disturbed else None
    return CandidateRow(row, drop_reason, {language.RULE_STATED_CUE: rule_stated_query})


def _build_subtasks(
    group: RoutineEpisodeGroup, twin: TwinPlan, episode: SimulatedEpisode, pool: ClassPool
) -> RoutineSubtasks:
    units_by_id = {unit.plan.unit_id: unit for unit in episode.trajectory.subtasks}
    evidence_units = [(item, units_by_id[task.subtask.unit_id]) for item, task in _iter_planned_evidence(group, twin)]
    holdout_poses = dict.fromkeys(
        (item.obj, twin.get_target_pose(item, query_spec))
        for item in group.scene.holdouts
        for query_spec in group.query_specs
    )
    final_rules = _build_rules(group, twin, group.query_specs[-1], pool)
    return RoutineSubtasks(
        **build_subtasks_fields("routine", episode.plan, episode.trajectory, seed=group.seed),
        episode_instruction=" ".join(
            command.step.text for command in episode.trajectory.commands if command.step.kind != CHORE_COMMAND_KIND
        ),
        twin=twin.other_twin_name,
        rules=[_build_rule_entry(rule, group, pool) for rule in final_rules],
        evidence=[
            Evidence(**dict(item), start_frame=unit.start_frame, end_frame=unit.end_frame)
            for item, unit in evidence_units
        ],
        free_spots=[
            ReservedPose(obj=obj, receptacle_id=pose.support, pos=pose.pos, yaw=pose.yaw) for obj, pose in holdout_poses
        ],
    )


def _build_rules(group: RoutineEpisodeGroup, twin: TwinPlan, query_spec: QuerySpec, pool: ClassPool) -> list[Rule]:
    """Return the rules of `twin` at the cut of `query_spec`."""
    receptacles = {name: _get_receptacle(group, twin, query_spec, name) for name in group.sampled_rules.rule_classes}
    observed_classes = {item.object_class for item in group.sampled_rules.observed_evidence}
    return [
        Rule(
            object_class=class_name,
            receptacle=kind,
            rule_stmt=language.format_rule_statement(pool[class_name].subject, kind),
            evidence="observed" if class_name in observed_classes else "told",
        )
        for class_name, kind in receptacles.items()
    ]


def _build_rule_entry(rule: Rule, group: RoutineEpisodeGroup, pool: ClassPool) -> RuleEntry:
    entry = pool[rule.object_class]
    return RuleEntry(
        **dict(rule),
        class_word=language.get_class_word(entry.subject),
        receptacle_id=group.scene.receptacles_by_kind[rule.receptacle],
        common_sense=rule.receptacle == entry.receptacles[0],
        evidence_categories=list(entry.evidence),
        holdout_categories=list(entry.holdout),
        lookalikes=list(entry.lookalikes),
    )


def _iter_planned_evidence(group: RoutineEpisodeGroup, twin: TwinPlan) -> Iterator[tuple[PlannedEvidence, PlannedTask]]:
    """Yield each put-away that shows a rule, and then each look at an observed object, with its task."""
    scene = group.scene
    told_objects = {item.obj: item for item in scene.told_evidence}
    shown: list[tuple[str, ClassMember, str | None, PlannedTask]] = []
    for task in twin.tasks:
        if task.command.kind == PUT_AWAY_KIND:
            item = told_objects[str(task.subtask.obj)]
            shown.append((item.obj, ClassMember(str(item.object_class), item.category), item.pose.support, task))
    for obj, member in scene.observed_evidence.items():
        for task in twin.tasks:
            if task.command.kind == LOOK_KIND and task.receptacle_id == twin.storage_poses[obj].support:
                shown.append((obj, member, None, task))
    for obj, member, surface, task in shown:
        evidence = PlannedEvidence(
            object_class=member.object_class,
            category=member.category,
            obj=obj,
            surface=surface,
            receptacle=scene.house.furniture_by_name[task.receptacle_id].kind,
            receptacle_id=task.receptacle_id,
        )
        yield evidence, task


def _get_receptacle(group: RoutineEpisodeGroup, twin: TwinPlan, query_spec: QuerySpec, class_name: str) -> str:
    """Return the kind of receptacle that the rule for `class_name` has in `twin` at the cut of `query_spec`."""
    final_kind = twin.receptacles_by_class[class_name]
    (other_kind,) = set(group.sampled_rules.receptacle_options[class_name]) - {final_kind}
    return other_kind if query_spec.sides_by_class[class_name] else final_kind


def _build_planned_holdouts(group: RoutineEpisodeGroup, twin: TwinPlan, query_spec: QuerySpec) -> list[PlannedHoldout]:
    return [
        PlannedHoldout(
            object_class=item.object_class,
            category=item.category,
            obj=item.obj,
            receptacle=item.object_class and _get_receptacle(group, twin, query_spec, item.object_class),
            surface=item.pose.support,
        )
        for item in query_spec.holdouts + query_spec.decoys
    ]


def _build_holdouts(planned_holdouts: Sequence[PlannedHoldout], start_state: SymbolicState) -> list[Holdout]:
    return [
        Holdout(**dict(item), pos=start_state.objects[item.obj].pos, quat=start_state.objects[item.obj].quat)
        for item in planned_holdouts
    ]
