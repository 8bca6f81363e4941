"""Runs the strategies of all models episode by episode, with a bounded number of episodes in progress."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial

from datagen.agents import question_answering
from datagen.agents.completion import RequestFailedError
from datagen.agents.dispatcher import RequestDispatcher
from datagen.agents.episode_frames import RenderThread
from datagen.agents.limiter import RunStoppedError
from datagen.agents.question_answering import PendingRequest, RowOutput
from datagen.agents.records import Usage
from datagen.agents.response_cache import ResponseCache
from datagen.agents.run_directory import RunDirectory
from datagen.agents.session import ModelSession
from datagen.agents.strategy import Strategy
from datagen.agents.streaming import EpisodeStreamer
from datagen.dataset.schema import Row
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.rollout_store import RolloutStore
from datagen.evaluation.row_filter import RowFilter
from datagen.utils.progress import ProgressReporter

_PROGRESS_INTERVAL_S = 0.2


@dataclass
class StrategyRun:
    """The state of one model with one strategy during an evaluation."""

    strategy: type[Strategy]
    label: str  # The strategy's name, after `<model>/` if there are several models.
    dispatcher: RequestDispatcher
    directory: RunDirectory
    row_ids: set[str]
    response_cache: ResponseCache
    rollouts: RolloutStore
    outputs: list[RowOutput] = field(default_factory=list)
    # One record per reply, keyed by the families that it serves: a row's own, or all those of a streamed episode.
    usage_by_families: dict[frozenset[str], list[Usage]] = field(default_factory=dict)

    @property
    def usage_records(self) -> list[Usage]:
        return [usage for records in self.usage_by_families.values() for usage in records]

    def get_usage_records(self, rows: Sequence[Row]) -> list[Usage]:
        """Return the list that collects the usage of requests which serve `rows`."""
        families = frozenset(row.family for row in rows if row.query_id in self.row_ids)
        return self.usage_by_families.setdefault(families, [])

    def sum_usage_by_family(self) -> dict[str, Usage]:
        totals: dict[str, Usage] = {}
        for families, records in self.usage_by_families.items():
            for family in families:
                totals[family] = sum(records, totals.get(family, Usage()))
        return dict(sorted(totals.items()))


def compute_total_cost(dispatchers: Sequence[RequestDispatcher]) -> float | None:
    """Return the dollars that `dispatchers` have spent in this run, or None if they have no price."""
    costs = [dispatcher.limiter.usage.compute_cost(dispatcher.client_config.price) for dispatcher in dispatchers]
    return None if None in costs else sum(filter(None, costs), 0.0)


class EpisodeScheduler:
    """Streams episodes in one thread pool and answers rows in others, so that few episodes still load the servers."""

    def __init__(self, index: DatasetIndex, strategy_runs: Sequence[StrategyRun]) -> None:
        self._index = index
        self._strategy_runs = strategy_runs
        self._dispatchers = list(dict.fromkeys(strategy_run.dispatcher for strategy_run in strategy_runs))
        self._config = self._dispatchers[0].config  # Those of the other models differ only in `model`.
        self._job_limit = sum(dispatcher.client_config.concurrency for dispatcher in self._dispatchers) + 1
        self._episode_executor = ThreadPoolExecutor(self._job_limit)
        # A policy server may keep one state for all connections, so its rollouts must not interleave by default.
        self._row_executors = {
            dispatcher: ThreadPoolExecutor(
                dispatcher.client_config.policy_workers if self._config.policy else dispatcher.client_config.concurrency
            )
            for dispatcher in self._dispatchers
        }
        self._active_jobs: dict[EpisodeStreamer, list[Future[None]]] = {}

    def run_episodes(self) -> None:
        """Evaluate all episodes. Requests in flight are billed, so they are awaited after an error, but not Ctrl-C."""
        total = sum(len(strategy_run.row_ids) for strategy_run in self._strategy_runs) * self._config.repeats
        with ExitStack() as stack:
            progress = stack.enter_context(ProgressReporter("rows", total))
            stack.callback(self._close_active_episodes)
            render_thread = stack.enter_context(closing(RenderThread()))
            for executor in (*self._row_executors.values(), self._episode_executor):
                stack.enter_context(executor)
            try:
                for streamer in self._iter_streamers(render_thread):
                    self._active_jobs[streamer] = [
                        self._episode_executor.submit(
                            self._run_job, run, partial(self._evaluate_episode, streamer, run)
                        )
                        for run in self._strategy_runs
                    ]
                    self._wait_for_jobs(self._job_limit - 1, progress)
                self._wait_for_jobs(0, progress)
            except Exception:
                self._stop_all_models()
                raise
            except BaseException:
                for dispatcher in self._dispatchers:
                    dispatcher.abort_requests()
                raise

    def _iter_streamers(self, render_thread: RenderThread) -> Iterator[EpisodeStreamer]:
        row_ids = set().union(*(strategy_run.row_ids for strategy_run in self._strategy_runs))
        rows_by_context = defaultdict(list)
        for row in map(self._index.get_row, sorted(row_ids)):
            rows_by_context[row.context].append(row)
        cuts_by_context = defaultdict(list)
        for row in self._index.select_rows(RowFilter()):
            cuts_by_context[row.context].append(row.context_frames[1])
        for context, rows in rows_by_context.items():
            if all(dispatcher.limiter.stop_reason for dispatcher in self._dispatchers):
                return
            yield EpisodeStreamer(self._index, rows, cuts_by_context[context], self._config, render_thread)

    def _wait_for_jobs(self, max_pending_count: int, progress: ProgressReporter) -> None:
        """Block until at most `max_pending_count` jobs are pending, and release the episodes that have finished."""
        while True:
            pending: list[Future[None]] = []
            for streamer, futures in list(self._active_jobs.items()):
                episode_pending = [future for future in futures if not future.done()]
                pending += episode_pending
                if not episode_pending:
                    del self._active_jobs[streamer]
                    streamer.frames.close()
                    for future in futures:
                        future.result()
            progress.set_completed(sum(len(run.outputs) for run in self._strategy_runs), self._format_usage())
            if len(pending) <= max_pending_count:
                return
            wait(pending, timeout=_PROGRESS_INTERVAL_S, return_when=FIRST_COMPLETED)

    def _close_active_episodes(self) -> None:
        for streamer in self._active_jobs:
            streamer.frames.close()

    def _get_row_preparer(
        self, strategy_run: StrategyRun
    ) -> Callable[[EpisodeStreamer, Strategy, Row, ModelSession], list[PendingRequest]]:
        if self._config.track == "reading":
            return question_answering.prepare_request
        from datagen.agents.skill_agent import prepare_rollouts

        return partial(prepare_rollouts, strategy_run.rollouts)

    def _evaluate_episode(self, streamer: EpisodeStreamer, strategy_run: StrategyRun) -> None:
        if not any(row.query_id in strategy_run.row_ids for row in streamer.rows):
            return
        session = ModelSession(
            strategy_run.dispatcher,
            strategy_run.response_cache,
            streamer.create_guard(),
            streamer.rows[0].episode,
            streamer.cache_scope,
            strategy_run.get_usage_records(streamer.rows),
            notice=streamer.index.get_prompt(streamer.rows[0]).notice,
        )
        strategy = strategy_run.strategy(self._config.images)
        prepare_row = self._get_row_preparer(strategy_run)
        requests: list[PendingRequest] = []
        for row in streamer.stream_chunks(strategy, session):
            if row.query_id in strategy_run.row_ids:
                row_session = replace(session, usage_records=strategy_run.get_usage_records([row]))
                requests += prepare_row(streamer, strategy, row, row_session)
        streamer.frames.prefetch_frames(frame for request in requests for frame in request.frames)
        executor = self._row_executors[strategy_run.dispatcher]
        futures = [
            executor.submit(self._run_job, strategy_run, partial(self._answer_row, request, strategy_run))
            for request in requests
        ]
        wait(futures)  # Even after an error, because the other rows still read the episode's frames.
        for future in futures:
            future.result()

    @staticmethod
    def _answer_row(pending: PendingRequest, strategy_run: StrategyRun) -> None:
        strategy_run.outputs.append(pending.get_output())

    def _run_job(self, strategy_run: StrategyRun, job: Callable[[], None]) -> None:
        """Run `job` unless its model has stopped. An unexpected exception stops all models, and propagates."""
        try:
            if not strategy_run.dispatcher.limiter.stop_reason:
                job()
        except RunStoppedError, RequestFailedError:
            pass  # The limiter and the response cache hold the reasons.
        except BaseException:
            self._stop_all_models()
            raise

    def _stop_all_models(self) -> None:
        for dispatcher in self._dispatchers:
            dispatcher.limiter.stop_run("it failed")

    def _format_usage(self) -> str:
        request_count = sum(dispatcher.limiter.usage.requests for dispatcher in self._dispatchers)
        cost = compute_total_cost(self._dispatchers)
        return f"{request_count:,} requests" + (f", ${cost:,.2f}" if cost is not None else "")
