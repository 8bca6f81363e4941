"""Executes skills one at a time in a rollout, with the oracle or with a policy that controls the arm."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from datagen.env.rollout import Rollout
from datagen.errors import RejectionError
from datagen.oracle import skills  # noqa: F401  (registers every skill)
from datagen.oracle.controller import RobotController
from datagen.oracle.dispatch import try_execute_skill
from datagen.oracle.instructions import format_instruction
from datagen.planning.skill_specs import PickAndPlace, SkillSpec
from datagen.sim.simulation import get_simulator_state
from datagen.sim.state_evaluator import LIFTED_THRESHOLD_M

NavigationMode = Literal["drive", "teleport"]
_MAX_ATTEMPTS = 2
_MAX_RESTING_SPEED_M_PER_S = 0.02


class Handover(NamedTuple):
    """One attempt at a pick or a place. The base is at its docking pose, and the arm is stowed afterwards."""

    skill: Literal["pick", "place", "pick_and_place"]  # as called; `pick_and_place` is handed over in two stages
    stage: Literal["pick", "place"]
    obj: str  # such as "the mug"
    source: str | None  # such as "the dining table"; None if the object was held when the rollout started
    destination: str | None  # such as "in the basket"; None for the skill `pick`
    rollout: Rollout  # its `step` takes controls (T, 11), and raises `RolloutEnded`, which must not be caught
    picture: Callable[[str], np.ndarray]  # returns the current image of the named camera
    is_done: Callable[[], bool]  # an object that fits `instruction` is lifted, or is released at its destination
    instruction: str  # the sentence that labels this stage in a skills export


ManipulationPolicy = Callable[[Handover], None]


class SkillExecutor(RobotController):
    """A controller that reports a failed skill as an outcome and then accepts further calls."""

    def __init__(
        self,
        rollout: Rollout,
        navigation: NavigationMode,
        performer: ManipulationPolicy | None,
        render_image: Callable[[str], np.ndarray],
    ) -> None:
        super().__init__(
            rollout.scene, get_simulator_state(rollout.scene.model, rollout.data), rollout.task.pace, rollout
        )
        self._rollout = rollout
        self._navigation = navigation
        self._performer = performer
        self._render_image = render_image
        self._skill_spec = SkillSpec()
        self._source: str | None = None
        self.requested_object: str | None = None  # of the latest pick that was handed over
        self._substitution: dict[str, str] = {}  # requested object to lifted object, during the current call
        # Maps an object of the plan to the object that now has its role.
        self._plan_objects = {obj: obj for obj in self.house.objects_by_name}

    def call_skill(self, skill_spec: SkillSpec) -> str:
        """Execute `skill_spec`, and return `succeeded` or a failure reason, which never contains a body name."""
        self._skill_spec = skill_spec
        self._substitution = {}
        return try_execute_skill(skill_spec, self).outcome

    def apply_substitution[SpecT: SkillSpec](self, skill_spec: SpecT) -> SpecT:
        return _replace_object(skill_spec, self._substitution)

    def update_planned_skill(self, skill_spec: SkillSpec) -> SkillSpec:
        """Return `skill_spec`, planned before the rollout, with the substitutions of all earlier picks applied."""
        return _replace_object(skill_spec, self._plan_objects)

    def follow_route(self, route: np.ndarray) -> None:
        if self._navigation == "teleport":
            self._rollout.teleport_base(route[-1], self.held_object, len(route) - 1)
        super().follow_route(route[-1:] if self._navigation == "teleport" else route)

    def delegate_manipulation(self, stage: Literal["pick", "place"], obj: str, furniture: str, inside: bool) -> bool:
        """Let the performer do `stage`, and return whether there is one. Raises `RejectionError` if it fails."""
        if self._performer is None:
            return False
        if stage == "pick":
            self.requested_object = obj
            self._source = self.describe_body(furniture)
            find_result = partial(self._find_lifted_object, self._get_lift_heights(obj, furniture))
        else:
            find_result = partial(self._find_placed_object, obj, furniture)
        handover = Handover(
            skill="pick_and_place" if isinstance(self._skill_spec, PickAndPlace) else stage,
            stage=stage,
            obj=f"the {self.names.get_noun(obj)}",
            source=self._source,
            destination=self._describe_destination(stage, furniture, inside),
            rollout=self._rollout,
            picture=self._render_image,
            is_done=lambda: find_result() is not None,
            instruction=format_instruction(self, stage, obj, furniture, inside),
        )
        self.wait_for_servos()
        for _ in range(_MAX_ATTEMPTS):
            self._run_performer(self._performer, handover)
            if moved_object := find_result():
                self._record_substitution(obj, moved_object)
                return True
            if stage == "place" and not self.held_object:
                break
        raise RejectionError("grasp_failed" if stage == "pick" else "misplaced", obj)

    def _describe_destination(self, stage: Literal["pick", "place"], furniture: str, is_inside: bool) -> str | None:
        if stage == "place":
            return self.describe_location(furniture, is_inside)
        if isinstance(self._skill_spec, PickAndPlace):
            return self.describe_location(self._skill_spec.furniture, self.is_fully_open(self._skill_spec.furniture))
        return None

    def _run_performer(self, performer: ManipulationPolicy, handover: Handover) -> None:
        """Give `performer` one attempt, record the frames that it simulated, and stow the arm."""
        first_frame = len(self._rollout.qpos_history)
        performer(handover)
        new_frames = self._rollout.qpos_history[first_frame:]
        if len(new_frames):
            self.qpos_chunks.append(new_frames)
            self.frame += len(new_frames)
            self._ctrl = self._rollout.data.ctrl.copy()
        self.stow_arm()

    def _get_lift_heights(self, obj: str, furniture: str) -> dict[str, float]:
        """Return the height above which each object that fits the instruction to pick `obj` counts as lifted."""
        category = self.house.objects_by_name[obj].category
        source_phrase = self.describe_body(furniture)
        return {
            name: location.pos[2] + LIFTED_THRESHOLD_M
            for name, location in self.get_symbolic_state().objects.items()
            if self.house.objects_by_name[name].category == category
            and location.support is not None
            and self.describe_body(location.support) == source_phrase
        }

    def _find_lifted_object(self, lift_heights: Mapping[str, float]) -> str | None:
        locations = self.state_evaluator.get_symbolic_state(self._rollout.qpos).objects
        for name, height in lift_heights.items():
            if locations[name].relation == "held" and locations[name].pos[2] > height:
                return name
        return None

    def _find_placed_object(self, obj: str, furniture: str) -> str | None:
        support = self.state_evaluator.get_symbolic_state(self._rollout.qpos).objects[obj].support
        dof_index = self.scene.model.body(obj).dofadr[0]
        speed = abs(self._rollout.qvel[dof_index : dof_index + 3]).max()
        return obj if support == furniture and speed < _MAX_RESTING_SPEED_M_PER_S else None

    def _record_substitution(self, requested: str, lifted: str) -> None:
        """Swap the roles of the two objects, so that a later planned pick of `lifted` takes `requested` instead."""
        if requested != lifted:
            self._substitution[requested] = lifted
            swap = {requested: lifted, lifted: requested}
            self._plan_objects = {planned: swap.get(actual, actual) for planned, actual in self._plan_objects.items()}


def _replace_object[SpecT: SkillSpec](skill_spec: SpecT, replacements: Mapping[str, str]) -> SpecT:
    """Return `skill_spec` with its `obj` field, if it has one, looked up in `replacements`."""
    obj = getattr(skill_spec, "obj", "")
    if obj not in replacements:
        return skill_spec
    return replace(skill_spec, obj=replacements[obj])  # type: ignore[call-arg]
