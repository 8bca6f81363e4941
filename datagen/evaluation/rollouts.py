"""The rollout loop, and running a policy on many rows with each result stored as it arrives."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from pydantic import JsonValue

from datagen.dataset.schema import Row
from datagen.env.base_env import Observation, RowEnv
from datagen.env.rollout import RolloutResult
from datagen.env.skill_run import ManipulationPolicy, NavigationMode
from datagen.errors import UserError
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.environments import grade_rollout, load_task_instance, validate_budget
from datagen.evaluation.predictions import (
    NOTES_KEY,
    VERDICT_KEY,
    Predictions,
    TrackName,
    create_rollout_notes,
    read_predictions,
)
from datagen.evaluation.provenance import Provenance, get_dataset_ids
from datagen.evaluation.results import aggregate_scores
from datagen.evaluation.rollout_store import ADDRESS_FIELDS, RolloutLine, open_rollout_store
from datagen.evaluation.rollout_videos import RolloutVideoWriter
from datagen.evaluation.row_filter import RowFilter
from datagen.evaluation.tables import tables
from datagen.evaluation.views import create_view
from datagen.render.config import RenderConfig
from datagen.utils.parallel import map_with_progress
from datagen.utils.paths import expand_user_path

type Agent = Callable[[Observation], Any]
"""The function from each observation of one rollout to the next action."""
type Policy = Callable[[Any], Agent]
"""Takes a row's view, and returns the agent for its rollout."""


class StopRollout(Exception):
    """Raised by an agent that has no further action. The rollout ends as if its budget were spent."""


@runtime_checkable
class RemotePolicy(Protocol):
    """The part of `ServedPolicy` that the runner uses."""

    url: str
    name: str | None

    def describe_settings(self) -> dict[str, JsonValue]: ...

    def wait_for_server(self) -> None: ...


@dataclass(frozen=True)
class RolloutConfig:
    """The options of `Benchmark.evaluate` that control how rollouts are run and stored."""

    navigation: NavigationMode = "drive"
    performer: ManipulationPolicy | None = None
    budget: float = 1.0
    render_config: RenderConfig = RenderConfig()  # noqa: RUF009 - it is frozen
    worker_count: int = 1
    use_spawn: bool = False
    output_path: Path | str | None = None
    resume: bool = False
    video_directory: Path | str | None = None
    policy_name: str | None = None
    same_policy: bool = False

    def __post_init__(self) -> None:
        validate_budget(self.budget)
        if not isinstance(self.worker_count, int) or self.worker_count < 1:
            raise UserError(f"workers={self.worker_count!r} is not a valid process count; give an integer >= 1")
        if self.resume and not self.output_path:
            raise UserError("--resume, or resume=True, continues a file of rollouts; name that file with --out")


