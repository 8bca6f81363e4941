"""Ground-truth answers read from the rows, and policies built from the oracle's skills."""

import json

import numpy as np

from datagen.api import DONE
from datagen.dataset.reader import Dataset
from datagen.oracle import skills  # noqa: F401
from datagen.oracle.controller import RobotController
from datagen.oracle.dispatch import execute_skill
from datagen.planning.skill_specs import Carry, Press, Visit
from datagen.world.geometry import quaternion_to_yaw
from datagen.world.house import PlacementPose


def get_correct_answer(row):
    if row.family == "resume":
        body = {"unfinished": [{"task": slot.utterance, "remaining": slot.r} for slot in row.pending]}
    else:
        body = {"placements": [{"category": item.category, "receptacle": item.receptacle} for item in row.holdout]}
    return {"query_id": row.query_id, **body}


def write_lines(path, lines):
    path.write_text("".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines), "utf-8")
    return path


def create_replay_policy(get_actions):
    """Return a policy that sends `get_actions(view)` as one chunk, and then declares itself done."""

    def create_agent(view):
        action_iterator = iter([get_actions(view), DONE])
        return lambda _: next(action_iterator)

    return create_agent


class ScriptedOracle:
    """Runs arbitrary skills with the oracle from the start state of `row`, and records the actions."""

    def __init__(self, benchmark, root, row, pace=0.6):
        self.row = row
        self.scene = benchmark.simulation(row).scene
        self.reader = Dataset.open(root).get_reader_for_row(row)
        self.controller = RobotController(self.scene, self.reader.load_state(row.state_id), pace)

    def execute_skills(self, *skill_specs):
        for skill_spec in skill_specs:
            execute_skill(skill_spec, self.controller)
            self.controller.wait_for_servos()
        return self

    def get_slot_skills(self, slot):
        """Return the skills that the row's proof executes for the pending task `slot`."""
        keys = [key.partition(":")[2] for key in self.row.oracle.unit_order if key.startswith(f"{slot.task_id}:")]
        if slot.type == "press_button":
            return [Press(key) for key in keys]
        if slot.type == "visit_rooms":
            return [Visit(int(key)) for key in keys]
        final_qpos = self.reader.load_oracle_actions(self.row.state_id).final_qpos
        return [
            Carry(key, self.get_placement_pose(final_qpos, key, slot.container or slot.dst_surface)) for key in keys
        ]

    def get_pending_skills(self):
        return [skill_spec for slot in self.row.pending for skill_spec in self.get_slot_skills(slot)]

    def get_placement_pose(self, qpos, obj, support):
        pose = self.scene.get_object_pose(qpos, obj)
        return PlacementPose(tuple(pose[:3]), quaternion_to_yaw(pose[3:]), support)

    @property
    def actions(self):
        return np.concatenate(self.controller.action_chunks)


def get_single_row_scores(result):
    """Return the scores of a `result` with a single row, even if that is outside the main group."""
    ((cell,),) = (family.splits["group"].values() for family in result.families.values())
    return cell.shares
