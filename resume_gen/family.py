"""The resume family: which interrupted tasks are unfinished, and how many units of each remain?"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from types import MappingProxyType

from datagen.core.external_dataset import ExternalDataset
from datagen.core.family import Family
from datagen.core.ideal_observer import FrameContents, IdealObserver
from datagen.core.measurements import AuditMeasurements
from datagen.core.scoring import AxisValues, FinishedRollout, Prompt, RowScore
from datagen.dataset.key_frames import KeyFrameSpec
from datagen.dataset.labels import EpisodeLabels
from datagen.dataset.reader import Dataset
from datagen.dataset.stats import Stats
from datagen.planning.skill_specs import SkillSpec
from datagen.planning.symbolic_state import SymbolicState
from datagen.world.house import House
from resume_gen import answer_execution, audit, key_frames, scoring, stats
from resume_gen.baselines import BASELINES
from resume_gen.config import ResumeConfig
from resume_gen.display import DISPLAY_SPEC
from resume_gen.ideal_observer import create_slot_observers
from resume_gen.language import ABLATION_CUES
from resume_gen.reference_release.conversion import is_reference_release
from resume_gen.reference_release.dataset import ReferenceDataset
from resume_gen.schema import ResumePlannedRow, ResumeRow, ResumeSubtasks
from resume_gen.scoring import ResumeAnswer, ResumeRolloutResult
from resume_gen.variants import FREE_VARIANT, LIFELONG_VARIANT, VARIANTS

_DATASET_CARD = """\
A robot is given tasks of several units each, and is called away on errands. Each row then tells it to go back and \
finish what it was doing. The answer is in `pending`: which tasks are unfinished, \
and r = n - m, the number of units left in each.

