"""Subtask templates, from which schedules are built."""

from typing import NamedTuple

import numpy as np

from datagen.language.phrasing import format_request, sample_template
from datagen.language.referring_expressions import ReferringExpressions, require_name
from datagen.planning.episode_plan import SubtaskPlan
from datagen.planning.skill_specs import Carry, SkillSpec, StoreIn, TakeOut
from datagen.world.house import XY, PlacementPose
from datagen.world.placement.planner import PlacementPlanner

_CARRY_TEMPLATES = (
    "pick up the {noun} from {source} and place it {preposition} {destination}",
    "take the {noun} from {source} and put it {preposition} {destination}",
    "fetch the {noun} from {source} and leave it {preposition} {destination}",
    "get the {noun} from {source} and set it down {preposition} {destination}",
)


class SubtaskTemplate(NamedTuple):
    """A skill and its description (a carry, visit, press or errand), before a schedule assigns it an id."""

    key: str  # its name in `oracle.unit_order`
    description: str
    obj: str | None
    skill_spec: SkillSpec
    end_room: int  # the robot's room after the subtask
    end_xy: XY

    def create_subtask(self, unit_id: str, task_id: str, excluded_rooms: tuple[int, ...] = ()) -> SubtaskPlan:
        return SubtaskPlan(unit_id, task_id, self.description, self.obj, self.skill_spec, excluded_rooms)


def plan_carry(
    planner: PlacementPlanner, names: ReferringExpressions, obj: str, destination_pose: PlacementPose
) -> SubtaskTemplate:
    """Return the subtask that carries `obj` to `destination_pose`, opening and closing any receptacle.

    The object's pose in `planner` is updated to `destination_pose`.
    """
    source_pose = planner.get_object_pose(obj)
    description = format_carry_request(planner, names, obj, destination_pose)
    starts_inside = planner.is_in_compartment(source_pose)
    planner.move_object(obj, destination_pose)
    skill_spec: SkillSpec
    if planner.is_in_compartment(destination_pose):
        skill_spec = StoreIn(obj, destination_pose)
    elif starts_inside:
        skill_spec = TakeOut(obj, source_pose.support, destination_pose)
    else:
        skill_spec = Carry(obj, destination_pose)
    room = planner.house.furniture_by_name[destination_pose.support].room
    return SubtaskTemplate(obj, description, obj, skill_spec, room, destination_pose.pos[:2])


def format_carry_request(
    planner: PlacementPlanner,
    names: ReferringExpressions,
    obj: str,
    destination_pose: PlacementPose,
    wording_rng: np.random.Generator | None = None,
) -> str:
    """Return the sentence that asks to carry `obj` to `destination_pose`. `wording_rng` varies its wording."""
    source = require_name(names.describe_with_room(planner.get_object_pose(obj).support))
    destination = require_name(names.describe(destination_pose.support))
    preposition = "in" if planner.is_in_compartment(destination_pose) else "on"
    template = sample_template(_CARRY_TEMPLATES, wording_rng)
    text = template.format(noun=names.get_noun(obj), source=source, preposition=preposition, destination=destination)
    return format_request(text, wording_rng)
