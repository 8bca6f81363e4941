"""Writes an episode's labels, states and oracle actions. `reader.EpisodeReader` reads them back."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from datagen.dataset import layout
from datagen.dataset.labels import EpisodeLabels
from datagen.dataset.reader import (
    ROWS_ADAPTER,
    STATE_INDEX_ADAPTER,
    RowsByFile,
    StateEntry,
    compute_action_digest,
    get_house_adapter,
)
from datagen.planning.episode_plan import EpisodePlan
from datagen.planning.trajectory import OracleRollout, Trajectory
from datagen.world.catalog_record import attach_catalog_specs


def write_episode(
    directory: Path,
    plan: EpisodePlan,
    trajectory: Trajectory,
    oracle_rollouts: Mapping[str, OracleRollout],
    labels: EpisodeLabels[Any, Any],
) -> None:
    """Write all files of an episode to `directory`, except `scene.xml`, `traj.h5`, videos and query images.

    `oracle_rollouts` is keyed by cut id.
    """
    (directory / layout.HOUSE_FILE).write_bytes(get_house_adapter().dump_json(attach_catalog_specs(plan.house)))
    _write_labels(directory, labels)
    _write_states(directory, plan, trajectory, oracle_rollouts)
    _write_actions(directory, trajectory, oracle_rollouts)


def _write_labels(directory: Path, labels: EpisodeLabels[Any, Any]) -> None:
    rows_by_file: RowsByFile = {
        layout.QUERIES_FILE: [row.model_dump(mode="json") for row in labels.rows],
        layout.ABLATIONS_FILE: [row.model_dump(mode="json") for row in labels.ablations],
        layout.DROPPED_FILE: [json.loads(dropped.to_json_line()) for dropped in labels.dropped],
    }
    (directory / layout.SUBTASKS_FILE).write_bytes(labels.subtasks.model_dump_json(indent=1).encode())
    (directory / layout.ROWS_FILE).write_bytes(ROWS_ADAPTER.dump_json(rows_by_file))


def _write_states(
    directory: Path, plan: EpisodePlan, trajectory: Trajectory, oracle_rollouts: Mapping[str, OracleRollout]
) -> None:
    checkpoints = trajectory.checkpoints | {cut_id: rollout.start for cut_id, rollout in oracle_rollouts.items()}
    overrides = {query.cut_id: query.state_override for query in plan.queries}
    index = [
        StateEntry(cut_id=state_id, frame=checkpoint.frame, built=overrides.get(state_id))
        for state_id, checkpoint in checkpoints.items()
        if state_id not in (layout.FIRST_STATE_ID, layout.FINAL_STATE_ID)
    ]
    index_path = directory / layout.STATE_INDEX_FILE
    index_path.parent.mkdir()
    index_path.write_bytes(STATE_INDEX_ADAPTER.dump_json(index, indent=1, exclude_none=True))
    for state_id, checkpoint in checkpoints.items():
        np.savez(directory / layout.get_state_path(state_id), **checkpoint.state._asdict())


def _write_actions(directory: Path, trajectory: Trajectory, oracle_rollouts: Mapping[str, OracleRollout]) -> None:
    (directory / layout.get_oracle_actions_path("")).parent.mkdir()
    digests = {layout.TRAJECTORY_FILE: compute_action_digest(trajectory.actions)}
    for cut_id, rollout in oracle_rollouts.items():
        digests[cut_id] = compute_action_digest(rollout.actions)
        path = directory / layout.get_oracle_actions_path(cut_id)
        np.savez(path, action=rollout.actions, final_qpos=rollout.final_qpos)
    (directory / layout.ACTION_DIGESTS_FILE).write_text(json.dumps(digests))
