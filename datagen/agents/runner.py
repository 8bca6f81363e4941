"""Evaluates models with memory strategies on the rows of a dataset."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from importlib.metadata import version
from itertools import batched
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from datagen import registry
from datagen.agents.client import ChatClient
from datagen.agents.config import EvalConfig
from datagen.agents.dispatcher import RequestDispatcher
from datagen.agents.eval_log import write_eval_log, write_unscored_answers
from datagen.agents.local_model import LocalModelClient
from datagen.agents.model_options import ModelOptions, pop_model_options
from datagen.agents.records import REPLIES_FILE, UNSCORED_FILE, RunRecord, UnscoredRequest, Usage, get_run_directory
from datagen.agents.response_cache import ResponseCache
from datagen.agents.run_directory import RunDirectory, create_policy
from datagen.agents.scheduler import EpisodeScheduler, StrategyRun, compute_total_cost
from datagen.agents.strategy import PrivilegedStrategy, Strategy, get_strategy_name, resolve_strategy
from datagen.agents.templates import check_replacements
from datagen.dataset.schema import Row
from datagen.errors import UserError
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.external_index import ExternalIndex
from datagen.evaluation.hidden_index import open_index
from datagen.evaluation.predictions import create_rollout_notes
from datagen.evaluation.results import Result, aggregate_scores
from datagen.evaluation.row_filter import RowFilter
from datagen.language.phrasing import format_count
from datagen.utils.files import wrap_disk_errors
from datagen.utils.locking import lock_directory
from datagen.utils.paths import expand_user_path

_MAX_LISTED_IDS = 20


class EvalSummary(BaseModel, frozen=True):
    """The result of `evaluate_model`. The dictionaries are keyed by strategy name, or `<model>/<strategy>`."""

    results: list[Result]  # Of the strategies that answered every row.
    unanswered: dict[str, int]  # The number of unanswered rows of each other strategy.
    problems: list[str]  # Why those rows are unanswered.
    sent: dict[str, Usage]  # Sent by this call or, in a dry run, still to be sent.
    cost: float | None  # The cost of `sent`, in dollars.
    used: dict[str, Usage]  # All replies that a strategy used, including cached ones.
    reused: dict[str, int]  # The number of those replies that earlier runs stored.
    unverified: dict[str, int]  # The number of reused replies that record no server.
    failures: dict[str, list[UnscoredRequest]]  # The requests that got no scorable reply.
    unscored_files: list[Path] = []  # On a hidden test set, the answer files that take the place of `results`.


def evaluate_model(
    root: Path | str, strategies: Sequence[str | type[Strategy]], out: Path | str, **options: Any
) -> EvalSummary:
    """Evaluate `strategies` on the dataset at `root`, write the results under `out`, and return a summary.

    This is `datagen eval`. `options` are the fields of `EvalConfig` and `ClientConfig`, and row filters by any axis.
    `model` is a name on a server, a callable, a dict from names to callables, or a list of those.
    """
    models = pop_model_options(options)
    config = models[0].config
    strategy_classes = list(
        dict.fromkeys(map(resolve_strategy, [strategies] if isinstance(strategies, str) else strategies))
    )
    output_directory = expand_user_path(out)
    _check_distinct_names(output_directory, models, strategy_classes)
    index = open_index(root)
    if not index.has_labels:
        _check_needs_no_labels(config, strategy_classes)
    if config.prompts:
        generators = map(registry.get_generator, registry.list_generator_names())
        check_replacements(config.prompts, [family.name for generator in generators for family in generator.families])
    row_filter = RowFilter.from_keywords(options)
    requested_rows = index.require_rows(row_filter)
    if isinstance(index, ExternalIndex):
        _check_needs_only_videos(index, config, strategy_classes, requested_rows)
    for strategy in strategy_classes:
        if issubclass(strategy, PrivilegedStrategy):
            strategy.check_rows(requested_rows, config.images)
    with ExitStack() as stack:
        clients = [_open_client(model, stack) for model in models]
        stack.enter_context(wrap_disk_errors(output_directory))

        def open_directories() -> list[RunDirectory]:
            return [
                RunDirectory(
                    get_run_directory(output_directory, model.config, get_strategy_name(strategy)),
                    index,
                    model,
                    strategy,
                )
                for model in models
                for strategy in strategy_classes
            ]

        directories = open_directories()  # A mismatch is refused before any directory or lock file is created.
        if not models[0].client_config.dry_run:
            if policy := create_policy(config):
                policy.wait_for_server()
            for directory in directories:
                stack.enter_context(lock_directory(directory.path))
            directories = open_directories()  # Another run may have finished before the locks were acquired.
            for directory in directories:
                directory.start_run()
        strategy_runs: list[StrategyRun] = []
        for model, client, model_directories in zip(
            models, clients, batched(directories, len(strategy_classes), strict=True), strict=True
        ):
            label_prefix = f"{model.config.model}/" if len(models) > 1 else ""
            strategy_runs += _create_strategy_runs(
                model, client, model_directories, label_prefix, requested_rows, stack
            )
        EpisodeScheduler(index, strategy_runs).run_episodes()
        for strategy_run in strategy_runs:
            strategy_run.rollouts.report_reuse()
        return _finalize_runs(index, strategy_runs, requested_rows, row_filter)


def _check_distinct_names(
    output_directory: Path, models: Sequence[ModelOptions], strategies: Sequence[type[Strategy]]
) -> None:
    """Raise `UserError` unless every pair of one of `models` and one of `strategies` gets its own directory."""
    names = list(map(get_strategy_name, strategies))
    if not names or len({get_run_directory(output_directory, models[0].config, name) for name in names}) < len(names):
        raise UserError(f"the strategies are {names}; give at least one, and give each a distinct name")
    if len({get_run_directory(output_directory, model.config, names[0]) for model in models}) < len(models):
        raise UserError(f"the models are {[model.config.model for model in models]}; give each a distinct name")


def _check_needs_no_labels(config: EvalConfig, strategies: Iterable[type[Strategy]]) -> None:
    """Raise `UserError` unless `config` and `strategies` can run on a hidden test set."""
    if config.track != "reading":
        raise UserError(f"--track {config.track} needs simulator states, which only the answer key has; leave it out")
    for strategy in strategies:
        if issubclass(strategy, PrivilegedStrategy):
            raise UserError(f"{get_strategy_name(strategy)} reads labels, which only the answer key has; leave it out")


def _check_needs_only_videos(
    index: ExternalIndex, config: EvalConfig, strategies: Iterable[type[Strategy]], rows: Sequence[Row]
) -> None:
    """Raise `UserError` unless `config` and `strategies` can run on `rows` of the external dataset `index`."""
    if config.track != "reading":
        index.require_recordings(f"--track {config.track}")
    for strategy in strategies:
        if issubclass(strategy, PrivilegedStrategy):
            index.require_recordings(f"the strategy {get_strategy_name(strategy)}")
    index.require_videos(rows, config.camera)


def _open_client(model: ModelOptions, stack: ExitStack) -> ChatClient | LocalModelClient | None:
    """Return the client of `model`, or None for a dry run."""
    if model.client_config.dry_run:
        return None
    return model.local_client or stack.enter_context(closing(ChatClient(model.config, model.client_config)))


def _create_strategy_runs(
    model: ModelOptions,
    client: ChatClient | LocalModelClient | None,
    directories: Sequence[RunDirectory],
    label_prefix: str,
    requested_rows: Sequence[Row],
    stack: ExitStack,
) -> Iterator[StrategyRun]:
    """Yield a run per directory, of `requested_rows` and of the rows already there, which cached replies answer."""
    caches = [ResponseCache(directory.path / REPLIES_FILE) for directory in directories]
    earlier_usage = sum((cache.earlier_usage for cache in caches), Usage())
    dispatcher = RequestDispatcher(model.config, model.client_config, client, earlier_usage)
    for directory, cache in zip(directories, caches, strict=True):
        row_ids = {row.query_id for row in requested_rows} | directory.earlier_row_ids
        label = label_prefix + get_strategy_name(directory.strategy)
        rollouts = stack.enter_context(directory.open_rollouts())
        yield StrategyRun(directory.strategy, label, dispatcher, directory, row_ids, cache, rollouts)


def _finalize_runs(
    index: DatasetIndex, strategy_runs: Sequence[StrategyRun], requested_rows: Sequence[Row], row_filter: RowFilter
) -> EvalSummary:
    """Write the result files of the finished `strategy_runs`, and return the summary of all of them."""
    results = []
    unscored_files = []
    unanswered = {}
    for strategy_run in strategy_runs:
        dispatcher = strategy_run.dispatcher
        if unanswered_count := _count_unanswered(strategy_run, dispatcher.config):
            unanswered[strategy_run.label] = unanswered_count
        elif not dispatcher.client_config.dry_run:
            if not dispatcher.client_config.films:
                strategy_run.directory.remove_stale_films(strategy_run.outputs)
            run = _create_run_record(strategy_run, dispatcher.config, index.notes)
            if not index.has_labels:
                unscored_files.append(write_unscored_answers(strategy_run.directory.path, run, strategy_run.outputs))
                continue
            repeat_predictions = write_eval_log(
                index, strategy_run.directory.path, run, strategy_run.outputs, row_filter
            )
            result = aggregate_scores(index, repeat_predictions, requested_rows, row_filter)
            # `problems` and `not_graded` describe an answer file that the user supplied, and there is none here.
            results.append(
                result.model_copy(
                    update={"name": strategy_run.label, "problems": [], "not_graded": [], "notes": list(run.notes)}
                )
            )
    problems = [problem for strategy_run in strategy_runs for problem in _describe_failures(strategy_run)]
    dispatchers = list(dict.fromkeys(strategy_run.dispatcher for strategy_run in strategy_runs))
    for dispatcher in dispatchers:
        if reason := dispatcher.limiter.stop_reason:
            problems.append(f"{dispatcher.config.model}: {reason}" if len(dispatchers) > 1 else reason)
    caches = {strategy_run.label: strategy_run.response_cache for strategy_run in strategy_runs}
    return EvalSummary(
        results=results,
        unscored_files=unscored_files,
        unanswered=unanswered,
        problems=problems,
        sent={label: cache.sent_usage for label, cache in caches.items()},
        cost=compute_total_cost(dispatchers),
        used={strategy_run.label: sum(strategy_run.usage_records, Usage()) for strategy_run in strategy_runs},
        reused={label: cache.reused_response_count for label, cache in caches.items()},
        unverified={label: cache.unverified_response_count for label, cache in caches.items()},
        failures={label: cache.failures for label, cache in caches.items()},
    )


def _count_unanswered(strategy_run: StrategyRun, config: EvalConfig) -> int:
    """If the server refused every request, no row counts as answered: a score of 0 would not describe the model."""
    total = len(strategy_run.row_ids) * config.repeats
    if strategy_run.response_cache.failures and not any(usage.requests for usage in strategy_run.usage_records):
        return total
    return total - len(strategy_run.outputs)


def _create_run_record(strategy_run: StrategyRun, config: EvalConfig, dataset_notes: Sequence[str]) -> RunRecord:
    strategy_name = get_strategy_name(strategy_run.strategy)
    usage = sum(strategy_run.usage_records, Usage())
    notes = [
        *dataset_notes,
        *create_rollout_notes(config.navigation, config.budget, config.policy),
        *strategy_run.response_cache.get_notes(),
    ]
    replies = strategy_run.response_cache.used_responses.values()
    if any(reply.usage.reply_tokens > config.max_tokens and not reply.usage.estimated for reply in replies):
        notes.append(f"The server of {config.model} returned replies longer than --max-tokens {config.max_tokens}.")
    if usage.refused:
        refusals = format_count(usage.refused, "request")
        notes.append(f"{config.model}, {strategy_name}: {refusals} rejected, filtered or refused, and scored as wrong.")
    return RunRecord(
        strategy=strategy_name,
        is_ceiling=issubclass(strategy_run.strategy, PrivilegedStrategy),
        method=config,
        price=strategy_run.directory.price,
        usage=usage,
        usage_by_family=strategy_run.sum_usage_by_family(),
        package_version=version("robot-memory-datagen"),
        notes=tuple(notes),
    )


def _describe_failures(strategy_run: StrategyRun) -> list[str]:
    """Return one line for each kind of failure, with the ids that it affected and the server's first message."""
    failures_by_reason = defaultdict(list)
    for failure in strategy_run.response_cache.failures:
        failures_by_reason[failure.reason].append(failure)
    lines = []
    for reason, failures in sorted(failures_by_reason.items()):
        ids = sorted({failure.about for failure in failures})
        listing = ", ".join(ids[:_MAX_LISTED_IDS])
        if len(ids) > _MAX_LISTED_IDS:
            listing += f" and others, listed in {strategy_run.directory.path / UNSCORED_FILE}"
        lines.append(
            f"{strategy_run.label}: {format_count(len(failures), 'request')} {reason} ({listing}): {failures[0].detail}"
        )
    return lines
