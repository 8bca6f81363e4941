"""Ranks submitted answer files on one dataset. The result has no row's answer, so it can be published."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from pydantic import BaseModel

from datagen.agents.records import ANSWERS_FILE, RowRecord
from datagen.agents.solver_runs import FILE_MODEL, SolverRun, load_answer_file
from datagen.errors import UserError
from datagen.evaluation.aggregation import ScoreSample, ScoreTable
from datagen.evaluation.dataset_index import MAIN_CUE, MAIN_GROUP, DatasetIndex
from datagen.evaluation.row_filter import RowFilter
from datagen.reporting.run_labels import PRIVILEGED_MARK
from datagen.reporting.schema import Estimate
from datagen.reporting.significance import SIGNIFICANCE_LEVEL, apply_holm_correction, compute_paired_difference
from datagen.reporting.tables import Cell, Section, TextTable, format_estimate, format_fraction

logger = logging.getLogger(__name__)

OVERALL_BOARD = "all families"
_ANSWER_SUFFIXES = (".jsonl", ".json")


class LeaderboardEntry(BaseModel, frozen=True):
    rank: int | None  # None for a ceiling.
    is_tied: bool
    name: str
    model: str | None
    file: str  # Relative to the directory of submissions.
    score: Estimate
    image_budget: int | None  # As the file declares it.
    unanswered: int  # The rows that are missing, unreadable or abstained from.


class Board(BaseModel, frozen=True):
    title: str
    chance: float | None
    entries: list[LeaderboardEntry]


class Leaderboard(BaseModel, frozen=True):
    dataset_ids: list[str]
    boards: list[Board]
    rejected: list[str]  # The files that could not be ranked.


def build_leaderboard(directory: Path, index: DatasetIndex) -> Leaderboard:
    """Grade every submission in `directory` on all main rows of `index`, and rank them overall and by family."""
    row_filter = RowFilter.from_axes(family=index.dataset.families, cue=MAIN_CUE, group=MAIN_GROUP)
    families = list(dict.fromkeys(row.family for row in index.require_rows(row_filter)))
    runs = []
    rejected = []
    for path in _list_submissions(directory):
        try:
            run = load_answer_file(path, index, row_filter)
            if run.track != "reading":
                raise UserError(f"{path} holds rollouts, whose verdicts cannot be checked; submit answers")
        except UserError as error:
            logger.warning("not ranked: %s", error)
            rejected.append(path.relative_to(directory).as_posix())
            continue
        relative_path = path.relative_to(directory)
        # A submission's directory names it better than the fixed name of its file does.
        is_unnamed = run.strategy == Path(ANSWERS_FILE).stem and len(relative_path.parts) > 1
        runs.append(replace(run, path=relative_path, strategy=path.parent.name if is_unnamed else run.strategy))
    if not runs:
        raise UserError(f"{directory} holds no answer file (*.jsonl or *.json) for {index.dataset.root}")
    boards = [_rank_runs(OVERALL_BOARD, runs)] if len(families) > 1 else []
    for family in families:
        family_runs = [replace(run, rows=[row for row in run.rows if row.family == family]) for run in runs]
        boards.append(_rank_runs(family, family_runs))
    return Leaderboard(dataset_ids=sorted({row.dataset_id for row in runs[0].rows}), boards=boards, rejected=rejected)


def _list_submissions(directory: Path) -> list[Path]:
    if not directory.is_dir():
        raise UserError(f"--leaderboard needs a directory of answer files, and {directory} is not one")
    files = [path for path in directory.iterdir() if path.suffix.lower() in _ANSWER_SUFFIXES and path.is_file()]
    return sorted({*(path for path in files if not path.name.startswith(".")), *directory.rglob(ANSWERS_FILE)})


def _rank_runs(title: str, runs: Sequence[SolverRun]) -> Board:
    """Rank `runs`. An entry's rank is 1 plus the number of entries that are significantly better."""
    tables = {run: ScoreTable(list(map(_create_sample, run.rows))).summarize_samples() for run in runs}
    ordered = sorted(runs, key=lambda run: -tables[run].shares["solved"])
    competitors = [run for run in ordered if not run.is_ceiling]
    comparisons = [
        (worse, compute_paired_difference(better.rows, worse.rows, worse.strategy, worse.model).test)
        for better, worse in combinations(competitors, 2)
    ]
    apply_holm_correction(test for _, test in comparisons)
    ranks = dict.fromkeys(competitors, 1)
    for worse, test in comparisons:
        ranks[worse] += test.corrected_p < SIGNIFICANCE_LEVEL
    # A noisy entry can have fewer entries significantly above it than a higher one has. It never ranks ahead of it.
    for position, run in enumerate(competitors[1:]):
        ranks[run] = max(ranks[run], ranks[competitors[position]])
    entries = [
        LeaderboardEntry(
            rank=ranks.get(run),
            is_tied=list(ranks.values()).count(ranks.get(run, 0)) > 1,
            name=run.strategy + PRIVILEGED_MARK if run.is_ceiling else run.strategy,
            model=None if run.model == FILE_MODEL else run.model,
            file=run.path.as_posix(),
            score=Estimate.from_summary(tables[run], "solved"),
            image_budget=run.image_budget,
            unanswered=sum(row.status != "answered" for row in run.rows),
        )
        for run in ordered
    ]
    return Board(title=title, chance=tables[runs[0]].chance.get("solved"), entries=entries)


def _create_sample(row: RowRecord) -> ScoreSample:
    chance = {"solved": row.chance[row.primary_metric]} if row.primary_metric in row.chance else {}
    return ScoreSample.from_values(row.cluster, {"solved": row.primary_score}, chance)


def build_leaderboard_sections(leaderboard: Leaderboard) -> list[Section]:
    sections = []
    for board in leaderboard.boards:
        rows = [
            [
                Cell("" if entry.rank is None else f"{entry.rank}{' (tie)' if entry.is_tied else ''}"),
                Cell(entry.name),
                Cell(entry.model or ""),
                Cell(format_estimate(entry.score), entry.rank == 1),
                Cell("not stated" if entry.image_budget is None else str(entry.image_budget)),
                Cell(str(entry.unanswered)),
                Cell(entry.file),
            ]
            for entry in board.entries
        ]
        title = f"Rows solved, of {board.entries[0].score.rows:,}"
        if board.chance is not None:
            title += f" (chance {format_fraction(board.chance)})"
        header = ["rank", "entry", "model", "score", "images in memory", "unanswered", "file"]
        sections.append(Section(board.title, [TextTable(title, header, rows)]))
    return sections


def get_leaderboard_notes(leaderboard: Leaderboard) -> list[str]:
    notes = [
        f"Every entry is graded on all main rows of dataset {', '.join(leaderboard.dataset_ids)}, controls aside. "
        "A row without an answer is wrong. Intervals are 95%, from resampling whole episodes.",
        "An entry's rank is 1 plus the number of entries that are significantly better, and never ahead of an entry "
        "with a higher score. The test is a paired permutation test by episode, corrected for all pairs in a table "
        f"by Holm's method, at {SIGNIFICANCE_LEVEL}.",
        "Names and memory budgets are as the files declare them, and are not verified.",
    ]
    if any(entry.rank is None for entry in leaderboard.boards[0].entries):
        notes.append(f"{PRIVILEGED_MARK} uses privileged information, and is not ranked.")
    return [*notes, *(f"{file} could not be graded, and is not ranked." for file in leaderboard.rejected)]
