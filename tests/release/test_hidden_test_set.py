"""A hidden test set gives solvers the same views as its key, and nothing else."""

import re
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen.api import Benchmark, UserError
from datagen.dataset.checksums import list_files
from datagen.dataset.manifest import Manifest
from datagen.dataset.reader import Dataset
from datagen.dataset.video import decode_frames, open_video
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.row_filter import RowFilter
from datagen.release.hidden import describe_guessable_seeds, select_one_cut_per_house
from datagen.release.hidden_videos import MIN_PADDING_BYTES, cut_video, pad_video, read_packet_sizes
from datagen.render.encoding import COLOR_CODEC, encode_segment, write_video
from datagen_tools.cli import main
from tests.generating import read_json_lines
from tests.use.model_server import generate_mock_reply, serve_model

SIZE = 32, 32


@pytest.fixture(scope="module")
def release(video_root, tmp_path_factory):
    """The directories of a hidden test set with one camera, and of its key."""
    hidden, key = (tmp_path_factory.mktemp("hidden") / name for name in ("public", "key"))
    options = ["--answer-key", str(key), "--cameras", "exo_camera_1", "--workers", "1", "--where", "kind=resume1"]
    assert main(["release", str(video_root), "--out", str(hidden), *options]) == 0
    return hidden, key


def write_noise_video(path, frame_count, amplitude):
    """Write a video whose frame t has the brightness t + 30, plus noise of up to `amplitude`."""
    rng = np.random.default_rng(0)
    images = [(rng.integers(0, amplitude, (48, 32)) + frame + 30).astype(np.uint8) for frame in range(frame_count)]
    path.parent.mkdir(exist_ok=True)
    write_video(path, COLOR_CODEC, SIZE, [encode_segment(COLOR_CODEC, SIZE, images, [1] * frame_count)])
    return path


def decode_all_frames(path):
    with open_video(path) as (container, stream):
        return np.array([image.to_ndarray() for image in container.decode(stream)])


def test_views_equal_those_of_the_key(release):
    (view,), (key_view,) = (list(Benchmark(root).views()) for root in release)
    for field in fields(view):
        if field.compare:
            assert getattr(view, field.name) == getattr(key_view, field.name)
    assert (view.picture() == key_view.picture()).all()
    assert (view.frame(500) == key_view.frame(500)).all()
    assert abs(view.frame(-1).astype(int) - key_view.frame(-1)).mean() < 2


def test_video_ends_at_the_cut(release):
    (view,) = Benchmark(release[0]).views()
    (video,) = release[0].glob("contexts/*/*.mp4")
    assert len(read_packet_sizes(video)) == view.n_frames
    assert view.n_frames < Dataset.open(release[1]).list_episode_readers()[0].load_subtasks().n_frames


def test_no_file_or_name_has_an_identifier_of_the_source(release):
    hidden, key = release
    (row,) = Benchmark(key).rows()
    secrets = [row.house, row.dataset_id, row.state_id, f"__{row.seed}", '"seed"', "pending", "budget_steps"]
    for path in list_files(hidden):
        assert re.search(r"\.(mp4|png|json|jsonl|md)$|SHA256SUMS", path)
        content = path.encode() + (hidden / path).read_bytes()
        assert [secret for secret in secrets if secret.encode() in content] == []
    files = [hidden / path for path in list_files(hidden)]
    assert len({(file.stat().st_mtime_ns, file.stat().st_nlink) for file in files}) == 1


def test_labels_are_refused_with_the_way_out(release, run_cli, tmp_path):
    benchmark = Benchmark(release[0])
    (view,) = benchmark.views()
    with pytest.raises(UserError, match="answer key"):
        benchmark.log(view)
    with pytest.raises(UserError, match="only images of these cameras: exo_camera_1"):
        view.picture("wrist_camera")
    assert "answer key" in run_cli("render", release[0])[1]["error"]
    options = "--model", "mock", "--out", tmp_path, "--dry-run"
    assert "answer key" in run_cli("eval", release[0], "--strategy", "oracle-keyframes", *options)[1]["error"]


