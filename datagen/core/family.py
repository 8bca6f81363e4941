"""The base class of a family: one kind of question, and how its rows are prompted, scored, audited and displayed."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any

from pydantic import BaseModel

from datagen.core.display import DisplaySpec
from datagen.core.external_dataset import ExternalDataset
from datagen.core.ideal_observer import FrameContents, IdealObserver
from datagen.core.measurements import AuditMeasurements
from datagen.core.scoring import (
    ROLLOUT_METRIC,
    AxisValues,
    BaselineSolver,
    FinishedRollout,
    Prompt,
    RowScore,
    Scorer,
    TrackName,
)
from datagen.dataset.key_frames import KeyFrameSpec
from datagen.dataset.labels import EpisodeLabels, Subtasks
from datagen.dataset.reader import Dataset
from datagen.dataset.schema import PlannedRow, Row
from datagen.dataset.stats import HistogramValue, RowStats, Stats, compute_histogram
from datagen.planning.skill_specs import SkillSpec
from datagen.planning.symbolic_state import SymbolicState
from datagen.world.house import House


class Family[RowT: Row, AnswerT: BaseModel = Any, RolloutResultT: BaseModel = Any](ABC):
    """One kind of question. A subclass sets the attributes that have no default, and implements the abstract methods.

    An "item" is one separately scored part of a row, such as a pending task or an object. In all methods, `subtasks`
    is an instance of the generator's `subtasks_model`, and `config` is an instance of its `config_model`.
    """

    name: str
    """Also the name of the family's directory under `eval/`."""
    row_model: type[RowT]
    answer_model: type[AnswerT]
    """A solver's answer on the question-answering track."""
    rollout_result_model: type[RolloutResultT]
    """The stored result of a rollout on the execution track."""
    primary_metric: str
    """The metric that is 1 if an answer solves its row. For rollouts, that metric is always `ROLLOUT_METRIC`."""
    dataset_card: str
    """The family's section of the dataset card, as Markdown without headings."""
    display: DisplaySpec
    """How the inspector shows the family's episodes and rows."""

    answer_item_metric: str | None = None
    """The metric that is 1 if an answer solves one item. Defaults to `primary_metric`."""
    rollout_item_metric: str | None = None
    """The metric that is 1 if a rollout solves one item. Defaults to `ROLLOUT_METRIC`."""
    item_label: str = "answers"
    """The plural noun for items in tables."""
    per_item_axes: Collection[str] = ()
    """Row axes that list one value per item, in order. A split counts an item only under its own value."""
    axis_labels: Mapping[str, Collection[str]] = MappingProxyType({})
    """By axis, the labels that a filter accepts even if no row has them. A `Literal` row field needs no entry."""
    baselines: Mapping[str, BaselineSolver[RowT]] = MappingProxyType({})
    """The solvers of `datagen baseline`, by name."""
    stats_model: type[Stats] = RowStats
    """The model of `stats.json`, which `compute_stats` returns."""
    planned_row_model: type[PlannedRow] | None = None
    """The model of a line of `plans.jsonl`. Set it, and override `audit_plans`, to support `plan_only=true`."""

    @abstractmethod
    def score_answer(self, row: RowT, answer: AnswerT | None) -> RowScore:
        """Score `answer` against `row`. A missing answer is None, and solves nothing."""

    @abstractmethod
    def evaluate_rollout(self, row: RowT, house: House, subtasks: Any, rollout: FinishedRollout) -> RolloutResultT:
        """Return the result to store for `rollout`, a policy's run from the start state of `row`."""

    @abstractmethod
    def score_rollout(self, row: RowT, result: RolloutResultT | None) -> RowScore:
        """Score a `result` of `evaluate_rollout`. A missing rollout is None, and solves nothing."""

    @abstractmethod
    def audit_dataset(self, dataset: Dataset, config: Any) -> AuditMeasurements:
        """Return the accuracy of memoryless solvers on the family's rows in `dataset`."""

    def get_prompt(self, row: RowT) -> Prompt:
        """Return the text that every solver gets for `row`, with or without memory."""
        return Prompt(row.query)

    def get_reply_model(self, prompt: Prompt) -> type[BaseModel]:
        """Return the model whose format and schema are requested with `prompt`: `answer_model` or a subclass of it."""
        return self.answer_model

    def get_axes(self, row: RowT) -> AxisValues:
        """Return the values of `row` that results are split by. Rows whose `group` is not "main" are never pooled."""
        return dict(getattr(row, "axes", ()))

    def get_evidence_gap_s(self, row: RowT) -> float | None:
        """Return the seconds from the evidence for `row` to its cut, which become the axis `gap_s`.

        For each item take its latest evidence, and of those the earliest. None means that the row has no such axis.
        """
        return None

    def get_independent_axes(self, row: RowT) -> Collection[str]:
        """Return the axes that do not depend on the answer of `row`. A split by any other has no chance level."""
        return ("kind",)

    def compute_stats(self, common_stats: Stats, episodes: Iterable[EpisodeLabels[RowT, Any]]) -> Stats:
        """Extend `common_stats` to a `stats_model`. `episodes` is read lazily, and can be iterated only once."""
        counts_by_axis: dict[str, Counter[HistogramValue]] = defaultdict(Counter)
        for episode in episodes:
            for row in episode.rows:
                for axis, value in self.get_axes(row).items():
                    counts_by_axis[axis].update(value if isinstance(value, list) else [value])
        histograms = {axis: compute_histogram(counts) for axis, counts in counts_by_axis.items()}
        return common_stats.extend_with_axes(RowStats, {"rows_by": histograms})

    def is_first_command_completed(self, row: RowT, subtasks: Any, rollout: FinishedRollout) -> bool:
        """Return whether `rollout`, a run from frame 0 of the context of `row`, completed the first command."""
        return _matches_first_recorded_task(subtasks, rollout)

    def get_key_frame_specs(self, row: RowT, subtasks: Any, house: House) -> Iterable[KeyFrameSpec]:
        """Return what the context must show for `row` to be answerable. Each spec becomes one key frame."""
        return ()

    def get_target_answer(self, row: RowT) -> AnswerT:
        """Return the correct answer to `row`. Optional: exported question sets use it as the training target."""
        raise NotImplementedError(f"family {self.name!r} does not override get_target_answer")

    def compile_answer(
        self, row: RowT, answer: AnswerT, house: House, subtasks: Any, initial_state: SymbolicState
    ) -> Iterable[SkillSpec]:
        """Return the skills that execute `answer` from `initial_state`. Optional: `datagen execute` requires it.

        Whatever `row` asks for must be taken from `answer`, never from the row's labels. Raises `RejectionError` if
        any part of `answer` cannot be executed.
        """
        raise NotImplementedError(f"family {self.name!r} does not override compile_answer")

    def audit_plans(self, planned_rows: Iterable[Any], config: Any) -> AuditMeasurements:
        """Like `audit_dataset`, but on `planned_rows`, instances of `planned_row_model`, before any simulation."""
        raise NotImplementedError(f"family {self.name!r} sets planned_row_model but does not override audit_plans")

    def create_ideal_observers(
        self, row: RowT, subtasks: Any, config: Any, contents: FrameContents
    ) -> Sequence[IdealObserver]:
        """Return an observer for each item of `row`. Optional: the audit's table of limited memories requires it."""
        raise NotImplementedError(f"family {self.name!r} does not override create_ideal_observers")

    def open_external_dataset(self, root: Path) -> ExternalDataset | None:
        """Return the dataset at `root`, which has no manifest, if this family can convert its rows. Optional."""
        return None

    @property
    def has_ideal_observers(self) -> bool:
        return type(self).create_ideal_observers is not Family.create_ideal_observers

    @property
    def has_key_frames(self) -> bool:
        return type(self).get_key_frame_specs is not Family.get_key_frame_specs

    @property
    def has_target_answers(self) -> bool:
        return type(self).get_target_answer is not Family.get_target_answer

    @property
    def can_compile_answers(self) -> bool:
        return type(self).compile_answer is not Family.compile_answer

    @property
    def answer_scorer(self) -> Scorer[RowT]:
        return Scorer(self.answer_model, self.score_answer)

    @property
    def rollout_scorer(self) -> Scorer[RowT]:
        return Scorer(self.rollout_result_model, self.score_rollout)

    def get_scorer(self, track: TrackName) -> Scorer[RowT]:
        """Return the response model and the scoring function of `track`."""
        return self.answer_scorer if track == "reading" else self.rollout_scorer

    def get_primary_metric(self, track: TrackName) -> str:
        """Return the metric that is 1 if a row is solved on `track`."""
        return self.primary_metric if track == "reading" else ROLLOUT_METRIC

    def get_item_metric(self, track: TrackName) -> str:
        """Return the metric that is 1 if one item of a row is solved on `track`."""
        item_metric = self.answer_item_metric if track == "reading" else self.rollout_item_metric
        return item_metric or self.get_primary_metric(track)

    def is_solved(self, track: TrackName, row: RowT, response: BaseModel | None) -> bool:
        """Return whether `response`, an answer or a rollout result as `track` requires, solves `row`."""
        return bool(self.get_scorer(track).score(row, response).scores[self.get_primary_metric(track)])


def _matches_first_recorded_task(subtasks: Subtasks, rollout: FinishedRollout) -> bool:
    """Return whether `rollout` operates the same fixtures as the first recorded task, and has the same end state."""
    task_id = subtasks.commands[0].task_id
    segments = [segment for subtask in subtasks.subtasks if subtask.task_id == task_id for segment in subtask.segments]
    expected_supports = {str(segment.obj): segment.furniture for segment in segments if segment.skill == "place"}
    last_skill_by_fixture = {
        str(segment.furniture): segment.skill for segment in segments if segment.skill in ("open", "close")
    }
    if not expected_supports and not last_skill_by_fixture:
        return False
    final_state = rollout.outcome.final_state
    if any(final_state.objects[name].support != support for name, support in expected_supports.items()):
        return False
    for fixture, skill in last_skill_by_fixture.items():
        expects_closed = skill == "close"
        if not rollout.outcome.count_events("closed" if expects_closed else "opened", fixture):
            return False
        if (final_state.fixtures[fixture] == "closed") != expects_closed:
            return False
    return True
