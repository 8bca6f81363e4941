"""Upper bounds on a solver that sees one feature: 1 where the feature differs between twins, and otherwise 1/2."""

import hashlib
import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from datagen.audit.statistics import estimate_accuracy
from datagen.core.measurements import BaselineResult
from datagen.dataset import layout
from datagen.dataset.parsing import wrap_read_errors
from datagen.dataset.reader import EpisodeReader
from routine_gen.audit.memoryless_baselines import AuditCase
from routine_gen.checks.observation import get_last_minute_frames
from routine_gen.checks.twin_invariants import are_base_paths_close
from routine_gen.schema import RoutineRow, RoutineSubtasks

_IDENTICAL_TWINS_REMEDY = (
    "Twins must not differ in this; `datagen validate --replay` names those that do. "
    "If it is in their pictures, film both alike with `datagen render --redo`."
)
_FRAME_STRIDE = 25
QUERY_IMAGES_FEATURE = "the query pictures"
_BASE_PATH_FEATURE = "the last minute's frames"

LeakageFeatures = dict[str, Any]  # Keyed by solver name. A feature whose file is missing is omitted.


def extract_context_features(reader: EpisodeReader, subtasks: RoutineSubtasks, cut_frame: int) -> LeakageFeatures:
    """Return the features that the rows at `cut_frame` of the episode in `reader` share."""
    commands = [command for command in subtasks.commands if command.frame < cut_frame]
    boundaries = [*(command.frame for command in commands), cut_frame + 1]
    last_minute = get_last_minute_frames(cut_frame)
    features: LeakageFeatures = {
        "a stopwatch on the commands, and n_frames": boundaries,
        "the last minute's commands": [
            command.text
            for command, end_frame in zip(commands, boundaries[1:], strict=True)
            if end_frame > last_minute.start
        ],
    }
    if (reader.directory / layout.TRAJECTORY_FILE).exists():
        qpos = reader.load_trajectory_array("qpos", last_minute)
        features[_BASE_PATH_FEATURE] = qpos[
            ::_FRAME_STRIDE, :3
        ].copy()  # Yaw is unwrapped, so full turns count as differences.
        if all(rule.evidence == "observed" for rule in subtasks.rules):
            log = subtasks.model_dump_json(include={"commands", "subtasks"}).encode()
            actions = reader.load_trajectory_array("action").tobytes()
            features["the log and the actions of observed rules"] = _compute_digest([log, actions])
    return features


def extract_row_features(row: RoutineRow, reader: EpisodeReader) -> LeakageFeatures:
    """Return the start state, step budget and query images of `row` as features."""
    images = []
    for _, file_name in row.query_images or ():
        if file_name:
            with wrap_read_errors(reader.directory / file_name) as path:
                images.append(path.read_bytes())
    features: LeakageFeatures = {
        "exploring the start state": _compute_digest([reader.load_state(row.state_id).qpos.tobytes()]),
        "outlasting the twin's budget": row.budget_steps,
    }
    if images:
        features[QUERY_IMAGES_FEATURE] = _compute_digest(images)
    return features


def evaluate_twin_leakage(
    cases: Sequence[AuditCase], row_features: Sequence[LeakageFeatures]
) -> Iterator[BaselineResult]:
    """Yield the accuracy bound for each feature in `row_features`. `cases` without a twin are skipped."""
    features_by_query = defaultdict(list)
    for case, features in zip(cases, row_features, strict=True):
        features_by_query[case.pair_name, case.state_id].append(features)
    bounds_by_solver: dict[str, list[tuple[str, float]]] = defaultdict(list)
    for case in cases:
        twin_features = features_by_query[case.pair_name, case.state_id]
        if len(twin_features) != 2:
            continue
        first, second = twin_features
        for solver in first:
            if solver in second:
                are_equal = are_base_paths_close if solver == _BASE_PATH_FEATURE else operator.eq
                bound = 0.5 if are_equal(first[solver], second[solver]) else 1.0
                bounds_by_solver[solver] += [(case.pair_name, bound)] * len(case.objects)
    for solver, bounds in bounds_by_solver.items():
        pair_names, hits = zip(*bounds, strict=True)
        yield BaselineResult(
            f"{solver}, at best", "objects", estimate_accuracy(hits, 0.5, pair_names), _IDENTICAL_TWINS_REMEDY
        )


def _compute_digest(parts: Iterable[bytes]) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()
