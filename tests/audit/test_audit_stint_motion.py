"""The solvers that count motion win without failed trips, and lose with them.

Simulating enough episodes would take minutes, so each planned stint is assembled from two recorded carrying trips.
"""

import numpy as np
import pytest

from datagen.constants import FPS
from datagen.dataset.reader import Dataset
from resume_gen.audit.cases import iter_simulated_cases
from resume_gen.audit.stint_motion import measure_stint_motion
from resume_gen.audit.trajectory_features import TrajectoryFeatures
from resume_gen.schema import ResumeSubtasks
from tests.audit.test_audit_solvers import audit_cases, list_default_cases

PAUSE_SOLVERS = {"counting the pauses", "the fraction of time still"}
MOTION_SOLVERS = {"seconds in motion", "counting the gripper commands", "counting the base trips"}


@pytest.fixture(scope="module")
def trips_by_failure(dataset_root):
    """The (actions, qpos) of a successful and a failed carrying trip, keyed by whether the trip failed."""
    trips = {}
    for reader in Dataset.open(dataset_root).list_episode_readers("resume"):
        for unit in reader.load_subtasks(ResumeSubtasks).subtasks:
            start_frame = unit.start_frame
            for segment in unit.segments:
                if segment.skill == "place" and unit.failed_trips:
                    frames = slice(start_frame, segment.end_frame + 1)
                    qpos = reader.load_trajectory_array("qpos", frames)[:, :12]
                    trips[segment.failed] = reader.load_trajectory_array("action", frames), qpos
                    start_frame = frames.stop
    return trips


def audit_design(build_parts):
    """Return the verdicts by solver when `build_parts(m, n)` gives the (actions, qpos) parts of a task's stints."""
    blank = TrajectoryFeatures((np.empty((0, 2)),) * 2, np.zeros(11), np.zeros(11), np.zeros(16), *[0.0] * 7)
    features = {
        (m, n): blank._replace(
            stint_motion=measure_stint_motion([map(np.concatenate, zip(*build_parts(m, n), strict=True))])
        )
        for n in range(3, 6)
        for m in range(1, n)
    }
    cases = (
        case._replace(trajectory_features=features[case.slot.m, case.slot.n]) for case in list_default_cases()[:500]
    )
    return {finding.solver: finding for finding in audit_cases(cases).findings}


def test_motion_solvers_win_with_natural_timing(trips_by_failure):
    findings = audit_design(lambda m, n: [trips_by_failure[False]] * m)
    assert all(findings[solver].accuracy > 0.9 and findings[solver].remedy for solver in MOTION_SOLVERS)


def test_pause_solvers_win_when_waits_pad_the_stint_as_in_revision_4(trips_by_failure):
    trip = trips_by_failure[False]

    def pad_with_waits(m, n):
        wait_frames = ((n - 1 - m) * len(trip[0]) + 60 * FPS) // m
        return [trip, tuple(table[-1:].repeat(wait_frames, axis=0) for table in trip)] * m

    findings = audit_design(pad_with_waits)
    assert all(findings[solver].accuracy > 0.6 and findings[solver].remedy for solver in PAUSE_SOLVERS)


def test_only_sensed_outcomes_win_with_failed_trips(trips_by_failure):
    findings = audit_design(lambda m, n: [trips_by_failure[True]] * (n - 1 - m) + [trips_by_failure[False]] * m)
    assert findings["counting the gripper commands"].verdict == findings["counting the base trips"].verdict == "ok"
    grasps = findings["counting grasps by the finger width"]
    assert (grasps.accuracy, grasps.verdict) == (1, "reported")


def test_sensed_outcomes_count_the_units_of_simulated_episodes(dataset_root):
    counts = [
        (case.trajectory_features.stint_motion, case.slot)
        for case in iter_simulated_cases(Dataset.open(dataset_root))
        if not case.slot.appliance
    ]
    assert counts
    for motion, slot in counts:
        assert (motion.full_turn_count, motion.grasp_count) == ((slot.m, 0) if slot.visited_rooms else (0, slot.m))
