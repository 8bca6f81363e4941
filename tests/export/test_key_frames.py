"""A row's key frames show the evidence for its answer."""

import pytest

from datagen import registry
from datagen.agents.records import load_finished_runs
from datagen.api import Benchmark, UserError
from tests.use.test_eval import run_mock_eval


def test_resume_key_frames_cover_exactly_the_finished_units(dataset_root):
    for row in Benchmark(dataset_root).rows(family="resume"):
        frames = [key_frame.frame for key_frame in row.key_frames]
        assert len(frames) == sum(slot.m * (2 if slot.visited_rooms else 1) for slot in row.pending)
        for slot in row.pending:
            starts = [slot.start_frame, *(unit.frame for unit in slot.done_units)]
            for start, unit in zip(starts, slot.done_units, strict=False):
                shown_bodies = [key_frame.body for key_frame in row.key_frames if start < key_frame.frame <= unit.frame]
                assert shown_bodies and (slot.visited_rooms or (unit.obj or slot.appliance) in shown_bodies)


def test_routine_key_frames_show_evidence_being_put_away(dataset_root):
    for row in Benchmark(dataset_root).rows(family="routine"):
        for key_frame, item in zip(row.key_frames, row.evidence, strict=True):
            assert key_frame.body == item.obj and item.start_frame < key_frame.frame < item.end_frame


def test_target_answer_solves_row(dataset_root):
    for row in Benchmark(dataset_root).rows():
        family = registry.get_family(row.family)
        assert family.is_solved("reading", row, family.get_target_answer(row))


def test_key_frame_strategy_pads_to_image_count_and_rejects_too_few(short_root, tmp_path):
    run_mock_eval(short_root, tmp_path, ["oracle-keyframes"], images=9)
    for record in load_finished_runs([tmp_path])[0].rows:
        frames = [part for part in record.memory if isinstance(part, int)]
        assert len(frames) == 9
        assert {key_frame.frame for key_frame in Benchmark(short_root).row(record.query_id).key_frames} < set(frames)
    with pytest.raises(UserError, match="use --images"):
        run_mock_eval(short_root, tmp_path / "few", ["oracle-keyframes"], images=1)
