"""Builds the rows of a planned or simulated episode."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import cast

from datagen.constants import FPS
from datagen.core.gate import CandidateRow, DropReason, LabeledEpisode
from datagen.core.generator import SimulatedEpisode
from datagen.dataset import layout
from datagen.dataset.labels import build_subtasks_fields
from datagen.dataset.schema import OracleSummary, build_row_fields
from datagen.errors import RejectionError
from datagen.planning.episode_plan import CHORE_COMMAND_KIND
from datagen.planning.symbolic_state import SymbolicState
from datagen.world.house import House
from rearrange_gen import success
from rearrange_gen.audit_features import AuditedQuery, extract_audit_features
from rearrange_gen.evidence import find_answer_frame, find_order_evidence
from rearrange_gen.planning import RearrangeEpisodeGroup
from rearrange_gen.query_planning import QuerySpec
from rearrange_gen.schema import (
    CONTEXT_TYPE,
    FindRow,
    LocationOption,
    ObjectAnswer,
    RearrangeAxes,
    RearrangePlannedRow,
    RearrangeRow,
    RearrangeSubtasks,
    RestoreRow,
    get_location_options,
)
from rearrange_gen.visibility import VisibilityChecker, get_twin_objects

_ROW_MODELS = {"find": FindRow, "restore": RestoreRow}


def iter_planned_rows(group: RearrangeEpisodeGroup, dataset_id: str) -> Iterator[RearrangePlannedRow]:
    """Yield one planned row for each query of `group`."""
    house = group.plan.house
    for spec in group.query_specs:
        query = AuditedQuery(
            kind=spec.kind,
            answers=spec.answers,
            moves=group.moves[: spec.move_count],
            override=spec.state_override,
            is_continuous=group.is_continuous,
            offers_absent=spec.offers_absent,
            absent_category=spec.absent_category,
            reference_obj=spec.reference_obj,
            category_options=spec.category_options,
        )
        features, answers = extract_audit_features(house, group.locations, query)
        yield RearrangePlannedRow(
            family=spec.family,
            kind=spec.kind,
            query_id=layout.format_query_id(spec.family, group.plan.name, spec.query.cut_id),
            house=house.name,
            seed=group.seed,
            dataset_id=dataset_id,
            query=spec.text,
            hints=features,
            answers=answers,
            length=spec.move_count,
        )


def label_episode(group: RearrangeEpisodeGroup, episode: SimulatedEpisode, dataset_id: str) -> LabeledEpisode:
    """Return the subtasks and candidate rows of the simulated `episode` of `group`.

    Raises `RejectionError` if a frame of the chores shows an answer.
    """
    house = group.plan.house
    trajectory = episode.trajectory
    subtasks = RearrangeSubtasks(
        **build_subtasks_fields("rearrange", episode.plan, trajectory, seed=group.seed),
        episode_instruction=" ".join(
            command.step.text for command in trajectory.commands if command.step.kind != CHORE_COMMAND_KIND
        ),
        places=list(group.locations),
        moves=list(group.moves),
        continuous=group.is_continuous,
    )
    visibility = VisibilityChecker(episode.scene_query, house, subtasks, trajectory.qpos)
    candidates = [_label_query(group, episode, spec, subtasks, visibility, dataset_id) for spec in group.query_specs]
    rows = [cast(RearrangeRow, candidate.row) for candidate in candidates]
    if leak := next(visibility.iter_chore_leaks(rows), None):
        raise RejectionError("chores_tell", leak)
    return LabeledEpisode(subtasks, candidates)


def _label_query(
    group: RearrangeEpisodeGroup,
    episode: SimulatedEpisode,
    spec: QuerySpec,
    subtasks: RearrangeSubtasks,
    visibility: VisibilityChecker,
    dataset_id: str,
) -> CandidateRow:
    house = group.plan.house
    cut_id = spec.query.cut_id
    rollout = episode.oracle_rollouts[cut_id]
    cut_frame = rollout.start.frame
    locations = {location.surface_id: location for location in group.locations}
    answers = []
    for obj, surface_id in spec.answers:
        answer_qpos = episode.trajectory.qpos[find_answer_frame(subtasks, spec.kind, obj, cut_frame)]
        answers.append(
            ObjectAnswer(
                obj=obj,
                category=house.objects_by_name[obj].category,
                room=locations[surface_id].room,
                surface=locations[surface_id].surface,
                surface_id=surface_id,
                pos=episode.scene_query.get_symbolic_state(answer_qpos).objects[obj].pos,
                last_seen_frame=visibility.find_last_seen_frame(spec.kind, obj, surface_id, cut_frame),
            )
        )
    drop_reason = None
    if spec.absent_category:
        # The filler must be seen like a distractor. Otherwise the object could have been there unseen.
        filler = answers.pop()
        if filler.last_seen_frame is None:
            drop_reason = DropReason("answer_not_seen", f"{filler.obj}, which replaces the object, was never seen")
    completed = success.evaluate_completion(spec.kind, answers, house, rollout.summary)
    oracle = OracleSummary.from_rollout(rollout, [answer.obj for answer in answers], completed)
    cut_state = episode.scene_query.get_symbolic_state(episode.trajectory.qpos[cut_frame])
    row = _ROW_MODELS[spec.family](
        **build_row_fields(
            spec.family, CONTEXT_TYPE, episode.plan, cut_id, rollout, oracle, seed=group.seed, dataset_id=dataset_id
        ),
        kind=spec.kind,
        query=spec.text,
        place_options=[
            LocationOption(room=option.room, surface=option.surface)
            for option in get_location_options(spec.kind, group.locations)
        ],
        answers=answers,
        axes=compute_axes(answers, spec.reference_obj, house, subtasks, cut_state, cut_frame),
        offers_absent=spec.offers_absent,
        absent_category=spec.absent_category,
        reference_obj=spec.reference_obj,
        category_options=list(spec.category_options),
    )
    return CandidateRow(row, drop_reason or next(visibility.iter_drop_reasons(row, rollout.start.state.qpos), None))


def compute_axes(
    answers: Sequence[ObjectAnswer],
    reference_obj: str | None,
    house: House,
    subtasks: RearrangeSubtasks,
    cut_state: SymbolicState,
    cut_frame: int,
) -> RearrangeAxes:
    """Return the axes of a row with `answers` and `reference_obj`. `cut_state` is the recorded state at `cut_frame`."""
    objects = [answer.obj for answer in answers]
    locations = cut_state.objects
    move_counts = Counter(move.obj for move in subtasks.get_moves_before(cut_frame))
    evidence_frames = [answer.last_seen_frame or 0 for answer in answers]
    if reference_obj:
        evidence_frames += [segment.end_frame for segment in find_order_evidence(subtasks, reference_obj, cut_frame)]
    if not answers:
        evidence_frames = [segment.end_frame for segment in subtasks.segments if segment.skill == "look"]
    return RearrangeAxes(
        multi=len(answers) > 1,
        twin_adjacent=any(
            locations[twin].support == locations[obj].support
            for obj in objects
            for twin in get_twin_objects(house, obj)
        ),
        moves=max((move_counts[obj] for obj in objects), default=0),
        hidden=any(cut_state.get_closed_receptacle(obj) for obj in objects),
        gap_s=round((cut_frame - min(evidence_frames, default=0)) / FPS, 1),
    )
