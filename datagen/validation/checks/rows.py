"""Checks of the row fields that all families share, and helpers for the families' row checks."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from datagen.core.check import check, check_equal, check_fields_equal
from datagen.dataset import layout
from datagen.dataset.schema import SCHEMA_VERSION, Row
from datagen.validation.episode import EpisodeUnderCheck
from datagen.world.house import BasePose

_ABLATION_FIELDS = ("query_id", "cue", "role", "query")  # The fields in which an ablation differs from its main row.
_STANDBY_TOLERANCE_M = 0.05
_STANDBY_TOLERANCE_RAD = 0.1


@check("row_identity", "row", is_blocking=True)
def check_row_identity(row: Row, episode: EpisodeUnderCheck[Row, Any]) -> Iterator[str]:
    """A row's id and paths are those of its episode and of a saved state, and its `dataset_id` is its run's."""
    family = row.family
    if row.state_id not in episode.state_frames:
        yield f"states/index.json has no {row.state_id}"
    expected = {
        "schema_version": SCHEMA_VERSION,
        "query_id": f"{family}:{episode.name}:{row.state_id}",
        "house": episode.house.name,
        "seed": episode.run.seed,
        "dataset_id": episode.run.dataset_id,
        "context": layout.get_episode_path(episode.generator.context_type, episode.name),
        "start_state": layout.get_state_path(row.state_id),
        "cue": "bare",
    }
    yield from check_fields_equal(row, expected)


@check("context_frames", "row")
def check_context_frames(row: Row, episode: EpisodeUnderCheck[Row, Any]) -> Iterator[str]:
    """`context_frames` runs from 0 to the frame that `states/index.json` gives the row's state."""
    yield from check_equal("context_frames", row.context_frames, (0, episode.state_frames[row.state_id]))


@check("budget", "row")
def check_budget(row: Row, episode: EpisodeUnderCheck[Row, Any]) -> Iterator[str]:
    """`budget_steps` is max(400, floor(1.5 * `oracle.steps`)), and `oracle.steps` counts the oracle's actions."""
    steps = len(episode.load_oracle_actions(row.state_id).action)
    yield from check_fields_equal(row, {"oracle.steps": steps, "budget_steps": max(400, math.floor(1.5 * steps))})


@check("gate", "episode")
def check_gate(episode: EpisodeUnderCheck[Row, Any]) -> Iterator[str]:
    """The oracle completed every kept row in at least one step, and every dropped row has a reason."""
    for row in episode.rows:
        if not (row.oracle.steps > 0 and row.oracle.completed and all(row.oracle.completed)):
            yield f"{row.query_id} is a query, with {row.oracle.steps} steps and completed {row.oracle.completed}"
    yield from (f"{dropped.row.query_id} is dropped for no reason" for dropped in episode.dropped if not dropped.reason)


@check("siblings_equal", "episode")
def check_ablations_match_main_row(episode: EpisodeUnderCheck[Row, Any]) -> Iterator[str]:
    """An ablation equals a kept row in all but `query_id`, `cue`, `role` and `query`."""
    kept_rows = {row.query_id: row for row in episode.rows}
    for ablation in episode.ablations:
        row = kept_rows.get(ablation.query_id.removesuffix(f":{ablation.cue}"))
        if row is None or row.query_id == ablation.query_id:
            yield f"{ablation.query_id}, with cue {ablation.cue}, has no main row among the queries"
        else:
            shared_fields = {name: value for name, value in vars(row).items() if name not in _ABLATION_FIELDS}
            yield from check_fields_equal(ablation, shared_fields, f"{ablation.query_id}: ")


@check("row_copies", "episode")
def check_row_copies(episode: EpisodeUnderCheck[Row, Any]) -> Iterator[str]:
    """The episode's `rows.json`, from which `datagen render` rewrites the row files, has the same rows as they do."""
    row_models = {family.name: family.row_model for family in episode.generator.families}
    copies = episode.reader.load_labels(row_models, episode.generator.subtasks_model, include_excluded=True)
    comparisons = [
        (layout.QUERIES_FILE, episode.rows, copies.rows),
        (layout.ABLATIONS_FILE, episode.ablations, copies.ablations),
        (layout.DROPPED_FILE, [entry.row for entry in episode.dropped], [entry.row for entry in copies.dropped]),
    ]
    for (file_name, all_rows, all_copies), family in product(comparisons, row_models):
        rows = [row for row in all_rows if row.family == family]
        copied = [row for row in all_copies if row.family == family]
        if _get_fields_without_images(rows) != _get_fields_without_images(copied):
            path = f"{layout.get_eval_path(family)}/{file_name}"
            yield f"{path} and {layout.ROWS_FILE} differ: they have {len(rows)} and {len(copied)} rows of this episode"


def _get_fields_without_images(rows: Sequence[Row]) -> dict[str, dict[str, Any]]:
    return {row.query_id: vars(row) | {"query_images": None} for row in rows}


def get_ablation_queries(row: Row, episode: EpisodeUnderCheck[Any, Any]) -> dict[str, str]:
    """Return the query of every ablation of `row`, keyed by cue."""
    return {
        ablation.cue: ablation.query
        for ablation in episode.ablations
        if ablation.query_id == f"{row.query_id}:{ablation.cue}"
    }


def check_standby_pose(base: BasePose, episode: EpisodeUnderCheck[Any, Any]) -> Iterator[str]:
    """Yield a message unless `base`, the robot's pose in a row's start state, is its final pose in `episode`."""
    x, y, yaw = episode.final_symbolic_state.base
    if not (
        math.dist(base[:2], (x, y)) < _STANDBY_TOLERANCE_M
        and math.cos(base.yaw - yaw) > math.cos(_STANDBY_TOLERANCE_RAD)
    ):
        yield "the robot is not at the standby pose on which the episode ends"
