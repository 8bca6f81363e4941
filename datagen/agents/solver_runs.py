"""Loads runs of `datagen eval`, answer files and rollout files in one form, for reports and the inspector."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from datagen.agents.records import (
    ANSWERS_FILE,
    PROVENANCE_FILE,
    RUN_FILE,
    FinishedRun,
    RowRecord,
    RunRecord,
    load_finished_runs,
)
from datagen.constants import FPS
from datagen.errors import UserError
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.predictions import GROUND_TRUTH_NOTE, Predictions, read_predictions
from datagen.evaluation.results import select_rows_to_grade
from datagen.evaluation.row_filter import RowFilter
from datagen.evaluation.row_reports import RowDetails
from datagen.evaluation.scoring import ScoredRow, score_rows
from datagen.language.phrasing import format_count
from datagen.utils.paths import expand_user_path

FILE_MODEL = "file"  # The model of a file whose lines name none.
EXECUTED_TRACK = "executed answers"
_MAX_NAME_LENGTH = 200


@dataclass(frozen=True, eq=False)
class SolverRun:
    """The scored rows of one strategy and model."""

    path: Path  # The run directory, or the file.
    strategy: str
    model: str
    track: str  # "reading", "skills", "execution" or `EXECUTED_TRACK`.
    rows: list[RowRecord]
    is_ceiling: bool
    image_budget: int | None  # The most images that a memory may hold: 0 if it holds none, and None if unknown.
    notes: Sequence[str]
    settings: Mapping[str, object] = field(default_factory=dict)
    record: RunRecord | None = None  # None for a file.

    @classmethod
    def from_finished_run(cls, finished: FinishedRun) -> Self:
        method = finished.run.method
        return cls(
            path=finished.directory,
            strategy=finished.run.strategy,
            model=method.model,
            track=method.track,
            rows=finished.rows,
            is_ceiling=finished.run.is_ceiling,
            image_budget=method.images if any(row.image_count for row in finished.rows) else 0,
            notes=finished.run.notes,
            settings=method.model_dump(exclude={"model", "track"}),
            record=finished.run,
        )


def load_solver_runs(paths: Iterable[Path | str], index: DatasetIndex | None = None) -> list[SolverRun]:
    """Return the runs in `paths`: output directories of `datagen eval`, answer files and rollout files.

    Files are graded on the dataset of `index`. It also supplies the `details` that a stored run lacks.
    """
    runs_by_path: dict[Path, SolverRun] = {}
    for path in map(expand_user_path, paths):
        for run in _load_path(path, index):
            runs_by_path.setdefault(run.path.resolve(), run)
    return rename_ambiguous_files(list(runs_by_path.values()))


def has_solver_runs(directory: Path) -> bool:
    """Return whether `directory` is the output directory of `datagen eval`, or one run's directory within it."""
    return (directory / RUN_FILE).is_file() or any(directory.glob(f"*/*/{ANSWERS_FILE}"))


def rename_ambiguous_files(runs: Sequence[SolverRun]) -> list[SolverRun]:
    """Return `runs`, in which a file that answers a row under another run's name is named by its path instead."""

    def get_keys(run: SolverRun) -> set[tuple[str, ...]]:
        return {(run.strategy, run.model, run.track, row.family, row.cue) for row in run.rows}

    key_counts = Counter(key for run in runs for key in get_keys(run))
    return [
        replace(run, strategy=str(run.path))
        if run.record is None and any(key_counts[key] > 1 for key in get_keys(run))
        else run
        for run in runs
    ]


def _load_path(path: Path, index: DatasetIndex | None) -> Iterator[SolverRun]:
    if not path.exists():
        raise UserError(f"{path} does not exist; give the --out of `datagen eval`, an answer file or a rollout file")
    if not path.is_dir():
        files = [path]
    elif (path / RUN_FILE).is_file():
        yield _add_missing_details(SolverRun.from_finished_run(FinishedRun.load(path)), index)
        return
    elif any(path.glob(f"*/*/{RUN_FILE}")) or not (files := sorted(path.glob(f"*/*/{ANSWERS_FILE}"))):
        for finished in load_finished_runs([path]):
            yield _add_missing_details(SolverRun.from_finished_run(finished), index)
        return
    if index is None:
        raise UserError(f"{files[0]} holds answers without scores; add --dataset ROOT, the dataset that it answers")
    yield from (load_answer_file(file, index) for file in files)


