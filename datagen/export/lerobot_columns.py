"""Converts a clip to LeRobot columns, with one row per policy step."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from datagen.env.action_spec import ActionSpec
from datagen.export.clips import Clip, TextSpan

VECTOR_FEATURES = "observation.state", "observation.velocity", "action"


class ClipColumns(NamedTuple):
    frame_indices: np.ndarray  # The clip frame of each policy step.
    numeric_columns: dict[str, np.ndarray]
    text_columns: dict[str, np.ndarray]  # Plain strings, which every LeRobot version can read.
    tasks: np.ndarray
    metadata: dict[str, Any]


def build_clip_columns(clip: Clip, action_spec: ActionSpec) -> ClipColumns:
    """Return the columns of `clip`. `action_spec` encodes states and actions exactly as the environment does."""
    frame_indices = action_spec.get_step_boundaries(len(clip.controls) - 1)
    start_qpos = clip.qpos[0]
    observation = action_spec.encode_observation(clip.qpos[frame_indices], clip.qvel[frame_indices], start_qpos)
    actions = action_spec.encode_actions(clip.controls[1:], clip.controls[0], start_qpos)
    vectors = observation["position"], observation["velocity"], actions
    numeric_columns: dict[str, np.ndarray] = {
        name: values.astype(np.float32) for name, values in zip(VECTOR_FEATURES, vectors, strict=True)
    }
    step_indices = np.arange(len(frame_indices))
    numeric_columns["timestamp"] = (step_indices / action_spec.fps).astype(np.float32)
    numeric_columns["frame_index"] = step_indices
    numeric_columns["next.done"] = step_indices == step_indices[-1]
    text_columns = {name: _build_text_column(spans, frame_indices) for name, spans in clip.text_spans.items()}
    # Each step gets the latest task; steps before the first task get the first.
    task_indices = np.maximum(np.searchsorted(list(clip.tasks), frame_indices, side="right") - 1, 0)
    tasks = np.array(list(clip.tasks.values()), object)[task_indices]
    return ClipColumns(frame_indices, numeric_columns, text_columns, tasks, clip.metadata)


def _build_text_column(spans: list[TextSpan], frame_indices: np.ndarray) -> np.ndarray:
    """Return the text of `spans` at each of `frame_indices`. A span between two steps goes to the later step."""
    texts = np.full(len(frame_indices), "", object)
    for first_frame, last_frame, text in spans:
        start = int(np.searchsorted(frame_indices, first_frame))
        texts[start : max(int(np.searchsorted(frame_indices, last_frame, side="right")), start + 1)] = text
    return texts


def build_arrow_table(numeric_columns: dict[str, np.ndarray], text_columns: dict[str, np.ndarray]) -> pa.Table:
    columns = {
        name: pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1]) if values.ndim > 1 else values
        for name, values in numeric_columns.items()
    }
    return pa.table(columns | {name: pa.array(values, pa.string()) for name, values in text_columns.items()})


def build_feature_specs(columns: dict[str, np.ndarray], action_spec: ActionSpec) -> dict[str, dict[str, Any]]:
    """Return the `features` entry of `info.json` for each of `columns`."""
    return {
        name: {
            "dtype": "string" if values.dtype == object else values.dtype.name,
            "shape": list(values.shape[1:]) or [1],
            "names": list(action_spec.dimension_names) if name in VECTOR_FEATURES else None,
        }
        for name, values in columns.items()
    }
