"""The labels of an episode: the base model of `subtasks.json`, and the kept, ablation and dropped rows.

The docstrings under the fields are published in every dataset's field dictionary.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from datagen.constants import FPS
from datagen.dataset.schema import SCHEMA_VERSION, CommandEntry, Record, Row, SinceRevision
from datagen.planning.episode_plan import EpisodePlan
from datagen.planning.trajectory import ExecutedSubtask, Trajectory


class SegmentEntry(Record):
    kind: Literal["nav", "manip", "wait"]
    """`nav` while the base drives, `manip` while the arm works, `wait` while the robot stands idle (only
    in resume's revisions 2 to 4)."""
    instruction: str
    """What the robot does, in words."""
    start_frame: int
    """The segment's first frame."""
    end_frame: int
    """The segment's last frame."""
    skill: Annotated[str | None, SinceRevision(2)] = None
    """The skill that the robot uses; null in a wait."""
    obj: Annotated[str | None, SinceRevision(2)] = None
    """The object that the skill acts on, if there is one."""
    furniture: Annotated[str | None, SinceRevision(2)] = None
    """The furniture that the skill goes to or acts on, if there is any."""
    failed: bool = Field(default=False, exclude_if=lambda failed: not failed)
    """True on the segments of a failed trip, which completes no unit; left out of other segments."""


class Subtask(Record):
    unit_id: str
    """The unit's name in its episode, such as `t1u0` or `e1`."""
    task_id: str
    """The task or errand that the unit belongs to."""
    task_description: str
    """The unit in words."""
    obj: str | None
    """The body that the unit acts on, if there is one."""
    start_frame: int
    """The unit's first frame."""
    end_frame: int
    """The unit's last frame."""
    success: bool
    """Whether the simulator's state shows the unit done. An episode with a failed unit is never accepted."""
    segments: list[SegmentEntry]
    """The unit's stretches of driving and handling, starting with those of its failed trips."""
    failed_trips: int = Field(default=0, exclude_if=lambda count: not count)
    """How many failed trips precede the successful one; left out if there are none."""

    @property
    def manipulation_segments(self) -> list[SegmentEntry]:
        """The `manip` segments outside failed trips. Of consecutive attempts at one instruction, only the last."""
        segments = [segment for segment in self.segments if segment.kind == "manip" and not segment.failed]
        return [list(attempts)[-1] for _, attempts in groupby(segments, lambda segment: segment.instruction)]

    @classmethod
    def from_executed(cls, executed: ExecutedSubtask) -> Self:
        return cls(
            unit_id=executed.plan.unit_id,
            task_id=executed.plan.task_id,
            task_description=executed.plan.description,
            obj=executed.plan.obj,
            start_frame=executed.start_frame,
            end_frame=executed.end_frame,
            success=True,  # A `Trajectory` has only subtasks whose success was verified from the state.
            segments=[SegmentEntry(**segment._asdict()) for segment in executed.segments],
            failed_trips=len(executed.plan.failed_trips),
        )


class Subtasks(Record):
    """The base model of `subtasks.json`, which every generator extends."""

    schema_version: str = SCHEMA_VERSION
    """The version of the file's schema."""
    family: str
    """The generator that made the episode."""
    house: str
    """The house's name in its source."""
    seed: int
    """The seed of the run."""
    fps: int = FPS
    """Frames a second."""
    n_frames: int
    """Frames in the recording, and images in each video."""
    episode_instruction: str
    """The whole episode in words."""
    episode_ok: bool = True
    """True in every accepted episode."""
    drop_reason: str | None = None
    """Null in every accepted episode."""
    commands: list[CommandEntry]
    """Everything that the user says, in order."""
    subtasks: list[Subtask]
    """One entry for each unit of work, in order."""

    @property
    def segments(self) -> list[SegmentEntry]:
        return [segment for subtask in self.subtasks for segment in subtask.segments]

    @property
    def manipulation_segments(self) -> list[SegmentEntry]:
        return [segment for subtask in self.subtasks for segment in subtask.manipulation_segments]

    @property
    def sentences(self) -> list[str]:
        """The episode instruction, the commands, and the descriptions of all subtasks and segments."""
        texts = [self.episode_instruction, *(command.text for command in self.commands)]
        for subtask in self.subtasks:
            texts += [subtask.task_description, *(segment.instruction for segment in subtask.segments)]
        return texts


def build_subtasks_fields(generator: str, plan: EpisodePlan, trajectory: Trajectory, *, seed: int) -> dict[str, Any]:
    """Return the constructor arguments of a `Subtasks` for `trajectory`, except `episode_instruction`."""
    return {
        "family": generator,
        "house": plan.house.name,
        "seed": seed,
        "n_frames": len(trajectory.qpos),
        "commands": [CommandEntry.from_command(command) for command in trajectory.commands],
        "subtasks": [Subtask.from_executed(executed) for executed in trajectory.subtasks],
    }


class DropFields(Record):
    """The fields that a line of `dropped.jsonl` has besides those of its row."""

    drop_reason: str
    """Why the row is not among the queries, as the word that `stats.json` counts."""
    drop_detail: str = ""
    """What went wrong, in full."""


@dataclass(frozen=True)
class DroppedRow[RowT: Row]:
    """A row that failed the gate, with the reason: a line of `dropped.jsonl`."""

    row: RowT
    reason: str  # A short snake_case reason code.
    detail: str = ""

    def to_json_line(self) -> str:
        drop_fields = DropFields(drop_reason=self.reason, drop_detail=self.detail)
        fields = self.row.model_dump(mode="json") | drop_fields.model_dump()
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))

    @staticmethod
    def from_json_line[ModelT: Row](line: str | bytes, row_model: type[ModelT]) -> DroppedRow[ModelT]:
        drop_fields = DropFields.model_validate_json(line)
        return DroppedRow(row_model.model_validate_json(line), drop_fields.drop_reason, drop_fields.drop_detail)


@dataclass(frozen=True)
class EpisodeLabels[RowT: Row, SubtasksT: Subtasks]:
    subtasks: SubtasksT
    rows: Sequence[RowT]
    ablations: Sequence[RowT]
    dropped: Sequence[DroppedRow[RowT]]
