"""Question sets: their answers match the simulator's state and cannot be guessed."""

import json
import re
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from datagen.api import Benchmark
from datagen.dataset.reader import EpisodeReader
from datagen.evaluation.history import pad_key_frames
from datagen.export.memory_targets import RecallQuestionSampler
from datagen.language.phrasing import spell_number
from datagen.language.referring_expressions import ReferringExpressions
from datagen.render.visibility.scene_query import RasterSceneQuery
from datagen.sim.scene import Scene
from tests.export.helpers import run_export
from tests.generating import read_json_lines


@pytest.fixture(scope="module")
def output_directory(short_root, tmp_path_factory):
    return run_export(short_root, tmp_path_factory.mktemp("chats"), "--what", "qa", "--size", "64x48")


@pytest.fixture(scope="module")
def episode(short_root):
    reader = EpisodeReader(next(short_root.glob("contexts/*/*")))
    return (
        reader,
        RasterSceneQuery(Scene.load(reader.directory, reader.load_house())),
        reader.load_trajectory_array("qpos"),
    )


def read_samples(output_directory, kind):
    """Return (question, answer, record) for each exported sample of `kind`."""
    records = [record for record in read_json_lines(output_directory / "test/metadata.jsonl") if record["kind"] == kind]
    assert records
    return [(*(turn["content"][-1]["text"] for turn in record["messages"][-2:]), record) for record in records]


def test_chat_images_exist_and_have_fixed_count(output_directory):
    for record in read_json_lines(output_directory / "test/metadata.jsonl"):
        image_count = sum(part["type"] == "image" for turn in record["messages"] for part in turn["content"])
        assert image_count == len(record["file_names"]) and (record["kind"] == "note" or image_count == 8 + 1)
        assert all(Image.open(output_directory / "test" / name).size == (64, 48) for name in record["file_names"])
        assert "builtin" not in json.dumps(record["messages"])


def test_row_answers_get_full_score(short_root, output_directory):
    answers = [
        json.loads(answer) | {"query_id": record["query_id"]}
        for _, answer, record in read_samples(output_directory, "row")
    ]
    scores = Benchmark(short_root).grade(answers).overall
    assert len(answers) == 2 and scores["resume_ok"] == 1


def test_count_answers_match_simulator_events(output_directory, episode):
    reader, scene_query, qpos = episode
    names = ReferringExpressions(reader.load_house())
    for question, answer, record in read_samples(output_directory, "how_many"):
        events = scene_query.summarize_rollout(qpos[: record["frame"] + 1]).events
        if "pressed" in question:
            count = sum(event.kind == "pressed" for event in events)
        else:
            count = sum(event.kind == "lifted" and f" {names.get_noun(event.target)} " in question for event in events)
            count -= any(
                object_state.relation == "held"
                for object_state in scene_query.get_symbolic_state(qpos[record["frame"]]).objects.values()
            )
        assert answer.lower() == f"{spell_number(count)}."


def test_last_seen_answers_match_simulator_state(output_directory, episode):
    reader, scene_query, qpos = episode
    house = reader.load_house()
    names = ReferringExpressions(house)
    for question, answer, record in read_samples(output_directory, "last_seen"):
        (body,) = (name for name in house.objects_by_name if question.endswith(f"the {names.get_noun(name)}?"))
        assert answer[3:-1] == names.describe_with_room(
            scene_query.get_symbolic_state(qpos[record["frame"]]).objects[body].support
        )
        assert body not in scene_query.get_bodies_in_view(qpos[record["frame"]], "exo_camera_1")


def test_order_answers_match_segments(output_directory, episode):
    reader, _, _ = episode
    segments = [
        segment.instruction
        for unit in reader.load_subtasks().subtasks
        for segment in unit.segments
        if segment.kind == "manip" and not segment.failed
    ]
    for question, answer, _ in read_samples(output_directory, "before"):
        assert segments[segments.index(question.split('"')[1]) - 1] == answer


def test_notes_list_every_successful_segment_once(output_directory, episode):
    segments = [
        segment
        for unit in episode[0].load_subtasks().subtasks
        for segment in unit.segments
        if segment.kind == "manip" and not segment.failed
    ]
    notes = " ".join(answer for _, answer, _ in read_samples(output_directory, "note"))
    assert re.findall(r"Did: (.*?) \(", notes) == [segment.instruction[:-1] for segment in segments] and "Saw " in notes


def test_most_common_count_answer_is_mostly_wrong(episode):
    reader, scene_query, qpos = episode
    sampler = RecallQuestionSampler(
        reader.load_subtasks(), reader.load_house(), scene_query, qpos, np.random.default_rng(0)
    )
    answers = Counter(question.answer for _ in range(40) for question in sampler.sample_count_questions(8))
    assert max(answers.values()) < 0.45 * answers.total()


def test_padding_keeps_key_frames_and_avoids_manipulation_frames(dataset_root):
    for row in Benchmark(dataset_root).rows():
        subtasks = EpisodeReader(dataset_root / row.context).load_subtasks()
        key_frames = {key.frame for key in row.key_frames}
        frame_count = max(8, len(key_frames))
        frames = pad_key_frames(key_frames, frame_count, subtasks, row.context_frames[1], np.random.default_rng(0))
        segments = [segment for unit in subtasks.subtasks for segment in unit.manipulation_segments]
        assert len(set(frames)) == frame_count and key_frames <= set(frames)
        assert max(frames) <= row.context_frames[1]
        assert not any(
            segment.start_frame <= frame <= segment.end_frame
            for frame in set(frames) - key_frames
            for segment in segments
        )
