"""The gate: it keeps a row only if the oracle solved it and, where the row has a twin, solved the twin too."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from datagen.dataset.labels import DroppedRow, EpisodeLabels, Subtasks
from datagen.dataset.schema import Row
from datagen.errors import RejectionError
from datagen.planning.trajectory import OracleRollout


class DropReason(NamedTuple):
    """Why a row is dropped."""

    reason: str  # The short snake_case code that stats.json counts.
    detail: str


class CandidateRow(NamedTuple):
    """A row before the gate."""

    row: Row
    drop_reason: DropReason | None = None  # A problem that the generator found, beyond `row.oracle.completed`.
    ablation_queries: Mapping[str, str] = MappingProxyType({})  # The query text of each ablation, by cue.


class LabeledEpisode(NamedTuple):
    """An episode's labels before the gate."""

    subtasks: Subtasks
    candidates: Sequence[CandidateRow]


def apply_gate(
    episodes: Sequence[LabeledEpisode], oracle_rollouts: Sequence[Mapping[str, OracleRollout]]
) -> list[EpisodeLabels[Any, Any]]:
    """Split the candidates of `episodes` into kept and dropped rows. Raises `RejectionError` if one keeps no row.

    `oracle_rollouts` has one mapping per episode, from state id to rollout.
    """
    drop_reasons: dict[str, DropReason] = {}
    for episode, rollouts_by_state_id in zip(episodes, oracle_rollouts, strict=True):
        for candidate in episode.candidates:
            if drop_reason := _find_drop_reason(candidate, rollouts_by_state_id[candidate.row.state_id]):
                drop_reasons[candidate.row.query_id] = drop_reason
    return [_partition_rows(episode, drop_reasons) for episode in episodes]


def _find_drop_reason(candidate: CandidateRow, rollout: OracleRollout) -> DropReason | None:
    oracle = candidate.row.oracle
    if rollout.abort_reason is not None or not oracle.steps:
        return DropReason("oracle_gave_up", rollout.abort_reason or "it took no step")
    if candidate.drop_reason or oracle.is_successful:
        return candidate.drop_reason
    return DropReason("oracle_incomplete", f"it completed {sum(oracle.completed)} of {len(oracle.completed)}")


def _partition_rows(episode: LabeledEpisode, drop_reasons: Mapping[str, DropReason]) -> EpisodeLabels[Any, Any]:
    """Drop the rows of `episode` whose query id, or whose twin's, is in `drop_reasons`. Add the others' ablations."""
    kept_rows = []
    ablation_rows = []
    dropped_rows = []
    for candidate in episode.candidates:
        row = candidate.row
        if row.query_id in drop_reasons:
            dropped_rows.append(DroppedRow(row, *drop_reasons[row.query_id]))
        elif row.twin_id and row.twin_id in drop_reasons:
            dropped_rows.append(DroppedRow(row, "twin_dropped", f"{row.twin_id}: {drop_reasons[row.twin_id].reason}"))
        else:
            kept_rows.append(row)
            ablation_rows += [row.create_ablation(cue, query) for cue, query in candidate.ablation_queries.items()]
    if not kept_rows:
        details = "; ".join(f"{dropped.reason}: {dropped.detail}" for dropped in dropped_rows)
        raise RejectionError("no_row_kept", details)
    return EpisodeLabels(episode.subtasks, kept_rows, ablation_rows, dropped_rows)
