"""Recomputes the labels of a row from the episode's units and commands."""

from collections.abc import Iterator

from datagen.constants import FPS
from datagen.core.check import check, check_equal, check_fields_equal
from resume_gen.checks.episode import ResumeEpisodeUnderCheck
from resume_gen.checks.tasks_and_errands import compute_fetch_scope
from resume_gen.schema import FinishedTask, FinishedUnit, ResumeRow, Slot, SpareCounts, SupplyCounts, TaskEntry

_OBJECT_FIELDS = ("remaining_supply", "supply_detail", "baseline_seen", "visible")
_COPIED_FIELDS = ("type", "n", "n_stated", "utterance", "container", "src_surface", "dst_surface", "appliance")


@check("row_cut", "row")
def check_row_cut(row: ResumeRow, episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """A row has the id, frame, site and `pending` of its cut in `subtasks.json`."""
    cut = episode.cuts_by_id[row.state_id]
    yield from check_fields_equal(row, {"cut_id": cut.cut_id, "cut_site": cut.site, "context_frames": (0, cut.frame)})
    yield from check_equal("the number of pending tasks", len(row.pending), len(cut.pending))
    for slot, original in zip(row.pending, cut.pending, strict=False):
        yield from check_fields_equal(slot, vars(original), f"{slot.task_id}.")


@check("commands", "row")
def check_commands(row: ResumeRow, episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """`commands` are exactly those before the cut."""
    expected_commands = episode.get_commands_before(episode.state_frames[row.state_id])
    yield from check_equal(
        "the commands' frames",
        [command.frame for command in row.commands],
        [command.frame for command in expected_commands],
    )
    for actual, expected_item in zip(row.commands, expected_commands, strict=False):
        yield from check_fields_equal(actual, vars(expected_item), "a command's ")


@check("pending", "episode")
def check_pending(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """`pending`, in rows and cuts, follows from the units before the cut: m, `done_units`, `gap_s`, supply, rooms."""
    for name, state_id, slots in episode.pending_slot_lists:
        frame = episode.state_frames[state_id]
        unfinished_ids = [task.task_id for task in episode.get_pending_tasks(frame)]
        yield from check_equal(f"{name}: pending", [slot.task_id for slot in slots], unfinished_ids)
        for slot in slots:
            if slot.task_id in unfinished_ids:
                expected = _compute_expected_slot(episode.tasks_by_id[slot.task_id], frame, episode)
                yield from check_fields_equal(slot, expected, f"{name}: {slot.task_id}.")


def _compute_expected_slot(task: TaskEntry, frame: int, episode: ResumeEpisodeUnderCheck) -> dict[str, object]:
    """Return the fields that a slot of `task` must have at `frame`."""
    units = episode.get_units(task.task_id, frame)
    furniture_by_name = episode.house.furniture_by_name
    source_count = None if task.k_src is None else task.n + task.k_src - len(units)
    return {name: getattr(task, name) for name in _COPIED_FIELDS} | {
        "m": len(units),
        "r": task.n - len(units),
        "done_units": [FinishedUnit(unit=i, obj=unit.obj, frame=unit.end_frame) for i, unit in enumerate(units)],
        "start_frame": units[0].start_frame,
        "gap_s": round((frame - units[-1].end_frame) / FPS, 1),
        "room": furniture_by_name[task.target].room if task.target else None,
        "src_room": furniture_by_name[task.src_surface].room if task.src_surface else None,
        "visited_rooms": task.rooms and task.rooms[: len(units)],
        "pre_existing": SpareCounts(dst=task.k_dst, dst_planned=task.k_dst, src=task.k_src),
        "remaining_supply": source_count,
        "supply_detail": None if source_count is None else SupplyCounts(on=source_count, at=len(units), off=0),
    }


@check("remaining", "row")
def check_remaining(row: ResumeRow, episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """r = n - m >= 1. After s stints m >= s, and at least two values of m are consistent with the commands."""
    for slot in row.pending:
        stint_count = sum(
            command.task_id == slot.task_id and command.kind in ("task_start", "resume") for command in row.commands
        )
        possible_m_count = slot.n - stint_count + int(episode.variant.is_free)
        if slot.r != slot.n - slot.m or not 1 <= stint_count <= slot.m < slot.n or possible_m_count < 2:
            yield f"{slot.task_id} has n {slot.n}, m {slot.m} and r {slot.r} after {stint_count} stints"


@check("supply_fields", "episode")
def check_supply_fields(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """Object tasks have a supply, spares and `visible`, and presses and visits have none."""
    for owner_id, _, slots in episode.pending_slot_lists:
        for slot in slots:
            values = {name: getattr(slot, name) for name in _OBJECT_FIELDS} | vars(slot.pre_existing)
            is_object_task = bool(episode.tasks_by_id[slot.task_id].actors)
            for name, value in values.items():
                if (value is None) == is_object_task:
                    yield f"{owner_id}: {slot.task_id}, a {slot.type}, has {'no' if is_object_task else 'a'} {name}"


@check("finished", "row")
def check_finished(row: ResumeRow, episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """`finished` is every errand and task that ended before the cut, each marked done."""
    expected = []
    for unit in episode.get_units(before_frame=episode.state_frames[row.state_id]):
        if errand := episode.errands_by_id.get(unit.task_id):
            expected.append(
                FinishedTask(task_id=unit.task_id, type=errand.type, target=errand.target, text=errand.text)
            )
            continue
        task = episode.tasks_by_id[unit.task_id]
        if len(episode.get_units(unit.task_id, unit.end_frame + 1)) == task.n:
            expected.append(FinishedTask(task_id=unit.task_id, type=task.type, target=task.target, text=task.utterance))
    yield from check_equal("finished", [item.task_id for item in row.finished], [item.task_id for item in expected])
    for actual, expected_item in zip(row.finished, expected, strict=False):
        yield from check_fields_equal(actual, vars(expected_item), f"finished {actual.task_id}.")


@check("axes", "row")
def check_axes(row: ResumeRow, episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """`kind` and `axes` follow from `pending` and the units, with `fetch_scope` set wherever it applies."""
    last_task = None
    recent_errands = []
    for unit in episode.get_units(before_frame=episode.state_frames[row.state_id]):
        if unit.task_id in episode.errands_by_id:
            recent_errands.append(episode.errands_by_id[unit.task_id])
        else:
            last_task = unit.task_id
            recent_errands = []
    expected = {
        "kind": "multi" if len(row.pending) > 1 else "resume1",
        "axes.n_pending": len(row.pending),
        "axes.locality": "at_task" if any(slot.in_room for slot in row.pending) else "away",
        "axes.interference": [errand.type for errand in recent_errands],
        "axes.last_stopped": last_task,
        "axes.r_total": sum(slot.r for slot in row.pending),
        "axes.k_dst": [slot.pre_existing.dst for slot in row.pending],
        "axes.k_src": [slot.pre_existing.src for slot in row.pending],
        "axes.variant": episode.subtasks.variant,
        "axes.fetch_scope": next(
            filter(None, (compute_fetch_scope(errand, episode) for errand in recent_errands)), None
        ),
    }
    yield from check_fields_equal(row, expected)


@check("unit_order", "row")
def check_unit_order(row: ResumeRow, episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """`oracle.unit_order` has the r unfinished units of every pending task, and no room is missing or repeated."""
    yield from check_equal("the length of unit_order", len(row.oracle.unit_order), row.axes.r_total)
    yield from check_equal("the length of completed", len(row.oracle.completed), len(row.pending))
    for slot in row.pending:
        task = episode.tasks_by_id[slot.task_id]
        keys = get_remaining_unit_keys(row, slot)
        yield from check_equal(f"the number of {slot.task_id}'s units in unit_order", len(keys), slot.r)
        if task.rooms:
            rooms = sorted([*map(str, slot.visited_rooms or ()), *keys])
            yield from check_equal(
                "the visited and the remaining rooms", rooms, sorted(str(room.id) for room in episode.house.rooms)
            )
        elif task.appliance:
            yield from check_equal("the appliances in unit_order", set(keys), {task.appliance})
        elif task.actors:
            remaining_objects = set(task.actors) - {unit.obj for unit in slot.done_units}
            if len(set(keys) & remaining_objects) < len(keys):
                yield f"unit_order has {keys}; expected distinct objects that {slot.task_id} has not carried yet"


def get_remaining_unit_keys(row: ResumeRow, slot: Slot) -> list[str]:
    """Return the objects, appliances or rooms that `row.oracle.unit_order` lists for `slot`."""
    return [key.partition(":")[2] for key in row.oracle.unit_order if key.startswith(f"{slot.task_id}:")]


@check("spares", "row")
def check_spares(row: ResumeRow, episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """Spare counts match the manifest's `k_src` and `k_dst`; `balanced` totals are n or n + 1, except in controls."""
    config = episode.config
    for slot in row.pending:
        for key, count, task_object_count in (
            ("k_src", slot.pre_existing.src, slot.r),
            ("k_dst", slot.pre_existing.dst, slot.m),
        ):
            if count is None:
                continue
            setting = getattr(config, key)
            if setting == "balanced":
                is_control = key == "k_dst" and count == 0 and config.control_fraction > 0
                is_allowed = count + task_object_count in (slot.n, slot.n + 1) or is_control
            else:
                is_allowed = count == setting or (
                    isinstance(setting, tuple) and count in range(setting[0], setting[1] + 1)
                )
            if not is_allowed:
                yield f"{slot.task_id} has {key} {count} with n {slot.n} and m {slot.m}; expected {key}={setting}"