- After s stints of a task, m is uniform from s to n - 1, so a slot's chance is 1 / (n - s). With \
`schedule=free` m can be n too, so the commands do not tell which tasks are unfinished.
- With `timing=balanced` some trips fail, so that a stint's length and motion say nothing about m. Only successes \
count as units. (In generator revisions 2 to 4 the robot waits instead.)
- With `balanced` counts, the objects that can be counted at the cut say nothing about r. The counts at frame 0 do, \
but recalling them takes memory.
- Slots with `pre_existing.dst == 0` are controls, which counting solves. Report them apart, and also any with \
`n_stated: false`.
- Show a solver only the pictures, the query and the command texts. The ids, paths, `budget_steps`, `axes` and \
`oracle` all give the answer away.
"""
_FAILED_TRIPS_NOTICE = (
    "A trip can fail: your gripper closes on nothing and arrives empty, your finger misses the button (a lamp around "
    "it lights only during a real press), or you drive through a room without turning a full circle there. "
    "Only successes count towards a task."
)
_SCHEDULE_AXES = ("variant", "n_tasks", "interruptions", "cut_site", "interference", "last_stopped", "fetch_scope")
_SLOT_AXES = ("control", "n_stated", "type", "n")
_PENDING_TASK_AXES = ("kind", "n_pending", "pending_type", "locality")


class ResumeFamily(Family[ResumeRow, ResumeAnswer, ResumeRolloutResult]):
    name = "resume"
    row_model = ResumeRow
    answer_model = ResumeAnswer
    rollout_result_model = ResumeRolloutResult
    planned_row_model = ResumePlannedRow
    stats_model = stats.ResumeStats
    primary_metric = "resume_ok"
    answer_item_metric = "slot_ok"
    rollout_item_metric = "slot_ok"
    item_label = "slots"
    dataset_card = _DATASET_CARD
    display = DISPLAY_SPEC
    baselines = BASELINES
    per_item_axes = ("pending_type", "k_dst", "k_src")
    axis_labels = MappingProxyType(
        {
            "variant": (*VARIANTS, FREE_VARIANT, LIFELONG_VARIANT),
            "group": ("main", "control", "n_not_stated"),
            "cue": ABLATION_CUES,
        }
    )

    def get_prompt(self, row: ResumeRow) -> Prompt:
        return Prompt(
            row.query,
            commands=tuple(command.text for command in row.commands),
            notice=_FAILED_TRIPS_NOTICE if row.trips_can_fail else "",
        )

    def get_axes(self, row: ResumeRow) -> AxisValues:
        slot_groups = {slot.axes["group"] for slot in row.pending}
        return {
            "group": next((group for group in ("n_not_stated", "control") if group in slot_groups), "main"),
            "control": any(slot.is_control for slot in row.pending),
            "n_stated": all(slot.n_stated for slot in row.pending),
            "cut_site": row.cut_site,
            "pending_type": [slot.type for slot in row.pending],
            "n_tasks": sum(command.kind == "task_start" for command in row.commands),
            "interruptions": sum(command.kind == "stop_errand" for command in row.commands),
            **dict(row.axes),
        }

    def get_evidence_gap_s(self, row: ResumeRow) -> float:
        return max((slot.gap_s for slot in row.pending), default=0.0)

    def get_independent_axes(self, row: ResumeRow) -> tuple[str, ...]:
        """Return the axes that do not depend on the answer of `row`. `r`, `r_total`, `k_dst` and `k_src` always do."""
        if scoring.are_pending_tasks_revealed(row):
            return (*_SCHEDULE_AXES, *_SLOT_AXES, *_PENDING_TASK_AXES)
        return (*_SCHEDULE_AXES, *_SLOT_AXES)

    def score_answer(self, row: ResumeRow, answer: ResumeAnswer | None) -> RowScore:
        return scoring.score_answer(row, answer)

    def evaluate_rollout(
        self, row: ResumeRow, house: House, subtasks: ResumeSubtasks, rollout: FinishedRollout
    ) -> ResumeRolloutResult:
        return scoring.evaluate_rollout(row, house, subtasks, rollout)

    def score_rollout(self, row: ResumeRow, result: ResumeRolloutResult | None) -> RowScore:
        return scoring.score_rollout(row, result)

    def get_key_frame_specs(self, row: ResumeRow, subtasks: ResumeSubtasks, house: House) -> Iterable[KeyFrameSpec]:
        return key_frames.get_key_frame_specs(row, subtasks, house)

    def get_target_answer(self, row: ResumeRow) -> ResumeAnswer:
        return key_frames.get_target_answer(row)

    def compile_answer(
        self, row: ResumeRow, answer: ResumeAnswer, house: House, subtasks: ResumeSubtasks, initial_state: SymbolicState
    ) -> Iterable[SkillSpec]:
        return answer_execution.compile_answer(row, answer, house, subtasks, initial_state)

    def audit_dataset(self, dataset: Dataset, config: ResumeConfig) -> AuditMeasurements:
        return audit.audit_episodes(dataset, config)

    def create_ideal_observers(
        self, row: ResumeRow, subtasks: ResumeSubtasks, config: ResumeConfig, contents: FrameContents
    ) -> Sequence[IdealObserver]:
        return create_slot_observers(row, subtasks, config, contents)

    def audit_plans(self, planned_rows: Iterable[ResumePlannedRow], config: ResumeConfig) -> AuditMeasurements:
        return audit.audit_planned_rows(planned_rows, config)

    def open_external_dataset(self, root: Path) -> ExternalDataset | None:
        return ReferenceDataset.open(root) if is_reference_release(root) else None

    def compute_stats(
        self, common_stats: Stats, episodes: Iterable[EpisodeLabels[ResumeRow, ResumeSubtasks]]
    ) -> stats.ResumeStats:
        return stats.compute_stats(common_stats, episodes)

    def is_first_command_completed(self, row: ResumeRow, subtasks: ResumeSubtasks, rollout: FinishedRollout) -> bool:
        return answer_execution.is_first_task_completed(row, subtasks, rollout)


RESUME_FAMILY = ResumeFamily()
