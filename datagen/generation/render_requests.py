"""Per-episode render requests: the user's settings, with unset fields taken from the existing videos."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from datagen.dataset import layout
from datagen.dataset.labels import Subtasks
from datagen.dataset.parsing import CorruptFileError, read_json
from datagen.dataset.reader import VIDEO_INFO_ADAPTER, EpisodeReader, VideoInfo
from datagen.dataset.video import check_video_complete, iter_video_tracks, open_png
from datagen.errors import UserError
from datagen.render.config import RenderConfig
from datagen.utils.locking import WORK_DIRECTORY

type RenderRequest = dict[str, VideoInfo]  # By camera name.

# Changing one of these fields replaces a video. The other fields only add tracks.
APPEARANCE_FIELDS = {"renderer", "width", "height"}


def read_recorded_videos(reader: EpisodeReader) -> RenderRequest:
    """Return the videos that the episode lists, or none if that list is unreadable."""
    with suppress(CorruptFileError):
        return reader.load_video_info()
    return {}


def get_pending_request_path(root: Path, reader: EpisodeReader) -> Path:
    """Return the file that stores an unfinished render request, so that a later command can complete it."""
    return root / WORK_DIRECTORY / f"{reader.directory.parent.name}_{reader.name}_{layout.VIDEO_INFO_FILE}"


def read_pending_request(root: Path, reader: EpisodeReader) -> RenderRequest:
    path = get_pending_request_path(root, reader)
    return read_json(path, VIDEO_INFO_ADAPTER) if path.exists() else {}


def get_video_format(root: Path, reader: EpisodeReader) -> RenderRequest:
    """Return the episode's video settings as they will be once its pending request is complete."""
    return read_recorded_videos(reader) | read_pending_request(root, reader)


def find_most_common_format(formats: Iterable[RenderRequest]) -> RenderRequest:
    counts = Counter(tuple(request.items()) for request in formats if request)
    return dict(counts.most_common(1)[0][0]) if counts else {}


def create_render_request(template: RenderRequest, requested_config: RenderConfig) -> RenderRequest:
    """Return `requested_config` as a request, with unset fields from `template`, whose depth and masks are kept."""
    requested_fields = requested_config.model_dump(exclude_unset=bool(template), exclude={"cameras"})
    uses_template_cameras = template and "cameras" not in requested_config.model_fields_set
    request = {}
    for camera in template if uses_template_cameras else requested_config.cameras:
        template_video = template.get(camera) or next(iter(template.values()), None)
        template_fields = template_video.model_dump() if template_video else {}
        existing_tracks = {key: True for key in ("depth", "masks") if template_fields.get(key)}
        request[camera] = VideoInfo.model_validate(template_fields | requested_fields | existing_tracks)
    return request


def find_config_conflict(existing: RenderRequest, request: RenderRequest) -> str | None:
    """Return a message if `request` changes the size or renderer of an `existing` video, and otherwise None."""
    for camera in sorted(existing.keys() & request.keys()):
        existing_appearance = format_appearance(existing[camera])
        requested_appearance = format_appearance(request[camera])
        if existing_appearance != requested_appearance:
            return f"{camera} is rendered at {existing_appearance}, not at {requested_appearance}"
    return None


def format_appearance(video: VideoInfo) -> str:
    return f"{video.width}x{video.height} by {video.renderer}"


def get_missing_videos(root: Path, reader: EpisodeReader, request: RenderRequest) -> RenderRequest:
    """Return the videos of `request` that are not rendered, await replacement, or have a missing or truncated file."""
    recorded = read_recorded_videos(reader)
    pending = read_pending_request(root, reader)
    missing = {camera: video for camera, video in request.items() if camera in pending or recorded.get(camera) != video}
    rendered = {camera: video for camera, video in request.items() if camera not in missing}
    if not rendered:
        return missing
    frame_count = count_frames(reader)
    cut_ids = list_query_state_ids(reader)
    for track in iter_video_tracks(rendered):
        try:
            check_video_complete(reader.directory, track, frame_count)
            for cut_id in cut_ids:
                with open_png(reader.directory / layout.get_query_image_path(cut_id, track.name)) as image:
                    image.verify()
        except CorruptFileError:
            missing[track.camera] = track.video_info
    return missing


def check_no_foreign_videos(root: Path, reader: EpisodeReader, request: RenderRequest) -> None:
    """Raise `UserError` if rendering `request` would replace a video that no render command has recorded writing."""
    recorded_files = {track.file_name for track in iter_video_tracks(get_video_format(root, reader))}
    for track in iter_video_tracks(request):
        path = reader.directory / track.file_name
        if track.file_name not in recorded_files and path.exists():
            raise UserError(
                f"{path} is not listed in the episode's {layout.VIDEO_INFO_FILE}, so it may be your own file. "
                "Move it away, or replace it with `datagen render --redo`"
            )


def count_frames(reader: EpisodeReader) -> int:
    return reader.load_subtasks(Subtasks).n_frames


def list_query_state_ids(reader: EpisodeReader) -> list[str]:
    """Return the sorted ids of the saved states at which the episode's queries start."""
    rows = reader.load_raw_rows(include_excluded=True)[layout.QUERIES_FILE]
    return sorted({Path(row["start_state"]).stem for row in rows})
