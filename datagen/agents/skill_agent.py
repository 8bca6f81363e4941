"""The skills track: the model calls one skill per turn, and its strategy keeps receiving the new frames."""

import copy
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from datagen import registry
from datagen.agents.frames import Frame, PromptPart, create_frame_from_array
from datagen.agents.history_access import HistoryAccess
from datagen.agents.prompts import build_conversation, build_skill_turn
from datagen.agents.question_answering import PendingRequest, RowOutput
from datagen.agents.records import FILMS_DIRECTORY, Usage
from datagen.agents.request import ModelRequest, serialize_parts
from datagen.agents.response_parsing import parse_last_json
from datagen.agents.run_directory import create_policy
from datagen.agents.session import ModelSession, get_json_schema
from datagen.agents.strategy import Chunk, Strategy
from datagen.agents.streaming import EpisodeStreamer
from datagen.constants import FPS
from datagen.core.scoring import ResponseModel
from datagen.dataset.schema import Row
from datagen.env.action_spec import DONE
from datagen.env.base_env import Observation
from datagen.env.rollout import RolloutResult
from datagen.env.skill_env import INVALID_CALL_OUTCOMES, SkillEnv
from datagen.errors import UserError
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.environments import load_task_instance
from datagen.evaluation.predictions import create_rollout_notes
from datagen.evaluation.provenance import Provenance
from datagen.evaluation.rollout_store import RolloutStore
from datagen.evaluation.rollout_videos import RolloutVideoWriter
from datagen.evaluation.rollouts import StopRollout, record_rollout, run_rollout
from datagen.planning.skill_specs import Pick, PickAndPlace
from datagen.render.config import RenderConfig
from datagen.sim.state_evaluator import StateEvaluator
from datagen.world.catalog import has_tag

_MAX_CONSECUTIVE_INVALID_CALLS = 2
_AGENT_KEY = "agent"  # The key of the model's output and usage in a line of `rollouts.jsonl`.
_AGENT_RECORD = TypeAdapter(tuple[RowOutput, Usage])


class SkillCall(ResponseModel, frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True, str_to_lower=True):
    skill: str
    object_id: str | None = None
    receptacle_id: str | None = None

    def __str__(self) -> str:
        return f"{self.skill}({', '.join(filter(None, (self.object_id, self.receptacle_id)))})"


def prepare_rollouts(
    store: RolloutStore, streamer: EpisodeStreamer, strategy: Strategy, row: Row, episode_session: ModelSession
) -> list[PendingRequest]:
    """Return a pending rollout for each repeat of `row`. Each continues with its own copy of `strategy` at the cut."""
    pending_rollouts = []
    for repeat in range(streamer.config.repeats):
        session = episode_session.fork_session(row.query_id, f" {row.state_id} {repeat}")
        agent = ModelAgent(streamer, copy.deepcopy(strategy), row, replace(session, usage_records=[]))
        pending_rollouts.append(PendingRequest((), partial(_run_agent, store, agent, repeat, session.usage_records)))
    return pending_rollouts


