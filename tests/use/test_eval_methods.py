"""What a strategy may remember, and which models and prompts `evaluate_model` accepts."""

import base64
import io
import json
from collections import Counter

import av
import numpy as np
import pytest

from datagen.agents.records import StoredClip, StoredFrame, load_finished_runs
from datagen.agents.strategy import PrivilegedStrategy
from datagen.api import Benchmark, Strategy, UserError, evaluate_model
from datagen.evaluation.history import format_log_timestamp
from datagen.render.raster import Rasteriser
from datagen_tools.cli import main
from tests.use.model_server import create_completion, generate_mock_reply, get_prompt_text, serve_model
from tests.use.test_eval import SMALL_ARGUMENTS, SMALL_OPTIONS, run_mock_eval

REPLY = '{"reasoning": "All is done.", "unfinished": []}'


def create_strategy(get_memory):
    return type("Custom", (Strategy,), {"name": "custom", "memory": lambda _, moment: get_memory(moment)})


def run_local_eval(root, output_directory, strategy, **options):
    """Evaluate `strategy` on one row with a callable model, and return the messages of each call."""
    calls = []

    def record_call(messages):
        calls.append(messages)
        return REPLY

    options = SMALL_OPTIONS | {"model": {"local": record_call}, "kind": "resume1"} | options
    assert not evaluate_model(root, [strategy], output_directory, **options).unanswered
    return calls


@pytest.fixture(scope="module")
def row(short_root):
    return Benchmark(short_root).rows(kind="resume1")[0]


def get_mixed_memory(moment):
    crop = moment.at(3).pixels()[:20, :30]
    return ["Text.", moment.at(7, camera="wrist_camera"), crop, moment.get_video_clip(10, 60, fps=1)]


def test_memory_with_every_kind_of_part_is_sent_and_stored(short_root, row, tmp_path):
    strategies = [create_strategy(get_mixed_memory)]
    options = {"mock_model": lambda _: create_completion(REPLY), "kind": "resume1", "images": 5}
    summary, (body,) = run_mock_eval(short_root, tmp_path, strategies, **options)
    _, frame_part, crop_part, clip_part = body["messages"][1]["content"]
    header, _, video = clip_part["video_url"]["url"].partition(",")
    with av.open(io.BytesIO(base64.b64decode(video))) as container:
        assert [float(frame.time) for frame in container.decode(video=0)] == [0, 1, 2]
    assert (header, frame_part["type"]) == ("data:video/mp4;base64", "image_url")

    (run,) = load_finished_runs([tmp_path])
    (record,) = run.rows
    _, frame, crop, clip = record.memory
    assert frame == StoredFrame(camera="wrist_camera", frame=7)
    assert clip == StoredClip(camera="exo_camera_1", frames=(10, 35, 60), fps=1)
    assert crop_part["image_url"]["url"].endswith(base64.b64encode((run.directory / crop.file).read_bytes()).decode())
    assert (record.image_count, summary.used["custom"].pictures, record.reasoning) == (5, 6, "All is done.")
    assert list(body["response_format"]["json_schema"]["schema"]["properties"]) == [
        "reasoning",
        "unfinished",
        "abstain",
    ]
    assert run_mock_eval(short_root, tmp_path, strategies, **options)[1] == []


def test_callable_model_receives_images_of_chosen_camera(short_root, row, tmp_path):
    strategy = create_strategy(lambda moment: [moment.at(7), moment.get_video_clip(0, 25)])
    ((system, memory, _, query),) = run_local_eval(
        short_root, tmp_path, strategy, camera="wrist_camera", picture_px=640, images=4
    )
    view = Benchmark(short_root).view(row)
    for part, expected in [
        (memory["content"][1], view.frame(7, "wrist_camera")),
        (query["content"][1], view.picture("wrist_camera")),
    ]:
        assert np.abs(np.asarray(part["image"], float) - expected).mean() < 3
    assert len(memory["content"][2]["video"]) == 3
    assert "on your wrist" in system["content"][0]["text"]


def test_replies_of_callable_are_reused_only_under_explicit_name(short_root, tmp_path):
    assert [len(run_local_eval(short_root, tmp_path, "blind")) for _ in range(2)] == [1, 0]

    def generate_reply(_):
        return REPLY

    run_local_eval(short_root, tmp_path, "blind", model=generate_reply)
    with pytest.raises(UserError, match="same_model=True"):
        run_local_eval(short_root, tmp_path, "blind", model=generate_reply)


def test_callable_that_returns_no_text_is_refused(short_root, tmp_path):
    with pytest.raises(UserError, match="returned None"):
        run_local_eval(short_root, tmp_path, "blind", model=lambda _: None)


def test_several_models_share_rendered_frames(short_root, tmp_path, monkeypatch):
    render_counts = Counter()
    render_picture = Rasteriser.picture

    def count_picture(self, qpos, camera):
        render_counts[qpos.tobytes()] += 1
        return render_picture(self, qpos, camera)

    monkeypatch.setattr(Rasteriser, "picture", count_picture)
    with (
        serve_model(generate_mock_reply) as (url_a, requests_a),
        serve_model(generate_mock_reply) as (url_b, requests_b),
    ):
        arguments = "--model=a,b", f"--base-url={url_a}", f"--base-url={url_b}", "--price=1,2", "--price=3,4"
        options = *SMALL_ARGUMENTS[1:], "--strategy=frames-uniform", "--where=kind=resume1", f"--out={tmp_path}"
        assert main(["eval", str(short_root), *arguments, *options]) == 0
    assert [body["model"] for body in requests_a + requests_b] == ["a", "b"]
    assert list(render_counts.values()) == [1] * (SMALL_OPTIONS["images"] + 1)
    assert [run.run.price for run in load_finished_runs([tmp_path])] == [(1, 2), (3, 4)]


