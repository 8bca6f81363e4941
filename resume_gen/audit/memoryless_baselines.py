"""The memoryless solvers for resume, and the subset of slots that each is evaluated on."""

from collections.abc import Iterable, Iterator

import numpy as np

from datagen.audit.learners import (
    AuditSamples,
    predict_ridge_regression,
)
from datagen.audit.statistics import estimate_accuracy
from datagen.core.measurements import AuditMeasurements, BaselineResult
from resume_gen.audit import features
from resume_gen.audit.case_table import FEATURE_EXTRACTORS, CaseTable, SlotSubset
from resume_gen.audit.cases import AuditCase
from resume_gen.config import ResumeConfig

_NO_SETTING_REMEDY = "No setting should cause this; leave the tasks concerned out with tasks.<type>=0, and report it."
_SKEW_REMEDY = (
    "Discards favour some answers: see discarded_by_reason in stats.json, and leave that task out with tasks.<type>=0."
)
_WORDING_REMEDY = "Close it with visit_wording=counted."
_POSE_REMEDY = "Generate the dataset again with this version, which sets objects down as it stages them."
_PRESS_REMEDY = "Generate the dataset again with this version, in which no two presses are alike."
_ALL_FEATURES_SOLVER = "exploring: a model of all of these"
_MOTION_COLUMNS_BY_SOLVER = {
    "counting the pauses": "burst_count",
    "seconds in motion": "moving_s",
    "the fraction of time still": "still_fraction",
    "counting the gripper commands": "gripper_command_count",
    "counting the base trips": "base_trip_count",
}
_OUTCOME_NOTE = "Finger widths, full turns and the last minute show outcomes, which is memory: reported, not failed."
_NOTES_BY_SUBSET = {
    "controls": "Controls have an empty destination at the start, so counting it solves them. No test uses them.",
    "objects": "The counts at frame 0 do predict the answer, but recalling them takes memory: reported, not failed.",
}


def evaluate_memoryless_baselines(cases: Iterable[AuditCase], config: ResumeConfig) -> AuditMeasurements:
    """Evaluate every solver that applies to `cases`. `config` determines the remedy suggested for a shortcut."""
    table = CaseTable(cases)
    if not table.episode_count:
        return AuditMeasurements(0, [], [])
    main = SlotSubset("all", table, (table["is_n_stated"] == 1) & (table["is_control"] == 0))
    objects = main.select("objects", table["has_objects"] == 1)
    controls = SlotSubset("controls", table, table["is_control"] == 1)
    unstated = SlotSubset("n not stated", table, table["is_n_stated"] == 0)
    possibly_finished = main.select("tasks", table["max_done_count"] == table["n"])

    count_remedy = _format_remedy(config, "k_src", "k_dst")
    timing_remedy = _format_remedy(config, "timing")
    combined_remedy = _format_remedy(config, "k_src", "k_dst", "timing")

    # Each count is paired with the sign of its correlation with m.
    source_minus_n, destination_minus_n = table.get_features(features.extract_count_features).astype(int).T
    destination_counts = destination_minus_n + table["n"]
    source = (source_minus_n, -1)
    destination = (destination_counts, 1)
    initial_counts = [(table["k_src"], 1), (table["k_dst"] - table["n"], -1)]

    results = [
        *main.evaluate_regression("guessing from the commands", [features.extract_command_features], _SKEW_REMEDY),
        *objects.evaluate_counts("counting the source", [source], count_remedy),
        *objects.evaluate_counts("counting the destination", [destination], count_remedy),
        *objects.evaluate_counts("counting both heaps", [source, destination], count_remedy),
        *objects.evaluate_regression("nearest object first", [features.extract_proximity_features], count_remedy),
        *objects.evaluate_regression(
            "layout: gaps, poses, body numbers", [features.extract_layout_features], count_remedy
        ),
        *_evaluate_greedy_tour(main, "rooms", _NO_SETTING_REMEDY),
        *main.evaluate_nearest_mean("a stopwatch on the stints", np.log1p(table["stint_frames"]), timing_remedy),
        *main.evaluate_regression(
            "all times: commands, errands, the cut", [features.extract_timing_features], timing_remedy
        ),
        *_evaluate_trajectory_solvers(main, objects, timing_remedy),
        *main.evaluate_regression(_ALL_FEATURES_SOLVER, FEATURE_EXTRACTORS, combined_remedy),
        *_evaluate_unfinished_classifier(possibly_finished, combined_remedy),
        *_evaluate_greedy_tour(unstated, unstated.name, _WORDING_REMEDY),
        *unstated.evaluate_regression(_ALL_FEATURES_SOLVER, FEATURE_EXTRACTORS, _WORDING_REMEDY),
        _evaluate_answer_skew(table),
        *controls.evaluate_rule("counting the destination", destination_counts, None),
        *objects.evaluate_counts("counting both heaps at frame 0", initial_counts, None),
    ]
    notes = [_NOTES_BY_SUBSET[subset.name] for subset in (controls, objects) if subset.mask.any()]
    if table["is_simulated"].all():
        notes.append(_OUTCOME_NOTE)
    return AuditMeasurements(table.episode_count, results, notes)


