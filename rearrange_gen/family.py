"""The find and restore families: where is an object now, and where was it at the start?"""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from datagen.core.family import Family
from datagen.core.ideal_observer import FrameContents, IdealObserver
from datagen.core.measurements import AuditMeasurements
from datagen.core.scoring import AxisValues, FinishedRollout, Prompt, RowScore
from datagen.dataset.key_frames import KeyFrameSpec
from datagen.dataset.reader import Dataset
from datagen.planning.skill_specs import SkillSpec
from datagen.planning.symbolic_state import SymbolicState
from datagen.world.house import House
from rearrange_gen import answer_execution, audit, key_frames, scoring, success
from rearrange_gen.baselines import BASELINES
from rearrange_gen.config import RearrangeConfig
from rearrange_gen.display import DISPLAY_SPEC
from rearrange_gen.ideal_observer import create_object_observers
from rearrange_gen.schema import FindRow, RearrangePlannedRow, RearrangeRow, RearrangeSubtasks, RestoreRow
from rearrange_gen.scoring import FindRolloutResult, PlacesAnswer, PlacesOrAbsentAnswer, RestoreRolloutResult

_FIND_CARD = """\
The robot is told to move objects about the house, one at a time, and passes others that it never touches. It is then
asked to pick one up: one that it moved, of which an identical one stands unmoved (`find_target`), or one that it only
saw (`find_distractor`). The answer is where that object is now. On the execution track a policy without memory can
search for as long as its budget lasts, so compare with a policy that searches.

Two more kinds are optional. `find_order` asks for the object that was moved just before another was last moved; the
answer is its category and where it is now. `find_absent` is a `find_distractor` query for an object that was never
there; the answer is `absent: true`. Always score it pooled with `find_distractor`, as `datagen grade` does.
"""
_RESTORE_CARD = """\
The contexts are those of find. The robot is asked to put an object back: one that it moved itself (`restore_moved`),
or one that it only saw and that now stands in front of it (`restore_displaced`). The answer is the object's place at
frame 0. The optional kind `restore_previous` asks for its place before its last move instead.
"""
_SHARED_CARD = """
Places are drawn uniformly from `place_options`, whatever the category, and no query picture shows one. The commands
name places, so here they are memory: do not give them to a memoryless solver. Find and restore share their contexts,
and the rows of a context share answers, so split by house.

At `level=lifelong` the commands name no place, the robot moves objects for the whole context, and rows are asked at
cuts throughout. Identical objects are moved too, and `find_target` asks for the one that was moved most recently.
"""
_GAP_BIN_EDGES_S = (120, 300, 600, 1800, 3600)
# `gap_s` is not listed: it depends on when the robot last passed the answer's location.
_INDEPENDENT_AXES = ("kind", "multi", "moves", "category")