def test_eval_writes_answers_that_the_key_grades(release, run_cli, tmp_path):
    hidden, key = release
    with serve_model(generate_mock_reply) as (url, requests):
        command = "eval", hidden, "--strategy", "frames-uniform", "--model", "m", "--base-url", url, "--out", tmp_path
        status, summary = run_cli(*command, "--images", 2)
        request_count = len(requests)
        assert run_cli(*command, "--images", 2)[0] == 0
        assert len(requests) == request_count
        assert "produced differently" in run_cli(*command, "--images", 3)[1]["error"]
    answers = tmp_path / "m/frames-uniform/answers.jsonl"
    assert (status, summary["results"], summary["unscored_files"]) == (0, [], [str(answers)])
    assert [line["image_count"] for line in read_json_lines(answers)] == [2]
    assert Benchmark(key).grade(answers).counts["answered"] == 1
    assert run_cli("report", tmp_path, "--dataset", key)[0] == 0
    assert "frames-uniform" in (tmp_path / "report.md").read_text()


def test_missing_videos_are_rendered_up_to_the_cut(short_root, run_cli, tmp_path):
    options = "--answer-key", tmp_path / "key", "--cameras", "wrist_camera", "--size", "16x16", "--workers", 1
    assert run_cli("release", short_root, "--out", tmp_path / "public", *options)[0] == 0
    (view,) = Benchmark(tmp_path / "public").views()
    (video,) = tmp_path.glob("public/contexts/*/*.mp4")
    assert len(read_packet_sizes(video)) == view.n_frames
    assert view.frame(-1, "wrist_camera").shape == view.picture("wrist_camera").shape == (16, 16, 3)
    assert run_cli("validate", tmp_path / "public")[0] == 0


def test_episode_keeps_one_cut_and_twins_keep_all_rows(dataset_root):
    index = DatasetIndex(dataset_root)
    rows = index.select_rows(RowFilter())
    selected = select_one_cut_per_house(index, rows)
    resume_rows = [row for row in selected if row.family == "resume"]
    assert len(selected) < len(rows)
    assert len(resume_rows) == len({row.episode for row in resume_rows}) == 6
    assert [row for row in selected if row.family == "routine"] == [row for row in rows if row.family == "routine"]


def test_only_a_small_seed_gets_a_warning(short_root):
    manifest = Dataset.open(short_root).manifest
    (warning,) = describe_guessable_seeds(manifest)
    offered_run = manifest.runs[0].model_copy(update={"seed": int(warning.rpartition("=")[2])})
    assert not list(describe_guessable_seeds(Manifest(**dict(manifest) | {"runs": (offered_run,)})))


@settings(max_examples=12, deadline=None, derandomize=True)
@given(frame_count=st.sampled_from([1, 101, 102, 130]) | st.integers(1, 130))
def test_cut_video_has_exactly_the_first_frames(tmp_path_factory, frame_count):
    directory = tmp_path_factory.mktemp("cut")
    source = write_noise_video(directory / "source.mp4", 130, 2)
    assert cut_video(source, directory / "cut.mp4", SIZE, frame_count)
    frames = decode_all_frames(directory / "cut.mp4")
    assert len(frames) == frame_count
    assert abs(frames.astype(int) - decode_all_frames(source)[:frame_count]).mean() < 2


@pytest.mark.parametrize("extra_bytes", [0, 255, 1000])
def test_padding_equalizes_size_and_bit_rate_and_keeps_the_images(tmp_path, extra_bytes):
    paths = [write_noise_video(tmp_path / str(amplitude) / "video.mp4", 110, amplitude) for amplitude in (1, 100)]
    frames = [decode_all_frames(path) for path in paths]
    assert paths[1].stat().st_size > 5 * paths[0].stat().st_size
    bytes_per_frame = int(read_packet_sizes(paths[1]).mean()) + 1 + MIN_PADDING_BYTES + extra_bytes
    for path, original_frames in zip(paths, frames, strict=True):
        pad_video(path, SIZE, bytes_per_frame)
        assert read_packet_sizes(path).sum() == 110 * bytes_per_frame
        assert (decode_all_frames(path) == original_frames).all()
        assert len(list(decode_frames(path, [105]))) == 1
    assert paths[0].stat().st_size == paths[1].stat().st_size
