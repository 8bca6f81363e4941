"""Checks the order and timing of commands, stints, cuts and rows."""

from collections.abc import Iterator

from datagen.constants import FPS
from datagen.core.check import check, check_equal
from datagen.planning.episode_plan import CHORE_COMMAND_KIND
from resume_gen.checks.episode import ResumeEpisodeUnderCheck
from resume_gen.schema import STOP_FOR_CHORES_KIND

_UNSCALED_TIME_FRACTION = 0.4  # In revisions 2 to 4, this fraction of a stint did not get shorter at a pace below 1.


@check("schedule", "episode")
def check_schedule(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """The robot switches work only on a command, in the variant's order, and every stint completes a unit."""
    subtasks = episode.subtasks
    variant = episode.variant
    blocks = episode.blocks
    yield from check_equal("the block order", tuple(task_id for task_id, _ in blocks), variant.block_ids)
    expected: list[tuple[int, str, str | None, str | None]] = []
    frame = 1
    current_task_id = None
    started_ids = set()
    for task_id, units in blocks:
        if task_id in episode.errands_by_id:
            expected.append((frame, "stop_errand", current_task_id, task_id))
            yield from check_equal(f"{task_id}.interrupts", episode.errands_by_id[task_id].interrupts, current_task_id)
        else:
            expected.append((frame, "resume" if task_id in started_ids else "task_start", task_id, None))
            yield from check_equal(f"the first frame of {units[0].unit_id}", units[0].start_frame, frame)
            current_task_id = task_id
            started_ids.add(task_id)
        frame = episode.get_frame_after(units[-1])
        if frame > units[-1].end_frame + 1:
            expected.append((units[-1].end_frame + 1, STOP_FOR_CHORES_KIND, current_task_id, None))
    actual_commands = [
        (command.frame, command.kind, command.task_id, command.errand)
        for command in subtasks.commands
        if command.kind != CHORE_COMMAND_KIND
    ]
    yield from check_equal("the number of commands", len(actual_commands), len(expected))
    for actual_command, expected_command in zip(actual_commands, expected, strict=False):
        yield from check_equal("a command's frame, kind, task and errand", actual_command, expected_command)
    for task in subtasks.tasks:
        units = episode.get_units(task.task_id)
        ids = [f"{task.task_id.lower()}u{index}" for index in range(min(len(units), task.n))]
        yield from check_equal(f"the units of {task.task_id}", [unit.unit_id for unit in units], ids)
    unfinished = [task.task_id for task in episode.get_pending_tasks(frame)]
    low, high = episode.config.interruptions
    if not variant.is_free:
        yield from check_equal("the unfinished tasks", unfinished, variant.unfinished_task_ids)
    elif not unfinished or not low <= len(variant.errand_ids) <= high:
        yield f"{unfinished} are unfinished after {len(variant.errand_ids)} interruptions; expected {low} to {high}"
    for errand_id in episode.errands_by_id:
        yield from check_equal(f"the unit of {errand_id}", episode.get_units(errand_id)[0].unit_id, errand_id.lower())


@check("stint_lengths", "episode", since_revision=2)
def check_stint_lengths(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """In revisions 2 to 4 a balanced stint lasts its sampled duration. Otherwise the robot never waits."""
    is_padded = episode.config.timing == "balanced" and episode.run.revision <= 4
    stints = [units for task_id, units in episode.blocks if task_id in episode.tasks_by_id]
    lengths = [units[-1].end_frame + 1 - units[0].start_frame for units in stints]
    pace = episode.run.config.pace
    time_scale = max(pace, _UNSCALED_TIME_FRACTION + (1 - _UNSCALED_TIME_FRACTION) * pace)
    sampled_lengths = [round(seconds * FPS * time_scale) for seconds in episode.subtasks.stints_s or ()]
    yield from check_equal("the frames that `stints_s` gives the stints", sampled_lengths, lengths if is_padded else [])
    if not is_padded and any(segment.kind == "wait" for unit in episode.get_units() for segment in unit.segments):
        yield f"the robot waits, though the run has timing={episode.config.timing} and revision {episode.run.revision}"


@check("cuts", "episode")
def check_cuts(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """A cut follows each unit, stop and errand, at the frame of `states/index.json`, and counts the units before it."""
    expected = []
    for unit in episode.get_units():
        if unit.task_id in episode.errands_by_id:
            expected.append((unit.start_frame, "stop"))
            expected.append((episode.get_frame_after(unit), "errand_end"))
        else:
            expected.append((episode.get_frame_after(unit), "unit"))
    yield from check_equal("the number of cuts", len(episode.subtasks.cuts), len(expected))
    for index, (cut, frame_and_site) in enumerate(zip(episode.subtasks.cuts, expected, strict=False)):
        yield from check_equal(
            "a cut's id, frame and site", (cut.cut_id, cut.frame, cut.site), (f"cut_{index:02}", *frame_and_site)
        )
        yield from check_equal(
            f"the frame of {cut.cut_id} in states/index.json", episode.state_frames[cut.cut_id], cut.frame
        )
        done = {task_id: len(episode.get_units(task_id, cut.frame)) for task_id in episode.tasks_by_id}
        yield from check_equal(f"{cut.cut_id}.done", cut.done, done)


@check("rows_asked", "episode")
def check_rows_asked(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """A kept or dropped row follows each stint that the variant queries, and no other."""
    stints = [
        episode.blocks[index][1] for index in episode.variant.queried_block_indices if index < len(episode.blocks)
    ]
    rows = sorted(episode.candidate_rows, key=lambda row: episode.state_frames[row.state_id])
    yield from check_equal("the number of rows", len(rows), len(stints))
    for row, stint in zip(rows, stints, strict=False):
        task_units = [
            unit
            for unit in episode.get_units(before_frame=episode.state_frames[row.state_id])
            if unit.task_id in episode.tasks_by_id
        ]
        if not task_units or task_units[-1] is not stint[-1]:
            yield f"{row.query_id} does not follow {stint[-1].unit_id}"