def test_robot_states_end_at_present_frame(short_root, row, tmp_path):
    states = []

    class StateReader(Strategy):
        def watch(self, chunk):
            states.append(chunk.get_robot_states())

        def memory(self, moment):
            states.append(moment.get_robot_states())
            return []

    run_local_eval(short_root, tmp_path, StateReader, chunk_s=2)
    benchmark = Benchmark(short_root)
    expected = benchmark.trajectory(row)[:, :11]
    assert np.array_equal(states[0], expected[:50])
    assert states[0].base is None
    assert np.array_equal(states[-1], expected)
    assert np.array_equal(benchmark.view(row).get_robot_states(), expected)


@pytest.mark.parametrize(
    ("get_memory", "message"),
    [
        (lambda moment: [moment.at(moment.frame + 1).pixels()], "have passed"),
        (lambda moment: [moment.at(-1)], "have passed"),
        (lambda moment: [moment.get_video_clip(moment.frame, moment.frame + 1)], "have passed"),
        (lambda moment: [moment.get_video_clip(5, 4)], "start_frame=5"),
        (lambda moment: [moment.get_video_clip(0, 4, fps=0)], "fps=0"),
        (lambda moment: [moment.at(0, camera="wrist")], "no camera"),
        (lambda moment: [np.zeros((4, 4, 3))], "float64"),
        (lambda moment: [4], "type int"),
        (lambda moment: [moment.at(0), np.zeros((4, 4, 3), np.uint8), moment.get_video_clip(0, 25, fps=1)], "4 images"),
    ],
)
def test_invalid_memory_is_refused_before_any_request(short_root, tmp_path, get_memory, message):
    with pytest.raises(UserError, match=message):
        run_local_eval(short_root, tmp_path, create_strategy(get_memory), model=lambda _: pytest.fail("it was sent"))


def test_frame_kept_from_another_run_is_refused(short_root, tmp_path):
    frames = []
    run_local_eval(short_root, tmp_path / "first", create_strategy(lambda moment: frames.append(moment.at(0)) or []))
    with pytest.raises(UserError, match="another episode"):
        run_local_eval(short_root, tmp_path / "second", create_strategy(lambda _: frames))


def test_strategy_may_write_true_sentence_but_is_given_no_id(short_root, row, tmp_path):
    sentence = next(entry.text for entry in Benchmark(short_root).log(row) if entry.kind == "finished")
    strategy = create_strategy(lambda moment: [sentence, repr([moment, vars(moment), vars(moment.ask), moment.at(0)])])
    (messages,) = run_local_eval(short_root, tmp_path, strategy)
    text = messages[1]["content"][0]["text"]
    assert sentence in text
    assert [label for label in (row.query_id, row.episode, row.state_id, row.dataset_id) if label in text] == []


def test_privileged_strategy_reads_log(short_root, row, tmp_path):
    members = {"get_privileged_memory": lambda _, moment: [moment.log()[-1].text]}
    (messages,) = run_local_eval(short_root, tmp_path, type("LogStrategy", (PrivilegedStrategy,), members))
    assert Benchmark(short_root).log(row)[-1].text in messages[1]["content"][0]["text"]


def test_text_log_has_legend_and_one_line_per_unit(short_root, row):
    benchmark = Benchmark(short_root)
    legend, _, lines = benchmark.log_text(row).partition("\n\n")
    assert "- Done: " in legend
    assert lines.count("] Done: ") == sum(entry.kind == "finished" for entry in benchmark.log(row)) > 0
    assert "Navigate to" not in lines


@pytest.mark.parametrize(
    ("strategy", "has_times"), [("frames-uniform", True), ("oracle-keyframes", False), ("blind", False)]
)
def test_commands_have_times_only_if_memory_does(short_root, row, tmp_path, strategy, has_times):
    (messages,) = run_local_eval(short_root, tmp_path, strategy, images=8)
    frame, text = Benchmark(short_root).view(row).heard[-1]
    timestamp = f"[{format_log_timestamp(frame)}] " if has_times else ""
    assert f"- {timestamp}{text}" in messages[-1]["content"][-1]["text"]


def test_prompt_file_replaces_prompts_and_enters_provenance(short_root, tmp_path):
    path = tmp_path / "prompts.yaml"
    prompts = {"query": "Costs $5: $query", "answer_format_resume": "List the unfinished {tasks}."}
    path.write_text(json.dumps(prompts), encoding="utf-8-sig")
    _, (body,) = run_mock_eval(short_root, tmp_path / "runs", ["blind"], kind="resume1", prompts=path)
    assert "\nCosts $5: " in get_prompt_text(body)
    assert get_prompt_text(body).endswith(prompts["answer_format_resume"])
    path.write_text("query: Now $query")
    with pytest.raises(UserError, match=r"settings\.prompts\.query"):
        run_mock_eval(short_root, tmp_path / "runs", ["blind"], kind="resume1", prompts=path)


@pytest.mark.parametrize(
    ("text", "message"),
    [("sytem: Hi", "no prompt 'sytem'"), ("query: $qeury", r"\$qeury"), ("Hi", "must map"), ("query: ''", "empty")],
)
def test_invalid_prompt_file_is_refused(short_root, tmp_path, text, message):
    (tmp_path / "prompts.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        run_local_eval(short_root, tmp_path / "runs", "blind", prompts=tmp_path / "prompts.yaml")
