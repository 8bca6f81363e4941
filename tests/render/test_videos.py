"""Video encoding, and the video files of a generated episode."""

import itertools

import av
import h5py
import numpy as np
import pytest
from av.video.frame import PictureType
from PIL import Image
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from datagen.constants import CAMERAS
from datagen.dataset.video import decode_frames
from datagen.render import encoding
from datagen.render.config import RenderConfig
from datagen.render.episode_videos import render_episode
from datagen.render.raster import Rasteriser
from datagen.world.catalog import OBJECTS


@pytest.fixture(scope="module")
def episode_directory(video_root, episode):
    return video_root / "contexts" / "type2" / episode.reader.name


def seek_frame(path, index):
    """Seek to frame `index` of the video at `path`, and return it as RGB."""
    with av.open(path) as container:
        stream = container.streams.video[0]
        container.seek(int(index / 25 / stream.time_base), stream=stream)
        return next(frame for frame in container.decode(stream) if round(frame.time * 25) == index).to_ndarray(
            format="rgb24"
        )


def project_point(file, camera, frame, point):
    """Return the pixel row and column of `point`, using only the contents of traj.h5."""
    pose = file[f"cameras/{camera}/pose"][frame]
    intrinsics = file[f"cameras/{camera}/intrinsics"][()]
    x, y, z = intrinsics @ (Rotation.from_quat(pose[3:], scalar_first=True).inv().apply(point - pose[:3]) * (1, -1, -1))
    return np.array([y / z, x / z])


@pytest.mark.parametrize("camera", CAMERAS)
def test_object_appears_at_position_projected_from_traj_h5(episode_directory, episode, camera):
    """The object's pixels are those in which the video differs from an image rendered without it."""
    scene = episode.scene
    rasterizer = Rasteriser(episode.scene.model)
    height = OBJECTS[scene.house.objects_by_name[episode.carried_object].category].size[2]
    object_geom_mask = scene.model.geom_bodyid == scene.model.body(episode.carried_object).id
    object_z = scene.get_object_pose(episode.qpos, episode.carried_object)[:, 2]
    lift_frame = np.flatnonzero(np.abs(object_z - object_z[0]) > 0.01)[0]
    # In these frames the gripper is still descending, and does not occlude the object yet.
    candidates = range(max(lift_frame - 60, 0), lift_frame - 20, 4)
    frame = (
        max(candidates, key=lambda t: rasterizer.compute_geom_areas(episode.qpos[t], camera)[object_geom_mask].sum())
        if camera != CAMERAS[2]
        else candidates[-1]
    )
    state_without_object = episode.qpos[frame].copy()
    scene.get_object_pose(state_without_object, episode.carried_object)[:2] = -30
    decoded = seek_frame(episode_directory / f"{camera}.mp4", frame).astype(int)
    difference = np.abs(decoded - rasterizer.picture(state_without_object, camera)).max(axis=2)
    pixels = (
        np.argwhere((difference > 25) & object_geom_mask[rasterizer.render_geom_ids(episode.qpos[frame], camera)]) + 0.5
    )
    with h5py.File(episode_directory / "traj.h5") as file:
        pose = file[f"bodies/{episode.carried_object}"][frame]
        expected = project_point(file, camera, frame, np.add(pose[:3], (0, 0, height / 2)))
    assert len(pixels) > 0.4 * rasterizer.compute_geom_areas(episode.qpos[frame], camera)[object_geom_mask].sum() > 10
    assert np.linalg.norm(pixels.mean(axis=0) - expected) < 0.4 * len(pixels) ** 0.5


@pytest.mark.parametrize("camera", CAMERAS)
def test_frame_t_shows_qpos_t(episode_directory, episode, camera):
    rasterizer = Rasteriser(episode.scene.model)
    for frame in (episode.carry_frame, int(np.abs(np.diff(episode.qpos[:-2, 2])).argmax())):
        decoded = seek_frame(episode_directory / f"{camera}.mp4", frame).astype(float)
        previous_error, error, next_error = (
            np.mean((decoded - rasterizer.picture(episode.qpos[frame + step], camera)) ** 2) for step in (-1, 0, 1)
        )
        assert error < min(previous_error, next_error, 40)


@pytest.mark.parametrize("camera", CAMERAS)
def test_video_has_expected_format_and_color_tags(episode_directory, camera):
    with av.open(episode_directory / f"{camera}.mp4") as container:
        stream = container.streams.video[0]
        codec = stream.codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
        assert (codec.width, codec.height, stream.average_rate) == (640, 480, 25)
        assert (codec.color_range, codec.colorspace, codec.color_primaries) == (1, 6, 1)  # Limited range, BT.601.


@pytest.mark.parametrize("camera", CAMERAS)
def test_video_is_seekable(episode_directory, episode, camera):
    path = episode_directory / f"{camera}.mp4"
    with av.open(path) as container:
        key_frame_flags = [packet.is_keyframe for packet in container.demux(video=0) if packet.size]
    assert len(key_frame_flags) == len(episode.qpos)
    for start, end in itertools.pairwise([*np.flatnonzero(key_frame_flags), len(key_frame_flags)]):
        assert end - start <= 101 or np.ptp(episode.qpos[start:end], axis=0).max() < 2e-4
    data = path.read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


@pytest.mark.parametrize("camera", CAMERAS)
def test_video_averages_under_4_kb_per_frame(episode_directory, episode, camera):
    assert (episode_directory / f"{camera}.mp4").stat().st_size < 4000 * len(episode.qpos)