@dataclass(frozen=True)
class RolloutRunner:
    """Runs `policy` on rows of `index`, in environments from `create_env`."""

    index: DatasetIndex
    policy: Policy
    has_memory: bool
    cameras: tuple[str, ...]
    create_env: Callable[..., RowEnv]
    config: RolloutConfig
    env_settings: Mapping[str, Any]  # the arguments bound in `create_env` that are not in `config`
    notes: tuple[str, ...] = ()  # added to the notes that are derived from `config`
    answers_digest: str | None = None  # of the answers that `policy` executes
    repeat: int = 0

    def run_rows(self, rows: Sequence[Row]) -> Predictions:
        """Return the rollouts of `rows`, running those that `config.output_path` does not hold yet.

        Rows run in the order of their opaque ids, so that no policy can identify siblings or twins by their position.
        """
        config = self.config
        provenance = self._create_provenance()
        output_path = expand_user_path(config.output_path) if config.output_path else None
        if output_path:
            self.index.dataset.check_output_path(output_path)
        query_ids = [row.query_id for row in sorted(rows, key=self.index.get_opaque_id)]
        with open_rollout_store(output_path, provenance, config.resume, config.same_policy) as store:
            video_writer = self._create_video_writer(provenance)
            pending_ids = [query_id for query_id in query_ids if store.reuse_line(query_id) is None]
            store.report_reuse()
            if pending_ids and (remote_policy := self._get_remote_policy()):
                remote_policy.wait_for_server()
            run_row = partial(self._run_row, video_writer)
            with closing(
                map_with_progress("rollouts", run_row, pending_ids, config.worker_count, config.use_spawn)
            ) as new_lines:
                for line in new_lines:
                    store.add_line(line)
            lines = [store.get_line(query_id) for query_id in query_ids]
        name = output_path.name if output_path else "policy"
        return replace(read_predictions(self.index, lines, name), track="execution")

    def _run_row(self, video_writer: RolloutVideoWriter | None, query_id: str) -> RolloutLine:
        row = self.index.get_row(query_id)
        load_task = partial(load_task_instance, self.index, budget=self.config.budget, repeat=self.repeat)
        with self.create_env([query_id], load_task, self.cameras, self.config.render_config) as env:
            observation, _ = env.reset()
            agent = self.policy(create_view(self.index, row, self.has_memory))
            if not callable(agent):
                raise UserError(f"the policy returned {agent!r:.40}; it must return a function of one observation")
            rollout_result = run_rollout(env, agent, observation)
        notes = self.notes + create_rollout_notes(self.config.navigation, self.config.budget, self.config.performer)
        return record_rollout(self.index, row, rollout_result, notes, video_writer)

    def _get_remote_policy(self) -> RemotePolicy | None:
        """Return the policy server that acts as the performer, or whose `for_row` method is the policy."""
        candidates = self.config.performer, getattr(self.policy, "__self__", None)
        return next((candidate for candidate in candidates if isinstance(candidate, RemotePolicy)), None)

    def _create_provenance(self) -> Provenance:
        config = self.config
        remote_policy = self._get_remote_policy()
        settings = {
            **self.env_settings,
            "navigation": config.navigation,
            "budget": config.budget,
            "memory": self.has_memory,
            "cameras": list(self.cameras),
            **config.render_config.model_dump(include={"renderer", "width", "height"}),
            "policy": remote_policy.describe_settings() if remote_policy else None,
            "performer": _get_function_name(config.performer),
        }
        function_name = None if self.answers_digest else _get_function_name(self.policy)
        return Provenance(
            dataset=get_dataset_ids(self.index.dataset.manifest),
            answers=self.answers_digest,
            policy=config.policy_name or (remote_policy.name if remote_policy else None) or function_name,
            policy_server=remote_policy.url if remote_policy else None,
            settings=settings,
        )

    def _create_video_writer(self, provenance: Provenance) -> RolloutVideoWriter | None:
        if not self.config.video_directory:
            return None
        cameras = self.cameras or self.config.render_config.cameras
        render_config = self.config.render_config.model_copy(update={"cameras": cameras})
        writer = RolloutVideoWriter(expand_user_path(self.config.video_directory), render_config, provenance)
        writer.check_directory(ADDRESS_FIELDS if self.config.same_policy else ())
        return writer


def run_rollout(env: RowEnv, agent: Agent, observation: Observation) -> RolloutResult:
    """Step `env`, whose `reset` returned `observation`, with the actions of `agent` until the row ends."""
    while not env.rollout_result:
        try:
            action = agent(observation)
        except StopRollout:
            env.finish_rollout()
        else:
            observation = env.step(action)[0]
    return env.rollout_result


def record_rollout(
    index: DatasetIndex,
    row: Row,
    rollout_result: RolloutResult,
    notes: Sequence[str],
    video_writer: RolloutVideoWriter | None,
) -> RolloutLine:
    """Grade `rollout_result`, render it if there is a `video_writer`, and return its line for a rollout file."""
    verdict = grade_rollout(index, row, rollout_result)
    line = row.model_dump(include={"query_id", "dataset_id"})
    line |= {
        "stop": rollout_result.stop_reason,
        "steps": rollout_result.step_count,
        VERDICT_KEY: verdict.model_dump(mode="json"),
    }
    if video_writer:
        video_writer.write_videos(index.load_scene(row), row, rollout_result, verdict)
    if notes:
        line[NOTES_KEY] = notes
    return line


def check_split_axes(
    index: DatasetIndex, rows: Sequence[Row], axes: Collection[str] | None, track: TrackName = "execution"
) -> None:
    """Raise the `UserError` that printing results of `rows`, split by `axes`, would raise after they have run."""
    if axes:
        tables([aggregate_scores(index, [Predictions("", track)], rows, RowFilter())], axes)


def _get_function_name(function: object) -> str | None:
    """Return the qualified name that identifies a local policy or performer, or None for a policy server."""
    while isinstance(function, partial):
        function = function.func
    if function is None or isinstance(getattr(function, "__self__", function), RemotePolicy):
        return None
    return getattr(function, "__qualname__", type(function).__qualname__)
