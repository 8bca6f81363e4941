"""The checks of the reference release that need only rows, and the check of its videos."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from datagen.core.check import check, check_equal, check_fields_equal
from datagen.dataset import layout
from datagen.dataset.parsing import CorruptFileError
from datagen.dataset.reader import EpisodeReader
from datagen.dataset.schema import compute_budget_steps
from datagen.dataset.video import decode_frames
from resume_gen.schema import ResumeRow

_ABLATION_FIELDS = ("query_id", "cue", "role", "query", "source_digest")


@check("row_schema", "line")
def check_row_schema(error: CorruptFileError | None) -> Iterator[str]:
    """Every line is a row with the fields of the reference release."""
    if error:
        yield error.problem


@check("unique_ids", "line")
def check_unique_id(row: ResumeRow, id_counts: Counter[str]) -> Iterator[str]:
    """No two lines have the same `query_id`."""
    if id_counts[row.query_id] > 1:
        yield f"{id_counts[row.query_id]} lines have this query_id"


@check("oracle_completed", "row")
def check_oracle_completed(row: ResumeRow) -> Iterator[str]:
    """The oracle completed every pending task, and `oracle.unit_order` has all `r_total` units."""
    oracle = row.oracle
    unit_count = len(oracle.unit_order)
    if oracle.completed != [True] * len(row.pending) or unit_count != row.axes.r_total:
        completed = str(oracle.completed).lower()
        yield f"oracle.completed is {completed}, and unit_order has {unit_count} of {row.axes.r_total} units"


@check("oracle_steps", "row")
def check_oracle_steps(row: ResumeRow) -> Iterator[str]:
    """The oracle took at least one step, so that `budget_steps` reflects the remaining work."""
    if row.oracle.steps <= 0:
        yield f"oracle.steps is {row.oracle.steps}, and budget_steps is {row.budget_steps}"


@check("supply_total", "row")
def check_supply_total(row: ResumeRow) -> Iterator[str]:
    """In every object task, `on + at + off` is `n + k_src`."""
    for slot in row.pending:
        supply = slot.supply_detail
        k_src = slot.pre_existing.src
        if supply and k_src is not None and supply.on + supply.at + supply.off != slot.n + k_src:
            yield (
                f"{slot.task_id} has on + at + off = {supply.on} + {supply.at} + {supply.off}, "
                f"but n + k_src = {slot.n} + {k_src}"
            )


@check("fetch_scope", "row")
def check_fetch_scope(row: ResumeRow) -> Iterator[str]:
    """`axes.fetch_scope` is set if and only if `axes.interference` has a `fetch_one`."""
    if ("fetch_one" in row.axes.interference) != (row.axes.fetch_scope is not None):
        yield f"axes.fetch_scope is {row.axes.fetch_scope or 'null'}, and axes.interference is {row.axes.interference}"


@check("budget", "row")
def check_budget(row: ResumeRow) -> Iterator[str]:
    """`budget_steps` is max(400, floor(1.5 * `oracle.steps`))."""
    yield from check_equal("budget_steps", row.budget_steps, compute_budget_steps(row.oracle.steps))


@check("remaining", "row")
def check_remaining(row: ResumeRow) -> Iterator[str]:
    """r = n - m >= 1, and `done_units` has m units."""
    for slot in row.pending:
        if not 1 <= slot.r == slot.n - slot.m or len(slot.done_units) != slot.m:
            yield f"{slot.task_id} has n {slot.n}, m {slot.m}, r {slot.r} and {len(slot.done_units)} done_units"


@check("commands", "row")
def check_commands(row: ResumeRow) -> Iterator[str]:
    """A command started every pending task, and no command or finished unit lies after the cut."""
    start_commands = {(command.task_id, command.text) for command in row.commands if command.kind == "task_start"}
    for slot in row.pending:
        if (slot.task_id, slot.utterance) not in start_commands:
            yield f"no task_start command of {slot.task_id} has its utterance"
    frames = [command.frame for command in row.commands]
    frames += [unit.frame for slot in row.pending for unit in slot.done_units]
    if max(frames, default=0) > row.context_frames[1]:
        yield f"a command or unit is at frame {max(frames)}, after the cut at {row.context_frames[1]}"


@check("axes", "row")
def check_axes(row: ResumeRow) -> Iterator[str]:
    """`kind` and `axes` follow from `pending`."""
    expected = {
        "kind": "multi" if len(row.pending) > 1 else "resume1",
        "axes.n_pending": len(row.pending),
        "axes.r_total": sum(slot.r for slot in row.pending),
        "axes.k_dst": [slot.pre_existing.dst for slot in row.pending],
    }
    yield from check_fields_equal(row, expected)


ROW_CHECKS = (
    check_oracle_completed,
    check_oracle_steps,
    check_supply_total,
    check_fetch_scope,
    check_budget,
    check_remaining,
    check_commands,
    check_axes,
)


@check("siblings_equal", "row")
def check_ablation(ablation: ResumeRow, rows_by_id: Mapping[str, ResumeRow]) -> Iterator[str]:
    """An ablation equals a main row in all but `query_id`, `cue`, `role` and `query`."""
    row = rows_by_id.get(ablation.query_id.removesuffix(f":{ablation.cue}"))
    if row is None:
        yield f"{layout.QUERIES_FILE} has no main row for it"
        return
    shared_fields = {name: value for name, value in vars(row).items() if name not in _ABLATION_FIELDS}
    yield from check_fields_equal(ablation, shared_fields)


@check("videos", "episode")
def check_videos(reader: EpisodeReader, rows: Sequence[ResumeRow]) -> Iterator[str]:
    """Every video that is present has 25 frames per second, and the frame of each cut."""
    cut_frames = sorted({row.context_frames[1] for row in rows})
    try:
        for camera in reader.load_video_info():
            list(decode_frames(reader.directory / layout.get_video_path(camera), cut_frames))
    except CorruptFileError as error:
        yield f"{error.path.name}: {error.problem.partition(';')[0]}"  # Drops the advice to render it again.