def test_depth_and_masks_are_lossless(episode, tmp_path):
    states = episode.qpos[episode.carry_frame :][:3]
    camera = CAMERAS[2]
    config = RenderConfig(renderer="raster", cameras=(camera,), width=90, height=70, depth=True, masks=True)
    render_episode(episode.scene, states, {"cut": states[2]}, tmp_path, config)
    layers = {}
    for kind in ("depth", "mask"):
        with av.open(tmp_path / f"{camera}_{kind}.mkv") as container:
            _, _, layers[kind] = (frame.to_ndarray() for frame in container.decode(video=0))
        assert np.array_equal(layers[kind], Image.open(tmp_path / "queries" / f"cut_{camera}_{kind}.png"))
    object_mask = layers["mask"] == episode.scene.model.body(episode.carried_object).id
    assert object_mask.any()
    assert 20 < layers["depth"][object_mask].min() <= layers["depth"][object_mask].max() < 200


def test_video_with_holds_decodes_and_seeks_to_correct_frames(episode, tmp_path):
    """The holds have numerical jitter, cross segment boundaries, and include one below the minimum length."""
    turning_states = np.repeat(episode.qpos[:1], 130, axis=0)
    turning_states[:, 2] += 0.04 * np.arange(130)
    frame_counts = np.ones(130, int)
    frame_counts[[0, 3, 4, 110, 115, 129]] = 52, 30, 51, 1100, 54, 57
    state_indices = np.repeat(np.arange(130), frame_counts)
    qpos = turning_states[state_indices] + np.random.default_rng(0).normal(
        0, 1e-9, (len(state_indices), turning_states.shape[1])
    )
    render_episode(episode.scene, qpos, {}, tmp_path, RenderConfig(cameras=CAMERAS[:1], width=96, height=64))
    assert [path.name for path in tmp_path.iterdir()] == [f"{CAMERAS[0]}.mp4"]

    with av.open(tmp_path / f"{CAMERAS[0]}.mp4") as container:
        times, frames = zip(
            *((frame.time, frame.to_ndarray(format="rgb24")) for frame in container.decode(video=0)), strict=True
        )
    assert times == pytest.approx(np.arange(len(qpos)) / 25)
    rasterizer = Rasteriser(episode.scene.model, 96, 64)
    reference_images = np.array([rasterizer.picture(state, CAMERAS[0]) for state in turning_states])
    assert np.array_equal(
        cdist(np.reshape(frames, (len(qpos), -1)), reference_images.reshape(130, -1)).argmin(axis=1), state_indices
    )
    assert all(np.array_equal(frame, frames[501]) for frame in frames[501:1002])
    requested_indices = [*range(260, -1, -1), 500, 501, 1001, 1002, *range(1300, len(qpos), 3), len(qpos) - 1]
    for index, frame in zip(
        requested_indices, decode_frames(tmp_path / f"{CAMERAS[0]}.mp4", requested_indices), strict=True
    ):
        assert np.array_equal(frame, frames[index])


def test_colors_decode_correctly_with_and_without_tags(tmp_path):
    rgb = np.array([[(220, 30, 30), (30, 200, 40), (40, 60, 220)]], np.uint8).repeat(32, axis=0).repeat(32, axis=1)
    path = tmp_path / "bars.mp4"
    size = (96, 32)
    encoding.write_video(
        path,
        encoding.COLOR_CODEC,
        size,
        [encoding.encode_segment(encoding.COLOR_CODEC, size, [encoding.convert_rgb_to_yuv(rgb)], [1])],
    )
    with av.open(path) as container:
        (frame,) = container.decode(video=0)
        untagged = av.VideoFrame.from_ndarray(frame.to_ndarray(), format="yuv420p")
    for decoded in (frame.to_ndarray(format="rgb24"), untagged.to_ndarray(format="rgb24"), *decode_frames(path, [0])):
        assert np.abs(decoded[16, 16::32].astype(int) - rgb[16, 16::32]).max() <= 4


def test_bt709_videos_of_version_0_1_decode_correctly(tmp_path):
    path = tmp_path / "old.mp4"
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 25, {"colorspace": "bt709", "color_range": "tv"})
        stream.codec_context.width = stream.codec_context.height = 32
        red = np.repeat(np.array([63, 102, 240], np.uint8), [1024, 256, 256]).reshape(48, 32)  # Red in BT.709.
        container.mux(stream.encode(av.VideoFrame.from_ndarray(red, format="yuv420p")) + stream.encode(None))
    assert np.abs(next(decode_frames(path, [0])).astype(int) - (255, 0, 0)).max() <= 4


def test_get_b_frame_indices_matches_encoder(tmp_path):
    frame_counts = [*[1] * 7, 53, *[1] * 110, 57, 1, 1]
    size = (32, 32)
    noise = np.random.default_rng(0).integers(255, size=(len(frame_counts), 48, 32), dtype=np.uint8)
    encoding.write_video(
        tmp_path / "v.mp4",
        encoding.COLOR_CODEC,
        size,
        [encoding.encode_segment(encoding.COLOR_CODEC, size, noise, frame_counts)],
    )
    with av.open(tmp_path / "v.mp4") as container:
        picture_types = [frame.pict_type for frame in container.decode(video=0)]
    starts = np.cumsum([0, *frame_counts[:-1]])
    assert len(picture_types) == sum(frame_counts)
    assert (
        encoding.get_b_frame_indices(frame_counts)
        == {index for index, start in enumerate(starts) if picture_types[start] == PictureType.B}
        != set()
    )
