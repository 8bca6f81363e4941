"""Checks of the videos, the query images and the key frames."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import numpy as np

from datagen.constants import CAMERAS, FPS
from datagen.core.check import ValidationLevel, check, check_equal
from datagen.dataset import layout
from datagen.dataset.schema import QueryImages, Row
from datagen.dataset.video import check_video_complete, decode_frames, iter_video_tracks, open_png, open_video
from datagen.validation.episode import EpisodeUnderCheck

if TYPE_CHECKING:
    from PIL.Image import Image as PillowImage

_SCENE_QUERY_SETTINGS = ("raster", 640, 480)  # The renderer, width and height of `SceneQuery.render_image`.
_THUMBNAIL_SIZE = 32, 24
# The mean absolute difference, out of 255. Video encoding causes about 1.3, and 0.2 s of driving more than 10.
_MAX_PIXEL_DIFFERENCE = 4


@check("videos", "episode")
def check_videos(episode: EpisodeUnderCheck[Any, Any]) -> Iterator[str]:
    """Every video is complete, is H.264 at 25 fps, and has `n_frames` frames of the size in `film.json`."""
    if episode.run.renderer and not episode.video_info and any(row.query_images for row in episode.rows):
        yield f"{layout.VIDEO_INFO_FILE} is missing, or names no camera"
    for track in iter_video_tracks(episode.video_info):
        check_video_complete(episode.reader.directory, track, episode.subtasks.n_frames)
    for camera in episode.video_info:
        with open_video(episode.reader.directory / layout.get_video_path(camera)) as (_, stream):
            actual = stream.codec_context.name, stream.average_rate, stream.frames
        yield from check_equal(f"{camera}: codec, rate and frames", actual, ("h264", FPS, episode.subtasks.n_frames))


@check("query_images", "row")
def check_query_images(row: Row, episode: EpisodeUnderCheck[Row, Any]) -> Iterator[str]:
    """`query_images` names a complete PNG for every rendered camera, and is null without video."""
    cameras = episode.video_info if episode.is_kept(row) else {}
    yield from check_equal(
        "query_images", row.query_images, QueryImages.from_cut(row.state_id, cameras) if cameras else None
    )
    for track in iter_video_tracks(cameras):
        with open_query_image(episode, row, track.name) as image:
            yield from check_equal(f"the size of the {track.name} image", image.size, track.size)
            image.verify()


@check("pictures_show_state", "row", ValidationLevel.RECORDED)
def check_images_match_state(row: Row, episode: EpisodeUnderCheck[Row, Any]) -> Iterator[str]:
    """The query images, and the videos at the context's last frame, match a new render of their state."""
    from PIL import Image

    if not episode.is_kept(row):
        return
    frame = episode.state_frames[row.state_id]
    for camera, video_info in episode.video_info.items():
        if (video_info.renderer, video_info.width, video_info.height) != _SCENE_QUERY_SETTINGS:
            continue
        with open_query_image(episode, row, camera) as image:
            query_image = image.convert("RGB")
        video_path = episode.reader.directory / layout.get_video_path(camera)
        (video_frame,) = decode_frames(video_path, [frame])
        stored_images = [
            (layout.get_query_image_path(row.state_id, camera), query_image, episode.load_state(row.state_id).qpos),
            (f"frame {frame} of {video_path.name}", Image.fromarray(video_frame), episode.qpos[frame]),
        ]
        for label, stored_image, qpos in stored_images:
            rendered_image = Image.fromarray(episode.scene_query.render_image(qpos, camera))
            if abs(_create_thumbnail(stored_image) - _create_thumbnail(rendered_image)).mean() > _MAX_PIXEL_DIFFERENCE:
                yield f"{label} does not show its state"


def _create_thumbnail(image: PillowImage) -> np.ndarray:
    from PIL import Image

    return np.asarray(image.resize(_THUMBNAIL_SIZE, Image.Resampling.BOX), int)


def open_query_image(
    episode: EpisodeUnderCheck[Any, Any], row: Row, track_name: str
) -> AbstractContextManager[PillowImage]:
    return open_png(episode.reader.directory / layout.get_query_image_path(row.state_id, track_name))


@check("key_frames_listed", "row", is_blocking=True, since_revision=2)
def check_key_frames_listed(row: Row, episode: EpisodeUnderCheck[Any, Any]) -> Iterator[str]:
    """A row has key frames, which are unique, in order and within its context."""
    frames = [key_frame.frame for key_frame in row.key_frames]
    has_supervision = any(family.has_key_frames for family in episode.generator.families if family.name == row.family)
    if has_supervision and episode.is_kept(row) and not frames:
        yield "it has no key frame"
    if frames != sorted(frames) or not all(0 <= frame <= row.context_frames[1] for frame in frames):
        yield f"its key frames {frames} are out of order, or outside its context"
    if len(set(row.key_frames)) < len(frames):
        yield "it lists a key frame twice"
    yield from (
        f"there is no camera {key_frame.camera!r}" for key_frame in row.key_frames if key_frame.camera not in CAMERAS
    )


@check("key_frames_show", "row", ValidationLevel.RECORDED, since_revision=2)
def check_key_frames_show_body(row: Row, episode: EpisodeUnderCheck[Any, Any]) -> Iterator[str]:
    """Every key frame shows its body at a recognizable size."""
    for key_frame in row.key_frames:
        if key_frame.body and not episode.scene_query.get_visible_bodies(
            episode.qpos[key_frame.frame], key_frame.camera, [key_frame.body]
        ):
            yield f"{key_frame.camera} does not show {key_frame.body} in frame {key_frame.frame}"
