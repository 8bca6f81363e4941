"""Press an appliance's button, which lights a lamp while it is down, springs back and leaves no trace."""

import numpy as np

from datagen.errors import RejectionError
from datagen.language.referring_expressions import ReferringExpressions, require_name
from datagen.planning.scene_builder import SceneBuilder
from datagen.planning.skill_specs import MissedPress, Press
from datagen.planning.subtask_templates import SubtaskTemplate
from datagen.planning.symbolic_state import RolloutSummary
from datagen.world.editing import add_button_lamp
from datagen.world.house import Furniture
from resume_gen.schema import Slot, TaskEntry
from resume_gen.tasks.base import Task, TaskSpec, UnitCounts


class PressButton(Task):
    name = "press_button"
    short_description = "pressing {button}"
    typical_trip_s = 18.0
    command_templates = (
        "Press {button} {n} times.",
        "Push {button} {n} times.",
        "Please press {button} {n} times.",
        "Could you push {button} {n} times?",
        "I need you to press {button} {n} times.",
        "Go and hit {button} {n} times.",
        "Would you press {button} {n} times, please?",
        "I'd like {button} pressed {n} times.",
    )

    def __init__(self, spec: TaskSpec, builder: SceneBuilder) -> None:
        super().__init__(spec, builder)
        kinds = spec.config.appliances
        self.appliance = self._place_appliance(builder, kinds[int(spec.category_rng.integers(len(kinds)))])
        self.end_xy = self.appliance.pos[:2]
        builder.reserved_furniture.add(self.appliance.name)
        builder.placement_planner.house = add_button_lamp(builder.house, self.appliance.name)

    def _place_appliance(self, builder: SceneBuilder, kind: str) -> Furniture:
        for furniture in builder.iter_fixtures(kind, self.spec.placement_rng, f"for task {self.spec.task_id}"):
            return furniture
        raise RejectionError("no_appliance", f"no place for a {kind} in {builder.house.name}")

    def build_failed_trips(self, unit_indices: range, count: int, rng: np.random.Generator) -> list[MissedPress]:
        return [MissedPress(self.appliance.name)] * count

    def build_subtasks(self, names: ReferringExpressions) -> tuple[TaskEntry, list[SubtaskTemplate]]:
        body = self.appliance.name
        button = require_name(names.describe_mechanism(self.appliance.name))
        entry = self.build_entry({"button": button}, appliance=body, button_joint=f"{body}_joint")
        press = SubtaskTemplate(
            body, f"Press {button}.", body, Press(body), self.appliance.room, self.appliance.pos[:2]
        )
        return entry, [press] * self.spec.unit_count

    @staticmethod
    def count_units(entry: TaskEntry, slot: Slot | None, summary: RolloutSummary) -> UnitCounts:
        press_count = sum(event.kind == "pressed" and event.target == entry.appliance for event in summary.events)
        return UnitCounts(press_count, press_count, is_redone=False)
