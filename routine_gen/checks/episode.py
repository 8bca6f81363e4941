"""A stored routine episode, with the interface that checks and invariants read."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from datagen.core.check import ValidationLevel
from datagen.dataset import layout
from datagen.dataset.labels import Subtask
from datagen.dataset.schema import CommandEntry
from datagen.validation.episode import EpisodeUnderCheck
from routine_gen.checks.observation import EpisodeObservation, QueryObservation, observe_episode
from routine_gen.schema import DISTRACTOR_KIND, PUT_AWAY_KIND, TAKE_OUT_KIND, Evidence, RoutineRow, RoutineSubtasks

_RENDERED_FRAME_COUNT = 60  # Context frames that are rendered to search for a holdout.


class RecordedTransfer(NamedTuple):
    """A put-away or a take-out, as the labels describe it."""

    command: CommandEntry
    unit: Subtask
    obj: str
    surface: str
    receptacle_id: str

    @property
    def is_take_out(self) -> bool:
        return self.command.kind == TAKE_OUT_KIND


class RoutineEpisodeUnderCheck(EpisodeUnderCheck[RoutineRow, RoutineSubtasks]):
    def get_generated_queries(self) -> list[str]:
        """Return only the main queries: an ablation's query contains user-written text from the pool."""
        return [row.query for row in self.candidate_rows]

    def get_command_units(self, kind: str) -> list[tuple[CommandEntry, Subtask]]:
        """Return the commands of `kind`, each with its subtask."""
        pairs = zip(self.subtasks.commands, self.subtasks.subtasks, strict=False)
        return [(command, unit) for command, unit in pairs if command.kind == kind]

    @cached_property
    def told_evidence(self) -> list[tuple[Evidence, CommandEntry, Subtask]]:
        """The evidence that the robot is told to put away, each with its command and subtask."""
        evidence = [item for item in self.subtasks.evidence if item.surface]
        command_units = self.get_command_units(PUT_AWAY_KIND)
        return [(item, command, unit) for item, (command, unit) in zip(evidence, command_units, strict=True)]

    @cached_property
    def transfers(self) -> list[RecordedTransfer]:
        """The put-aways of evidence and of distractors, and the take-outs."""
        transfers = [
            RecordedTransfer(command, unit, item.obj, str(item.surface), item.receptacle_id)
            for item, command, unit in self.told_evidence
        ]
        for command, unit in self.get_command_units(DISTRACTOR_KIND) + self.get_command_units(TAKE_OUT_KIND):
            surface = self.initial_symbolic_state.objects[str(unit.obj)].support
            receptacle_id = next((segment.furniture for segment in unit.segments if segment.skill == "open"), None)
            transfers.append(RecordedTransfer(command, unit, str(unit.obj), str(surface), str(receptacle_id)))
        return transfers

    @cached_property
    def cut_ids(self) -> list[str | None]:
        """The cuts at which rows are asked, in order. The last is None, for the end of the episode."""
        recorded_ids = self.recorded_state_frames.keys() - {layout.FIRST_STATE_ID, layout.FINAL_STATE_ID}
        return [*sorted(recorded_ids), None]

    def get_cut_state_id(self, row: RoutineRow) -> str:
        """Return the id of the recorded state at the cut of `row`."""
        override = self.state_overrides.get(row.state_id)
        return (override and override.cut_id) or layout.FINAL_STATE_ID

    @cached_property
    def observation(self) -> EpisodeObservation:
        """The observation that invariants read, as from a `TwinUnderCheck`.

        Quick validation renders nothing, so it assumes that all visibility requirements hold.
        """
        start_states = {row.state_id: self.load_state(row.state_id) for row in self.candidate_rows}
        if self.level > ValidationLevel.QUICK:
            actions = self.reader.load_trajectory_array("action")
            return observe_episode(
                self.scene_query,
                self.house,
                self.qpos,
                actions,
                start_states,
                self.subtasks.evidence,
                _RENDERED_FRAME_COUNT,
            )
        saved_qpos = np.stack([self.load_state(state_id).qpos for state_id in self.recorded_state_frames])
        all_objects = frozenset(self.house.objects_by_name)
        queries = {
            row.state_id: QueryObservation(
                saved_state=start_states[row.state_id],
                symbolic_state=self.get_symbolic_state(row.state_id),
                images={},
                any_pixel_bodies=frozenset(),
                recognizable_bodies=all_objects,
                clearly_visible_objects=all_objects,
                last_minute_base_poses=self.load_state(self.get_cut_state_id(row)).qpos[None, :3],
            )
            for row in self.candidate_rows
        }
        return EpisodeObservation(
            house=self.house,
            context_summary=self.scene_query.summarize_rollout(saved_qpos),
            any_pixel_bodies=frozenset(),
            queries_by_state_id=queries,
            actions=np.empty(0),
            visible_evidence=all_objects,
        )