class _RearrangeFamily[RowT: RearrangeRow, RolloutResultT: BaseModel](Family[RowT, PlacesAnswer, RolloutResultT]):
    """What find and restore share: the question-answering track, the key frames and the audit."""

    answer_model = PlacesAnswer
    planned_row_model = RearrangePlannedRow
    primary_metric = "place_ok"
    item_label = "objects"
    display = DISPLAY_SPEC
    baselines = BASELINES

    def get_prompt(self, row: RowT) -> Prompt:
        options = tuple((option.room, option.surface) for option in row.place_options)
        return Prompt(row.query, place_options=options, offers_absent=row.offers_absent)

    def get_reply_model(self, prompt: Prompt) -> type[PlacesAnswer]:
        return PlacesOrAbsentAnswer if prompt.offers_absent else PlacesAnswer

    def get_axes(self, row: RowT) -> AxisValues:
        """Return the axes of `row`, with `gap_s` rounded down to a bin edge so that a table can be split by it.

        If `row` offers the answer "absent", `kind` is its pooled kind, and `absent` separates the two.
        """
        binned_gap_s = max((edge for edge in _GAP_BIN_EDGES_S if edge <= row.axes.gap_s), default=0)
        axes = dict(row.axes) | {"gap_s": binned_gap_s}
        if row.offers_absent:
            axes |= {"kind": row.pooled_kind, "absent": bool(row.absent_category)}
        return axes

    def get_evidence_gap_s(self, row: RowT) -> float | None:
        return row.axes.gap_s

    def score_answer(self, row: RowT, answer: PlacesAnswer | None) -> RowScore:
        return scoring.score_answer(row, answer)

    def is_first_command_completed(self, row: RowT, subtasks: RearrangeSubtasks, rollout: FinishedRollout) -> bool:
        if subtasks.continuous:  # The command names neither a destination nor one of several duplicates.
            return success.is_relocated(subtasks.moves[0].obj, rollout.outcome)
        return super().is_first_command_completed(row, subtasks, rollout)

    def get_key_frame_specs(self, row: RowT, subtasks: RearrangeSubtasks, house: House) -> Iterable[KeyFrameSpec]:
        return key_frames.get_key_frame_specs(row, subtasks, house)

    def get_target_answer(self, row: RowT) -> PlacesAnswer:
        return key_frames.get_target_answer(row)

    def audit_dataset(self, dataset: Dataset, config: RearrangeConfig) -> AuditMeasurements:
        return audit.audit_episodes(self.name, self.row_model, dataset, config)

    def create_ideal_observers(
        self, row: RowT, subtasks: RearrangeSubtasks, config: RearrangeConfig, contents: FrameContents
    ) -> Sequence[IdealObserver]:
        return create_object_observers(row, subtasks, contents)

    def audit_plans(self, planned_rows: Iterable[RearrangePlannedRow], config: RearrangeConfig) -> AuditMeasurements:
        return audit.audit_planned_rows(planned_rows, config)


class FindFamily(_RearrangeFamily[FindRow, FindRolloutResult]):
    name = "find"
    row_model = FindRow
    rollout_result_model = FindRolloutResult
    dataset_card = _FIND_CARD + _SHARED_CARD

    def get_independent_axes(self, row: FindRow) -> tuple[str, ...]:
        # `hidden` and `twin_adjacent` restrict the object's current location, which is the answer.
        if row.kind == "find_order":  # The category is part of the answer.
            return "kind", "multi"
        return _INDEPENDENT_AXES

    def evaluate_rollout(
        self, row: FindRow, house: House, subtasks: RearrangeSubtasks, rollout: FinishedRollout
    ) -> FindRolloutResult:
        return scoring.evaluate_find_rollout(row, house, subtasks, rollout)

    def score_rollout(self, row: FindRow, result: FindRolloutResult | None) -> RowScore:
        return scoring.score_find_rollout(row, result)

    def compile_answer(
        self,
        row: FindRow,
        answer: PlacesAnswer,
        house: House,
        subtasks: RearrangeSubtasks,
        initial_state: SymbolicState,
    ) -> Iterable[SkillSpec]:
        return answer_execution.compile_find_answer(row, answer, house, subtasks, initial_state)


class RestoreFamily(_RearrangeFamily[RestoreRow, RestoreRolloutResult]):
    name = "restore"
    row_model = RestoreRow
    rollout_result_model = RestoreRolloutResult
    rollout_item_metric = "put_back"
    dataset_card = _RESTORE_CARD + _SHARED_CARD

    def get_independent_axes(self, row: RestoreRow) -> tuple[str, ...]:
        # `hidden` describes the object's current location, whereas the answer is an earlier one.
        return (*_INDEPENDENT_AXES, "hidden")

    def evaluate_rollout(
        self, row: RestoreRow, house: House, subtasks: RearrangeSubtasks, rollout: FinishedRollout
    ) -> RestoreRolloutResult:
        return scoring.evaluate_restore_rollout(row, house, subtasks, rollout)

    def score_rollout(self, row: RestoreRow, result: RestoreRolloutResult | None) -> RowScore:
        return scoring.score_restore_rollout(row, result)

    def compile_answer(
        self,
        row: RestoreRow,
        answer: PlacesAnswer,
        house: House,
        subtasks: RearrangeSubtasks,
        initial_state: SymbolicState,
    ) -> Iterable[SkillSpec]:
        return answer_execution.compile_restore_answer(row, answer, house, subtasks, initial_state)


FIND_FAMILY = FindFamily()
RESTORE_FAMILY = RestoreFamily()
