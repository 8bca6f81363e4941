"""Plans one episode. Every step that can reject the house runs before the answers are sampled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np

from datagen.dataset.layout import format_episode_name
from datagen.language.referring_expressions import ReferringExpressions
from datagen.planning.episode_plan import LIFELONG_MAX_RETRIES, EpisodePlan
from datagen.planning.errands.base import Errand
from datagen.utils.rng import RngStreams
from datagen.world.house import House
from resume_gen import language
from resume_gen.config import ResumeConfig
from resume_gen.language import WordingRng
from resume_gen.lifelong.placement import place_lifelong_schedule
from resume_gen.placement import get_allowed_rooms, place_chore_block, place_schedule, sample_start_pose
from resume_gen.sampling import SampledAnswers, sample_answers
from resume_gen.schedule import EpisodeTasks, Schedule, build_schedule
from resume_gen.schema import ErrandEntry
from resume_gen.stints import Stint, plan_stint, sample_trip_count
from resume_gen.tasks.base import Task
from resume_gen.variants import LIFELONG_VARIANT, ScheduleVariant


@dataclass(frozen=True)
class ResumeEpisodeGroup:
    plan: EpisodePlan
    seed: int
    variant_name: str
    schedule: Schedule
    can_trips_fail: bool

    @property
    def episodes(self) -> Sequence[EpisodePlan]:
        return (self.plan,)


def plan_episode_group(config: ResumeConfig, house: House, streams: RngStreams) -> ResumeEpisodeGroup:
    """Plan an episode in `house`, or raise `RejectionError` if the house cannot host the sampled schedule."""
    fixed_streams = streams.fixed_across_retries
    is_lifelong = config.schedule == LIFELONG_VARIANT
    place = place_lifelong_schedule if is_lifelong else place_schedule
    builder, variant_name, variant, tasks, errands = place(config, house, streams)
    start_pose = sample_start_pose(builder, tasks[variant.block_ids[0]], streams["start"])
    chore_block = None
    if config.context_minutes and not is_lifelong:
        next_block_id = variant.block_ids[variant.queried_block_indices[0] + 1]
        builder.allowed_rooms = get_allowed_rooms(variant, next_block_id, tasks, builder.house)
        chore_block = place_chore_block(config, builder, tasks.values(), streams)
    names = ReferringExpressions(builder.house)
    trip_counts = _sample_trip_counts(variant, tasks, streams["stints"]) if config.timing == "balanced" else {}

    control_ids = [task_id for task_id, task in tasks.items() if task.is_control]
    unit_counts = {task_id: task.spec.unit_count for task_id, task in tasks.items()}
    answers = sample_answers(variant, unit_counts, control_ids, fixed_streams["answers"])
    count_rng = fixed_streams["counts"]
    for task_id, task in tasks.items():
        m = answers.units_done_at_interruptions[task_id][-1]
        task.place_objects(builder.placement_planner, m, count_rng, streams[f"{task_id} order"])
    stints = _plan_stints(variant, tasks, answers, trip_counts, streams["failed trips"])
    is_wording_varied = config.wording == "varied"
    episode_tasks = _build_episode_tasks(
        variant, tasks, errands, stints, names, streams["errand wording"] if is_wording_varied else None
    )
    schedule = build_schedule(variant, episode_tasks, answers, chore_block, streams, is_wording_varied)
    queries = tuple(schedule.build_query(cut_state) for cut_state in schedule.queried_cut_states)
    plan = EpisodePlan(
        format_episode_name(house.name, streams.seed),
        builder.house,
        start_pose,
        tuple(schedule.steps),
        queries,
        max_retries=LIFELONG_MAX_RETRIES if is_lifelong else 0,
        requires_visible_outcomes=True,
    )
    return ResumeEpisodeGroup(plan, streams.seed, variant_name, schedule, config.timing == "balanced")


def _sample_trip_counts(
    variant: ScheduleVariant, tasks: Mapping[str, Task], rng: np.random.Generator
) -> dict[int, int]:
    """Return the trip count of every stint of `variant`, by block index."""
    trip_counts = {}
    for index, block_id in enumerate(variant.block_ids):
        if task := tasks.get(block_id):
            n = task.spec.unit_count
            trip_counts[index] = sample_trip_count(variant.get_max_stint_units(block_id, n), n, rng)
    return trip_counts


def _plan_stints(
    variant: ScheduleVariant,
    tasks: Mapping[str, Task],
    answers: SampledAnswers,
    trip_counts: Mapping[int, int],
    rng: np.random.Generator,
) -> list[Stint]:
    """Return the stints of `variant`, in order. One that is missing from `trip_counts` has no failed trips."""
    unit_ranges = {
        task_id: starmap(range, pairwise([0, *answers.units_done_at_interruptions[task_id], task.spec.unit_count]))
        for task_id, task in tasks.items()
    }
    stints = []
    for index, block_id in enumerate(variant.block_ids):
        if task := tasks.get(block_id):
            unit_indices = next(unit_ranges[block_id])
            stints.append(plan_stint(task, unit_indices, trip_counts.get(index, len(unit_indices)), rng))
    return stints


def _build_episode_tasks(
    variant: ScheduleVariant,
    tasks: Mapping[str, Task],
    errands: Mapping[str, Errand],
    stints: Sequence[Stint],
    names: ReferringExpressions,
    wording_rng: WordingRng,
) -> EpisodeTasks:
    """Generate the entries, with their sentences, and the subtask templates of `tasks` and `errands`."""
    task_entries = {}
    errand_entries = {}
    templates = {}
    for task_id, task in tasks.items():
        task_entries[task_id], templates[task_id] = task.build_subtasks(names)
    for errand_id, errand in errands.items():
        text = language.paraphrase_errand(errand.format_command(names), wording_rng)
        templates[errand_id] = [errand.create_subtask_template(names)]
        errand_entries[errand_id] = ErrandEntry(
            task_id=errand_id,
            type=errand.name,
            target=errand.target,
            text=text,
            interrupts=variant.get_interrupted_task_id(errand_id),
            room=errand.end_room,
            src_surface=errand.src_surface,
            dst_surface=errand.dst_surface,
            fetch_scope=errand.fetch_scope,
        )
    room_orders = {task_id: task.room_order for task_id, task in tasks.items()}
    return EpisodeTasks(task_entries, errand_entries, templates, room_orders, stints)
