"""Recomputes `stats.json` from the rows."""

import json
from collections import Counter

from tests.generating import read_json_lines


def test_stats_match_kept_rows_and_slots(dataset_root):
    rows = read_json_lines(dataset_root / "eval/resume/queries.jsonl")
    slots = [slot for row in rows for slot in row["pending"]]
    stats = json.loads((dataset_root / "eval/resume/stats.json").read_text())
    axes = stats["axes"]
    assert stats["answers"] == sum(slot["r"] for slot in slots)
    assert axes["variant"] == Counter(row["axes"]["variant"] for row in rows)
    assert axes["pending_r"] == Counter(str(slot["r"]) for slot in slots)
    assert axes["k_dst"] == Counter(str(slot["pre_existing"]["dst"]) for slot in slots if slot["supply_detail"])
    assert axes["m_zero"] == {"false": len(slots)}
    assert axes["interference"].get("none", 0) == axes["cut_site"].get("unit", 0)
    assert sum(axes["fetch_scope"].values()) == axes["interference"].get("fetch_one", 0)
    assert axes["gap_s"]["max"] == max(slot["gap_s"] for slot in slots)
    assert axes["context_frames"]["max"] == max(row["context_frames"][1] for row in rows)


def test_frame_coverage_matches_evenly_spaced_frames(dataset_root):
    covered = {}
    for row in read_json_lines(dataset_root / "eval/resume/queries.jsonl"):
        units = json.loads((dataset_root / row["context"] / "subtasks.json").read_text())["subtasks"]
        frames = [round(i * row["context_frames"][1] / 7) for i in range(8)]
        for slot in row["pending"]:
            finished_units = [unit for unit in units if unit["task_id"] == slot["task_id"]][: slot["m"]]
            work_segments = [
                segment for unit in finished_units for segment in unit["segments"] if not segment.get("failed")
            ]
            work_frame_count = sum(
                segment["start_frame"] <= frame <= segment["end_frame"] for segment in work_segments for frame in frames
            )
            covered.setdefault(slot["type"], []).append(work_frame_count >= slot["m"])
    coverage = json.loads((dataset_root / "eval/resume/stats.json").read_text())["frame_coverage"]
    assert {name: fractions["8"] for name, fractions in coverage.items()} == {
        name: round(sum(flags) / len(flags), 3) for name, flags in covered.items()
    }
