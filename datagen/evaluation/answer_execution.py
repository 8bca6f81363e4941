"""Executes answers of the question-answering track as skill calls, and grades the rollouts."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import NoReturn

from pydantic import BaseModel

from datagen import registry
from datagen.dataset.schema import Row
from datagen.env.action_spec import DONE
from datagen.env.skill_env import SkillEnv
from datagen.errors import RejectionError, UserError
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.predictions import GROUND_TRUTH_NOTE, Predictions, PredictionSource, read_predictions
from datagen.evaluation.provenance import compute_digest
from datagen.evaluation.results import Result, aggregate_scores, select_rows_to_grade
from datagen.evaluation.rollouts import Agent, RolloutConfig, RolloutRunner, StopRollout, check_split_axes
from datagen.evaluation.row_filter import RowFilter
from datagen.evaluation.scoring import ReachRates, compute_reach_rates
from datagen.evaluation.views import View
from datagen.sim.state_evaluator import StateEvaluator


class ExecutionResult(Result, frozen=True):
    reaching: dict[str, ReachRates]  # for every family that has the metric `reached`
    ceiling: dict[str, ReachRates]  # the same for the ground-truth answers


def execute_answers(
    index: DatasetIndex,
    answers: PredictionSource,
    name: str,
    config: RolloutConfig,
    row_filter: RowFilter,
    split_axes: Collection[str] | None = None,
) -> ExecutionResult:
    """Execute `answers` on the rows that match `row_filter`, and return the result under `name`.

    An answer that cannot be compiled to skills in full fails without any motion. `split_axes` are validated before
    any rollout runs.
    """
    predictions = read_predictions(index, answers, name)
    if predictions.track != "reading":
        raise UserError(f"{name} holds rollouts, which have been carried out already; give it to `datagen grade`")
    rows = select_rows_to_grade(index, predictions, row_filter)
    if unsupported_families := [row.family for row in rows if not registry.get_family(row.family).can_compile_answers]:
        raise UserError(
            f"the family {unsupported_families[0]} does not turn answers into skills; choose another with --family"
        )
    check_split_axes(index, rows, split_axes)
    responses = {
        query_id: prediction.response for query_id, prediction in predictions.by_query_id.items() if prediction.response
    }
    executed = _run_answers(index, responses, rows, config)
    unanswered = {
        query_id: prediction for query_id, prediction in predictions.by_query_id.items() if query_id not in responses
    }
    rollouts = replace(executed, name=name, by_query_id=unanswered | executed.by_query_id, issues=predictions.issues)
    result = aggregate_scores(index, [rollouts], rows, row_filter)
    reaching = compute_reach_rates(index, rollouts, rows)
    ceiling = _compute_ceiling(index, [row for row in rows if row.family in reaching], responses, rollouts, config)
    return ExecutionResult(**dict(result), reaching=reaching, ceiling=ceiling)


def _compute_ceiling(
    index: DatasetIndex,
    rows: list[Row],
    responses: Mapping[str, BaseModel],
    rollouts: Predictions,
    config: RolloutConfig,
) -> dict[str, ReachRates]:
    """Return the reach rates of the ground-truth answers, reusing `rollouts` where `responses` are correct."""
    target_answers = {}
    reused_rollouts = {}
    for row in rows:
        family = registry.get_family(row.family)
        with index.load_catalog(row).activate():
            if family.is_solved("reading", row, responses.get(row.query_id)):
                reused_rollouts[row.query_id] = rollouts.by_query_id[row.query_id]
            elif family.has_target_answers:
                target_answers[row.query_id] = family.get_target_answer(row)
    unrecorded_config = replace(config, output_path=None, resume=False, video_directory=None)
    new_rollouts = _run_answers(index, target_answers, rows, unrecorded_config, repeat=1)
    return compute_reach_rates(index, replace(rollouts, by_query_id=reused_rollouts | new_rollouts.by_query_id), rows)


def _run_answers(
    index: DatasetIndex, answers: Mapping[str, BaseModel], rows: list[Row], config: RolloutConfig, repeat: int = 0
) -> Predictions:
    create_env = partial(SkillEnv, navigation=config.navigation, performer=config.performer, list_all_objects=True)
    runner = RolloutRunner(
        index,
        partial(_create_answer_agent, index, answers),
        has_memory=False,
        cameras=(),
        create_env=create_env,
        config=config,
        env_settings={"track": "skills"},
        notes=(GROUND_TRUTH_NOTE,),
        answers_digest=compute_digest(
            {query_id: answer.model_dump(mode="json") for query_id, answer in answers.items()}
        ),
        repeat=repeat,
    )
    return runner.run_rows([row for row in rows if row.query_id in answers])


def _create_answer_agent(index: DatasetIndex, answers: Mapping[str, BaseModel], view: View) -> Agent:
    """Return an agent that calls the skills compiled from the answer to `view`, and then declares itself done."""
    row = index.get_row(view.id)
    scene = index.load_scene(row)
    start_qpos = index.dataset.get_reader_for_row(row).load_state(row.state_id).qpos
    state = StateEvaluator(scene).get_symbolic_state(start_qpos)
    family = registry.get_family(row.family)
    subtasks = index.load_subtasks(row)
    try:
        with index.load_catalog(row).activate():
            skill_specs = list(family.compile_answer(row, answers[row.query_id], scene.house, subtasks, state))
    except RejectionError:
        return _stop_rollout
    return lambda _: skill_specs.pop(0) if skill_specs else DONE


def _stop_rollout(observation: object) -> NoReturn:
    """End the rollout without declaring it done, which would solve a row whose answer is to do nothing."""
    raise StopRollout
