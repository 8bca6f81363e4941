"""Builds the episode plan from a placed scene and a sampled episode."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, groupby

import numpy as np

from datagen.dataset.layout import format_episode_name
from datagen.language.referring_expressions import ReferringExpressions, require_name
from datagen.planning.episode_plan import (
    LIFELONG_MAX_RETRIES,
    CommandStep,
    CutStep,
    EpisodePlan,
    PlanStep,
)
from datagen.planning.skill_specs import GoTo, LookInside, LookOver, SkillSpec
from datagen.planning.subtask_templates import format_carry_request, plan_carry
from datagen.planning.symbolic_state import RolloutSummary
from datagen.utils.rng import RngStreams, shuffle_copy
from datagen.world.house import House
from datagen.world.placement.pose_sampling import estimate_object_centers
from rearrange_gen import language
from rearrange_gen.config import RearrangeConfig
from rearrange_gen.continuous_sampling import sample_continuous_episode
from rearrange_gen.duration import estimate_move_count
from rearrange_gen.placement import PlacedScene, build_scene
from rearrange_gen.query_planning import QuerySpec, plan_query
from rearrange_gen.sampling import SampledEpisode, sample_episode
from rearrange_gen.schema import LocationEntry, MoveEntry

MIN_CHORE_DURATION_S = 60


@dataclass(frozen=True)
class MoveWithLooks(SkillSpec):
    """A move, preceded and followed by looks at nearby locations."""

    looks_before: tuple[SkillSpec, ...]
    move: SkillSpec
    looks_after: tuple[SkillSpec, ...]

    @property
    def subskills(self) -> tuple[SkillSpec, ...]:
        return *self.looks_before, self.move, *self.looks_after

    def is_achieved(self, outcome: RolloutSummary) -> bool:
        return self.move.is_achieved(outcome)


@dataclass(frozen=True)
class RearrangeEpisodeGroup:
    plan: EpisodePlan
    seed: int
    locations: tuple[LocationEntry, ...]
    moves: tuple[MoveEntry, ...]
    query_specs: tuple[QuerySpec, ...]
    is_continuous: bool

    @property
    def episodes(self) -> Sequence[EpisodePlan]:
        return (self.plan,)


def plan_episode_group(config: RearrangeConfig, house: House, streams: RngStreams) -> RearrangeEpisodeGroup:
    """Plan one episode and its queries in `house`.

    Every step that can fail precedes the sampling, so rejections cannot bias the answers. Wording and chores use
    separate streams, so `config.wording` changes no query's objects or answers. Nor does `config.context_minutes`,
    unless the episode is continuous.
    """
    scene = build_scene(house, config.objects, streams, config.continuous)
    planner = scene.planner
    start_pose = planner.reserve_start_pose(streams["start"])
    locations = _list_locations(scene)
    sample = _sample_episode(config, scene, streams)
    for obj in sample.objects:
        pose = scene.category_union.get_category_pose(obj.category, obj.poses[0])
        planner.add_object(obj.category, pose, obj.style, obj.name, "to be moved, or only seen")

    names = ReferringExpressions(planner.house)
    is_varied = config.wording == "varied"
    wording_rng = streams["wording"] if is_varied else None
    steps_by_move = _plan_moves(scene, sample, names, config.continuous, streams["looks"], wording_rng)
    specs = tuple(plan_query(config, scene, sample, index, names, wording_rng) for index in range(len(sample.queries)))
    go_to_standby = GoTo(scene.chores.start_pose)
    if config.continuous:
        for move_count, cut_specs in groupby(specs, lambda spec: spec.move_count):
            steps_by_move[move_count - 1] += [
                go_to_standby,
                *(CutStep(spec.query.cut_id, "unit") for spec in cut_specs),
            ]
    else:
        chores = scene.chores.create_loop_step(
            names, streams["chores"], MIN_CHORE_DURATION_S, 60 * (config.context_minutes or 0), is_varied
        )
        steps_by_move[-1] += [go_to_standby, chores, go_to_standby]
    moves = tuple(
        MoveEntry(
            task_id=f"T{number}",
            obj=obj.name,
            source=obj.poses[pose_index - 1].support,
            destination=obj.poses[pose_index].support,
        )
        for number, (obj, pose_index) in enumerate(sample.moves, start=1)
    )
    plan = EpisodePlan(
        format_episode_name(house.name, streams.seed),
        planner.house,
        start_pose,
        tuple(chain.from_iterable(steps_by_move)),
        tuple(spec.query for spec in specs),
        max_retries=LIFELONG_MAX_RETRIES if config.continuous else 0,
    )
    return RearrangeEpisodeGroup(plan, streams.seed, locations, moves, specs, config.continuous)


def _sample_episode(config: RearrangeConfig, scene: PlacedScene, streams: RngStreams) -> SampledEpisode:
    if config.continuous:
        move_count = estimate_move_count(scene, config.context_minutes or 0, config.pace)
        return sample_continuous_episode(
            scene.surface_poses, config.objects, move_count, streams, config.optional_kinds
        )
    moved_count = int(streams["n_moved"].integers(*config.moved_range, endpoint=True))
    return sample_episode(
        scene.surface_poses,
        scene.receptacle_poses,
        config.objects,
        moved_count,
        config.multi_fraction,
        streams,
        config.optional_kinds,
    )


def _list_locations(scene: PlacedScene) -> tuple[LocationEntry, ...]:
    """Return the possible answer locations of `scene`, in alphabetical order."""
    house = scene.planner.house
    names = ReferringExpressions(house)
    locations = []
    for name in (*scene.surface_poses, *scene.receptacle_poses):
        room = house.get_room(house.furniture_by_name[name].room).name
        surface = require_name(names.describe_with_room(name)).removeprefix("the ").removesuffix(f" in the {room}")
        locations.append(
            LocationEntry(room=room, surface=surface, surface_id=name, inside=name in scene.receptacle_poses)
        )
    return tuple(sorted(locations, key=lambda location: (location.room, location.surface)))


def _plan_moves(
    scene: PlacedScene,
    sample: SampledEpisode,
    names: ReferringExpressions,
    is_continuous: bool,
    look_rng: np.random.Generator,
    wording_rng: np.random.Generator | None,
) -> list[list[PlanStep]]:
    """Return a command and a subtask for each move of `sample`. With `is_continuous`, commands name no location."""
    steps: list[list[PlanStep]] = []
    category_counts = Counter(obj.category for obj in sample.objects)
    looks = _assign_looks(scene, sample, look_rng)
    for index, (obj, pose_index) in enumerate(sample.moves):
        destination = scene.category_union.get_category_pose(obj.category, obj.poses[pose_index])
        if is_continuous:
            is_unique = category_counts[obj.category] == 1
            command = language.format_relocation_command(names.get_noun(obj.name), is_unique, wording_rng)
        else:
            command = format_carry_request(scene.planner, names, obj.name, destination, wording_rng)
        move = plan_carry(scene.planner, names, obj.name, destination)
        skill = MoveWithLooks(tuple(looks[2 * index]), move.skill_spec, tuple(looks[2 * index + 1]))
        subtask = move._replace(skill_spec=skill).create_subtask(f"t{index + 1}u0", f"T{index + 1}")
        steps.append([CommandStep(subtask.task_id, "task_start", command), subtask])
    return steps


def _assign_looks(scene: PlacedScene, sample: SampledEpisode, rng: np.random.Generator) -> dict[int, list[SkillSpec]]:
    """Assign one look per location, regardless of its contents, to the robot's nearest stop before any query.

    Return the looks keyed by stop index. Stop 2i is the source of move i, and stop 2i + 1 is its destination.
    """
    furniture_by_name = scene.planner.house.furniture_by_name
    moves = sample.moves[: min(query.move_count for query in sample.queries)]
    stops = [furniture_by_name[pose.support] for obj, index in moves for pose in obj.poses[index - 1 : index + 1]]
    looks: dict[int, list[SkillSpec]] = defaultdict(list)
    for name in (*scene.surface_poses, *scene.receptacle_poses):
        furniture = furniture_by_name[name]
        costs = [(stop.room != furniture.room, math.dist(stop.pos, furniture.pos)) for stop in stops]
        nearest_stop = min(shuffle_copy(range(len(stops)), rng), key=costs.__getitem__)  # Shuffled to break ties.
        if poses := scene.surface_poses.get(name):
            points = tuple((x, y, z) for x, y, z in estimate_object_centers(poses).tolist())
            looks[nearest_stop].append(LookOver(name, points))
        else:
            looks[nearest_stop].append(LookInside(name))
    return looks
