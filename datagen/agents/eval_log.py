"""Scores a finished run, and writes its result files."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from datagen.agents.question_answering import RowOutput
from datagen.agents.records import (
    ANSWERS_FILE,
    ROWS_FILE,
    RUN_FILE,
    FinishedRun,
    RowRecord,
    RunRecord,
    StoredFrame,
    StoredPart,
    list_stored_images,
)
from datagen.constants import FPS
from datagen.dataset.schema import Row
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.predictions import Predictions, read_predictions
from datagen.evaluation.row_filter import RowFilter
from datagen.evaluation.row_reports import RowDetails
from datagen.evaluation.scoring import ScoredRow, score_rows
from datagen.planning.episode_plan import CHORE_COMMAND_KIND
from datagen.utils.files import open_atomic


def write_eval_log(
    index: DatasetIndex, directory: Path, run: RunRecord, outputs: Sequence[RowOutput], row_filter: RowFilter
) -> list[Predictions]:
    """Score `outputs`, write the result files of `run` to `directory`, and return the predictions of each repeat."""
    outputs_by_repeat: dict[int, list[RowOutput]] = defaultdict(list)
    for output in sorted(_add_sequence_agreement(outputs), key=lambda output: (output.repeat, output.query_id)):
        outputs_by_repeat[output.repeat].append(output)
    texts_by_path: dict[Path, str] = {}
    repeat_predictions = []
    records = []
    for repeat, repeat_outputs in outputs_by_repeat.items():
        lines = [output.answer_line for output in repeat_outputs]
        predictions = read_predictions(index, lines, run.strategy)
        repeat_predictions.append(predictions)
        scored_rows = score_rows(
            index, predictions, [index.get_row(output.query_id) for output in repeat_outputs], row_filter
        )
        records += [
            _create_row_record(index, output, scored_row)
            for output, scored_row in zip(repeat_outputs, scored_rows, strict=True)
        ]
        file = directory / _get_answer_file_name(repeat)
        texts_by_path[file] = "".join(f"{json.dumps(line)}\n" for line in lines)
    records = _merge_stored_chance(index, directory, records, row_filter)
    texts_by_path[directory / ROWS_FILE] = "".join(f"{json.dumps(record.model_dump())}\n" for record in records)
    texts_by_path[directory / RUN_FILE] = run.model_dump_json(indent=1) + "\n"
    _replace_files(texts_by_path)
    return repeat_predictions


def write_unscored_answers(directory: Path, run: RunRecord, outputs: Sequence[RowOutput]) -> Path:
    """Write the answers to a hidden test set to `directory`, and return the file, which is complete as a submission."""
    solver = {"strategy": run.strategy, "model": run.method.model}
    lines = []
    for output in sorted(outputs, key=lambda output: output.query_id):
        answer = {key: value for key, value in output.answer_line.items() if key != "dataset_id"}
        lines.append(answer | solver | {"image_count": len(list_stored_images(output.memory))})
    _replace_files({directory / ANSWERS_FILE: "".join(f"{json.dumps(line)}\n" for line in lines)})
    return directory / ANSWERS_FILE


def _merge_stored_chance(
    index: DatasetIndex, directory: Path, records: Sequence[RowRecord], row_filter: RowFilter
) -> list[RowRecord]:
    """Return `records`, where a row has chance levels only if some run selected it independently of its answer.

    `row_filter` decides that for the rows that it matches, and the records stored in `directory` for earlier runs.
    """
    stored_records = FinishedRun.load(directory).rows if (directory / RUN_FILE).exists() else []
    chance_by_id = {record.query_id: record.chance for record in stored_records}
    selected_ids = {row.query_id for row in index.select_rows(row_filter)}
    for record in records:
        if record.query_id in selected_ids and record.chance:
            chance_by_id[record.query_id] = record.chance
    return [record.model_copy(update={"chance": chance_by_id.get(record.query_id, {})}) for record in records]


def _replace_files(texts_by_path: dict[Path, str]) -> None:
    """Write all changed files under temporary names before renaming any, in order, so that a full disk changes none."""
    with ExitStack() as stack:
        for path, text in reversed(texts_by_path.items()):
            if not path.exists() or path.read_bytes() != text.encode():
                file = stack.enter_context(open_atomic(path))
                file.write(text.encode())
                file.flush()


def _get_answer_file_name(repeat: int) -> str:
    return ANSWERS_FILE.replace(".", f".{repeat + 1}.") if repeat else ANSWERS_FILE


def _add_sequence_agreement(outputs: Sequence[RowOutput]) -> Iterator[RowOutput]:
    """Yield `outputs` with the score `same_sequence`: the fraction of a row's other repeats with identical calls."""
    repeat_counts = Counter(output.query_id for output in outputs)
    sequence_counts = Counter((output.query_id, output.valid_calls) for output in outputs)
    for output in outputs:
        other_repeat_count = repeat_counts[output.query_id] - 1
        if other_repeat_count:
            agreement = (sequence_counts[output.query_id, output.valid_calls] - 1) / other_repeat_count
            output = output._replace(extra_scores={**output.extra_scores, "same_sequence": agreement})
        yield output


def _create_row_record(index: DatasetIndex, output: RowOutput, scored_row: ScoredRow) -> RowRecord:
    row = scored_row.row
    return RowRecord(
        query_id=row.query_id,
        dataset_id=row.dataset_id,
        family=row.family,
        memory=output.memory,
        replies=output.replies,
        status=scored_row.status,
        answer=output.answer_line if scored_row.status == "answered" else None,
        scores={**scored_row.score.scores, **output.extra_scores},
        primary_metric=scored_row.primary_metric,
        repeat=output.repeat,
        reasoning=output.answer_line.get("reasoning"),
        chance=dict(scored_row.score.chance),
        unmatched=scored_row.score.unmatched_phrases,
        covered=_covers_finished_units(index, row, output.memory),
        **{axis: scored_row.axes[axis] for axis in ("cue", "group", "level")},
        cluster=scored_row.cluster,
        context_s=row.context_frames[1] / FPS,
        details=RowDetails.from_scored_row(scored_row),
    )


def _covers_finished_units(index: DatasetIndex, row: Row, memory: Sequence[StoredPart]) -> bool | None:
    """Return whether `memory` has a frame of every finished unit except chores, or None if that is unknown."""
    frames = [image.frame for image in list_stored_images(memory) if isinstance(image, StoredFrame)]
    if not frames or index.is_external:
        return None
    subtasks = index.load_subtasks(row)
    cut_frame = row.context_frames[1]
    chore_ids = {command.task_id for command in subtasks.commands if command.kind == CHORE_COMMAND_KIND}
    units = (unit for unit in subtasks.subtasks if unit.end_frame < cut_frame and unit.task_id not in chore_ids)
    return all(any(unit.start_frame <= frame <= unit.end_frame for frame in frames) for unit in units)