def _format_remedy(config: ResumeConfig, *keys: str) -> str:
    """Return advice to set those of `keys` that are not `balanced` in `config`."""
    overrides = [f"{key}=balanced" for key in keys if getattr(config, key) != "balanced"]
    return f"Close it with {' '.join(overrides)}." if overrides else _NO_SETTING_REMEDY


def _evaluate_trajectory_solvers(main: SlotSubset, objects: SlotSubset, timing_remedy: str) -> Iterator[BaselineResult]:
    """Evaluate the solvers that need `TrajectoryFeatures`. Yield nothing for planned rows."""
    table = main.table
    if not table["is_simulated"].all():
        return
    for subset in (main, main.select("just worked on", table["is_task_active"] == 1)):
        yield from subset.evaluate_regression(
            "the last frames and pauses", [features.extract_last_trip_features], timing_remedy
        )
    for solver, column in _MOTION_COLUMNS_BY_SOLVER.items():
        yield from main.evaluate_nearest_mean(solver, table.get_float_column(column), timing_remedy)
    yield from objects.evaluate_counts("counting the tilted objects", [(table["tilted_count"], 1)], _POSE_REMEDY)
    yield from objects.evaluate_counts("counting the raised objects", [(table["raised_count"], 1)], _POSE_REMEDY)
    yield from objects.evaluate_regression(
        "full poses: tilts and heights", [features.extract_object_pose_features], _POSE_REMEDY
    )
    yield from main.evaluate_regression(
        "the robot's place, heading and joints",
        [features.extract_robot_location_features, features.extract_robot_state_features],
        _NO_SETTING_REMEDY,
    )
    button_offsets = table["button_offset_fm"]
    presses = main.select("presses", button_offsets > 0)
    yield from presses.evaluate_nearest_neighbor(
        "the last digits of the button's position", button_offsets, _PRESS_REMEDY
    )
    rooms = main.select("rooms", table["is_visit"] == 1)
    heading_predictions = table["stint_count"] + 1 - table["is_heading_away"]
    yield from rooms.evaluate_rule("the way that it came into its last room", heading_predictions, timing_remedy)
    revolutions = abs(table["base_revolutions"])
    for subset in (objects, rooms):
        yield from subset.evaluate_counts("counting the base joint's turns", [(revolutions, 1)], _NO_SETTING_REMEDY)
    yield from objects.evaluate_rule("counting grasps by the finger width", table["grasp_count"], None)
    yield from rooms.evaluate_rule("counting the full turns", table["full_turn_count"], None)
    yield from main.evaluate_regression("motion in the last minute", [features.extract_last_minute_features], None)


def _evaluate_unfinished_classifier(subset: SlotSubset, remedy: str) -> Iterator[BaselineResult]:
    """Evaluate a classifier of whether each task of `subset` is unfinished, which the commands leave open.

    Chance is the accuracy of always answering "unfinished", the best prediction from the commands alone.
    """
    if not subset.mask.any():
        return
    samples = subset.samples
    chance = subset.table.chance[subset.mask] * (samples.high - samples.low)
    labels = (samples.answer < samples.high).astype(int)
    binary_samples = AuditSamples(labels, np.zeros_like(labels), np.ones_like(labels), samples.episode)
    inputs = np.column_stack([chance, subset.table.get_features(*FEATURE_EXTRACTORS)[subset.mask]])
    predictions = predict_ridge_regression(binary_samples, inputs)
    estimate = estimate_accuracy(predictions == labels, chance, samples.episode)
    yield BaselineResult("which tasks are unfinished", subset.name, estimate, remedy)


def _evaluate_greedy_tour(subset: SlotSubset, subset_name: str, remedy: str) -> Iterator[BaselineResult]:
    """Evaluate the rule that the robot visits the nearest room first, on the active visit tasks of `subset`."""
    ranks = subset.table["tour_rank"]
    yield from subset.select(subset_name, ranks > 0).evaluate_rule("nearest room first", ranks, remedy)


def _evaluate_answer_skew(table: CaseTable) -> BaselineResult:
    """Test whether m is centered in its range, using the first case of each task in `table`."""
    is_first = table["is_repeated"] == 0
    tasks = table.samples.select_samples(is_first)
    quantiles = (tasks.answer - tasks.low + 0.5) * tasks.chance
    # The expected quantile is below 0.5 where m = n is less likely than the other values.
    expected = 0.5 - (table.chance[is_first] - tasks.chance) * (tasks.high - tasks.low) / 2
    estimate = estimate_accuracy(quantiles, expected, tasks.episode)
    return BaselineResult("skew of m (mean place in its range)", "tasks", estimate, _SKEW_REMEDY, is_two_sided=True)
