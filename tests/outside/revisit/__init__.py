"""A complete family in an external package: the robot visits a room, returns, and is asked to go there again."""

import math
from dataclasses import dataclass
from types import MappingProxyType

from pydantic import BaseModel

from datagen.extension import (
    AnswerDisplay,
    AuditMeasurements,
    BaselineResult,
    CandidateRow,
    CommandStep,
    CutStep,
    DisplaySpec,
    EpisodePlan,
    Family,
    Generator,
    GoTo,
    LabeledEpisode,
    OracleSummary,
    QueryPlan,
    RejectionError,
    ResponseModel,
    RobotController,
    Row,
    RowScore,
    SceneBuilder,
    SkillSpec,
    SubtaskPlan,
    Subtasks,
    Visit,
    build_row_fields,
    build_subtasks_fields,
    check,
    check_equal,
    estimate_accuracy,
    execute_skill,
    format_episode_name,
    shuffle_copy,
    tokenize_words,
)


class RevisitConfig(BaseModel, frozen=True, extra="forbid"):
    look_around: bool


class RevisitRow(Row):
    room: int
    """The id of the visited room."""
    room_name: str
    """The name of the visited room."""
    candidate_rooms: list[int]
    """The ids of the rooms that it was sampled from."""


class RevisitAnswer(ResponseModel, frozen=True):
    room: str


class RevisitRolloutResult(BaseModel):
    final_room: int | None


@dataclass(frozen=True)
class RevisitEpisodeGroup:
    episodes: tuple[EpisodePlan]
    seed: int
    room: int
    candidate_rooms: list[int]


@dataclass(frozen=True)
class Pause(SkillSpec):
    duration_s: float

    def is_achieved(self, summary):
        return math.dist(summary.initial_state.base[:2], summary.final_state.base[:2]) < 0.02


@execute_skill.register
def execute_pause(skill_spec: Pause, controller: RobotController):
    controller.hold_position(skill_spec.duration_s)


def answer_from_log(row, read_log, settings):
    return RevisitAnswer(room=read_log()[0].text.removeprefix("Go to the "))


@check("room_visited", "row")
def check_room_visited(row, episode):
    """The row's room is the one that the command names."""
    yield from check_equal("the command", episode.subtasks.commands[0].text, f"Go to the {row.room_name}.")


class RevisitFamily(Family[RevisitRow, RevisitAnswer, RevisitRolloutResult]):
    name = "revisit"
    row_model = RevisitRow
    answer_model = RevisitAnswer
    rollout_result_model = RevisitRolloutResult
    primary_metric = "room_ok"
    dataset_card = "The robot visits a room and comes back. Which room was it?"
    baselines = MappingProxyType({"textlog": answer_from_log})
    display = DisplaySpec(
        get_answers=lambda row: [AnswerDisplay("the room", row.room_name)],
        explain_memory_requirement=lambda row: ["The robot stands where it began, and a visit leaves no trace."],
    )

    def score_answer(self, row, answer):
        is_correct = answer is not None and tokenize_words(answer.room) == tokenize_words(row.room_name)
        return RowScore({"room_ok": is_correct}, [], chance={"room_ok": 1 / len(row.candidate_rooms)})

    def evaluate_rollout(self, row, house, subtasks, rollout):
        return RevisitRolloutResult(final_room=rollout.outcome.final_state.room)

    def score_rollout(self, row, result):
        is_correct = result is not None and result.final_room == row.room
        return RowScore({"success": is_correct}, [], chance={"success": 1 / len(row.candidate_rooms)})

    def audit_dataset(self, dataset, config):
        rows = list(dataset.read_rows(self.name, RevisitRow))
        hits = [row.room == min(row.candidate_rooms) for row in rows]
        chances = [1 / len(row.candidate_rooms) for row in rows]
        estimate = estimate_accuracy(hits, chances, [row.context for row in rows])
        result = BaselineResult("the first room", "rows", estimate, remedy="Sample the room uniformly.")
        return AuditMeasurements(len(rows), [result])


class RevisitGenerator(Generator[RevisitConfig, RevisitEpisodeGroup]):
    name = "revisit"
    context_type = "revisits"
    config_model = RevisitConfig
    families = (RevisitFamily(),)
    checks = (check_room_visited,)

    def plan_episodes(self, house, streams):
        scene_builder = SceneBuilder(house)
        planner = scene_builder.placement_planner
        named_rooms = [room.id for room in house.rooms if scene_builder.names.has_unique_room_name(room.id)]
        rooms = shuffle_copy(filter(planner.reserve_room_access, named_rooms), streams["rooms"])
        if len(rooms) < 3:
            raise RejectionError("too_few_rooms")
        start_room, *candidate_rooms = rooms
        room = candidate_rooms[0]
        start_pose = planner.reserve_start_pose(streams["start"], start_room)
        command = f"Go to {scene_builder.names.describe_room(room)}."
        visit = SubtaskPlan("t1u0", "T1", command, None, Visit(room, self.config.look_around))
        steps = (
            CommandStep("T1", "task_start", command),
            visit,
            GoTo(start_pose),
            Pause(duration_s=1.0),
            CutStep("back", "unit"),
        )
        episode_name = format_episode_name(house.name, streams.seed)
        plan = EpisodePlan(episode_name, house, start_pose, steps, (QueryPlan("back", (visit,)),))
        return RevisitEpisodeGroup((plan,), streams.seed, room, sorted(candidate_rooms))

    def label_episodes(self, group, episodes, dataset_id):
        (episode,) = episodes
        plan = episode.plan
        rollout = episode.oracle_rollouts["back"]
        is_completed = rollout.summary.final_state.room == group.room
        oracle = OracleSummary.from_rollout(rollout, [str(group.room)], [is_completed])
        shared_fields = build_row_fields(
            self.name, self.context_type, plan, "back", rollout, oracle, seed=group.seed, dataset_id=dataset_id
        )
        row = RevisitRow(
            **shared_fields,
            kind="room",
            query="Go back to the room that you visited.",
            room=group.room,
            room_name=plan.house.get_room(group.room).name,
            candidate_rooms=group.candidate_rooms,
        )
        subtasks_fields = build_subtasks_fields(self.name, plan, episode.trajectory, seed=group.seed)
        subtasks = Subtasks(**subtasks_fields, episode_instruction=plan.steps[0].text)
        return [LabeledEpisode(subtasks, [CandidateRow(row)])]
