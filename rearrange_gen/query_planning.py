"""Builds the text, the start state and the oracle plan of each sampled query."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from datagen.language.referring_expressions import ReferringExpressions
from datagen.planning.episode_plan import QueryPlan, StateOverride, SubtaskPlan
from datagen.planning.skill_specs import Carry, Lift, SkillSpec, StoreIn
from datagen.planning.subtask_templates import plan_carry
from datagen.world.catalog import OBJECTS
from datagen.world.house import PlacementPose
from datagen.world.placement.planner import PlacementPlanner
from rearrange_gen import language
from rearrange_gen.config import RearrangeConfig
from rearrange_gen.placement import PlacedScene
from rearrange_gen.sampling import QueryKind, SampledEpisode, SampledObject, SampledQuery
from rearrange_gen.schema import get_pooled_kind


@dataclass(frozen=True)
class QuerySpec:
    kind: QueryKind
    text: str
    answers: tuple[tuple[str, str], ...]  # (object, furniture) pairs. For `find_absent`: the replacing filler's.
    query: QueryPlan
    state_override: StateOverride  # How the start state differs from the state after `move_count` moves.
    move_count: int
    offers_absent: bool
    absent_category: str | None
    reference_obj: str | None
    category_options: tuple[str, ...]

    @property
    def family(self) -> str:
        return self.kind.partition("_")[0]


def plan_query(
    config: RearrangeConfig,
    scene: PlacedScene,
    sample: SampledEpisode,
    index: int,
    names: ReferringExpressions,
    wording_rng: np.random.Generator | None,
) -> QuerySpec:
    """Return the text, answers, start state and oracle plan of `sample.queries[index]`."""
    query = sample.queries[index]
    kind = query.kind
    move_counts = Counter(obj.name for obj, _ in sample.moves[: query.move_count])
    planner = scene.planner.copy()
    override = _build_state_override(scene, sample, query)
    poses = {obj.name: obj.poses[move_counts[obj.name]] for obj in sample.objects}
    for obj in query.objects:
        planner.move_object(obj.name, scene.category_union.get_category_pose(obj.category, poses[obj.name]))
    for name, pose in override.place:
        planner.move_object(name, pose)
    units = []
    answers = []
    for unit_index, obj in enumerate(query.objects):
        answer_pose = _get_answer_pose(kind, obj, move_counts)
        answers.append((obj.name, answer_pose.support))
        if config.continuous and kind.startswith("restore"):  # Another object may have taken the old pose.
            candidates = answer_pose, *scene.surface_poses[answer_pose.support]
            answer_pose = next(pose for pose in candidates if pose not in poses.values())
        skill = _plan_oracle_skill(scene, planner, names, kind, obj, answer_pose, is_last=obj is query.objects[-1])
        units.append(SubtaskPlan(f"qu{unit_index}", "Q", kind, obj.name, skill))
    pooled_kind = get_pooled_kind(kind)
    index_in_kind = sum(get_pooled_kind(earlier.kind) == pooled_kind for earlier in sample.queries[:index])
    cut_id = f"{pooled_kind.partition('_')[2]}_{index_in_kind}"
    query_plan = QueryPlan(cut_id, tuple(units), None if config.continuous else override)
    named_categories = [obj.category for obj in query.objects]
    category_options: tuple[str, ...] = ()
    if query.absent_category:
        query_plan = replace(query_plan, subtasks=(), budget_subtasks=query_plan.subtasks)
        named_categories = [query.absent_category]
    if query.reference:
        named_categories = [query.reference.category]
        category_options = tuple(sorted(set(config.objects).difference(named_categories)))
    nouns = [OBJECTS[category].noun for category in named_categories]
    return QuerySpec(
        kind=kind,
        text=language.format_query(kind, nouns, wording_rng, config.continuous),
        answers=tuple(answers),
        query=query_plan,
        state_override=override,
        move_count=query.move_count,
        offers_absent=config.find_absent and kind.startswith("find"),
        absent_category=query.absent_category,
        reference_obj=query.reference.name if query.reference else None,
        category_options=category_options,
    )


def _get_answer_pose(kind: QueryKind, obj: SampledObject, move_counts: Mapping[str, int]) -> PlacementPose:
    """Return the pose of `obj` that a query of `kind` asks for. `move_counts` has each object's moves before it."""
    if kind.startswith("find"):
        return obj.poses[move_counts[obj.name]]
    return obj.poses[move_counts[obj.name] - 1 if kind == "restore_previous" else 0]


def _build_state_override(scene: PlacedScene, sample: SampledEpisode, query: SampledQuery) -> StateOverride:
    """Return the start state of `query`: the state after its moves, with the robot at the standby pose.

    For `restore_displaced`, the queried objects are placed in front of the robot. The other displaceable objects are
    removed from the house, so that all surfaces hold the same number of objects.
    """
    if query.kind != "restore_displaced":
        return StateOverride("final_state", scene.chores.start_pose)
    placements = {
        obj.name: scene.category_union.get_category_pose(obj.category, pose)
        for obj, pose in zip(query.objects, scene.displaced_poses, strict=False)
    }
    displaceable = {obj.name for other in sample.queries if other.kind == query.kind for obj in other.objects}
    parked = tuple(sorted(displaceable.difference(placements)))
    return StateOverride("final_state", scene.chores.start_pose, tuple(placements.items()), parked)


def _plan_oracle_skill(
    scene: PlacedScene,
    planner: PlacementPlanner,
    names: ReferringExpressions,
    kind: QueryKind,
    obj: SampledObject,
    answer_pose: PlacementPose,
    is_last: bool,
) -> SkillSpec:
    """Return the skill that solves a query of `kind` for `obj`, whose answer is `answer_pose`.

    The gripper holds one object, so a find query puts `obj` back unless `is_last` is true.
    """
    if kind.startswith("restore"):
        destination = scene.category_union.get_category_pose(obj.category, answer_pose)
        return plan_carry(planner, names, obj.name, destination).skill_spec
    pose = planner.get_object_pose(obj.name)
    is_inside = planner.is_in_compartment(pose)
    if is_last:
        return Lift(obj.name, pose.support if is_inside else None)
    return StoreIn(obj.name, pose) if is_inside else Carry(obj.name, pose)
