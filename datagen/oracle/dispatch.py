"""Dispatches a `SkillSpec` to its implementation in `datagen.oracle.skills`, and verifies the result."""

from functools import singledispatch
from typing import NamedTuple

import numpy as np

from datagen.errors import RejectionError
from datagen.oracle.controller import RobotController
from datagen.planning.skill_specs import SkillSpec
from datagen.planning.symbolic_state import RolloutSummary

SUCCEEDED = "succeeded"


class SkillResult(NamedTuple):
    outcome: str  # SUCCEEDED, or the reason code of the `RejectionError`
    detail: str = ""


@singledispatch
def execute_skill(skill_spec: SkillSpec, controller: RobotController) -> None:
    """Execute the motions of `skill_spec`, or raise `RejectionError`. An infeasible skill raises before it moves."""
    if not skill_spec.subskills:
        raise TypeError(f"{type(skill_spec).__name__} has no subskills; register it with execute_skill.register")
    for subskill in skill_spec.subskills:
        execute_skill(controller.apply_substitution(subskill), controller)


def execute_and_verify(skill_spec: SkillSpec, controller: RobotController) -> None:
    """Execute `skill_spec`, then verify from the simulator state that it succeeded and disturbed nothing else."""
    initial_qpos = controller.current_qpos
    first_chunk_index = len(controller.qpos_chunks)
    execute_skill(skill_spec, controller)
    controller.wait_for_servos()
    summary = controller.state_evaluator.summarize_rollout(
        np.concatenate([initial_qpos[None], *controller.qpos_chunks[first_chunk_index:]])
    )
    verify_skill(controller.apply_substitution(skill_spec), summary, controller.frame)


def verify_skill(skill_spec: SkillSpec, summary: RolloutSummary, frame: int) -> None:
    """Raise `RejectionError` if `summary`, ending at `frame`, shows that `skill_spec` failed or disturbed a body."""
    _check_undisturbed(skill_spec, summary)
    if not skill_spec.is_achieved(summary):
        raise RejectionError("unit_failed", f"{skill_spec} before frame {frame}")


def try_execute_skill(skill_spec: SkillSpec, controller: RobotController) -> SkillResult:
    """Like `execute_and_verify`, but return a failure as a `SkillResult`, and stow the arm if the robot moved."""
    start_frame = controller.frame
    try:
        execute_and_verify(skill_spec, controller)
    except RejectionError as failure:
        if controller.frame > start_frame:
            controller.stow_arm()
        return SkillResult(failure.reason, failure.detail)
    return SkillResult(SUCCEEDED)


def _check_undisturbed(skill_spec: SkillSpec, summary: RolloutSummary) -> None:
    for name, location in summary.final_state.objects.items():
        if location.relation == "fallen" and summary.initial_state.objects[name].relation != "fallen":
            raise RejectionError("object_fell", name)
    for event in summary.events:
        if event.kind not in ("moved", "pressed", "opened", "closed") or event.target in skill_spec.movable_bodies:
            continue
        if event.kind == "moved" and summary.initial_state.objects[str(event.target)].relation in ("in", "held"):
            continue  # The object moved with its drawer or with the gripper.
        raise RejectionError("disturbed", f"{event.target} was {event.kind} during {skill_spec}")