def load_answer_file(path: Path, index: DatasetIndex, row_filter: RowFilter | None = None) -> SolverRun:
    """Grade the answers or rollouts at `path` on the rows that `datagen grade` selects with `row_filter`."""
    strategy, model = _get_names_from_path(path)
    predictions = read_predictions(index, path, strategy)
    if not any(prediction.status != "unreadable" for prediction in predictions.by_query_id.values()):
        reason = "".join(f" (line {issue.line}: {issue.detail})" for issue in predictions.issues[:1])
        raise UserError(f"{path} has no readable answer to a row of {index.dataset.root}{reason}")
    row_filter = row_filter or RowFilter()
    scored_rows = score_rows(index, predictions, select_rows_to_grade(index, predictions, row_filter), row_filter)
    strategy = _get_declared_name(predictions, "strategy", path) or strategy
    track = EXECUTED_TRACK if GROUND_TRUTH_NOTE in predictions.notes else predictions.track
    notes = [*index.notes, *(f"{strategy}: {note:.300}" for note in predictions.notes)]
    if predictions.issues:
        notes.append(f"{path.name} has {format_count(len(predictions.issues), 'bad line')}, which datagen grade lists.")
    return SolverRun(
        path=path,
        strategy=strategy,
        model=_get_declared_name(predictions, "model", path) or model,
        track=track,
        rows=[_create_row_record(scored) for scored in scored_rows],
        is_ceiling=any(value is True for value in _get_field_values(predictions, "privileged")),
        image_budget=_get_declared_budget(predictions, path),
        notes=notes,
    )


def _get_names_from_path(path: Path) -> tuple[str, str]:
    """Return the default strategy and model of the file at `path`. Those of `datagen eval` are its directories."""
    directory = path.absolute().parent
    if path.name == ANSWERS_FILE and any((directory / name).is_file() for name in (RUN_FILE, PROVENANCE_FILE)):
        return directory.name, directory.parent.name
    return path.stem, FILE_MODEL


def _get_field_values(predictions: Predictions, name: str) -> list[object]:
    values = (prediction.fields.get(name) for prediction in predictions.by_query_id.values())
    return [value for value in values if value is not None]


def _get_declared_name(predictions: Predictions, name: str, path: Path) -> str | None:
    """Return the value that the lines of `predictions` give for the field `name`, or None if they give none."""
    values = sorted({str(value).strip()[:_MAX_NAME_LENGTH] for value in _get_field_values(predictions, name)} - {""})
    if len(values) > 1:
        raise UserError(f"{path} has both {name}={values[0]!r} and {values[1]!r}; give one file for each solver")
    return values[0] if values else None


def _get_declared_budget(predictions: Predictions, path: Path) -> int | None:
    counts = []
    for value in _get_field_values(predictions, "image_count"):
        text = str(value).strip().removesuffix(".0")
        if not text.isdecimal() or len(text) > 9:
            raise UserError(f"{path} has image_count={value!r:.40}; give the number of images in the row's memory")
        counts.append(int(text))
    return max(counts, default=None)


def _create_row_record(scored: ScoredRow) -> RowRecord:
    row = scored.row
    response = scored.prediction.response
    return RowRecord(
        query_id=row.query_id,
        dataset_id=row.dataset_id,
        family=row.family,
        memory=[],
        replies=[],
        status=scored.status,
        answer=None if response is None else response.model_dump(mode="json"),
        reasoning=scored.prediction.reasoning,
        scores=scored.score.scores,
        primary_metric=scored.primary_metric,
        chance=dict(scored.score.chance),
        unmatched=scored.score.unmatched_phrases,
        covered=None,
        **{axis: scored.axes[axis] for axis in ("cue", "group", "level")},
        cluster=scored.cluster,
        context_s=row.context_frames[1] / FPS,
        details=RowDetails.from_scored_row(scored),
    )


def _add_missing_details(run: SolverRun, index: DatasetIndex | None) -> SolverRun:
    """Return `run` with `details` for the rows of the dataset of `index` that have none. Stored scores are kept."""
    if index is None:
        return run
    records_by_repeat = defaultdict(list)
    for record in run.rows:
        row = None if record.details else index.find_row(record.query_id)
        if row and row.dataset_id == record.dataset_id:
            records_by_repeat[record.repeat].append(record)
    details = {
        (query_id, repeat): row_details
        for repeat, records in records_by_repeat.items()
        for query_id, row_details in _compute_details(index, run, records)
    }
    rows = [
        record.model_copy(update={"details": record.details or details.get((record.query_id, record.repeat))})
        for record in run.rows
    ]
    return replace(run, rows=rows)


def _compute_details(
    index: DatasetIndex, run: SolverRun, records: Collection[RowRecord]
) -> Iterator[tuple[str, RowDetails]]:
    lines = [{**record.answer, "query_id": record.query_id} for record in records if record.answer]
    predictions = read_predictions(index, lines, run.strategy)
    predictions.track = "reading" if run.track == "reading" else "execution"
    for scored in score_rows(index, predictions, [index.get_row(record.query_id) for record in records], RowFilter()):
        yield scored.row.query_id, RowDetails.from_scored_row(scored)
