"""Builds the episode plans and queries of a twin pair from sampled rules and a placed scene."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from datagen.dataset import layout
from datagen.language.phrasing import sample_template
from datagen.planning.episode_plan import (
    LIFELONG_MAX_RETRIES,
    ChoreLoopStep,
    ChorePlan,
    CommandStep,
    CutStep,
    EpisodePlan,
    PlanStep,
    QueryPlan,
    StateOverride,
    SubtaskPlan,
)
from datagen.planning.skill_specs import GoTo, LookInside, StoreIn, TakeOut
from datagen.utils.rng import RngStreams, shuffle_copy
from datagen.world.house import PlacementPose
from routine_gen import language
from routine_gen.config import MIN_CHORE_DURATION_S, RoutineConfig
from routine_gen.placement import PlacedScene, SampledObject
from routine_gen.sampling import ReceptaclesByClass, SampledRules, sample_twin_receptacles
from routine_gen.schedule import Job, Look, Period, get_latest_sides, sample_schedule
from routine_gen.schema import DISTRACTOR_KIND, LOOK_KIND, PUT_AWAY_KIND, TAKE_OUT_KIND, QueryKind, format_state_id

TWIN_SUFFIXES = ("a", "b")
_TASK_ID_PREFIXES = {PUT_AWAY_KIND: "T", DISTRACTOR_KIND: "D", TAKE_OUT_KIND: "R", LOOK_KIND: "L"}
# The duration of a transfer at pace 0.5, from the straight-line distance between its surface and its receptacle.
_TRANSFER_BASE_S = 58.0
_TRANSFER_S_PER_M = 3.3

type StoragePoses = Mapping[str, PlacementPose]  # By body.


@dataclass(frozen=True)
class QuerySpec:
    """A query that both twins share."""

    kind: QueryKind
    text: str
    holdouts: tuple[SampledObject, ...]
    decoys: tuple[SampledObject, ...]
    period_count: int  # The periods that precede the query.
    cut_id: str | None  # None at the end of the episode.
    sides_by_class: dict[str, int]  # The side of each rule at the cut.

    @property
    def state_id(self) -> str:
        return format_state_id(self.cut_id, self.kind)


class PlannedTask(NamedTuple):
    """The command and the subtask of a job."""

    period_index: int
    command: CommandStep
    subtask: SubtaskPlan
    receptacle_id: str


@dataclass(frozen=True)
class TwinPlan:
    episode_plan: EpisodePlan
    other_twin_name: str
    receptacles_by_class: ReceptaclesByClass  # At the end of the episode, which is side 0.
    storage_poses: dict[str, PlacementPose]  # On side 0.
    alternate_poses: dict[str, PlacementPose]  # On side 1.
    tasks: tuple[PlannedTask, ...]

    def get_target_pose(self, holdout: SampledObject, query_spec: QuerySpec) -> PlacementPose:
        """Return the pose that is reserved for `holdout` in its correct receptacle at the cut of `query_spec`."""
        return _select_pose((self.storage_poses, self.alternate_poses), holdout, query_spec)


@dataclass(frozen=True)
class RoutineEpisodeGroup:
    seed: int
    sampled_rules: SampledRules
    scene: PlacedScene
    query_specs: tuple[QuerySpec, ...]
    twins: tuple[TwinPlan, ...]

    @property
    def episodes(self) -> list[EpisodePlan]:
        return [twin.episode_plan for twin in self.twins]


def plan_episode_group(
    rules: SampledRules, scene: PlacedScene, config: RoutineConfig, streams: RngStreams
) -> RoutineEpisodeGroup:
    """Sample a schedule, assign receptacles to the classes of `rules`, and plan both twins in `scene`."""

    def create_wording_rng(name: str) -> np.random.Generator | None:
        # Each call restarts the stream, so both twins get the same templates.
        return streams.fixed_across_retries[f"wording:{name}"] if config.wording == "varied" else None

    periods = sample_schedule(rules, config, _estimate_transfer_durations(rules, scene), streams["schedule"])
    cut_ids = [*(f"cut_{index:02d}" for index in range(len(periods) - 1)), None]
    query_specs = tuple(
        _iter_query_specs(rules, scene, periods, cut_ids, create_wording_rng("direct"), create_wording_rng("stateful"))
    )
    closing_rngs = streams["closing"], create_wording_rng("closing")
    closing_steps = [
        tuple(_iter_closing_steps(scene, period, cut_id, *closing_rngs))
        for period, cut_id in zip(periods, cut_ids, strict=True)
    ]

    classes = {item.obj: str(item.object_class) for item in scene.told_evidence + scene.holdouts}
    classes |= {obj: member.object_class for obj, member in scene.observed_evidence.items()}
    evidence_objects = tuple(item.obj for item in scene.told_evidence if item.object_class in rules.rule_classes)
    evidence_objects += tuple(scene.observed_evidence)
    names = [layout.format_episode_name(scene.house.name, streams.seed, suffix) for suffix in TWIN_SUFFIXES]
    assignments = sample_twin_receptacles(rules, streams)
    twin_poses = [
        {obj: scene.receptacle_poses[receptacles[class_name]][obj] for obj, class_name in classes.items()}
        for receptacles in assignments
    ]
    twins = []
    for index, name in enumerate(names):
        poses_by_side = twin_poses[index], twin_poses[1 - index]
        tasks = tuple(_iter_tasks(rules, scene, periods, poses_by_side, create_wording_rng("commands")))
        steps: list[PlanStep] = []
        for period_index, period_closing_steps in enumerate(closing_steps):
            for task in tasks:
                if task.period_index == period_index:
                    steps += [task.command, task.subtask]
            steps += period_closing_steps
        plan = EpisodePlan(
            name,
            scene.house,
            scene.start_pose,
            tuple(steps),
            tuple(_build_query_plan(query_spec, scene, poses_by_side, evidence_objects) for query_spec in query_specs),
            tuple((obj, twin_poses[index][obj]) for obj in scene.observed_evidence),
            is_lockstep=True,
            max_retries=LIFELONG_MAX_RETRIES if config.has_take_outs else 0,
        )
        twins.append(TwinPlan(plan, names[1 - index], assignments[index], *poses_by_side, tasks))
    return RoutineEpisodeGroup(streams.seed, rules, scene, query_specs, tuple(twins))


def _estimate_transfer_durations(rules: SampledRules, scene: PlacedScene) -> dict[str, float]:
    """Return the mean seconds of a transfer of each told class. Twins wait for the one whose receptacle is farther."""

    def compute_distance(item: SampledObject) -> float:
        kinds = rules.receptacle_options[str(item.object_class)]
        return max(math.dist(item.pose.pos[:2], scene.receptacle_poses[kind][item.obj].pos[:2]) for kind in kinds)

    durations_s = {}
    for name in rules.told_classes:
        distance_m = fmean(compute_distance(item) for item in scene.told_evidence if item.object_class == name)
        durations_s[name] = _TRANSFER_BASE_S + _TRANSFER_S_PER_M * distance_m
    return durations_s


def _iter_query_specs(
    rules: SampledRules,
    scene: PlacedScene,
    periods: Sequence[Period],
    cut_ids: Sequence[str | None],
    direct_rng: np.random.Generator | None,
    stateful_rng: np.random.Generator | None,
) -> Iterator[QuerySpec]:
    """Yield both queries for each of `cut_ids`. The direct queries cycle through the holdouts, which are shuffled."""
    for index, cut_id in enumerate(cut_ids):
        sides = get_latest_sides(periods[: index + 1], rules)
        direct_text = sample_template(language.DIRECT_QUERY_TEMPLATES, direct_rng)
        direct_holdout = scene.holdouts[index % len(scene.holdouts)]
        yield QuerySpec("direct", direct_text, (direct_holdout,), (), index + 1, cut_id, sides)
        stateful_template = sample_template(language.STATEFUL_QUERY_TEMPLATES, stateful_rng)
        stateful_text = stateful_template.format(table=scene.furniture_phrases[scene.query_table])
        yield QuerySpec("stateful", stateful_text, scene.holdouts, scene.decoys, index + 1, cut_id, sides)


def _iter_closing_steps(
    scene: PlacedScene,
    period: Period,
    cut_id: str | None,
    rng: np.random.Generator,
    wording_rng: np.random.Generator | None,
) -> Iterator[PlanStep]:
    """Yield the steps between the jobs of `period` and its cut, which are the same in both twins.

    They are the chores of `scene` or, if it has spare objects instead, put-aways and take-outs of those.
    """
    yield from scene.chore_steps
    if scene.spare_objects:
        rounds = tuple(
            tuple(_plan_transfer(scene, item, pose, is_take_out, wording_rng) for is_take_out in (False, True))
            for item, pose in shuffle_copy(scene.spare_objects, rng)
        )
        yield GoTo(scene.start_pose)  # Twins come from different receptacles.
        yield ChoreLoopStep(rounds, MIN_CHORE_DURATION_S, period.min_end_time_s)
    yield GoTo(scene.standby_pose)
    if cut_id:
        yield CutStep(cut_id, "unit")


def _iter_tasks(
    rules: SampledRules,
    scene: PlacedScene,
    periods: Sequence[Period],
    poses_by_side: Sequence[StoragePoses],
    wording_rng: np.random.Generator | None,
) -> Iterator[PlannedTask]:
    """Yield a task for each job of `periods`. Tasks are numbered separately for each kind of command."""
    task_counts: Counter[str] = Counter()
    for period_index, period in enumerate(periods):
        for job in period.jobs:
            if isinstance(job, Look):
                receptacle_id = scene.receptacles_by_kind[job.receptacle]
                work = _plan_look(scene, job.receptacle, wording_rng)
            else:
                item = scene.told_evidence[job.evidence_index]
                pose = poses_by_side[job.side][item.obj]
                receptacle_id = pose.support
                work = _plan_transfer(scene, item, pose, job.is_take_out, wording_rng)
            kind = _get_command_kind(job, rules)
            task_counts[kind] += 1
            task_id = f"{_TASK_ID_PREFIXES[kind]}{task_counts[kind]}"
            command = CommandStep(task_id, kind, work.command)
            yield PlannedTask(period_index, command, _build_subtask(task_id, 0, work), receptacle_id)


def _get_command_kind(job: Job, rules: SampledRules) -> str:
    if isinstance(job, Look):
        return LOOK_KIND
    if job.is_take_out:
        return TAKE_OUT_KIND
    is_distractor = rules.told_evidence[job.evidence_index].object_class in rules.distractor_classes
    return DISTRACTOR_KIND if is_distractor else PUT_AWAY_KIND


def _build_query_plan(
    query_spec: QuerySpec, scene: PlacedScene, poses_by_side: Sequence[StoragePoses], parked_objects: tuple[str, ...]
) -> QueryPlan:
    units = tuple(
        _build_subtask("Q", index, _plan_transfer(scene, item, _select_pose(poses_by_side, item, query_spec)))
        for index, item in enumerate(query_spec.holdouts)
    )
    placed_objects = tuple((item.obj, item.pose) for item in query_spec.holdouts + query_spec.decoys)
    override = StateOverride("frame_0", scene.standby_pose, placed_objects, parked_objects, query_spec.cut_id)
    return QueryPlan(query_spec.state_id, units, override)


def _select_pose(poses_by_side: Sequence[StoragePoses], holdout: SampledObject, query_spec: QuerySpec) -> PlacementPose:
    return poses_by_side[query_spec.sides_by_class[str(holdout.object_class)]][holdout.obj]


def _build_subtask(task_id: str, index: int, work: ChorePlan) -> SubtaskPlan:
    return SubtaskPlan(f"{task_id.lower()}u{index}", task_id, work.description, work.obj, work.skill_spec)


def _plan_look(scene: PlacedScene, kind: str, wording_rng: np.random.Generator | None) -> ChorePlan:
    body = scene.receptacles_by_kind[kind]
    phrase = scene.furniture_phrases[body]
    command = language.format_look_command(kind, phrase, wording_rng)
    return ChorePlan(command, language.format_look_description(kind, phrase), body, LookInside(body))


def _plan_transfer(
    scene: PlacedScene,
    item: SampledObject,
    storage_pose: PlacementPose,
    is_take_out: bool = False,
    wording_rng: np.random.Generator | None = None,
) -> ChorePlan:
    """Return the sentences and the skill that carry `item` from its surface to `storage_pose`, or back."""
    receptacle = scene.house.furniture_by_name[storage_pose.support]
    surface = scene.furniture_phrases[item.pose.support]
    interior = language.describe_receptacle_interior(receptacle.kind, scene.furniture_phrases[receptacle.name])
    if is_take_out:
        command = language.format_take_out_command(item.category, interior, surface, wording_rng)
        description = language.format_take_out_command(item.category, interior, surface)
        return ChorePlan(command, description, item.obj, TakeOut(item.obj, receptacle.name, item.pose))
    command = language.format_put_away_command(item.category, surface, interior, wording_rng)
    description = language.format_put_away_description(item.category, surface, interior)
    return ChorePlan(command, description, item.obj, StoreIn(item.obj, storage_pose))
