"""Connects the environments to a dataset's rows and to the graders of their families."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from datagen import registry
from datagen.constants import CAMERAS, FPS
from datagen.dataset.layout import FIRST_STATE_ID
from datagen.dataset.schema import Row
from datagen.env.base_env import RowEnv
from datagen.env.joint_env import JointEnv
from datagen.env.rollout import RolloutResult, TaskInstance
from datagen.env.skill_env import SkillEnv
from datagen.env.skill_run import ManipulationPolicy, NavigationMode
from datagen.errors import UserError
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.row_filter import RowFilter
from datagen.evaluation.views import validate_camera
from datagen.render.config import RenderConfig
from datagen.utils.config_validation import validate_config

_MAX_BUDGET = 100


class _DatasetRowEnv(RowEnv):
    """The base of the registered environments. `where` filters the rows that `reset` samples from."""

    def __init__(
        self,
        root: Path | str,
        env_options: Mapping[str, Any],
        load_task: Callable[..., TaskInstance],
        cameras: Sequence[str] = CAMERAS,
        width: int = 640,
        height: int = 480,
        renderer: str = "raster",
        render_mode: str | None = None,
        budget: float = 1.0,
        **where: Any,
    ) -> None:
        index = DatasetIndex(root)
        render_config = validate_config(RenderConfig, {"renderer": renderer, "width": width, "height": height})
        row_ids = sorted(map(index.get_opaque_id, index.require_rows(RowFilter.from_keywords(where))))
        load_row = partial(load_task, index, budget=validate_budget(budget))
        super().__init__(row_ids, load_row, validate_cameras(cameras), render_config, render_mode, **env_options)


class DatasetEnv(_DatasetRowEnv, JointEnv):
    def __init__(self, root: Path | str, actions: str = "absolute", fps: int = FPS, **options: Any) -> None:
        super().__init__(root, {"actions": actions, "fps": fps}, load_task_instance, **options)


class DatasetSkillEnv(_DatasetRowEnv, SkillEnv):
    def __init__(
        self,
        root: Path | str,
        navigation: NavigationMode = "drive",
        performer: ManipulationPolicy | None = None,
        start: Literal["query", "frame_0"] = "query",
        **options: Any,
    ) -> None:
        if start not in ("query", FIRST_STATE_ID):
            raise UserError(f"start={start!r} is not supported; use 'query' or '{FIRST_STATE_ID}'")
        env_options = {"navigation": navigation, "performer": performer, "list_all_objects": start == FIRST_STATE_ID}
        super().__init__(
            root, env_options, _load_first_command_task if start == FIRST_STATE_ID else load_task_instance, **options
        )


def create_env_factory(
    track: str, actions: str, fps: int, navigation: NavigationMode, performer: ManipulationPolicy | None
) -> Callable[..., RowEnv]:
    """Return the environment constructor for `track`. Raises `UserError` if an option of the other track is set."""
    if track == "joints" and (navigation, performer) == ("drive", None):
        return partial(JointEnv, actions=actions, fps=fps)
    if track == "skills" and (actions, fps) == ("absolute", FPS):
        return partial(SkillEnv, navigation=navigation, performer=performer)
    raise UserError(
        "give track='joints', which takes actions and fps, or 'skills', which takes navigation and performer"
    )


def validate_budget(budget: float) -> float:
    """Return `budget`, a multiple of a row's `budget_steps`, or raise `UserError` if it is out of range."""
    if isinstance(budget, bool) or not isinstance(budget, int | float) or not 0 < budget <= _MAX_BUDGET:
        raise UserError(
            f"budget={budget!r}: give a multiple of each row's budget_steps, above 0 and up to {_MAX_BUDGET}"
        )
    return budget


def validate_cameras(cameras: Sequence[str]) -> tuple[str, ...]:
    """Return `cameras` (names, or a single name) without duplicates. Raises `UserError` for an unknown one."""
    return tuple(dict.fromkeys(map(validate_camera, [cameras] if isinstance(cameras, str) else cameras)))


def load_task_instance(index: DatasetIndex, row_id: str, budget: float = 1.0, repeat: int = 0) -> TaskInstance:
    """Load the row `row_id` for an environment, with `budget` times its `budget_steps`."""
    row = index.get_row(row_id)
    family = registry.get_family(row.family)

    def compute_reward(result: RolloutResult) -> float:
        return float(family.is_solved("execution", row, grade_rollout(index, row, result)))

    return TaskInstance(
        scene=index.load_scene(row),
        start_state=index.dataset.get_reader_for_row(row).load_state(row.state_id),
        budget_steps=math.ceil(budget * row.budget_steps),
        pace=index.get_settings(row).pace,
        info={"id": index.get_opaque_id(row), "family": row.family, **family.get_prompt(row)._asdict()},
        compute_reward=compute_reward,
        catalog=index.load_catalog(row),
        repeat=repeat,
    )


def _load_first_command_task(index: DatasetIndex, row_id: str, budget: float) -> TaskInstance:
    """Load the first command of the episode of `row_id`, from frame 0, with `budget` times the episode's length."""
    row = index.get_row(row_id)
    task = load_task_instance(index, row_id)
    subtasks = index.load_subtasks(row)
    if not any(segment.skill for segment in subtasks.segments):
        raise UserError(f"start='{FIRST_STATE_ID}' needs segments that name their skills; generate the dataset again")
    return task._replace(
        start_state=index.dataset.get_reader_for_row(row).load_state(FIRST_STATE_ID),
        budget_steps=math.ceil(budget * subtasks.n_frames),
        info=task.info | {"query": subtasks.commands[0].text, "commands": ()},
        compute_reward=lambda result: float(
            registry.get_family(row.family).is_first_command_completed(row, subtasks, result.finished_rollout)
        ),
    )


def grade_rollout(index: DatasetIndex, row: Row, rollout_result: RolloutResult) -> BaseModel:
    """Return the verdict of the family of `row` on `rollout_result`."""
    with index.load_catalog(row).activate():
        return registry.get_family(row.family).evaluate_rollout(
            row, index.load_scene(row).house, index.load_subtasks(row), rollout_result.finished_rollout
        )
