import copy
import gc
import hashlib
import pickle
import shutil
import types
from pathlib import Path

import av
import gymnasium
import numpy as np
import pytest
from PIL import Image

from datagen.api import CAMERAS, DONE, ENV_ID, Benchmark, ResumeRow, RoutineRow, UserError
from datagen.core.scoring import Prompt
from datagen.dataset.reader import Dataset
from datagen.dataset.schema import Row


def collect_referents(start):
    """Return all objects that `start` references at any depth, by attribute, item or closure."""
    objects_by_id = {}
    queue = [start]
    while queue:
        value = queue.pop()
        if id(value) not in objects_by_id and not isinstance(value, type | types.ModuleType):
            objects_by_id[id(value)] = value
            queue += [value.__closure__] if isinstance(value, types.FunctionType) else gc.get_referents(value)
            if isinstance(value, dict):
                queue += value.keys()
    return list(objects_by_id.values())


def find_leaks(target, row, root, allowed_numbers=()):
    """Return the data reachable from `target` that a solver must not see. Only `allowed_numbers` are permitted."""
    house = Dataset.open(root).get_reader_for_row(row).load_house()
    secrets = [
        row.query_id,
        row.episode,
        row.house,
        row.state_id,
        row.dataset_id,
        str(root),
        *house.furniture_by_name,
        *house.objects_by_name,
    ]
    referents = collect_referents(target)
    texts = [repr(target), *(value for value in referents if isinstance(value, str))]
    return (
        [secret for secret in secrets if any(secret in text for text in texts)]
        + [value for value in referents if isinstance(value, Path | Row)]
        + [value for value in referents if isinstance(value, int | float) and value not in allowed_numbers]
    )


def remove_absent_option(fields):
    """Return `fields` without `offers_absent`, which is a setting of the dataset and so equal in all these rows."""
    assert fields["offers_absent"] is False
    return {name: value for name, value in fields.items() if name != "offers_absent"}


def test_rows_are_typed_and_filtered_by_any_axis(benchmark):
    rows = benchmark.rows()
    assert {type(row) for row in rows} == {ResumeRow, RoutineRow}
    assert {row.role for row in rows} == {"main"}
    resume = [row for row in rows if row.family == "resume"]
    assert benchmark.rows(variant=["A", "b"]) == [row for row in resume if row.axes.variant in "AB"]
    kind = resume[0].pending[0].type
    assert benchmark.rows(pending_type=kind) == [row for row in resume if kind in {slot.type for slot in row.pending}]
    assert benchmark.rows(decoy=False, n_holdout=1) == [row for row in rows if row.kind == "direct"]
    assert len(benchmark.rows(family="resume", cue="all")) == 3 * len(resume)
    assert {row.cue for row in benchmark.rows(cue="task_named")} == {"task_named"}
    with pytest.raises(UserError, match=r"no axis 'varient'.*variant"):
        benchmark.rows(varient="A")
    with pytest.raises(UserError, match="no resum rows"):
        benchmark.rows(family="resum")


def test_views_leak_no_ground_truth(benchmark, dataset_root):
    for row in benchmark.rows(cue="all"):
        view = benchmark.view(row, memory=False)
        assert find_leaks([repr(view), remove_absent_option(vars(view))], row, dataset_root) == []
        view = benchmark.view(row)
        allowed_numbers = {view.n_frames, *(frame for frame, _ in view.heard)}
        assert find_leaks([repr(view), remove_absent_option(vars(view))], row, dataset_root, allowed_numbers) == []


def test_leak_detector_finds_planted_leaks(benchmark, dataset_root):
    row = benchmark.rows()[0]
    for leaking_value in (
        lambda: row,
        {"deep": [row.budget_steps]},
        types.SimpleNamespace(_file=dataset_root),
        row.cut_id,
    ):
        assert find_leaks(leaking_value, row, dataset_root)


def test_environment_leaks_no_ground_truth(benchmark, dataset_root):
    with gymnasium.make(ENV_ID, root=dataset_root, cameras=()) as env:
        for row in (benchmark.rows(family=family)[0] for family in ("resume", "routine")):
            observation, info = env.reset(options={"id": row.query_id})
            view = benchmark.view(row, memory=False)
            assert info == {name: value for name, value in vars(view).items() if not name.startswith("_")}
            assert find_leaks([observation, remove_absent_option(info)], row, dataset_root) == []
            assert {name: (array.shape, array.base) for name, array in observation.items()} == {
                "position": ((11,), None),
                "velocity": ((11,), None),
            }
            assert env.step(observation["position"])[4] == env.step(DONE)[4] == {}
        assert env.spec.max_episode_steps is None


def test_view_without_memory_exposes_only_query_moment(benchmark):
    for row in benchmark.rows():
        view = benchmark.view(row, memory=False)
        public = {name for name in dir(view) if not name.startswith("_")}
        assert public == {"id", "family", "picture", "pictures", *Prompt._fields}
        assert view.commands == (tuple(command.text for command in row.commands) if row.family == "resume" else ())
        assert len(benchmark.view(row).heard) >= len(row.commands if row.family == "resume" else row.evidence)


def test_twins_differ_only_in_their_id_without_memory(benchmark):
    row = benchmark.rows(family="routine")[0]
    view = benchmark.view(row, memory=False)
    twin_view = benchmark.view(row.twin, memory=False)
    assert view.id != twin_view.id
    assert repr(view).replace(view.id, "") == repr(twin_view).replace(twin_view.id, "")
    assert np.array_equal(view.picture(), twin_view.picture())
    assert not np.array_equal(view.picture(), benchmark.view(row).frame(-1))  # the holdout objects appear after the cut


