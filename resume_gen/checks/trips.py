"""Checks the failed trips: their number, their labels, and that the camera shows every outcome."""

from collections.abc import Iterator

from datagen.core.check import ValidationLevel, check, check_equal
from resume_gen.checks.episode import ResumeEpisodeUnderCheck

_UNIT_EVENT_KINDS = ("gripped", "moved", "pressed", "looked_around")


@check("trips", "episode", since_revision=5)
def check_trips(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """A balanced stint has at least as many trips as it could have units, and every unit ends with a success."""
    is_balanced = episode.config.timing == "balanced"
    for row in episode.candidate_rows:
        yield from check_equal(f"{row.query_id}: trips_can_fail", row.trips_can_fail, is_balanced)
    for unit in episode.subtasks.subtasks:
        flags = [segment.failed for segment in unit.segments]
        if any(flags) != (unit.failed_trips > 0) or all(flags) or flags != sorted(flags, reverse=True):
            yield f"{unit.unit_id} has failed_trips={unit.failed_trips}, but its segments have failed={flags}"
    for task_id, units in episode.blocks:
        task = episode.tasks_by_id.get(task_id)
        min_count = max_count = len(units)
        if task and is_balanced:
            max_units = episode.variant.get_max_stint_units(task_id, task.n)
            max_count = min(task.n, max_units + 1)
            if task.actors or task.appliance or task.look_around:  # Other task types may have no failed trips.
                min_count = max_units
        trip_count = len(units) + sum(unit.failed_trips for unit in units)
        if not min_count <= trip_count <= max_count:
            yield f"the block from {units[0].unit_id} has {trip_count} trips; expected {min_count} to {max_count}"


@check("trip_outcomes", "episode", ValidationLevel.RECORDED, since_revision=5)
def check_trip_outcomes(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """A failed trip grips, moves, presses and visits nothing, and `exo_camera_1` shows every outcome for 2.5 s."""
    for task_id in episode.tasks_by_id:
        for unit in episode.get_units(task_id):
            yield from episode.scene_query.find_hidden_outcomes(episode.qpos, unit.segments)
            if end_frames := [segment.end_frame for segment in unit.segments if segment.failed]:
                summary = episode.scene_query.summarize_rollout(episode.qpos[unit.start_frame : end_frames[-1] + 2])
                if events := [
                    (event.kind, event.target) for event in summary.events if event.kind in _UNIT_EVENT_KINDS
                ]:
                    yield f"the failed trips of {unit.unit_id} have the events {events}; expected none"
