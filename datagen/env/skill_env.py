"""The environment in which an agent calls skills by name, with inventory ids as arguments."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, get_args

import numpy as np
from gymnasium import spaces

from datagen.constants import CAMERAS
from datagen.env.action_spec import DONE
from datagen.env.base_env import Observation, RowEnv
from datagen.env.inventory import Inventory
from datagen.env.rollout import Rollout
from datagen.env.skill_run import ManipulationPolicy, NavigationMode, SkillExecutor
from datagen.errors import RejectionError, UserError
from datagen.language.phrasing import format_list
from datagen.planning.skill_specs import (
    Close,
    GoTo,
    LookAround,
    Open,
    Pick,
    PickAndPlace,
    Place,
    Press,
    SkillSpec,
    Visit,
)
from datagen.render.visibility.scene_query import RasterSceneQuery

SKILL_NAMES = ("navigate", "pick", "place", "pick_and_place", "open", "close", "press", "look_around", DONE)
INVALID_CALL_OUTCOMES = ("unknown_skill", "unknown_id", "missing_id", "wrong_kind_of_id")
"""The outcomes of a call with an invalid skill name or id."""
MAX_SKILL_CALLS = 500  # a refused call takes no step, so the budget alone would not end every row
_CALL_KEYS = ("skill", "object_id", "receptacle_id")
_FIXTURE_SKILLS = {"open": Open, "close": Close, "press": Press}
_YAW_INTERVAL_RAD = 0.8  # the yaw between the visibility checks of a `look_around`


class _SkillCall(NamedTuple):
    skill: str
    object_id: str | None
    receptacle_id: str | None


class PythonValueSpace(spaces.Space[Any]):
    """A space of `value_types`, such as text and lists, for which Gymnasium needs a fixed alphabet or arrays."""

    def __init__(self, value_types: tuple[type, ...], examples: Sequence[Any]) -> None:
        super().__init__()
        self._value_types = value_types
        self._examples = examples

    def contains(self, x: Any) -> bool:
        return isinstance(x, self._value_types)

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return self._examples[int(self.np_random.integers(len(self._examples)))]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PythonValueSpace):
            return False
        return (self._value_types, self._examples) == (other._value_types, other._examples)


class SkillEnv(RowEnv):
    """Executes skill calls. An optional `performer` controls the arm in `pick`, `place` and `pick_and_place`."""

    def __init__(
        self,
        *args: Any,
        navigation: NavigationMode = "drive",
        performer: ManipulationPolicy | None = None,
        list_all_objects: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(*args, **options)
        if navigation not in get_args(NavigationMode):
            raise UserError(f"navigation={navigation!r} is not supported; use 'drive' or 'teleport'")
        self._navigation = navigation
        self._performer = performer
        self._list_all_objects = list_all_objects
        text_space = PythonValueSpace((str, type(None)), [None])
        state_spaces = {"holding": text_space, "outcome": text_space, "inventory": PythonValueSpace((list,), [[]])}
        self.observation_space = spaces.Dict({**state_spaces, **self._image_spaces})
        self.action_space = spaces.Dict(
            {"skill": PythonValueSpace((str,), SKILL_NAMES), "object_id": text_space, "receptacle_id": text_space}
        )

    def render_last_call(self, camera: str, stride: int) -> Iterator[tuple[int, np.ndarray]]:
        """Yield (frame index, `camera` image) for the last call's frames whose index is a multiple of `stride`."""
        qpos_history = self._rollout.qpos_history if self._rollout else ()
        first_frame = math.ceil(self._call_start_frame / stride) * stride
        for frame in range(first_frame, len(qpos_history), stride):
            yield frame, self._render_image(qpos_history[frame], camera)

    @property
    def last_outcome(self) -> str | None:
        """The `outcome` of the latest observation."""
        return self._outcome

    def resolve_item_id(self, item_id: str) -> str | int | None:
        """Return the body name or room id of `item_id`, for a grader. It must never reach the agent."""
        return self._inventory.targets_by_id.get(item_id)

    def close(self) -> None:
        """Also break the reference cycle with the executor, so that the scene is freed without garbage collection."""
        super().close()
        self._rollout = None
        vars(self).pop("_executor", None)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key not in ("_executor", "_scene_query")}

    def _start_rollout(self, rollout: Rollout) -> None:
        if "_executor" not in vars(self) or self._executor.scene is not rollout.scene:
            self._scene_query = RasterSceneQuery(rollout.scene)
        self._executor: SkillExecutor = SkillExecutor(
            rollout, self._navigation, self._performer, self._render_current_image
        )
        self._inventory = Inventory(rollout.scene.house)
        self._call_count = 0
        self._call_start_frame = 1
        self._outcome: str | None = None
        self._scanned_bodies: set[str] = set()

    def _render_current_image(self, camera: str) -> np.ndarray:
        assert self._rollout
        return self._render_image(self._rollout.qpos, camera)

    def _apply_action(self, rollout: Rollout, action: Any) -> None:
        """Execute an agent's call or, for callers that have the ground truth, a `SkillSpec` that names bodies."""
        call = None if isinstance(action, SkillSpec) else _parse_call(action)
        self._call_count += 1
        self._call_start_frame = len(rollout.qpos_history)
        self._scanned_bodies = set()
        self._outcome = "stopped"  # remains if the row ends during the skill
        if call and call.skill == DONE:
            rollout.stop_reason = "done"
            return
        try:
            skill_spec = self._create_skill_spec(call) if call else self._executor.update_planned_skill(action)
            self._outcome = self._executor.call_skill(skill_spec)
        except RejectionError as error:
            self._outcome = error.reason
        if call and call.skill == "look_around":
            self._scanned_bodies = self._find_bodies_seen_while_turning(rollout.qpos_history[self._call_start_frame :])
        if self._call_count >= MAX_SKILL_CALLS:
            rollout.stop_reason = "out_of_budget"

    def _find_bodies_seen_while_turning(self, qpos_history: np.ndarray) -> set[str]:
        """Return the bodies visible from the final base position of `qpos_history`, checked once per yaw interval."""
        if not len(qpos_history):
            return set()
        distances = np.hypot(*(qpos_history[:, :2] - qpos_history[-1, :2]).T)
        turn_qpos = qpos_history[distances < 0.01]
        _, indices = np.unique(turn_qpos[:, 2] // _YAW_INTERVAL_RAD, return_index=True)
        return {body for qpos in turn_qpos[indices] for body in self._scene_query.get_visible_bodies(qpos, CAMERAS[0])}

    def _create_skill_spec(self, call: _SkillCall) -> SkillSpec:
        """Resolve the ids of `call`. Raises a `RejectionError` whose reason is the outcome if the call is invalid."""
        if call.skill not in SKILL_NAMES:
            raise RejectionError("unknown_skill")
        for item_id in (call.object_id, call.receptacle_id):
            if item_id is not None and item_id not in self._inventory.targets_by_id:
                raise RejectionError("unknown_id")
        objects = self._executor.house.objects_by_name
        furniture = self._executor.house.furniture_by_name
        held_object = self._executor.held_object
        obj = self.resolve_item_id(call.object_id or "")
        receptacle = self.resolve_item_id(call.receptacle_id or "")
        if held_object and obj is not None and obj == self._executor.requested_object:
            obj = held_object  # The performer may have lifted another object that fit its instruction.
        target = obj if obj is not None else receptacle

        match call.skill:
            case "navigate":
                return GoTo(target if isinstance(target, int) else _require_body(target, furniture | objects))
            case "look_around":
                return Visit(target) if isinstance(target, int) else LookAround()
            case "pick":
                return Pick(_require_body(obj, objects))
            case "place":
                support = _require_body(receptacle if receptacle is not None else obj, furniture)
                if held_object is None or (receptacle is not None and obj not in (None, held_object)):
                    raise RejectionError("not_in_hand")
                return Place(held_object, support)
            case "pick_and_place":
                moved_object = _require_body(held_object if obj is None else obj, objects)
                return PickAndPlace(moved_object, _require_body(receptacle, furniture))
        fixture = _require_body(receptacle if receptacle in furniture else target, furniture)
        return _FIXTURE_SKILLS[call.skill](fixture)

    def _get_observation(self, rollout: Rollout) -> Observation:
        qpos = rollout.qpos
        state = self._executor.state_evaluator.get_symbolic_state(qpos)
        held_object = next((obj for obj, location in state.objects.items() if location.relation == "held"), None)
        if self._list_all_objects:
            listed_objects = {obj for obj, location in state.objects.items() if location.relation != "parked"}
        else:
            listed_objects = set(self._scanned_bodies)
            if held_object:
                listed_objects.add(held_object)
            for camera in CAMERAS:
                listed_objects.update(self._scene_query.get_visible_bodies(qpos, camera))
        items = self._inventory.list_items(state, listed_objects)
        held_id = self._inventory.ids_by_target[held_object] if held_object else None
        return {"holding": held_id, "outcome": self._outcome, "inventory": items} | super()._get_observation(rollout)


def _require_body(target: str | int | None, bodies: Mapping[str, object]) -> str:
    """Return `target` if it is a key of `bodies`, and otherwise raise a `RejectionError`."""
    if target not in bodies:
        raise RejectionError("missing_id" if target is None else "wrong_kind_of_id")
    return str(target)


def _parse_call(action: object) -> _SkillCall:
    """Normalize `action`. Only a malformed action raises; a wrong skill name or id later becomes an outcome."""
    action = {"skill": DONE} if isinstance(action, str) and action == DONE else action
    if not isinstance(action, Mapping) or "skill" not in action or any(key not in _CALL_KEYS for key in action):
        raise UserError(
            f"the action {action!r:.80} is not a dict with a skill and, as needed, an object_id and a receptacle_id. "
            f"The skills are {format_list(SKILL_NAMES)}"
        )
    skill, object_id, receptacle_id = (str(action.get(key) or "").strip().lower() for key in _CALL_KEYS)
    return _SkillCall(skill, object_id or None, receptacle_id or None)