@dataclass
class ModelAgent:
    """The policy of one rollout: it asks the model for each skill call, and shows its strategy what happened."""

    streamer: EpisodeStreamer
    strategy: Strategy
    row: Row
    session: ModelSession
    calls: list[SkillCall] = field(default_factory=list)
    outcomes: list[str] = field(default_factory=list)
    has_unreadable_reply: bool = False
    _watched_frames: list[Frame] = field(default_factory=list)

    def choose_action(self, env: SkillEnv, first_request: ModelRequest, observation: Observation) -> dict[str, Any]:
        """Return the model's next call. Raises `StopRollout` after an unreadable reply, or at a limit on calls."""
        request = first_request
        if self.calls:
            self.record_outcome(observation["outcome"])
            if self._has_reached_limit():
                raise StopRollout
            self._watch_last_call(env)
            _, request = self.create_request(observation)
        call: SkillCall | None = self.session.query_model(request, partial(parse_last_json, SkillCall))
        if call is None:
            self.has_unreadable_reply = True
            raise StopRollout
        self.calls.append(call)
        return call.model_dump()

    def record_outcome(self, outcome: str | None) -> None:
        """Store `outcome` for the last call, unless that call already has one."""
        if len(self.outcomes) < len(self.calls):
            self.outcomes.append(DONE if self.calls[-1].skill == DONE else str(outcome))

    def create_request(self, observation: Observation) -> tuple[list[PromptPart], ModelRequest]:
        """Return the strategy's memory, and the request for the call that follows `observation`."""
        memory = self.streamer.collect_memory(self.strategy, self.row, self.session, self._create_history())
        pixels = observation[self.streamer.config.camera]
        current_frame = self._create_frame(self.session.leakage_guard.max_frame_index, pixels)
        templates = self.session.dispatcher.templates
        prompt = self.streamer.get_prompt(self.row, memory)
        turn = build_skill_turn(prompt, current_frame, observation, self.format_history(), templates)
        turns = build_conversation(templates.format_prompt("skills_system"), memory, turn, templates)
        return memory, self.session.create_request(turns, get_json_schema(SkillCall), f'{{"skill": "{DONE}"}}')

    def format_history(self) -> list[str]:
        return [f"{call}: {outcome}" for call, outcome in zip(self.calls, self.outcomes, strict=True)]

    def get_valid_calls(self) -> list[SkillCall]:
        return [
            call
            for call, outcome in zip(self.calls, self.outcomes, strict=True)
            if outcome not in INVALID_CALL_OUTCOMES
        ]

    def _has_reached_limit(self) -> bool:
        invalid_count = sum(
            outcome in INVALID_CALL_OUTCOMES for outcome in self.outcomes[-_MAX_CONSECUTIVE_INVALID_CALLS:]
        )
        return invalid_count == _MAX_CONSECUTIVE_INVALID_CALLS or len(self.calls) >= self.streamer.config.max_turns

    def _watch_last_call(self, env: SkillEnv) -> None:
        config = self.streamer.config
        cut_frame = self.row.context_frames[1]
        stride = max(1, config.chunk_s * FPS // config.chunk_images)
        images = env.render_last_call(config.camera, stride)
        frames = [self._create_frame(cut_frame + frame_index, pixels) for frame_index, pixels in images]
        for start in range(0, len(frames), config.chunk_images):
            chunk_frames = frames[start : start + config.chunk_images]
            self._watched_frames += chunk_frames
            self.session.leakage_guard.max_frame_index = chunk_frames[-1].number
            ask = self.session.create_ask_function()
            self.strategy.watch(Chunk(chunk_frames, (), ask, self.session.dispatcher.templates, self._create_history()))

    def _create_history(self) -> HistoryAccess:
        return self.streamer.create_history(self.session, self.row.context_frames[1], self._get_frame)

    def _create_frame(self, frame_index: int, pixels: np.ndarray) -> Frame:
        return self.session.leakage_guard.allow_frame(
            create_frame_from_array(frame_index, pixels, self.streamer.config.picture_px, self.streamer.config.camera)
        )

    def _get_frame(self, frame_index: int, camera: str) -> Frame:
        """Return a frame of the context or, after the cut, the latest watched frame up to `frame_index`."""
        if frame_index <= self.row.context_frames[1]:
            return self.streamer.create_frame(frame_index, camera)
        if camera != self.streamer.config.camera:
            raise UserError(
                f"a strategy asked for frame {frame_index} of {camera}, but after the cut (frame "
                f"{self.row.context_frames[1]}) only --camera {self.streamer.config.camera} is recorded"
            )
        position = bisect_right(self._watched_frames, frame_index, key=lambda frame: frame.number)
        return self._watched_frames[max(0, position - 1)]


def _run_agent(store: RolloutStore, agent: ModelAgent, repeat: int, run_usage: list[Usage]) -> RowOutput:
    """Return the rollout of `agent` from `store`, or run and store it, and append its usage to `run_usage`."""
    config = agent.streamer.config
    dispatcher = agent.session.dispatcher
    load_instance = partial(load_task_instance, agent.streamer.index, budget=config.budget, repeat=repeat)
    performer = None if dispatcher.client_config.dry_run else create_policy(config)
    options: dict[str, Any] = {"navigation": config.navigation, "performer": performer}
    with SkillEnv([agent.row.query_id], load_instance, [config.camera], RenderConfig(), **options) as env:
        observation, _ = env.reset()
        memory, first_request = agent.create_request(observation)
        # The key differs between repeats, and changes with the strategy's memory.
        variant = dispatcher.compute_cache_key(first_request)
        if stored_line := store.reuse_line(agent.row.query_id, variant):
            output, usage = _AGENT_RECORD.validate_python(stored_line[_AGENT_KEY])
        else:
            rollout = run_rollout(env, partial(agent.choose_action, env, first_request), observation)
            agent.record_outcome(env.last_outcome)
            output = _create_row_output(agent, env, rollout, memory, repeat, store.provenance)
            usage = sum(agent.session.usage_records, Usage())
            if performer and not usage.refused:  # A refused request is sent again by the next run.
                store.add_line(
                    output.answer_line | {_AGENT_KEY: _AGENT_RECORD.dump_python((output, usage), mode="json")}, variant
                )
    run_usage.append(usage)
    return output


def _create_row_output(
    agent: ModelAgent,
    env: SkillEnv,
    rollout: RolloutResult,
    memory: list[PromptPart],
    repeat: int,
    provenance: Provenance,
) -> RowOutput:
    index = agent.streamer.index
    config = agent.streamer.config
    client_config = agent.session.dispatcher.client_config
    video_writer = None
    if client_config.films and repeat == 0 and not client_config.dry_run:
        video_writer = RolloutVideoWriter(
            agent.session.response_cache.directory / FILMS_DIRECTORY, RenderConfig(), provenance
        )
    notes = create_rollout_notes(config.navigation, config.budget, config.policy)
    line = record_rollout(index, agent.row, rollout, notes, video_writer) | {"calls": agent.format_history()}
    valid_calls = agent.get_valid_calls()
    scores = _score_first_choices(index, agent.row, valid_calls, env) | {
        "invalid_ids": len(agent.calls) - len(valid_calls),
        "declared_done": rollout.stop_reason == "done",
        "ended_unreadable": agent.has_unreadable_reply,
    }
    return RowOutput(
        query_id=agent.row.query_id,
        memory=serialize_parts(memory),
        replies=agent.session.replies,
        answer_line=line,
        repeat=repeat,
        extra_scores={name: float(score) for name, score in scores.items()},
        valid_calls=tuple(map(str, valid_calls)),
    )


def _score_first_choices(index: DatasetIndex, row: Row, calls: Sequence[SkillCall], env: SkillEnv) -> dict[str, float]:
    """Score whether the first picked object and the first receptacle in `calls` are equivalent to correct ones."""
    family = registry.get_family(row.family)
    scene = index.load_scene(row)
    if not family.can_compile_answers or not family.has_target_answers:
        return {}
    house = scene.house
    qpos = index.dataset.get_reader_for_row(row).load_state(row.state_id).qpos
    state = StateEvaluator(scene).get_symbolic_state(qpos)
    with index.load_catalog(row).activate():
        target_answer = family.get_target_answer(row)
        target_skills = list(family.compile_answer(row, target_answer, house, index.load_subtasks(row), state))

    def get_equivalence_key(body: str | int | None) -> object:
        """Objects are equivalent if their category and support match, and receptacles if their kind does."""
        if body in house.objects_by_name:
            return house.objects_by_name[body].category, state.objects[body].support
        if body in house.furniture_by_name and has_tag(house.furniture_by_name[body], "receptacle"):
            return house.furniture_by_name[body].kind
        return body

    def is_first_correct(item_ids: Sequence[str | None], target_bodies: Sequence[str]) -> bool:
        first_id = next(filter(None, item_ids), "")
        return get_equivalence_key(env.resolve_item_id(first_id)) in map(get_equivalence_key, target_bodies)

    scores: dict[str, float] = {}
    target_objects = [skill.obj for skill in target_skills if isinstance(skill, Pick | PickAndPlace)]
    if target_objects:
        picked_ids = [call.object_id for call in calls if call.skill in ("pick", "pick_and_place")]
        scores["right_object"] = is_first_correct(picked_ids, target_objects)
    target_receptacles = [skill.furniture for skill in target_skills if isinstance(skill, PickAndPlace)]
    if target_receptacles:
        place_calls = [call for call in calls if call.skill in ("place", "pick_and_place")]
        receptacle_ids = [call.receptacle_id or call.object_id for call in place_calls]
        scores["right_receptacle"] = is_first_correct(receptacle_ids, target_receptacles)
    return scores
