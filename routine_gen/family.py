"""The routine family: in which receptacle does this household keep objects of this kind?"""

from collections.abc import Iterable, Sequence
from types import MappingProxyType

from datagen.constants import FPS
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
from routine_gen import answer_execution, audit, key_frames, scoring, stats
from routine_gen.baselines import BASELINES
from routine_gen.config import RoutineConfig
from routine_gen.display import DISPLAY_SPEC
from routine_gen.evidence import count_changes, group_by_class
from routine_gen.ideal_observer import create_holdout_observers
from routine_gen.language import RULE_STATED_CUE
from routine_gen.schema import RoutinePlannedRow, RoutineRow, RoutineSubtasks
from routine_gen.scoring import RoutineAnswer, RoutineRolloutResult

_DATASET_CARD = """\
The robot is told, one object at a time, to put things in closed receptacles or, with `evidence=observed`, only to
look into them. Nobody states the rules behind what it sees, such as "Food goes in the fridge." After a minute or more
of chores it is asked to put away objects of categories that it has neither seen nor heard of in this home: one in
front of it (`direct`, "Put this away."), or all that are on a table (`stateful`, "Clear the dining table."). An object
whose `receptacle` is null is a decoy, and must be left alone.

Every episode has a twin with the same house, timing, start states and budgets, in which each rule goes to its other
receptacle. So a solver without memory gets half of the objects, however it explores, and a pair only by guessing
differently in the two twins.
The rows of a house share their answers: keep them, twins included, together in any split.

With `rule_changes`, told rules move between their two receptacles, and the latest evidence decides. Objects are taken
out again on command, and twins get the same evidence in the opposite order. With `continuous`, which `level=lifelong`
sets, such work fills the whole context, also with classes that no row asks about, and both rows are asked at several
cuts. A row's `rule` and `evidence` are those at its cut.

The commands name each destination, so in this family they are memory: do not give them to a memoryless solver. The
`rule_stated` siblings in `queries_ablation.jsonl` add the rules to the query.
"""


class RoutineFamily(Family[RoutineRow, RoutineAnswer, RoutineRolloutResult]):
    name = "routine"
    row_model = RoutineRow
    answer_model = RoutineAnswer
    rollout_result_model = RoutineRolloutResult
    planned_row_model = RoutinePlannedRow
    stats_model = stats.RoutineStats
    primary_metric = "routine_ok"
    answer_item_metric = "object_ok"
    rollout_item_metric = "object_ok"
    item_label = "objects"
    dataset_card = _DATASET_CARD
    display = DISPLAY_SPEC
    baselines = BASELINES
    per_item_axes = ("object_class",)
    axis_labels = MappingProxyType({"evidence": ("told", "observed", "mixed"), "cue": (RULE_STATED_CUE,)})

    def get_prompt(self, row: RoutineRow) -> Prompt:
        # The commands name each destination, so they are memory, and the prompt omits them.
        return Prompt(row.query, receptacle_options=tuple(row.receptacle_options))

    def get_axes(self, row: RoutineRow) -> AxisValues:
        """Return the axes of `row`. `evidence` and the maximum `rule_changes` cover the rules that it asks about."""
        object_classes = [holdout.object_class for holdout in row.holdout if holdout.object_class]
        evidence_kinds = {rule.evidence for rule in row.rule if rule.object_class in object_classes}
        evidence_by_class = group_by_class(row.evidence)
        return {
            "object_class": object_classes,
            "evidence": evidence_kinds.pop() if len(evidence_kinds) == 1 else "mixed",
            "n_rules": len(row.rule),
            "k": len({item.obj for item in row.evidence}) // max(1, len(row.rule)),
            "rule_changes": max((count_changes(evidence_by_class.get(name, ())) for name in object_classes), default=0),
            **dict(row.axes),
        }

    def get_evidence_gap_s(self, row: RoutineRow) -> float:
        queried_classes = {holdout.object_class for holdout in row.holdout}
        evidence = sorted(row.evidence, key=lambda item: item.end_frame)
        last_frames = {item.object_class: item.end_frame for item in evidence if item.object_class in queried_classes}
        return (row.context_frames[1] - min(last_frames.values(), default=0)) / FPS

    def get_independent_axes(self, row: RoutineRow) -> tuple[str, ...]:
        return ("kind", "object_class", "category", "evidence", "n_rules", "k", "rule_changes", "n_holdout", "decoy")

    def score_answer(self, row: RoutineRow, answer: RoutineAnswer | None) -> RowScore:
        return scoring.score_answer(row, answer)

    def evaluate_rollout(
        self, row: RoutineRow, house: House, subtasks: RoutineSubtasks, rollout: FinishedRollout
    ) -> RoutineRolloutResult:
        return scoring.evaluate_rollout(row, house, subtasks, rollout)

    def score_rollout(self, row: RoutineRow, result: RoutineRolloutResult | None) -> RowScore:
        return scoring.score_rollout(row, result)

    def get_key_frame_specs(self, row: RoutineRow, subtasks: RoutineSubtasks, house: House) -> Iterable[KeyFrameSpec]:
        return key_frames.get_key_frame_specs(row, subtasks, house)

    def get_target_answer(self, row: RoutineRow) -> RoutineAnswer:
        return key_frames.get_target_answer(row)

    def compile_answer(
        self,
        row: RoutineRow,
        answer: RoutineAnswer,
        house: House,
        subtasks: RoutineSubtasks,
        initial_state: SymbolicState,
    ) -> Iterable[SkillSpec]:
        return answer_execution.compile_answer(row, answer, house, subtasks, initial_state)

    def audit_dataset(self, dataset: Dataset, config: RoutineConfig) -> AuditMeasurements:
        return audit.audit_episodes(dataset, config)

    def create_ideal_observers(
        self, row: RoutineRow, subtasks: RoutineSubtasks, config: RoutineConfig, contents: FrameContents
    ) -> Sequence[IdealObserver]:
        return create_holdout_observers(row, subtasks, contents)

    def audit_plans(self, planned_rows: Iterable[RoutinePlannedRow], config: RoutineConfig) -> AuditMeasurements:
        return audit.audit_planned_rows(planned_rows, config)

    def compute_stats(
        self, common_stats: Stats, episodes: Iterable[EpisodeLabels[RoutineRow, RoutineSubtasks]]
    ) -> stats.RoutineStats:
        return stats.compute_stats(common_stats, episodes)


ROUTINE_FAMILY = RoutineFamily()