def test_opaque_ids_are_stable_unordered_and_keyed_with_the_state(benchmark, dataset_root, short_root, copy_dataset):
    rows = benchmark.rows(cue="all")
    ids = [view.id for view in benchmark.views(memory=False, cue="all")]
    assert ids == sorted(set(ids))
    assert len(ids) == len(rows)
    assert [benchmark.view(row).id for row in rows] != ids
    assert {Benchmark(dataset_root).row(ids[-1].upper()).query_id} == {benchmark.row(ids[-1]).query_id}

    root = copy_dataset(short_root)
    row = Benchmark(root).rows()[0]
    before = Benchmark(root).view(row).id
    assert before == Benchmark(short_root).view(row).id
    assert before[1:] not in hashlib.sha256(row.query_id.encode()).hexdigest()
    shutil.copy(root / row.context / "states/frame_0.npz", root / row.context / row.start_state)
    assert Benchmark(root).view(row).id != before  # same query_id, different start state


def test_a_view_can_be_copied_but_not_pickled(benchmark):
    view = next(benchmark.views(family="routine"))
    assert copy.deepcopy(view).picture().shape == (480, 640, 3)
    with pytest.raises(UserError, match=r"send view\.id"):
        pickle.dumps(view)


def test_frames_are_those_of_the_video_and_stop_at_the_cut(video_root):
    benchmark = Benchmark(video_root)
    row = benchmark.rows()[0]
    view = benchmark.view(row)
    cut_frame = row.context_frames[1]
    with av.open(str(video_root / row.context / "wrist_camera.mp4")) as video:
        assert video.streams.video[0].frames > cut_frame + 1
        indices = [cut_frame, 0, 24, 25, 26, 51, 26, cut_frame - 1, *view.spaced(8)]
        decoded = zip(range(cut_frame + 1), video.decode(video=0), strict=False)
        expected_images = {index: frame.to_ndarray(format="rgb24") for index, frame in decoded if index in indices}
    for index, image in zip(indices, view.frames(indices, "wrist_camera"), strict=True):
        assert np.array_equal(image, expected_images[index]), index
    assert np.array_equal(view.frame(-1, "wrist_camera"), expected_images[cut_frame])
    assert np.array_equal(view.sample(8, "wrist_camera"), [expected_images[index] for index in view.spaced(8)])
    assert np.array_equal(
        list(view.stream("wrist_camera", every=cut_frame)), [expected_images[0], expected_images[cut_frame]]
    )
    assert (view.spaced(1), view.spaced(2), view.spaced(10**9)) == (
        [cut_frame],
        [0, cut_frame],
        list(range(cut_frame + 1)),
    )
    for index in (cut_frame + 1, -cut_frame - 2):
        with pytest.raises(IndexError, match="outside the context"):
            view.frame(index)
    for call in (lambda: view.sample(0), lambda: view.stream(every=1.5), lambda: view.frame(0, "head")):
        with pytest.raises(UserError):
            call()


def test_rendered_images_match_video(video_root, short_root):
    video_view, rendered_view = (Benchmark(root).view(Benchmark(root).rows()[0]) for root in (video_root, short_root))
    row = Benchmark(video_root).rows()[0]
    assert video_view.id == rendered_view.id
    for camera in CAMERAS:
        stored = np.array(Image.open(video_root / row.context / getattr(row.query_images, camera)))
        assert np.array_equal(video_view.picture(camera), stored)
        assert np.array_equal(rendered_view.picture(camera), stored)
    for decoded_image, rendered_image in zip(video_view.sample(3), rendered_view.sample(3), strict=True):
        assert np.abs(decoded_image.astype(int) - rendered_image).mean() < 4  # compression loss


def test_truncated_video_error_names_file(video_root, copy_dataset):
    root = copy_dataset(video_root)
    row = Benchmark(root).rows()[0]
    video = root / row.context / "exo_camera_1.mp4"
    video.write_bytes(video.read_bytes()[:100_000])
    with pytest.raises(UserError, match=r"exo_camera_1\.mp4"):
        Benchmark(root).view(row).frame(-1)


def test_log_covers_exactly_the_context(benchmark, dataset_root):
    for row in benchmark.rows(family="resume"):
        log = benchmark.log(row)
        cut_frame = row.context_frames[1]
        assert [entry.text for entry in log if entry.kind == "heard"] == [command.text for command in row.commands]
        assert (log[-1].kind, log[-1].frame) == ("finished", cut_frame - 1)
        assert benchmark.log_text(row).partition("\n\n")[2].startswith(f"[00:00] User: {row.commands[0].text}\n")
        assert find_leaks(benchmark.log_text(row), row, dataset_root) == []


@pytest.mark.parametrize("family", ["resume", "routine"])
def test_the_simulator_is_restored_bit_for_bit_at_any_frame(benchmark, dataset_root, family):
    row = benchmark.rows(family=family)[-1]
    cut_frame = row.context_frames[1]
    qpos = benchmark.trajectory(row)
    assert (len(qpos), len(benchmark.trajectory(row, "action"))) == (cut_frame + 1, cut_frame)
    for frame in (0, 77, cut_frame, *([cut_frame - 40] if family == "resume" else [])):
        assert np.array_equal(benchmark.simulation(row, frame).qpos, qpos[frame])
    assert np.array_equal(benchmark.simulation(row).qpos, np.load(dataset_root / row.context / row.start_state)["qpos"])
    with pytest.raises(UserError, match="outside the context"):
        benchmark.simulation(row, cut_frame + 1)
    with pytest.raises(UserError, match="no table 'bodies'"):
        benchmark.trajectory(row, "bodies")
